package special

import (
	"reflect"
	"sync/atomic"
	"unsafe"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/proxy"
)

// maxTypes is how many types one member remembers.
const maxTypes = 8

// member is a name at one site, with what it has meant on the Go types met there. Workers share it.
type member struct {
	*site
	name string
	// own says that the object is the agent's own actor.
	own   bool
	cache atomic.Pointer[access]
}

// access is how to reach a member of one type. It never changes.
type access struct {
	typ uintptr
	// fieldOf is typ if the member is a field at offset that anyone may read, and floatOf if that is a float64.
	fieldOf, floatOf, offset uintptr
	cell                     *proxy.Cell
	// field and method are nil unless that is a plain case.
	field  *proxy.Field
	method *proxy.Method
	// A placeable field is a struct that an assignment may write through, and a guarded member is only for its owner.
	writable, placeable, guarded bool
	// exists says that the type has the member at all.
	exists bool
	// surcharge is for reading the field, which is then never a fieldOf.
	surcharge int
	next      *access
}

// noType is neither a type's word, nor the bits of nil or of a boolean.
const noType = 2

var unmet = &access{typ: noType, fieldOf: noType, floatOf: noType}

func newMember(s *site, name string, own bool) *member {
	m := &member{site: s, name: name, own: own}
	m.cache.Store(unmet)
	return m
}

// float reads the member of v, if it is a float64 and v is of this type.
func (a *access) float(v bt.Value) (float64, bool) {
	if p, ok := v.Data(a.floatOf); ok {
		return *(*float64)(unsafe.Add(p, a.offset)), true
	}
	return 0, false
}

func (a *access) actorFloat(f *Frame) (float64, bool) {
	if w := proxy.Split(f.Run.Actor()); w.Type == a.floatOf {
		return *(*float64)(unsafe.Add(w.Data, a.offset)), true
	}
	return 0, false
}

func (a *access) address(x any) unsafe.Pointer { return unsafe.Add(proxy.Split(x).Data, a.offset) }

func (a *access) allows(f *Frame, x any) bool {
	return !a.guarded || f.Machine.Within(f.Run.Actor(), proxy.Split(x).Data)
}

// on returns the access for the type of x.
func (m *member) on(f *Frame, x any) *access {
	if a := m.cache.Load(); a.typ == proxy.Split(x).Type {
		return a
	}
	return m.search(f, x)
}

func (m *member) search(f *Frame, x any) *access {
	switch x.(type) {
	case nil, *proxy.Record, proxy.Table:
		return unmet
	}
	head, known := m.cache.Load(), 0
	for a := head; a != unmet; a = a.next {
		if known++; a.typ == proxy.Split(x).Type {
			return a
		}
	}
	t := f.Machine.TypeOf(x)
	field, method := t.Field(m.name), t.Method(m.name)
	a := &access{typ: t.Word, fieldOf: noType, floatOf: noType, exists: field != nil || method != nil, next: head}
	if field != nil && field.Direct {
		a.field, a.offset, a.writable, a.guarded = field, field.Offset, field.Writable, !field.Public && !m.own
		a.placeable = a.writable && field.Type.Kind() == reflect.Struct && field.Type != reflect.TypeFor[bt.Value]()
		if a.cell, a.surcharge = field.Cell, field.Surcharge(); !a.guarded && a.surcharge == 0 {
			a.fieldOf = t.Word
		}
		if field.Type.Kind() == reflect.Float64 && !a.guarded {
			a.floatOf = t.Word
		}
	}
	if method != nil && method.Thunk != nil {
		a.method, a.guarded = method, !method.Public && !m.own
	}
	if known < maxTypes {
		m.cache.Store(a)
	}
	return a
}

func (m *member) get(f *Frame, object bt.Value) bt.Value {
	x := object.Object()
	a := m.cache.Load()
	if a.typ != proxy.Split(x).Type {
		switch x := x.(type) {
		case *proxy.Record:
			if x.Spilled() == nil {
				return x.Field(m.name)
			}
			return f.entry(m.site, object, x.Spilled(), x.Spilled().RawGetString(m.name), bt.String(m.name))
		case proxy.Table:
			return f.entry(m.site, object, x.Lua, x.Lua.RawGetString(m.name), bt.String(m.name))
		}
		a = m.search(f, x)
	}
	if a.field != nil && a.allows(f, x) {
		f.charge(m.site, a.surcharge)
		return f.arena.Load(a.field.Cell, a.address(x))
	}
	return f.index(m.site, object, bt.String(m.name))
}

func (m *member) set(f *Frame, object, v bt.Value) {
	x := object.Object()
	if record, ok := x.(*proxy.Record); ok && record.SetField(m.name, f.keep(v)) {
		return
	}
	if a := m.on(f, x); a.writable && a.allows(f, x) && a.store(a.address(x), v) {
		return
	}
	f.setIndex(m.site, object, bt.String(m.name), v)
}

// store writes a field, unless the value does not fit, or may be of any size, which the VM must charge for.
func (a *access) store(p unsafe.Pointer, v bt.Value) bool {
	if n, ok := v.Number(); ok && a.floatOf != noType {
		*(*float64)(p) = n
		return true
	}
	_, isRecord := v.Object().(*proxy.Record)
	plain := v.Object() == nil || a.field.Type.Kind() == reflect.Pointer ||
		a.placeable && (isRecord || reflect.TypeOf(v.Object()) == a.field.Type)
	return plain && a.field.Store(p, v) == nil
}

// nested is base.outer.inner, which needs no copy of a struct if inner is a float64 inside it.
type nested struct {
	outer, inner *member
	cache        atomic.Pointer[access]
}

func (n *nested) get(f *Frame, base bt.Value) bt.Value {
	whole := n.cache.Load()
	if x, ok := whole.float(base); ok {
		return bt.Number(x)
	}
	middle := n.outer.get(f, base)
	v := n.inner.get(f, middle)
	if whole == unmet {
		outer, inner := n.outer.on(f, base.Object()), n.inner.on(f, middle.Object())
		whole = &access{typ: noType, floatOf: noType}
		if outer.field != nil && inner.floatOf != noType && outer.field.Type == reflect.TypeOf(middle.Object()) &&
			outer.field.Type.Kind() == reflect.Struct {
			whole.floatOf, whole.offset = outer.typ, outer.offset+inner.offset
		}
		n.cache.Store(whole)
	}
	return v
}
