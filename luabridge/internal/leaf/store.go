package leaf

import (
	"fmt"
	"reflect"
	"sync"
	"sync/atomic"
	"unsafe"
	"weak"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/gotype"
	"github.com/btlua/btlua/luabridge/internal/lua"
)

// store is a Go map, or a variable that holds a table, which scripts fill though it is not in their actor. It may keep
// as much as an agent. It is the host's to drop.
type store struct {
	at weak.Pointer[byte]
	// typ is that of the map, or of a pointer to the variable.
	typ reflect.Type
	// made is the most of its Go data that can be the scripts', and kept what it last weighed.
	made, kept int64
	over       *excess
}

// stores is weighed whenever agents have allocated enough that they do not keep themselves.
type stores struct {
	mu sync.Mutex
	// byAddress may hold one that is gone, under an address that is in use again.
	byAddress map[uintptr]*store
	// since counts that allocation, and room is how much of it there may be. full counts those that are over.
	since, room, full atomic.Int64
	weighing          atomic.Bool
}

// Visit implements bt.Holder.
func (s *store) Visit(visit func(bt.Site, bt.Value) bt.Value) { visit(bt.Site{}, s.value()) }

// AppendValues implements bt.Holder.
func (s *store) AppendValues(to []bt.Value) []bt.Value { return append(to, s.value()) }

func (s *store) value() bt.Value {
	at := unsafe.Pointer(s.at.Value())
	if at == nil {
		return bt.Value{}
	}
	v := lua.WordOf(s.typ).Value(at)
	if s.typ.Kind() == reflect.Map {
		return v
	}
	return bt.ValueOf(reflect.ValueOf(v.Object()).Elem().Interface())
}

// find returns the store at an address, or nil. The caller holds mu.
func (all *stores) find(at unsafe.Pointer) *store {
	if s := all.byAddress[uintptr(at)]; s != nil && s.at.Value() != nil {
		return s
	}
	return nil
}

// Filled implements gotype.Payer.
func (w *Worker) Filled(place reflect.Value, bytes int) {
	if w.memory == nil {
		return
	}
	all, at := &w.memory.stores, place.UnsafePointer()
	all.mu.Lock()
	defer all.mu.Unlock()
	s := all.find(at)
	if s == nil {
		if w.Types.Holds(w.agent.Actor(), at) {
			return
		} else if all.byAddress == nil {
			all.byAddress = map[uintptr]*store{}
		}
		s = &store{at: weak.Make((*byte)(at)), typ: place.Type()}
		all.byAddress[uintptr(at)] = s
		all.room.CompareAndSwap(0, w.memory.agentLimit()/4)
	}
	s.made = max(s.made+int64(bytes), 0)
}

// MustHaveRoom implements gotype.Payer.
func (w *Worker) MustHaveRoom(at unsafe.Pointer) {
	if w.memory == nil || w.memory.stores.full.Load() == 0 {
		return
	}
	all, c := &w.memory.stores, w.agent.Crowd()
	all.mu.Lock()
	defer all.mu.Unlock()
	if s := all.find(at); s != nil && s.over != nil {
		if s.over.mayBeOver(s, c.Round()) { // it may have let some go
			w.memory.weighStoresSoon(c)
		}
		panic(tooMuch(s.over.message))
	}
}

// stray notes what an agent has allocated and does not keep.
func (m *Memory) stray(c *bt.Crowd, bytes int64) {
	if room := m.stores.room.Load(); room > 0 && m.stores.since.Add(bytes) > room {
		m.weighStoresSoon(c)
	}
}

func (m *Memory) weighStoresSoon(c *bt.Crowd) {
	if !m.stores.weighing.Swap(true) {
		c.AfterTick(func() { m.weighStores(c) })
	}
}

func (m *Memory) weighStores(c *bt.Crowd) {
	all := &m.stores
	var scale scale
	var before, total, full int64
	for address, s := range all.byAddress {
		if before += s.kept; s.at.Value() == nil {
			delete(all.byAddress, address)
			continue
		}
		scale.weigh(s)
		if v := s.value(); gotype.IsView(v) {
			s.made = gotype.Weigh(v, s.made, func(inner lua.Value) { scale.walker.Walk(inner) })
			scale.total += s.made
		}
		s.kept, total = scale.total, total+scale.total
	}
	limit, _ := m.limits(c)
	for _, s := range all.byAddress {
		reason := m.reason("such a place", s.kept, limit, total > limit && s.kept >= total/int64(len(all.byAddress)))
		if reason == "" {
			s.over = nil
			continue
		}
		s.over, full = m.renew(s.over, s, s.kept, c.Round(),
			fmt.Sprintf("scripts keep %s in this map or field of the host's, and may add no more: %s", megabytes(s.kept), reason)), full+1
	}
	room := min(16*total, limit/4)
	if total-before > all.since.Swap(0)/4 { // they keep much of what is made
		room = total / 2
	}
	all.room.Store(max(room, m.agentLimit()/4))
	all.full.Store(full)
	all.weighing.Store(false)
}
