package lua

import (
	"reflect"
	"sync/atomic"
	"unsafe"

	"github.com/btlua/btlua/luabridge/internal/lua/syntax"
)

// Field is a name at one place in compiled code, with what it has meant on the values met there. Its methods are short
// cuts for [Machine.Index] and [Machine.SetIndex]. Workers share it.
type Field struct {
	// member lists the Go types, and class the shapes of tables that lacked the name.
	member atomic.Pointer[memberOf]
	class  atomic.Pointer[lacking]
	Name
	Access syntax.Access
	// Own says that the object is always the agent's own actor.
	Own bool
	Site
}

// memberOf is a member of one Go type. It never changes.
type memberOf struct {
	// field is word if the member is a field that needs no check, and so is scalar if that is a number, a boolean or a
	// string, of that kind.
	word, field, scalar Word
	// part is word for such a field that is a handle, or a small struct that is only passed through.
	part Word
	kind reflect.Kind
	// short is word if the member is a method that has Scalars.
	short   Word
	scalars Scalars
	arity   int
	Member
	// list has all but the address of a field that is a plain list, and needs no check.
	list List
	next *memberOf
}

// lacking is what a name means on tables of a shape that does not have it, with a frozen metatable or none.
type lacking struct {
	shape *Shape
	meta  *Table
	// value is what they inherit, and with is the shape that a store gives them.
	value Value
	with  *Shape
	next  *lacking
	count int
}

// maxCases is how many types, or classes, one Field remembers.
const maxCases = 8

var (
	noMember = &memberOf{word: NoWord, field: NoWord, scalar: NoWord, part: NoWord, short: NoWord}
	noClass  = &lacking{}
)

// NewField returns a field that has met nothing.
func NewField(site Site, name Name, access syntax.Access) *Field {
	f := &Field{Name: name, Access: access, Site: site}
	f.member.Store(noMember)
	f.class.Store(noClass)
	return f
}

// Number returns the field of v, and whether that is a number in the Go type that was last met.
func (f *Field) Number(v Value) (x float64, ok bool) {
	Do(func() {
		if known := f.member.Load(); known.scalar.holds(v) {
			if p := unsafe.Add(split(v).ptr, known.Offset); known.kind == reflect.Float64 {
				x, ok = *(*float64)(p), true
			} else {
				x, ok = LoadScalar(p, known.kind).Number()
			}
		}
	})
	return x, ok
}

// Scalars returns the short cut for a call of v's method, if v is of the Go type that was last met and has one; or nil.
func (f *Field) Scalars(v Value, arguments int) Scalars {
	if known := f.member.Load(); known.short.holds(v) && known.arity == arguments {
		return known.scalars
	}
	return nil
}

// List returns the field of v, if that is a list in the Go type that was last met. If not, the list has no Item.
func (f *Field) List(v Value) List {
	return Inline(func() List {
		known := f.member.Load()
		if p, ok := known.field.Data(v); ok {
			return known.list.at(unsafe.Add(p, known.Offset))
		}
		return List{}
	})
}

// Method is Get for a name that is most likely a method of the class or the Go type that was last met.
func (f *Field) Method(m *Machine, object Value) Value {
	return func() Value {
		if t, ok := AsTable(object); ok {
			if known := f.class.Load(); known.shape == t.shape && known.meta == t.meta {
				return known.value
			}
		} else if known := f.member.Load(); !known.Method.IsNil() {
			if _, ok := known.word.Data(object); ok {
				return known.Method
			}
		}
		return f.get(m, object)
	}()
}

// Get evaluates object.name.
func (f *Field) Get(m *Machine, object Value) Value {
	return func() Value {
		if _, isNumber := object.Number(); !isNumber {
			word, p := Parts(object)
			if word == tableWord {
				t := (*Table)(p)
				if b := t.shape.bucket(f.id) ^ f.id; b <= 0xff {
					if v := *t.field(b & slotMask); !v.IsNil() {
						return v
					}
				}
			} else if known := f.member.Load(); word == known.scalar {
				return LoadScalar(unsafe.Add(p, known.Offset), known.kind)
			} else if word == known.part {
				if p = unsafe.Add(p, known.Offset); known.kind == reflect.Pointer {
					p = *(*unsafe.Pointer)(p)
				}
				if p != nil {
					return known.Layout.Word.Value(p)
				}
			}
		}
		return f.get(m, object)
	}()
}

func (f *Field) get(m *Machine, object Value) Value {
	if t, ok := AsTable(object); ok {
		if v := t.Peek(f.id); !v.IsNil() || t.meta == nil && t.shape.bucket(f.id)&crowded == 0 {
			return v
		} else if t.shape == hashShape && !t.Intercepted() {
			if i := t.more.hash.findText(f.Key, f.hash); i >= 0 && !t.more.hash.entries[i].value.IsNil() {
				return t.more.hash.entries[i].value
			}
			return f.inherited(m, t)
		}
		for known := f.class.Load(); known != noClass; known = known.next {
			if known.shape == t.shape && known.meta == t.meta {
				return known.value
			}
		}
		if t.Intercepted() {
			return m.Index(&f.Site, object, f.Key, f.Access)
		} else if v := t.Field(&f.Name); !v.IsNil() {
			return v
		}
		return f.inherited(m, t)
	}
	known := f.member.Load()
	if p, ok := known.field.Data(object); ok {
		if known.Layout.Kind == reflect.Invalid {
			m.At = &f.Site
		}
		return known.Layout.Load(m, unsafe.Add(p, known.Offset), f.Access)
	}
	if _, ok := known.word.Data(object); !ok {
		known = f.memberFor(m, object)
	}
	switch m.At = &f.Site; {
	case !known.Method.IsNil():
		return known.Method
	case known.Fields != nil:
		if t := known.Fields(m, false); t != nil {
			return t.Field(&f.Name)
		}
		return Value{}
	case known.Get != nil:
		return known.Get(m, object)
	case known.Layout != nil && f.reaches(m, known, object) && (f.Access != syntax.Place || known.Writable):
		return known.Layout.Load(m, unsafe.Add(split(object).ptr, known.Offset), f.Access)
	}
	return m.Index(&f.Site, object, f.Key, f.Access)
}

