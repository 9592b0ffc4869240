package luabridge_test

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"maps"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/btlua/btlua/luabridge"
)

// keeping returns a tree that stores an expression once, and says another on every tick.
func keeping(module, keep, ask string) string {
	return treeOf(fmt.Sprintf(`local m = require %q`, module),
		fmt.Sprintf(`bt.action("think", function(_, bb) bb.kept = bb.kept or %s say(%s) return RUNNING end)`, keep, ask))
}

// change is an edit under an agent that has stored a constant.
type change struct {
	before, after folder
	// said is what the agent says afterwards, and unmatched the name of the constant if it is to keep its old self.
	said, unmatched string
}

// inModule is a change of m.lua. With after as "old => new, old => new", it replaces those texts.
func inModule(before, after, keep, ask, said string) change {
	if strings.Contains(after, " => ") {
		after = strings.NewReplacer(strings.Split(strings.ReplaceAll(after, " => ", " ;; "), " ;; ")...).Replace(before)
	}
	tree := keeping("m", keep, ask)
	return change{before: folder{"m.lua": before, "t.lua": tree}, after: folder{"m.lua": after, "t.lua": tree}, said: said}
}

func (c change) leaves(name string) change {
	c.unmatched = name
	return c
}

// inTree is a change of t.lua, whose leaf `keep` stores the parameter it under the parameter key.
func inTree(before, after, said string) change {
	const keep = `local keep = bt.action("keep", function(_, bb, p) bb[p.key] = bb[p.key] or p.it say(p.key, bb[p.key] == p.it) return RUNNING end)
		local function speaker(key, word) local voice = { word } local function speak() return voice[1] end
			return bt.action("speak", function(_, bb) bb[key] = bb[key] or speak say(key, bb[key](), bb[key] == speak) return RUNNING end) end`
	return change{before: oneFile(keep, "bt.parallel { "+before+" }"), after: oneFile(keep, "bt.parallel { "+after+" }"), said: said}
}

const classes = `local function class() local c = {} local mt = { __index = c } function c.new() return setmetatable({}, mt) end return c end
	local M = {} M.Cat = class() M.Dog = class()
	function M.Cat:speak() return "meow" end function M.Dog:speak() return "woof" end return M`

const classLibrary = `local function class(name, super) local c = { name = name, super = super, static = {}, subclasses = {} } local dict = {} dict.__index = dict c.dict = dict
 if super then super.subclasses[c] = true setmetatable(dict, super.dict) end
 return setmetatable(c, { __call = function(self) return setmetatable({class=self}, self.dict) end, __newindex = function(_, k,
		v) dict[k] = v end }) end
 local M = {} local Animal = class("Animal") M.Cat = class("Cat", Animal) M.Dog = class("Dog", Animal) function M.Cat:speak() return "meow" end function M.Dog:speak() return "woof" end return M`

func cat(edits, said string) change {
	return inModule(classes, edits, "m.Cat.new()", "bb.kept:speak()", said)
}

func item(before, after, key, said string) change {
	return inModule(before, after, "m["+key+"]", "bb.kept.d", said)
}

const (
	moods   = `local M = { IDLE = { n = 1 }, ALERT = { n = 2 }, FLEE = { n = 3 } } M.start = M.IDLE M.ALERT.after = M.IDLE M.FLEE.after = M.IDLE return M`
	linking = ` for i = 2, #list do list[i - 1].next = list[i] list[i].prev = list[i - 1] end`
	chain   = `local function chain(...) local first for i = select("#", ...), 1, -1 do first = { x = select(i, ...), next = first } end return first end
		return { first = chain(1, 2, 3, 4, 5) }`
	steps = `return { function() return "one" end, function() return "two" end, function() return "three" end }`
)

func moved(from, to, source, edited, keep, ask, said string) change {
	module := func(file string) string { return strings.ReplaceAll(strings.TrimSuffix(file, ".lua"), "/", ".") }
	return change{
		before: folder{from: source, "t.lua": keeping(module(from), keep, ask)},
		after:  folder{to: edited, "npc/t.lua": keeping(module(to), keep, ask)}, said: said,
	}
}

