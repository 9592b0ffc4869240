package bt_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/btlua/btlua/bt"
)

func tickCrowd(t *testing.T, c *bt.Crowd, ticks int) {
	for range ticks {
		require.NoError(t, c.Tick(sec))
	}
}

func populate(t *testing.T, c *bt.Crowd, count int, root bt.Element, options ...bt.SpawnOption) []*npc {
	tree, all := compile(t, root), make([]*npc, count)
	for i := range all {
		all[i] = spawnIn(t, c, tree, options...)
	}
	return all
}

func flushAll(all []*npc) (logs []string) {
	for _, n := range all {
		logs = append(logs, n.flush())
	}
	return logs
}

func TestPause(t *testing.T) {
	n := spawn(t, hear())
	n.Pause()
	require.NoError(t, n.Emit("e", 1))
	tickCrowd(t, n.crowd, 3)
	assert.Zero(t, n.Ticks())
	n.Resume()
	tickCrowd(t, n.crowd, 2)
	assert.Equal(t, "1", n.flush())
	assert.Equal(t, 2*sec, n.Now().Duration())
}

func TestIntervalsAreStaggeredAndLoseNoTime(t *testing.T) {
	c := bt.NewCrowd()
	all := populate(t, c, 3, do(func(r bt.Run) { note(r, fmt.Sprint(r.Agent().Delta().Seconds())) }))
	for _, n := range all {
		n.SetInterval(3)
	}
	tickCrowd(t, c, 6)
	assert.Equal(t, []string{"2 3", "1 3", "3 3"}, flushAll(all))
	for _, n := range all {
		n.SetInterval(1)
	}
	tickCrowd(t, c, 2)
	assert.Equal(t, []string{"2 1", "3 1", "1 1"}, flushAll(all))
}

func TestAgentsComeAndGo(t *testing.T) {
	c := bt.NewCrowd()
	all := populate(t, c, 5, plain("a", "R"))
	assert.Same(t, all[1].Agent, c.AgentOf(all[1]))
	for _, i := range []int{3, 0, 1} {
		require.NoError(t, all[i].Close())
	}
	late := spawnIn(t, c, all[0].Tree(), bt.WithLabel("late"))
	assert.Equal(t, []*bt.Agent{all[2].Agent, all[4].Agent, late.Agent}, slices.Collect(c.Agents()))
	assert.Nil(t, c.AgentOf(all[1]))
	assert.Nil(t, c.AgentOf([]int{}))
	assert.Same(t, late.Agent, c.AgentOf(late))
	assert.Equal(t, "tree#3 late", all[2].Label()+" "+late.Label())
	tickCrowd(t, c, 1)
	assert.Equal(t, []string{"", "", "a", "", "a"}, flushAll(all))

	_, err := c.Spawn(nil, nil)
	require.ErrorContains(t, err, "without a tree")
}

func TestPostRunsBeforeTheNextTick(t *testing.T) {
	n := spawn(t, say("k"))
	n.crowd.Post(func() { n.set("k", 1) })
	n.expect("1 S")
	n.crowd.Post(func() { n.set("k", 2) })
	tickCrowd(t, n.crowd, 1)
	assert.Equal(t, "2", n.flush())
}

func TestSend(t *testing.T) {
	c := bt.NewCrowd()
	var all []*npc
	all = populate(t, c, 3, bt.Sequence(hear(), do(func(r bt.Run) {
		r.Send(all[1].Agent, bt.Event{Name: "e", Payload: bt.Uint(r.Agent().ID())})
	})))
	tickCrowd(t, c, 1)
	assert.Equal(t, []string{"", "", ""}, flushAll(all))
	tickCrowd(t, c, 1)
	assert.Equal(t, []string{"", "1 2 3", ""}, flushAll(all))

	require.NoError(t, all[1].Close())
	tickCrowd(t, c, bt.MaxEvents)
	assert.Contains(t, spawn(t, do(func(r bt.Run) { r.Send(nil, bt.Event{Name: "e"}) })).problem().Message, "no agent")
}

func squadOf(r bt.Run) bt.Membership {
	m, _ := r.Agent().Membership()
	return m
}

