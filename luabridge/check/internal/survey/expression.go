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

func (w *walker) list(exprs []ast.Expr) []value {
	values := make([]value, len(exprs))
	for i, e := range exprs {
		values[i] = w.expr(e)
	}
	return values
}

func (w *walker) expr(expr ast.Expr) value {
	switch e := expr.(type) {
	case *ast.NilExpr:
		return w.constant(lua.Value{})
	case *ast.TrueExpr:
		return w.constant(bt.Bool(true))
	case *ast.FalseExpr:
		return w.constant(bt.Bool(false))
	case *ast.StringExpr:
		return w.constant(bt.String(e.Value))
	case *ast.IdentExpr:
		return w.variable(e)
	case *ast.AttrGetExpr:
		return w.index(w.at(e.Key), w.expr(e.Object), w.expr(e.Key))
	case *ast.FuncCallExpr:
		result, _ := w.call(e)
		return result
	case *ast.FunctionExpr:
		w.function(e, e.ParList.Names, nil)
	case *ast.TableExpr:
		for _, f := range e.Fields {
			w.expr(f.Key)
			w.expr(f.Value)
		}
	case *ast.LogicalOpExpr:
		return w.logical(e)
	case *ast.RelationalOpExpr:
		return compare(w.expr(e.Lhs), e.Operator, w.expr(e.Rhs))
	case *ast.UnaryNotOpExpr:
		may := w.expr(e.Expr).results()
		return boolean(may&falsy != 0, may&^falsy != 0)
	case *ast.ArithmeticOpExpr:
		w.expr(e.Lhs)
		w.expr(e.Rhs)
	case *ast.StringConcatOpExpr:
		w.expr(e.Lhs)
		w.expr(e.Rhs)
	case *ast.UnaryMinusOpExpr:
		w.expr(e.Expr)
	case *ast.UnaryLenOpExpr:
		w.escape(w.expr(e.Expr))
	}
	return value{}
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

func compare(a value, operator string, b value) value {
	if a.kind == constant && b.kind == constant && (operator == "==" || operator == "~=") && lua.Type(b.value()) != "table" {
		holds := a.lua == b.lua == (operator == "==")
		return boolean(holds, !holds)
	}
	return boolean(true, true)
}

func (w *walker) logical(e *ast.LogicalOpExpr) value {
	decisive := falsy
	if e.Operator == "or" {
		decisive = Anything &^ falsy
	}
	left := w.expr(e.Lhs)
	if left.results()&^decisive == 0 && w.closure != nil {
		return left
	}
	right := w.escape(w.expr(e.Rhs))
	if _, orEmpty := e.Rhs.(*ast.TableExpr); orEmpty {
		w.escape(left)
	}
	if left.results()&decisive == 0 {
		return right
	}
	return value{may: left.results()&decisive | right.results()}
}

func (w *walker) variable(e *ast.IdentExpr) value {
	if v, ok := w.local(e.Value); ok {
		return v
	}
	if w.closure != nil {
		if v, ok := w.closure.Upvalue(e.Value); ok {
			return w.constant(v)
		}
	}
	v, sure := field(w.program.Env, bt.String(e.Value))
	if v.IsNil() && sure && w.closure == nil && w.nesting > 0 {
		w.undefined = append(w.undefined, globalRead{w.chunk, e})
	}
	if _, hosts := w.program.Globals[e.Value]; v.IsNil() || hosts && lua.Type(v) != "table" {
		return ofType(w.declared.Globals[e.Value].Type) // another run of the game may give another value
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

func (w *walker) index(pos bt.Pos, object, key value) value {
	name, named := key.text()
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
	case object.kind == typed && named && definitions.Item(object.name) == "":
		return ofType(w.Member(pos, object.name, name).Type)
	case isTable && key.kind == constant && key.lua != nil:
		if v, sure := field(t, key.value()); sure {
			return w.constant(v)
		}
		if object.lua == w.modules["bt"].Object() {
			w.Fail(pos, "unknown-kind", hintAmong(t, name), "there is no bt.%s", name)
		}
	default:
		return w.item(object)
	}
	return value{}
}

func (w *walker) assign(target ast.Expr) {
	if e, ok := target.(*ast.AttrGetExpr); ok {
		w.store(e, w.expr(e.Object), w.expr(e.Key))
		return
	}
	e, _ := target.(*ast.IdentExpr)
	if _, isLocal := w.local(e.Value); isLocal {
		return
	}
	if w.closure == nil {
		w.assigned[e.Value] = true
	} else if _, captured := w.closure.Upvalue(e.Value); captured {
		w.Fail(w.at(e), "frozen-write", "keep what changes in the blackboard, or in `run`",
			"cannot assign to `%s`: it is declared outside the leaf, and frozen once the scripts have loaded", e.Value)
	} else {
		w.Fail(w.at(e), "frozen-write", "declare it `local`, or keep it in the blackboard or in `run`",
			"cannot assign to the global `%s`: globals are frozen once the scripts have loaded", e.Value)
	}
}

func (w *walker) store(e *ast.AttrGetExpr, object, key value) {
	pos := w.at(e.Key)
	switch name, named := key.text(); {
	case object.kind == board && leaf.Reserved(name), object.kind == run && leaf.RunMember(name):
		w.Fail(pos, "read-only", "choose another name", "`%s` is read-only", syntax.Describe(e))
	case object.kind == board:
		w.key(pos, key, WriteKey)
	case object.kind == params && named:
		w.note(name, Assign, pos)
	case object.kind == typed && named:
		if w.Member(pos, object.name, name).ReadOnly {
			w.Fail(pos, "read-only", "change it through a method of the game's", "`%s` is read-only", syntax.Describe(e))
		}
	case object.kind == typed:
		w.index(pos, object, key)
	default:
		w.change(e.Object, object)
	}
}

// change deals with a write into the table that e gives.
func (w *walker) change(e ast.Expr, object value) {
	switch t, isTable := object.lua.(*lua.Table); {
	case w.closure == nil:
	case object.kind == frozen || isTable && refusesWrites(t):
		w.Fail(w.at(e), "frozen-write", StateHint, "cannot change `%s`, which is frozen", syntax.Describe(e))
	case slices.Contains([]kind{param, inParam}, object.kind):
		w.note(object.name, Change, w.at(e))
	}
}
