package scenario

import (
	"fmt"
	"math"
	"time"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/lua"
)

// defaultPatience is how many simulated seconds sim:run_until waits if it is not told.
const defaultPatience = 60

// clock is a scenario's time.
type clock struct {
	now   bt.Time
	ticks int64
	// began is when the scenario started, in real time, less what it has spent waiting for the host.
	began time.Time
	// world holds the functions given to sim:each_tick, and stepping is set while a tick is in progress.
	world    []*lua.Function
	stepping bool
}

// tick is sim:tick(n).
func (s *sim) tick(a args) lua.Value {
	const want = "a whole number of ticks, 0 or more"
	n := a.amount(1, want, 1)
	if n != math.Trunc(n) {
		a.refuse(1, want)
	}
	for s.mindTicks(a, n); n > 0; n-- {
		s.step(a)
	}
	return lua.Value{}
}

// runUntil is sim:run_until(fn, seconds).
func (s *sim) runUntil(a args) lua.Value {
	done := argument[*lua.Function](a, 1, "a function first")
	seconds := a.amount(2, "a number of seconds, 0 or more", defaultPatience)
	start := s.ticks
	for deadline := s.now.Add(seconds); !a.First(a.Callback(insideSim, done.Value())).Truthy(); s.step(a) {
		if s.now >= deadline {
			raise("run-until", fmt.Sprintf("sim:run_until gave up: it was still not so after %v simulated seconds (%d ticks)",
				bt.Number(seconds), s.ticks-start), "")
		}
		s.mindTicks(a, 1)
	}
	return lua.Value{}
}

// eachTick is sim:each_tick(fn).
func (s *sim) eachTick(a args) lua.Value {
	s.world = append(s.world, argument[*lua.Function](a, 1, "a function"))
	return lua.Value{}
}

var insideSim = lua.Via("a function of sim")

func (s *sim) step(a args) {
	if s.stepping || s.Crowd.Busy() {
		lua.Raisef("", "%s cannot be called from inside a tick", a.of)
	}
	s.stepping = true
	defer func() { s.stepping = false }()
	dt := time.Duration(math.Round(s.dt * float64(time.Second)))
	if hook := s.suite.config.BeforeTick; hook != nil {
		waiting := time.Now()
		if err := hook(s.Crowd, dt); err != nil {
			s.abort(a, bt.DiagnosticsOf(err)[0])
		}
		s.began = s.began.Add(time.Since(waiting))
	}
	s.mindTime(a)
	s.now, s.ticks, s.machine.Fuel = s.now.Add(s.dt), s.ticks+1, allowance
	for _, fn := range s.world {
		a.Callback(insideSim, fn.Value(), bt.Number(s.dt))
	}
	_ = s.Crowd.Tick(dt) // noteError has been told
	s.stopIfDoomed()
}

// mindTicks ends a scenario for which n more ticks are too many.
func (s *sim) mindTicks(a args, n float64) {
	if float64(s.ticks)+n > s.maxTicks {
		s.abort(a, &bt.Diagnostic{
			Code: "too-long", Message: fmt.Sprintf("the scenario would run for more than %.0f ticks", s.maxTicks),
			Hint: "look for a loop that never ends, or give it a larger dt or the option max_ticks",
		})
	}
}

// mindTime ends a scenario that has taken too long, or is no longer wanted.
func (s *sim) mindTime(a args) {
	s.reached = nil // the story may have changed its world
	if err := s.ctx.Err(); err != nil {
		s.abort(a, &bt.Diagnostic{Code: "cancelled", Message: "the scenario was stopped", Cause: err})
	}
	if time.Since(s.began).Seconds() > s.timeout {
		s.abort(a, &bt.Diagnostic{
			Code: "too-long", Message: fmt.Sprintf("the scenario has run for more than %v real seconds", s.timeout),
			Hint: "look for a loop that never ends, or give it the option timeout",
		})
	}
}

// abort ends the scenario at this call.
func (s *sim) abort(a args, problem *bt.Diagnostic) {
	placed := *problem
	placed.Pos = a.Where()
	s.doom(&placed)
	s.stopIfDoomed()
}
