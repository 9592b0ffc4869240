package scenario

import (
	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/leaf"
	"github.com/btlua/btlua/luabridge/internal/lua"
)

// squad is a squad's blackboard as the host sees it: a write lands at once.
type squad struct {
	shared *bt.Squad
	sim    *sim
}

// squad is sim:squad(name).
func (s *sim) squad(a args) lua.Value {
	return bt.Object(squad{shared: s.Crowd.Squad(a.name("the name of a squad")), sim: s})
}

func (q squad) String() string { return "the squad " + q.shared.Name() }

// Describe is for bt.Value.
func (q squad) Describe() string { return q.String() }

func squadKey(key lua.Value) string {
	name, ok := key.Text()
	if !ok {
		lua.Raisef("", "a squad's key must be a string, not %v", key)
	}
	return name
}

// Index implements lua.Object.
func (q squad) Index(_ *lua.Machine, key lua.Value) lua.Value {
	if name := squadKey(key); name != "holder" {
		return q.shared.Get(name)
	}
	return newClass("squad", nil, map[string]func(squad, args) lua.Value{"holder": squad.holder}).index(q, key)
}

// SetIndex implements lua.Object.
func (q squad) SetIndex(m *lua.Machine, key, value lua.Value) {
	if q.sim.Crowd.Busy() {
		lua.Raisef("a leaf writes to bt.squad", "a scenario cannot write to a squad while its agents tick")
	}
	q.sim.introduce(value)
	check(q.shared.Set(squadKey(key), leaf.Snapshot(leaf.Of(m), value, q.shared)))
}

// holder is squad:holder(name), which like a leaf's gives an actor.
func (q squad) holder(a args) lua.Value {
	agent := q.shared.Holder(a.name("the name of a claim"))
	if agent == nil {
		return lua.Value{}
	}
	return agent.Handle()
}

// Keys implements lua.Ranger.
func (q squad) Keys(*lua.Machine) (keys []lua.Value) {
	for name := range q.shared.All() {
		keys = append(keys, bt.String(name))
	}
	return keys
}

// Entry implements lua.Ranger.
func (q squad) Entry(_ *lua.Machine, key lua.Value) lua.Value { return q.shared.Get(squadKey(key)) }
