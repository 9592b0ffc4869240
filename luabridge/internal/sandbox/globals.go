package sandbox

import (
	"iter"
	"math"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/internal/suggest"
)

// NewGlobals returns a new environment that holds the library, and nothing
// that reaches outside the script.
func NewGlobals() *lua.LTable {
	globals := library("", baseLibrary())
	mathTable := library("math", mathLibrary())
	Put(mathTable, lua.LString("huge"), lua.LNumber(math.Inf(1)))
	Put(mathTable, lua.LString("pi"), lua.LNumber(math.Pi))
	Put(globals, lua.LString("math"), mathTable)
	Put(globals, lua.LString("string"), library("string", stringLibrary()))
	Put(globals, lua.LString("table"), library("table", tableLibrary()))
	Put(globals, lua.LString("_VERSION"), lua.LString(lua.LuaVersion))
	Put(globals, lua.LString("_G"), globals)
	return globals
}

// NewScope returns a writable environment in which other names come from globals.
func NewScope(globals *lua.LTable) *lua.LTable {
	scope, mt := newTable(), newTable()
	Put(mt, lua.LString("__index"), globals)
	SetMetatable(scope, mt)
	Put(scope, lua.LString("_G"), scope)
	return scope
}

// environments yields env and the tables that it inherits from.
func environments(env *lua.LTable) iter.Seq[*lua.LTable] {
	return func(yield func(*lua.LTable) bool) {
		for depth := 0; depth < maxMetaChain && env != nil && yield(env); depth++ {
			env, _ = metamethod(env, "__index").(*lua.LTable)
		}
	}
}

// global reads a global variable, which must have been assigned.
func (s *state) global(env *lua.LTable, name lua.LValue) lua.LValue {
	v := s.index(env, name, reading)
	if !isNil(v) {
		return v
	}
	for env := range environments(env) {
		if h := headerOf(env); h != nil && h.declared[name] {
			return v
		}
	}
	panic(s.undefined(env, name.String()))
}

func (s *state) setGlobal(env *lua.LTable, name, value lua.LValue) {
	if Frozen(env) {
		panic(failure("cannot assign to the global `%s`: globals are frozen once the scripts have loaded", shorten(name.String(), maxName)).
			hint("declare it `local`, or " + stateHint))
	}
	s.setIndex(env, name, value)
	if isNil(value) {
		h := ensureHeader(env)
		if h.declared == nil {
			h.declared = map[lua.LValue]bool{}
		}
		h.declared[name] = true
	}
}

func (s *state) undefined(env *lua.LTable, name string) *Error {
	if instead := withheld(name); instead != "" {
		return failure("`%s` is not available to scripts", name).hint(instead)
	}
	e := failure("undefined global `%s`", shorten(name, maxName))
	e.Hint = "declare it with `local` before this line"
	if name == "bt" || name == "scenario" {
		return e.hint("begin the file with `local " + name + ` = require "` + name + "\"`")
	}
	if !isName(name) {
		return e
	}
	const maxCandidates = 500
	var names []string
	for env := range environments(env) {
		key, _ := s.vm.next(env, lua.LNil)
		for ; !isNil(key) && len(names) < maxCandidates; key, _ = s.vm.next(env, key) {
			if known, ok := key.(lua.LString); ok && isName(string(known)) {
				s.vm.Charge(costFormat + len(name)*len(known)/4)
				names = append(names, string(known))
			}
		}
	}
	if nearest := suggest.Nearest(name, names); nearest != "" {
		e.Hint = "did you mean `" + nearest + "`?"
	}
	return e
}

// withheld says what to use in place of a standard global that scripts lack.
func withheld(name string) string {
	switch name {
	case "os":
		return "for time, use `bb.now` and `bb.delta`; for anything else, ask the host for a method"
	case "io":
		return "use `print` for output, and `require` for data kept in a Lua file"
	case "load", "loadstring", "loadfile", "dofile", "package", "module":
		return "put the code in a file that returns a table, and `require` it"
	case "coroutine":
		return "write a `bt.task`, and pause it with `run:yield()` or `run:sleep(seconds)`"
	case "debug":
		return "use `print`; errors come with a traceback"
	case "getfenv", "setfenv":
		return "pass a table as an argument"
	case "collectgarbage", "gcinfo":
		return "Go's collector manages memory: remove the call"
	case "newproxy":
		return "use a table with a metatable"
	}
	return ""
}
