// Package leaf turns Lua functions into the code of leaves: specialised where they fit, and on the VM where not.
package leaf

import (
	"fmt"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/constant"
	"github.com/btlua/btlua/luabridge/internal/proxy"
	"github.com/btlua/btlua/luabridge/internal/sandbox"
	"github.com/btlua/btlua/luabridge/internal/special"
)

// Code is the Lua of a leaf. Enter and Exit may be nil.
type Code struct {
	Name              string
	Role              bt.Role
	Enter, Tick, Exit *lua.LFunction
}

// Binder binds the leaves of one runtime. Binding is not safe for concurrent use, but may go on while agents tick.
type Binder struct {
	// Interpret keeps every leaf on the VM.
	Interpret bool
	// Patch is set while the trees of a reload are compiled.
	Patch *constant.Patch
	// Stale is set while a reload is applied, and says which files have changed or require one that has.
	Stale map[string]bool

	types *proxy.Registry
	// frames has one frame, with its machine, for each of the crowd's workers.
	frames []*special.Frame
	// inherited holds the new parameters for the p of each task that goes on through the reload being applied.
	inherited map[*lua.LTable]*lua.LTable
}

// NewBinder returns a binder with a machine for each worker.
func NewBinder(types *proxy.Registry, workers int, budget int64, print proxy.Printer) *Binder {
	b := &Binder{types: types, inherited: map[*lua.LTable]*lua.LTable{}}
	for range workers {
		b.frames = append(b.frames, &special.Frame{Machine: proxy.NewMachine(types, budget, print)})
	}
	return b
}

// Swap finishes a reload, once the runs that do not go on have been halted.
func (b *Binder) Swap() {
	for p, parameters := range b.inherited {
		*p = *parameters
	}
	clear(b.inherited)
	for _, f := range b.frames {
		f.Machine.Forget()
		*f = special.Frame{Machine: f.Machine}
	}
}

// binding is one use of a leaf.
type binding struct {
	*Binder
	Code
	use    *bt.Use
	params *proxy.Params
	remark string
	// body is the compiled code of a task.
	body *lua.FunctionProto
}

func (b *Binder) newBinding(code Code, u *bt.Use) *binding {
	return &binding{Binder: b, Code: code, use: u, params: b.types.NewParams(u, b.Patch.Lasting), remark: "specialised"}
}

// Bind returns the Bind of a leaf.
func (b *Binder) Bind(code Code) func(*bt.Use) bt.Behavior {
	return func(u *bt.Use) bt.Behavior {
		l := b.newBinding(code, u)
		behavior := bt.Behavior{Recover: l.recover, Notes: true, Resume: l.resume}
		if code.Role == bt.TaskRole {
			behavior.Tick = l.task()
		} else {
			behavior.Tick = l.tick()
		}
		if code.Enter != nil {
			enter := l.compile(code.Enter)
			behavior.Enter = func(r bt.Run) { enter(r) }
		}
		behavior.Exit = l.exit()
		behavior.Remark = l.remark
		return behavior
	}
}

// BindScore returns the Bind of a utility's option.
//
//go:noinline
func (b *Binder) BindScore(fn *lua.LFunction) func(*bt.Use) bt.Behavior {
	return func(u *bt.Use) bt.Behavior {
		l := b.newBinding(Code{Name: "the score", Tick: fn}, u)
		call := l.compile(fn)
		return bt.Behavior{Recover: l.recover, Notes: true, Remark: l.remark, Score: func(r bt.Run) float64 {
			result := call(r)
			score, ok := result.Number()
			if !ok {
				l.refuse(r, fmt.Sprintf("the score is %v", result), "return a number; 0 rules the option out")
			}
			return score
		}}
	}
}

// Hook returns a tree's on_action.
func (b *Binder) Hook(fn *lua.LFunction) bt.ActionHook {
	params := &proxy.Params{Lua: lua.LNil, Constants: proxy.NewTable(0, 0)}
	return func(r bt.Run, name string, details bt.Value) {
		m := b.frames[r.Worker()].Machine
		m.Begin(r, params)
		actor, bb, _, _ := m.Args()
		_, err := m.VM.Call(fn, actor, bb, lua.LString(name), m.ToLua(details))
		check(r, m, err)
	}
}

