package gotype

import (
	"reflect"
	"time"
	"unsafe"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/lua"
	"github.com/btlua/btlua/luabridge/internal/lua/syntax"
)

// holder says what kind of memory a value is read from, which decides what a script may do with a list or a map there.
type holder uint8

const (
	writable holder = iota // a field or an item that the script may assign
	readOnly               // one that it may not
	loose                  // a result, or an entry of a map
)

var (
	valueType    = reflect.TypeFor[bt.Value]()
	durationType = reflect.TypeFor[time.Duration]()
)

// plainKind returns the kind as which package lua reads a type itself, or reflect.Invalid.
func plainKind(t reflect.Type) reflect.Kind {
	switch kind, narrow := t.Kind(), t.Size() == 4; {
	case t == durationType:
	case kind == reflect.Int && narrow:
		return reflect.Int32
	case kind == reflect.Int:
		return reflect.Int64
	case (kind == reflect.Uint || kind == reflect.Uintptr) && narrow:
		return reflect.Uint32
	case kind == reflect.Uint || kind == reflect.Uintptr:
		return reflect.Uint64
	case kind <= reflect.Float64 || kind == reflect.String || kind == reflect.Pointer:
		return kind
	}
	return reflect.Invalid
}

type loader = func(m *lua.Machine, p unsafe.Pointer, access syntax.Access) lua.Value

func (r *Registry) newLayout(t reflect.Type, in holder) *lua.Layout {
	l := &lua.Layout{Kind: plainKind(t), Size: t.Size(), Listed: t.Kind() == reflect.Slice || t.Kind() == reflect.Array}
	if l.Kind != reflect.Invalid {
		l.Word = lua.WordOf(t)
	}
	switch kind, form := t.Kind(), r.Forms[t]; {
	case form.Names != nil:
		enumLayout(l, form)
	case form.ID:
		idLayout(l, t)
	case r.Forms.Optional(t):
		r.optionalLayout(l, t, in)
	case l.Kind != reflect.Invalid:
	case t == valueType:
		l.Other = func(m *lua.Machine, p unsafe.Pointer, _ syntax.Access) lua.Value {
			return handOut(m, p, *(*lua.Value)(p))
		}
	case t == durationType:
		l.Other = func(_ *lua.Machine, p unsafe.Pointer, _ syntax.Access) lua.Value {
			return bt.Number(float64(*(*time.Duration)(p)) / float64(time.Second))
		}
	case (kind == reflect.Slice || kind == reflect.Map) && in != loose:
		l.Other = newCopier(t, lua.WordOf(reflect.PointerTo(t))).view(in)
	case kind == reflect.Struct || kind == reflect.Array || kind == reflect.Slice:
		l.Other, l.Copy = r.aggregate(t, in), r.storer(t, in)
		if l.Flat = l.Size > 0 && l.Size <= maxFlat && l.Size%4 == 0 && newCopier(t, 0).pointers == nil; l.Flat {
			l.Word = lua.WordOf(t)
		}
	default:
		l.Other = func(m *lua.Machine, p unsafe.Pointer, _ syntax.Access) lua.Value {
			v := handOut(m, p, r.Forms.ValueOf(reflect.NewAt(t, p).Elem().Interface()))
			if in == readOnly {
				return Seal(v)
			}
			return v
		}
	}
	return l
}

// view loads a slice or a map. One that may be kept has a header of its own, and no longer follows its field.
func (c *copier) view(in holder) loader {
	isMap := c.typ.Kind() == reflect.Map
	return func(m *lua.Machine, p unsafe.Pointer, access syntax.Access) lua.Value {
		v := c.word.Value(p)
		if access == syntax.Read && (!isMap || *(*unsafe.Pointer)(p) != nil) { // a first store makes a nil map in its field
			v = c.copy(m, p)
		}
		if in == readOnly {
			return wrap(m, sealedWord, v)
		}
		return v
	}
}

