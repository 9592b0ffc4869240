package luabridge_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/btlua/btlua/bt"
)

func TestOtherPeoplesModulesFindEachOther(t *testing.T) {
	bothWays(t, func(m mode) {
		g := m.load(folder{
			"lua_modules/pack/init.lua": `local name = ...
				return { name = name, inner = require(name .. ".inner"), probe = function() return jit or io or debug or coroutine end }`,
			"lua_modules/pack/inner/init.lua": `return { name = ..., json = require "json", util = require "util", math = require "math" }`,
			"lua_modules/pack/inner/json.lua": `return "a part of pack"`,
			"lua_modules/json.lua":            `return "json"`,
			"lua_modules/util.lua":            `return "their util"`,
			"lua_modules/late.lua":            `return "late"`,
			"lua_modules/unused.lua":          `this is not Lua`,
			"util.lua":                        `return "our util"`,
			"bit.lua":                         `return { both = require("bit").band }`,
			"t.lua": doing(`local pack = require "pack"
				say(pack.name, pack.inner.name, pack.inner.math == math, pack.probe() == nil, require("bit").both(6, 3))
				say(pack.inner.json) say(pack.inner.util) say(require "util") say(require "late")`)["t.lua"],
		})
		g.spawn(nil)
		require.Equal(m, "pack pack.inner true true 2, json, their util, our util, late", g.play(1))
	})
}

func TestAnUndefinedGlobalAtLoadMentionsTheFolderForModules(t *testing.T) {
	for _, name := range []string{"jit", "love", "coroutine", "io"} {
		_, err := newGame(t, folder{"lib.lua": "if " + name + " then end"})
		require.Error(t, err)
		require.Contains(t, bt.DiagnosticsOf(err)[0].Hint, "lua_modules", name)
	}
}

func TestALibraryThatFailsMayBeTriedWithPcall(t *testing.T) {
	libraries := folder{
		"lua_modules/native.lua": `return require "ffi"`,
		"lua_modules/newer.lua":  `return 1 // 2`,
		"lua_modules/fussy.lua":  `error "needs LuaJIT"`,
		"lua_modules/outer.lua":  `return require "fussy"`,
		"lua_modules/either.lua": `return pcall(require, "newer") or "fallback"`,
	}
	libraries["t.lua"] = `local why = select(2, pcall(require, "outer")) ` +
		doing(`say((pcall(require, "native")), (pcall(require, "outer")), require "either", why:match "fussy.lua:1: needs LuaJIT")`)["t.lua"]
	bothWays(t, func(m mode) {
		g := m.load(libraries)
		g.spawn(nil)
		require.Equal(m, "false false fallback fussy.lua:1: needs LuaJIT", g.play(1))
	})

	for _, use := range []string{`require "outer"`, `pcall(require, "fussy") require "outer"`, `return function() return require "outer" end`} {
		libraries["t.lua"], libraries["u.lua"] = use, use
		_, err := newGame(t, libraries)
		require.Len(t, bt.DiagnosticsOf(err), 1, use)
		require.Equal(t, "lua_modules/fussy.lua:1", bt.DiagnosticsOf(err)[0].String(), use)
	}
}
