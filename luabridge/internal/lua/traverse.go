package lua

import "iter"

// step returns the first entry after a position, with its position and how many nils came between. A position is 0 at
// the start, the index in the list, and then the negative of one more than the place among the other keys.
func (t *Table) step(after int) (key, value Value, position, skipped int) {
	if after >= 0 {
		for i, items := after, t.Items(); i < len(items); i++ {
			if !items[i].IsNil() {
				return Int(i + 1), items[i], i + 1, i - after
			}
		}
		skipped, after = max(t.Len()-after, 0), 0
	}
	if t.shape == hashShape {
		for i, entries := -after, t.more.hash.entries; i < len(entries); i++ {
			if e := &entries[i]; !e.value.IsNil() {
				return e.key, e.value, -i - 1, skipped
			}
			skipped++
		}
	}
	for i, names := -after, t.shape.names; i < len(names); i++ {
		if value = *t.field(uint32(i)); !value.IsNil() {
			return names[i].Key, value, -i - 1, skipped
		}
		skipped++
	}
	return Value{}, Value{}, 0, skipped
}

// position returns that of a key, and whether the table has or had it.
func (t *Table) position(key Value) (int, bool) {
	i, whole := Integer(key)
	if key.IsNil() {
		return 0, true
	}
	if !whole || uint(i-1) >= uint(t.Len()) {
		if at := t.find(key); at >= 0 {
			return -at - 1, true
		}
	}
	return i, whole && i > 0 // any other was an item that has been cleared
}

// All yields the list items, and then the other keys in the order of their insertion.
func (t *Table) All() iter.Seq2[Value, Value] {
	return func(yield func(Value, Value) bool) {
		for key, value, at, _ := t.step(0); at != 0 && yield(key, value); {
			key, value, at, _ = t.step(at)
		}
	}
}

// Map replaces each key, value and the metatable by what change gives for it, keeping their order. An entry for which
// that is nil goes, and the list closes up over it. It reports whether anything changed.
func (t *Table) Map(change func(Value) Value) (changed bool) {
	if t.meta != nil {
		if meta := TableOf(change(t.meta.Value())); meta != t.meta {
			t.meta, changed = meta, true
		}
	}
	items, kept := t.Items(), 0
	for i, v := range items {
		to := v
		if !v.IsNil() {
			to = change(v)
		}
		if i != kept || !to.Identical(v) {
			items[kept], changed = to, true
		}
		if !to.IsNil() || v.IsNil() {
			kept++
		}
	}
	if kept < len(items) {
		clear(items[kept:])
		t.more.list = items[:kept]
		t.more.trim()
	}
	return t.mapEntries(change) || changed
}

func (t *Table) mapEntries(change func(Value) Value) (changed bool) {
	rekeyed := false
	for i := range t.positions() {
		key, value := t.entryAt(i)
		if value.IsNil() {
			continue
		}
		if key.Object() != nil {
			if to := change(key); to.IsNil() {
				t.more.hash.erase(i)
				changed = true
				continue
			} else if !to.Identical(key) {
				t.more.hash.entries[i].key, rekeyed = to, true
			}
		}
		if to := change(value); !to.Identical(value) {
			t.setAt(i, to)
			changed = true
		}
	}
	if rekeyed {
		t.more.hash.compact()
	}
	return changed || rekeyed
}
