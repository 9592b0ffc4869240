package lua_test

import (
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/btlua/btlua/luabridge/internal/lua"
)

const (
	spent    = "budget"
	overflow = "stack overflow"
	tooLong  = "longer than"

	big    = `local s, z = ("a"):rep(1e6), ("a"):rep(1e6) `
	filled = `local t = {} for i = 1, 7000 do t[i] = i end `
	hashed = `local t = {} for i = 1, 15000 do t[-i] = i end `
)

func forever(body string) string { return "while true do " + body + " end" }

func repeated(n int, piece string) string { return strings.Repeat(piece, n) }

// runaways are scripts that would hang or exhaust the host, with part of the
// error that ends each.
var runaways = []luaCase{
	{"empty loop", forever(""), spent},
	{"repeat", `repeat until false`, spent},
	{"for with step 0", `for _ = 2, 1, 0 do end`, spent},
	{"arithmetic", `local x = 1.5 ` + forever("x = x * 1.0001 + 0.5"), spent},
	{"modulo", `local x = 1e308 ` + forever("local y = x % 3"), spent},
	{"power", `local x = 1.0000001 ` + forever("local y = x ^ 4611686018427387.5"), spent},
	{"fmod", forever("math.fmod(1e308, 3)"), spent},
	{"sine", forever("math.sin(1e300)"), spent},
	{"endless iterator", `for _ in function() return 1 end do end`, spent},
	{"ipairs that appends", `local t = { 1 } for i in ipairs(t) do t[i + 1] = i end`, spent},
	{"pcall in a loop", forever("pcall(function() while true do end end)"), spent},
	{"pcall as a tail call", `return pcall(function() while true do end end)`, spent},
	{"xpcall handler", `xpcall(error, function() while true do end end)`, spent},
	{"errors at depth", `local function f(n) if n > 0 then f(n - 1) end ` + forever(`pcall(error, "x")`) + ` end f(70)`, spent},
	{"VM errors", forever("pcall(function() return {} + 1 end)"), spent},
	{"undefined globals", forever("pcall(function() return setmetatabel end)"), spent},
	{"huge errors", big + forever("pcall(error, s)"), spent},
	{"huge error", big + `error(s)`, "aaa..."},
	{"high error level", `local function f(n) if n > 0 then f(n - 1) end ` + forever(`pcall(error, "x", 1e9)`) + ` end f(70)`, spent},
	{"xpcall recursion", `local function f() xpcall(f, f) xpcall(f, f) end f()`, spent},
	{"pcall recursion", `local function f() pcall(f) pcall(f) end f()`, spent},
	{"caught overflows", `local function f() f() end ` + forever("pcall(f)"), spent},
	{"recursion", `local function f() return 1 + f() end f()`, overflow},
	{"tail calls", `local function f() return f() end f()`, spent},
	{"growing varargs", `local function f(...) return f(1, ...) end f()`, spent},
	{"doubling varargs", filled + `local function f(...) return 1, f(...) end f(unpack(t))`, overflow},
	{"tail call that overflows", filled + `local function g(...) return g(...) end local function f(...) pcall(g, ...) return 1, f(...) end f(unpack(t, 1, 6000))`, spent},
	{"passing many values", filled + `local function f(...) ` + forever("select('#', ...)") + ` end f(unpack(t))`, spent},
	{"returning many values", filled + `local function f(n) if n == 0 then return unpack(t) end return 1, f(n - 1) end ` + forever("f(70)"), spent},
	{"wide frames", `local function f() if false then local a` + repeated(190, ", a") + ` end end ` + forever("f()"), spent},
	{"open upvalues", `local function g() end local function f(n) local a, b, c, d, e = 1, 2, 3, 4, 5 local function h() return a, b, c, d, e end
		if n > 0 then f(n - 1) end ` + forever("g()") + ` end f(70)`, spent},
	{"__index recursion", `local t = setmetatable({}, { __index = function(t, k) return t[k] + 1 end }) return t.x`, overflow},
	{"__index loop", `local t = {} setmetatable(t, { __index = t }) return t.x`, "loop"},
	{"__newindex loop", `local t = {} setmetatable(t, { __newindex = t }) t.x = 1`, "loop"},
	{"long __index chain", `local t = {} for _ = 1, 98 do t = setmetatable({}, { __index = t }) end ` + forever("local x = t.x"), spent},
	{"__tostring recursion", `tostring(setmetatable({}, { __tostring = tostring }))`, overflow},
	{"__concat recursion", `local t = setmetatable({}, { __concat = function(a, b) return a .. b end }) return t .. "x"`, overflow},
	{"__call is pcall", `local t = setmetatable({}, { __call = pcall }) ` + forever("t()"), spent},
	{"gsub recursion", `local function f(s) s:gsub(".", f) end f "a"`, overflow},
	{"sort recursion", `local function f() table.sort({ 1, 2 }, f) end f()`, overflow},
	{"rep", `string.rep("x", 1e10)`, tooLong},
	{"rep of nothing", forever(`string.rep("", 1e15)`), spent},
	{"many reps", `local t = {} ` + forever(`t[#t + 1] = ("x"):rep(1e6)`), spent},
	{"doubling", `local s = "x" ` + forever("s = s .. s"), tooLong},
	{"wide concat", big + `return s` + repeated(150, " .. s"), tooLong},
	{"appending", `local s = "" ` + forever(`s = s .. "x"`), spent},
	{"copying", `local s = ("a"):rep(2e4) ` + forever(`local x = s .. s .. s .. s .. s`), spent},
	{"numbers to text", `local x = 1e-300 / 3 ` + forever(`local s = x .. x`), spent},
	{"text to numbers", forever(`tonumber "4.9406564584124654e-324"`), spent},
	{"halfway numbers", forever(`tonumber "9007199254740993"`), spent},
	{"long numbers", `local s = ("1"):rep(1e5) ` + forever(`local x = s + 1`), spent},
	{"failed coercion", big + forever(`pcall(function() return {} + s end)`), spent},
	{"comparing strings", big + forever("local b = s < z"), spent},
	{"equal strings", big + forever("local b = s == z or rawequal(s, z)"), spent},
	{"hashing strings", big + hashed + `for i = 1, 20 do t["k" .. i] = 1 end ` + forever("local v = t[s]"), spent},
	{"storing under strings", big + `local t = {} ` + forever("t[s] = 1 t[z] = nil"), spent},
	{"next over strings", big + `local t = { [s] = 1 } ` + forever("next(t, z)"), spent},
	{"upper", big + forever("s:upper()"), spent},
	{"substrings", big + forever("s:sub(2, -2)"), spent},
	{"byte", big + forever("s:byte(1, 7000)"), spent},
	{"wide format", `string.format("%9999999d", 1)`, "too long"},
	{"long formats", forever(`("%99.99f"):format(1e308)`), spent},
	{"tiny formats", forever(`("%.99e"):format(1e-308)`), spent},
	{"plain formats", forever(`("%d %5.2f %s"):format(1, 0.1, "x")`), spent},
	{"quoting", `local s = ("\n"):rep(1e5) ` + forever(`("%q"):format(s)`), spent},
	{"lazy pattern", `("a"):rep(100):find(".-.-.-.-.-b")`, spent},
	{"quadratic pattern", `("a"):rep(10000):find(".*b")`, spent},
	{"exponential pattern", `("a"):rep(30):find(("a?"):rep(30) .. ("a"):rep(30) .. "b")`, spent},
	{"deep pattern", `("a"):rep(1e5):find(("a?"):rep(1e5))`, "too complex"},
	{"many captures", `("a"):find(("("):rep(1e6))`, "too many captures"},
	{"huge set", big + `s:find("[a][" .. ("b"):rep(1e5) .. "]")`, spent},
	{"balance", `("("):rep(1e5):find("%b()")`, spent},
	{"back-reference", big + `s:find("(a*)%1b")`, spent},
	{"plain find", big + `s:find(("a"):rep(5e5) .. "b", 1, true)`, spent},
	{"short finds", forever(`("hello world"):find "o w"`), spent},
	{"gmatch", forever(`for _ in ("a b"):gmatch "%a" do end`), spent},
	{"gsub", `local s = ("a"):rep(4e4) ` + forever(`s:gsub("a", "b")`), spent},
	{"growing gsub", big + `s:gsub("", s)`, tooLong},
	{"escapes in gsub", `local r = ("%%"):rep(4e5) ` + forever(`("a"):gsub("a", r)`), spent},
	{"far keys", `local t, i = {}, 0 ` + forever("i = i + 6e4 t[i] = 1"), spent},
	{"far keys in new tables", forever("local t = { [1e7] = 1 } t[6e7] = nil rawset(t, 2e7, 1) table.insert(t, 3e7, 1)"), spent},
	{"string keys", `local t, i = {}, 0 ` + forever(`i = i + 1 t["k" .. i] = i`), spent},
	{"growing list", `local t = {} ` + forever("t[#t + 1] = 0"), spent},
	{"nested tables", `local t ` + forever("t = { t }"), spent},
	{"empty tables", forever("local t = {}"), spent},
	{"small tables", forever("local t = {} t.x = 1"), spent},
	{"huge constructors", forever("local t = {" + items(5000) + "}"), spent},
	{"hollow constructors", forever("local t = {" + repeated(5000, "nil, ") + "1 }"), spent},
	{"wide constructors", forever("local t = {" + repeated(3000, "a = nil, ") + "}"), spent},
	{"packing", filled + forever("local u = { unpack(t) }"), spent},
	{"closures", `local f ` + forever("local g = f f = function() return g end"), spent},
	{"length of a hollow table", `local t = { 1, unpack({}, 1, 7000) } t[1e6] = nil ` + forever("local n = #t"), spent},
	{"next on a hollow list", filled + `for i = 1, 6999 do t[i] = nil end ` + forever("next(t)"), spent},
	{"next on a hollow map", hashed + `for i = 1, 14999 do t[-i] = nil end ` + forever("next(t)"), spent},
	{"pairs", hashed + forever("for _ in pairs(t) do end"), spent},
	{"maxn", hashed + forever("table.maxn(t)"), spent},
	{"tostring", forever("tostring {}"), spent},
	{"print", forever("print(1)"), spent},
	{"insert at the front", `local t = {} ` + forever("table.insert(t, 1, 0)"), spent},
	{"remove from the front", filled + forever("t[#t + 1] = table.remove(t, 1)"), spent},
	{"sort", filled + forever("table.sort(t)"), spent},
	{"sort by a Go function", filled + forever("table.sort(t, rawequal)"), spent},
	{"table.concat", big + `table.concat { s, s }`, tooLong},
	{"concat of nothings", `local t = {} for i = 1, 7000 do t[i] = "" end ` + forever("table.concat(t)"), spent},
	{"unpack", `unpack({}, 1, 1e9)`, "too many results"},
}

