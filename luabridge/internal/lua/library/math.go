package library

import (
	"math"
	"math/bits"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/lua"
)

func mathLibrary() []*lua.Function {
	const radiansPerDegree = math.Pi / 180
	return append(natives([]function{
		{"fmod", mathFmod},
		{"frexp", func(c lua.Call) lua.Value {
			fraction, exponent := math.Frexp(c.Number(1))
			return c.Return(bt.Number(fraction), lua.Int(exponent))
		}},
		{"ldexp", func(c lua.Call) lua.Value { return bt.Number(math.Ldexp(c.Number(1), c.Int(2))) }},
		{"mod", mathFmod},
		{"modf", mathModf},
		{"random", mathRandom},
		{"randomseed", func(c lua.Call) lua.Value { return c.Return() }}, // the host owns the seed
	}),
		unary("abs", math.Abs), unary("ceil", math.Ceil), unary("floor", math.Floor), unary("sqrt", math.Sqrt),
		unary("sin", math.Sin), unary("cos", math.Cos), unary("tan", math.Tan),
		unary("asin", math.Asin), unary("acos", math.Acos), unary("atan", math.Atan), binary("atan2", math.Atan2),
		unary("sinh", math.Sinh), unary("cosh", math.Cosh), unary("tanh", math.Tanh),
		unary("exp", math.Exp), unary("log", math.Log), unary("log10", log10), binary("pow", lua.Pow),
		unary("deg", func(x float64) float64 { return x / radiansPerDegree }),
		unary("rad", func(x float64) float64 { return x * radiansPerDegree }),
		folding("max", Max), folding("min", Min),
	)
}

// Max is math.max.
func Max(best, x float64) float64 {
	if x > best {
		return x
	}
	return best
}

// Min is math.min.
func Min(best, x float64) float64 {
	if x < best {
		return x
	}
	return best
}

func unary(name string, f func(float64) float64) *lua.Function {
	fn := lua.NewNative(name, func(c lua.Call) lua.Value { return bt.Number(f(c.Number(1))) })
	fn.Unary = f
	return fn
}

func binary(name string, f func(x, y float64) float64) *lua.Function {
	fn := lua.NewNative(name, func(c lua.Call) lua.Value { return bt.Number(f(c.Number(1), c.Number(2))) })
	fn.Binary = f
	return fn
}

// folding returns a function of one or more numbers.
func folding(name string, f func(x, y float64) float64) *lua.Function {
	fn := lua.NewNative(name, func(c lua.Call) lua.Value {
		result := f(c.Number(1), c.Number(min(2, c.Count)))
		for n := 3; n <= c.Count; n++ {
			result = f(result, c.Number(n))
		}
		return bt.Number(result)
	})
	fn.Binary = f
	return fn
}

// log10 is exact for powers of ten, as C's is and Go's is not.
func log10(x float64) float64 {
	y := math.Log10(x)
	if whole := math.Round(y); math.Abs(whole) < 300 && math.Pow10(int(whole)) == x {
		return whole
	}
	return y
}

func mathFmod(c lua.Call) lua.Value {
	x, y := c.Number(1), c.Number(2)
	if i, j := int64(x), int64(y); float64(i) == x && float64(j) == y && i > 0 && j > 0 && i < 1<<53 && j < 1<<53 {
		return bt.Number(float64(i % j))
	}
	_, high := math.Frexp(x)
	_, low := math.Frexp(y)
	c.Charge(max(high-low, 0)) // math.Mod takes a step for each bit
	return bt.Number(math.Mod(x, y))
}

func mathModf(c lua.Call) lua.Value {
	whole, fraction := math.Modf(c.Number(1))
	if math.IsInf(whole, 0) {
		fraction = math.Copysign(0, whole)
	}
	return c.Return(bt.Number(whole), bt.Number(fraction))
}

func mathRandom(c lua.Call) lua.Value {
	low, high := int64(1), int64(0)
	switch c.Count {
	case 0:
		return bt.Number(float64(c.Host.Random()>>11) / (1 << 53))
	case 1:
		high = c.Whole(1)
	case 2:
		low, high = c.Whole(1), c.Whole(2)
	default:
		lua.Raisef("", "wrong number of arguments to 'random'")
	}
	if low > high {
		c.Refuse(c.Count, "interval is empty", "")
	}
	offset, _ := bits.Mul64(c.Host.Random(), uint64(high-low)+1)
	return bt.Number(float64(low + int64(offset)))
}
