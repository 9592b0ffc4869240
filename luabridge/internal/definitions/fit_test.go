package definitions_test

import (
	"maps"
	"reflect"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/definitions"
	"github.com/btlua/btlua/luabridge/internal/lua"
)

type (
	mood  int
	point struct {
		X int8   `lua:"x"`
		Y string `lua:"y"`
	}
)

const annotations = `---@alias Mood "x"|"calm"
---@alias int8 integer
---@class Point
---@field x int8
---@field y string`

func scalars() *rapid.Generator[any] {
	return rapid.SampledFrom([]any{nil, true, 0.0, 1.0, -1.0, 5.5, 127.0, 128.0, 256.0, -129.0, 1e10, "", "x", "calm", "1"})
}

// values makes scalars, lists of them and records of them.
func values() *rapid.Generator[lua.Value] {
	return rapid.Custom(func(t *rapid.T) lua.Value {
		table := lua.NewTable()
		switch rapid.IntRange(0, 2).Draw(t, "form") {
		case 0:
			return bt.ValueOf(scalars().Draw(t, "scalar"))
		case 1:
			for _, item := range rapid.SliceOfN(scalars(), 0, 2).Draw(t, "items") {
				if item != nil {
					table.Append(bt.ValueOf(item))
				}
			}
		default:
			for _, name := range rapid.SliceOfN(rapid.SampledFrom([]string{"x", "y", "z"}), 1, 2).Draw(t, "names") {
				table.Put(bt.String(name), bt.ValueOf(scalars().Draw(t, name)))
			}
		}
		return table.Value()
	})
}

func TestAValueFitsATypeJustIfTheGameTakesIt(t *testing.T) {
	declared := definitions.New()
	declared.ReadScript("a.lua", []byte(annotations))
	forms := bt.Types{reflect.TypeFor[mood](): {Names: map[string]any{"x": mood(0), "calm": mood(1)}}}
	types := map[string]any{
		"number": 0.0, "integer": int64(0), "int8": int8(0), "uint8": uint8(0), "uint32": uint32(0), "string": "", "boolean": false,
		"integer|nil": new(int64(0)), "Mood": mood(0), "Mood?": new(mood(0)), "Mood[]": []mood{}, "table<string, int8>": map[string]int8{},
		"Point": point{},
	}
	rapid.Check(t, func(t *rapid.T) {
		v := values().Draw(t, "value")
		for _, luaType := range slices.Sorted(maps.Keys(types)) {
			if luaType == "Point" && v.IsNil() { // definitions that are written by hand do not tell a struct from a handle
				continue
			}
			err := forms.Decode(v, reflect.New(reflect.TypeOf(types[luaType])).Elem())
			misfit := declared.Fit(luaType, v)
			require.Equal(t, err == nil, misfit == nil, "%v as %s: %v, %v", v, luaType, err, misfit)
		}
	})
}

func TestTypesAndValuesThatContainThemselves(t *testing.T) {
	declared, loop := definitions.New(), lua.NewTable()
	declared.ReadScript("a.lua", []byte("---@alias A B|B\n---@alias B A?\n---@alias List List[]"))
	loop.Append(loop.Value())
	assert.Nil(t, declared.Fit("A", bt.Number(1)))
	assert.Nil(t, declared.Fit("List", loop.Value()))
	assert.NotNil(t, declared.Fit("List", bt.Number(1)))
}
