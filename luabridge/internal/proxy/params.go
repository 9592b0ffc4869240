package proxy

import (
	"slices"
	"sync/atomic"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/internal/suggest"
	"github.com/btlua/btlua/luabridge/internal/sandbox"
)

// Params is p: the parameters of one use of a leaf.
type Params struct {
	// Lua is p itself: Constants, or a proxy if there are ports.
	Lua lua.LValue
	// Constants is frozen. Ports holds the key that each of the other parameters stands for.
	Constants *lua.LTable
	Ports     map[string]string

	use *bt.Use
	// peak is the most of a budget that this use has been seen to need.
	peak atomic.Int64
}

// NewParams returns the p of a use. Each constant passes through lasting.
func (r *Registry) NewParams(u *bt.Use, lasting func(lua.LValue) lua.LValue) *Params {
	names := u.Options()
	p := &Params{Constants: NewTable(0, len(names)), use: u}
	p.Lua = p.Constants
	for _, name := range names {
		key, isPort := u.Option(name).From()
		if !isPort {
			sandbox.Put(p.Constants, lua.LString(name), lasting(r.ToLua(Seal(u.Option(name)))))
			continue
		}
		if p.Ports == nil {
			p.Ports, p.Lua = map[string]string{}, portProxy{}
		}
		p.Ports[name] = key
		u.Key(key)
	}
	sandbox.FreezeTable(p.Constants)
	return p
}

// portProxy is the p of the current leaf, where that has ports.
type portProxy struct{ Opaque }

func (portProxy) String() string { return "p" }

func (portProxy) Index(L *lua.LState, key lua.LValue) lua.LValue {
	m := From(L)
	m.Agent("p")
	if name, ok := key.(lua.LString); ok {
		if port, isPort := m.Params.Ports[string(name)]; isPort {
			return Board{m.Run.Blackboard()}.get(m, port)
		}
	}
	return sandbox.RawGet(m.Params.Constants, key)
}

func (portProxy) SetIndex(L *lua.LState, key, value lua.LValue) {
	m := From(L)
	m.Agent("p")
	name := lua.LVAsString(key)
	port, isPort := m.Params.Ports[name]
	if !isPort {
		ports := slices.DeleteFunc(m.Params.use.Options(), func(name string) bool { return m.Params.Ports[name] == "" })
		Raisef(suggest.Hint(name, ports, `to write a key of the blackboard, give the parameter as bt.from "key"`),
			"cannot set p.%s: parameters are frozen", name)
	}
	Board{m.Run.Blackboard()}.set(m, port, value)
}

func (p portProxy) Range(L *lua.LState) func() (key, value lua.LValue) {
	m := From(L)
	m.Agent("p")
	var keys []lua.LValue
	for _, name := range m.Params.use.Options() {
		keys = append(keys, lua.LString(name))
	}
	return rangeOver(keys, func(key lua.LValue) lua.LValue { return p.Index(L, key) })
}
