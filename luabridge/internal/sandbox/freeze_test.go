package sandbox_test

import (
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/luabridge/internal/sandbox"
)

const module = `local count, key = 0, {}
	local t = setmetatable({ 2, 1, inner = { x = 1 }, [key] = true, [6e7] = 1 }, { __index = {} })
	local words = ("a b"):gmatch "%a"
	return function() `

func TestFrozenScriptsCannotChange(t *testing.T) {
	for source, want := range map[string]string{
		`t[1] = 5`:                    "`t`",
		`t.new = 5`:                   "`t`",
		`t.inner.x = nil`:             "`t.inner`",
		`local alias = t alias.y = 1`: "`alias`",
		`for k in pairs(t) do if type(k) == "table" then k.x = 1 end end`: "`k`",
		`getmetatable(t).__index.x = 1`:                                   "`getmetatable(t).__index`",
		`setmetatable({}, { __newindex = t }).x = 1`:                      "a table",
		`rawset(t, 1, 1)`:              "`t`",
		`table.insert(t.inner, 1)`:     "`t.inner`",
		`table.remove(t)`:              "`t`",
		`table.sort(t)`:                "`t`",
		`setmetatable(t, nil)`:         "`t`",
		`count = count + 1`:            "`count`",
		`(function() count = 1 end)()`: "`count`",
		`total = 1`:                    "`total`",
		`function print() end`:         "`print`",
		`_G.total = 1`:                 "`_G`",
		`math.pi = 3`:                  "`math`",
		`words()`:                      "iterator",
	} {
		t.Run(source, func(t *testing.T) {
			w := newWorld(t)
			_, err := w.Call(w.value(module + source + " end"))
			require.Nil(t, err, "before freezing")

			w = newWorld(t)
			fn := w.value(module + source + " end")
			sandbox.Freeze(fn)
			_, err = w.Call(fn)
			require.NotNil(t, err)
			assert.Contains(t, err.Message, want)
			assert.NotEmpty(t, err.Hint)
			assert.Equal(t, 4, err.Line)
		})
	}
}

func TestFrozenFunctionsRunOnManyVMsAtOnce(t *testing.T) {
	fn := newWorld(t).value(module + `
		local n, own = 0, setmetatable({}, getmetatable(t))
		local function add() n = n + 1 end
		for _ in pairs(t) do add() end
		own.x = t[6e7]
		return table.concat({ n, #t, own.x, tostring(t), ("x"):upper() }, " ")
	end`)
	sandbox.Freeze(fn)
	var group sync.WaitGroup
	for range 4 {
		w := newWorld(t)
		group.Go(func() {
			for range 50 {
				sandbox.Freeze(fn)
				got, err := w.Call(fn)
				assert.Nil(t, err)
				assert.Equal(t, "5 2 1 table: 0xf0000002 X", got.String())
			}
		})
	}
	group.Wait()
}

func TestFreezeTableIsShallowAndFreezeStillGoesThrough(t *testing.T) {
	outer := newWorld(t).value(`return { inner = {} }`).(*lua.LTable)
	inner := outer.RawGetString("inner").(*lua.LTable)
	sandbox.FreezeTable(outer)
	assert.True(t, sandbox.Frozen(outer))
	assert.False(t, sandbox.Frozen(inner))
	sandbox.Freeze(outer)
	assert.True(t, sandbox.Frozen(inner))
}

func TestUpvalues(t *testing.T) {
	w := newWorld(t)
	fixed := w.value(`local a, b = 1, 2 b = 3 do local a a = 5 end return function() return a end`).(*lua.LFunction)
	assert.True(t, sandbox.FrozenUpvalues(fixed))
	changing := w.value(`local a = 1 local function f() return a end function set() a = 2 end return f`).(*lua.LFunction)
	assert.False(t, sandbox.FrozenUpvalues(changing))
	sandbox.Freeze(changing)
	assert.True(t, sandbox.FrozenUpvalues(changing))

	a, ok := sandbox.Upvalue(fixed, "a")
	assert.True(t, ok)
	assert.Equal(t, "1", a.String())
	_, ok = sandbox.Upvalue(fixed, "b")
	assert.False(t, ok)
}

func TestContentsCanBeReplacedInPlace(t *testing.T) {
	w := newWorld(t)
	w.text(`t, u = { 1 }, { [6e7] = 2 } local n = 3 function f() return 0 end function g() return n end`)
	table := func(name string) *lua.LTable { return w.globals.RawGetString(name).(*lua.LTable) }
	sandbox.Freeze(table("u"))
	*table("t") = *table("u")
	*w.globals.RawGetString("f").(*lua.LFunction) = *w.globals.RawGetString("g").(*lua.LFunction)
	assert.Equal(t, "0 2 3 false", w.text(`return #t, t[6e7], f(), (pcall(rawset, t, 1, 1))`))
}
