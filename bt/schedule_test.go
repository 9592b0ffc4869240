package bt_test

import (
	"bytes"
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/btlua/btlua/bt"
)

func sayDelta() *bt.Leaf {
	return do(func(r bt.Run) { note(r, fmt.Sprint(r.Agent().Delta().Seconds())) })
}

func TestAgentsThatArePutOffGoFirstWithTheTimeThatTheyMissed(t *testing.T) {
	for _, c := range []*bt.Crowd{bt.NewCrowd(), bt.NewParallelCrowd(2)} {
		all := populate(t, c, 3, sayDelta())
		hurry := func(ticks int) []string {
			for range ticks {
				require.NoError(t, c.TickFor(sec, 0))
			}
			return flushAll(all)
		}
		assert.Equal(t, []string{"1 3", "2", "3"}, hurry(4))
		all = append(all, spawnIn(t, c, all[0].Tree()))
		require.NoError(t, all[2].Close())
		assert.Equal(t, []string{"2", "3", "", "3"}, hurry(3))
		require.NoError(t, c.TickFor(sec, time.Hour))
		assert.Equal(t, []string{"2", "3", "", "1"}, flushAll(all))
		assert.Equal(t, bt.Stats{Agents: 3, Ticked: 10, PutOff: 14, Closed: 1}, c.Stats())
	}
}

func TestNobodyStarvesAmongWorkers(t *testing.T) {
	const count = 100
	c := bt.NewParallelCrowd(4)
	all := populate(t, c, count, sayDelta())
	for i, n := range all {
		n.SetInterval(1 + i%3)
	}
	for range 2 * count {
		require.NoError(t, c.TickFor(sec, 0))
	}
	assert.NotContains(t, flushAll(all), "")
	for _, n := range all {
		n.SetInterval(1)
	}
	tickCrowd(t, c, 1)
	for _, n := range all {
		require.Equal(t, (2*count+1)*sec, n.Now().Duration())
	}
}

func TestRestingAgentsAreNotPutOff(t *testing.T) {
	c := bt.NewCrowd()
	all := populate(t, c, 5, bt.Idle())
	tickCrowd(t, c, 1)
	require.NoError(t, c.TickFor(sec, 0))
	assert.Equal(t, bt.Stats{Agents: 5, Resting: 5, Ticked: 5}, c.Stats())
	require.NoError(t, all[0].Emit("e", nil))
	for range 2 {
		for _, n := range all[:3] {
			n.play(1)
		}
	}
	assert.Equal(t, bt.Stats{Agents: 5, Resting: 2, Ticked: 6}, c.Stats())
}

func TestAnInterruptWakesAnAgentOnAnInterval(t *testing.T) {
	n := spawn(t, bt.Sequence(hear(), sayDelta()))
	n.SetInterval(100)
	require.NoError(t, n.Emit("e", 1))
	tickCrowd(t, n.crowd, 2)
	assert.Empty(t, n.flush())
	require.NoError(t, n.Interrupt("", nil))
	require.NoError(t, n.Emit("e", 2))
	tickCrowd(t, n.crowd, 2)
	assert.Equal(t, "1 2 3", n.flush())
}

func TestALeafThatEndsItsGoroutineDoesNotHangTheTick(t *testing.T) {
	c, helped := bt.NewParallelCrowd(2), make(chan struct{})
	var ended atomic.Pointer[bt.Agent]
	all := populate(t, c, 256, do(func(r bt.Run) {
		if note(r, "a"); r.Worker() == 0 {
			<-helped
		} else if ended.CompareAndSwap(nil, r.Agent()) {
			close(helped)
			runtime.Goexit()
		}
	}))
	problems := bt.DiagnosticsOf(c.Tick(sec))
	require.Len(t, problems, 1)
	assert.Same(t, ended.Load(), problems[0].Agent)
	assert.Contains(t, problems[0].Message, "Goexit")
	tickCrowd(t, c, 1)
	assert.Equal(t, slices.Repeat([]string{"a a"}, len(all)), flushAll(all))
	assert.EqualValues(t, 1, c.Stats().Errors)
}

func TestAGoexitIsItsAgentsErrorOnAnyWorker(t *testing.T) {
	for _, workers := range []int{1, 2, 8} {
		c := bt.NewParallelCrowd(workers)
		populate(t, c, 600, do(func(r bt.Run) {
			if r.Agent().ID()%100 == 1 {
				runtime.Goexit()
			}
		}))
		assert.Len(t, bt.DiagnosticsOf(c.Tick(sec)), 6)
		assert.EqualValues(t, 600, c.Stats().Ticked)
	}
}

