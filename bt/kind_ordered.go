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
		run: tickOrdered, rest: restOrdered, ordered: true, placed: true, instant: true,
		tune: func(u *Use) {
			tuneOrdered(u, Success)
			u.needsEvent = u.children[0].needsEvent
		},
		traits: trait.Traits{Picks: trait.InOrder, Outlook: trait.WhileSucceeding, Again: trait.AsChildren},
	})
}

func selectorKind() *Kind {
	return composite(Kind{
		Name: "selector", Options: []Param{memoryOption(), everyOption: periodOption()},
		Doc: "Ticks its children in order until one is not a failure. Starts from the first child every tick.",
		run: tickOrdered, rest: restOrdered, ordered: true, placed: true, instant: true, rivals: true,
		tune: func(u *Use) {
			if tunePeriod(u) {
				u.run = tickPeriodicSelector
			}
			tuneOrdered(u, Failure)
		},
		traits: trait.Traits{Picks: trait.InOrder, Fallback: true, Outlook: trait.WhileFailing},
	})
}

func tuneOrdered(u *Use, goOn Status) {
	u.goOn, u.memory = goOn, u.options["memory"].Truthy()
	u.reactive = !u.memory && !u.lockable && !u.periodic
	if u.inner = u.reactive && u.parent != nil && u.parent.kind.ordered; !u.inner {
		link(u, [2]edge{})
		u.first = u.children[0].first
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