func TestRunawaysEnd(t *testing.T) {
	const budget, bytesPerUnit, slack = lua.DefaultBudget, 80, 1 << 20
	for _, c := range runaways {
		t.Run(c.name, func(t *testing.T) {
			w := newWorld(t, way{compiled: true})
			fn := w.load("\n" + c.source)
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			_, err := w.call(fn)
			runtime.ReadMemStats(&after)

			require.NotNil(t, err)
			assert.Contains(t, err.Message, c.want)
			assert.Equal(t, c.want == spent, err.Exhausted)
			assert.Equal(t, "test.lua", err.File)
			assert.Contains(t, []int{2, 3}, err.Line)
			assert.Less(t, len(err.Traceback), 10)
			assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(budget*bytesPerUnit+slack))
			fuel := w.Fuel
			w.Fuel = budget
			got, _ := w.run("return 1 + 1")
			assert.Equal(t, "2", got.text, "the machine is still good")

			if !testing.Short() {
				w = newWorld(t, way{})
				_, again := w.call(w.load("\n" + c.source))
				require.EqualError(t, again, err.Error(), "interpreted")
				assert.Equal(t, fuel, w.Fuel)
				w = newWorld(t, way{true, lua.Resumable})
				w.Fuel /= 10
				_, again = w.call(w.load("\n" + c.source))
				assert.NotNil(t, again, "as a task")
			}
		})
	}
}

