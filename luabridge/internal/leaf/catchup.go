package leaf

import (
	"slices"

	"github.com/btlua/btlua/luabridge/internal/lua"
	"github.com/btlua/btlua/luabridge/internal/lua/syntax"
)

// isSet reports whether a variable, or its box, has a value of the script's.
func isSet(held lua.Value) bool {
	_, isMarker := lua.Unbox(held).Object().(marker)
	return !isMarker || held.Identical(ownParams)
}

// awaitedBy appends the variables that a closure has captured before they were declared.
func awaitedBy(fn *lua.Function, vars []*syntax.Var) []*syntax.Var {
	for i := 0; fn != nil && fn.Source != nil && i < len(fn.Captured); i++ {
		if lua.Unbox(fn.Captured[i]).Identical(unset) {
			vars = append(vars, fn.Source.Captures[i])
		}
	}
	return vars
}

// owed lists the variables of a frame that must be given their first values before it goes on, last first, or else
// returns one that is needed and cannot be. Those that are wanted are needed, whatever its own code does.
func owed(p placed, wanted []*syntax.Var) (places []int, lacking *syntax.Var) {
	for i, v := range slices.Backward(p.At.Vars) {
		if isSet(p.values[i]) || !p.At.Needs(v) && !slices.Contains(wanted, v) {
			continue
		}
		if v.Init == nil || !lua.Unbox(p.values[i]).Identical(unset) || mayPause(v.Init, p) ||
			v.Initialiser().Variadic && !isSet(p.value(p.At.Varargs())) {
			return nil, v
		}
		places, wanted = append(places, i), slices.Concat(wanted, v.Initialiser().Captures)
	}
	return places, nil
}

// mayPause reports whether a declaration calls a method of run, or hands run to a function.
func mayPause(init *syntax.Stmt, p placed) (found bool) {
	isRun := func(e *syntax.Expr) bool {
		return e.Op == syntax.Variable && lua.Unbox(p.value(e.Var)).Identical(runValue)
	}
	syntax.Walk([]*syntax.Stmt{init}, func(e *syntax.Expr) {
		found = found || e.Op == syntax.Call && (isRun(e.X) || slices.ContainsFunc(e.List, isRun))
	})
	return found
}

// eachFunction visits those that the task is in, holds in a variable or waits on. Some are nil.
func (t *task) eachFunction(visit func(*lua.Function)) {
	for _, f := range t.Frames {
		visit(f.Function)
	}
	for _, v := range t.Values {
		visit(lua.FunctionOf(lua.Unbox(v)))
	}
	visit(lua.FunctionOf(t.test))
}

// catchUp follows an edit: it finds the task's place in its loops, and runs the declarations that are now before its
// pauses, if the code after those needs them.
func (t *task) catchUp(w *Worker) {
	var wanted []*syntax.Var
	t.eachFunction(func(fn *lua.Function) { wanted = awaitedBy(fn, wanted) })
	end := len(t.Values)
	for _, f := range slices.Backward(t.Frames) {
		p := placed{f, t.Values[end-len(f.At.Vars) : end]}
		end -= len(p.values)
		f.FindPlace(p.values)
		places, _ := owed(p, wanted)
		for _, i := range slices.Backward(places) {
			if !isSet(p.values[i]) {
				t.declare(w, p, f.At.Vars[i])
			}
		}
	}
	t.edited = false
}

// declare runs the declaration of a variable, and so of those that are declared with it.
func (t *task) declare(w *Worker, p placed, v *syntax.Var) {
	init := &lua.Function{Unit: p.Function.Within(v.Initialiser())}
	for _, used := range init.Source.Captures {
		init.Captured = append(init.Captured, p.value(used))
	}
	var args []lua.Value
	if init.Source.Variadic {
		args = []lua.Value{p.value(p.At.Varargs())}
		if packed, ok := args[0].Object().(*lua.Packed); ok {
			args = packed.Values
		}
	}
	results := w.CallAll(init.Value(), args...)
	for i, other := range p.At.Vars {
		if other.Init != v.Init || !lua.Unbox(p.values[i]).Identical(unset) {
			continue
		}
		var value lua.Value
		if other.Place < len(results) {
			value = w.Keep(results[other.Place])
		}
		if other.Boxed() {
			lua.AsBox(p.values[i]).Value = value
			continue
		}
		p.values[i] = value
		t.eachFunction(func(fn *lua.Function) {
			if slices.Contains(awaitedBy(fn, nil), other) {
				fn.Captured[slices.Index(fn.Source.Captures, other)] = value
			}
		})
	}
}
