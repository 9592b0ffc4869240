package host

import (
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/proxy"
)

// The first byte of a saved Go value says how it was encoded. A read-only view has readOnly before that.
const (
	byHost   = 'c'
	asPlain  = 'p'
	readOnly = 'r'
)

// codec saves Go values with the host's codec, and those that it does not take as plain data, if they are: structs,
// arrays and slices of booleans, numbers and strings, such as a vector or a path. The text of such a value is its
// type's name, and then a line for each scalar, by the names of its fields, so that the type may gain or lose some.
type codec struct {
	host bt.Codec
	// types holds, by name, the plain types that scripts can meet.
	types map[string]reflect.Type
}

func newCodec(config Config) codec {
	c := codec{host: config.Codec, types: map[string]reflect.Type{}}
	seen := map[reflect.Type]bool{}
	for _, x := range []any{false, "", 0, int32(0), int64(0), uint8(0), uint32(0), uint64(0), float32(0), 0.0} {
		c.learn(reflect.TypeOf(x), seen)
	}
	for _, e := range config.Exposures {
		c.learn(e.Type, seen)
		for _, method := range e.Methods {
			c.learn(reflect.TypeOf(method), seen)
		}
	}
	for _, x := range config.Globals {
		c.learn(reflect.TypeOf(x), seen)
	}
	return c
}

func (c codec) learn(t reflect.Type, seen map[reflect.Type]bool) {
	if t == nil || seen[t] {
		return
	}
	if seen[t] = true; plain(t, maxPlainDepth) {
		if _, clash := c.types[t.String()]; clash {
			c.types[t.String()] = nil
		} else {
			c.types[t.String()] = t
		}
	}
	switch t.Kind() {
	case reflect.Struct:
		for _, f := range bt.Fields(t) {
			c.learn(f.Type, seen)
		}
	case reflect.Func:
		for out := range t.Outs() {
			c.learn(out, seen)
		}
	case reflect.Map:
		c.learn(t.Key(), seen)
		c.learn(t.Elem(), seen)
	case reflect.Pointer, reflect.Slice, reflect.Array:
		c.learn(t.Elem(), seen)
	default:
	}
}

// maxPlainDepth also rules out a type that contains itself.
const maxPlainDepth = 6

func plain(t reflect.Type, depth int) bool {
	switch zero := reflect.Zero(t); {
	case depth == 0:
		return false
	case t.Kind() == reflect.Struct:
		for f := range t.Fields() {
			if !f.IsExported() || !plain(f.Type, depth-1) {
				return false
			}
		}
		return true
	case t.Kind() == reflect.Slice || t.Kind() == reflect.Array:
		return t.Elem().Size() > 0 && plain(t.Elem(), depth-1)
	default:
		return zero.CanInt() || zero.CanUint() || zero.CanFloat() || t.Kind() == reflect.Bool || t.Kind() == reflect.String
	}
}

// typeNamed also knows the slices of the types that it has learnt.
func (c codec) typeNamed(name string) reflect.Type {
	if item := c.types[strings.TrimPrefix(name, "[]")]; c.types[name] == nil && item != nil && item.Size() > 0 {
		return reflect.SliceOf(item)
	}
	return c.types[name]
}

func (c codec) Encode(x any) (out []byte, err error) {
	defer recoverInto(&err)
	if inner := proxy.Unseal(bt.Object(x)); !inner.Identical(bt.Object(x)) {
		out, x = []byte{readOnly}, reflect.Indirect(reflect.ValueOf(inner.Object())).Interface()
	}
	t := reflect.TypeOf(x)
	err = errors.New("it is a Go value that is not plain data, and there is no codec: give the runtime one with luabridge.Codec")
	if c.host != nil {
		var data []byte
		if data, err = c.ask(x); err == nil {
			return append(append(out, byHost), data...), nil
		}
	} else if plain(t, maxPlainDepth) {
		err = fmt.Errorf("%v is not exposed, and there is no codec", t)
	}
	if c.typeNamed(t.String()) != t {
		return nil, err
	}
	return appendPlain(append(append(out, asPlain), t.String()...), "", reflect.ValueOf(x)), nil
}

func (c codec) ask(x any) (data []byte, err error) {
	defer recoverInto(&err)
	return c.host.Encode(x)
}

