package proxy

import (
	"reflect"
	"unsafe"

	"github.com/btlua/btlua/bt"
)

// argument converts the method's i'th argument, or raises the error that says why not.
func argument[T any](m *Method, i int) func(bt.Value) T {
	t := m.Func.Type().In(i)
	return quickly(t, func(v bt.Value) T {
		x, err := slowly[T](t, v)
		if err != nil {
			m.refuse(i, err)
		}
		return x
	})
}

// decoder converts a value to t, whose layout T has.
func decoder[T any](t reflect.Type) func(bt.Value) (T, error) {
	quick := plainCase[T](t)
	return func(v bt.Value) (T, error) {
		if x, ok := quick(v); ok {
			return x, nil
		}
		return slowly[T](t, v)
	}
}

func quickly[T any](t reflect.Type, otherwise func(bt.Value) T) func(bt.Value) T {
	switch word := wordOf(t); layoutOf(t) {
	case pointerLayout:
		return func(v bt.Value) T {
			if w := Split(v.Object()); w.Type == word {
				return *(*T)(unsafe.Pointer(&w.Data))
			}
			return otherwise(v)
		}
	case floatLayout:
		return func(v bt.Value) T {
			if f, ok := v.Number(); ok {
				return *(*T)(unsafe.Pointer(&f))
			}
			return otherwise(v)
		}
	default:
		quick := plainCase[T](t)
		return func(v bt.Value) T {
			if x, ok := quick(v); ok {
				return x
			}
			return otherwise(v)
		}
	}
}

// slowly is the definition of what fits. The plain cases below are short cuts that agree with it.
func slowly[T any](t reflect.Type, v bt.Value) (T, error) {
	var x T
	err := v.Decode(reflect.NewAt(t, unsafe.Pointer(&x)).Elem())
	return x, err
}

func plainCase[T any](t reflect.Type) func(bt.Value) (T, bool) {
	var plain any
	switch word := wordOf(t); layoutOf(t) {
	case pointerLayout:
		plain = func(v bt.Value) (unsafe.Pointer, bool) {
			w := Split(v.Object())
			return w.Data, w.Type == word || v.IsNil()
		}
	case floatLayout:
		plain = bt.Value.Number
	case stringLayout:
		plain = bt.Value.Text
	case boolLayout:
		plain = bt.Value.Bool
	case intLayout:
		plain = SmallInt
	case floats2Layout:
		plain = vector[floats2](t)
	case floats3Layout:
		plain = vector[floats3](t)
	default:
	}
	typed, _ := plain.(func(bt.Value) (T, bool))
	return typed
}

// SmallInt returns v if it is a whole number that fits an int on every architecture.
func SmallInt(v bt.Value) (int, bool) {
	f, ok := v.Number()
	return int(int32(f)), ok && float64(int32(f)) == f
}

// vector takes a copy of the struct, or a record that has a number for each of its fields and nothing else.
func vector[T any](t reflect.Type) func(bt.Value) (T, bool) {
	word, fields := wordOf(t), bt.Fields(t)
	return func(v bt.Value) (x T, ok bool) {
		switch source := v.Object().(type) {
		case *Record:
			ok = len(source.names) == len(fields) && source.table == nil
			for i := 0; ok && i < len(fields); i++ {
				*(*float64)(unsafe.Add(unsafe.Pointer(&x), fields[i].Offset)), ok = source.Field(fields[i].Key).Number()
			}
			return x, ok
		default:
			if w := Split(source); w.Type == word {
				return *(*T)(w.Data), true
			}
			return x, false
		}
	}
}