func (c change) beside(name, source string) change {
	c.before[name], c.after[name] = source, source
	return c
}

var changes = map[string]change{
	"classes change places":         cat("M.Cat = class() M.Dog = class() => M.Dog = class() M.Cat = class()", "meow"),
	"a class is added":              cat("M.Cat = class() => M.Rat = class() M.Cat = class() ;; meow => purr", "purr"),
	"a class is removed":            cat(`M.Dog = class() =>  ;; function M.Dog:speak() return "woof" end =>  ;; meow => purr`, "purr"),
	"a class's variable is renamed": cat("local mt = => local meta = ;; {}, mt) => {}, meta) ;; meow => purr", "purr"),
	"a class's constructor gains a helper": cat(`function c.new() return setmetatable({}, mt) end => local function make() return setmetatable({}, mt) end
		function c.new() return make() end ;; meow => purr`, "purr"),
	"classes in variables change places": inModule(`local function class(word) local mt = { __index = { speak = function() return word end } }
		return function() return setmetatable({}, mt) end end local cat = class "meow" local dog = class "woof"
		return { get = function(which) return which and cat() or dog() end }`,
		`local cat = class "meow" local dog = class "woof" => local dog = class "meow" local cat = class "purr"`, "m.get(true)",
		"bb.kept:speak()", "purr"),
	"classes in blocks change places": inModule(
		`local M = {} do local mt = { __index = { w = "meow" } } function M.cat() return setmetatable({}, mt) end end
			do local mt = { __index = { w = "woof" } } function M.dog() return setmetatable({}, mt) end end return M`,
		"M.cat => M.dog ;; M.dog => M.cat ;; woof => purr", "m.cat()", "bb.kept.w", "purr"),
	"classes that are also listed": inModule(`local all = {} local function class() local c = {} c.__index = c all[#all + 1] = c return c end
		local M = { all = all } M.Cat = class() M.Dog = class() M.Cat.w, M.Dog.w = "meow", "woof" return M`,
		"M.Cat = class() M.Dog = class() => M.Dog = class() M.Cat = class() ;; meow => purr ;; woof => meow", "setmetatable({}, m.Cat)",
		"bb.kept.w", "purr"),
	"a reused variable": inModule(`local M, c = {} c = { w = "meow" } M.Cat = c c = { w = "woof" } M.Dog = c return M`,
		"Cat => Dog ;; Dog => Cat ;; woof => purr", "m.Cat", "bb.kept.w", "purr"),

	"a number outranks contents": item(`return { [101] = { d = 10 }, [205] = { d = 20 } }`,
		`return { [101] = { d = 15 }, [205] = { d = 20 }, [300] = { d = 10 } }`, "101", "15"),
	"so do 1, 2 and 3 as keys": item(`return { [1] = { d = 10 }, [2] = { d = 20 } }`,
		`return { [1] = { d = 20 }, [2] = { d = 15 }, [3] = { d = 10 } }`, "1", "20"),
	"also if they are assigned": item(`local M = {} M[1] = { d = 10 } M[2] = { d = 20 } return M`, "10 => 20 ;; 20 => 10", "1", "20"),
	"or registered": item(`local M = {} local function add(id, it) M[id] = it end add(1, { d = 10 }) add(2, { d = 20 }) return M`,
		"add(1, { d = 10 }) => add(3, { d = 10 }) add(1, { d = 15 })", "1", "15"),
	"a number that is gone": item(`return { [101] = { d = 10 } }`, `return { [300] = { d = 10, new = true } }`, "101", "10").leaves("m.lua:[101]"),
	"a whole route is gone": inModule(`local M = { r = {} } for i = 1, 40 do table.insert(M.r, { x = i, tags = { "a" } }) end return M`, "return {}",
		"m.r", "#bb.kept, bb.kept[40].tags[1]", "40 a").leaves("m.lua:r"),
	"a string outranks an id": item(`return { a = { id = 1, d = 10 }, b = { id = 2, d = 20 } }`, "a = => b = ;; b = => a =", `"a"`, "20"),
	"long keys": item(`local k = ("k"):rep(999) return { [k .. 1] = { d = 1 }, [k .. 2] = { d = 2 } }`, "d = 1 => d = 2 ;; d = 2 => d = 1",
		`("k"):rep(999) .. 1`, "2"),
	"a boolean key": item(`return { [true] = { d = 1 }, [false] = { d = 2 } }`, `return { [false] = { d = 1 }, [true] = { d = 3 } }`,
		"true", "3"),
	"a constant as the key": item(`local A, B = {}, {} return { A = A, [A] = { d = 1 }, [B] = { d = 2 } }`,
		"[A] = { d = 1 }, [B] = { d = 2 } => [B] = { d = 1 }, [A] = { d = 3 }", "m.A", "3"),
	"an index by key outranks a list": item(`local M = { list = { { k = 1, d = 10 }, { k = 2, d = 20 } } } for _, it in ipairs(M.list) do M["k" .. it.k] = it end return M`,
		"{ k = 1, d = 10 } => { k = 3, d = 10 }, { k = 1, d = 15 }", `"k1"`, "15"),

	"an id outranks contents": item(`return { { id = 1, d = 10 }, { id = 2, d = 20 } }`,
		`return { { id = 3, d = 10 }, { id = 2, d = 20 }, { id = 1, d = 15 } }`, "1", "15"),
	"an id that is gone": item(`return { { id = 1, d = 10 }, { id = 2, d = 20 } }`, "id = 1, d = 10 => id = 3, d = 11", "1",
		"10").leaves("m.lua:[1]"),
	"a word of its own": item(`return { { k = "a", d = 1 }, { k = "b", d = 2 } }`,
		`return { { k = "b", d = 3 }, { k = "a", d = 4 } }`, "1", "4"),
	"a variable names an item": item(`local a, b = { d = 1 }, { d = 2 } return { a, b }`,
		"{ a, b } => { b, { d = 1 }, a } ;; d = 1 => d = 3", "1", "3"),
	"an item is retuned":    item(`return { { d = 1 }, { d = 2 }, { d = 3 } }`, "d = 2 => d = 5", "2", "5"),
	"all items are retuned": item(`return { { d = 1 }, { d = 2 } }`, `return { { d = 3 }, { d = 4 } }`, "2", "4"),
	"one is retuned and one added": item(`return { { d = 1 }, { d = 2 }, { d = 3 } }`,
		`return { { d = 0 }, { d = 1 }, { d = 5 }, { d = 3 } }`, "2", "5"),
	"items are reordered": inModule(`return { { d = 1 }, { d = 2 }, { d = 3 } }`, "d = 1 => d = 3 ;; d = 3 => d = 1", "m[1]",
		"bb.kept == m[3]", "true"),
	"items that differ only inside": inModule(`return { { at = { 1 } }, { at = { 2 } } }`, "1 => 2 ;; 2 => 1", "m[1]", "bb.kept == m[2]", "true"),
	"items that differ in what they refer to": inModule(`local A, B = {}, {} return { { to = A }, { to = B } }`,
		"to = A => to = B ;; to = B => to = A",
		"m[1]", "bb.kept == m[2]", "true"),
	"an item is removed": item(`return { { d = 1 }, { d = 2 }, { d = 3 } }`, "{ d = 2 }, => ", "2", "2").leaves("m.lua:[2]"),
	"retuned or moved": item(`return { { d = 10 }, { d = 20 } }`, `return { { d = 15 }, { d = 20 }, { d = 10 } }`, "1",
		"10").leaves("m.lua:[1]"),
	"retuned or shifted": item(`return { { d = 1 }, { d = 2 } }`, `return { { d = 2 }, { d = 3 } }`, "2", "2").leaves("m.lua:[2]"),
	"retuned and reordered": item(`return { { x = 1, d = 5 }, { x = 2, d = 6 } }`, `return { { x = 2, d = 7 }, { x = 1, d = 8 } }`,
		"1", "5").leaves("m.lua:[1]"),
	"twins stay in their order": inModule(`return { {}, {}, { 1 } }`, "{ 1 } => { 2 }, { 3 }", "m[2]", "bb.kept == m[2]", "true"),
	"a third twin": inModule(`return { { d = 1 }, { d = 1 } }`, "{ { => { { d = 1 }, {", "m[2]", "bb.kept == m[2]",
		"false").leaves("m.lua:[2]"),

	"references are turned elsewhere": inModule(moods, "= M.IDLE => = M.FLEE ;; n = 1 => n = 9", "m.IDLE", "bb.kept.n", "9"),
	"only an alias is left":           inModule(moods, "IDLE = { n = 1 }, =>  ;; = M.IDLE => = M.FLEE", "m.IDLE", "bb.kept.n", "1").leaves("m.lua:IDLE"),
	"an alias leads to a new one": inModule(moods, "IDLE = { n = 1 } => NAP = { n = 7 } ;; M.IDLE => M.NAP", "m.IDLE", "bb.kept.n",
		"1").leaves("m.lua:IDLE"),
	"renamed, with an alias": inModule(moods, "IDLE => REST", "m.IDLE", "bb.kept == m.REST", "true"),
	"a shorter alias": inModule(`local M = { all = { A = { n = 1 }, B = { n = 2 } } } local best = M.all.A M.best = best return M`,
		"M.all.A => M.all.B ;; n = 1 => n = 3", "m.all.A", "bb.kept.n", "3"),
	"a variable that is looked up": inModule(`local M = { { n = 1 }, { n = 2 } } local function get(i) return M[i] end local best = get(1) M.best = best return M`,
		"get(1) => get(2)", "m[1]", "bb.kept.n", "1"),
	"a variable is renamed and retuned": inModule(`local a = { n = 1 } return { A = a }`,
		`local idle = { n = 2 } return { A = idle }`, "m.A", "bb.kept.n", "2"),
	"a variable is done away with": inModule(`local a = { n = 1 } return { A = a }`, `return { A = { n = 2 } }`, "m.A", "bb.kept.n", "2"),
	"a variable is brought in":     inModule(`return { A = { n = 1 } }`, `local a = { n = 2 } return { A = a }`, "m.A", "bb.kept.n", "2"),
	"a variable is gone, and its key taken": inModule(`local a, b = { n = 1 }, { n = 2 } return { start = a, f = function() return b end }`,
		"a, b = { n = 1 }, => b = ;; start = a => start = b", "m.start", "bb.kept.n", "1").leaves("m.lua:a"),
	"variables exchange their names": inModule(`local a, b = { n = 1 }, { n = 2 } return { A = a, B = b }`,
		"a, b => b, a ;; A = a, B = b => A = b, B = a",
		"m.A", "bb.kept.n", "1").leaves("m.lua:a"),
	"a global": inModule(`RULES = { n = 1 } OTHER = { n = 2 }`, "RULES => OTHER ;; OTHER => RULES", "RULES", "bb.kept.n", "2"),

	"a waypoint is put into a linked list": inModule(`local list = { { x = 1 }, { x = 2 }, { x = 3 } }`+linking+` return { first = list[1], list = list }`,
		"{ x = 1 } => { x = 0 }, { x = 1 }, { x = 9 }", "m.list[2]", "bb.kept.x, bb.kept.prev.x", "2 9"),
	"a link is put into a chain": inModule(chain, "2, 3 => 2, 9, 3", "m.first.next.next",
		"bb.kept.x, bb.kept == m.first.next.next.next", "3 true"),
	"a link is put before a chain": inModule(chain, "(1, 2 => (0, 1, 2", "m.first", "bb.kept.x, bb.kept == m.first.next", "1 true"),
	"the last link gains another":  inModule(chain, "4, 5 => 4, 5, 6", "m.first.next.next.next.next", "bb.kept.next and bb.kept.next.x", "6"),
	"a chain is retuned and grows": inModule(chain, "1, 2, 3, 4, 5 => 10, 20, 30, 40, 50, 60", "m.first.next", "bb.kept.x", "20"),
	"a link is taken out": inModule(chain, "2, 3 => 3", "m.first.next", "bb.kept.x, bb.kept.next == m.first.next",
		"2 true").leaves("m.lua:first.next (link 1)"),
	"a head is taken off": inModule(chain, "(1, 2 => (2", "m.first", "bb.kept.x, bb.kept.next == m.first", "1 true").leaves("m.lua:first"),
	"far down a trail": inModule(`local at for x = 99, 1, -1 do at = { x = x, exits = { at } } end
		local far = at for _ = 1, 60 do far = far.exits[1] end return { first = at, far = function() local w = at while w.x < 61 do w = w.exits[1] end return w end }`,
		"99 => 120", "m.far()", "bb.kept == m.far()", "true"),

	"a listed function is edited": inModule(steps, "two => zwei", "m[2]", "bb.kept()", "zwei"),
	"listed functions are reordered": inModule(steps, "one => three ;; three => one ;; return \" => --[[ ]]\nreturn \"", "m[1]",
		"bb.kept(), bb.kept == m[3]", "one true"),
	"one is edited and one added": inModule(steps, `return { => return { function() end, ;; three => drei`, "m[3]", "bb.kept()", "drei"),
	"a factory's functions are edited and reordered": inModule(`local function saying(word) return function() return word end end return { saying "a", saying "b" }`,
		`"a" => "b" ;; "b" => "a" ;; return word => return word .. "!"`, "m[1]", "bb.kept()", "a!"),
	"a helper of a factory's function": inModule(`local function saying(word) local function help() return word end return function() return help end end
		return { a = saying "a", b = saying "b" }`, `a = saying "a", b = saying "b" => b = saying "a", a = saying "c"`, "m.a()", "bb.kept()", "c"),
	"a helper changes its users": inModule(`local function help() return 1 end local M = {} function M.a() return help end return M`,
		"M.a() return help end => M.b() return help end M.a = nil ;; 1 => 2", "m.a()", "bb.kept()", "2"),
	"a recursive helper": inModule(`local function f(n) return n and f() or 1 end return { function() return f end }`,
		"or 1 => or 2 ;; { f => { print, f", "m[1]()", "bb.kept()", "2"),
	"a method of a local": inModule(`local C = {} function C:a() return 1 end return function() return C.a end`, "1 => 2", "m()", "bb.kept()", "2"),

	"options change places and are retuned": inTree(`keep { key = "a", it = { 1 } }, keep { key = "b", it = { 2 } }`,
		`keep { key = "b", it = { 3 } }, keep { key = "a", it = { 4 } }`, "b true, a true"),
	"an option gains a twin": inTree(`keep { key = "a", it = {} }`, `keep { key = "b", it = {} }, keep { key = "a", it = {} }`, "b true, a true"),
	"options exchange their contents under named nodes": inTree(`keep { name = "a", key = "a", it = { 1 } }, keep { name = "b", key = "b", it = { 2 } }`,
		`keep { name = "a", key = "a", it = { 2 } }, keep { name = "b", key = "b", it = { 1 } }`, "a true, b true"),
	"functions in options": inTree(`keep { key = "a", it = function() return 1 end }, keep { key = "b", it = function() return 2 end }`,
		`keep { key = "b", it = function() return 3 end }, keep { key = "a", it = function() return 4 end }`, "b true, a true"),
	"a factory's leaves": inTree(`speaker("a", "meow"), speaker("b", "woof")`, `speaker("c", "eek"), speaker("b", "grr"), speaker("a", "purr")`,
		"c eek true, b grr true, a purr true"),

	"classes of a library": inModule(classLibrary,
		`M.Cat = class("Cat", Animal) M.Dog = class("Dog", Animal) => M.Rat = class("Rat", Animal) M.Dog = class("Dog", Animal) M.Cat = class("Cat", Animal) ;; meow => purr`, "m.Cat()", "bb.kept:speak(), bb.kept.class == m.Cat", "purr true"),
	"classes made in a loop":           inModule(`local M = {} for _, n in ipairs { "Cat", "Dog" } do local c = { w = n } local mt = { __index = c } M[n] = function() return setmetatable({}, mt) end end return M`, `"Cat", "Dog" => "Rat", "Dog", "Cat" ;; w = n => w = n .. "!"`, "m.Cat()", "bb.kept.w", "Cat!"),
	"an enumeration":                   inModule(`local function enum(...) local e = {} for i, n in ipairs {...} do local v = { ordinal = i } e[i] = v e[n] = v end return e end return enum("A", "B")`, `"A", "B" => "C", "B", "A"`, "m.A", "bb.kept == m.A", "true"),
	"an enumeration that is read back": inModule(`local function enum(...) local e = {} for i, n in ipairs {...} do e[i] = { ordinal = i } e[n] = e[i] end return e end return enum("A", "B")`, `"A", "B" => "C", "B", "A"`, "m.A", "bb.kept == m.A", "true"),
	"an index by number":               inModule(`local L = { { key = 1, d = 10 }, { key = 2, d = 20 } } local M = { list = L, by = {} } for i = 1, #L do M.by[L[i].key] = L[i] end return M`, `{ key = 1, d = 10 }, { key = 2, d = 20 } => { key = 2, d = 10 }, { key = 1, d = 20 }, { key = 3, d = 5 }`, "m.by[1]", "bb.kept.d", "20"),
	"inserted items": inModule(`local M = {} table.insert(M, { d = 1 }) table.insert(M, { d = 2 }) return M`,
		`local M = {} => local M = { { d = 0 } }`, "m[1]", "bb.kept == m[2]", "true"),
	"generated levels": inModule(`local M = {} for i = 1, 5 do M[i] = { xp = i * 100 } end return M`, `100 => 200`, "m[2]",
		"bb.kept.xp", "400"),
	"generated levels grow": inModule(`local M = {} for i = 1, 5 do M[i] = { xp = i * 100 } end return M`,
		`100 => 130 ;; 1, 5 => 1, 6`, "m[2]", "bb.kept.xp", "260"),
	"numbers from pairs": inModule(`local M = {} for id, d in pairs { [1] = 10, [2] = 20 } do M[id] = { d = d } end return M`,
		`[1] = 10 => [3] = 10, [1] = 15`, "m[1]", "bb.kept.d", "15"),
	"a list gains keys": item(`return { { d = 1 }, { d = 2 } }`, `return { [1] = { d = 1 }, [2] = { d = 5 } }`, "2", "5"),
	"variables exchange their contents": inModule(`local A, B = { n = 1 }, { n = 2 } return function(a) return a and A or B end`,
		"1 => 2 ;; 2 => 1", "m(true)", "bb.kept.n", "2"),
	"variables of one name": inModule(`local M = {} local t = { n = 1 } function M.a() return t end local t = { n = 2 } function M.b() return t end return M`, "M.a => M.b ;; M.b => M.a", "m.a()", "bb.kept.n", "2"),
	"a file is renamed and all retuned": moved("m.lua", "items.lua", `return { sword = { d = 1 }, axe = { d = 2 } }`,
		`return { sword = { d = 3 }, axe = { d = 4 }, bow = {} }`, "m.sword", "bb.kept.d", "3"),
	"a file that is one function is renamed": moved("m.lua", "f.lua", `return function() return 1 end`,
		"-- c\nreturn function() return 1 end", "m", "bb.kept == m", "true"),
	"a file of settings is renamed and retuned": moved("m.lua", "f.lua", `return { speed = 1, hp = 2, range = 3 }`,
		"return { speed = 5, hp = 2, range = 3 }", "m", "bb.kept == m", "true"),
	"a table of loot is no index": inModule(`local M = { { d = 1 }, { d = 2 }, { d = 3 } } for who, i in pairs { wolf = 1 } do M[who] = M[i] end return M`,
		"wolf = 1 => wolf = 2", "m[1]", "bb.kept.d", "1"),

	"files are moved": moved("m.lua", "npc/m.lua", moods, moods, "m.ALERT", "bb.kept == m.ALERT", "true"),
	"a file is moved and edited": moved("m.lua", "npc/m.lua", classes, strings.ReplaceAll(classes, "meow", "purr"), "m.Cat.new()",
		"bb.kept:speak()", "purr"),
	"a file is renamed":            moved("m.lua", "moods.lua", moods, moods, "m.ALERT", "bb.kept == m.ALERT", "true"),
	"a file is renamed and edited": moved("m.lua", "moods.lua", moods, strings.ReplaceAll(moods, "n = 2", "n = 7"), "m.ALERT", "bb.kept.n", "7"),
	"a file becomes a folder": moved("m.lua", "m/init.lua", `return { A = { n = 1 } }`, `return { A = { n = 2 }, B = {} }`, "m.A",
		"bb.kept.n", "2"),
	"a file is moved beside its namesake": moved("wolf/s.lua", "npc/wolf/s.lua", `return { A = { n = 1 } }`,
		`return { A = { n = 2 } }`, "m.A", "bb.kept.n", "2").
		beside("bear/s.lua", `return { A = { n = 5 } }`),
	"a file is gone, and its namesake stays": moved("wolf/s.lua", "other.lua", `return { A = { n = 1 } }`, `return {}`, "m.A", "bb.kept.n", "1").
		beside("bear/s.lua", `return { A = { n = 5 } }`).leaves("wolf/s.lua:A"),
}

