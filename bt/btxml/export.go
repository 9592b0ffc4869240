package btxml

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/bt/internal/editor"
)

// Export writes a tree, the subtrees that it uses and a model of their nodes as one file, which [Load] reads back to a
// tree that runs the same. The library is the one that compiled the tree. Leaves are written by name, without their code.
// Leaves, trees and subtrees' labels that BehaviorTree.CPP would refuse are renamed, as "keep watch" is to keep_watch.
// The error is a [bt.Diagnostics] that names each node that XML cannot express.
func Export(tree *bt.Tree, library *bt.Library) ([]byte, error) {
	x := &exporter{
		Vocabulary: editor.NewVocabulary(library), main: tree.Definition(), written: map[string]*writtenTree{},
		used: map[string]*usedNode{}, nodeIDs: map[string]bool{}, subtrees: map[string][]*bt.Node{},
	}
	x.forms = newKeyForms(x.Vocabulary, x.definition)
	x.survey(tree)
	main := x.tree(tree.Name(), tree.Nodes()[0])
	entries := nodesModel(x.model())
	if err := x.problems.Err(); err != nil {
		return nil, err
	}
	var defaults []attribute
	for _, key := range slices.Sorted(maps.Keys(main.defaults)) {
		defaults = append(defaults, attribute{key, spell(main.defaults[key])})
	}
	x.trees[0].children[0] = withDefaults(x.trees[0].children[0], defaults)
	return document([]attribute{{"main_tree_to_execute", main.id}}, append(x.trees, entries)), nil
}

// survey learns the IDs that nodes have or may have, and the uses of each subtree.
func (x *exporter) survey(tree *bt.Tree) {
	for name := range x.Leaves {
		x.nodeIDs[underscored(name)] = true
	}
	for _, u := range tree.Nodes() {
		if name, fixed := u.Option("tree").Text(); fixed && u.Kind() == "subtree" {
			x.subtrees[name] = append(x.subtrees[name], u.Node())
		} else if u.Leaf() != nil {
			x.nodeIDs[leafID(x.Vocabulary, cmp.Or(u.Node().Ref, u.Leaf().Name))] = true
		} else {
			x.nodeIDs[u.Kind()] = true
		}
	}
}

type exporter struct {
	*editor.Vocabulary
	main     *bt.Definition
	forms    *keyForms
	problems bt.Diagnostics

	trees   []*element
	written map[string]*writtenTree
	current *writtenTree
	// used holds the leaves and kinds that the model must declare, by name.
	used map[string]*usedNode
	// nodeIDs holds the IDs that a further tree cannot have, and subtrees the nodes that use each tree.
	nodeIDs  map[string]bool
	subtrees map[string][]*bt.Node
}

type writtenTree struct {
	def *bt.Definition
	id  string
	// defaults are its own, and those of its subtrees for the keys that they share with it.
	defaults map[string]bt.Value
	// labels are those of its subtree nodes.
	labels map[string]bool
	// uses counts those that must give every port of its model, and ports how many of them give each key.
	uses  int
	ports map[string]int
	// privateKey is one that it names and that _autoremap would not share.
	privateKey string
}

// usedNode is a leaf or a kind, with the values that its uses give to the ports that have no declared type.
type usedNode struct {
	leaf    *bt.Leaf
	kind    *bt.Kind
	untyped map[string][]givenValue
	// timed is a use whose "timeout" is a time limit, which it would not be if the model declared it.
	timed *bt.Use
}

type givenValue struct {
	use   *bt.Use
	value bt.Value
}

func (x *exporter) definition(name string) *bt.Definition {
	if name == x.main.Name {
		return x.main
	}
	return x.LibraryTrees[name]
}

func (x *exporter) refuse(u *bt.Use, hint, format string, args ...any) {
	d := editor.Problem(u.Node().Pos, "xml-inexpressible", hint, "XML cannot express %s: "+format, append([]any{u.Title()}, args...)...)
	d.Node, x.problems = u.Path(), append(x.problems, d)
}

