package btxml

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/btlua/btlua/bt"
)

// Export writes a tree, the subtrees that it uses and a model of their nodes as one file, which [Load] reads back to a
// tree that runs the same. The library is the one that compiled the tree. Leaves are written by name, without their code.
// The error is a [bt.Diagnostics] that names each node that XML cannot express.
func Export(tree *bt.Tree, library *bt.Library) ([]byte, error) {
	x := &exporter{
		vocabulary: newVocabulary(library), main: tree.Definition(), written: map[string]*writtenTree{},
		used: map[string]*usedNode{},
	}
	x.forms = newKeyForms(x.vocabulary, x.definition)
	x.tree(tree.Name(), tree.Nodes()[0])
	entries := x.model()
	if err := x.problems.Err(); err != nil {
		return nil, err
	}
	return document([]attribute{{"main_tree_to_execute", tree.Name()}}, append(x.trees, nodesModel(entries))), nil
}

type exporter struct {
	*vocabulary
	main     *bt.Definition
	forms    *keyForms
	problems bt.Diagnostics

	trees   []*element
	written map[string]*writtenTree
	current *writtenTree
	// used holds the leaves and kinds that the model must declare, by name.
	used map[string]*usedNode
}

type writtenTree struct {
	def *bt.Definition
	// ports are the keys that its uses give it; privateKey is one that it names and that _autoremap would not share.
	ports      map[string]bool
	privateKey string
}

// usedNode is a leaf or a kind, with the values that its uses give to the ports that have no declared type.
type usedNode struct {
	leaf    *bt.Leaf
	kind    *bt.Kind
	untyped map[string][]givenValue
}

type givenValue struct {
	use   *bt.Use
	value bt.Value
}

func (x *exporter) definition(name string) *bt.Definition {
	if name == x.main.Name {
		return x.main
	}
	return x.libraryTrees[name]
}

func (x *exporter) refuse(u *bt.Use, hint, format string, args ...any) {
	d := problem(u.Node().Pos, "xml-inexpressible", hint, "XML cannot express %s: "+format, append([]any{u.Title()}, args...)...)
	d.Node, x.problems = u.Path(), append(x.problems, d)
}

func (x *exporter) refuseTree(def *bt.Definition, hint, format string, args ...any) {
	x.problems = append(x.problems,
		problem(def.Pos, "xml-inexpressible", hint, "XML cannot express the tree %q: "+format, append([]any{def.Name}, args...)...))
}

func (x *exporter) tree(name string, root *bt.Use) *writtenTree {
	if w := x.written[name]; w != nil {
		return w
	}
	w := &writtenTree{def: cmp.Or(x.definition(name), &bt.Definition{Name: name}), ports: map[string]bool{}}
	if name == "" || !legible(name) {
		x.refuseTree(w.def, "", "its name cannot be an ID")
	}
	if w.def.OnAction != nil {
		x.refuseTree(w.def, "use the Go host's hook, or leave it on a Lua tree that has this one as a subtree", "on_action is code")
	}
	e, outer := &element{tag: "BehaviorTree", attrs: []attribute{{"ID", name}}}, x.current
	x.written[name], x.trees, x.current = w, append(x.trees, e), w
	e.children, x.current = []*element{x.node(root)}, outer
	return w
}

func (x *exporter) node(u *bt.Use) *element {
	var e *element
	if u.Leaf() != nil {
		e = x.leaf(u)
	} else if e = x.asStandard(u); e == nil {
		e = x.ofKind(u)
	} else if uninterruptible(u) { // an editor lets no port be added to a standard node, so a neutral parent takes it
		x.use("repeater", u, &usedNode{kind: x.kind("repeater")}).note(u, "interruptible", bt.Bool(false))
		e = tag("repeater", e).with("times", "1").with("interruptible", "false")
	}
	if label := u.Node().Name; label != "" {
		e.attrs = slices.Insert(e.attrs, 0, attribute{"name", label})
	}
	for _, a := range e.attrs {
		if !legible(a.text) {
			x.refuse(u, "", "%q has characters that XML does not allow", a.text)
		}
	}
	return e
}

func uninterruptible(u *bt.Use) bool { return u.Option("interruptible").Equal(bt.Bool(false)) }

func (x *exporter) nodes(uses []*bt.Use) (elements []*element) {
	for _, u := range uses {
		elements = append(elements, x.node(u))
	}
	return elements
}

func tag(name string, children ...*element) *element { return &element{tag: name, children: children} }

func (e *element) with(name, text string) *element {
	e.attrs = append(e.attrs, attribute{name, text})
	return e
}

