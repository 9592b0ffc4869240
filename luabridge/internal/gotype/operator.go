package gotype

import (
	"reflect"
	"strings"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/lua"
)

var (
	lenEvent      = lua.NameOf("__len")
	indexEvent    = lua.NameOf("__index")
	newindexEvent = lua.NameOf("__newindex")
)

// IsOperator reports whether a method of that name is a metamethod.
func IsOperator(name string) bool { return strings.HasPrefix(name, "__") }

// addOperator defines a metamethod and returns it, unless the type has it already.
func (t *Type) addOperator(name string, do func(lua.Call) lua.Value) (fn *lua.Function) {
	if t.operators == nil {
		t.operators = lua.NewTable()
	}
	if t.operators.Named(name).IsNil() {
		fn = lua.NewNative(t.Name+":"+name, do)
		t.operators.Set(name, fn.Value())
	}
	return fn
}

// Metamethod implements lua.Class.
func (t *Type) Metamethod(v lua.Value, event *lua.Name) lua.Value {
	if t.kind == wrapperType {
		t = t.registry.TypeFor(reflect.TypeOf(v.Object().(lua.Wrapper).Unwrap().Object()))
	}
	if t.operators == nil {
		return lua.Value{}
	}
	return t.operators.Field(event)
}

// operator returns a method as the metamethod of that name, whose first operand need not be the method's owner.
func (f *Method) operator(name string) func(lua.Call) lua.Value {
	if name == "__call" {
		return f.lua.Native
	}
	free := (&Method{Name: f.Name, Func: f.Func}).prepare(f.registry)
	return func(c lua.Call) lua.Value {
		args := c.Args()
		if name == "__unm" {
			args = args[:1]
		}
		_, scales := args[0].Number()
		if !f.owns(c.Machine, args[0]) && (scales && (name == "__mul" || name == "__add") || name == "__eq") {
			args[0], args[1] = args[1], args[0]
		}
		if name == "__eq" && f.Params == 2 && !f.owns(c.Machine, args[1]) {
			if _, err := f.registry.decode(c.Machine, args[1], f.param(1)); err != nil {
				return bt.Bool(false)
			}
		}
		if !f.owns(c.Machine, args[0]) {
			return free.call(c.Machine, args, f.fn)
		}
		return f.call(c.Machine, args, f.fn)
	}
}

// owns reports whether v is of the type that has the method.
func (f *Method) owns(m *lua.Machine, v lua.Value) bool {
	if _, usual := f.Owner.word.Data(v); usual {
		return true
	}
	o, ok := objectOf(m, v)
	return ok && o.Go == f.Owner.Go
}

// operate calls one of the metamethods that package lua leaves to a class, and reports whether the type has it.
func (o object) operate(m *lua.Machine, event *lua.Name, args ...lua.Value) (lua.Value, bool) {
	self := o.word.Value(o.data)
	handler := o.Metamethod(self, event)
	if handler.IsNil() {
		return handler, false
	}
	return m.Call(handler, append([]lua.Value{self}, args...)...), true
}
