package trace_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/bt/trace"
)

// answers plays that many more ticks, and checks the answers to Why, under "", and to WhyNot in the last of them.
func answers(t *testing.T, agent *bt.Agent, ticks int, want map[string]string) {
	t.Helper()
	for _, h := range recorded(t, agent, func() { play(agent, ticks) }) {
		for name, answer := range want {
			assert.Equal(t, answer, ask(t, h, name))
		}
	}
}

func TestWhyAMachineIsInItsState(t *testing.T) {
	sentry := func() *bt.Agent {
		return spawn(bt.Machine("patrol",
			bt.State("patrol", runs("walk")), bt.State("chase", bt.Timeout(time.Second, runs("run"))), bt.State("rest", bt.Idle()),
			bt.Transition{From: []string{"patrol"}, To: "chase", When: bt.Inverter(until("calm", 2))},
			bt.Transition{From: []string{"chase"}, To: "rest", After: bt.Failure},
		))
	}
	answers(t, sentry(), 2, map[string]string{
		"": `tick 2: walk (patrol), because at tick 1 machine started in the state "patrol"`,
		"chase": `tick 2: "chase" was not reached, because machine is in the state "patrol"
and because "patrol -> chase" failed at calm, which succeeded, but inverter turned that into failure
  actor.age = 2
it was never reached before in this trace`,
	})
	answers(t, sentry(), 3, map[string]string{
		"": `tick 3: run (chase), because transition "patrol -> chase" was taken
and because calm failed, but inverter turned that into success
  actor.age = 3
also: walk (patrol) was halted, because transition "patrol -> chase" was taken`,
		"chase -> rest": `tick 3: transition "chase -> rest" { after = "failure" } was not reached, ` +
			`because the state "chase" has not ended in failure
it was never reached before in this trace`,
	})
	answers(t, sentry(), 4, map[string]string{"": `tick 4: machine, because "chase" failed at timeout: it ran out of time
and because transition "chase -> rest" { after = "failure" } was taken
also: run (chase) was halted, because timeout failed: it ran out of time`})
	late := sentry()
	answers(t, late, 9, map[string]string{
		"": `tick 9: idle (rest), because at tick 4 transition "chase -> rest" { after = "failure" } was taken`,
	})
	answers(t, late, 1, map[string]string{"": `tick 10: idle (rest), because machine has been in the state "rest" since tick 4`})
}

func TestWhyABranchWasNotLookedAt(t *testing.T) {
	answers(t, spawn(bt.Selector(until("young", 0), runs("walk")).With("every", 3)), 2, map[string]string{
		"": `tick 2: walk, because at tick 1 young failed, and selector was not due to look again
  actor.age = 1`,
	})
	answers(t, spawn(bt.Utility(option("eat", 2), option("nap", 1)).With("every", 3)), 2, map[string]string{
		"": `tick 2: eat, because eat was running, and utility was not due to score its options
  seconds until it looks again = 2`,
	})
}

func TestWhyNamesAnOptionByItsLeafAndItsScore(t *testing.T) {
	attack := func(name string, line int, score float64) *bt.Node {
		n := bt.Option(func(bt.Run) float64 { return score }, bt.Cooldown(time.Second, bt.Sequence(until("near", 9), bt.Wait(0), runs(name))))
		n.Leaf.Pos = bt.Pos{File: "boss.lua", Line: line}
		return n
	}
	answers(t, spawn(bt.Utility(attack("stomp", 12, 3), attack("hurl", 15, 1))), 1, map[string]string{
		"hurl": `tick 1: hurl was not reached, because it was outscored: hurl (boss.lua:15) scored 1, and stomp (boss.lua:12) 3
it was never reached before in this trace`,
	})
}

func TestWhyAJobChanged(t *testing.T) {
	library := bt.NewLibrary()
	for _, job := range []string{"miner", "cook"} {
		require.NoError(t, library.AddTree(&bt.Definition{Name: job, Root: &bt.Node{Kind: "idle"}}))
	}
	job := bt.SubtreeFrom("job")
	root := bt.RestartOn("job", job)
	job.Pos, root.Pos = bt.Pos{}, bt.Pos{}
	tree, err := library.Compile(&bt.Definition{Name: "worker", Root: root})
	require.NoError(t, err)
	agent, err := bt.NewCrowd().Spawn(tree, nil, bt.WithValue("job", "miner"))
	require.NoError(t, err)
	var coverage trace.Coverage
	coverage.Add(agent)
	for _, h := range recorded(t, agent, func() {
		play(agent, 1)
		check(agent.Blackboard().Set("job", "cook"))
		play(agent, 1)
	}) {
		assert.Equal(t, `tick 2: idle (cook), because subtree chose subtree "cook"
  bb.job = "cook"
  bb.job was last written before tick 2 by the host
also: idle (miner) was halted, because the key of restart changed`, ask(t, h, ""))
	}
	assert.Contains(t, coverage.Text(), "worker: 6 of 6 nodes ran")
}
