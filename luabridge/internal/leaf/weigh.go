package leaf

import (
	"strconv"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/gotype"
	"github.com/btlua/btlua/luabridge/internal/lua"
)

// scale weighs values, counting once what several of them hold.
type scale struct {
	walker lua.Walker
	// total is the weight since the last call of weigh, and most the part of that in the heaviest place.
	total, most int64
	heaviest    place
}

// place is a key, a run or an event, or else a field of the actor.
type place struct {
	bt.Site
	field string
}

func (p place) String() string {
	if p.field != "" {
		return "the actor's field " + strconv.Quote(p.field)
	}
	return p.Site.String()
}

// weigh returns what a holder keeps. It leaves out a Go slice or map that it holds directly, which is most likely the
// host's own, and of any size.
func (s *scale) weigh(h bt.Holder) int64 {
	s.total, s.most = 0, -1
	if s.walker.Visit == nil {
		s.walker.Visit, s.walker.Enter = s.meet, s.enter
	}
	h.Visit(func(at bt.Site, v bt.Value) bt.Value {
		if !gotype.IsView(v) {
			before := s.total
			s.total += int64(len(at.Name()))
			s.walker.Walk(v)
			s.note(place{Site: at}, before)
		}
		return v
	})
	return s.total
}

// weighGo adds what an agent keeps in Go's own memory: directly under its keys, and in its actor's fields. Of that, only
// as much is counted as its scripts have made, and the rest of that sum is forgotten.
func (s *scale) weighGo(types *gotype.Registry, agent *bt.Agent, made *int64) {
	left := *made
	add := func(at place, v lua.Value) {
		before := s.total
		size := gotype.Weigh(v, left, func(inner lua.Value) { s.walker.Walk(inner) })
		s.total, left = s.total+size, left-size
		s.note(at, before)
	}
	if left > 0 {
		agent.Visit(func(at bt.Site, v bt.Value) bt.Value {
			if gotype.IsView(v) {
				add(place{Site: at}, v)
			}
			return v
		})
	}
	types.Holdings(agent.Actor(), func(field string, v lua.Value) { add(place{field: field}, v) })
	*made -= left
}

func (s *scale) note(at place, before int64) {
	if s.total-before > s.most {
		s.most, s.heaviest = s.total-before, at
	}
}

func (s *scale) enter(h lua.Holder) {
	s.total += int64(h.Size())
	if t, ok := h.(*lua.Table); ok {
		t.TextKeys(s.meet)
	}
}

func (s *scale) meet(v lua.Value) lua.Value {
	const small = 128 // counted wherever it is met
	if _, isHolder := v.Object().(lua.Holder); !isHolder {
		if size, at := gotype.Size(v); size <= small || s.walker.First(at) {
			s.total += int64(size)
		}
	}
	return v
}

// surface is a quick weighing of the values nearest to a holder. When it drops, something has been let go.
func surface(h bt.Holder) (total int64) {
	const (
		deepest = 4
		most    = 32      // holders to look into
		largest = 2 << 10 // of one of those
	)
	looks := most
	var look func(v lua.Value, depth int)
	look = func(v lua.Value, depth int) {
		holder, ok := v.Object().(lua.Holder)
		if !ok {
			size, _ := gotype.Size(v)
			total += int64(size)
			return
		}
		size := holder.Size()
		if total += int64(size); size < largest && depth < deepest && looks > 0 && !lua.IsConstant(holder) {
			looks--
			holder.Map(func(inner lua.Value) lua.Value {
				look(inner, depth+1)
				return inner
			})
		}
	}
	h.Visit(func(_ bt.Site, v bt.Value) bt.Value {
		looks = most
		look(v, 0)
		return v
	})
	return total
}
