package luabridge_test

import (
	"bytes"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge"
)

// runawayPlaces holds, for each place where scripts run, a tree that runs the code on its first line.
var runawayPlaces = map[string]string{
	"condition":  `bt.condition("r", function(actor, bb) %s end)`,
	"action":     `bt.action("r", function(actor, bb) %s end)`,
	"enter":      `bt.action("r", { enter = function(actor, bb) %s end, tick = function() return true end })`,
	"exit":       `bt.action("r", { exit = function(actor, bb) %s end, tick = function() return true end })`,
	"on_action":  `on_action = function(actor, bb) %s end, bt.action("r", { details = {}, tick = function() return true end })`,
	"score":      `bt.utility { bt.option { score = function(actor, bb) %s end, bt.idle } }`,
	"task":       `bt.task("r", function(actor, bb) %s end)`,
	"wait_until": `bt.task("r", function(actor, bb, _, run) run:wait_until(function() %s end) end)`,
}

// runaways of the language are tried in every place.
var runaways = map[string]string{
	"loop":      `while true do end`,
	"count":     `local n = 0 for i = 1, math.huge do n = n + i end`,
	"recursion": `local function f() return 1 + f() end f()`,
	"tail call": `local function f() return f() end f()`,
	"pcall":     `while true do pcall(function() while true do end end) end`,
	"string":    `local s = "x" while true do s = s .. s end`,
	"tables":    `local t = {} while true do t = { t } end`,
	"pattern":   `string.find(("a"):rep(5000), ("a-"):rep(20) .. "b")`,
}

// forever repeats a statement, whatever errors it has.
func forever(setup, statement string) string {
	return setup + " while true do pcall(function() " + statement + " end) end"
}

const (
	wide = `local t = {} for i = 1, 5000 do t["k" .. i] = i end`
	long = `local t = {} for i = 1, 20000 do t[i] = i end`
	dag  = `local row, t = {}, {} for i = 1, 1000 do row[i], t[i] = i, row end`
	huge = `local s = ("x"):rep(2^20)`
)

// hostRunaways go through what the bridge gives to scripts.
var hostRunaways = map[string]string{
	"emit":            forever("", `bt.emit("e", {})`),
	"events":          forever("", `bt.events("e")`),
	"send":            forever("", `bt.send(actor, "e", 1)`),
	"send a table":    forever(wide, `bt.send(actor, "e", t)`),
	"send a chain":    forever(`local t = {} for i = 1, 5000 do t = { t } end`, `bt.send(actor, "e", t)`),
	"send a view":     forever("", `bt.send(actor, "e", crowded.stock)`),
	"copy":            forever(wide, `bt.copy(t)`),
	"copy a view":     forever("", `bt.copy(crowded.trail)`),
	"copy a cycle":    forever("", `bt.copy(crowded.extra)`),
	"squad":           forever("", `bt.squad:add("n", 1) bt.squad:claim("c")`),
	"squad table":     forever(long, `bt.squad.t = t`),
	"keys":            forever(`local n = 0`, `n = n + 1 bb["k" .. n] = n`),
	"pairs(bb)":       forever(`for i = 1, 9000 do bb["k" .. i] = i end`, `next(bb)`),
	"pairs of a map":  forever("", `next(crowded.stock)`),
	"handles in maps": forever("", `next(crowded.threat)`),
	"filling a map":   forever(`local n = 0`, `n = n + 1 actor.stock["k" .. n] = n`),
	"long map key":    forever(huge, `return crowded.stock[s]`),
	"long run key":    forever(huge+` for i = 1, 20 do run["k" .. i] = 1 end`, `run[s] = run[s]`),
	"long field":      forever(huge, `return actor[s]`),
	"long bt name":    forever(huge, `return bt[s]`),
	"misspelt field":  forever("", `return actor.frends`),
	"misspelt module": forever("", `require "helpers"`),
	"wide argument":   forever(wide, `actor:weigh(t)`),
	"nested argument": forever(dag, `actor:sum(t)`),
	"many arguments":  forever(`local t = {} for i = 1, 7000 do t[i] = "" end`, `actor:join("", unpack(t))`),
	"converted view":  forever("", `actor:weigh(crowded.stock)`),
	"unfit view":      forever("", `actor:hurt(crowded.stock)`),
	"nested field":    forever(dag, `actor.grid = t`),
	"Go errors":       forever("", `actor:check()`),
	"Go panics":       forever("", `actor:crash()`),
	"Go function":     forever("", `actor.double(1)`),
	"print":           forever("", `print(actor, bb)`),
}

