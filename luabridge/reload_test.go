package luabridge_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge"
)

// talking has leaves that say what they do, and under which version.
const talking = `local function talk(name, ticks) return bt.action(name, {
	enter = function(_, _, _, run) run.n = 0 say("enter", name) end,
	tick = function(_, _, _, run) run.n = run.n + 1 say(name, "v1", run.n) return run.n >= ticks or RUNNING end,
	exit = function(_, _, _, run) say(run.outcome, name, "v1") end }) end
	local quick, slow, other = talk("quick", 1), talk("slow", 9), talk("other", 9)`

// revision is an edit after two ticks, and what is said in it and the two ticks after it.
type revision struct {
	scripts folder
	// edits are pairs of old and new text, in any file.
	edits []string
	said  string
}

func (r revision) edited() folder {
	edited := folder{}
	for name, source := range r.scripts {
		edited[name] = strings.NewReplacer(r.edits...).Replace(source)
	}
	return edited
}

func oneFile(statements, node string) folder { return folder{"t.lua": treeOf(statements, node)} }

func telling(statements, body string) folder {
	return oneFile(statements, `bt.action("tell", function(actor, bb, p, run) `+body+` return true end)`)
}

func (f folder) and(name, source string) folder {
	f[name] = source
	return f
}

// carried are the revisions that an agent lives through alike by a reload, and by a save and a restore.
var carried = map[string]revision{
	"a running action": {oneFile(talking, "slow"), []string{"v1", "v2"}, "slow v2 3, slow v2 4"},
	"siblings added": {oneFile(talking, "bt.sequence { memory = true, quick, slow }"),
		[]string{"quick, slow }", "other, bt.idle, quick, slow }"}, "slow v1 3, slow v1 4"},
	"siblings moved": {oneFile(talking, "bt.sequence { memory = true, quick, slow, other }"),
		[]string{"quick, slow, other }", "other, quick, slow }"}, "slow v1 3, slow v1 4"},
	"a timer": {oneFile(talking, "bt.sequence { memory = true, bt.wait { seconds = 9 }, other }"),
		[]string{"seconds = 9", "seconds = 0.75"}, "enter other, other v1 1"},
	"a count": {oneFile(talking, "bt.limiter { times = 2, quick }"), []string{"times = 2", "times = 3"},
		"enter quick, quick v1 1, success quick v1"},
	"a cooldown": {oneFile(talking, "bt.cooldown { seconds = 9, quick }"), []string{"v1", "v2"}, ""},
	"a helper": {telling(`local h = require "h"`, "say(h.word(), h.n)").and("h.lua", `return { n = 1, word = function() return "v1" end }`),
		[]string{"v1", "v2", "n = 1", "n = 2"}, "v2 2, v2 2"},
	"a global":    {telling(`function word() return "v1" end`, "say(word())"), []string{"v1", "v2"}, "v2, v2"},
	"a parameter": {oneFile("", `bt.action("a", function(_, _, p) say(p.word) return RUNNING end) { word = "v1" }`), []string{"v1", "v2"}, "v2, v2"},
	"new defaults": {oneFile("", `blackboard = { n = 0, gone = 1 }, bt.action("a", function(_, bb) bb.n, bb.gone = bb.n + 1, nil say(bb.n, bb.new, bb.gone) return true end)`),
		[]string{"n = 0,", "new = 7, n = 100,", "bb.n, bb.gone = bb.n + 1, nil", "bb.n = bb.n + 1"}, "3 7 <nil>, 4 7 <nil>"},
	"a module's class": {telling(`local C = require "c"`, "bb.o = bb.o or C.new() say(bb.o:word(), getmetatable(bb.o) == C)").and("c.lua",
		`local C = {} C.__index = C function C.new() return setmetatable({}, C) end function C:word() return "v1" end return C`),
		[]string{"v1", "v2"}, "v2 true, v2 true"},
	"a local class with a base": {telling(`local Base = { word = function() return "v1" end } local C = setmetatable({}, { __index = Base }) C.__index = C`,
		"run.o = run.o or setmetatable({}, C) say(run.o:word()) do return RUNNING end"), []string{"v1", "v2"}, "v2, v2"},
	"the class of a default": {oneFile(`local C = { __index = { word = function() return "v1" end } }`,
		`blackboard = { o = setmetatable({}, C) }, bt.action("a", function(_, bb) say(bb.o:word()) return true end)`), []string{"v1", "v2"}, "v2, v2"},
	"a module's constant": {telling(`local S = require "s"`, "bb.s = bb.s or { S.IDLE, [S.IDLE] = 1 } say(bb.s[1] == S.IDLE, bb.s[S.IDLE], bb.s[1].n, S.next[bb.s[1]])").
		and("s.lua", `local S = { IDLE = { n = 1 } } S.next = { [S.IDLE] = "v1" } return S`),
		[]string{"v1", "v2", "{ IDLE = { n = 1 }", "{ NEW = {}, IDLE = { n = 2 }"}, "true 1 2 v2, true 1 2 v2"},
	"a stored function": {telling(`local function word() return "v1" end`, "bb.f = bb.f or word say(bb.f(), bb.f == word)"),
		[]string{"v1", "v2"}, "v2 true, v2 true"},
	"a constant that only nodes name": {oneFile(`local FAST, SLOW = {}, {}
		local set = bt.action("set", function(_, bb, p) bb.mode = bb.mode or p.mode return true end)
		local tell = bt.action("tell", function(_, _, p) say(p.word) return true end)`,
		`bt.sequence { set { mode = FAST }, bt.inverter { bt.is { key = "mode", value = SLOW } }, bt.is { key = "mode", value = FAST },
			bt.switch { key = "mode", cases = { [SLOW] = bt.fail, [FAST] = tell { word = "v1" } } } }`), []string{"v1", "v2"}, "v2, v2"},
	"a table written in a parameter": {oneFile("", `bt.action("a", function(_, bb, p) bb.r = bb.r or p.route say(bb.r == p.route, bb.r[1]) return true end)
		{ route = { "v1" } }`), []string{"v1", "v2"}, "true v2, true v2"},
	"details": {oneFile(`local WALK = { word = "v1" }`, `on_action = function(_, _, _, details) say(details == WALK, details.word) end,
		bt.action("a", { details = WALK, timeout = 0.25, tick = function() return RUNNING end })`), []string{"v1", "v2"}, "true v2"},
	"records in a list": {telling(`local JOBS = { { name = "dig", pay = 1 }, { name = "chop", pay = 2 } }`, "bb.job = bb.job or JOBS[1] say(bb.job.name, bb.job.pay)"),
		[]string{`{ { name = "dig", pay = 1 }`, `{ { name = "cook" }, { name = "dig", pay = 5 }`}, "dig 5, dig 5"},
	"points in a list": {telling(`local ROUTE = { { x = 1 }, { x = 2 } }`, "bb.to = bb.to or ROUTE[1] say(bb.to.x, bb.to == ROUTE[2])"),
		[]string{`{ { x = 1 }`, `{ { x = 0 }, { x = 1 }`}, "1 true, 1 true"},
	"a constant that is gone": {telling(`local S = { IDLE = { word = "idle", inner = { 1, false } } }`,
		"if bb.now == 0.25 then bb.a, bb.b = S.IDLE, S.IDLE.inner end say(bb.a.word, bb.a.inner == bb.b, bb.b[2])"),
		[]string{"{ IDLE =", "{ RESTING ="}, "idle true false, idle true false"},
	"a name that moves to another constant": {telling(`local S = require "s"`, "bb.s = bb.s or S.IDLE say(bb.s == S.IDLE, bb.s == S.start)").and("s.lua",
		`local IDLE, ALERT = {}, {} return { IDLE = IDLE, start = IDLE, ALERT = ALERT }`), []string{"start = IDLE", "start = ALERT"}, "true false, true false"},
	"an alias that comes first": {telling(`local S = require "s"`, "bb.s = bb.s or S.all.IDLE say(bb.s == S.all.IDLE)").and("s.lua",
		`local IDLE, ALERT = {}, {} return { start = IDLE, all = { IDLE = IDLE, ALERT = ALERT } }`), []string{"start = IDLE", "start = ALERT"}, "true, true"},
	"for_each and events": {oneFile(`local a = bt.action("a", function(_, bb) say(bb.item.n, bt.events("e")[1].n) bt.emit("e", bb.item) return true end)`,
		`blackboard = { list = { { n = 1 }, { n = 2 }, { n = 3 }, { n = 4 } } }, bt.sequence { memory = true,
			bt.action("go", function() bt.emit("e", { n = 0 }) return true end), bt.await { event = "e" }, bt.for_each { list = "list", item = "item", a } }`),
		nil, "2 1, 3 2"},
}

