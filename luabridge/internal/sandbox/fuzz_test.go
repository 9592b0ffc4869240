package sandbox_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/luabridge/internal/sandbox"
)

const fuzzBudget = 20_000

// requireOrderly accepts a script's error, but not a Go panic turned into one.
func requireOrderly(t *testing.T, err *sandbox.Error) {
	t.Helper()
	if err != nil && err.Value == nil {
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
	f.Fuzz(func(t *testing.T, source string) {
		chunk, err := sandbox.Compile("test.lua", []byte(source))
		if err != nil {
			var e *sandbox.Error
			require.ErrorAs(t, err, &e)
			requireOrderly(t, e)
			return
		}
		w := newWorld(t)
		w.Fuel = fuzzBudget
		_, _, failure := finish(w.Start(chunk.Function(w.globals)))
		requireOrderly(t, failure)
		sandbox.Freeze(w.globals)
		w.Fuel = fuzzBudget
		_, failure = w.Call(chunk.Function(w.globals))
		requireOrderly(t, failure)
		require.Zero(t, w.L.GetTop())
	})
}

// fuzzCalls returns a function that calls each of the functions that source returns.
func fuzzCalls(f *testing.F, source string) func(t *testing.T, args ...lua.LValue) {
	w := newWorld(f)
	functions, err := w.CallMulti(w.compile(source), nil)
	require.Nil(f, err)
	return func(t *testing.T, args ...lua.LValue) {
		for _, fn := range functions {
			w.Fuel = fuzzBudget
			_, err := w.Call(fn, args...)
			requireOrderly(t, err)
		}
	}
}

func FuzzPattern(f *testing.F) {
	f.Add("a (b) c", "^(%a+)%s*%b()()", "%1%%", 1)
	f.Add("aa]-", "%f[^%z][]a-c-]-(.?)%1$", "%0%2", -2)
	try := fuzzCalls(f, `return function(s, p, _, n) s:find(p, n) s:match(p, n) end,
		function(s, p, r) s:gsub(p, r) end, function(s, p) for _ in s:gmatch(p) do end end`)
	f.Fuzz(func(t *testing.T, subject, pattern, replacement string, n int) {
		try(t, lua.LString(subject), lua.LString(pattern), lua.LString(replacement), lua.LNumber(n))
	})
}

func FuzzFormat(f *testing.F) {
	f.Add("%+05d %-8.3s %#.3g%%", 1.5, "0x1p4")
	f.Add("%#x %q %c", -1e300, "\x00")
	try := fuzzCalls(f, `return function(f, n, s) f:format(n, s, n, s) end, function(_, n, s) tonumber(s) tonumber(s, n) end`)
	f.Fuzz(func(t *testing.T, format string, n float64, s string) {
		try(t, lua.LString(format), lua.LNumber(n), lua.LString(s))
	})
}
