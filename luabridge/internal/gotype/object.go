package gotype

import (
	"iter"
	"reflect"
	"unsafe"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/lua"
	"github.com/btlua/btlua/luabridge/internal/lua/syntax"
)

// sealed is a slice, a map or a pointer to an array that is read-only.
type sealed struct{ inner any }

// placed is a handle to the target of an assignment, inside a value that has already been found writable.
type placed struct{ inner any }

var sealedWord, placedWord = lua.WordOf(reflect.TypeFor[sealed]()), lua.WordOf(reflect.TypeFor[placed]())

// wrap returns v inside one of the two.
func wrap(m *lua.Machine, wrapper lua.Word, v lua.Value) lua.Value {
	word, data := lua.Parts(v)
	room := (*[2]uintptr)(m.Scratch(unsafe.Sizeof(sealed{})))
	if room == nil {
		return wrapper.Value(unsafe.Pointer(&sealed{m.Keep(v).Object()}))
	}
	m.Hold(data)
	room[0], room[1] = uintptr(word), uintptr(data)
	return wrapper.Value(unsafe.Pointer(room))
}

// Seal makes a Go slice, array or map read-only to scripts, and returns any other value as it is.
func Seal(v bt.Value) bt.Value {
	if x := v.Object(); x != nil && isView(reflect.TypeOf(x)) && reflect.TypeOf(x).Kind() != reflect.Array {
		return bt.Object(sealed{x})
	}
	return v
}

// Unseal returns the Go value behind a read-only view, and any other value as it is.
func Unseal(v bt.Value) bt.Value {
	if s, ok := v.Object().(sealed); ok {
		return s.Unwrap()
	}
	return v
}

func (p placed) Unwrap() bt.Value { return bt.Object(p.inner) }
func (s sealed) Unwrap() bt.Value { return bt.Object(s.inner) }

// Through is for [bt.Types.Table].
func (s sealed) Through(types bt.Types) bt.Table {
	t, _ := types.Table(s.Unwrap())
	return sealedTable{t}
}

func (s sealed) Len() int                           { return s.Through(nil).Len() }
func (s sealed) Get(key bt.Value) bt.Value          { return s.Through(nil).Get(key) }
func (s sealed) Clone() bt.Value                    { return s.Through(nil).Clone() }
func (s sealed) All() iter.Seq2[bt.Value, bt.Value] { return s.Through(nil).All() }

// sealedTable gives read-only entries.
type sealedTable struct{ bt.Table }

func (s sealedTable) Get(key bt.Value) bt.Value { return Seal(s.Table.Get(key)) }

func (s sealedTable) All() iter.Seq2[bt.Value, bt.Value] {
	return func(yield func(bt.Value, bt.Value) bool) {
		for key, value := range s.Table.All() {
			if !yield(key, Seal(value)) {
				return
			}
		}
	}
}

// object is a Go value with its wrapper taken off.
type object struct {
	*Type
	data           unsafe.Pointer
	sealed, placed bool
}

func (t *Type) object(m *lua.Machine, v lua.Value) object {
	_, data := lua.Parts(v)
	if t.kind != wrapperType {
		return object{Type: t, data: data}
	}
	v = (*sealed)(data).Unwrap()
	_, data = lua.Parts(v)
	return object{m.ClassOf(v).(*Type), data, t.word == sealedWord, t.word == placedWord}
}

// objectOf returns the Go value that v holds, and whether it holds one.
func objectOf(m *lua.Machine, v lua.Value) (object, bool) {
	if v.Object() != nil {
		if t, ok := m.ClassOf(v).(*Type); ok {
			return t.object(m, v), true
		}
	}
	return object{}, false
}

// address returns where the struct, the slice header, the array or the map variable is.
func (o object) address() unsafe.Pointer {
	if o.inline {
		return unsafe.Pointer(new(o.data))
	}
	return o.data
}

func (o object) reflected() reflect.Value { return reflect.NewAt(o.Go, o.address()).Elem() }

// isCopy reports whether a write to the value would be lost.
func (o object) isCopy() bool { return !o.pointer && o.Go.Kind() != reflect.Slice && o.kind != mapType }