// pausing is a task in a file of its own.
func pausing() folder {
	return oneFile(`local task = require "task"`, `bt.parallel { task { word = "p1" } }`).and("other.lua", `return "o1"`).and("deep.lua", `return "d1"`).
		and("helper.lua", `require "deep" return { pause = function(run) run:yield() end, START = {} }`).
		and("task.lua", `local h = require "helper" return bt.task("task", { exit = function(_, _, _, run) say(run.outcome, "t1") end,
			tick = function(_, _, p, run) local start = h.START for i = 1, 9 do say(i, p.word, start == h.START) h.pause(run) end end })`)
}

var reloaded = map[string]revision{
	"a node that is gone": {oneFile(talking, "bt.selector { slow }"), []string{"v1", "v2", "{ slow }", "{ other }"},
		"halted slow v1, enter other, other v2 1, other v2 2"},
	"twins are not guessed at": {oneFile(talking, "bt.selector { slow, slow }"), []string{"{ slow, slow }", "{ slow, slow, slow }"},
		"halted slow v1, enter slow, slow v1 1, slow v1 2"},
	"an edited item of a list": {telling(`local LEVELS = { { speed = 1 }, { speed = 2 } }`, "bb.l = bb.l or LEVELS[2] say(bb.l.speed)"),
		[]string{"speed = 2", "speed = 3"}, "3, 3"},
	"a task, after another file":    {pausing(), []string{"o1", "o2"}, "3 p1 true, 4 p1 true"},
	"a task, after its parameter":   {pausing(), []string{"p1", "p2"}, "3 p2 true, 4 p2 true"},
	"a task, after its file":        {pausing(), []string{"t1", "t2"}, "3 p1 true, 4 p1 true"},
	"a task, after what it needs":   {pausing(), []string{"d1", "d2"}, "3 p1 true, 4 p1 true"},
	"a task that becomes an action": {pausing(), []string{"bt.task", "bt.action", "local start", "do return true end local start"}, "halted t1, success t1, success t1"},
}

