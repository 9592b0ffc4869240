package trace

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/btlua/btlua/bt/view"
	"github.com/btlua/btlua/internal/trait"
)

// Action names the leaves that the frame left running, each with the label of its branch. If there are none, it names
// the node at which the tree ended. It is empty for a frame that is not a tick.
func (m *Moment) Action() string {
	var names []string
	actions := m.actions()
	for _, node := range actions[:min(len(actions), shownReasons)] {
		names = append(names, m.doing(node))
	}
	if more := len(actions) - len(names); more > 0 {
		names = append(names, fmt.Sprintf("%d more", more))
	}
	return strings.Join(names, " and ")
}

func (m *Moment) actions() []int {
	var running, last []int
	for i, s := range m.Steps {
		if s.Do == DoError && m.Status != "" && len(last) > 0 {
			return []int{s.Node}
		}
		if s.Do != DoVisit {
			continue
		}
		if last = []int{s.Node}; m.visits[s.Node] == i && m.StatusOf(s.Node) == view.Running {
			if end := len(running) - 1; end >= 0 && running[end] == m.Tree.Nodes[s.Node].Parent {
				running = running[:end]
			}
			running = append(running, s.Node)
		}
	}
	if len(running) > 0 {
		return running
	}
	return last
}

// Why says what the agent did in this tick, and why. The text is safe for a terminal.
func (m *Moment) Why() (string, error) {
	t := m.teller()
	var lines []string
	switch actions := m.actions(); {
	case len(actions) == 0:
		notes := append(t.happenings(), "the agent was not ticked")
		return t.answer(notes[:max(len(notes)-1, 1)])
	case m.returned(0) == view.Error:
		lines = t.failure()
	case m.Status == view.Failure:
		lines = t.sentence("the tree failed", t.result(0))
	default:
		var reasons []reason
		said := map[string]bool{}
		for _, node := range actions[:min(len(actions), shownReasons)] {
			for _, r := range append(t.chosen(0, node), t.moved(node)...) {
				if key := fmt.Sprint(r.text, r.nodes); !said[key] {
					said[key], reasons = true, append(reasons, r)
				}
			}
		}
		statement := m.Action()
		if m.Status == view.Success {
			statement = "the tree succeeded with " + statement
		}
		if lines = t.sentence(statement, reasons); len(reasons) == 0 {
			lines = append([]string{statement + "; no other branch comes first"}, t.evidence(actions...)...)
		}
	}
	notes := t.happenings()
	for i := m.index - 1; i > 0 && len(notes) < shownReasons && !m.history.entries[i].ticked; i-- {
		before, err := m.history.At(i)
		if err != nil {
			return "", err
		}
		notes = append(before.teller().happenings(), notes...)
	}
	for _, note := range notes {
		lines = append(lines, "also: "+note)
	}
	return t.answer(lines)
}

// failure words the error that ended the tick.
func (t *teller) failure() []string {
	i := slices.IndexFunc(t.Steps[t.visits[0]:], func(s Step) bool { return s.Do == DoError })
	if i < 0 {
		return []string{"an error ended the tick"}
	}
	s := t.Steps[t.visits[0]+i]
	lines := []string{fmt.Sprintf("an error in %s ended the tick", t.doing(s.Node))}
	for line := range strings.Lines(s.Error.Error()) {
		lines = append(lines, "  "+strings.TrimSpace(line))
	}
	return append(lines, t.evidence(s.Node)...)
}

