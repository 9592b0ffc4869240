package bt

import (
	"math/bits"
	"reflect"
)

// numbering numbers Go values from 1, in the order in which they are added. It is a map, but for pointers that were
// allocated together it looks in memory that lies together, so that a large world is saved as fast as a small one.
type numbering struct {
	keys []Value
	// slots holds the numbers of the pointers by open addressing, and others those of the rest.
	slots  []int32
	others map[any]int
}

// find returns the number of x, or 0.
func (n *numbering) find(x any) int {
	if reflect.TypeOf(x).Kind() != reflect.Pointer {
		return n.others[x]
	}
	if len(n.slots) == 0 {
		return 0
	}
	return int(*n.slot(Object(x)))
}

// add gives out the next number, which x has from then on, unless it is nil.
func (n *numbering) add(x any) int {
	n.reserve(1)
	switch {
	case x == nil:
		n.keys = append(n.keys, Value{})
	case reflect.TypeOf(x).Kind() == reflect.Pointer:
		n.keys = append(n.keys, Object(x))
		*n.slot(Object(x)) = int32(len(n.keys))
	default:
		if n.keys = append(n.keys, Value{}); n.others == nil {
			n.others = map[any]int{}
		}
		n.others[x] = len(n.keys)
	}
	return len(n.keys)
}

func (n *numbering) reserve(more int) {
	const slotsPerKey = 4
	if len(n.keys)+more <= cap(n.keys) {
		return
	}
	room := 1 << bits.Len(uint(max(len(n.keys)+more, 8)))
	n.keys, n.slots = append(make([]Value, 0, room), n.keys...), make([]int32, slotsPerKey*room)
	for i, key := range n.keys {
		if !key.IsNil() {
			*n.slot(key) = int32(i + 1)
		}
	}
}

// slot scatters the kilobytes of memory, but keeps the order within each. A second try is far from the first.
func (n *numbering) slot(key Value) *int32 {
	address, mask := uint64(uintptr(key.ptr)), uint64(len(n.slots)-1)
	scattered := mix(address >> 10)
	for at := scattered + address>>4&63; ; at += (scattered>>32 + address&15<<1) | 1 {
		if slot := &n.slots[at&mask]; *slot == 0 || n.keys[*slot-1].Identical(key) {
			return slot
		}
	}
}

// reset keeps the room.
func (n *numbering) reset() {
	clear(n.keys)
	clear(n.slots)
	clear(n.others)
	n.keys = n.keys[:0]
}
