package sandbox

import (
	"math"

	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"

	"github.com/btlua/btlua/luabridge/internal/sandbox/layout"
)

func calculate(operator byte, a, b float64) float64 {
	switch operator {
	case '+':
		return a + b
	case '-':
		return a - b
	case '*':
		return a * b
	case '/':
		return a / b
	case '%':
		return Mod(a, b)
	}
	return math.Pow(a, b)
}

func eitherMetamethod(a, b lua.LValue, event string) lua.LValue {
	if m := metamethod(a, event); !isNil(m) {
		return m
	}
	return metamethod(b, event)
}

func (s *state) arithmetic(operator byte, event string, a, b lua.LValue) lua.LValue {
	if x, ok := s.vm.toNumber(a); ok {
		if y, ok := s.vm.toNumber(b); ok {
			return number(calculate(operator, x, y))
		}
	}
	if m := eitherMetamethod(a, b, event); !isNil(m) {
		return s.call(m, a, b)
	}
	panic(s.arithmeticError(a, b))
}

func (s *state) arithmeticError(a, b lua.LValue) *Error {
	_, numeric := a.(lua.LNumber)
	if text, ok := a.(lua.LString); ok {
		_, numeric = ParseNumber(string(text))
	}
	culprit, operand := a, 0
	if numeric {
		culprit, operand = b, 1
	}
	e := s.misuse("perform arithmetic on", culprit, operand)
	if culprit.Type() == lua.LTString {
		e.Hint = "strings are joined with `..`"
	}
	return e
}

// stringArithmetic returns the metatable that keeps gopher-lua from converting
// strings to numbers by Go's rules, in which "010" is 8.
func stringArithmetic() *lua.LTable {
	mt := newTable()
	for event, operator := range map[string]byte{"__add": '+', "__sub": '-', "__mul": '*', "__div": '/', "__pow": '^'} {
		Put(mt, lua.LString(event), builtin("", func(c call) int {
			return c.give(c.arithmetic(operator, event, c.arg(1), c.arg(2)))
		}))
	}
	Put(mt, lua.LString("__unm"), builtin("", func(c call) int {
		n, ok := c.vm.toNumber(c.arg(1))
		if !ok {
			panic(c.misuse("perform arithmetic on", c.arg(1), 0))
		}
		return c.give(lua.LNumber(-n))
	}))
	return mt
}

func (s *state) length(v lua.LValue) int {
	switch v := v.(type) {
	case lua.LString:
		return len(v)
	case *lua.LTable:
		return Len(v)
	case Sized:
		return v.Len(s.L)
	}
	panic(s.misuse("get the length of", v, 0))
}

func (s *state) equal(a, b lua.LValue) bool {
	switch x := a.(type) {
	case lua.LNumber:
		y, ok := b.(lua.LNumber)
		return ok && x == y
	case lua.LString:
		s.vm.Charge(len(x) / scannedPerUnit)
		y, ok := b.(lua.LString)
		return ok && x == y
	case *lua.LTable:
		if y, ok := b.(*lua.LTable); !ok || x == y {
			return ok
		}
		m := sharedMetamethod(a, b, "__eq")
		return m != nil && lua.LVAsBool(s.call(m, a, b))
	}
	if a == b {
		return true
	}
	if x, ok := a.(Equaler); ok {
		return x.Equal(b)
	}
	return false
}

// sharedMetamethod returns the metamethod that a and b both have, or nil.
func sharedMetamethod(a, b lua.LValue, event string) lua.LValue {
	if m := metamethod(a, event); callable(m) && m == metamethod(b, event) {
		return m
	}
	return nil
}

// less evaluates a < b, or a <= b.
func (s *state) less(a, b lua.LValue, orEqual bool) bool {
	switch x := a.(type) {
	case lua.LNumber:
		if y, ok := b.(lua.LNumber); ok {
			return x < y || orEqual && x == y
		}
	case lua.LString:
		if y, ok := b.(lua.LString); ok {
			s.vm.Charge(min(len(x), len(y)) / scannedPerUnit)
			if orEqual {
				return x <= y
			}
			return x < y
		}
	case *lua.LTable:
		if m := sharedMetamethod(a, b, "__le"); m != nil && orEqual {
			return lua.LVAsBool(s.call(m, a, b))
		}
		if m := sharedMetamethod(a, b, "__lt"); m != nil {
			if orEqual {
				return !lua.LVAsBool(s.call(m, b, a))
			}
			return lua.LVAsBool(s.call(m, a, b))
		}
	case Ordered:
		if order, ok := x.Compare(b); ok {
			return order < 0 || orEqual && order == 0
		}
	}
	if y, ok := b.(Ordered); ok {
		if order, ok := y.Compare(a); ok {
			return order > 0 || orEqual && order == 0
		}
	}
	panic(s.comparisonError(a, b))
}

func (s *state) comparisonError(a, b lua.LValue) *Error {
	sides := [2]string{kind(a), kind(b)}
	if at := s.site(); at != nil && !s.CurrentFrame.Fn.IsG {
		if e, ok := at.node.(*ast.RelationalOpExpr); ok {
			if e.Operator[0] == '>' { // compiled with its operands swapped
				sides[0], sides[1] = sides[1], sides[0]
			}
			for i, side := range sides {
				if name := operandName(e, i); name != "" {
					sides[i] = "`" + name + "` (" + side + ")"
				}
			}
		}
	}
	return failure("attempt to compare %s with %s", sides[0], sides[1])
}

// concat joins the registers first to last, from the right.
func (s *state) concat(f *layout.Frame, first, last int) lua.LValue {
	for last > first {
		left := last + 1
		for left > first && isText(s.operand(f, left-1)) {
			left--
		}
		if left < last {
			s.set(f, left, s.vm.join(s.Reg.Array[f.LocalBase+left:f.LocalBase+last+1]))
			last = left
			continue
		}
		last--
		a, b := s.operand(f, last), s.operand(f, last+1)
		m := eitherMetamethod(a, b, "__concat")
		if isNil(m) {
			panic(s.concatError(a, b, last-first))
		}
		s.set(f, last, s.call(m, a, b))
	}
	return s.operand(f, first)
}

// concatError blames one side of the nth `..` of a chain.
func (s *state) concatError(a, b lua.LValue, nth int) *Error {
	node := s.site().node.(*ast.StringConcatOpExpr)
	for range nth {
		node = node.Rhs.(*ast.StringConcatOpExpr)
	}
	culprit, operand := a, 0
	if isText(a) {
		culprit, operand = b, 1
	}
	e := misuse("concatenate", culprit, operandName(node, operand)).hint("tostring(v) makes text of any value")
	e.File, _ = Where(s.L)
	e.Line = node.Line()
	return e
}

func isText(v lua.LValue) bool {
	switch v.(type) {
	case lua.LString, lua.LNumber, Textual:
		return true
	}
	return false
}

// join concatenates values for which isText holds.
func (vm *VM) join(values []lua.LValue) lua.LValue {
	text := vm.newText()
	for _, v := range values {
		text.addValue(v)
	}
	return text.finish()
}
