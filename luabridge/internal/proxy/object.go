package proxy

import (
	"iter"
	"reflect"
	"unsafe"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/bt"
)

// object is a Go value in the VM: a handle, a view, or a value that is only held. It is comparable, so that the same
// pointer is the same table key, and needs no table to intern it in.
type object struct {
	typ  *Type
	data unsafe.Pointer
	// sealed views are read-only.
	sealed bool
	// placed objects are the target of an assignment, inside a value that has already been found writable.
	placed bool
}

// structCopy is a struct or an array that was read by value. Equal ones are the same table key.
type structCopy struct {
	typ   *Type
	boxed any
}

// sealed is a read-only view, outside the VM.
type sealed struct{ inner any }

// Seal makes a Go slice, array or map read-only to scripts, and returns any other value as it is.
func Seal(v bt.Value) bt.Value {
	if _, ok := v.Object().(sealed); ok {
		return v
	}
	if x := v.Object(); x != nil && isView(reflect.TypeOf(x)) {
		return bt.Object(sealed{x})
	}
	return v
}

func (s sealed) table() bt.Table {
	t, _ := bt.Object(s.inner).Table()
	return t
}

func (s sealed) Len() int                  { return s.table().Len() }
func (s sealed) Get(key bt.Value) bt.Value { return Seal(s.table().Get(key)) }
func (s sealed) Clone() bt.Value           { return s.table().Clone() }

func (s sealed) All() iter.Seq2[bt.Value, bt.Value] {
	return func(yield func(bt.Value, bt.Value) bool) {
		for key, value := range s.table().All() {
			if !yield(key, Seal(value)) {
				return
			}
		}
	}
}

// Unseal returns the Go value behind a read-only view, and any other value as it is.
func Unseal(v bt.Value) bt.Value {
	if s, ok := v.Object().(sealed); ok {
		return bt.Object(s.inner)
	}
	return v
}

func (r *Registry) object(x any, seal bool) lua.LValue {
	t := r.TypeOf(x)
	if !t.pointer && (t.kind == structType || t.Go.Kind() == reflect.Array) && t.Go.Comparable() {
		return structCopy{t, x}
	}
	return object{typ: t, data: Split(x).Data, sealed: seal}
}

func (o object) value() bt.Value {
	switch x := (Words{o.typ.Word, o.data}).join(); {
	case o.placed:
		return bt.Object(o)
	case o.sealed:
		return bt.Object(sealed{x})
	default:
		return bt.Object(x)
	}
}

// address returns where the struct, the slice header, the array or the map variable is.
func (o object) address() unsafe.Pointer {
	if o.typ.inline {
		return unsafe.Pointer(new(o.data))
	}
	return o.data
}

func (o object) reflected() reflect.Value { return reflect.NewAt(o.typ.Go, o.address()).Elem() }

func (object) Type() lua.LValueType { return lua.LTUserData }

func (o object) String() string {
	if o.typ.kind == listType || o.typ.kind == mapType {
		return o.typ.Name
	}
	return o.value().String()
}

// Equal makes two views of the same items equal, and two copies that hold the same.
func (o object) Equal(other lua.LValue) bool {
	p, ok := other.(object)
	switch {
	case !ok || o.typ.Go != p.typ.Go:
		return false
	case o.typ.Go.Kind() == reflect.Slice:
		a, b := o.reflected(), p.reflected()
		return a.Len() == b.Len() && (a.Len() == 0 || a.UnsafePointer() == b.UnsafePointer())
	case o.typ.kind == mapType:
		return o.reflected().UnsafePointer() == p.reflected().UnsafePointer()
	}
	return o.typ == p.typ && (o.data == p.data || o.typ.kind == structType && !o.typ.pointer && o.value().Equal(p.value()))
}

func (o object) Index(L *lua.LState, key lua.LValue) lua.LValue {
	t := o.typ
	name, named := key.(lua.LString)
	if named {
		if f := t.fields[string(name)]; f != nil {
			if !f.Public {
				o.mustOwn(L, "read", f.Name)
			}
			f.chargeForLoad(L)
			return t.registry.ToLua(f.Load(f.address(o.address())))
		}
		if m := t.methods[string(name)]; m != nil {
			return m.lua
		}
	}
	switch {
	case t.kind == listType && !named:
		t.item.chargeForLoad(L)
		return t.registry.ToLua(o.list().At(key))
	case t.kind == mapType:
		From(L).chargeForKey(FromLua(key), t.Go)
		return t.registry.ToLua(o.entry(FromLua(key)))
	case named:
		t.unknown(From(L), string(name))
	}
	Raisef("", "cannot index %s with %v", t.Name, FromLua(key))
	return nil
}

func (o object) mustOwn(L *lua.LState, verb, member string) {
	if !o.placed && (!From(L).Owns(o.typ, o.data) || o.sealed && o.typ.registry.Isolated) {
		Raisef("with workers, an agent sees only the shared members of what is not its own; send an event with bt.send",
			"cannot %s %q of another %s", verb, member, o.typ.Name)
	}
}

func (o object) SetIndex(L *lua.LState, key, value lua.LValue) {
	v := FromLua(value)
	if o.typ.kind == mapType {
		o.setEntry(From(L), FromLua(key), v)
		return
	}
	cell, p := o.target(L, key)
	if v.Object() != nil {
		From(L).chargeForStore(v, cell.Type)
		cell.chargeForLoad(L)
	}
	if err := cell.Store(p, v); err != nil {
		Raisef("", "cannot set %v of %s: %v", FromLua(key), o.typ.Name, err)
	}
}

