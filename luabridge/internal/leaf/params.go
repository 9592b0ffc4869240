package leaf

import (
	"maps"
	"slices"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/internal/suggest"
	"github.com/btlua/btlua/luabridge/internal/gotype"
	"github.com/btlua/btlua/luabridge/internal/lua"
)

// params is the parameters of one use of a leaf. If there are ports, it is also the p that scripts see.
type params struct {
	// constants is frozen. ports holds the key that each of the other parameters stands for.
	constants *lua.Table
	ports     map[string]string
	names     []string
}

// newParams also gives the ports their slots.
func (b *Binder) newParams(u *bt.Use) *params {
	p := &params{constants: lua.NewTable(), names: u.Options()}
	for _, name := range p.names {
		key, isPort := u.Option(name).From()
		if !isPort {
			p.constants.Set(name, b.lasting(gotype.Seal(u.Option(name))))
			continue
		}
		if p.ports == nil {
			p.ports = map[string]string{}
		}
		p.ports[name] = key
		u.Key(key)
	}
	p.constants.Freeze()
	return p
}

// value returns p.
func (p *params) value() lua.Value {
	if p.ports == nil {
		return p.constants.Value()
	}
	return bt.Object(p)
}

// Describe implements lua.Object.
func (*params) Describe() string { return "p" }

// Index implements lua.Object.
func (p *params) Index(m *lua.Machine, key lua.Value) lua.Value {
	name, _ := key.Text()
	if port, isPort := p.ports[name]; isPort {
		Of(m).Agent("p")
		return board{m.Run.Blackboard()}.get(Of(m), port)
	}
	return p.constants.Get(key)
}

// SetIndex implements lua.Object.
func (p *params) SetIndex(m *lua.Machine, key, value lua.Value) {
	Of(m).Agent("p")
	name, _ := lua.AsText(key)
	port, isPort := p.ports[name]
	if !isPort {
		lua.Raisef(suggest.Hint(name, slices.Sorted(maps.Keys(p.ports)), `to write a key of the blackboard, give the parameter as bt.from "key"`),
			"cannot set p.%s: parameters are frozen", name)
	}
	board{m.Run.Blackboard()}.set(Of(m), port, value)
}

// Keys implements lua.Ranger.
func (p *params) Keys(*lua.Machine) (keys []lua.Value) {
	for _, name := range p.names {
		keys = append(keys, bt.String(name))
	}
	return keys
}

// Entry implements lua.Ranger.
func (p *params) Entry(m *lua.Machine, key lua.Value) lua.Value { return p.Index(m, key) }
