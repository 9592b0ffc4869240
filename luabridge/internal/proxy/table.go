package proxy

import (
	"iter"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/sandbox"
)

// Table is a Lua table as package bt sees it.
type Table struct{ Lua *lua.LTable }

// Len implements bt.Table.
func (t Table) Len() int { return sandbox.Len(t.Lua) }

// Get implements bt.Table.
func (t Table) Get(key bt.Value) bt.Value {
	if key.Object() == nil {
		if f, ok := key.Number(); ok {
			return FromLua(sandbox.RawGet(t.Lua, Number(f)))
		}
		return FromLua(sandbox.RawGet(t.Lua, scalarToLua(key)))
	}
	for k, v := range t.All() {
		if k.Equal(key) {
			return v
		}
	}
	return bt.Value{}
}

// All implements bt.Table.
func (t Table) All() iter.Seq2[bt.Value, bt.Value] {
	return func(yield func(bt.Value, bt.Value) bool) {
		for k, v := range Entries(t.Lua) {
			if !yield(FromLua(k), FromLua(v)) {
				return
			}
		}
	}
}

// Clone implements bt.Table.
func (t Table) Clone() bt.Value { return bt.Object(Table{Copy(t.Lua, nil)}) }

// Entries yields what pairs would.
func Entries(t *lua.LTable) iter.Seq2[lua.LValue, lua.LValue] {
	return func(yield func(lua.LValue, lua.LValue) bool) {
		for k, v := sandbox.Next(t, lua.LNil); k != lua.LNil && yield(k, v); {
			k, v = sandbox.Next(t, k)
		}
	}
}

// NewTable returns an empty table with room for that many items and named fields.
func NewTable(items, fields int) *lua.LTable {
	return (*lua.LState)(nil).CreateTable(items, fields)
}

// What making a table and each of its entries costs a script, in units of its budget.
const (
	tableCost = 16
	entryCost = 8
	// sortCost is for each entry of a Go map that is put in order, and bytesPerUnit for Go memory that is copied.
	sortCost     = 64
	bytesPerUnit = 32
)

// Copy returns a deep, writable copy of a table, in which shared parts and cycles are as in the original.
// Keys and metatables are not copied. If vm is not nil, it pays for the work.
func Copy(t *lua.LTable, vm *sandbox.VM) *lua.LTable {
	return copyTables(t, vm, func(*lua.LTable) bool { return true }, false)
}

// copyTables copies the tables that wanted accepts, and with deep, those among keys and metatables too.
func copyTables(root *lua.LTable, vm *sandbox.VM, wanted func(*lua.LTable) bool, deep bool) *lua.LTable {
	type pair struct{ from, to *lua.LTable }
	queue := []pair{{root, NewTable(sandbox.Len(root), 0)}}
	var copies map[*lua.LTable]*lua.LTable
	copyOf := func(v lua.LValue) lua.LValue {
		t, ok := v.(*lua.LTable)
		if !ok || !wanted(t) {
			return v
		}
		if copies == nil {
			copies = map[*lua.LTable]*lua.LTable{root: queue[0].to}
		}
		if copies[t] == nil {
			copies[t] = NewTable(sandbox.Len(t), 0)
			queue = append(queue, pair{t, copies[t]})
		}
		return copies[t]
	}
	for i := 0; i < len(queue); i++ {
		p, cost := queue[i], tableCost
		for k, v := range Entries(p.from) {
			if k.Type() != lua.LTNumber {
				cost += 2 * entryCost
			}
			if cost += entryCost; deep {
				k = copyOf(k)
			}
			sandbox.Put(p.to, k, copyOf(v))
		}
		if meta := sandbox.Metatable(p.from); meta != nil {
			if deep {
				meta, _ = copyOf(meta).(*lua.LTable)
			}
			sandbox.SetMetatable(p.to, meta)
		}
		if vm != nil {
			vm.Charge(cost)
		}
	}
	return queue[0].to
}