// aggregate loads a value that is copied unless it is only passed through.
func (r *Registry) aggregate(t reflect.Type, in holder) loader {
	c, handle := newCopier(t, lua.WordOf(t)), lua.WordOf(reflect.PointerTo(t))
	isArray, inline := t.Kind() == reflect.Array, isInline(t)
	return func(m *lua.Machine, p unsafe.Pointer, access syntax.Access) lua.Value {
		switch inPlace := access == syntax.Place || access == syntax.Subject && isArray; {
		case access == syntax.Place && in == writable && r.Isolated && m.Run.Agent() != nil && !withinActor(m, p):
			return wrap(m, placedWord, handle.Value(p))
		case inPlace && in == writable:
			return handle.Value(p)
		case access == syntax.Place && isArray:
			return wrap(m, sealedWord, handle.Value(p))
		case inline:
			return c.word.Value(*(*unsafe.Pointer)(p))
		case access == syntax.Borrow:
			return c.word.Value(p)
		}
		return c.copy(m, p)
	}
}

// copier copies the values of one type to the arena.
type copier struct {
	typ  reflect.Type
	word lua.Word
	size uintptr
	// pointers holds the offset of each pointer in such a value.
	pointers []uintptr
}

// A copy costs nothing up to freeCopy bytes, and then a unit for copiedPerUnit. One above maxScratch goes to the heap.
const (
	freeCopy      = 512
	copiedPerUnit = 128
	maxScratch    = 4096
	maxFlat       = 32
)

func newCopier(t reflect.Type, word lua.Word) *copier {
	c := &copier{typ: t, word: word, size: t.Size()}
	if c.size <= maxScratch {
		eachScalar(t, 0, func(kind reflect.Kind, offset, _ uintptr) {
			if kind == reflect.Pointer {
				c.pointers = append(c.pointers, offset)
			}
		})
	}
	return c
}

// eachScalar visits what a type is made of, in order. A word that the collector follows has the kind reflect.Pointer.
func eachScalar(t reflect.Type, offset uintptr, visit func(kind reflect.Kind, offset, size uintptr)) {
	const word = unsafe.Sizeof(uintptr(0))
	words := func(kinds ...reflect.Kind) {
		for i, kind := range kinds {
			visit(kind, offset+uintptr(i)*word, word)
		}
	}
	switch t.Kind() {
	case reflect.Struct:
		for f := range t.Fields() {
			eachScalar(f.Type, offset+f.Offset, visit)
		}
	case reflect.Array:
		for i := range uintptr(t.Len()) {
			eachScalar(t.Elem(), offset+i*t.Elem().Size(), visit)
		}
	case reflect.String:
		words(reflect.Pointer, reflect.Int)
	case reflect.Slice:
		words(reflect.Pointer, reflect.Int, reflect.Int)
	case reflect.Interface:
		words(reflect.Int, reflect.Pointer)
	case reflect.Pointer, reflect.Map, reflect.Func, reflect.Chan, reflect.UnsafePointer:
		words(reflect.Pointer)
	case reflect.Complex64, reflect.Complex128:
		visit(reflect.Float64, offset, t.Size()/2)
		visit(reflect.Float64, offset+t.Size()/2, t.Size()/2)
	default:
		visit(t.Kind(), offset, t.Size())
	}
}

func (c *copier) copy(m *lua.Machine, p unsafe.Pointer) lua.Value {
	if c.size > freeCopy {
		m.Charge(int(c.size / copiedPerUnit))
	}
	if c.size <= maxScratch {
		if room := m.Scratch(c.size); room != nil {
			for _, offset := range c.pointers {
				m.Hold(*(*unsafe.Pointer)(unsafe.Add(p, offset)))
			}
			move(room, p, c.size)
			return c.word.Value(room)
		}
	}
	m.Allocated += int(c.size) // it is not kept yet, so it is not refused
	return c.word.Value(c.onHeap(p))
}

