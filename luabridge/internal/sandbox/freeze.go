package sandbox

import (
	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/luabridge/internal/sandbox/layout"
)

const (
	stateHint = "keep what changes in the blackboard, or in `run`"
	tableHint = stateHint + "; bt.copy(t) gives a copy that can be changed"

	// frozenIndex marks a closed upvalue as frozen.
	frozenIndex = -1
	// frozenSerials keeps the serials that Freeze gives apart from a Host's.
	frozenSerials = 0xf0000000
)

func frozenError(name string) *Error {
	if name == "" {
		return failure("cannot change a table that is frozen").hint(tableHint)
	}
	return failure("cannot change `%s`, which is frozen", name).hint(tableHint)
}

// Frozen reports whether scripts are barred from changing t.
func Frozen(t *lua.LTable) bool {
	h := headerOf(t)
	return h != nil && h.frozen
}

// FreezeTable freezes t, but nothing that it refers to.
func FreezeTable(t *lua.LTable) {
	if !Frozen(t) {
		ensureHeader(t).frozen = true
	}
}

// Freeze freezes all that can be reached from roots: tables, with their keys
// and metatables, and the globals and captured variables of functions. A
// variable whose block is still running stays assignable. Freeze does not
// write to what is already frozen, so other VMs may be using that.
func Freeze(roots ...lua.LValue) {
	var pending []lua.LValue
	seen := map[lua.LValue]bool{}
	reach := func(v lua.LValue) {
		switch v.(type) {
		case *lua.LTable, *lua.LFunction:
			if !seen[v] {
				seen[v] = true
				pending = append(pending, v)
			}
		}
	}
	for _, root := range roots {
		reach(root)
	}
	for i := 0; i < len(pending); i++ {
		switch v := pending[i].(type) {
		case *lua.LTable:
			freezeTable(v, frozenSerials+uint64(i), reach)
		case *lua.LFunction:
			freezeFunction(v, reach)
		}
	}
}

func freezeTable(t *lua.LTable, serial uint64, reach func(lua.LValue)) {
	h := ensureHeader(t)
	if h.deep {
		return
	}
	if !h.frozen {
		h.frozen, h.deep = true, true
		if !h.numbered {
			h.numbered, h.serial = true, serial
		}
	}
	reach(t.Metatable)
	for key, value := Next(t, lua.LNil); !isNil(key); key, value = Next(t, key) {
		reach(key)
		reach(value)
	}
}

func freezeFunction(fn *lua.LFunction, reach func(lua.LValue)) {
	if fn.IsG && Builtin(fn) != gmatchIterator { // the one library function with state
		return
	}
	if fn.Env != nil {
		reach(fn.Env)
	}
	for _, u := range fn.Upvalues {
		if u.IsClosed() && !frozenUpvalue(u) {
			// This also lets go of the VM that the variable was made on.
			*layout.OfUpvalue(u) = layout.Upvalue{Index: frozenIndex, Value: u.Value(), Closed: true}
		}
		reach(u.Value())
	}
}

func frozenUpvalue(u *lua.Upvalue) bool { return layout.OfUpvalue(u).Index == frozenIndex }

// FrozenUpvalues reports whether no variable that fn captures can be assigned
// again: each is frozen, or is never assigned after its declaration.
func FrozenUpvalues(fn *lua.LFunction) bool {
	info := infoOf(fn)
	if info == nil {
		return len(fn.Upvalues) == 0 || Builtin(fn) != ""
	}
	for i, name := range fn.Proto.DbgUpvalues {
		if !frozenUpvalue(fn.Upvalues[i]) && info.captured[name].assigned {
			return false
		}
	}
	return true
}
