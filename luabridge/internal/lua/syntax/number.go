package syntax

import (
	"errors"
	"strconv"
	"strings"
)

// Whitespace is what may surround a number.
const Whitespace = " \t\n\v\f\r"

// ParseNumber reads a decimal or hexadecimal number as Lua 5.1 does, except
// that "inf" and "nan" are not numbers.
func ParseNumber(s string) (float64, bool) {
	s = strings.Trim(s, Whitespace)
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
