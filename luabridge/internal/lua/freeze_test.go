package lua_test

import (
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/btlua/btlua/luabridge/internal/lua"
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
			for _, how := range ways {
				w := newWorld(t, how)
				_, err := w.call(lua.FunctionOf(w.value(module + source + " end")))
				require.Nil(t, err, "before freezing")

				w = newWorld(t, how)
				fn := w.value(module + source + " end")
				lua.Freeze(fn)
				_, err = w.call(lua.FunctionOf(fn))
				require.NotNil(t, err)
				assert.Contains(t, err.Message, want)
				assert.NotEmpty(t, err.Hint)
				assert.Equal(t, 4, err.Line)
			}
		})
	}
}

func TestWritingWhatAFrozenTableHoldsIsNoChange(t *testing.T) {
	for _, how := range ways {
		w := newWorld(t, how)
		fn := w.value(module + `t.inner.x, t[1], t.absent, t.inner, print = 1, 2, nil, t.inner, print
			rawset(t, 2, 1) setmetatable(t, getmetatable(t)) end`)
		lua.Freeze(fn)
		_, err := w.call(lua.FunctionOf(fn))
		require.Nil(t, err)
	}
}

func TestConstructorsMaySetTheirClassAsItsIndex(t *testing.T) {
	for _, how := range ways {
		w := newWorld(t, how)
		fn := w.value(`local Account, Named, Plain = { limit = 1 }, { limit = 3 }, { limit = 4 }
			function Account:new(o) setmetatable(o, self) self.__index = self return o end
			function Named.new() Named.__index = Named return setmetatable({}, Named) end
			local Special = Account:new { limit = 2 }
			return function()
				return Account:new {}.limit .. Special:new {}:new {}.limit .. Named.new().limit .. tostring(setmetatable({}, Plain).limit) .. tostring(next(Special, "limit"))
			end`)
		lua.Freeze(fn)
		got, err := w.call(lua.FunctionOf(fn))
		require.Nil(t, err)
		assert.Equal(t, "123nilnil", w.ToString(got))
	}
}

func TestFrozenFunctionsRunOnManyMachinesAtOnce(t *testing.T) {
	for _, how := range ways {
		fn := newWorld(t, how).value(module + `
			local n, own = 0, setmetatable({}, getmetatable(t))
			local function add() n = n + 1 end
			for _ in pairs(t) do add() end
			own.x = t[6e7]
			return table.concat({ n, #t, own.x, tostring(t):sub(1, 12), ("x"):upper() }, " ")
		end`)
		lua.Freeze(fn)
		var group sync.WaitGroup
		for range 4 {
			w := newWorld(t, how)
			group.Go(func() {
				for range 50 {
					lua.Freeze(fn)
					got, err := w.call(lua.FunctionOf(fn))
					assert.Nil(t, err)
					assert.Equal(t, "5 2 1 table: 0xf00 X", w.ToString(got))
				}
			})
		}
		group.Wait()
	}
}
