package leaf

import (
	"sync/atomic"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/lua"
	"github.com/btlua/btlua/luabridge/internal/lua/compile"
)

// hook is one of a leaf's functions, at one use of the leaf.
type hook struct {
	// fitted is set when the function is first called.
	fitted atomic.Pointer[fitted]
	*binding
	fn *lua.Function
}

// fitted is a function that is compiled for its use, with its parameters folded in and its keys resolved.
type fitted struct {
	// run is nil if the function is called like any other.
	run   func(*lua.Machine) lua.Value
	entry *lua.Site
	tick  func(bt.Run) bt.Status
	cost  int
}

func (l *binding) newHook(fn *lua.Function) *hook {
	if fn == nil {
		return nil
	}
	return &hook{binding: l, fn: fn}
}

func (h *hook) fit() *fitted {
	f := h.fitted.Load()
	if f != nil {
		return f
	}
	var test *compile.Comparison
	if f = (&fitted{tick: h.plainly}); !h.Interpret && h.fn.Frozen() && h.fn.Source != nil {
		key := func(name string) (bt.Key, bool) {
			slot, ok := h.use.Slot(name)
			return slot, ok && plainKey(name)
		}
		port := func(name string) (bt.Key, bool) {
			if port, ok := h.params.ports[name]; ok {
				return h.use.Slot(port)
			}
			return bt.Key{}, false
		}
		f.run, f.entry, test = compile.Leaf(h.fn, []compile.Argument{
			{}, {Load: loadBoard, Key: key}, {Value: h.params.value(), Key: port, Constants: h.params.constants}, {Value: runValue},
		})
		f.cost = h.fn.Source.Cost
	}
	if f.run != nil {
		f.tick = h.shortCut(f, test)
	}
	h.fitted.Store(f)
	return f
}

func loadBoard(m *lua.Machine) lua.Value { return Of(m).currentBoard() }

// call calls the function for the worker's current run.
func (h *hook) call(w *Worker) (result lua.Value) {
	mode, fuel := h.before(w)
	if f := h.fit(); f.run != nil && mode == 0 {
		w.Pay(f.entry, f.cost)
		result = f.run(&w.Machine)
	} else {
		result = w.Enter(h.fn, mode, w.actor(), w.currentBoard(), h.params.value(), runValue)
	}
	h.after(w, fuel, result, true)
	return result
}

// ticker returns call and the reading of its result. Once the function is compiled, a short cut takes its place, since
// that is most of what a tree does.
func (h *hook) ticker() (tick func(bt.Run) bt.Status) {
	tick = func(r bt.Run) bt.Status {
		quicker := h.fit().tick
		r.Use().Refit(tick, quicker)
		return quicker(r)
	}
	return tick
}

func (h *hook) plainly(r bt.Run) bt.Status { return h.status(r, h.call(h.worker(r))) }

// before readies the worker for a call of one of the leaf's functions. It returns the mode, and the fuel.
func (l *binding) before(w *Worker) (lua.Mode, int64) {
	if w.throttle(l); !w.agent.Explained() {
		return 0, w.Fuel
	}
	w.reasons = &reasons{worker: w, params: l.params}
	w.Watcher = w.reasons
	return lua.Probed, w.Fuel
}

// after follows a call that has not failed, though it may have paused, and so have no result.
func (l *binding) after(w *Worker, fuel int64, result lua.Value, returned bool) {
	l.spent(fuel - w.Fuel)
	if w.release(); w.reasons != nil {
		if returned {
			w.reasons.Returned(result)
		}
		w.endReasons()
	}
	if w.Allocated == 0 {
		return
	}
	if err := w.settle(); err != nil {
		w.Run.Abort(err.Diagnostic())
	}
}

// recover words a panic that came out of the leaf's code.
func (l *binding) recover(r bt.Run, panicked any) error {
	w := l.worker(r)
	err := w.Explain(panicked, 0, true)
	w.Reset()
	return l.diagnose(w, err)
}

func (l *binding) diagnose(w *Worker, err *lua.Error) error {
	w.task = nil
	if w.endReasons(); err.Exhausted {
		w.strike(l, err)
	}
	w.release()
	if w.Spell(err); w.Allocated != 0 {
		if full := w.settle(); full != nil {
			full.Pos, full.Traceback = err.Pos, err.Traceback
			err = full
		}
	}
	return err.Diagnostic()
}
