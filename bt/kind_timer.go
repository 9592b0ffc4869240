package bt

import (
	"time"

	"github.com/btlua/btlua/internal/trait"
)

// Timeout halts its child and fails if the child is still running after d.
func Timeout(d time.Duration, child Element) *Node { return New("timeout", child).With("seconds", d) }

// Delay waits for d before it starts its child.
func Delay(d time.Duration, child Element) *Node { return New("delay", child).With("seconds", d) }

// Wait runs for d. It takes the option "jitter".
func Wait(d time.Duration) *Node { return New("wait").With("seconds", d) }

func secondsOption(doc string) Param {
	return Param{Name: "seconds", Type: SecondsType, Required: true, Doc: doc}
}

// A timer's first cell holds its start plus one, so that a start at time 0 still says that the node runs.
func (u *Use) startTimer(a *Agent) { a.state[u.at] = int64(a.now) + 1 }

func (u *Use) elapsed(a *Agent) Time {
	if !a.running(u) {
		return 0
	}
	return a.now - Time(a.state[u.at]-1)
}

// timerEnd returns the end of the time that a running timer's first option gives.
func timerEnd(a *Agent, n *Use) Time { return Time(a.state[n.at] - 1).plus(n.span(a, 0)) }

func timeoutKind() *Kind {
	return decorator(Kind{
		Name: "timeout", Options: []Param{secondsOption("The time allowed.")},
		Doc:    "Ticks its child. If that is still running when the time is up, halts it and fails.",
		run:    tickTimeout,
		rest:   func(a *Agent, n *Use) Time { return min(restWithChild(a, n), timerEnd(a, n)) },
		traits: trait.Traits{Refusal: "it ran out of time", Outlook: trait.OrFails, Again: trait.AsChildren},
	})
}

func tickTimeout(a *Agent, n *Use) Status {
	allowed := n.span(a, 0)
	if !a.running(n) {
		n.startTimer(a)
	}
	s := a.visit(n.children[0])
	if s == Running && n.elapsed(a) >= allowed {
		s = Failure
	}
	return n.finishAll(a, s)
}

func delayKind() *Kind {
	return decorator(Kind{
		Name: "delay", Options: []Param{secondsOption("The delay.")},
		Doc: "Runs until the time is up, then ticks its child and gives its result.",
		run: tickDelay, sleeps: true,
		rest: func(a *Agent, n *Use) Time {
			if !a.running(n.children[0]) {
				return timerEnd(a, n)
			}
			return restWithChild(a, n)
		},
		traits: trait.Traits{Waits: "%s is still waiting", Again: trait.Runs, Outlook: func(f trait.Flow) trait.Outlook {
			return lingering(f.Children[0].Succeeds, f.Children[0].Fails)
		}},
	})
}

// lingering is the outlook of a node that runs on its own account.
func lingering(succeeds, fails bool) trait.Outlook {
	return trait.Outlook{Succeeds: succeeds, Fails: fails, Runs: true, Lingers: true}
}

func tickDelay(a *Agent, n *Use) Status {
	if !a.running(n) {
		n.startTimer(a)
	}
	if !a.running(n.children[0]) && n.elapsed(a) < n.span(a, 0) {
		return Running
	}
	return a.finish(n, a.visit(n.children[0]))
}

// A wait's cell holds the 53 bits that it drew for its jitter.
func waitKind() *Kind {
	return &Kind{
		Name: "wait", Cells: []Cell{{}},
		Options: []Param{
			secondsOption("The time to wait."),
			{Name: "jitter", Type: SecondsType, Default: Number(0), Doc: "Up to this much longer, drawn at each start."},
		},
		Doc: "Runs until the time is up, then succeeds.",
		run: tickWait, rest: waitEnd, sleeps: true,
		traits: trait.Traits{Outlook: trait.Always(lingering(true, false)), Again: trait.Runs},
	}
}

func tickWait(a *Agent, n *Use) Status {
	if !a.running(n) {
		n.startTimer(a)
		if n.span(a, 1) > 0 {
			a.state[n.at+1] = int64(a.Random() >> 11)
		}
	}
	if a.now >= waitEnd(a, n) {
		return a.finish(n, Success)
	}
	return Running
}

func waitEnd(a *Agent, n *Use) Time {
	end := timerEnd(a, n)
	if draw := a.state[n.at+1]; draw > 0 {
		end = end.plus(Time(float64(n.span(a, 1)) * (float64(draw) / (1 << 53))))
	}
	return end
}
