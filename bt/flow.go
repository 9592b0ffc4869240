package bt

import "slices"

// Sequences and selectors that start from their first child in every tick only say which node comes after which. So
// those inside one another are linked into one flow chart, whose steps are the other nodes, and a tick follows its edges
// with no call for each of them. It is most of what the engine does.

// edge is where a flow goes when one of its steps has succeeded, or has failed.
type edge struct {
	// next is nil at the end of the flow.
	next *Use
	// ends is the outermost node that finishes with the step, below the flow's root, and status is its result.
	ends   *Use
	at     int32
	status Status
}

// link gives edges to the nodes below one whose own are outer. Those of the root have no ends.
func link(n *Use, outer [2]edge) {
	for i, child := range slices.Backward(n.children) {
		for _, s := range [...]Status{Success, Failure} {
			e := outer[n.resultFor(s)-Success]
			if n.kind.ordered && s == n.goOn && i+1 < len(n.children) {
				e = edge{next: n.children[i+1].first}
			}
			if e.ends == nil {
				e.ends, e.at, e.status = child, child.at, s
			}
			child.edges[s-Success] = e
		}
		if child.first = child; child.inner {
			link(child, child.edges)
			child.first = child.children[0].first
		}
	}
}

// resultFor returns what an inner node comes to if it ends with a child that has come to s.
func (u *Use) resultFor(s Status) Status {
	if u.kind.ordered {
		return s
	}
	return Success + Failure - s
}

// tickFrom ticks an ordered composite from its i'th child.
func tickFrom(a *Agent, root *Use, i int) Status {
	if a.observed || root.inner {
		return visitFrom(a, root, i)
	}
	return follow(a, root, root.children[i].first)
}

// follow ticks a flow from one of its steps.
func follow(a *Agent, root, n *Use) Status {
	for {
		var s Status
		if n.plain {
			a.cur = n.index
			s = n.ticker()(Run{a, n})
		} else {
			s = n.run(a, n)
		}
		e := &n.edges[1]
		if s != Failure {
			if s != Success {
				if s != Running || !n.plain || !a.running(n) { // or else all above it are where they were
					settleFlow(a, n, root, s)
				}
				return Running
			}
			e = &n.edges[0]
		}
		if a.hasStates || a.state[e.at] != 0 {
			settleFlow(a, n, e.ends, s)
		}
		if n = e.next; n == nil {
			conclude(a, root, int(e.ends.position), e.status)
			return e.status
		}
	}
}

// settleFlow records that a step has come to s, in it and in the nodes above it up to last.
func settleFlow(a *Agent, n, last *Use, s Status) {
	if n.plain {
		settlePlain(a, n, s)
	}
	for ; n != last; n = n.parent {
		if n.parent.kind.ordered {
			conclude(a, n.parent, int(n.position), s)
		}
		s = n.parent.resultFor(s)
	}
}

// visitFrom is tickFrom node by node, as observers see it.
func visitFrom(a *Agent, n *Use, i int) Status {
	s := a.visit(n.children[i])
	for s == n.goOn && i+1 < len(n.children) {
		i++
		s = a.visit(n.children[i])
	}
	conclude(a, n, i, s)
	return s
}

// conclude records that an ordered composite has come to s at its i'th child, and halts a later one that was running.
func conclude(a *Agent, n *Use, i int, s Status) {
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
}
