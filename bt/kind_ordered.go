package bt

import (
	"slices"

	"github.com/btlua/btlua/internal/trait"
)

// Sequence ticks its children in order, from the first on every tick, until one is not a success.
func Sequence(children ...Element) *Node { return New("sequence", children...) }

// Selector ticks its children in order, from the first on every tick, until one is not a failure. It takes the option
// "every".
func Selector(children ...Element) *Node { return New("selector", children...) }

func memoryOption() Param {
	return Param{Name: "memory", Type: BoolType, Default: Bool(false), Doc: "Start from the running child."}
}

func sequenceKind() *Kind {
	return composite(Kind{
		Name: "sequence", Options: []Param{memoryOption()},
		Doc: "Ticks its children in order until one is not a success. Starts from the first child every tick.",
		run: tickOrdered, rest: restOrdered, placed: true, instant: true,
		tune: func(u *Use) {
			first := u.children[0]
			if tuneOrdered(u, Success); u.route == routeOrdered && first.isPlainCondition() {
				u.route = routeGated
			}
			u.needsEvent = first.needsEvent
		},
		traits: trait.Traits{Picks: trait.InOrder, Outlook: trait.WhileSucceeding, Again: trait.AsChildren},
	})
}

func selectorKind() *Kind {
	return composite(Kind{
		Name: "selector", Options: []Param{memoryOption(), everyOption: periodOption()},
		Doc: "Ticks its children in order until one is not a failure. Starts from the first child every tick.",
		run: tickOrdered, rest: restOrdered, placed: true, instant: true, rivals: true,
		tune: func(u *Use) {
			if tuneOrdered(u, Failure); tunePeriod(u) {
				u.route, u.run = routeOther, tickPeriodicSelector
			}
		},
		traits: trait.Traits{Picks: trait.InOrder, Fallback: true, Outlook: trait.WhileFailing},
	})
}

func tuneOrdered(u *Use, goOn Status) {
	if u.goOn, u.memory = goOn, u.options["memory"].Truthy(); !u.memory && !u.lockable {
		u.route = routeOrdered
	}
}

func tickOrdered(a *Agent, n *Use) Status {
	if previous := a.place(n); previous > 0 && (n.memory || a.locked(n.children[previous])) {
		return tickFrom(a, n, previous)
	}
	return tickFrom(a, n, 0)
}

func tickPeriodicSelector(a *Agent, n *Use) Status {
	from := a.place(n)
	if from < 0 || !a.locked(n.children[from]) && mustLook(a, n) {
		from = 0
		look(a, n)
	}
	return a.finish(n, tickFrom(a, n, from))
}

// tickFrom ticks an ordered composite from its i'th child. It is the engine's hot loop, so the commonest children
// have their paths written into it.
func tickFrom(a *Agent, n *Use, i int) Status {
	s := n.goOn
	for ; i < len(n.children); i++ {
		switch child := n.children[i]; child.route | a.observed {
		case routePlain:
			a.cur = child.index
			s = child.tick(Run{a, child})
			if s-Success <= Failure-Success && !a.hasStates {
				a.state[child.at] = 0
			} else if s != Running || child.at == 0 || !a.running(child) {
				settlePlain(a, child, s)
			}
		case routeOrdered:
			s = tickFrom(a, child, 0)
		case routeGated:
			gate := child.children[0]
			a.cur = gate.index
			if s = gate.tick(Run{a, gate}); s == Success && !a.hasStates {
				s = tickFrom(a, child, 1)
			} else if s != Failure || a.hasStates || a.running(child) {
				s = afterGate(a, child, s)
			}
		case routeNot:
			inner := child.children[0]
			a.cur = inner.index
			if s = inner.tick(Run{a, inner}); s-Success > Failure-Success || a.hasStates {
				settlePlain(a, inner, s)
			}
			s = Success + Failure - s
		default:
			s = a.visit(child)
		}
		if s != n.goOn {
			break
		}
	}
	place := 0
	if s == Running {
		place = i + placeOffset
	}
	if previous := a.place(n); previous != place-placeOffset {
		if previous > i {
			a.halt(n.children[previous], cause{ByNode, n.children[i]})
		}
		a.state[n.at] = int64(place)
	}
	return s
}

// afterGate goes on with a gated sequence whose first child has come to s.
func afterGate(a *Agent, n *Use, s Status) Status {
	if settlePlain(a, n.children[0], s); s == Success {
		return tickFrom(a, n, 1)
	}
	if previous := a.place(n); previous > 0 {
		a.halt(n.children[previous], cause{ByNode, n.children[0]})
	}
	return a.finish(n, s)
}

func restOrdered(a *Agent, n *Use) Time {
	switch i := a.place(n); {
	case n.periodic:
		return restPeriodic(a, n)
	case i <= 0 || n.memory:
	case n.goOn == Success || slices.ContainsFunc(n.children[:i], func(child *Use) bool { return !child.needsEvent }):
		return 0 // the children before the running one have something to do
	}
	return restInPlace(a, n)
}

// everyOption is the index of "every" among the options of a selector or a utility.
const everyOption = 1

func periodOption() Param {
	return Param{
		Name: "every", Type: SecondsType,
		Doc: "Resume the running child, and choose again only this often, or in a tick that has an event.",
	}
}

func tunePeriod(u *Use) bool {
	u.periodic = !u.settings[everyOption].value.IsNil()
	return u.periodic
}

// look starts a periodic node's period. Its last cell holds that time, plus one.
func look(a *Agent, n *Use) {
	if n.size > 0 {
		n.span(a, everyOption)
		a.state[n.at+n.size-1] = int64(a.now) + 1
	}
}

func nextLook(a *Agent, n *Use) Time {
	if last := Time(a.state[n.at+n.size-1] - 1); last >= 0 {
		return last.plus(n.span(a, everyOption))
	}
	return 0
}

func mustLook(a *Agent, n *Use) bool {
	next := nextLook(a, n)
	if a.now >= next || len(a.Events()) > 0 {
		return true
	}
	a.explain(trait.NextLook, (next - a.now).Seconds())
	return false
}

func restPeriodic(a *Agent, n *Use) Time { return min(restInPlace(a, n), nextLook(a, n)) }

func checklistKind() *Kind {
	const place = 0
	return composite(Kind{
		Name: "checklist", Cells: []Cell{place: {Kept: true, Child: true}},
		Doc: "A sequence with memory that goes on from the same child after a failure or a halt. The place is kept.",
		Options: []Param{{
			Name: "halt_resets", Type: BoolType, Default: Bool(false),
			Doc: "A halt sends it back to its first child, so that only a failure keeps its place.",
		}},
		run: tickCustom,
		Halt: func(c Control) {
			if c.Option("halt_resets").Truthy() {
				c.SetCell(place, 0)
			}
		},
		Tick: func(c Control) Status {
			for i := int(c.Cell(place)); i < c.Children(); i++ {
				c.SetCell(place, int64(i))
				if s := c.Tick(i); s != Success {
					return s
				}
			}
			c.SetCell(place, 0)
			return Success
		},
		traits: trait.Traits{Outlook: trait.WhileSucceeding, Again: trait.AsChildren},
	})
}
