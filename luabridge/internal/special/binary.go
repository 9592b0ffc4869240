package special

import (
	"math"
	"unsafe"

	"github.com/yuin/gopher-lua/ast"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/proxy"
	"github.com/btlua/btlua/luabridge/internal/sandbox"
)

// Most of a leaf's time would go in calling the closures of an operator's operands, so there is a closure for each
// operator and each pair of sources. They are all instances of fused. Go has no constant type parameters, so each
// choice is passed as the length of an array type: the compiler makes code for each such type, and folds the switches.

type operator uint8

const (
	add operator = iota
	subtract
	multiply
	divide
	modulo
	less
	atMost
	greater
	atLeast
	equal
	unequal
)

// pair is an operation on two operands.
type pair struct {
	x, y         source
	evalX, evalY Eval
	site         *site
}

func (c *compiler) binary(e ast.Expr, symbol string, x, y operand) operand {
	p := &pair{x.source, y.source, x.eval, y.eval, c.siteOf(e)}
	build := map[string]func(*pair) Eval{
		"+": byLeft[[add]byte], "-": byLeft[[subtract]byte], "*": byLeft[[multiply]byte], "/": byLeft[[divide]byte],
		"%": byLeft[[modulo]byte], "^": power, "==": byLeft[[equal]byte], "~=": byLeft[[unequal]byte],
		"<": byLeft[[less]byte], "<=": byLeft[[atMost]byte], ">": byLeft[[greater]byte], ">=": byLeft[[atLeast]byte],
	}[symbol]
	result := computed(build(p))
	_, numberX := x.value.Number()
	_, numberY := y.value.Number()
	scalars := x.known() && y.known() && (x.value.Object() == nil || y.value.Object() == nil)
	switch {
	case numberX && numberY, scalars && (symbol == "==" || symbol == "~="):
		return known(result.eval(nil))
	case symbol == "*" && x.mode == fromLocal && y.mode == fromLocal:
		result.source = source{mode: fromProduct, register: x.register, other: y.register}
	}
	return result
}

func power(p *pair) Eval {
	return func(f *Frame) bt.Value {
		a, b := p.evalX(f), p.evalY(f)
		x, isX := a.Number()
		y, isY := b.Number()
		switch {
		case !isX || !isY:
			return f.perform(p.site, a, b)
		case y == 2 && math.Abs(x) > 1e-150:
			return bt.Number(x * x) // as math.Pow gives, but for results too small to be normal
		}
		return computedNumber(math.Pow(x, y))
	}
}

func byLeft[Op any](p *pair) Eval {
	return [...]func(*pair) Eval{
		byRight[Op, [fromCall]byte], byRight[Op, [fromConstant]byte], byRight[Op, [fromLocal]byte], byRight[Op, [fromSlot]byte],
		byRight[Op, [fromActorField]byte], byRight[Op, [fromLocalField]byte], byRight[Op, [fromProduct]byte],
	}[p.x.mode](p)
}

func byRight[Op, X any](p *pair) Eval {
	return [...]func(*pair) Eval{
		fused[Op, X, [fromCall]byte], fused[Op, X, [fromConstant]byte], fused[Op, X, [fromLocal]byte], fused[Op, X, [fromSlot]byte],
		fused[Op, X, [fromActorField]byte], fused[Op, X, [fromLocalField]byte], fused[Op, X, [fromProduct]byte],
	}[p.y.mode](p)
}

// fused must not be inlined: the copy of the closure that its caller would get has nothing inlined into it.
//
//go:noinline
func fused[Op, X, Y any](p *pair) Eval {
	return func(f *Frame) bt.Value {
		var a, b bt.Value
		var gotA, gotB bool
		switch mode(unsafe.Sizeof(*new(X))) {
		case fromConstant:
			a, gotA = p.x.value, true
		case fromLocal:
			a, gotA = f.registers[p.x.register], true
		case fromSlot:
			a, gotA = f.Run.Get(p.x.key), true
		case fromActorField:
			a, gotA = p.x.float.Load().float(f.Run.Actor())
		case fromLocalField:
			a, gotA = p.x.float.Load().float(f.registers[p.x.register].Object())
		case fromProduct:
			a, gotA = product(f.registers[p.x.register], f.registers[p.x.other])
		default:
		}
		if !gotA {
			a = p.evalX(f)
		}
		switch mode(unsafe.Sizeof(*new(Y))) {
		case fromConstant:
			b, gotB = p.y.value, true
		case fromLocal:
			b, gotB = f.registers[p.y.register], true
		case fromSlot:
			b, gotB = f.Run.Get(p.y.key), true
		case fromActorField:
			b, gotB = p.y.float.Load().float(f.Run.Actor())
		case fromLocalField:
			b, gotB = p.y.float.Load().float(f.registers[p.y.register].Object())
		case fromProduct:
			b, gotB = product(f.registers[p.y.register], f.registers[p.y.other])
		default:
		}
		if !gotB {
			b = p.evalY(f)
		}

		op := operator(unsafe.Sizeof(*new(Op)))
		x, isX := a.Number()
		y, isY := b.Number()
		switch {
		case op >= equal && isX && isY:
			return bt.Bool((x == y) == (op == equal))
		case op >= equal && b.IsNil():
			return bt.Bool(a.IsNil() == (op == equal))
		case op >= equal:
			return bt.Bool(f.equal(p.site, a, b, op) == (op == equal))
		case !isX || !isY:
			return f.perform(p.site, a, b)
		}
		switch op {
		case add:
			return computedNumber(x + y)
		case subtract:
			return computedNumber(x - y)
		case multiply:
			return computedNumber(x * y)
		case divide:
			return computedNumber(x / y)
		case modulo:
			return bt.Number(sandbox.Mod(x, y))
		case less:
			return bt.Bool(x < y)
		case atMost:
			return bt.Bool(x <= y)
		case greater:
			return bt.Bool(x > y)
		default:
			return bt.Bool(x >= y)
		}
	}
}

// computedNumber is a result of arithmetic, which on the VM is never a negative zero.
// The conversion forbids a fused multiply-add.
func computedNumber(x float64) bt.Value { return bt.Number(float64(x) + 0) }

func product(a, b bt.Value) (bt.Value, bool) {
	x, isX := a.Number()
	y, isY := b.Number()
	return computedNumber(x * y), isX && isY
}

// equal compares scalars, short strings, handles and plain tables itself. The site's operator is op.
func (f *Frame) equal(s *site, a, b bt.Value, op operator) bool {
	if text, isText := a.Text(); isText && len(text) <= shortText {
		other, ok := b.Text()
		return ok && text == other
	} else if x, y := a.Object(), b.Object(); !isText && (x == nil || y == nil) {
		return a.Equal(b)
	} else if typ := proxy.Split(x).Type; !isText && typ == proxy.Split(y).Type {
		if table, ok := x.(proxy.Table); typ == f.handleType || ok && sandbox.Metatable(table.Lua) == nil {
			return a.Identical(b)
		}
		if _, isRecord := x.(*proxy.Record); !isRecord && f.Machine.TypeOf(x).Handle() {
			f.handleType = typ
			return a.Identical(b)
		}
	}
	return f.perform(s, a, b).Truthy() == (op == equal)
}