func (x *exporter) refuseTree(def *bt.Definition, hint, format string, args ...any) {
	x.problems = append(x.problems,
		editor.Problem(def.Pos, "xml-inexpressible", hint, "XML cannot express the tree %q: "+format, append([]any{def.Name}, args...)...))
}

func (x *exporter) tree(name string, root *bt.Use) *writtenTree {
	if w := x.written[name]; w != nil {
		return w
	}
	def := cmp.Or(x.definition(name), &bt.Definition{Name: name})
	w := &writtenTree{def: def, id: x.treeID(def), defaults: map[string]bt.Value{}, labels: map[string]bool{}, ports: map[string]int{}}
	for _, key := range slices.Sorted(maps.Keys(def.Blackboard)) {
		x.addDefault(w, key, def.Blackboard[key])
	}
	if !legible(name) {
		x.refuseTree(w.def, "", "its name cannot be an ID")
	}
	if w.def.OnAction != nil {
		x.refuseTree(w.def, "use the Go host's hook, or leave it on a Lua tree that has this one as a subtree", "on_action is code")
	}
	if len(w.def.On) > 0 {
		x.refuseTree(w.def, "leave the handlers on a Lua tree that has this one as a subtree", "on is code")
	}
	e, outer := &element{tag: "BehaviorTree", attrs: []attribute{{"ID", w.id}}}, x.current
	x.written[name], x.trees, x.current = w, append(x.trees, e), w
	e.children, x.current = []*element{x.node(root)}, outer
	return w
}

func (x *exporter) addDefault(w *writtenTree, key string, v bt.Value) {
	if w.def == x.main {
		key = strings.TrimLeft(key, "@")
	}
	if w.defaults[key].IsNil() && !v.IsNil() {
		w.defaults[key] = v
	}
}

func (x *exporter) node(u *bt.Use) *element {
	var e *element
	if u.Leaf() != nil && !isOwn(u.Leaf()) {
		e = x.leaf(u)
	} else if e = x.asStandard(u); e == nil {
		e = x.ofKind(u)
	} else if uninterruptible(u) { // an editor lets no port be added to a standard node, so a neutral parent takes it
		x.checkLegible(u, e)
		x.useKind("repeater", u).note(u, "interruptible", bt.Bool(false))
		e = tag("repeater", e).with("times", "1").with("interruptible", "false")
	}
	if label := u.Node().Name; label != "" {
		if e.tag == "SubTree" {
			label = unique(label, x.current.labels)
		}
		e.attrs = slices.Insert(e.attrs, 0, attribute{"name", label})
	}
	x.checkLegible(u, e)
	if u.Leaf() != nil {
		return x.limited(u, e)
	}
	return e
}

