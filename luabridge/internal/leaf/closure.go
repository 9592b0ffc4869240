package leaf

import (
	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/lua"
	"github.com/btlua/btlua/luabridge/internal/lua/syntax"
)

// stranded is the unit of a closure that has been read from a save, until its code is found. It holds the closure's
// home and locator, and then what it captured.
var stranded = &lua.Unit{Name: "a saved function", Native: func(lua.Call) lua.Value {
	lua.Raisef("store a new function in its place", "this function was saved under code that has changed, and cannot be found for certain")
	return lua.Value{}
}}

// isClosure reports whether a function was made in a tick.
func isClosure(fn *lua.Function) bool {
	return fn.Unit == stranded || fn.Source != nil && fn.Unit != fn.Root()
}

// strand appends what a closure would hold if it were stranded. The scripts' own variables are left out.
func strand(parts []lua.Value, fn *lua.Function) []lua.Value {
	if fn.Unit == stranded {
		return append(parts, fn.Captured...)
	}
	parts = append(parts, fn.Home.Value(), bt.String(string(fn.Source.Locator(fn.Root().Source))))
	for i, v := range fn.Source.Captures {
		if _, isConstant := fn.Constant(v); isConstant {
			parts = append(parts, Missing)
		} else {
			parts = append(parts, fn.Captured[i])
		}
	}
	return parts
}

func (m *mover) home(fn *lua.Function) *lua.Function {
	switch {
	case fn == nil || fn.Source == nil:
		return nil
	case m.body != nil && fn.Home == m.body.Home:
		return m.leaf.Tick
	}
	return m.successor(fn)
}

// function returns the new version of a function, or nil. That of a closure is a copy.
func (m *mover) function(fn *lua.Function) *lua.Function {
	if fn == nil || !isClosure(fn) {
		return m.home(fn)
	}
	parts := strand(make([]lua.Value, 0, 8), fn)
	home := m.home(lua.FunctionOf(parts[0]))
	if home == nil || isClosure(home) {
		return nil
	}
	locator, _ := parts[1].Text()
	found := home.Source.Find(syntax.Locator(locator))
	if found == nil || found.Pause != nil || found.Func == home.Source || found.Count != len(parts)-2 {
		return nil
	}
	next := &lua.Function{Unit: home.Within(found.Func), Captured: make([]lua.Value, len(found.From))}
	for i, v := range found.Func.Captures {
		value, isConstant := home.Constant(v)
		if !isConstant {
			if value = m.captured(v, found.From[i], parts[2:]); value.Identical(Missing) {
				return nil
			}
			value = m.hold(v, value)
		}
		next.Captured[i] = value
	}
	return next
}

// captured finds a closure's variable among those that it had, or else in the task, or else in the source.
func (m *mover) captured(v *syntax.Var, from int, had []lua.Value) lua.Value {
	if from >= 0 && !had[from].Identical(Missing) {
		return had[from]
	}
	if held, ok := m.scope[v]; ok && !lua.Unbox(held).Identical(unset) && !lua.Unbox(held).Identical(Missing) {
		return held
	}
	if v.Init != nil && !v.Assigned && v.Place < len(v.Init.List) && v.Init.List[v.Place].Op == syntax.Constant {
		return v.Init.List[v.Place].Value
	}
	return Missing
}

func current(fn *lua.Function) *lua.Function { return fn.Home }

// MoveClosures gives the closures that agents and squads hold the code that has just been swapped in. One whose code
// cannot be found keeps what it has.
func (r *Runner) MoveClosures(c *bt.Crowd) {
	var m mover
	walker := lua.Walker{Enter: func(h lua.Holder) {
		fn, ok := h.(*lua.Function)
		if !ok || !isClosure(fn) || fn.Unit != stranded && fn.Root() == fn.Home.Unit {
			return
		}
		if next := m.function(fn); next != nil {
			*fn = *next
		} else if fn.Unit != stranded {
			r.Lost(m.agent, nil, fn.Pos(), "the new code has no function that is certain to be the same")
		}
	}}
	visit := func(_ bt.Site, v bt.Value) bt.Value { return walker.Walk(v) }
	for agent := range c.Agents() {
		m = mover{successor: current, agent: agent}
		agent.Visit(visit)
	}
	for _, squad := range c.Squads() {
		m = mover{successor: current}
		squad.Visit(visit)
	}
}
