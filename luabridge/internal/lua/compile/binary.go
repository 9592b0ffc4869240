package compile

import (
	"unsafe"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/lua"
	"github.com/btlua/btlua/luabridge/internal/lua/syntax"
)

// Most of a function's time would go in calling the closures of its operators' operands, so there is a closure for each
// operator and each pair of sources. They are all instances of fused.

// pair is an indexing, or an operation on two operands that are expected to be numbers.
type pair struct {
	x, y         source
	evalX, evalY eval
	site         *lua.Site
	access       syntax.Access
}

var byOperator = [...]func(*pair) eval{
	syntax.Add: byLeft[[syntax.Add]byte], syntax.Subtract: byLeft[[syntax.Subtract]byte],
	syntax.Multiply: byLeft[[syntax.Multiply]byte], syntax.Divide: byLeft[[syntax.Divide]byte],
	syntax.Modulo: byLeft[[syntax.Modulo]byte], syntax.Power: fused[[syntax.Power]byte, [fromCall]byte, [fromCall]byte],
	syntax.Less: byLeft[[syntax.Less]byte], syntax.AtMost: byLeft[[syntax.AtMost]byte],
	syntax.Greater: byLeft[[syntax.Greater]byte], syntax.AtLeast: byLeft[[syntax.AtLeast]byte],
	syntax.Equal: byLeft[[syntax.Equal]byte], syntax.Unequal: byLeft[[syntax.Unequal]byte],
}

func binary(site *lua.Site, op syntax.Op, x, y operand) operand {
	_, numberX := x.value.Number()
	_, numberY := y.value.Number()
	if op >= syntax.Equal && y.known() && !numberY {
		if same, ok := equality(op == syntax.Equal, x, y.value); ok {
			return same
		}
	}
	result := computed(byOperator[op](&pair{x.numeric(), y.numeric(), x.eval, y.eval, site, syntax.Read}))
	if numberX && numberY {
		return known(result.eval(nil))
	}
	return result
}

// numeric returns the operand's source, in which a constant is sure to be a number.
func (o operand) numeric() source {
	if _, ok := o.value.Number(); o.known() && !ok {
		return source{}
	}
	return o.source
}

// equality compiles == if want is true, and otherwise ~=, with a constant that is nil, a boolean or a short string.
//
//go:noinline
func equality(want bool, x operand, constant lua.Value) (operand, bool) {
	evalX, key := x.eval, x.key
	switch text, isText := constant.Text(); {
	case constant.Object() != nil || len(text) >= lua.ScannedPerUnit:
		return operand{}, false
	case x.known():
		return known(bt.Bool(x.value.Equal(constant) == want)), true
	case isText:
		return computed(func(m *lua.Machine) lua.Value { return bt.Bool(lua.IsString(evalX(m), text) == want) }), true
	case x.mode == fromBoard:
		return computed(func(m *lua.Machine) lua.Value { return bt.Bool(m.Run.Get(key).Identical(constant) == want) }), true
	}
	return computed(func(m *lua.Machine) lua.Value { return bt.Bool(evalX(m).Identical(constant) == want) }), true
}

func byLeft[Op any](p *pair) eval {
	return [...]func(*pair) eval{
		byRight[Op, [fromCall]byte], byRight[Op, [fromConstant]byte], byRight[Op, [fromLocal]byte],
		byRight[Op, [fromBoard]byte], byRight[Op, [fromField]byte],
	}[p.x.mode](p)
}

func byRight[Op, X any](p *pair) eval {
	return [...]func(*pair) eval{
		fused[Op, X, [fromCall]byte], fused[Op, X, [fromConstant]byte], fused[Op, X, [fromLocal]byte],
		fused[Op, X, [fromBoard]byte], fused[Op, X, [fromField]byte],
	}[p.y.mode](p)
}

//go:noinline
func fused[Op, X, Y any](p *pair) eval {
	return func(m *lua.Machine) lua.Value {
		var a, b lua.Value
		op := syntax.Op(unsafe.Sizeof(*new(Op)))
		switch mode(unsafe.Sizeof(*new(X))) {
		case fromCall:
			a = p.evalX(m)
		case fromConstant:
			if a = p.x.value; op != syntax.Index {
				f, _ := a.Number()
				a = bt.Number(f)
			}
		case fromLocal:
			a = *m.Slot(p.x.slot)
		case fromBoard:
			a = m.Run.Get(p.x.key)
		case fromField:
			o := *m.Slot(p.x.slot)
			if t, ok := lua.AsTable(o); ok {
				if a = p.x.field.In(t); a.IsNil() {
					a = p.x.field.Get(m, o)
				}
			} else if f, ok := p.x.field.Float(o); ok {
				a = bt.Number(*f)
			} else {
				a = p.x.field.Get(m, o)
			}
		}
		switch mode(unsafe.Sizeof(*new(Y))) {
		case fromCall:
			b = p.evalY(m)
		case fromConstant:
			f, _ := p.y.value.Number()
			b = bt.Number(f)
		case fromLocal:
			b = *m.Slot(p.y.slot)
		case fromBoard:
			b = m.Run.Get(p.y.key)
		case fromField:
			o := *m.Slot(p.y.slot)
			if t, ok := lua.AsTable(o); ok {
				if b = p.y.field.In(t); b.IsNil() {
					b = p.y.field.Get(m, o)
				}
			} else if f, ok := p.y.field.Float(o); ok {
				b = bt.Number(*f)
			} else {
				b = p.y.field.Get(m, o)
			}
		}
		if op == syntax.Index {
			t, isTable := lua.AsTable(a)
			if i, whole := lua.Integer(b); isTable && whole {
				if items := t.Items(); uint(i-1) < uint(len(items)) && !items[i-1].IsNil() {
					return items[i-1]
				}
			}
			return m.Index(p.site, a, b, p.access)
		}
		x, isX := a.Number()
		y, isY := b.Number()
		if !isX || !isY {
			if op >= syntax.Equal {
				return bt.Bool(m.Equal(p.site, a, b) == (op == syntax.Equal))
			}
			return m.Operate(p.site, op, a, b)
		}
		switch op {
		case syntax.Add:
			return bt.Number(x + y)
		case syntax.Subtract:
			return bt.Number(x - y)
		case syntax.Multiply:
			return bt.Number(x * y)
		case syntax.Divide:
			return bt.Number(x / y)
		case syntax.Modulo:
			return bt.Number(lua.Mod(x, y))
		case syntax.Power:
			return bt.Number(lua.Pow(x, y))
		case syntax.Less:
			return bt.Bool(x < y)
		case syntax.AtMost:
			return bt.Bool(x <= y)
		case syntax.Greater:
			return bt.Bool(x > y)
		case syntax.AtLeast:
			return bt.Bool(x >= y)
		case syntax.Equal:
			return bt.Bool(x == y)
		default:
			return bt.Bool(x != y)
		}
	}
}
