package script

import (
	"fmt"
	"maps"
	"slices"

	"github.com/yuin/gopher-lua/ast"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/leaf"
	"github.com/btlua/btlua/luabridge/internal/lua"
	"github.com/btlua/btlua/luabridge/internal/lua/syntax"
)

const (
	leafKind = "leaf"
	// What a file's budget pays for a node, for each of its children and options, for a table or a function among
	// those, for a leaf or a tree, and for a problem.
	nodeCost       = 16
	childCost      = 4
	holdCost       = 24
	definitionCost = 200
	problemCost    = 1000
)

// describer turns one call of a constructor into a description. It reports what is wrong with the Lua and goes on;
// what is wrong with the description is for the validator.
type describer struct {
	*Program
	lua.Call
	pos bt.Pos
	// source is the expression that is being described, if it is known.
	source ast.Expr
	owner  owner
}

func (p *Program) describing(c lua.Call) *describer {
	if p.loaded && (!p.Open || c.Run.Agent() != nil) {
		lua.Raisef(NodeHint, "nodes, leaves and trees can only be made while scripts load")
	}
	c.Charge(nodeCost + p.surcharge())
	d := &describer{Program: p, Call: c}
	d.pos = c.Where()
	return d
}

// NodeHint says what to do in place of making a node inside a leaf.
const NodeHint = "a leaf cannot run a node: put it in the tree, call a plain function that both leaves share, or pause a task with run:sleep"

// surcharge ends an endless file sooner. Nodes are cheap so that the largest tree fits a budget, but only until it does.
func (p *Program) surcharge() int {
	if len(p.Nodes) > bt.MaxNodes {
		return 4 * nodeCost
	}
	return 0
}

func (p *Program) constructor(describe func(*describer) lua.Object) func(lua.Call) lua.Value {
	return func(c lua.Call) lua.Value { return bt.Object(describe(p.describing(c))) }
}

func (d *describer) fail(code, hint, format string, args ...any) {
	d.Charge(problemCost)
	d.report(&bt.Diagnostic{Pos: d.pos, Code: code, Message: fmt.Sprintf(format, args...), Hint: hint})
}

// at returns the describer for something that is written on a line of its own.
func (d *describer) at(e ast.Expr) *describer {
	moved := *d
	if moved.source = e; e != nil {
		moved.pos.Line = e.Line()
	}
	return &moved
}

// written is a table argument, and how it was written if it was written in the call. Only the source can tell that
// a table ends in nil, or has a field that is nil.
type written struct {
	*lua.Table
	items  []ast.Expr
	fields map[string]ast.Expr
}

func writtenAs(t *lua.Table, source ast.Expr) written {
	w := written{Table: t, fields: map[string]ast.Expr{}}
	literal, _ := source.(*ast.TableExpr)
	if literal == nil {
		return w
	}
	for _, field := range literal.Fields {
		if name, ok := field.Key.(*ast.StringExpr); ok {
			w.fields[name.Value] = field.Value
		} else if field.Key == nil {
			w.items = append(w.items, field.Value)
		}
	}
	if last := len(w.items) - 1; last >= 0 && mayBeNothing(w.items[last]) {
		w.items = w.items[:last]
	}
	return w
}

// mayBeNothing reports whether e spreads a list, which may be empty.
func mayBeNothing(e ast.Expr) bool {
	if call, ok := e.(*ast.FuncCallExpr); ok && call.Func != nil {
		return syntax.Describe(call.Func) == "unpack" || syntax.Describe(call.Func) == "select"
	}
	_, spread := e.(*ast.Comma3Expr)
	return spread
}

// table returns the call's last argument, which must be a table and its n'th.
func (d *describer) table(n int, what string) (written, bool) {
	t, ok := d.Arg(n).Object().(*lua.Table)
	if !ok || d.Count != n {
		d.fail("bad-call", "write its contents in braces: "+what+" { … }", "%s takes one table", what)
		return written{}, false
	}
	var source ast.Expr
	if call := d.CallSite(); call != nil && len(call.Args) == n {
		source = call.Args[n-1]
	}
	return writtenAs(t, source), true
}

// split returns a table's list items, nil ones included, and calls field for each of its named fields.
func (d *describer) split(w written, what string, field func(d *describer, name string, v lua.Value)) []lua.Value {
	count := len(w.items)
	for key, value := range w.All() {
		d.Charge(childCost)
		if name, ok := key.Text(); ok {
			d.Charge(nodeCost)
			field(d.at(w.fields[name]), name, value)
		} else if i, ok := bt.As[int](key); ok && i >= 1 && i <= 2*bt.MaxNodes {
			count = max(count, i)
		} else {
			d.fail("unknown-option", "", "%s has no use for the key %v", what, key)
		}
	}
	d.Charge(count)
	items := make([]lua.Value, count)
	for i := range items {
		items[i] = w.Get(bt.Number(float64(i + 1)))
	}
	return items
}

func (d *describer) children(w written, items []lua.Value, parent string) []*bt.Node {
	d.Charge(d.surcharge() * len(items))
	var nodes []*bt.Node
	for i, item := range items {
		var source ast.Expr
		if i < len(w.items) {
			source = w.items[i]
		}
		nodes = append(nodes, d.child(item, source, func() string { return fmt.Sprintf("child %d of %s", i+1, parent) }))
	}
	return nodes
}

