package library

import (
	"slices"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/lua"
)

func tableLibrary() []function {
	return []function{
		{"concat", tableConcat},
		{"getn", func(c lua.Call) lua.Value { return lua.Int(listOf(c).length) }},
		{"insert", tableInsert},
		{"maxn", tableMaxn},
		{"remove", tableRemove},
		{"sort", tableSort},
	}
}

func tableConcat(c lua.Call) lua.Value {
	items, separator := listOf(c), ""
	if !c.Arg(2).IsNil() {
		separator = c.String(2)
	}
	first, last := c.IntOr(3, 1), c.IntOr(4, items.length)
	joined := c.NewText()
	for i := first; i <= last; i++ {
		v := items.at(c, i)
		if !lua.IsText(v) {
			lua.Raisef("", "invalid value (%s) at index %d in table for 'concat'", lua.Type(v), i)
		}
		if joined.AddValue(v); i < last && separator != "" {
			joined.Add(separator)
		}
	}
	return joined.Finish()
}

func tableInsert(c lua.Call) lua.Value {
	t := c.Writable()
	if c.Count == 2 {
		c.Append(t, c.Arg(2))
		return c.Return()
	}
	if c.Count != 3 {
		lua.Raisef("", "wrong number of arguments to 'insert'")
	}
	switch at := c.Int(2); {
	case at < 1:
		c.Refuse(2, "position out of bounds", "")
	case at > t.Len():
		c.RawSet(t, lua.Int(at), c.Arg(3), c.Subject)
	default:
		c.Insert(t, at, c.Arg(3))
	}
	return c.Return()
}

func tableRemove(c lua.Call) lua.Value {
	t := c.Writable()
	at := c.IntOr(2, t.Len())
	if at < 1 || at > t.Len() {
		return c.Return()
	}
	c.Charge((t.Len() - at) / lua.ShiftedPerUnit)
	return t.Remove(at)
}

func tableMaxn(c lua.Call) lua.Value {
	t, highest := c.Table(), 0.0
	for key, _, at := c.Step(c.At, t, 0); at != 0; key, _, at = c.Step(c.At, t, at) {
		c.Charge(1)
		if n, ok := key.Number(); ok {
			highest = max(highest, n)
		}
	}
	return bt.Number(highest)
}

var insideSort = lua.Via("`table.sort`")

// tableSort sorts a copy, so that no comparison function can derail it.
func tableSort(c lua.Call) lua.Value {
	t, s := c.Writable(), sorter{c, c.Arg(2)}
	if !s.order.IsNil() && !c.Callable(s.order) {
		c.Expected(2, "function")
	}
	c.Charge(t.Len())
	var room [48]lua.Value
	items := append(slices.Grow(room[:0], t.Len()*3/2), t.Items()...)
	s.sort(items, items[len(items):cap(items)])
	for i, v := range items {
		c.RawSet(t, lua.Int(i+1), v, c.Subject)
	}
	return c.Return()
}

type sorter struct {
	lua.Call
	order lua.Value
}

func (s *sorter) less(a, b lua.Value) bool {
	if s.order.IsNil() {
		s.Charge(1)
		x, isX := a.Number()
		if y, isY := b.Number(); isX && isY {
			return x < y
		}
		return s.Less(a, b, false)
	}
	return s.First(s.Callback(insideSort, s.order, a, b)).Truthy()
}

// sort is a merge sort, which is stable, and makes the same comparisons under every Go version.
func (s *sorter) sort(items, spare []lua.Value) {
	if len(items) == 2 && s.less(items[1], items[0]) {
		items[0], items[1] = items[1], items[0]
	}
	if len(items) <= 2 {
		return
	}
	middle := len(items) / 2
	right := items[middle:]
	s.sort(items[:middle], spare)
	s.sort(right, spare)
	left := spare[:copy(spare, items[:middle])]
	for i := 0; len(left) > 0; i++ {
		if len(right) > 0 && s.less(right[0], left[0]) {
			items[i], right = right[0], right[1:]
		} else {
			items[i], left = left[0], left[1:]
		}
	}
}
