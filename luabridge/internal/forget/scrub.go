package forget

import (
	"cmp"
	"reflect"
	"slices"
	"unsafe"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/lua"
)

// scrubber takes the dead out of the containers that hold them.
type scrubber struct {
	*index
	// dead has each of them, and hashes a bit for each one's hash, which spares most of the living a look there.
	dead   map[any]bool
	hashes [64]uint64
	// deadNumbers has those that are plain numbers.
	deadNumbers map[float64]bool
	// lost has, for each list that has closed up, the places from 1 that its dead had. Tasks may be going through those.
	lost              map[unsafe.Pointer][]int
	containers, tasks []bt.Value
	filtered          map[bulkKey]filtered
}

func (s *scrubber) scrub(values []bt.Value) {
	for _, v := range values {
		var hash uint32
		if f, isNumber := v.Number(); isNumber {
			hash, s.deadNumbers[f] = hashOfNumber(f), true
		} else {
			hash, s.dead[v.Interface()] = hashOf(v, s.of(v)), true
			s.hashes[hash>>26] |= 1 << (hash >> 20 & 63)
		}
		s.containers = s.find(s.containers, hash)
	}
	s.containers = distinct(s.containers)
	for _, container := range s.containers {
		if b, isBulk := container.Object().(*bulk); isBulk {
			s.containers = s.find(s.containers, b.hash)
		}
	}
	replace := s.replace
	visit := func(_ bt.Site, v bt.Value) bt.Value { return s.replace(v) }
	for _, container := range distinct(s.containers) {
		switch c := container.Object().(type) {
		case *lua.Table:
			if s.beforeMap(c); c.Map(replace) {
				c.Touch()
			}
		case bt.Holder:
			c.Visit(visit)
		case lua.Holder:
			c.Map(replace)
		}
	}
	for _, container := range distinct(s.tasks) {
		if task, isTask := container.Object().(looper); isTask {
			task.CloseUp(func(list lua.Value) []int { return s.lost[lua.Address(list)] })
			s.changed(container) // a Go slice that closes up is a new one
		}
	}
	s.reset()
}

func (s *scrubber) reset() {
	const worthKeeping = 256
	if len(s.dead)+len(s.deadNumbers)+len(s.lost) > worthKeeping || s.dead == nil {
		s.dead, s.deadNumbers, s.lost = map[any]bool{}, map[float64]bool{}, map[unsafe.Pointer][]int{}
		s.filtered = map[bulkKey]filtered{}
	}
	clear(s.filtered)
	clear(s.dead)
	clear(s.deadNumbers)
	clear(s.lost)
	clear(s.containers)
	clear(s.tasks)
	s.hashes, s.containers, s.tasks = [64]uint64{}, s.containers[:0], s.tasks[:0]
}

func distinct(containers []bt.Value) []bt.Value {
	slices.SortFunc(containers, func(a, b bt.Value) int { return cmp.Compare(uintptr(lua.Address(a)), uintptr(lua.Address(b))) })
	return slices.CompactFunc(containers, bt.Value.Identical)
}

func (s *scrubber) isDead(v bt.Value) bool {
	is := s.of(v)
	if is&entity == 0 {
		return false
	}
	if hash := hashOf(v, is); s.hashes[hash>>26]>>(hash>>20&63)&1 == 0 {
		return false
	}
	x := v.Interface()
	return (is&(pointer|width) != 0 || reflect.ValueOf(x).Comparable()) && s.dead[x]
}

func (s *scrubber) replace(v bt.Value) bt.Value {
	if s.isDead(v) {
		return bt.Value{}
	}
	if s.of(v)&parcel == 0 {
		return v
	}
	left, lost := s.filter(v, s.filtered, s.isDead)
	s.noteLost(v, left, lost)
	return left
}

func (s *scrubber) noteLost(was, list bt.Value, places []int) {
	if len(places) > 0 {
		s.lost[lua.Address(list)], s.tasks = places, s.find(s.tasks, hashOfAddress(was))
	}
}

// beforeMap does what [lua.Table.Map] does not: it notes the items that go, and drops the keys that are not objects.
func (s *scrubber) beforeMap(t *lua.Table) {
	if numbers := len(s.deadNumbers) > 0 && t.Sparse(); numbers || s.strings || s.ids {
		for key := range t.All() {
			if f, isNumber := key.Number(); isNumber && numbers && s.deadNumbers[f] || key.Object() == nil && s.isDead(key) {
				t.Touch()
				t.Put(key, bt.Value{})
			}
		}
	}
	var lost []int
	for i, item := range t.Items() {
		if s.isDead(item) {
			lost = append(lost, i+1)
		}
	}
	if s.noteLost(t.Value(), t.Value(), lost); s.numbers && (len(lost) > 0 || t.Len() > 0 && t.Sparse()) {
		s.changed(t.Value()) // its keys have moved, or it may be a list no longer
	}
}
