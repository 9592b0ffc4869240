package sandbox_test

import (
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/luabridge/internal/sandbox"
)

// finish resumes a thread with 0, 1, 2... until it ends.
func finish(thread *sandbox.Thread) (result lua.LValue, pauses int, err *sandbox.Error) {
	for done := false; ; pauses++ {
		if result, done, err = thread.Resume(lua.LNumber(pauses)); done {
			return result, pauses, err
		}
	}
}

func TestPausing(t *testing.T) {
	w := newWorld(t)
	for _, c := range []struct {
		source, want string
		pauses       int
	}{
		{`return ...`, "arg", 0},
		{`pause()`, "nil", 1},
		{`local a, b, c = pause() return a .. tostring(b) .. tostring(c)`, "1nilnil", 1},
		{`return pause()`, "1", 1},
		{`local function f() return pause() end local a, b = f() return a + f() .. tostring(b)`, "3nil", 2},
		{`return table.concat { "a", pause(), pause() } .. select("#", pause())`, "a121", 3},
		{`local n = 0 for _, v in ipairs { 10, 20 } do n = n + v + pause() end return n`, "33", 2},
		{`local n = 0 local function f() n = n + pause() end f() pcall(error) f() return n`, "3", 2},
		{`return setmetatable({}, { __call = function() return pause() + 1 end })()`, "2", 1},
		{`local function f(n, ...) if n == 0 then return pause() end return 1 + f(n - 1, ...) end return f(50, 1, 2, 3)`, "51", 1},
	} {
		result, pauses, err := finish(w.Start(w.compile(c.source), lua.LString("arg")))
		require.Nil(t, err, c.source)
		assert.Equal(t, c.want, result.String(), c.source)
		assert.Equal(t, c.pauses, pauses, c.source)
	}
	assert.Zero(t, w.L.GetTop())
}

func TestPausingWhereItCannotWork(t *testing.T) {
	w := newWorld(t)
	require.EqualError(t, w.failure("\npause()"), "test.lua:2: cannot pause here")
	for source, place := range map[string]string{
		`error(select(2, pcall(function() pause() end)), 0)`:                     "`pcall`",
		`return setmetatable({}, { __index = function() pause() end }).x`:        "a metamethod",
		`return setmetatable({}, { __add = function() return pause() end }) + 1`: "a metamethod",
		`for _ in function() pause() end do end`:                                 "the iterator",
		`for _ in pause do end`:                                                  "the iterator",
		`table.sort({ 1, 2 }, function() pause() end)`:                           "`table.sort`",
		`("a"):gsub(".", pause)`:                                                 "`string.gsub`",
	} {
		_, pauses, err := finish(w.Start(w.compile("\n" + source)))
		require.NotNil(t, err, source)
		assert.Contains(t, err.Error(), "test.lua:2: cannot pause inside "+place)
		assert.Zero(t, pauses)
	}
}

func TestClosedThreadsAreReusedCleanly(t *testing.T) {
	w := newWorld(t)
	body := w.compile(`local v = ... get = function() return v end local function wait() pause() end wait()`)
	thread := w.Start(body, lua.LString("kept"))
	assert.Equal(t, []*lua.LFunction{body}, slices.Collect(thread.Functions()))
	_, done, _ := thread.Resume(lua.LNil)
	require.False(t, done)
	assert.Len(t, slices.Collect(thread.Functions()), 2)
	thread.Close()
	assert.Empty(t, slices.Collect(thread.Functions()))

	other := w.Start(w.compile(`local a, b = 1, 2 pause() return get()`))
	thread.Close()
	_, _, err := thread.Resume(lua.LNil)
	require.NotNil(t, err)
	result, _, err := finish(other)
	require.Nil(t, err)
	assert.Equal(t, "kept", result.String())
}

func TestThreadThatClosesOrResumesItself(t *testing.T) {
	w := newWorld(t)
	var thread *sandbox.Thread
	w.define("meddle", func(*lua.LState) int {
		_, _, err := thread.Resume(lua.LNil)
		assert.NotNil(t, err)
		thread.Close()
		return 0
	})
	thread = w.Start(w.compile(`meddle() pause() error "unreachable"`))
	_, pauses, err := finish(thread)
	assert.Nil(t, err)
	assert.Zero(t, pauses)
}

func TestThreadsInsideThreadsAreBounded(t *testing.T) {
	w := newWorld(t)
	body := w.compile(`nest()`)
	w.define("nest", func(*lua.LState) int {
		_, _, err := finish(w.Start(body))
		panic(err)
	})
	assert.Equal(t, "stack overflow", w.failure("nest()").Message)
}

func TestPausedThreadsAreSmall(t *testing.T) {
	w := newWorld(t)
	body, threads := w.compile(`pause()`), make([]*sandbox.Thread, 500)
	heap := func() uint64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return stats.HeapAlloc
	}
	before := heap()
	for i := range threads {
		threads[i] = w.Start(body)
		_, _, _ = threads[i].Resume(lua.LNil)
	}
	assert.Less(t, int(heap()-before)/len(threads), 10<<10)
	runtime.KeepAlive(threads)
}

func TestAThreadCallsAsDeeplyAsAnyCodeButPausesOnlyNearItsTop(t *testing.T) {
	w := newWorld(t)
	const down = `local function down(n, f, ...) if n == 0 then return f(...) end local a, b = down(n - 1, f, ...) return a + 1, b end `
	result, pauses, err := finish(w.Start(w.compile(down + `
		local depth, extra = down(800, function(x) return 0, x end, 7)
		local chain = setmetatable({}, { __index = function(t, n) return n > 0 and t[n - 1] + 1 or 0 end })
		local ok, caught = pcall(down, 100, error, "deep")
		down(30, function() pause() return 0 end)
		return depth .. " " .. extra .. " " .. chain[200] .. " " .. tostring(ok) .. " " .. caught:sub(-4)`)))
	require.Nil(t, err)
	assert.Equal(t, "800 7 200 false deep", result.String())
	assert.Equal(t, 1, pauses)

	_, _, err = finish(w.Start(w.compile(down + `down(60, function() pause() end)`)))
	require.NotNil(t, err)
	assert.Contains(t, err.Hint, "up to 56 deep")
	_, _, err = finish(w.Start(w.compile(down + `down(5000)`)))
	require.NotNil(t, err)
	assert.Equal(t, "stack overflow", err.Message)
}
