package survey

import (
	"cmp"
	"slices"

	"github.com/yuin/gopher-lua/ast"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/internal/suggest"
	"github.com/btlua/btlua/luabridge/internal/definitions"
	"github.com/btlua/btlua/luabridge/internal/lua"
	"github.com/btlua/btlua/luabridge/internal/lua/syntax"
	"github.com/btlua/btlua/luabridge/internal/script"
)

// Limits that keep a survey quick. A call past one is not followed, and later arguments count as unknown.
const (
	maxCallDepth = 40
	maxVariants  = 1000
	maxArguments = 6
)

// call is a function with what is known of its arguments. It names a leaf only if they are that leaf's parameters
// or its run.
type call struct {
	fn   *lua.Function
	args [maxArguments]value
	leaf *Leaf
}

// follow walks a function that runs in a tick, unless it has been walked with such arguments, and returns its result.
func (s *Survey) follow(fn *lua.Function, args []value, leaf *Leaf) value {
	if fn.Source == nil {
		return value{}
	}
	chunk, source := fn.Source.Chunk, fn.Source.Source
	c := call{fn: fn}
	copy(c.args[:min(len(source.ParList.Names), maxArguments)], args)
	if slices.ContainsFunc(c.args[:], func(v value) bool { return slices.Contains([]kind{params, param, inParam, run}, v.kind) }) {
		c.leaf = leaf
	}
	if result, done := s.followed[c]; done || s.depth >= maxCallDepth || s.depth > 0 && s.variants[fn] >= maxVariants {
		s.hear(s.heard[c]...)
		return result
	}
	s.followed[c] = value{} // for recursion
	s.variants[fn]++
	s.depth++
	w := &walker{Survey: s, chunk: chunk, closure: fn, leaf: leaf, changing: s.changingIn(source)}
	outer := s.hearing
	s.hearing = nil
	s.followed[c] = value{may: cmp.Or(w.function(source, source.ParList.Names, c.args[:]), never)}
	s.heard[c], s.hearing = s.hearing, outer
	s.hear(s.heard[c]...)
	s.depth--
	return s.followed[c]
}

// call returns a call's result and, if that is an iterator over a table, the items that it gives.
func (w *walker) call(e *ast.FuncCallExpr) (result, item value) {
	holder, key, exprs := e.Receiver, w.constant(bt.String(e.Method)), e.Args
	var object, callee value
	if member, ok := e.Func.(*ast.AttrGetExpr); ok {
		holder, key = member.Object, w.expr(member.Key)
	} else if holder != nil {
		exprs = append([]ast.Expr{holder}, exprs...)
	}
	if holder == nil {
		callee = w.expr(e.Func)
	} else {
		object = w.expr(holder)
		callee = w.index(w.at(e), object, key)
	}
	args := w.list(e.Args)
	for i, arg := range args {
		args[i] = w.escape(arg)
	}
	if e.Func == nil {
		args = append([]value{object}, args...)
	}

	name, _ := key.text()
	switch fn, isFunction := callee.lua.(*lua.Function); {
	case object.kind == board && len(args) > 1 && name == "get":
		w.key(w.at(e), args[1], ReadKey)
		if key, named := args[1].text(); named {
			result = value{kind: held, name: key}
		}
	case object.kind == board && len(args) > 1 && name == "set":
		w.key(w.at(e), args[1], WriteKey)
	case callee.kind == typed:
		result = ofType(definitions.SignatureOf(callee.name).Result)
	case w.closure == nil:
		if isFunction && len(args) > 0 && iterates(fn) {
			item = w.item(args[0])
		}
	case object.kind == run && name != "":
		if w.runMethod(e, name, args); name == "await" && len(args) > 1 {
			w.awaited(exprs[1], args[1])
		}
	case callee.kind == node:
		w.Fail(w.at(e), "bad-call", script.NodeHint, "a node is made inside a leaf, which can only be done while scripts load")
	case callee.kind == constant && callee.lua == nil && holder != nil:
		t := lua.TableOf(object.value())
		w.Fail(w.at(e), "unknown-member", hintAmong(t, name), "`%s` has no function %v", syntax.Describe(holder), key.value())
	case isFunction && fn.Source != nil:
		result = w.follow(fn, args, w.leaf)
	case isFunction && len(args) > 0:
		return w.builtin(fn, exprs[0], args)
	}
	return result, item
}

func iterates(fn *lua.Function) bool {
	return fn.Name == "ipairs" || fn.Name == "pairs"
}

// builtin deals with a library function in a tick, whose first argument is written as first.
func (w *walker) builtin(fn *lua.Function, first ast.Expr, args []value) (result, item value) {
	switch fn.Name {
	case "ipairs", "pairs":
		item = w.item(args[0])
	case "table.insert", "table.remove", "table.sort", "rawset", "setmetatable":
		w.change(first, args[0])
	case "bt.events":
		w.event(w.at(first), args[0])
	case "error":
		result = value{may: never}
	case "type":
		if args[0].kind == constant {
			result = w.constant(bt.String(lua.Type(args[0].value())))
		}
	case "pcall":
		if called, ok := args[0].lua.(*lua.Function); ok {
			w.follow(called, args[1:], w.leaf)
		}
	}
	if module, named := args[0].text(); named && fn.Name == "require" {
		if module != "bt" {
			module = w.program.Resolve(w.chunk.Name, module)
		}
		if v, loaded := w.modules[module]; loaded {
			result = w.constant(v)
		} else if name, _ := args[0].text(); module == "" && name != "scenario" && name != "bit" {
			w.Fail(w.at(first), "unknown-module", "modules are looked for beside this file, and then from the root", "there is no module %q", name)
		}
	}
	return result, item
}

func hintAmong(t *lua.Table, name string) string {
	var names []string
	for key := range t.All() {
		name, _ := lua.AsText(key)
		names = append(names, name)
	}
	return suggest.Hint(name, names, "nothing can be added to it once the scripts have loaded")
}
