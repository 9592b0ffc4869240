package bt_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/btlua/btlua/bt"
)

func TestARoundEndsWhenAnAgentIsTickedAgain(t *testing.T) {
	crowd, seen := bt.NewCrowd(), []int64{}
	tree := compile(t, do(func(bt.Run) { seen = append(seen, crowd.Round()) }))
	a, b := spawnIn(t, crowd, tree), spawnIn(t, crowd, tree)
	for range 2 {
		a.play(1)
		b.play(1)
		require.NoError(t, crowd.Tick(sec))
	}
	a.play(2)
	var changed []bool
	for i := 1; i < len(seen); i++ {
		changed = append(changed, seen[i] != seen[i-1])
	}
	assert.Equal(t, []bool{false, true, false, true, false, true, false, true, true}, changed)
}

func TestAfterTickWaitsUntilAllHasLanded(t *testing.T) {
	for _, crowd := range []*bt.Crowd{bt.NewCrowd(), bt.NewParallelCrowd(2)} {
		var seen []any
		look := func() { seen = append(seen, crowd.Busy(), crowd.Squad("s").Get("k").Interface()) }
		n := spawnIn(t, crowd, compile(t, do(func(r bt.Run) {
			crowd.AfterTick(look)
			squad, _ := r.Agent().Membership()
			squad.Add("k", 1)
		})), bt.WithSquad("s"))
		crowd.AfterTick(look)
		n.play(1)
		require.NoError(t, crowd.Tick(sec))
		assert.Equal(t, []any{false, nil, false, 1.0, false, 2.0}, seen)
	}
}

func dropping(gone ...int) func(bt.Site, bt.Value) bt.Value {
	return func(_ bt.Site, v bt.Value) bt.Value {
		for _, n := range gone {
			if v.Equal(bt.ValueOf(n)) {
				return bt.Value{}
			}
		}
		return v
	}
}

func TestVisitReachesAllThatAnAgentHolds(t *testing.T) {
	keeper := bt.Action("keep", func(r bt.Run) bt.Status {
		r.SetState(bt.Int(1))
		return bt.Running
	})
	root := bt.Parallel(keeper.Node().Uninterruptible(), bt.Subtree("inner").With("isolated", true))
	n := spawn(t, root, define("inner", bt.Sequence(bt.Set("secret", 1), bt.Idle()).Memory()))
	n.set("loose", 1).set("list", bt.List(bt.Int(1), bt.Int(2))).play(1)
	require.NoError(t, n.Interrupt("held", 1))
	n.play(1)
	require.NoError(t, n.Emit("pending", 1))
	sites := func() (names []string) {
		n.Visit(func(at bt.Site, v bt.Value) bt.Value {
			names = append(names, at.String())
			return v
		})
		return names
	}
	assert.ElementsMatch(t, []string{
		`the key "inner/secret"`, `the key "loose"`, `the key "list"`, `the key "list"`,
		`the run of "keep"`, `the event "held"`, `the event "pending"`,
	}, sites())
	assert.Zero(t, testing.AllocsPerRun(10, func() { n.Visit(func(_ bt.Site, v bt.Value) bt.Value { return v }) }))
	n.Visit(dropping(1))
	assert.Equal(t, []string{`the key "list"`}, sites())
	assert.Equal(t, "{2}", n.Blackboard().Get("list").String())
}

func TestALoopGoesOnOverTheItemsThatAreLeft(t *testing.T) {
	loop := bt.ForEach("stops", "stop", bt.Sequence(say("stop"), bt.Wait(sec)).Memory())
	n := spawn(t, loop).set("stops", []int{1, 2, 3, 4, 5, 6}).expect("1 R | R | 2 R")
	n.Visit(dropping(1, 2, 3))
	n.expect("R | 4 R | R")
	n.Visit(dropping(5))
	n.expect("6 R | S")
}

func TestTouchesAreKnownUntilTheCrowdTicks(t *testing.T) {
	c := bt.NewCrowd()
	all := populate(t, c, 3, plain("a", "R"))
	var ran []*bt.Agent
	running := func(a *bt.Agent) bool {
		ran = append(ran, a)
		return len(ran) < 3
	}
	_, known := c.Touches(running)
	assert.False(t, known)
	all[0].set("k", 1)
	require.NoError(t, all[1].Emit("e", 1))
	require.NoError(t, all[2].Restore(all[2].save()))
	require.NoError(t, c.Squad("s").Set("k", 1))
	late := spawnIn(t, c, all[0].Tree())
	all[1].play(1)
	all[0].play(1)
	touched, known := c.Touches(running)
	assert.True(t, known)
	assert.Equal(t, []bt.Holder{all[0].Agent, all[1].Agent, all[2].Agent, c.Squad("s"), late.Agent}, touched)
	assert.Equal(t, []*bt.Agent{all[1].Agent, all[0].Agent}, ran)
	for _, change := range []func(){func() { late.play(1) }, func() { tickCrowd(t, c, 1) }, func() { _, _ = c.Apply(nil, nil) }} {
		change()
		_, known = c.Touches(running)
		assert.False(t, known)
	}
}

func TestRefitLeavesATickThatAHostHasWrapped(t *testing.T) {
	for wrapped, want := range map[bool]string{false: "slow quick ", true: "wrapper slow wrapper slow "} {
		var log string
		var slow func(bt.Run) bt.Status
		slow = func(r bt.Run) bt.Status {
			log += "slow "
			r.Use().Refit(slow, func(bt.Run) bt.Status { log += "quick "; return bt.Success })
			return bt.Success
		}
		leaf := bt.Action("a", slow)
		if wrapped {
			leaf.Tick = func(r bt.Run) bt.Status { log += "wrapper "; return slow(r) }
		}
		spawn(t, leaf).play(2)
		assert.Equal(t, want, log)
	}
}
