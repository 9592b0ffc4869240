package main

import (
	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/bt"
)

// bareRun is a run of a leaf that was written as a table, or of a task.
type bareRun struct {
	table *lua.LTable
	began float64

	// A task's coroutine, and what it is waiting for.
	thread *lua.LState
	until  float64
	test   lua.LValue
	event  string
	// taken is how far the task has read in the events of the tick at takenAt.
	taken   int
	takenAt float64
}

func bareStatus(result lua.LValue) bt.Status {
	word, isWord := result.(lua.LString)
	if word == "running" {
		return bt.Running
	}
	return bt.StatusOf(word == "success" || !isWord && lua.LVAsBool(result))
}

func (b *bareWorld) leaf(node *lua.LTable, commit func(*bareAgent)) bareNode {
	fn, p := node.RawGetString("tick"), node.RawGetString("p")
	if !lua.LVAsBool(node.RawGetString("has_run")) {
		return bareNode{tick: func(a *bareAgent) bt.Status { return bareStatus(b.call(fn, a.actor, a.bb, p)) }}
	}
	id, enter, exit := b.slot(), node.RawGetString("enter"), node.RawGetString("exit")
	step := func(a *bareAgent, run *bareRun) bt.Status { return bareStatus(b.call(fn, a.actor, a.bb, p, run.table)) }
	isTask, methods := lua.LVAsBool(node.RawGetString("is_task")), lua.LNil
	if isTask {
		step = func(a *bareAgent, run *bareRun) bt.Status { return b.resume(a, run, fn.(*lua.LFunction), p) }
		methods = b.pauses(id)
	}
	finish := func(a *bareAgent, outcome lua.LString) {
		run := a.state[id].run
		if a.state[id].run = nil; run != nil && exit != lua.LNil {
			run.table.RawSetString("outcome", outcome)
			run.table.RawSetString("elapsed", lua.LNumber(b.now-run.began))
			b.call(exit, a.actor, a.bb, p, run.table)
		}
	}
	return bareNode{func(a *bareAgent) bt.Status {
		run := a.state[id].run
		first := run == nil
		if first {
			began := &a.state[id].number
			if polled := *began > 0 && *began == b.now-dt.Seconds(); !polled && (isTask || enter != lua.LNil || exit != lua.LNil) {
				commit(a)
			}
			*began = b.now
			run = &bareRun{table: b.L.CreateTable(0, 4), began: b.now}
			run.table.Metatable, a.state[id].run = methods, run
		} else if b.now < run.until {
			return bt.Running
		}
		run.table.RawSetString("first", lua.LBool(first))
		run.table.RawSetString("elapsed", lua.LNumber(b.now-run.began))
		if first && enter != lua.LNil {
			b.call(enter, a.actor, a.bb, p, run.table)
		}
		status := step(a, run)
		if status != bt.Running {
			finish(a, lua.LString(status.String()))
		}
		return status
	}, func(a *bareAgent) { finish(a, "halted") }}
}

// pauses returns the metatable of the runs of the task in that slot.
func (b *bareWorld) pauses(id int) lua.LValue {
	pause := func(begin func(*lua.LState, *bareRun)) lua.LGFunction {
		return func(L *lua.LState) int {
			run := b.current.state[id].run
			begin(L, run)
			if run.test != nil || run.event != "" {
				if answer, ready := b.answer(L, run); ready {
					L.Push(answer)
					return 1
				}
			}
			return L.Yield()
		}
	}
	methods := b.L.SetFuncs(b.L.CreateTable(0, 5), map[string]lua.LGFunction{
		"yield":      pause(func(*lua.LState, *bareRun) {}),
		"sleep":      pause(func(L *lua.LState, run *bareRun) { run.until = b.now + numberAt(L, 2) }),
		"wait_until": pause(func(L *lua.LState, run *bareRun) { run.test = L.Get(2) }),
		"await":      pause(func(L *lua.LState, run *bareRun) { run.event = L.CheckString(2) }),
	})
	methods.RawSetString("__index", methods)
	return methods
}

// answer reports whether the test or the event that a task waits for has come.
func (b *bareWorld) answer(L *lua.LState, run *bareRun) (answer lua.LValue, ready bool) {
	if run.test != nil {
		L.Push(run.test)
		L.Call(0, 1)
		answer = L.Get(-1)
		if L.Pop(1); lua.LVAsBool(answer) {
			run.test = nil
		}
		return answer, run.test == nil
	}
	if run.takenAt != b.now {
		run.taken, run.takenAt = 0, b.now
	}
	for i, events := run.taken, b.current.events; i < len(events) && run.event != ""; i++ {
		if events[i].name == run.event {
			run.taken, run.event = i+1, ""
			return events[i].payload, true
		}
	}
	return lua.LNil, run.event == ""
}

func (b *bareWorld) resume(a *bareAgent, run *bareRun, fn *lua.LFunction, p lua.LValue) bt.Status {
	answer, ready := b.answer(b.L, run)
	if !ready {
		return bt.Running
	}
	args := []lua.LValue{answer}
	if run.thread == nil {
		args = []lua.LValue{a.actor, a.bb, p, run.table}
		if last := len(b.threads) - 1; last >= 0 {
			run.thread, b.threads = b.threads[last], b.threads[:last]
		} else {
			run.thread, _ = b.L.NewThread()
		}
	}
	state, err, results := b.L.Resume(run.thread, fn, args...)
	switch state {
	case lua.ResumeError:
		panic(err)
	case lua.ResumeYield:
		return bt.Running
	}
	run.thread.Dead, b.threads = false, append(b.threads, run.thread)
	if results[0] == lua.LNil {
		return bt.Success
	}
	return bareStatus(results[0])
}
