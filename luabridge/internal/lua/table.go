package lua

import (
	"slices"
	"unsafe"

	"github.com/btlua/btlua/bt"
)

// Table is a Lua table. Its methods are raw: they neither check, charge nor call metamethods.
//
// Keys that the source spells out are in a [Shape], with their values in fields. Any other key moves them all to a
// hash, so that data never makes shapes. Keys from 1 upward are in a list.
type Table struct {
	shape *Shape
	meta  *Table
	more  *more
	// fields has room for that many values, of which the shape names the first.
	fields *Value
	room   uint8
	// A young table is recycled as the tick ends, unless it is kept.
	young bool
	// mark is for [Mark].
	mark uint32
}

func (t *Table) field(i uint32) *Value {
	return (*Value)(unsafe.Add(unsafe.Pointer(t.fields), uintptr(i)*unsafe.Sizeof(Value{})))
}

func (t *Table) values() []Value { return unsafe.Slice(t.fields, len(t.shape.names)) }

// makeRoom moves the fields to a place of that size.
func (t *Table) makeRoom(room int) {
	values := make([]Value, room)
	copy(values, t.values())
	t.fields, t.room = unsafe.SliceData(values), uint8(room)
}

// more is what a small record does without.
type more struct {
	// list never ends in nil, and grows only by appending. Other integers move from the hash when it reaches them.
	list []Value
	hash *hash
	// guard is set if a write needs attention.
	guard *guard
	// holes counts the nils in list. serial stands for the table's address, once tostring has needed one.
	holes  int32
	serial uint32
}

// NewTable returns an empty table.
func NewTable() *Table { return &Table{shape: emptyShape} }

// NewRecord returns an empty table that has room for a few fields.
func NewRecord() *Table { return newRecord(3) }

// newRecord returns an empty table with room for that many fields, in one allocation while they are few.
func newRecord(room int) *Table {
	switch {
	case room == 0:
		return NewTable()
	case room <= 2:
		return inOne[[2]Value]()
	case room <= 3:
		return inOne[[3]Value]()
	case room <= 5:
		return inOne[[5]Value]()
	case room <= 9:
		return inOne[[9]Value]()
	}
	t := NewTable()
	t.makeRoom(room)
	return t
}

func inOne[Values any]() *Table {
	both := new(struct {
		Table
		values Values
	})
	both.shape, both.fields, both.room = emptyShape, (*Value)(unsafe.Pointer(&both.values)), uint8(unsafe.Sizeof(both.values)/unsafe.Sizeof(Value{}))
	return &both.Table
}

// NewList returns a table with a copy of the items.
func NewList(items []Value) *Table {
	var t *Table
	if len(items) <= 4 {
		all := new(struct {
			Table
			more  more
			items [4]Value
		})
		t, all.Table.more, all.more.list = &all.Table, &all.more, all.items[:0]
	} else {
		both := &struct {
			Table
			more more
		}{more: more{list: make([]Value, 0, len(items))}}
		t, both.Table.more = &both.Table, &both.more
	}
	t.shape = emptyShape
	t.more.push(items)
	t.more.trim()
	return t
}

func (e *more) push(items []Value) {
	for _, v := range items {
		if e.list = append(e.list, v); v.IsNil() {
			e.holes++
		}
	}
}

// Value returns t as a value, which is nil for a nil table.
func (t *Table) Value() Value {
	if t == nil {
		return Value{}
	}
	return bt.Object(t)
}

func (t *Table) extra() *more {
	if t.more == nil {
		t.more = &more{}
	}
	return t.more
}

// Meta returns the metatable, or nil.
func (t *Table) Meta() *Table { return t.meta }

// SetMeta sets the metatable, or with nil removes it.
func (t *Table) SetMeta(meta *Table) { t.meta = meta }

// Items returns the list part, which may hold nils. Its items may be replaced by others that are not nil.
func (t *Table) Items() []Value {
	if t.more == nil {
		return nil
	}
	return t.more.list
}

// Len returns #t.
func (t *Table) Len() int { return len(t.Items()) }

// Count returns the number of keys, counting those that were set to nil but still have a place.
func (t *Table) Count() int { return t.Len() + t.positions() }

// Peek returns the value under a name if that is quick to find, and otherwise nil.
func (t *Table) Peek(id uint32) Value {
	if b := t.shape.buckets[id>>8&63] ^ id; b <= 0xff {
		return *t.field(b & slotMask)
	}
	return Value{}
}

// Field returns the value under a name.
func (t *Table) Field(n *Name) Value {
	if i := t.shape.slot(n.id); i >= 0 {
		return *t.field(uint32(i))
	}
	if t.shape == hashShape {
		if i := t.more.hash.findText(n.Key, n.hash); i >= 0 {
			return t.more.hash.entries[i].value
		}
	}
	return Value{}
}

// Named returns the value under a string.
func (t *Table) Named(key string) Value { return t.Get(bt.String(key)) }

// Get returns the value under a key.
func (t *Table) Get(key Value) Value {
	if item := t.Item(Ordinal(key)); item != nil {
		return *item
	} else if i := t.find(key); i >= 0 {
		return *t.valueAt(i)
	}
	return Value{}
}

// Item returns the place of the i'th item, from 1, or nil if the list has none there.
func (t *Table) Item(i int) *Value {
	if e := t.more; e != nil && uint(i-1) < uint(len(e.list)) && !e.list[i-1].IsNil() {
		return &e.list[i-1]
	}
	return nil
}

