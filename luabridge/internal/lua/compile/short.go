package compile

import (
	"unsafe"

	"github.com/btlua/btlua/luabridge/internal/lua"
)

const maxShort = 3

// shortCall is a call with up to maxShort arguments, of a callee or of its method.
type shortCall struct {
	callee item
	field  *lua.Field
	// ofStrings is the method of that name that strings have, if they do.
	ofStrings lua.Value
	at        int
	args      [maxShort]item
	site      *lua.Site
	mode      lua.Mode
	open      bool
}

//go:noinline
func ofFunction[Count any](call *shortCall) eval {
	return func(m *lua.Machine) lua.Value {
		count, callee := int(unsafe.Sizeof(*new(Count))), call.callee.peek(m)
		if callee.IsNil() {
			callee = call.callee.eval(m)
		}
		*m.Slot(call.at) = callee
		if count > 0 {
			v := call.args[0].peek(m)
			if v.IsNil() {
				v = call.args[0].eval(m)
			}
			*m.Slot(call.at + 1) = v
		}
		if count > 1 {
			v := call.args[1].peek(m)
			if v.IsNil() {
				v = call.args[1].eval(m)
			}
			*m.Slot(call.at + 2) = v
		}
		if count > 2 {
			v := call.args[2].eval(m)
			*m.Slot(call.at + 3) = v
		}
		if fn, ok := lua.AsFunction(callee); ok && fn.Native == nil {
			m.At = call.site
			return take(m, call.open, m.Lua(fn, call.at+1, count, call.mode))
		} else if ok {
			return take(m, call.open, m.Native(call.site, fn, call.at, count))
		}
		return take(m, call.open, m.Invoke(call.site, call.at, count, call.mode))
	}
}

// ofMethod keeps the arguments out of the slots, in case the method is one that takes them in registers.
//
//go:noinline
func ofMethod[Count any](call *shortCall) eval {
	return func(m *lua.Machine) lua.Value {
		count, self := int(unsafe.Sizeof(*new(Count))), call.callee.peek(m)
		if self.IsNil() {
			self = call.callee.eval(m)
		}
		method := call.field.Method(self)
		if _, isText := self.Text(); isText && !call.ofStrings.IsNil() {
			method = call.ofStrings
		} else if method.IsNil() {
			method = call.field.Get(m, self)
		}
		var a, b, c lua.Value
		if count > 0 {
			if a = call.args[0].peek(m); a.IsNil() {
				a = call.args[0].eval(m)
			}
		}
		if count > 1 {
			if b = call.args[1].peek(m); b.IsNil() {
				b = call.args[1].eval(m)
			}
		}
		if count > 2 {
			c = call.args[2].eval(m)
		}
		if fn, ok := lua.AsFunction(method); ok && fn.Scalars != nil && fn.Arity == count {
			m.At = call.site
			if v := fn.Scalars(m, self, a, b, c); !lua.Proceed.Is(v) {
				return take(m, call.open, v)
			}
		}
		*m.Slot(call.at), *m.Slot(call.at + 1) = method, self
		if count > 0 {
			*m.Slot(call.at + 2) = a
		}
		if count > 1 {
			*m.Slot(call.at + 3) = b
		}
		if count > 2 {
			*m.Slot(call.at + 4) = c
		}
		if fn, ok := lua.AsFunction(method); ok && fn.Native == nil {
			m.At = call.site
			return take(m, call.open, m.Lua(fn, call.at+1, 1+count, call.mode))
		} else if ok {
			return take(m, call.open, m.Native(call.site, fn, call.at, 1+count))
		}
		return take(m, call.open, m.Invoke(call.site, call.at, 1+count, call.mode))
	}
}
