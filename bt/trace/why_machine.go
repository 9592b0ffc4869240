package trace

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/btlua/btlua/bt/view"
	"github.com/btlua/btlua/internal/trait"
)

func (t *teller) movesAfter(node int) bool {
	transition := t.Tree.Nodes[node].Transition
	return transition != nil && transition.After != ""
}

// ways lists the transitions that enter a state.
func (t *teller) ways(state int) []int {
	return slices.DeleteFunc(slices.Clone(t.children[t.parent(state)]), func(node int) bool {
		transition := t.Tree.Nodes[node].Transition
		return transition == nil || transition.To != t.Tree.Nodes[state].Name
	})
}

// taken words a transition that held, with what its condition found.
func (t *teller) taken(transition int, when string) []reason {
	reasons := t.because(nil, "%s%s was taken", when, t.located(transition))
	for _, condition := range t.visited(transition) {
		reasons = append(reasons, t.result(condition)...)
	}
	return reasons
}

// moved says why a machine runs though its state has ended. For any other node it says nothing.
func (t *teller) moved(machine int) []reason {
	for _, child := range t.children[machine] {
		if states := t.visited(machine); t.movesAfter(child) && t.returned(child) == view.Success && len(states) > 0 {
			return append(t.result(states[0]), t.taken(child, "")...)
		}
	}
	return nil
}

// inState says how a machine came to the state that it has ticked.
func (t *teller) inState(state int) []reason {
	machine, name := t.parent(state), t.Tree.Nodes[state].Name
	since, known := t.fact(machine, trait.StateSince)
	if !known {
		return t.because(nil, "%s is in the state %q", t.located(machine), name)
	}
	then, same := t.atTick(int64(since), state)
	if then == nil {
		return t.because(nil, "%s has been in the state %q since tick %.0f", t.located(machine), name, since)
	}
	when := fmt.Sprintf("at tick %d ", then.Tick)
	if then.index == t.index {
		when = ""
	}
	// In the state's own tick, a transition that came after it is the way out, and otherwise the last is the way in.
	for _, way := range slices.SortedFunc(slices.Values(then.ways(same)), func(a, b int) int { return then.visits[b] - then.visits[a] }) {
		if then.returned(way) == view.Success && (when != "" || !then.movesAfter(way)) {
			return then.taken(way, when)
		}
	}
	return t.because(nil, "%s%s started in the state %q", when, t.located(machine), name)
}

// atTick returns the latest frame up to this one that is of that tick, or nil, and a node's index in that frame's tree.
func (t *teller) atTick(tick int64, node int) (*teller, int) {
	for i := t.index; i >= 0; i-- {
		e := t.history.entries[i]
		if !e.ticked || e.tick != tick {
			continue
		}
		m, err := t.history.At(i)
		same := e.tree.Find(t.Tree.Path(node))
		if *t.err = cmp.Or(*t.err, err); err != nil || same < 0 {
			break
		}
		earlier := m.teller()
		earlier.err = t.err
		return earlier, same
	}
	return nil, 0
}

// notInState says why a machine that has ticked one state did not come to another, or to a transition.
func (t *teller) notInState(node, current int) []reason {
	name := t.Tree.Nodes[current].Name
	reasons := t.because(nil, "%s is in the state %q", t.located(t.parent(node)), name)
	transition := t.Tree.Nodes[node].Transition
	if transition == nil {
		for _, way := range t.ways(node) {
			if t.returned(way) == view.Failure {
				reasons = append(reasons, t.result(way)...)
			} else if t.returned(way) == view.Success {
				reasons = append(reasons, t.because(nil, "%s was taken, for the next tick", t.located(way))...)
			}
		}
		return reasons
	}
	for _, other := range t.children[t.parent(node)] {
		if rival := t.Tree.Nodes[other].Transition; other < node && rival != nil && rival.After == transition.After &&
			t.returned(other) == view.Success {
			return append(reasons, t.taken(other, "")...)
		}
	}
	switch leaves := len(transition.From) == 0 && name != transition.To || slices.Contains(transition.From, name); {
	case !leaves:
		return reasons
	case transition.After != "":
		return t.because(nil, "the state %q has not ended in %s", name, transition.After)
	}
	return t.because(nil, "what runs in the state %q is uninterruptible, or the machine has only just entered it", name)
}
