package compile

import (
	"reflect"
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
	op           syntax.Op
	// yes and no are the arms of a comparison that branches, and slot is where a sum is stored.
	yes, no arm
	slot    int
}

// arm is a value, unless it has an eval.
type arm struct {
	eval  eval
	value lua.Value
}

func armOf(o operand) arm {
	if o.known() {
		return arm{value: o.value}
	}
	return arm{eval: o.eval}
}

// What an instance of fused does with its result is added to its operator.
const (
	branches = 1 << 5
	stores   = 2 << 5
)

// branching returns a comparison that goes on to one of two operands, or nil.
func (p pair) branching(yes, no operand) eval {
	if p.yes, p.no = armOf(yes), armOf(no); p.op < syntax.Less {
		return nil
	}
	return [...]func(*pair) eval{
		byLeft[[branches + syntax.Less]byte], byLeft[[branches + syntax.AtMost]byte], byLeft[[branches + syntax.Greater]byte],
		byLeft[[branches + syntax.AtLeast]byte], byLeft[[branches + syntax.Equal]byte], byLeft[[branches + syntax.Unequal]byte],
	}[p.op-syntax.Less](&p)
}

// storing returns the statement that puts a sum or a difference in a slot, if its left operand is a local; or nil.
func (p pair) storing(slot int) eval {
	switch p.slot = slot; {
	case p.x.mode == fromLocal && p.op == syntax.Add:
		return byRight[[stores + syntax.Add]byte, [fromLocal]byte](&p)
	case p.x.mode == fromLocal && p.op == syntax.Subtract:
		return byRight[[stores + syntax.Subtract]byte, [fromLocal]byte](&p)
	}
	return nil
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
	p := &pair{x: x.numeric(), y: y.numeric(), evalX: x.eval, evalY: y.eval, site: site, op: op}
	result := operand{eval: byOperator[op](p), pair: p}
	if op == syntax.Add && x.isProduct() && y.isProduct() {
		result.eval = sumOfProducts(x, y, result.eval)
	}
	if numberX && numberY {
		return known(result.eval(nil))
	}
	return result
}

// isProduct reports whether the operand multiplies two locals.
func (o operand) isProduct() bool {
	return o.pair != nil && o.pair.op == syntax.Multiply && o.pair.x.mode == fromLocal && o.pair.y.mode == fromLocal
}

// sumOfProducts compiles `a * b + c * d`, as in a distance or a dot product.
//
//go:noinline
func sumOfProducts(x, y operand, general eval) eval {
	slots := [...]int{x.pair.x.slot, x.pair.y.slot, y.pair.x.slot, y.pair.y.slot}
	return func(m *lua.Machine) lua.Value {
		a, isA := m.Slot(slots[0]).Number()
		b, isB := m.Slot(slots[1]).Number()
		c, isC := m.Slot(slots[2]).Number()
		if d, isD := m.Slot(slots[3]).Number(); isA && isB && isC && isD {
			return bt.Number(float64(a*b) + float64(c*d)) // the conversions forbid a fused multiply-add
		}
		return general(m)
	}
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
		result := computed(func(m *lua.Machine) lua.Value { return bt.Bool(m.Run.Get(key).Identical(constant) == want) })
		if result.test = (&Comparison{Key: key, Value: constant}); !want {
			result.test.Inverse = 1
		}
		return result, true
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
		var list lua.List
		op, then := syntax.Op(unsafe.Sizeof(*new(Op))%branches), unsafe.Sizeof(*new(Op))/branches*branches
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
			} else if at, kind := p.x.field.Scalar(o); kind == reflect.Float64 {
				a = bt.Number(*(*float64)(at))
			} else if kind == reflect.Float32 {
				a = bt.Number(float64(*(*float32)(at)))
			} else if kind != reflect.Invalid {
				a = lua.LoadScalar(at, kind)
			} else if op != syntax.Index {
				a = p.x.field.Get(m, o)
			} else if found, ok := p.x.field.List(o); ok {
				a, list = o, found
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
			} else if at, kind := p.y.field.Scalar(o); kind == reflect.Float64 {
				b = bt.Number(*(*float64)(at))
			} else if kind == reflect.Float32 {
				b = bt.Number(float64(*(*float32)(at)))
			} else if kind != reflect.Invalid {
				b = lua.LoadScalar(at, kind)
			} else {
				b = p.y.field.Get(m, o)
			}
		}
		if op == syntax.Index {
			if mode(unsafe.Sizeof(*new(X))) == fromField && list.Item != nil {
				m.At = p.site
				if item, ok := list.Get(m, b, p.access); ok {
					return item
				}
				a = p.x.field.Get(m, a)
			}
			t, isTable := lua.AsTable(a)
			if i, whole := lua.Integer(b); isTable && whole {
				if items := t.Items(); uint(i-1) < uint(len(items)) && !items[i-1].IsNil() {
					return items[i-1]
				}
			}
			return m.Index(p.site, a, b, p.access)
		}
		var v lua.Value
		var holds bool
		x, isX := a.Number()
		switch y, isY := b.Number(); {
		case (!isX || !isY) && op >= syntax.Equal:
			holds = m.Equal(p.site, a, b) == (op == syntax.Equal)
		case !isX || !isY:
			v = m.Operate(p.site, op, a, b)
			holds = v.Truthy()
		case op == syntax.Add:
			v = bt.Number(x + y)
		case op == syntax.Subtract:
			v = bt.Number(x - y)
		case op == syntax.Multiply:
			v = bt.Number(x * y)
		case op == syntax.Divide:
			v = bt.Number(x / y)
		case op == syntax.Modulo:
			v = bt.Number(lua.Mod(x, y))
		case op == syntax.Power:
			v = bt.Number(lua.Pow(x, y))
		case op == syntax.Less:
			holds = x < y
		case op == syntax.AtMost:
			holds = x <= y
		case op == syntax.Greater:
			holds = x > y
		case op == syntax.AtLeast:
			holds = x >= y
		default:
			holds = (x == y) == (op == syntax.Equal)
		}
		switch {
		case then == stores:
			*m.Slot(p.slot) = v
			return lua.Proceed.Value()
		case op < syntax.Less:
			return v
		case then != branches:
			return bt.Bool(holds)
		case holds && p.yes.eval != nil:
			return p.yes.eval(m)
		case holds:
			return p.yes.value
		case p.no.eval != nil:
			return p.no.eval(m)
		}
		return p.no.value
	}
}
