package luabridge_test

import (
	"fmt"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge"
)

func TestWhatLeavesReturn(t *testing.T) {
	const refused = bt.Status(0)
	// For a condition, an action and a task.
	for result, want := range map[string][3]bt.Status{
		"SUCCESS":  {bt.Success, bt.Success, bt.Success},
		"true":     {bt.Success, bt.Success, bt.Success},
		"FAILURE":  {bt.Failure, bt.Failure, bt.Failure},
		"false":    {bt.Failure, bt.Failure, bt.Failure},
		"RUNNING":  {refused, bt.Running, refused},
		"nil":      {bt.Failure, refused, bt.Success},
		"{}":       {bt.Success, refused, refused},
		"actor":    {bt.Success, refused, refused},
		"0":        {},
		"'sucess'": {},
		"''":       {},
		"print":    {},
	} {
		bothWays(t, func(m mode) {
			for i, role := range []string{"condition", "action", "task"} {
				source := treeOf("", fmt.Sprintf("bt.%s('l', function(actor) return %s end)", role, result))
				status, err := m.load(folder{"t.lua": source}).spawn(&Unit{}).Tick(frame)
				if want[i] == refused {
					require.ErrorContains(m, err, "t.lua:2: the "+role+" l returned")
				} else {
					require.NoError(m, err)
					require.Equal(m, want[i], status, source)
				}
			}
		})
	}
}

type story struct {
	source string
	// said has what is said in each tick.
	said []string
}

func TestLeaves(t *testing.T) {
	eachCase(t, map[string]story{
		"enter, run and exit": {treeOf("", `bt.action("a", {
			enter = function(_, _, _, run) run.n = 0 say("enter", run.first) end,
			tick = function(_, _, _, run) run.n = run.n + 1 say(run.first, run.elapsed) return run.n == 2 or RUNNING end,
			exit = function(_, _, _, run) say(run.outcome, run.n, run.elapsed) end })`),
			[]string{"enter true, true 0", "false 0.25, success 2 0.25", "enter true, true 0"}},
		"each use has its own run": {treeOf(
			`local a = bt.action("a", function(_, _, p, run) run.n = (run.n or 0) + p.by say(run.n) return RUNNING end)`,
			`bt.parallel { a { by = 1 }, a { by = 10 } }`), []string{"1, 10", "2, 20"}},
		"run holds any keys": {treeOf("", `bt.action("a", function(actor, _, _, run)
			if run.first then for i = 1, 12 do run["k" .. i] = i end run[1] = "one" end
			local n = 0 for _ in pairs(run) do n = n + 1 end
			say(n, run.k12, run[1]) return RUNNING end)`), []string{"13 12 one", "13 12 one"}},
		"a timeout and its override": {treeOf(`local a = bt.action("a", { timeout = 0.25,
			tick = function() return RUNNING end, exit = function(_, bb, _, run) say(run.outcome, bb.now) end })`,
			`bt.selector { memory = true, a, a { timeout = 0.5 } }`), []string{"", "halted 0.5", "", "halted 1"}},
		"defaults and parameters": {treeOf(
			`local a = bt.action("a", { params = { to = bt.key, within = 5 }, tick = function(_, _, p) say(p.to, p.within, p.name) return true end })`,
			`bt.sequence { a { to = "x" }, a { name = "far", to = "y", within = 9 } }`), []string{"x 5 <nil>, y 9 <nil>"}},
		"ports, through a subtree": {`local double = bt.action("double", function(_, _, p) p.into = p.of * p.by return true end)
			bt.tree { name = "inner", double { of = bt.from "n", into = bt.from "n", by = 2 } }` + treeOf("",
			`blackboard = { total = 1 }, bt.sequence { bt.subtree { tree = "inner", keys = { n = "total" } },
			bt.action("tell", function(_, bb) say(bb.total, bb.n) return true end) }`), []string{"2 <nil>", "4 <nil>"}},
		"events": {treeOf("", `bt.action("a", function(_, bb)
			if bb.now == 0.25 then bt.emit("hit", 1) bt.emit("other") bt.emit("hit", { 2 }) end
			say(#bt.events("hit"), bt.events("other")[1]) return true end)`), []string{"0 <nil>", "2 true", "0 <nil>"}},
		"a task's pauses": {treeOf("", `bt.task("a", function(_, bb, _, run)
			run:sleep(0) run:wait_until(function() return true end) say("start")
			run:yield() say("yielded")
			run:sleep(0.5) say("slept", run.elapsed)
			bt.emit("e", "a") bt.emit("e", "b")
			say(run:await("e"), run:await("e"))
			say(run:wait_until(function() return bb.now > 1.5 and "late" end)) end)`),
			[]string{"start", "yielded", "", "slept 0.75", "a b", "", "late", "start"}},
		"a halted task": {treeOf("", `bt.task("a", { timeout = 0.25,
			enter = function(_, _, _, run) run.tool = "axe" end,
			tick = function(_, _, _, run) say(run.tool) run:sleep(9) say("never") end,
			exit = function(_, _, _, run) say(run.tool, run.outcome) end })`), []string{"axe", "axe halted", "axe"}},
		"scores": {treeOf(`local a = bt.action("a", function(_, _, p) say(p.word) return true end)`, `bt.utility {
			bt.option { score = function(_, bb) return bb.now end, a { word = "late" } },
			bt.option { score = function() return 0.3 end, a { word = "early" } } }`), []string{"early", "late"}},
		"require inside a leaf": {treeOf("", `bt.action("a", function() say(require("bt") == bt) return true end)`), []string{"true"}},
	}, func(m mode, s story) {
		g := m.load(folder{"t.lua": s.source})
		g.spawn(nil)
		for tick, want := range s.said {
			require.Equal(m, want, g.play(1), "tick %d", tick+1)
		}
	})
}

