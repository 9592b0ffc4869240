package bt

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"unsafe"
)

// Tree is a compiled tree. It never changes, and any number of agents share it. If it has a [SubtreeFrom], an agent
// that needs a new subtree there moves to a copy that includes it; see [Tree.Origin].
type Tree struct {
	root *Use
	// neverRests trees have no node in which an agent could sleep.
	neverRests bool
	listeners  []listener
	grafts     []grafts

	nodes []*Use
	// shapes is all that a later version needs to know of this one: its nodes, and then its groups.
	shapes []shape
	// cells is the size of an agent's state. Cell 0 is always zero, and stands in for nodes that never run.
	cells  int
	groups map[string]int32

	keys     keyTable
	top      *scope
	scopes   map[int32]*scope
	defaults []keyDefault

	*lineage
}

// lineage is what a tree has in common with the copies that it grows into.
type lineage struct {
	def    *Definition
	first  *Tree
	latest atomic.Pointer[Tree]

	onAction ActionHook
	copy     func(Run, Value) Value
	charge   func(Run, int)
	types    Types
	// library is kept only by a tree that may grow.
	library *Library
	// compiler is set only while nodes are being bound.
	compiler *compiler
}

type keyDefault struct {
	key   Key
	value Value
}

// Name returns the tree's name.
func (t *Tree) Name() string { return t.def.Name }

// Definition returns what the tree was compiled from.
func (t *Tree) Definition() *Definition { return t.def }

// Nodes returns the tree's nodes, parents first, with subtrees expanded. The caller must not change the slice.
func (t *Tree) Nodes() []*Use { return t.nodes }

// Use is one use of a [Node]: a node of a compiled tree.
type Use struct {
	// What a tick needs comes first, to share a cache line.
	// tick is a leaf's Tick, as the pointer that a func is, so that workers can replace it.
	tick  unsafe.Pointer
	edges [2]edge
	// at is the first of the node's cells in an agent's state. It is not zero while the node runs.
	at    int32
	index int32
	// plain leaves have nothing but a Tick, and reactive composites always start from their first child. Inner nodes
	// are only edges in a flow, where first is the step that a node begins with; see flow.go.
	plain, reactive, inner bool
	first                  *Use
	children               []*Use
	run                    ticker
	// goOn is the status on which an ordered composite goes on to its next child.
	goOn Status
	// memory and onlySuccess are the options of those names; lockable says that something at or below the node is
	// uninterruptible, and commits that a leaf halts its rivals as it starts.
	memory, onlySuccess, uninterruptible, lockable, commits bool
	// needsEvent nodes fail, and do nothing else, in a tick with no events.
	needsEvent bool
	// manyCells says that there is more to clear than the first cell when the node ends.
	manyCells bool
	// periodic nodes have the option "every"; keeps says that something at or below the node may have kept state.
	periodic, keeps bool
	// socket is the kind's, and socketIndex the node's place in [Tree.grafts].
	socket      bool
	socketIndex int32

	// size counts the node's cells; mark is its cell in a marked parent, and kept the first kept cell of a built-in kind.
	size, mark, kept int32
	position         int32

	kind     *Kind
	settings []setting
	// entries holds a subtree's values, or a random composite's weights.
	entries []entry
	// defaults are those of a graft's trees; group names the group whose cell is the node's kept one.
	defaults []keyDefault
	group    string
	chart    *chart
	behavior Behavior
	details  Value
	bound    []boundKey

	lineage *lineage
	parent  *Use
	scope   *scope
	node    *Node
	leaf    *Leaf
	options map[string]Value
	subtree *Definition
	// host is the root of the innermost tree that has an action hook, and hook is that hook.
	host *Use
	hook ActionHook

	identity
	fingerprint uint32
	families    map[string]*family
}

// setting is a compiled option. A number from the blackboard is held in the cell latch from the node's start.
type setting struct {
	value Value
	span  Time
	key   Key
	from  bool
	latch int32
}

type entry struct {
	key Key
	setting
}

type boundKey struct {
	name string
	key  Key
}

// Index returns the node's place in [Tree.Nodes].
func (u *Use) Index() int { return int(u.index) }

// Tree returns the tree that the node belongs to, with the subtrees that a [SubtreeFrom] has added so far.
func (u *Use) Tree() *Tree { return u.lineage.latest.Load() }

// Parent returns the node above, or nil for the root.
func (u *Use) Parent() *Use { return u.parent }

