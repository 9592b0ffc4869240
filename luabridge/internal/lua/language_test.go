package lua_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// A luaCase is a program, and its results as text separated by spaces.
type luaCase struct{ name, source, want string }

func items(n int) string { return strings.Repeat("7, ", n) }

// miscompiled is code that gopher-lua compiles or runs wrongly by itself.
var miscompiled = []luaCase{
	{"swap", `local a, b = 1, 2; a, b = b, a; return a, b`, "2 1"},
	{"global and field", `local t, v = {}, 5; g, t.x = 1, v; return g, t.x`, "1 5"},
	{"field and its source", `local t, a = {}, 1; t.x, a = a, 2; return t.x, a`, "1 2"},
	{"key and its source", `local t, i = {}, 1; i, t[i] = 2, "x"; return t[1], t[2]`, "x nil"},
	{"and into a local", `local bb, target = {}, 1; target = bb.enemy and bb.enemy.id; return target`, "nil"},
	{"or-and into its operand", `local t, x = { a = 1 }, 2; x = (t.a or t.b) and x; return x`, "2"},
	{"call into the last parameter", `local function f(s) local k = "k"; s = (s:gsub("a", "b")); return s, k end return f "aa"`, "bb k"},
	{"one vararg into a local", `local function f(...) local a, b = 1, 2; a = (...); return a, b end return f(5)`, "5 2"},
	{"local that wraps its namesake", `local type = function(v) return "<" .. type(v) .. ">" end return type(1)`, "<number>"},
	{"local function sees itself", `local function f(n) return n > 0 and f(n - 1) or "end" end return f(2)`, "end"},
	{"call in a keyed field", `return #{ "a", "b", k = tostring(9) }`, "2"},
	{"keyed field after 50 items", `local t = {` + items(50) + `k = tostring(1), j = 2 } return #t, t[1], t[2]`, "50 7 7"},
	{"call after 50 items", `local t = {` + items(50) + `unpack { 1, 2 } } return #t, t[1], t[52]`, "52 7 2"},
	{"26,000 items", `return #{` + items(26000) + `}`, "26000"},
	{"for-in that starts with if false", `local n = 0 for _, v in ipairs { 1, 2 } do if false then n = 9 end n = n + v end return n`, "3"},
	{"for-in that only breaks", `local n = 0 for _ in pairs { 1, 2 } do break end n = n + 1 return n`, "1"},
	{"while led by a constant", `local x, y = 1, 0 while nil and x or y < 3 do y = y + 1 end return y`, "3"},
	{"repeat that starts with a jump", `local n = 0 repeat if false then n = 9 end n = n + 1 until n > 2 return n`, "3"},
	{"iterator alone, twice", `local function f(_, i) if not i then return 1 end end
		local n = 0 for _ = 1, 2 do for _ in f do n = n + 1 end end return n`, "2"},
	{"for-in with spare values", `local n = 0 for k in next, { 1, 2 }, nil, 5, 6 do n = n + k end return n`, "3"},
	{"next over a call", `local function f() return { 1, 2 } end local n = 0 for _ in next, f() do n = n + 1 end return n`, "2"},
	{"closure that leaves by break", `local f for i = 1, 3 do if i == 2 then local x = "kept" f = function() return x end break end end
		local _, _, _, _, _, _ = 1, 2, 3, 4, 5, 6 return f()`, "kept"},
	{"closure for each iteration", `local t, i = {}, 0 while i < 2 do i = i + 1 local j = i t[i] = function() return j end end return t[1](), t[2]()`, "1 2"},
	{"leading zeros", `return 0010, 0x10, 1e2, .5, 1e999`, "10 16 100 0.5 inf"},
	{"store into a constant", `return (pcall(function() (123).k = nil end))`, "false"},
	{"upvalues after pcall", `local n = 0 local function f() n = n + 1 end pcall(error, "x") f() f() return n`, "2"},
	{"upvalues after a VM error", `local n = 0 local function f() n = n + 1 end pcall(function() return {} + 1 end) f() return n`, "1"},
	{"upvalues after xpcall", `local f xpcall(function() local v = "mine" f = function() return v end error "x" end, tostring)
		local _, _, _, _, _ = 5, 5, 5, 5, 5 return f()`, "mine"},
	{"modulo", `local a = 5.5 return -5 % 3, a % -2, 1e308 % 3 == 1e308 - math.floor(1e308 / 3) * 3`, "1 -0.5 true"},
}

