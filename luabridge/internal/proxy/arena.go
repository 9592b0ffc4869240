package proxy

import (
	"unsafe"

	"github.com/btlua/btlua/bt"
)

// Arena holds the vectors and records that one call of a specialised leaf makes on its way, so that they cost no
// allocation. Whatever is to outlive the call goes through [Arena.Lasting]. When it is full, or nil, the heap serves.
type Arena struct {
	usedFloats, usedRecords, usedValues int

	floats  [1 << 12]float64
	records [1 << 8]Record
	values  [1 << 10]bt.Value
}

// Reset begins a call. All that the arena gave before is void.
func (a *Arena) Reset() { a.usedFloats, a.usedRecords, a.usedValues = 0, 0, 0 }

// vector copies the floats at p, which are a struct of the type that word names.
func (a *Arena) vector(word uintptr, p unsafe.Pointer, floats int) bt.Value {
	var room []float64
	if a != nil && a.usedFloats+floats <= len(a.floats) {
		room = a.floats[a.usedFloats:]
		a.usedFloats += floats
	} else {
		room = make([]float64, floats)
	}
	for i, f := range unsafe.Slice((*float64)(p), floats) {
		room[i] = f
	}
	return bt.Object(Words{word, unsafe.Pointer(&room[0])}.join())
}

// Load is [Cell.Load], with a vector's copy in the arena.
func (a *Arena) Load(c *Cell, p unsafe.Pointer) bt.Value {
	switch c.layout {
	case floatLayout:
		return bt.Number(*(*float64)(p))
	case stringLayout:
		return bt.String(*(*string)(p))
	case pointerLayout:
		return handle(c.word, *(*unsafe.Pointer)(p))
	case floats2Layout, floats3Layout:
		return a.vector(c.word, p, int(c.size/8))
	default:
		return c.Load(p)
	}
}

// Record returns a record with those names, and the values for the caller to fill in with ones that are not nil.
func (a *Arena) Record(names []string) (*Record, []bt.Value) {
	end := a.usedValues + len(names)
	if a.usedRecords == len(a.records) || end > len(a.values) {
		return NewRecord(names)
	}
	r := &a.records[a.usedRecords]
	r.names, r.values, r.table = names[:len(names):len(names)], a.values[a.usedValues:end:end], nil
	a.usedRecords, a.usedValues = a.usedRecords+1, end
	return r, r.values
}

// Lasting returns a copy on the heap of a vector that is in the arena, and any other value as it is.
// A record lasts by spilling.
func (a *Arena) Lasting(v bt.Value, types *Registry) bt.Value {
	x := v.Object()
	if w := Split(x); uintptr(w.Data)-uintptr(unsafe.Pointer(&a.floats)) < unsafe.Sizeof(a.floats) {
		return (*Arena)(nil).vector(w.Type, w.Data, int(types.TypeOf(x).Go.Size()/8))
	}
	return v
}
