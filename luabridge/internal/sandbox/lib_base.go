package sandbox

import (
	"strconv"
	"strings"

	lua "github.com/yuin/gopher-lua"
)

// The names of the iterators that the library returns.
const (
	ipairsIterator = "ipairs iterator"
	gmatchIterator = "gmatch iterator"
)

func baseLibrary() []libraryFunction {
	nextFunction, itemFunction := builtin("next", baseNext), builtin(ipairsIterator, baseNextItem)
	return []libraryFunction{
		{"assert", baseAssert},
		{"error", baseError},
		{"getmetatable", baseGetMetatable},
		{"ipairs", func(c call) int {
			c.list()
			return c.give(itemFunction, c.arg(1), integer(0))
		}},
		{"next", baseNext},
		{"pairs", func(c call) int { return basePairs(c, nextFunction, itemFunction) }},
		{"pcall", basePcall},
		{"print", basePrint},
		{"rawequal", func(c call) int {
			c.vm.Charge(keyCost(c.arg(1)))
			return c.give(lua.LBool(c.value(1) == c.value(2)))
		}},
		{"rawget", func(c call) int {
			c.vm.Charge(keyCost(c.arg(2)))
			return c.give(RawGet(c.table(), c.value(2)))
		}},
		{"rawset", func(c call) int {
			c.vm.store(c.writable(), c.value(2), c.value(3))
			return c.give(c.arg(1))
		}},
		{"select", baseSelect},
		{"setmetatable", baseSetMetatable},
		{"tonumber", baseToNumber},
		{"tostring", func(c call) int { return c.give(lua.LString(c.toString(c.value(1)))) }},
		{"type", func(c call) int { return c.give(typeNames[c.value(1).Type()]) }},
		{"unpack", baseUnpack},
		{"xpcall", baseXpcall},
	}
}

// typeNames are boxed once, because boxing a string allocates.
var typeNames = func() (names [lua.LTChannel + 1]lua.LValue) {
	for t := range names {
		names[t] = lua.LString(lua.LValueType(t).String())
	}
	return names
}()

func baseAssert(c call) int {
	switch {
	case lua.LVAsBool(c.value(1)):
		return c.count
	case isNil(c.arg(2)):
		panic(failure("assertion failed!"))
	}
	e := thrown(c.arg(2))
	if isText(c.arg(2)) {
		e.thrown = c.positioned(e, 1)
	}
	panic(e)
}

func baseError(c call) int {
	e := thrown(c.arg(1))
	if level := c.integerOr(2, 1); isText(c.arg(1)) && level > 0 {
		e.thrown = c.positioned(e, level)
	}
	panic(e)
}

// positioned places e at the caller of that level, and returns its full text.
// A Go function has no position, and nor has one that left by a tail call.
func (c call) positioned(e *Error, level int) lua.LValue {
	f := c.CurrentFrame
	for ; level > 0 && f != nil; f = f.Parent {
		level -= 1 + f.TailCall
		c.vm.Charge(1)
	}
	if level == 0 {
		e.File, e.Line = position(f)
	}
	message := c.vm.newText()
	message.add(prefix(e.File, e.Line))
	message.add(e.Message)
	return message.finish()
}

func basePcall(c call) int {
	c.value(1)
	if caught := c.try(); caught != nil {
		return c.give(lua.LFalse, caught)
	}
	return c.succeed()
}

func baseXpcall(c call) int {
	handler := c.value(2)
	c.L.SetTop(1)
	caught := c.try()
	if caught == nil {
		return c.succeed()
	}
	c.give(handler, caught)
	if c.try() != nil {
		return c.give(lua.LFalse, lua.LString("error in error handling"))
	}
	return c.give(lua.LFalse, c.L.Get(1))
}

// try calls the first value on the function's stack with the rest, and leaves
// the results in their place. It returns what the call raised, or nil.
func (c call) try() lua.LValue {
	c.vm.Charge(costCallback)
	base := c.mark()
	base.top = c.CurrentFrame.LocalBase
	err := c.protect(base, false, func() {
		if fn := c.L.Get(1); !callable(fn) {
			panic(misuse("call", fn, ""))
		}
		c.L.Call(c.L.GetTop()-1, lua.MultRet)
	})
	switch {
	case err == nil:
		return nil
	case err.Exhausted:
		panic(err)
	}
	c.vm.Charge(costError + c.upvalueCost())
	if err.thrown != nil {
		return err.thrown
	}
	if err.File == "" {
		err.File, err.Line = Where(c.L)
	}
	return lua.LString(err.Error())
}

