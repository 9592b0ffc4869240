package luabridge_test

import (
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	gopher "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge"
)

// Finder has methods that take functions.
type Finder struct {
	kept    func(int) bool
	keptErr func() error
	seen    error
}

func exposeFinder(f *Finder) []luabridge.Option {
	mobs := []*Mob{{Temper: Calm}, {Temper: Angry, hp: 3}}
	return append(exposeMobs(), luabridge.Budget(20_000), luabridge.Global("world", f), luabridge.Expose[Finder](luabridge.Methods{
		"find": func(_ *Finder, test func(*Mob) bool) *Mob {
			for _, mob := range mobs {
				if test(mob) {
					return mob
				}
			}
			return nil
		},
		"convert": func(_ *Finder, f func(Temper, ...Vec3) (Vec3, Temper)) (Vec3, Temper) {
			return f(Angry, Vec3{1}, Vec3{2})
		},
		"shrug": func(_ *Finder, f func()) { defer func() { _ = recover() }(); f() },
		"try":   func(f *Finder, do func() error) { f.seen = do() },
		"forever": func(_ *Finder, done func() bool) {
			for !done() {
			}
		},
		"keep":     func(f *Finder, test func(int) bool, do func() error) { f.kept, f.keptErr = test, do },
		"use_kept": func(f *Finder) bool { return f.kept(1) },
		"elsewhere": func(_ *Finder, f func()) {
			var done sync.WaitGroup
			f()
			done.Go(f)
			done.Wait()
		},
	}))
}

func TestLuaFunctionsPassedToGo(t *testing.T) {
	eachCase(t, map[string]reading{
		"a test":           {`local want = "angry" bb.r = world:find(function(e) return e.temper == want end).hp`, 3.0},
		"no result":        {`bb.r = world:find(function() end) == nil`, true},
		"a callable table": {`bb.r = world:find(setmetatable({}, { __call = function(_, e) return e.alive and e end })).hp`, 3.0},
		"conversions":      {`local v, t = world:convert(function(t, a, b) return a + b, t end) bb.r = v.x .. t`, "3angry"},
		"one in another":   {`bb.r = world:find(function(a) return world:find(function(b) return b.hp < a.hp end) end).hp`, 3.0},
		"a deep stack":     {`local function deep(n) return n == 0 and 1 or deep(n - 1) + 0 end bb.r = world:find(function(e) return deep(900) < e.hp end).hp`, 3.0},
		"pcall":            {`local t = {} bb.r = select(2, pcall(world.find, world, function() error(t) end)) == t and world:find(print) == nil`, true},
	}, func(m mode, row reading) {
		g := m.load(doing(row.body), exposeFinder(&Finder{})...)
		agent := g.spawn(nil)
		g.play(1)
		require.Equal(m, row.want, valueOf(agent, "r"))
	})
}

func TestFailuresOfLuaFunctionsPassedToGo(t *testing.T) {
	eachCase(t, map[string]refusal{
		"an error":           {`world:find(function(e) return e.hpp end)`, `"hpp"`, `did you mean "hp"?`},
		"recovered by Go":    {`world:shrug(function() error("oops") end)`, "oops", ""},
		"returned to Go":     {`world:try(function() error("oops") end)`, "oops", ""},
		"an endless loop":    {`pcall(world.shrug, world, function() while true do end end)`, "past its budget", ""},
		"endless calls":      {`world:forever(function() end)`, "past its budget", ""},
		"endless recursion":  {`local function again() world:shrug(again) end again()`, "stack overflow", ""},
		"a bad result":       {`world:convert(function() return 1 end)`, "bad result #1 of the function passed to Finder:convert", ""},
		"no function":        {`world:find(1)`, "bad argument #1 to Finder:find", ""},
		"after the call":     {`world:keep(print, print) world:use_kept()`, "passed to Finder:keep was called after that call had returned", "emit an event"},
		"another goroutine":  {`world:elsewhere(function() bb.n = (bb.n or 0) + 1 assert(bb.n == 1) end)`, "was called on another goroutine", ""},
		"stored in a struct": {`actor.double = print`, "want func", ""},
	}, func(m mode, row refusal) {
		agent := m.load(doing(row.body), append(exposeFinder(&Finder{}), exposeUnits()...)...).spawn(newUnit())
		d := fails(m, agent)
		require.Contains(m, d.Message, row.message)
		require.Contains(m, d.Hint, row.hint)
		require.Equal(m, bt.Pos{File: "t.lua", Line: 1}, d.Pos)
	})
}

func TestATaskCannotPauseInsideAGoMethod(t *testing.T) {
	bothWays(t, func(m mode) {
		g := m.load(folder{"t.lua": treeOf("", `bt.task("a", function(_, _, _, run) world:find(function() run:sleep(1) end) end)`)}, exposeFinder(&Finder{})...)
		require.Contains(m, fails(m, g.spawn(nil)).Message, "pause")
	})
}

func TestAKeptLuaFunctionDoesNotCrashTheHost(t *testing.T) {
	bothWays(t, func(m mode) {
		f := &Finder{}
		g := m.load(doing(`world:keep(function() say("late") return true end, print) pcall(world.try, world, function() error("oops") end)`), exposeFinder(f)...)
		g.spawn(nil)
		g.play(1)
		require.ErrorContains(m, f.seen, "oops")
		require.ErrorContains(m, f.keptErr(), "t.lua:1: a Lua function that was passed to Finder:keep was called after")
		require.False(m, f.kept(1))
		require.Empty(m, g.said)
		require.Contains(m, g.Errors()[0].First.Message, "after that call had returned")
	})
}

