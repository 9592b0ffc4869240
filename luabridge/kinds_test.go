package luabridge_test

import (
	"bytes"
	"fmt"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge"
)

// trades has two jobs, which tell of a constant that the outer tree holds too.
func trades(word string) folder {
	return folder{"t.lua": treeOf(fmt.Sprintf(`
		local TOOL = { name = "%[1]s tool" }
		local function describe(bb, p) return p.tool.name, bb.tool == p.tool end
		local work = bt.action("work", { exit = function() say("stop") end, tick = function(_, bb, p, run)
			run.n = (run.n or 0) + 1
			say("%[1]s", p.job, run.n, describe(bb, p))
			return RUNNING
		end })
		local take = bt.action("take", function(_, bb) bb.tool = bb.tool or TOOL return SUCCESS end)
		for _, job in ipairs { "miner", "cook" } do
			bt.tree { name = job, on = { bell = function() say("%[1]s bell") end }, work { job = job, tool = TOOL } }
		end`, word), `bt.sequence { take, bt.restart { key = "job", bt.subtree { tree = bt.from "job" } } }`)}
}

func TestAJobGoesOnThroughReloadsAndSaves(t *testing.T) {
	bothWays(t, func(m mode) {
		g := m.load(trades("old"))
		agent := g.spawn(nil, bt.WithValue("job", "miner"))
		assert.Equal(m, "old miner 1 old tool true", g.play(1))
		assert.Zero(m, g.edit(trades("new")).Halted)
		require.NoError(m, agent.Emit("bell", nil))
		assert.Equal(m, "new bell, new miner 2 new tool true", g.play(1))
		require.NoError(m, agent.Blackboard().Set("job", "cook"))
		assert.Equal(m, "stop, new cook 1 new tool true", g.play(1), "a job that is first needed after a reload")

		var world bytes.Buffer
		require.NoError(m, g.SaveAll(&world))
		other := m.load(trades("other"))
		_, err := other.Restore(saveOf(m, agent), nil)
		require.NoError(m, err)
		assert.Equal(m, "other cook 2 other tool true", other.play(1))
		other = m.load(trades("third"))
		_, err = other.RestoreAll(&world)
		require.NoError(m, err)
		assert.Equal(m, "third cook 2 third tool true", other.play(1))
	})
}

func TestAMachineFollowsItsStateThroughEdits(t *testing.T) {
	version := func(states string) folder {
		return folder{"t.lua": treeOf(`local be = bt.action("be", function(_, bb, _, run) say(bb.state, run.first) return RUNNING end)`,
			`bt.machine { initial = "a", key = "state", states = { `+states+` }, transitions = { { to = "b", event = "go" } } }`)}
	}
	bothWays(t, func(m mode) {
		g := m.load(version("a = be, b = be"))
		require.NoError(m, g.spawn(nil).Emit("go", nil))
		assert.Equal(m, "b true", g.play(1))
		g.edit(version("c = be, b = be, a = be"))
		assert.Equal(m, "b false", g.play(1))
	})
}

func TestWorkersTakeUpJobsWhileScriptsLoad(t *testing.T) {
	const jobs = 40
	g := mode{T: t}.load(folder{"t.lua": treeOf(fmt.Sprintf(`
		local function bump(bb, p) bb[p.key] = p.of.n return SUCCESS end
		for i = 1, %d do
			bt.tree { name = "job" .. i, bt.action("work" .. i, function(_, bb, p) return bump(bb, p) end) { key = "done", of = { n = i } } }
		end`, jobs), `bt.subtree { tree = bt.from "job" }`)}, luabridge.Workers(4))
	for range 300 {
		g.spawn(nil)
	}
	var loading sync.WaitGroup
	for round := range jobs / 2 {
		loading.Go(func() { assert.NoError(t, g.Stage()) })
		job := func(agent *bt.Agent) int { return 2*round + 1 + int(agent.ID()%2) }
		for agent := range g.Agents() {
			require.NoError(t, agent.Blackboard().Set("job", fmt.Sprint("job", job(agent))))
		}
		g.play(1)
		for agent := range g.Agents() {
			require.EqualValues(t, job(agent), valueOf(agent, "done"))
		}
	}
	loading.Wait()
}
