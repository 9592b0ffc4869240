package scenario

import (
	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/proxy"
)

// squad is a squad's blackboard as the host sees it: a write lands at once.
type squad struct {
	proxy.Opaque
	shared *bt.Squad
	sim    *sim
}

// squad is sim:squad(name).
func (s *sim) squad(a args) int {
	return a.give(squad{shared: s.Crowd.Squad(a.name("the name of a squad")), sim: s})
}

func (q squad) String() string { return "the squad " + q.shared.Name() }

// Describe is for bt.Value.
func (q squad) Describe() string { return q.String() }

func squadKey(key lua.LValue) string {
	name, ok := key.(lua.LString)
	if !ok {
		proxy.Raisef("", "a squad's key must be a string, not %v", proxy.FromLua(key))
	}
	return string(name)
}

// Index implements sandbox.Object.
func (q squad) Index(_ *lua.LState, key lua.LValue) lua.LValue {
	if name := squadKey(key); name != "holder" {
		return q.sim.Types.ToLua(q.shared.Get(name))
	}
	return newClass("squad", nil, map[string]func(squad, args) int{"holder": squad.holder}).index(q, key)
}

// SetIndex implements sandbox.Object.
func (q squad) SetIndex(L *lua.LState, key, value lua.LValue) {
	if q.sim.Crowd.Busy() {
		proxy.Raisef("a leaf writes to bt.squad", "a scenario cannot write to a squad while its agents tick")
	}
	check(q.shared.Set(squadKey(key), proxy.From(L).Snapshot(value)))
}

// holder is squad:holder(name), which like a leaf's gives an actor.
func (q squad) holder(a args) int {
	agent := q.shared.Holder(a.name("the name of a claim"))
	if agent == nil {
		return a.give(lua.LNil)
	}
	return a.give(q.sim.Types.ToLua(bt.ValueOf(agent.Actor())))
}

// Range implements sandbox.Ranger.
func (q squad) Range(*lua.LState) func() (key, value lua.LValue) {
	var entries [][2]lua.LValue
	for name, value := range q.shared.All() {
		entries = append(entries, [2]lua.LValue{lua.LString(name), q.sim.Types.ToLua(value)})
	}
	return func() (key, value lua.LValue) {
		if len(entries) == 0 {
			return lua.LNil, lua.LNil
		}
		key, value, entries = entries[0][0], entries[0][1], entries[1:]
		return key, value
	}
}
