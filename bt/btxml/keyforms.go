package btxml

import (
	"cmp"
	"strings"

	"github.com/btlua/btlua/bt"
)

// treeKey is a blackboard key as one tree names it.
type treeKey struct{ tree, key string }

// keyLiteral is text that is written to a key. It has no type of its own: the ports that read the key give it one.
type keyLiteral struct {
	site *site
	attribute
	to   treeKey
	into map[string]bt.Value
}

// store reads a port whose value goes to a key, and puts it in the map. Without a form, it is read again once all
// trees are known.
func (s *site) store(a attribute, f form, to treeKey, into map[string]bt.Value) {
	if _, isKey := keyOf(a.name, a.text); isKey || f != (form{}) {
		into[a.name] = s.value(a, f)
		return
	}
	into[a.name], _ = f.parse(a.text)
	s.literals = append(s.literals, keyLiteral{s, a, to, into})
}

func (l *loader) typeLiterals() {
	forms := newKeyForms(l.vocabulary, l.definition)
	forms.portForm = func(n *bt.Node, port string) form {
		if f := l.byName[n.Pos.File]; f != nil {
			return formOfModel(l.model(f, modelKey{id: n.Ref}).port(port))
		}
		return form{}
	}
	for _, k := range l.literals {
		f := forms.of(k.to)
		if forms.merged > maxPorts {
			l.failPorts(k.site.pos.File)
			return
		}
		if v, ok := f.parse(k.text); ok {
			k.into[k.name] = v
		} else if !l.sketching {
			k.site.misfit(k.attribute, f.wanted()+" for the port that reads it")
		}
	}
}

// keyForms finds the form in which a tree's nodes, and those of its subtrees, read each key.
type keyForms struct {
	*vocabulary
	definition func(name string) *bt.Definition
	// portForm, if set, gives the form of a leaf's port that the leaf does not declare.
	portForm func(n *bt.Node, port string) form
	byTree   map[string]readers
	// merged counts the keys that subtrees have passed up.
	merged int
}

// readers holds the form in which each key is read, or the zero form where its readers disagree.
type readers map[string]form

func (r readers) add(key string, f form) {
	f.whole = false
	if earlier, seen := r[key]; seen && earlier != f {
		r[key] = form{}
	} else {
		r[key] = f
	}
}

func newKeyForms(v *vocabulary, definition func(string) *bt.Definition) *keyForms {
	return &keyForms{vocabulary: v, definition: definition, byTree: map[string]readers{}}
}

func (k *keyForms) of(at treeKey) form { return k.tree(at.tree, 0)[at.key] }

func (k *keyForms) tree(name string, depth int) readers {
	found, done := k.byTree[name]
	if def := k.definition(name); !done && def != nil && def.Root != nil {
		found = readers{}
		k.byTree[name] = found
		w := keyWalk{k, found, map[*bt.Node]bool{}}
		w.visit(def.Root.Node(), depth)
	}
	return found
}

// keyWalk gives up on a tree that is too deep or too large, which is then refused.
type keyWalk struct {
	*keyForms
	found   readers
	visited map[*bt.Node]bool
}

func (w *keyWalk) visit(n *bt.Node, depth int) {
	if n == nil || w.visited[n] || depth > bt.MaxDepth || w.merged > maxPorts {
		return
	}
	w.visited[n] = true
	params := w.params(n.Ref)
	if kind := w.library.Kind(n.Kind); kind != nil {
		params = kind.Options
	} else if n.Leaf != nil {
		params = n.Leaf.Params
	}
	for name, value := range n.Options {
		key, isKey := value.From()
		f := cmp.Or(formOf(paramNamed(params, name)), formOf(paramNamed(commonParams(), name)))
		if f == (form{}) && isKey && w.portForm != nil {
			f = w.portForm(n, name)
		}
		if isKey && f != (form{}) {
			w.found.add(key, f)
		}
	}
	switch n.Kind {
	case "for_each":
		list, _ := n.Options["list"].Text()
		w.found.add(list, form{list: true})
	case "subtree":
		w.merge(n, depth)
	}
	for _, child := range n.Children {
		w.visit(child, depth+1)
	}
}

// merge adds what a subtree reads of this tree's keys.
func (w *keyWalk) merge(n *bt.Node, depth int) {
	name, _ := n.Options["tree"].Text()
	prefix, _ := n.Options["private_prefix"].Text()
	entry := func(option, key string) bt.Value {
		if table, ok := n.Options[option].Table(); ok {
			return table.Get(bt.String(key))
		}
		return bt.Value{}
	}
	for key, f := range w.tree(name, depth+1) {
		private := n.Options["isolated"].Truthy() || prefix != "" && strings.HasPrefix(key, prefix) || !entry("values", key).IsNil()
		if outer, aliased := entry("keys", key).Text(); aliased {
			w.found.add(outer, f)
		} else if !private {
			w.found.add(key, f)
		}
		w.merged++
	}
}