var loadRunaways = map[string]string{
	"nodes":        `while true do bt.idle() end`,
	"options":      `while true do bt.wait { seconds = 1 } end`,
	"children":     `local t = {} for i = 1, 1000 do t[i] = bt.idle end while true do bt.sequence(t) end`,
	"nil children": `while true do bt.sequence { [100000] = bt.idle } end`,
	"cases":        wide + ` for k in pairs(t) do t[k] = bt.idle end while true do bt.switch { key = "k", cases = t } end`,
	"parameters":   wide + ` local a = bt.action("a", print)(t) while true do a() end`,
	"declared":     wide + ` while true do bt.action("a", { params = t, tick = print }) end`,
	"leaves":       `while true do bt.action("a", function() end) end`,
	"trees":        `for i = 1, math.huge do bt.tree { name = "t" .. i, bt.idle } end`,
	"twins":        `while true do bt.tree { name = "t", bt.idle } end`,
	"mistakes":     `while true do bt.sequnce() end`,
	"require":      `while true do require "other" end`,
	"absent":       forever("", `require "a.b.c"`),
	"long module":  forever(`local s = ("a."):rep(100)`, `require(s)`),
}

// crowdedUnit has large collections.
func crowdedUnit() *Unit {
	u := &Unit{Stock: map[string]int{}, Threat: map[*Unit]int{}, Trail: make(Trail, 10_000)}
	for i := range 10_000 {
		u.Stock[fmt.Sprint("k", i)], u.Threat[&Unit{ID: int64(i)}] = i, i
	}
	cycle := map[string]any{}
	cycle["a"], cycle["b"], u.Extra = cycle, cycle, cycle
	return u
}

func runawayScripts(place, code string) folder {
	return folder{"t.lua": "bt.tree { name = 't', " + fmt.Sprintf(strings.Replace(place, "(actor, bb)", "(actor, bb, p, run)", 1), code) + " }\n" +
		"bt.tree { name = 'calm', bt.action('calm', function(_, bb) for i = 1, 100 do bb.n = i end return true end) }"}
}

// eachRunaway calls try with functions that each run away once, and return the error.
func eachRunaway(t require.TestingT, options []luabridge.Option, try func(name string, run func() error)) {
	options = append(append(options, luabridge.Global("crowded", crowdedUnit())), exposeUnits()...)
	inTick := func(name, place, code string) {
		g, err := newGame(t, runawayScripts(place, code), options...)
		require.NoError(t, err)
		g.spawn(newUnit(), bt.WithSquad("s"))
		calm, err := g.Spawn("calm", nil)
		require.NoError(t, err)
		try(name, func() error { return g.Tick(frame) })
		require.Equal(t, bt.Success, calm.Status(), name)
	}
	atLoad := func(name, code string) {
		try("load/"+name, func() error {
			_, err := newGame(t, folder{"t.lua": code, "other.lua": "return {}"}, options...)
			return err
		})
	}
	for name, code := range runaways {
		for where, place := range runawayPlaces {
			inTick(where+"/"+name, place, code)
		}
		atLoad(name, code)
	}
	for name, code := range hostRunaways {
		inTick("host/"+name, runawayPlaces["action"], code)
	}
	for name, code := range loadRunaways {
		atLoad(name, code)
	}
}

func TestRunawaysEnd(t *testing.T) {
	bothWays(t, func(m mode) {
		eachRunaway(m, append(m.options, luabridge.Budget(100_000), luabridge.LoadBudget(100_000)), func(name string, run func() error) {
			err := run()
			require.Error(m, err, name)
			require.Regexp(m, `t\.lua:1: .*(budget|stack overflow|string)`, err.Error(), name)
		})
	})
}

