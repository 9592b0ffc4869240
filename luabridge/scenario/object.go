package scenario

import (
	"maps"
	"slices"

	"github.com/btlua/btlua/internal/suggest"
	"github.com/btlua/btlua/luabridge/internal/lua"
)

// class is the fields and methods that scenarios see on a T. A method's arguments count from 1, after the receiver.
type class[T any] struct {
	name    string
	fields  map[string]func(T) lua.Value
	methods map[string]lua.Value
}

func newClass[T any](name string, fields map[string]func(T) lua.Value, methods map[string]func(T, args) lua.Value) *class[T] {
	k := &class[T]{name: name, fields: fields, methods: map[string]lua.Value{}}
	for method, call := range methods {
		title := name + ":" + method
		k.methods[method] = lua.NewNative(title, func(c lua.Call) lua.Value {
			self, ok := c.Arg(1).Object().(T)
			if !ok {
				lua.Raisef("write "+title+"(…), with a colon", "%s was called without its receiver", title)
			}
			return call(self, args{c.Shift(), title})
		}).Value()
	}
	return k
}

func (c *class[T]) index(self T, key lua.Value) lua.Value {
	name, _ := lua.AsText(key)
	if field := c.fields[name]; field != nil {
		return field(self)
	}
	if c.methods[name].IsNil() {
		members := slices.AppendSeq(slices.Collect(maps.Keys(c.fields)), maps.Keys(c.methods))
		lua.Raisef(suggest.Hint(name, members, ""), "%s has no member %v", c.name, key)
	}
	return c.methods[name]
}

// args is a call of a function that scenarios use.
type args struct {
	lua.Call
	// of names the function.
	of string
}

func (a args) get(n int) lua.Value { return a.Keep(a.Arg(n)) }

func (a args) refuse(n int, want string) {
	lua.Raisef("", "%s needs %s, not %v", a.of, want, a.get(n))
}

// name returns the first argument, which must be a name.
func (a args) name(want string) string {
	name, _ := a.get(1).Text()
	if name == "" {
		a.refuse(1, want)
	}
	return name
}

// amount returns a number that is not negative, or otherwise if it is left out.
func (a args) amount(n int, want string, otherwise float64) float64 {
	if a.get(n).IsNil() {
		return otherwise
	}
	number, ok := a.get(n).Number()
	if !ok || !(number >= 0) {
		a.refuse(n, want)
	}
	return number
}

func argument[T any](a args, n int, want string) T {
	v, ok := a.get(n).Interface().(T)
	if !ok {
		a.refuse(n, want)
	}
	return v
}
