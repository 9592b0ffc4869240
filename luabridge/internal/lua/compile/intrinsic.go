package compile

import (
	"math"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/lua"
	"github.com/btlua/btlua/luabridge/internal/lua/syntax"
)

// nativeCall is a call of a library function whose plain case is done in line.
type nativeCall struct {
	site *lua.Site
	fn   lua.Value
	at   int
	open bool
}

// general makes the call with arguments that have been evaluated, the last of which may be several.
func (n *nativeCall) general(m *lua.Machine, args ...lua.Value) lua.Value {
	last := len(args) - 1
	*m.Slot(n.at) = n.fn
	copy(m.Slots(n.at+1, last), args)
	return take(m, n.open, m.Invoke(n.site, n.at, last+m.Push(n.site, n.at+1+last, args[last]), 0))
}

// intrinsic compiles a call of a library function that has a plain case.
func (c *compiler) intrinsic(site *lua.Site, fn *lua.Function, args []*syntax.Expr, options callOptions) (operand, bool) {
	call := &nativeCall{site, fn.Value(), c.take(3), options.open}
	c.free = call.at
	var quick eval
	switch {
	case len(args) == 1 && (fn.Unary != nil || fn.Name == "type"):
		quick = call.ofOne(fn, new(c.expression(args[0]).source))
	case len(args) == 2 && fn.Binary != nil:
		quick = call.ofTwo(fn, &[2]source{c.expression(args[0]).source, c.expression(args[1]).source})
	case len(args) == 2 && fn.Name == "setmetatable" && args[0].Op == syntax.Table:
		if meta, _ := c.constant(args[1]); lua.TableOf(meta) != nil {
			return c.table(args[0], lua.TableOf(meta)), true
		}
	}
	return computed(quick).giving(options.open), quick != nil
}

//go:noinline
func (n *nativeCall) ofOne(fn *lua.Function, arg *source) eval {
	switch f := fn.Unary; fn.Name {
	case "type":
		return func(m *lua.Machine) lua.Value {
			v := arg.get(m)
			if lua.Several.Is(v) {
				return n.general(m, v)
			}
			return bt.String(lua.Type(v))
		}
	case "math.sqrt": // this and the next two are single instructions
		return func(m *lua.Machine) lua.Value {
			v := arg.get(m)
			if x, ok := v.Number(); ok {
				return bt.Number(math.Sqrt(x))
			}
			return n.general(m, v)
		}
	case "math.floor":
		return func(m *lua.Machine) lua.Value {
			v := arg.get(m)
			if x, ok := v.Number(); ok {
				return bt.Number(math.Floor(x))
			}
			return n.general(m, v)
		}
	case "math.abs":
		return func(m *lua.Machine) lua.Value {
			v := arg.get(m)
			if x, ok := v.Number(); ok {
				return bt.Number(math.Abs(x))
			}
			return n.general(m, v)
		}
	default:
		return func(m *lua.Machine) lua.Value {
			v := arg.get(m)
			if x, ok := v.Number(); ok {
				return bt.Number(f(x))
			}
			return n.general(m, v)
		}
	}
}

//go:noinline
func (n *nativeCall) ofTwo(fn *lua.Function, args *[2]source) eval {
	f := fn.Binary
	return func(m *lua.Machine) lua.Value {
		a, b := args[0].get(m), args[1].get(m)
		x, isX := a.Number()
		if y, isY := b.Number(); isX && isY {
			return bt.Number(f(x, y))
		}
		return n.general(m, a, b)
	}
}
