package sandbox

import (
	"slices"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/luabridge/internal/sandbox/layout"
)

func tableLibrary() []libraryFunction {
	return []libraryFunction{
		{"concat", tableConcat},
		{"getn", func(c call) int { return c.give(integer(c.list().len(c.L))) }},
		{"insert", tableInsert},
		{"maxn", tableMaxn},
		{"remove", tableRemove},
		{"sort", tableSort},
	}
}

func tableConcat(c call) int {
	items, separator := c.list(), ""
	if !isNil(c.arg(2)) {
		separator = c.string(2)
	}
	first, last := c.integerOr(3, 1), c.integerOr(4, items.len(c.L))
	joined := c.vm.newText()
	for i := first; i <= last; i++ {
		v := items.at(c.L, integer(i))
		if !isText(v) {
			panic(failure("invalid value (%s) at index %d in table for 'concat'", v.Type(), i))
		}
		joined.addValue(v)
		if i < last {
			joined.add(separator)
		}
	}
	return c.give(joined.finish())
}

func tableInsert(c call) int {
	t := c.writable()
	end := Len(t) + 1
	at := end
	if c.count == 3 {
		at = c.integer(2)
	} else if c.count != 2 {
		panic(failure("wrong number of arguments to 'insert'"))
	}
	if at < 1 {
		panic(c.badArgument(2, "position out of bounds"))
	}
	if at < end {
		c.vm.Charge((end - at) / shiftedPerUnit)
		r := layout.OfTable(t)
		c.vm.store(t, integer(end), r.Array[end-2])
		copy(r.Array[at:end], r.Array[at-1:])
	}
	c.vm.store(t, integer(at), c.arg(c.count))
	return 0
}

func tableRemove(c call) int {
	t := c.writable()
	last := Len(t)
	at := c.integerOr(2, last)
	if at < 1 || at > last {
		return 0
	}
	r := layout.OfTable(t)
	removed := r.Array[at-1]
	copy(r.Array[at-1:], r.Array[at:last])
	r.Array[last-1] = lua.LNil
	c.vm.Charge((last-at)/shiftedPerUnit + trim(r))
	return c.give(removed)
}

func tableMaxn(c call) int {
	t := c.table()
	var highest lua.LNumber
	for key, _ := c.vm.next(t, lua.LNil); !isNil(key); key, _ = c.vm.next(t, key) {
		c.vm.Charge(1)
		if n, ok := key.(lua.LNumber); ok {
			highest = max(highest, n)
		}
	}
	return c.give(highest)
}

// tableSort sorts a copy, so that no comparison function can derail it.
func tableSort(c call) int {
	t, order := c.writable(), c.arg(2)
	less := func(a, b lua.LValue) bool {
		c.vm.Charge(1)
		return c.less(a, b, false)
	}
	if !isNil(order) {
		if !callable(order) {
			panic(c.expected(2, "function"))
		}
		less = func(a, b lua.LValue) bool { return lua.LVAsBool(c.call(order, a, b)) }
	}
	c.vm.Charge(costTable + 2*Len(t))
	items := slices.Clone(layout.OfTable(t).Array[:Len(t)])
	mergeSort(items, make([]lua.LValue, len(items)/2), less)
	for i, v := range items {
		c.vm.RawSet(t, integer(i+1), v)
	}
	return 0
}

// mergeSort is stable, and makes the same comparisons under every Go version.
func mergeSort(items, spare []lua.LValue, less func(a, b lua.LValue) bool) {
	if len(items) < 2 {
		return
	}
	middle := len(items) / 2
	right := items[middle:]
	mergeSort(items[:middle], spare, less)
	mergeSort(right, spare, less)
	left := spare[:copy(spare, items[:middle])]
	for i := 0; len(left) > 0; i++ {
		if len(right) > 0 && less(right[0], left[0]) {
			items[i], right = right[0], right[1:]
		} else {
			items[i], left = left[0], left[1:]
		}
	}
}
