package lua

import (
	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/lua/syntax"
)

// Constructor is the keys of a table's constructor.
type Constructor struct {
	Site *Site
	// Shape is set if the keys are all different names.
	Shape *Shape
	// Meta is the metatable that its tables get, or nil.
	Meta *Table
	// Parts lists what is left to evaluate, in order: the values, and the keys that are not names.
	Parts []*syntax.Expr
	// names has a Name for each key that is one, and keyed says which values have a key at all.
	names []*Name
	keyed []bool
	items int
}

// NewConstructor reads a [syntax.Table].
func NewConstructor(site *Site, e *syntax.Expr) *Constructor {
	c := &Constructor{Site: site, names: make([]*Name, len(e.Keys)), keyed: make([]bool, len(e.Keys))}
	var all []Name
	for i, key := range e.Keys {
		if c.keyed[i] = key != nil; key == nil {
			c.items++
		} else if _, text := key.Value.Text(); text && key.Op == syntax.Constant && len(all) <= maxFields {
			if name, ok := AsName(key.Value); ok {
				c.names[i], all = &name, append(all, name)
			}
		}
		if key != nil && c.names[i] == nil {
			c.Parts = append(c.Parts, key)
		}
		c.Parts = append(c.Parts, e.List[i])
	}
	if len(all) == len(e.Keys) {
		c.Shape = ShapeOf(all)
	}
	return c
}

// Construct makes a table from the values of its Parts, which it overwrites. The last item may be any number.
func (m *Machine) Construct(c *Constructor, parts []Value) Value {
	if c.Shape == nil {
		t := m.constructOther(c, parts)
		t.meta = c.Meta
		return bt.Object(t)
	}
	m.allocate(c.Site, tableBytes+len(parts)*valueBytes)
	t := m.newTable(len(parts))
	t.shape, t.meta = c.Shape, c.Meta
	for i, v := range parts {
		*t.field(uint32(i)) = m.keepIn(t, v)
	}
	return bt.Object(t)
}

// ConstructPair is Construct for two names, as in { x = 1, y = 2 }.
func (m *Machine) ConstructPair(c *Constructor, a, b Value) Value {
	m.allocate(c.Site, tableBytes+2*valueBytes)
	t := m.nursery.tables[2].next()
	if t == nil {
		t = m.newTable(2)
		a, b = m.keepIn(t, a), m.keepIn(t, b)
	}
	t.shape, t.meta, *t.field(0), *t.field(1) = c.Shape, c.Meta, a, b
	return bt.Object(t)
}

// itemBatch is how many items Lua 5.1 stores at a time. A key replaces an item only if that has been stored before it.
const itemBatch = 50

func (m *Machine) constructOther(c *Constructor, parts []Value) *Table {
	m.allocate(c.Site, 2*tableBytes+len(parts)*itemBytes)
	var t *Table
	if c.items > 0 {
		t = m.newList()
	} else {
		t = m.newTable(0)
	}
	items := parts[:0]
	for i, v := range parts {
		parts[i] = m.keepIn(t, v)
	}
	if c.items == len(c.keyed) {
		t.fillList(parts)
		return t
	}
	m.At = c.Site
	for i := 0; len(parts) > 0; i++ {
		switch {
		case i >= len(c.keyed) || !c.keyed[i]:
			items = append(items, parts[0])
		case c.names[i] != nil:
			t.setNamed(*c.names[i], parts[0])
		default:
			if at, ok := Integer(parts[0]); ok && at >= 1 && at <= len(items)/itemBatch*itemBatch {
				items[at-1] = parts[1]
			} else {
				m.store(t, parts[0], parts[1], nil)
			}
			parts = parts[1:]
		}
		parts = parts[1:]
	}
	t.fillList(items)
	return t
}

// fillList stores a constructor's items, which take the place of any values that its keys gave to the same integers.
func (t *Table) fillList(items []Value) {
	if len(items) == 0 {
		return
	}
	e := t.extra()
	keyed := e.list
	if len(keyed) > 0 || cap(keyed) < len(items) {
		e.list, e.holes = make([]Value, 0, len(items)), 0
	}
	e.push(items)
	e.trim()
	for i := 1; e.hash != nil && e.hash.indexes > 0 && i <= len(items); i++ {
		if at := t.find(Int(i)); at >= 0 {
			e.hash.erase(at)
		}
	}
	for i := len(items); i < len(keyed); i++ {
		t.Put(Int(i+1), keyed[i])
	}
	if e.hash != nil {
		t.absorb()
	}
}
