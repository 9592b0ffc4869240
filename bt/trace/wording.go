package trace

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/btlua/btlua/bt/view"
	"github.com/btlua/btlua/internal/trait"
)

// Limits that keep an answer readable.
const (
	shownReasons = 10
	shownReads   = 12
)

// reason is a clause that follows "because", with the nodes whose reads bear it out.
type reason struct {
	text  string
	at    *teller
	nodes []int
}

// teller words the nodes of one moment.
type teller struct {
	*Moment
	children [][]int
	// err keeps the first damaged frame that a look into the past has met.
	err *error
}

func (m *Moment) teller() *teller {
	return &teller{Moment: m, children: m.Tree.Children(), err: new(error)}
}

func (t *teller) traits(node int) trait.Traits {
	n := t.Tree.Nodes[node]
	traits := trait.Of(n.Kind)
	if n.Dynamic {
		traits.Picks = trait.ByKey
	}
	return traits
}

func (t *teller) parent(node int) int { return t.Tree.Nodes[node].Parent }

func (t *teller) because(nodes []int, format string, args ...any) []reason {
	return []reason{{fmt.Sprintf(format, args...), t, nodes}}
}

// sentence joins a statement to its reasons, each with its evidence below it. Of too many it leaves out the middle,
// since the last are the nearest to the node.
func (t *teller) sentence(statement string, reasons []reason) []string {
	lines := []string{statement}
	left := len(reasons) - shownReasons
	for i, r := range reasons {
		switch gap := i - shownReasons/2; {
		case left > 1 && gap >= 0 && gap < left:
			if gap == 0 {
				lines = append(lines, fmt.Sprintf("and for %d more reasons", left))
			}
			continue
		case i == 0:
			lines[0] += ", because " + r.text
		default:
			lines = append(lines, "and because "+r.text)
		}
		lines = append(lines, r.at.evidence(r.nodes...)...)
	}
	return lines
}

// answer puts the tick before the lines, and makes them safe for a terminal.
func (t *teller) answer(lines []string) (string, error) {
	lines[0] = t.when() + ": " + lines[0]
	for i, line := range lines {
		lines[i] = view.Safe(line)
	}
	return strings.Join(lines, "\n") + "\n", *t.err
}

func (f *Frame) when() string {
	switch {
	case f.Status != "":
		return fmt.Sprintf("tick %d", f.Tick)
	case f.Tick == 0:
		return "before tick 1"
	}
	return fmt.Sprintf("after tick %d", f.Tick)
}

// located names a node with the place of its code: `is_near (leaves.lua:14)`.
func (t *teller) located(node int) string {
	n := t.Tree.Nodes[node]
	name := n.Title()
	if n.Leaf == "" && n.Options != "" && (len(t.children[node]) == 0 || n.Transition != nil) {
		name += " { " + n.Options + " }"
	}
	if pos := cmp.Or(n.Code, n.Pos); pos.File != "" {
		name += " (" + pos.String() + ")"
	}
	return name
}

// branch names a node by its label, or that of its only child, or else as located does. An option of a
// utility with no label is named by its main leaf and the line of its score.
func (t *teller) branch(node int) string {
	for n := node; ; n = t.children[n][0] {
		if name := t.Tree.Nodes[n].Name; name != "" {
			return strconv.Quote(name)
		}
		if len(t.children[n]) != 1 {
			break
		}
	}
	if !t.isOption(node) {
		return t.located(node)
	}
	n, leaf := t.Tree.Nodes[node], t.Tree.Nodes[t.mainLeaf(node)]
	if pos := cmp.Or(n.Code, n.Pos); pos.File != "" {
		return leaf.Title() + " (" + pos.String() + ")"
	}
	return leaf.Title()
}

func (t *teller) isOption(node int) bool {
	return t.parent(node) >= 0 && t.traits(t.parent(node)).Picks == trait.ByScore
}

