package btxml

import (
	"cmp"
	"strings"

	"github.com/btlua/btlua/bt"
)

// isTreeDefault reports whether a port in a subtree's model stands for a starting value of the tree's blackboard: the
// tree writes it as well as reads it, so it is set once and not at each start.
func isTreeDefault(port *element) bool {
	_, isKey := keyOf("", port.attr("default"))
	return port.tag == "inout_port" && !isKey && strings.TrimSpace(port.attr("default")) != ""
}

// defaults returns the starting values of the tree's blackboard: those in its model, and those in its first steps.
func (t translator) defaults(m *model, steps []attribute) map[string]bt.Value {
	var texts []attribute
	for _, port := range m.ports {
		if isTreeDefault(port) && !t.file.version3 {
			texts = append(texts, attribute{port.attr("name"), port.attr("default")})
		}
	}
	values := map[string]bt.Value{}
	for _, a := range append(texts, steps...) {
		s := &site{translator: t, element: &element{pos: cmp.Or(m.port(a.name).pos, t.tree.Pos)}, id: t.tree.Name}
		s.store(a, formOfModel(m.port(a.name)), treeKey{t.tree.Name, a.name}, func(v bt.Value) { values[a.name] = v })
	}
	return values
}

// withDefaults puts steps before a main tree's root that fill the keys which the host has not set. BehaviorTree.CPP
// reads a tree's model only where it is a subtree.
func withDefaults(root *element, defaults []attribute) *element {
	if len(defaults) == 0 {
		return root
	}
	steps := tag("Sequence")
	for _, a := range defaults {
		// With a key in braces, BehaviorTree.CPP would make the key here, before the ports that give it a type.
		steps.children = append(steps.children, tag("Fallback",
			tag("WasEntryUpdated").with("entry", a.name), tag("SetBlackboard").with("output_key", a.name).with("value", a.text)))
	}
	return tag("Sequence", tag("RunOnce", steps).with("then_skip", "false"), root)
}

// withoutDefaults undoes [withDefaults], if that is what made the root.
func withoutDefaults(root *element) (*element, []attribute) {
	if len(root.children) != 2 || len(root.children[0].children) != 1 {
		return root, nil
	}
	var defaults []attribute
	for _, step := range root.children[0].children[0].children {
		if len(step.children) == 2 {
			a := attribute{step.children[1].attr("output_key"), step.children[1].attr("value")}
			if _, isKey := keyOf(a.name, a.text); validPort(a.name) && !isKey {
				defaults = append(defaults, a)
			}
		}
	}
	if len(defaults) == 0 || !withDefaults(root.children[1], defaults).same(root) {
		return root, nil
	}
	return root.children[1], defaults
}