func recoverInto(err *error) {
	if panicked := recover(); panicked != nil {
		*err = fmt.Errorf("the codec panicked: %v", panicked)
	}
}

// eachPart calls visit with the fields of a struct, or the items of a list, and their paths.
func eachPart(path string, v reflect.Value, visit func(string, reflect.Value)) {
	if v.Kind() == reflect.Struct {
		for i := range v.NumField() {
			visit(path+"."+v.Type().Field(i).Name, v.Field(i))
		}
		return
	}
	for i := range v.Len() {
		visit(path+"."+strconv.Itoa(i), v.Index(i))
	}
}

func appendPlain(out []byte, path string, v reflect.Value) []byte {
	line := append(append(append(out, '\n'), path...), '=')
	switch {
	case v.CanInt():
		return strconv.AppendInt(line, v.Int(), 10)
	case v.CanUint():
		return strconv.AppendUint(line, v.Uint(), 10)
	case v.CanFloat():
		return strconv.AppendFloat(line, v.Float(), 'g', -1, v.Type().Bits())
	case v.Kind() == reflect.Bool:
		return strconv.AppendBool(line, v.Bool())
	case v.Kind() == reflect.String:
		return strconv.AppendQuote(line, v.String())
	case v.Kind() == reflect.Slice:
		out = strconv.AppendInt(line, int64(v.Len()), 10)
	}
	eachPart(path, v, func(path string, part reflect.Value) { out = appendPlain(out, path, part) })
	return out
}

func (c codec) Decode(data []byte) (x any, err error) {
	defer recoverInto(&err)
	switch {
	case len(data) > 1 && data[0] == readOnly && data[1] != readOnly:
		x, err = c.Decode(data[1:])
		return proxy.Seal(bt.ValueOf(x)), err
	case len(data) > 0 && data[0] == asPlain:
		return c.decodePlain(strings.Split(string(data[1:]), "\n"))
	case len(data) == 0 || data[0] != byHost:
		return nil, errors.New("a Go value in it was not saved by a runtime")
	case c.host == nil:
		return nil, errors.New("it holds a Go value, and there is no codec: give the runtime one with luabridge.Codec")
	}
	return c.host.Decode(data[1:])
}

func (c codec) decodePlain(lines []string) (any, error) {
	t := c.typeNamed(lines[0])
	if t == nil {
		return nil, fmt.Errorf("it holds a value of the type %q, which is not exposed", lines[0])
	}
	r := plainReader{scalars: make(map[string]string, len(lines)), items: len(lines)}
	for _, line := range lines[1:] {
		path, text, _ := strings.Cut(line, "=")
		r.scalars[path] = text
	}
	v := reflect.New(t).Elem()
	if r.read("", v); r.err != nil {
		return nil, fmt.Errorf("it holds a %v that no longer fits that type: %w", t, r.err)
	}
	return v.Interface(), nil
}

type plainReader struct {
	scalars map[string]string
	// items is how many more items slices may have, since each takes a line.
	items int
	err   error
}

func (r *plainReader) read(path string, v reflect.Value) {
	text, saved := r.scalars[path]
	var err error
	switch kind := v.Kind(); {
	case kind == reflect.Struct || kind == reflect.Array:
		eachPart(path, v, r.read)
	case !saved:
	case v.CanInt():
		var i int64
		i, err = strconv.ParseInt(text, 10, v.Type().Bits())
		v.SetInt(i)
	case v.CanUint():
		var u uint64
		u, err = strconv.ParseUint(text, 10, v.Type().Bits())
		v.SetUint(u)
	case v.CanFloat():
		var f float64
		f, err = strconv.ParseFloat(text, v.Type().Bits())
		v.SetFloat(f)
	case kind == reflect.Bool:
		var b bool
		b, err = strconv.ParseBool(text)
		v.SetBool(b)
	case kind == reflect.String:
		text, err = strconv.Unquote(text)
		v.SetString(text)
	default:
		count, _ := strconv.Atoi(text)
		if r.items -= count; count < 0 || r.items < 0 {
			r.items, err = 0, errors.New("a list is cut short")
			break
		}
		v.Set(reflect.MakeSlice(v.Type(), count, count))
		eachPart(path, v, r.read)
	}
	if r.err == nil {
		r.err = err
	}
}
