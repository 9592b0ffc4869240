package lua

import (
	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/lua/syntax"
)

// Bounds readies the counter, limit and step of a numeric for, which are in the slots from at on.
func (m *Machine) Bounds(site *Site, at int) {
	var bounds [3]float64
	for i, name := range [...]string{"initial value", "limit", "step"} {
		v, ok := m.Slot(at+i), false
		if bounds[i], ok = v.Number(); !ok {
			m.At = site
			if bounds[i], ok = m.ToNumber(*v); !ok {
				Raisef("", "'for' %s must be a number, but is %s", name, Kind(*v))
			}
			*v = bt.Number(bounds[i])
		}
	}
	*m.Slot(at) = bt.Number(bounds[0] - bounds[2])
}

// Count takes a step of a numeric for, and reports whether the loop goes on.
func (m *Machine) Count(at int) bool {
	return Inline(func() bool {
		counter, _ := m.Slot(at).Number()
		limit, _ := m.Slot(at + 1).Number()
		step, _ := m.Slot(at + 2).Number()
		counter += step
		*m.Slot(at), *m.Slot(at + 3) = bt.Number(counter), bt.Number(counter)
		if step > 0 {
			return counter <= limit
		}
		return counter >= limit
	})
}

// The iterators of pairs and ipairs, whose steps a loop takes without a call.
var (
	NextEntry = NewNative("next", nil)
	NextItem  = NewNative("ipairs iterator", nil)
	// NextKey is the unit of the iterators over Go values, and over constants that have been edited. Each holds the keys, and how many it has passed.
	NextKey = &Unit{Name: "pairs iterator"}
)

func init() {
	NextEntry.Native = func(c Call) Value { return c.entry(c.next(c.Arg(1), c.Arg(2))) }
	NextItem.Native = func(c Call) Value {
		after, _ := Integer(c.Arg(2))
		if item, ok := c.Item(c.Arg(1), after); ok {
			return c.Return(Int(after+1), item)
		}
		return c.Return()
	}
	NextKey.Native = func(c Call) Value {
		state := c.State()
		passed, _ := Integer(state[1])
		key, value, passed := c.nextOf(c.Arg(1), TableOf(state[0]).Items(), passed)
		state[1] = Int(passed)
		return c.entry(key, value)
	}
}

// State returns what an iterator that is written in Go has captured, for it to change.
func (c Call) State() []Value {
	if c.Function().frozen {
		Raisef("make it inside the function", "cannot advance an iterator that was made while loading")
	}
	return c.Function().Captured
}

func (c Call) entry(key, value Value) Value {
	if key.IsNil() {
		return key
	}
	return c.Return(key, value)
}

// Pairs returns the iterator for v and its first control value, or nil if v has no keys.
func (m *Machine) Pairs(v Value) (*Function, Value) {
	if _, ok := AsTable(v); ok {
		return NextEntry, Value{}
	}
	if _, ok := m.ListOf(v); ok {
		return NextItem, Int(0)
	}
	keys, ok := m.keysOf(v)
	if !ok {
		return nil, Value{}
	}
	return &Function{Unit: NextKey, Captured: []Value{NewList(keys).Value(), Int(0)}}, Value{}
}

func (m *Machine) keysOf(v Value) (keys []Value, ok bool) {
	if class := m.classOf(v); class != nil {
		keys, ok = class.Keys(m, v)
		m.Charge(2*CostTable + len(keys))
	}
	return keys, ok
}

// nextOf returns the first of the keys after those passed that still has a value.
func (m *Machine) nextOf(v Value, keys []Value, passed int) (key, value Value, now int) {
	for class, t := m.classOf(v), TableOf(v); uint(passed) < uint(len(keys)); passed++ {
		if t != nil {
			value = t.Get(keys[passed])
		} else if class != nil {
			value = class.Entry(m, v, keys[passed])
		}
		if !value.IsNil() {
			return keys[passed], value, passed + 1
		}
	}
	return Value{}, Value{}, passed
}

func (c Call) next(v, after Value) (key, value Value) {
	if t, ok := AsTable(v); ok {
		c.Charge(keyCost(after))
		position, known := t.position(after)
		if !known && t.Constant() && c.task != nil { // an edit has taken the key away
			return Value{}, Value{}
		} else if !known {
			Raisef("do not add keys to a table while going through it", "invalid key to 'next'")
		}
		key, value, _ = c.Step(c.At, t, position)
		return key, value
	}
	if _, ok := c.ListOf(v); ok {
		i, _ := Integer(after)
		if item, ok := c.Item(v, i); ok {
			return Int(i + 1), item
		}
		return Value{}, Value{}
	}
	keys, ok := c.keysOf(v)
	if !ok {
		c.Expected(1, "table")
	}
	passed := 0
	for found := after.IsNil(); !found && passed < len(keys); passed++ {
		found = c.Equal(c.At, keys[passed], after)
	}
	key, value, _ = c.nextOf(v, keys, passed)
	return key, value
}

