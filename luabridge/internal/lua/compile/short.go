package compile

import (
	"unsafe"

	"github.com/btlua/btlua/luabridge/internal/lua"
)

const maxShort = 3

// shortCall is a call with up to maxShort arguments, of a callee or of its method.
type shortCall struct {
	callee source
	field  *lua.Field
	// ofStrings is the method of that name that strings have, if they do.
	ofStrings lua.Value
	at        int
	args      [maxShort]source
	site      *lua.Site
	mode      lua.Mode
	open      bool
}

//go:noinline
func ofFunction[Count any](call *shortCall) eval {
	return func(m *lua.Machine) lua.Value {
		count, callee := int(unsafe.Sizeof(*new(Count))), call.callee.get(m)
		*m.Slot(call.at) = callee
		if count > 0 {
			v := call.args[0].get(m)
			*m.Slot(call.at + 1) = v
		}
		if count > 1 {
			v := call.args[1].get(m)
			*m.Slot(call.at + 2) = v
		}
		if count > 2 {
			v := call.args[2].peek(m)
			*m.Slot(call.at + 3) = v
		}
		return call.invoke(m, callee, count)
	}
}

//go:noinline
func ofMethod[Count any](call *shortCall) eval {
	return func(m *lua.Machine) lua.Value {
		count, self := int(unsafe.Sizeof(*new(Count))), call.callee.peek(m)
		if scalars := call.field.Scalars(self, count); scalars != nil {
			var a, b, c lua.Value
			if count > 0 {
				a = call.args[0].get(m)
			}
			if count > 1 {
				b = call.args[1].get(m)
			}
			if count > 2 {
				c = call.args[2].peek(m)
			}
			m.At = call.site
			if v := scalars(m, self, a, b, c); !lua.IsSignal(v) {
				return v
			} else if !lua.Proceed.Is(v) {
				return take(m, call.open, v)
			}
			return call.general(m, []lua.Value{self, a, b, c}[:1+count])
		}
		method := call.ofStrings
		if _, isText := self.Text(); !isText || method.IsNil() {
			method = call.field.Method(m, self)
		}
		*m.Slot(call.at), *m.Slot(call.at + 1) = method, self
		if count > 0 {
			v := call.args[0].get(m)
			*m.Slot(call.at + 2) = v
		}
		if count > 1 {
			v := call.args[1].get(m)
			*m.Slot(call.at + 3) = v
		}
		if count > 2 {
			v := call.args[2].peek(m)
			*m.Slot(call.at + 4) = v
		}
		return call.invoke(m, method, 1+count)
	}
}

// general calls a Go method whose short cut has refused the arguments.
func (call *shortCall) general(m *lua.Machine, args []lua.Value) lua.Value {
	*m.Slot(call.at) = call.field.Get(m, args[0])
	return take(m, call.open, m.Invoke(call.site, call.at, copy(m.Slots(call.at+1, len(args)), args), call.mode))
}

func (call *shortCall) invoke(m *lua.Machine, callee lua.Value, count int) lua.Value {
	return func() (v lua.Value) {
		if fn, ok := lua.AsFunction(callee); !ok {
			v = m.Invoke(call.site, call.at, count, call.mode)
		} else if fn.Native == nil {
			v = m.Lua(call.site, fn, call.at+1, count, call.mode)
		} else {
			v = m.Native(call.site, fn, call.at, count)
		}
		return take(m, call.open, v)
	}()
}
