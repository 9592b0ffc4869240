package library

import (
	"slices"
	"strings"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/lua"
)

func stringLibrary() []function {
	return []function{
		{"byte", stringByte},
		{"char", stringChar},
		{"find", stringFind},
		{"format", stringFormat},
		{"gmatch", stringGmatch},
		{"gsub", stringGsub},
		{"len", func(c lua.Call) lua.Value { return lua.Int(len(c.String(1))) }},
		{"lower", rewrite(func(b []byte) { shift(b, 'A', 'Z', 'a') })},
		{"match", stringMatch},
		{"rep", stringRep},
		{"reverse", rewrite(slices.Reverse[[]byte])},
		{"sub", stringSub},
		{"upper", rewrite(func(b []byte) { shift(b, 'a', 'z', 'A') })},
	}
}

// span returns the bytes of s from first to last, which count from 1, or from the end if negative.
func span(s string, first, last int) (from, to int) {
	first, last = max(absolute(first, s), 1), min(absolute(last, s), len(s))
	if first > last {
		return 0, 0
	}
	return first - 1, last
}

func stringSub(c lua.Call) lua.Value {
	s := c.String(1)
	from, to := span(s, c.Int(2), c.IntOr(3, -1))
	return c.Part(s, from, to)
}

func absolute(position int, s string) int {
	if position < 0 {
		return max(position+len(s)+1, 0)
	}
	return position
}

func rewrite(change func([]byte)) func(lua.Call) lua.Value {
	return func(c lua.Call) lua.Value {
		s := c.String(1)
		out := c.NewText()
		out.Add(s)
		change(out.Bytes)
		return out.Finish()
	}
}

// shift moves the bytes from low to high so that they start at to.
func shift(b []byte, low, high, to byte) {
	for i, c := range b {
		if low <= c && c <= high {
			b[i] = c - low + to
		}
	}
}

func stringByte(c lua.Call) lua.Value {
	s := c.String(1)
	first := absolute(c.IntOr(2, 1), s)
	from, to := span(s, first, c.IntOr(3, first))
	if to-from > lua.MaxResults {
		lua.Raisef("", "string slice too long")
	}
	c.Charge((to - from) / 2)
	return several(c, to-from, func(i int) lua.Value { return lua.Int(int(s[from+i])) })
}

func stringChar(c lua.Call) lua.Value {
	c.Charge(c.Count)
	out := c.NewText()
	for n := 1; n <= c.Count; n++ {
		code := c.Int(n)
		if code < 0 || code > 255 {
			c.Refuse(n, "invalid value", "")
		}
		out.Bytes = append(out.Bytes, byte(code))
	}
	return out.Finish()
}

func stringRep(c lua.Call) lua.Value {
	s, times := c.String(1), max(c.Int(2), 0)
	c.Reserve(int(min(int64(len(s))*int64(min(times, lua.MaxString+1)), lua.MaxString+1)))
	return bt.String(strings.Repeat(s, times))
}
