package library

import (
	"fmt"
	"math"
	"math/bits"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/lua"
)

// toBits rounds x and keeps its low 32 bits. Adding 2^52 + 2^51 leaves those at the end of the mantissa.
func toBits(x float64) uint32 { return uint32(math.Float64bits(x + (1<<52 + 1<<51))) }

func signed(b uint32) float64 { return float64(int32(b)) }

func bitLibrary() []*lua.Function {
	count := func(n float64) uint32 { return toBits(n) & 31 }
	bxor := binary("bxor", func(x, y float64) float64 { return signed(toBits(x) ^ toBits(y)) })
	bxor.Native = func(c lua.Call) lua.Value {
		result := toBits(c.Number(1))
		for n := 2; n <= c.Count; n++ {
			result ^= toBits(c.Number(n))
		}
		return bt.Number(signed(result))
	}
	return []*lua.Function{
		unary("tobit", func(x float64) float64 { return signed(toBits(x)) }),
		unary("bnot", func(x float64) float64 { return signed(^toBits(x)) }),
		unary("bswap", func(x float64) float64 { return signed(bits.ReverseBytes32(toBits(x))) }),
		folding("band", func(x, y float64) float64 { return signed(toBits(x) & toBits(y)) }),
		folding("bor", func(x, y float64) float64 { return signed(toBits(x) | toBits(y)) }),
		bxor,
		binary("lshift", func(x, n float64) float64 { return signed(toBits(x) << count(n)) }),
		binary("rshift", func(x, n float64) float64 { return signed(toBits(x) >> count(n)) }),
		binary("arshift", func(x, n float64) float64 { return float64(int32(toBits(x)) >> count(n)) }),
		binary("rol", func(x, n float64) float64 { return signed(bits.RotateLeft32(toBits(x), int(count(n)))) }),
		binary("ror", func(x, n float64) float64 { return signed(bits.RotateLeft32(toBits(x), -int(count(n)))) }),
		lua.NewNative("tohex", bitToHex),
	}
}

// bitToHex gives the last digits of a number: 8, or as many as it is told, in upper case if that is negative.
func bitToHex(c lua.Call) lua.Value {
	digits, format := c.IntOr(2, 8), "%08x"
	if digits < 0 {
		digits, format = -digits, "%08X"
	}
	c.Charge(2 * lua.CostFormat)
	c.Reserve(8)
	return bt.String(fmt.Sprintf(format, toBits(c.Number(1)))[8-min(digits, 8):])
}