// specialise returns fn as Go closures, or nil.
func (l *binding) specialise(fn *lua.LFunction) special.Eval {
	contents, _ := l.Patch.Contents(fn).(*lua.LFunction)
	eval, obstacle := special.Eval(nil), "specialising is turned off"
	if !l.Interpret {
		eval, obstacle = special.Compile(contents, special.Context{Types: l.types, Use: l.use, Params: l.params, Constants: l.Patch})
	}
	if eval == nil {
		l.onVM(contents, obstacle)
	}
	return eval
}

func (l *binding) onVM(fn *lua.LFunction, reason string) {
	if reserveKeys(fn, l.use); l.remark == "specialised" {
		l.remark = "on the VM: " + reason
	}
}

// compile returns the fastest way to call fn.
func (l *binding) compile(fn *lua.LFunction) func(bt.Run) bt.Value {
	eval, frames := l.specialise(fn), l.frames
	return func(r bt.Run) bt.Value {
		if eval == nil || r.Agent().Explained() {
			return l.call(r, fn)
		}
		f := frames[r.Worker()]
		f.Begin(r)
		return eval(f)
	}
}

// tick is compile and the reading of the result in one closure, since it is most of what a tree calls.
func (l *binding) tick() func(bt.Run) bt.Status {
	interpreted := func(r bt.Run) bt.Status { return l.status(r, l.call(r, l.Tick)) }
	// One captured struct, whose fields are loaded as they are needed, spares the closure from saving them all.
	with := struct {
		eval             special.Eval
		frames           []*special.Frame
		interpreted      func(bt.Run) bt.Status
		leaf             *binding
		success, running bt.Value
	}{l.specialise(l.Tick), l.frames, interpreted, l, proxy.StatusValue(bt.Success), proxy.StatusValue(bt.Running)}
	if with.eval == nil {
		return interpreted
	}
	return func(r bt.Run) bt.Status {
		if r.Agent().Explained() {
			return with.interpreted(r)
		}
		f := with.frames[r.Worker()]
		f.Begin(r)
		switch result := with.eval(f); {
		case result.Identical(bt.Bool(false)):
			return bt.Failure
		case result.Identical(bt.Bool(true)), result.Identical(with.success):
			return bt.Success
		case result.Identical(with.running) && with.leaf.Role == bt.ActionRole:
			return bt.Running
		default:
			return with.leaf.status(r, result)
		}
	}
}

func (l *binding) exit() func(bt.Run) {
	var exit func(bt.Run) bt.Value
	if l.Exit != nil {
		exit = l.compile(l.Exit)
	} else if l.Role != bt.TaskRole {
		return nil
	}
	return func(r bt.Run) {
		m := l.frames[r.Worker()].Machine
		if task, ok := r.State().Object().(*proxy.Task); ok && task.Thread != nil {
			m.VM.Close(task.Thread)
			task.Thread = nil
		}
		if exit != nil {
			m.BeginExit(r, l.params)
			exit(r)
		}
	}
}

// call runs fn on the VM.
func (l *binding) call(r bt.Run, fn *lua.LFunction) bt.Value {
	m := l.frames[r.Worker()].Machine
	m.Begin(r, l.params)
	actor, bb, p, run := m.Args()
	m.Explain()
	result, err := m.VM.Call(fn, actor, bb, p, run)
	m.Explained(result, err == nil)
	check(r, m, err)
	return proxy.FromLua(result)
}

func check(r bt.Run, m *proxy.Machine, err *sandbox.Error) {
	if err != nil {
		r.Abort(diagnose(m, err))
	}
}

func diagnose(m *proxy.Machine, err *sandbox.Error) error {
	if err.Exhausted {
		m.Strike()
	}
	return proxy.Diagnose(err)
}

// recover words a panic that came out of specialised code.
func (l *binding) recover(r bt.Run, panicked any) error {
	f := l.frames[r.Worker()]
	f.Machine.Begin(r, l.params)
	return diagnose(f.Machine, f.Explain(panicked))
}
