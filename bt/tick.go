package bt

import "slices"

// nodeExtra is the node state that does not fit in cells.
type nodeExtra struct{ states []runState }

type runState struct {
	node  int32
	value Value
}

// Running returns the leaves that are running, in tree order. Built-in ones such as wait are among them.
func (a *Agent) Running() []*Use {
	var leaves []*Use
	a.eachRunning(a.tree.root, func(n *Use) bool {
		if n.childless() {
			leaves = append(leaves, n)
		}
		return true
	})
	return leaves
}

// eachRunning visits running nodes, parents first, and goes below those for which visit returns true.
func (a *Agent) eachRunning(n *Use, visit func(*Use) bool) {
	if a.running(n) && visit(n) {
		for _, child := range a.tree.below(n) {
			a.eachRunning(child, visit)
		}
	}
}

func (a *Agent) running(n *Use) bool { return a.state[n.at] != 0 }

// locked reports whether n, or anything that runs below it, is running and uninterruptible.
func (a *Agent) locked(n *Use) bool { return n.lockable && holdsLock(a, n) }

func holdsLock(a *Agent, n *Use) bool {
	return a.running(n) && (n.uninterruptible || slices.ContainsFunc(a.tree.below(n), a.locked))
}

func (a *Agent) tick() (problem *Diagnostic) {
	finished := false
	defer func() {
		if !finished {
			problem = a.fail(recover())
			a.status = Failure
			a.endTick()
		}
	}()
	if a.observed || a.mailed || a.inbox.Load() != nil {
		a.beginTick()
	}
	if root := a.tree.root; root.reactive && !a.observed {
		a.status = follow(a, root, root.first)
	} else {
		a.status = a.visit(root)
	}
	finished = true
	if a.observed || a.mailed || !a.tree.neverRests {
		a.endTick()
	}
	return nil
}

func (a *Agent) beginTick() {
	a.cur = 0
	a.tell(Observation{What: TickBegan})
	interrupted := a.openMail()
	if len(a.tree.listeners) > 0 {
		callHandlers(a)
	}
	if interrupted {
		a.halt(a.tree.root, cause{why: ByInterrupt})
	}
}

func (a *Agent) endTick() {
	a.wake = 0
	if a.mailed {
		clear(a.extra.events)
		a.extra.events, a.mailed = a.extra.events[:0], a.extra.interrupted
	}
	if a.observed {
		a.tell(Observation{What: TickEnded, Status: a.status})
	} else if a.status == Running && !a.mailed {
		a.wake = restUntil(a, a.tree.root)
	}
}

// visit ticks a node.
func (a *Agent) visit(n *Use) Status {
	if a.observed {
		return a.visitObserved(n)
	}
	return n.run(a, n)
}

func (a *Agent) stop(why Cause) *Diagnostic {
	problem := haltAll(a, why)
	a.status = 0
	for _, n := range a.tree.nodes {
		if n.leaf != nil && !n.plain {
			a.state[n.at+startedCell] = 0
		}
	}
	return problem
}

func stateIndex(a *Agent, n *Use) int {
	if !a.hasStates {
		return -1
	}
	return slices.IndexFunc(a.extra.states, func(s runState) bool { return s.node == n.index })
}

func (a *Agent) stateOf(n *Use) Value {
	if i := stateIndex(a, n); i >= 0 {
		return a.extra.states[i].value
	}
	return Value{}
}

func (a *Agent) setState(n *Use, v Value) {
	switch i := stateIndex(a, n); {
	case i >= 0 && v.IsNil():
		a.extra.states = slices.Delete(a.extra.states, i, i+1)
		a.hasStates = len(a.extra.states) > 0
	case i >= 0:
		a.extra.states[i].value = v
	case !v.IsNil():
		a.more().states, a.hasStates = append(a.more().states, runState{n.index, v}), true
	}
}
