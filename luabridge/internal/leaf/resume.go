package leaf

import (
	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/lua"
)

type savedTask struct{}

// resume decides whether a run that began under older code, or before a save, goes on.
func (l *binding) resume(old bt.Run) bt.Resumption {
	t, ok := old.State().Object().(*task)
	switch {
	case !old.Use().Resumable():
		return bt.Restart
	case l.Role != bt.TaskRole:
		return bt.Continue
	case !ok || t.body.Source != l.Tick.Source:
		return bt.Restart
	}
	for i, f := range t.Frames {
		if next := lua.FunctionOf(l.Versions.Contents(f.Function.Value())); next.Source != f.Function.Source {
			return bt.Restart
		} else if f.Function == t.body {
			t.Frames[i].Function = l.Tick
		}
	}
	lua.Replace(t.Values, func(v lua.Value) lua.Value {
		if v.Identical(t.p) {
			return l.params.value()
		}
		return v
	})
	t.body, t.p = l.Tick, l.params.value()
	return bt.Continue
}

// IsTask reports whether v is the state of a task's run.
func IsTask(v lua.Value) bool {
	_, ok := v.Object().(*task)
	return ok
}
