package compile

import (
	"math"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/lua"
	"github.com/btlua/btlua/luabridge/internal/lua/syntax"
)

// Comparison is a leaf that only compares a field of its actor, or a key of its blackboard, with a constant, as most
// conditions do. Its caller can work it out with no call, when the operand is as expected.
type Comparison struct {
	// Field is nil for a key.
	Field *lua.Field
	Key   bt.Key
	// A Numeric one asks whether the operand is from Low to High, and any other whether it is identical to Value.
	// The leaf's status is Holds if so, and otherwise Fails.
	Low, High    float64
	Value        lua.Value
	Numeric      bool
	Holds, Fails bt.Status
}

func (o operand) asComparison() *Comparison {
	p := o.pair
	if p == nil || !isTest(p.op) || p.op == sameText || p.y.mode != fromConstant || p.x.mode != fromBoard && (p.x.mode != fromField || !p.x.field.Own) {
		return nil
	}
	limit, isNumber := p.y.value.Number()
	t := &Comparison{Field: p.x.field, Key: p.x.key, Low: limit, High: limit, Value: p.y.value, Numeric: isNumber, Holds: bt.Success, Fails: bt.Failure}
	switch infinity := math.Inf(1); {
	case isNumber && math.IsInf(limit, 0), !isNumber && (p.op != identical || t.Field != nil):
		return nil
	case p.op == syntax.Less:
		t.Low, t.High = -infinity, math.Nextafter(limit, -infinity)
	case p.op == syntax.AtMost:
		t.Low = -infinity
	case p.op == syntax.Greater:
		t.Low, t.High = math.Nextafter(limit, infinity), infinity
	case p.op == syntax.AtLeast:
		t.High = infinity
	case p.inverse:
		t.Holds, t.Fails = t.Fails, t.Holds
	}
	return t
}
