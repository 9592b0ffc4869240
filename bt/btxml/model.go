package btxml

import (
	"slices"
	"strings"
)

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

// read adds the entries that are not there yet, and returns their keys.
func (m models) read(list *element) (added []modelKey) {
	for _, entry := range list.children {
		key := modelKey{entry.attr("ID"), entry.tag == "SubTree"}
		if m[key] != nil {
			continue
		}
		m[key], added = &model{byName: map[string]*element{}}, append(added, key)
		for _, port := range entry.children {
			if name := port.attr("name"); strings.HasSuffix(port.tag, "_port") && name != "" && name[0] != '_' {
				m[key].ports, m[key].byName[name] = append(m[key].ports, port), port
			}
		}
	}
	return added
}

// port returns the element that declares a port, or an empty one.
func (m *model) port(name string) *element {
	if port := m.byName[name]; port != nil {
		return port
	}
	return &element{}
}

// model returns a file's own model of a node, or else the nearest file's, or else an empty one.
func (l *loader) model(f *file, key modelKey) *model {
	if f.models[key] == nil {
		f.models[key] = &model{}
		if found := f.nearest(l.modelFiles[key]); len(found) > 0 {
			f.models[key] = found[0].models[key]
		}
	}
	return f.models[key]
}

// treeModel returns the model that a file has for a tree in home, which is nil for a tree of the library. Where trees
// share an ID, a model counts only if its own file means that one by it.
func (l *loader) treeModel(f, home *file, id string) *model {
	key := modelKey{id, true}
	if len(l.treeFiles[id]) < 2 || home == nil || f == home && f.models[key] != nil {
		return l.model(f, key)
	}
	found := f.nearest(slices.DeleteFunc(slices.Clone(l.modelFiles[key]), func(other *file) bool {
		_, homes := l.resolve(other, id)
		return len(homes) != 1 || homes[0] != home
	}))
	if len(found) == 0 {
		return &model{}
	}
	return found[0].models[key]
}
