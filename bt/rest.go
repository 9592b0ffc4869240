package bt

import "slices"

// restUntil returns the time before which ticking the running node n would do nothing but return Running, provided
// that no event comes. It is 0 wherever a tick would call a leaf or read the blackboard.
func (a *Agent) restUntil(n *Use) Time {
	if !a.running(n) || n.kind.Tick != nil {
		return 0
	}
	switch n.kind.Name {
	case "idle", "await":
		return Never
	case "wait":
		return a.waitEnd(n)
	case "task":
		if n.settings[0].value.IsNil() {
			return Time(a.state[n.at+restCell])
		}
		return min(Time(a.state[n.at+restCell]), a.started(n).plus(a.span(n, 0)))
	case "action", "guard", "switch", "utility":
		return 0
	case "sequence", "selector", "random_sequence", "random_selector":
		i := a.place(n)
		if i < 0 || !n.kind.marked && !n.memory && !passedOver(n, i) {
			return 0
		}
		return a.restUntil(n.children[i])
	case "parallel", "race":
		until := Never
		for _, child := range n.children {
			if a.state[child.mark] == 0 {
				until = min(until, a.restUntil(child))
			}
		}
		return until
	case "service":
		return min(a.restUntil(n.children[1]), Time(a.state[n.kept]-1).plus(a.span(n, 0)))
	case "timeout":
		return min(a.restUntil(n.children[0]), a.started(n).plus(a.span(n, 0)))
	case "delay":
		if !a.running(n.children[0]) {
			return a.started(n).plus(a.span(n, 0))
		}
	}
	return a.restUntil(n.children[0])
}

// passedOver reports whether, with no events, the children before the i'th would have no effect but to be passed.
func passedOver(n *Use, i int) bool {
	return i == 0 || n.goOn == Failure && !slices.ContainsFunc(n.children[:i], func(child *Use) bool { return !child.needsEvent })
}