// deviating is where gopher-lua's library or conversions differ from Lua's.
var deviating = []luaCase{
	{"numbers as text", `return 1e15 .. "", 0.1 + 0.2 .. "", 1234567.5, 1 / 0, -1 / 0, 2 ^ 53`, "1e+15 0.3 1234567.5 inf -inf 9.007199254741e+15"},
	{"tonumber", `return tonumber "1e3", tonumber "5e-07", tonumber "-0x10", tonumber "5\r", tonumber "", tonumber "1e", tonumber {}`,
		"1000 5e-07 -16 5 nil nil nil"},
	{"tonumber with a base", `return tonumber("ff", 16), tonumber("0x1F", 16), tonumber(" 101 ", 2), tonumber("8", 8)`, "255 31 5 nil"},
	{"coercion", `return "010" + 0, -"010", tonumber "0b11", tonumber "1_000", (pcall(function() return "0b11" + 0 end))`, "10 -10 nil nil false"},
	{"strings in a for", `local n = 0 for i = "1", "2" do n = n + i end return n`, "3"},
	{"math", `return math.huge == 1 / 0, math.mod(-5, 3), math.fmod(5, -3), (pcall(math.random, 0)), math.log10(1000)`, "true -2 2 false 3"},
	{"more math", `return math.max(1, 3, 2), math.min("2", 1), math.floor(-1.5), math.ceil(1.5), math.deg(math.pi), math.ldexp(1, 3), math.modf(-1.5)`,
		"3 1 -2 2 180 8 -1 -0.5"},
	{"length with a far key", `local u = {} u[1000] = 1 table.insert(u, 5) return #u, u[1], u[1000]`, "1 5 1"},
	{"__len on a table", `return #setmetatable({ 1 }, { __len = function() return 9 end })`, "1"},
	{"filled backward", `local t = {} for i = 100, 1, -1 do t[i] = i end return #t, t[50]`, "100 50"},
	{"pop by nil", `local t = { 5, 3, 1, 9 } t[#t] = nil local last = table.remove(t) table.sort(t, nil) return last, t[1], t[2]`, "1 3 5"},
	{"remove at 0", `local t = { 1, 2 } table.remove(t, 0) return #t`, "2"},
	{"concat", `local t = {} for i = 1, 5000 do t[i] = "x" end return type(table.concat { 1 }), #table.concat(t)`, "string 5000"},
	{"remove during pairs", `local t, n = { 1, 2, a = 1, b = 2 }, 0 for k in pairs(t) do n = n + 1 if k == 2 then table.remove(t) table.remove(t) end end return n`, "4"},
	{"key 0 in pairs", `local n = 0 for _ in pairs { [0] = 1, 2, x = 3 } do n = n + 1 end return n`, "3"},
	{"error levels", "local function f(level) error('x', level) end\nlocal function g(level) f(level) end\n" +
		"return select(2, pcall(g, 1)), select(2, pcall(g, 2)), select(2, pcall(g, 0)), pcall(error)", "test.lua:1: x test.lua:2: x x false nil"},
	{"error values", `local t = {} return select(2, pcall(error, t)) == t, select(2, pcall(error, "100%")), pcall(assert, false, "no")`, "true 100% false no"},
	{"xpcall", `return select(2, xpcall(function() error("x", 0) end, function(e) return e .. "!" end)), xpcall(function() return 1, 2 end, print)`, "x! true 1 2"},
	{"format", `return ("%g %u %c %5.1f %i %%"):format(1 / 3, 3, 65, "1.5", 2), #("%c"):format(200), ("%q"):format "a\0\n"`,
		"0.333333 3 A   1.5 2 % 1 \"a\\000\\\n\""},
	{"format refusals", `local f = string.format return (pcall(f, "%d")), (pcall(f, "%d", "abc")), (pcall(f, "%#v", 1)), (pcall(f, "%d", {})), (pcall(f, "%999d", 1))`,
		"false false false false false"},
	{"byte", `return ("abc"):byte()`, "97"},
	{"failed match", `return tostring(("a"):match "b")`, "nil"},
	{"gmatch outside for", `local f = ("a b"):gmatch "%a" return f(), f(), (f())`, "a b nil"},
	{"frontier", `return ("THE (quick) fox"):gsub("%f[%a]%a", "_")`, "_HE (_uick) _ox 3"},
	{"find past the end", `return ("abc"):find("c", 10, true), ("abc"):find("", 10)`, "nil 4 3"},
	{"bytes, not runes", `return ("é\255a"):upper() == "é\255A", ("ABC"):lower(), ("abc"):reverse(), string.char(104, 105)`, "true abc cba hi"},
	{"numbers for strings", `return ("a1"):gsub(1, 2), ("a"):rep "3", string.len(100), (("ab"):gsub(".", { a = 1 }))`, "a2 aaa 3 1b"},
	{"raw access", `local t = {} return rawset(t, 6e7, 1) == t, rawget(t, 6e7), rawequal(t, t), unpack({ [0] = 5, 6 }, 0, 1)`, "true 1 true 5 6"},
	{"select", `return select(-1, 1, 2), select("#"), select(2, 1, 2, 3)`, "2 0 2 3"},
	{"metatables", `local t = setmetatable({}, { __metatable = "no" }) return getmetatable(t), (pcall(setmetatable, t, {})), (pcall(setmetatable, 1, {}))`, "no false false"},
	{"far keys under a metatable", `local t = setmetatable({}, { __index = function() return 0 end }) t[6e7] = 1 return t[6e7], t[6e7 + 1]`, "1 0"},
	{"zero has its sign", `local z = 0 local n = -z return 1 / n, 1 / (z * -1), 1 / (n + z), n, n == z, ({ [z] = 1 })[n]`, "-inf -inf inf -0 true 1"},
	{"added string methods", `function string.twice(s) return s .. s end return ("a"):twice()`, "aa"},
}

