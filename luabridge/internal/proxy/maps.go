package proxy

import (
	"reflect"
	"unsafe"

	"github.com/btlua/btlua/bt"
)

// finder looks a key up in the map variable at p. It reports false, having done nothing, if that is not a plain case.
type finder func(p unsafe.Pointer, key bt.Value) (bt.Value, bool)

// newFinder returns the thunk for a map from names or ints to scalars or handles, and nil for any other.
func newFinder(t reflect.Type) finder {
	switch layoutOf(t.Key()) {
	case stringLayout:
		return finderBy(t, func(v bt.Value) (string, bool) {
			name, ok := v.Text()
			return name, ok && len(name) <= maxKey
		})
	case intLayout:
		return finderBy(t, plainCase[int](t.Key()))
	default:
		return nil
	}
}

func finderBy[K comparable](t reflect.Type, key func(bt.Value) (K, bool)) finder {
	switch word := wordOf(t.Elem()); layoutOf(t.Elem()) {
	case floatLayout:
		return finderOf(key, bt.Number)
	case intLayout:
		return finderOf(key, func(i int) bt.Value { return bt.Int(int64(i)) })
	case boolLayout:
		return finderOf(key, bt.Bool)
	case stringLayout:
		return finderOf(key, bt.String)
	case pointerLayout:
		return finderOf(key, func(p unsafe.Pointer) bt.Value { return handle(word, p) })
	default:
		return nil
	}
}

func finderOf[K comparable, V any](key func(bt.Value) (K, bool), value func(V) bt.Value) finder {
	return func(p unsafe.Pointer, v bt.Value) (bt.Value, bool) {
		k, ok := key(v)
		if !ok {
			return bt.Value{}, false
		}
		if found, ok := (*(*map[K]V)(p))[k]; ok {
			return value(found), true
		}
		return bt.Value{}, true
	}
}

// Entry returns v[key], if v is a Go map and that is a plain case.
func (r *Registry) Entry(v, key bt.Value) (bt.Value, bool) {
	x := Unseal(v).Object()
	if x == nil {
		return bt.Value{}, false
	}
	t, data := r.TypeOf(x), Split(x).Data
	if t.find == nil || len(t.methods) > 0 {
		return bt.Value{}, false
	}
	return t.find(object{typ: t, data: data}.address(), key)
}