func (o object) index(m *lua.Machine, key lua.Value, access syntax.Access) lua.Value {
	name, named := key.Text()
	if f := o.fields[name]; f != nil {
		if !f.Public {
			o.mustOwn(m, "read", name)
		}
		if f.get != nil && access == syntax.Place && f.isAggregate() {
			o.mustWrite(m, f)
			return bt.Object(within{Field: f, owner: m.Keep(o.word.Value(o.data))})
		} else if f.get != nil {
			return f.get(m, o.word.Value(o.data))
		}
		return o.load(m, key, f.Type, f.layout, f.address(o.address()), access)
	}
	switch method := o.methods[name]; {
	case method != nil:
		return method.lua.Value()
	case o.kind == listType && !named:
		list := o.list()
		if i, ok := lua.Integer(key); ok && uint(i-1) < uint(list.Len()) {
			return o.load(m, key, o.Go.Elem(), list.Item, list.Address(i-1), access)
		}
		return lua.Value{}
	case o.kind == mapType:
		return o.entry(m, key)
	}
	if v, ok := o.operate(m, &indexEvent, key); ok {
		return v
	} else if named {
		o.unknown(m, name)
	}
	lua.Raisef("", "cannot index %s with %v", o.Name, key)
	return lua.Value{}
}

// load reads a field or an item. An assignment may go through a struct only if it could assign to the whole.
func (o object) load(m *lua.Machine, key lua.Value, t reflect.Type, l *lua.Layout, p unsafe.Pointer, access syntax.Access) lua.Value {
	if access == syntax.Place && o.isCopy() {
		access = syntax.Borrow
	} else if access == syntax.Place && t.Kind() == reflect.Struct && t != valueType && !o.registry.Forms[t].ID {
		o.target(m, key)
	}
	return l.Load(m, p, access)
}

// owns reports whether the current agent may do as it likes with the value. With workers, that is only its own actor,
// and values of a type that the host says are never shared.
func (o object) owns(m *lua.Machine) bool {
	if o.id && !o.Free || o.isActorType(m) {
		return m.Run.Agent() == nil || o.word.Value(o.data).Equal(bt.Object(m.Run.Actor()))
	}
	return o.Free || o.placed || m.Run.Agent() == nil || withinActor(m, o.data)
}

// withinActor reports whether p points into what the actor points to.
func withinActor(m *lua.Machine, p unsafe.Pointer) bool {
	actor := m.Run.Actor()
	_, start := lua.Parts(bt.Object(actor))
	if p == start || start == nil {
		return p == start
	}
	t := reflect.TypeOf(actor)
	return t.Kind() == reflect.Pointer && uintptr(p)-uintptr(start) < t.Elem().Size()
}

func (o object) mustOwn(m *lua.Machine, verb, member string) {
	if !o.owns(m) || o.sealed && o.registry.Isolated {
		lua.Raisef("with workers, an agent sees only the shared members of what is not its own; send an event with bt.send",
			"cannot %s %q of another %s", verb, member, o.Name)
	}
}

func (o object) setIndex(m *lua.Machine, key, v lua.Value) {
	if o.kind == mapType {
		o.setEntry(m, key, m.Keep(v))
		return
	}
	name, _ := key.Text()
	if f := o.fields[name]; f != nil && f.get != nil {
		o.mustWrite(m, f)
		f.set(m, o.word.Value(o.data), v)
		return
	} else if f == nil && o.kind != listType && o.operators != nil {
		if _, ok := o.operate(m, &newindexEvent, key, v); ok {
			return
		}
	}
	t, layout, p := o.target(m, key)
	if layout.Store(m, p, v) {
		return
	}
	v = m.Keep(v)
	o.registry.chargeForStore(m, v, t)
	m.Charge(int(t.Size() / bytesPerUnit))
	if err := o.registry.store(v, reflect.NewAt(t, p).Elem()); err != nil {
		lua.Raisef("", "cannot set %v of %s: %v", key, o.Name, err)
	}
	if payer, ok := m.Host.(Payer); ok && mayGrow(v) && (t == valueType || t.Kind() == reflect.Interface) {
		payer.Filled(reflect.NewAt(t, p), 0)
	}
}

