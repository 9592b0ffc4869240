package btxml

import "strings"

// models holds the entries of TreeNodesModel elements.
type models map[modelKey]*model

// modelKey keeps a subtree apart from a node of the same ID.
type modelKey struct {
	id      string
	subtree bool
}

type model struct {
	ports  []*element
	byName map[string]*element
}

// read adds the entries that are not there yet.
func (m models) read(list *element) {
	for _, entry := range list.children {
		key := modelKey{entry.attr("ID"), entry.tag == "SubTree"}
		if m[key] != nil {
			continue
		}
		m[key] = &model{byName: map[string]*element{}}
		for _, port := range entry.children {
			if name := port.attr("name"); strings.HasSuffix(port.tag, "_port") && name != "" && name[0] != '_' {
				m[key].ports, m[key].byName[name] = append(m[key].ports, port), port
			}
		}
	}
}

// port returns the element that declares a port, or an empty one.
func (m *model) port(name string) *element {
	if port := m.byName[name]; port != nil {
		return port
	}
	return &element{}
}

// model returns a file's own model of a node, or else another file's, or else an empty one.
func (l *loader) model(f *file, key modelKey) *model {
	for _, m := range []models{f.models, l.models} {
		if m[key] != nil {
			return m[key]
		}
	}
	return &model{}
}
