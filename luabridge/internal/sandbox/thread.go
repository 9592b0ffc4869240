package sandbox

import (
	"fmt"
	"iter"

	lua "github.com/yuin/gopher-lua"
)

const (
	threadRegisters = 128
	// threadCalls leaves room for the Go functions that lead from one script call to the next.
	threadCalls = MaxTaskCalls + 8
)

// Thread is a call that can pause. Its stack comes from a pool, and returns
// there when the call ends.
type Thread struct {
	state   *state // nil once it has ended
	started bool
	running bool
	closing bool
	// Where the paused call of Yield's caller wants its results, and how many.
	paused          bool
	resultAt, wants int
}

// Start prepares a call of fn, which the first Resume begins.
func (vm *VM) Start(fn lua.LValue, args ...lua.LValue) *Thread {
	var s *state
	if last := len(vm.idle) - 1; last >= 0 {
		s, vm.idle[last], vm.idle = vm.idle[last], nil, vm.idle[:last]
	} else {
		s = vm.newState(lua.Options{CallStackSize: threadCalls, RegistrySize: threadRegisters, RegistryGrowStep: 512})
	}
	s.thread = &Thread{state: s}
	s.L.Push(fn)
	for _, arg := range args {
		s.L.Push(arg)
	}
	return s.thread
}

// Resume runs the thread until it pauses or ends; v is what the pause returns.
// The result is the call's first, or LNil. done is also true after an error.
func (t *Thread) Resume(v lua.LValue) (result lua.LValue, done bool, err *Error) {
	s := t.state
	if s == nil || t.running {
		return lua.LNil, true, failure("cannot resume a task that is running or has ended")
	}
	vm := s.vm
	if vm.resumes == maxResumes {
		t.Close()
		return lua.LNil, true, failure("stack overflow").hint("tasks are resumed inside one another too deeply")
	}
	top := vm.main.Reg.Top
	t.running, t.paused = true, false
	vm.resumes++
	err = s.protect(mark{}, true, func() { t.run(v) })
	vm.resumes--
	t.running = false
	vm.main.truncate(top) // gopher-lua reports a pause there

	result = lua.LNil
	switch {
	case err != nil:
		vm.spell(err)
	case t.paused && !t.closing:
		return result, false, nil
	case !t.paused && s.Reg.Top > 0:
		result = s.Reg.Array[0]
	}
	t.Close()
	return result, true, err
}

func (t *Thread) run(v lua.LValue) {
	s := t.state
	if !t.started {
		t.started = true
		if fn := s.Reg.Array[0]; !callable(fn) {
			panic(misuse("call", fn, ""))
		}
		s.L.Call(s.Reg.Top-1, lua.MultRet)
		return
	}
	s.truncate(t.resultAt)
	if v == nil {
		v = lua.LNil
	}
	if t.wants != 0 {
		s.L.Push(v)
	}
	for range t.wants - 1 {
		s.L.Push(lua.LNil)
	}
	s.MainLoop(s.L, nil)
}

// deepened returns what to call in fn's place. Once a thread's small stack is full, that is a function which makes the
// call on the VM's own stack, where it can go as deep as any other but cannot pause.
func (s *state) deepened(fn lua.LValue) lua.LValue {
	if s.thread == nil || s.Stack.Sp < MaxTaskCalls {
		return fn
	}
	if script, ok := fn.(*lua.LFunction); !ok || script.IsG {
		return fn
	}
	return builtin("", func(c call) int {
		results, err := c.vm.CallMulti(fn, nil, c.Reg.Array[c.CurrentFrame.LocalBase:c.Reg.Top]...)
		if err != nil {
			panic(err)
		}
		return c.give(results...)
	})
}

// Close abandons the call; if it is running, at its next pause. Closing a
// thread that has ended does nothing.
func (t *Thread) Close() {
	s := t.state
	if s == nil || t.running {
		t.closing = true
		return
	}
	t.state, s.thread = nil, nil
	s.unwind(mark{})
	if vm := s.vm; len(vm.idle) < maxIdleThreads && len(s.Reg.Array) == threadRegisters {
		vm.idle = append(vm.idle, s)
	}
}

// Functions yields the Lua functions that the thread is in, innermost first,
// or the one that it is about to start.
func (t *Thread) Functions() iter.Seq[*lua.LFunction] {
	return func(yield func(*lua.LFunction) bool) {
		if t.state == nil {
			return
		}
		if fn, ok := t.state.Reg.Array[0].(*lua.LFunction); ok && !t.started && !fn.IsG {
			yield(fn)
			return
		}
		for f := scriptFrame(t.state.CurrentFrame, nil); f != nil && yield(f.Fn); {
			f = scriptFrame(f.Parent, nil)
		}
	}
}

// Yield pauses the thread that L belongs to. A Go function must return its
// result at once. Where pausing is impossible, it raises an error.
func Yield(L *lua.LState) int {
	s := stateOf(L)
	if s.thread == nil {
		Raise("cannot pause here", fmt.Sprintf("only the body of a bt.task can pause, and functions that it calls up to %d deep", MaxTaskCalls))
	}
	// A pause leaves the Go stack, so nothing but plain calls may be in progress.
	for f := s.CurrentFrame.Parent; f != nil; f = f.Parent {
		inside := "a metamethod"
		if f.Fn.IsG {
			if inside = "a callback"; Builtin(f.Fn) != "" {
				inside = "`" + Builtin(f.Fn) + "`"
			}
		} else {
			switch current(f).op() {
			case lua.OP_CALL, lua.OP_TAILCALL:
				continue
			case lua.OP_TFORLOOP:
				inside = "the iterator of a `for`"
			}
		}
		Raise("cannot pause inside "+inside, "pause before it or after it")
	}
	t := s.thread
	t.paused, t.resultAt, t.wants = true, s.CurrentFrame.ReturnBase, s.CurrentFrame.NRet
	L.Parent = s.vm.L
	return L.Yield()
}

// Resume is [Thread.Resume] on this VM, whichever the thread was on before. No other goroutine may be using the thread.
func (vm *VM) Resume(t *Thread, v lua.LValue) (result lua.LValue, done bool, err *Error) {
	vm.adopt(t)
	return t.Resume(v)
}

// Close is [Thread.Close], after which the thread's stack is in this VM's pool.
func (vm *VM) Close(t *Thread) {
	vm.adopt(t)
	t.Close()
}

func (vm *VM) adopt(t *Thread) {
	if s := t.state; s != nil && !t.running {
		s.vm, s.L.G, s.L.Env = vm, vm.L.G, vm.L.Env
		s.watch()
	}
}
