package btxml

import (
	"strings"

	"github.com/btlua/btlua/bt"
)

// privatePrefix begins the keys that _autoremap leaves private.
const privatePrefix = "_"

func subtree(s *site) *bt.Node {
	name := s.attr("ID")
	if name == "" {
		return s.refuse("missing-option", `write <SubTree ID="…"/>`, "SubTree has no ID")
	}
	if s.skipped[name] && s.passOver != bt.Success {
		return s.refuseSkip()
	}
	n, model := with(s.build("subtree"), "tree", name), s.model(s.file, modelKey{name, true})
	ports := s.ports
	if s.flag("_autoremap", false) {
		with(n, "private_prefix", privatePrefix)
	} else {
		with(n, "isolated", true)
		ports = append(s.unfilledPorts(model), ports...)
	}
	keys, values := map[string]string{}, map[string]bt.Value{}
	for _, a := range ports {
		switch _, isKey := keyOf(a.name, a.text); {
		case a.name == "interruptible" || strings.TrimSpace(a.text) == "":
		case isKey:
			keys[a.name], _ = s.value(a, form{}).From()
		default:
			s.store(a, formOfModel(model.port(a.name)), treeKey{name, a.name}, values)
		}
	}
	if len(keys) > 0 {
		with(n, "keys", keys)
	}
	if len(values) > 0 {
		with(n, "values", values)
	}
	return n
}

// unfilledPorts returns the model's defaults for the ports that a SubTree leaves out.
func (s *site) unfilledPorts(m *model) (defaults []attribute) {
	if s.modelPorts += len(m.ports); s.modelPorts > maxPorts {
		s.failPorts(s.pos.File)
		return nil
	}
	given := map[string]string{}
	for _, a := range s.ports {
		given[a.name] = a.text
	}
	for _, port := range m.ports {
		name := port.attr("name")
		text, written := given[name]
		switch otherwise, optional := port.lookup("default"); {
		case strings.TrimSpace(text) != "" || isTreeDefault(port):
		case optional:
			defaults = append(defaults, attribute{name, otherwise})
		case !written:
			s.refuse("missing-parameter", "give it here, or a default in the node model at "+port.pos.String(),
				"the subtree %q needs the port %q", s.attr("ID"), name)
		}
	}
	return defaults
}

func (l *loader) failPorts(file string) {
	l.fail(bt.Pos{File: file}, "too-large", "", "the uses of subtrees have more than %d ports in all", maxPorts)
}

// isTreeDefault reports whether a port in a subtree's model stands for a starting value of the tree's blackboard: the
// tree writes it as well as reads it, so it is set once and not at each start.
func isTreeDefault(port *element) bool {
	_, isKey := keyOf("", port.attr("default"))
	return port.tag == "inout_port" && !isKey && strings.TrimSpace(port.attr("default")) != ""
}

// defaults returns the starting values of the tree's blackboard.
func (t translator) defaults() map[string]bt.Value {
	values := map[string]bt.Value{}
	for _, port := range t.model(t.file, modelKey{t.tree.Name, true}).ports {
		if name := port.attr("name"); isTreeDefault(port) {
			s := &site{translator: t, element: port, id: t.tree.Name}
			s.store(attribute{name, port.attr("default")}, formOfModel(port), treeKey{t.tree.Name, name}, values)
		}
	}
	return values
}
