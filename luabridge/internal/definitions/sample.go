package definitions

import (
	"cmp"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/lua"
)

// sample is a value of the game's, of which only the type is known. It lets scripts that use it load.
type sample struct {
	declarations *Declarations
	luaType      string
}

// Sample makes up a value of a type, in which every number is 1 and every list is empty.
func (d *Declarations) Sample(luaType string) lua.Value {
	luaType = d.plain(luaType)
	if names := d.Names(luaType); names != nil {
		return bt.String(names[0])
	}
	if _, whole := integers[luaType]; whole {
		return bt.Number(1)
	}
	switch luaType {
	case "number":
		return bt.Number(1)
	case "string":
		return bt.String("text")
	case "boolean":
		return bt.Bool(true)
	}
	return bt.Object(sample{declarations: d, luaType: luaType})
}

func (s sample) String() string { return "the game's " + cmp.Or(s.luaType, "value") }

func (s sample) Describe() string { return s.String() }

func (s sample) Index(_ *lua.Machine, key lua.Value) lua.Value {
	name, named := key.Text()
	if !named {
		return s.declarations.Sample(Item(s.luaType))
	}
	member, missing := s.declarations.Member(s.luaType, name)
	if missing != nil {
		panic(&lua.Error{Message: missing.Message, Hint: missing.Hint, Code: "unknown-member"})
	}
	return s.declarations.Sample(cmp.Or(member.Type, Item(s.luaType)))
}

func (sample) SetIndex(*lua.Machine, lua.Value, lua.Value) {}

func (s sample) Call(lua.Call) lua.Value {
	return s.declarations.Sample(SignatureOf(s.luaType).Result)
}

func (sample) Len(*lua.Machine) int { return 0 }

func (sample) Keys(*lua.Machine) []lua.Value { return nil }

func (sample) Entry(*lua.Machine, lua.Value) lua.Value { return lua.Value{} }
