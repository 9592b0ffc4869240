package proxy

import (
	"reflect"
	"slices"
	"time"
	"unsafe"

	"github.com/btlua/btlua/bt"
)

// Cell is the thunk for one Go type in memory: a field, or an item of a list.
type Cell struct {
	Type reflect.Type
	size uintptr
	// layout picks the short cuts, and word is the type's own.
	layout layout
	word   uintptr
	// Load reads a scalar, a handle, a copy of a struct, or a live view of a slice, an array or a map.
	Load func(p unsafe.Pointer) bt.Value
	// Store writes a value that fits. If it does not, nothing is changed.
	Store func(p unsafe.Pointer, v bt.Value) error
	// viewed says that Load may give a view.
	viewed bool
}

// newCell makes the thunks for a type. The views that a sealed cell gives are read-only.
func (r *Registry) newCell(t reflect.Type, seal bool) *Cell {
	c := &Cell{Type: t, size: t.Size(), layout: layoutOf(t), word: wordOf(t), Load: loader(t)}
	c.Store = func(p unsafe.Pointer, v bt.Value) error { return r.store(v, reflect.NewAt(t, p).Elem()) }
	switch {
	case isView(t) || t.Kind() == reflect.Interface:
		if view := c.Load; seal {
			c.Load = func(p unsafe.Pointer) bt.Value { return Seal(view(p)) }
		}
		c.viewed = true
	case c.layout == floatLayout:
		c.Store = storer[float64](t)
	case c.layout == intLayout:
		c.Store = storer[int](t)
	case c.layout == stringLayout:
		c.Store = storer[string](t)
	case c.layout == pointerLayout:
		c.Store = storer[unsafe.Pointer](t)
	case c.layout == floats2Layout:
		c.Store = storer[floats2](t)
	case c.layout == floats3Layout:
		c.Store = storer[floats3](t)
	}
	return c
}

func storer[T any](t reflect.Type) func(unsafe.Pointer, bt.Value) error {
	decode := decoder[T](t)
	return func(p unsafe.Pointer, v bt.Value) error {
		x, err := decode(v)
		if err == nil {
			*(*T)(p) = x
		}
		return err
	}
}

func loader(t reflect.Type) func(unsafe.Pointer) bt.Value {
	switch kind := t.Kind(); {
	case t == reflect.TypeFor[bt.Value]():
		return func(p unsafe.Pointer) bt.Value { return *(*bt.Value)(p) }
	case kind == reflect.Float64:
		return func(p unsafe.Pointer) bt.Value { return bt.Number(*(*float64)(p)) }
	case kind == reflect.Float32:
		return func(p unsafe.Pointer) bt.Value { return bt.Number(float64(*(*float32)(p))) }
	case isInt(t):
		return func(p unsafe.Pointer) bt.Value { return bt.Int(int64(*(*int)(p))) }
	case kind == reflect.Int32:
		return func(p unsafe.Pointer) bt.Value { return bt.Number(float64(*(*int32)(p))) }
	case kind == reflect.Uint8:
		return func(p unsafe.Pointer) bt.Value { return bt.Number(float64(*(*uint8)(p))) }
	case kind == reflect.Uint32:
		return func(p unsafe.Pointer) bt.Value { return bt.Number(float64(*(*uint32)(p))) }
	case kind == reflect.Uint64:
		return func(p unsafe.Pointer) bt.Value { return bt.Uint(*(*uint64)(p)) }
	case kind == reflect.Bool:
		return func(p unsafe.Pointer) bt.Value { return bt.Bool(*(*bool)(p)) }
	case kind == reflect.String:
		return func(p unsafe.Pointer) bt.Value { return bt.String(*(*string)(p)) }
	case kind == reflect.Pointer:
		word := wordOf(t)
		return func(p unsafe.Pointer) bt.Value { return handle(word, *(*unsafe.Pointer)(p)) }
	case kind == reflect.Slice || kind == reflect.Array || kind == reflect.Map:
		word := wordOf(reflect.PointerTo(t))
		return func(p unsafe.Pointer) bt.Value { return handle(word, p) }
	case floatsIn(t) == 2:
		word := wordOf(t)
		return func(p unsafe.Pointer) bt.Value { return box(word, *(*floats2)(p)) }
	case floatsIn(t) == 3:
		word := wordOf(t)
		return func(p unsafe.Pointer) bt.Value { return box(word, *(*floats3)(p)) }
	}
	return func(p unsafe.Pointer) bt.Value { return bt.ValueOf(reflect.NewAt(t, p).Elem().Interface()) }
}

