package bt

import "fmt"

// A timer's cell holds its start plus one, so that a start at time 0 still says that the node runs.
func (a *Agent) startTimer(n *Use) { a.state[n.at] = int64(a.now) + 1 }

func (a *Agent) started(n *Use) Time {
	if !a.running(n) {
		return a.now
	}
	return Time(a.state[n.at] - 1)
}

func (a *Agent) elapsed(n *Use) Time { return a.now - a.started(n) }

// tickPlain ticks a leaf that has nothing but a Tick.
func tickPlain(a *Agent, n *Use) Status {
	a.cur = n.index
	s := n.tick(Run{a, n})
	a.settlePlain(n, s)
	return s
}

func (a *Agent) settlePlain(n *Use, s Status) {
	switch {
	case s == Running && n.at != 0:
		if !a.running(n) {
			a.startTimer(n)
		}
	case s == Success || s == Failure:
		a.state[n.at] = 0
		if a.hasStates {
			a.setState(n, Value{})
		}
	default:
		panic(badStatus(n, s))
	}
}

func badStatus(n *Use, s Status) aborted {
	d := &Diagnostic{Code: "bad-status", Message: fmt.Sprintf("%s returned the status %d", n.Title(), s)}
	if s == Running {
		d.Message, d.Hint = fmt.Sprintf("the condition %s returned running", n.Title()), "make it an action"
	}
	return aborted{d}
}

// tickLeaf ticks a leaf that has hooks, details or a timeout, or is a task.
func tickLeaf(a *Agent, n *Use) Status {
	if !a.running(n) {
		a.startLeaf(n)
	} else if n.abandonedIn(a.state) {
		a.clear(n)
		return Failure
	} else if a.state[n.at+startedCell] != a.ticks {
		a.state[n.at+startedCell] = 0
	}
	a.cur = n.index
	a.state[n.at+restCell] = 0
	s := n.tick(Run{a, n})
	switch {
	case s == Success || s == Failure:
		a.exit(n, Outcome(s))
	case s != Running || n.leaf.Role == ConditionRole:
		panic(badStatus(n, s))
	default:
		if !a.running(n) {
			a.startTimer(n)
		}
		if !n.settings[0].value.IsNil() && a.elapsed(n) >= a.span(n, 0) {
			a.halt(n, cause{ByNode, n})
			return Failure
		}
	}
	return s
}

func (a *Agent) startLeaf(n *Use) {
	polled := a.state[n.at+startedCell] == a.ticks-1 && a.ticks > 1
	if !polled && n.commits {
		a.haltRivals(n)
	}
	a.cur, a.announcing = n.index, true
	a.span(n, 0) // a timeout from the blackboard is read now, before there is a run to end
	a.state[n.at+startedCell] = a.ticks
	if !polled && !n.details.IsNil() {
		if n.hook != nil {
			n.hook(Run{a, n.host}, n.leaf.Name, n.details)
		}
		if n.tree.onAction != nil {
			n.tree.onAction(Run{a, n}, n.leaf.Name, n.details)
		}
	}
	a.announcing = false
	if n.behavior.Enter != nil {
		n.behavior.Enter(Run{a, n})
	}
}

// haltRivals halts, in every selector or utility above n, the running branch that n is not in.
func (a *Agent) haltRivals(leaf *Use) {
	for n := leaf; n.parent != nil; n = n.parent {
		if p := n.parent; p.kind.Name == "selector" || p.kind.Name == "utility" {
			if rival := a.place(p); rival >= 0 && rival != int(n.position) {
				a.halt(p.children[rival], cause{ByNode, leaf})
			}
		}
	}
}

// exit ends a leaf's run.
func (a *Agent) exit(n *Use, outcome Outcome) {
	if n.behavior.Exit != nil && !n.abandonedIn(a.state) {
		a.cur, a.outcome = n.index, outcome
		n.behavior.Exit(Run{a, n})
		a.outcome = 0
	}
	a.clear(n)
}

//go:noinline
func constant(s Status) func(*Agent, *Use) Status {
	return func(a *Agent, n *Use) Status { return a.finish(n, s) }
}

func tickWait(a *Agent, n *Use) Status {
	if !a.running(n) {
		a.startTimer(n)
		if a.span(n, 1) > 0 {
			a.state[n.at+1] = int64(a.Random() >> 11)
		}
	}
	if a.now >= a.waitEnd(n) {
		return a.finish(n, Success)
	}
	return Running
}

func (a *Agent) waitEnd(n *Use) Time {
	end := a.started(n).plus(a.span(n, 0))
	if draw := a.state[n.at+1]; draw > 0 {
		end = end.plus(Time(float64(a.span(n, 1)) * (float64(draw) / (1 << 53))))
	}
	return end
}

//go:noinline
func listen(otherwise Status) func(*Agent, *Use) Status {
	return func(a *Agent, n *Use) Status {
		name, _ := n.settings[0].value.Text()
		s := otherwise
		for _, e := range a.Events() {
			if e.Name == name {
				if s = Success; !n.settings[1].value.IsNil() {
					a.set(n.settings[1].key, e.Payload)
				}
			}
		}
		return a.finish(n, s)
	}
}

func tickIs(a *Agent, n *Use) Status {
	held := a.read(n.settings[0].key)
	if n.settings[1].value.IsNil() {
		return StatusOf(held.Truthy())
	}
	return StatusOf(held.Equal(a.value(&n.settings[1])))
}

func tickSet(a *Agent, n *Use) Status {
	a.set(n.settings[0].key, a.copyFor(n, a.value(&n.settings[1])))
	return Success
}

// copyFor makes a deep copy on behalf of a built-in node.
func (a *Agent) copyFor(n *Use, v Value) Value {
	if a.cur = n.index; n.tree.copy != nil {
		return n.tree.copy(Run{a, n}, v)
	}
	return v.Clone()
}
