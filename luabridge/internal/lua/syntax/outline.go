package syntax

import (
	"fmt"
	"hash/fnv"
	"io"
	"reflect"
	"strings"

	"github.com/yuin/gopher-lua/ast"
)

// landmark is a call, an inner function, or a statement that has effects. Saves hold its digests, so how those are
// made must not change.
type landmark struct {
	node           ast.PositionHolder
	exact, wording uint32
	// class is 0 for a statement. Calls share one if they call the same name inside the same kinds of loop, and
	// functions if they have the same name.
	class uint32
	// setting is what a class is without the name.
	setting uint32
}

// detail is how much of the source a digest takes in. None takes in layout or comments.
type detail uint8

const (
	shape   detail = iota // only the kinds of node
	wording               // all but numbers
	exact
)

func sum(text string) uint32 {
	h := fnv.New32a()
	_, _ = io.WriteString(h, text)
	return h.Sum32()
}

func digest[N ast.PositionHolder](level detail, nodes ...N) uint32 {
	var text strings.Builder
	inspect(func(node ast.PositionHolder) bool {
		if minus, ok := node.(*ast.UnaryMinusOpExpr); ok && level != exact {
			if _, isSign := minus.Expr.(*ast.NumberExpr); isSign {
				return true
			}
		}
		text.WriteString(reflect.TypeOf(node).Elem().Name())
		if _, isNumber := node.(*ast.NumberExpr); level == exact || level == wording && !isNumber {
			text.WriteString(token(node))
		}
		return true
	}, nodes...)
	return sum(text.String())
}

// token returns what a node spells out itself.
func token(node ast.PositionHolder) string {
	switch n := node.(type) {
	case *ast.NumberExpr:
		return n.Value
	case *ast.StringExpr:
		return n.Value
	case *ast.IdentExpr:
		return n.Value
	case *ast.FuncCallExpr:
		return n.Method
	case *ast.LogicalOpExpr:
		return n.Operator
	case *ast.RelationalOpExpr:
		return n.Operator
	case *ast.ArithmeticOpExpr:
		return n.Operator
	}
	return ""
}

// outline lists a function's landmarks in the order in which they are done.
func (f *Func) outline() []landmark {
	return remember(f, "outline", func() []landmark {
		o := outliner{names: map[ast.PositionHolder]string{}}
		for _, inner := range f.Inner {
			o.names[inner.written] = inner.Name
		}
		Inspect(f.Source.Stmts, o.visit)
		return o.marks
	})
}

type outliner struct {
	marks []landmark
	names map[ast.PositionHolder]string
	// loops spells the kinds of the loops around the current node, and calls counts those that have been met.
	loops string
	calls int
}

// inFunction is the setting of a function. That of a call spells its loops.
const inFunction = "function"

func (o *outliner) add(node ast.PositionHolder, setting, name string) {
	mark := landmark{node: node, exact: digest(exact, node), wording: digest(wording, node)}
	if _, isStatement := node.(ast.Stmt); !isStatement {
		mark.class, mark.setting = sum(setting+" "+name), sum(setting)
	}
	o.marks = append(o.marks, mark)
}

func (o *outliner) visit(node ast.PositionHolder) bool {
	calls, loops := o.calls, o.loops
	switch node.(type) {
	case *ast.FunctionExpr:
		o.add(node, inFunction, o.names[node])
		return false
	case *ast.WhileStmt, *ast.RepeatStmt:
		o.loops += "w"
	case *ast.NumberForStmt:
		o.loops += "n"
	case *ast.GenericForStmt:
		o.loops += "g"
	}
	inspectStmt(o.visit, node)
	inspectExpr(o.visit, node)
	switch o.loops = loops; n := node.(type) {
	case *ast.FuncCallExpr:
		name := n.Method + token(n.Func)
		if field, ok := n.Func.(*ast.AttrGetExpr); ok {
			name = token(field.Key)
		}
		o.calls++
		o.add(node, loops, name)
	case *ast.AssignStmt, *ast.FuncCallStmt:
		o.add(node, "", "")
	case *ast.LocalAssignStmt:
		if o.calls > calls {
			o.add(node, "", "")
		}
	}
	return false
}

// remember works something out once for a function.
func remember[T any](f *Func, key any, work func() T) T {
	known, ok := f.Cache.Load(key)
	if !ok {
		known, _ = f.Cache.LoadOrStore(key, work())
	}
	result, _ := known.(T)
	return result
}

// varKey is how a variable is known again: by its name, or else by how it is declared.
type varKey struct {
	name   string
	origin uint32
}

// key takes a value that a statement has worked out so far to be the same only in a statement of the same shape.
func (v *Var) key() varKey {
	switch {
	case v.Name == varargsName || v.Stepped && v.Hidden():
		return varKey{name: v.Name}
	case v.Hidden():
		return varKey{name: fmt.Sprintf("(%x)", digest(shape, header(v.Declared)...))}
	case v.Init != nil:
		local, _ := v.Declared.(*ast.LocalAssignStmt)
		return varKey{v.Name, digest(exact, local.Exprs...) + uint32(v.Place)}
	case v.Declared != nil:
		return varKey{v.Name, sum("loop") + uint32(v.Place)}
	}
	return varKey{v.Name, sum("parameter") + uint32(v.Place)}
}

// header returns a statement's expressions, without those of the statements inside it.
func header(s ast.Stmt) (exprs []ast.Expr) {
	inspectStmt(func(node ast.PositionHolder) bool {
		if e, ok := node.(ast.Expr); ok {
			exprs = append(exprs, e)
		}
		return false
	}, s)
	return exprs
}
