package gotype

import (
	"reflect"
	"unsafe"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/lua"
)

// mapEntryBytes is what an entry of a Go map takes, without what it refers to.
const mapEntryBytes = 64

// viewed returns the Go value that v holds, or if that is a view, what it shows.
func viewed(v lua.Value) reflect.Value {
	x := reflect.ValueOf(Unseal(v).Object())
	if x.Kind() == reflect.Pointer && isView(x.Type()) {
		return x.Elem()
	}
	return x
}

// IsView reports whether v is a Go slice or map.
func IsView(v lua.Value) bool {
	kind := viewed(v).Kind()
	return kind == reflect.Slice || kind == reflect.Map
}

// Size returns about how many bytes a script keeps alive by holding a Go value, and where most of them are.
func Size(v lua.Value) (bytes int, at unsafe.Pointer) {
	if text, ok := v.Text(); ok {
		return len(text), unsafe.Pointer(unsafe.StringData(text))
	}
	switch x := viewed(v); x.Kind() {
	case reflect.Slice:
		return x.Len() * int(x.Type().Elem().Size()), x.UnsafePointer()
	case reflect.Map:
		return x.Len() * mapEntryBytes, x.UnsafePointer()
	case reflect.Struct, reflect.Array:
		_, data := lua.Parts(v)
		return int(x.Type().Size()), data
	default:
		return 0, nil
	}
}

// Weigh is a thorough [Size], which stops at limit. It leaves the Lua objects that it meets to the caller.
func Weigh(v lua.Value, limit int64, meet func(lua.Value)) int64 {
	w := weigher{meet: meet}
	if limit > 0 { // it looks further than it counts, for the tables that scripts have put there
		w.limit = 2*limit + 1<<10
	}
	w.value(v, 0)
	return min(w.total, limit)
}

type weigher struct {
	total, limit int64
	meet         func(lua.Value)
}

// maxWeighedDepth ends the way through Go data that contains itself.
const maxWeighedDepth = 4

func (w *weigher) value(v lua.Value, depth int) {
	if _, ok := v.Object().(lua.Holder); ok {
		w.meet(v)
	} else if text, ok := v.Text(); ok {
		w.total += int64(len(text))
	} else if v.Object() != nil {
		w.reflected(viewed(v), depth)
	}
}

func (w *weigher) reflected(x reflect.Value, depth int) {
	if w.total >= w.limit || depth > maxWeighedDepth {
		return
	}
	switch x.Kind() {
	case reflect.String:
		w.total += int64(x.Len())
	case reflect.Interface:
		w.value(bt.ValueOf(x.Interface()), depth+1)
	case reflect.Struct:
		if x.Type() == valueType {
			w.value(bt.ValueOf(x.Interface()), depth+1)
		}
	case reflect.Slice:
		w.total += int64(x.Len()) * int64(x.Type().Elem().Size())
		for i := 0; x.Type().Elem().Kind() > reflect.Array && i < x.Len() && w.total < w.limit; i++ {
			w.reflected(x.Index(i), depth+1)
		}
	case reflect.Map:
		w.total += int64(x.Len()) * mapEntryBytes
		for entry := x.MapRange(); w.total < w.limit && entry.Next(); {
			w.reflected(entry.Key(), depth+1)
			w.reflected(entry.Value(), depth+1)
		}
	default:
	}
}

// mayGrow reports whether a script that has v can make it larger.
func mayGrow(v lua.Value) bool {
	_, isTable := lua.AsTable(v)
	fn, isFunction := lua.AsFunction(v)
	return isTable || isFunction && len(fn.Captured) > 0
}

// handOut returns a value from the map or the variable at an address, unless that is full and the value could fill it more.
func handOut(m *lua.Machine, at unsafe.Pointer, v lua.Value) lua.Value {
	if mayGrow(v) {
		if payer, ok := m.Host.(Payer); ok {
			payer.MustHaveRoom(at)
		}
	}
	return v
}

// Holdings visits the fields of an actor in which its scripts can store more and more.
func (r *Registry) Holdings(actor any, visit func(field string, v lua.Value)) {
	r.holdings(actor, func(name string, field reflect.Value) {
		if isView(field.Type().Elem()) {
			visit(name, bt.Object(field.Interface()))
		} else {
			visit(name, bt.ValueOf(field.Elem().Interface()))
		}
	})
}

// holdings visits a pointer to each of them.
func (r *Registry) holdings(actor any, visit func(name string, field reflect.Value)) {
	handle := reflect.ValueOf(actor)
	if handle.Kind() != reflect.Pointer || handle.IsNil() {
		return
	}
	for _, f := range r.TypeFor(handle.Type()).Fields {
		kind := f.Type.Kind()
		if f.Writable && f.direct && (kind == reflect.Map || kind == reflect.Slice || kind == reflect.Interface || f.Type == valueType) {
			visit(f.Name, reflect.NewAt(f.Type, f.address(handle.UnsafePointer())))
		}
	}
}

// Holds reports whether a map, or a variable, at that address is one of an actor's Holdings.
func (r *Registry) Holds(actor any, at unsafe.Pointer) (holds bool) {
	r.holdings(actor, func(_ string, field reflect.Value) {
		holds = holds || field.UnsafePointer() == at || field.Elem().Kind() == reflect.Map && field.Elem().UnsafePointer() == at
	})
	return holds
}
