package lua

import (
	"math"
	"reflect"
	"unsafe"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/lua/syntax"
)

// Layout reads and writes one Go type in memory.
type Layout struct {
	// Kind is that of a plain number, a boolean, a string or a handle, and otherwise reflect.Invalid.
	Kind reflect.Kind
	Word Word
	Size uintptr
	// Flat says that it is a small struct or array of numbers, whose size is a multiple of four.
	Flat bool
	// Listed says that it is a slice or an array.
	Listed bool
	// Other reads any other type. Copy, if set, stores a value that needs no conversion or charge, or reports false.
	Other func(m *Machine, p unsafe.Pointer, access syntax.Access) Value
	Copy  func(m *Machine, p unsafe.Pointer, v Value) bool
}

// LoadScalar reads a number, a boolean or a string.
func LoadScalar(p unsafe.Pointer, kind reflect.Kind) Value {
	return func() Value {
		if kind == reflect.Float64 {
			return bt.Number(*(*float64)(p))
		}
		if kind == reflect.Float32 {
			return bt.Number(float64(*(*float32)(p)))
		}
		switch kind {
		case reflect.Int8:
			return bt.Number(float64(*(*int8)(p)))
		case reflect.Int16:
			return bt.Number(float64(*(*int16)(p)))
		case reflect.Int32:
			return bt.Number(float64(*(*int32)(p)))
		case reflect.Int64:
			return bt.Int(*(*int64)(p))
		case reflect.Uint8:
			return bt.Number(float64(*(*uint8)(p)))
		case reflect.Uint16:
			return bt.Number(float64(*(*uint16)(p)))
		case reflect.Uint32:
			return bt.Number(float64(*(*uint32)(p)))
		case reflect.Uint64:
			return bt.Uint(*(*uint64)(p))
		case reflect.Bool:
			return bt.Bool(*(*bool)(p))
		default:
			return bt.String(*(*string)(p))
		}
	}()
}

// Load reads the value at p.
func (l *Layout) Load(m *Machine, p unsafe.Pointer, access syntax.Access) Value {
	return Inline(func() Value {
		if l.Kind != reflect.Pointer {
			return l.load(m, p, access)
		} else if target := *(*unsafe.Pointer)(p); target != nil {
			return l.Word.Value(target)
		}
		return Value{}
	})
}

func (l *Layout) load(m *Machine, p unsafe.Pointer, access syntax.Access) Value {
	if l.Kind != reflect.Invalid {
		return LoadScalar(p, l.Kind)
	}
	if l.Flat && access == syntax.Borrow {
		return l.Word.Value(p)
	} else if l.Flat && access == syntax.Read {
		if room := m.Scratch(l.Size); room != nil {
			for i := uintptr(8); i <= l.Size; i += 8 {
				*(*[8]byte)(unsafe.Add(room, i-8)) = *(*[8]byte)(unsafe.Add(p, i-8))
			}
			if last := l.Size - 4; l.Size%8 != 0 {
				*(*[4]byte)(unsafe.Add(room, last)) = *(*[4]byte)(unsafe.Add(p, last))
			}
			return l.Word.Value(room)
		}
	}
	return l.Other(m, p, access)
}

// Store writes a value that plainly fits, and reports whether it did. It is a short cut for bt.Value.Decode.
func (l *Layout) Store(m *Machine, p unsafe.Pointer, v Value) bool {
	f, isNumber := v.Number()
	if !isNumber {
		return l.storeOther(m, p, v)
	}
	switch l.Kind {
	case reflect.Float64:
		*(*float64)(p) = f
		return true
	case reflect.Float32:
		if math.Abs(f) > math.MaxFloat32 {
			return false
		}
		*(*float32)(p) = float32(f)
		return true
	case reflect.Int8:
		return storeWhole[int8](p, f)
	case reflect.Int16:
		return storeWhole[int16](p, f)
	case reflect.Int32:
		return storeWhole[int32](p, f)
	case reflect.Int64:
		return storeWhole[int64](p, f)
	case reflect.Uint8:
		return storeWhole[uint8](p, f)
	case reflect.Uint16:
		return storeWhole[uint16](p, f)
	case reflect.Uint32:
		return storeWhole[uint32](p, f)
	case reflect.Uint64:
		return f >= 0 && storeWhole[int64](p, f)
	default:
		return l.Copy != nil && l.Copy(m, p, v)
	}
}

func storeWhole[T int8 | int16 | int32 | int64 | uint8 | uint16 | uint32](p unsafe.Pointer, f float64) bool {
	i := int64(f)
	if float64(T(i)) != f || uint64(i+1<<53) > 1<<54 {
		return false
	}
	*(*T)(p) = T(i)
	return true
}

