package luabridge_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge"
)

// withLeaves puts a node on line 3 of a script that has some leaves.
func withLeaves(node string) string {
	return treeOf(`local go_to = bt.action("go_to", { params = { target = bt.key, within = 5 }, tick = function() end })
		local leaves = { eat = bt.action("eat", function() end) }`, node)
}

func TestASubtreeCannotNameTheMembersOfBB(t *testing.T) {
	for _, option := range []string{`keys = { now = "a" }`, `keys = { a = "now" }`, `values = { now = 1 }`} {
		_, err := newGame(t, folder{"t.lua": treeOf(`bt.tree { name = "in", bt.idle }`, `bt.subtree { tree = "in", `+option+` }`)})
		require.ErrorContains(t, err, `t.lua:2: "now" cannot be a blackboard key`)
	}
}

func TestEachMistakeIsReportedOnce(t *testing.T) {
	for node, want := range map[string][2]string{
		`bt.sequence { go_to { target = "a" } go_to }`:                 {"syntax error", ""},
		`bt.sequnce { leaves.eat }`:                                    {"there is no bt.sequnce", `"sequence"`},
		`bt.sequence { memroy = true, leaves.eat }`:                    {"memroy", `"memory"`},
		`bt.sequence { memory = "yes", leaves.eat }`:                   {`"yes"`, ""},
		`bt.sequence {}`:                                               {"sequence", ""},
		`bt.sequence`:                                                  {"sequence", ""},
		`bt.sequence(leaves.eat, leaves.eat)`:                          {"takes one table", "braces"},
		`bt.sequence { leaves.eta, leaves.eat }`:                       {"child 1 of sequence, `leaves.eta`, is nil", "misspelt"},
		`bt.sequence { leaves.eat, leaves.eta }`:                       {"child 2 of sequence, `leaves.eta`, is nil", "misspelt"},
		`bt.sequence { not leaves.eat }`:                               {"is false", "bt.inverter"},
		`bt.sequence { "eat", leaves.eat }`:                            {"not a node", "bt.leaf"},
		`bt.fallback { leaves.eat }`:                                   {"no bt.fallback", "bt.selector"},
		`bt.action("a", function(_, bb) bb.n += 1 end)`:                {"syntax error", "x = x + 1"},
		`bt.condition("a", function(a) return a && a end)`:             {"near `&`", "`and`"},
		`bt.action("a", function(a) if a = 1 then end end)`:            {"syntax error", "`==`"},
		`bt.set { key = "a", value = scenario }`:                       {"undefined global", `require "scenario"`},
		`bt.set { key = "seen", value = bt.from "now" }`:               {`"now" cannot be a blackboard key`, "a leaf's code"},
		`bt.set { key = "delta", value = 1 }`:                          {`"delta" cannot be a blackboard key`, "another name"},
		`bt.await { event = "e", into = "now" }`:                       {`"now" cannot be a blackboard key`, "another name"},
		`bt.sequence { go_too }`:                                       {"go_too", "go_to"},
		`bt.sequence { function() end }`:                               {"is a function", "bt.action"},
		`bt.sequence { { leaves.eat } }`:                               {"plain table", "unpack"},
		`bt.sequence { bt.idle {} { bt.idle } }`:                       {"called again", "comma"},
		`bt.inverter { leaves.eat, leaves.eat }`:                       {"inverter", ""},
		`bt.guard { leaves.eat }`:                                      {"guard", ""},
		`bt.leaf "go_too"`:                                             {"go_too", `"go_to"`},
		`go_to { target = "a", withn = 1 }`:                            {"withn", `"within"`},
		`go_to { taget = "a" }`:                                        {"taget", `"target"`},
		`go_to`:                                                        {"target", ""},
		`go_to { target = 3 }`:                                         {"target", ""},
		`go_to { target = "a", timeout = -1 }`:                         {"timeout", ""},
		`bt.wait { 2 }`:                                                {"named fields", "name = value"},
		`bt.wait { seconds = -1 }`:                                     {"seconds", ""},
		`bt.wait { seconds = 0/0 }`:                                    {"seconds", ""},
		`bt.wait { seconds = function() end }`:                         {"a function", ""},
		`bt.repeater { times = 0, leaves.eat }`:                        {"times", ""},
		`bt.retry { times = 1.5, leaves.eat }`:                         {"times", ""},
		`bt.parallel { successes = 3, leaves.eat }`:                    {"successes", ""},
		`bt.random_selector { weights = { 1, 2 }, bt.idle }`:           {"weights", ""},
		`bt.utility { leaves.eat }`:                                    {"option", ""},
		`bt.utility { bt.option { score = 3, leaves.eat } }`:           {"score", ""},
		`bt.switch { key = "k", cases = { a = leaves.eta } }`:          {"`leaves.eta`, is nil", ""},
		`bt.switch { key = "k" }`:                                      {"cases", ""},
		`bt.subtree { tree = "tt" }`:                                   {`"tt"`, `"t"`},
		`bt.subtree { tree = "t" }`:                                    {"t -> t", ""},
		`bt.action("a", { tick = print, exti = print })`:               {"exti", `"exit"`},
		`bt.action("a", { tick = print, timeout = 0/0 })`:              {"timeout", ""},
		`bt.action("a", { tick = print, params = { "a" } })`:           {"has no name", "bt.key"},
		`bt.action(function() end)`:                                    {"needs a name first, not a function", "write"},
		`bt.action("a")`:                                               {"has no function", "tick"},
		`bt.set { key = "a", value = SUCCES }`:                         {"SUCCES", "SUCCESS"},
		`bt.set { key = "a", value = bt.RUNNIG }`:                      {"bt.RUNNIG", "RUNNING"},
		`bt.wait { seconds = bt.form "a" }`:                            {"bt.form", `"from"`},
		`bt.action("a", { tick = print, params = { a = bt.nubmer } })`: {"bt.nubmer", `"number"`},
		`bt.utility { bt.optoin { score = print, leaves.eat } }`:       {"bt.optoin", `"option"`},
		`bt.set { key = "a", value = os.time() }`:                      {"os", "bb.now"},
		`blakboard = {}, leaves.eat`:                                   {"blakboard", `"blackboard"`},
		`leaves.eat, leaves.eat`:                                       {"exactly one root", "selector"},
		`require "helper"`:                                             {`no module "helper"`, `"helpers"`},
		`require "helpers.lua"`:                                        {"no module", "leave out the ending"},
	} {
		t.Run(node, func(t *testing.T) {
			_, err := newGame(t, folder{"t.lua": withLeaves(node), "helpers.lua": "return {}"})
			problems := bt.DiagnosticsOf(err)
			require.Len(t, problems, 1, "%v", err)
			require.Equal(t, bt.Pos{File: "t.lua", Line: 3}, problems[0].Pos)
			require.Contains(t, problems[0].Message, want[0])
			require.Contains(t, problems[0].Hint, want[1])
			require.NotEmpty(t, problems[0].Code)
		})
	}
}

