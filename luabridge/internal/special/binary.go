package special

import (
	"math"
	"unsafe"

	"github.com/yuin/gopher-lua/ast"

	"github.com/btlua/btlua/bt"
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
)

// pair is an operation on two operands that are expected to be numbers.
type pair struct {
	x, y         source
	evalX, evalY Eval
	site         *site
	// onSpare is the same operation on the two spare registers.
	onSpare Eval
}

// The spare registers, which no variable gets.
const (
	spareX = 254
	spareY = 255
)

func (c *compiler) binary(e ast.Expr, symbol string, x, y operand) operand {
	_, numberX := x.value.Number()
	_, numberY := y.value.Number()
	if symbol == "~=" || symbol == "==" && (!numberX && !numberY || x.known() && y.known()) {
		return c.equality(e, symbol == "==", x, y)
	}
	build := map[string]func(*pair) Eval{
		"+": byLeft[[add]byte], "-": byLeft[[subtract]byte], "*": byLeft[[multiply]byte], "/": byLeft[[divide]byte],
		"%": byLeft[[modulo]byte], "^": power, "==": byLeft[[equal]byte],
		"<": byLeft[[less]byte], "<=": byLeft[[atMost]byte], ">": byLeft[[greater]byte], ">=": byLeft[[atLeast]byte],
	}[symbol]
	spare := &pair{x: source{mode: fromLocal, register: spareX}, y: source{mode: fromLocal, register: spareY}}
	result := computed(build(&pair{x.numeric(), y.numeric(), x.eval, y.eval, c.siteOf(e), build(spare)}))
	switch {
	case numberX && numberY:
		return known(result.eval(nil))
	case symbol == "*" && x.mode == fromLocal && y.mode == fromLocal:
		result.source = source{mode: fromProduct, register: x.register, other: y.register}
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
		return bt.Number(signless(math.Pow(x, y)))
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

//go:noinline
func fused[Op, X, Y any](p *pair) Eval {
	return func(f *Frame) bt.Value {
		var x, y float64
		ok := true
		switch mode(unsafe.Sizeof(*new(X))) {
		case fromCall:
			a := p.evalX(f)
			if x, ok = a.Number(); !ok {
				return p.operate(f, a, p.evalY(f))
			}
		case fromConstant:
			x, _ = p.x.value.Number()
		case fromLocal:
			x, ok = f.registers[p.x.register].Number()
		case fromSlot:
			x, ok = f.Run.Get(p.x.key).Number()
		case fromActorField:
			x, ok = p.x.float.Load().actorFloat(f)
		case fromLocalField:
			x, ok = p.x.float.Load().float(f.registers[p.x.register])
		case fromProduct:
			x, ok = product(f.registers[p.x.register], f.registers[p.x.other])
		}
		if !ok {
			return p.general(f)
		}
		switch mode(unsafe.Sizeof(*new(Y))) {
		case fromCall:
			b := p.evalY(f)
			if y, ok = b.Number(); !ok {
				return p.operate(f, bt.Number(x), b)
			}
		case fromConstant:
			y, _ = p.y.value.Number()
		case fromLocal:
			y, ok = f.registers[p.y.register].Number()
		case fromSlot:
			y, ok = f.Run.Get(p.y.key).Number()
		case fromActorField:
			y, ok = p.y.float.Load().actorFloat(f)
		case fromLocalField:
			y, ok = p.y.float.Load().float(f.registers[p.y.register])
		case fromProduct:
			y, ok = product(f.registers[p.y.register], f.registers[p.y.other])
		}
		if !ok {
			return p.afterNumber(f, x)
		}
		switch operator(unsafe.Sizeof(*new(Op))) {
		case add:
			return bt.Number(signless(x + y))
		case subtract:
			return bt.Number(signless(x - y))
		case multiply:
			return bt.Number(signless(x * y))
		case divide:
			return bt.Number(signless(x / y))
		case modulo:
			return bt.Number(sandbox.Mod(x, y))
		case less:
			return bt.Bool(x < y)
		case atMost:
			return bt.Bool(x <= y)
		case greater:
			return bt.Bool(x > y)
		case atLeast:
			return bt.Bool(x >= y)
		default:
			return bt.Bool(x == y)
		}
	}
}

// general is the operation when a source has not given a number, which does not yet mean that the operand is none.
func (p *pair) general(f *Frame) bt.Value { return p.operate(f, p.evalX(f), p.evalY(f)) }

func (p *pair) afterNumber(f *Frame, x float64) bt.Value {
	return p.operate(f, bt.Number(x), p.evalY(f))
}

func (p *pair) operate(f *Frame, a, b bt.Value) bt.Value {
	_, isX := a.Number()
	if _, isY := b.Number(); !isX || !isY {
		return f.perform(p.site, a, b)
	}
	f.registers[spareX], f.registers[spareY] = a, b
	return p.onSpare(f)
}

// signless is a result of arithmetic, which on the VM is never a negative zero.
// The conversion forbids a fused multiply-add.
func signless(x float64) float64 { return float64(x) + 0 }

func product(a, b bt.Value) (float64, bool) {
	x, isX := a.Number()
	y, isY := b.Number()
	return signless(x * y), isX && isY
}
