package bt_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/btlua/btlua/bt"
)

// hear logs the payloads of this tick's events.
func hear() *bt.Leaf {
	return do(func(r bt.Run) {
		for _, e := range r.Agent().Events() {
			note(r, e.Payload.String())
		}
	})
}

func TestHaltResetAndClose(t *testing.T) {
	n := spawn(t, bt.Limiter(2, bt.Sequence(act("a", "S"), firm("b", "R")).Memory())).set("k", 1).expect("a b R")
	assert.Equal(t, "b", n.Running()[0].Name())
	require.NoError(t, n.Halt())
	assert.Empty(t, n.Running())
	n.expect("-b a b R")
	require.NoError(t, n.Halt())
	n.expect("-b F")
	require.NoError(t, n.Reset())
	n.expect("a b R")

	require.NoError(t, n.Close())
	require.NoError(t, n.Close())
	assert.Equal(t, "-b", n.flush())
	_, err := n.Tick(sec)
	require.ErrorIs(t, err, bt.ErrClosed)
	assert.EqualValues(t, 1, n.get("k"))

	cooling := spawn(t, bt.Cooldown(9*sec, act("a", "R"))).expect("a R")
	require.NoError(t, cooling.Reset())
	cooling.expect("-a a R")
}

func TestRunState(t *testing.T) {
	count := bt.Action("count", func(r bt.Run) bt.Status {
		calls, _ := bt.As[int](r.State())
		r.SetState(bt.ValueOf(calls + 1))
		note(r, fmt.Sprintf("%v,%v,%d", r.First(), r.Elapsed().Seconds(), calls))
		return map[bool]bt.Status{true: bt.Success, false: bt.Running}[calls == 1]
	})
	runs{
		"alone":      {count, "true,0,0 R | false,1,1 S | true,0,0 R"},
		"in a loop":  {bt.Sequence(count), "true,0,0 R | false,1,1 S | true,0,0 R"},
		"halted":     {bt.Guard(cond("c", "SFS"), count), "c true,0,0 R | c F | c true,0,0 R"},
		"used twice": {bt.Parallel(count, bt.Delay(sec, count)), "true,0,0 R | false,1,1 true,0,0 R | false,1,1 S"},
	}.check(t)
}

func TestEvents(t *testing.T) {
	n := spawn(t, bt.Sequence(hear(), bt.Received("hit").With("into", "by"), bt.Received("hit"), say("by")))
	require.NoError(t, n.Emit("hit", 1))
	require.NoError(t, n.Interrupt("hit", 2))
	require.NoError(t, n.Emit("hit", 3))
	require.NoError(t, n.Emit("other", 4))
	n.expect("1 2 3 4 3 S | F")

	t.Run("a leaf's own are for the next tick", func(t *testing.T) {
		emit := do(func(r bt.Run) { _ = r.Emit(bt.Event{Name: "e", Payload: bt.Int(r.Agent().Ticks())}) })
		spawn(t, bt.Sequence(emit, hear())).expect("S | 1 S | 2 S")
	})
	t.Run("they do not wait for a listener", func(t *testing.T) {
		n := spawn(t, bt.Delay(sec, bt.Await("e")))
		require.NoError(t, n.Emit("e", nil))
		n.expect("R | R | R")
		require.NoError(t, n.Emit("e", nil))
		n.expect("S")
	})
	t.Run("nor outlast an error", func(t *testing.T) {
		n := spawn(t, bt.Sequence(plain("a", "ES"), hear()))
		require.NoError(t, n.Emit("e", 1))
		n.expect("a E | a S")
	})
	t.Run("any goroutine may raise them, up to a limit", func(t *testing.T) {
		n := spawn(t, hear())
		var senders sync.WaitGroup
		for range 4 {
			senders.Go(func() {
				for range 500 {
					assert.NoError(t, n.Emit("e", 1))
				}
			})
		}
		log := n.play(50)
		senders.Wait()
		assert.Equal(t, 2000, strings.Count(log+n.play(1), "1"))
		for range bt.MaxEvents {
			require.NoError(t, n.Emit("e", nil))
		}
		require.ErrorContains(t, n.Emit("e", nil), "10000 events already wait")
	})
}