func TestAnErrorEndsOneTickOfOneAgent(t *testing.T) {
	bothWays(t, func(m mode) {
		g := m.load(folder{"t.lua": treeOf(`local a = bt.action("a", {
			tick = function(_, bb, p) return p.risky and bb.target.x or RUNNING end,
			exit = function(_, _, _, run) say(run.outcome) end })`, `bt.selector { bt.parallel { a, a { risky = true } }, bt.succeed }`)})
		bad, good := g.spawn(nil), g.spawn(nil, bt.WithValue("target", map[string]any{}))
		problems := bt.DiagnosticsOf(g.Tick(frame))
		require.Len(m, problems, 1)
		require.Same(m, bad, problems[0].Agent)
		require.Contains(m, problems[0].Error(), "t.lua:2: attempt to index `bb.target`, which is nil")
		require.Equal(m, []bt.Status{bt.Failure, bt.Running}, []bt.Status{bad.Status(), good.Status()})
		require.NoError(m, bad.Blackboard().Set("target", map[string]any{}))
		require.Equal(m, "error, halted", g.play(1))
	})
}

func TestGoAndLuaMix(t *testing.T) {
	type shout struct {
		Word string `lua:"word"`
	}
	twice := &bt.Kind{Name: "twice", MinChildren: 1, MaxChildren: 1, Tick: func(c bt.Control) bt.Status {
		c.Tick(0)
		return c.Tick(0)
	}}
	bothWays(t, func(m mode) {
		var g *game
		g = m.load(folder{"t.lua": treeOf(`bt.action("whisper", { details = { animation = "lean" },
			tick = function(_, _, p) say("lua", p.word) return true end })`,
			`on_action = function(_, _, name, details) say("tree hook", name, details.animation) end,
			bt.sequence { bt.twice { bt.leaf "shout" { word = "a" } }, bt.subtree { tree = "in_go" } }`)},
			luabridge.Kinds(twice),
			luabridge.Leaves(bt.ActionOf("shout", func(_ bt.Run, p *shout) bt.Status {
				g.said = append(g.said, "go "+p.Word)
				return bt.Success
			})),
			luabridge.Trees(&bt.Definition{Name: "in_go", Root: bt.Ref("whisper").With("word", "b")}),
			luabridge.OnAction(func(_ bt.Run, name string, details bt.Value) {
				g.said = append(g.said, fmt.Sprint("host hook ", name, " ", details))
			}))
		g.spawn(nil)
		require.Equal(m, `go a, go a, tree hook whisper lean, host hook whisper {animation = "lean"}, lua b`, g.play(1))
		require.Equal(m, "go a, go a, lua b", g.play(1), "a polled leaf is not announced")

		_, err := g.Spawn("in_og", nil)
		require.ErrorContains(m, err, `did you mean "in_go"?`)
	})
}

