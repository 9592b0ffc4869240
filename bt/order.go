package bt

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
)

// sortedKeys returns the keys of a Go map, in an order that is the same on every run.
func (ts Types) sortedKeys(m reflect.Value) []reflect.Value {
	keys := m.MapKeys()
	slices.SortFunc(keys, order{ts, map[reflect.Type][][]int{}}.compare)
	return keys
}

type order struct {
	Types
	// identifying holds the paths of the fields that tell the structs of a type apart.
	identifying map[reflect.Type][][]int
}

// compare orders two values of one type by what they hold, unexported fields included.
func (o order) compare(a, b reflect.Value) (c int) {
	switch kind := a.Kind(); {
	case a.CanInt():
		return cmp.Compare(a.Int(), b.Int())
	case a.CanUint():
		return cmp.Compare(a.Uint(), b.Uint())
	case a.CanFloat():
		return cmp.Compare(a.Float(), b.Float())
	case a.CanComplex():
		return cmp.Or(cmp.Compare(real(a.Complex()), real(b.Complex())), cmp.Compare(imag(a.Complex()), imag(b.Complex())))
	case kind == reflect.String:
		return cmp.Compare(a.String(), b.String())
	case kind == reflect.Bool:
		return compareBools(a.Bool(), b.Bool())
	case kind == reflect.Struct:
		for i := 0; i < a.NumField() && c == 0; i++ {
			c = o.compare(a.Field(i), b.Field(i))
		}
	case kind == reflect.Array:
		for i := 0; i < a.Len() && c == 0; i++ {
			c = o.compare(a.Index(i), b.Index(i))
		}
	case kind != reflect.Interface && kind != reflect.Pointer:
	case a.IsNil() || b.IsNil():
		return compareBools(b.IsNil(), a.IsNil())
	case kind == reflect.Pointer:
		return o.compareHandles(a.Elem(), b.Elem())
	case a.Elem().Type() == b.Elem().Type():
		return o.compare(a.Elem(), b.Elem())
	default:
		a, b = a.Elem(), b.Elem()
		return cmp.Or(cmp.Compare(a.Kind(), b.Kind()), cmp.Compare(a.Type().String(), b.Type().String()))
	}
	return c
}

func compareBools(a, b bool) int {
	if a == b {
		return 0
	} else if a {
		return 1
	}
	return -1
}

// compareHandles orders what two pointers point to. Addresses vary between runs, and most of a struct may belong to an
// agent that is ticking on another core, so it goes by the fields that are called id or name, in scripts or else in Go.
func (o order) compareHandles(a, b reflect.Value) (c int) {
	t := a.Type()
	if isScalar(t) {
		return o.compare(a, b)
	}
	paths, known := o.identifying[t]
	if !known && t.Kind() == reflect.Struct {
		for _, name := range []string{"id", "name"} {
			fields := o.Fields(t)
			if i := slices.IndexFunc(fields, func(f Field) bool { return f.Key == name }); i >= 0 {
				paths = append(paths, fields[i].Index)
			} else if f, ok := t.FieldByNameFunc(func(s string) bool { return strings.EqualFold(s, name) }); ok {
				paths = append(paths, f.Index)
			}
		}
		o.identifying[t] = paths
	}
	o.identifying[t] = nil // an id may lead back to its own type
	for i := 0; i < len(paths) && c == 0; i++ {
		x, errX := a.FieldByIndexErr(paths[i])
		y, errY := b.FieldByIndexErr(paths[i])
		if c = compareBools(errX == nil, errY == nil); errX == nil && errY == nil {
			c = o.compare(x, y)
		}
	}
	o.identifying[t] = paths
	return c
}