func (l *Layout) storeOther(m *Machine, p unsafe.Pointer, v Value) (ok bool) {
	switch l.Kind {
	case reflect.Bool:
		b, isBool := v.Bool()
		if ok = isBool; ok {
			*(*bool)(p) = b
		}
	case reflect.String:
		s, isString := v.Text()
		if ok = isString; ok {
			*(*string)(p) = s
		}
	case reflect.Pointer:
		target, isHandle := l.Word.Data(m.Keep(v))
		if ok = isHandle || v.IsNil(); ok {
			*(*unsafe.Pointer)(p) = target
		}
	case reflect.Int64, reflect.Uint64:
		negative, bits, isID := ID(v)
		if ok = isID && (l.Kind == reflect.Int64 && negative == (int64(bits) < 0) || l.Kind == reflect.Uint64 && !negative); ok {
			*(*uint64)(p) = bits
		}
	default:
		ok = l.Copy != nil && l.Copy(m, p, v)
	}
	return ok
}

// List is a Go slice or array.
type List struct {
	Item *Layout
	// At is the address of the array, whose length is Length, or with a negative Length, that of the slice's header.
	At     unsafe.Pointer
	Length int
	// Open says that its items may be assigned with no check.
	Open bool
}

// allows reports whether an item may be loaded with no check of the list. What a handle points to is not the list's.
func (l List) allows(access syntax.Access) bool {
	return access != syntax.Place || l.Open || l.Item.Kind == reflect.Pointer
}

func (l List) at(p unsafe.Pointer) List { return List{l.Item, p, l.Length, l.Open} }

// Slice is the header of a Go slice.
type Slice struct {
	Data     unsafe.Pointer
	Len, Cap int
}

// Len returns the number of items.
func (l List) Len() int {
	if l.Length < 0 {
		return (*Slice)(l.At).Len
	}
	return l.Length
}

// Address returns where the item at a Go index is.
func (l List) Address(i int) unsafe.Pointer {
	first := l.At
	if l.Length < 0 {
		first = (*Slice)(first).Data
	}
	return unsafe.Add(first, uintptr(i)*l.Item.Size)
}

// ListOf returns the Go slice or array that v holds, and whether it holds one.
func (m *Machine) ListOf(v Value) (List, bool) {
	if v.Identical(m.listed) {
		return m.list, m.list.Item != nil
	} else if v.Object() == nil {
		return List{}, false
	}
	known, inner := m.known(v), v
	class, list := known.class, &known.list
	if known.wraps {
		inner = bt.Object(*(*any)(split(v).ptr))
		if known = m.known(inner); known.wrapper != Word(split(v).bits) {
			known.wrapper, known.wrapped = Word(split(v).bits), List{}
		}
		list = &known.wrapped
	}
	if list.Item != nil {
		m.listed, m.list = v, list.at(split(inner).ptr)
		return m.list, true
	} else if class == nil {
		return List{}, false
	}
	found, ok := class.List(m, v)
	if ok && found.At == split(inner).ptr && class.Metamethod(v, &events.len).IsNil() && known.word == Word(split(inner).bits) {
		*list = found.at(nil)
	}
	return found, ok
}

// Find returns where the item under a key is, or nil.
func (l List) Find(key Value) unsafe.Pointer {
	return Inline(func() unsafe.Pointer {
		f, isNumber := key.Number()
		if i := int(f); isNumber && uint(i-1) < uint(l.Len()) && float64(i) == f {
			return l.Address(i - 1)
		}
		return nil
	})
}

// Fixed returns the list with the items that it has now, whatever becomes of the slice.
func (l List) Fixed() List { return List{l.Item, l.Address(0), l.Len(), l.Open} }

// Registers holds the arguments of a call of a Go function, and then its results.
type Registers struct {
	Ints   [8]uintptr
	Floats [8]float64
	Stack  [8]uint64
	// Held has the results that are pointers again, where the collector sees them.
	Held [8]unsafe.Pointer
}

// Scalars calls a Go method, on a value of its type, with as many of the arguments as it takes. If any does not
// plainly fit, it does nothing, and returns [Proceed].
type Scalars func(m *Machine, self, a, b, c Value) Value

// Bits returns a float64, or a handle that may be kept as it is, as a register holds it.
func (m *Machine) Bits(l *Layout, v Value) (uint64, bool) {
	w := split(v)
	if _, isNumber := v.Number(); isNumber {
		return w.bits, l.Kind == reflect.Float64
	}
	return uint64(uintptr(w.ptr)), l.Kind == reflect.Pointer && Word(w.bits) == l.Word && !m.InArena(w.ptr)
}

// OtherBits is Bits for the other numbers, and booleans.
func (m *Machine) OtherBits(l *Layout, v Value) (uint64, bool) {
	room := unsafe.Pointer(&m.Registers.Stack)
	if l.Kind == reflect.Pointer || !l.Store(m, room, v) {
		return 0, false
	} else if l.Size == 8 {
		return *(*uint64)(room), true
	} else if l.Size == 4 {
		return uint64(*(*uint32)(room)), true
	}
	return uint64(*(*uint16)(room)), true
}
