package survey

import (
	"slices"

	"github.com/yuin/gopher-lua/ast"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/definitions"
	"github.com/btlua/btlua/luabridge/internal/leaf"
	"github.com/btlua/btlua/luabridge/internal/lua"
	"github.com/btlua/btlua/luabridge/internal/lua/syntax"
)

// StateHint says what to do in place of a write to what is frozen.
const StateHint = "keep what changes in the blackboard, or in `run`; bt.copy(t) gives a copy that can be changed"

func describe(e *syntax.Expr) string {
	source, _ := e.Source.(ast.Expr)
	return syntax.Describe(source)
}

func (w *walker) list(exprs []*syntax.Expr) []value {
	values := make([]value, len(exprs))
	for i, e := range exprs {
		values[i] = w.expr(e)
	}
	return values
}

func (w *walker) expr(e *syntax.Expr) value {
	if e == nil {
		return value{}
	}
	switch e.Op {
	case syntax.Constant:
		return w.constant(e.Value)
	case syntax.Variable:
		return w.variable(e.Var)
	case syntax.Global:
		return w.global(e)
	case syntax.Index:
		return w.index(e, w.expr(e.X), w.expr(e.Y))
	case syntax.Call:
		return w.call(e)
	case syntax.Closure:
		w.function(e.Func, nil)
	case syntax.Table:
		w.list(e.Keys)
		w.list(e.List)
	case syntax.And, syntax.Or:
		return w.logical(e)
	case syntax.Not:
		may := w.test(w.expr(e.X)).results()
		return boolean(may&falsy != 0, may&^falsy != 0)
	case syntax.Equal, syntax.Unequal:
		return w.compare(e, w.expr(e.X), w.expr(e.Y))
	case syntax.Less, syntax.AtMost, syntax.Greater, syntax.AtLeast:
		w.operands(e.X, e.Y)
		return boolean(true, true)
	case syntax.Length:
		w.escape(w.operand(w.expr(e.X)))
	case syntax.Charged, syntax.Reference:
		return w.expr(e.X)
	case syntax.Let:
		w.declare(e.Var, w.expr(e.X))
		return w.expr(e.Y)
	default:
		w.operands(e.X, e.Y)
		w.operands(e.List...)
	}
	return value{}
}

func (w *walker) operands(exprs ...*syntax.Expr) {
	for _, e := range exprs {
		w.operand(w.expr(e))
	}
}

// test is for a value of which only the truth matters.
func (w *walker) test(v value) value {
	w.allowNil(v)
	w.usedAsValue(v)
	return v
}

// escape is for a value that goes where it is not followed, and so may be used as a list.
func (w *walker) escape(v value) value {
	if v.kind != held {
		return v
	}
	w.Lists[v.name] = true
	return value{}
}

func boolean(mayBeTrue, mayBeFalse bool) (v value) {
	if mayBeTrue {
		v.may |= Success
	}
	if mayBeFalse {
		v.may |= False
	}
	return v
}

func (w *walker) compare(e *syntax.Expr, a, b value) value {
	w.comparedWith(e.X, a, b)
	w.comparedWith(e.Y, b, a)
	// A number among the constants is a setting, and the code for its other values is no mistake.
	if kind := lua.Type(b.value()); a.kind == constant && b.kind == constant && kind != "table" && kind != "number" {
		holds := a.lua == b.lua == (e.Op == syntax.Equal)
		return boolean(holds, !holds)
	}
	return boolean(true, true)
}

func (w *walker) logical(e *syntax.Expr) value {
	if e.X.Source == e.Y.Source { // the resolver's way to find an assignment's target again after a pause
		return w.expr(e.Y)
	}
	decisive, left := falsy, w.expr(e.X)
	if e.Op == syntax.Or {
		decisive = Anything &^ falsy
	}
	if w.allowNil(left); e.X.Op != syntax.And || e.Op == syntax.And { // `a and b or c` only chooses
		w.usedAsValue(left)
	}
	var right value
	if !w.enter(left.results()&^decisive != 0, func() { right = w.escape(w.expr(e.Y)) }) {
		return left
	}
	if e.Y.Op == syntax.Table || e.Y.Op == syntax.Charged && e.Y.X.Op == syntax.Table {
		w.escape(left)
	}
	if left.results()&decisive == 0 {
		return right
	}
	return value{may: left.results()&decisive | right.results(), from: right.from}
}

func (w *walker) variable(v *syntax.Var) value {
	if known, ok := w.vars[v]; ok {
		return known
	}
	if w.closure == nil {
		return w.captured[v]
	}
	i := slices.Index(w.closure.Source.Captures, v)
	if i < 0 {
		return value{}
	}
	known := w.constant(lua.Unbox(w.closure.Captured[i]))
	if _, isTable := known.lua.(*lua.Table); isTable && !v.Assigned && w.topLevel(v) {
		w.captured[v] = known
	}
	return known
}

