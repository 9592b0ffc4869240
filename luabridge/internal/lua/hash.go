package lua

import (
	"hash/maphash"
	"math/bits"
	"reflect"
	"slices"
	"sync"
	"unsafe"

	"github.com/btlua/btlua/bt"
)

// hash keeps keys of any type in the order of their insertion.
type hash struct {
	// entries includes those that were set to nil, which keep their places, so that a traversal can go on from one.
	entries []entry
	// index holds positions in entries, from 1, by open addressing. A few entries need none.
	index []uint32
	// dead counts the entries whose value is nil, and numbers those whose key is a number.
	dead, numbers int32
}

type entry struct{ key, value Value }

const (
	unindexed = 8
	// deadLimit is how many dead entries a table may always have. It is above maxFields, so that the order of keys
	// does not depend on whether they are in a shape or in a hash.
	deadLimit = 32
)

var seed = maphash.MakeSeed()

func hashString(s string) uint32 { return uint32(maphash.String(seed, s)) }

func hashWords(w words) uint32 {
	high, low := bits.Mul64(w.bits^uint64(uintptr(w.ptr))*0x9e3779b97f4a7c15, 0xd6e8feb86659fd93)
	return uint32((high ^ low) >> 16)
}

// Wrapper is a value that stands for another, and is equal to it. It is a struct whose one field is that, as an any.
type Wrapper interface{ Unwrap() Value }

// region is the identity of a Go slice or map.
type region struct {
	typ    reflect.Type
	data   unsafe.Pointer
	length int
}

// byAddress reports whether a Go value is only ever equal to itself. A pointer to a slice or a map is a view of that.
func byAddress(x any) bool {
	if w, ok := x.(Wrapper); ok {
		x = w.Unwrap().Object()
	}
	switch t := reflect.TypeOf(x); t.Kind() {
	case reflect.Pointer:
		kind := t.Elem().Kind()
		return kind != reflect.Slice && kind != reflect.Map
	case reflect.Func, reflect.Chan, reflect.UnsafePointer:
		return true
	default:
		return false
	}
}

// identity returns what tells a Go value from others, or nil if that is simply its words.
func identity(x any) any {
	if byAddress(x) {
		return nil
	}
	if w, ok := x.(Wrapper); ok {
		x = w.Unwrap().Object()
	}
	switch r := reflect.Indirect(reflect.ValueOf(x)); {
	case r.Kind() == reflect.Slice && r.Len() == 0:
		return region{typ: r.Type()}
	case r.Kind() == reflect.Slice:
		return region{r.Type(), r.UnsafePointer(), r.Len()}
	case r.Kind() == reflect.Map:
		return region{typ: r.Type(), data: r.UnsafePointer()}
	case !r.IsValid():
		return nil
	case !r.Type().Comparable() || holdsInterface(r.Type()) && !r.Comparable():
		return r.Type()
	}
	return x
}

var interfaceHolders sync.Map

func holdsInterface(t reflect.Type) bool {
	if t.Size() < unsafe.Sizeof(any(nil)) {
		return false
	}
	if known, ok := interfaceHolders.Load(t); ok {
		return known == true
	}
	holds := t.Kind() == reflect.Interface || t.Kind() == reflect.Array && holdsInterface(t.Elem())
	for i := 0; t.Kind() == reflect.Struct && i < t.NumField(); i++ {
		holds = holds || holdsInterface(t.Field(i).Type)
	}
	interfaceHolders.Store(t, holds)
	return holds
}

// Scalar returns the number or the string that a host's id is, and any other value as it is.
func Scalar(v Value) Value {
	if r := reflect.ValueOf(v.Object()); r.CanInt() || r.CanUint() || r.Kind() == reflect.String {
		return bt.ValueOf(v.Object())
	}
	return v
}

// Reference returns v if it is a table, a function or a handle, which are only ever equal to themselves, and else nil.
func Reference(v Value) Value {
	if x := v.Object(); x == nil || !byAddress(x) {
		return Value{}
	}
	return v
}

// RawEqual is == without metamethods.
func RawEqual(a, b Value) bool {
	x, y := a.Object(), b.Object()
	if x == nil || y == nil {
		return a.Equal(b)
	}
	if t, ok := x.(*Table); ok {
		return t.Same(y)
	}
	id := identity(x)
	if _, incomparable := id.(reflect.Type); incomparable {
		return a.Equal(b)
	}
	return a.Identical(b) || id != nil && id == identity(y)
}

