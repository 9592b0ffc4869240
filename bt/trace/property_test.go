package trace_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/bt/trace"
	"github.com/btlua/btlua/bt/view"
)

func anyNode(t *rapid.T, depth int) *bt.Node {
	coin := bt.Condition("coin", func(r bt.Run) bool { return r.Agent().Random()%3 > 0 })
	act := bt.Action("act", func(r bt.Run) bt.Status {
		draw := r.Agent().Random()
		if draw%40 == 0 {
			panic("slipped")
		}
		check(r.Blackboard().Set(fmt.Sprint("k", draw%3), []any{nil, 1, 2}[draw/3%3]))
		return []bt.Status{bt.Success, bt.Failure, bt.Running, bt.Running}[draw/9%4]
	})
	act.Exit = func(r bt.Run) { check(r.Blackboard().Set("outcome", r.Outcome().String())) }
	if depth == 0 {
		return rapid.SampledFrom([]*bt.Node{coin.Node(), act.Node(), act.With("timeout", 1), act.Node().Uninterruptible(), bt.Wait(time.Second)}).Draw(t, "leaf")
	}
	a, b := anyNode(t, depth-1), anyNode(t, rapid.IntRange(0, depth-1).Draw(t, "depth"))
	score := func(r bt.Run) float64 { return float64(r.Agent().Random() % 3) }
	return rapid.SampledFrom([]*bt.Node{
		bt.Sequence(a, b), bt.Sequence(a, b).Memory(), bt.Selector(a, b), bt.Selector(a, b).Memory(), bt.RandomSelector(a, b),
		bt.RandomSequence(a, b), bt.Parallel(a, b), bt.Race(a, b), bt.Guard(coin, a), bt.Service(2*time.Second, coin, a),
		bt.Utility(bt.Option(score, a), bt.Option(score, b)), bt.Switch("k0", bt.Case(1, a), bt.Case(2, b)), bt.Inverter(a),
		bt.Cooldown(2*time.Second, a), bt.Limiter(2, a), bt.Timeout(time.Second, a), bt.Delay(time.Second, a), bt.Retry(a),
		bt.UntilFailure(a), bt.ForceFailure(a), bt.Selector(a, b).With("every", 2), bt.RestartOn("k1", a), bt.Fresh(a),
		bt.Utility(bt.Option(score, a), bt.Option(score, b)).With("every", 2),
		bt.Machine("a", bt.State("a", a), bt.State("b", b), bt.Transition{To: "a", After: bt.Failure}, bt.Transition{To: "b", When: coin}),
	}).Draw(t, "kind")
}

// TestATraceAgreesWithItsAgent checks, on any tree, what runs, the blackboard, and that every question has an answer.
func TestATraceAgreesWithItsAgent(t *testing.T) {
	trees := rapid.Custom(func(t *rapid.T) *bt.Node { return anyNode(t, 4) })
	for seed := range 150 {
		agent, ring := spawn(trees.Example(seed), bt.WithSeed(uint64(seed))), trace.NewRing(4)
		ring.Add(agent)
		for tick := range 12 {
			if tick == 6 {
				require.NoError(t, agent.Interrupt("", nil))
			}
			play(agent, 1)
			m, err := ring.Trace().Agents[0].Tick(0)
			require.NoError(t, err)
			want, got := map[string]string{}, map[string]string{}
			for key, value := range agent.Blackboard().Everything() {
				want[key] = value.String()
			}
			entries, err := m.Blackboard()
			require.NoError(t, err)
			for _, e := range entries {
				got[e.Key] = e.Value
			}
			require.Equal(t, want, got, "seed %d", seed)
			why, err := m.Why()
			require.NoError(t, err)
			for node, u := range agent.Tree().Nodes() {
				status := m.StatusOf(node)
				require.Equal(t, slices.Contains(agent.Running(), u), status == view.Running && len(u.Children()) == 0, u.Path())
				answer, err := m.Explain(node)
				require.NoError(t, err)
				require.NotContains(t, why+answer, "%!")
				if status == "" || status == view.Halted {
					require.Contains(t, answer, ", because ")
				}
			}
		}
	}
}