func (c call) succeed() int {
	c.vm.Charge(c.L.GetTop() / 2)
	c.L.Insert(lua.LTrue, 1)
	return c.L.GetTop()
}

func baseGetMetatable(c call) int {
	t, ok := c.value(1).(*lua.LTable)
	if !ok {
		return c.give(lua.LNil)
	}
	if mask := metamethod(t, "__metatable"); !isNil(mask) {
		return c.give(mask)
	}
	return c.give(t.Metatable)
}

func baseSetMetatable(c call) int {
	t := c.writable()
	mt, ok := c.arg(2).(*lua.LTable)
	if !ok && (c.count < 2 || !isNil(c.arg(2))) {
		panic(c.badArgument(2, "nil or table expected"))
	}
	if !isNil(metamethod(t, "__metatable")) {
		panic(failure("cannot change a protected metatable"))
	}
	SetMetatable(t, mt)
	return c.give(t)
}

func basePairs(c call, nextFunction, itemFunction *lua.LFunction) int {
	switch subject := c.arg(1).(type) {
	case Ranger:
		c.vm.Charge(2 * costClosure)
		step := subject.Range(c.L)
		return c.give(builtin("", func(c call) int { return c.entry(step()) }), c.arg(1), lua.LNil)
	case sizedObject:
		return c.give(itemFunction, subject, integer(0))
	}
	return c.give(nextFunction, c.table(), lua.LNil)
}

// entry returns the result of one step of an iteration.
func (c call) entry(key, value lua.LValue) int {
	if isNil(key) {
		return c.give(key)
	}
	return c.give(key, value)
}

func baseNext(c call) int {
	after := c.arg(2)
	switch subject := c.arg(1).(type) {
	case Ranger:
		c.vm.Charge(2 * costClosure)
		step := subject.Range(c.L)
		for passed := isNil(after); !passed; {
			c.vm.Charge(costCallback + keyCost(after))
			key, _ := step()
			if isNil(key) {
				return c.give(key)
			}
			passed = key == after
		}
		return c.entry(step())
	case sizedObject:
		return c.entry(c.nextItem(c.list(), c.integerOr(2, 0)))
	}
	return c.entry(c.vm.next(c.table(), after))
}

func baseNextItem(c call) int {
	key, value := c.nextItem(c.list(), c.integer(2))
	if isNil(key) {
		return 0
	}
	return c.give(key, value)
}

func basePrint(c call) int {
	c.vm.Charge(costPrint)
	line := c.vm.newText()
	for n := 1; n <= c.count; n++ {
		if n > 1 {
			line.add("\t")
		}
		line.add(c.toString(c.arg(n)))
	}
	file, number := Where(c.L)
	c.vm.Host.Print(file, number, line.finish().String())
	return 0
}

func baseSelect(c call) int {
	if s, ok := c.arg(1).(lua.LString); ok && strings.HasPrefix(string(s), "#") {
		return c.give(integer(c.count - 1))
	}
	n := c.integer(1)
	if n < 0 {
		n += c.count
	}
	if n < 1 {
		panic(c.badArgument(1, "index out of range"))
	}
	return max(c.count-n, 0)
}

func baseToNumber(c call) int {
	base := c.integerOr(2, 10)
	if base == 10 {
		if f, ok := c.vm.toNumber(c.value(1)); ok {
			return c.give(number(f))
		}
		return c.give(lua.LNil)
	}
	digits := c.string(1)
	if base < 2 || base > 36 {
		panic(c.badArgument(2, "base out of range"))
	}
	c.vm.Charge(costFormat + len(digits))
	digits = strings.ToLower(strings.Trim(digits, whitespace))
	digits, negative := strings.CutPrefix(digits, "-")
	if base == 16 {
		digits = strings.TrimPrefix(digits, "0x")
	}
	n, err := strconv.ParseUint(digits, base, 64)
	switch {
	case err != nil:
		return c.give(lua.LNil)
	case negative:
		return c.give(-lua.LNumber(n))
	}
	return c.give(lua.LNumber(n))
}

func baseUnpack(c call) int {
	items := c.list()
	first, last := c.integerOr(2, 1), c.integerOr(3, items.len(c.L))
	count := max(last-first+1, 0)
	if count > MaxResults {
		panic(failure("too many results to unpack"))
	}
	c.vm.Charge(2 * count)
	for i := first; i <= last; i++ {
		c.L.Push(items.at(c.L, integer(i)))
	}
	return count
}
