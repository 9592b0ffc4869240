package leaf

import (
	"unsafe"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/lua"
	"github.com/btlua/btlua/luabridge/internal/lua/compile"
)

// shortCut is a leaf's compiled Tick, for an agent that is neither throttled nor explained.
type shortCut struct {
	workers []*Worker
	cost    int64
	// A call that spends less than notable would not raise the least that the throttle gives.
	notable int64
	run     func(*lua.Machine) lua.Value
	compile.Comparison
	hook *hook
}

// The forms of a short cut, which are told apart by their sizes so that each has code of its own.
type (
	running        [0]byte
	comparingField [1]byte
	comparingKey   [2]byte
	matchingKey    [3]byte
)

func (h *hook) shortCut(f *fitted, test *compile.Comparison) func(bt.Run) bt.Status {
	s := &shortCut{workers: h.workers, cost: int64(f.cost), notable: h.Budget / leastShare / peakFactor, run: f.run, hook: h}
	if test == nil {
		return tickAs[running](s)
	}
	switch s.Comparison = *test; {
	case s.Field != nil:
		return tickAs[comparingField](s)
	case s.Numeric:
		return tickAs[comparingKey](s)
	}
	return tickAs[matchingKey](s)
}

//go:noinline
func tickAs[Form any](s *shortCut) func(bt.Run) bt.Status {
	return func(r bt.Run) bt.Status {
		w := s.workers[r.Worker()]
		if r.Agent() != w.plain || r.Stamp() != w.stamp {
			if !w.begin(r) {
				return s.hook.plainly(r)
			}
		}
		fuel := w.Fuel
		if fuel < s.cost {
			return s.hook.plainly(r)
		}
		var x float64
		var isNumber bool
		switch unsafe.Sizeof(*new(Form)) {
		case unsafe.Sizeof(running{}):
			w.Run, w.Fuel = r, fuel-s.cost
			result := s.run(&w.Machine)
			if w.Allocated != 0 || fuel-w.Fuel > s.notable {
				s.hook.after(w, fuel, result, true)
			}
			return s.status(w, result)
		case unsafe.Sizeof(matchingKey{}):
			if w.Fuel = fuel - s.cost; r.Get(s.Key).Identical(s.Value) {
				return s.Holds
			}
			return s.Fails
		case unsafe.Sizeof(comparingKey{}):
			x, isNumber = r.Get(s.Key).Number()
		default:
			x, isNumber = s.Field.Number(bt.Object(r.Actor()))
		}
		if !isNumber {
			return s.hook.plainly(r)
		}
		if w.Fuel = fuel - s.cost; s.Low <= x && x <= s.High {
			return s.Holds
		}
		return s.Fails
	}
}

func (s *shortCut) status(w *Worker, result lua.Value) bt.Status {
	return func() bt.Status {
		if _, ok := result.Bool(); ok {
			truth, _ := lua.Parts(result)
			return bt.Failure - bt.Status(truth)
		} else if result.Identical(bt.String("running")) && s.hook.Role == bt.ActionRole {
			return bt.Running
		} else if result.Identical(bt.String("success")) {
			return bt.Success
		}
		return s.hook.status(w.Run, result)
	}()
}
