package luabridge_test

import (
	"bytes"
	"context"
	"strconv"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge"
)

func saying(n int) fstest.MapFS { return doing("say(" + strconv.Itoa(n) + ")").into(fstest.MapFS{}) }

func (g *game) prepare(fsys fstest.MapFS) *luabridge.Prepared {
	next, err := g.Prepare(fsys)
	require.NoError(g.t, err)
	return next
}

func TestTheDigestIgnoresHowAFileSystemSpellsAccents(t *testing.T) {
	digest := func(name string) string {
		return mode{T: t}.load(folder{name: "", "f.lua": ""}).Digest()
	}
	require.Equal(t, digest("\u00e9.lua"), digest("e\u0301.lua"))
}

func TestTheDigestIsOfWhatRuns(t *testing.T) {
	const source = "local bt = require \"bt\"\nbt.tree { name = 't', bt.idle }\n"
	digest := func(scripts folder) string { return mode{T: t}.load(scripts).Digest() }
	want := digest(folder{"t.lua": source})
	assert.Equal(t, "c034719daf7e512c01097475e65d3edf", want, "equal on every machine, and in every release")
	assert.Equal(t, want, digest(folder{
		"t.lua":     "\uFEFFlocal bt = require \"bt\"\r\nbt.tree { name = 't', bt.idle }\r\n",
		"notes.txt": "x", "t_scenario.lua": "x", "game.d.lua": "---@meta\n-- require \"bt\"",
	}))
	assert.NotEqual(t, want, digest(folder{"u.lua": source}))
	assert.NotEqual(t, want, digest(folder{"t.lua": source + "--"}))
}

func TestAPreparedVersionWaitsForItsCommit(t *testing.T) {
	g := mode{T: t}.load(doing("say(1)"))
	g.spawn(nil)
	first, files := g.Digest(), saying(2)
	second, third := g.prepare(files), g.prepare(saying(3))
	_, err := g.Prepare(doing("say(").into(fstest.MapFS{}))
	require.ErrorContains(t, err, "t.lua")
	require.Equal(t, "1", g.play(1))
	require.Equal(t, first, g.Digest())
	require.Empty(t, g.reports)

	for _, c := range []struct {
		version *luabridge.Prepared
		said    string
	}{{third, "3"}, {second, "2"}, {third, "3"}, {second, "2"}} {
		require.NoError(t, c.version.Commit())
		require.Equal(t, c.said, g.play(1))
		require.Equal(t, c.version.Digest(), g.Digest())
		require.Equal(t, g.Digest(), g.reports[len(g.reports)-1].Digest)
		require.Equal(t, g.Digest(), g.Crowd().Scripts().Digest)
	}
	doing("say(4)").into(files)
	require.NoError(t, g.Reload())
	require.Equal(t, "4", g.play(1))
	require.ErrorContains(t, second.Commit(), "its files have changed")
	require.ErrorContains(t, g.prepare(folder{"u.lua": `bt.tree { name = "u", bt.idle }`}.into(fstest.MapFS{})).Commit(), "live agents use it")
	require.Equal(t, "4", g.play(1))
	require.Equal(t, [2]int64{5, 2}, [2]int64{g.Stats().Reloads, g.Stats().ReloadsRefused})
}

func TestPreparingLeavesAStagedVersionWaiting(t *testing.T) {
	g := mode{T: t}.load(doing("say(1)"))
	g.spawn(nil)
	doing("say(2)").into(g.fsys)
	require.NoError(t, g.Stage())
	third := g.prepare(saying(3))
	require.Equal(t, "2", g.play(1))
	require.NoError(t, g.Stage())
	require.NoError(t, third.Commit())
	require.Equal(t, "3", g.play(1))
}

func TestOtherGoroutinesPrepareAndReadMetrics(t *testing.T) {
	g := mode{T: t}.load(doing("bb.t = { 1 }"), luabridge.Workers(2))
	for range 200 {
		g.spawn(nil)
	}
	var others sync.WaitGroup
	for i := range 4 {
		others.Go(func() {
			next := must(g.Prepare(doing("bb.t = { " + strconv.Itoa(i) + " }").into(fstest.MapFS{})))
			assert.Equal(t, 200, g.Stats().Agents, g.Digest())
			g.Crowd().Post(func() { assert.NoError(t, next.Commit()) })
		})
	}
	for g.Stats().Reloads < 4 {
		require.NoError(t, g.TickFor(frame, time.Millisecond))
	}
	others.Wait()
}

func TestStatsOutliveReloads(t *testing.T) {
	bothWays(t, func(m mode) {
		scripts := doing(`while bb.stuck do end bb.hoard = bb.hoard or string.rep("x", 100000)`)
		g := m.load(scripts, luabridge.Budget(50_000))
		hoarder, stuck := g.spawn(nil), g.spawn(nil, bt.WithValue("stuck", true))
		require.Error(m, g.Tick(frame))
		g.edit(scripts)
		stats := g.Stats()
		require.Equal(m, bt.Stats{Agents: 2, Ticked: 2, Errors: 1}, stats.Stats)
		require.InDelta(m, 100_000, stats.MemoryKept, 1000)
		require.InDelta(m, 75_000, stats.BudgetSpent, 25_000)

		next := m.load(scripts)
		handOver(hoarder, next)
		must(next.RestoreAll(bytes.NewReader(saveAll(m, g))))
		require.InDelta(m, 200_000, next.Stats().MemoryKept, 2000)

		require.NoError(m, hoarder.Close())
		require.Error(m, g.Tick(frame))
		require.Equal(m, stats.BudgetSpent+50_000, g.Stats().BudgetSpent)
		require.Zero(m, g.Stats().MemoryKept)
		for range 2 {
			require.Equal(m, "budget", fails(m, stuck).Code)
		}
		require.Equal(m, stats.BudgetSpent+100_000, g.Stats().BudgetSpent)
	})
}

func TestAnExitThatFailsInAReloadIsInTheReport(t *testing.T) {
	g := mode{T: t}.load(oneFile("", `bt.action("a", { tick = function() return RUNNING end, exit = function() error("stuck") end })`))
	agent := g.spawn(nil)
	g.play(1)
	report := g.edit(doing(""))
	require.Len(t, report.FailedExits, 1)
	require.Contains(t, report.FailedExits[0].Message, "stuck")
	require.Same(t, agent, report.FailedExits[0].Agent)
}

func TestAsyncLimit(t *testing.T) {
	search := bt.Async("search", func(bt.Run) func(context.Context) (int, error) {
		return func(ctx context.Context) (int, error) { <-ctx.Done(); return 0, nil }
	}, func(bt.Run, int, error) bt.Status { return bt.Success })
	g := mode{T: t}.load(oneFile("", `bt.leaf "search"`), luabridge.Leaves(search), luabridge.AsyncLimit(2))
	for range 5 {
		defer g.spawn(nil).Close()
	}
	g.play(1)
	require.Equal(t, bt.Stats{Agents: 5, AsyncRunning: 2, AsyncWaiting: 3, Ticked: 5}, g.Stats().Stats)
}
