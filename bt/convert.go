package bt

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"time"

	"github.com/btlua/btlua/internal/suggest"
)

// maxValueDepth ends the conversion of a table that contains itself.
const maxValueDepth = 32

var errTooDeep = fmt.Errorf("tables are nested more than %d deep", maxValueDepth)

// maxDecoded ends the conversion of tables that share their parts so as to unfold without bound.
const maxDecoded = 1 << 20

// ValueOf converts a Go value. Booleans, numbers and strings of any named type become plain ones, a [time.Duration]
// becomes seconds, and a nil pointer or map becomes nil. Anything else is held as it is.
func ValueOf(x any) Value {
	switch x := x.(type) {
	case nil:
		return Value{}
	case Value:
		return x
	case float64:
		return Number(x)
	case int:
		return Int(int64(x))
	case string:
		return String(x)
	case bool:
		return Bool(x)
	case time.Duration:
		return Number(float64(x) / float64(time.Second))
	case From:
		return Object(x)
	}
	switch r := reflect.ValueOf(x); {
	case r.CanInt():
		return Int(r.Int())
	case r.CanUint():
		return Uint(r.Uint())
	case r.CanFloat():
		return Number(r.Float())
	case r.Kind() == reflect.String:
		return String(r.String())
	case r.Kind() == reflect.Bool:
		return Bool(r.Bool())
	}
	if v := Object(x); v.ptr != nil {
		return v
	}
	if kind := reflect.TypeOf(x).Kind(); kind == reflect.Struct || kind == reflect.Array {
		return Object(x) // one that holds nothing but a nil pointer
	}
	return Value{}
}

func reflected(r reflect.Value) Value { return Types(nil).reflected(r) }

// As returns v as any type that it fits, by the rules of [Value.Decode].
func As[T any](v Value) (T, bool) { return as[T](nil, v) }

func as[T any](ts Types, v Value) (T, bool) {
	if x, ok := v.Object().(T); ok {
		return x, true
	}
	var out T
	f, number := v.Number()
	ok := false
	switch p := any(&out).(type) { // the usual types, without the allocation that reflection costs
	case *float64:
		if ok = number; ok {
			*p = f
		}
	case *string:
		*p, ok = v.Text()
	case *bool:
		*p, ok = v.Bool()
	case *int:
		if ok = number && f == float64(int32(f)); ok {
			*p = int(f)
		}
	}
	if ok {
		return out, true
	}
	return decoded[T](ts, v)
}

func decoded[T any](ts Types, v Value) (T, bool) {
	var out T
	if v.IsNil() || ts.Decode(v, reflect.ValueOf(&out).Elem()) != nil {
		var zero T
		return zero, false
	}
	return out, true
}

// Decode stores v in dst if it fits exactly: 1.5 is no int, and 300 no uint8. A number is a [time.Duration] in
// seconds, and a table is a slice, an array, a map, a struct with tagged fields, or a struct of X, Y and Z.
// After an error dst is unchanged.
func (v Value) Decode(dst reflect.Value) error {
	return decoder{}.value(v, dst)
}

type decoder struct {
	Types
	depth int
	left  *int
}

func (d decoder) value(v Value, dst reflect.Value) error {
	t := dst.Type()
	if t == reflect.TypeFor[Value]() {
		dst.Set(reflect.ValueOf(v))
		return nil
	}
	form := d.Types[t]
	if form.Names != nil {
		return form.decodeName(v, dst)
	}
	if d.standsForPointer(v, t) {
		fresh := reflect.New(t.Elem())
		err := d.value(v, fresh.Elem())
		if err == nil {
			dst.Set(fresh)
		}
		return err
	}
	if f, ok := v.Number(); ok && t.Kind() != reflect.Interface {
		return decodeNumber(f, dst)
	}
	src := reflect.ValueOf(v.Interface())
	switch kind := t.Kind(); {
	case !src.IsValid():
		if kind != reflect.Pointer && kind != reflect.Interface && kind != reflect.Slice && kind != reflect.Map {
			return misfit(v, t)
		}
		dst.SetZero()
	case src.Type().AssignableTo(t):
		dst.Set(src)
	case src.Kind() == reflect.Pointer && src.Type().Elem() == t:
		dst.Set(src.Elem())
	case v.Object() == nil && t != reflect.TypeFor[time.Duration]() && (src.Kind() == kind || src.CanInt() && src.Int() >= 0 && dst.CanUint() && t.Bits() == 64 ||
		src.CanInt() && dst.CanInt() && t.Bits() == 64):
		dst.Set(src.Convert(t))
	case src.Kind() == reflect.String && kind == reflect.Slice && src.CanConvert(t) && t.Elem().Kind() == reflect.Uint8:
		dst.Set(src.Convert(t))
	case v.Object() != nil && isScalar(src.Type()) && isScalar(t) && !form.ID: // an id, for its number
		return d.value(reflected(src), dst)
	default:
		if table, ok := d.Table(v); ok {
			return d.table(table, dst)
		}
		if base, ok := embedded(src, t); ok {
			dst.Set(base)
			return nil
		}
		return misfit(v, t)
	}
	return nil
}

