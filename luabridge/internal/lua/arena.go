package lua

import "unsafe"

// arena holds the copies of Go structs and slice headers that scripts read, so that they cost no allocation.
// Whatever is to outlive the tick goes through [Machine.Keep].
type arena struct {
	// start and size are those of memory, as numbers.
	start, size uintptr
	memory      []uint64
	used        int
	// keep holds the pointers in the copies, which the collector does not see there.
	keep []unsafe.Pointer
	// short says that the memory has run out since it was last reused.
	short bool
}

// The arena doubles, whenever a tick has filled it, between these sizes in words.
const (
	smallestArena = 1 << 10
	largestArena  = 1 << 16
)

// Untidy reports whether there is anything for [Machine.Reset] or [Machine.Recycle] to do.
func (m *Machine) Untidy() bool { return m.depth|m.arena.used != 0 || !m.tidy }

// Recycle makes all values that were not kept void, and reports whether there may have been any. A machine on which it
// is never called has no arena, and makes nothing young.
func (m *Machine) Recycle() bool {
	return (m.arena.used > 0 || !m.tidy) && m.recycle()
}

func (m *Machine) recycle() bool {
	m.nursery.open, m.tidy = m.Compile != nil, true
	m.listed, m.list = Value{}, List{}
	m.nursery.recycle()
	m.arena.recycle()
	return true
}

func (a *arena) recycle() {
	if a.short && len(a.memory) < largestArena {
		a.memory = make([]uint64, max(2*len(a.memory), smallestArena))
		a.start, a.size = uintptr(unsafe.Pointer(&a.memory[0])), uintptr(8*len(a.memory))
	}
	a.used, a.short, a.keep = 0, false, a.keep[:0]
}

// Scratch returns room for a copy that lasts until [Machine.Recycle], or nil. The caller passes each pointer that it
// puts there to [Machine.Hold].
func (m *Machine) Scratch(bytes uintptr) unsafe.Pointer {
	a := &m.arena
	from := a.used
	if to := from + int(bytes/8) + 1; to < len(a.memory) {
		a.used = to
		return unsafe.Pointer(&a.memory[from])
	}
	a.short, m.tidy = true, false
	return nil
}

// Hold keeps what p points to alive until [Machine.Recycle].
func (m *Machine) Hold(p unsafe.Pointer) { m.arena.keep = append(m.arena.keep, p) }

// InArena reports whether p is the address of something that lasts only until [Machine.Recycle].
func (m *Machine) InArena(p unsafe.Pointer) bool { return uintptr(p)-m.arena.start < m.arena.size }

// Keep returns v in a form that may be stored.
func (m *Machine) Keep(v Value) Value {
	if t, ok := AsTable(v); ok && t.young {
		m.promote(t)
	} else if fn, ok := AsFunction(v); ok && fn.young {
		fn.young = false
		Replace(fn.Captured, m.Keep)
	} else if box, ok := boxWord.Data(v); ok && (*Box)(box).young {
		(*Box)(box).young = false
		(*Box)(box).Value = m.Keep((*Box)(box).Value)
	} else if m.InArena(split(v).ptr) {
		return m.ClassOf(v).Keep(m, v)
	}
	return v
}

// keepIn is Keep for a value that goes into a table. A young one may hold anything.
func (m *Machine) keepIn(t *Table, v Value) Value {
	return Inline(func() Value {
		if _, isNumber := v.Number(); t.young || isNumber {
			return v
		}
		return m.Keep(v)
	})
}
