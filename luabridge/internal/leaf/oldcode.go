package leaf

import (
	"slices"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/lua"
)

// oldCode is what a task that ends under replaced code needs besides its frames.
type oldCode struct {
	exit   *lua.Function
	params *params
}

// exitOf returns the leaf's own exit, or the old one of a task that ends under replaced code. Either may be nil.
func (l *binding) exitOf(r bt.Run, own *hook) *hook {
	t, ok := r.State().Object().(*task)
	if !ok || t.old == nil {
		return own
	}
	h := (&binding{Binder: l.Binder, Code: l.Code, use: l.use, params: t.old.params}).newHook(t.old.exit)
	if h != nil {
		h.fitted.Store(&fitted{}) // the keys that have slots are the new code's
	}
	return h
}

// keepOldCode lets a task go on among copies of the constants, which the reload does not replace. It reports false if
// the task is in a closure that another task has taken to the new code.
func (m *mover) keepOldCode(t *task) bool {
	if slices.ContainsFunc(t.Frames, func(f lua.Frame) bool { return f.Function.Source != f.At.In }) {
		return false
	}
	if m.detached == nil {
		m.detached = lua.Detached{}
	}
	copies := map[*lua.Function]*lua.Function{}
	var keep func(lua.Value) lua.Value
	keep = func(v lua.Value) lua.Value {
		fn := lua.FunctionOf(v)
		if fn == nil || fn.Source == nil || !isClosure(fn) {
			return m.detached.Value(m.renewBoard(v))
		}
		if copies[fn] == nil {
			home := m.detached.Root(fn.Root())
			copies[fn] = &lua.Function{Unit: home.Within(fn.Source), Captured: slices.Clone(fn.Captured), Shared: fn.Shared}
			copies[fn].Map(keep)
		}
		return copies[fn].Value()
	}
	for i, f := range t.Frames {
		t.Frames[i].Function = lua.FunctionOf(keep(f.Function.Value()))
	}
	lua.Replace(t.Values, keep)
	if t.test = keep(t.test); t.old == nil {
		t.old = &oldCode{lua.FunctionOf(keep(t.leaf.Exit.Value())), t.leaf.params}
	}
	return true
}
