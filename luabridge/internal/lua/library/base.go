package library

import (
	"slices"
	"strconv"
	"strings"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/lua"
	"github.com/btlua/btlua/luabridge/internal/lua/syntax"
)

// costPrint pays for a log entry.
const costPrint = 200

func baseLibrary() []function {
	return []function{
		{"assert", baseAssert},
		{"error", baseError},
		{"getmetatable", baseGetMetatable},
		{"ipairs", func(c lua.Call) lua.Value { return c.Return(lua.NextItem.Value(), listOf(c).value, lua.Int(0)) }},
		{"pairs", basePairs},
		{"pcall", basePcall},
		{"print", basePrint},
		{"rawequal", func(c lua.Call) lua.Value {
			text, _ := c.Arg(1).Text()
			c.Charge(len(text) / lua.ScannedPerUnit)
			return bt.Bool(lua.RawEqual(c.Any(1), c.Any(2)))
		}},
		{"rawget", func(c lua.Call) lua.Value { return c.RawGet(c.Table(), c.Any(2)) }},
		{"rawset", func(c lua.Call) lua.Value {
			c.RawSet(c.Table(), c.Any(2), c.Any(3), c.Subject)
			return c.Arg(1)
		}},
		{"select", baseSelect},
		{"setmetatable", baseSetMetatable},
		{"tonumber", baseToNumber},
		{"tostring", func(c lua.Call) lua.Value { return bt.String(c.ToString(c.Any(1))) }},
		{"type", func(c lua.Call) lua.Value { return bt.String(lua.Type(c.Any(1))) }},
		{"unpack", baseUnpack},
		{"xpcall", baseXpcall},
	}
}

func baseAssert(c lua.Call) lua.Value {
	switch {
	case c.Any(1).Truthy():
		return c.Return(c.Args()...)
	case c.Arg(2).IsNil():
		lua.Raisef("", "assertion failed!")
	}
	panic(thrown(c, c.Arg(2), 1))
}

func baseError(c lua.Call) lua.Value { panic(thrown(c, c.Arg(1), c.IntOr(2, 1))) }

// thrown returns the error for a value, which if it is text is placed at the caller of that level.
func thrown(c lua.Call, v lua.Value, level int) *lua.Error {
	e := lua.Thrown(c.Keep(v))
	if lua.IsText(v) && level > 0 {
		e.Pos = c.Level(level)
		c.Reserve(len(e.File) + len(e.Message))
		e.Thrown = bt.String(e.Error())
	}
	return e
}

var insidePcall, insideXpcall = lua.Via("`pcall`"), lua.Via("`xpcall`")

func basePcall(c lua.Call) lua.Value {
	c.Any(1)
	v, ok := try(c, func() lua.Value { return c.Forward(insidePcall) })
	return outcome(c, v, ok)
}

func baseXpcall(c lua.Call) lua.Value {
	handler := c.Any(2)
	v, ok := try(c, func() lua.Value { return c.Callback(insideXpcall, c.Arg(1)) })
	if ok {
		return outcome(c, v, ok)
	}
	if v, ok = try(c, func() lua.Value { return c.Callback(insideXpcall, handler, v) }); !ok {
		v = bt.String("error in error handling")
	}
	return outcome(c, c.First(v), false)
}

// try returns the result of a call, or false and what it raised.
func try(c lua.Call, call func() lua.Value) (v lua.Value, ok bool) {
	c.Charge(2 * lua.CostCallback)
	err := c.Protect(false, func() { v = call() })
	switch {
	case err == nil:
		return v, true
	case err.Fatal:
		panic(err)
	}
	if c.Charge(lua.CostError); err.IsThrown {
		return err.Thrown, false
	}
	if err.File == "" {
		err.Pos = c.Where()
	}
	c.Allocate(len(err.Message))
	return bt.String(err.Error()), false
}

func outcome(c lua.Call, v lua.Value, ok bool) lua.Value {
	switch {
	case !lua.Several.Is(v):
		return c.Return(bt.Bool(ok), v)
	case len(c.Results) == 0:
		return bt.Bool(ok)
	}
	c.Charge(len(c.Results) / lua.ShiftedPerUnit)
	c.Results = slices.Insert(c.Results, 0, bt.Bool(ok))
	return v
}

func baseGetMetatable(c lua.Call) lua.Value {
	t, ok := lua.AsTable(c.Any(1))
	if !ok {
		return lua.Value{}
	}
	if mask := t.Mask(); !mask.IsNil() {
		return mask
	}
	return t.Meta().Value()
}

func baseSetMetatable(c lua.Call) lua.Value {
	t, meta := c.Table(), lua.TableOf(c.Arg(2))
	if meta == nil && (c.Count < 2 || !c.Arg(2).IsNil()) {
		c.Refuse(2, "nil or table expected", "")
	}
	c.SetMetatable(t, meta, c.Subject)
	return c.Arg(1)
}

func basePairs(c lua.Call) lua.Value {
	iterator, control := c.Pairs(c.Arg(1))
	if iterator == nil {
		c.Expected(1, "table")
	}
	return c.Return(iterator.Value(), c.Arg(1), control)
}

func basePrint(c lua.Call) lua.Value {
	c.Charge(costPrint)
	line := c.NewText()
	for n := 1; n <= c.Count; n++ {
		if n > 1 {
			line.Add("\t")
		}
		line.Add(c.ToString(c.Arg(n)))
	}
	c.Host.Print(c.Where(), string(line.Bytes))
	return c.Return()
}

func baseSelect(c lua.Call) lua.Value {
	if s, ok := c.Arg(1).Text(); ok && strings.HasPrefix(s, "#") {
		return lua.Int(c.Count - 1)
	}
	n := c.Int(1)
	if n < 0 {
		n += c.Count
	}
	if n < 1 {
		c.Refuse(1, "index out of range", "")
	}
	return c.Return(c.Args()[min(n, c.Count):]...)
}

func baseToNumber(c lua.Call) lua.Value {
	base := c.IntOr(2, 10)
	if base == 10 {
		if f, ok := c.ToNumber(lua.Scalar(c.Any(1))); ok {
			return bt.Number(f)
		}
		return lua.Value{}
	}
	digits := c.String(1)
	if base < 2 || base > 36 {
		c.Refuse(2, "base out of range", "")
	}
	c.Charge(lua.CostFormat + len(digits))
	digits = strings.ToLower(strings.Trim(digits, syntax.Whitespace))
	digits, negative := strings.CutPrefix(digits, "-")
	if base == 16 {
		digits = strings.TrimPrefix(digits, "0x")
	}
	n, err := strconv.ParseUint(digits, base, 64)
	switch {
	case err != nil:
		return lua.Value{}
	case negative:
		return bt.Number(-float64(n))
	}
	return bt.Number(float64(n))
}

func baseUnpack(c lua.Call) lua.Value {
	items := listOf(c)
	first, last := c.IntOr(2, 1), c.IntOr(3, items.length)
	count := max(last-first+1, 0)
	if count > lua.MaxResults {
		lua.Raisef("", "too many results to unpack")
	}
	c.Charge(count / 2)
	return several(c, count, func(i int) lua.Value { return items.at(c, first+i) })
}
