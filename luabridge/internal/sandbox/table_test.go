package sandbox_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/luabridge/internal/sandbox"
	"github.com/btlua/btlua/luabridge/internal/sandbox/layout"
)

func TestTablesFromGo(t *testing.T) {
	w := newWorld(t)
	table := w.L.CreateTable(0, 0)
	sandbox.Put(table, lua.LNumber(6e7), lua.LTrue)
	sandbox.Put(table, lua.LNumber(2), lua.LTrue)
	sandbox.ToString(w.L, table)
	table.RawSetString("stock", lua.LTrue)
	w.RawSet(table, lua.LNumber(1), lua.LTrue)

	var keys []lua.LValue
	for key, _ := sandbox.Next(table, lua.LNil); key != lua.LNil; key, _ = sandbox.Next(table, key) {
		keys = append(keys, key)
		assert.Equal(t, lua.LTrue, sandbox.RawGet(table, key))
	}
	assert.Equal(t, []lua.LValue{lua.LNumber(1), lua.LNumber(2), lua.LNumber(6e7), lua.LString("stock")}, keys)
	assert.Equal(t, 2, sandbox.Len(table))

	sandbox.FreezeTable(table)
	assert.Panics(t, func() { w.RawSet(table, lua.LTrue, lua.LTrue) })
}

func TestDeletedKeysAreReclaimed(t *testing.T) {
	w := newWorld(t)
	table := w.value(`local t = { first = 1 }
		name = tostring(t)
		for id = 1e6, 1e6 + 5000 do t[id], t[id - 1] = true, nil end
		assert(next(t) == "first" and tostring(t) == name)
		return t`).(*lua.LTable)
	assert.Less(t, len(layout.OfTable(table).Keys), 30)
}