// happenings words each thing in the frame that is out of the ordinary.
func (t *teller) happenings() []string {
	notes := map[Verb]string{
		DoBegin: "recording began", DoInterrupt: "the agent was interrupted", DoReload: "the tree was reloaded",
		DoRestore: "a save was restored", DoSwitch: "the agent was given another tree",
		DoClose: "the agent was closed", DoSkip: "some reads were not recorded",
	}
	var added []string
	for _, s := range t.Steps {
		switch {
		case notes[s.Do] != "":
			added = append(added, notes[s.Do])
		case s.Do == DoEvent:
			added = append(added, strings.TrimSuffix(fmt.Sprintf("the event %q came with %s", s.Name, s.Value), " with "+nothing))
		case s.Do == DoHalt && len(t.children[s.Node]) == 0:
			added = append(added, t.doing(s.Node)+" was halted, because "+t.halted(s)[0].text)
		case s.Do == DoError && t.returned(s.Node) != view.Error && !t.isOption(s.Node):
			added = append(added, fmt.Sprintf("the exit of %s raised an error: %s", t.doing(s.Node), s.Error.Message))
		}
	}
	if len(added) > shownReasons {
		added = append(added[:shownReasons], fmt.Sprintf("%d more things happened", len(added)-shownReasons))
	}
	return added
}

// chosen gives the decisions that led from top down to node.
func (t *teller) chosen(top, node int) []reason {
	p := t.parent(node)
	if node == top || p < 0 {
		return nil
	}
	reasons := t.chosen(top, p)
	before := t.children[p][:slices.Index(t.children[p], node)]
	switch traits := t.traits(p); traits.Picks {
	case trait.InOrder:
		for _, sibling := range before {
			if traits.Fallback || traits.Asks || t.isTest(sibling) {
				reasons = append(reasons, t.passed(sibling)...)
			}
		}
	case trait.ByDraw, trait.ByScore, trait.ByKey, trait.ByTransition:
		for _, sibling := range t.visited(p) {
			if traits.Fallback && sibling != node {
				reasons = append(reasons, t.result(sibling)...)
			}
		}
		reasons = append(reasons, t.picked(node)...)
	}
	return reasons
}

// isTest reports whether a branch only asks, and does nothing.
func (t *teller) isTest(node int) bool {
	if len(t.children[node]) > 0 {
		return !slices.ContainsFunc(t.children[node], func(child int) bool { return !t.isTest(child) })
	}
	return t.traits(node).Test
}

// picked says how a parent that does not go by order came to this child.
func (t *teller) picked(node int) []reason {
	p := t.parent(node)
	switch t.traits(p).Picks {
	case trait.ByTransition:
		return t.inState(node)
	case trait.ByKey:
		return t.because([]int{p}, "%s chose %s", t.located(p), t.Tree.Nodes[node].Title())
	case trait.ByScore:
		own, scored := t.score(node)
		if _, resumed := t.fact(p, trait.NextLook); resumed && !scored {
			return t.because([]int{p}, "%s was running, and %s was not due to score its options", t.branch(node), t.located(p))
		}
		if !scored {
			return t.because(nil, "%s is uninterruptible while it runs", t.branch(node))
		}
		text := fmt.Sprintf("%s scored %s", t.branch(node), own)
		var rivals []string
		for _, other := range t.children[p] {
			if score, ok := t.score(other); ok && other != node && len(rivals) < shownReasons {
				rivals = append(rivals, score+" for "+t.branch(other))
			}
		}
		if len(rivals) > 0 {
			text += ", against " + strings.Join(rivals, ", ")
		}
		return t.because([]int{node}, "%s", text+t.margin(p))
	}
	return t.because(nil, "%s drew %s", t.located(p), t.branch(node))
}

func (t *teller) score(option int) (string, bool) {
	scores := slices.DeleteFunc(slices.Clone(t.Steps), func(s Step) bool { return s.Do != DoScore })
	i := slices.IndexFunc(scores, func(s Step) bool { return s.Node == option })
	if i < 0 {
		return "", false
	}
	return rounded(scores[i].Value, scores), true
}

func (t *teller) margin(utility int) string {
	if margin := t.Tree.Nodes[utility].Margin; margin != "" {
		return " (the running option gains margin = " + margin + ")"
	}
	return ""
}

