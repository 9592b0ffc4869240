package bt_test

import (
	"flag"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/btlua/btlua/bt"
)

// TestMain makes the property tests repeatable. For a wider search, pass -rapid.seed=0 -rapid.checks=10000.
func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "150")
	_ = flag.Set("rapid.nofailfile", "true")
	os.Exit(m.Run())
}

// trial is a random tree, and random cues for two stretches of time.
type trial struct {
	*sketcher
	sketch      *sketch
	tree        *bt.Tree
	early, late []cue
}

func forAll(t *testing.T, without []string, property func(trial)) {
	rapid.Check(t, func(t *rapid.T) {
		g := newSketcher(t, without...)
		s := g.tree()
		x := trial{g, s, revise(t, nil, s.definitions()...).New, g.cues(1), g.cues(5)}
		t.Logf("%#v\n%v\n%v", s, x.early, x.late)
		property(x)
	})
}

func (x trial) puppet() *puppet { return newPuppet(x, bt.NewCrowd(), x.tree, 1) }

// twins returns two agents that have both played the early cues.
func (x trial) twins() (*puppet, *puppet) {
	a, b := x.puppet(), x.puppet()
	require.Equal(x, a.play(x.early), b.play(x.early))
	return a, b
}

func TestEveryStartGetsExactlyOneExit(t *testing.T) {
	forAll(t, nil, func(x trial) {
		p := x.puppet()
		p.play(slices.Concat(x.early, x.late))
		p.close()
		require.Empty(x, p.open)
	})
}

func TestNothingRunsUnderAFinishedNode(t *testing.T) {
	forAll(t, nil, func(x trial) {
		p, running, visited := x.puppet(), map[*bt.Use]bool{}, map[*bt.Use]bool{}
		fault := func(wrong bool, what string, u *bt.Use) {
			if wrong {
				p.faults = append(p.faults, what+u.Path())
			}
		}
		end := func(u *bt.Use) {
			fault(slices.ContainsFunc(u.Children(), func(c *bt.Use) bool { return running[c] }), "something runs under ", u)
			delete(running, u)
		}
		failed := false
		p.Observe(func(o bt.Observation) {
			switch o.What {
			case bt.TickBegan:
				failed = false
				clear(visited)
			case bt.NodeEntered:
				fault(visited[o.Node], "two ticks in one of ", o.Node)
				visited[o.Node] = true
			case bt.NodeReturned:
				if running[o.Node] = true; o.Status != bt.Running {
					end(o.Node)
				}
			case bt.NodeHalted:
				// A timer is running from the moment that it starts, before it has returned.
				fault(!running[o.Node] && !visited[o.Node], "a needless halt of ", o.Node)
				if !failed {
					end(o.Node)
				}
			case bt.ErrorRaised:
				failed = true
				clear(running)
				for _, u := range p.Tree().Nodes() {
					visited[u] = true
				}
			}
		})
		p.play(slices.Concat(x.early, x.late))
	})
}

func TestAHaltedTreeActsAsANewOne(t *testing.T) {
	// A halt leaves the generator, private keys and waiting interrupts alone, and a new agent cannot be given those.
	unlike := append([]string{"isolated", "values", "alarm"}, chance...)
	check := func(without []string, stop func(*bt.Agent) error) {
		forAll(t, without, func(x trial) {
			used, fresh := x.puppet(), x.puppet()
			used.play(x.early)
			_ = stop(used.Agent)
			for key, v := range used.Blackboard().All() {
				require.NoError(x, fresh.Blackboard().SetValue(key, v))
			}
			require.Equal(x, fresh.play(x.late), used.play(x.late))
		})
	}
	check(unlike, (*bt.Agent).Reset)
	check(append(keptKinds(), unlike...), (*bt.Agent).Halt)
}

func TestTheSameSeedAndInputsGiveTheSameRun(t *testing.T) {
	forAll(t, nil, func(x trial) {
		a, b := x.puppet(), newPuppet(x, bt.NewCrowd(), revise(x, nil, x.sketch.definitions()...).New, 1)
		require.Equal(x, a.play(x.late), b.play(x.late))
		require.Equal(x, a.save(), b.save())
	})
}

func TestARunIsTheSameAloneAsAmongOthers(t *testing.T) {
	forAll(t, nil, func(x trial) {
		crowd := pick(x.sketcher, bt.NewCrowd(), bt.NewParallelCrowd(2))
		before, p, after := newPuppet(x, crowd, x.tree, 2), newPuppet(x, crowd, x.tree, 1), newPuppet(x, crowd, x.tree, 3)
		for i, c := range x.late {
			before.before(x.early[i%len(x.early)])
			p.before(c)
			after.before(x.late[len(x.late)-1-i])
			_ = crowd.Tick(c.Dt)
			p.after()
		}
		require.Equal(x, x.puppet().play(x.late), p.log)
	})
}

func TestAnAgentThatRestsRunsAsOneThatCannot(t *testing.T) {
	neverRests := []string{"hooked", "plain", "guard", "switch", "restart", "halt"}
	for _, without := range [][]string{nil, neverRests} {
		forAll(t, without, func(x trial) {
			resting, watched := x.puppet(), x.puppet()
			watched.Explain(func(bt.Observation) {})
			cues := slices.Concat(x.early, x.late)
			require.Equal(x, watched.play(cues), resting.play(cues))
		})
	}
}

