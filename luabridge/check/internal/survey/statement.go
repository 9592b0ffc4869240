package survey

import (
	"slices"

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
	// vars holds what is known of the variables that are never assigned again.
	vars map[*syntax.Var]value

	// fn is the innermost function, and returned is what it may return so far.
	fn       *syntax.Func
	returned Results
	// broke says that the innermost loop may end.
	broke bool
	// untaken says that the code is in a branch which its condition rules out. Only the walk of a file enters one.
	untaken bool
}

func (w *walker) at(e *syntax.Expr) bt.Pos {
	if e.Op == syntax.Index {
		e = e.Y
	}
	return bt.Pos{File: w.chunk.Name, Line: e.Source.Line()}
}

func (w *walker) declare(v *syntax.Var, known value) {
	if v.Assigned {
		w.allowNil(known)
	} else if known != (value{}) {
		w.vars[v] = known
	}
}

// function walks a function's body, and returns what it may return. An annotation says more than the actor's type does.
func (w *walker) function(fn *syntax.Func, args []value) Results {
	for i, param := range fn.Params {
		v := nth(args, i)
		luaType := w.declared.Param(bt.Pos{File: w.chunk.Name, Line: fn.Line()}, param.Name)
		if luaType != "" && (v.kind == unknown || v.kind == typed) {
			v = ofType(luaType)
		}
		w.declare(param, v)
	}
	outer, returned := w.fn, w.returned
	w.fn, w.returned = fn, 0
	if ends := w.block(fn.Body); !ends {
		w.returned |= Nil
	}
	w.fn, w.returned, returned = outer, returned, w.returned
	return returned
}

func nth(values []value, i int) value {
	if i < len(values) {
		return values[i]
	}
	return value{}
}

// block walks statements, and reports whether control never comes out at their end.
func (w *walker) block(stmts []*syntax.Stmt) (ends bool) {
	for i := 0; i < len(stmts) && (!ends || w.closure == nil); i++ {
		ends = w.statement(stmts[i]) || ends
	}
	return ends
}

func (w *walker) statement(s *syntax.Stmt) (ends bool) {
	switch s.Kind {
	case syntax.Local:
		values := w.list(s.List)
		for i, v := range s.Vars {
			w.declare(v, nth(values, i))
		}
	case syntax.Assign:
		w.assign(s.X, s.Y, w.expr(s.Y))
	case syntax.Do:
		return w.expr(s.X).may == never
	case syntax.Block:
		return w.block(s.Body)
	case syntax.If:
		may := w.test(w.expr(s.X)).results()
		thenEnds, elseEnds := w.branch(may&^falsy != 0, s.Body), w.branch(may&falsy != 0, s.Else)
		return thenEnds && elseEnds
	case syntax.Loop:
		outer := w.broke
		w.broke = false
		w.block(s.Body)
		ends, w.broke = !w.broke, outer
	case syntax.Count, syntax.Next:
		const secondName = 5 // after the loop's own four, and the key
		if steps := w.vars[s.Vars[0]]; s.Kind == syntax.Next && len(s.Vars) > secondName && steps.kind == iterator {
			w.declare(s.Vars[secondName], w.item(steps.lua.(value)))
		}
		w.broke = true
	case syntax.Break:
		w.broke = true
		return true
	case syntax.Return:
		w.result(append(w.list(s.List), w.constant(lua.Value{}))[0])
		return true
	case syntax.Tail:
		w.result(w.expr(s.X))
		return true
	default:
	}
	return ends
}

func (w *walker) result(v value) {
	if w.returned |= v.results(); w.depth == 1 && w.fn == w.closure.Source {
		w.usedAsValue(v)
	}
}

// branch leaves out code that no tick can reach, such as that which fills a cache which was filled at load.
func (w *walker) branch(taken bool, stmts []*syntax.Stmt) (ends bool) {
	return !w.enter(taken, func() { ends = w.block(stmts) }) || ends
}

// enter calls walk, unless the code is not taken and is known to run only in ticks. It reports whether it did.
func (w *walker) enter(taken bool, walk func()) bool {
	if !taken && w.closure != nil {
		return false
	}
	outer := w.untaken
	w.untaken = outer || !taken
	walk()
	w.untaken = outer
	return true
}

// assign deals with an assignment of source, whose value is v.
func (w *walker) assign(target, source *syntax.Expr, v value) {
	name, _ := target.Value.Text()
	switch {
	case target.Op == syntax.Index:
		w.store(target, source, v)
	case w.closure == nil:
		w.assigned[name] = true
	case target.Op == syntax.Global && !holds(w.program.Env, w.constant(target.Value), v):
		w.Fail(w.at(target), "frozen-write", "declare it `local`, or keep it in the blackboard or in `run`",
			"cannot assign to the global `%s`: globals are frozen once the scripts have loaded", name)
	case target.Op == syntax.Variable && slices.Contains(w.closure.Source.Captures, target.Var):
		w.Fail(w.at(target), "frozen-write", "keep what changes in the blackboard, or in `run`",
			"cannot assign to `%s`: it is declared outside the leaf, and frozen once the scripts have loaded", target.Var.Name)
	}
}
