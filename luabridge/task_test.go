package luabridge_test

import (
	"cmp"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/btlua/btlua/bt"
)

// eachSeed runs a test for as many random tasks as BTLUA_TASKS says.
func eachSeed(t *testing.T, usually int, test func(m mode, seed uint64)) {
	count, err := strconv.Atoi(cmp.Or(os.Getenv("BTLUA_TASKS"), strconv.Itoa(usually)))
	require.NoError(t, err)
	bothWays(t, func(m mode) {
		for seed := range uint64(count) {
			test(m, seed)
		}
	})
}

const longestTask = 60

func TestRandomTasksGoOnAsIfUndisturbed(t *testing.T) {
	eachSeed(t, 25, func(m mode, seed uint64) {
		task := newTaskMaker(seed).task()
		scripts := taskScript(task, "")
		calm, reloaded, restored := m.load(scripts), m.load(scripts), [2]*game{m.load(scripts), m.load(taskScript(task, "-- moved\n"))}
		calm.spawn(nil)
		reloaded.spawn(nil).Explain(func(bt.Observation) {})
		saved := restored[0].spawn(nil)
		for tick := 0; tick < longestTask && saved.Status() != bt.Success; tick++ {
			want := calm.play(1)
			require.Equal(m, want, reloaded.play(1), "seed %d, reloaded, tick %d:\n%s", seed, tick, scripts["t.lua"])
			require.Equal(m, want, restored[tick%2].play(1), "seed %d, restored, tick %d:\n%s", seed, tick, scripts["t.lua"])

			require.Zero(m, reloaded.edit(taskScript(task, strings.Repeat("\n", 1+tick%3))).Halted)
			save := saveOf(m, saved)
			require.NoError(m, saved.Close())
			restored[tick%2].said, saved = nil, restored[1-tick%2].spawn(nil)
			require.NoError(m, saved.Restore(save))
		}
	})
}

func TestEditsNeverRepeatATask(t *testing.T) {
	abandoned, kept := 0, 0
	eachSeed(t, 120, func(m mode, seed uint64) {
		maker, harmless := newTaskMaker(seed), seed%2 == 0
		task := maker.task()
		g := m.load(taskScript(task, ""))
		agent := g.spawn(nil)
		said := g.play(1 + maker.IntN(8))
		for round := 0; round < 3 && agent.Status() == bt.Running; round++ {
			before, save := taskScript(task, ""), saveOf(m, agent)
			for range 1 + maker.IntN(3) {
				maker.edit(task, harmless)
			}
			after := taskScript(task, "")
			report := g.edit(after)
			if harmless {
				require.Empty(m, report.Abandoned, "seed %d:\n%s\n%s", seed, before["t.lua"], after["t.lua"])
			}
			abandoned, kept = abandoned+len(report.Abandoned), kept+1-len(report.Abandoned)

			other := m.load(after)
			require.NoError(m, other.spawn(nil).Restore(save))
			next := g.play(2)
			require.Equal(m, next, other.play(2), "a restore does what a reload does: seed %d:\n%s\n%s", seed, before["t.lua"], after["t.lua"])
			said += ", " + next
		}
		said += ", " + g.play(longestTask)
		require.NoError(m, agent.Close())
		seen := map[string]bool{}
		for _, tag := range regexp.MustCompile(`once\d+|start|exit`).FindAllString(said+g.play(0), -1) {
			require.False(m, seen[tag], "%s again, seed %d:\n%s", tag, seed, taskScript(task, "")["t.lua"])
			seen[tag] = true
		}
		require.True(m, seen["start"] && seen["exit"], "seed %d", seed)
	})
	assert.Positive(t, abandoned)
	assert.Greater(t, kept, 3*abandoned)
}

// tasking is a task with that body, after those statements.
func tasking(statements, body string, options ...string) folder {
	return oneFile(statements, `bt.once { bt.task("task", { `+strings.Join(options, "")+` exit = function(_, _, _, run) say(run.outcome) end,
		tick = function(_, bb, _, run) `+body+` end }) }`)
}