func TestReloading(t *testing.T) {
	for _, revisions := range []map[string]revision{carried, reloaded} {
		eachCase(t, revisions, func(m mode, r revision) {
			g := m.load(r.scripts)
			g.spawn(nil)
			g.play(1)
			g.edit(r.scripts)
			g.play(1)
			g.edit(r.edited())
			g.edit(r.edited())
			require.Equal(m, r.said, g.play(2))
		})
	}
}

func TestAFailedReloadLeavesAllAsItWas(t *testing.T) {
	scripts := oneFile(`local h = require "h" `+talking, `bt.parallel { slow, bt.action("a", function() return h.status() end) }`).
		and("h.lua", `return { status = function() return RUNNING end }`)
	eachCase(t, map[string]folder{
		"syntax":       {"t.lua": scripts["t.lua"][:100]},
		"script-error": {"new.lua": `error("no")`},
		"budget":       {"h.lua": `while true do end`},
		"child-count":  {"t.lua": treeOf("", "bt.sequence {}")},
		"tree-in-use":  {"t.lua": ""},
		"half-written": {"h.lua": ""},
	}, func(m mode, broken folder) {
		g := m.load(scripts)
		g.spawn(nil)
		g.play(1)
		broken.into(g.fsys)
		err := g.Reload()
		require.Len(m, bt.DiagnosticsOf(err), 1)
		require.Contains(m, m.Name(), bt.DiagnosticsOf(err)[0].Code)
		require.Equal(m, 1, g.reports[0].Version)
		require.Equal(m, err, g.reports[0].Err)
		require.Equal(m, "slow v1 2", g.play(1))

		delete(g.fsys, "new.lua")
		require.Equal(m, 2, g.edit(scripts).Version)
		require.Equal(m, "slow v1 3", g.play(1))
	})
}

func TestTheReport(t *testing.T) {
	g := mode{T: t}.load(oneFile(talking, "bt.selector { bt.fail, slow }").and("old.lua", "bt.tree { name = 'old', bt.idle }").and("same.lua", "return 1"))
	g.spawn(nil)
	g.spawn(nil)
	g.play(1)
	delete(g.fsys, "old.lua")
	report := g.edit(oneFile(talking, "bt.selector { bt.fail, other, quick }").and("new.lua", "bt.tree { name = 'new', bt.idle }"))
	require.Equal(t,
		luabridge.Report{Version: 2, Digest: g.Digest(), Changed: []string{"new.lua", "old.lua", "t.lua"}, Kept: 2, Added: 3, Removed: 2, Halted: 2},
		report)
	require.Len(t, g.Trees(), 2)
}

func TestALeafMovesBetweenGoAndLua(t *testing.T) {
	bothWays(t, func(m mode) {
		const inLua = `bt.action("a", { tick = function(_, _, _, run) run.x = 1 return RUNNING end, exit = function() say("exit") end })`
		g := m.load(oneFile("", inLua), luabridge.Leaves(bt.Action("a", func(r bt.Run) bt.Status {
			require.True(m, r.State().IsNil())
			return bt.Running
		})))
		g.spawn(nil)
		g.play(1)
		require.Equal(m, 1, g.edit(oneFile("", `bt.leaf "a"`)).Halted)
		require.Equal(m, "exit", g.play(1))
		require.Equal(m, 1, g.edit(oneFile("", inLua)).Halted)
	})
}

func TestStage(t *testing.T) {
	bothWays(t, func(m mode) {
		g := m.load(doing(`say("v1")`))
		agent := g.spawn(nil)
		stage := func(scripts folder) error {
			scripts.into(g.fsys)
			done := make(chan error)
			go func() { done <- g.Stage() }()
			return <-done
		}
		require.NoError(m, stage(doing(`say("v2")`)))
		require.NoError(m, stage(doing(`say("v3")`)))
		require.Error(m, stage(doing(`say(`)))
		require.Empty(m, g.reports, "nothing happens between ticks")
		_, err := agent.Tick(frame)
		require.NoError(m, err)
		require.Equal(m, "v3", g.play(0))
		require.Len(m, g.reports, 2)
		require.NoError(m, g.reports[0].Err)
		require.Error(m, g.reports[1].Err)
		require.Equal(m, 2, g.reports[1].Version, "a report names the version that runs")

		require.NoError(m, stage(folder{"t.lua": ""}))
		require.Equal(m, "v3", g.play(1))
		require.ErrorContains(m, g.reports[2].Err, "live agents use it")
	})
}
