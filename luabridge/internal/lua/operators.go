package lua

import (
	"cmp"
	"math"
	"strings"

	"github.com/yuin/gopher-lua/ast"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/lua/syntax"
)

// Mod is the % operator on numbers, by Lua 5.1's formula.
func Mod(a, b float64) float64 {
	return a - float64(math.Floor(a/b)*b) // the conversion forbids a fused multiply-add
}

// Pow is the ^ operator on numbers.
func Pow(a, b float64) float64 {
	if b == 2 {
		return a * a
	}
	return math.Pow(a, b)
}

// Calculate applies an arithmetic operator to numbers. Negation ignores b.
func Calculate(op syntax.Op, a, b float64) float64 {
	return Inline(func() float64 {
		switch op {
		case syntax.Add:
			return a + b
		case syntax.Subtract:
			return a - b
		case syntax.Multiply:
			return a * b
		case syntax.Divide:
			return a / b
		case syntax.Modulo:
			return Mod(a, b)
		case syntax.Negate:
			return -a
		default:
			return Pow(a, b)
		}
	})
}

// handler returns the metamethod of a table or a Go value, or nil.
func (m *Machine) handler(v Value, event *Name) Value {
	if t, ok := AsTable(v); ok {
		if t.meta == nil {
			return Value{}
		}
		return t.meta.Field(event)
	}
	if class := m.classOf(v); class != nil {
		return class.Metamethod(v, event)
	}
	return Value{}
}

func (m *Machine) eitherHandler(a, b Value, event *Name) Value {
	if handler := m.handler(a, event); !handler.IsNil() {
		return handler
	}
	return m.handler(b, event)
}

// Operate applies an arithmetic operator or a comparison. For negation, b is a again.
func (m *Machine) Operate(site *Site, op syntax.Op, a, b Value) Value {
	m.At = site
	switch op {
	case syntax.Equal, syntax.Unequal:
		return bt.Bool(m.Equal(site, a, b) == (op == syntax.Equal))
	case syntax.Less, syntax.AtMost:
		return bt.Bool(m.Less(a, b, op == syntax.AtMost))
	case syntax.Greater, syntax.AtLeast:
		return bt.Bool(m.Less(b, a, op == syntax.AtLeast))
	default:
	}
	if t, ok := AsTable(a); ok && t.meta != nil {
		if handler := t.meta.Peek(events.arithmetic[op].id); !handler.IsNil() {
			return m.First(m.callWithTwo(site, handler, a, b))
		}
	}
	x, isX := m.ToNumber(a)
	if isX {
		if y, isY := m.ToNumber(b); isY {
			return bt.Number(Calculate(op, x, y))
		}
	}
	if handler := m.eitherHandler(a, b, &events.arithmetic[op]); !handler.IsNil() {
		return m.First(m.callWithTwo(site, handler, a, b))
	}
	culprit, operand := a, 0
	if isX {
		culprit, operand = b, 1
	}
	e := misuse("perform arithmetic on", culprit, site.operand(operand))
	if _, ok := culprit.Text(); ok {
		e.Hint = "strings are joined with `..`"
	}
	panic(e)
}

// callWithTwo calls a metamethod or an iterator from a site, which may be nil. The result may be [Several].
func (m *Machine) callWithTwo(site *Site, handler, a, b Value) Value {
	fn, ok := AsFunction(handler)
	if m.At = site; ok && fn.Operator != nil {
		m.Charge(CostCallback)
		return fn.Operator(m, a, b)
	}
	if !ok || site == nil || m.top+3 >= len(m.stack) || m.depth+site.Depth+2 >= MaxCalls {
		return m.callAt(m.top, nil, 0, handler, []Value{a, b})
	}
	m.Charge(CostCallback)
	at := m.top
	slots := (*[3]Value)(m.stack[at:])
	slots[0], slots[1], slots[2] = handler, a, b
	var v Value
	if fn.Native == nil {
		v = m.enter(caller{site: site}, m.depth+site.Depth+1, fn, at+1, 2, 0)
	} else {
		m.top += 3
		v = fn.Native(Call{m, at + 1, 2})
		m.top = at
	}
	m.At = site
	return v
}

// Length evaluates #v.
func (m *Machine) Length(site *Site, v Value) int {
	if t, ok := AsTable(v); ok {
		return t.Len()
	}
	if text, ok := v.Text(); ok {
		return len(text)
	}
	if list, ok := m.ListOf(v); ok && v.Identical(m.listed) {
		return list.Len()
	}
	m.At = site
	if class := m.classOf(v); class != nil {
		if n, ok := class.Len(m, v); ok {
			return n
		}
	}
	panic(misuse("get the length of", v, site.operand(0)))
}

// Equal evaluates a == b.
func (m *Machine) Equal(site *Site, a, b Value) bool {
	if a.Object() != nil && b.Object() != nil && m.isHandle(a) && m.isHandle(b) {
		return a.Identical(b)
	}
	if x, ok := a.Text(); ok {
		if len(x) >= ScannedPerUnit && split(a).bits == split(b).bits {
			m.Pay(site, len(x)/ScannedPerUnit)
		}
		return IsString(b, x)
	}
	if _, isBool := a.Bool(); isBool || a.IsNil() || b.IsNil() {
		return a.Identical(b)
	}
	if x, y := a.Object(), b.Object(); x == nil || y == nil {
		if _, number := a.Number(); number && y != nil {
			b = Scalar(b)
		} else if _, number = b.Number(); number && x != nil {
			a = Scalar(a)
		}
		return a.Equal(b)
	}
	if RawEqual(a, b) {
		return true
	}
	m.At = site
	handler := m.sharedHandler(a, b, &events.eq)
	return !handler.IsNil() && m.First(m.callWithTwo(m.At, handler, a, b)).Truthy()
}

