package sandbox

import (
	"errors"
	"math"
	"strconv"
	"strings"

	lua "github.com/yuin/gopher-lua"
)

const whitespace = " \t\n\v\f\r"

// ParseNumber reads a decimal or hexadecimal number as Lua 5.1 does, except
// that "inf" and "nan" are not numbers.
func ParseNumber(s string) (float64, bool) {
	s = strings.Trim(s, whitespace)
	digits := strings.TrimLeft(s, "+-")
	if digits == "" || digits[0] != '.' && (digits[0] < '0' || digits[0] > '9') || strings.Contains(s, "_") {
		return 0, false
	}
	if len(digits) > 2 && strings.EqualFold(digits[:2], "0x") && !strings.ContainsAny(s, "pP") {
		s += "p0"
	}
	f, err := strconv.ParseFloat(s, 64)
	return f, err == nil || errors.Is(err, strconv.ErrRange)
}

// FormatNumber writes f as Lua 5.1 does, with "%.14g".
func FormatNumber(f float64) string {
	var buffer [24]byte
	return string(appendNumber(buffer[:0], f))
}

func appendNumber(b []byte, f float64) []byte {
	switch {
	case math.Abs(f) < 1e14 && f == float64(int64(f)) && (f != 0 || !math.Signbit(f)):
		return strconv.AppendInt(b, int64(f), 10)
	case math.IsNaN(f):
		return append(b, "nan"...)
	case math.IsInf(f, 1):
		return append(b, "inf"...)
	case math.IsInf(f, -1):
		return append(b, "-inf"...)
	}
	return strconv.AppendFloat(b, f, 'g', 14, 64)
}

// Mod is the % operator on numbers, by Lua 5.1's formula.
func Mod(a, b float64) float64 {
	return a - float64(math.Floor(a/b)*b) // the conversion forbids a fused multiply-add
}

// toNumber converts a number or a numeric string.
func (vm *VM) toNumber(v lua.LValue) (float64, bool) {
	switch v := v.(type) {
	case lua.LNumber:
		return float64(v), true
	case lua.LString:
		vm.Charge(costFormat + len(v))
		f, ok := ParseNumber(string(v))
		// strconv may fall back on long arithmetic for these.
		if size := math.Abs(f); ok && (len(v) > 24 || size > 1e300 || size < 1e-300 && len(v) > 4) {
			vm.Charge(200 * costFormat)
		} else if len(v) > 15 {
			vm.Charge(5 * costFormat)
		}
		return f, ok
	}
	return 0, false
}

// asString converts what `..` accepts: a string, a number or a Textual.
func asString(v lua.LValue) (string, bool) {
	switch v := v.(type) {
	case lua.LString:
		return string(v), true
	case lua.LNumber:
		return FormatNumber(float64(v)), true
	case Textual:
		return v.Text(), true
	}
	return "", false
}

// smallIntegers are boxed once, because boxing a number allocates.
var smallIntegers = func() (boxed [1024]lua.LValue) {
	for i := range boxed {
		boxed[i] = lua.LNumber(i)
	}
	return boxed
}()

func integer(i int) lua.LValue {
	if uint(i) < uint(len(smallIntegers)) {
		return smallIntegers[i]
	}
	return lua.LNumber(i)
}

func number(f float64) lua.LValue {
	if i := int(f); uint(i) < uint(len(smallIntegers)) && math.Float64bits(float64(i)) == math.Float64bits(f) {
		return smallIntegers[i]
	}
	return lua.LNumber(f)
}
