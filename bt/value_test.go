package bt_test

import (
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/btlua/btlua/bt"
)

type (
	vec struct {
		X float64 `lua:"x"`
		Y float64 `lua:"y"`
	}
	Entity struct {
		ID int64   `lua:"id"`
		HP float64 `lua:"hp"`
	}
	monster struct{ Entity }
	mood    string
	nested  []nested
)

func TestValuesEqualThemselvesAlone(t *testing.T) {
	entity := &Entity{}
	distinct := func() []any {
		return []any{
			nil, false, true, 0, 1, -1, math.Inf(1), "", "1", strings.Repeat("a", 2), "ab", int64(1 << 53), int64(1<<53 + 1), int64(math.MinInt64),
			uint64(1 << 63), uint64(math.MaxUint64), vec{1, 2}, vec{2, 1}, entity, struct{ p *int }{}, bt.From("1"),
		}
	}
	for i, x := range distinct() {
		assert.Equal(t, i > 1, bt.ValueOf(x).Truthy(), x)
		assert.Equal(t, i == 0, bt.ValueOf(x).IsNil(), x)
		for j, y := range distinct() {
			assert.Equal(t, i == j, bt.ValueOf(x).Equal(bt.ValueOf(y)), "%#v and %#v", x, y)
		}
	}
	assert.False(t, bt.ValueOf(entity).Equal(bt.ValueOf(&Entity{})))
	assert.False(t, bt.Number(math.NaN()).Equal(bt.Number(math.NaN())))
	assert.True(t, bt.Number(math.Copysign(0, -1)).Equal(bt.Int(0)))
	assert.True(t, bt.Uint(1<<60).Equal(bt.Int(1<<60)))
}

func TestValueOf(t *testing.T) {
	for _, c := range [][2]any{
		{uint8(3), 3.0}, {float32(0.5), 0.5}, {mood("glad"), "glad"}, {1500 * time.Millisecond, 1.5},
		{int64(1<<53 - 1), float64(1<<53 - 1)}, {int64(-1 << 53), int64(-1 << 53)}, {uint64(1 << 63), uint64(1 << 63)},
		{(*Entity)(nil), nil}, {map[string]int(nil), nil}, {bt.Bool(true), true}, {vec{1, 2}, vec{1, 2}},
	} {
		assert.Equal(t, c[1], bt.ValueOf(c[0]).Interface())
	}
}

func TestDecode(t *testing.T) {
	m := &monster{Entity{ID: 1}}
	for _, c := range [][2]any{
		{3, 3}, {255, uint8(255)}, {0.5, float32(0.5)}, {0.25, 250 * time.Millisecond}, {"glad", mood("glad")}, {true, true},
		{int64(math.MaxInt64), int64(math.MaxInt64)}, {int64(math.MinInt64), int64(math.MinInt64)}, {int64(1<<53 + 1), uint64(1<<53 + 1)},
		{uint64(math.MaxUint64), uint64(math.MaxUint64)}, {nil, (*Entity)(nil)}, {&vec{1, 2}, vec{1, 2}}, {m, &m.Entity},
		{tableOf("y", 2), vec{0, 2}}, {tableOf(1, "a", 2, "b"), []string{"a", "b"}}, {[]int{1, 2}, [2]float64{1, 2}},
		{tableOf("a", tableOf("x", 1)), map[mood]vec{"a": {1, 0}}}, {tableOf("id", int64(1<<60)), monster{Entity{ID: 1 << 60}}},
	} {
		dst := reflect.New(reflect.TypeOf(c[1])).Elem()
		require.NoError(t, bt.ValueOf(c[0]).Decode(dst), c[0])
		assert.Equal(t, c[1], dst.Interface())
	}
}

