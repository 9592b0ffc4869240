package survey

import (
	"slices"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/definitions"
	"github.com/btlua/btlua/luabridge/internal/lua"
	"github.com/btlua/btlua/luabridge/internal/lua/syntax"
)

// This file holds scripts to what the definitions say of the game's types.

// gameValue returns what is known of a global of the game's. Another run of the game may give it another value, but a
// table of constants has the same names.
func (s *Survey) gameValue(name string) value {
	global := s.declared.Globals[name]
	if lua.Type(global.Value) == "table" {
		return s.constant(global.Value)
	}
	return ofType(global.Type)
}

// Member looks a name up in a type, and reports it if it is surely missing.
func (s *Survey) Member(pos bt.Pos, luaType, name string) definitions.Member {
	member, missing := s.declared.Member(luaType, name)
	if missing != nil && missing.Scripted {
		s.Warn(pos, "unknown-member", missing.Hint, "%s", missing.Message)
	} else if missing != nil {
		s.Fail(pos, "unknown-member", missing.Hint, "%s", missing.Message)
	}
	return member
}

func (w *walker) member(e *syntax.Expr, luaType, name string) value {
	member := w.Member(w.at(e), luaType, name)
	v := ofType(member.Type)
	if v.scripted = member.Scripted; definitions.SignatureOf(member.Type).Method {
		v.from, w.methods[e] = e, Mention{name, w.at(e)}
	}
	return v
}

func (w *walker) setMember(target, source *syntax.Expr, member definitions.Member, v value) {
	switch {
	case member.ReadOnly:
		w.Fail(w.at(target), "read-only", "change it through a method of the game's", "`%s` is read-only", describe(target))
	case member.Scripted:
	case definitions.SignatureOf(member.Type).Method:
		w.Fail(w.at(target), "read-only", "choose a field", "`%s` is a method, and cannot be set", describe(target))
	default:
		w.fit(source, v, member.Type, "cannot set `"+describe(target)+"`")
	}
}

// fit reports a value, written as e, that the game would refuse for that type.
func (w *walker) fit(e *syntax.Expr, v value, luaType, what string) {
	given := v.value()
	if e.Op == syntax.Table {
		given = spelt(e).Value()
	} else if v.kind != constant || w.untaken {
		return
	}
	if _, isNumber := given.Number(); isNumber && e.Op == syntax.Variable && slices.Contains(e.Var.Owner.Params, e.Var) {
		return // comparisons of numbers are not followed, and one may keep it from here
	}
	if misfit := w.declared.Fit(luaType, given); misfit != nil {
		if misfit.Hint == "" {
			misfit.Hint = "the game takes only values that fit exactly; for a whole number, use math.floor"
		}
		w.Fail(w.at(e), "bad-value", misfit.Hint, "%s: %s", what, misfit.Message)
	}
}

// spelt returns those entries of a table constructor whose keys and values are literals.
func spelt(e *syntax.Expr) *lua.Table {
	t := lua.NewTable()
	for i, item := range e.List {
		switch key := e.Keys[i]; {
		case item.Op != syntax.Constant || item.Value.IsNil():
		case key == nil:
			t.Append(item.Value)
		case key.Op == syntax.Constant && !key.Value.IsNil():
			t.Put(key.Value, item.Value)
		}
	}
	return t
}

// arguments walks those of a call. A function that is written among them gets what the callee's type says it does.
func (w *walker) arguments(e *syntax.Expr, callee value) []value {
	args := make([]value, len(e.List))
	for i, arg := range e.List {
		if arg.Op != syntax.Closure || callee.kind != typed || callee.scripted {
			args[i] = w.expr(arg)
			continue
		}
		var given []value
		if signature := definitions.SignatureOf(callee.name); signature.Method == (e.Y != nil) {
			for _, luaType := range w.declared.Callback(signature.Param(i)).Params {
				given = append(given, ofType(luaType))
			}
		}
		w.function(arg.Func, given)
	}
	return args
}

