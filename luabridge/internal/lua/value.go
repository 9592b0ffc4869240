package lua

import (
	"math"
	"reflect"
	"strconv"
	"unique"
	"unsafe"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/lua/syntax"
)

// Value is any Lua value.
type Value = bt.Value

// words is the inside of a Value. For an object, it is the two words of an interface.
type words struct {
	ptr  unsafe.Pointer
	bits uint64
}

func split(v Value) words   { return *(*words)(unsafe.Pointer(&v)) }
func (w words) join() Value { return *(*Value)(unsafe.Pointer(&w)) }

// Word identifies a Go type. It is the first word of an interface that holds one.
type Word uint64

// NoWord is the Word of no value.
const NoWord Word = 2

// WordOf returns the word of a type that is not an interface.
func WordOf(t reflect.Type) Word { return Word(split(bt.Object(reflect.Zero(t).Interface())).bits) }

func wordFor[T any]() Word { return WordOf(reflect.TypeFor[T]()) }

// Value returns the value of this type whose interface has p as its second word.
func (w Word) Value(p unsafe.Pointer) Value { return words{p, uint64(w)}.join() }

// Data returns the second word of v's interface, and whether v is of this type.
func (w Word) Data(v Value) (unsafe.Pointer, bool) {
	parts := split(v)
	if _, number := v.Number(); number {
		parts.bits = 0
	}
	return parts.ptr, parts.bits == uint64(w)
}

func (w Word) holds(v Value) bool {
	_, ok := w.Data(v)
	return ok
}

// Parts returns the two words of an object.
func Parts(v Value) (Word, unsafe.Pointer) { return Word(split(v).bits), split(v).ptr }

var (
	tableWord    = wordFor[*Table]()
	functionWord = wordFor[*Function]()
	boxWord      = wordFor[*Box]()
)

// Address tells objects apart, including those that Go cannot compare.
func Address(v Value) unsafe.Pointer { return split(v).ptr }

// AsTable returns the table that v holds, and whether it holds one.
//
//go:nocheckptr
func AsTable(v Value) (*Table, bool) {
	p, ok := tableWord.Data(v)
	return (*Table)(p), ok
}

// AsFunction returns the function that v holds, and whether it holds one.
//
//go:nocheckptr
func AsFunction(v Value) (*Function, bool) {
	p, ok := functionWord.Data(v)
	return (*Function)(p), ok
}

// TableOf returns the table that v holds, or nil.
func TableOf(v Value) *Table {
	t, _ := v.Object().(*Table)
	return t
}

// FunctionOf returns the function that v holds, or nil.
func FunctionOf(v Value) *Function {
	fn, _ := v.Object().(*Function)
	return fn
}

// Signal is what code gives in place of a value, to say how it ended. No script ever sees one.
type Signal uint8

// The signals.
const (
	// Several is the result of a call that did not give exactly one value. They are in [Machine.Results].
	Several Signal = iota
	// Paused is that of a call in which the task has paused.
	Paused
	// Proceed and Break end a statement that did not return, and one that broke out of its loop.
	Proceed
	Break
	tailCall
	signalCount
)

// signals are only ever used for their addresses.
var signals [signalCount]byte

// Value returns the signal as a value.
func (s Signal) Value() Value { return words{ptr: unsafe.Pointer(&signals[s])}.join() }

// Is reports whether v is this signal.
func (s Signal) Is(v Value) bool { return split(v).ptr == unsafe.Pointer(&signals[s]) }

// IsSignal reports whether v is any signal.
func IsSignal(v Value) bool {
	return uintptr(split(v).ptr)-uintptr(unsafe.Pointer(&signals)) < unsafe.Sizeof(signals)
}

// Type returns what Lua's type function gives.
func Type(v Value) string {
	return func() string {
		switch word, _ := Parts(v); {
		case split(v).ptr == split(bt.Number(0)).ptr:
			return typeNames.number.Value()
		case word == tableWord:
			return typeNames.table.Value()
		case word == functionWord:
			return typeNames.function.Value()
		case v.IsNil():
			return typeNames.none.Value()
		case word <= 1:
			return typeNames.boolean.Value()
		}
		if _, ok := v.Text(); ok {
			return typeNames.text.Value()
		}
		return typeNames.other.Value()
	}()
}

// typeNames share their bytes with the constants that scripts compare them with.
var typeNames = struct{ number, table, function, none, boolean, text, other unique.Handle[string] }{
	unique.Make("number"), unique.Make("table"), unique.Make("function"), unique.Make("nil"), unique.Make("boolean"),
	unique.Make("string"), unique.Make("userdata"),
}

// Kind names the type of v, with its article.
func Kind(v Value) string {
	if v.IsNil() {
		return "nil"
	}
	return "a " + Type(v)
}

// Integer returns v if it is a whole number that fits an int on every architecture.
func Integer(v Value) (int, bool) {
	f, ok := v.Number()
	i := int32(f)
	return int(i), ok && float64(i) == f
}

// Ordinal returns v if it is a whole number, and otherwise 0, which is no place in a list.
func Ordinal(v Value) int {
	f, isNumber := v.Number()
	if i := int(f); isNumber && float64(i) == f {
		return i
	}
	return 0
}

// Renumber changes a value that is a number, which spares the collector a look at it.
func Renumber(v *Value, f float64) { (*words)(unsafe.Pointer(v)).bits = math.Float64bits(f) }

// Int returns i as a number.
func Int(i int) Value { return bt.Number(float64(i)) }

// ID returns the sign and the bits of an integer that a number would round, and whether v is one.
func ID(v Value) (negative bool, bits uint64, ok bool) {
	if _, number := v.Number(); number || v.Object() != nil {
		return false, 0, false
	}
	if _, text := v.Text(); text {
		return false, 0, false
	}
	bits = split(v).bits
	return int64(bits) < 0 && v.Identical(bt.Int(int64(bits))), bits, bits > 1
}

// AppendNumber writes f as Lua 5.1 does, with "%.14g".
func AppendNumber(b []byte, f float64) []byte {
	switch {
	case math.Abs(f) < 1e14 && f == float64(int64(f)) && (f != 0 || !math.Signbit(f)):
		return strconv.AppendInt(b, int64(f), 10)
	case math.IsNaN(f):
		return append(b, "nan"...)
	case math.IsInf(f, 1):
		return append(b, "inf"...)
	case math.IsInf(f, -1):
		return append(b, "-inf"...)
	}
	return strconv.AppendFloat(b, f, 'g', 14, 64)
}

// IsText reports whether `..` accepts v: whether it is a string, a number or an id.
func IsText(v Value) bool {
	_, isNumber := v.Number()
	return isNumber || split(v).bits > 1 && v.Object() == nil
}

// AsText converts what `..` accepts.
func AsText(v Value) (string, bool) {
	if s, ok := v.Text(); ok || !IsText(v) {
		return s, ok
	}
	if f, ok := v.Number(); ok {
		var buffer [24]byte
		return string(AppendNumber(buffer[:0], f)), true
	}
	return v.String(), true
}

// ToNumber converts a number or a numeric string.
func (m *Machine) ToNumber(v Value) (float64, bool) {
	s, isString := v.Text()
	if !isString {
		return v.Number()
	}
	m.Charge(CostFormat + len(s))
	f, ok := syntax.ParseNumber(s)
	// strconv may fall back on long arithmetic for these.
	if size := math.Abs(f); ok && (len(s) > 24 || size > 1e300 || size < 1e-300 && len(s) > 4) {
		m.Charge(200 * CostFormat)
	} else if len(s) > 15 {
		m.Charge(5 * CostFormat)
	}
	return f, ok
}
