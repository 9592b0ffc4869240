package forget

import (
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/lua"
)

// index knows which containers may hold an entity directly. It may name too many, but never too few. A container is an
// agent, a squad, or a script's table, closure, variable or task.
type index struct {
	*sorts
	crowd *bt.Crowd
	valid bool

	// surveyed has the containers that the notes are of, and stale those in which code may have run since.
	surveyed, stale walk
	// strangers has the agents that are known only through a stored bb.
	strangers map[*bt.Agent]bool
	bulks     map[bulkKey]bool
	// heads has the last of the notes whose hashes begin alike, from 1.
	heads []int32
	notes []note

	// running is aboutToRun, and walking the walk in progress.
	running  func(*bt.Agent) bool
	walking  *walk
	meeting  func(bt.Value) bt.Value
	looping  func(list bt.Value, _ *bt.Value)
	holders  []bt.Value
	contents []bt.Value
}

// walk goes breadth first, so that the processor can fetch many containers at once.
type walk struct {
	stamp uint32
	// found has the containers, of which the first done have been looked into.
	found []bt.Value
	done  int
}

func (w *walk) restart(stamp uint32) {
	clear(w.found)
	*w = walk{stamp: stamp, found: w.found[:0]}
}

// note says that a container holds an entity, or is a task in a loop over a list.
type note struct {
	hash            uint32
	container, next int32
}

// looper is a paused task.
type looper interface {
	Loops(each func(list lua.Value, place *lua.Value))
	CloseUp(lost func(list lua.Value) []int)
}

func newIndex(crowd *bt.Crowd, s *sorts) *index {
	x := &index{sorts: s, crowd: crowd, strangers: map[*bt.Agent]bool{}, bulks: map[bulkKey]bool{}}
	x.surveyed.stamp = rand.Uint32() // a table may have come from another runtime, with its stamp
	x.running, x.meeting = x.aboutToRun, func(v bt.Value) bt.Value {
		x.scan([]bt.Value{v})
		return v
	}
	x.looping = func(list bt.Value, _ *bt.Value) { x.note(hashOfAddress(list)) }
	return x
}

// leastStale keeps a small index from being built again and again.
const leastStale = 1 << 10

func (x *index) update() {
	touched, known := x.crowd.Touches(x.running)
	if !known || !x.valid || len(x.notes) > 4*len(x.heads)+leastStale || len(x.surveyed.found) > 4*len(x.heads)+leastStale {
		x.rebuild()
		return
	}
	linked, w := len(x.notes), &x.surveyed
	for _, v := range x.stale.found {
		if h, isScripts := v.Object().(lua.Holder); !isScripts || lua.Mark(h, w.stamp) {
			w.found = append(w.found, v)
		}
	}
	x.stale.restart(x.stale.stamp)
	for _, h := range touched {
		w.found = append(w.found, bt.Object(h))
	}
	x.finish(w)
	x.link(linked)
}

// release lets go of all containers, which may be garbage by now.
func (x *index) release() {
	stamp := x.surveyed.stamp | 1
	x.surveyed.restart(stamp + 2)
	x.stale.restart(max(stamp+1, 2)) // a new table's is 0
	clear(x.strangers)
	clear(x.bulks)
	clear(x.contents[:cap(x.contents)])
	x.valid = false
}

func (x *index) rebuild() {
	const batch = 64 // whose containers stay in the cache from when they are found until they are looked into
	x.release()
	w := &x.surveyed
	x.notes, x.valid, x.holders = x.notes[:0], true, x.crowd.AppendHolders(x.holders[:0])
	for some := range slices.Chunk(x.holders, batch) {
		w.found = append(w.found, some...)
		x.finish(w)
	}
	clear(x.holders)
	x.heads = append(x.heads[:0], make([]int32, 1<<bits.Len(uint(max(len(x.notes), len(w.found))/2)))...)
	x.link(0)
}

