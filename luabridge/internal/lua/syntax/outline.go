package syntax

import (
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
	in      *block
}

// block is a branch or the body of a loop. It is known by the wording of its statement's header, and of its own text.
type block struct {
	digests [2]uint32
	outer   *block
}

// all lists the digests of a block, and of those around it.
func (b *block) all() (digests []uint32) {
	for ; b != nil; b = b.outer {
		digests = append(digests, b.digests[:]...)
	}
	return digests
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
			text.WriteString(Token(node))
		}
		return true
	}, nodes...)
	return sum(text.String())
}

// Token returns what a node spells out itself: a name, a number, a string or a binary operator.
func Token(node ast.PositionHolder) string {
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

// outline is what is known of a function's form.
type outline struct {
	// marks lists the landmarks in the order in which they are done, and blocks counts those that have each digest.
	marks  []landmark
	blocks map[uint32]int
}

func (f *Func) outline() outline {
	return remember(f, "outline", func() outline {
		o := outliner{outline: outline{blocks: map[uint32]int{}}, names: map[ast.PositionHolder]string{}}
		for _, inner := range f.Inner {
			o.names[inner.written] = inner.Name
		}
		Inspect(f.Source.Stmts, o.visit)
		return o.outline
	})
}

type outliner struct {
	outline
	names map[ast.PositionHolder]string
	// in is the block of the current node, and loops spells the kinds of the loops around it.
	in    *block
	loops string
	// calls counts those that have been met.
	calls int
}

// block visits a part of a statement. The role tells that from its other parts, and from those of other statements.
func (o *outliner) block(of ast.Stmt, role string, stmts []ast.Stmt) {
	o.in = &block{[2]uint32{sum(role) + digest(wording, header(of)...), digest(wording, stmts...)}, o.in}
	for _, d := range o.in.digests {
		o.blocks[d]++
	}
	Inspect(stmts, o.visit)
	o.in = o.in.outer
}

func (o *outliner) loop(s ast.Stmt, kind, role string, body []ast.Stmt) {
	o.loops += kind
	inspect(o.visit, header(s)...)
	o.block(s, role, body)
}

// inFunction is the setting of a function. That of a call spells its loops.
const inFunction = "function"

func (o *outliner) add(node ast.PositionHolder, setting, name string) {
	mark := landmark{node: node, exact: digest(exact, node), wording: digest(wording, node), in: o.in}
	if _, isStatement := node.(ast.Stmt); !isStatement {
		mark.class, mark.setting = sum(setting+" "+name), sum(setting)
	}
	o.marks = append(o.marks, mark)
}

func (o *outliner) visit(node ast.PositionHolder) bool {
	calls, loops := o.calls, o.loops
	switch n := node.(type) {
	case *ast.FunctionExpr:
		o.add(node, inFunction, o.names[node])
	case *ast.IfStmt:
		inspect(o.visit, n.Condition)
		o.block(n, "then", n.Then)
		o.block(n, "else", n.Else)
	case *ast.RepeatStmt:
		o.loops += "w"
		o.block(n, "repeat", n.Stmts)
		inspect(o.visit, n.Condition)
	case *ast.WhileStmt:
		o.loop(n, "w", "while", n.Stmts)
	case *ast.NumberForStmt:
		o.loop(n, "n", "for "+n.Name, n.Stmts)
	case *ast.GenericForStmt:
		o.loop(n, "g", "for "+strings.Join(n.Names, " "), n.Stmts)
	default:
		inspectStmt(o.visit, node)
		inspectExpr(o.visit, node)
	}
	switch o.loops = loops; n := node.(type) {
	case *ast.FuncCallExpr:
		name := n.Method + Token(n.Func)
		if field, ok := n.Func.(*ast.AttrGetExpr); ok {
			name = Token(field.Key)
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
