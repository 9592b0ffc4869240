package lua

import (
	"iter"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/internal/suggest"
	"github.com/btlua/btlua/luabridge/internal/lua/syntax"
)

// NewScope returns a writable environment in which other names come from globals.
func NewScope(globals *Table) *Table {
	scope := NewTable()
	scope.meta = NewTable()
	scope.meta.Set("__index", globals.Value())
	scope.Put(bt.String("_G"), scope.Value())
	return scope
}

// environments yields env and the tables that it inherits from.
func (t *Table) environments() iter.Seq[*Table] {
	return func(yield func(*Table) bool) {
		for depth := 0; depth < maxMetaChain && t != nil && yield(t); depth++ {
			t = TableOf(t.Inherited())
		}
	}
}

// Global reads a global variable, which must have been assigned, unless the file is lenient.
func (m *Machine) Global(site *Site, env *Table, key Value) Value {
	v := m.Index(site, env.Value(), key, syntax.Read)
	if !v.IsNil() || site.Func.Chunk.Lenient {
		return v
	}
	name, _ := key.Text()
	if err := env.Missing(name); err != nil {
		m.At = site
		m.Charge(undefinedCost)
		panic(err)
	}
	return v
}

// SetGlobal assigns to a global variable.
func (m *Machine) SetGlobal(site *Site, env *Table, key, value Value) {
	name, _ := key.Text()
	if m.At = site; env.Frozen() && !RawEqual(env.Get(key), value) {
		Raisef("declare it `local`, or "+StateHint,
			"cannot assign to the global `%s`: globals are frozen once the scripts have loaded", syntax.Shorten(name, syntax.MaxName))
	}
	if m.SetIndex(site, env.Value(), key, value, nil); value.IsNil() && !env.Frozen() {
		if !env.guarded() {
			env.extra().guard = &guard{declared: map[string]bool{}}
		}
		env.more.guard.declared[name] = true
	}
}

const (
	// undefinedCost pays for looking among maxCandidates names for the one that was meant.
	undefinedCost = 5000
	maxCandidates = 500
)

// Missing returns the error for reading a global that is nil in these globals, or nil if a script has made it so.
func (t *Table) Missing(name string) *Error {
	for env := range t.environments() {
		if env.guard().declared[name] {
			return nil
		}
	}
	if instead := Withheld(name); instead != "" {
		return &Error{Message: "`" + name + "` is not available to scripts", Hint: instead}
	}
	e := &Error{Message: "undefined global `" + syntax.Shorten(name, syntax.MaxName) + "`", Hint: "declare it with `local` before this line"}
	if name == "bt" || name == "scenario" {
		return e.hint("begin the file with `local " + name + ` = require "` + name + "\"`")
	}
	var names []string
	for env := range t.environments() {
		for key := range env.All() {
			if len(names) == maxCandidates || !syntax.IsName(name) {
				break
			}
			if known, _ := key.Text(); syntax.IsName(known) {
				names = append(names, known)
			}
		}
	}
	if nearest := suggest.Nearest(name, names); nearest != "" {
		e.Hint = "did you mean `" + nearest + "`?"
	}
	return e
}

// Withheld says what to use in place of a standard global that scripts lack.
func Withheld(name string) string {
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