func TestSquadValues(t *testing.T) {
	c := equip(bt.NewCrowd())
	all := populate(t, c, 3, do(func(r bt.Run) {
		squadOf(r).Add("sum", 1)
		squadOf(r).Set("last", r.Agent().ID())
		note(r, squadOf(r).Get("sum").String()+","+squadOf(r).Get("last").String())
	}), bt.WithSquad("red"))
	tickCrowd(t, c, 2)
	assert.Equal(t, slices.Repeat([]string{"nil,nil 3,3"}, 3), flushAll(all))

	red := c.Squad("red")
	require.NoError(t, red.Set("plan", tableOf(1, "flank")))
	save, err := c.SaveSquad(red)
	require.NoError(t, err)
	restored, err := equip(bt.NewCrowd()).RestoreSquad(save)
	require.NoError(t, err)
	assert.Equal(t, "red 6 {\"flank\"}", fmt.Sprint(restored.Name(), " ", restored.Get("sum"), " ", restored.Get("plan")))
	_, err = c.RestoreSquad(save[:len(save)-1])
	require.ErrorContains(t, err, "damaged")

	require.NoError(t, red.Set("sum", "text"))
	require.ErrorContains(t, c.Tick(sec), `cannot add to "sum" of the squad "red", which is "text"`)
}

func TestSquadClaims(t *testing.T) {
	c := bt.NewCrowd()
	all := populate(t, c, 4, do(func(r bt.Run) {
		if r.Blackboard().Get("done").Truthy() {
			squadOf(r).Release("door")
		} else if squadOf(r).Squad != nil && squadOf(r).Claim("door") {
			note(r, "mine")
		}
	}), bt.WithSquad("red"))
	red := c.Squad("red")
	tickCrowd(t, c, 2)
	assert.Equal(t, []string{"mine", "", "", ""}, flushAll(all))

	all[0].set("done", true)
	tickCrowd(t, c, 2)
	assert.Same(t, all[1].Agent, red.Holder("door"))
	require.NoError(t, all[1].Close())
	assert.Nil(t, red.Holder("door"))
	tickCrowd(t, c, 1)
	assert.Same(t, all[2].Agent, red.Holder("door"))
	all[2].Join(nil)
	assert.Nil(t, red.Holder("door"))
}

func TestAnyNumberOfWorkersGivesTheSameResults(t *testing.T) {
	const count = 700
	run := func(workers int) (logs []string) {
		c := bt.NewParallelCrowd(workers)
		var all []*npc
		other := func(r bt.Run) *bt.Agent { return all[r.Agent().Random()%count].Agent }
		mine := func(r bt.Run) bt.Value { return bt.Uint(r.Agent().ID()) }
		deeds := bt.RandomSelector(
			do(func(r bt.Run) { r.Send(other(r), bt.Event{Name: "sent", Payload: mine(r)}) }),
			do(func(r bt.Run) { _ = other(r).Emit("emitted", mine(r)) }),
			do(func(r bt.Run) { _ = other(r).Interrupt("", nil) }),
			do(func(r bt.Run) { _ = other(r).Halt() }),
			do(func(r bt.Run) { squadOf(r).Add("sum", 1/float64(r.Agent().ID())) }),
			do(func(r bt.Run) { squadOf(r).Set("last", mine(r)) }),
			do(func(r bt.Run) {
				note(r, fmt.Sprint(squadOf(r).Claim("door"), squadOf(r).Get("last"), squadOf(r).Get("sum")))
			}),
			do(func(r bt.Run) { squadOf(r).Release("door") }),
			bt.Timeout(sec, act("a", "RRE")),
			bt.Wait(2*sec),
		)
		all = populate(t, c, count, bt.Sequence(hear(), deeds), bt.WithSquad("red"))
		for tick := range 20 {
			for _, d := range bt.DiagnosticsOf(c.Tick(sec)) {
				logs = append(logs, d.Agent.Label())
			}
			all[tick].SetInterval(2)
			require.NoError(t, all[count-1-tick].Close())
		}
		return append(logs, flushAll(all)...)
	}
	want := run(1)
	assert.Greater(t, len(want), count, "some agents fail")
	for _, workers := range []int{2, 3, 8} {
		assert.Equal(t, want, run(workers), "%d workers", workers)
	}
}

func TestAFullInboxAmongWorkersIsReported(t *testing.T) {
	c := bt.NewParallelCrowd(2)
	n := populate(t, c, 1, do(func(r bt.Run) {
		for range bt.MaxEvents + 1 {
			_ = r.Agent().Emit("e", nil)
		}
	}))[0]
	c.OnError = func(*bt.Diagnostic) { assert.Same(t, n.Agent, c.AgentOf(n)) }
	require.ErrorContains(t, c.Tick(sec), "events already wait")
}