// target returns the memory that an assignment to the key would write, or raises the reason that there is none.
func (o object) target(L *lua.LState, key lua.LValue) (*Cell, unsafe.Pointer) {
	t := o.typ
	if !t.pointer && t.Go.Kind() != reflect.Slice {
		Raisef("write through its owner, as in actor.pos.x = 1, or assign a whole new value, as in { x = 1, y = 2 }",
			"cannot set %v: this %s is a copy", FromLua(key), t.Name)
	}
	if t.kind == listType {
		o.mustBeOpen()
		return t.item, o.list().target(key)
	}
	name := lua.LVAsString(key)
	f := t.fields[name]
	switch {
	case f == nil && t.methods[name] != nil:
		Raisef("", "cannot set %q of %s: it is a method", name, t.Name)
	case f == nil:
		t.unknown(From(L), name)
	case f.readonly:
		Raisef("", "cannot set %q of %s: it is read-only", name, t.Name)
	case !f.Writable:
		Raisef("other agents read it while this one ticks; let the host change it between ticks",
			"cannot set %q of %s: with workers, it is shared", name, t.Name)
	}
	o.mustOwn(L, "set", name)
	return f.Cell, f.address(o.address())
}

func (o object) mustBeOpen() {
	if o.sealed {
		Raisef("take a copy with bt.copy", "this %s is read-only", o.typ.Name)
	}
	if !o.typ.Free {
		Raisef("with workers, change a list or a map through the actor's own field, or take a copy with bt.copy",
			"this %s is read-only: other agents may hold it too", o.typ.Name)
	}
}

// Place gives a struct in place, rather than a copy, so that an assignment writes through.
func (o object) Place(L *lua.LState, key lua.LValue) lua.LValue {
	value := o.Index(L, key)
	inner, isObject := value.(object)
	if copied, ok := value.(structCopy); ok {
		inner, isObject = copied.object(), true
	}
	if !isObject || inner.typ.pointer || inner.typ.kind != structType || o.typ.kind == mapType {
		return value
	}
	if !o.typ.pointer && o.typ.Go.Kind() != reflect.Slice { // part of a copy, in which only a handle can be written
		return value
	}
	cell, p := o.target(L, key)
	if cell.Type.Kind() != reflect.Struct {
		return value
	}
	return object{typ: o.typ.registry.TypeFor(reflect.PointerTo(cell.Type)), data: p, placed: true}
}

func (o object) Len(*lua.LState) int {
	if o.typ.kind != listType && o.typ.kind != mapType {
		Raisef("", "attempt to get the length of %s", o.typ.Name)
	}
	return o.reflected().Len()
}

func (o object) Range(L *lua.LState) func() (key, value lua.LValue) {
	m := From(L)
	var keys []lua.LValue
	switch o.typ.kind {
	case listType:
		i := 0
		return func() (lua.LValue, lua.LValue) {
			if i++; i > o.list().Len() {
				return lua.LNil, lua.LNil
			}
			m.VM.Charge(o.typ.item.Surcharge())
			return Number(float64(i)), m.ToLua(o.list().Item(i - 1))
		}
	case mapType:
		m.VM.Charge(o.reflected().Len() * sortCost)
		table, _ := o.value().Table()
		for key := range table.All() {
			keys = append(keys, m.ToLua(key))
		}
	case structType:
		for _, f := range bt.Fields(o.typ.Go) {
			if field := o.typ.fields[f.Key]; (field.Public || m.Owns(o.typ, o.data)) && field.find(o.address()) != nil {
				keys = append(keys, lua.LString(f.Key))
			}
		}
	default:
		Raisef("", "attempt to iterate over %s", o.typ.Name)
	}
	return rangeOver(keys, func(key lua.LValue) lua.LValue { return o.Index(L, key) })
}

// rangeOver steps through the keys that still have a value.
func rangeOver(keys []lua.LValue, get func(lua.LValue) lua.LValue) func() (key, value lua.LValue) {
	return func() (lua.LValue, lua.LValue) {
		for len(keys) > 0 {
			key := keys[0]
			keys = keys[1:]
			if value := get(key); value != lua.LNil {
				return key, value
			}
		}
		return lua.LNil, lua.LNil
	}
}

// Call calls a Go function that was a field, a result or a value on the blackboard.
func (o object) Call(L *lua.LState) int {
	if o.typ.kind != funcType || o.reflected().IsNil() {
		Raisef("", "attempt to call %s", o.typ.Name)
	}
	L.Remove(1)
	From(L).VM.Charge(EffectCost / 2)
	return o.typ.registry.NewFunction("function", o.reflected().Interface()).callFromLua(L)
}

func (c structCopy) object() object { return object{typ: c.typ, data: Split(c.boxed).Data} }

func (structCopy) Type() lua.LValueType    { return lua.LTUserData }
func (c structCopy) String() string        { return bt.Object(c.boxed).String() }
func (c structCopy) Len(L *lua.LState) int { return c.object().Len(L) }

func (c structCopy) Index(L *lua.LState, key lua.LValue) lua.LValue { return c.object().Index(L, key) }
func (c structCopy) SetIndex(L *lua.LState, key, value lua.LValue) {
	c.object().SetIndex(L, key, value)
}

func (c structCopy) Range(L *lua.LState) func() (key, value lua.LValue) { return c.object().Range(L) }
