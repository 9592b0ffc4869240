package btxml

import (
	"fmt"
	"slices"
	"strings"

	"github.com/btlua/btlua/bt"
)

// privatePrefix begins the keys that _autoremap leaves private.
const privatePrefix = "_"

func subtree(s *site) *bt.Node {
	if s.flag("_autoremap", false) {
		return with(s.useTree(s.ports, nil), "private_prefix", privatePrefix)
	}
	return with(s.useTree(s.ports, s.unfilledPorts), "isolated", true)
}

// useTree describes a subtree node that shares the keys which are not among the ports. Defaults may add to those.
func (s *site) useTree(ports []attribute, defaults func(*model) []attribute) *bt.Node {
	n, id := s.build("subtree"), s.attr("ID")
	name, homes := s.resolve(s.file, id)
	switch {
	case id == "":
		s.refuse("missing-option", `write <SubTree ID="…"/>`, "SubTree has no ID")
	case len(homes) > 1 && s.LibraryTrees[id] == nil:
		s.refuse("ambiguous-tree", fmt.Sprintf("include the file that you mean, or write ID=%q", homes[0].name+":"+id),
			"both %s and %s have a tree %q", homes[0].name, homes[1].name, id)
	case len(homes) == 1:
		id = strings.TrimPrefix(id, homes[0].name+":")
		if n.PrivateDefaults = true; homes[0].skipped[id] && s.passOver != bt.Success {
			s.refuseSkip()
		}
	}
	model := s.treeModel(s.file, name, id)
	if defaults != nil {
		ports = slices.Concat(ports, defaults(model))
	}
	keys, values := map[string]string{}, map[string]bt.Value{}
	for _, a := range ports {
		f := formOfModel(model.port(a.name))
		switch _, isKey := keyOf(a.name, a.text); {
		case a.name == "interruptible":
		case isKey:
			keys[a.name], _ = s.value(a, form{}).From()
			with(n, "keys", keys)
		default:
			s.store(a, f, treeKey{name, a.name}, func(v bt.Value) {
				switch {
				case !v.IsNil():
					values[a.name] = v
				case defaults == nil: // an empty port that is not read as text must still hide the parent's key
					values[a.name] = bt.String("")
				default:
					delete(values, a.name)
				}
				if delete(n.Options, "values"); len(values) > 0 {
					with(n, "values", values)
				}
			})
		}
	}
	return with(n, "tree", name)
}

// outerKey returns what a key inside a subtree is called outside it, and false if it is private to the subtree.
func outerKey(subtree *bt.Node, key string) (string, bool) {
	entry := func(option string) bt.Value {
		if table, ok := subtree.Options[option].Table(); ok {
			return table.Get(bt.String(key))
		}
		return bt.Value{}
	}
	if outer, aliased := entry("keys").Text(); aliased {
		return outer, true
	}
	prefix, _ := subtree.Options["private_prefix"].Text()
	private := subtree.Options["isolated"].Truthy() || prefix != "" && strings.HasPrefix(key, prefix) || !entry("values").IsNil()
	return key, !private || strings.HasPrefix(key, "@")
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
		case written && !formOfModel(port).Omits(text), written && formOfModel(port) == form{}:
		case optional && strings.TrimSpace(otherwise) == "":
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
