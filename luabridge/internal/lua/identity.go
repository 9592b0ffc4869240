package lua

import (
	"reflect"
	"sync"
	"unsafe"

	"github.com/btlua/btlua/bt"
)

// Wrapper is a value that stands for another, and is equal to it. It is a struct whose one field is that, as an any.
type Wrapper interface{ Unwrap() Value }

// region is the identity of a Go slice or map.
type region struct {
	typ    reflect.Type
	data   unsafe.Pointer
	length int
}

// byAddress reports whether a Go value is only ever equal to itself. A pointer to a slice or a map is a view of that.
func byAddress(x any) bool {
	if w, ok := x.(Wrapper); ok {
		x = w.Unwrap().Object()
	}
	switch t := reflect.TypeOf(x); t.Kind() {
	case reflect.Pointer:
		kind := t.Elem().Kind()
		return kind != reflect.Slice && kind != reflect.Map
	case reflect.Func, reflect.Chan, reflect.UnsafePointer:
		return true
	default:
		return false
	}
}

// identity returns what tells a Go value from others, or nil if that is simply its words.
func identity(x any) any {
	if byAddress(x) {
		return nil
	}
	if w, ok := x.(Wrapper); ok {
		x = w.Unwrap().Object()
	}
	switch r := reflect.Indirect(reflect.ValueOf(x)); {
	case r.Kind() == reflect.Slice && r.Len() == 0:
		return region{typ: r.Type()}
	case r.Kind() == reflect.Slice:
		return region{r.Type(), r.UnsafePointer(), r.Len()}
	case r.Kind() == reflect.Map:
		return region{typ: r.Type(), data: r.UnsafePointer()}
	case !r.IsValid():
		return nil
	case !r.Type().Comparable() || holdsInterface(r.Type()) && !r.Comparable():
		return r.Type()
	}
	return x
}

var interfaceHolders sync.Map

func holdsInterface(t reflect.Type) bool {
	if t.Size() < unsafe.Sizeof(any(nil)) {
		return false
	}
	if known, ok := interfaceHolders.Load(t); ok {
		return known == true
	}
	holds := t.Kind() == reflect.Interface || t.Kind() == reflect.Array && holdsInterface(t.Elem())
	for i := 0; t.Kind() == reflect.Struct && i < t.NumField(); i++ {
		holds = holds || holdsInterface(t.Field(i).Type)
	}
	interfaceHolders.Store(t, holds)
	return holds
}

// Scalar returns the number or the string that a host's id is, and any other value as it is.
func Scalar(v Value) Value {
	if r := reflect.ValueOf(v.Object()); r.CanInt() || r.CanUint() || r.Kind() == reflect.String {
		return bt.ValueOf(v.Object())
	}
	return v
}

// Reference returns v if it is a table, a function or a handle, which are only ever equal to themselves, and else nil.
func Reference(v Value) Value {
	if x := v.Object(); x == nil || !byAddress(x) {
		return Value{}
	}
	return v
}

// RawEqual is == without metamethods.
func RawEqual(a, b Value) bool {
	x, y := a.Object(), b.Object()
	if x == nil || y == nil {
		return a.Equal(b)
	}
	if t, ok := x.(*Table); ok {
		return t.Same(y)
	}
	id := identity(x)
	if _, incomparable := id.(reflect.Type); incomparable {
		return a.Equal(b)
	}
	return a.Identical(b) || id != nil && id == identity(y)
}

// SameText reports whether v is the same string as text.
func SameText(v, text Value) bool {
	a, b := split(v), split(text)
	return a.bits == b.bits && (a.ptr == b.ptr || uintptr(a.ptr)-firstTag >= tagCount && (a.bits == 1<<63 || *(*byte)(a.ptr) == *(*byte)(b.ptr)) &&
		unsafe.String((*byte)(a.ptr), a.bits<<1>>1) == unsafe.String((*byte)(b.ptr), a.bits<<1>>1))
}

// A value whose address is one of bt's tags is no string.
var firstTag = uintptr(split(bt.Number(0)).ptr)

const tagCount = 4

// IsString reports whether v is that string.
func IsString(v Value, s string) bool {
	other, ok := v.Text()
	return ok && other == s
}
