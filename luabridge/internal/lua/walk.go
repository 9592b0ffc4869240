package lua

import "unsafe"

// Holder is a Go value that keeps values for a script.
type Holder interface {
	// Map replaces each of them by what change gives for it, and writes only if that differs.
	Map(change func(Value) Value) (changed bool)
	// Size is as for [Table.Size].
	Size() int
}

// Replace is Map for some values.
func Replace(values []Value, change func(Value) Value) (changed bool) {
	for i, v := range values {
		if to := change(v); !to.Identical(v) {
			values[i], changed = to, true
		}
	}
	return changed
}

// Map implements Holder.
func (fn *Function) Map(change func(Value) Value) bool { return Replace(fn.Captured, change) }

// Size implements Holder.
func (fn *Function) Size() int { return functionBytes + len(fn.Captured)*valueBytes }

// Map implements Holder.
func (b *Box) Map(change func(Value) Value) bool { return Replace(unsafe.Slice(&b.Value, 1), change) }

// Size implements Holder.
func (b *Box) Size() int { return int(unsafe.Sizeof(*b)) }

// Map implements Holder.
func (p *Packed) Map(change func(Value) Value) bool { return Replace(p.Values, change) }

// Size implements Holder.
func (p *Packed) Size() int { return functionBytes + len(p.Values)*valueBytes }

// TextKeys visits the keys of a table that are strings, unless they are names, which all tables share.
func (t *Table) TextKeys(visit func(Value) Value) {
	if t.shape != hashShape {
		return
	}
	for _, e := range t.more.hash.entries {
		if _, ok := e.key.Text(); ok {
			visit(e.key)
		}
	}
}

// IsConstant reports whether a holder is a part of the scripts, which no agent owns.
func IsConstant(h Holder) bool {
	switch h := h.(type) {
	case *Table:
		return h.Constant()
	case *Function:
		return h.frozen || h.Native != nil && len(h.Captured) == 0
	case *Box:
		return h.frozen
	}
	return false
}

// Walker goes through all that some values hold, apart from constants, and into each holder once.
type Walker struct {
	// Visit is called with each value that is met, and returns what is to take its place. It may be nil.
	Visit func(Value) Value
	// Enter is called with each holder, before what it holds is visited. It may be nil.
	Enter func(Holder)

	pending []Holder
	// pages has a bit for each address that is in met, which keeps those from being used again. Neighbours in a table
	// are mostly neighbours in memory, so the last page is at hand.
	pages      map[uintptr]*page
	page       *page
	pageNumber uintptr
	met        []unsafe.Pointer
}

const pageBytes = 8 << 10

type page [pageBytes / 8 / 64]uint64

// Walk visits v and all that it leads to, and returns what is to take its place.
func (w *Walker) Walk(v Value) Value {
	v = w.meet(v)
	for meet := w.meet; len(w.pending) > 0; {
		last := len(w.pending) - 1
		h := w.pending[last]
		if w.pending[last], w.pending = nil, w.pending[:last]; w.Enter != nil {
			w.Enter(h)
		}
		if t, isTable := h.(*Table); h.Map(meet) && isTable {
			t.Touch()
		}
	}
	return v
}

func (w *Walker) meet(v Value) Value {
	if _, isNumber := v.Number(); isNumber {
		return v
	}
	if w.Visit != nil {
		v = w.Visit(v)
	}
	if h, ok := v.Object().(Holder); ok && !IsConstant(h) && w.First(split(v).ptr) {
		w.pending = append(w.pending, h)
	}
	return v
}

// First reports whether an address has not been met before, and notes that it now has.
func (w *Walker) First(p unsafe.Pointer) bool {
	number, word := uintptr(p)/pageBytes, uintptr(p)%pageBytes/8
	if w.page == nil || w.pageNumber != number {
		if w.pages == nil {
			w.pages = map[uintptr]*page{}
		}
		if w.page, w.pageNumber = w.pages[number], number; w.page == nil {
			w.page = &page{}
			w.pages[number] = w.page
		}
	}
	bits, bit := &w.page[word/64], uint64(1)<<(word%64)
	if *bits&bit != 0 {
		return false
	}
	*bits, w.met = *bits|bit, append(w.met, p)
	return true
}

// Reset forgets what has been met.
func (w *Walker) Reset() {
	const worthKeeping = 1 << 10
	if len(w.met) > worthKeeping || len(w.pages) > worthKeeping {
		*w = Walker{Visit: w.Visit, Enter: w.Enter}
	}
	for _, p := range w.met {
		w.pages[uintptr(p)/pageBytes][uintptr(p)%pageBytes/8/64] = 0
	}
	clear(w.met)
	w.met = w.met[:0]
}
