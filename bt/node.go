package bt

import (
	"maps"
	"path/filepath"
	"runtime"
)

// Definition describes a tree. Go, Lua and XML all produce one, and a [Library] compiles it.
type Definition struct {
	Name string
	Root Element
	// Blackboard holds defaults, of which each agent gets its own deep copy.
	Blackboard map[string]Value
	// OnAction is told of the leaves in this tree, and in those of its subtrees that have no hook of their own.
	OnAction ActionHook
	// On holds handlers, by the names of events. They are called as a tick starts, once for each event and in order: in
	// every tick for the agent's own tree, and while it is running for a subtree.
	On  map[string]Handler
	Pos Pos
}

// ActionHook is called as a leaf that has details starts, except for a leaf that also started and ended in the tick
// before.
type ActionHook func(r Run, name string, details Value)

// Node describes one node. It is plain data: one Node may stand in several places, and each use has its own state.
type Node struct {
	// Kind is a name in the catalogue, or "leaf".
	Kind string
	// Name is a label.
	Name string
	// Leaf is the code of a leaf, or the score of an option. If a leaf has none, Ref names it in the [Library].
	Leaf *Leaf
	Ref  string
	// Options holds the kind's options or the leaf's parameters, and "interruptible", "timeout" and "details".
	Options map[string]Value
	// TimeoutIsParam makes a leaf's "timeout" an ordinary parameter rather than a time limit, as it also is when the
	// leaf declares it.
	TimeoutIsParam bool
	// PrivateDefaults makes a subtree's defaults fill only the keys that are private to this use.
	PrivateDefaults bool
	Children        []*Node
	Pos             Pos
}

// Element is a *Node, or a *Leaf used without parameters.
type Element interface{ Node() *Node }

// From stands for a blackboard key's value. A node's number option or value reads it when the node starts;
// as a leaf's parameter it is a port, which the leaf reads and writes.
type From string

// Node returns n.
func (n *Node) Node() *Node { return n }

// With returns a copy of n with that option or parameter, converted by [ValueOf].
func (n *Node) With(option string, value any) *Node {
	c := *n
	c.Options = map[string]Value{}
	maps.Copy(c.Options, n.Options)
	c.Options[option] = ValueOf(value)
	return &c
}

// Label returns the node's Name, or if it has none, that of its subtree, its case or its transition. It may be empty.
func (n *Node) Label() string {
	if name := namers[n.Kind]; name != nil && n.Name == "" {
		return name(n)
	}
	return n.Name
}

// Named returns a copy of n with a label. Labels show in errors and traces, and keep nodes apart across a reload.
func (n *Node) Named(label string) *Node {
	c := *n
	c.Name = label
	return &c
}

// Memory returns a copy of a sequence or selector that resumes its running child.
func (n *Node) Memory() *Node { return n.With("memory", true) }

// Uninterruptible returns a copy of n that nothing displaces while it runs.
func (n *Node) Uninterruptible() *Node { return n.With("interruptible", false) }

// New describes a node of any kind, a host's own included.
func New(kind string, children ...Element) *Node {
	return &Node{Kind: kind, Children: each(children, nodeOf), Pos: caller()}
}

func nodeOf(e Element) *Node {
	if e == nil {
		return nil
	}
	return e.Node()
}

// caller returns the nearest position outside this package's own files.
func caller() Pos {
	var pcs [12]uintptr
	frames := runtime.CallersFrames(pcs[:runtime.Callers(1, pcs[:])])
	self, more := frames.Next()
	for more {
		var f runtime.Frame
		f, more = frames.Next()
		if test, _ := filepath.Match("*_test.go", filepath.Base(f.File)); test || filepath.Dir(f.File) != filepath.Dir(self.File) {
			return Pos{filepath.Base(f.File), f.Line}
		}
	}
	return Pos{}
}
