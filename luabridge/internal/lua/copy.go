package lua

import "slices"

// Copying says which tables a deep copy takes, and what becomes of the copies. The zero value copies the values of
// tables to any depth, but not keys or metatables. Shared parts and cycles are always as in the original.
type Copying struct {
	// Imitate makes the copy of a constant equal to it, until the copy is changed.
	Imitate bool
	// Share, if set, makes a frozen copy, keys and metatables included, in which frozen tables are still themselves.
	// It converts each value that is not a table.
	Share func(Value) Value
}

// Clone implements bt.Table, for the defaults of a blackboard.
func (t *Table) Clone() Value { return Copying{Imitate: true}.Copy(nil, t).Value() }

// Copy copies a table. If m is not nil, it pays.
func (c Copying) Copy(m *Machine, root *Table) *Table {
	var copies map[*Table]*Table
	if m != nil && c.Share == nil {
		m.Keep(root.Value()) // the copy shares all but its tables
	}
	if c.spares(m, root) {
		return root
	}
	first := c.shallow(m, root)
	queue := append(make([]*Table, 0, 8), first)
	copyOf := func(v Value) Value {
		t, ok := AsTable(v)
		switch {
		case !ok && c.Share != nil:
			return c.Share(v)
		case !ok || c.Share != nil && t.Frozen() || c.spares(m, t):
			return v
		case copies == nil:
			copies = map[*Table]*Table{root: first}
		}
		if copies[t] == nil {
			copies[t] = c.shallow(m, t)
			queue = append(queue, copies[t])
		}
		return copies[t].Value()
	}
	for i := 0; i < len(queue); i++ {
		if t := queue[i]; c.Share != nil {
			t.Map(copyOf)
			t.Freeze()
		} else {
			t.mapValues(copyOf)
		}
	}
	if c.Imitate && len(queue) > 1 {
		for _, t := range queue {
			t.LinkCopies()
		}
	}
	return first
}

// spares keeps a table that stands for a handle.
func (c Copying) spares(m *Machine, t *Table) bool {
	if m == nil || m.IsHandle == nil || c.Share == nil && m.Run.Agent() == nil || !m.IsHandle(t) {
		return false
	}
	m.Keep(t.Value())
	return true
}

func (t *Table) mapValues(change func(Value) Value) {
	for i, v := range t.Items() {
		t.more.list[i] = change(v)
	}
	for i := range t.positions() {
		*t.valueAt(i) = change(*t.valueAt(i))
	}
}

func (c Copying) shallow(m *Machine, t *Table) *Table {
	if m != nil {
		m.Charge(2*CostTable + t.Len() + CostEntry*t.positions())
		m.Allocate(tableBytes + valueBytes*t.Len() + entryBytes*t.positions())
	}
	out := newRecord(len(t.shape.names))
	out.shape, out.meta = t.shape, t.meta
	copy(out.values(), t.values())
	if e := t.more; t.Len() > 0 || t.shape == hashShape {
		out.more = &more{list: slices.Clone(e.list), holes: e.holes}
		if h := e.hash; t.shape == hashShape {
			out.more.hash = &hash{slices.Clone(h.entries), slices.Clone(h.index), h.dead, h.numbers, h.indexes}
		}
	}
	if original := t.Original(); original.Constant() && (c.Imitate || c.Share != nil) {
		out.Imitate(original)
	}
	return out
}
