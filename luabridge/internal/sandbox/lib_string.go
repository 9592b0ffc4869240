package sandbox

import (
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"
)

func stringLibrary() []libraryFunction {
	return []libraryFunction{
		{"byte", stringByte},
		{"char", stringChar},
		{"find", stringFind},
		{"format", stringFormat},
		{"gmatch", stringGmatch},
		{"gsub", stringGsub},
		{"len", func(c call) int { return c.give(integer(len(c.string(1)))) }},
		{"lower", rewrite(func(b []byte) { shift(b, 'A', 'Z', 'a') })},
		{"match", stringMatch},
		{"rep", stringRep},
		{"reverse", rewrite(slices.Reverse[[]byte])},
		{"sub", func(c call) int { return c.give(c.vm.part(span(c.string(1), c.integer(2), c.integerOr(3, -1)))) }},
		{"upper", rewrite(func(b []byte) { shift(b, 'a', 'z', 'A') })},
	}
}

// span returns s from first to last, which count from 1, or from the end if negative.
func span(s string, first, last int) string {
	first, last = max(absolute(first, s), 1), min(absolute(last, s), len(s))
	if first > last {
		return ""
	}
	return s[first-1 : last]
}

func absolute(position int, s string) int {
	if position < 0 {
		return max(position+len(s)+1, 0)
	}
	return position
}

// part boxes a piece of an existing string.
func (vm *VM) part(s string) lua.LValue {
	vm.Charge(2)
	return lua.LString(s)
}

func rewrite(change func([]byte)) func(call) int {
	return func(c call) int {
		s := c.string(1)
		out := c.vm.newText()
		out.add(s)
		change(out.bytes)
		return c.give(out.finish())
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

func stringByte(c call) int {
	s := c.string(1)
	first := absolute(c.integerOr(2, 1), s)
	s = span(s, first, c.integerOr(3, first))
	if len(s) > MaxResults {
		panic(failure("string slice too long"))
	}
	c.vm.Charge(len(s))
	for i := range len(s) {
		c.L.Push(integer(int(s[i])))
	}
	return len(s)
}

func stringChar(c call) int {
	c.vm.Charge(c.count)
	out := c.vm.newText()
	for n := 1; n <= c.count; n++ {
		code := c.integer(n)
		if code < 0 || code > 255 {
			panic(c.badArgument(n, "invalid value"))
		}
		out.bytes = append(out.bytes, byte(code))
	}
	return c.give(out.finish())
}

func stringRep(c call) int {
	s, times := c.string(1), max(c.integer(2), 0)
	size := int(min(int64(len(s))*int64(min(times, MaxString+1)), MaxString+1))
	c.vm.reserve(size+costString*bytesPerUnit, size)
	return c.give(lua.LString(strings.Repeat(s, times)))
}