// BenchmarkRunaway reports the longest that any runaway holds up the game, with the default budgets.
func BenchmarkRunaway(b *testing.B) {
	best := map[string]time.Duration{}
	for b.Loop() {
		eachRunaway(b, nil, func(name string, run func() error) {
			start := time.Now()
			require.Error(b, run())
			if took := time.Since(start); best[name] == 0 || took < best[name] {
				best[name] = took
			}
		})
	}
	worst := ""
	for name, took := range best {
		if took > best[worst] {
			worst = name
		}
	}
	b.Log("the worst is", worst)
	b.ReportMetric(best[worst].Seconds()*1000, "worst-ms")
}

func TestTheBudgetIsForOneAgentsTick(t *testing.T) {
	bothWays(t, func(m mode) {
		scripts := folder{"t.lua": treeOf(`local search = bt.action("search", function(actor, bb)
			local best for _, other in ipairs(actor.friends) do
				if not best or other.pos:length() + other.hp < best.pos:length() + best.hp then best = other end
			end return true end)`, "search")}
		unit := &Unit{}
		for range 5000 {
			unit.Friends = append(unit.Friends, &Unit{})
		}
		g := m.load(scripts, exposeUnits()...)
		g.spawn(unit)
		g.spawn(unit)
		g.play(6)
		require.Equal(m, "budget", fails(m, m.load(scripts, append(exposeUnits(), luabridge.Budget(1000))...).spawn(unit)).Code)
	})
}

func TestExitsRunAfterTheBudgetIsSpent(t *testing.T) {
	bothWays(t, func(m mode) {
		g := m.load(folder{"t.lua": treeOf(`local a = bt.action("a", {
			tick = function(_, _, p) while p.spins do end return RUNNING end,
			exit = function(_, _, p, run) while p.sticks do end say(run.outcome) end })`,
			`bt.parallel { a { sticks = true }, a { sticks = true }, a, a { spins = true } }`)}, luabridge.Budget(100_000))
		require.Equal(m, "budget", fails(m, g.spawn(nil)).Code)
		require.Equal(m, []string{"error", "halted"}, g.said)
	})
}

func TestAFloodOfErrorsIsOneEntry(t *testing.T) {
	eachCase(t, map[string]string{"fails": `error("agent " .. bb.n)`, "runs away": `while true do end`}, func(m mode, body string) {
		var log bytes.Buffer
		g := m.load(doing(body), luabridge.Logger(slog.New(slog.NewTextHandler(&log, nil))), luabridge.Budget(5_000))
		for n := range 1000 {
			g.spawn(nil, bt.WithValue("n", n))
		}
		for range 3 {
			require.Len(m, bt.DiagnosticsOf(g.Tick(frame)), 1000)
		}
		require.Equal(m, 1, strings.Count(log.String(), "\n"))
		require.Contains(m, log.String(), `at=t.lua:1 node="t > act"`)
		require.Regexp(m, `count=\d+`, log.String(), "1000, or fewer if the first tick takes over a second")
		require.Len(m, g.Errors(), 1)
		require.Equal(m, 3000, g.Errors()[0].Count)
		g.edit(doing(""))
		require.Contains(m, log.String(), "count=3000")
		require.Empty(m, g.Errors())
	})
}

func TestAgentsThatRunAwayDoNotStarveOthers(t *testing.T) {
	eachCase(t, map[string]int{"a few": 8, "many": 20}, func(m mode, stuck int) {
		g := m.load(doing(`while bb.stuck do end for i = 1, 3000 do bb.n = i end`), luabridge.Budget(100_000))
		for i := range 100 {
			g.spawn(nil, bt.WithValue("stuck", i < stuck))
		}
		if first := bt.DiagnosticsOf(g.Tick(frame)); stuck <= 8 {
			require.Len(m, first, stuck)
		}
		require.Len(m, bt.DiagnosticsOf(g.Tick(frame)), stuck)
	})
}