// aboutToRun finds all that the agent can reach now, since it may change a table that others hold and then let go of it.
func (x *index) aboutToRun(a *bt.Agent) bool {
	x.stale.found = append(x.stale.found, bt.Object(a))
	x.finish(&x.stale)
	if len(x.stale.found) > len(x.heads)+leastStale {
		x.release()
	}
	return x.valid
}

func (x *index) finish(w *walk) {
	for x.walking = w; w.done < len(w.found); w.done++ {
		switch c := w.found[w.done].Object().(type) {
		case *lua.Table:
			x.scanTable(c)
		case *bt.Agent:
			x.contents = c.AppendValues(x.contents[:0])
			x.scan(x.contents)
		case *bt.Squad:
			x.contents = c.AppendValues(x.contents[:0])
			x.scan(x.contents)
		case *bulk:
			x.scanParcel(c.parcel, x.of(c.parcel))
		case lua.Holder:
			c.Map(x.meeting)
			if task, isTask := c.(looper); isTask {
				task.Loops(x.looping)
			}
		}
	}
}

func (x *index) scanTable(t *lua.Table) {
	if items := t.Items(); len(items) > 0 {
		x.scan(items)
	}
	if x.scan(t.Rest()); t.Meta() != nil {
		x.meeting(t.Meta().Value())
	}
	if x.strings && t.IsRecord() {
		for key := range t.All() {
			x.meeting(key)
		}
	}
	if x.numbers && t.Sparse() {
		x.noteNumberKeys(t)
	}
}

func (x *index) noteNumberKeys(t *lua.Table) {
	for i := range t.Len() {
		x.note(hashOfNumber(float64(i + 1)))
	}
	for i, rest := 0, t.Rest(); i < len(rest) && !t.IsRecord(); i += 2 {
		if f, isNumber := rest[i].Number(); isNumber {
			x.note(hashOfNumber(f))
		}
	}
}

func (x *index) scan(values []bt.Value) {
	w := x.walking
	for _, v := range values {
		if _, isNumber := v.Number(); isNumber || v.IsNil() {
			continue
		}
		word, _ := lua.Parts(v)
		is := x.cached(word)
		if is == 0 {
			is = x.of(v)
		}
		if is&entity != 0 {
			x.note(hashOf(v, is))
		}
		if is&(holder|parcel|board) == 0 {
			continue
		}
		if t, isTable := lua.AsTable(v); !isTable {
			x.open(v, is)
		} else if t.Mark(w.stamp) {
			w.found = append(w.found, v)
		}
	}
}

func (x *index) open(v bt.Value, is sort) {
	switch w := x.walking; {
	case is&holder != 0:
		if h, _ := v.Object().(lua.Holder); lua.Mark(h, w.stamp) {
			w.found = append(w.found, v)
		}
	case w == &x.stale:
	case is&parcel != 0:
		x.meetParcel(v, is)
	default:
		b, _ := v.Object().(bt.Blackboard)
		if a := b.Agent(); a != nil && a.Closed() && !x.strangers[a] {
			x.strangers[a], w.found = true, append(w.found, bt.Object(a))
		}
	}
}

// note is of the container that is being surveyed.
func (x *index) note(hash uint32) {
	if x.walking == &x.surveyed {
		x.notes = append(x.notes, note{hash: hash, container: int32(x.surveyed.done)})
	}
}

func (x *index) head(hash uint32) *int32 { return &x.heads[uint64(hash)*uint64(len(x.heads))>>32] }

func (x *index) link(from int) {
	for i := from; i < len(x.notes); i++ {
		head := x.head(x.notes[i].hash)
		x.notes[i].next, *head = *head, int32(i+1)
	}
}

// find appends the containers that have a note with that hash. One may come several times.
func (x *index) find(to []bt.Value, hash uint32) []bt.Value {
	for at := *x.head(hash); at != 0; at = x.notes[at-1].next {
		if n := x.notes[at-1]; n.hash == hash {
			to = append(to, x.surveyed.found[n.container])
		}
	}
	return to
}

// changed has a container surveyed again by the next update.
func (x *index) changed(container bt.Value) { x.surveyed.found = append(x.surveyed.found, container) }
