package sandbox

import (
	"math"
	"math/bits"

	lua "github.com/yuin/gopher-lua"
)

func mathLibrary() []libraryFunction {
	const radiansPerDegree = math.Pi / 180
	return []libraryFunction{
		{"abs", unary(math.Abs)},
		{"acos", unary(math.Acos)},
		{"asin", unary(math.Asin)},
		{"atan", unary(math.Atan)},
		{"atan2", binary(math.Atan2)},
		{"ceil", unary(math.Ceil)},
		{"cos", unary(math.Cos)},
		{"cosh", unary(math.Cosh)},
		{"deg", unary(func(x float64) float64 { return x / radiansPerDegree })},
		{"exp", unary(math.Exp)},
		{"floor", unary(math.Floor)},
		{"fmod", mathFmod},
		{"frexp", func(c call) int {
			fraction, exponent := math.Frexp(c.number(1))
			return c.give(number(fraction), integer(exponent))
		}},
		{"ldexp", func(c call) int { return c.give(number(math.Ldexp(c.number(1), c.integer(2)))) }},
		{"log", unary(math.Log)},
		{"log10", unary(log10)},
		{"max", extreme(func(x, best float64) bool { return x > best })},
		{"min", extreme(func(x, best float64) bool { return x < best })},
		{"mod", mathFmod},
		{"modf", mathModf},
		{"pow", binary(math.Pow)},
		{"rad", unary(func(x float64) float64 { return x * radiansPerDegree })},
		{"random", mathRandom},
		{"randomseed", func(call) int { return 0 }}, // the host owns the seed
		{"sin", unary(math.Sin)},
		{"sinh", unary(math.Sinh)},
		{"sqrt", unary(math.Sqrt)},
		{"tan", unary(math.Tan)},
		{"tanh", unary(math.Tanh)},
	}
}

func unary(f func(float64) float64) func(call) int {
	return func(c call) int { return c.give(number(f(c.number(1)))) }
}

func binary(f func(x, y float64) float64) func(call) int {
	return func(c call) int { return c.give(number(f(c.number(1), c.number(2)))) }
}

func extreme(beats func(x, best float64) bool) func(call) int {
	return func(c call) int {
		best := c.number(1)
		for n := 2; n <= c.count; n++ {
			if x := c.number(n); beats(x, best) {
				best = x
			}
		}
		return c.give(number(best))
	}
}

// log10 is exact for powers of ten, as C's is and Go's is not.
func log10(x float64) float64 {
	y := math.Log10(x)
	if whole := math.Round(y); math.Abs(whole) < 300 && math.Pow10(int(whole)) == x {
		return whole
	}
	return y
}

func mathFmod(c call) int {
	x, y := c.number(1), c.number(2)
	_, high := math.Frexp(x)
	_, low := math.Frexp(y)
	c.vm.Charge(max(high-low, 0)) // math.Mod takes a step for each bit
	return c.give(number(math.Mod(x, y)))
}

func mathModf(c call) int {
	whole, fraction := math.Modf(c.number(1))
	if math.IsInf(whole, 0) {
		fraction = math.Copysign(0, whole)
	}
	return c.give(number(whole), number(fraction))
}

func mathRandom(c call) int {
	low, high := 1, 0
	switch c.count {
	case 0:
		return c.give(lua.LNumber(c.vm.RandomFraction()))
	case 1:
		high = c.integer(1)
	case 2:
		low, high = c.integer(1), c.integer(2)
	default:
		panic(failure("wrong number of arguments to 'random'"))
	}
	if low > high {
		panic(c.badArgument(c.count, "interval is empty"))
	}
	return c.give(integer(c.vm.RandomBetween(low, high)))
}

// RandomFraction is math.random().
func (vm *VM) RandomFraction() float64 { return float64(vm.Host.Random()>>11) / (1 << 53) }

// RandomBetween is math.random(low, high), for an interval that is not empty.
func (vm *VM) RandomBetween(low, high int) int {
	offset, _ := bits.Mul64(vm.Host.Random(), uint64(high-low)+1)
	return low + int(offset)
}
