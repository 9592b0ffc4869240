package proxy

import (
	"errors"
	"fmt"
	"runtime"
	"strings"
	"unsafe"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/sandbox"
)

// Machine is a VM, and the leaf that it is running. Each worker has one, and loading has its own.
type Machine struct {
	*Registry
	VM *sandbox.VM
	// Run is the leaf's run. Its agent is nil while scripts load.
	Run bt.Run
	// Params is the leaf's parameters, and Task its coroutine if it is the one running.
	Params *Params
	Task   *Task
	// Seed varies the random numbers that are drawn while there is no agent.
	Seed uint64

	meter
	print Printer
	// reasons is set while a leaf runs for an agent that is being explained.
	reasons *reasons
	// counter serves for random numbers and serials while there is no agent.
	counter uint64

	// The current agent's actor and bb, boxed for the VM.
	actor, board lua.LValue
	boxedFor     bt.Blackboard
}

// Printer gets what a script prints. The agent is nil while scripts load.
type Printer func(agent *bt.Agent, at bt.Pos, text string)

// NewMachine returns a machine on which each agent-tick may spend that budget.
func NewMachine(types *Registry, budget int64, print Printer) *Machine {
	m := &Machine{Registry: types, meter: meter{budget: budget}, print: print}
	m.VM = sandbox.New(m)
	return m
}

// From returns the machine that is running a Go function.
func From(L *lua.LState) *Machine {
	m, _ := sandbox.From(L).Host.(*Machine)
	return m
}

// Args returns the actor, bb, p and run of the current run.
func (m *Machine) Args() (actor, bb, p, run lua.LValue) {
	if board := m.Run.Blackboard(); board != m.boxedFor {
		m.boxedFor, m.actor, m.board = board, m.ToLua(bt.ValueOf(m.Run.Actor())), Board{board}
	}
	return m.actor, m.board, m.Params.Lua, RunProxy{}
}

// Agent returns the current agent, or raises an error that says what cannot be used without one.
func (m *Machine) Agent(what string) *bt.Agent {
	if m.Run.Agent() == nil {
		Raisef("", "%s can only be used inside a leaf", what)
	}
	return m.Run.Agent()
}

// Random implements sandbox.Host.
func (m *Machine) Random() uint64 {
	if a := m.Run.Agent(); a != nil {
		return a.Random()
	}
	m.counter++
	z := (m.counter + m.Seed*0xd1342543de82ef95) * 0x9e3779b97f4a7c15
	z = (z ^ z>>32) * 0xd6e8feb86659fd93
	return z ^ z>>32
}

// Serial implements sandbox.Host. An agent's numbers depend on its own run alone.
func (m *Machine) Serial() uint64 {
	if a := m.Run.Agent(); a != nil {
		return 1<<32 + a.Serial()
	}
	m.counter++
	return m.counter
}

// Print implements sandbox.Host.
func (m *Machine) Print(file string, line int, text string) {
	m.print(m.Run.Agent(), bt.Pos{File: file, Line: line}, text)
}

// Owns reports whether the current agent may do as it likes with the Go value at p. With workers, that is only its
// own actor, and values of a type that the host says are never shared.
func (m *Machine) Owns(t *Type, p unsafe.Pointer) bool {
	return t.Free || m.Run.Agent() == nil || m.Within(m.Run.Actor(), p)
}

// Within reports whether p points into what the actor points to.
func (r *Registry) Within(actor any, p unsafe.Pointer) bool {
	start := Split(actor).Data
	return p == start || start != nil && r.TypeOf(actor).pointer && uintptr(p)-uintptr(start) < r.TypeOf(actor).Go.Size()
}

// Raisef ends the script with an error at its current line.
func Raisef(hint, format string, args ...any) {
	for i, arg := range args {
		if v, ok := arg.(bt.Value); ok {
			if _, isFunction := v.Object().(*lua.LFunction); isFunction {
				args[i] = "a function"
			}
		}
	}
	sandbox.Raise(fmt.Sprintf(format, args...), hint)
}

// Check ends the script with err, if there is one.
func Check(err error) {
	if err == nil {
		return
	}
	if d, ok := err.(*bt.Diagnostic); ok { //nolint:errorlint // a wrapped one keeps its wrapper's words
		panic(&sandbox.Error{Message: d.Message, Hint: d.Hint, Cause: d.Cause})
	}
	panic(&sandbox.Error{Message: err.Error(), Cause: err})
}

// Diagnose converts a script's error.
func Diagnose(e *sandbox.Error) *bt.Diagnostic {
	d := &bt.Diagnostic{
		Pos: bt.Pos{File: e.File, Line: e.Line}, Code: "script-error", Message: e.Message, Hint: e.Hint,
		Traceback: e.Traceback, Cause: e.Cause,
	}
	if e.Exhausted {
		d.Code = "budget"
	}
	if d.Hint == "" {
		d.Hint = advice(e)
	}
	return d
}

// advice explains the errors that come of Go values, of which the sandbox knows nothing.
func advice(e *sandbox.Error) string {
	if _, crashed := errors.AsType[runtime.Error](e.Cause); crashed && strings.Contains(e.Message, "nil pointer") {
		return "a Go function met a nil pointer: see that no argument on this line is nil"
	}
	if strings.HasSuffix(e.Message, "(table expected, got userdata)") {
		return "a Go list, map or struct is not a table; bt.copy makes one of it"
	}
	return ""
}

// Function wraps a Go function for the VM. Like all functions here, it belongs to no VM in particular.
func Function(fn lua.LGFunction) *lua.LFunction { return &lua.LFunction{IsG: true, GFunction: fn} }
