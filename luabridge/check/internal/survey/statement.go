package survey

import (
	"slices"

	"github.com/yuin/gopher-lua/ast"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/lua"
	"github.com/btlua/btlua/luabridge/internal/lua/syntax"
)

// walker goes through one function, and the functions written inside it.
type walker struct {
	*Survey
	chunk *syntax.Chunk
	// closure is the function, if it is one that runs in a tick. It is nil for a whole file, whose code may run at load.
	closure *lua.Function
	leaf    *Leaf

	locals []local
	// changing holds the names that are assigned somewhere, of which therefore nothing is known.
	changing map[string]bool
	// nesting counts the functions that the walk is inside, and returned is what the innermost may return.
	nesting  int
	returned Results
}

type local struct {
	name string
	value
}

func (w *walker) at(node ast.PositionHolder) bt.Pos {
	return bt.Pos{File: w.chunk.Name, Line: node.Line()}
}

func (s *Survey) changingIn(fn *ast.FunctionExpr) map[string]bool {
	if s.reassigned[fn] == nil {
		names := map[string]bool{}
		syntax.Inspect(fn.Stmts, func(node ast.PositionHolder) bool {
			for _, target := range Targets(node) {
				if name, ok := target.(*ast.IdentExpr); ok {
					names[name.Value] = true
				}
			}
			return true
		})
		s.reassigned[fn] = names
	}
	return s.reassigned[fn]
}

// Targets returns what a statement assigns to, other than a method.
func Targets(node ast.PositionHolder) []ast.Expr {
	switch stmt := node.(type) {
	case *ast.AssignStmt:
		return stmt.Lhs
	case *ast.FuncDefStmt:
		if stmt.Name.Func != nil {
			return []ast.Expr{stmt.Name.Func}
		}
	}
	return nil
}

func (w *walker) declare(name string, v value) {
	if w.changing[name] {
		v = value{}
	}
	w.locals = append(w.locals, local{name, v})
}

func (w *walker) local(name string) (value, bool) {
	for _, l := range slices.Backward(w.locals) {
		if l.name == name {
			return l.value, true
		}
	}
	return value{}, false
}

// function walks a function's body, and returns what it may return. An annotation says more than the actor's type does.
func (w *walker) function(fn *ast.FunctionExpr, names []string, args []value) Results {
	scope, outer := len(w.locals), w.returned
	for i, name := range names {
		var v value
		if i < len(args) {
			v = args[i]
		}
		if luaType := w.declared.Param(w.at(fn), name); luaType != "" && (v.kind == unknown || v.kind == typed) {
			v = ofType(luaType)
		}
		w.declare(name, v)
	}
	if fn.ParList.HasVargs {
		w.declare("arg", value{})
	}
	w.nesting, w.returned = w.nesting+1, 0
	if ends := w.block(fn.Stmts); !ends {
		w.returned |= Nil
	}
	results := w.returned
	w.locals, w.nesting, w.returned = w.locals[:scope], w.nesting-1, outer
	return results
}

// block walks statements in a scope of their own, and reports whether control never comes out at their end.
func (w *walker) block(stmts []ast.Stmt, until ...ast.Expr) (ends bool) {
	scope := len(w.locals)
	for i := 0; i < len(stmts) && (!ends || w.closure == nil); i++ {
		ends = w.statement(stmts[i]) || ends
	}
	w.list(until)
	w.locals = w.locals[:scope]
	return ends
}

func (w *walker) statement(stmt ast.Stmt) (ends bool) {
	switch s := stmt.(type) {
	case *ast.AssignStmt:
		w.list(s.Rhs)
		for _, target := range s.Lhs {
			w.assign(target)
		}
	case *ast.LocalAssignStmt:
		w.localStatement(s)
	case *ast.FuncDefStmt:
		if s.Name.Func != nil {
			w.assign(s.Name.Func)
			w.function(s.Func, s.Func.ParList.Names, nil)
		} else {
			w.change(s.Name.Receiver, w.expr(s.Name.Receiver))
			w.function(s.Func, append([]string{"self"}, s.Func.ParList.Names...), nil)
		}
	case *ast.FuncCallStmt:
		return w.expr(s.Expr).may == never
	case *ast.ReturnStmt:
		if values := w.list(s.Exprs); len(values) > 0 {
			w.returned |= values[0].results()
		} else {
			w.returned |= Nil
		}
		return true
	case *ast.DoBlockStmt:
		return w.block(s.Stmts)
	case *ast.IfStmt:
		return w.ifStatement(s)
	case *ast.WhileStmt:
		always := w.expr(s.Condition).results()&falsy == 0
		w.block(s.Stmts)
		return always && !breaks(s.Stmts)
	case *ast.RepeatStmt:
		w.block(s.Stmts, s.Condition)
	case *ast.NumberForStmt:
		w.list([]ast.Expr{s.Init, s.Limit, s.Step})
		w.loop([]string{s.Name}, value{}, s.Stmts)
	case *ast.GenericForStmt:
		var item value
		if call, ok := s.Exprs[0].(*ast.FuncCallExpr); ok && len(s.Exprs) == 1 {
			_, item = w.call(call)
		} else {
			w.list(s.Exprs)
		}
		w.loop(s.Names, item, s.Stmts)
	}
	return false
}

func (w *walker) localStatement(s *ast.LocalAssignStmt) {
	if len(s.Names) == 1 && len(s.Exprs) == 1 {
		if _, ok := s.Exprs[0].(*ast.FunctionExpr); ok { // the syntax tree does not tell this from `local function`
			w.declare(s.Names[0], value{})
		}
	}
	values := w.list(s.Exprs)
	for i, name := range s.Names {
		if i < len(values) {
			w.declare(name, values[i])
		} else {
			w.declare(name, value{})
		}
	}
}

// ifStatement leaves out a branch that no tick can take, such as one that fills a cache which was filled at load.
func (w *walker) ifStatement(s *ast.IfStmt) (ends bool) {
	may := w.expr(s.Condition).results()
	if w.closure == nil {
		may = Anything
	}
	thenEnds := may&^falsy == 0 || w.block(s.Then)
	elseEnds := may&falsy == 0 || w.block(s.Else)
	return thenEnds && elseEnds
}

// loop walks the body of a for, whose second variable is the item.
func (w *walker) loop(names []string, item value, body []ast.Stmt) {
	scope := len(w.locals)
	for i, name := range names {
		if i == 1 {
			w.declare(name, item)
		} else {
			w.declare(name, value{})
		}
	}
	w.block(body)
	w.locals = w.locals[:scope]
}

func breaks(stmts []ast.Stmt) (found bool) {
	syntax.Inspect(stmts, func(node ast.PositionHolder) bool {
		_, isBreak := node.(*ast.BreakStmt)
		found = found || isBreak
		return !found
	})
	return found
}