func (f *Field) reaches(m *Machine, known *memberOf, object Value) bool {
	return !known.Guarded || f.Own || m.IsActor(object)
}

// inherited evaluates the name on a table that lacks it.
func (f *Field) inherited(m *Machine, t *Table) Value {
	if t.meta == nil {
		return Value{}
	}
	head := f.class.Load()
	shape := t.shape
	if shape == hashShape || shape.slot(f.id) >= 0 { // such tables must be searched each time
		for known := head; known != noClass; known = known.next {
			if known.meta == t.meta {
				return known.value
			}
		}
		shape = nil
	}
	if class := TableOf(t.Inherited()); class != nil && t.meta.Frozen() {
		if v, fixed := class.LookUp(f.Key); fixed {
			if head.count < maxCases {
				f.class.Store(&lacking{shape: shape, meta: t.meta, value: v, next: head, count: head.count + 1})
			}
			return v
		}
	}
	return m.Index(&f.Site, t.Value(), f.Key, f.Access)
}

func (f *Field) memberFor(m *Machine, object Value) *memberOf {
	head, count := f.member.Load(), 0
	for known := head; known != noMember; known = known.next {
		if _, ok := known.word.Data(object); ok {
			return known
		}
		count++
	}
	class := m.classOf(object)
	if class == nil || count == maxCases {
		return noMember
	}
	known := &memberOf{word: Word(split(object).bits), field: NoWord, scalar: NoWord, part: NoWord, short: NoWord, next: head}
	if member := class.Member(f.String()); member != nil && (!member.Copies || f.Access != syntax.Place) {
		known.Member = *member
	}
	if l := known.Layout; l != nil && (!known.Guarded || f.Own) && (f.Access != syntax.Place || known.Writable) {
		if known.field = known.word; l.Kind != reflect.Pointer && l.Kind != reflect.Invalid {
			known.scalar, known.kind = known.word, l.Kind
		} else if l.Kind == reflect.Pointer || l.Flat && f.Access == syntax.Borrow {
			known.part, known.kind = known.word, l.Kind
		}
	}
	if fn := FunctionOf(known.Method); fn != nil && fn.Scalars != nil && fn.Receiver == known.word {
		known.short, known.scalars, known.arity = known.word, fn.Scalars, fn.Arity
	}
	if known.field == known.word && known.Layout.Listed {
		at, access := unsafe.Add(split(object).ptr, known.Offset), syntax.Borrow
		if f.Access == syntax.Place {
			access = syntax.Place
		}
		view := known.Layout.Load(m, at, access)
		list, ok := m.ListOf(view)
		if ok && list.At == at && list.allows(access) && m.handler(view, &events.len).IsNil() {
			known.list = list.at(nil)
		}
	}
	f.member.Store(known)
	return known
}

// Set performs object.name = value.
func (f *Field) Set(m *Machine, object, value Value) {
	func() {
		t, ok := AsTable(object)
		if !ok {
			f.setMember(m, object, value)
			return
		}
		if b := t.shape.bucket(f.id) ^ f.id; b <= 0xff && !t.guarded() {
			if held := t.field(b & slotMask); t.meta == nil || !held.IsNil() {
				*held = m.keepIn(t, value)
				return
			}
		}
		f.setOther(m, t, value)
	}()
}

func (f *Field) setMember(m *Machine, object, value Value) {
	known := f.member.Load()
	p, ok := known.word.Data(object)
	if !ok {
		known = f.memberFor(m, object)
	}
	if known.Writable && f.reaches(m, known, object) && known.Layout.Store(m, unsafe.Add(p, known.Offset), value) {
		return
	}
	switch m.At = &f.Site; {
	case known.Fields != nil:
		f.Set(m, known.Fields(m, true).Value(), value)
	case known.Set != nil:
		known.Set(m, object, value)
	default:
		m.SetIndex(&f.Site, object, f.Key, value, &f.Name)
	}
}

func (f *Field) setOther(m *Machine, t *Table, value Value) {
	head := f.class.Load()
	if t.guarded() || value.IsNil() {
		m.SetIndex(&f.Site, t.Value(), f.Key, value, &f.Name)
		return
	}
	if t.shape == hashShape {
		if i := t.more.hash.findText(f.Key, f.hash); i >= 0 && !t.more.hash.entries[i].value.IsNil() {
			t.more.hash.entries[i].value = m.keepIn(t, value)
			return
		}
	}
	for known := head; known != noClass; known = known.next {
		if known.shape == t.shape && known.meta == t.meta {
			m.At = &f.Site
			m.payForKey()
			t.addField(f.Name, known.with, m.keepIn(t, value))
			return
		}
	}
	shape, plain := t.shape, t.meta == nil || t.meta.Frozen() && t.meta.Field(&events.newindex).IsNil()
	m.SetIndex(&f.Site, t.Value(), f.Key, value, &f.Name)
	if plain && t.shape != shape && t.shape != hashShape && head.count < maxCases {
		f.class.Store(&lacking{shape: shape, meta: t.meta, with: t.shape, next: head, count: head.count + 1})
	}
}
