package gotype

import (
	"reflect"
	"unsafe"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/lua"
	"github.com/btlua/btlua/luabridge/internal/lua/syntax"
)

func (o object) list() lua.List {
	l := lua.List{Item: o.item, At: o.address(), Length: -1}
	if o.sealed {
		l.Item = o.sealedItem
	}
	l.Open = !o.sealed && o.Free && !o.reached && !o.isCopy()
	if o.Go.Kind() == reflect.Array {
		l.Length = o.Go.Len()
	}
	return l
}

// finder looks a key up in the map variable at p. It reports false, having done nothing, if that is not a plain case.
type finder func(m *lua.Machine, p unsafe.Pointer, key lua.Value) (lua.Value, bool)

// newFinder returns the short cut for a map from scalars to scalars, and nil for any other. It reads the map as one of
// a type with the same layout.
func (r *Registry) newFinder(t reflect.Type) finder {
	key, value := r.newLayout(t.Key(), loose), r.newLayout(t.Elem(), loose)
	switch plainKind(t.Key()) {
	case reflect.String:
		return finderBy[string](key, value, plainKind(t.Elem()))
	case reflect.Int32, reflect.Uint32:
		return finderBy[uint32](key, value, plainKind(t.Elem()))
	case reflect.Int64, reflect.Uint64:
		return finderBy[uint64](key, value, plainKind(t.Elem()))
	case reflect.Pointer:
		return finderBy[unsafe.Pointer](key, value, plainKind(t.Elem()))
	default:
		return nil
	}
}

func finderBy[K comparable](key, value *lua.Layout, kind reflect.Kind) finder {
	switch {
	case kind == reflect.Invalid:
		return nil
	case kind == reflect.String:
		return finderOf[K, string](key, value)
	case kind == reflect.Pointer:
		return finderOf[K, unsafe.Pointer](key, value)
	case value.Size == 1:
		return finderOf[K, uint8](key, value)
	case value.Size == 2:
		return finderOf[K, uint16](key, value)
	case value.Size == 4:
		return finderOf[K, uint32](key, value)
	}
	return finderOf[K, uint64](key, value)
}

func finderOf[K comparable, V any](key, value *lua.Layout) finder {
	return func(m *lua.Machine, p unsafe.Pointer, v lua.Value) (lua.Value, bool) {
		var k K
		if !key.Store(m, hide(unsafe.Pointer(&k)), v) {
			return lua.Value{}, false
		}
		if found, ok := (*(*map[K]V)(p))[k]; ok {
			return value.Load(m, hide(unsafe.Pointer(&found)), syntax.Read), true
		}
		return lua.Value{}, true
	}
}

func (o object) entry(m *lua.Machine, key lua.Value) lua.Value {
	if variable := o.data; o.find != nil {
		p := variable
		if o.inline {
			p = hide(unsafe.Pointer(&variable))
		}
		if v, ok := o.find(m, p, key); ok {
			return v
		}
	}
	o.chargeForKey(m, key)
	table, _ := o.registry.Forms.Table(o.word.Value(o.data))
	v := table.Get(key)
	if _, named := key.Text(); named && v.IsNil() && o.registry.Forms[o.Go.Key()].Names != nil {
		if _, err := o.registry.decode(m, key, o.Go.Key()); err != nil {
			lua.Raisef("", "cannot index %s: %v", o.Name, err)
		}
	}
	if v.IsNil() && o.Go.Key().Kind() == reflect.Interface && key.Object() == nil {
		v = o.search(m, key)
	}
	if o.sealed {
		v = Seal(v)
	}
	if mayGrow(v) {
		return handOut(m, o.reflected().UnsafePointer(), v)
	}
	return v
}

// search finds a number or a string among the keys of a map[any]V, which may have it as any type.
func (o object) search(m *lua.Machine, key lua.Value) (v lua.Value) {
	m.Charge(o.reflected().Len())
	forms, found := o.registry.Forms, ""
	for k, value := range o.reflected().Seq2() {
		if !k.IsNil() && forms.ValueOf(k.Interface()).Equal(key) && k.Elem().Type().String() > found {
			v, found = forms.ValueOf(value.Interface()), k.Elem().Type().String()
		}
	}
	return v
}

func (o object) setEntry(m *lua.Machine, key, value lua.Value) {
	o.mustBeOpen()
	o.chargeForKey(m, key)
	o.registry.chargeForStore(m, value, o.Go.Elem())
	m.Charge(tableCost)
	k, v := reflect.New(o.Go.Key()).Elem(), reflect.Value{}
	err := o.registry.Forms.Decode(m.Keep(key), k)
	if err == nil && !value.IsNil() {
		v = reflect.New(o.Go.Elem()).Elem()
		err = o.registry.store(value, v)
	}
	if err != nil {
		lua.Raisef("", "cannot set %v of %s: %v", key, o.Name, err)
	}
	target := o.reflected()
	if target.IsNil() && !value.IsNil() {
		target.Set(reflect.MakeMap(o.Go))
	}
	growth := entrySize(key, v) - entrySize(key, target.MapIndex(k))
	payer, pays := m.Host.(Payer)
	if pays && growth > 0 {
		payer.MustHaveRoom(target.UnsafePointer())
	}
	m.Allocate(max(growth, 0))
	if target.SetMapIndex(k, v); !pays || growth == 0 && !mayGrow(value) {
		return
	}
	if mayGrow(value) {
		growth = max(growth, mapEntryBytes)
	}
	if payer.Made(growth); target.Len() > smallMap || growth > freeCopy || mayGrow(value) {
		payer.Filled(target, growth)
	}
}

// smallMap is how many small entries a map may have without being watched.
const smallMap = 64

// entrySize is 0 for the zero value, which stands for none.
func entrySize(key lua.Value, value reflect.Value) int {
	if !value.IsValid() {
		return 0
	}
	keyBytes, _ := Size(key)
	valueBytes, _ := Size(bt.ValueOf(value.Interface()))
	return mapEntryBytes + keyBytes + valueBytes
}

// chargeForKey pays for finding a key in a Go map by reflection.
func (o object) chargeForKey(m *lua.Machine, key lua.Value) {
	m.Charge(tableCost + int(o.Go.Elem().Size())/bytesPerUnit)
	o.registry.chargeFor(m, key, o.Go.Key(), 0)
}
