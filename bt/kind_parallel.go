package bt

import (
	"math"

	"github.com/btlua/btlua/internal/trait"
)

// Parallel ticks all its unfinished children. It takes the options "successes" and "failures".
func Parallel(children ...Element) *Node { return New("parallel", children...) }

// Race ticks all its children until one finishes, and takes that one's result.
func Race(children ...Element) *Node { return New("race", children...) }

func failuresOption() Param {
	return Param{Name: "failures", Type: CountType, Default: Number(1), Doc: "How many failures fail it."}
}

func parallelKind() *Kind {
	return composite(Kind{
		Name:    "parallel",
		Options: []Param{{Name: "successes", Type: CountType, Doc: "How many must succeed; all, if left out."}, failuresOption()},
		Doc: "Ticks its unfinished children in order. Succeeds as soon as enough have succeeded. Fails as soon as enough " +
			"have failed, or too few are left to succeed. Then halts the rest.",
		check: checkParallel, run: tickParallel, rest: restTogether, marked: true,
		traits: trait.Traits{Picks: trait.Together, Outlook: func(f trait.Flow) trait.Outlook {
			o := trait.OrFails(f)
			o.Succeeds = o.Succeeds || math.IsNaN(f.Number("successes")) // a count from the blackboard may be 0
			return o
		}},
	})
}

func raceKind() *Kind {
	return composite(Kind{
		Name: "race", Doc: "Ticks its children in order. The first to finish decides, and the rest are halted.",
		run: tickRace, rest: restTogether, traits: trait.Traits{Outlook: trait.WhileRunning},
	})
}

func parallelAllKind() *Kind {
	return composite(Kind{
		Name: "parallel_all", Options: []Param{failuresOption()},
		Doc:   "Ticks its unfinished children in order until all have finished, and only then decides.",
		check: checkParallel, run: tickCustom, Tick: tickParallelAll, marked: true,
		traits: trait.Traits{Picks: trait.Together, Outlook: trait.Either},
	})
}

func checkParallel(c *checker) {
	for _, p := range c.kind.Options {
		if n, ok := c.options[p.Name].Number(); ok && n > float64(len(c.node.Children)) {
			c.fail("bad-option", "", "%s can never have %v %s with %s", c.subject(), n, p.Name, children(len(c.node.Children)))
		}
	}
}

// tickParallel keeps each finished child's status in its mark.
func tickParallel(a *Agent, n *Use) Status {
	total := float64(len(n.children))
	successes, failures := n.number(a, 0), n.number(a, 1)
	if n.settings[0].value.IsNil() {
		successes = total
	}
	var count [Running + 1]float64
	for _, child := range n.children {
		count[a.state[child.mark]&3]++
	}
	decide := func() Status {
		switch {
		case count[Success] >= successes:
			return Success
		case count[Failure] >= max(failures, 1) || total-count[Failure] < successes:
			return Failure
		}
		return Running
	}
	s := decide()
	for i := 0; i < len(n.children) && s == Running; i++ {
		if child := n.children[i]; a.state[child.mark] == 0 {
			if result := a.visit(child); result != Running {
				a.state[child.mark] = int64(result)
				count[result]++
				s = decide()
			}
		}
	}
	return n.finishAll(a, s)
}

func tickRace(a *Agent, n *Use) Status {
	s := Running
	for i := 0; i < len(n.children) && s == Running; i++ {
		s = a.visit(n.children[i])
	}
	return n.finishAll(a, s)
}

// tickParallelAll keeps each child's last status in its mark.
func tickParallelAll(c Control) Status {
	var count [Running + 1]float64
	for i, child := range c.use.children {
		s := Status(c.agent.state[child.mark] & 3)
		if c.First() || s != Success && s != Failure {
			s = c.Tick(i)
			c.agent.state[child.mark] = int64(s)
		}
		count[s]++
	}
	if count[Running] > 0 {
		return Running
	}
	return StatusOf(count[Failure] < c.Number("failures"))
}

func restTogether(a *Agent, n *Use) Time {
	until := Never
	for _, child := range n.children {
		if a.state[child.mark] == 0 {
			until = min(until, restUntil(a, child))
		}
	}
	return until
}
