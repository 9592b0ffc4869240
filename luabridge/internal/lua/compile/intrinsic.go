package compile

import (
	"math"
	"unsafe"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/lua"
	"github.com/btlua/btlua/luabridge/internal/lua/library"
	"github.com/btlua/btlua/luabridge/internal/lua/syntax"
)

// nativeCall is a call of a library function whose plain case is done in line. It has one result.
type nativeCall struct {
	args [2]source
	fn   *lua.Function
	site *lua.Site
	at   int
}

// general makes the call with arguments that have been evaluated, the last of which may be several.
func (n *nativeCall) general(m *lua.Machine, args ...lua.Value) lua.Value {
	last := len(args) - 1
	*m.Slot(n.at) = n.fn.Value()
	copy(m.Slots(n.at+1, last), args)
	return m.First(m.Invoke(n.site, n.at, last+m.Push(n.site, n.at+1+last, args[last]), 0))
}

// intrinsic compiles a call of a library function that has a plain case.
func (c *compiler) intrinsic(site *lua.Site, fn *lua.Function, args []*syntax.Expr) (operand, bool) {
	form := plainly[[unary]byte]
	switch {
	case len(args) == 1 && (fn.Unary != nil || fn.Name == "type"):
	case len(args) == 2 && fn.Binary != nil:
		form = plainly[[binaryOther]byte]
	case len(args) == 2 && fn.Name == "setmetatable" && args[0].Op == syntax.Table:
		if meta, _ := c.constant(args[1]); lua.TableOf(meta) != nil {
			return c.table(args[0], lua.TableOf(meta)), true
		}
		fallthrough
	default:
		return operand{}, false
	}
	call := &nativeCall{fn: fn, site: site, at: c.take(3)}
	c.free = call.at
	for i, arg := range args {
		call.args[i] = c.expression(arg).source
	}
	if own := intrinsics[fn.Name]; own != nil {
		form = own
	}
	return computed(form(call)), true
}

// The functions that are done in line, most of them by a single instruction, and those that are called.
const (
	typeOf = iota
	squareRoot
	floor
	absolute
	least
	most
	unary
	binaryOther
)

var intrinsics = map[string]func(*nativeCall) eval{
	"type": plainly[[typeOf]byte], "math.sqrt": plainly[[squareRoot]byte], "math.floor": plainly[[floor]byte],
	"math.abs": plainly[[absolute]byte], "math.min": plainly[[least]byte], "math.max": plainly[[most]byte],
}

//go:noinline
func plainly[Which any](n *nativeCall) eval {
	return func(m *lua.Machine) lua.Value {
		which, a := unsafe.Sizeof(*new(Which)), n.args[0].get(m)
		x, isX := a.Number()
		if which == least || which == most || which == binaryOther {
			b := n.args[1].get(m)
			switch y, isY := b.Number(); {
			case !isX || !isY:
				return n.general(m, a, b)
			case which == least:
				return bt.Number(library.Min(x, y))
			case which == most:
				return bt.Number(library.Max(x, y))
			default:
				return bt.Number(n.fn.Binary(x, y))
			}
		}
		switch {
		case which == typeOf && !lua.Several.Is(a):
			return bt.String(lua.Type(a))
		case !isX:
			return n.general(m, a)
		case which == squareRoot:
			return bt.Number(math.Sqrt(x))
		case which == floor:
			return bt.Number(math.Floor(x))
		case which == absolute:
			return bt.Number(math.Abs(x))
		}
		return bt.Number(n.fn.Unary(x))
	}
}
