package lua

import (
	"math/bits"
	"slices"
	"unsafe"
)

// nursery spares the collector the tables, closures and boxes that do not outlive their tick, which are most. They are made
// young, and used again in the next tick. [Machine.Keep] makes one old, in place, with all that it holds; so nothing
// old holds anything young. An interpreter makes nothing young, so comparing it with the compiler checks that.
type nursery struct {
	open bool
	// tables are pooled by their room for fields, and closures by theirs for variables. Those of a list's constructor
	// are apart, and so are hashes, lest a table that is kept take away the room that another has grown.
	tables   [maxPooledRoom + 1]pool[Table]
	lists    pool[Table]
	hashes   []*hash
	closures [maxPooledRoom + 1]pool[Function]
	boxes    pool[Box]
	// busy has a bit for each room that has been asked for.
	busy uint16
}

// Limits on a pool, on the room of what is pooled, and on the items that a recycled table keeps room for: the first few
// of a pool may keep more.
const (
	maxPooled      = 4096
	maxPooledRoom  = 9
	maxBuffer      = 32
	largeBuffers   = 64
	maxLargeBuffer = 4096
)

type pool[T any] struct {
	all  []*T
	used int
}

// next returns one that is free, or nil. The first of a tick must be taken through [pool.take].
func (p *pool[T]) next() *T {
	if p.used == 0 || p.used == len(p.all) {
		return nil
	}
	p.used++
	return p.all[p.used-1]
}

// take reports whether what it returns is pooled.
func (p *pool[T]) take(m *Machine, room int, create func(room int) *T) (*T, bool) {
	if p.used == len(p.all) {
		if p.used == maxPooled || !m.nursery.open {
			return create(room), false
		}
		p.all = append(p.all, create(room))
	}
	p.used++
	m.tidy, m.nursery.busy = false, m.nursery.busy|1<<room
	return p.all[p.used-1], true
}

// recycle drops those that reset refuses.
func (p *pool[T]) recycle(reset func(x *T, place int) bool) {
	for ; p.used > 0; p.used-- {
		if i, last := p.used-1, len(p.all)-1; !reset(p.all[i], i) {
			p.all[i], p.all[last], p.all = p.all[last], nil, p.all[:last]
		}
	}
}

func (n *nursery) recycle() {
	n.boxes.recycle((*Box).reset)
	n.lists.recycle(n.reset)
	for ; n.busy != 0; n.busy &= n.busy - 1 {
		room := bits.TrailingZeros16(n.busy)
		n.tables[room].recycle(n.reset)
		n.closures[room].recycle((*Function).reset)
	}
}

// newTable returns an empty table with room for that many fields.
func (m *Machine) newTable(room int) (t *Table) {
	if room > maxPooledRoom {
		return newRecord(room)
	}
	t, young := m.nursery.tables[room].take(m, room, newRecord)
	t.young = young
	return t
}

// NewFunction returns a function of a unit, with room for that many values. Those that are objects must be given to
// [Machine.Capture].
func (m *Machine) NewFunction(u *Unit, count int) (fn *Function) {
	if count > maxPooledRoom {
		fn = newFunction(count)
	} else {
		var young bool
		fn, young = m.nursery.closures[count].take(m, count, newFunction)
		fn.young = young
	}
	fn.Unit = u
	return fn
}

func newFunction(count int) *Function {
	if count == 0 || count > 2 {
		return &Function{Captured: make([]Value, count)}
	}
	both := new(struct {
		Function
		values [2]Value
	})
	both.Captured = both.values[:count]
	return &both.Function
}

func (fn *Function) reset(int) bool {
	for i := 0; fn.young && i < len(fn.Captured); i++ {
		fn.Captured[i] = Value{}
	}
	return fn.young
}

// reset empties a young table. Stale fields do no harm, and are soon overwritten.
func (n *nursery) reset(t *Table, place int) bool {
	if !t.young {
		return false
	}
	t.shape, t.meta = emptyShape, nil
	e := t.more
	if e == nil {
		return true
	}
	clear(e.list)
	e.list, e.holes, e.serial = e.list[:0], 0, 0
	if h := e.hash; h != nil {
		if e.hash = nil; len(n.hashes) < maxPooled && mayKeep(cap(h.entries), len(n.hashes)) {
			clear(h.entries)
			h.empty(h.entries[:0])
			n.hashes = append(n.hashes, h)
		}
	}
	return mayKeep(cap(e.list), place)
}

func mayKeep(room, place int) bool {
	return room <= maxBuffer || place < largeBuffers && room <= maxLargeBuffer
}

// makeHashed gives a table that has a shape a hash in its place.
func (m *Machine) makeHashed(t *Table) {
	if last := len(m.nursery.hashes) - 1; last >= 0 && t.young {
		t.extra().hash, m.nursery.hashes[last] = m.nursery.hashes[last], nil
		m.nursery.hashes = m.nursery.hashes[:last]
	}
	t.hashed()
}

// newList returns an empty table that is to have items.
func (m *Machine) newList() *Table {
	t, young := m.nursery.lists.take(m, 0, func(int) *Table { return NewList(nil) })
	t.young = young
	return t
}

// promote makes a young table old, and lets go of the room that its earlier lives have left it.
func (m *Machine) promote(t *Table) {
	t.young = false
	if count := len(t.shape.names); int(t.room) > 2*count+3 {
		t.makeRoom(count)
	} else {
		clear(unsafe.Slice(t.fields, t.room)[count:])
	}
	if e := t.more; e != nil {
		if cap(e.list) > 2*len(e.list)+4 {
			e.list = append([]Value(nil), e.list...)
		}
		if h := e.hash; h != nil && cap(h.entries) > 2*len(h.entries)+4 {
			h.entries = slices.Clone(h.entries)
			h.relink()
		}
		if len(e.list) == 0 && e.hash == nil && e.serial == 0 {
			t.more = nil
		}
	}
	m.Keep(t.meta.Value())
	for i, v := range t.Items() {
		t.more.list[i] = m.Keep(v)
	}
	for i := range t.positions() {
		*t.valueAt(i) = m.Keep(*t.valueAt(i))
	}
}