func TestDecodeRefuses(t *testing.T) {
	loop, wide := tableOf(), tableOf()
	loop.put(1, loop)
	for range 30 {
		wide = tableOf(1, wide, 2, wide)
	}
	for _, c := range []struct {
		from, into any
		want       string
	}{
		{1.5, 7, "want a whole number that fits int, got 1.5"},
		{300, uint8(7), "fits uint8, got 300"},
		{-1, uint(7), "fits uint, got -1"},
		{math.NaN(), 7, "got NaN"},
		{1e18, int64(7), "got 1e+18"},
		{1e39, float32(7), "want a number, got 1e+39"},
		{int64(1<<53 + 1), 7.0, "want a number, got 9007199254740993"},
		{int64(1<<53 + 1), int32(7), "fits int32"},
		{int64(1<<53 + 1), sec, "want a number of seconds"},
		{int64(math.MinInt64), uint64(7), "fits uint64"},
		{uint64(1 << 63), int64(7), "fits int64"},
		{math.Inf(1), sec, "want a number of seconds"},
		{"1", 7, `got "1"`},
		{1, "text", "want a string, got 1"},
		{nil, true, "want true or false, got nil"},
		{&vec{}, &Entity{}, "want *bt_test.Entity, got vec{}"},
		{tableOf("x", 1, "y", "far"), vec{7, 7}, `at "y": want a number, got "far"`},
		{tableOf("hpp", 1), Entity{}, `Entity has no field "hpp" (did you mean "hp"?)`},
		{tableOf("a", 1), []int{7}, `want a list, got a table with the key "a"`},
		{tableOf(1, 1), [2]int{}, "want a list of 2, got 1"},
		{loop, nested{}, "nested more than 32 deep"},
		{wide, nested{}, "too large"},
	} {
		dst := reflect.New(reflect.TypeOf(c.into)).Elem()
		dst.Set(reflect.ValueOf(c.into))
		require.ErrorContains(t, bt.ValueOf(c.from).Decode(dst), c.want)
		assert.Equal(t, c.into, dst.Interface())
	}
}

func TestGet(t *testing.T) {
	bb := spawn(t, bt.Idle()).set("n", 3).set("half", 0.5).set("big", int64(1<<40)).set("no", false).set("s", "x").Blackboard()
	got := func(value any, ok bool) string { return fmt.Sprintf("%v %v", value, ok) }
	for _, c := range [][2]string{
		{"3 true", got(bt.Get[int](bb, "n"))},
		{"3s true", got(bt.Get[time.Duration](bb, "n"))},
		{"3 true", got(bt.Get[any](bb, "n"))},
		{"1099511627776 true", got(bt.Get[int64](bb, "big"))},
		{"0.5 true", got(bt.Get[float64](bb, "half"))},
		{"false true", got(bt.Get[bool](bb, "no"))},
		{"x true", got(bt.Get[string](bb, "s"))},
		{"0 false", got(bt.Get[int](bb, "half"))},
		{"0 false", got(bt.Get[float64](bb, "s"))},
		{"false false", got(bt.Get[bool](bb, "missing"))},
		{"<nil> false", got(bt.Get[*Entity](bb, "missing"))},
	} {
		assert.Equal(t, c[0], c[1])
	}
}

func TestValueString(t *testing.T) {
	loop := tableOf()
	loop.put("self", loop)
	for want, x := range map[string]any{
		`"a\x1b\n"`:                     "a\x1b\n",
		`{1, "two", x = true}`:          tableOf(1, 1, 2, "two", "x", true),
		`{[2] = 1, [10] = 1}`:           map[int]int{10: 1, 2: 1},
		`{a = 2, ["b c"] = 1}`:          map[string]int{"b c": 1, "a": 2},
		`{0, 0, 0, 0, 0, 0, 0, 0, …}`:   make([]int, 100),
		`{self = {self = {…}}}`:         loop,
		`vec{x = 1, y = 0.1}`:           vec{1, 0.1},
		`Entity{id = 9007199254740993}`: &Entity{ID: 1<<53 + 1, HP: 5},
		`chan int`:                      make(chan int),
	} {
		assert.Equal(t, want, bt.ValueOf(x).String())
	}
}

func TestCloneIsDeepButSharesHandles(t *testing.T) {
	entity, list := &Entity{}, []int{1}
	original := map[string]any{"list": list, "again": list, "entity": entity, "values": []bt.Value{bt.ValueOf(list), {}}, "none": nil}
	original["left"], original["right"] = original, original

	clone := bt.ValueOf(original).Clone().Object().(map[string]any)
	clone["list"].([]int)[0] = 2
	clone["left"].(map[string]any)["new"] = true
	assert.Equal(t, []int{1}, list)
	assert.NotContains(t, original, "new")
	assert.Contains(t, clone, "new")
	assert.Equal(t, []int{2}, clone["again"])
	assert.Equal(t, "{{2}, nil}", bt.ValueOf(clone["values"]).String())
	assert.Same(t, entity, clone["entity"])
}
