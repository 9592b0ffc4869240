package behavior3

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/bt/internal/editor"
	"github.com/btlua/btlua/internal/suggest"
)

// translator turns the nodes of one tree into ours.
type translator struct {
	*loader
	tree   *tree
	placed map[*node]bool
}

// site is one node on its way to being ours.
type site struct {
	*translator
	*node
	nodes []*bt.Node
}

// refuseAt names the tree, as the editor saves a whole project on one line.
func (t *translator) refuseAt(pos bt.Pos, code, hint, format string, args ...any) {
	t.fail(pos, code, hint, "in the tree %q, %s", t.tree.name, fmt.Sprintf(format, args...))
}

func (t *translator) child(id string, parent bt.Pos, depth int) *bt.Node {
	switch n := t.tree.nodes[id]; {
	case n == nil:
		t.refuseAt(parent, "b3-format", "save it again from the editor", "the node %q is missing", id)
	case t.placed[n]:
		t.refuseAt(n.pos, "b3-format", "a node has one parent; use a subtree for a branch that is shared", "the node %q is reached twice", id)
	case depth > bt.MaxDepth:
		t.refuseAt(n.pos, "too-large", "", "nodes are more than %d deep", bt.MaxDepth)
	default:
		t.placed[n] = true
		return (&site{translator: t, node: n}).describe(depth)
	}
	return editor.Refused(parent, nil)
}

func (s *site) describe(depth int) *bt.Node {
	children := s.Children
	if s.Child != "" && len(children) == 0 {
		children = []string{s.Child}
	}
	for _, id := range children {
		s.nodes = append(s.nodes, s.child(id, s.pos, depth+1))
	}
	before := len(s.problems)
	n := s.translate()
	switch refused := len(s.problems) > before; {
	case refused && s.sketching:
		n, s.problems = s.asWritten(), s.problems[:before]
	case refused:
		n = editor.Refused(s.pos, s.nodes)
	}
	if name, _ := n.Options["tree"].Text(); n.Kind != "subtree" || s.label() != name {
		n.Name = s.label()
	}
	return n
}

func (s *site) refuse(code, hint, format string, args ...any) *bt.Node {
	s.refuseAt(s.pos, code, hint, format, args...)
	return nil
}

var placeholder = regexp.MustCompile(`<([^<>]+)>`)

// label returns the title, with each <property> filled in. A tree that runs has no label for a title that the editor
// gave: a reload knows nodes by their labels, and would lose one whose property was changed.
func (s *site) label() string {
	given := s.Title == standardNodes[s.Name].title || s.tree.custom[s.Name] != nil && s.Title == s.tree.custom[s.Name].Title
	if s.Title == s.Name || given && !s.sketching {
		return ""
	}
	return placeholder.ReplaceAllStringFunc(s.Title, func(match string) string {
		if value := s.Properties[match[1:len(match)-1]]; value != nil && len(s.Title) < longestTitle {
			return fmt.Sprintf("%.*s", longestTitle, fmt.Sprint(value))
		}
		return match
	})
}

// longestTitle keeps a title from multiplying a long property.
const longestTitle = 200

func (s *site) title() string { return editor.Printable(s.Name) }

// translate lets the host's own node of exactly a standard one's name take its place, as behavior3go does.
func (s *site) translate() *bt.Node {
	category := s.Category
	if custom := s.tree.custom[s.Name]; custom != nil && category == "" {
		category = custom.Category
	}
	mayBeLeaf := len(s.nodes) == 0 && category != "composite" && category != "decorator"
	std, isStandard := standardNodes[s.Name]
	inner := s.byID[treeID{s.pos.File, s.Name}]
	if inner == nil {
		inner = s.byID[treeID{"", s.Name}]
	}
	switch kind := s.Kind(s.Name); {
	case s.Name == "":
		return s.refuse("b3-format", "save it again from the editor", "a node has no name")
	case inner != nil || category == "tree":
		return s.subtree(inner)
	case mayBeLeaf && s.Leaves[s.Name] != nil:
		return s.leaf(s.Name)
	case kind != nil && (!mayBeLeaf || kind.MaxChildren == 0 && s.Leaves[s.LeafName(s.Name)] == nil):
		return s.ofKind(kind)
	case isStandard:
		return s.standard(std)
	case mayBeLeaf:
		return s.leaf(s.LeafName(s.Name))
	}
	if kind := s.KindLike(s.Name, slices.Collect(maps.Keys(s.Properties))); kind != nil {
		return s.ofKind(kind)
	}
	names := slices.Collect(maps.Keys(standardNodes))
	for _, k := range s.Kinds {
		if !s.Builtin(k) {
			names = append(names, k.Name)
		}
	}
	return s.refuse("unknown-kind", suggest.Hint(s.Name, names, "the Go host must add it, as a bt.Kind"),
		"there is no composite or decorator named %q", s.Name)
}

