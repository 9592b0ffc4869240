package lua_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/lua"
	"github.com/btlua/btlua/luabridge/internal/lua/syntax"
)

const fuzzBudget = 20_000

// requireOrderly accepts a script's error, but not a Go panic turned into one.
func requireOrderly(t *testing.T, err *lua.Error) {
	t.Helper()
	if err != nil && !err.IsThrown {
		require.NotRegexp(t, "^(panic|cannot compile): ", err.Message)
		require.Positive(t, err.Line, err.Message)
	}
}

func FuzzScript(f *testing.F) {
	for _, cases := range [][]luaCase{miscompiled, deviating, runaways, refused} {
		for _, c := range cases {
			if len(c.source) < 400 {
				f.Add(c.source)
			}
		}
	}
	f.Add(`for i = 1, 2 do local a, b = pause() pcall(pause) end return pause()`)
	f.Add(`A(B())`)
	f.Add(`A.f(B())`)
	f.Add(`A:f(B())`)
	f.Add(`(0):A(A"")`)
	f.Add(`local o = { f = function() return 1 end } local function swap() o.f = function() return 2 end end return o:f(swap())`)
	f.Add(`local n = 0 local o = setmetatable({}, { __index = function() n = n + 1 return type end }) return o:f(type(1)), n`)
	f.Fuzz(func(t *testing.T, source string) {
		if _, err := syntax.Parse("test.lua", []byte(source)); err != nil {
			require.Positive(t, bt.DiagnosticsOf(err)[0].Line, err)
			return
		}
		_, err := compare(t, source, func(w *world) {
			w.define("pause", func(lua.Call) lua.Value { return lua.Int(1) })
			w.Fuel = fuzzBudget
		})
		requireOrderly(t, err)
	})
}

func fuzzCalls(f *testing.F, source string) func(t *testing.T, args ...lua.Value) {
	w := newWorld(f, way{})
	functions := lua.TableOf(w.value(source))
	return func(t *testing.T, args ...lua.Value) {
		for _, fn := range functions.Items() {
			w.Fuel = fuzzBudget
			_, err := w.Try(fn, args...)
			requireOrderly(t, err)
		}
	}
}

func FuzzPattern(f *testing.F) {
	f.Add("a (b) c", "^(%a+)%s*%b()()", "%1%%", 1)
	f.Add("aa]-", "%f[^%z][]a-c-]-(.?)%1$", "%0%2", -2)
	try := fuzzCalls(f, `return { function(s, p, _, n) s:find(p, n) s:match(p, n) end,
		function(s, p, r) s:gsub(p, r) end, function(s, p) for _ in s:gmatch(p) do end end }`)
	f.Fuzz(func(t *testing.T, subject, pattern, replacement string, n int) {
		try(t, bt.String(subject), bt.String(pattern), bt.String(replacement), bt.Number(float64(n)))
	})
}

func FuzzFormat(f *testing.F) {
	f.Add("%+05d %-8.3s %#.3g%%", 1.5, "0x1p4")
	f.Add("%#x %q %c", -1e300, "\x00")
	try := fuzzCalls(f, `return { function(f, n, s) f:format(n, s, n, s) end, function(_, n, s) tonumber(s) tonumber(s, n) end }`)
	f.Fuzz(func(t *testing.T, format string, n float64, s string) {
		try(t, bt.String(format), bt.Number(n), bt.String(s))
	})
}
