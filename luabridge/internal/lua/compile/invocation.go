package compile

import (
	"unsafe"

	"github.com/btlua/btlua/luabridge/internal/lua"
	"github.com/btlua/btlua/luabridge/internal/lua/library"
	"github.com/btlua/btlua/luabridge/internal/lua/syntax"
)

const maxShort = 3

// invocation is a call of a callee, or of its method. One with up to maxShort arguments has them in args.
type invocation struct {
	callee source
	look   finder
	// early is the slot of a method that has been looked up before the arguments, or -1.
	at, early int
	args      [maxShort]source
	site      *lua.Site
	mode      lua.Mode
	// open says that all of its results are wanted, and spreads that the last of args may be several values.
	open, spreads, tail bool
}

func (call *invocation) method(m *lua.Machine, self lua.Value) lua.Value {
	return lua.Inline(func() lua.Value {
		if call.early >= 0 && !lua.Paused.Is(*m.Slot(call.early)) {
			return *m.Slot(call.early)
		}
		return call.look.find(m, self)
	})
}

// finder looks a method up.
type finder struct {
	// field is nil for a name that is too long to have one.
	field *lua.Field
	site  *lua.Site
	// ofStrings is the method of that name that strings have, if they do.
	name, ofStrings lua.Value
}

func newFinder(site *lua.Site, receiver operand, name lua.Value) finder {
	return finder{newField(site, receiver, known(name), syntax.Read), site, name, library.Strings.Get(name)}
}

func (f *finder) find(m *lua.Machine, self lua.Value) lua.Value {
	return func() lua.Value {
		if _, isText := self.Text(); isText && !f.ofStrings.IsNil() {
			return f.ofStrings
		} else if f.field != nil {
			return f.field.Method(m, self)
		}
		return m.Index(f.site, self, f.name, syntax.Read)
	}()
}

// method compiles a [syntax.Method].
//
//go:noinline
func (c *compiler) method(e *syntax.Expr, receiver operand) operand {
	look, self := newFinder(c.site(e.Source), receiver, e.Y.Value), &receiver.source
	return computed(func(m *lua.Machine) lua.Value { return look.find(m, self.peek(m)) })
}

// pass evaluates the arguments into the call's slots, from its first'th on.
func (call *invocation) pass(m *lua.Machine, first, count int) {
	func() {
		if count > 0 {
			v := call.args[0].get(m)
			*m.Slot(call.at + first) = v
		}
		if count > 1 {
			v := call.args[1].get(m)
			*m.Slot(call.at + first + 1) = v
		}
		if count > 2 {
			v := call.args[2].peek(m)
			*m.Slot(call.at + first + 2) = v
		}
	}()
}

//go:noinline
func ofFunction[Count any](call *invocation) eval {
	return func(m *lua.Machine) lua.Value {
		count, callee := int(unsafe.Sizeof(*new(Count))), call.callee.get(m)
		*m.Slot(call.at) = callee
		call.pass(m, 1, count)
		return call.invoke(m, callee, count)
	}
}

//go:noinline
func ofMethod[Count any](call *invocation) eval {
	return func(m *lua.Machine) lua.Value {
		count, self := int(unsafe.Sizeof(*new(Count))), call.callee.peek(m)
		if scalars := call.look.field.Scalars(self, count); scalars != nil {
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
		method := call.method(m, self)
		*m.Slot(call.at), *m.Slot(call.at + 1) = method, self
		call.pass(m, 2, count)
		return call.invoke(m, method, 1+count)
	}
}

// general calls a Go method whose short cut has refused the arguments.
func (call *invocation) general(m *lua.Machine, args []lua.Value) lua.Value {
	method := call.look.find(m, args[0])
	*m.Slot(call.at) = method
	return call.invoke(m, method, copy(m.Slots(call.at+1, len(args)), args))
}

// long returns the closure of a call with any number of arguments.
//
//go:noinline
func (call *invocation) long(args *operands, e *syntax.Expr, probed bool) eval {
	receivers := args.at - call.at - 1
	return func(m *lua.Machine) lua.Value {
		callee := call.callee.peek(m)
		if receivers > 0 {
			*m.Slot(call.at + 1) = callee
			callee = call.method(m, callee)
		}
		*m.Slot(call.at) = callee
		count := receivers + args.fill(m)
		if probed {
			return call.probed(m, e, count)
		}
		return call.invoke(m, callee, count)
	}
}

func (call *invocation) probed(m *lua.Machine, e *syntax.Expr, count int) lua.Value {
	all := *call
	all.open = true
	return take(m, call.open, m.Probe(e, call.at, count, func() lua.Value { return all.invoke(m, *m.Slot(call.at), count) }))
}

func (call *invocation) invoke(m *lua.Machine, callee lua.Value, count int) lua.Value {
	return func() (v lua.Value) {
		if last := call.at + count; call.spreads && lua.Several.Is(*m.Slot(last)) {
			count += m.Push(call.site, last, lua.Several.Value()) - 1
		}
		if fn, ok := lua.AsFunction(callee); call.tail && (!ok || fn.Native == nil) {
			v = m.InvokeTail(call.site, call.at, count, call.mode)
		} else if !ok {
			v = m.Invoke(call.site, call.at, count, call.mode)
		} else if fn.Native == nil {
			v = m.Lua(call.site, fn, call.at+1, count, call.mode)
		} else {
			v = m.Native(call.site, fn, call.at, count)
		}
		return take(m, call.open, v)
	}()
}
