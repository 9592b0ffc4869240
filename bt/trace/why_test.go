package trace_test

import (
	"bytes"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/bt/trace"
)

// compile leaves out the positions of nodes, so that answers do not depend on this file's layout.
func compile(root *bt.Node) *bt.Tree {
	var strip func(*bt.Node)
	strip = func(n *bt.Node) {
		if n.Pos = (bt.Pos{}); n.Leaf != nil && strings.HasSuffix(n.Leaf.Pos.File, ".go") {
			n.Leaf.Pos = bt.Pos{}
		}
		for _, child := range n.Children {
			strip(child)
		}
	}
	strip(root)
	tree, err := bt.Compile(root)
	check(err)
	return tree
}

func spawn(root *bt.Node, options ...bt.SpawnOption) *bt.Agent {
	agent, err := bt.NewCrowd().Spawn(compile(root), nil, options...)
	check(err)
	return agent
}

func runs(name string) *bt.Leaf { return bt.Action(name, func(bt.Run) bt.Status { return bt.Running }) }
func does(name string) *bt.Leaf { return bt.Action(name, func(bt.Run) bt.Status { return bt.Success }) }

// until is true up to and including that tick.
func until(name string, tick int64) *bt.Leaf {
	return bt.Condition(name, func(r bt.Run) bool {
		r.Agent().Note("actor.age", "", bt.Int(r.Agent().Ticks()))
		return r.Agent().Ticks() <= tick
	})
}

func option(name string, scores ...float64) *bt.Node {
	return bt.Option(func(r bt.Run) float64 {
		score := scores[min(int(r.Agent().Ticks()), len(scores))-1]
		r.Agent().Note("actor."+name, "", bt.Number(score))
		return score
	}, runs(name))
}

// recorded returns what a ring and a file make of a story, which must answer alike.
func recorded(t *testing.T, agent *bt.Agent, story func()) []*trace.History {
	t.Helper()
	var file bytes.Buffer
	ring, recorder := trace.NewRing(1000), trace.NewRecorder(&file)
	stop := ring.Add(agent)
	recorder.Add(agent)
	story()
	stop()
	require.NoError(t, recorder.Close())
	read, err := trace.Read("story.jsonl", &file)
	require.NoError(t, err)
	require.NoError(t, trace.Diff(read, ring.Trace()))
	return []*trace.History{ring.Trace().Agents[0], read.Agents[0]}
}

func ask(t *testing.T, h *trace.History, not string) string {
	t.Helper()
	m, err := h.Tick(0)
	require.NoError(t, err)
	answer, err := m.Why()
	if not != "" {
		answer, err = m.WhyNot(not)
	}
	require.NoError(t, err)
	return strings.TrimSuffix(answer, "\n")
}

