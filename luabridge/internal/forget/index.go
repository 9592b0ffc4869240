package forget

import (
	"hash/maphash"
	"math/bits"
	"reflect"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/lua"
)

// index knows which agents and squads may hold an entity. It may name too many, but never too few.
type index struct {
	*sorts
	valid   bool
	members []member
	// places finds a member. It is filled only when one has to be found.
	places map[bt.Holder]int32

	// heads has the last of the notes whose hashes begin alike, from 1.
	heads []int32
	notes []note

	// seen has, by address, who last reached each of the scripts' objects. Each survey has a number of its own.
	seen    map[uintptr]sighting
	survey  int32
	current int32
	stack   []lua.Holder
	// listed holds the members that are to be surveyed.
	listed []int32
}

// member is an agent or a squad. Those that share an object form a group, which is surveyed and scrubbed as one.
type member struct {
	bt.Holder
	// leader leads towards the group's first member, and next round the group.
	leader, next int32
	// mark is the number of the last survey or search that took it in.
	mark int32
}

type note struct {
	hash         uint32
	member, next int32
}

type sighting struct{ member, survey int32 }

func (x *index) update(crowd *bt.Crowd) {
	touches, known := crowd.Touches()
	const leastStale = 1 << 10
	if x.survey++; !known || !x.valid || len(x.notes) > 4*len(x.heads)+leastStale {
		x.rebuild(crowd)
		return
	}
	for _, t := range touches { // an exit may have changed a table that it was given, and then let go of it
		x.current = x.placeOf(t.Holder)
		x.walk(bt.Site{}, t.Value)
	}
	for _, t := range touches {
		place := x.placeOf(t.Holder)
		x.listed = append(x.listed, place)
		for other := x.members[place].next; t.Ran && other != place; other = x.members[other].next {
			x.listed = append(x.listed, other)
		}
	}
	x.surveyListed()
}

func (x *index) rebuild(crowd *bt.Crowd) {
	clear(x.members)
	clear(x.places)
	clear(x.seen)
	x.members, x.notes, x.heads, x.survey, x.valid = x.members[:0], x.notes[:0], x.heads[:0], 1, true
	for agent := range crowd.Agents() {
		x.enrol(agent)
	}
	for _, squad := range crowd.Squads() {
		x.enrol(squad)
	}
	if x.seen == nil {
		x.seen, x.places = map[uintptr]sighting{}, map[bt.Holder]int32{}
	}
	x.surveyListed()
	x.heads = append(x.heads, make([]int32, 1<<bits.Len(uint(len(x.notes)/2)))...)
	for i := range x.notes {
		x.link(i)
	}
}

func (x *index) enrol(h bt.Holder) int32 {
	place := int32(len(x.members))
	x.members, x.listed = append(x.members, member{Holder: h, leader: place, next: place}), append(x.listed, place)
	return place
}

func (x *index) placeOf(h bt.Holder) int32 {
	for i := len(x.places); i < len(x.members); i++ {
		x.places[x.members[i].Holder] = int32(i)
	}
	if place, found := x.places[h]; found {
		return place
	}
	return x.enrol(h)
}

func (x *index) walk(_ bt.Site, v bt.Value) bt.Value {
	for x.meet(v); len(x.stack) > 0; {
		h := x.stack[len(x.stack)-1]
		x.stack[len(x.stack)-1], x.stack = nil, x.stack[:len(x.stack)-1]
		if t, isTable := h.(*lua.Table); isTable {
			t.Each(x.strings, x.meet)
		} else {
			h.Map(x.meet)
		}
	}
	return v
}

func (x *index) surveyListed() {
	visit := x.walk
	for i := 0; i < len(x.listed); i++ {
		if x.current = x.listed[i]; x.members[x.current].mark != x.survey {
			x.members[x.current].mark = x.survey
			x.members[x.current].Visit(visit)
		}
	}
	x.listed = x.listed[:0]
}

func (x *index) meet(v bt.Value) bt.Value {
	is := x.of(v)
	if is&entity != 0 {
		x.note(v, is)
	}
	switch {
	case is&holder != 0:
		x.enter(v)
	case is&parcel != 0:
		x.filter(v, func(inner bt.Value) bool {
			x.note(inner, x.of(inner))
			return false
		})
	case is&board != 0:
		if b, _ := v.Object().(bt.Blackboard); b.Agent() != nil {
			x.join(x.placeOf(b.Agent()))
		}
	}
	return v
}

func (x *index) enter(v bt.Value) {
	h, _ := v.Object().(lua.Holder)
	if lua.IsConstant(h) {
		return
	}
	_, address := lua.Parts(v)
	last, met := x.seen[uintptr(address)]
	if met {
		x.join(last.member)
	}
	if last.survey != x.survey {
		x.seen[uintptr(address)], x.stack = sighting{x.current, x.survey}, append(x.stack, h)
	}
}

// join puts the member that is being surveyed in one group with another.
func (x *index) join(other int32) {
	if a, b := x.leaderOf(x.current), x.leaderOf(other); a != b {
		x.members[max(a, b)].leader = min(a, b)
		x.members[a].next, x.members[b].next = x.members[b].next, x.members[a].next
	}
}

func (x *index) leaderOf(place int32) int32 {
	for m := x.members; m[place].leader != place; place = m[place].leader {
		m[place].leader = m[m[place].leader].leader
	}
	return place
}

var seed = maphash.MakeSeed()

func hashOf(v bt.Value, is sort) uint32 {
	word, address := lua.Parts(v)
	key := uint64(uintptr(address))
	if is&pointer == 0 {
		if text, ok := v.Text(); ok {
			key = maphash.String(seed, text)
		} else if x := v.Object(); x == nil {
			key = uint64(word)
		} else if key = 0; reflect.ValueOf(x).Comparable() {
			key = maphash.Comparable(seed, x)
		}
	}
	return uint32(key * 0x9e3779b97f4a7c15 >> 32)
}

func (x *index) note(v bt.Value, is sort) {
	if x.notes = append(x.notes, note{hash: hashOf(v, is), member: x.current}); len(x.heads) > 0 {
		x.link(len(x.notes) - 1)
	}
}

func (x *index) head(hash uint32) *int32 { return &x.heads[uint64(hash)*uint64(len(x.heads))>>32] }

func (x *index) link(i int) {
	head := x.head(x.notes[i].hash)
	x.notes[i].next, *head = *head, int32(i+1)
}

// holdersOf returns whole groups, each once.
func (x *index) holdersOf(values []bt.Value) (holders []bt.Holder) {
	x.survey++
	for _, v := range values {
		hash := hashOf(v, x.of(v))
		for at := *x.head(hash); at != 0; at = x.notes[at-1].next {
			n := x.notes[at-1]
			for m := &x.members[n.member]; n.hash == hash && m.mark != x.survey; m = &x.members[m.next] {
				m.mark, holders = x.survey, append(holders, m.Holder)
			}
		}
	}
	return holders
}
