package proxy

import (
	"reflect"
	"unsafe"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/sandbox"
)

// List is a live view of a slice or an array. Its length is read on each access.
type List struct {
	typ *Type
	// at is the slice header or the array, and length is negative for a slice.
	at     unsafe.Pointer
	length int
	// seal says that the items' own views must be made read-only.
	seal bool
}

type sliceHeader struct {
	data     unsafe.Pointer
	len, cap int
}

func (o object) list() List {
	l := List{typ: o.typ, at: o.address(), length: -1, seal: o.typ.item.viewed && (o.sealed || !o.typ.Free)}
	if o.typ.Go.Kind() == reflect.Array {
		l.length = o.typ.Go.Len()
	}
	return l
}

// ListOf returns a view of the Go slice or array that v holds, and whether it holds one.
func (r *Registry) ListOf(v bt.Value) (List, bool) {
	x := Unseal(v).Object()
	if x == nil {
		return List{}, false
	}
	t := r.TypeOf(x)
	if t.kind != listType {
		return List{}, false
	}
	return object{typ: t, data: Split(x).Data, sealed: Split(x) != Split(v.Object())}.list(), true
}

// Len returns the number of items.
func (l List) Len() int {
	if l.length < 0 {
		return (*sliceHeader)(l.at).len
	}
	return l.length
}

func (l List) address(i int) unsafe.Pointer {
	base := l.at
	if l.length < 0 {
		base = (*sliceHeader)(l.at).data
	}
	return unsafe.Add(base, uintptr(i)*l.typ.item.size)
}

// Item returns the item at a Go index, or nil if there is none.
func (l List) Item(i int) bt.Value { return l.ItemIn(nil, i) }

// ItemIn is Item, with a vector's copy in the arena.
func (l List) ItemIn(arena *Arena, i int) bt.Value {
	if uint(i) >= uint(l.Len()) {
		return bt.Value{}
	}
	v := arena.Load(l.typ.item, l.address(i))
	if l.seal {
		return Seal(v)
	}
	return v
}

// At is Item for a Lua key.
func (l List) At(key lua.LValue) bt.Value { return l.Item(goIndex(key)) }

func goIndex(key lua.LValue) int {
	if f, ok := key.(lua.LNumber); ok && f >= 1 && f < 1<<31 && f == lua.LNumber(int(f)) {
		return int(f) - 1
	}
	return -1
}

func (l List) target(key lua.LValue) unsafe.Pointer {
	i := goIndex(key)
	if i < 0 || i >= l.Len() {
		Raisef("a script cannot resize a Go list in place; assign a whole new list, or call a method",
			"index %v is outside this %s of %d items", FromLua(key), l.typ.Name, l.Len())
	}
	return l.address(i)
}

func (o object) entry(key bt.Value) bt.Value {
	if v, ok := o.typ.registry.Entry(o.value(), key); ok {
		return v
	}
	table, _ := o.value().Table()
	return table.Get(key)
}

func (o object) setEntry(m *Machine, key, value bt.Value) {
	o.mustBeOpen()
	target := o.reflected()
	m.chargeForKey(key, target.Type())
	m.chargeForStore(value, target.Type().Elem())
	m.VM.Charge(tableCost)
	k, v := reflect.New(target.Type().Key()).Elem(), reflect.Value{}
	err := key.Decode(k)
	if err == nil && !value.IsNil() {
		v = reflect.New(target.Type().Elem()).Elem()
		err = m.store(value, v)
	}
	if err != nil {
		Raisef("", "cannot set %v of %s: %v", key, o.typ.Name, err)
	}
	if target.IsNil() {
		target.Set(reflect.MakeMap(target.Type()))
	}
	target.SetMapIndex(k, v)
}

// chargeForKey pays for finding a key in a Go map.
func (m *Machine) chargeForKey(key bt.Value, mapType reflect.Type) {
	text, _ := key.Text()
	m.VM.Charge(tableCost + (len(text)+int(mapType.Elem().Size()))/bytesPerUnit)
	m.ChargeFor(key, mapType.Key())
}

// chargeForLoad pays for copying a struct.
func (c *Cell) chargeForLoad(L *lua.LState) {
	if c.size > bytesPerUnit && !c.viewed {
		From(L).VM.Charge(int(c.size / bytesPerUnit))
	}
}

// copiedPerUnit is the rate for a large struct, in bytes. It lets a loop get through thousands of them.
const copiedPerUnit = 128

// Surcharge is what loading the cell costs beyond a step of a loop: nothing, unless it copies a large struct.
func (c *Cell) Surcharge() int {
	if c.size <= freeResult || c.viewed {
		return 0
	}
	return int(c.size / copiedPerUnit)
}

// Surcharge is that of each item.
func (l List) Surcharge() int { return l.typ.item.Surcharge() }

// Unpack returns a writable Lua table with what a view or a struct holds, to any depth. Handles stay handles.
func (m *Machine) Unpack(L *lua.LState, v lua.LValue, depth int) lua.LValue {
	o, ok := v.(object)
	if copied, isCopy := v.(structCopy); isCopy {
		o, ok = copied.object(), true
	}
	if !ok || depth == 0 || o.typ.kind != listType && o.typ.kind != mapType && (o.typ.kind != structType || o.typ.pointer) {
		return v
	}
	t := NewTable(0, 0)
	m.VM.Charge(tableCost)
	next := o.Range(L)
	for key, value := next(); key != lua.LNil; key, value = next() {
		m.VM.Charge(tableCost)
		sandbox.Put(t, key, m.Unpack(L, value, depth-1))
	}
	return t
}