// asKey returns the one form of a key that has several.
func asKey(key Value) Value {
	if t, ok := AsTable(key); ok {
		return t.Original().Value()
	}
	if f, ok := key.Number(); ok && f == 0 {
		return bt.Number(0)
	}
	return key
}

// hashOf also reports whether all keys that are equal to this one are identical to it.
func hashOf(key Value) (sum uint32, exact bool) {
	if s, ok := key.Text(); ok {
		return hashString(s), false
	}
	if x := key.Object(); x != nil {
		if id := identity(x); id != nil {
			return uint32(maphash.Comparable(seed, id)), false
		}
	}
	return hashWords(split(key)), true
}

// find returns the position of a key's entry, or -1.
func (h *hash) find(key Value) int {
	if s, ok := key.Text(); ok {
		if len(h.index) == 0 {
			return h.findText(s, 0)
		}
		return h.findText(s, hashString(s))
	}
	sum, exact := uint32(0), true
	if f, isNumber := key.Number(); isNumber && f != 0 {
		sum = hashWords(split(key))
	} else {
		key = asKey(key)
		sum, exact = hashOf(key)
	}
	if len(h.index) == 0 {
		for i := range h.entries {
			if other := h.entries[i].key; other.Identical(key) || !exact && RawEqual(other, key) {
				return i
			}
		}
		return -1
	}
	for mask := uint32(len(h.index) - 1); ; sum++ {
		i := int(h.index[sum&mask]) - 1
		if i < 0 || h.entries[i].key.Identical(key) || !exact && RawEqual(h.entries[i].key, key) {
			return i
		}
	}
}

func (h *hash) findText(s string, sum uint32) int {
	if len(h.index) == 0 {
		for i := range h.entries {
			if key := h.entries[i].key; split(key).bits == split(bt.String(s)).bits && IsString(key, s) {
				return i
			}
		}
		return -1
	}
	for mask := uint32(len(h.index) - 1); ; sum++ {
		if i := int(h.index[sum&mask]) - 1; i < 0 || IsString(h.entries[i].key, s) {
			return i
		}
	}
}

// IsString reports whether v is that string.
func IsString(v Value, s string) bool {
	if split(v).bits != split(bt.String(s)).bits {
		return false
	}
	other, ok := v.Text()
	return ok && (unsafe.StringData(s) == unsafe.StringData(other) || s == "" || other[0] == s[0] && other == s)
}

func (h *hash) set(i int, value Value) {
	if h.entries[i].value.IsNil() {
		h.dead--
	}
	if h.entries[i].value = value; value.IsNil() {
		h.dead++
	}
}

// erase removes all trace of an entry's key.
func (h *hash) erase(i int) {
	if _, ok := h.entries[i].key.Number(); ok {
		h.numbers--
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
		live, h.index = slices.Clone(live), nil
	}
	clear(h.index)
	*h = hash{entries: live[:0], index: h.index}
	for _, e := range live {
		h.push(e.key, e.value)
	}
}

func (h *hash) push(key, value Value) {
	if h.entries == nil {
		h.entries = make([]entry, 0, 4)
	}
	h.entries = append(h.entries, entry{asKey(key), value})
	if _, ok := key.Number(); ok {
		h.numbers++
	}
	if value.IsNil() {
		h.dead++
	}
	switch count := len(h.entries); {
	case 2*count <= len(h.index):
		h.link(count - 1)
	case count > unindexed || len(h.index) > 0:
		h.index = append(h.index[:0], make([]uint32, 2<<bits.Len(uint(count)))...)
		for i := range h.entries {
			h.link(i)
		}
	}
}

func (h *hash) link(i int) {
	if h.entries[i].key.IsNil() {
		return
	}
	sum := hashWords(split(h.entries[i].key))
	if _, isNumber := h.entries[i].key.Number(); !isNumber {
		sum, _ = hashOf(h.entries[i].key)
	}
	mask := uint32(len(h.index) - 1)
	for h.index[sum&mask] != 0 {
		sum++
	}
	h.index[sum&mask] = uint32(i + 1)
}