// child converts a value that must be a node.
func (d *describer) child(v lua.Value, source ast.Expr, what func() string) *bt.Node {
	d = d.at(source)
	if n := d.NodeOf(v, d.pos); n != nil {
		return n
	}
	subject := what()
	if _, literal := source.(*ast.NilExpr); source != nil && !literal {
		subject += ", `" + syntax.Describe(source) + "`,"
	}
	switch lua.Type(v) {
	case "nil":
		d.fail("nil-child", "look for a misspelt name, or one that is defined further down", "%s is nil", subject)
	case "function":
		d.fail("bad-child", `make it a leaf with bt.condition("name", fn) or bt.action("name", fn)`, "%s is a function", subject)
	case "table":
		d.fail("bad-child", "put a kind before the braces, such as bt.sequence, or spread a list with unpack", "%s is a plain table", subject)
	case "boolean":
		d.fail("bad-child", "in a tree, `not` is bt.inverter, `and` is bt.sequence, and a test of a key is bt.is", "%s is %v, not a node", subject, v)
	case "string":
		d.fail("bad-child", `write a label as name = "…", and a leaf by its name as bt.leaf "…"`, "%s is %v, not a node", subject, v)
	default:
		d.fail("bad-child", "options are given by name, as in seconds = 2", "%s is %v, not a node", subject, v)
	}
	return d.standIn().Node
}

// NodeOf returns the node that a Lua value stands for when it is used at pos, or nil.
func (p *Program) NodeOf(v lua.Value, pos bt.Pos) *bt.Node {
	switch v := v.Object().(type) {
	case Tree:
		return &bt.Node{Kind: "subtree", Options: map[string]bt.Value{"tree": bt.String(v.Name)}, Pos: pos}
	case Element:
		if !v.bare {
			return v.Node
		}
		placed := *v.Node
		placed.Pos = pos
		p.Nodes = append(p.Nodes, &placed)
		return &placed
	}
	return nil
}

// node describes base with the options and children of this call.
func (d *describer) node(base Element) Element {
	if !base.bare && base.Node.Kind != leafKind {
		d.fail("bad-call", "look for a missing comma before this", "%v is called again", base)
		return d.standIn()
	}
	n := *base.Node
	n.Pos, n.Options, d.owner = d.pos, map[string]bt.Value{}, owner{node: &n}
	d.Charge(2 * childCost * len(base.Node.Options))
	maps.Copy(n.Options, base.Node.Options)
	if d.Count > 0 {
		w, ok := d.table(1, base.Name())
		if !ok {
			return d.standIn()
		}
		sound := true
		fields, parts := partsOf(n.Kind)
		items := d.split(w, base.Name(), func(d *describer, name string, v lua.Value) {
			sound = (slices.Contains(fields, name) || d.option(&n, name, v)) && sound
		})
		if kind := d.Library.Kind(n.Kind); len(items) > 0 && (kind == nil || kind.MaxChildren == 0 || parts != nil) {
			d.fail("child-count", "write name = value; or look for a missing comma before the brace",
				"%s takes only named fields, but is given %v", base.Name(), items[0])
			return d.standIn()
		}
		if n.Children = d.children(w, items, base.Name()); parts != nil {
			sound = parts(d, &n, w) && sound
		}
		// The validator would only say again what has been said.
		if !sound || n.Kind == "utility" && slices.Contains(n.Children, d.placeholder) {
			return d.standIn()
		}
	}
	d.Nodes = append(d.Nodes, &n)
	return Element{program: d.Program, Node: &n}
}

// option gives n an option, unless the value is one whose error has been reported.
func (d *describer) option(n *bt.Node, name string, v lua.Value) (sound bool) {
	element, _ := v.Object().(Element)
	label, isText := v.Text()
	score, isFunction := v.Object().(*lua.Function)
	tree, isTree := v.Object().(Tree)
	switch {
	case name == "name" && isText:
		n.Name = label
	case name == "name":
		d.fail("bad-option", "", "a node's name must be a string, not %v", v)
	case element.faulty:
		return false
	case n.Kind == "subtree" && name == "tree" && isTree:
		n.Options[name] = bt.String(tree.Name)
	case n.Kind == "option" && name == "score":
		if isFunction {
			d.hold(v, "option.score")
			n.Leaf = &bt.Leaf{Name: "score", Bind: d.Binder.BindScore(score), Pos: d.pos}
			d.Code[n.Leaf] = leaf.Code{Name: "score", Tick: score}
		}
	case isFunction && d.typed(n.Kind, name):
		d.fail("bad-option", `for a value that changes, keep it on the blackboard and write bt.from "key"`,
			"option %q of %s cannot be a function", name, n.Kind)
		return false
	default:
		d.refuseReserved(n.Kind, name, v)
		n.Options[name] = d.hold(v, Element{Node: n}.Name()+"."+name)
	}
	return true
}

// typed reports whether a kind has an option of that name which takes only some values.
func (d *describer) typed(kind, option string) bool {
	k := d.Library.Kind(kind)
	return k != nil && slices.ContainsFunc(k.Options, func(p bt.Param) bool { return p.Name == option && p.Type != bt.AnyType })
}