func TestReloadingAnUnchangedTreeChangesNothing(t *testing.T) {
	forAll(t, nil, func(x trial) {
		kept, reloaded := x.twins()
		revision := revise(x, x.tree, x.sketch.definitions()...)
		require.Equal(x, [3]int{len(x.tree.Latest().Nodes()), 0, 0}, [3]int{revision.Kept, revision.Added, revision.Removed})
		halted, err := reloaded.crowd.Apply([]*bt.Revision{revision}, nil)
		require.NoError(x, err)
		require.Zero(x, halted)
		require.Equal(x, kept.play(x.late), reloaded.play(x.late))
	})
}

func TestSavingAndRestoringChangesNothing(t *testing.T) {
	forAll(t, tasks, func(x trial) {
		kept, restored := x.twins()
		save, logged := restored.save(), len(restored.log)
		moved := restored.movedTo(revise(x, nil, x.sketch.definitions()...).New)
		require.NoError(x, restored.Restore(save))
		require.Len(x, restored.log, logged)
		require.Equal(x, save, moved.save())

		want := kept.play(x.late)
		require.Equal(x, want, restored.play(x.late), "in place")
		require.Equal(x, want, moved.play(x.late), "in a new agent")
	})
}

func TestUnderEditsEveryStartStillGetsExactlyOneExit(t *testing.T) {
	forAll(t, nil, func(x trial) {
		p, s := x.puppet(), x.sketch
		for _, c := range x.late {
			p.play([]cue{c})
			s = x.edit(s)
			revision, how := revise(x, p.Tree(), s.definitions()...), x.below(3)
			x.Logf("%d %#v", how, s)
			if how == 2 {
				p = p.movedTo(revision.New)
				continue
			}
			save := p.save()
			_, _ = p.crowd.Apply([]*bt.Revision{revision}, nil)
			if p.audit(); how == 1 {
				_ = p.Restore(save)
				p.audit()
			}
		}
		p.play(x.early)
		p.close()
	})
}

func TestARestoreUnderEditsIsAReload(t *testing.T) {
	forAll(t, []string{"task", "cooldown"}, func(x trial) { // a reload halts a cooldown that is gone, which its group sees
		p := x.puppet()
		p.play(x.early)
		revision := revise(x, x.tree, x.edit(x.sketch).definitions()...)
		moved := p.movedTo(revision.New)
		_, _ = p.crowd.Apply([]*bt.Revision{revision}, nil)
		require.Equal(x, p.play(x.late), moved.play(x.late))
	})
}

func TestABranchThatNeverWinsCannotKeepTheOneBelowFromFinishing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		x := newSketcher(t)
		work := bt.Sequence()
		for range 1 + x.below(3) {
			work.Children = append(work.Children, x.chore(x.below(4)))
		}
		root := work.Memory()
		losers := 1 + x.below(3)
		for range losers {
			if loser := x.loser(3); x.below(2) == 0 {
				root = bt.Selector(loser, root)
			} else {
				root = bt.Utility(bt.Option(func(bt.Run) float64 { return 2 }, loser), bt.Option(func(bt.Run) float64 { return 1 }, root))
			}
			if x.below(4) == 0 {
				root = root.With("every", 2)
			}
		}
		agent, err := bt.NewCrowd().Spawn(compile(x, root), nil)
		require.NoError(x, err)
		// The work takes at most 10 ticks, and each loser may restart it once, and with it the count of those below.
		for range 10 << losers {
			if status, err := agent.Tick(sec); status != bt.Running {
				require.NoError(x, err)
				require.Equal(x, bt.Success, status)
				return
			}
		}
		x.Fatal("the work was never finished")
	})
}

// chore returns a node that succeeds after that many seconds.
func (g *sketcher) chore(seconds int) *bt.Node {
	leaf := bt.Action("chore", func(r bt.Run) bt.Status {
		if r.Elapsed().Seconds() < float64(seconds) {
			return bt.Running
		}
		return bt.Success
	})
	if leaf.Role = pick(g, bt.ActionRole, bt.TaskRole); g.below(2) == 0 {
		leaf.Exit = func(bt.Run) {}
	}
	return pick(g, leaf.Node(), leaf.Node(), bt.Wait(time.Duration(seconds)*sec))
}

// loser returns a branch that fails in every tick, and now and then starts leaves that commit.
func (g *sketcher) loser(depth int) *bt.Node {
	period := int64(2 + g.below(3))
	sometimes := bt.Condition("sometimes", func(r bt.Run) bool { return r.Agent().Ticks()%period == 0 })
	if depth == 0 {
		return bt.Sequence(sometimes, g.chore(0), bt.Fail())
	}
	a, b := g.loser(depth-1), g.loser(g.below(depth))
	return pick(g, a, bt.Selector(a, b), bt.Guard(sometimes, a), bt.Sequence(g.chore(0), a), bt.Parallel(a, b), bt.Fresh(a),
		bt.Service(time.Duration(period)*sec, bt.Sequence(g.chore(0)), a), bt.Machine("a", bt.State("a", a)), bt.RestartOn("k", a))
}
