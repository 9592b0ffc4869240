package bt

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/btlua/btlua/internal/suggest"
)

// Limits on a tree, once its subtrees are expanded.
const (
	MaxDepth = 200
	MaxNodes = 100_000
)

// Library holds what trees refer to by name, and compiles them. It is not safe for concurrent use.
type Library struct {
	// OnAction is the host's hook. It is told of the leaves of every tree, after the tree's own hook.
	OnAction ActionHook
	// Substitute, if set, picks the leaf for every use of a name. It gets the leaf that would be used, or nil if there
	// is none, and returns that or another.
	Substitute func(name string, leaf *Leaf) *Leaf
	// Copy, if set, takes the place of [Value.Clone] for what built-in nodes copy during a tick, and Charge is called
	// before for_each copies a list of that many items. With them a host can make nodes pay for their work. Either may
	// end the tick with [Run.Abort], or by panicking with a *[Diagnostic].
	Copy   func(r Run, v Value) Value
	Charge func(r Run, items int)
	// Types converts the parameters of leaves made by [ActionOf] and [ConditionOf].
	Types Types

	kinds  []*Kind
	byName map[string]*Kind
	roles  [3]*Kind
	leaves map[string][]*Leaf
	trees  map[string]*Definition
	// roots holds one description for each definition whose Root is a bare leaf.
	roots map[*Definition]*Node
	// base is the library that this one extends, or nil.
	base *Library
	// compiling is held while a tree is compiled or grows. Extensions share it, as they share leaves.
	compiling *sync.Mutex
}

// NewLibrary returns a library that has the built-in kinds.
func NewLibrary() *Library {
	l := &Library{
		kinds: Catalogue(), byName: map[string]*Kind{}, leaves: map[string][]*Leaf{}, trees: map[string]*Definition{},
		roles: [...]*Kind{roleKind(ActionRole), roleKind(ConditionRole), roleKind(TaskRole)}, roots: map[*Definition]*Node{},
		compiling: &sync.Mutex{},
	}
	for _, k := range l.kinds {
		l.byName[k.Name] = k
	}
	return l
}

// Extend returns a library for additions that l never sees. It looks a name up in l first, and lists only its own
// leaves and trees.
func (l *Library) Extend() *Library {
	return &Library{
		OnAction: l.OnAction, Substitute: l.Substitute, Copy: l.Copy, Charge: l.Charge, Types: l.Types,
		kinds: l.Kinds(), byName: maps.Clone(l.byName), roles: l.roles,
		leaves: map[string][]*Leaf{}, trees: map[string]*Definition{}, roots: map[*Definition]*Node{}, base: l, compiling: l.compiling,
	}
}

// lookUp finds a name in one of the tables of l, or of what it extends.
func lookUp[V any](l *Library, table func(*Library) map[string]V, name string) (found V) {
	for ; l != nil; l = l.base {
		if v, ok := table(l)[name]; ok {
			found = v
		}
	}
	return found
}

// namesIn lists what lookUp can find.
func namesIn[V any](l *Library, table func(*Library) map[string]V) (names []string) {
	for ; l != nil; l = l.base {
		names = slices.AppendSeq(names, maps.Keys(table(l)))
	}
	return names
}

func treesOf(l *Library) map[string]*Definition { return l.trees }
func leavesOf(l *Library) map[string][]*Leaf    { return l.leaves }

// Compile compiles a tree that refers to nothing by name. Its error is a [Diagnostics].
func Compile(root Element) (*Tree, error) {
	return NewLibrary().Compile(&Definition{Name: "tree", Root: root})
}

// AddKind adds a host's own composite or decorator.
func (l *Library) AddKind(k *Kind) error {
	taken := func(role *Kind) bool { return role.Name == k.Name }
	switch {
	case l.byName[k.Name] != nil || k.Name == leafKind || k.Name == "" || slices.ContainsFunc(l.roles[:], taken):
		return fmt.Errorf("the name %q is not free for a kind of node", k.Name)
	case k.Tick == nil:
		return fmt.Errorf("the kind %q has no Tick", k.Name)
	case k.MinChildren > k.MaxChildren:
		return fmt.Errorf("the kind %q has MinChildren above MaxChildren", k.Name)
	}
	own := *k
	own.run = tickCustom
	l.kinds, l.byName[k.Name] = append(l.kinds, &own), &own
	return nil
}

