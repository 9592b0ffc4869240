package leaf

import (
	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/gotype"
	"github.com/btlua/btlua/luabridge/internal/lua"
)

// Squad is bt.squad: the shared blackboard of whichever agent is running.
type Squad struct{}

var squadMethods = map[string]*lua.Function{
	"get": squadMethod("get", func(c lua.Call, s bt.Membership, key string) lua.Value {
		if v := s.Get(key); !v.IsNil() {
			return gotype.Seal(v)
		}
		return c.Arg(3)
	}),
	"set": squadMethod("set", func(c lua.Call, s bt.Membership, key string) lua.Value {
		s.Set(key, Snapshot(Of(c.Machine), c.Arg(3), s.Squad))
		return lua.Value{}
	}),
	"add": squadMethod("add", func(c lua.Call, s bt.Membership, key string) lua.Value {
		amount, ok := c.Arg(3).Number()
		if !ok {
			lua.Raisef("", "bt.squad:add needs a number, not %v", c.Arg(3))
		}
		s.Add(key, amount)
		return lua.Value{}
	}),
	"claim": squadMethod("claim", func(_ lua.Call, s bt.Membership, key string) lua.Value { return bt.Bool(s.Claim(key)) }),
	"release": squadMethod("release", func(_ lua.Call, s bt.Membership, key string) lua.Value {
		s.Release(key)
		return lua.Value{}
	}),
	"holder": squadMethod("holder", func(_ lua.Call, s bt.Membership, key string) lua.Value {
		if holder := s.Holder(key); holder != nil {
			return holder.Handle()
		}
		return lua.Value{}
	}),
}

func squadMethod(name string, do func(lua.Call, bt.Membership, string) lua.Value) *lua.Function {
	return lua.NewNative("bt.squad:"+name, func(c lua.Call) lua.Value {
		receiver[Squad](c)
		c.Charge(EffectCost)
		return do(c, membership(c.Machine), keyName(c.Arg(2)))
	})
}

func membership(m *lua.Machine) bt.Membership {
	s, ok := Of(m).Agent("bt.squad").Membership()
	if !ok {
		lua.Raisef("the host puts it in one with bt.WithSquad, and a scenario with npc:join", "this agent is in no squad")
	}
	return s
}

// Describe implements lua.Object.
func (Squad) Describe() string { return "bt.squad" }

// Index implements lua.Object.
func (s Squad) Index(m *lua.Machine, key lua.Value) lua.Value {
	if method := squadMethods[keyName(key)]; method != nil {
		return method.Value()
	}
	return s.Entry(m, key)
}

// SetIndex implements lua.Object.
func (Squad) SetIndex(m *lua.Machine, key, value lua.Value) {
	name := keyName(key)
	if squadMethods[name] != nil {
		lua.Raisef("choose another name for the key", "bt.squad.%s is a method", name)
	}
	m.Charge(EffectCost)
	s := membership(m)
	s.Set(name, Snapshot(Of(m), value, s.Squad))
}

// Keys implements lua.Ranger.
func (Squad) Keys(m *lua.Machine) (keys []lua.Value) {
	for name := range membership(m).All() {
		m.Charge(4 * lua.CostTable)
		keys = append(keys, bt.String(name))
	}
	return keys
}

// Entry implements lua.Ranger.
func (Squad) Entry(m *lua.Machine, key lua.Value) lua.Value {
	return gotype.Seal(membership(m).Get(keyName(key)))
}