func TestBudgetIsGenerous(t *testing.T) {
	const search = `
		local Entity = {}
		Entity.__index = Entity
		function Entity:distance_to(other)
			local dx, dy = self.x - other.x, self.y - other.y
			return math.sqrt(dx * dx + dy * dy)
		end
		local all = {}
		for i = 1, 5000 do all[i] = setmetatable({ x = i, y = -i }, Entity) end
		return function()
			local best, nearest = math.huge
			for _, e in ipairs(all) do
				local d = all[1]:distance_to(e)
				if d > 0 and d < best then best, nearest = d, e end
			end
			return nearest
		end`
	w := newWorld(t, way{})
	fn := lua.FunctionOf(w.value(search))
	w.Fuel = lua.DefaultBudget
	_, err := w.call(fn)
	require.Nil(t, err)
	assert.Less(t, lua.DefaultBudget-w.Fuel, int64(lua.DefaultBudget/4))
}

// BenchmarkRunaways times how long each runaway takes to spend DefaultBudget.
func BenchmarkRunaways(b *testing.B) {
	for _, c := range runaways {
		b.Run(c.name, func(b *testing.B) {
			b.ReportAllocs()
			w := newWorld(b, way{compiled: true})
			fn := w.load(c.source)
			for b.Loop() {
				w.Fuel = lua.DefaultBudget
				if _, err := w.call(fn); err == nil {
					b.Fatal("it ended by itself")
				}
			}
		})
	}
}