// toolkit is a module that is partly Go and partly Lua.
func toolkit(L *gopher.LState) int {
	fn, err := L.LoadString(`
		local M, Stack, kept = ..., {}, nil
		Stack.__index = Stack
		function Stack:push(v) self[#self + 1] = v return #self end
		function M.stack() return setmetatable({}, Stack) end
		function M.spoil(t) t.x = "spoilt" return t, type(t.at) end
		function M.echo(...) return ... end
		function M.map(t, f) for i, v in ipairs(t) do t[i] = select(2, pcall(f, v)) end return t end
		function M.keep(f) kept = f end
		function M.use_kept() return kept() end
		function M.spin() while true do pcall(function() while true do end end) end end
		function M.fail() error("it broke", 0) end
		M.version = { major = 1 }
		return M`)
	succeed(err)
	L.Push(fn)
	L.Push(L.SetFuncs(L.NewTable(), map[string]gopher.LGFunction{
		"crash": func(*gopher.LState) int { panic("on fire") },
		"words": func(L *gopher.LState) int {
			set, t := map[string]bool{}, L.NewTable()
			for word := range strings.FieldsSeq(L.CheckString(1)) {
				set[word] = true
			}
			for word := range set {
				t.RawSetString(word, gopher.LTrue)
			}
			L.Push(t)
			return 1
		},
	}))
	L.Call(1, 1)
	return 1
}

func withToolkit(m mode, body string, options ...luabridge.Option) *game {
	scripts := doing(body)
	scripts["t.lua"] = `local kit, FROZEN = require "kit", { x = 1 }; ` + scripts["t.lua"]
	return m.load(scripts, append(append(exposeMobs(), luabridge.Module("kit", toolkit)), options...)...)
}

func TestModules(t *testing.T) {
	eachCase(t, map[string]reading{
		"data":                {`bb.r = require("kit").version.major`, 1.0},
		"copies":              {`bb.r = kit.spoil(FROZEN).x .. FROZEN.x`, "spoilt1"},
		"Go values":           {`local t, kind = kit.spoil { at = actor.pos, all = actor.tempers } bb.r = kind .. t.at.y .. t.all[1]`, "table4afraid"},
		"handles come back":   {`local a, b, c = kit.echo(actor, nil, false) bb.r = a == actor and b == nil and c == false`, true},
		"keys are in order":   {`local s = "" for word in pairs(kit.words "e d c b a f g h") do s = s .. word end bb.r = s`, "abcdefgh"},
		"objects":             {`local s = kit.stack() s:push(1) bb.r = s:push(2) .. s[1]`, "21"},
		"a script's function": {`bb.r = table.concat(kit.map({ 1, 2 }, function(n) return kit.echo(n * 2) end))`, "24"},
	}, func(m mode, row reading) {
		g := withToolkit(m, row.body, luabridge.Workers(2))
		agent := g.spawn(newMob())
		for range 100 {
			g.spawn(newMob())
		}
		g.play(1)
		g.edit(folder{"other.lua": "return 1"})
		g.play(1)
		require.Equal(m, row.want, valueOf(agent, "r"))
	})
}

func TestFailuresInModules(t *testing.T) {
	eachCase(t, map[string]refusal{
		"an error":             {`kit.fail()`, "kit.fail: it broke", ""},
		"a bad argument":       {`kit.words()`, "string expected", ""},
		"a panic":              {`kit.crash()`, "on fire", ""},
		"an endless loop":      {`pcall(kit.spin)`, "past its budget", ""},
		"a caught error":       {`kit.map({ 1 }, function() error("oops") end)`, "oops", ""},
		"a kept function":      {`kit.keep(print) kit.use_kept()`, "after the call that it was passed to", ""},
		"a cycle":              {`local t = {} t.t = t kit.echo(t)`, "contains itself", ""},
		"a table that unfolds": {`local t = {} for i = 1, 60 do t = { t, t } end kit.echo(t)`, "past its budget", ""},
		"a sparse table":       {`kit.echo { [60000000] = 1 }`, "past its budget", ""},
		"changing it":          {`kit.version.major = 2`, "frozen", ""},
		"changing an object":   {`kit.stack().x = 2`, `cannot set "x" of a module's table`, ""},
		"a misspelt name":      {`require "kitt"`, `no module "kitt"`, `did you mean "kit"?`},
	}, func(m mode, row refusal) {
		d := fails(m, withToolkit(m, row.body, luabridge.Budget(50_000)).spawn(nil))
		require.Contains(m, d.Message, row.message)
		require.Contains(m, d.Hint, row.hint)
		require.Equal(m, bt.Pos{File: "t.lua", Line: 1}, d.Pos)
	})
}

func TestBadModules(t *testing.T) {
	_, err := newGame(t, nil, luabridge.Module("bt", toolkit), luabridge.Module("none", nil),
		luabridge.Module("broken", func(L *gopher.LState) int { L.RaiseError("no licence"); return 0 }))
	require.Len(t, bt.DiagnosticsOf(err), 3)
	require.ErrorContains(t, err, "no licence")
}
