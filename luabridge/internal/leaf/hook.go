package leaf

import (
	"reflect"
	"sync/atomic"
	"unsafe"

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
	test  *compile.Comparison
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
	if f = (&fitted{}); !h.Interpret && h.fn.Frozen() && h.fn.Source != nil {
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
		f.run, f.entry, f.test = compile.Leaf(h.fn, []compile.Argument{
			{}, {Load: loadBoard, Key: key}, {Value: h.params.value(), Key: port, Constants: h.params.constants}, {Value: runValue},
		})
		f.cost = h.fn.Source.Cost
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

// tick is call and the reading of its result, with a short cut for the usual case, since it is most of what a tree does.
//
//go:noinline
func (h *hook) tick() func(bt.Run) bt.Status {
	var quick unsafe.Pointer // a func is a pointer
	var test atomic.Pointer[compile.Comparison]
	first, cost := h.workers[0], int64(0)
	if h.fn.Source != nil {
		cost = int64(h.fn.Source.Cost)
	}
	// A call that spends less than this would not raise the least that the throttle gives.
	notable := h.Budget / leastShare / peakFactor
	return func(r bt.Run) bt.Status {
		w, run := first, atomic.LoadPointer(&quick)
		if r.Worker() != 0 {
			w = h.workers[r.Worker()]
		}
		if w.Run = r; r.Agent() != w.agent || r.Stamp() != w.plain {
			if r.Agent() != w.agent || r.Stamp() != w.stamp {
				w.beginTick()
			}
			if w.plain != w.stamp {
				run = nil
			}
		}
		fuel := w.Fuel
		if run == nil || fuel < cost {
			if f := h.fit(); f.run != nil && atomic.LoadPointer(&quick) == nil {
				atomic.StorePointer(&quick, *(*unsafe.Pointer)(unsafe.Pointer(&f.run)))
				test.Store(f.test)
			}
			return h.status(w.Run, h.call(w))
		}
		w.Fuel = fuel - cost
		if t := test.Load(); t != nil {
			var v lua.Value
			if t.Field == nil {
				v = r.Get(t.Key)
			} else if at, kind := t.Field.Scalar(w.actor()); kind == reflect.Float64 {
				v = bt.Number(*(*float64)(at))
			} else if kind != reflect.Invalid {
				v = lua.LoadScalar(at, kind)
			}
			if x, isNumber := v.Number(); !t.Numeric {
				return bt.Failure - bt.Status(bit(v.Identical(t.Value))^t.Inverse)
			} else if isNumber {
				return bt.Failure - bt.Status(bit(t.Low <= x)&bit(x <= t.High)^t.Inverse)
			}
		}
		result := (*(*func(*lua.Machine) lua.Value)(unsafe.Pointer(&run)))(&w.Machine)
		if w.Allocated != 0 || fuel-w.Fuel > notable {
			h.after(w, fuel, result, true)
		}
		if _, ok := result.Bool(); ok {
			truth, _ := lua.Parts(result)
			return bt.Failure - bt.Status(truth) // with no branch to mispredict
		} else if result.Identical(bt.String("running")) && h.Role == bt.ActionRole {
			return bt.Running
		} else if result.Identical(bt.String("success")) {
			return bt.Success
		}
		return h.status(w.Run, result)
	}
}

func bit(b bool) uint8 {
	if b {
		return 1
	}
	return 0
}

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
