package forget

import (
	"reflect"
	"unsafe"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/lua"
)

// scrubber takes the dead out of some holders.
type scrubber struct {
	*sorts
	dead map[any]bool
	// lost has, for each list that has closed up, the places from 1 that its dead had.
	lost  map[unsafe.Pointer][]int
	tasks []looper
}

// looper is a paused task, which may be going through such a list.
type looper interface {
	CloseUp(lost func(list lua.Value) []int)
}

func (s *scrubber) scrub(holders []bt.Holder) {
	walker := lua.Walker{Visit: s.replace, Enter: s.enter}
	visit := func(_ bt.Site, v bt.Value) bt.Value { return walker.Walk(v) }
	for _, h := range holders {
		h.Visit(visit)
	}
	for _, t := range s.tasks {
		t.CloseUp(func(list lua.Value) []int {
			_, address := lua.Parts(list)
			return s.lost[address]
		})
	}
}

func (s *scrubber) isDead(v bt.Value) bool {
	is := s.of(v)
	if is&entity == 0 {
		return false
	}
	x := v.Interface()
	return (is&pointer != 0 || reflect.ValueOf(x).Comparable()) && s.dead[x]
}

func (s *scrubber) replace(v bt.Value) bt.Value {
	if s.isDead(v) {
		return bt.Value{}
	}
	if s.of(v)&parcel == 0 {
		return v
	}
	left, lost := s.filter(v, s.isDead)
	s.noteLost(left, lost)
	return left
}

func (s *scrubber) noteLost(list bt.Value, places []int) {
	if len(places) == 0 {
		return
	}
	if s.lost == nil {
		s.lost = map[unsafe.Pointer][]int{}
	}
	_, address := lua.Parts(list)
	s.lost[address] = places
}

func (s *scrubber) enter(h lua.Holder) {
	switch h := h.(type) {
	case looper:
		s.tasks = append(s.tasks, h)
	case *lua.Table:
		var lost []int
		for i, item := range h.Items() {
			if s.isDead(item) {
				lost = append(lost, i+1)
			}
		}
		if s.noteLost(h.Value(), lost); s.strings || s.ids {
			s.dropScalarKeys(h)
		}
	}
}

// dropScalarKeys does for strings and ids what the walker does for keys that are objects.
func (s *scrubber) dropScalarKeys(t *lua.Table) {
	for key := range t.All() {
		if key.Object() == nil && s.isDead(key) {
			t.Touch()
			t.Put(key, bt.Value{})
		}
	}
}
