package host

import (
	"errors"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/proxy"
	"github.com/btlua/btlua/luabridge/internal/sandbox"
)

// globalPrefix begins the name under which one of the host's globals is saved.
const globalPrefix = "the global "

// heap is the scripts' tables, for saves.
type heap struct{ rt *Runtime }

func (h heap) Name(v bt.Value) (string, bool) {
	switch x := v.Object().(type) {
	case proxy.Table:
		if !sandbox.Frozen(x.Lua) {
			return "", false
		}
		return h.rt.Current().constants.Save(x.Lua)
	case *lua.LFunction:
		return h.rt.Current().constants.Save(x)
	}
	first := ""
	for name, x := range h.rt.Globals {
		if proxy.Unseal(v).Identical(bt.Object(x)) && (first == "" || name < first) {
			first = name
		}
	}
	return globalPrefix + first, first != ""
}

func (h heap) Constant(name string) (bt.Value, bool) {
	if global, ok := strings.CutPrefix(name, globalPrefix); ok {
		x, found := h.rt.Globals[global]
		return proxy.Seal(bt.ValueOf(x)), found
	}
	v, ok := h.rt.Current().constants.Restore(name, func(gone string) {
		h.rt.Logger.Warn("a save refers to a constant that the scripts no longer define; it keeps its saved contents", "name", gone)
	})
	return proxy.FromLua(v), ok
}

func (heap) Inspect(v bt.Value) (bt.Table, bt.Value, error) {
	switch x := v.Object().(type) {
	case proxy.Table:
		if meta := sandbox.Metatable(x.Lua); meta != nil {
			return x, proxy.FromLua(meta), nil
		}
		return x, bt.Value{}, nil
	case *proxy.Record:
		return x, bt.Value{}, nil
	case *lua.LFunction:
		return nil, bt.Value{}, errors.New("it is a function, and not one that a module or one of its local variables holds")
	case lua.LValue, bt.Blackboard, bt.From:
		return nil, bt.Value{}, errors.New("it is neither data nor a Go value")
	}
	return nil, bt.Value{}, nil
}

func (heap) NewTable() bt.Value { return proxy.FromLua(proxy.NewTable(0, 0)) }

func tableOf(v bt.Value) *lua.LTable {
	t, _ := v.Object().(proxy.Table)
	return t.Lua
}

func (h heap) Put(table, key, value bt.Value) {
	sandbox.Put(tableOf(table), h.rt.Types.ToLua(key), h.rt.Types.ToLua(value))
}

func (heap) SetMeta(table, meta bt.Value) { sandbox.SetMetatable(tableOf(table), tableOf(meta)) }

func (heap) Freeze(table bt.Value) { sandbox.FreezeTable(tableOf(table)) }
