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
		for seed := uint64(0); seed < uint64(count) && !m.Failed(); seed++ {
			m.Run(strconv.FormatUint(seed, 10), func(t *testing.T) { test(mode{t, m.options}, seed) })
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

func TestIdleStatementsMakeNoDifferenceToATask(t *testing.T) {
	eachSeed(t, 15, func(m mode, seed uint64) {
		maker := newTaskMaker(seed)
		task := maker.task()
		scripts := taskScript(task, "")
		calm, edited := m.load(scripts), m.load(scripts)
		calm.spawn(nil)
		agent := edited.spawn(nil)
		for tick, before := 0, scripts; tick < longestTask/2 && agent.Status() != bt.Success; tick++ {
			require.NoError(m, edited.Tick(frame), "seed %d, tick %d:\n%s\n%s", seed, tick, before["t.lua"], scripts["t.lua"])
			require.Equal(m, calm.play(1), edited.play(0), "seed %d, tick %d:\n%s\n%s", seed, tick, before["t.lua"], scripts["t.lua"])
			save := saveOf(m, agent)
			maker.fiddle(task)
			before, scripts = scripts, taskScript(task, "")
			require.Empty(m, edited.edit(scripts).Abandoned, "seed %d, tick %d:\n%s\n%s", seed, tick, before["t.lua"], scripts["t.lua"])
			if maker.IntN(2) == 0 {
				require.NoError(m, agent.Restore(save))
				edited.said = nil
			}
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
		defer func() {
			if m.Failed() {
				m.Log(said, taskScript(task, "")["t.lua"])
			}
		}()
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
		require.ErrorContains(m, err, "give the runtime one with luabridge.Codec")
	})
}
