package lua_test

import (
	"math"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/lua"
	"github.com/btlua/btlua/luabridge/internal/lua/compile"
	"github.com/btlua/btlua/luabridge/internal/lua/library"
	"github.com/btlua/btlua/luabridge/internal/lua/syntax"
	"github.com/btlua/btlua/luabridge/internal/lua/vm"
)

// way is one of the ways to run a function, which must all come to the same.
type way struct {
	compiled bool
	mode     lua.Mode
}

var ways = []way{
	{false, 0}, {true, 0}, {false, lua.Probed}, {true, lua.Probed},
	{false, lua.Resumable}, {true, lua.Resumable}, {false, lua.Resumable | lua.Probed}, {true, lua.Resumable | lua.Probed},
}

var tasks = ways[4:]

// world is a machine with globals, among them pause().
type world struct {
	lua.Machine
	way
	tb      testing.TB
	globals *lua.Table
	random  rand.PCG
	serial  uint32
	printed []string
	pauses  int
}

func newWorld(tb testing.TB, how way) *world {
	w := &world{tb: tb, way: how, globals: library.Globals()}
	backends := lua.Backends{Interpret: vm.Code, Strings: library.Strings}
	if how.compiled {
		backends.Compile = compile.Code
	}
	w.Init(w, backends)
	w.Watcher = w
	w.define("pause", lua.Call.Pause).Pauses = true
	return w
}

func (w *world) Random() uint64               { return w.random.Uint64() }
func (w *world) Print(_ bt.Pos, text string)  { w.printed = append(w.printed, text) }
func (w *world) Class(reflect.Type) lua.Class { panic("no Go values here") }
func (w *world) Grow()                        { w.Room = math.MaxInt }

func (w *world) Serial() uint32 {
	w.serial++
	return w.serial
}

func (*world) Indexed(*syntax.Expr, lua.Value, lua.Value)   {}
func (*world) Calling(*syntax.Expr, lua.Value, []lua.Value) {}
func (*world) Returned(lua.Value)                           {}

func (w *world) define(name string, native func(lua.Call) lua.Value) *lua.Function {
	fn := lua.NewNative(name, native)
	w.globals.Set(name, fn.Value())
	return fn
}

// load returns a file as a frozen function, which alone can be compiled. Its globals stay as they are.
func (w *world) load(source string) *lua.Function {
	w.tb.Helper()
	chunk, err := syntax.Parse("test.lua", []byte(source))
	require.NoError(w.tb, err, source)
	fn := lua.Load(chunk, lua.NewTable())
	lua.Freeze(fn.Value())
	fn.Env = w.globals
	return fn
}

// call resumes a task with 1, 2, 3… until it ends.
func (w *world) call(fn *lua.Function) (result lua.Value, err *lua.Error) {
	if err = w.Protect(true, func() {
		if w.mode&lua.Resumable == 0 {
			result = w.Enter(fn, w.mode)
			return
		}
		var task lua.Task
		var paused bool
		for result, paused = w.Start(&task, fn, w.mode); paused; result, paused = w.Resume(&task, w.mode, lua.Int(w.pauses)) {
			w.pauses++
		}
	}); err != nil {
		w.Spell(err)
	}
	return result, err
}

// value runs a file as scripts are loaded, and returns its result.
func (w *world) value(source string) lua.Value {
	w.tb.Helper()
	chunk, err := syntax.Parse("test.lua", []byte(source))
	require.NoError(w.tb, err, source)
	v, failure := w.Try(lua.Load(chunk, w.globals).Value())
	require.Nil(w.tb, failure, source)
	return v
}

// outcome is all that can be seen of a run.
type outcome struct {
	text, failure string
	traceback     []string
	fuel          int64
	printed       []string
}

func (w *world) run(source string) (outcome, *lua.Error) {
	w.tb.Helper()
	result, err := w.call(w.load(source))
	out := outcome{fuel: w.Fuel, printed: w.printed}
	if err != nil {
		out.failure, out.traceback = err.Error()+"\n"+err.Hint, err.Traceback
	} else {
		_ = w.Protect(false, func() { out.text = w.ToString(result) })
	}
	return out, err
}

func everyWay(t testing.TB, source string) (outcome, *lua.Error) {
	t.Helper()
	_, _ = compare(t, source, func(w *world) { lua.Freeze(w.globals.Value()) })
	return compare(t, source, func(*world) {})
}

// compare allows only that a task pays a little less than an action for passing on many values.
func compare(t testing.TB, source string, prepare func(*world)) (first outcome, failure *lua.Error) {
	t.Helper()
	for i, how := range ways {
		w := newWorld(t, how)
		prepare(w)
		got, err := w.run(source)
		switch {
		case i == 0 || how == tasks[0] && failure != nil && failure.Exhausted:
			first, failure = got, err
		case how == tasks[0]:
			first.fuel = got.fuel
		}
		require.Equal(t, first, got, "%+v:\n%s", how, source)
	}
	return first, failure
}

// joined is a file that gives the results of another as text, separated by spaces.
func joined(source string) string {
	return `local function main(...) ` + source + `
		end
		local function all(...)
			local t = {}
			for i = 1, select("#", ...) do t[i] = tostring((select(i, ...))) end
			return table.concat(t, " ")
		end
		return all(main())`
}

func text(t testing.TB, source string) string {
	t.Helper()
	got, err := everyWay(t, joined(source))
	require.Nil(t, err, source)
	return got.text
}

func failure(t testing.TB, source string) *lua.Error {
	t.Helper()
	_, err := everyWay(t, source)
	require.NotNil(t, err, source)
	return err
}