// topLevel reports whether a variable is declared just once as its file runs.
func (w *walker) topLevel(v *syntax.Var) bool {
	_, isLocal := v.Declared.(*ast.LocalAssignStmt)
	return isLocal && v.Owner.Outer == nil && slices.Contains(w.chunk.Stmts, v.Declared)
}

func (w *walker) global(e *syntax.Expr) value {
	name, _ := e.Value.Text()
	v, sure := field(w.program.Env, e.Value)
	if v.IsNil() && sure && w.closure == nil && w.fn.Outer != nil {
		w.undefined = append(w.undefined, Mention{name, w.at(e)})
	}
	if _, hosts := w.program.Globals[name]; v.IsNil() || hosts && lua.Type(v) != "table" {
		return w.gameValue(name)
	}
	return w.constant(v)
}

func (w *walker) note(name string, access Access, pos bt.Pos) {
	if w.leaf.Params[name] == nil {
		w.leaf.Params[name] = map[Access]bt.Pos{}
	}
	if _, noted := w.leaf.Params[name][access]; !noted {
		w.leaf.Params[name][access] = pos
	}
}

// key records a read or a write of the blackboard.
func (w *walker) key(pos bt.Pos, key value, access Access) {
	switch name, named := key.text(); {
	case key.kind == param:
		w.note(key.name, access, pos)
	case named && access == ReadKey:
		w.Reads = append(w.Reads, Mention{name, pos})
	case named:
		w.Writes = append(w.Writes, Mention{name, pos})
	}
}

// index returns object[key], where e is an indexing or the call of a method.
func (w *walker) index(e *syntax.Expr, object, key value) value {
	name, named := key.text()
	pos := w.at(e)
	w.noteMember(e, w.operand(object))
	switch t, isTable := object.lua.(*lua.Table); {
	case object.kind == board && !leaf.Reserved(name):
		if w.key(pos, key, ReadKey); named {
			return value{kind: held, name: name}
		}
	case object.kind == held && !named:
		w.Lists[object.name] = true
	case object.kind == params && named:
		w.note(name, Read, pos)
		return value{kind: param, name: name}
	case object.kind == typed && key.kind == param && object.name == definitions.Actor:
		w.note(key.name, ActorName, pos)
	case named && w.isString(e.X, object):
		return w.stringMethod(e, key)
	case object.kind == typed && named && definitions.Item(object.name) == "":
		return w.member(e, object.name, name)
	case isTable && key.kind == constant && key.lua != nil:
		return w.entry(e, t, key)
	default:
		return w.item(object)
	}
	return value{}
}

// store deals with target = source, whose value is v.
func (w *walker) store(target, source *syntax.Expr, v value) {
	object, key, pos := w.expr(target.X), w.expr(target.Y), w.at(target)
	w.noteMember(target, object)
	switch name, named := key.text(); {
	case object.kind == board && leaf.Reserved(name), object.kind == run && leaf.RunMember(name):
		w.Fail(pos, "read-only", "choose another name", "`%s` is read-only", describe(target))
	case object.kind == board:
		w.key(pos, key, WriteKey)
		w.usedAsValue(v)
		w.handleKeys[name] = w.handleKeys[name] || v.kind == typed && w.declared.Describes(v.name)
	case object.kind == params && named:
		w.note(name, Assign, pos)
	case object.kind == typed && named:
		w.setMember(target, source, w.Member(pos, object.name, name), v)
	case object.kind == typed:
		w.index(target, object, key)
	case name == "__index" && source.Op == syntax.Variable && source.Var == target.X.Var: // the usual constructor
	case holds(lua.TableOf(object.value()), key, v):
	default:
		w.change(target.X, object)
	}
}

// holds reports whether a table is sure to have that value under that key, so that storing it changes nothing.
func holds(t *lua.Table, key, v value) bool {
	return t != nil && key.kind == constant && v.kind == constant && key.lua != nil && lua.RawEqual(t.Get(key.value()), v.value())
}

// change deals with a write into the table that e gives.
func (w *walker) change(e *syntax.Expr, object value) {
	switch t, isTable := object.lua.(*lua.Table); {
	case w.closure == nil:
	case object.kind == frozen || isTable && refusesWrites(t):
		w.Fail(w.at(e), "frozen-write", StateHint, "cannot change `%s`, which is frozen", describe(e))
	case object.kind == param || object.kind == inParam:
		w.note(object.name, Change, w.at(e))
	}
}