func TestAnswers(t *testing.T) {
	broken := bt.Action("aim", func(r bt.Run) bt.Status {
		r.Agent().Note("bb.foe", "foe", bt.Value{})
		r.Abort(&bt.Diagnostic{Pos: leavesAt(9), Message: "foe is nil", Hint: "test it first"})
		return bt.Success
	})
	rest := runs("rest")
	for _, c := range []struct {
		name  string
		root  *bt.Node
		ticks int
		// before is what the host does before the last tick.
		before func(*bt.Agent) error
		// answers has the answer to Why under "", and those to WhyNot under their names.
		answers map[string]string
	}{
		{"never reached", bt.Selector(bt.Guard(until("young", 5), runs("play")).Named("fun"), rest), 1, nil, map[string]string{
			"": `tick 1: play (fun), because young succeeded
  actor.age = 1`,
			"rest": `tick 1: rest was not reached, because "fun" comes first, and play is running
and because young succeeded
  actor.age = 1
it was never reached before in this trace`,
			"young": `tick 1: young succeeded
  actor.age = 1`,
			"play": `tick 1: play (fun) is running, because young succeeded
  actor.age = 1`,
		}},
		{"condition", bt.Selector(bt.Sequence(until("young", 1), does("play")).Named("fun"), rest), 3, nil, map[string]string{
			"": `tick 3: rest, because "fun" failed at young
  actor.age = 3`,
			"fun": `tick 3: "fun" failed at young
  actor.age = 3`,
			"play": `tick 3: play (fun) was not reached, because young failed
  actor.age = 3
it was last reached at tick 1, with the result success`,
		}},
		{"cooldown", bt.Selector(bt.Cooldown(5*time.Second, does("shout")), rest), 3, nil, map[string]string{
			"": `tick 3: rest, because cooldown failed: it was cooling down
  seconds left = 3`,
			"shout": `tick 3: shout was not reached, because cooldown failed: it was cooling down
  seconds left = 3
it was last reached at tick 1, with the result success`,
		}},
		{"limiter", bt.Selector(bt.Limiter(1, does("shout")).Named("once"), rest), 2, nil, map[string]string{
			"shout": `tick 2: shout (once) was not reached, because limiter "once" failed: it had used up its runs
  runs counted = 1
it was last reached at tick 1, with the result success`,
		}},
		{"utility", bt.Utility(option("eat", 0.9, 0.25), option("nap", 0.5), option("mope", 0)), 3, nil, map[string]string{
			"": `tick 3: nap, because nap scored 0.5, against 0.25 for eat, 0 for mope
  actor.nap = 0.5`,
			"eat": `tick 3: eat was not reached, because it was outscored: eat scored 0.25, and nap 0.5
  actor.eat = 0.25
  actor.nap = 0.5
it was last reached at tick 1, with the result running`,
			"mope": `tick 3: mope was not reached, because mope scored 0, and only a score above 0 is tried
  actor.mope = 0
it was never reached before in this trace`,
		}},
		{"displaced by a score", bt.Utility(option("eat", 0.9, 0.25), option("nap", 0.5)).With("margin", 0.1), 2, nil, map[string]string{
			"eat": `tick 2: eat was halted, because nap took its place
and because nap scored 0.5, against 0.25 for eat (the running option gains margin = 0.1)
  actor.nap = 0.5`,
		}},
		{"displaced", bt.Selector(bt.Guard(bt.Is("foe", nil), runs("flee")).Named("danger"), rest), 2,
			func(a *bt.Agent) error { return a.Blackboard().Set("foe", "wolf") }, map[string]string{
				"": `tick 2: flee (danger), because is { key = "foe" } succeeded
  bb.foe = "wolf"
  bb.foe was last written before tick 2 by the host
also: rest was halted, because "danger" took its place`,
				"rest": `tick 2: rest was halted, because "danger" took its place
and because is { key = "foe" } succeeded
  bb.foe = "wolf"
  bb.foe was last written before tick 2 by the host`,
			}},
		{"guard", bt.Guard(until("young", 1), rest), 2, nil, map[string]string{
			"": `tick 2: the tree failed, because guard failed at young
  actor.age = 2
also: rest was halted, because young failed`,
			"rest": `tick 2: rest was halted, because young failed
  actor.age = 2`,
		}},
		{"timeout", bt.Selector(bt.Timeout(time.Second, runs("hunt")), rest), 2, nil, map[string]string{
			"": `tick 2: rest, because timeout failed: it ran out of time
also: hunt was halted, because timeout failed: it ran out of time`,
			"hunt": `tick 2: hunt was halted, because timeout failed: it ran out of time`,
		}},
		{"a leaf's timeout", bt.Selector(runs("hunt").With("timeout", 1), rest), 2, nil, map[string]string{
			"hunt": `tick 2: hunt failed: it ran out of time`,
		}},
		{"inverter", bt.Selector(bt.Guard(bt.Inverter(until("young", 5)), runs("work")).Named("job"), rest), 1, nil, map[string]string{
			"": `tick 1: rest, because "job" failed at young, which succeeded, but inverter turned that into failure
  actor.age = 1`,
			"work": `tick 1: work (job) was not reached, because young succeeded, but inverter turned that into failure
  actor.age = 1
it was never reached before in this trace`,
		}},
		{"memory", bt.Selector(bt.Guard(until("born", 0), runs("cry")).Named("baby"), rest).Memory(), 4, nil, map[string]string{
			"": `tick 4: rest, because at tick 1 "baby" failed at born, and selector has memory
  actor.age = 1`,
			"cry": `tick 4: cry (baby) was not reached, because at tick 1 "baby" failed at born, and selector has memory
  actor.age = 1
it was never reached before in this trace`,
		}},
		{"memory sequence", bt.Sequence(until("young", 1), rest).Memory().Named("nap"), 4, nil, map[string]string{
			"": `tick 4: rest (nap), because at tick 1 young succeeded, and "nap" has memory
  actor.age = 1`,
			"young": `tick 4: young (nap) was not reached, because at tick 1 young succeeded, and "nap" has memory
  actor.age = 1
it was last reached at tick 1, with the result success`,
		}},
		{"uninterruptible", bt.Guard(until("young", 1), rest.Node().Uninterruptible()), 3, nil, map[string]string{
			"": `tick 3: rest, because at tick 1 young succeeded, and what runs is uninterruptible
  actor.age = 1`,
		}},
		{"error", bt.Selector(bt.Sequence(broken).Named("attack"), rest), 1, nil, map[string]string{
			"": `tick 1: an error in aim (attack) ended the tick
  leaves.lua:9: foe is nil
  hint: test it first
  bb.foe = nil
  bb.foe has no write in this trace`,
			"rest": `tick 1: rest was not reached, because an error in aim (attack) ended the tick
it was never reached before in this trace`,
		}},
		{"switch", bt.Switch("mood", bt.Case("sad", runs("cry")), bt.Default(rest)), 2,
			func(a *bt.Agent) error { return a.Blackboard().Set("mood", "sad") }, map[string]string{
				"": `tick 2: cry (sad), because switch chose case "sad"
  bb.mood = "sad"
  bb.mood was last written before tick 2 by the host
also: rest was halted, because the key of switch changed`,
				"rest": `tick 2: rest was halted, because the key of switch changed
  bb.mood = "sad"
  bb.mood was last written before tick 2 by the host`,
			}},
		{"interrupt", bt.Selector(bt.Guard(bt.Received("hit"), runs("flinch")), rest), 2,
			func(a *bt.Agent) error { return a.Interrupt("hit", 3) }, map[string]string{
				"": `tick 2: flinch, because received { event = "hit" } succeeded
also: the agent was interrupted
also: the event "hit" came with 3
also: rest was halted, because of an interrupt`,
				"rest": `tick 2: rest was halted, because of an interrupt
it was then not reached, because guard comes first, and flinch is running
and because received { event = "hit" } succeeded`,
			}},
		{"parallel", bt.Parallel(does("wave"), runs("walk"), runs("talk")), 2, nil, map[string]string{
			"": `tick 2: walk and talk; no other branch comes first`,
			"wave": `tick 2: wave was not reached, because at tick 1 wave succeeded, and parallel does not run it twice
it was last reached at tick 1, with the result success`,
		}},
		{"race", bt.Race(runs("walk"), bt.Wait(time.Second)), 2, nil, map[string]string{
			"": `tick 2: the tree succeeded with wait; no other branch comes first
also: walk was halted, because race succeeded at wait { seconds = 1 }`,
			"walk": `tick 2: walk was halted, because race succeeded at wait { seconds = 1 }`,
		}},
		{"all fail", bt.Selector(until("a", 0).Node().Named("first"), bt.ForceFailure(does("b"))).Named("all"), 1, nil, map[string]string{
			"": `tick 1: the tree failed, because "all" failed at a "first"
  actor.age = 1
and because "all" failed at force_failure`,
		}},
		{"sequence", bt.Sequence(bt.Delay(time.Minute, does("wave")), rest), 1, nil, map[string]string{
			"wave": `tick 1: wave was not reached, because delay is still waiting
it was never reached before in this trace`,
			"rest": `tick 1: rest was not reached, because delay is running
it was never reached before in this trace`,
		}},
		{"hostile names", runs("a\x1b[2J\nb").Node(), 1, nil, map[string]string{
			"": `tick 1: a\x1b[2J\nb; no other branch comes first`,
		}},
	} {
		t.Run(c.name, func(t *testing.T) {
			agent := spawn(c.root)
			for _, h := range recorded(t, agent, func() {
				if play(agent, c.ticks-1); c.before != nil {
					require.NoError(t, c.before(agent))
				}
				play(agent, 1)
			}) {
				for not, want := range c.answers {
					assert.Equal(t, want, ask(t, h, not), "asked about %q", not)
				}
			}
		})
	}
}

