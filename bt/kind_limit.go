package bt

import (
	"time"

	"github.com/btlua/btlua/internal/trait"
)

// The kinds in this file ration their child by state that outlasts a run, or clear that state.

// Limiter fails once its child has run that many times. It takes the options "only_success" and "group".
func Limiter(times int, child Element) *Node { return New("limiter", child).With("times", times) }

// Cooldown fails until d after its child's last run. It takes the options "only_success" and "group".
func Cooldown(d time.Duration, child Element) *Node { return New("cooldown", child).With("seconds", d) }

// Fresh clears, as it starts, what the nodes below it keep between runs, except what they share in groups.
func Fresh(child Element) *Node { return New("fresh", child) }

// rationKind is for a decorator with one kept cell, which a group may share.
func rationKind(name string, amount Param, run ticker, refusal, doc string) *Kind {
	return decorator(Kind{
		Name: name, Doc: doc, Cells: []Cell{{Kept: true}},
		Options: []Param{
			amount,
			{Name: "only_success", Type: BoolType, Default: Bool(false), Doc: "Count only runs that succeed."},
			{Name: "group", Type: StringType, Doc: "Nodes of this kind and group share their state."},
		},
		run: run, rest: restWithChild,
		bind: func(_ *compiler, u *Use) {
			u.onlySuccess = u.options["only_success"].Truthy()
			if group, ok := u.options["group"].Text(); ok {
				u.group = name + ":" + group
			}
		},
		traits: trait.Traits{Refusal: refusal, Outlook: trait.OrFails, Again: trait.Fails},
	})
}

func limiterKind() *Kind {
	return rationKind("limiter", Param{Name: "times", Type: CountType, Required: true, Doc: "How many runs may count."},
		tickLimiter, "it had used up its runs",
		"Fails once enough runs have counted; one in progress may finish. "+
			"A run counts unless the child fails on its first tick. The count is kept.")
}

func tickLimiter(a *Agent, n *Use) Status {
	first := !a.running(n)
	if first && float64(a.state[n.kept]) >= n.number(a, 0) {
		a.explain("runs counted", float64(a.state[n.kept]))
		return a.finish(n, Failure)
	}
	s := a.visit(n.children[0])
	if n.onlySuccess && s == Success || !n.onlySuccess && first && s != Failure {
		a.state[n.kept]++
	}
	return a.finish(n, s)
}

func cooldownKind() *Kind {
	k := rationKind("cooldown", secondsOption("The pause."), tickCooldown, "it was cooling down",
		"Fails for a time after a run that counted has ended, by a halt too. "+
			"A run counts unless the child fails on its first tick. The timer is kept.")
	k.halted = func(a *Agent, n *Use) {
		if !n.onlySuccess {
			a.state[n.kept] = int64(a.now) + 1
		}
	}
	return k
}

// tickCooldown keeps the end of the last run that counted, plus one.
func tickCooldown(a *Agent, n *Use) Status {
	first := !a.running(n)
	if first {
		ended, pause := Time(a.state[n.kept]-1), n.span(a, 0)
		if ended >= 0 && a.now-ended < pause {
			a.explain("seconds left", (pause - (a.now - ended)).Seconds())
			return a.finish(n, Failure)
		}
	}
	s := a.visit(n.children[0])
	if s == Success || s == Failure && !first && !n.onlySuccess {
		a.state[n.kept] = int64(a.now) + 1
	}
	return a.finish(n, s)
}

func onceKind() *Kind {
	return decorator(Kind{
		Name: "once", Cells: []Cell{{Kept: true}},
		Options: []Param{{Name: "afterwards", Type: StringType, Doc: "SUCCESS or FAILURE, to give in place of that result on later visits."}},
		Doc:     "Runs its child until it has finished once, and from then on gives that result without it. The result is kept.",
		check:   func(c *checker) { c.checkResult("afterwards") }, run: tickCustom, Tick: tickOnce,
		traits: trait.Traits{Outlook: trait.Either},
	})
}

// tickOnce keeps its child's result.
func tickOnce(c Control) Status {
	if c.Cell(0) == 0 {
		s := c.Tick(0)
		if s != Running {
			c.SetCell(0, int64(s))
		}
		return s
	}
	if afterwards := resultOf(c.Option("afterwards")); afterwards != 0 {
		return afterwards
	}
	return StatusOf(c.Cell(0) == int64(Success))
}

func freshKind() *Kind {
	return decorator(Kind{
		Name: "fresh",
		Doc: "As it starts, clears the kept state of the nodes below it, such as a limiter's count and a cooldown's timer. " +
			"What a group shares stays. Gives its child's result.",
		run: func(a *Agent, n *Use) Status {
			if !a.running(n) {
				clearKept(a, n.children[0])
			}
			return a.finish(n, a.visit(n.children[0]))
		},
		rest: restWithChild, instant: true, traits: trait.Traits{Outlook: trait.Some},
	})
}

// clearKept passes over leaves, whose only kept state is whether they are polled.
func clearKept(a *Agent, n *Use) {
	if !n.keeps {
		return
	}
	for i := range n.size {
		if n.kind.keeps(i) {
			a.state[n.at+i] = 0
		}
	}
	for _, child := range a.tree.below(n) {
		clearKept(a, child)
	}
}
