package gotype

import (
	"math"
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
	if f.get = getter.quickGetter(); f.get == nil {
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
		f.set = accessor(p.Set).setter()
	}
	return f
}

// receiverBits returns where the one or two integer registers of a receiver come from, if a call needs no more care
// than to fill those: a handle has none, as it is its own. It reports false for any other method.
func (f *Method) receiverBits() (pieces []piece, ok bool) {
	t, owner := f.Func.Type(), f.Owner
	if f.direct == nil || f.part != nil || f.fails || t.In(0).Kind() == reflect.Interface || lua.WordOf(t.In(0)) != owner.word {
		return nil, false
	}
	if ok = true; !owner.pointer {
		eachScalar(owner.Go, 0, func(kind reflect.Kind, offset, size uintptr) {
			pieces, ok = append(pieces, piece{inValue: offset, size: size}), ok && kind <= reflect.Uintptr
		})
	}
	return pieces, ok && len(pieces) <= 2 && (owner.pointer || len(pieces) > 0) && inRegisters(t.In(0))
}

// scalar is a register of each kind.
type scalar struct {
	whole i
	float x
}

// of returns the one that holds a value of that kind.
func (s *scalar) of(isFloat bool) unsafe.Pointer {
	if isFloat {
		return hide(unsafe.Pointer(&s.float))
	}
	return hide(unsafe.Pointer(&s.whole))
}

// callPlainly passes a receiver and a scalar, of which the function takes the one that it has a parameter for, if any.
func callPlainly(fn, receiver lua.Value, pieces []piece, in scalar) (out scalar) {
	_, code := lua.Parts(fn)
	_, data := lua.Parts(receiver)
	if pieces == nil {
		return (*(*func(unsafe.Pointer, scalar) scalar)(unsafe.Pointer(&code)))(data, in)
	}
	first := i(readBits(unsafe.Add(data, pieces[0].inValue), pieces[0].size))
	if len(pieces) == 1 {
		return (*(*func(i, scalar) scalar)(unsafe.Pointer(&code)))(first, in)
	}
	return (*(*func(i, i, scalar) scalar)(unsafe.Pointer(&code)))(first, i(readBits(unsafe.Add(data, pieces[1].inValue), pieces[1].size)), in)
}

// quickGetter returns a short cut for a getter of a number or a boolean, or nil.
func (f *Method) quickGetter() func(*lua.Machine, lua.Value) lua.Value {
	pieces, ok := f.receiverBits()
	kind := f.Func.Type().Out(0).Kind()
	if !ok || f.Results != 1 || kind > reflect.Float64 {
		return nil
	}
	result := f.direct.out[0].Layout
	return func(m *lua.Machine, v lua.Value) lua.Value {
		out := callPlainly(f.fn, v, pieces, scalar{})
		switch result.Kind {
		case reflect.Float64:
			return bt.Number(out.float)
		case reflect.Float32:
			return bt.Number(float64(math.Float32frombits(uint32(math.Float64bits(out.float)))))
		default:
			return result.Load(m, out.of(false), syntax.Read)
		}
	}
}

// setter returns the method as a property's, with a short cut for a number or a boolean.
func (f *Method) setter() func(m *lua.Machine, v, value lua.Value) {
	pieces, quick := f.receiverBits()
	kind := f.param(1).Kind()
	quick = quick && f.Results == 0 && kind <= reflect.Float64
	return func(m *lua.Machine, v, value lua.Value) {
		var in scalar
		if quick && f.direct.in[1].Store(m, in.of(kind >= reflect.Float32), value) {
			callPlainly(f.fn, v, pieces, in)
		} else {
			f.call(m, []lua.Value{v, value}, f.fn)
		}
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
