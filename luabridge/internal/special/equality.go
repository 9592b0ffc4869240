package special

import (
	"github.com/yuin/gopher-lua/ast"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/proxy"
	"github.com/btlua/btlua/luabridge/internal/sandbox"
)

// equality compiles == if want is true, and otherwise ~=.
func (c *compiler) equality(e ast.Expr, want bool, x, y operand) operand {
	evalX, evalY, s := x.eval, y.eval, c.siteOf(e)
	constant, key := y.value, x.key
	text, isText := y.name()
	switch scalar := y.known() && constant.Object() == nil && len(text) <= shortText; {
	case scalar && x.known():
		return known(bt.Bool(x.value.Equal(constant) == want))
	case scalar && constant.IsNil() && x.mode == fromSlot:
		return computed(func(f *Frame) bt.Value { return bt.Bool(f.Run.Get(key).IsNil() == want) })
	case scalar && constant.IsNil():
		return computed(func(f *Frame) bt.Value { return bt.Bool(evalX(f).IsNil() == want) })
	case scalar && isText:
		return computed(func(f *Frame) bt.Value {
			other, ok := evalX(f).Text()
			return bt.Bool((ok && same(other, text)) == want)
		})
	case scalar:
		return computed(func(f *Frame) bt.Value { return bt.Bool(evalX(f).Equal(constant) == want) })
	}
	return computed(func(f *Frame) bt.Value {
		a, b := evalX(f), evalY(f)
		if text, ok := a.Text(); ok && len(text) <= shortText {
			other, ok := b.Text()
			return bt.Bool((ok && same(text, other)) == want)
		}
		if equal, plain := f.equal(a, b); plain {
			return bt.Bool(equal == want)
		}
		return f.perform(s, a, b)
	})
}

// same is a == b, with no call if they differ at once.
func same(a, b string) bool { return len(a) == len(b) && (a == "" || a[0] == b[0] && a == b) }

// equal compares what is not a string, if it is a scalar, a handle or a table with no metatable.
func (f *Frame) equal(a, b bt.Value) (equal, plain bool) {
	x, y := a.Object(), b.Object()
	typ := proxy.Split(x).Type
	switch table, isTable := x.(proxy.Table); {
	case x == nil || y == nil:
		_, isText := a.Text()
		return !isText && a.Equal(b), !isText
	case typ != proxy.Split(y).Type:
		return false, false
	case typ == f.handleType || isTable && sandbox.Metatable(table.Lua) == nil:
		return a.Identical(b), true
	}
	if _, isRecord := x.(*proxy.Record); isRecord || !f.Machine.TypeOf(x).Handle() {
		return false, false
	}
	f.handleType = typ
	return a.Identical(b), true
}
