package btxml

import (
	"cmp"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/bt/internal/editor"
)

// treeKey is a blackboard key as one tree names it.
type treeKey struct{ tree, key string }

// keyLiteral is text that is written to a key. It has no type of its own: the ports that read the key give it one.
type keyLiteral struct {
	site *site
	attribute
	to  treeKey
	put func(bt.Value)
}

// store reads a port whose value goes to a key, and puts it. Without a form, it is put again once all trees are known.
func (s *site) store(a attribute, f form, to treeKey, put func(bt.Value)) {
	if f != (form{}) && a.text != ownName {
		put(s.value(a, f))
		return
	}
	v, _ := form{}.Parse(a.text)
	put(v)
	s.literals = append(s.literals, keyLiteral{s, a, to, put})
}

func (l *loader) typeLiterals() {
	forms := newKeyForms(l.Vocabulary, l.definition)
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
		if v, ok := f.Parse(k.text); ok {
			k.put(v)
		} else if k.site.id != "SetBlackboard" && f.Omits(k.text) {
			k.put(bt.Value{})
		} else if !l.sketching {
			k.site.misfit(k.attribute, f.Wanted()+" for the port that reads it")
		}
	}
}

// keyForms finds the form in which a tree's nodes, and those of its subtrees, read each key.
type keyForms struct {
	*editor.Vocabulary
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
	f.Whole = false
	if earlier, seen := r[key]; seen && earlier != f {
		r[key] = form{}
	} else {
		r[key] = f
	}
}

func newKeyForms(v *editor.Vocabulary, definition func(string) *bt.Definition) *keyForms {
	return &keyForms{Vocabulary: v, definition: definition, byTree: map[string]readers{}}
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
	params := w.Params(n.Ref)
	if kind := w.Library.Kind(n.Kind); kind != nil {
		params = kind.Options
	} else if n.Leaf != nil {
		params = n.Leaf.Params
	}
	for name, value := range n.Options {
		key, isKey := value.From()
		f := editor.FormOf(editor.ParamNamed(params, name))
		if name == timeLimitParam.Name && !n.TimeoutIsParam {
			f = cmp.Or(f, editor.FormOf(timeLimitParam))
		}
		if f == (form{}) && isKey && w.portForm != nil {
			f = w.portForm(n, name)
		}
		if isKey && f != (form{}) && (n.Leaf == nil || !isOwn(n.Leaf)) {
			w.found.add(key, f)
		}
	}
	switch n.Kind {
	case "for_each":
		list, _ := n.Options["list"].Text()
		w.found.add(list, form{List: true})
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
	for key, f := range w.tree(name, depth+1) {
		if outer, shared := outerKey(n, key); shared {
			w.found.add(outer, f)
		}
		w.merged++
	}
}