// AddLeaves makes leaves available by name. A name must be unique only if a tree looks it up.
func (l *Library) AddLeaves(leaves ...*Leaf) {
	for _, leaf := range leaves {
		l.leaves[leaf.Name] = append(l.leaves[leaf.Name], leaf)
	}
}

// AddTree makes a tree available to subtree nodes. Names are unique.
func (l *Library) AddTree(def *Definition) error {
	if first := lookUp(l, treesOf, def.Name); first != nil {
		return &Diagnostic{
			Pos: def.Pos, Code: "duplicate-tree", Message: fmt.Sprintf("there is already a tree named %q", def.Name),
			Hint: fmt.Sprintf("the first is at %v", first.Pos),
		}
	}
	l.trees[def.Name] = def
	return nil
}

// Kinds returns the built-in kinds, and then the host's.
func (l *Library) Kinds() []*Kind { return slices.Clone(l.kinds) }

// Kind returns the kind of that name, or nil.
func (l *Library) Kind(name string) *Kind { return l.byName[name] }

// Leaves returns the leaves that were added, by name.
func (l *Library) Leaves() []*Leaf {
	var all []*Leaf
	for _, name := range slices.Sorted(maps.Keys(l.leaves)) {
		all = append(all, l.leaves[name]...)
	}
	return all
}

// Definitions returns the trees that were added, by name.
func (l *Library) Definitions() []*Definition {
	return slices.SortedFunc(maps.Values(l.trees), func(a, b *Definition) int { return cmp.Compare(a.Name, b.Name) })
}

// Definition returns the tree of that name, or an error that suggests the nearest.
func (l *Library) Definition(name string) (*Definition, error) {
	if def := lookUp(l, treesOf, name); def != nil {
		return def, nil
	}
	names := namesIn(l, treesOf)
	hint := suggest.Hint(name, names, "")
	// Files that each have a tree of one name call theirs "file:name".
	if shared := slices.DeleteFunc(names, func(n string) bool { return !strings.HasSuffix(n, ":"+name) }); len(shared) > 0 {
		slices.Sort(shared)
		hint = "several files have one; write " + strings.Join(each(shared[:min(len(shared), 3)], strconv.Quote), " or ")
	}
	return nil, &Diagnostic{Code: "unknown-tree", Message: fmt.Sprintf("there is no tree named %q", name), Hint: hint}
}

func (l *Library) root(def *Definition) *Node {
	if n, ok := def.Root.(*Node); ok {
		return n
	}
	if l.roots[def] == nil {
		l.roots[def] = nodeOf(def.Root)
	}
	return l.roots[def]
}

// leaf resolves the code of a leaf node.
func (l *Library) leaf(n *Node) (*Leaf, *Diagnostic) {
	leaf, name := n.Leaf, n.Ref
	found := lookUp(l, leavesOf, name)
	if leaf != nil {
		name = leaf.Name
	} else if len(found) == 1 {
		leaf = found[0]
	} else if len(found) > 1 {
		return nil, &Diagnostic{
			Code: "ambiguous-leaf", Message: fmt.Sprintf("more than one leaf is named %q", name),
			Hint: fmt.Sprintf("they are at %v and %v: rename one", found[0].Pos, found[1].Pos),
		}
	}
	if l.Substitute != nil {
		leaf = l.Substitute(name, leaf)
	}
	if leaf == nil {
		return nil, &Diagnostic{
			Code: "unknown-leaf", Message: fmt.Sprintf("there is no leaf named %q", name),
			Hint: suggest.Hint(name, namesIn(l, leavesOf), "define it in a script, or register it from Go"),
		}
	}
	return leaf, nil
}
