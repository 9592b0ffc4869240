package scenario

import (
	"maps"
	"slices"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/internal/suggest"
	"github.com/btlua/btlua/luabridge/internal/proxy"
)

// class is the fields and methods that scenarios see on a T. A method's arguments count from 1, after the receiver.
type class[T lua.LValue] struct {
	name    string
	fields  map[string]func(T) lua.LValue
	methods map[string]lua.LValue
}

func newClass[T lua.LValue](name string, fields map[string]func(T) lua.LValue, methods map[string]func(T, args) int) *class[T] {
	c := &class[T]{name: name, fields: fields, methods: map[string]lua.LValue{}}
	for method, call := range methods {
		title := name + ":" + method
		c.methods[method] = proxy.Function(func(L *lua.LState) int {
			self, ok := L.Get(1).(T)
			if !ok {
				proxy.Raisef("write "+title+"(…), with a colon", "%s was called without its receiver", title)
			}
			L.Remove(1)
			return call(self, args{L, title})
		})
	}
	return c
}

func (c *class[T]) index(self T, key lua.LValue) lua.LValue {
	name := lua.LVAsString(key)
	if field := c.fields[name]; field != nil {
		return field(self)
	}
	if c.methods[name] == nil {
		members := slices.AppendSeq(slices.Collect(maps.Keys(c.fields)), maps.Keys(c.methods))
		proxy.Raisef(suggest.Hint(name, members, ""), "%s has no member %v", c.name, proxy.FromLua(key))
	}
	return c.methods[name]
}

// args is a call of a function that scenarios use.
type args struct {
	L *lua.LState
	// of names the function.
	of string
}

func (a args) get(n int) lua.LValue { return a.L.Get(n) }

func (a args) refuse(n int, want string) {
	proxy.Raisef("", "%s needs %s, not %v", a.of, want, proxy.FromLua(a.get(n)))
}

// name returns the first argument, which must be a name.
func (a args) name(want string) string {
	name, _ := a.get(1).(lua.LString)
	if name == "" {
		a.refuse(1, want)
	}
	return string(name)
}

// amount returns a number that is not negative, or otherwise if it is left out.
func (a args) amount(n int, want string, otherwise float64) float64 {
	if a.get(n) == lua.LNil {
		return otherwise
	}
	number, ok := a.get(n).(lua.LNumber)
	if !ok || !(number >= 0) {
		a.refuse(n, want)
	}
	return float64(number)
}

func argument[T lua.LValue](a args, n int, want string) T {
	v, ok := a.get(n).(T)
	if !ok {
		a.refuse(n, want)
	}
	return v
}

// give returns values from the function.
func (a args) give(values ...lua.LValue) int {
	for _, v := range values {
		a.L.Push(v)
	}
	return len(values)
}