func TestACrowdOutlivesTheGoroutineThatTickedIt(t *testing.T) {
	for _, c := range []*bt.Crowd{bt.NewCrowd(), bt.NewParallelCrowd(2)} {
		populate(t, c, 256, do(func(r bt.Run) {
			if r.Agent().ID() == 1 && r.Agent().Ticks() == 1 {
				runtime.Goexit()
			}
		}))
		done := make(chan struct{})
		go func() {
			defer close(done)
			_ = c.Tick(sec)
		}()
		<-done
		tickCrowd(t, c, 1)
	}
}

func TestAsyncWorkIsLimited(t *testing.T) {
	for limit, want := range map[int]int{0: 256, 3: 3} {
		c, gate := bt.NewCrowd(), make(chan struct{})
		c.AsyncLimit = limit
		var started atomic.Int64
		work := bt.Async("work", func(bt.Run) func(context.Context) (int, error) {
			return func(context.Context) (int, error) {
				started.Add(1)
				<-gate
				return 0, nil
			}
		}, func(bt.Run, int, error) bt.Status { return bt.Success })
		all := populate(t, c, 300, work)
		tickCrowd(t, c, 2)
		require.NoError(t, all[299].Close())
		assert.Equal(t, bt.Stats{Agents: 299, AsyncRunning: want, AsyncWaiting: 299 - want, Ticked: 600, Closed: 1}, c.Stats())
		close(gate)
		require.Eventually(t, func() bool { return c.Stats().AsyncRunning == 0 }, 10*sec, time.Millisecond)
		assert.EqualValues(t, 299, started.Load())
	}
}

func TestAnActorMayHaveSeveralAgents(t *testing.T) {
	type entity uint32
	c, tree := bt.NewCrowd(), compile(t, bt.Idle())
	first, _ := c.Spawn(tree, entity(7))
	second, _ := c.Spawn(tree, entity(7))
	assert.Equal(t, []*bt.Agent{first, second}, c.AgentsOf(7.0))
	require.NoError(t, second.Close())
	assert.Same(t, first, c.AgentOf(entity(7)))
	require.NoError(t, first.Close())
	assert.Empty(t, c.AgentsOf(entity(7)))
}

func TestSetTree(t *testing.T) {
	next := revise(t, nil, define("next", bt.Sequence(hear(), say("k"), say("fresh"), say("unnamed")), "k", 0, "fresh", 2)).New
	change := do(func(r bt.Run) { require.NoError(t, r.Agent().SetTree(next)) })
	n := spawnIn(t, bt.NewCrowd(), compile(t, bt.Parallel(act("a", "R"), bt.Guard(bt.Is("k", 1), change))), bt.WithSquad("s"))
	n.set("k", 1).set("unnamed", 3).expect("a -a R")
	require.NoError(t, n.Emit("e", 9))
	n.expect("9 1 2 3 S")
	squad, _ := n.Membership()
	assert.Equal(t, "next#1 2s s", fmt.Sprint(n.Label(), " ", n.Now().Duration(), " ", squad.Name()))
	require.NoError(t, n.Close())
	require.ErrorIs(t, n.SetTree(next), bt.ErrClosed)
}

func TestThoseWhoWerePutOffGoFirstAfterARestore(t *testing.T) {
	c := bt.NewCrowd()
	tree := populate(t, bt.NewCrowd(), 1, bt.Action("a", func(bt.Run) bt.Status { return bt.Running }))[0].Tree()
	for range 3 {
		_, err := c.Spawn(tree, nil)
		require.NoError(t, err)
	}
	for range 2 {
		require.NoError(t, c.TickFor(time.Second, 0))
	}
	var save bytes.Buffer
	require.NoError(t, c.SaveAll(&save))
	there := bt.NewCrowd()
	agents, err := there.RestoreAll(save.Bytes(), func(string) (*bt.Tree, error) { return tree, nil })
	require.NoError(t, err)
	for _, i := range []int{2, 0, 1} {
		before := agents[i].Ticks()
		require.NoError(t, there.TickFor(time.Second, 0))
		require.Equal(t, before+1, agents[i].Ticks(), i)
	}
}
