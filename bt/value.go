package bt

import (
	"math"
	"reflect"
	"strconv"
	"strings"
	"unsafe"
)

// Value is anything that a blackboard, an option or an event can hold: nil (the zero Value), a boolean, a number, a
// string, a [Table] or any other Go value. It is two words, and making one from a scalar or a pointer allocates nothing.
type Value struct {
	_ [0]func() // == would compare strings by address: use Equal
	// A scalar has one of the tags in ptr and itself in bits. A string has its bytes and its length, with stringBit.
	// Any other value has the two words of an interface; the runtime never frees the type that bits then points to.
	ptr  unsafe.Pointer
	bits uint64
}

// The tests that scripts make most are written without && and ||, of which Go makes several jumps once they are inlined.

// tags are only ever used for their addresses.
var tags struct{ number, boolean, signed, unsigned byte }

const (
	stringBit = 1 << 63
	// maxExact is the largest integer that no other integer shares a float64 with.
	maxExact = 1<<53 - 1
)

type interfaceWords struct {
	typ  uintptr
	data unsafe.Pointer
}

// Number returns f as a Value.
func Number(f float64) Value {
	return Value{ptr: unsafe.Pointer(&tags.number), bits: math.Float64bits(f)}
}

// Bool returns b as a Value.
func Bool(b bool) Value {
	v := Value{ptr: unsafe.Pointer(&tags.boolean)}
	if b {
		v.bits = 1
	}
	return v
}

// String returns s as a Value.
func String(s string) Value {
	return Value{ptr: unsafe.Pointer(unsafe.StringData(s)), bits: uint64(len(s)) | stringBit}
}

// Int returns i as a number, or as an exact id that takes no part in arithmetic if a float64 would round it.
func Int(i int64) Value {
	if -maxExact <= i && i <= maxExact {
		return Number(float64(i))
	}
	return Value{ptr: unsafe.Pointer(&tags.signed), bits: uint64(i)}
}

// Uint is [Int] for unsigned integers.
func Uint(u uint64) Value {
	if u <= math.MaxInt64 {
		return Int(int64(u))
	}
	return Value{ptr: unsafe.Pointer(&tags.unsigned), bits: u}
}

// Object returns x as it is, for callers that know it to be no boolean, number, string or nil pointer.
// [ValueOf] takes anything.
func Object(x any) Value {
	words := (*interfaceWords)(unsafe.Pointer(&x))
	return Value{ptr: words.data, bits: uint64(words.typ)}
}

// IsNil reports whether v is the zero Value.
func (v Value) IsNil() bool { return v.bits|uint64(uintptr(v.ptr)) == 0 }

// Truthy reports whether v is neither nil nor false.
func (v Value) Truthy() bool {
	if v.ptr == unsafe.Pointer(&tags.number) {
		v.bits = 1
	}
	return v.bits != 0
}

// Number returns the number that v holds, and whether it holds one. If not, the number is meaningless.
func (v Value) Number() (float64, bool) {
	return math.Float64frombits(v.bits), v.ptr == unsafe.Pointer(&tags.number)
}

// Bool returns the boolean that v holds, and whether it holds one.
func (v Value) Bool() (value, ok bool) {
	ok = v.ptr == unsafe.Pointer(&tags.boolean)
	return ok && v.bits != 0, ok
}

// Text returns the string that v holds, and whether it holds one.
func (v Value) Text() (string, bool) {
	if v.bits < stringBit || v.scalar() {
		return "", false
	}
	return unsafe.String((*byte)(v.ptr), int(v.bits&^stringBit)), true
}

// Object returns the table or Go value that v holds, or nil if it holds nil, a boolean, a number, an id or a string.
func (v Value) Object() any {
	if v.bits >= stringBit || v.scalar() {
		return nil
	}
	words := interfaceWords{uintptr(v.bits), v.ptr}
	return *(*any)(unsafe.Pointer(&words))
}

func (v Value) scalar() bool {
	return uintptr(v.ptr)-uintptr(unsafe.Pointer(&tags)) < unsafe.Sizeof(tags)
}

// Interface returns v as nil, a bool, a float64, a string, an int64 or uint64 id, a [Table] or the Go value it holds.
func (v Value) Interface() any {
	switch v.ptr {
	case unsafe.Pointer(&tags.number):
		return math.Float64frombits(v.bits)
	case unsafe.Pointer(&tags.boolean):
		return v.bits != 0
	case unsafe.Pointer(&tags.signed):
		return int64(v.bits)
	case unsafe.Pointer(&tags.unsigned):
		return v.bits
	}
	if s, ok := v.Text(); ok {
		return s
	}
	return v.Object()
}

// Identical reports whether v and w are the very same in memory. It is cheaper than [Value.Equal], and implies it
// except for NaN.
func (v Value) Identical(w Value) bool {
	return uint64(uintptr(v.ptr)^uintptr(w.ptr))|(v.bits^w.bits) == 0
}

// Equal compares as scripts do: scalars and structs by value, tables and pointers by identity.
func (v Value) Equal(w Value) bool {
	if x, ok := v.Number(); ok {
		y, ok := w.Number()
		return ok && x == y
	}
	if v.bits != w.bits || v.ptr == w.ptr {
		return v.bits == w.bits
	}
	if s, ok := v.Text(); ok {
		t, ok := w.Text()
		return ok && s == t
	}
	return v.Object() != nil && equalObjects(v.Object(), w.Object())
}

// String describes v briefly and on one line, with strings quoted and no addresses.
func (v Value) String() string { return string(v.describe(nil, 2)) }

const (
	describedEntries = 8
	describedBytes   = 80
	// sortedEntries is the size of the largest Go map that is put in order just to show its first entries.
	sortedEntries = 32
)

func (v Value) describe(out []byte, depth int) []byte {
	switch x := v.Interface().(type) {
	case nil:
		return append(out, "nil"...)
	case bool:
		return strconv.AppendBool(out, x)
	case float64:
		return strconv.AppendFloat(out, x, 'g', 14, 64)
	case int64:
		return strconv.AppendInt(out, x, 10)
	case uint64:
		return strconv.AppendUint(out, x, 10)
	case string:
		if len(x) > describedBytes {
			return append(strconv.AppendQuote(out, strings.ToValidUTF8(x[:describedBytes], "")), "…"...)
		}
		return strconv.AppendQuote(out, x)
	case From:
		return strconv.AppendQuote(append(out, "from "...), string(x))
	}
	if t, ok := v.Table(); ok {
		return describeTable(out, t, depth)
	}
	return Types(nil).describeObject(out, v.Object(), depth)
}

func describeTable(out []byte, t Table, depth int) []byte {
	if g, ok := t.(goTable); depth <= 0 || ok && g.r.Kind() == reflect.Map && g.r.Len() > sortedEntries {
		return append(out, "{…}"...)
	}
	out = append(out, '{')
	count := 0
	for key, value := range t.All() {
		if count++; count > 1 {
			out = append(out, ", "...)
		}
		if count > describedEntries {
			out = append(out, "…"...)
			break
		}
		if name, ok := key.Text(); ok && isWord(name) {
			out = append(append(out, name...), " = "...)
		} else if !key.Equal(Number(float64(count))) {
			out = append(key.describe(append(out, '['), 0), "] = "...)
		}
		out = value.describe(out, depth-1)
	}
	return append(out, '}')
}

func isWord(s string) bool {
	for i, c := range []byte(s) {
		if c != '_' && (c|0x20 < 'a' || c|0x20 > 'z') && (i == 0 || c < '0' || c > '9') {
			return false
		}
	}
	return s != "" && len(s) <= describedBytes
}
