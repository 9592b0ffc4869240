package btxml

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/bt/internal/editor"
)

// Palette writes a node model for an editor to import: the library's leaves, the host's kinds, and the built-in kinds
// that BehaviorTree.CPP lacks. It leaves out what no file could name: a leaf whose name is shared or is a standard node's.
func Palette(library *bt.Library) []byte {
	v := editor.NewVocabulary(library)
	nodes := map[string]*usedNode{}
	lacking := []string{
		"random_sequence", "random_selector", "race", "limiter", "cooldown", "for_each", "service", "received", "await", "is", "idle",
		"restart", "fresh",
	}
	for _, k := range v.Kinds {
		if !v.Builtin(k) || slices.Contains(lacking, k.Name) {
			nodes[k.Name] = &usedNode{kind: k}
		}
	}
	for name, found := range v.Leaves {
		if delete(nodes, name); len(found) == 1 {
			nodes[leafID(v, name)] = &usedNode{leaf: found[0]}
		}
	}
	var list []*element
	for _, id := range slices.Sorted(maps.Keys(nodes)) {
		if validTag(id) && !reserved(id) {
			list = append(list, nodes[id].entry(id))
		}
	}
	return document(nil, []*element{nodesModel(list)})
}

func nodesModel(entries []*element) *element { return tag("TreeNodesModel", entries...) }

func (n *usedNode) role() string {
	switch {
	case n.leaf != nil && n.leaf.Role == bt.ConditionRole:
		return "Condition"
	case n.leaf != nil || n.kind.MaxChildren == 0:
		return "Action"
	case n.kind.MaxChildren == 1:
		return "Decorator"
	}
	return "Control"
}

func (n *usedNode) params() []bt.Param {
	if n.leaf != nil {
		return n.leaf.Params
	}
	return n.kind.Options
}

// entry declares the node and its parameters.
func (n *usedNode) entry(id string) *element {
	e := tag(n.role()).with("ID", id)
	for _, p := range n.params() {
		if f := editor.FormOf(p); validPort(p.Name) && n.untyped[p.Name] == nil {
			port := portEntry("input_port", p.Name, f)
			if text := spell(p.Default); f.Of == bt.KeyType {
				if port.tag = "inout_port"; !p.Default.IsNil() {
					port.with("default", "{"+text+"}")
				}
			} else if readsAs(f, text, p.Default) && legible(text) && text != ownName {
				port.with("default", text)
			}
			port.text, e.children = p.Doc, append(e.children, port)
		}
	}
	return e
}

func portEntry(direction, name string, f form) *element {
	port := tag(direction).with("name", name)
	if modelType(f) != "" {
		port.with("type", modelType(f))
	}
	return port
}

// model declares all that an export has used.
func (x *exporter) model() (list []*element) {
	for _, id := range slices.Sorted(maps.Keys(x.used)) {
		node := x.used[id]
		e := node.entry(id)
		if node.timed != nil && node.untyped[timeLimitParam.Name] != nil {
			x.refuse(node.timed, "put it under a timeout node", `its "timeout" is a time limit, and that of another use a port`)
		}
		for _, name := range slices.Sorted(maps.Keys(node.untyped)) {
			e.children = append(e.children, x.untypedPort(node, name))
		}
		list = append(list, e)
	}
	for _, name := range slices.Sorted(maps.Keys(x.written)) {
		if e := x.treeEntry(x.written[name]); len(e.children) > 0 {
			list = append(list, e)
		}
	}
	return list
}

// untypedPort gives a port the type that all its values have, if they agree, so that the text "12" stays text.
func (x *exporter) untypedPort(node *usedNode, name string) *element {
	uses, direction := node.untyped[name], "input_port"
	f := form{Of: bt.TypeOf(uses[0].value)}
	if slices.ContainsFunc(uses, func(g givenValue) bool { return bt.TypeOf(g.value) != f.Of }) {
		f = form{}
	}
	for _, g := range uses {
		if _, from := g.value.From(); from {
			direction = "inout_port"
		} else {
			x.literal(g.use, name, g.value, f)
		}
	}
	port := portEntry(direction, name, f)
	// An editor writes an unfilled port as empty text, which a string port would take for its value.
	if otherwise := editor.ParamNamed(node.params(), name).Default; readsAs(f, spell(otherwise), otherwise) && legible(spell(otherwise)) {
		port.with("default", spell(otherwise))
	}
	return port
}

// treeEntry declares a tree's starting values, and the ports that its uses give it. It leaves out a port that some use
// omits, since BehaviorTree.CPP requires those that have no default.
func (x *exporter) treeEntry(w *writtenTree) *element {
	e := tag("SubTree").with("ID", w.id)
	for _, key := range slices.Sorted(maps.Keys(w.defaults)) {
		v := w.defaults[key]
		if strings.HasPrefix(key, "@") { // it is among the main tree's
			continue
		}
		f := form{Of: bt.TypeOf(v)}
		if _, given := w.ports[key]; given { // a type would apply to the uses' values too
			f = form{}
		}
		reading, text := cmp.Or(f, x.forms.of(treeKey{w.def.Name, key})), spell(v)
		if _, scripted := v.Object().(bt.Table); scripted || !validPort(key) || !legible(text) || (form{}).Omits(text) || !readsAs(reading, text, v) {
			x.refuseTree(w.def, "have a leaf or the host set it", "the blackboard's %q starts as %v, which cannot be a port's default", key, v)
		}
		e.children = append(e.children, portEntry("inout_port", key, f).with("default", text))
	}
	for _, key := range slices.Sorted(maps.Keys(w.ports)) {
		if w.defaults[key].IsNil() && w.ports[key] == w.uses {
			e.children = append(e.children, portEntry("inout_port", key, form{}))
		}
	}
	return e
}
