package bt

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
)

// Field is a struct field that scripts and tables may name: an exported one with a `lua:"name,flags"` tag.
type Field struct {
	reflect.StructField
	// Key is the name in the tag.
	Key   string
	Flags []string
}

// fieldCache memoises Fields, which is a pure function of the type.
var fieldCache sync.Map

// Fields lists the tagged fields of a struct type, including those promoted from embedded structs.
// The caller must not change the result.
func Fields(t reflect.Type) []Field {
	cached, _ := fieldCache.Load(t)
	if fields, ok := cached.([]Field); ok {
		return fields
	}
	var fields []Field
	for _, f := range reflect.VisibleFields(t) {
		tag := strings.Split(f.Tag.Get("lua"), ",")
		if !f.IsExported() || tag[0] == "" || tag[0] == "-" {
			continue
		}
		field := Field{StructField: f, Key: tag[0], Flags: tag[1:]}
		if i := slices.IndexFunc(fields, func(g Field) bool { return g.Key == field.Key }); i < 0 {
			fields = append(fields, field)
		} else if len(f.Index) < len(fields[i].Index) {
			fields[i] = field
		}
	}
	fieldCache.Store(t, fields)
	return fields
}

func equalObjects(x, y any) bool {
	if own, ok := x.(interface{ Same(other any) bool }); ok {
		return own.Same(y)
	}
	if !hashable(x) {
		return reflect.DeepEqual(x, y)
	}
	return x == y
}

// in returns the field of a struct, or the item of an array.
func (f Field) in(r reflect.Value) (reflect.Value, error) {
	if r.Kind() == reflect.Array {
		return r.Index(f.Index[0]), nil
	}
	return r.FieldByIndexErr(f.Index)
}

// describeObject shows a struct by its fields. Of a pointer it shows only the type and an `id` or `name` field:
// the rest may belong to an agent that is ticking on another core.
func (ts Types) describeObject(out []byte, x any, depth int) []byte {
	if described, ok := x.(interface{ Describe() string }); ok && len(Types(nil).Fields(pointee(reflect.TypeOf(x)))) == 0 {
		return append(out, described.Describe()...)
	}
	r := reflect.ValueOf(x)
	handle, fields := r.Kind() == reflect.Pointer, ts.guessFields(pointee(r.Type()))
	switch {
	case isScalar(r.Type()):
		return append(reflected(r).describe(append(append(out, r.Type().Name()...), '('), 0), ')')
	case len(fields) == 0 && isIntegers(r.Type()): // most likely an id
		out = append(append(out, r.Type().Name()...), '(')
		for i := range r.NumField() {
			out = fmt.Appendf(out, "%v, ", r.Field(i))
		}
		return append(out[:len(out)-2], ')')
	case len(fields) == 0:
		return fmt.Appendf(out, "%T", x)
	}
	r = reflect.Indirect(r)
	out = append(append(out, r.Type().Name()...), '{')
	start := len(out)
	for _, f := range fields {
		if identifying := f.Key == "id" || f.Key == "name"; !identifying && (depth == 0 || handle) || depth < 0 {
			continue
		}
		if field, err := f.in(r); err == nil {
			if len(out) > start {
				out = append(out, ", "...)
			}
			out = ts.reflected(field).describe(append(append(out, f.Key...), " = "...), depth-1)
		}
	}
	return append(out, '}')
}

// isIntegers reports whether t is a struct of a few integers.
func isIntegers(t reflect.Type) bool {
	const few = 4
	return t.Kind() == reflect.Struct && t.NumField() > 0 && t.NumField() <= few &&
		!slices.ContainsFunc(slices.Collect(t.Fields()), func(f reflect.StructField) bool {
			return f.Type.Kind() < reflect.Int || f.Type.Kind() > reflect.Uint64
		})
}

func pointee(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Pointer {
		return t.Elem()
	}
	return t
}

func hashable(x any) bool {
	r := reflect.ValueOf(x)
	return r.IsValid() && (r.Kind() == reflect.Pointer || r.Comparable())
}
