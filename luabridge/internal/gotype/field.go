package gotype

import (
	"errors"
	"reflect"
	"slices"
	"unsafe"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/lua"
)

// Field is a field of a struct, an axis of a vector, or a property.
type Field struct {
	Name  string
	Type  reflect.Type
	Owner *Type
	// Writable is false for a readonly field and for any field of a copy; with workers, also for a shared one.
	Writable bool
	// Public says that any agent may read it.
	Public bool
	// Optional says that a property may be nil.
	Optional bool

	// get and set are those of a property, which has none of what follows but readonly.
	get func(m *lua.Machine, v lua.Value) lua.Value
	set func(m *lua.Machine, v, value lua.Value)

	layout *lua.Layout
	// direct says that the field is at offset in its owner, and not behind an embedded pointer.
	direct, readonly bool
	offset           uintptr
	path             []int
}

func newField(owner *Type, f bt.Field, shared bool) *Field {
	field := &Field{Name: f.Key, Type: f.Type, Owner: owner, path: f.Index, readonly: slices.Contains(f.Flags, "readonly")}
	shared = shared || slices.Contains(f.Flags, "shared") || field.readonly && f.Key == "id"
	// Any agent reads these when it prints the handle.
	identifying := !owner.Free && (f.Key == "id" || f.Key == "name")
	field.Public = owner.Free || shared || !owner.pointer
	field.Writable = owner.pointer && !field.readonly && (!shared && !identifying || !owner.registry.Isolated)
	if field.layout = owner.registry.newLayout(f.Type, readOnly); field.Writable {
		field.layout = owner.registry.newLayout(f.Type, writable)
	}
	if field.direct = !owner.inline && !behindPointer(owner.Go, f.Index); field.direct {
		field.offset = offsetOf(owner.Go, f.Index)
	}
	return field
}

func offsetOf(t reflect.Type, path []int) (offset uintptr) {
	if t.Kind() == reflect.Array {
		return uintptr(path[0]) * t.Elem().Size()
	}
	for _, i := range path {
		offset, t = offset+t.Field(i).Offset, t.Field(i).Type
	}
	return offset
}

// address returns where the field is, in the struct at p.
func (f *Field) address(p unsafe.Pointer) unsafe.Pointer {
	if p = f.find(p); p == nil {
		lua.Raisef("", "the field %q of %s is in an embedded struct that is nil", f.Name, f.Owner.Name)
	}
	return p
}

// find is address, but gives nil for a field in an embedded struct that is nil.
func (f *Field) find(p unsafe.Pointer) unsafe.Pointer {
	if f.direct {
		return unsafe.Add(p, f.offset)
	}
	field, err := reflect.NewAt(f.Owner.Go, p).Elem().FieldByIndexErr(f.path)
	if err != nil {
		return nil
	}
	return field.Addr().UnsafePointer()
}

// Fill sets a field or a property of what a handle points to, even one that scripts may only read. It reports false if
// there is no such member.
func (r *Registry) Fill(m *lua.Machine, handle any, key string, v lua.Value) (known bool, err error) {
	f := r.TypeFor(reflect.TypeOf(handle)).fields[key]
	switch {
	case f == nil:
		return false, nil
	case f.get != nil && f.set == nil:
		return true, errors.New("it is a property that has no setter")
	}
	if failure := m.Protect(false, func() {
		if f.get != nil {
			f.set(m, bt.Object(handle), v)
		} else {
			lua.Check(r.store(m.Keep(v), reflect.NewAt(f.Type, f.address(reflect.ValueOf(handle).UnsafePointer())).Elem()))
		}
	}); failure != nil {
		return true, errors.New(failure.Message)
	}
	return true, nil
}
