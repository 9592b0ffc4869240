package sandbox

import (
	"math"
	"slices"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/luabridge/internal/sandbox/layout"
)

// A table's array part never ends in nil and grows only by appending. Every
// other integer key lives in the hash part, where it costs one entry however
// large it is, and moves over when the array reaches it.

// header holds what the sandbox knows of a table. A table that needs one has
// it first in its list of keys, where it passes for a deleted key.
type header struct {
	private
	frozen   bool
	deep     bool // so is all that it refers to
	numbered bool
	serial   uint64
	declared map[lua.LValue]bool // globals that a script set to nil
}

func headerOf(t *lua.LTable) *header {
	if keys := layout.OfTable(t).Keys; len(keys) > 0 {
		h, _ := keys[0].(*header)
		return h
	}
	return nil
}

func ensureHeader(t *lua.LTable) *header {
	h := headerOf(t)
	if h == nil {
		h = &header{}
		r := layout.OfTable(t)
		r.Keys = slices.Insert(r.Keys, 0, lua.LValue(h))
		if r.K2i == nil {
			r.K2i = map[lua.LValue]int{}
		}
		for key := range r.K2i {
			r.K2i[key]++
		}
	}
	return h
}

// serial returns the number that stands for t's address.
func (vm *VM) serial(t *lua.LTable) uint64 {
	if headerOf(t) == nil {
		vm.Charge(costHashPart + len(layout.OfTable(t).Keys))
	}
	h := ensureHeader(t)
	if !h.numbered && !h.frozen {
		h.numbered, h.serial = true, vm.Host.Serial()
	}
	return h.serial
}

func newTable() *lua.LTable { return &lua.LTable{Metatable: lua.LNil} }

// Metatable returns t's metatable, or nil.
func Metatable(t *lua.LTable) *lua.LTable {
	mt, _ := t.Metatable.(*lua.LTable)
	return mt
}

// SetMetatable sets t's metatable, or with nil removes it.
func SetMetatable(t, mt *lua.LTable) {
	if mt == nil {
		t.Metatable = lua.LNil
	} else {
		t.Metatable = mt
	}
}

// Len returns #t.
func Len(t *lua.LTable) int { return t.Len() }

// RawGet returns t[key] without metamethods.
func RawGet(t *lua.LTable, key lua.LValue) lua.LValue {
	r := layout.OfTable(t)
	if i := slot(key); uint(i) < uint(len(r.Array)) {
		return r.Array[i]
	}
	return hashed(r, key)
}

// slot returns the array index that key would have, or a negative number.
func slot(key lua.LValue) int {
	if n, ok := key.(lua.LNumber); ok && n >= 1 && n <= math.MaxInt32 && lua.LNumber(int(n)) == n {
		return int(n) - 1
	}
	return -1
}

func hashed(r *layout.Table, key lua.LValue) lua.LValue {
	var v lua.LValue
	if name, ok := key.(lua.LString); ok {
		v = r.Strdict[string(name)]
	} else if len(r.Dict) > 0 {
		v = r.Dict[key]
	}
	if v == nil {
		return lua.LNil
	}
	return v
}

// keyCost is the cost of hashing a long key.
func keyCost(key lua.LValue) int {
	name, _ := key.(lua.LString)
	return len(name) / scannedPerUnit
}

// RawSet performs t[key] = value without metamethods. It raises an error for a
// frozen table and for a nil or NaN key, and charges the budget.
func (vm *VM) RawSet(t *lua.LTable, key, value lua.LValue) {
	if Frozen(t) {
		panic(frozenError(""))
	}
	vm.store(t, key, value)
}

func (vm *VM) store(t *lua.LTable, key, value lua.LValue) {
	checkKey(key)
	vm.Charge(put(layout.OfTable(t), key, value))
}

func checkKey(key lua.LValue) {
	if isNil(key) {
		panic(failure("table index is nil"))
	}
	if n, ok := key.(lua.LNumber); ok && math.IsNaN(float64(n)) {
		panic(failure("table index is NaN"))
	}
}

// Put is RawSet without its checks or its charge, for Go code that builds a
// table. The key must be neither nil nor NaN.
func Put(t *lua.LTable, key, value lua.LValue) { put(layout.OfTable(t), key, value) }

// put stores value and returns the cost.
func put(r *layout.Table, key, value lua.LValue) int {
	switch i := slot(key); {
	case i < 0 || i > len(r.Array):
		return putHashed(r, key, value) + 4*keyCost(key)
	case i < len(r.Array):
		r.Array[i] = value
		return trim(r)
	case isNil(value):
		return 0
	}
	if r.Array == nil {
		r.Array = make([]lua.LValue, 0, 4)
	}
	r.Array = append(r.Array, value)
	if r.Dict == nil {
		return costAppend
	}
	forget(r, key)
	return costAppend + absorb(r)
}