// differences are those that docs/lua.md lists.
var differences = []luaCase{
	{"no arg table", `local function f(...) return arg end return f(1)`, "nil"},
	{"no addresses", `local t = {} return tostring(t), tostring({}), tostring(t), print, function() end`,
		"table: 0x00000001 table: 0x00000002 table: 0x00000001 function: builtin function: test.lua:1"},
	{"pairs in order of insertion", `local s = "" for k in pairs { z = 1, [9] = 1, 1, a = 1 } do s = s .. k end return s`, "1z9a"},
	{"stable sort", `local t = { "bb", "aa", "c" } table.sort(t, function(a, b) return #a < #b end) return unpack(t)`, "c bb aa"},
	{"inconsistent order", `local t = { 3, 1, 2, 5, 4 } table.sort(t, function() return true end) return #t`, "5"},
	{"%s takes any value", `return ("%s %s"):format(nil, true)`, "nil true"},
	{"nan and inf", `return 0 / 0, tonumber "inf", tonumber "nan"`, "nan nil nil"},
	{"randomseed does nothing", `math.randomseed(1) local a = math.random() math.randomseed(1) return a == math.random()`, "false"},
	{"string methods are fixed", `string.len = nil return ("ab"):len(), getmetatable "", ("").__index`, "2 nil nil"},
	{"no weak tables", `local t = setmetatable({ {} }, { __mode = "v" }) for _ = 1, 1e4 do local _ = {} end return #t`, "1"},
	{"bit", `return bit.band(0xff, 0x0f, 6), bit.bor(1, 2), bit.bxor(5, 1), bit.bnot(0), bit.lshift(1, 31), bit.rshift(-1, 28), bit.arshift(-16, 2),
		bit.rol(0x80000001, 1), bit.ror(1, 1), bit.bswap(0x12345678), bit.tobit(2 ^ 32 + 1), bit.tohex(255, -4)`,
		"6 3 4 -1 -2147483648 15 -4 3 -2147483648 2018915346 1 00FF"},
	{"insert before 1", `return (pcall(table.insert, {}, 0, 1))`, "false"},
	{"a global set to nil is defined", `g = nil return g, _G.other`, "nil nil"},
}

func TestLanguage(t *testing.T) {
	for _, cases := range [][]luaCase{miscompiled, deviating, differences} {
		for _, c := range cases {
			t.Run(c.name, func(t *testing.T) { assert.Equal(t, c.want, text(t, c.source)) })
		}
	}
}

func TestExpectedValuesAreLua51s(t *testing.T) {
	for _, cases := range [][]luaCase{miscompiled, deviating} {
		programs := make([]string, len(cases))
		for i, c := range cases {
			programs[i] = joined(c.source)
		}
		for i, got := range reference(t, programs) {
			assert.Equal(t, cases[i].want, got, cases[i].name)
		}
	}
}

func TestRandomStaysInRange(t *testing.T) {
	assert.Equal(t, "true true true nil true", text(t, `
		local seen = {}
		for _ = 1, 200 do
			local x, n = math.random(), math.random(2)
			assert(0 <= x and x < 1 and (n == 1 or n == 2))
			seen[math.random(-1, 1)] = true
			seen.wide = seen.wide or math.random(2 ^ 40) > 2 ^ 33
		end
		return seen[-1], seen[0], seen[1], seen[2], seen.wide`))
}

func TestPrint(t *testing.T) {
	got, _ := everyWay(t, `print("a", 1.5, nil, setmetatable({}, { __tostring = function() return "x" .. 1 end })) print()`)
	assert.Equal(t, []string{"a\t1.5\tnil\tx1", ""}, got.printed)
}
