package proxy

import (
	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/sandbox"
)

// Task is the state of a task's run: its coroutine, and what that is waiting for.
type Task struct {
	// Thread is nil once the task has ended. Body and Params are what it was started with.
	Thread *sandbox.Thread
	Body   *lua.FunctionProto
	Params *Params

	fields bt.Value
	// At most one of these is set while the task is paused. With none, it goes on in the next tick.
	until bt.Time
	test  lua.LValue
	event string
	// taken says, for each name, how far the task has read in the events of the tick numbered tick.
	taken map[string]int
	tick  int64
}

// StartTask makes fn the current run's task. The run keeps the fields that its enter has set.
func (m *Machine) StartTask(fn *lua.LFunction) *Task {
	actor, bb, p, run := m.Args()
	t := &Task{Thread: m.VM.Start(fn, actor, bb, p, run), Body: fn.Proto, Params: m.Params, fields: m.Run.State()}
	m.Run.SetState(bt.Object(t))
	return t
}

// pauses are the methods of run.
var pauses = map[string]*lua.LFunction{
	"yield": pause("yield", func(*lua.LState, *Machine, *Task) (lua.LValue, bool) { return nil, false }),
	"sleep": pause("sleep", func(L *lua.LState, m *Machine, t *Task) (lua.LValue, bool) {
		seconds, ok := L.Get(2).(lua.LNumber)
		if !ok || !(seconds >= 0) {
			Raisef("", "run:sleep needs a number of seconds, 0 or more, not %v", FromLua(L.Get(2)))
		}
		now := m.Run.Agent().Now()
		t.until = now.Add(float64(seconds))
		return lua.LNil, t.until <= now
	}),
	"wait_until": pause("wait_until", func(L *lua.LState, m *Machine, t *Task) (lua.LValue, bool) {
		test := L.Get(2)
		if test.Type() != lua.LTFunction {
			Raisef("write run:wait_until(function() return … end)", "run:wait_until needs a function, not %v", FromLua(test))
		}
		result, err := m.ask(test)
		if err != nil {
			panic(err)
		}
		t.test = test
		return result, lua.LVAsBool(result)
	}),
	"await": pause("await", func(L *lua.LState, m *Machine, t *Task) (lua.LValue, bool) {
		t.event = EventName(L.Get(2), "run:await")
		return t.take(m)
	}),
}

// pause makes a method that pauses the task, unless begin says that what it waits for is already so.
func pause(name string, begin func(*lua.LState, *Machine, *Task) (result lua.LValue, ready bool)) *lua.LFunction {
	name = "run:" + name
	return Function(func(L *lua.LState) int {
		receiver[RunProxy](L, name)
		m := From(L)
		t := m.Task
		if t == nil {
			Raisef("declare the leaf with bt.task, or return RUNNING and check run.elapsed", "%s can only pause a task's own body", name)
		}
		result, ready := begin(L, m, t)
		if !ready {
			return sandbox.Yield(L)
		}
		t.until, t.test, t.event = 0, nil, ""
		L.Push(result)
		return 1
	})
}

// ask calls the function of a wait_until, which may not pause.
func (m *Machine) ask(test lua.LValue) (lua.LValue, *sandbox.Error) {
	task := m.Task
	m.Task = nil
	result, err := m.VM.Call(test)
	m.Task = task
	return result, err
}

// EventName checks the name of an event.
func EventName(v lua.LValue, function string) string {
	name, _ := v.(lua.LString)
	if name == "" || len(name) > maxKey {
		Raisef("", "%s needs the name of an event, not %v", function, FromLua(v))
	}
	return string(name)
}

// take returns the next payload of the awaited event that the task has not had.
func (t *Task) take(m *Machine) (lua.LValue, bool) {
	agent := m.Run.Agent()
	events := agent.Events()
	if len(events) == 0 {
		return nil, false
	}
	if t.taken == nil {
		t.taken = map[string]int{}
	} else if t.tick != agent.Ticks() {
		clear(t.taken)
	}
	t.tick = agent.Ticks()
	for i := t.taken[t.event]; i < len(events); i++ {
		if events[i].Name == t.event {
			t.taken[t.event] = i + 1
			return m.ToLua(events[i].Payload), true
		}
	}
	return nil, false
}

// Asleep reports whether the task is sure not to go on in this tick. It needs no machine.
func (t *Task) Asleep(r bt.Run) bool {
	if t.until > r.Agent().Now() || t.event != "" && len(r.Agent().Events()) == 0 {
		t.rest(r)
		return true
	}
	return false
}

func (t *Task) rest(r bt.Run) {
	if t.event != "" {
		r.Rest(bt.Never)
	} else {
		r.Rest(t.until)
	}
}

// Step runs the task, if what it waits for is so, until it pauses again or is done.
func (t *Task) Step(m *Machine) (result lua.LValue, done bool, err *sandbox.Error) {
	answer, ready := lua.LNil, true
	if t.event != "" {
		answer, ready = t.take(m)
	} else if t.test != nil {
		answer, err = m.ask(t.test)
		ready = err == nil && lua.LVAsBool(answer)
	}
	if ready {
		t.until, t.test, t.event, m.Task = 0, nil, "", t
		result, done, err = m.VM.Resume(t.Thread, answer)
		if m.Task = nil; done || err != nil {
			t.Thread = nil
		}
	}
	t.rest(m.Run)
	return result, done, err
}
