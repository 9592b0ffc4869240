package view

import (
	"cmp"
	"strings"

	"github.com/btlua/btlua/bt"
)

// Transition is what a snapshot has of a [bt.Transition]. Its condition is its node's child.
type Transition struct {
	// From is empty for a transition from any other state.
	From []string `json:"from,omitempty"`
	To   string   `json:"to"`
	// Label describes the triggers, such as `on "hit" when is_hurt` or `after failure`.
	Label string `json:"label,omitempty"`
	After Status `json:"after,omitempty"`
}

func transitionOf(n *bt.Node) *Transition {
	t, ok := n.Transition()
	if !ok {
		return nil
	}
	out := &Transition{From: t.From, To: t.To}
	var triggers []string
	if t.After != 0 {
		out.After, triggers = Status(t.After.String()), append(triggers, "after "+t.After.String())
	}
	if t.Event != "" {
		triggers = append(triggers, "on "+bt.String(t.Event).String())
	}
	if when, _ := t.When.(*bt.Node); when != nil {
		name := when.Ref
		if when.Leaf != nil {
			name = when.Leaf.Name
		}
		triggers = append(triggers, "when "+cmp.Or(when.Name, name, when.Kind))
	}
	out.Label = strings.Join(triggers, " ")
	return out
}

// Edge is an arrow of a machine. All three are indices into [Tree.Nodes]: the transition, the state that it leaves, and
// the state that it enters. From is the machine itself for a transition from any other state.
type Edge struct{ Node, From, To int }

// Edges returns the arrows of all the tree's machines, except those whose states do not exist.
func (t *Tree) Edges() []Edge {
	type state struct {
		machine int
		name    string
	}
	states := map[state]int{}
	for i, n := range t.Nodes {
		if n.Transition == nil && n.Name != "" {
			states[state{n.Parent, n.Name}] = i
		}
	}
	var edges []Edge
	for i, n := range t.Nodes {
		if n.Transition == nil || n.Parent < 0 {
			continue
		}
		to, found := states[state{n.Parent, n.Transition.To}]
		if found && len(n.Transition.From) == 0 {
			edges = append(edges, Edge{i, n.Parent, to})
		}
		for _, name := range n.Transition.From {
			if from, ok := states[state{n.Parent, name}]; ok && found {
				edges = append(edges, Edge{i, from, to})
			}
		}
	}
	return edges
}

// arrows returns the dashed arrows of a drawing, which lead from a state through a transition to a state, and the
// transitions that they join, which need no line from their machines.
func (t *Tree) arrows() (arrows [][2]int, joined map[int]bool) {
	joined = map[int]bool{}
	for _, e := range t.Edges() {
		if arrows = append(arrows, [2]int{e.From, e.Node}); !joined[e.Node] {
			arrows, joined[e.Node] = append(arrows, [2]int{e.Node, e.To}), true
		}
	}
	return arrows, joined
}