// Children returns the nodes below. For a [SubtreeFrom], those are the subtrees that any agent has run there so far.
// The caller must not change the slice.
func (u *Use) Children() []*Use {
	if t := u.Tree(); u.socket && int(u.socketIndex) < len(t.grafts) {
		return t.below(u)
	}
	return u.children
}

// Node returns the description that the node was compiled from.
func (u *Use) Node() *Node { return u.node }

// Kind returns the name of the node's kind, or of its leaf's role.
func (u *Use) Kind() string { return u.kind.Name }

// Leaf returns the node's code, or nil if it is not a leaf.
func (u *Use) Leaf() *Leaf { return u.leaf }

// Remark returns the [Behavior.Remark] of a leaf or a score.
func (u *Use) Remark() string { return u.behavior.Remark }

// Resumable reports whether the node's code has a [Behavior.Resume].
func (u *Use) Resumable() bool { return u.behavior.Resume != nil }

// Uninterruptible reports whether the node, or any node above it, has interruptible = false.
func (u *Use) Uninterruptible() bool {
	return u.uninterruptible || u.parent != nil && u.parent.Uninterruptible()
}

// Timeout returns the time after which a leaf is halted, as seconds or a [From], or nil if it has no limit.
func (u *Use) Timeout() Value {
	switch {
	case u.leaf == nil:
		return Value{}
	case !timeoutIsParam(u.node, u.leaf):
		return u.options["timeout"]
	case u.leaf.Timeout != 0:
		return ValueOf(u.leaf.Timeout)
	}
	return Value{}
}

// Name returns the node's label, or else the name of its leaf, its subtree, its case or its transition.
// It may be empty.
func (u *Use) Name() string {
	if u.leaf != nil {
		return cmp.Or(u.node.Name, u.leaf.Name)
	}
	return u.node.Label()
}

// Option returns an option or a parameter, or its default.
func (u *Use) Option(name string) Value { return u.options[name] }

// Options returns the names of the node's options or parameters in order, with those that have defaults.
// It leaves out "interruptible", and a leaf's "details" and time limit, which [Use.Option] still gives.
func (u *Use) Options() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(u.options)), func(name string) bool {
		return name == interruptible.Name || u.leaf != nil && (name == "timeout" && !timeoutIsParam(u.node, u.leaf) || name == "details")
	})
}

// Title names the node in a few words: a leaf by its name, another by its kind and its label.
func (u *Use) Title() string {
	switch name := u.Name(); {
	case u.leaf != nil && name == u.leaf.Name:
		return name
	case u.leaf != nil:
		return fmt.Sprintf("%s %q", u.leaf.Name, name)
	case name == "":
		return u.kind.Name
	default:
		return fmt.Sprintf("%s %q", u.kind.Name, name)
	}
}

// Path names the node uniquely: the tree, then each title down to it, numbered where siblings share one.
func (u *Use) Path() string {
	var steps []string
	for n := u; n != nil; n = n.parent {
		step := n.Title()
		if len(n.peers) > 1 {
			step = fmt.Sprintf("%s #%d", step, n.ordinal+1)
		}
		steps = append(steps, step)
	}
	steps = append(steps, cmp.Or(u.lineage.def.Name, "tree"))
	slices.Reverse(steps)
	return strings.Join(steps, " > ")
}

// Key gives the blackboard key of that name, as this node sees it, a slot in every agent.
// It may be called only from [Leaf.Bind].
func (u *Use) Key(name string) Key {
	if u.lineage.compiler == nil {
		panic("bt: Use.Key called outside Leaf.Bind")
	}
	if i := slices.IndexFunc(u.bound, func(b boundKey) bool { return b.name == name }); i >= 0 {
		return u.bound[i].key
	}
	key := u.scope.intern(name)
	u.bound = append(u.bound, boundKey{name, key})
	return key
}

// Slot returns the key that a name has here, if any node or default of the tree has given it a slot. It may be called
// from any goroutine once the tree is compiled.
func (u *Use) Slot(name string) (Key, bool) {
	key, ok := u.scope.slotted[u.scope.resolve(name)]
	return key, ok
}

// Refuse reports that the tree cannot be compiled with this use of a leaf. It may be called only from [Leaf.Bind].
func (u *Use) Refuse(err error) {
	c := u.lineage.compiler
	c.problems = append(c.problems, &Diagnostic{Pos: u.node.Pos, Code: "bad-parameter", Message: err.Error(), Cause: err})
}
