package script

import (
	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/lua"
)

// Element is a node, a leaf or a kind of node, as a Lua value.
type Element struct {
	Node *bt.Node

	program *Program
	// bare elements have no position of their own, and take that of their use. A faulty one stands in for a node whose
	// error has been reported.
	bare, faulty bool
}

func (p *Program) standIn() Element {
	return Element{program: p, Node: p.placeholder, faulty: true}
}

// Name returns the name of the leaf or of the kind.
func (e Element) Name() string {
	switch {
	case e.Node.Kind != leafKind:
		return e.Node.Kind
	case e.Node.Leaf != nil:
		return e.Node.Leaf.Name
	}
	return e.Node.Ref
}

func (e Element) String() string { return "the node " + e.Name() }

// Describe implements lua.Object.
func (e Element) Describe() string { return e.String() }

// Index implements lua.Object.
func (e Element) Index(_ *lua.Machine, key lua.Value) lua.Value {
	if !lua.IsString(key, "name") {
		lua.Raisef("", "%v has no field %v", e, key)
	}
	return bt.String(e.Name())
}

// SetIndex implements lua.Object.
func (e Element) SetIndex(*lua.Machine, lua.Value, lua.Value) {
	lua.Raisef("give its options when you make it", "cannot change %v", e)
}

// Call implements lua.Callable: it gives a kind its options and children, or a leaf its parameters.
func (e Element) Call(c lua.Call) lua.Value {
	if !e.faulty {
		e = e.program.describing(c).node(e)
	}
	return bt.Object(e)
}

// Tree is what bt.tree returns.
type Tree struct {
	Name string
}

func (t Tree) String() string { return "the tree " + t.Name }

// Describe implements lua.Object.
func (t Tree) Describe() string { return t.String() }

// Index implements lua.Object.
func (t Tree) Index(_ *lua.Machine, key lua.Value) lua.Value {
	if !lua.IsString(key, "name") {
		lua.Raisef("", "%v has no field %v", t, key)
	}
	return bt.String(t.Name)
}

// SetIndex implements lua.Object.
func (t Tree) SetIndex(*lua.Machine, lua.Value, lua.Value) { lua.Raisef("", "cannot change %v", t) }

// paramType is bt.key, bt.number and their kin.
type paramType struct{ of bt.Type }

func (t paramType) Describe() string { return "bt." + t.of.String() }

func (t paramType) Index(_ *lua.Machine, key lua.Value) lua.Value {
	lua.Raisef("", "%s has no field %v", t.Describe(), key)
	return lua.Value{}
}

func (t paramType) SetIndex(m *lua.Machine, key, _ lua.Value) { t.Index(m, key) }