// callGame deals with a call of a function that has a type. The receiver, if there is one, is first among the arguments.
func (w *walker) callGame(e *syntax.Expr, callee value, exprs []*syntax.Expr, args []value) value {
	signature, title := definitions.SignatureOf(callee.name), describe(e.X)
	result, open := ofType(signature.Result), len(exprs) > 0 && exprs[len(exprs)-1].Open
	if e.Y != nil {
		name, _ := e.Y.Value.Text()
		title += ":" + name
	}
	switch {
	case callee.scripted || !signature.Known || e.Y != nil && !signature.Method: // definitions often leave self out
		return result
	case signature.Method && e.Y == nil && w.lacksReceiver(e, signature, args):
		w.Fail(w.at(e), "bad-call", "call a method with a colon, as in actor:"+w.methods[callee.from].Name+"(…)",
			"`%s` is called without its receiver", title)
		return result
	case signature.Method && len(args) > 0:
		exprs, args = exprs[1:], args[1:]
	}
	// A call at the end may give any number of values, or none.
	if count := len(args); !open || count > len(signature.Params)+1 {
		if problem := w.declared.Miscount(signature, count); problem != "" {
			w.Fail(w.at(e), "bad-call", "it is "+callee.name, "`%s` %s", title, problem)
			return result
		}
	}
	for i, arg := range args {
		w.fit(exprs[i], arg, signature.Param(i), "bad argument to `"+title+"`")
	}
	return result
}

// lacksReceiver reports whether a method that is called with a dot is surely not given its object first.
func (w *walker) lacksReceiver(e *syntax.Expr, signature definitions.Signature, args []value) bool {
	switch {
	case len(args) == 0:
		return true
	case e.X.Op != syntax.Index || describe(e.X.X) == describe(e.List[0]):
		return false
	}
	return args[0].kind == constant || e.List[0].Op == syntax.Table ||
		!e.List[len(args)-1].Open && w.declared.Miscount(signature, len(args)-1) != ""
}

// operand is for a value that is computed with or indexed, which a method cannot be.
func (w *walker) operand(v value) value {
	if method, ok := w.methods[v.from]; ok && v.kind == typed {
		w.Fail(method.Pos, "method-as-value", callHint(v.from, method), "`%s` is a method, and is used without being called", describe(v.from))
	}
	return v
}

// usedAsValue is for a value that is tested, compared or kept, which is allowed for a method but seldom meant.
// A function may test for a method that it goes on to call.
func (w *walker) usedAsValue(v value) {
	method, ok := w.methods[v.from]
	if !ok {
		return
	}
	called := false
	syntax.Walk(w.fn.Body, func(e *syntax.Expr) {
		called = called || e.Op == syntax.Call && (e.Y != nil && e.Y.Value.Equal(v.from.Y.Value) ||
			e.X.Op == syntax.Index && e.X.Y.Value.Equal(v.from.Y.Value) || e.X.Op == syntax.Variable && w.vars[e.X.Var].from == v.from)
	})
	if !called {
		w.Warn(method.Pos, "method-as-value", callHint(v.from, method),
			"`%s` is a method, and is not called: its value is always the same function", describe(v.from))
	}
}

func callHint(e *syntax.Expr, method Mention) string {
	return "write " + describe(e.X) + ":" + method.Name + "(…)"
}

// comparedWith deals with one side of an == or a ~=, which is written as e.
func (w *walker) comparedWith(e *syntax.Expr, v, other value) {
	if other.kind == constant && other.lua == nil {
		w.allowNil(v)
		return
	}
	if other.kind == constant {
		w.usedAsValue(v)
	}
	name, named := other.text()
	if v.kind != typed || !named || e.Op == syntax.Variable && slices.Contains(e.Var.Owner.Params, e.Var) {
		return
	}
	if names := w.declared.Names(v.name); names != nil && !slices.Contains(names, name) {
		w.Warn(w.at(e), "bad-value", definitions.NameHint(name, names), "`%s` is never %v", describe(e), other.value())
	}
}
