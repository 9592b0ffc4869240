package compile

import (
	"unsafe"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/lua"
	"github.com/btlua/btlua/luabridge/internal/lua/syntax"
)

// Most of a function's time would go in calling the closures of its operators' operands, so there is a closure for each
// operator and each pair of sources. They are all instances of fused.

// pair is an operator and its operands.
type pair struct {
	x, y   source
	site   *lua.Site
	access syntax.Access
	op     syntax.Op
	// inverse says that a test gives the opposite. Its arms are yes and no, if it branches.
	inverse bool
	yes, no source
	// slot is where a sum is stored.
	slot int
}

// These tests take the place of == with a constant that is no number, and of a condition that is no comparison.
const (
	identical = syntax.Unequal + 1 + iota
	sameText
	truthy
)

func isTest(op syntax.Op) bool { return op >= syntax.Less }

// What an instance of fused does with its result is added to its operator.
const (
	branches = 1 << 5
	stores   = 2 << 5
)

// branching returns a test that goes on to one of two operands.
func (p pair) branching(yes, no operand) eval {
	if p.yes, p.no = yes.source, no.source; p.inverse {
		p.yes, p.no = p.no, p.yes
	}
	return [...]func(*pair) eval{
		syntax.Less: byLeft[[branches + syntax.Less]byte], syntax.AtMost: byLeft[[branches + syntax.AtMost]byte],
		syntax.Greater: byLeft[[branches + syntax.Greater]byte], syntax.AtLeast: byLeft[[branches + syntax.AtLeast]byte],
		syntax.Equal: byLeft[[branches + syntax.Equal]byte], identical: byLeftOnly[[branches + identical]byte],
		sameText: byLeftOnly[[branches + sameText]byte], truthy: byLeftOnly[[branches + truthy]byte],
	}[p.op](&p)
}

// storing returns the statement that puts a sum or a difference in a slot.
func (p pair) storing(slot int) eval {
	if p.slot = slot; p.op == syntax.Add {
		return byLeft[[stores + syntax.Add]byte](&p)
	}
	return byLeft[[stores + syntax.Subtract]byte](&p)
}

var byOperator = [...]func(*pair) eval{
	syntax.Index: byLeft[[syntax.Index]byte], syntax.Add: byLeft[[syntax.Add]byte], syntax.Subtract: byLeft[[syntax.Subtract]byte],
	syntax.Multiply: byLeft[[syntax.Multiply]byte], syntax.Divide: byLeft[[syntax.Divide]byte],
	syntax.Modulo: byLeft[[syntax.Modulo]byte], syntax.Power: byLeft[[syntax.Power]byte],
}

// binary compiles an operator or an indexing.
func binary(p *pair) operand {
	switch text, isText := p.y.value.Text(); {
	case p.op != syntax.Equal && p.op != syntax.Unequal:
	case p.y.mode != fromConstant || p.y.class() == fromConstant || p.y.value.Object() != nil || len(text) >= lua.ScannedPerUnit:
		p.op, p.inverse = syntax.Equal, p.op == syntax.Unequal
	case p.x.mode == fromConstant:
		return known(bt.Bool(p.x.value.Equal(p.y.value) == (p.op == syntax.Equal)))
	case isText:
		p.op, p.inverse = sameText, p.op == syntax.Unequal
	default:
		p.op, p.inverse = identical, p.op == syntax.Unequal
	}
	result := operand{source: p.inLine()}
	if result.pair = p; isTest(p.op) {
		result.eval = p.branching(known(bt.Bool(true)), known(bt.Bool(false)))
	} else {
		result.eval = byOperator[p.op](p)
	}
	if p.op == syntax.Add && p.x.mode == fromProduct && p.y.mode == fromProduct {
		result.eval = sumOfProducts(p, result.eval)
	}
	if p.x.class() == fromConstant && p.y.class() == fromConstant && p.op != syntax.Index {
		return known(result.eval(nil))
	}
	return result
}

// sumOfProducts compiles `a * b + c * d`, as in a distance or a dot product.
//
//go:noinline
func sumOfProducts(p *pair, general eval) eval {
	return func(m *lua.Machine) lua.Value {
		a, isA := m.Slot(int(p.x.slot)).Number()
		b, isB := m.Slot(int(p.x.other)).Number()
		c, isC := m.Slot(int(p.y.slot)).Number()
		if d, isD := m.Slot(int(p.y.other)).Number(); isA && isB && isC && isD {
			return bt.Number(float64(a*b) + float64(c*d)) // the conversions forbid a fused multiply-add
		}
		return general(m)
	}
}