// portName matches what may be a tag or a port.
var portName = regexp.MustCompile(`^[A-Za-z][\w.-]*$`)

func validPort(name string) bool {
	return portName.MatchString(name) && name != "name" && name != "ID" && name != "xmlns"
}

// legible reports whether XML can hold every character.
func legible(text string) bool {
	return utf8.ValidString(text) && !strings.ContainsFunc(text, func(r rune) bool {
		return r < ' ' && r != '\t' && r != '\n' && r != '\r' || r == 0xFFFE || r == 0xFFFF
	})
}

// use records that a node of the model is used, and returns its entry.
func (x *exporter) use(id string, u *bt.Use, node *usedNode) *usedNode {
	if x.used[id] == nil {
		x.used[id], node.untyped = node, map[string][]givenValue{}
	}
	found := x.leaves[id]
	_, isStandard := standardNodes[id]
	switch first := x.used[id]; {
	case isStandard || id == "":
		x.refuse(u, "rename it", "the name %q is not free", id)
	case first.leaf != node.leaf && u.Node().Leaf != nil, first.kind != node.kind,
		u.Node().Leaf != nil && slices.ContainsFunc(found, func(leaf *bt.Leaf) bool { return leaf != u.Node().Leaf }),
		node.kind != nil && node.kind.MaxChildren == 0 && found != nil:
		x.refuse(u, "rename a leaf", "nodes are found by name, and more than one is named %q", id)
	}
	return x.used[id]
}

func (n *usedNode) note(u *bt.Use, port string, v bt.Value) {
	n.untyped[port] = append(n.untyped[port], givenValue{u, v})
}

func (x *exporter) leaf(u *bt.Use) *element {
	id := cmp.Or(u.Node().Ref, u.Leaf().Name)
	return x.named(u, id, x.use(id, u, &usedNode{leaf: u.Leaf()}))
}

func (x *exporter) ofKind(u *bt.Use) *element {
	kind := x.kind(u.Kind())
	if kind == nil {
		x.refuse(u, "keep this part in a Lua tree, which an XML tree can use as a SubTree", "its scores are code")
		return tag(u.Kind())
	}
	e := x.named(u, kind.Name, x.use(kind.Name, u, &usedNode{kind: kind}))
	e.children = x.nodes(u.Children())
	return e
}

// named writes a node that is found by name, with its options as ports.
func (x *exporter) named(u *bt.Use, id string, node *usedNode) *element {
	e := tag(id)
	if _, role := identify(e); role != "" || !portName.MatchString(id) {
		e = tag(node.role()).with("ID", id)
	}
	options := u.Node().Options
	for _, name := range slices.Sorted(maps.Keys(options)) {
		v, declared := options[name], paramNamed(node.params(), name)
		if v.IsNil() {
			continue
		}
		f := formOf(declared)
		if f == (form{}) {
			node.note(u, name, v)
		}
		e.with(name, x.port(u, name, v, f))
	}
	return e
}

// port returns the text for a value. If there is no form, it is checked when the model is written.
func (x *exporter) port(u *bt.Use, name string, v bt.Value, f form) string {
	if !validPort(name) {
		x.refuse(u, "rename it", "%q cannot be the name of a port", name)
	}
	key, from := v.From()
	switch {
	case from && f.of == bt.KeyType:
		x.refuse(u, "give the key's name as a string", "%q takes the name of a key from another key", name)
	case from:
		return x.key(u, key)
	case f.of == bt.KeyType:
		return x.key(u, spell(v))
	case f != (form{}):
		return x.literal(u, name, v, f)
	}
	return spell(v)
}

func (x *exporter) key(u *bt.Use, key string) string {
	if read, _ := keyOf("", "{"+key+"}"); read != key {
		x.refuse(u, "rename it", "%q cannot be the name of a key", key)
	}
	if strings.HasPrefix(key, privatePrefix) {
		x.current.privateKey = key
	}
	return "{" + key + "}"
}

func (x *exporter) literal(u *bt.Use, name string, v bt.Value, f form) string {
	text := spell(v)
	if !f.readsAs(text, v) {
		x.refuse(u, "have a leaf write it to the blackboard, and read it from there",
			"%q is %v, and no text of a port is read back as that", name, v)
	}
	return text
}

// stored is literal for a value that goes to a key. A script's table would come back as a list that cannot grow.
func (x *exporter) stored(u *bt.Use, name string, v bt.Value, to treeKey) string {
	if _, scripted := v.Object().(bt.Table); scripted {
		return x.literal(u, name, v, form{})
	}
	return x.literal(u, name, v, x.forms.of(to))
}
