package leaf

import (
	"reflect"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/gotype"
	"github.com/btlua/btlua/luabridge/internal/lua"
	"github.com/btlua/btlua/luabridge/internal/lua/compile"
	"github.com/btlua/btlua/luabridge/internal/lua/library"
	"github.com/btlua/btlua/luabridge/internal/lua/vm"
)

// Printer gets what a script prints. The agent is nil while scripts load.
type Printer func(agent *bt.Agent, at bt.Pos, text string)

// Settings is what all the machines of a runtime have in common.
type Settings struct {
	Types *gotype.Registry
	Print Printer
	// Budget is for one tick of one agent.
	Budget int64
	// Interpret has every function interpreted, and none compiled.
	Interpret bool
	// Compiled, if set, is told of each function as it is compiled, and so takes the globals as constant.
	Compiled func(*lua.Unit)
	// Handles is each machine's IsHandle.
	Handles func(*lua.Table) bool
}

// Worker is a machine, and the tick that it is in. Each of a crowd's workers has one, and loading has its own.
type Worker struct {
	lua.Machine
	// agent and stamp identify the current agent-tick. plain is that agent too, unless it is throttled or explained.
	agent, plain *bt.Agent
	stamp        int64
	// actorWord is the last type of actor that was found to need no conversion.
	actorWord lua.Word
	Settings
	// Seed varies the random numbers that are drawn while there is no agent.
	Seed uint64

	meter
	ledger
	memory *Memory
	scale  scale
	// board is the current run's bb, if it is of that blackboard.
	board    lua.Value
	boardFor bt.Blackboard
	keys     [256]knownKey
	// task is set while the body of one runs, and reasons while a leaf runs for an agent that is being explained.
	task    *task
	reasons *reasons
	// spare is a task that has ended.
	spare *task
	// counter serves for random numbers and serials while there is no agent.
	counter uint64
}

// NewWorker returns a machine for code that runs outside ticks.
func NewWorker(settings Settings) *Worker {
	w := &Worker{Settings: settings}
	backends := lua.Backends{Interpret: vm.Code, Compile: compile.Code, Strings: library.Strings}
	if settings.Interpret {
		backends.Compile = nil
	} else if settings.Compiled != nil {
		backends.Compile = func(u *lua.Unit, mode lua.Mode) *lua.Code {
			settings.Compiled(u)
			return compile.Code(u, mode)
		}
	}
	w.Init(w, backends)
	w.IsHandle = settings.Handles
	return w
}

// Reseed makes a machine for code outside ticks as good as a new one with that seed.
func (w *Worker) Reseed(seed uint64) {
	w.forget()
	w.Seed, w.counter, w.Allocated = seed, 0, 0
}

// Of returns the worker that a machine belongs to.
func Of(m *lua.Machine) *Worker { return m.Host.(*Worker) }

// begin makes r the current run, and reports whether a short cut may be taken. The budget starts afresh with each
// agent-tick.
func (w *Worker) begin(r bt.Run) (plain bool) {
	a := r.Agent()
	if w.Run = r; a == w.agent && r.Stamp() == w.stamp {
		return w.plain != nil
	}
	w.refuel(w.Budget)
	w.agent, w.plain, w.stamp, w.Room = a, a, r.Stamp(), 0
	actor := bt.Object(r.Actor())
	if word, _ := lua.Parts(actor); word != w.actorWord || w.eventful || a.Explained() || w.Untidy() {
		w.tidy()
		return w.plain != nil
	}
	*w.Slot(0) = actor
	return true
}

// tidy is what begin seldom has to do for short leaves.
func (w *Worker) tidy() {
	if w.eventful || w.InCall() {
		w.Reset()
		w.clearMeter()
	}
	if w.throttled || w.agent.Explained() {
		w.plain = nil
	}
	if w.Recycle() {
		w.boardFor = bt.Blackboard{}
	}
	actor := bt.Object(w.Run.Actor())
	if word, _ := lua.Parts(actor); word != w.actorWord {
		if converted := w.agent.Handle(); converted.Identical(actor) {
			w.actorWord = word
		} else {
			actor = converted
		}
	}
	*w.Slot(0) = actor
}

// actor returns the current agent's, when no call is in progress.
func (w *Worker) actor() lua.Value { return *w.Slot(0) }

// forget lets go of all that the worker remembers of runs, so that an old version of the scripts can be freed.
func (w *Worker) forget() {
	w.Reset()
	w.Release()
	w.Run, w.agent, w.plain, w.meter, w.board, w.boardFor = bt.Run{}, nil, nil, meter{}, lua.Value{}, bt.Blackboard{}
	w.spare = nil
	clear(w.keys[:])
}

// Agent returns the current agent, or raises an error that says what cannot be used without one.
func (w *Worker) Agent(what string) *bt.Agent {
	if w.Run.Agent() == nil {
		lua.Raisef("", "%s can only be used inside a leaf", what)
	}
	return w.Run.Agent()
}

// Random implements lua.Host.
func (w *Worker) Random() uint64 {
	if a := w.Run.Agent(); a != nil {
		return a.Random()
	}
	w.counter++
	z := (w.counter + w.Seed*0xd1342543de82ef95) * 0x9e3779b97f4a7c15
	z = (z ^ z>>32) * 0xd6e8feb86659fd93
	return z ^ z>>32
}

// Serial implements lua.Host. An agent's numbers depend on its own run alone.
func (w *Worker) Serial() uint32 {
	if a := w.Run.Agent(); a != nil {
		return 1<<31 + uint32(a.Serial())
	}
	w.counter++
	return uint32(w.counter)
}

// Print implements lua.Host.
func (w *Worker) Print(at bt.Pos, text string) { w.Settings.Print(w.Run.Agent(), at, text) }

// Class implements lua.Host.
func (w *Worker) Class(t reflect.Type) lua.Class {
	if t == reflect.TypeFor[bt.Blackboard]() {
		return lua.Adapt(board{})
	}
	return w.Types.TypeFor(t)
}
