package proxy

import (
	"reflect"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/sandbox"
)

// Snapshot returns v as several agents may hold it at once: a table becomes a frozen copy, in which the scripts'
// constants are still themselves, and a Go slice or map a read-only copy. A closure's variables cannot be copied.
func (m *Machine) Snapshot(v lua.LValue) bt.Value {
	t, ok := v.(*lua.LTable)
	if !ok || sandbox.Frozen(t) {
		return FromLua(m.share(v))
	}
	root := copyTables(t, m.VM, func(t *lua.LTable) bool { return !sandbox.Frozen(t) }, true)
	for queue := []lua.LValue{root}; len(queue) > 0; queue = queue[1:] {
		if t, _ = queue[0].(*lua.LTable); t == nil || sandbox.Frozen(t) {
			continue
		}
		sandbox.FreezeTable(t)
		m.VM.Charge(2 * tableCost)
		queue = append(queue, sandbox.Metatable(t))
		for key, value := range Entries(t) {
			if m.VM.Charge(entryCost); m.Isolated && m.share(key) != key {
				Raisef("send plain data", "a table with the key %v cannot be shared with other agents", key)
			}
			sandbox.Put(t, key, m.share(value))
			queue = append(queue, key, value)
		}
	}
	return FromLua(root)
}

// share is Snapshot for all but tables.
func (m *Machine) share(v lua.LValue) lua.LValue {
	switch x := v.(type) {
	case object, structCopy:
		held := FromLua(v).Object()
		d := detacher{Registry: m.Registry, sharing: true}
		copied := d.copyOf(held, 0)
		if m.VM.Charge(d.items * entryCost); d.err != nil {
			Raisef("send plain data", "this %s cannot be shared with other agents: %v", m.TypeOf(copied.Interface()).Name, d.err)
		}
		if copied.Kind() != reflect.Pointer && copied.Kind() != reflect.Func && (isView(copied.Type()) || mayHoldViews(copied.Type())) {
			return m.ToLua(Seal(bt.Object(copied.Interface())))
		}
	case *lua.LFunction:
		if m.Isolated && !m.constant(x, map[*lua.LFunction]bool{}) {
			Raisef("send plain data", "a closure cannot be shared with other agents")
		}
	}
	return v
}

// constant reports whether nothing that fn captures can ever change.
func (m *Machine) constant(fn *lua.LFunction, seen map[*lua.LFunction]bool) bool {
	if seen[fn] || MethodOf(fn) != nil {
		return true
	}
	seen[fn] = true
	m.VM.Charge(tableCost)
	if name := sandbox.Builtin(fn); fn.IsG {
		return name != "" && !strings.HasSuffix(name, "iterator")
	}
	for _, u := range fn.Upvalues {
		ok := u.IsClosed()
		switch v := u.Value().(type) {
		case *lua.LTable:
			ok = ok && sandbox.Frozen(v)
		case *lua.LFunction:
			ok = ok && m.constant(v, seen)
		default:
			ok = ok && m.share(v) == v
		}
		if !ok {
			return false
		}
	}
	return sandbox.FrozenUpvalues(fn)
}