func TestCallsFromInsideATick(t *testing.T) {
	bothWays(t, func(m mode) {
		var g *game
		var agent *bt.Agent
		var save []byte
		g = m.load(folder{"t.lua": treeOf("", `bt.action("a", {
			tick = function(_, bb) if bb.meddles then meddle() end say("tick", #bt.events("e")) return RUNNING end,
			exit = function(_, _, _, run) say(run.outcome) end })`)},
			luabridge.Global("meddle", func() {
				_, ticking := agent.Tick(frame)
				_, saving := agent.Save()
				_, restoring := g.Restore(save, nil)
				for _, err := range []error{ticking, saving, restoring, agent.Restore(save), g.Tick(frame), g.Reload()} {
					require.ErrorIs(m, err, bt.ErrInTick)
				}
				require.NoError(m, g.spawn(nil).Emit("e", nil))
				require.NoError(m, agent.Close())
				require.False(m, agent.Closed())
			}))
		agent = g.spawn(nil, bt.WithValue("meddles", true))
		save = saveOf(m, agent)
		require.Equal(m, "tick 0, halted", g.play(1))
		require.True(m, agent.Closed())
		require.Equal(m, "tick 1", g.play(1))
	})
}

func TestScriptsKeepNoState(t *testing.T) {
	eachCase(t, map[string]string{
		"a new global":        `fresh = 1`,
		"a global":            `total = 1`,
		"a global's table":    `registry.a.b = 1`,
		"a local":             `count = count + 1`,
		"a local's table":     `cache[1] = 1`,
		"a module":            `helpers.deep.x = 2`,
		"a module's upvalue":  `helpers.next_id()`,
		"a metatable":         `getmetatable(helpers).__index = nil`,
		"setmetatable":        `setmetatable(cache, {})`,
		"rawset":              `rawset(cache, 1, 1)`,
		"table.insert":        `table.insert(cache, 1)`,
		"table.sort":          `table.sort(p.list)`,
		"the library":         `math.pi = 3`,
		"bt":                  `bt.mine = 1`,
		"p":                   `p.n = 1`,
		"inside p":            `p.list[1] = 1`,
		"a default parameter": `p.fallback.x = 1`,
		"a constant on bb":    `bb.list = p.list bb.list[1] = 1`,
		"details":             `bb.details.x = 1`,
		"a class of defaults": `getmetatable(bb.memory).x = 1`,
	}, func(m mode, write string) {
		d := fails(m, m.load(folder{
			"helpers.lua": `local id = 0 return setmetatable({ deep = { x = 1 }, next_id = function() id = id + 1 end }, { __index = {} })`,
			"t.lua": treeOf(`local helpers, count, cache = require "helpers", 0, {}
				total, registry = 0, { a = {} }
				local a = bt.action("a", { params = { list = bt.any, fallback = {} }, details = {},
					tick = function(_, bb, p) `+write+` return true end })`,
				`blackboard = { memory = setmetatable({}, {}) }, on_action = function(_, bb, _, details) bb.details = details end, a { list = { 2, 1 } }`),
		}).spawn(nil))
		require.Contains(m, d.Message, "frozen")
		require.Contains(m, d.Hint, "blackboard")
	})
}

func TestEachAgentHasItsOwnDefaults(t *testing.T) {
	bothWays(t, func(m mode) {
		g := m.load(folder{"t.lua": treeOf(`local start = { seen = { 0 } }`, `blackboard = { memory = start },
			bt.action("a", function(_, bb) table.insert(bb.memory.seen, 1) bb.mine = bt.copy(start) bb.mine.seen[1] = 5
				say(#bb.memory.seen, start.seen[1]) return true end)`)})
		g.spawn(nil)
		g.spawn(nil)
		require.Equal(m, "2 0, 2 0, 3 0, 3 0", g.play(2))
	})
}

func heapInUse() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestAPausedTaskIsSmall(t *testing.T) {
	const agents = 2000
	g := mode{T: t}.load(folder{"t.lua": treeOf("", `bt.task("a", function(_, _, _, run) run:sleep(9) end)`)})
	for range agents {
		g.spawn(nil)
	}
	before := heapInUse()
	g.play(2)
	each := (heapInUse() - before) / agents
	t.Log(each, "bytes for each paused task")
	require.Less(t, each, int64(10<<10))
	runtime.KeepAlive(g)
}
