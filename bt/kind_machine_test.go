package bt_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/btlua/btlua/bt"
)

func from(states ...string) []string { return states }

func sentry(more ...bt.Element) *bt.Node {
	return bt.Machine("patrol", append(more,
		bt.State("patrol", entering("patrol", "R")), bt.State("chase", entering("chase", "RF")), bt.State("stunned", entering("reel", "RS")),
		bt.Transition{To: "stunned", Event: "stun"},
		bt.Transition{From: from("patrol"), To: "chase", When: cond("sees", "FSF")},
		bt.Transition{From: from("chase"), To: "patrol", After: bt.Failure},
	)...).With("key", "state")
}

func (n *npc) emit(event string, payload any) *npc {
	require.NoError(n.t, n.Emit(event, payload))
	return n
}

func (n *npc) states() (names []string) {
	for _, state := range n.States() {
		names = append(names, state.Name())
	}
	return names
}

func TestAMachineMovesOnConditionsResultsAndEvents(t *testing.T) {
	n := spawn(t, sentry()).expect("sees +patrol patrol R | sees -patrol +chase chase R")
	assert.Equal(t, "chase", n.get("state"))
	n.expect("chase R")
	assert.Equal(t, "patrol", n.get("state"))
	n.expect("sees +patrol patrol R").emit("stun", nil).expect("-patrol +reel reel R").emit("stun", nil).expect("reel S")
	assert.Empty(t, n.States())
	n.expect("sees +patrol patrol R")
}

func TestMachines(t *testing.T) {
	a, b := bt.State("a", entering("a", "R")), bt.State("b", entering("b", "R"))
	ends := func(script string) *bt.Node { return bt.State("a", plain("a", script)) }
	runs{
		"a transition may be taken as it starts": {bt.Machine("a", a, b, bt.Transition{To: "b"}), "+b b R | b R"},
		"one transition a tick": {
			bt.Machine("a", a, b, bt.Transition{To: "b"}, bt.Transition{To: "a"}), "+b b R | -b +a a R | -a +b b R",
		},
		"a state may lead to itself": {
			bt.Machine("a", a, bt.Transition{From: from("a"), To: "a", When: cond("c", "FSF")}), "c +a a R | c -a +a a R | c a R",
		},
		"after has conditions too": {
			bt.Machine("a", ends("S"), b, bt.Transition{To: "b", After: bt.Success, When: cond("c", "FS")}), "a c S | a c R | +b b R",
		},
		"after another result": {bt.Machine("a", ends("F"), b, bt.Transition{To: "b", After: bt.Success}), "a F"},
		"the first that holds, whether or not it names the state": {
			bt.Machine("a", a, b, bt.Transition{From: from("a"), To: "b", When: cond("x", "F")}, bt.Transition{To: "b", When: cond("y", "F")},
				bt.Transition{From: from("a", "a"), To: "b", When: cond("z", "F")}), "x y z +a a R",
		},
		"from several": {
			bt.Machine("a", a, b, bt.Transition{From: from("a", "b"), To: "b", When: cond("c", "SSF")}), "c +b b R | c -b +b b R",
		},
		"an uninterruptible state ends first": {
			bt.Machine("a", bt.State("a", bt.Sequence(firm("f", "RRS"), act("g", "R")).Memory()), b, bt.Transition{To: "b", When: cond("c", "FS")}),
			"c f R | f R | f g R | c -g +b b R",
		},
		"a halt sends it back to the start": {
			bt.Guard(cond("g", "SFS"), bt.Machine("a", a, b, bt.Transition{To: "b", When: cond("c", "SF")})), "g c +b b R | g -b F | g c +a a R",
		},
		"a condition may not run": {bt.Machine("a", a, b, bt.Transition{To: "b", When: act("c", "R")}), "c -c E"},
	}.check(t)
}

func TestMachinesNest(t *testing.T) {
	n := spawn(t, bt.Machine("alive", bt.State("alive", sentry()), bt.State("dead", bt.Idle()), bt.Transition{To: "dead", Event: "die"}))
	n.expect("sees +patrol patrol R")
	assert.Equal(t, []string{"alive", "patrol"}, n.states())
	n.emit("die", nil).expect("-patrol R")
	assert.Equal(t, []string{"dead"}, n.states())
}

func TestAMachineKeepsItsStateAcrossVersions(t *testing.T) {
	n := spawn(t, sentry()).emit("stun", nil).expect("+reel reel R")
	bothWays(n, func(n *npc) {
		assert.Equal(t, []string{"stunned"}, n.states())
	}, define("tree", sentry(bt.State("new", bt.Idle()))))

	assert.Equal(t, 1, n.reload(define("tree", bt.Machine("other", bt.State("other", act("o", "R"))).With("key", "state"))))
	n.expect("-reel o R")
	assert.Equal(t, "other", n.get("state"))
}

func TestAMachineThatMakesNoSenseDoesNotLoad(t *testing.T) {
	a := bt.State("patrol", bt.Idle())
	for want, root := range map[string]bt.Element{
		"no state \"patrl\"\n  hint: did you mean \"patrol\"": bt.Machine("patrl", a),
		`no state "x"`:                      bt.Machine("patrol", a, bt.Transition{To: "x"}),
		`no state "y"`:                      bt.Machine("patrol", a, bt.Transition{From: from("patrol", "y"), To: "patrol"}),
		`no state 3`:                        bt.Machine("patrol", a, bt.Transition{To: "patrol"}.Node().With("from", 3)),
		"more than 100 states":              bt.Machine("patrol", a, bt.Transition{From: slices.Repeat(from("patrol"), 101), To: "patrol"}),
		"two states":                        bt.Machine("patrol", a, a),
		"neither a named state":             bt.Machine("patrol", a, bt.Idle()),
		`must be "success" or "failure"`:    bt.Machine("patrol", a, bt.Transition{To: "patrol", After: bt.Running}),
		"first child of transition may not": bt.Machine("patrol", a, bt.Transition{To: "patrol", When: bt.Wait(sec)}),
		"only be a child of machine":        bt.Sequence(a),
	} {
		_, err := bt.Compile(root)
		assert.ErrorContains(t, err, want)
	}
}
