package leaf

import (
	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/proxy"
)

func (l *binding) task() func(bt.Run) bt.Status {
	body, _ := l.Patch.Contents(l.Tick).(*lua.LFunction)
	l.onVM(body, "it is a task")
	l.body = body.Proto
	return func(r bt.Run) bt.Status {
		task, started := r.State().Object().(*proxy.Task)
		if started && task.Asleep(r) {
			return bt.Running
		}
		m := l.frames[r.Worker()].Machine
		m.Begin(r, l.params)
		if !started {
			task = m.StartTask(l.Tick)
		}
		m.Explain()
		result, done, err := task.Step(m)
		m.Explained(result, done && err == nil)
		if check(r, m, err); !done {
			return bt.Running
		}
		return l.status(r, proxy.FromLua(result))
	}
}

func (l *binding) resume(old bt.Run) bt.Resumption {
	if l.continues(old) {
		return bt.Continue
	}
	return bt.Restart
}

// continues decides whether a run that began under older code goes on. An action's does, unless that code was Go's.
// A task's does if it is still the same function, and neither its file nor one that it is paused in is stale.
func (l *binding) continues(old bt.Run) bool {
	if l.Role != bt.TaskRole {
		return old.Use().Resumable()
	}
	task, ok := old.State().Object().(*proxy.Task)
	if !ok || task.Thread == nil || task.Body != l.body || (task.Params.Ports == nil) != (l.params.Ports == nil) {
		return false
	}
	for fn := range task.Thread.Functions() {
		if l.Stale[fn.Proto.SourceName] {
			return false
		}
	}
	if l.body != nil && l.Stale[l.body.SourceName] {
		return false
	}
	l.inherited[task.Params.Constants] = l.params.Constants
	return true
}