// inLine returns the source of a pair whose plain case needs no call.
func (p *pair) inLine() source {
	x, y := p.x, p.y
	if x.mode == fromConstant && (p.op == syntax.Add || p.op == syntax.Multiply) {
		x, y = y, x
	}
	switch f, isNumber := y.value.Number(); {
	case x.mode == fromConstant && y.mode == fromLocal && p.op == syntax.Index:
		return source{mode: fromEntry, value: x.value, other: y.slot}
	case x.mode != fromLocal:
	case y.mode == fromLocal:
		modes := map[syntax.Op]mode{syntax.Index: fromItem, syntax.Add: fromSum, syntax.Subtract: fromDifference, syntax.Multiply: fromProduct}
		return source{mode: modes[p.op], slot: x.slot, other: y.slot}
	case y.mode != fromConstant || !isNumber:
	case p.op == syntax.Add:
		return source{mode: fromOffset, slot: x.slot, value: y.value}
	case p.op == syntax.Subtract:
		return source{mode: fromOffset, slot: x.slot, value: bt.Number(-f)}
	case p.op == syntax.Multiply:
		return source{mode: fromScaled, slot: x.slot, value: y.value}
	}
	return source{}
}

// class returns the mode that fused is instantiated for, in which a constant is sure to be a number.
func (s *source) class() mode {
	if _, isNumber := s.value.Number(); s.mode == fromConstant && !isNumber {
		return fromCall
	}
	return min(s.mode, fromOther)
}

func byLeft[Op any](p *pair) eval {
	class := p.x.class()
	if p.op == syntax.Index {
		class = min(p.x.mode, fromOther)
	}
	return [...]func(*pair) eval{
		byRight[Op, [fromCall]byte], byRight[Op, [fromConstant]byte], byRight[Op, [fromLocal]byte],
		byRight[Op, [fromField]byte], byRight[Op, [fromOther]byte],
	}[class](p)
}

func byRight[Op, X any](p *pair) eval {
	return [...]func(*pair) eval{
		fused[Op, X, [fromCall]byte], fused[Op, X, [fromConstant]byte], fused[Op, X, [fromLocal]byte],
		fused[Op, X, [fromField]byte], fused[Op, X, [fromOther]byte],
	}[p.y.class()](p)
}

// byLeftOnly is for a test whose right operand is a constant, if it has one.
func byLeftOnly[Op any](p *pair) eval {
	type y = [fromConstant]byte
	return [...]func(*pair) eval{
		fused[Op, [fromCall]byte, y], fused[Op, [fromConstant]byte, y], fused[Op, [fromLocal]byte, y],
		fused[Op, [fromField]byte, y], fused[Op, [fromOther]byte, y],
	}[min(p.x.mode, fromOther)](p)
}

//go:noinline
func fused[Op, X, Y any](p *pair) eval {
	return func(m *lua.Machine) lua.Value {
		op, then := syntax.Op(unsafe.Sizeof(*new(Op))%branches), unsafe.Sizeof(*new(Op))/branches*branches
		left, right := mode(unsafe.Sizeof(*new(X))), mode(unsafe.Sizeof(*new(Y)))
		a := p.x.load(m, left)
		b := p.y.load(m, right)
		x, isX := a.Number()
		y, isY := b.Number()
		isX, isY = isX || left == fromConstant, isY || right == fromConstant
		switch {
		case op == syntax.Index:
			if t, ok := lua.AsTable(a); ok {
				if item := t.Item(lua.Ordinal(b)); item != nil {
					return *item
				}
				return m.IndexTable(p.site, t, b, p.access)
			}
			return m.Index(p.site, a, b, p.access)
		case op > syntax.Unequal:
			if op == truthy && a.Truthy() || op == identical && a.Identical(b) || op == sameText && lua.SameText(a, b) {
				return p.yes.peek(m)
			}
			return p.no.peek(m)
		case isX && isY && then == branches:
			if op == syntax.Less && x < y || op == syntax.AtMost && x <= y || op == syntax.Greater && x > y ||
				op == syntax.AtLeast && x >= y || op == syntax.Equal && x == y {
				return p.yes.peek(m)
			}
			return p.no.peek(m)
		case isX && isY && then == stores:
			*m.Slot(p.slot) = bt.Number(lua.Calculate(op, x, y))
			return lua.Proceed.Value()
		case isX && isY:
			return bt.Number(lua.Calculate(op, x, y))
		case op == syntax.Equal:
			if m.Equal(p.site, a, b) {
				return p.yes.peek(m)
			}
			return p.no.peek(m)
		case then == 0:
			return m.Operate(p.site, op, a, b)
		}
		return p.general(m, a, b)
	}
}

// general goes on with a pair that branches or stores, and whose operands are not both numbers.
func (p *pair) general(m *lua.Machine, a, b lua.Value) lua.Value {
	switch {
	case !isTest(p.op):
		v := m.Operate(p.site, p.op, a, b)
		*m.Slot(p.slot) = v
		return lua.Proceed.Value()
	case m.Operate(p.site, p.op, a, b).Truthy():
		return p.yes.peek(m)
	}
	return p.no.peek(m)
}
