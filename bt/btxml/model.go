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

// indexTreeModels gives each model of a subtree to the tree that its own file means by that ID.
func (l *loader) indexTreeModels() {
	l.treeModels = map[string][]*file{}
	for _, f := range l.files {
		for key := range f.models {
			if key.subtree {
				name, _ := l.resolve(f, key.id)
				l.treeModels[name] = append(l.treeModels[name], f)
			}
		}
	}
}

// treeModel is [loader.model] for the tree that has this name in the library and this ID in its file.
func (l *loader) treeModel(f *file, name, id string) *model {
	key := modelKey{id, true}
	if meant, _ := l.resolve(f, id); meant == name && f.models[key] != nil {
		return f.models[key]
	}
	if found := f.nearest(l.treeModels[name]); len(found) > 0 && found[0].models[key] != nil {
		return found[0].models[key]
	}
	return &model{}
}
