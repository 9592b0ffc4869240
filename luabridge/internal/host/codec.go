package host

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/gotype"
)

// The first byte of a saved Go value says how it was encoded. A read-only view has readOnly before that, and a slice
// or a map that was read from a field, and so is behind a pointer, has asView.
const (
	byHost   = 'c'
	asPlain  = 'p'
	readOnly = 'r'
	asView   = 'v'
)

// codec saves Go values with the host's codec, and those that it does not take as plain data, if they are.
type codec struct {
	host  bt.Codec
	forms bt.Types
	// types holds, by name, the types that scripts can meet. A name that two of them share has nil.
	types map[string]reflect.Type
}

func newCodec(config Config, forms bt.Types) codec {
	c := codec{host: config.Codec, forms: forms, types: map[string]reflect.Type{}}
	seen := map[reflect.Type]bool{}
	for _, x := range []any{
		false, "", 0, int8(0), int16(0), int32(0), int64(0), uint(0), uint8(0), uint16(0), uint32(0), uint64(0),
		float32(0), 0.0, time.Duration(0), []any{}, struct{}{},
	} {
		c.learn(reflect.TypeOf(x), seen)
	}
	for _, e := range config.Exposures {
		c.learn(e.Type, seen)
		for _, method := range e.Methods {
			c.learn(reflect.TypeOf(method), seen)
		}
		for _, p := range e.Properties {
			c.learn(reflect.TypeOf(p.Get), seen)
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
	seen[t] = true
	if _, clash := c.types[t.String()]; clash {
		c.types[t.String()] = nil
	} else {
		c.types[t.String()] = t
	}
	switch t.Kind() {
	case reflect.Struct:
		for _, f := range c.forms.Fields(t) {
			c.learn(f.Type, seen)
		}
	case reflect.Func:
		for out := range t.Outs() {
			c.learn(out, seen)
		}
		for in := range t.Ins() {
			if in.Kind() == reflect.Func { // a Lua function may stand for it, and keep its arguments
				for arg := range in.Ins() {
					c.learn(arg, seen)
				}
			}
		}
	case reflect.Map:
		c.learn(t.Key(), seen)
		c.learn(t.Elem(), seen)
	case reflect.Pointer, reflect.Slice, reflect.Array:
		c.learn(t.Elem(), seen)
	default:
	}
}

// These bound the types that a save can make the process build.
const (
	maxTypeName  = 256
	maxArraySize = 1 << 16
)

// typeNamed also knows the pointers, slices, arrays and maps of the types that it has learnt. It returns nil for others.
func (c codec) typeNamed(name string) reflect.Type {
	if t, learnt := c.types[name]; learnt || len(name) > maxTypeName {
		return t
	}
	if rest, ok := strings.CutPrefix(name, "*"); ok {
		if t := c.typeNamed(rest); t != nil {
			return reflect.PointerTo(t)
		}
		return nil
	}
	opening, rest, _ := strings.Cut(name, "[")
	inside, rest, closed := strings.Cut(rest, "]")
	if !closed {
		return nil
	}
	item := c.typeNamed(rest)
	switch length, err := strconv.ParseUint(inside, 10, 16); {
	case item == nil:
	case opening == "map":
		if key := c.typeNamed(inside); key != nil && key.Comparable() {
			return reflect.MapOf(key, item)
		}
	case opening == "" && inside == "":
		return reflect.SliceOf(item)
	case opening == "" && err == nil && length*max(uint64(item.Size()), 1) <= maxArraySize && item.Size() > 0:
		return reflect.ArrayOf(int(length), item)
	}
	return nil
}

// typicalPlain is room for a vector.
const typicalPlain = 64

var errNoCodec = errors.New("there is no codec: give the runtime one with luabridge.Codec")

func (c codec) Encode(x any) (out []byte, err error) {
	defer recoverInto(&err)
	if inner := gotype.Unseal(bt.Object(x)); !inner.Identical(bt.Object(x)) {
		out, x = []byte{readOnly}, reflect.Indirect(reflect.ValueOf(inner.Object())).Interface()
	}
	data, refusal := c.ask(x)
	if refusal == nil {
		return append(append(out, byHost), data...), nil
	}
	v := reflect.ValueOf(x)
	if v.Kind() == reflect.Pointer && (v.Elem().Kind() == reflect.Slice || v.Elem().Kind() == reflect.Map) {
		out, v = append(out, asView), v.Elem()
	}
	w := plainWriter{codec: c, out: append(slices.Grow(out, typicalPlain), asPlain)}
	w.typed("", v, refusal)
	return w.out, w.err
}

// ask is the host's Encode.
func (c codec) ask(x any) (data []byte, err error) {
	if c.host == nil {
		return nil, errNoCodec
	}
	defer recoverInto(&err)
	return c.host.Encode(x)
}

func recoverInto(err *error) {
	if panicked := recover(); panicked != nil {
		*err = fmt.Errorf("the codec panicked: %v", panicked)
	}
}

func (c codec) Decode(data []byte) (x any, err error) {
	defer recoverInto(&err)
	switch {
	case len(data) > 1 && data[0] == readOnly && data[1] != readOnly:
		x, err = c.Decode(data[1:])
		return gotype.Seal(bt.ValueOf(x)), err
	case len(data) > 1 && data[0] == asView && data[1] == asPlain:
		if x, err = c.Decode(data[1:]); err != nil {
			return nil, err
		}
		view := reflect.New(reflect.TypeOf(x))
		view.Elem().Set(reflect.ValueOf(x))
		return view.Interface(), nil
	case len(data) > 0 && data[0] == asPlain:
		return c.decodePlain(string(data[1:]))
	case len(data) == 0 || data[0] != byHost:
		return nil, errors.New("a Go value in it was not saved by a runtime")
	}
	return c.recall(data[1:])
}

// recall is the host's Decode.
func (c codec) recall(data []byte) (any, error) {
	if c.host == nil {
		return nil, fmt.Errorf("it holds a Go value, and %w", errNoCodec)
	}
	return c.host.Decode(data)
}