// Each task is edited after its first tick.
var editedTasks = map[string]revision{
	"a number":             {tasking("", `say(1) run:sleep(0.25) say(2)`), []string{"0.25", "9", "say(2)", "say(3)"}, "3, success"},
	"numbers that collide": {tasking("", `run:sleep(0.25) say(1) run:sleep(0.1) say(2)`), []string{"0.25", "0.3", "0.1", "0.25"}, "1, 2, success"},
	"an argument":          {tasking("", `run:sleep(0.25) say(1)`), []string{"0.25", "bb.wait or 1"}, "1, success"},
	"a condition":          {tasking("", `if bb.now > 0 then run:yield() say(1) end`), []string{"bb.now > 0", "false"}, "1, success"},
	"a block around it":    {tasking("", `run:yield() say(1)`), []string{"run:yield()", "if true then run:yield() end"}, "1, success"},
	"a loop around it":     {tasking("", `say(0) run:yield()`), []string{"say(0) run:yield()", "for _ = 1, 2 do say(0) run:yield() end"}, "halted"},
	"a pause before it":    {tasking("", `say(0) run:yield() say(1)`), []string{"say(0)", "run:yield() say(0)"}, "1, success"},
	"a twin beside it":     {tasking("", `run:yield() say(1)`), []string{"run:yield()", "run:yield() run:yield()"}, "halted"},
	"its twin stays":       {tasking("", `run:yield() say(1) run:yield() say(2)`), []string{"run:yield() say(1)", "say(1)"}, "halted"},
	"a statement moved up": {tasking("", `run:yield() say(1) say(2)`), []string{"run:yield() say(1)", "say(1) run:yield()"}, "2, success"},
	"a payment moved down": {tasking("", `say("pay") run:yield()`), []string{`say("pay") run:yield()`, `run:yield() say("pay")`}, "halted"},
	"a renamed local":      {tasking("", `local a = 1 a = 5 run:yield() say(a)`), []string{"local a", "local b", "a = 5", "b = 5", "(a)", "(b)"}, "5, success"},
	"new locals": {tasking("", `local a = 2 run:yield() say(a)`), []string{"run:yield()", `local idle = say("not needed") local b, c = math.modf(a + 0.5)
		local function f(n) return n < 1 and c or f(n - 1) + b end run:yield()`, "say(a)", "say(f(2))"}, "4.5, success"},
	"a new local that pauses": {tasking("", `run:yield() say(1)`), []string{"run:yield()", `local e = run:await("e") run:yield()`, "(1)", "(e)"}, "halted"},
	"a new parameter":         {tasking("", `run:yield() say(1)`), []string{"_, bb, _, run) run", "actor, bb, p, run) run", "(1)", "(actor, p.x)"}, "<nil> <nil>, success"},
	"a local that comes to be shared": {tasking("", `local n = 1 local function get() return n end run:yield() say(get())`),
		[]string{"say(get())", "n = 7 say(get())"}, "7, success"},
	"what it waits on": {tasking("", `local a, b = 9, 0 run:wait_until(function() return bb.now > a end) say(1)`), []string{"> a", "> b"}, "1, success"},
	"a helper":         {tasking(`local function talk(run) run:yield() say("v1") end`, `talk(run) say("v1")`), []string{"v1", "v2"}, "v2, v2, success"},
	"a helper's new argument": {tasking(`local function talk(run) run:yield() say(1) end`, `talk(run)`),
		[]string{"talk(run)", "talk(run, word)", "say(1)", "say(word)", "local function", "word = 1 local function"}, "halted"},
	"a list that shrinks": {tasking(`local L = { 1, 2, 3 }`, `for _, v in ipairs(L) do run:yield() say(v) end`), []string{"1, 2, 3", ""}, "1, success"},
	"a map that loses the key": {tasking(`local M = { a = 1, b = 2, c = 3 }`, `for k in pairs(M) do run:yield() say(k) end`),
		[]string{"a = 1,", ""}, "a, b"},
	"a map in another order": {tasking(`local M = { a = 1, b = 2, c = 3 }`, `for k in pairs(M) do if k ~= "a" then run:yield() end say(k) end`),
		[]string{"a = 1, b = 2, c = 3", "c = 3, b = 2, a = 1"}, "b, c, success"},
	"next, without its key": {tasking(`local M = { a = 1 }`, `local k = next(M) while k do run:yield() k = next(M, k) end`), []string{"a = 1", "b = 1"}, "success"},
	"a step before the current one": {tasking(`local STEPS = { "pay", "leave" }`, `for _, step in ipairs(STEPS) do run:yield() say(step) end`),
		[]string{`{ "pay"`, `{ "greet", "pay"`}, "pay, leave, success"},
	"a stored closure": {tasking("", `local n = 1 bb.f = function() return n .. "v1" end run:yield() say(bb.f())`), []string{"v1", "v2"}, "1v2, success"},
	"stored closures that are swapped": {tasking("", `bb.t = { function() return "a" end, function() return "b" end } run:yield() say(bb.t[1]())`),
		[]string{`"a" end`, `"b"  end`, `"b" end`, `"a" end`}, "a, success"},
}

