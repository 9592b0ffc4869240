package lua_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/lua"
)

// A table is compared with a list of entries in the order of their insertion.
func TestTablesAgreeWithAModel(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		table, model := lua.NewTable(), map[any]float64{}
		keys := rapid.OneOf(rapid.IntRange(-2, 20).AsAny(), rapid.StringMatching("(abcdefghi){0,2}[a-c]{0,4}").AsAny(),
			rapid.SampledFrom([]any{true, 1.5, 6e7, 1e300, math.Copysign(0, -1), math.Inf(-1)}))
		for i, key := range rapid.SliceOfN(keys, 0, 300).Draw(t, "keys") {
			k := bt.ValueOf(key)
			if rapid.IntRange(0, 2).Draw(t, "remove") == 0 {
				table.Put(k, lua.Value{})
				delete(model, k.Interface())
			} else {
				table.Put(k, lua.Int(i))
				model[k.Interface()] = float64(i)
			}
			n := table.Len()
			require.True(t, table.Get(lua.Int(n+1)).IsNil() && (n == 0 || !table.Get(lua.Int(n)).IsNil()), "%d is no border", n)
		}
		got := map[any]float64{}
		for key, value := range table.All() {
			require.NotContains(t, got, key.Interface())
			require.Equal(t, value, table.Get(key))
			got[key.Interface()], _ = value.Number()
		}
		require.Equal(t, model, got)
	})
}

func TestAScalarWithTheBitsOfAStringIsNotThatString(t *testing.T) {
	for _, v := range []lua.Value{bt.Number(-math.SmallestNonzeroFloat64), bt.Int(math.MinInt64 + 1), bt.Uint(1<<63 + 1)} {
		assert.False(t, lua.SameText(v, bt.String("\x00")), v)
	}
}

func TestSteadyDataTakesSteadyMemory(t *testing.T) {
	for _, key := range []string{"n", "-n", `"k" .. n`, "n * 1000", "n + 0.5"} {
		w := newWorld(t, way{})
		queue := w.value(`local function key(n) return ` + key + ` end
			local q = {}
			for n = 1, 20000 do q[key(n)] = n q[key(n - 10)] = nil end
			return q`)
		assert.Less(t, lua.TableOf(queue).Size(), 4000, key)
	}
}