func loggingTo(w io.Writer) luabridge.Option {
	return luabridge.Logger(slog.New(slog.NewTextHandler(w, nil)))
}

// replace makes the folder all of the game's scripts, and reloads.
func (g *game) replace(scripts folder) luabridge.Report {
	clear(g.fsys)
	return g.edit(scripts)
}

func TestAConstantIsFoundAgainOrReported(t *testing.T) {
	eachCase(t, changes, func(m mode, c change) {
		var log bytes.Buffer
		g, next := m.load(c.before), m.load(c.after, loggingTo(&log))
		agent := g.spawn(nil)
		g.play(1)
		require.Empty(m, g.replace(c.before).Unmatched)
		save := saveOf(m, agent)

		require.Equal(m, c.unmatched, strings.Join(g.replace(c.after).Unmatched, ", "), "the report")
		require.Equal(m, c.said, g.play(1), "after the reload")
		require.Empty(m, g.replace(c.after).Unmatched, "a constant is reported once")

		_, err := next.Restore(save, nil)
		require.NoError(m, err)
		require.Equal(m, c.said, next.play(1), "after the restore")
		require.Equal(m, c.unmatched == "", log.Len() == 0)
		require.Contains(m, log.String(), c.unmatched)
	})
}

func TestOnlyWhatAgentsHoldIsReported(t *testing.T) {
	var log bytes.Buffer
	scripts := oneFile(`local m = require "m"`, `blackboard = { bag = {}, mood = m.C }, bt.action("a", function(_, bb, _, run)
		if run.first then bb.deep, run.f = { { [m.A] = setmetatable({}, m.Class) } }, m.closure() end return RUNNING end)`).
		and("m.lua", `return { A = { inner = {} }, B = {}, C = {}, Class = {}, closure = function() return function() end end }`)
	g := mode{T: t}.load(scripts, loggingTo(&log))
	g.spawn(nil)
	g.play(1)
	edited := maps.Clone(scripts).and("m.lua", "return {}").and("t.lua", strings.Replace(scripts["t.lua"], "bag = {},", "", 1))
	require.Equal(t, []string{"m.lua:A", "m.lua:C", "m.lua:Class", "m.lua:closure"}, g.edit(edited).Unmatched)
	require.Regexp(t, `WARN .*m\.lua:A m\.lua:C`, log.String())
}

func TestASaveOfVersion1FollowsMovedFiles(t *testing.T) {
	scripts := fstest.MapFS{}
	require.NoError(t, fs.WalkDir(os.DirFS("testdata/v1/scripts"), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			scripts["npc/"+name] = &fstest.MapFile{Data: readVersion1(mode{T: t}, "scripts/"+name)}
		}
		return err
	}))
	rt, actor, said := loadVeteransFrom(mode{T: t}, scripts)
	_, err := rt.Restore(readVersion1(mode{T: t}, "constants.save"), actor)
	require.NoError(t, err)
	require.NoError(t, rt.Tick(frame))
	require.Equal(t, string(readVersion1(mode{T: t}, "constants.txt")), "-- tick 1\n"+said.String())
}
