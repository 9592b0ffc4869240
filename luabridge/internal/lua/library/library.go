// Package library is the part of Lua's standard library that scripts get, and LuaBitOp's bit. Nothing in it reaches
// outside the script, and each function charges for its work.
package library

import (
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/lua"
	"github.com/btlua/btlua/luabridge/internal/lua/syntax"
)

type function struct {
	name string
	body func(lua.Call) lua.Value
}

// module is a table of the library, whose functions all runtimes share.
type module struct {
	name      string
	functions []*lua.Function
}

func natives(functions []function) (all []*lua.Function) {
	for _, f := range functions {
		all = append(all, lua.NewNative(f.name, f.body))
	}
	return all
}

func newModule(name string, functions ...[]*lua.Function) module {
	m := module{name, slices.Concat(functions...)}
	slices.SortFunc(m.functions, func(a, b *lua.Function) int { return strings.Compare(a.Name, b.Name) })
	for _, fn := range m.functions {
		fn.Name = name + "." + fn.Name
	}
	return m
}

var (
	base    = module{functions: append(natives(baseLibrary()), lua.NextEntry)}
	modules = []module{
		newModule("string", natives(stringLibrary())), newModule("math", mathLibrary()),
		newModule("table", natives(tableLibrary())), newModule("bit", bitLibrary()),
	}
	// Strings holds the methods of strings.
	Strings = frozen(modules[0].table())
)

func frozen(t *lua.Table) *lua.Table {
	lua.Freeze(t.Value())
	return t
}

func (m module) table() *lua.Table {
	t := lua.NewTable()
	for _, fn := range m.functions {
		t.Set(strings.TrimPrefix(fn.Name, m.name+"."), fn.Value())
	}
	return t
}

// IsModule reports whether one of the library's tables has that name.
func IsModule(name string) bool {
	return slices.ContainsFunc(modules, func(m module) bool { return m.name == name })
}

// Globals returns a new environment that holds the library.
func Globals() *lua.Table {
	globals := base.table()
	for _, m := range modules {
		globals.Set(m.name, m.table().Value())
	}
	numbers := lua.TableOf(globals.Named("math"))
	numbers.Set("huge", bt.Number(math.Inf(1)))
	numbers.Set("pi", bt.Number(math.Pi))
	globals.Set("_VERSION", bt.String("Lua 5.1"))
	globals.Put(bt.String("_G"), globals.Value())
	return globals
}

// Functions returns all of the library's, with one for each kind of iterator that they give. Their names differ.
func Functions() []*lua.Function {
	all := append(slices.Clone(base.functions), lua.NextItem, &lua.Function{Unit: lua.NextKey}, &lua.Function{Unit: nextMatch})
	for _, m := range modules {
		all = append(all, m.functions...)
	}
	return all
}

// Has reports whether fn is one of the library's.
func Has(fn *lua.Function) bool { return units()[fn.Unit] }

var units = sync.OnceValue(func() map[*lua.Unit]bool {
	all := map[*lua.Unit]bool{}
	for _, fn := range Functions() {
		all[fn.Unit] = true
	}
	return all
})

// several gives count values, of which making one may not call a function.
func several(c lua.Call, count int, value func(i int) lua.Value) lua.Value {
	if count == 1 {
		return value(0)
	}
	c.Results = c.Results[:0]
	for i := range count {
		c.Results = append(c.Results, value(i))
	}
	return lua.Several.Value()
}

// list is the first argument, which is a table, or a Go value that has a length.
type list struct {
	value  lua.Value
	table  *lua.Table
	length int
}

func listOf(c lua.Call) list {
	length, ok := c.Len(c.Arg(1))
	if !ok {
		c.Expected(1, "table")
	}
	return list{c.Arg(1), lua.TableOf(c.Arg(1)), length}
}

func (l list) at(c lua.Call, i int) lua.Value {
	if l.table != nil {
		return l.table.Get(lua.Int(i))
	}
	return c.Index(c.At, l.value, lua.Int(i), syntax.Read)
}
