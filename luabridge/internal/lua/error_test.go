package lua_test

import (
	"errors"
	"io"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/lua"
)

func TestErrorsNameTheCulprit(t *testing.T) {
	for source, want := range map[string]string{
		`return bb.target.x`:             "attempt to index `bb.target`, which is nil",
		`bb.target.x = 1`:                "attempt to index `bb.target`, which is nil",
		`bb.target:move()`:               "attempt to index `bb.target`, which is nil",
		`return bb.n[1]`:                 "attempt to index `bb.n`, which is a number",
		`bb:move(1)`:                     "attempt to call `bb:move`, which is nil",
		`return bb["a b"](1)`:            "attempt to call `bb[\"a b\"]`, which is nil",
		`return bb.n + bb[bb.n + 1]`:     "attempt to perform arithmetic on `bb[bb.n + 1]`, which is nil",
		`return bb % 2`:                  "attempt to perform arithmetic on `bb`, which is a table",
		`return -bb.s`:                   "attempt to perform arithmetic on `bb.s`, which is a string",
		`return -bb`:                     "attempt to perform arithmetic on `bb`, which is a table",
		`return "1" * type(1)`:           "attempt to perform arithmetic on `type(1)`, which is a string",
		`return {} / 2`:                  "attempt to perform arithmetic on a table value",
		`return "a" .. bb.name .. "b"`:   "attempt to concatenate `bb.name`, which is nil",
		`return "a" .. "b" .. bb.name`:   "attempt to concatenate `bb.name`, which is nil",
		`return #bb.list`:                "attempt to get the length of `bb.list`, which is nil",
		`return bb.hp > 5`:               "attempt to compare `bb.hp` (nil) with a number",
		`return bb.n <= bb.s`:            "attempt to compare `bb.n` (a number) with `bb.s` (a string)",
		`for _ = 1, bb.count do end`:     "'for' limit must be a number, but is nil",
		`for _ in bb do end`:             "attempt to iterate over a table value",
		`bb[bb.key] = 1`:                 "table index is nil",
		`bb[0 / 0] = 1`:                  "table index is NaN",
		`next(bb, "other")`:              "invalid key to 'next'",
		`ipairs(bb.list)`:                "bad argument #1 to 'ipairs' (table expected, got nil)",
		`bb.s:rep()`:                     "bad argument #1 to 'rep' (number expected, got no value)",
		`table.sort { 1, "a" }`:          "attempt to compare a string with a number",
		`assert(bb.x)`:                   "assertion failed!",
		`error "100% wrong"`:             "100% wrong",
		`return pritn`:                   "undefined global `pritn`",
		`return os.time()`:               "`os` is not available to scripts",
		`table.concat { 1, {} }`:         "invalid value (table) at index 2 in table for 'concat'",
		`string.find("a", "[a")`:         "malformed pattern (missing ']')",
		`return string.format("%d", bb)`: "bad argument #2 to 'format' (number expected, got table)",
	} {
		t.Run(source, func(t *testing.T) {
			const start = "local bb = { n = 1, s = 'text' }\n"
			require.EqualError(t, failure(t, start+source), "test.lua:2: "+want)
			assert.Equal(t, "false test.lua:2: "+want, text(t, start+"return pcall(function() "+source+" end)"))
		})
	}
}

func TestGlobalsAreAWhitelist(t *testing.T) {
	assert.Equal(t, "assert error getmetatable ipairs pairs pcall print rawequal rawget rawset select setmetatable "+
		"tonumber tostring type unpack xpcall next string math table bit _VERSION _G pause",
		text(t, `local t = {} for name in pairs(_G) do t[#t + 1] = name end return unpack(t)`))
	for name, hint := range map[string]string{
		"os": "bb.now", "io": "print", "loadstring": "require", "coroutine": "bt.task", "debug": "traceback",
		"setfenv": "argument", "collectgarbage": "remove", "newproxy": "metatable", "ipiars": "`ipairs`", "zzzzzzz": "local",
	} {
		assert.Contains(t, failure(t, "return "+name).Hint, hint)
	}
}

func TestAScopeKeepsItsWrites(t *testing.T) {
	w := newWorld(t, way{})
	globals := w.globals
	lua.Freeze(globals.Value())
	w.globals = lua.NewScope(globals)
	assert.Equal(t, "112", w.ToString(w.value(`x = 1 return x .. _G.x .. math.abs(-2)`)))
	_, err := w.run(`return tostirng`)
	assert.Contains(t, err.Hint, "`tostring`")
	assert.True(t, globals.Named("x").IsNil())
}

func TestTraceback(t *testing.T) {
	err := failure(t, `local M = {}
		local function inner() error "x" end
		function M:outer() inner() end
		local t = { tick = function() M:outer() end }
		t.tick()`)
	assert.Equal(t, []string{
		"test.lua:2: in `inner`", "test.lua:3: in `M.outer`", "test.lua:4: in `tick`", "test.lua:5: in the main chunk",
	}, err.Traceback)
}

func TestErrorValues(t *testing.T) {
	err := failure(t, `error { code = 1 }`)
	assert.Equal(t, "error called with a table", err.Message)
	assert.Equal(t, "table", lua.Type(err.Value))
	assert.Equal(t, "lost", failure(t, `error { message = "lost" }`).Message)
	assert.Equal(t, "told", failure(t, `error(setmetatable({}, { __tostring = function() return "told" end }))`).Message)
	assert.Contains(t, failure(t, `error(setmetatable({}, { __tostring = error }))`).Hint, "__tostring")
	assert.Equal(t, 2, failure(t, "local function f() error('x', 2) end\nf()").Line)
}

func TestGoFunctionsFailAtTheScriptsLine(t *testing.T) {
	shared := &lua.Error{Message: "m", Hint: "h", Cause: io.EOF}
	for want, panicked := range map[string]any{
		"test.lua:2: m":           shared,
		"test.lua:2: panic: boom": "boom",
		"test.lua:2: panic: EOF":  io.EOF,
		"other.lua:9: placed":     &lua.Error{Pos: bt.Pos{File: "other.lua", Line: 9}, Message: "placed"},
	} {
		for _, how := range ways {
			w := newWorld(t, how)
			w.define("fail", func(lua.Call) lua.Value { panic(panicked) })
			_, err := w.run("\nreturn fail()")
			require.EqualError(t, err, want)
			assert.Equal(t, panicked == shared || panicked == io.EOF, errors.Is(err, io.EOF))
			got, _ := w.run("\nreturn select(2, pcall(fail))")
			assert.Equal(t, want, got.text)
		}
	}
	assert.Empty(t, shared.File, "the panic's value is left alone")
}

func TestCallsAreReentrant(t *testing.T) {
	for _, how := range ways {
		w := newWorld(t, how)
		w.define("inner", func(c lua.Call) lua.Value {
			v, err := c.Try(c.Arg(1))
			if err != nil {
				return bt.String(err.Message)
			}
			return v
		})
		got, _ := w.run(`local n = 0
			local function count() n = n + 1 return n end
			local a, b, c = inner(function() count() error "x" end), inner(count), inner(nil)
			return table.concat({ a, b, c, count(), n }, " ")`)
		assert.Equal(t, "x 2 attempt to call a nil value 3 3", got.text)
	}
}
