package bt

// Control is what the Tick of a host's own [Kind] gets: one node for one agent. It is valid only during the call.
type Control struct {
	agent *Agent
	use   *Use
}

func tickCustom(a *Agent, n *Use) Status {
	if !a.running(n) {
		for i, p := range n.kind.Options {
			if p.Type.numeric() {
				n.number(a, i)
			}
		}
	}
	a.cur = n.index
	s := n.kind.Tick(Control{a, n})
	if s < Success || s > Running {
		panic(badStatus(n, s))
	}
	if s == Running || n.parent == nil || !n.parent.kind.HoldsChildren {
		return n.finishAll(a, s)
	}
	for i := range n.children {
		Control{a, n}.Halt(i)
	}
	a.state[n.at] = 0
	return s
}

// Agent returns the agent that is being ticked.
func (c Control) Agent() *Agent { return c.agent }

// Blackboard returns the agent's values, as this node sees them.
func (c Control) Blackboard() Blackboard { return Run(c).Blackboard() }

// First reports whether the node was not running before this tick.
func (c Control) First() bool { return !c.agent.running(c.use) }

// Children returns the number of children.
func (c Control) Children() int { return len(c.use.children) }

// Tick ticks a child. A kind that ticks one twice in a tick must see to it that the tick ends.
func (c Control) Tick(child int) Status {
	s := c.agent.visit(c.use.children[child])
	c.agent.cur = c.use.index
	return s
}

// Halt halts a child if it is running, and clears whatever state it holds and does not keep.
func (c Control) Halt(child int) {
	outcome := c.agent.outcome
	c.agent.halt(c.use.children[child], cause{ByNode, c.use})
	c.agent.clear(c.use.children[child])
	c.agent.cur, c.agent.outcome = c.use.index, outcome
}

// Running reports whether a child is running.
func (c Control) Running(child int) bool { return c.agent.running(c.use.children[child]) }

// Locked reports whether something uninterruptible runs at or below a child, which should then be resumed.
func (c Control) Locked(child int) bool { return c.agent.locked(c.use.children[child]) }

// Cell returns one of the kind's cells.
func (c Control) Cell(i int) int64 {
	if c.use.kind.Cells[i].Child {
		return max(c.agent.state[int(c.use.at)+1+i]-placeOffset, 0)
	}
	return c.agent.state[int(c.use.at)+1+i]
}

// SetCell writes one of the kind's cells. A [Time] fits in one.
func (c Control) SetCell(i int, v int64) {
	if c.use.kind.Cells[i].Child {
		v += placeOffset
	}
	c.agent.state[int(c.use.at)+1+i] = v
}

// Option returns an option or its default. For a number, use [Control.Number].
func (c Control) Option(name string) Value { return c.use.settings[c.option(name)].valueFor(c.agent) }

// Number returns a number option, or infinity if it has neither a value nor a default.
// One that stands for a blackboard key is as it was when the node started.
func (c Control) Number(name string) float64 { return c.use.number(c.agent, c.option(name)) }

func (c Control) option(name string) int {
	i := paramIndex(c.use.kind.Options, name)
	if i < 0 {
		panic("the kind has no option " + name)
	}
	return i
}