// passed gives the result of a child that its parent has gone past, in this tick or in the one that it remembers.
func (t *teller) passed(node int) []reason {
	if t.returned(node) != "" {
		return t.result(node)
	}
	p := t.parent(node)
	memory := "what runs is uninterruptible"
	if picks := t.traits(p).Picks; picks == trait.Together || picks == trait.ByDraw {
		memory = t.branch(p) + " does not run it twice"
	} else if _, resumed := t.fact(p, trait.NextLook); resumed {
		memory = t.branch(p) + " was not due to look again"
	} else if t.Tree.Nodes[p].Memory {
		memory = t.branch(p) + " has memory"
	}
	earlier, same := t.lookBack(node)
	if earlier == nil {
		return t.because(nil, "%s was passed before this trace has it, and %s", t.branch(node), memory)
	}
	reasons := earlier.result(same)
	for i := range reasons {
		reasons[i].text = fmt.Sprintf("at tick %d %s, and %s", earlier.Tick, reasons[i].text, memory)
	}
	return reasons
}

func (t *teller) lookBack(node int) (*teller, int) {
	m, same, err := t.lastVisit(node)
	if *t.err = cmp.Or(*t.err, err); m == nil {
		return nil, 0
	}
	earlier := m.teller()
	earlier.err = t.err
	return earlier, same
}

// visited lists the children that were visited, in the order of their visits. It leaves out transitions.
func (t *teller) visited(node int) []int {
	children := slices.DeleteFunc(slices.Clone(t.children[node]), func(child int) bool {
		return t.returned(child) == "" || t.Tree.Nodes[child].Transition != nil
	})
	slices.SortFunc(children, func(a, b int) int { return t.visits[a] - t.visits[b] })
	return children
}

// deciders finds the nodes at which a visited node's result was settled.
func (t *teller) deciders(node int) []int {
	children, traits, status := t.visited(node), t.traits(node), t.returned(node)
	if len(children) == 0 {
		return []int{node}
	}
	last := children[len(children)-1]
	switch {
	case status == view.Running:
		if i := slices.IndexFunc(children, func(child int) bool { return t.returned(child) == status }); i >= 0 {
			return t.deciders(children[i])
		}
		return []int{node}
	case t.returned(last) == view.Running, traits.Overrules && t.returned(last) != status:
		return []int{node}
	case status == view.Failure && traits.Fallback,
		status == view.Success && traits.Picks == trait.InOrder && !traits.Fallback && !traits.Asks && t.isTest(node):
		var all []int
		for _, child := range children {
			all = append(all, t.deciders(child)...)
		}
		return all
	}
	return t.deciders(last)
}

// result words a visited node's result, once for each node that settled it.
func (t *teller) result(node int) []reason {
	var reasons []reason
	for _, end := range t.deciders(node) {
		var labels []string
		turned := ""
		for below, n := end, end; n != node; below = n {
			if n = t.parent(n); t.Tree.Nodes[n].Name != "" {
				labels = slices.Insert(labels, 0, strconv.Quote(t.Tree.Nodes[n].Name))
			}
			if t.returned(n) != t.returned(below) {
				turned += fmt.Sprintf(", but %s turned that into %s", t.located(n), t.returned(n))
			}
		}
		text := t.located(end) + " " + verb(t.returned(end))
		if len(labels) > 0 || end != node && turned == "" && t.Tree.Nodes[end].Name == "" {
			branch := cmp.Or(strings.Join(labels, " > "), t.located(node))
			if text = branch + " " + verb(t.returned(node)) + " at " + t.located(end); turned != "" {
				text += ", which " + verb(t.returned(end))
			}
		}
		reasons = append(reasons, reason{text + t.refusal(end) + turned, t, []int{end}})
	}
	return reasons
}

// refusal says why a node failed of its own accord, if the trace shows that.
func (t *teller) refusal(node int) string {
	if t.returned(node) != view.Failure {
		return ""
	}
	if i, ok := t.halts[node]; ok && t.Steps[i].Name == byNode && t.Steps[i].By == node {
		return ": " + outOfTime
	}
	if refusal := t.traits(node).Refusal; refusal != "" {
		return ": " + refusal
	}
	return ""
}

const outOfTime = "it ran out of time"