// isHandle reports whether an object is sure to be equal to no other such.
func (m *Machine) isHandle(v Value) bool {
	return Inline(func() bool {
		if t, ok := AsTable(v); ok {
			return t.meta == nil && t.Original() == t
		}
		return m.known(v).handle
	})
}

// sharedHandler returns the metamethod that a and b both have, or nil. A Go value's serves whatever the other is.
func (m *Machine) sharedHandler(a, b Value, event *Name) Value {
	first, second := m.handler(a, event), m.handler(b, event)
	switch {
	case !first.IsNil() && (first.Identical(second) || TableOf(a) == nil):
		return first
	case TableOf(b) == nil:
		return second
	}
	return Value{}
}

// Less evaluates a < b, or a <= b.
func (m *Machine) Less(a, b Value, orEqual bool) bool {
	if x, ok := a.Number(); ok {
		if y, ok := b.Number(); ok {
			return x < y || orEqual && x == y
		}
	}
	if order, ok := m.order(a, b); ok {
		return order < 0 || orEqual && order == 0
	}
	if handler := m.sharedHandler(a, b, &events.le); orEqual && !handler.IsNil() {
		return m.First(m.callWithTwo(m.At, handler, a, b)).Truthy()
	}
	switch handler := m.sharedHandler(a, b, &events.lt); {
	case handler.IsNil():
		panic(m.comparisonError(a, b))
	case orEqual:
		return !m.First(m.callWithTwo(m.At, handler, b, a)).Truthy()
	default:
		return m.First(m.callWithTwo(m.At, handler, a, b)).Truthy()
	}
}

// order compares two strings, or an id with an id or a number.
func (m *Machine) order(a, b Value) (int, bool) {
	if x, ok := a.Text(); ok {
		y, ok := b.Text()
		m.Charge(min(len(x), len(y)) / ScannedPerUnit)
		return strings.Compare(x, y), ok
	}
	_, bitsA, isA := ID(a)
	_, bitsB, isB := ID(b)
	x, isX := roughly(a)
	y, isY := roughly(b)
	if x == y && isA && isB {
		return cmp.Compare(bitsA, bitsB), true
	}
	return cmp.Compare(x, y), isX && isY
}

func roughly(v Value) (float64, bool) {
	switch negative, bits, isID := ID(v); {
	case negative:
		return float64(int64(bits)), true
	case isID:
		return float64(bits), true
	}
	return v.Number()
}

func (m *Machine) comparisonError(a, b Value) *Error {
	sides := [2]string{Kind(a), Kind(b)}
	if m.At != nil {
		if e, ok := m.At.Node.(*ast.RelationalOpExpr); ok {
			if e.Operator[0] == '>' { // its operands were swapped
				sides[0], sides[1] = sides[1], sides[0]
			}
			for i, side := range sides {
				if name := m.At.operand(i); name != "" {
					sides[i] = "`" + name + "` (" + side + ")"
				}
			}
		}
	}
	return &Error{Message: "attempt to compare " + sides[0] + " with " + sides[1]}
}

// Concat joins the values in count slots, from the right.
func (m *Machine) Concat(site *Site, at, count int) Value {
	m.At = site
	if joined, ok := m.join(m.Slots(at, count)); ok {
		return joined
	}
	for last := count - 1; last > 0; {
		m.At = site
		values, left := m.Slots(at, last+1), last+1
		for left > 0 && IsText(values[left-1]) {
			left--
		}
		if left < last {
			values[left], _ = m.join(values[left:])
			last = left
			continue
		}
		last--
		a, b := values[last], values[last+1]
		handler := m.eitherHandler(a, b, &events.concat)
		if handler.IsNil() {
			panic(concatError(site, a, b, last))
		}
		v := m.First(m.callWithTwo(m.At, handler, a, b))
		*m.Slot(at + last) = v
	}
	return *m.Slot(at)
}

// join does nothing unless all of the values are text.
func (m *Machine) join(values []Value) (joined Value, ok bool) {
	for _, v := range values {
		if !IsText(v) {
			return Value{}, false
		}
	}
	b := m.text[:0]
	for _, v := range values {
		if s, ok := v.Text(); ok {
			checkLength(len(b) + len(s))
			b = append(b, s...)
		} else if f, ok := v.Number(); !ok {
			b = append(b, v.String()...)
		} else if b = AppendNumber(b, f); f != float64(int32(f)) {
			m.Charge(1)
		}
	}
	if len(b) > freeJoin {
		m.Charge((len(b) - freeJoin) / BytesPerUnit)
	}
	return m.finish(b), true
}

// concatError blames one side of the nth `..` of a chain.
func concatError(site *Site, a, b Value, nth int) *Error {
	node, _ := site.Node.(*ast.StringConcatOpExpr)
	for range nth {
		node, _ = node.Rhs.(*ast.StringConcatOpExpr)
	}
	culprit, operand := a, 0
	if IsText(a) {
		culprit, operand = b, 1
	}
	e := misuse("concatenate", culprit, syntax.OperandName(node, operand)).hint("tostring(v) makes text of any value")
	e.Pos = bt.Pos{File: site.Pos().File, Line: node.Line()}
	return e
}