// Step returns the entry of a table that follows a position, with its own. Both are 0 at the ends.
func (m *Machine) Step(site *Site, t *Table, after int) (key, value Value, position int) {
	Do(func() {
		var skipped int
		if key, value, position, skipped = t.step(after); skipped >= 2*ValuesPerUnit {
			m.Pay(site, skipped/(2*ValuesPerUnit))
		}
	})
	return key, value, position
}

// Item returns the item after that many. A table ends at its first nil, and a Go list at its length.
func (m *Machine) Item(v Value, after int) (Value, bool) {
	if t, ok := AsTable(v); ok {
		item := t.Get(Int(after + 1))
		return item, !item.IsNil()
	}
	if list, ok := m.ListOf(v); ok {
		if uint(after) >= uint(list.Len()) {
			return Value{}, false
		}
		return list.Item.Load(m, list.Address(after), syntax.Read), true
	}
	if n, ok := m.Len(v); ok && after < n {
		return m.ClassOf(v).Index(m, v, Int(after+1), syntax.Read), true
	}
	return Value{}, false
}

// Len returns the length of a table or a Go value, and whether it has one.
func (m *Machine) Len(v Value) (int, bool) {
	if t, ok := AsTable(v); ok {
		return t.Len(), true
	}
	if class := m.classOf(v); class != nil {
		return class.Len(m, v)
	}
	return 0, false
}

// Next takes a step of a generic for, and reports whether the loop goes on. Its iterator, state, control value and
// position are in the slots from at on, and its variables follow them.
func (m *Machine) Next(site *Site, at, variables int) bool {
	return func() bool {
		if fn, ok := AsFunction(*m.Slot(at)); ok && fn.Native == nil {
			return m.yielded(at, variables, m.callWithTwo(site, *m.Slot(at), *m.Slot(at + 1), *m.Slot(at + 2)))
		}
		return m.stepOn(site, at, variables)
	}()
}

// yielded gives what an iterator has returned to the variables.
func (m *Machine) yielded(at, variables int, v Value) bool {
	return Inline(func() bool {
		if variables > 1 || Several.Is(v) {
			m.Adjust(at+4, variables, v)
			v = *m.Slot(at + 4)
		}
		*m.Slot(at + 2), *m.Slot(at + 4) = v, v
		return !v.IsNil()
	})
}

func (m *Machine) stepOn(site *Site, at, variables int) bool {
	iterator, state, control := *m.Slot(at), *m.Slot(at + 1), *m.Slot(at + 2)
	fn, isFunction := AsFunction(iterator)
	t, isTable := AsTable(state)
	after, counts := Integer(control)
	var key, value Value
	switch m.At = site; {
	case fn == NextEntry && isTable && (control.IsNil() || !m.Slot(at+3).IsNil()):
		position, _ := Integer(*m.Slot(at + 3))
		key, value, position = m.Step(site, t, t.Resume(control, position))
		*m.Slot(at + 3) = Int(position)
	case fn == NextItem && counts:
		if item, ok := m.Item(state, after); ok {
			key, value = Int(after+1), item
		}
	case !isFunction && !m.Callable(iterator):
		panic(misuse("iterate over", iterator, "").hint("write `for k, v in pairs(t)` or `for i, v in ipairs(t)`"))
	default:
		return m.yielded(at, variables, m.callWithTwo(site, iterator, state, control))
	}
	*m.Slot(at + 2), *m.Slot(at + 4) = key, key
	for i := 1; i < variables; i++ {
		*m.Slot(at + 4 + i), value = value, Value{}
	}
	return !key.IsNil()
}

// Resume returns where a loop is that last gave a key at a position. If the table has lost the key, to a reload or
// because it was a handle that is gone, the loop goes on from where the key was.
func (t *Table) Resume(key Value, position int) int {
	if position >= 0 {
		return position
	}
	if i := -position - 1; i < t.positions() {
		if held, _ := t.entryAt(i); held.Identical(key) {
			return position
		}
	}
	switch found, known := t.position(key); {
	case known && !key.IsNil() && found <= t.Len():
		return found
	case !t.Constant():
		return position
	case position == -1:
		return t.Len()
	}
	return position + 1 // its later keys have moved up
}
