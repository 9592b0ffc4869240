package bt

import (
	"iter"
	"reflect"
)

// Table is how the engine sees a script's table, and a Go slice, array or map.
type Table interface {
	// Len returns the length of the list part, whose keys are 1 to Len.
	Len() int
	// Get returns the value under key, or nil.
	Get(key Value) Value
	// All yields every entry in a repeatable order, the list part first.
	All() iter.Seq2[Value, Value]
	// Clone returns a deep, writable copy.
	Clone() Value
}

// List returns a [Table] of booleans, numbers and strings that, unlike a Go slice, is saved without a [Codec].
func List(items ...Value) Value { return Object(append(itemList{}, items...)) }

// Table returns the table, slice, array or map that v holds, and whether it holds one.
func (v Value) Table() (Table, bool) {
	x := v.Object()
	if t, ok := x.(Table); ok || x == nil {
		return t, ok
	}
	switch r := reflect.Indirect(reflect.ValueOf(x)); r.Kind() {
	case reflect.Slice, reflect.Array, reflect.Map:
		return goTable{r: r}, true
	default:
		return nil, false
	}
}

// Clone returns a deep copy of a table, and any other value as it is.
func (v Value) Clone() Value {
	if t, ok := v.Table(); ok {
		return t.Clone()
	}
	return v
}

type goTable struct {
	r     reflect.Value
	types Types
}

func (t goTable) Len() int {
	if t.r.Kind() == reflect.Map {
		return 0
	}
	return t.r.Len()
}

func (t goTable) Get(key Value) Value {
	if t.r.Kind() == reflect.Map {
		k := reflect.New(t.r.Type().Key()).Elem()
		if t.types.Decode(key, k) != nil || !k.Comparable() {
			return Value{}
		}
		return t.types.reflected(t.r.MapIndex(k))
	}
	if f, ok := key.Number(); ok && f >= 1 && f <= float64(t.r.Len()) && f == float64(int(f)) {
		return t.types.reflected(t.r.Index(int(f) - 1))
	}
	return Value{}
}

func (t goTable) All() iter.Seq2[Value, Value] {
	return func(yield func(Value, Value) bool) {
		for i := 0; i < t.Len(); i++ {
			if !yield(Int(int64(i+1)), t.types.reflected(t.r.Index(i))) {
				return
			}
		}
		if t.r.Kind() != reflect.Map {
			return
		}
		for _, key := range t.types.sortedKeys(t.r) {
			if value := t.types.reflected(t.r.MapIndex(key)); !value.IsNil() && !yield(t.types.Handle(key.Interface()), value) {
				return
			}
		}
	}
}

func (t goTable) Clone() Value { return reflected(copies{}.of(t.r)) }

// copies holds the slices and maps that have been copied, so that shared and cyclic ones stay so.
type copies map[original]reflect.Value

type original struct {
	typ     reflect.Type
	address uintptr
	length  int
}

// of copies slices, arrays, maps and Values within each other. Pointers are handles, and stay shared.
func (c copies) of(r reflect.Value) reflect.Value {
	switch kind := r.Kind(); {
	case r.Type() == reflect.TypeFor[Value]():
		v := reflected(r)
		if t, ok := v.Table(); ok {
			if inner, ok := t.(goTable); ok {
				return reflect.ValueOf(reflected(c.of(inner.r)))
			}
		}
		return reflect.ValueOf(v.Clone())
	case kind == reflect.Array:
		return c.fill(reflect.New(r.Type()).Elem(), r)
	case kind != reflect.Interface && kind != reflect.Slice && kind != reflect.Map || r.IsNil():
		return r
	case kind == reflect.Interface:
		return c.of(r.Elem())
	}
	from := original{r.Type(), r.Pointer(), r.Len()}
	if out, met := c[from]; met {
		return out
	}
	if r.Kind() == reflect.Slice {
		c[from] = reflect.MakeSlice(r.Type(), r.Len(), r.Len())
		return c.fill(c[from], r)
	}
	c[from] = reflect.MakeMapWithSize(r.Type(), r.Len())
	for entry := r.MapRange(); entry.Next(); {
		c[from].SetMapIndex(entry.Key(), c.of(entry.Value()))
	}
	return c[from]
}

func (c copies) fill(out, list reflect.Value) reflect.Value {
	for i := range list.Len() {
		out.Index(i).Set(c.of(list.Index(i)))
	}
	return out
}
