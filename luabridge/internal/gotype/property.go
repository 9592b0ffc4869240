package gotype

import (
	"reflect"
	"slices"
	"unsafe"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/lua"
	"github.com/btlua/btlua/luabridge/internal/lua/syntax"
)

// newProperty returns a field that functions read and write. Who may do so is decided as for any field.
func newProperty(owner *Type, name string, p Property, shared bool) *Field {
	accessor := func(fn any) *Method {
		return (&Method{
			Name: owner.Name + "." + name, Owner: owner, Func: reflect.ValueOf(fn), public: true, shared: true, accessor: true,
			part: partOf(owner, receiver(fn)),
		}).prepare(owner.registry)
	}
	getter := accessor(p.Get)
	f := &Field{Name: name, Type: getter.Func.Type().Out(0), Owner: owner, Optional: getter.Results == 2, readonly: !p.writable()}
	shared = shared || f.readonly && name == "id"
	f.Public, f.Writable = owner.Free || shared, !f.readonly && (!shared || !owner.registry.Isolated)
	if f.get = getter.quickly(); f.get == nil {
		seal := !f.Writable && (f.Type.Kind() == reflect.Slice || f.Type.Kind() == reflect.Map)
		f.get = func(m *lua.Machine, v lua.Value) lua.Value {
			if v = getter.call(m, []lua.Value{v}, getter.fn); f.Optional {
				if v = m.Results[0]; !m.Results[1].Truthy() {
					return lua.Value{}
				}
			}
			if seal && !v.IsNil() {
				return wrap(m, sealedWord, v)
			}
			return v
		}
	}
	if !f.readonly {
		setter := accessor(p.Set)
		f.set = func(m *lua.Machine, v, value lua.Value) { setter.call(m, []lua.Value{v, value}, setter.fn) }
	}
	return f
}

// quickly returns a short cut for a getter whose receiver and result are a register each, and nil for any other.
func (f *Method) quickly() func(*lua.Machine, lua.Value) lua.Value {
	s, owner, t := f.direct, f.Owner, f.Func.Type()
	if s == nil || f.part != nil || t.NumOut() != 1 || t.In(0).Kind() == reflect.Interface || lua.WordOf(t.In(0)) != owner.word ||
		!owner.pointer && !isInteger(owner.Go) || t.Out(0).Kind() > reflect.Float64 {
		return nil
	}
	_, code := lua.Parts(f.fn)
	call, result := *(*func(i) (uint64, x))(unsafe.Pointer(&code)), s.out[0].Layout
	size, isFloat := owner.Go.Size(), t.Out(0).Kind() >= reflect.Float32
	return func(m *lua.Machine, v lua.Value) lua.Value {
		_, data := lua.Parts(v)
		var out struct {
			whole uint64
			float x
		}
		if owner.pointer {
			out.whole, out.float = (*(*func(unsafe.Pointer) (uint64, x))(unsafe.Pointer(&call)))(data)
		} else {
			out.whole, out.float = call(i(readBits(data, size)))
		}
		switch {
		case result.Kind == reflect.Float64:
			return bt.Number(out.float)
		case isFloat:
			return result.Load(m, hide(unsafe.Pointer(&out.float)), syntax.Read)
		}
		return result.Load(m, hide(unsafe.Pointer(&out.whole)), syntax.Read)
	}
}

// readBits returns the integer of that size at p, without its sign.
func readBits(p unsafe.Pointer, size uintptr) uint64 {
	switch size {
	case 1:
		return uint64(*(*uint8)(p))
	case 2:
		return uint64(*(*uint16)(p))
	case 4:
		return uint64(*(*uint32)(p))
	}
	return *(*uint64)(p)
}

// member returns the short cut for a property that needs no check but whose actor the value is.
func (f *Field) member() *lua.Member {
	mine := func(m *lua.Machine, v lua.Value, verb string) {
		if !m.IsActor(v) {
			f.Owner.object(m, v).mustOwn(m, verb, f.Name)
		}
	}
	member := &lua.Member{Get: f.get, Copies: f.isAggregate()}
	if f.Writable {
		member.Set = f.set
	}
	if !f.Public {
		member.Get = func(m *lua.Machine, v lua.Value) lua.Value {
			mine(m, v, "read")
			return f.get(m, v)
		}
	}
	if !f.Owner.Free && f.Writable {
		member.Set = func(m *lua.Machine, v, value lua.Value) {
			mine(m, v, "set")
			f.set(m, v, value)
		}
	}
	return member
}

// isAggregate reports whether the field holds a value whose parts may be assigned.
func (f *Field) isAggregate() bool {
	kind := f.Type.Kind()
	return (kind == reflect.Struct || kind == reflect.Array) && f.Type != valueType && !f.Owner.registry.Forms[f.Type].ID
}

// within is the target of an assignment to a part of a property, as in actor.pos.x = 1. That gets the whole, changes
// a copy, and sets the whole.
type within struct {
	*Field
	owner lua.Value
	path  []lua.Value
}

// Describe implements lua.Object.
func (w within) Describe() string { return w.Owner.Name + "." + w.Name }

// Index implements lua.Object.
func (w within) Index(m *lua.Machine, key lua.Value) lua.Value {
	w.path = append(slices.Clip(w.path), m.Keep(key))
	return bt.Object(w)
}

// SetIndex implements lua.Object.
func (w within) SetIndex(m *lua.Machine, key, value lua.Value) {
	m.Charge(tableCost)
	whole := reflect.New(w.Type)
	if now := w.get(m, w.owner); now.IsNil() {
		lua.Raisef("assign the whole", "cannot set %v of %s, which is nil", key, w.Describe())
	} else {
		whole.Elem().Set(reflect.ValueOf(now.Object()))
	}
	part := bt.Object(placed{whole.Interface()})
	for _, step := range w.path {
		part = m.Index(m.At, part, step, syntax.Place)
	}
	m.SetIndex(m.At, part, key, value, nil)
	w.set(m, w.owner, bt.Object(whole.Interface()))
}
