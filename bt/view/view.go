// Package view draws trees. A [Tree] is a plain snapshot, fit for JSON, that feeds every view: text, DOT, Mermaid,
// traces and the inspector.
//
// [Of] takes a snapshot of a compiled tree, [Describe] of a description that need not compile, and a [Watcher] of an
// agent's tree with each node's last status.
package view

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/internal/trait"
)

// Tree is a snapshot of a tree.
type Tree struct {
	Name string `json:"name"`
	// Nodes lists parents before their children, in the order of [bt.Tree.Nodes].
	Nodes []Node `json:"nodes"`
	// Tick is the agent's last tick, if the nodes have statuses.
	Tick int64 `json:"tick,omitempty"`
}

// Node is one node of a snapshot.
type Node struct {
	// Parent is an index into [Tree.Nodes], or -1 for the root.
	Parent int `json:"parent"`
	// Kind is the node's kind or its leaf's role, and "leaf" for a leaf that is known only by name.
	Kind string `json:"kind"`
	// Name is the label, or else the name of the subtree, the case or the transition. Leaf is the name of the leaf.
	Name string `json:"name,omitempty"`
	Leaf string `json:"leaf,omitempty"`
	// Twin is the node's number, from 1, among siblings that would otherwise have the same path.
	Twin int `json:"twin,omitempty"`
	// Options spells out the options or parameters that were given, such as `radius = 30, target = "mouse"`.
	Options string `json:"options,omitempty"`
	// Memory and Margin are those options, for the kinds that have them. Dynamic says that a key names the node's tree.
	Memory  bool   `json:"memory,omitempty"`
	Margin  string `json:"margin,omitempty"`
	Dynamic bool   `json:"dynamic,omitempty"`
	// Transition is set for a transition of a machine.
	Transition *Transition `json:"transition,omitempty"`
	// Pos is where the node is used, and Code where its leaf or its score is defined.
	Pos  bt.Pos `json:"pos,omitzero"`
	Code bt.Pos `json:"code,omitzero"`
	// Status is how the node's last visit ended, and Tick when that was.
	Status Status `json:"status,omitempty"`
	Tick   int64  `json:"tick,omitempty"`
}

// UnmarshalJSON also reads the nodes of version 1 traces, which have their options only as text.
func (n *Node) UnmarshalJSON(data []byte) error {
	type fields Node
	err := json.Unmarshal(data, (*fields)(n))
	if n.Leaf == "" && n.Margin == "" && !n.Memory {
		for option := range strings.SplitSeq(n.Options, ", ") {
			if margin, ok := strings.CutPrefix(option, "margin = "); ok {
				n.Margin = margin
			}
			n.Memory = n.Memory || option == "memory"
		}
	}
	return err
}

// Status is how a visit to a node ended. It is empty for a node that has had none.
type Status string

// The three answers of a node, and the two ways in which it is cut short.
const (
	Success Status = "success"
	Failure Status = "failure"
	Running Status = "running"
	Halted  Status = "halted"
	Error   Status = "error"
)

// Of takes a snapshot of a compiled tree.
func Of(tree *bt.Tree) *Tree {
	t := &Tree{Name: tree.Name()}
	for _, u := range tree.Nodes() {
		parent := -1
		if u.Parent() != nil {
			parent = u.Parent().Index()
		}
		t.Nodes = append(t.Nodes, nodeOf(u.Node(), cmp.Or(u.Leaf(), u.Node().Leaf), parent))
	}
	return t.numbered()
}

// Describe takes a snapshot of a description whose kinds, leaves and options may be unknown or wrong. It expands the
// subtrees that are among those given. It leaves out what would repeat for ever, or pass [bt.MaxDepth] or [bt.MaxNodes].
func Describe(def *bt.Definition, subtrees ...*bt.Definition) *Tree {
	t := &Tree{Name: def.Name}
	roots := map[string]*bt.Node{}
	for _, d := range append(slices.Clip(subtrees), def) {
		if d.Root != nil {
			roots[d.Name] = d.Root.Node()
		}
	}
	open := map[*bt.Node]bool{}
	var add func(n *bt.Node, parent int)
	add = func(n *bt.Node, parent int) {
		if n == nil || open[n] || len(open) == bt.MaxDepth || len(t.Nodes) == bt.MaxNodes {
			return
		}
		open[n] = true
		defer delete(open, n)
		index := len(t.Nodes)
		t.Nodes = append(t.Nodes, nodeOf(n, n.Leaf, parent))
		if name, ok := n.Subtree(); ok {
			add(roots[name], index)
		}
		for _, child := range n.Children {
			add(child, index)
		}
	}
	add(roots[def.Name], -1)
	return t.numbered()
}