func (x *exporter) checkLegible(u *bt.Use, e *element) {
	for _, a := range e.attrs {
		if !legible(a.text) {
			x.refuse(u, "", "%q has characters that XML does not allow", a.text)
		}
	}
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

// use records that the leaf or kind of that name is used under an ID, and returns its entry in the model.
func (x *exporter) use(name, id string, u *bt.Use, node *usedNode) *usedNode {
	if x.used[id] == nil {
		x.used[id], node.untyped = node, map[string][]givenValue{}
	}
	found := x.Leaves[name]
	switch first := x.used[id]; {
	case !validTag(id) || reserved(id):
		x.refuse(u, "rename it", "the name %q is not free, or cannot be a tag", name)
	case first.leaf != node.leaf && u.Node().Leaf != nil, first.kind != node.kind,
		u.Node().Leaf != nil && slices.ContainsFunc(found, func(leaf *bt.Leaf) bool { return leaf != u.Node().Leaf }),
		node.kind != nil && node.kind.MaxChildren == 0 && found != nil:
		x.refuse(u, "rename a leaf", "nodes are found by name, and more than one is named %q", cmp.Or(id, name))
	}
	return x.used[id]
}

func (n *usedNode) note(u *bt.Use, port string, v bt.Value) {
	n.untyped[port] = append(n.untyped[port], givenValue{u, v})
}

func (x *exporter) useKind(name string, u *bt.Use) *usedNode {
	return x.use(name, name, u, &usedNode{kind: x.Kind(name)})
}

func (x *exporter) leaf(u *bt.Use) *element {
	name := cmp.Or(u.Node().Ref, u.Leaf().Name)
	id := leafID(x.Vocabulary, name)
	return x.named(u, id, x.use(name, id, u, &usedNode{leaf: u.Leaf()}))
}

// timeLimitOf returns the time limit that a use of a leaf gives, or nil.
func timeLimitOf(u *bt.Use) bt.Value {
	if u.Leaf() == nil || slices.Contains(u.Options(), timeLimitParam.Name) {
		return bt.Value{}
	}
	return u.Node().Options[timeLimitParam.Name]
}

// limited puts a leaf that has a time limit under a node for that, as BehaviorTree.CPP would take it for a port.
func (x *exporter) limited(u *bt.Use, leaf *element) *element {
	seconds := timeLimitOf(u)
	if seconds.IsNil() {
		return leaf
	}
	e := x.inMilliseconds(u, seconds, "Timeout", "msec", timeLimit)
	text := x.port(u, timeLimitParam.Name, seconds, editor.FormOf(timeLimitParam))
	if limit, fixed := seconds.Number(); u.Leaf().Timeout != 0 && (!fixed || limit > u.Leaf().Timeout.Seconds()) {
		x.used[leaf.tag].timed = u // a parent could not lift the leaf's own limit
		return leaf.with(timeLimitParam.Name, text)
	} else if e == nil {
		x.useKind("timeout", u)
		e = tag("timeout").with("seconds", text)
	}
	e.children = []*element{leaf}
	return e
}

func (x *exporter) ofKind(u *bt.Use) *element {
	if x.Kind(u.Kind()) == nil {
		reason := cmp.Or(map[string]string{"utility": "its scores are code"}[u.Kind()], "it has no node like that")
		if !u.Node().Options["every"].IsNil() {
			reason = `no standard node has "every"`
		}
		x.refuse(u, "keep this part in a tree of its own, which an XML tree can use as a SubTree", "%s", reason)
		return tag(u.Kind())
	}
	e := x.named(u, u.Kind(), x.useKind(u.Kind(), u))
	e.children = x.nodes(u.Children())
	return e
}

// named writes a node that is found by name, with its options as ports.
func (x *exporter) named(u *bt.Use, id string, node *usedNode) *element {
	e := tag(id)
	options := u.Node().Options
	for _, name := range slices.Sorted(maps.Keys(options)) {
		v, declared := options[name], editor.ParamNamed(node.params(), name)
		if v.IsNil() || name == timeLimitParam.Name && !timeLimitOf(u).IsNil() {
			continue
		}
		f := editor.FormOf(declared)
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
	case from && f.Of == bt.KeyType:
		x.refuse(u, "give the key's name as a string", "%q takes the name of a key from another key", name)
	case from:
		return x.key(u, key)
	case f.Of != bt.KeyType && spell(v) == ownName:
		x.misread(u, name, v)
	case f.Of == bt.KeyType:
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
	if !readsAs(f, text, v) {
		x.misread(u, name, v)
	}
	return text
}

func (x *exporter) misread(u *bt.Use, name string, v bt.Value) {
	x.refuse(u, "have a leaf write it to the blackboard, and read it from there",
		"%q is %v, and no text of a port is read back as that", name, v)
}

// stored is literal for a value that goes to a key. A script's table would come back as a list that cannot grow.
func (x *exporter) stored(u *bt.Use, name string, v bt.Value, to treeKey) string {
	if _, scripted := v.Object().(bt.Table); scripted {
		return x.literal(u, name, v, form{})
	}
	if v.Equal(bt.String("")) && x.forms.of(to) == (form{}) {
		return ""
	}
	return x.literal(u, name, v, x.forms.of(to))
}
