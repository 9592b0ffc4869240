package scenario

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/lua"
)

const (
	// allowance is the budget of a scenario's own code, from one tick to the next.
	allowance       = 10 * lua.DefaultBudget
	defaultMaxTicks = 2_000_000
	defaultTimeout  = 60
	// maxOutput is how much of what a scenario prints its result keeps, and shownAgents how many trees.
	maxOutput   = 1 << 20
	shownAgents = 3
)

// Run plays one of the suite's scenarios. Once ctx ends, the scenario fails at its next tick.
func (s *Suite) Run(ctx context.Context, scenario *Scenario) Result {
	began := time.Now()
	result := Result{Scenario: scenario}
	if s.config.Before != nil {
		s.config.Before(scenario)
	}
	defer scenario.file.keepGlobals()()
	sim := newSim(ctx, s, scenario)
	s.playing = sim
	defer sim.clear()
	if result.Problems = sim.play(); !result.Passed() {
		result.Agents = sim.suspects()
	}
	result.Seed, result.Tick, result.Time = sim.seed, sim.ticks, sim.now.Seconds()
	result.Output, result.Elapsed = sim.output.String(), time.Since(began)
	return result
}

// play runs the story, and returns why it failed.
func (s *sim) play() bt.Diagnostics {
	_, failure := s.machine.Try(s.body.Value(), bt.Object(s))
	// A faulty node has a stand-in, which may be why the story failed.
	problems := bt.DiagnosticsOf(s.check())
	switch {
	case s.fatal != nil:
		if problems = append(problems, s.fatal...); failure != nil && s.fatal[0].Node != "" {
			s.fatal[0].Traceback = callers(s.fatal[0], failure)
		}
	case failure != nil:
		problems = append(problems, diagnose(failure)...)
	}
	if problems = append(problems, s.misspeltStubs()...); len(problems) == 0 {
		problems = bt.DiagnosticsOf(s.compareGolden())
	}
	for _, d := range problems {
		d.Pos = cmp.Or(d.Pos, s.pos)
	}
	return problems
}

// callers continues an agent's traceback with the calls in the scenario that made it tick.
func callers(d *bt.Diagnostic, story *lua.Error) []string {
	if len(d.Traceback) == 0 {
		return append([]string{fmt.Sprint(d.Pos)}, story.Traceback...)
	}
	return slices.Concat(d.Traceback, story.Traceback)
}

// clear leaves the stage as the scenario found it.
func (s *sim) clear() {
	for _, stop := range s.stops {
		stop()
	}
	s.suite.muted = true
	for _, npc := range s.npcs {
		_ = npc.agent.Close() // the verdict is in: exits run only to let go of what the host holds
	}
	s.suite.muted, s.suite.playing, s.FS = false, nil, s.suite.fsys
	if _ = s.check(); s.rewind != nil {
		s.rewind()
	}
	s.setGlobals(s.hidden)
}

// suspects returns the trees of the agents most likely to be behind a failure: first the one that the story last
// looked at, or that had the error.
func (s *sim) suspects() (agents []Agent) {
	for i, npc := range append([]*npc{s.focus}, s.npcs...) {
		if npc != nil && (i == 0 || npc != s.focus) && len(agents) < shownAgents {
			agents = append(agents, Agent{Label: npc.agent.Label(), Tree: npc.watcher.Snapshot()})
		}
	}
	return agents
}

// doom fails the scenario, whatever its code does next.
func (s *sim) doom(problem *bt.Diagnostic) {
	if s.fatal == nil {
		s.fatal = bt.Diagnostics{problem}
	}
}

// stopIfDoomed ends the scenario's code with an error that pcall does not catch.
func (s *sim) stopIfDoomed() {
	if s.fatal != nil {
		panic(&lua.Error{Message: s.fatal[0].Message, Fatal: true})
	}
}

// diagnose words an error in a scenario file's own code.
func diagnose(e *lua.Error) bt.Diagnostics {
	if problems, ok := errors.AsType[bt.Diagnostics](e.Cause); ok && problems[0].File != "" {
		return problems
	}
	d := e.Diagnostic()
	if cause, ok := errors.AsType[*bt.Diagnostic](e.Cause); ok {
		d.Code = cmp.Or(cause.Code, d.Code)
	}
	if e.Exhausted {
		d.Message, d.Hint = "the scenario's own code ran too long without a tick", "look for a loop that never ends"
	}
	return bt.Diagnostics{d}
}

// check raises err, if there is one, in the scenario's code. Problems that have a position of their own keep it.
func check(err error) {
	if problems := bt.DiagnosticsOf(err); err != nil && problems[0].File == "" {
		panic(&lua.Error{Message: problems[0].Message, Hint: problems[0].Hint, Cause: problems})
	} else if err != nil {
		panic(&lua.Error{Message: problems.Error(), Cause: problems})
	}
}

// raise fails the scenario's code with a problem that has a code.
func raise(code, message, hint string) {
	check(&bt.Diagnostic{Code: code, Message: message, Hint: hint})
}