func BenchmarkFailingCrowd(b *testing.B) {
	for name, body := range map[string]string{"fails": `bb.x = bb.target.x`, "runs away": `while true do end`} {
		b.Run(name, func(b *testing.B) {
			g, err := newGame(b, doing(body))
			require.NoError(b, err)
			for range 10_000 {
				g.spawn(nil)
			}
			for b.Loop() {
				require.Error(b, g.Tick(frame))
			}
		})
	}
}

func TestRunsRepeat(t *testing.T) {
	play := func(m mode, seed uint64) string {
		g := m.load(doing(`
			say(tostring({}), tostring(print), tostring(function() end), tostring(actor), tostring(actor.stock), tostring(bb), tostring(bt))
			local t = { [actor] = 1, [{}] = 2, [actor.target] = 3, x = 4, [2.5] = 5 }
			for _, source in ipairs { t, actor.stock, actor.threat, _G, bt } do for k in pairs(source) do say(tostring(k)) end end
			say(math.random(1000000), tostring(actor.double))`), append(exposeUnits(), luabridge.Seed(seed))...)
		unit := newUnit()
		for i := range 20 {
			unit.Stock[fmt.Sprint(i)], unit.Threat[&Unit{ID: int64(i)}] = i, i
		}
		g.spawn(unit)
		return g.play(2)
	}
	want := play(mode{T: t}, 1)
	bothWays(t, func(m mode) {
		require.Equal(m, want, play(m, 1))
		require.NotEqual(m, want, play(m, 2))
	})
}

func TestTheThrottleEndsWithItsRound(t *testing.T) {
	bothWays(t, func(m mode) {
		g := m.load(doing(`for i = 1, bb.n do bb.sum = i end`), luabridge.Budget(10_000))
		for range 12 { // runaways that are rounds apart do not add up
			stuck := g.spawn(nil, bt.WithValue("n", 1e18))
			require.Len(m, bt.DiagnosticsOf(g.Tick(frame)), 1)
			require.NoError(m, stuck.Close())
			g.play(2)
		}
		for range 12 {
			g.spawn(nil, bt.WithValue("n", 1e18))
		}
		healthy := g.spawn(nil, bt.WithValue("n", 2000))
		first := bt.DiagnosticsOf(g.Tick(frame))
		require.Equal(m, healthy, first[12].Agent)
		require.Contains(m, first[12].Message, "has run away for many agents in this round")
		require.Len(m, bt.DiagnosticsOf(g.Tick(frame)), 12)
		require.Equal(m, bt.Success, healthy.Status())
	})
}

func TestBuiltInNodesPayForWhatTheyCopy(t *testing.T) {
	const big = `local big = {} for i = 1, 2000 do big[i] = { i } end`
	eachCase(t, map[string]string{
		"set":          `bt.set { key = "copy", value = big }`,
		"set from key": `bt.set { key = "copy", value = bt.from "big" }`,
	}, func(m mode, node string) {
		g := m.load(folder{"t.lua": treeOf(big+" local node = "+node, `blackboard = { big = big }, bt.sequence { node, node, node, node, node, node }`)},
			luabridge.Budget(50_000))
		require.Equal(m, "budget", fails(m, g.spawn(nil)).Code)
	})
}

// The figures are the most turns that the default budget has allowed in any release.
func TestWhatHasFittedTheBudgetStillFits(t *testing.T) {
	const top = `local DEBUG = false local function square(n) return n * n end `
	for body, turns := range map[string]int{
		``:                                833_000,
		`x = x + i ^ 2`:                   455_000,
		`if DEBUG then x = square(i) end`: 455_000,
		`x = i < 0 and square(i) or 1`:    455_000,
		`for j = 1, 0 do ` + strings.Repeat("x = x + square(j) ", 30) + `end`: 455_000,
	} {
		g := mode{T: t}.load(folder{"t.lua": treeOf(top, fmt.Sprintf(
			`bt.action("a", function() local x = 0 for i = 1, %d do %s end return true end)`, turns, body))})
		_, err := g.spawn(nil).Tick(frame)
		require.NoError(t, err, body)
	}
}
