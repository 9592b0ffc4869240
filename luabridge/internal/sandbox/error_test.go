package sandbox_test

import (
	"io"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/luabridge/internal/sandbox"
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
			w := newWorld(t)
			const start = "local bb = { n = 1, s = 'text' }\n"
			require.EqualError(t, w.failure(start+source), "test.lua:2: "+want)
			assert.Equal(t, "false test.lua:2: "+want, w.text(start+"return pcall(function() "+source+" end)"))
		})
	}
}

func TestGlobalsAreAWhitelist(t *testing.T) {
	w := newWorld(t)
	assert.Equal(t, "assert error getmetatable ipairs next pairs pcall print rawequal rawget rawset select setmetatable "+
		"tonumber tostring type unpack xpcall math string table _VERSION _G pause",
		w.text(`local t = {} for name in pairs(_G) do t[#t + 1] = name end return unpack(t)`))
	for name, hint := range map[string]string{
		"os": "bb.now", "io": "print", "loadstring": "require", "coroutine": "bt.task", "debug": "traceback",
		"setfenv": "argument", "collectgarbage": "remove", "newproxy": "metatable", "ipiars": "`ipairs`", "zzzzzzz": "local",
	} {
		assert.Contains(t, w.failure("return "+name).Hint, hint)
	}
	assert.Equal(t, "math.floor", sandbox.Builtin(w.value("return math.floor").(*lua.LFunction)))
	assert.Empty(t, sandbox.Builtin(w.value("return pause").(*lua.LFunction)))
}

func TestScopeKeepsItsWrites(t *testing.T) {
	w := newWorld(t)
	globals := w.globals
	sandbox.Freeze(globals)
	w.globals = sandbox.NewScope(globals)
	assert.Equal(t, "1 1 2", w.text(`x = 1 return x, _G.x, math.abs(-2)`))
	assert.Contains(t, w.failure(`return tostirng`).Hint, "`tostring`")
	assert.Equal(t, lua.LNil, globals.RawGetString("x"))
}

func TestTraceback(t *testing.T) {
	err := newWorld(t).failure(`local M = {}
		local function inner() error "x" end
		function M:outer() inner() end
		local t = { tick = function() M:outer() end }
		t.tick()`)
	assert.Equal(t, []string{
		"test.lua:2: in `inner`", "test.lua:3: in `M.outer`", "test.lua:4: in `tick`", "test.lua:5: in the main chunk",
	}, err.Traceback)
}

func TestErrorValues(t *testing.T) {
	w := newWorld(t)
	err := w.failure(`error { code = 1 }`)
	assert.Equal(t, "error called with a table", err.Message)
	assert.Equal(t, lua.LTTable, err.Value.Type())
	assert.Equal(t, "lost", w.failure(`error { message = "lost" }`).Message)
	assert.Equal(t, "told", w.failure(`error(setmetatable({}, { __tostring = function() return "told" end }))`).Message)
	assert.Contains(t, w.failure(`error(setmetatable({}, { __tostring = error }))`).Hint, "__tostring")
	assert.Equal(t, 2, w.failure("local function f() error('x', 2) end\nf()").Line)
}

func TestGoFunctionsFailAtTheScriptsLine(t *testing.T) {
	placed := &sandbox.Error{File: "other.lua", Line: 9, Message: "placed"}
	for want, fail := range map[string]func(L *lua.LState){
		"test.lua:2: raised":      func(*lua.LState) { sandbox.Raise("raised", "") },
		"test.lua:2: panic: boom": func(*lua.LState) { panic("boom") },
		"test.lua:2: stock":       func(L *lua.LState) { L.RaiseError("stock") },
		"other.lua:9: placed":     func(*lua.LState) { panic(placed) },
	} {
		w := newWorld(t)
		w.define("fail", func(L *lua.LState) int { fail(L); return 0 })
		require.EqualError(t, w.failure("\nreturn fail()"), want)
		assert.Equal(t, "false "+want, w.text("\nreturn pcall(fail)"))
	}

	w, shared := newWorld(t), &sandbox.Error{Message: "m", Hint: "h", Cause: io.EOF}
	w.define("wrapped", func(*lua.LState) int { panic(shared) })
	w.define("plain", func(*lua.LState) int { panic(io.EOF) })
	require.ErrorIs(t, w.failure("wrapped()"), io.EOF)
	require.ErrorIs(t, w.failure("plain()"), io.EOF)
	assert.Equal(t, "h", w.failure("wrapped()").Hint)
	assert.Empty(t, shared.File, "the panic's value is left alone")
}

func TestCallIsReentrant(t *testing.T) {
	w := newWorld(t)
	w.define("inner", func(L *lua.LState) int {
		v, err := sandbox.From(L).Call(L.Get(1))
		if err != nil {
			v = lua.LString(err.Message)
		}
		L.Push(v)
		return 1
	})
	const source = `local n = 0
		local function count() n = n + 1 return n end
		local a, b, c = inner(function() count() error "x" end), inner(count), inner(nil)
		return table.concat({ a, b, c, count(), n }, " ")`
	const want = "x 2 attempt to call a nil value 3 3"
	assert.Equal(t, want, w.text(source))
	got, _, err := w.Start(w.compile(source)).Resume(lua.LNil)
	require.Nil(t, err)
	assert.Equal(t, want, got.String())
	assert.Zero(t, w.L.GetTop())
}

func TestCallDoesNotAllocate(t *testing.T) {
	w := newWorld(t)
	fn := w.value(`return function(a, b) return a and b end`)
	assert.Zero(t, testing.AllocsPerRun(100, func() { _, _ = w.Call(fn, lua.LTrue, fn) }))
}
