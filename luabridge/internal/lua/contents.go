package lua

import (
	"slices"

	"github.com/btlua/btlua/bt"
)

// Contents appends all that is needed to make the table again, down to the order of its keys and where a loop over it
// is: its serial, the length of its list, the items, and each other key with its value. Holes and the values of dead
// keys are nil, and so are dead keys that are objects.
func (t *Table) Contents(parts []Value) []Value {
	serial := uint32(0)
	if t.more != nil {
		serial = t.more.serial
	}
	parts = append(append(parts, bt.Number(float64(serial)), Int(t.Len())), t.Items()...)
	for i := range t.positions() {
		key, value := t.entryAt(i)
		if value.IsNil() && key.Object() != nil {
			key = Value{}
		}
		parts = append(parts, key, value)
	}
	return parts
}

// IsRecord reports whether the keys outside the table's list are all names that the source spells out.
func (t *Table) IsRecord() bool { return t.shape != hashShape }

// Fill gives an empty table what Contents gave, and reports whether that was well formed. The list closes up over the
// items that are gone, whose places among the parts are given in order, and whose indexes it returns.
func (t *Table) Fill(parts []Value, record bool, gone []int) (closed []int, ok bool) {
	if len(parts) < 2 {
		return nil, false
	}
	length, _ := Integer(parts[1])
	if length < 0 || length > len(parts)-2 || (len(parts)-length)%2 != 0 {
		return nil, false
	}
	if serial, _ := parts[0].Number(); serial != 0 {
		t.extra().serial = uint32(serial)
	}
	items, entries := parts[2:][:length], parts[2+length:]
	if length > 0 {
		t.extra().list = make([]Value, 0, length)
		from := 0
		for _, place := range gone {
			if i := place - 2; i >= from && i < length {
				t.more.push(items[from:i])
				from, closed = i+1, append(closed, i+1)
			}
		}
		t.more.push(items[from:])
		t.more.trim()
	}
	if record {
		t.makeRoom(min(len(entries)/2, maxFields))
	}
	for entry := range slices.Chunk(entries, 2) {
		key, value := entry[0], entry[1]
		if i, whole := Integer(key); key.IsNil() || !key.Equal(key) || t.find(key) >= 0 || whole && uint(i-1) < uint(t.Len()) {
			t.hashed().push(Value{}, Value{})
		} else if text, named := key.Text(); record && named && len(text) <= maxName && t.IsRecord() {
			name := NameOf(text)
			t.addField(name, t.shape.with(name), value)
		} else if whole && i == t.Len()+1 && !value.IsNil() {
			t.Append(value)
		} else {
			t.hashed().push(key, value)
		}
	}
	return closed, true
}