// move copies bytes that hold no pointers, or whose pointers are kept alive otherwise.
func move(to, from unsafe.Pointer, size uintptr) {
	switch size {
	case 4:
		*(*[4]byte)(to) = *(*[4]byte)(from)
	case 8:
		*(*[8]byte)(to) = *(*[8]byte)(from)
	case 12:
		*(*[12]byte)(to) = *(*[12]byte)(from)
	case 24:
		*(*[24]byte)(to) = *(*[24]byte)(from)
	case 16:
		*(*[16]byte)(to) = *(*[16]byte)(from)
	default:
		copy(unsafe.Slice((*byte)(to), size), unsafe.Slice((*byte)(from), size))
	}
}

func (c *copier) onHeap(p unsafe.Pointer) unsafe.Pointer {
	if c.size <= maxStored && c.pointers == nil {
		room := unsafe.Pointer(unsafe.SliceData(make([]uint64, (c.size+7)/8)))
		move(room, p, c.size)
		return room
	}
	fresh := reflect.New(c.typ)
	fresh.Elem().Set(reflect.NewAt(c.typ, p).Elem())
	return fresh.UnsafePointer()
}

// part is a number or a boolean in a small struct or array, under the key that a table has for it.
type part struct {
	key    lua.Value
	name   *lua.Name
	layout *lua.Layout
	offset uintptr
}

// parts lists the fields of a struct or a vector, or the items of another array.
func (r *Registry) parts(t reflect.Type) (parts []part) {
	for _, f := range r.Forms.Fields(t) {
		parts = append(parts, part{name: new(lua.NameOf(f.Key)), layout: r.newLayout(f.Type, loose), offset: offsetOf(t, f.Index)})
	}
	if parts == nil && t.Kind() == reflect.Array && t.Elem().Size() > 0 {
		for i := range t.Len() {
			parts = append(parts, part{key: lua.Int(i + 1), layout: r.newLayout(t.Elem(), loose), offset: uintptr(i) * t.Elem().Size()})
		}
	}
	return parts
}

// maxStored is the size of the largest value that is stored by a short cut.
const maxStored = 128

// storer returns the short cut for storing a small struct or array that has no pointers: from a copy of one, or from a
// table that has a plain value for each of its parts and nothing else. It returns nil for any other type.
func (r *Registry) storer(t reflect.Type, in holder) func(*lua.Machine, unsafe.Pointer, lua.Value) bool {
	if t.Size() > maxStored || newCopier(t, 0).pointers != nil {
		return nil
	}
	parts, word, handle, size := r.parts(t), lua.WordOf(t), lua.WordOf(reflect.PointerTo(t)), t.Size()
	return func(m *lua.Machine, p unsafe.Pointer, v lua.Value) bool {
		from, ok := word.Data(v)
		if !ok && in == loose { // a receiver
			from, ok = handle.Data(v)
		}
		if ok {
			move(p, from, size)
			return true
		}
		table, ok := lua.AsTable(v)
		if !ok || table.Count() != len(parts) {
			return false
		}
		var room [maxStored / 8]uint64
		whole := hide(unsafe.Pointer(&room))
		for i := range parts {
			if part := &parts[i]; part.name != nil {
				v = table.Field(part.name)
			} else {
				v = table.Get(part.key)
			}
			if !parts[i].layout.Store(m, unsafe.Add(whole, parts[i].offset), v) {
				return false
			}
		}
		move(p, whole, size)
		return true
	}
}

// hide keeps what p points to on the stack, though p goes to functions that the Go compiler cannot see into.
// They must not keep it. Inlined, its result would pass for an integer, and go stale when the stack moves.
//
//go:nosplit
//go:noinline
func hide(p unsafe.Pointer) unsafe.Pointer { return asPointer(uintptr(p)) }

//go:nosplit
//go:nocheckptr
func asPointer(x uintptr) unsafe.Pointer { return *(*unsafe.Pointer)(unsafe.Pointer(&x)) }