// mainLeaf returns the leaf that best says what a branch is for: its first action or task, or else its first leaf that
// does something, or else its first leaf.
func (t *teller) mainLeaf(node int) int {
	worth := func(leaf int) int {
		switch {
		case t.traits(leaf).Test:
			return 0
		case t.Tree.Nodes[leaf].Leaf == "":
			return 1
		}
		return 2
	}
	best := node
	for i, child := range t.children[node] {
		if leaf := t.mainLeaf(child); i == 0 || worth(leaf) > worth(best) || i == 1 && t.traits(node).Asks {
			best = leaf
		}
	}
	return best
}

// fact returns the number that a built-in node has noted under that name in this frame.
func (t *teller) fact(node int, name string) (float64, bool) {
	i := slices.IndexFunc(t.Steps, func(s Step) bool { return s.Do == DoRead && s.Node == node && s.Name == name })
	if i < 0 {
		return 0, false
	}
	f, err := strconv.ParseFloat(t.Steps[i].Value, 64)
	return f, err == nil
}

// doing names a node with the nearest label at or above it: `go_to (go home)`.
func (m *Moment) doing(node int) string {
	n := m.Tree.Nodes[node]
	name := cmp.Or(n.Leaf, n.Kind)
	for n.Name == "" && n.Parent >= 0 {
		n = m.Tree.Nodes[n.Parent]
	}
	if n.Name == "" {
		return name
	}
	return name + " (" + n.Name + ")"
}

func verb(s view.Status) string {
	return map[view.Status]string{
		view.Success: "succeeded", view.Failure: "failed", view.Running: "is running",
		view.Halted: "was halted", view.Error: "was cut short by an error", "": "was not reached",
	}[s]
}

// evidence lists what the nodes read, and who last wrote the keys among that.
func (t *teller) evidence(nodes ...int) []string {
	var lines, origins, keys []string
	for _, node := range nodes {
		var reads []Step
		for i, s := range t.Steps {
			if s.Do != DoRead || s.Node != node {
				continue
			}
			if reads = append(reads, s); s.Key != "" && len(keys) < shownReads && !slices.Contains(keys, s.Key) {
				keys, origins = append(keys, s.Key), append(origins, "  bb."+s.Key+" "+t.origin(s, i))
			}
		}
		if len(reads) > 0 {
			lines = append(lines, "  "+listReads(reads))
		}
	}
	return append(lines, origins...)
}

func (t *teller) origin(read Step, step int) string {
	e, err := t.lastWrite(read.Key, step)
	switch *t.err = cmp.Or(*t.err, err); {
	case e.Written != "":
		return "was last written " + e.Written
	case e.Value != "":
		return "has had its value since the trace began"
	}
	return "has no write in this trace"
}

// listReads leaves out what only led to another read: an argument, or a parameter that names a key.
func listReads(reads []Step) string {
	var parts []string
	for _, s := range reads {
		leadsTo := func(other Step) bool {
			_, arguments, _ := strings.Cut(other.Name, "(")
			isArgument := slices.Contains(strings.FieldsFunc(arguments, func(r rune) bool { return strings.ContainsRune("(), ", r) }), s.Name)
			return isArgument || strings.HasPrefix(s.Name, "p.") && `"`+strings.TrimPrefix(other.Name, "bb.")+`"` == s.Value
		}
		if len(parts) == shownReads {
			parts = append(parts, "…")
			break
		}
		if !slices.ContainsFunc(reads, leadsTo) {
			parts = append(parts, s.Name+" = "+rounded(s.Value, reads))
		}
	}
	return strings.Join(parts, ", ")
}

// rounded shortens a long number, but never so far that it looks whole, or changes sides with one of the others.
func rounded(text string, others []Step) string {
	const short = 7
	exact, err := strconv.ParseFloat(text, 64)
	if err != nil || len(text) <= short {
		return text
	}
	for digits := 4; digits < len(text); digits++ {
		shown := strconv.FormatFloat(exact, 'g', digits, 64)
		near, _ := strconv.ParseFloat(shown, 64)
		misleads := func(other Step) bool {
			f, err := strconv.ParseFloat(other.Value, 64)
			return err == nil && f != exact && math.Abs(f-exact) <= 2*math.Abs(near-exact)
		}
		if near != math.Trunc(near) && !slices.ContainsFunc(others, misleads) {
			return shown
		}
	}
	return text
}