func nodeOf(n *bt.Node, leaf *bt.Leaf, parent int) Node {
	out := Node{Parent: parent, Kind: n.Kind, Name: n.Label(), Leaf: n.Ref, Pos: n.Pos}
	if leaf != nil {
		if out.Code = leaf.Pos; n.Kind == "leaf" {
			out.Kind, out.Leaf = leaf.Role.String(), leaf.Name
		}
	}
	traits, named := trait.Of(n.Kind), out.Name != n.Name
	if out.Leaf == "" {
		_, out.Dynamic = n.Options["tree"].From()
		if margin := n.Options["margin"]; !margin.IsNil() {
			out.Margin = margin.String()
		}
		out.Memory, out.Transition = n.Options["memory"].Equal(bt.Bool(true)), transitionOf(n)
	}
	var options []string
	for _, name := range slices.Sorted(maps.Keys(n.Options)) {
		switch v := n.Options[name]; {
		case v.IsNil() || name == "details" || named && slices.Contains(traits.NamedBy, name):
		case v.Equal(bt.Bool(true)) && name != "value":
			options = append(options, name)
		default:
			options = append(options, name+" = "+v.String())
		}
	}
	out.Options = strings.Join(options, ", ")
	return out
}

// numbered sets each node's Twin, by the engine's rule for identity.
func (t *Tree) numbered() *Tree {
	type family struct {
		parent     int
		kind, name string
	}
	members := map[family][]int{}
	for i, n := range t.Nodes {
		f := family{n.Parent, n.Kind, cmp.Or(n.Name, n.Leaf)}
		members[f] = append(members[f], i)
	}
	for _, twins := range members {
		for place, i := range twins {
			if len(twins) > 1 {
				t.Nodes[i].Twin = place + 1
			}
		}
	}
	return t
}

// Title names the node in a few words, as [bt.Use.Title] does.
func (n Node) Title() string {
	if n.Name == "" || n.Name == n.Leaf {
		return cmp.Or(n.Leaf, n.Kind)
	}
	return fmt.Sprintf("%s %q", cmp.Or(n.Leaf, n.Kind), n.Name)
}

// Label is the title with the options.
func (n Node) Label() string {
	if n.Options == "" {
		return n.Title()
	}
	return n.Title() + " (" + n.Options + ")"
}

// Path names a node uniquely, as [bt.Use.Path] does.
func (t *Tree) Path(node int) string {
	var steps []string
	for ; node >= 0; node = t.Nodes[node].Parent {
		steps = append(steps, t.Nodes[node].step())
	}
	steps = append(steps, cmp.Or(t.Name, "tree"))
	slices.Reverse(steps)
	return strings.Join(steps, " > ")
}

func (n Node) step() string {
	if n.Twin == 0 {
		return n.Title()
	}
	return fmt.Sprintf("%s #%d", n.Title(), n.Twin)
}

// Find returns the node that has that path, or -1.
func (t *Tree) Find(path string) int {
	// rests holds what is left of the path below each node that lies on it.
	rests := map[int]string{}
	if rest, ok := strings.CutPrefix(path, cmp.Or(t.Name, "tree")); ok {
		rests[-1] = rest
	}
	for i, n := range t.Nodes {
		if above, on := rests[n.Parent]; on {
			if rest, ok := strings.CutPrefix(above, " > "+n.step()); ok && rest == "" {
				return i
			} else if ok {
				rests[i] = rest
			}
		}
	}
	return -1
}

// Children returns, for each node, the indices of the nodes below it.
func (t *Tree) Children() [][]int {
	children := make([][]int, len(t.Nodes))
	for i, n := range t.Nodes {
		if n.Parent >= 0 {
			children[n.Parent] = append(children[n.Parent], i)
		}
	}
	return children
}

// Deciding returns the node that gave the last tick its result, which is most often a leaf, or -1 if there is none.
func (t *Tree) Deciding() int {
	fresh := func(n Node) bool { return n.Tick == t.Tick && n.Status != "" && n.Status != Halted }
	if len(t.Nodes) == 0 || !fresh(t.Nodes[0]) {
		return -1
	}
	children := t.Children()
	for at := 0; ; {
		next, want := -1, t.Nodes[at].Status
		for _, child := range children[at] {
			if n := t.Nodes[child]; fresh(n) && n.Transition == nil && (next < 0 || n.Status == want || t.Nodes[next].Status != want) {
				next = child
			}
		}
		if next < 0 || want == Error && t.Nodes[next].Status != Error {
			return at
		}
		at = next
	}
}
