package constant

import (
	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/luabridge/internal/proxy"
	"github.com/btlua/btlua/luabridge/internal/sandbox"
)

// Patch pairs the constants of a new version with those of the running one that have the same names.
// The nil Patch pairs nothing.
type Patch struct {
	index              *Index
	lasting, succeeded map[lua.LValue]lua.LValue
}

// Rewritten yields the files of the old functions that the swap gives other code.
func (p *Patch) Rewritten(yield func(file string) bool) {
	for before, after := range p.succeeded {
		if fn, ok := before.(*lua.LFunction); ok && fn.Proto != after.(*lua.LFunction).Proto && !yield(fn.Proto.SourceName) {
			return
		}
	}
}

// Lasting returns the identity that a new constant will have after the swap, and any other value as it is.
func (p *Patch) Lasting(v lua.LValue) lua.LValue {
	if p == nil {
		return v
	}
	return lookUp(p.lasting, v)
}

// Contents returns the value to read, before the swap, for what v will hold after it.
func (p *Patch) Contents(v lua.LValue) lua.LValue {
	if p == nil {
		return v
	}
	return lookUp(p.succeeded, v)
}

func lookUp(pairs map[lua.LValue]lua.LValue, v lua.LValue) lua.LValue {
	if v.Type() == lua.LTTable || v.Type() == lua.LTFunction {
		if other := pairs[v]; other != nil {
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
		switch v := x.nodes[id].value.(type) {
		case *lua.LTable:
			p.linkTable(v)
		case *lua.LFunction:
			v.Env, _ = p.Lasting(v.Env).(*lua.LTable)
			for _, u := range v.Upvalues {
				u.SetValue(p.Lasting(u.Value()))
			}
		}
		x.nodes[id].value = p.Lasting(x.nodes[id].value)
		x.ids[x.nodes[id].value] = id
	}
}

func (p *Patch) linkTable(t *lua.LTable) {
	rekeyed := false
	for key, value := range proxy.Entries(t) {
		rekeyed = rekeyed || p.Lasting(key) != key
		if lasting := p.Lasting(value); lasting.Type() == lua.LTTable || lasting.Type() == lua.LTFunction {
			sandbox.Put(t, key, lasting)
		}
	}
	meta := sandbox.Metatable(t)
	if rekeyed { // built anew, to keep the order
		fresh := proxy.NewTable(0, 0)
		for key, value := range proxy.Entries(t) {
			sandbox.Put(fresh, p.Lasting(key), value)
		}
		sandbox.FreezeTable(fresh)
		*t = *fresh
	}
	if meta != nil {
		meta, _ = p.Lasting(meta).(*lua.LTable)
		sandbox.SetMetatable(t, meta)
	}
}

// Swap gives the old constants their new contents. No script may be running, nor paused inside a function whose
// source has changed.
func (p *Patch) Swap() {
	for after, before := range p.lasting {
		switch before := before.(type) {
		case *lua.LTable:
			*before = *after.(*lua.LTable)
		case *lua.LFunction:
			*before = *after.(*lua.LFunction)
		}
	}
}
