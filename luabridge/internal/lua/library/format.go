package library

import (
	"bytes"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/btlua/btlua/luabridge/internal/lua"
)

// directive is one "%" specification of string.format.
type directive struct {
	flags            string
	width, precision int // precision is -1 when absent
	verb             byte
}

func stringFormat(c lua.Call) lua.Value {
	format, out := c.String(1), c.NewText()
	for n := 1; ; {
		plain, rest, more := strings.Cut(format, "%")
		out.Add(plain)
		if !more {
			return out.Finish()
		}
		if format, more = strings.CutPrefix(rest, "%"); more {
			out.Add("%")
			continue
		}
		if n++; n > c.Count {
			c.Refuse(n, "no value", "")
		}
		if text, isText := c.Arg(n).Text(); isText && strings.HasPrefix(rest, "s") {
			out.Add(text)
			format = rest[1:]
			continue
		} else if i, whole := lua.Integer(c.Arg(n)); whole && strings.HasPrefix(rest, "d") {
			c.Charge(lua.CostFormat / 2)
			out.Bytes, format = strconv.AppendInt(out.Bytes, int64(i), 10), rest[1:]
			continue
		}
		var d directive
		d, format = parseDirective(rest)
		c.Charge(lua.CostFormat/2 + d.width/lua.BytesPerUnit)
		d.write(&out, c, n)
	}
}

// parseDirective reads what follows a "%", and returns the rest of the format.
func parseDirective(s string) (directive, string) {
	d := directive{precision: -1}
	flags := 0
	for flags < len(s) && strings.IndexByte("-+ #0", s[flags]) >= 0 {
		if flags++; flags > 5 {
			lua.Raisef("", "invalid format (repeated flags)")
		}
	}
	d.flags = s[:flags]
	d.width, s = twoDigits(s[flags:])
	if rest, ok := strings.CutPrefix(s, "."); ok {
		d.precision, s = twoDigits(rest)
	}
	if s == "" {
		lua.Raisef("", "invalid option '%%' to 'format'")
	}
	d.verb = s[0]
	return d, s[1:]
}

func twoDigits(s string) (n int, rest string) {
	i := 0
	for ; i < len(s) && '0' <= s[i] && s[i] <= '9'; i++ {
		if i == 2 {
			lua.Raisef("", "invalid format (width or precision too long)")
		}
		n = 10*n + int(s[i]-'0')
	}
	return n, s[i:]
}

func (d directive) has(flag byte) bool { return strings.IndexByte(d.flags, flag) >= 0 }

// write adds argument n to out.
func (d directive) write(out *lua.Text, c lua.Call, n int) {
	var buffer [64]byte
	switch d.verb {
	case 'd', 'i', 'u', 'o', 'x', 'X':
		sign, digits := d.integer(buffer[:0], c, n)
		d.pad(out, sign, digits, d.precision < 0)
	case 'e', 'E', 'f', 'g', 'G':
		f := c.Number(n)
		if _, exponent := math.Frexp(f); d.verb == 'f' || d.precision > 15 { // long arithmetic
			c.Charge(max(exponent, -exponent)*2 + max(d.precision, 0))
		}
		d.pad(out, d.sign(math.Signbit(f) && !math.IsNaN(f)), d.float(buffer[:0], math.Abs(f)), f-f == 0)
	case 'c':
		d.pad(out, "", append(buffer[:0], byte(c.Int(n))), false)
	case 's':
		s := c.ToString(c.Arg(n))
		if d.precision >= 0 {
			s = s[:min(len(s), d.precision)]
		}
		if len(s) >= d.width {
			out.Add(s)
		} else {
			d.pad(out, "", append(buffer[:0], s...), false)
		}
	case 'q':
		quote(out, c.String(n))
	default:
		lua.Raisef("", "invalid option '%%%c' to 'format'", d.verb)
	}
}

func (d directive) sign(negative bool) string {
	switch {
	case negative:
		return "-"
	case d.has('+'):
		return "+"
	case d.has(' '):
		return " "
	}
	return ""
}

// wholeNumber returns argument n as a sign and a magnitude. An id keeps every digit.
func wholeNumber(c lua.Call, n int) (negative bool, magnitude uint64) {
	if negative, bits, isID := lua.ID(c.Arg(n)); negative {
		return true, -bits
	} else if isID {
		return false, bits
	}
	f := math.Trunc(c.Number(n))
	if math.IsNaN(f) || f < math.MinInt64 || f >= 1<<64 {
		c.Refuse(n, "number has no integer representation", "")
	}
	return f < 0, uint64(math.Abs(f))
}

func (d directive) integer(b []byte, c lua.Call, n int) (prefix string, digits []byte) {
	negative, magnitude := wholeNumber(c, n)
	if d.verb == 'd' || d.verb == 'i' {
		prefix = d.sign(negative)
	} else if negative {
		magnitude = -magnitude
	}
	base := 10
	switch d.verb {
	case 'o':
		base = 8
	case 'x', 'X':
		if base = 16; d.has('#') && magnitude != 0 {
			prefix = "0" + string(d.verb)
		}
	}
	if magnitude != 0 || d.precision != 0 {
		b = strconv.AppendUint(b, magnitude, base)
	}
	if d.verb == 'X' {
		shift(b, 'a', 'z', 'A')
	}
	if len(b) < d.precision {
		b = append(bytes.Repeat([]byte("0"), d.precision-len(b)), b...)
	}
	if d.verb == 'o' && d.has('#') && !bytes.HasPrefix(b, []byte("0")) {
		prefix = "0"
	}
	return prefix, b
}

// float writes a number that is not negative.
func (d directive) float(b []byte, f float64) []byte {
	precision := d.precision
	if precision < 0 {
		precision = 6
	}
	if d.verb == 'g' || d.verb == 'G' {
		precision = max(precision, 1)
	}
	switch {
	case math.IsNaN(f) || math.IsInf(f, 0):
		if b = lua.AppendNumber(b, f); d.verb == 'E' || d.verb == 'G' {
			shift(b, 'a', 'z', 'A')
		}
		return b
	case d.has('#'):
		return append(b, fmt.Sprintf("%#.*"+string(d.verb), precision, f)...)
	}
	return strconv.AppendFloat(b, f, d.verb, precision, 64)
}

// pad adds prefix and body, filled out to the width: with zeros between them,
// if that is asked for and allowed.
func (d directive) pad(out *lua.Text, prefix string, body []byte, zeros bool) {
	fill := func(c byte) {
		for range d.width - len(prefix) - len(body) {
			out.Bytes = append(out.Bytes, c)
		}
	}
	left := d.has('-')
	zeros = zeros && d.has('0') && !left
	if !left && !zeros {
		fill(' ')
	}
	out.Add(prefix)
	if zeros {
		fill('0')
	}
	out.Bytes = append(out.Bytes, body...)
	if left {
		fill(' ')
	}
}

// quote adds s as a literal that Lua reads back.
func quote(out *lua.Text, s string) {
	out.Add(`"`)
	for i := range len(s) {
		switch s[i] {
		case '"', '\\', '\n':
			out.Add(`\`)
			out.Add(s[i : i+1])
		case '\r':
			out.Add(`\r`)
		case 0:
			out.Add(`\000`)
		default:
			out.Add(s[i : i+1])
		}
	}
	out.Add(`"`)
}
