package lua_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/btlua/btlua/luabridge/internal/lua"
)

const down = `local function down(n, f, ...) if n == 0 then return f(...) end local a, b = down(n - 1, f, ...) return a + 1, b end `

func TestPausing(t *testing.T) {
	for _, c := range []struct {
		source, want string
		pauses       int
	}{
		{`pause()`, "nil", 1},
		{`local a, b, c = pause() return a .. tostring(b) .. tostring(c)`, "1nilnil", 1},
		{`return pause()`, "1", 1},
		{`local function f() return pause() end local a, b = f() return a + f() .. tostring(b)`, "3nil", 2},
		{`return table.concat { "a", pause(), pause() } .. select("#", pause())`, "a121", 3},
		{`local n = 0 for _, v in ipairs { 10, 20 } do n = n + v + pause() end return n`, "33", 2},
		{`local n = 0 local function f() n = n + pause() end f() pcall(error) f() return n`, "3", 2},
		{`return setmetatable({}, { __call = function() return pause() + 1 end })()`, "2", 1},
		{`local function f(n, ...) if n == 0 then return pause() end return 1 + f(n - 1, ...) end return f(50, 1, 2, 3)`, "51", 1},
		{`local n = 0 repeat local k = pause() n = n + k until k > 1 and pause() > 3 return n`, "7", 5},
		{down + `local depth, extra = down(800, function(x) return 0, x end, 7)
			down(190, function() pause() return 0 end)
			return depth .. " " .. extra`, "800 7", 1},
	} {
		var fuel []int64
		for _, how := range tasks {
			w := newWorld(t, how)
			got, err := w.run(c.source)
			require.Nil(t, err, c.source)
			fuel = append(fuel, got.fuel)
			assert.Equal(t, []any{c.want, c.pauses, fuel[0]}, []any{got.text, w.pauses, got.fuel}, c.source)
		}
	}
}

func TestPausingWhereItCannotWork(t *testing.T) {
	_, err := newWorld(t, way{}).run("\npause()")
	require.EqualError(t, err, "test.lua:2: cannot pause here")
	for source, place := range map[string]string{
		`error(select(2, pcall(function() pause() end)), 0)`:                     "inside `pcall`",
		`return setmetatable({}, { __index = function() pause() end }).x`:        "inside a metamethod",
		`return setmetatable({}, { __add = function() return pause() end }) + 1`: "inside a metamethod",
		`for _ in function() pause() end do end`:                                 "inside the iterator",
		`for _ in pause do end`:                                                  "inside the iterator",
		`table.sort({ 1, 2 }, function() pause() end)`:                           "inside `table.sort`",
		`("a"):gsub(".", pause)`:                                                 "inside `string.gsub`",
		down + `down(210, function() pause() end)`:                               "here",
	} {
		for _, how := range tasks {
			w := newWorld(t, how)
			_, err := w.run("\n" + source)
			require.NotNil(t, err, source)
			assert.Contains(t, err.Error(), "test.lua:2: cannot pause "+place)
			assert.Zero(t, w.pauses)
		}
	}
}

// A random program pauses wherever it notes a value, and comes to what it does without pausing.
func TestRandomProgramsPauseAnywhere(t *testing.T) {
	pauses := 0
	for seed := range uint64(programCount(t)) {
		source := randomProgram(seed)
		want, _ := newWorld(t, way{}).run(source)
		for _, how := range tasks {
			w := newWorld(t, how)
			w.define("rest", func(c lua.Call) lua.Value {
				if c.At.Pausable {
					return c.Pause()
				}
				return lua.Value{}
			}).Pauses = true
			got, _ := w.run(strings.ReplaceAll(source, "--[[rest]]", "rest()"))
			require.Equal(t, []string{want.text, want.failure}, []string{got.text, got.failure}, "seed %d, %+v:\n%s", seed, how, source)
			pauses += w.pauses
		}
	}
	assert.Greater(t, pauses, programCount(t))
}
