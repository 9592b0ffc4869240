package constant

import "github.com/btlua/btlua/luabridge/internal/lua"

// Patch pairs the constants of a new version with those of the running one that have the same names.
// The nil Patch pairs nothing.
type Patch struct {
	index              *Index
	lasting, succeeded map[any]lua.Value
}

// Lasting returns the identity that a new constant will have after the swap, and any other value as it is.
func (p *Patch) Lasting(v lua.Value) lua.Value {
	if p == nil {
		return v
	}
	return lookUp(p.lasting, v)
}

// Contents returns the value to read, before the swap, for what v will hold after it.
func (p *Patch) Contents(v lua.Value) lua.Value {
	if p == nil {
		return v
	}
	return lookUp(p.succeeded, v)
}

func lookUp(pairs map[any]lua.Value, v lua.Value) lua.Value {
	switch x := v.Object().(type) {
	case *lua.Table, *lua.Function:
		if other, ok := pairs[x]; ok {
			return other
		}
	}
	return v
}

// Link makes the new version and its index refer to the lasting identities. It writes only to the new version.
func (p *Patch) Link() {
	x := p.index
	clear(x.ids)
	for id := 1; id < len(x.nodes); id++ {
		lasting := p.Lasting(x.nodes[id].value)
		switch v := x.nodes[id].value.Object().(type) {
		case *lua.Table:
			v.Map(p.Lasting)
			v.Succeed(lua.TableOf(lasting))
		case *lua.Function:
			v.Env, v.Home = lua.TableOf(p.Lasting(v.Env.Value())), lua.FunctionOf(lasting)
			v.Map(p.Lasting)
			for _, captured := range v.Captured {
				if box, ok := captured.Object().(*lua.Box); ok {
					box.Map(p.Lasting)
				}
			}
		}
		x.nodes[id].value, x.ids[lasting.Object()] = lasting, id
	}
}

// Swap gives the old constants their new contents. No script may be running.
func (p *Patch) Swap() {
	for after, before := range p.lasting {
		switch before := before.Object().(type) {
		case *lua.Table:
			*before = *after.(*lua.Table)
		case *lua.Function:
			*before = *after.(*lua.Function)
		}
	}
}
