package survey

import (
	"cmp"
	"slices"

	"github.com/btlua/btlua/bt"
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
	c := call{fn: fn}
	copy(c.args[:min(len(fn.Source.Params), maxArguments)], args)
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
	w := &walker{Survey: s, chunk: fn.Source.Chunk, closure: fn, leaf: leaf, vars: map[*syntax.Var]value{}}
	outer := s.hearing
	s.hearing = nil
	s.followed[c] = value{may: cmp.Or(w.function(fn.Source, c.args[:]), never)}
	s.heard[c], s.hearing = s.hearing, outer
	s.hear(s.heard[c]...)
	s.depth--
	return s.followed[c]
}

func (w *walker) call(e *syntax.Expr) value {
	var object, key, callee value
	exprs := e.List
	switch {
	case e.Y != nil:
		object, key, exprs = w.expr(e.X), w.expr(e.Y), append([]*syntax.Expr{e.X}, exprs...)
		callee = w.index(e, object, key)
	case e.X.Op == syntax.Index:
		object, key = w.expr(e.X.X), w.expr(e.X.Y)
		callee = w.index(e.X, object, key)
	default:
		callee = w.expr(e.X)
	}
	args := w.arguments(e, callee)
	for i, arg := range args {
		args[i] = w.escape(arg)
	}
	if e.Y != nil {
		args = append([]value{object}, args...)
	}

	name, _ := key.text()
	switch fn, isFunction := callee.lua.(*lua.Function); {
	case object.kind == board && len(args) > 1 && name == "get":
		w.key(w.at(e), args[1], ReadKey)
		if key, named := args[1].text(); named {
			return value{kind: held, name: key}
		}
	case object.kind == board && len(args) > 1 && name == "set":
		w.key(w.at(e), args[1], WriteKey)
	case callee.kind == typed:
		return w.callGame(e, callee, exprs, args)
	case callee.kind == constant && callee.lua == nil:
		w.callNil(e, callee)
	case isFunction && fn.Source == nil && len(args) > 0:
		return w.builtin(fn, exprs, args)
	case w.closure == nil:
	case object.kind == run && name != "":
		if w.runMethod(e, name, args); name == "await" && len(args) > 1 {
			w.awaited(exprs[1], args[1])
		}
	case callee.kind == node:
		w.Fail(w.at(e), "bad-call", script.NodeHint, "a node is made inside a leaf, which can only be done while scripts load")
	case isFunction:
		return w.follow(fn, args, w.leaf)
	}
	return value{}
}

// builtin deals with a call of a library function, with at least one argument.
func (w *walker) builtin(fn *lua.Function, exprs []*syntax.Expr, args []value) value {
	first, t := args[0], lua.TableOf(args[0].value())
	switch fn.Name {
	case "ipairs", "pairs":
		return value{kind: iterator, lua: first}
	case "rawset":
		if !holds(t, nth(args, 1), nth(args, 2)) {
			w.change(exprs[0], first)
		}
	case "setmetatable":
		if meta := nth(args, 1); t == nil || meta.kind != constant || lua.TableOf(meta.value()) != t.Meta() {
			w.change(exprs[0], first)
		}
	case "table.insert", "table.remove", "table.sort":
		w.change(exprs[0], first)
	case "bt.events":
		w.event(w.at(exprs[0]), first)
	case "bt.emit":
		w.send(w.at(exprs[0]), first)
	case "bt.send":
		w.send(w.at(exprs[min(1, len(exprs)-1)]), nth(args, 1))
	case "error":
		return value{may: never}
	case "type":
		if w.allowNil(first); first.kind == constant {
			return w.constant(bt.String(lua.Type(first.value())))
		}
	case "pcall":
		w.allowNil(first)
		if called, ok := first.lua.(*lua.Function); ok && w.closure != nil {
			w.follow(called, args[1:], w.leaf)
		}
	case "require":
		if name, named := first.text(); named {
			return w.require(w.at(exprs[0]), name)
		}
	}
	return value{}
}

func (w *walker) require(pos bt.Pos, name string) value {
	file := name
	if name != "bt" && !slices.Contains(w.program.Modules.Names(), name) {
		file = w.program.Resolve(w.chunk.Name, name)
	}
	if v, loaded := w.modules[file]; loaded {
		return w.constant(v)
	}
	if file == "" && w.closure != nil && name != "scenario" && name != "bit" && !slices.Contains(w.declared.Modules, name) {
		w.Fail(pos, "unknown-module", "modules are looked for beside this file, and then from the root", "there is no module %q", name)
	}
	return value{}
}