// putItems stores a constructor's list items after the first n, and returns the cost.
func putItems(t *lua.LTable, n int, items []lua.LValue) int {
	r := layout.OfTable(t)
	cost := len(items)
	for len(r.Array) < n+len(items) {
		v := lua.LNil
		if r.Dict != nil {
			v = forget(r, integer(len(r.Array)+1))
		}
		r.Array = append(r.Array, v)
		cost++
	}
	copy(r.Array[n:], items)
	return cost + trim(r) + absorb(r)
}

func trim(r *layout.Table) int {
	n := len(r.Array)
	for n > 0 && isNil(r.Array[n-1]) {
		n--
	}
	cost := (len(r.Array) - n) / valuesPerUnit
	r.Array = r.Array[:n]
	return cost
}

// absorb moves the keys that continue the array into it, and returns the cost.
func absorb(r *layout.Table) (cost int) {
	for len(r.Dict) > 0 {
		v := forget(r, integer(len(r.Array)+1))
		if cost += costAppend; isNil(v) {
			break
		}
		r.Array = append(r.Array, v)
	}
	return cost
}

// forget removes every trace of a number from the hash part, and returns its value.
func forget(r *layout.Table, key lua.LValue) lua.LValue {
	i, ok := r.K2i[key]
	if !ok {
		return lua.LNil
	}
	v := hashed(r, key)
	r.Keys[i] = lua.LNil
	delete(r.K2i, key)
	delete(r.Dict, key)
	return v
}

func putHashed(r *layout.Table, key, value lua.LValue) int {
	before := len(r.Strdict) + len(r.Dict)
	name, named := key.(lua.LString)
	switch {
	case named && isNil(value):
		delete(r.Strdict, string(name))
	case named:
		if r.Strdict == nil {
			r.Strdict = map[string]lua.LValue{}
		}
		r.Strdict[string(name)] = value
	case isNil(value):
		delete(r.Dict, key)
	default:
		if r.Dict == nil {
			r.Dict = map[lua.LValue]lua.LValue{}
		}
		r.Dict[key] = value
	}
	if len(r.Strdict)+len(r.Dict) <= before {
		return costLookup
	}
	return list(r, key, before)
}

// list gives a new key its place in the order, and returns the cost. Adding a
// key ends any traversal, so this is also when deleted keys can be dropped.
func list(r *layout.Table, key lua.LValue, live int) int {
	cost := costHashKey
	if r.K2i == nil {
		r.Keys, r.K2i = make([]lua.LValue, 0, 4), map[lua.LValue]int{}
		cost += costHashPart
	} else if _, listed := r.K2i[key]; listed {
		return costAppend
	}
	if len(r.Keys) > 2*live+16 {
		cost += compact(r, live)
	}
	r.K2i[key] = len(r.Keys)
	r.Keys = append(r.Keys, key)
	return cost
}

func compact(r *layout.Table, live int) (cost int) {
	keys := r.Keys
	r.Keys, r.K2i = make([]lua.LValue, 0, live+2), make(map[lua.LValue]int, live+1)
	for _, key := range keys {
		cost += 2 * (costLookup + keyCost(key))
		if _, ok := key.(*header); ok {
			r.Keys = append(r.Keys, key)
		} else if !isNil(hashed(r, key)) {
			r.K2i[key] = len(r.Keys)
			r.Keys = append(r.Keys, key)
		}
	}
	return cost
}

// Next is Lua's next: the array part, and then the other keys in the order of
// their insertion. It returns LNil at the end, and for a key that t never had.
func Next(t *lua.LTable, key lua.LValue) (lua.LValue, lua.LValue) {
	key, value, _ := next(layout.OfTable(t), key)
	if key == nil {
		return lua.LNil, lua.LNil
	}
	return key, value
}

func (vm *VM) next(t *lua.LTable, key lua.LValue) (lua.LValue, lua.LValue) {
	key, value, cost := next(layout.OfTable(t), key)
	if key == nil {
		panic(failure("invalid key to 'next'").hint("do not add keys to a table while going through it"))
	}
	vm.Charge(cost)
	return key, value
}

// next returns a nil key for one that r never had.
func next(r *layout.Table, after lua.LValue) (key, value lua.LValue, cost int) {
	item, entry := slot(after)+1, 0
	if !isNil(after) && (item == 0 || item > len(r.Array)) {
		cost = costLookup + keyCost(after)
		if i, ok := r.K2i[after]; ok {
			item, entry = len(r.Array), i+1
		} else if item == 0 { // any other was an item that has been cleared
			return nil, nil, 0
		}
	}
	for i := item; i < len(r.Array); i++ {
		if v := r.Array[i]; !isNil(v) {
			return integer(i + 1), v, (i - item) / (2 * valuesPerUnit)
		}
	}
	cost += max(len(r.Array)-item, 0) / (2 * valuesPerUnit)
	for _, key := range r.Keys[entry:] {
		cost += costLookup + keyCost(key)
		if v := hashed(r, key); !isNil(v) {
			return key, v, cost
		}
	}
	return lua.LNil, lua.LNil, cost
}

// Next is the function of that name as a script gets it: with its charge, and an error for a key that t never had.
func (vm *VM) Next(t *lua.LTable, key lua.LValue) (lua.LValue, lua.LValue) { return vm.next(t, key) }
