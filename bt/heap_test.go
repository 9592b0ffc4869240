package bt_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/btlua/btlua/bt"
)

// table stands in for a script's table.
type table struct {
	entries [][2]bt.Value
	meta    bt.Value
	frozen  bool
	gone    []int
}

func tableOf(pairs ...any) *table {
	t := &table{}
	for i := 0; i < len(pairs); i += 2 {
		t.put(pairs[i], pairs[i+1])
	}
	return t
}

func (t *table) put(key, value any) {
	t.entries = append(t.entries, [2]bt.Value{bt.ValueOf(key), bt.ValueOf(value)})
}

func (t *table) at(key any) any { return t.Get(bt.ValueOf(key)).Interface() }

func (t *table) Len() int {
	n := 0
	for t.at(n+1) != nil {
		n++
	}
	return n
}

func (t *table) Get(key bt.Value) bt.Value {
	for k, v := range t.All() {
		if k.Equal(key) {
			return v
		}
	}
	return bt.Value{}
}

func (t *table) All() iter.Seq2[bt.Value, bt.Value] {
	return func(yield func(bt.Value, bt.Value) bool) {
		for _, e := range t.entries {
			if !yield(e[0], e[1]) {
				return
			}
		}
	}
}

func (t *table) Clone() bt.Value {
	return bt.Object(&table{entries: append([][2]bt.Value(nil), t.entries...)})
}

// heap stands in for a scripting layer that has one constant, "class".
type heap struct{ class *table }

func (h heap) Name(v bt.Value) (string, bool) { return "class", v.Identical(bt.Object(h.class)) }

func (h heap) Constant(name string) (bt.Value, error) {
	if name != "class" || h.class == nil {
		return bt.Value{}, fmt.Errorf("it refers to %s, which the scripts no longer define", name)
	}
	return bt.Object(h.class), nil
}

func (heap) Identify(v bt.Value) (any, error) {
	switch x := v.Object().(type) {
	case *table:
		return x, nil
	case func():
		return nil, errors.New("it is a function")
	}
	return nil, nil
}

func (heap) Export(_ *bt.Agent, v bt.Value, parts []bt.Value) (string, []bt.Value, error) {
	t := v.Object().(*table)
	parts = append(parts, t.meta)
	for _, e := range t.entries {
		parts = append(parts, e[:]...)
	}
	if t.frozen {
		return "frozen table", parts, nil
	}
	return "table", parts, nil
}

func (h heap) Import(int) bt.Importer { return h }

func (heap) Make(_ *bt.Agent, tag string) (bt.Value, error) {
	return bt.Object(&table{frozen: tag == "frozen table"}), nil
}

func (heap) Fill(_ *bt.Agent, v bt.Value, _ string, parts []bt.Value, gone []int) error {
	if len(parts)%2 == 0 {
		return errors.New("a table is cut short")
	}
	t := v.Object().(*table)
	t.meta, t.gone = parts[0], slices.Clone(gone)
	for i := 1; i < len(parts); i += 2 {
		t.put(parts[i], parts[i+1])
	}
	return nil
}

func (heap) Finish([]bt.Value) error { return nil }

// listCodec saves lists of integers.
type listCodec struct{}

var errNoList = errors.New("it is no list")

func (listCodec) Encode(value any) ([]byte, error) {
	if _, ok := value.([]int); !ok {
		return nil, errNoList
	}
	return json.Marshal(value)
}

func (listCodec) Decode(data []byte) (any, error) {
	var list []int
	err := json.Unmarshal(data, &list)
	return list, err
}

// equip lets a crowd save tables and lists.
func equip(c *bt.Crowd) *bt.Crowd {
	c.Codec, c.Heap = listCodec{}, heap{&table{}}
	return c
}