// standsForPointer reports whether v is for a new value that a pointer of type t points to.
func (d decoder) standsForPointer(v Value, t reflect.Type) bool {
	if t.Kind() != reflect.Pointer || v.IsNil() || reflect.TypeOf(v.Object()) == t {
		return false
	}
	_, isTable := v.Object().(Table)
	return d.Optional(t) || d.Types[t.Elem()].Fields != nil && (isTable || reflect.TypeOf(v.Object()) == t.Elem())
}

// embedded finds the part of type want, a pointer, that the struct behind src embeds.
func embedded(src reflect.Value, want reflect.Type) (reflect.Value, bool) {
	if src.Kind() != reflect.Pointer || src.Elem().Kind() != reflect.Struct || want.Kind() != reflect.Pointer {
		return src, false
	}
	f, ok := src.Type().Elem().FieldByName(want.Elem().Name())
	if !ok || !f.Anonymous {
		return src, false
	}
	part, err := src.Elem().FieldByIndexErr(f.Index)
	if err != nil {
		return src, false
	}
	if part.Type() == want.Elem() {
		return reflect.NewAt(part.Type(), part.Addr().UnsafePointer()), true
	}
	return part, part.Type() == want && part.CanInterface()
}

func decodeNumber(f float64, dst reflect.Value) error {
	duration := dst.Type() == reflect.TypeFor[time.Duration]()
	whole := f == math.Trunc(f) && math.Abs(f) <= maxExact+1
	switch {
	case duration && math.Abs(f) < math.MaxInt64/1e9:
		dst.SetInt(int64(math.Round(f * 1e9)))
	case dst.CanFloat() && !dst.OverflowFloat(f):
		dst.SetFloat(f)
	case dst.CanInt() && whole && !duration && !dst.OverflowInt(int64(f)):
		dst.SetInt(int64(f))
	case dst.CanUint() && whole && f >= 0 && !dst.OverflowUint(uint64(f)):
		dst.SetUint(uint64(f))
	default:
		return misfit(Number(f), dst.Type())
	}
	return nil
}

func (d decoder) table(table Table, dst reflect.Value) error {
	if d.depth++; d.depth > maxValueDepth {
		return errTooDeep
	}
	if d.left == nil {
		d.left = new(maxDecoded)
	}
	t := dst.Type()
	out := reflect.New(t).Elem()
	switch t.Kind() {
	case reflect.Slice:
		out = reflect.MakeSlice(t, table.Len(), table.Len())
	case reflect.Map:
		out = reflect.MakeMap(t)
	case reflect.Array:
		if table.Len() != t.Len() && (table.Len() > 0 || d.guessFields(t) == nil) {
			return fmt.Errorf("want a list of %d, got %d", t.Len(), table.Len())
		}
	case reflect.Struct:
	default:
		return fmt.Errorf("want %s, got a table", wanted(t))
	}
	for key, value := range table.All() {
		if *d.left--; *d.left < 0 {
			return errors.New("the table is too large")
		}
		if err := d.entry(key, value, out); err != nil {
			return err
		}
	}
	dst.Set(out)
	return nil
}

func (d decoder) entry(key, value Value, out reflect.Value) error {
	var err error
	_, named := key.Text()
	switch t := out.Type(); {
	case t.Kind() == reflect.Map:
		k, v := reflect.New(t.Key()).Elem(), reflect.New(t.Elem()).Elem()
		if err = errors.Join(d.value(key, k), d.value(value, v)); err == nil && k.Comparable() {
			out.SetMapIndex(k, v)
		}
	case t.Kind() == reflect.Struct || named && d.guessFields(t) != nil:
		field, missing := d.fieldNamed(out, key)
		if missing != nil {
			return missing
		}
		err = d.value(value, field)
	default:
		i, ok := As[int](key)
		if !ok || i < 1 || i > out.Len() {
			return fmt.Errorf("want a list, got a table with the key %v", key)
		}
		err = d.value(value, out.Index(i-1))
	}
	if err != nil && d.depth <= 3 {
		return fmt.Errorf("at %v: %w", key, err)
	}
	return err
}

func (d decoder) fieldNamed(out reflect.Value, key Value) (reflect.Value, error) {
	name, _ := key.Text()
	fields := d.guessFields(out.Type())
	if i := slices.IndexFunc(fields, func(f Field) bool { return f.Key == name }); i >= 0 {
		return fields[i].in(out)
	}
	message := fmt.Sprintf("%s has no field %v", out.Type().Name(), key)
	if hint := suggest.Hint(name, each(fields, func(f Field) string { return f.Key }), ""); hint != "" {
		message += " (" + hint + ")"
	}
	return out, errors.New(message)
}

func misfit(v Value, t reflect.Type) error { return fmt.Errorf("want %s, got %v", wanted(t), v) }

func wanted(t reflect.Type) string {
	switch zero := reflect.Zero(t); {
	case t == reflect.TypeFor[time.Duration]():
		return "a number of seconds"
	case zero.CanInt() || zero.CanUint():
		return "a whole number that fits " + t.Kind().String()
	case zero.CanFloat():
		return "a number"
	case t.Kind() == reflect.String:
		return "a string"
	case t.Kind() == reflect.Bool:
		return "true or false"
	}
	return t.String()
}

func each[T, U any](items []T, f func(T) U) []U {
	out := make([]U, len(items))
	for i, item := range items {
		out[i] = f(item)
	}
	return out
}