func TestEditedTasks(t *testing.T) {
	eachCase(t, editedTasks, func(m mode, r revision) {
		g := m.load(r.scripts)
		agent := g.spawn(nil)
		g.play(1)
		save := saveOf(m, agent)
		report := g.edit(r.edited())
		require.Equal(m, r.said, g.play(2))
		if r.said == "halted" {
			require.Len(m, report.Abandoned, 1)
			require.Equal(m, []any{agent, "t.lua", bt.Failure}, []any{report.Abandoned[0].Agent, report.Abandoned[0].File, agent.Status()})
		}

		g = m.load(r.edited())
		require.NoError(m, g.spawn(nil).Restore(save))
		require.Equal(m, r.said, g.play(2), "restored")
	})
}

func TestAnUninterruptibleTaskEndsUnderItsOldCode(t *testing.T) {
	bothWays(t, func(m mode) {
		r := revision{scripts: tasking(`local function land() say("v1") end`, `run:yield() land() run:sleep(0.5) land()`, "interruptible = false,")}
		g := m.load(r.scripts)
		g.spawn(nil)
		g.play(1)
		r.edits = []string{"v1", "v2", "run:yield()", "", "run:sleep(0.5)", ""}
		for range 2 {
			require.Empty(m, g.edit(r.edited()).Abandoned)
			require.NoError(m, g.Tick(frame))
		}
		require.Equal(m, "v1, v1, success", g.play(1))
	})
}

func TestAStoredClosureThatCannotBeFound(t *testing.T) {
	bothWays(t, func(m mode) {
		g := m.load(doing(`bb.f = bb.f or function() return "old" end say(bb.f())`))
		agent := g.spawn(nil)
		g.play(1)
		save := saveOf(m, agent)
		require.Equal(m, []bt.Pos{{File: "t.lua", Line: 1}}, g.edit(doing(`say(bb.f())`)).Outdated)
		require.Equal(m, "old", g.play(1))

		require.NoError(m, agent.Restore(save))
		require.NoError(m, agent.Restore(saveOf(m, agent)))
		require.ErrorContains(m, fails(m, agent), "saved under code that has changed")
		g.edit(doing(`bb.f = bb.f or function() return "new" end say(bb.f())`))
		require.Equal(m, "new", g.play(1))
	})
}

func TestAClassThatIsGoneDoesNotStopASave(t *testing.T) {
	r := revision{scripts: telling(`local M = { Old = { __index = { f = function() end } } }`, "bb.o = bb.o or setmetatable({ n = 1 }, M.Old) say(bb.o.n)")}
	g := mode{T: t}.load(r.scripts)
	agent := g.spawn(nil)
	g.play(1)
	r.edits = []string{"Old = { __index = { f = function() end } }", ""}
	g.edit(r.edited())
	require.NoError(t, agent.Restore(saveOf(t, agent)))
	require.Equal(t, "1", g.play(1))
}

func TestWhatATaskHoldsIsSaved(t *testing.T) {
	bothWays(t, func(m mode) {
		const body = `local floor, emit, squad, tell, friend = math.floor, bt.emit, bt.squad, say, actor.target run:yield() `
		scripts := oneFile("", `bt.task("task", function(actor, bb, p, run) `+body+`tell(floor(1.5), emit == bt.emit, squad == bt.squad) end)`)
		g := m.load(scripts, exposeUnits()...)
		agent := g.spawn(newUnit())
		g.play(1)
		require.NoError(m, agent.Restore(saveOf(m, agent)), "the handle is not needed")
		require.Equal(m, "1 true true", g.play(1))

		g = m.load(oneFile("", `bt.task("task", function(actor, _, _, run) `+body+`say(friend.name) end)`), exposeUnits()...)
		agent = g.spawn(newUnit())
		g.play(1)
		_, err := agent.Save()
		require.ErrorContains(m, err, "codec")
	})
}