// find returns the position of a key outside the list, or -1.
func (t *Table) find(key Value) int {
	return func() int {
		f, isNumber := key.Number()
		switch hashed := t.shape == hashShape; {
		case !isNumber && hashed:
			return t.more.hash.find(key)
		case !isNumber:
			return t.shape.find(key)
		case !hashed:
			return -1
		}
		h, plain, sum := t.more.hash, bt.Number(f+0), hashNumber(f)
		for place := h.first(sum); ; place += sum | 1 {
			if i := h.at(place); i < 0 || h.entries[i].key.Identical(plain) {
				return i
			}
		}
	}()
}

func (t *Table) valueAt(i int) *Value {
	if t.shape == hashShape {
		return &t.more.hash.entries[i].value
	}
	return t.field(uint32(i))
}

// positions returns how many there are outside the list, dead ones included.
func (t *Table) positions() int {
	if t.shape == hashShape {
		return len(t.more.hash.entries)
	}
	return len(t.shape.names)
}

func (t *Table) entryAt(i int) (key, value Value) {
	if t.shape == hashShape {
		return t.more.hash.entries[i].key, t.more.hash.entries[i].value
	}
	return t.shape.names[i].Key, *t.field(uint32(i))
}

func (t *Table) setAt(i int, value Value) {
	if t.shape == hashShape {
		t.more.hash.set(i, value)
	} else {
		*t.field(uint32(i)) = value
	}
}

// Set stores a value under a string that Go code spells out.
func (t *Table) Set(name string, value Value) { t.setNamed(NameOf(name), value) }

func (t *Table) setNamed(n Name, value Value) {
	if i := t.find(n.Key); i >= 0 {
		t.setAt(i, value)
	} else if !value.IsNil() {
		t.addField(n, t.shape.with(n), value)
	}
}

func (t *Table) addField(n Name, next *Shape, value Value) {
	if next == nil {
		t.hashed().add(n.Key, value)
		return
	}
	count := len(t.shape.names)
	if count == int(t.room) {
		t.makeRoom(max(2*count, 4))
	}
	t.shape, *t.field(uint32(count)) = next, value
}

func (t *Table) hashed() *hash {
	if t.shape != hashShape {
		if t.extra().hash == nil {
			t.more.hash = newHash()
		}
		for i, value := range t.values() {
			t.more.hash.push(t.shape.names[i].Key, value)
		}
		clear(t.values())
		t.shape = hashShape
	}
	return t.more.hash
}

// Put stores a value under a key that is neither nil nor NaN.
func (t *Table) Put(key, value Value) {
	i, whole := Integer(key)
	switch length := t.Len(); {
	case whole && uint(i-1) < uint(length):
		t.more.setItem(i-1, value)
	case whole && i == length+1:
		t.Append(value)
	default:
		if at := t.find(key); at >= 0 {
			t.setAt(at, value)
		} else if !value.IsNil() {
			t.hashed().add(key, value)
		}
	}
}

func (e *more) setItem(i int, value Value) {
	if e.list[i].IsNil() {
		e.holes--
	}
	if e.list[i] = value; value.IsNil() {
		e.holes++
		e.trim()
	}
}

// Remove takes the at'th item out of the list, and moves those after it down.
func (t *Table) Remove(at int) Value {
	e := t.more
	removed := e.list[at-1]
	copy(e.list[at-1:], e.list[at:])
	if e.list[len(e.list)-1] = (Value{}); !removed.IsNil() {
		e.holes++
	}
	e.trim()
	return removed
}

func (e *more) trim() {
	n := len(e.list)
	for n > 0 && e.list[n-1].IsNil() {
		n--
		e.holes--
	}
	if e.list = e.list[:n]; cap(e.list) > 4*(n+deadLimit) {
		e.list = slices.Clone(e.list)
	}
}

// Append stores a value under #t + 1.
func (t *Table) Append(value Value) {
	if value.IsNil() {
		return
	}
	if t.more == nil {
		both := new(struct {
			more
			items [4]Value
		})
		t.more, both.list = &both.more, both.items[:0]
	}
	e := t.more
	if e.list = append(e.list, value); e.hash != nil && e.hash.indexes > 0 {
		t.absorb()
	}
	if holes := int(e.holes); holes >= deadLimit && 4*holes > 3*len(e.list) {
		t.thinOut()
	}
}

// absorb moves the keys that continue the list into it.
func (t *Table) absorb() {
	e := t.more
	if stale := t.find(Int(len(e.list))); stale >= 0 {
		e.hash.erase(stale)
	}
	for {
		i := t.find(Int(len(e.list) + 1))
		if i < 0 || e.hash.entries[i].value.IsNil() {
			return
		}
		e.list = append(e.list, e.hash.entries[i].value)
		e.hash.erase(i)
	}
}

// thinOut moves what follows the first hole of a list that is mostly holes, as a queue's is, to the front of the hash.
func (t *Table) thinOut() {
	rest, e := t.hashed(), t.more
	dense := slices.IndexFunc(e.list, Value.IsNil)
	e.hash = newHash()
	for i, value := range e.list[dense:] {
		if !value.IsNil() {
			e.hash.push(Int(dense+i+1), value)
		}
	}
	for _, other := range rest.entries {
		if !other.value.IsNil() {
			e.hash.push(other.key, other.value)
		}
	}
	e.list, e.holes = append([]Value(nil), e.list[:dense]...), 0
}

// Size returns about how many bytes the table takes, without what it refers to. It depends on the contents alone.
func (t *Table) Size() int {
	size := tableBytes + len(t.shape.names)*valueBytes
	if t.Len() > 0 {
		size += tableBytes + t.Len()*itemBytes
	}
	if t.shape == hashShape {
		size += 2*tableBytes + t.positions()*entryBytes
	}
	return size
}
