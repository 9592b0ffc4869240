// Package leaf runs Lua functions as the code of leaves, and is what they are given: bb, p, run and the squad.
// It holds each agent-tick to its budget, and each agent to its memory.
package leaf

import (
	"fmt"
	"sync/atomic"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/gotype"
	"github.com/btlua/btlua/luabridge/internal/lua"
	"github.com/btlua/btlua/luabridge/internal/lua/syntax"
)

// Runner has the machines of one runtime.
type Runner struct {
	Settings
	Memory *Memory
	Lost   Lost
	// workers has one for each of the crowd's.
	workers []*Worker
}

// NewRunner returns a runner for a crowd with that many workers.
func NewRunner(settings Settings, workers int, memory *Memory) *Runner {
	r := &Runner{Settings: settings, Memory: memory}
	for range workers {
		w := NewWorker(settings)
		w.memory, w.granted = memory, w.Fuel
		r.workers = append(r.workers, w)
	}
	return r
}

// Forget lets go of what the machines remember of the scripts, as those are swapped for others.
func (r *Runner) Forget() {
	for _, w := range r.workers {
		w.forget()
	}
}

// Versions relates the constants of a new version of the scripts to those of the one that it replaces.
type Versions interface {
	// Lasting returns the identity that a new constant has after the swap, and Contents the new constant whose contents
	// an old one takes on. Both return any other value as it is.
	Lasting(lua.Value) lua.Value
	Contents(lua.Value) lua.Value
	// Dropped reports whether an old function has no new version.
	Dropped(*lua.Function) bool
}

// Binder binds the leaves of one version of the scripts. It is not safe for concurrent use, but may go on while
// agents tick.
type Binder struct {
	*Runner
	// Versions must be set before the first tree is compiled.
	Versions Versions
	keys     keyFinder
	// detached holds the old code in which uninterruptible tasks end.
	detached lua.Detached
	// users holds the uses of each function that is a leaf's, and boxes the variables that an edit has made shared.
	users map[*syntax.Func]users
	boxes map[copied]*sharing
}

// NewBinder returns the binder for a version.
func (r *Runner) NewBinder() *Binder {
	return &Binder{Runner: r, keys: newKeyFinder(), users: map[*syntax.Func]users{}}
}

func (b *Binder) lasting(v lua.Value) lua.Value { return b.Versions.Lasting(v) }

// Code is the Lua of a leaf. Enter and Exit may be nil.
type Code struct {
	Name              string
	Role              bt.Role
	Enter, Tick, Exit *lua.Function
}

// binding is one use of a leaf.
type binding struct {
	*Binder
	Code
	use    *bt.Use
	params *params
	// peak is the most of a budget that one call has been seen to need.
	peak atomic.Int64
}

func (b *Binder) newBinding(code Code, u *bt.Use) *binding {
	hooks := []*lua.Function{code.Enter, code.Tick, code.Exit}
	for _, fn := range hooks {
		b.keys.reserve(fn, u)
	}
	l := &binding{Binder: b, Code: code, use: u, params: b.newParams(u)}
	for _, fn := range hooks {
		l.noteUse(fn)
	}
	return l
}

func (l *binding) behavior() bt.Behavior {
	b := bt.Behavior{Recover: l.recover, Notes: true}
	if l.Interpret || !l.Tick.Compilable() {
		b.Remark = "interpreted"
	}
	return b
}

// Bind returns the Bind of a leaf.
func (b *Binder) Bind(code Code) func(*bt.Use) bt.Behavior {
	return func(u *bt.Use) bt.Behavior {
		l := b.newBinding(code, u)
		behavior := l.behavior()
		if behavior.Resume = l.resume; code.Role == bt.TaskRole {
			behavior.Tick = l.task()
		} else {
			behavior.Tick = l.newHook(code.Tick).ticker()
		}
		if enter := l.newHook(code.Enter); enter != nil {
			behavior.Enter = func(r bt.Run) { enter.call(l.worker(r)) }
		}
		exit := l.newHook(code.Exit)
		if exit != nil || code.Role == bt.TaskRole {
			behavior.Exit = func(r bt.Run) {
				w := l.worker(r)
				w.Reset() // after an error of any kind
				w.shareForExit()
				l.exitOf(r, exit).call(w)
			}
		}
		if code.Role == bt.TaskRole {
			behavior.NeedsExit = func(r bt.Run) bool { return l.exitOf(r, exit) != nil }
		}
		return behavior
	}
}

// BindScore returns the Bind of a utility's option.
func (b *Binder) BindScore(fn *lua.Function) func(*bt.Use) bt.Behavior {
	return func(u *bt.Use) bt.Behavior {
		l := b.newBinding(Code{Name: "the score", Tick: fn}, u)
		behavior, h := l.behavior(), l.newHook(fn)
		behavior.Score = func(r bt.Run) float64 {
			result := h.call(l.worker(r))
			score, ok := result.Number()
			if !ok {
				l.refuse(r, fmt.Sprintf("the score is %v", result), "return a number; 0 rules the option out")
			}
			return score
		}
		return behavior
	}
}

func (r *Runner) worker(run bt.Run) *Worker {
	w := r.workers[run.Worker()]
	w.begin(run)
	return w
}

// protect does work for a node that has no Lua of its own, and ends the tick if that fails.
func (l *binding) protect(r bt.Run, work func(w *Worker)) {
	w := l.worker(r)
	w.throttle(l)
	fuel := w.Fuel
	if err := w.Protect(true, func() { work(w) }); err != nil {
		r.Abort(l.diagnose(w, err))
	}
	l.after(w, fuel, lua.Value{}, false)
}

// Hook returns a tree's on_action.
func (b *Binder) Hook(fn *lua.Function) bt.ActionHook {
	l := &binding{Binder: b}
	return func(r bt.Run, name string, details bt.Value) {
		l.protect(r, func(w *Worker) { w.Enter(fn, 0, w.actor(), w.currentBoard(), bt.String(name), details) })
	}
}

// Handler returns a tree's handler for an event.
func (b *Binder) Handler(fn *lua.Function) bt.Handler {
	l := &binding{Binder: b}
	return func(r bt.Run, payload bt.Value) {
		l.protect(r, func(w *Worker) { w.Enter(fn, 0, w.actor(), w.currentBoard(), payload) })
	}
}

// Meter makes the built-in nodes of a library's trees pay for what they copy.
func (b *Binder) Meter(library *bt.Library) {
	l := &binding{Binder: b}
	library.Charge = func(r bt.Run, items int) {
		l.protect(r, func(w *Worker) { w.Charge(items / lua.ValuesPerUnit) })
	}
	library.Copy = func(r bt.Run, v bt.Value) (copied bt.Value) {
		if v.Object() == nil {
			return v
		}
		bytes := 0
		l.protect(r, func(w *Worker) {
			if t := lua.TableOf(v); t != nil {
				copied = lua.Copying{Imitate: true}.Copy(&w.Machine, t).Value()
			} else if copied = v.Clone(); !copied.Identical(v) {
				size, _ := gotype.Size(v)
				w.Charge(size / resultBytesPerUnit)
				w.Allocate(size)
				w.Made(size)
			}
			bytes, w.Allocated = w.Allocated, 1 // what the agent holds now is measured, if that is due, but not yet this
		})
		accountOf(r.Agent()).since += int64(bytes)
		return copied
	}
}
