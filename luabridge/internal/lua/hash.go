package lua

import (
	"encoding/binary"
	"hash/maphash"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"unsafe"

	"github.com/btlua/btlua/bt"
)

// hash keeps keys of any type in the order of their insertion.
type hash struct {
	// entries includes those that were set to nil, which keep their places, so that a traversal can go on from one.
	entries []entry
	// index holds positions in entries, from 1, by open addressing. Its length is a power of two.
	index []uint32
	// dead counts the entries whose value is nil, numbers those whose key is a number, and indexes those of them
	// that the list could grow to.
	dead, numbers, indexes int32
}

type entry struct{ key, value Value }

// smallIndex is the length of the shortest index.
const smallIndex = 8

func newHash() *hash {
	all := new(struct {
		hash
		entries [smallIndex / 2]entry
		index   [smallIndex]uint32
	})
	all.hash.entries, all.hash.index = all.entries[:0], all.index[:]
	return &all.hash
}

// deadLimit is how many dead entries a table may always have. It is above maxFields, so that the order of keys does not
// depend on whether they are in a shape or in a hash.
const deadLimit = 32

var seed, salt = maphash.MakeSeed(), rand.Uint64() //nolint:gosec // it only spreads keys

// hashString reads a short key as two words, which takes a third of the time of a call of maphash.
func hashString(s string) uint32 {
	var a, b uint64
	switch p, n := unsafe.Pointer(unsafe.StringData(s)), len(s); {
	case n > 16:
		return uint32(maphash.String(seed, s))
	case n >= 8:
		a, b = order.Uint64((*[8]byte)(p)[:]), order.Uint64((*[8]byte)(unsafe.Add(p, n-8))[:])
	case n >= 4:
		a, b = uint64(order.Uint32((*[4]byte)(p)[:])), uint64(order.Uint32((*[4]byte)(unsafe.Add(p, n-4))[:]))
	case n > 0:
		a, b = uint64(s[0])<<8|uint64(s[n/2]), uint64(s[n-1])
	}
	return mix(a^salt, b^golden) + uint32(len(s))*(golden>>32)
}

var order = binary.LittleEndian

const golden = 0x9e3779b97f4a7c15

func mix(a, b uint64) uint32 {
	high, low := bits.Mul64(a, b)
	return uint32((high ^ low) * golden >> 32)
}

func hashWords(w words) uint32 { return mix(w.bits^uint64(uintptr(w.ptr))*golden^salt, golden) }

// hashNumber spreads a run of whole numbers evenly, so that they never collide.
func hashNumber(f float64) uint32 {
	i := uint64(int64(f))
	if float64(int64(i)) != f {
		i = math.Float64bits(f)
		i ^= i >> 29
	}
	return uint32(i * golden >> 32)
}

// hashOf also reports whether all keys that are equal to this one are identical to it.
func hashOf(key Value) (sum uint32, exact bool) {
	if f, ok := key.Number(); ok {
		return hashNumber(f), true
	} else if s, ok := key.Text(); ok {
		return hashString(s), false
	}
	if _, isTable := AsTable(key); !isTable && key.Object() != nil {
		if id := identity(key.Object()); id != nil {
			return uint32(maphash.Comparable(seed, id)), false
		}
	}
	return hashWords(split(key)), true
}

// first returns where in the index a search begins. That goes by the top of the key's sum, and its stride by the bottom.
func (h *hash) first(sum uint32) uint32 { return uint32(uint64(sum) * uint64(len(h.index)) >> 32) }

// at returns the position that a search has come to, which is -1 at its end.
func (h *hash) at(place uint32) int { return int(h.index[place&uint32(len(h.index)-1)]) - 1 }

// findText returns the position of a key's entry, or -1.
func (h *hash) findText(key Value, sum uint32) int {
	return Inline(func() int {
		for place := h.first(sum); ; place += sum | 1 {
			if i := h.at(place); i < 0 || SameText(h.entries[i].key, key) {
				return i
			}
		}
	})
}

func (h *hash) find(key Value) int {
	if s, ok := key.Text(); ok {
		return h.findText(key, hashString(s))
	} else if t, ok := AsTable(key); ok {
		key = t.Original().Value()
	} else if key.IsNil() {
		return -1
	}
	sum, exact := hashOf(key)
	for place := h.first(sum); ; place += sum | 1 {
		if i := h.at(place); i < 0 || h.entries[i].key.Identical(key) || !exact && RawEqual(h.entries[i].key, key) {
			return i
		}
	}
}

func (h *hash) set(i int, value Value) {
	if h.entries[i].value.IsNil() {
		h.dead--
	}
	if h.entries[i].value = value; value.IsNil() {
		h.dead++
	}
}

func (h *hash) count(key float64, change int32) {
	if h.numbers += change; key >= 1 {
		h.indexes += change
	}
}

// erase removes all trace of an entry's key.
func (h *hash) erase(i int) {
	if f, ok := h.entries[i].key.Number(); ok {
		h.count(f, -1)
	}
	h.set(i, Value{})
	h.entries[i].key = Value{}
}

// add gives a new key its entry. That ends any traversal, so it is also when dead entries can go.
func (h *hash) add(key, value Value) {
	if dead := int(h.dead); dead >= deadLimit && 2*dead > len(h.entries) {
		h.compact()
	}
	h.push(key, value)
}

func (h *hash) compact() {
	live := slices.DeleteFunc(h.entries, func(e entry) bool { return e.value.IsNil() })
	if cap(live) > 4*(len(live)+deadLimit) {
		live, h.index = slices.Clone(live), make([]uint32, smallIndex)
	}
	h.empty(live[:0])
	for _, e := range live {
		h.push(e.key, e.value)
	}
}

func (h *hash) empty(entries []entry) {
	*h = hash{entries: entries, index: h.index[:smallIndex]}
	clear(h.index)
}

func (h *hash) push(key, value Value) {
	if f, ok := key.Number(); ok {
		key = bt.Number(f + 0) // zero has no sign as a key
		h.count(f, 1)
	} else if t, ok := AsTable(key); ok {
		key = t.Original().Value()
	}
	if h.entries = append(h.entries, entry{key, value}); value.IsNil() {
		h.dead++
	}
	count := len(h.entries)
	from := count - 1
	if 2*count > len(h.index) {
		size := 2 * len(h.index)
		for size < 32*count && 2*size <= cap(h.index) { // a recycled table most likely grows as it did before
			size *= 2
		}
		from, h.index = 0, slices.Grow(h.index[:0], size)[:size]
		clear(h.index)
	}
	for i := from; i < count; i++ {
		h.link(i)
	}
}

// relink makes the index afresh, at the least size that it may have.
func (h *hash) relink() {
	h.index = make([]uint32, max(2<<bits.Len(uint(len(h.entries))), smallIndex))
	for i := range h.entries {
		h.link(i)
	}
}

func (h *hash) link(i int) {
	func() {
		var sum uint32
		if f, ok := h.entries[i].key.Number(); ok {
			sum = hashNumber(f)
		} else if h.entries[i].key.IsNil() {
			return
		} else {
			sum, _ = hashOf(h.entries[i].key)
		}
		place := h.first(sum)
		for h.at(place) >= 0 {
			place += sum | 1
		}
		h.index[place&uint32(len(h.index)-1)] = uint32(i + 1)
	}()
}
