package proxy

import (
	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/bt"
)

// Squad is bt.squad: the shared blackboard of whichever agent is running.
type Squad struct{ Opaque }

func (Squad) String() string { return "bt.squad" }

var squadMethods = map[string]*lua.LFunction{
	"get": squadMethod("get", func(L *lua.LState, m *Machine, s bt.Membership, key string) lua.LValue {
		if v := readSquad(m, s, key); v != lua.LNil {
			return v
		}
		return L.Get(3)
	}),
	"set": squadMethod("set", func(L *lua.LState, m *Machine, s bt.Membership, key string) lua.LValue {
		s.Set(key, m.Snapshot(L.Get(3)))
		return lua.LNil
	}),
	"add": squadMethod("add", func(L *lua.LState, _ *Machine, s bt.Membership, key string) lua.LValue {
		amount, ok := L.Get(3).(lua.LNumber)
		if !ok {
			Raisef("", "bt.squad:add needs a number, not %v", FromLua(L.Get(3)))
		}
		s.Add(key, float64(amount))
		return lua.LNil
	}),
	"claim": squadMethod("claim", func(_ *lua.LState, _ *Machine, s bt.Membership, key string) lua.LValue {
		return lua.LBool(s.Claim(key))
	}),
	"release": squadMethod("release", func(_ *lua.LState, _ *Machine, s bt.Membership, key string) lua.LValue {
		s.Release(key)
		return lua.LNil
	}),
	"holder": squadMethod("holder", func(_ *lua.LState, m *Machine, s bt.Membership, key string) lua.LValue {
		if holder := s.Holder(key); holder != nil {
			return m.ToLua(bt.ValueOf(holder.Actor()))
		}
		return lua.LNil
	}),
}

// EffectCost is what a script pays for something that is held until the tick ends.
const EffectCost = 100

func squadMethod(name string, do func(*lua.LState, *Machine, bt.Membership, string) lua.LValue) *lua.LFunction {
	name = "bt.squad:" + name
	return Function(func(L *lua.LState) int {
		receiver[Squad](L, name)
		m := From(L)
		m.VM.Charge(EffectCost)
		L.Push(do(L, m, m.membership(), keyName(L.Get(2))))
		return 1
	})
}

func (m *Machine) membership() bt.Membership {
	s, ok := m.Agent("bt.squad").Membership()
	if !ok {
		Raisef("the host puts it in one with bt.WithSquad, and a scenario with npc:join", "this agent is in no squad")
	}
	return s
}

func readSquad(m *Machine, s bt.Membership, key string) lua.LValue {
	return m.ToLua(Seal(s.Get(key)))
}

// Index implements sandbox.Object.
func (Squad) Index(L *lua.LState, key lua.LValue) lua.LValue {
	name, m := keyName(key), From(L)
	if method := squadMethods[name]; method != nil {
		return method
	}
	return readSquad(m, m.membership(), name)
}

// SetIndex implements sandbox.Object.
func (Squad) SetIndex(L *lua.LState, key, value lua.LValue) {
	name, m := keyName(key), From(L)
	if squadMethods[name] != nil {
		Raisef("choose another name for the key", "bt.squad.%s is a method", name)
	}
	m.VM.Charge(EffectCost)
	m.membership().Set(name, m.Snapshot(value))
}

// Range implements sandbox.Ranger.
func (Squad) Range(L *lua.LState) func() (key, value lua.LValue) {
	m := From(L)
	s := m.membership()
	var keys []lua.LValue
	for name := range s.All() {
		m.VM.Charge(2 * entryCost)
		keys = append(keys, lua.LString(name))
	}
	return rangeOver(keys, func(key lua.LValue) lua.LValue { return readSquad(m, s, keyName(key)) })
}
