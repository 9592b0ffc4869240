package trace

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/bt/view"
	"github.com/btlua/btlua/internal/suggest"
	"github.com/btlua/btlua/internal/trait"
)

// byNode is the cause of a halt that another node brought about.
const byNode = "node"

// WhyNot says what became of a branch in this tick, and why. The name is a label or a leaf's name, or else a kind or
// a path; if several nodes have it, each is explained.
func (m *Moment) WhyNot(name string) (string, error) {
	var nodes, ofKind []int
	var names []string
	for i, n := range m.Tree.Nodes {
		if names = append(names, n.Name, n.Leaf); name != "" && (n.Name == name || n.Leaf == name) {
			nodes = append(nodes, i)
		} else if n.Kind == name || n.Title() == name {
			ofKind = append(ofKind, i)
		}
	}
	if len(nodes) == 0 {
		nodes = ofKind
	}
	if node := m.Tree.Find(name); node >= 0 {
		nodes = []int{node}
	}
	if len(nodes) == 0 {
		return "", &bt.Diagnostic{
			Code: "unknown-node", Message: fmt.Sprintf("the tree %q has no node %q", m.Tree.Name, name),
			Hint: suggest.Hint(name, names, "give a node's label or a leaf's name"),
		}
	}
	var answers []string
	for _, node := range nodes[:min(len(nodes), shownReasons)] {
		answer, err := m.Explain(node)
		if err != nil {
			return "", err
		}
		answers = append(answers, answer)
	}
	if more := len(nodes) - len(answers); more > 0 {
		answers = append(answers, fmt.Sprintf("%d more nodes have that name: give a label or a path\n", more))
	}
	return strings.Join(answers, "\n"), nil
}

// Explain is [Moment.WhyNot] for a node of m.Tree.
func (m *Moment) Explain(node int) (string, error) {
	t := m.teller()
	name := t.branch(node)
	if t.Tree.Nodes[node].Transition != nil {
		name = t.located(node)
	} else if len(t.children[node]) == 0 {
		name = t.doing(node)
	}
	statement := name + " " + verb(t.StatusOf(node))
	switch t.StatusOf(node) {
	case view.Error:
		return t.answer(t.failure())
	case view.Halted:
		halt := t.Steps[t.halts[node]]
		lines := t.sentence(statement, t.halted(halt))
		if halt.Name != byNode && halt.Name != bt.ByError.String() && t.Status != "" {
			lines = append(lines, t.sentence("it was then not reached", t.unreached(node))...)
		}
		return t.answer(lines)
	case view.Running:
		return t.answer(slices.Concat(t.sentence(statement, t.chosen(0, node)), t.ownReads(node)))
	case view.Success, view.Failure:
		var lines []string
		for _, r := range t.result(node) {
			if len(lines) < shownReasons*3 {
				lines = append(append(lines, r.text), t.evidence(r.nodes...)...)
			}
		}
		return t.answer(lines)
	}
	lines := t.sentence(statement, t.unreached(node))
	if earlier, same := t.lookBack(node); earlier != nil {
		return t.answer(append(lines, fmt.Sprintf("it was last reached at tick %d, with the result %s", earlier.Tick, earlier.returned(same))))
	}
	return t.answer(append(lines, "it was never reached before in this trace"))
}

func (t *teller) ownReads(node int) []string {
	lines := t.evidence(node)
	if len(lines) == 0 {
		return nil
	}
	return append([]string{"it read:"}, lines...)
}

// halted gives at least one reason for a halt.
func (t *teller) halted(s Step) []reason {
	if s.Name != byNode {
		text, known := map[string]string{
			"interrupt": "of an interrupt", "error": "an error ended the tick", "reload": "a reload replaced it",
			"halt": "the host halted the agent", "reset": "the host reset the agent", "close": "the agent was closed",
			"restore": "a save was restored",
		}[s.Name]
		if !known {
			text = "of " + s.Name
		}
		return t.because(nil, "%s", text)
	}
	// fork is the lowest node above both, and rival its child on the side of the node that caused the halt.
	fork, rival := s.By, s.By
	for !t.within(s.Node, fork) {
		fork, rival = t.parent(fork), fork
	}
	traits := t.traits(fork)
	switch {
	case s.By == s.Node:
		return t.because(nil, outOfTime)
	case fork == s.By && traits.Halts != "":
		return t.because([]int{fork}, traits.Halts, t.located(fork))
	case t.Tree.Nodes[rival].Transition != nil:
		return t.taken(rival, "")
	case fork == s.By || !traits.Fallback:
		return t.result(rival)
	}
	reasons := t.because(nil, "%s took its place", t.branch(rival))
	if traits.Picks == trait.ByScore {
		reasons = append(reasons, t.picked(rival)...)
	}
	return append(reasons, t.chosen(rival, t.deciders(rival)[0])...)
}

func (t *teller) within(node, top int) bool {
	for node > top {
		node = t.parent(node)
	}
	return node == top
}

// unreached says what kept the tick from a node.
func (t *teller) unreached(node int) []reason {
	p := t.parent(node)
	switch {
	case p < 0:
		return t.because(nil, "the agent was not ticked")
	case t.returned(p) == "":
		return t.unreached(p)
	}
	visited, traits := t.visited(p), t.traits(p)
	if len(visited) > 0 && visited[0] > node && traits.Picks == trait.InOrder {
		return t.passed(node)
	}
	if traits.Waits != "" && node == t.children[p][0] && t.returned(p) != view.Error {
		return t.because(nil, traits.Waits, t.located(p))
	}
	if t.returned(p) == view.Error {
		return t.because(nil, "%s", t.failure()[0])
	}
	if score, ok := t.score(node); ok {
		if f, _ := strconv.ParseFloat(score, 64); f <= 0 || len(visited) == 0 {
			return t.because([]int{node}, "%s scored %s, and only a score above 0 is tried", t.branch(node), score)
		}
		winner := visited[len(visited)-1]
		best, _ := t.score(winner)
		return t.because([]int{node, winner}, "it was outscored: %s scored %s, and %s %s%s", t.branch(node), score, t.branch(winner), best, t.margin(p))
	}
	if len(visited) == 0 {
		return t.result(p)
	}
	last := visited[len(visited)-1]
	switch {
	case traits.Picks == trait.ByTransition:
		return t.notInState(node, last)
	case traits.Picks == trait.ByKey || traits.Picks == trait.ByScore || traits.Picks == trait.ByDraw:
		return t.picked(last)
	case traits.Picks == trait.Together:
		if t.returned(p) == view.Running || node < last {
			return t.passed(node)
		}
	case traits.Fallback:
		end := t.deciders(last)[0]
		return append(t.because(nil, "%s comes first, and %s %s", t.branch(last), t.located(end), verb(t.returned(end))), t.chosen(last, end)...)
	}
	return t.result(last)
}