func (s *site) build(kind string, children ...*bt.Node) *bt.Node {
	return &bt.Node{Kind: kind, Children: children, Options: map[string]bt.Value{}, Pos: s.pos}
}

// asWritten describes a node that cannot run, for drawing.
func (s *site) asWritten() *bt.Node {
	n := s.fill(s.build(s.Name, s.nodes...), nil)
	if len(s.nodes) == 0 {
		n.Kind, n.Ref = "leaf", s.Name
	}
	return n
}

// subtree uses a tree of the editor's, or else the library's tree that has the node's title or name.
func (s *site) subtree(inner *tree) *bt.Node {
	n := s.build("subtree", s.nodes...)
	switch {
	case inner != nil && inner.root == "":
		return s.refuse("nil-child", "join a node to its root", "the subtree %q is empty", inner.name)
	case inner != nil:
		return n.With("tree", inner.name)
	case s.LibraryTrees[s.Name] != nil:
		return n.With("tree", s.Name)
	case s.LibraryTrees[s.Title] != nil || s.sketching && s.Title != "":
		return n.With("tree", s.Title)
	}
	return s.refuse("unknown-tree", "it may have been deleted, or be in a project that is not loaded",
		"there is no tree with the id %q or the name %q", s.Name, s.Title)
}

func (s *site) leaf(name string) *bt.Node {
	n := s.fill(s.build("leaf"), s.Params(name))
	n.Ref, n.TimeoutIsParam = name, !n.Options["timeout"].IsNil()
	return n
}

func (s *site) ofKind(kind *bt.Kind) *bt.Node {
	return s.fill(s.build(kind.Name, s.nodes...), kind.Options)
}

// fill gives n the properties as options. Those that it does not take are left for the validator to refuse.
func (s *site) fill(n *bt.Node, params []bt.Param) *bt.Node {
	for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
		if v := s.property(name, editor.FormOf(editor.ParamNamed(params, name))); !v.IsNil() {
			n.Options[name] = v
		}
	}
	return n
}

var bracedKey = regexp.MustCompile(`^\{(@?[\pL_][\pL\pN_]*)\}$`)

// property reads one in the form that its parameter declares. The editor saves what looks like a number as one and all
// else as text, whatever was meant.
func (s *site) property(name string, f editor.Form) bt.Value {
	var text string
	switch x := s.Properties[name].(type) {
	case string:
		text = x
		if key := bracedKey.FindStringSubmatch(x); key != nil && f.Of == bt.KeyType {
			return bt.String(key[1])
		} else if key != nil {
			return bt.ValueOf(bt.From(key[1]))
		} else if f == (editor.Form{}) && x != "true" && x != "false" {
			return bt.String(x)
		}
	case json.Number, bool:
		text = fmt.Sprint(x)
	default:
		return bt.ValueOf(plain(x))
	}
	if f.Omits(text) {
		return bt.Value{}
	}
	v, fits := f.Parse(text)
	if !fits {
		s.refuse("bad-parameter", "", "the property %q of %s must be %s, not %v", name, s.title(), f.Wanted(), bt.String(text))
	}
	return v
}

// plain gives the numbers in a list or an object their Go types.
func plain(x any) any {
	switch x := x.(type) {
	case json.Number:
		v, _ := editor.ParseNumber(x.String())
		return v.Interface()
	case []any:
		for i, item := range x {
			x[i] = plain(item)
		}
	case map[string]any:
		for key, item := range x {
			x[key] = plain(item)
		}
	}
	return x
}