func TestAnswersAcrossAReload(t *testing.T) {
	old := compile(bt.Parallel(bt.Sequence(until("young", 1), runs("rest")).Memory(), runs("hum")))
	crowd := bt.NewCrowd()
	agent, err := crowd.Spawn(old, nil)
	require.NoError(t, err)
	edited := compile(bt.Parallel(runs("sing"), bt.Sequence(until("young", 1), runs("rest")).Memory()))
	revision, err := bt.NewLibrary().Revise(old, edited.Definition())
	require.NoError(t, err)
	for _, h := range recorded(t, agent, func() {
		play(agent, 2)
		_, err := crowd.Apply([]*bt.Revision{revision}, nil)
		require.NoError(t, err)
		play(agent, 1)
	}) {
		assert.Equal(t, `tick 3: sing and rest, because at tick 1 young succeeded, and sequence has memory
  actor.age = 1
also: hum was halted, because a reload replaced it
also: the tree was reloaded`, ask(t, h, ""))
	}
}

func TestNumbersAreShortenedWithoutMisleading(t *testing.T) {
	for value, want := range map[float64]string{412.68321234: "412.7", 299.9999712: "299.99997", 1.0 / 60: "0.01667", 412.75: "412.75", 123456789: "123456789"} {
		agent := spawn(bt.Is("x", 0), bt.WithValue("x", value))
		h := recorded(t, agent, func() { play(agent, 1) })[0]
		assert.Contains(t, ask(t, h, ""), "bb.x = "+want+"\n  bb.x has had its value since the trace began")
	}
}