// target returns the memory that an assignment to the key would write, or raises the reason that there is none.
func (o object) target(m *lua.Machine, key lua.Value) (reflect.Type, *lua.Layout, unsafe.Pointer) {
	name, named := key.Text()
	f := o.fields[name]
	if o.isCopy() && (f != nil || !o.id) {
		lua.Raisef("write through its owner, as in actor.pos.x = 1, or assign a whole new value, as in { x = 1, y = 2 }",
			"cannot set %v: this %s is a copy", key, o.Name)
	}
	if o.kind == listType {
		o.mustBeOpen()
	}
	if o.reached && !o.placed && m.Run.Agent() != nil && !withinActor(m, o.data) {
		lua.Raisef("with workers, an agent may change only its own actor, and types that are marked Owned", "cannot set %v of another %s", key, o.Name)
	}
	if o.kind == listType && (!named || o.vector == nil) {
		list := o.list()
		i, ok := lua.Integer(key)
		if !ok || uint(i-1) >= uint(list.Len()) {
			lua.Raisef("a script cannot resize a Go list in place; assign a whole new list, or call a method",
				"index %v is outside this %s of %d items", key, o.Name, list.Len())
		}
		return o.Go.Elem(), list.Item, list.Address(i - 1)
	}
	switch name, _ = lua.AsText(key); {
	case f == nil && o.methods[name] != nil:
		lua.Raisef("", "cannot set %q of %s: it is a method", name, o.Name)
	case f == nil:
		o.unknown(m, name)
	}
	o.mustWrite(m, f)
	return f.Type, f.layout, f.address(o.address())
}

func (o object) mustWrite(m *lua.Machine, f *Field) {
	switch name := f.Name; {
	case f.readonly:
		lua.Raisef("", "cannot set %q of %s: it is read-only", name, o.Name)
	case !f.Writable:
		lua.Raisef("other agents read it while this one ticks; let the host change it between ticks",
			"cannot set %q of %s: with workers, it is shared", name, o.Name)
	}
	o.mustOwn(m, "set", f.Name)
}

func (o object) mustBeOpen() {
	if o.sealed {
		lua.Raisef("take a copy with bt.copy", "this %s is read-only", o.Name)
	}
	if !o.Free {
		lua.Raisef("with workers, change a list or a map through the actor's own field, or take a copy with bt.copy",
			"this %s is read-only: other agents may hold it too", o.Name)
	}
}

func (o object) keys(m *lua.Machine) (keys []lua.Value) {
	switch {
	case o.kind == structType || len(o.Fields) > 0:
		for _, f := range o.Fields {
			if (f.Public || o.owns(m)) && (f.get != nil || f.find(o.address()) != nil) {
				keys = append(keys, bt.String(f.Name))
			}
		}
	case o.kind == listType:
		m.Charge(o.list().Len())
		for i := range o.list().Len() {
			keys = append(keys, lua.Int(i+1))
		}
	case o.kind == mapType:
		m.Charge(o.reflected().Len() * sortCost)
		table, _ := o.registry.Forms.Table(o.word.Value(o.data))
		for key := range table.All() {
			keys = append(keys, key)
		}
	default:
		lua.Raisef("", "attempt to iterate over %s", o.Name)
	}
	return keys
}

// Unpack returns a writable table with what a list, a map or a struct holds, to that depth. Handles stay handles.
func Unpack(m *lua.Machine, v lua.Value, depth int) lua.Value {
	o, ok := objectOf(m, v)
	if !ok || depth == 0 || o.id || o.kind != listType && o.kind != mapType && (o.kind != structType || o.pointer) {
		return v
	}
	t := lua.NewTable()
	m.Charge(tableCost)
	for _, key := range o.keys(m) {
		m.Charge(entryCost)
		var name *lua.Name
		if text, ok := key.Text(); ok && o.kind != mapType {
			name = new(lua.NameOf(text))
		}
		m.SetIndex(m.At, t.Value(), key, Unpack(m, m.ClassOf(v).Entry(m, v, key), depth-1), name)
	}
	return t.Value()
}
