package leaf

import (
	"slices"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/lua"
)

// EffectCost is what a script pays for something that is held until the tick ends.
const EffectCost = 100

// Snapshot returns v as several agents may hold it at once: a table becomes a frozen copy, in which the scripts'
// constants are still themselves, and a Go slice or map a read-only copy. A closure's variables cannot be copied.
// It raises an error if one of the holders that are to get it keeps too much.
func Snapshot[H bt.Holder](w *Worker, v lua.Value, to ...H) lua.Value {
	before := w.Allocated
	if t := lua.TableOf(v); t == nil {
		v = w.share(v)
	} else if !t.Frozen() {
		v = lua.Copying{Share: w.share}.Copy(&w.Machine, t).Value()
	}
	if w.memory != nil {
		for _, h := range to {
			w.memory.mustFit(w.agent.Crowd(), h, w.Allocated-before)
		}
		w.memory.copied.Add(int64(w.Allocated - before))
		w.memory.countIfDue(w.agent.Crowd())
	}
	return v
}

// share is Snapshot for all but tables.
func (w *Worker) share(v lua.Value) lua.Value {
	switch x := v.Object().(type) {
	case nil:
		text, _ := v.Text()
		w.Allocated += len(text)
	case *lua.Function:
		if w.Types.Isolated && !w.isFixed(x, map[*lua.Function]bool{}) {
			lua.Raisef("send plain data", "a closure cannot be shared with other agents")
		} else if !x.Shared && isClosure(x) {
			x.Shared = true
		}
	case lua.Object, bt.Blackboard:
	default:
		return w.Types.Share(&w.Machine, v)
	}
	return w.Keep(v)
}

// isFixed reports whether nothing that fn captures can ever change.
func (w *Worker) isFixed(fn *lua.Function, seen map[*lua.Function]bool) bool {
	if seen[fn] || lua.IsConstant(fn) {
		return true
	}
	seen[fn] = true
	w.Charge(4 * lua.CostTable)
	return fn.Native == nil && !slices.ContainsFunc(fn.Captured, func(v lua.Value) bool {
		switch x := v.Object().(type) {
		case *lua.Table:
			return !x.Frozen()
		case *lua.Box:
			return !x.Frozen()
		case *lua.Function:
			return !w.isFixed(x, seen)
		}
		return !w.share(v).Identical(v)
	})
}
