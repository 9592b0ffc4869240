package bt

import (
	"fmt"
	"time"

	"github.com/btlua/btlua/internal/trait"
)

// The kinds in this file keep an eye on something while their body runs.

// Guard ticks body for as long as condition succeeds.
func Guard(condition, body Element) *Node { return New("guard", condition, body) }

// Service ticks service at most once in each period, and body always.
func Service(every time.Duration, service, body Element) *Node {
	return New("service", service, body).With("every", every)
}

// RestartOn halts its child and starts it again when something else changes the key.
func RestartOn(key string, child Element) *Node { return New("restart", child).With("key", key) }

func guardKind() *Kind {
	return &Kind{
		Name: "guard", MinChildren: 2, MaxChildren: 2,
		Doc: "Ticks its first child, a condition, every tick. While that succeeds it ticks the second, the body. " +
			"When it fails, the guard halts the body and fails.",
		run: tickGuard, instant: true, tune: func(u *Use) { u.needsEvent = u.children[0].needsEvent },
		traits: trait.Traits{Picks: trait.InOrder, Asks: true, Outlook: trait.WhileSucceeding, Again: trait.AsBody},
	}
}

func tickGuard(a *Agent, n *Use) Status {
	body := n.children[1]
	if !a.locked(body) && askFirst(a, n) == Failure {
		a.halt(body, cause{ByNode, n.children[0]})
		return a.finish(n, Failure)
	}
	return a.finish(n, a.visit(body))
}

// askFirst ticks a first child that must answer at once.
func askFirst(a *Agent, n *Use) Status {
	s := a.visit(n.children[0])
	if s == Running {
		n.abort(a, aborted{&Diagnostic{
			Code: "bad-status", Hint: answerHint,
			Message: fmt.Sprintf("%s, the first child of %s, returned running", n.children[0].Title(), n.Title()),
		}})
	}
	return s
}

const answerHint = "it must answer at once, as a condition does"

// A service keeps the time of its last turn, plus one.
func serviceKind() *Kind {
	return &Kind{
		Name: "service", MinChildren: 2, MaxChildren: 2, Cells: []Cell{{Kept: true}},
		Options: []Param{{Name: "every", Type: SecondsType, Required: true, Doc: "The period."}},
		Doc: "Ticks its first child, the service, on the first visit and then once in each period, and ignores its result. " +
			"Gives the second child's result. The timer is kept.",
		run: func(a *Agent, n *Use) Status {
			if last, every := Time(a.state[n.kept]-1), n.span(a, 0); last < 0 || a.now-last >= every {
				a.state[n.kept] = int64(a.now) + 1
				askFirst(a, n)
			}
			return a.finish(n, a.visit(n.children[1]))
		},
		rest: func(a *Agent, n *Use) Time {
			return min(restUntil(a, n.children[1]), Time(a.state[n.kept]-1).plus(n.span(a, 0)))
		},
		traits: trait.Traits{
			Asks: true, Samples: true, Waits: "%s was not due", Again: trait.AsBody,
			Outlook: func(f trait.Flow) trait.Outlook { return trait.Some(trait.Flow{Children: f.Children[1:]}) },
		},
	}
}

func restartKind() *Kind {
	return decorator(Kind{
		Name: "restart", Cells: []Cell{{}},
		Options: []Param{{Name: "key", Type: KeyType, Required: true, Doc: "The key to watch."}},
		Doc: "Halts its child and starts it again when the key differs from what it was after the child's last tick, " +
			"so the child's own writes do not count. Tables are compared by identity.",
		run: tickRestart, instant: true,
		traits: trait.Traits{Reads: []string{"key"}, Halts: "the key of %s changed", Outlook: trait.Some, Again: trait.AsChildren},
	})
}

// tickRestart holds the key's last value as its state. Its cell is 1 if that was not nil, so that an entity which the
// host has removed from the key and the state alike still counts as a change.
func tickRestart(a *Agent, n *Use) Status {
	key, child, waiting := n.settings[0].key, n.children[0], false
	if a.running(n) {
		now, was := a.read(key), a.stateOf(n)
		if same := now.Identical(was) || now.Equal(was); !same || now.IsNil() != (a.state[n.at+1] == 0) {
			if waiting = a.locked(child); !waiting {
				a.halt(child, cause{ByNode, n})
			}
		}
	}
	s := a.visit(child)
	if s == Running && !waiting {
		now := a.slots[key.slot]
		a.setState(n, now)
		if a.state[n.at+1] = 1; now.IsNil() {
			a.state[n.at+1] = 0
		}
	}
	return a.finish(n, s)
}