func TestInterrupts(t *testing.T) {
	t.Run("several are one", func(t *testing.T) {
		n := spawn(t, bt.Parallel(entering("a", "R"), act("b", "S"))).expect("+a a b R")
		require.NoError(t, n.Interrupt("", nil))
		require.NoError(t, n.Interrupt("", nil))
		n.expect("-a +a a b R | a R")
	})
	t.Run("one wakes an agent that rests", func(t *testing.T) {
		n := spawn(t, bt.Sequence(plain("a", "S"), bt.Idle()).Memory()).expect("a R | R")
		require.NoError(t, n.Interrupt("", nil))
		n.expect("a R | R")
	})
	t.Run("its event waits with it, and others do not", func(t *testing.T) {
		n := spawn(t, bt.Parallel(bt.Repeater(hear()), firm("a", "RRS"), act("b", "R"))).expect("a b R")
		require.NoError(t, n.Interrupt("e", 1))
		require.NoError(t, n.Emit("e", 2))
		n.expect("2 a b R")
		require.NoError(t, n.Interrupt("e", 3))
		n.expect("a b R")
		require.NoError(t, n.Emit("e", 4))
		n.expect("-b 1 3 4 a b R | b R")
	})
	t.Run("an exit that fails uses it up", func(t *testing.T) {
		n := spawn(t, badExit("a", "R")).expect("a R")
		require.NoError(t, n.Interrupt("", nil))
		n.expect("~a E | a R")
	})
}

func TestFromInsideATick(t *testing.T) {
	inside := func(f func(*npc)) *bt.Node {
		return bt.Sequence(do(func(r bt.Run) { f(npcOf(r)) }), act("a", "R")).Memory()
	}
	t.Run("refused", func(t *testing.T) {
		save, err := spawn(t, bt.Idle()).Save()
		require.NoError(t, err)
		spawn(t, inside(func(n *npc) {
			_, tickErr := n.Tick(sec)
			_, saveErr := n.Save()
			_, applyErr := n.crowd.Apply(nil, nil)
			_, squadErr := n.crowd.SaveSquad(n.crowd.Squad("s"))
			for _, err := range []error{tickErr, saveErr, applyErr, squadErr, n.crowd.Tick(sec), n.Restore(save)} {
				assert.ErrorIs(t, err, bt.ErrInTick)
			}
		})).expect("a R | a R")
	})
	t.Run("put off", func(t *testing.T) {
		spawn(t, inside(func(n *npc) { assert.NoError(t, n.Halt()) })).expect("a -a R | a -a R")
		spawn(t, bt.Limiter(1, inside(func(n *npc) { assert.NoError(t, n.Reset()) }))).expect("a -a R | a -a R")
		assert.True(t, spawn(t, inside(func(n *npc) { assert.NoError(t, n.Close()) })).expect("a -a R").Closed())
	})
	t.Run("an exit may close its own agent", func(t *testing.T) {
		leaf := plain("a", "R")
		leaf.Exit = func(r bt.Run) {
			note(r, "exit")
			assert.NoError(t, r.Agent().Close())
		}
		n := spawn(t, leaf).expect("a R")
		require.NoError(t, n.Halt())
		assert.Equal(t, "exit", n.flush())
		assert.True(t, n.Closed())
	})
	t.Run("an agent that another closes is not ticked", func(t *testing.T) {
		var victim *npc
		killer := spawn(t, inside(func(*npc) { assert.NoError(t, victim.Close()) }))
		victim = spawnIn(t, killer.crowd, compile(t, act("v", "R"))).expect("v R")
		require.NoError(t, killer.crowd.Tick(sec))
		assert.Equal(t, "-v", victim.flush())
	})
	t.Run("a newborn begins with the next tick", func(t *testing.T) {
		var child *npc
		parent := spawn(t, inside(func(n *npc) {
			child = spawnIn(t, n.crowd, compile(t, hear()))
			assert.NoError(t, child.Emit("born", 1))
		}))
		require.NoError(t, parent.crowd.Tick(sec))
		assert.Zero(t, child.Ticks())
		require.NoError(t, parent.crowd.Tick(sec))
		assert.Equal(t, "1", child.flush())
	})
}

func TestObservers(t *testing.T) {
	n := spawn(t, bt.Selector(bt.Is("k", nil), bt.Sequence(bt.Set("k", 1), act("a", "R"))))
	var seen []string
	stop := n.Explain(func(o bt.Observation) {
		switch o.What {
		case bt.NodeReturned:
			seen = append(seen, o.Node.Title()+" "+o.Status.String())
		case bt.NodeHalted:
			seen = append(seen, o.Node.Title()+" halted by "+o.By.Title())
		case bt.ValueRead:
			seen = append(seen, o.Name+" is "+o.Value.String())
		case bt.KeyWritten:
			seen = append(seen, o.Key+" = "+o.Value.String())
		}
	})
	n.expect("a R | -a S")
	stop()
	n.expect("S")
	assert.Equal(t, []string{
		"bb.k is nil", "is failure", "k = 1", "set success", "a running", "sequence running", "selector running",
		"bb.k is 1", "is success", "a halted by is", "sequence halted by is", "selector success",
	}, seen)
}

func TestBlackboardLimit(t *testing.T) {
	n := spawn(t, bt.Is("named", nil))
	for i := range bt.MaxKeys {
		n.set(fmt.Sprint("seen_", i), true)
	}
	require.ErrorContains(t, n.Blackboard().Set("more", 1), "no room")
	n.set("named", 1).set("seen_0", 2).set("seen_1", nil).set("more", 1)
}