func TestUnknownNames(t *testing.T) {
	agent := newCat(400)
	h := recorded(t, agent, func() { play(agent, 3) })[1]
	_, err := h.Tick(9)
	require.ErrorContains(t, err, "it has ticks 1 to 3")
	m, err := h.Tick(1)
	require.NoError(t, err)
	_, err = m.WhyNot("go hme")
	problem, ok := errors.AsType[*bt.Diagnostic](err)
	require.True(t, ok)
	assert.Equal(t, `did you mean "go home"?`, problem.Hint)
	assert.Equal(t, 2, strings.Count(ask(t, h, "go_to"), "tick 3: go_to"))
	assert.Equal(t, ask(t, h, "go home"), ask(t, h, `tree > sequence > selector > go_to "go home"`))
}

func TestManyReasonsKeepTheFirstAndTheNearest(t *testing.T) {
	root := bt.Selector()
	for _, name := range strings.Fields("a b c d e f g h i j k l m") {
		root.Children = append(root.Children, bt.Fail().Named(name))
	}
	root.Children = append(root.Children, runs("rest").Node())
	agent := spawn(root)
	answer := ask(t, recorded(t, agent, func() { play(agent, 1) })[0], "")
	assert.Contains(t, answer, "\"e\" failed\nand for 3 more reasons\nand because fail \"i\" failed")
	assert.True(t, strings.HasSuffix(answer, `fail "m" failed`), answer)
}
