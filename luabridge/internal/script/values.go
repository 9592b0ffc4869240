package script

import (
	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/proxy"
)

// Element is a node, a leaf or a kind of node, as a Lua value.
type Element struct {
	proxy.Opaque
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

// Describe is for bt.Value.
func (e Element) Describe() string { return e.String() }

// Index implements sandbox.Object.
func (e Element) Index(_ *lua.LState, key lua.LValue) lua.LValue {
	if key != lua.LString("name") {
		proxy.Raisef("", "%v has no field %v", e, proxy.FromLua(key))
	}
	return lua.LString(e.Name())
}

// SetIndex implements sandbox.Object.
func (e Element) SetIndex(*lua.LState, lua.LValue, lua.LValue) {
	proxy.Raisef("give its options when you make it", "cannot change %v", e)
}

// Call implements sandbox.Callable: it gives a kind its options and children, or a leaf its parameters.
func (e Element) Call(L *lua.LState) int {
	L.Remove(1)
	if !e.faulty {
		e = e.program.describing(L).node(e)
	}
	L.Push(e)
	return 1
}

// Tree is what bt.tree returns.
type Tree struct {
	proxy.Opaque
	Name string
}

func (t Tree) String() string { return "the tree " + t.Name }

// Describe is for bt.Value.
func (t Tree) Describe() string { return t.String() }

// Index implements sandbox.Object.
func (t Tree) Index(_ *lua.LState, key lua.LValue) lua.LValue {
	if key != lua.LString("name") {
		proxy.Raisef("", "%v has no field %v", t, proxy.FromLua(key))
	}
	return lua.LString(t.Name)
}

// SetIndex implements sandbox.Object.
func (t Tree) SetIndex(*lua.LState, lua.LValue, lua.LValue) { proxy.Raisef("", "cannot change %v", t) }

// fromKey is what bt.from returns.
type fromKey struct {
	proxy.Opaque
	key bt.From
}

func (f fromKey) String() string  { return "bt." + f.Value().String() }
func (f fromKey) Value() bt.Value { return bt.Object(f.key) }

// paramType is bt.key, bt.number and their kin.
type paramType struct {
	proxy.Opaque
	of bt.Type
}

func (t paramType) String() string   { return "bt." + t.of.String() }
func (t paramType) Describe() string { return t.String() }