func places(err error) (places []string) {
	for _, d := range bt.DiagnosticsOf(err) {
		places = append(places, fmt.Sprint(d.Pos, " ", d.Code))
	}
	return places
}

func TestAllMistakesAreReportedTogether(t *testing.T) {
	_, err := newGame(t, folder{
		"a.lua":       "\nreturn require 'b'",
		"b.lua":       "\n\nreturn require 'a'",
		"broken.lua":  "local x = = 1 bt.tree { name = 'lost', bt.action('lost', print) }",
		"needy.lua":   "local broken = require 'broken'",
		"refers.lua":  "bt.tree { name = 'refers', bt.sequence { bt.subtree { tree = 'lost' }, bt.leaf 'lost' } }",
		"t.lua":       "bt.tree { name = 't', bt.sequence {\nbt.wiat {},\nbt.wait {},\nnil,\n} }",
		"twin.lua":    "bt.tree { name = 't', bt.idle }",
		"unused.lua":  "return bt.wait { seconds = -1 }",
		"endless.lua": "while true do end",
	})
	require.Equal(t, []string{
		"b.lua:3 cycle", "broken.lua:1 syntax", "endless.lua:1 budget", "t.lua:2 unknown-kind", "t.lua:3 missing-option", "t.lua:4 nil-child",
		"twin.lua:1 duplicate-tree", "unused.lua:1 bad-option",
	}, places(err))
	require.ErrorContains(t, err, "a.lua -> b.lua -> a.lua")
}

func TestTreesPastTheLimitsAreRefused(t *testing.T) {
	for source, want := range map[string]string{
		`local n = bt.idle for _ = 1, 200 do n = bt.inverter { n } end`:                                "200",
		`local n = bt.idle for _ = 1, 60 do n = bt.sequence { n, n } end`:                              "100000",
		`local n = {} for i = 1, 100000 do n[i] = bt.idle end n = bt.race(n)`:                          "100000",
		`local n = bt.idle for i = 1, 60 do n = bt.tree { name = "t" .. i, bt.sequence { n, n } } end`: "100000",
	} {
		_, err := newGame(t, folder{"t.lua": treeOf(source, "n")})
		require.ErrorContains(t, err, want, source)
		require.Equal(t, "too-large", bt.DiagnosticsOf(err)[0].Code)
	}
}

func TestRequire(t *testing.T) {
	g := mode{T: t}.load(folder{
		"util.lua":        `say("util runs") return "root"`,
		"npc/util.lua":    `return "npc on " .. require "util"`,
		"npc/guard.lua":   `say(require "util", require "lib", require "lib.deep.er", ...)`,
		"lib/init.lua":    `return "init"`,
		"lib/deep/er.lua": `return require "util"`,
		"a_scenario.lua":  `error("left out")`,
		".hidden/x.lua":   `error("left out")`,
		"definitions.lua": "---@meta\nlocal bt = require \"bt\"\nfunction say() end",
	})
	require.Equal(t, "util runs, npc on root init root npc.guard", g.play(0))
}