func handle(word uintptr, p unsafe.Pointer) bt.Value {
	if p == nil {
		return bt.Value{}
	}
	return bt.Object(Words{word, p}.join())
}

// box puts x, which has the layout of the type that word names, in an interface of that type.
func box[T any](word uintptr, x T) bt.Value { return bt.Object(Words{word, unsafe.Pointer(&x)}.join()) }

// isInt reports whether t is a count that is laid out as an int.
func isInt(t reflect.Type) bool {
	return (t.Kind() == reflect.Int || t.Kind() == reflect.Int64) && t.Size() == unsafe.Sizeof(0) &&
		t != reflect.TypeFor[time.Duration]()
}

// The layouts of the usual vector types.
type (
	floats2 struct{ x, y float64 }
	floats3 struct{ x, y, z float64 }
)

// floatsIn returns the number of fields of a struct that has only float64s, and otherwise 0.
func floatsIn(t reflect.Type) int {
	if t.Kind() != reflect.Struct {
		return 0
	}
	for i := range t.NumField() {
		if t.Field(i).Type.Kind() != reflect.Float64 {
			return 0
		}
	}
	return t.NumField()
}

// Field is a tagged field of a struct.
type Field struct {
	*Cell
	Name  string
	Owner *Type
	// Direct says that the field is at Offset in its owner, and not behind an embedded pointer.
	Direct bool
	Offset uintptr
	// Writable is false for a readonly field and for any field of a copy; with workers, also for a shared one.
	Writable bool
	// Public says that any agent may read it.
	Public bool

	readonly bool
	path     []int
	// placeWord is that of a pointer to the field.
	placeWord uintptr
}

func newField(owner *Type, f bt.Field) *Field {
	field := &Field{Name: f.Key, Owner: owner, Direct: !owner.inline, path: f.Index, readonly: slices.Contains(f.Flags, "readonly")}
	shared := slices.Contains(f.Flags, "shared") || field.readonly && f.Key == "id"
	// Any agent reads these when it prints the handle.
	identifying := !owner.Free && (f.Key == "id" || f.Key == "name")
	field.Public = owner.Free || shared
	field.Writable = owner.pointer && !field.readonly && (!shared && !identifying || !owner.registry.Isolated)
	field.Cell, field.placeWord = owner.registry.newCell(f.Type, !field.Writable), wordOf(reflect.PointerTo(f.Type))
	t := owner.Go
	for _, i := range f.Index {
		if t.Kind() == reflect.Pointer {
			field.Direct = false
			break
		}
		field.Offset += t.Field(i).Offset
		t = t.Field(i).Type
	}
	return field
}

// Place returns a handle to the field, which is at p, so that an assignment can write through it.
func (f *Field) Place(p unsafe.Pointer) bt.Value { return handle(f.placeWord, p) }

// address returns where the field is, in the struct at p.
func (f *Field) address(p unsafe.Pointer) unsafe.Pointer {
	if f.Direct {
		return unsafe.Add(p, f.Offset)
	}
	if p = f.find(p); p == nil {
		Raisef("", "the field %q of %s is in an embedded struct that is nil", f.Name, f.Owner.Name)
	}
	return p
}

// find is address for any field, and gives nil for one in an embedded struct that is nil.
func (f *Field) find(p unsafe.Pointer) unsafe.Pointer {
	field, err := reflect.NewAt(f.Owner.Go, p).Elem().FieldByIndexErr(f.path)
	if err != nil {
		return nil
	}
	return field.Addr().UnsafePointer()
}