func TestFilesAsEditorsSaveThem(t *testing.T) {
	const clean = "-- señal\nlocal bt = require \"bt\"\nreturn bt.tree { name = 't', bt.action('é', function(_, bb)\nsay([[ü\n]])\nreturn bb.a.b end) }\n"
	for name, source := range map[string]string{
		"clean.lua":             clean,
		"bom.lua":               "\ufeff" + clean,
		"crlf.lua":              strings.ReplaceAll(clean, "\n", "\r\n"),
		"shebang.lua":           "#!/usr/bin/env lua" + clean,
		"all.LUA":               "\ufeff#!lua" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"wächter ai/守衛 (1).lua": clean,
	} {
		dir := t.TempDir()
		for file, text := range map[string]string{
			name: source, "t.lua~": "(", "#t.lua#": "(", ".#t.lua": "(", ".t.lua.swp": "(", "._t.lua": "\x00", "t.lua.bak": "(", "4913": "",
			".git/x.lua": "(", "map.xml": "<map/>",
		} {
			require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, file)), 0o755))
			require.NoError(t, os.WriteFile(filepath.Join(dir, file), []byte(text), 0o644))
		}
		var said string
		rt, err := luabridge.Load(os.DirFS(dir), luabridge.Global("say", func(text string) { said = text }))
		require.NoError(t, err, name)
		agent, err := rt.Spawn("t", nil)
		require.NoError(t, err)
		require.Equal(t, bt.Pos{File: name, Line: 6}, fails(t, agent).Pos)
		require.Equal(t, "ü\n", said)
	}
}

func TestBadArgumentsToLoad(t *testing.T) {
	empty := os.DirFS(t.TempDir())
	kind := &bt.Kind{Name: "copy", MaxChildren: 1, Tick: func(bt.Control) bt.Status { return bt.Success }}
	for want, load := range map[string]func() (*luabridge.Runtime, error){
		"no file system": func() (*luabridge.Runtime, error) { return luabridge.Load(nil) },
		"cannot list":    func() (*luabridge.Runtime, error) { return luabridge.Load(os.DirFS("testdata/absent")) },
		"negative":       func() (*luabridge.Runtime, error) { return luabridge.Load(empty, luabridge.Workers(-1)) },
		"bt.copy":        func() (*luabridge.Runtime, error) { return luabridge.Load(empty, luabridge.Kinds(kind)) },
		"is nil": func() (*luabridge.Runtime, error) {
			return luabridge.Load(empty, luabridge.Kinds(nil), luabridge.Leaves(nil), luabridge.Trees(nil))
		},
	} {
		_, err := load()
		require.ErrorContains(t, err, want)
		require.ErrorAs(t, err, new(bt.Diagnostics))
	}
}

// FuzzLoad takes any script through loading, ticks, a save and a reload, both ways, which must agree.
func FuzzLoad(f *testing.F) {
	guard, err := os.ReadFile("testdata/ai/guard.lua")
	require.NoError(f, err)
	f.Add(string(guard))
	f.Add(withLeaves(`bt.switch { key = "k", cases = { a = go_to { target = "a" } }, default = leaves.eat }`))
	f.Add(doing(`bb.a = { actor.pos, actor.trail[1].x, bt.copy(actor.stock) } actor.kit.at = { x = #actor.friends } bt.send(actor, "e", bb.a)`)["t.lua"])
	f.Add(treeOf(`local C = {} C.__index = C`, `blackboard = { o = setmetatable({ 1 }, C) }, bt.for_each { list = "o", item = "i",
		bt.task("a", function(actor, bb, p, run) run.n = actor:earn(bb.i) run:await("e") end) { k = bt.from "i" } }`))
	f.Fuzz(func(t *testing.T, source string) {
		play := func(options ...luabridge.Option) (log []string) {
			note := func(err error) {
				for _, d := range bt.DiagnosticsOf(err) {
					require.NotContains(t, d.Message, "runtime error: index")
					log = append(log, fmt.Sprint(d.Pos, d.Code))
				}
			}
			g, err := newGame(t, folder{"t.lua": source}, append(append(options, luabridge.LoadBudget(50_000), luabridge.Budget(20_000)), exposeUnits()...)...)
			if note(err); err != nil {
				return log
			}
			for _, tree := range g.Trees() {
				_, err := g.Spawn(tree.Name(), newUnit())
				require.NoError(t, err)
			}
			note(g.Tick(frame))
			require.NoError(t, g.Reload())
			for agent := range g.Agents() {
				if save, err := agent.Save(); err == nil {
					note(agent.Restore(save))
				}
			}
			note(g.Tick(frame))
			return log
		}
		if fast := play(); !strings.Contains(fmt.Sprint(fast), "budget") {
			if slow := play(luabridge.Interpreted()); !strings.Contains(fmt.Sprint(slow), "budget") {
				require.Equal(t, slow, fast)
			}
		}
	})
}
