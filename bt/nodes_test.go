package bt_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/btlua/btlua/bt"
)

func TestComposites(t *testing.T) {
	runs{
		"a sequence checks again every tick": {
			bt.Sequence(cond("c", "SSF"), act("a", "R")), "c a R | c a R | c -a F",
		},
		"a sequence with memory does not": {
			bt.Sequence(cond("c", "SF"), plain("a", "RRS")).Memory(), "c a R | a R | a S | c F",
		},
		"a selector with memory goes on, not back": {
			bt.Selector(cond("c", "FS"), act("a", "RF"), act("b", "RF")).Memory(), "c a R | a b R | b F | c S",
		},
		"a halt reaches through nested composites": {
			bt.Selector(cond("c", "FS"), bt.Sequence(bt.Parallel(act("a", "R"), bt.Inverter(act("b", "R"))))),
			"c a b R | c -a -b S",
		},
		"parallel stops at its successes": {
			bt.Parallel(act("a", "R"), act("b", "RS"), act("c", "R")).With("successes", 1), "a b c R | a b -a -c S",
		},
		"parallel does not start what it no longer needs": {
			bt.Parallel(act("a", "S"), entering("b", "R")).With("successes", 1), "a S | a S",
		},
		"parallel bears failures below its count": {
			bt.Parallel(act("a", "F"), act("b", "RS")).With("successes", 1).With("failures", 2), "a b R | b S | a b S",
		},
		"a halted parallel forgets who finished": {
			bt.Guard(cond("c", "SFS"), bt.Parallel(act("a", "S"), act("b", "R"))), "c a b R | c -b F | c a b R",
		},
		"a race halts those before the winner": {
			bt.Race(act("a", "R"), act("b", "RS"), act("c", "R")), "a b c R | a b -a -c S",
		},
		"a weight of 0 leaves a child out": {
			bt.RandomSelector(act("a", "S"), act("b", "RF")).With("weights", []int{0, 1}), "b R | b F | b F",
		},
		"a random sequence has memory": {
			bt.RandomSequence(act("b", "RRS"), act("a", "S")).With("weights", []float64{1e-9, 1e9}), "a b R | b R | b S | a b S",
		},
		"a halted random sequence starts over": {
			bt.Guard(cond("c", "SFS"), bt.RandomSequence(act("a", "S"), act("b", "R")).With("weights", []float64{1e9, 1e-9})),
			"c a b R | c -b F | c a b R",
		},
		"the constants": {
			bt.Sequence(bt.Succeed(), bt.Inverter(bt.Fail()), plain("a", "S"), bt.Idle()), "a R | a R",
		},
	}.check(t)
}

func TestDecorators(t *testing.T) {
	runs{
		"a guard's condition may be a subtree": {
			bt.Guard(bt.Selector(cond("c", "SF"), cond("d", "SF")), act("a", "R")), "c a R | c d a R | c d -a F",
		},
		"a halted run spends a limiter": {
			bt.Guard(cond("c", "SFS"), bt.Limiter(1, act("a", "R"))), "c a R | c -a F | c F",
		},
		"unless only successes count": {
			bt.Guard(cond("c", "SFS"), bt.Limiter(1, act("a", "R")).With("only_success", true)), "c a R | c -a F | c a R",
		},
		"limiters of one group share their count": {
			bt.Sequence(bt.Limiter(3, act("a", "S")).With("group", "g"), bt.Limiter(3, act("b", "S")).With("group", "g")),
			"a b S | a F | F",
		},
		"a group is of one kind": {
			bt.Sequence(bt.Limiter(1, act("a", "S")).With("group", "g"), bt.Cooldown(9*sec, act("b", "S")).With("group", "g")),
			"a b S | F",
		},
		"a cooldown counts from the end of the run": {bt.Cooldown(2*sec, act("a", "RRS")), "a R | a R | a S | F | a S"},
		"a late failure starts a cooldown":          {bt.Cooldown(2*sec, act("a", "RF")), "a R | a F | F | a F | a F"},
		"so does a halt": {
			bt.Guard(cond("c", "SFS"), bt.Cooldown(2*sec, act("a", "R"))), "c a R | c -a F | c F | c a R",
		},
		"neither does with only_success": {
			bt.Guard(cond("c", "SFS"), bt.Cooldown(9*sec, act("a", "RRFS")).With("only_success", true)),
			"c a R | c -a F | c a R | c a F | c a S | c F",
		},
		"a cooldown does not cut short a run of its group": {
			bt.Parallel(bt.Cooldown(9*sec, act("a", "RRS")).With("group", "g"), bt.Cooldown(9*sec, act("b", "S")).With("group", "g")),
			"a b R | a R | a S | F",
		},
		"a timeout of 0 gives one tick": {bt.Timeout(0, act("a", "RS")), "a -a F | a S"},
		"a halted timeout starts over": {
			bt.Guard(cond("c", "SFS"), bt.Timeout(2*sec, act("a", "R"))), "c a R | c -a F | c a R | c a R | c a -a F",
		},
		"a leaf's timeout is a timeout node": {entering("a", "R").With("timeout", 2), "+a a R | a R | a -a F | +a a R"},
		"a delay of 0 does not wait":         {bt.Delay(0, act("a", "F")), "a F"},
		"a halted delay waits again": {
			bt.Guard(cond("c", "SSFS"), bt.Delay(sec, act("a", "R"))), "c R | c a R | c -a F | c R | c a R",
		},
		"a repeater fails with its child":       {bt.Repeater(act("a", "SRSF")), "a R | a R | a R | a F"},
		"a repeater counts afresh":              {bt.Repeater(act("a", "SFS")).With("times", 2), "a R | a F | a R | a S"},
		"a retry fails at its last failure":     {bt.Retry(act("a", "FRF")).With("times", 2), "a R | a R | a F"},
		"until_failure lets its child run":      {bt.UntilFailure(act("a", "RSRF")), "a R | a R | a R | a S"},
		"a wait of 0 ends in the tick it began": {bt.Wait(0), "S"},
		"a wait starts again":                   {bt.Wait(2 * sec), "R | R | S | R"},
		"a service's timer outlasts a halt": {
			bt.Guard(cond("c", "SFS"), bt.Service(3*sec, act("scan", "S"), act("a", "R"))),
			"c scan a R | c -a F | c a R | c scan a R",
		},
	}.check(t)
}

func TestUninterruptible(t *testing.T) {
	runs{
		"in a sequence": {bt.Sequence(cond("c", "SF"), firm("a", "RRS"), act("b", "R")), "c a R | a R | a b R | c -b F"},
		"in a selector": {bt.Selector(cond("c", "FS"), firm("a", "RF"), act("b", "R")), "c a R | a b R | c -b S"},
		"in a guard":    {bt.Guard(cond("c", "SF"), firm("a", "RS")), "c a R | a S | c F"},
		"a plain leaf":  {bt.Selector(cond("c", "FS"), plain("a", "RS").Node().Uninterruptible()), "c a R | a S | c S"},
		"through decorators and a parallel": {
			bt.Selector(cond("c", "FS"), bt.Inverter(bt.Parallel(act("b", "R"), firm("a", "RS")))), "c b a R | b a R | c -b S",
		},
		"not before it runs": {
			bt.Selector(cond("c", "FS"), bt.Sequence(act("b", "R"), firm("a", "R"))), "c b R | c -b S",
		},
		"a repeater lets go between runs": {bt.Guard(cond("c", "SF"), bt.Repeater(firm("a", "RS"))), "c a R | a R | c F"},
		"its own children still react":    {bt.Guard(cond("c", "SF"), act("a", "R")).Uninterruptible(), "c a R | c -a F"},
		"a service goes on":               {bt.Service(sec, act("scan", "S"), firm("a", "R")), "scan a R | scan a R"},
		"a timeout ends it":               {bt.Timeout(sec, firm("a", "R")), "a R | a -a F"},
		"a parallel's decision ends it":   {bt.Parallel(firm("a", "R"), act("b", "RF")), "a b R | a b -a F"},
		"a race ends it":                  {bt.Race(firm("a", "R"), act("b", "RS")), "a b R | a b -a S"},
		"an error ends it":                {bt.Race(firm("a", "R"), act("b", "RE")), "a b R | a b !b -a E"},
	}.check(t)

	t.Run("in a switch", func(t *testing.T) {
		n := spawn(t, bt.Switch("mode", bt.Case("x", firm("a", "RRS")), bt.Default(act("b", "R"))))
		n.set("mode", "x").expect("a R").set("mode", "y").expect("a R | a S | b R")
	})
	t.Run("in a utility", func(t *testing.T) {
		n := spawn(t, bt.Utility(scored("x", firm("a", "RRF")), scored("y", act("b", "R"))))
		n.set("x", 1).expect("a R").set("y", 2).expect("a R").set("x", 3).expect("a b R | -b a b R | a b R")
	})
	t.Run("a use overrides its leaf", func(t *testing.T) {
		leaf := act("a", "R")
		leaf.Uninterruptible = true
		spawn(t, bt.Guard(cond("c", "SF"), leaf)).expect("c a R | a R")
		spawn(t, bt.Guard(cond("c", "SF"), leaf.With("interruptible", true))).expect("c a R | c -a F")
	})
}

func TestCommitting(t *testing.T) {
	bareTask := plain("t", "R")
	bareTask.Role = bt.TaskRole
	hookedCondition := entering("c", "F")
	hookedCondition.Role = bt.ConditionRole
	late := func(e bt.Element) *bt.Node { return bt.Sequence(cond("c", "FS"), e) }
	runs{
		"a plain action does not commit": {bt.Selector(late(plain("p", "R")), act("w", "R")), "c w R | c p -w R"},
		"a task does":                    {bt.Selector(late(bareTask), act("w", "R")), "c w R | c -w t R"},
		"a condition with hooks does not": {
			bt.Selector(bt.Sequence(cond("d", "FS"), hookedCondition), act("w", "R")), "d w R | d +c c w R",
		},
		"in every selector above": {
			bt.Selector(bt.Timeout(9*sec, bt.Selector(bt.Fail(), late(entering("a", "R")))), act("w", "R")), "c w R | c -w +a a R",
		},
		"a rival starts again if the newcomer fails, but only once": {
			bt.Selector(late(entering("a", "F")), entering("w", "R")), "c +w w R | c -w +a a +w w R | c +a a w R",
		},
		"a gap ends the polling": {
			bt.Selector(bt.Sequence(cond("c", "SFS"), entering("a", "F")), act("w", "R")), "c +a a w R | c w R | c -w +a a w R",
		},
		"a polled leaf that runs displaces once it has won": {
			bt.Selector(entering("a", "FR"), act("w", "R")), "+a a w R | +a a -w R",
		},
		"a rival with no exit is halted only by a winner": {
			bt.Selector(bt.Sequence(cond("c", "FSFSF"), entering("eat", "F")), bt.Sequence(plain("a", "S"), bt.Wait(3*sec)).Memory()),
			"c a R | c +eat eat R | c R | c +eat eat S",
		},
		"a rival that has come back is spared while it runs, and no longer": {
			bt.Selector(bt.Sequence(cond("c", "FSFSFFS"), entering("e", "F")), entering("w", "RRRRSR")),
			"c +w w R | c -w +e e +w w R | c w R | c +e e w R | c w S | c +w w R | c -w +e e +w w R",
		},
		"one that is spared still gives way to a winner": {
			bt.Selector(bt.Sequence(cond("c", "FSFS"), entering("e", "FR")), act("w", "R")),
			"c w R | c -w +e e w R | c w R | c +e e -w R",
		},
		"a service displaces nothing": {
			bt.Selector(bt.Service(2*sec, entering("s", "S"), cond("c", "F")), act("w", "R")), "+s s c w R | c w R | +s s c w R",
		},
		"nor does a guard's condition": {
			bt.Selector(bt.Guard(late(entering("g", "F")), bt.Idle()), act("w", "R")), "c w R | c +g g w R",
		},
		"a parallel's other children are no rivals": {
			bt.Parallel(act("w", "R"), bt.Delay(sec, entering("a", "R"))), "w R | w +a a R",
		},
	}.check(t)
}

func TestUtility(t *testing.T) {
	tree := bt.Utility(scored("x", entering("a", "R")), scored("y", plain("b", "FFR")), scored("z", act("c", "R")))
	n := spawn(t, tree).expect("F")
	n.set("x", 1).set("z", 1).expect("+a a R")
	n.set("y", 2).expect("b a R | b a R | b -a R")
	n.set("y", -1).set("x", 0).expect("c R")
	n.set("x", 5).expect("-c +a a R")
	n.set("x", 0).set("z", 0).expect("-a F")

	t.Run("a margin revives no score of 0, and is read at the start", func(t *testing.T) {
		n := spawn(t, bt.Utility(scored("x", act("a", "R")), scored("y", act("b", "R"))).With("margin", bt.From("m")))
		n.set("m", 5).set("x", 1).expect("a R").set("m", 0).set("y", 2).expect("a R").set("x", 0).expect("-a b R")
	})
	t.Run("one inside another", func(t *testing.T) {
		inner := bt.Utility(scored("y", act("a", "F")), scored("x", act("b", "F")))
		spawn(t, bt.Utility(scored("y", act("c", "S")), scored("x", inner))).set("x", 2).set("y", 1).expect("b a c S | b a c S")
	})
}

func TestSwitch(t *testing.T) {
	n := spawn(t, bt.Switch("k", bt.Case(1, act("one", "R")), bt.Case(false, act("no", "S")), bt.Case("1", act("text", "S"))))
	n.expect("F").set("k", 1).expect("one R").set("k", 2).expect("-one F")
	n.set("k", false).expect("no S").set("k", "1").expect("text S")
}

func TestRandomOrders(t *testing.T) {
	const draws = 6000
	tree := bt.RandomSequence(plain("a", "S"), plain("b", "S"), plain("c", "S")).With("weights", []int{3, 2, 1})
	log := spawn(t, tree).play(draws)
	for order, chance := range map[string]float64{
		"a b c": 1. / 3, "a c b": 1. / 6, "b a c": 1. / 4, "b c a": 1. / 12, "c a b": 1. / 10, "c b a": 1. / 15,
	} {
		assert.InDelta(t, chance, float64(strings.Count(log, order))/draws, 0.02, order)
	}

	seeded := func(seed uint64) string {
		return spawnIn(t, bt.NewCrowd(), compile(t, tree), bt.WithSeed(seed)).play(20)
	}
	first := seeded(1)
	assert.Equal(t, first, seeded(1))
	assert.NotEqual(t, first, seeded(2))
}

func TestForEach(t *testing.T) {
	n := spawn(t, bt.ForEach("list", "item", bt.Sequence(say("item"), act("a", "SRSFS"))))
	list := []int{1, 2, 3, 4}
	n.set("list", list).expect("1 a R")
	list[1] = 9
	n.expect("2 a R | 2 a R | 3 a F | 1 a R | 9 a R")
	require.NoError(t, n.Halt())
	n.set("list", []int{}).expect("S").set("list", 7)
	assert.Equal(t, "for_each needs a table in bb.list, but that is 7", n.problem().Message)
}

func TestIsAndSet(t *testing.T) {
	n := spawn(t, bt.Is("k", nil)).expect("F")
	n.set("k", false).expect("F").set("k", 0).expect("S").set("k", "").expect("S")
	spawn(t, bt.Is("k", false)).expect("F").set("k", false).expect("S")
	spawn(t, bt.Is("k", bt.From("j"))).set("k", "x").expect("F").set("j", "x").expect("S")
	spawn(t, bt.Sequence(bt.Set("k", bt.From("j")), say("k"), bt.Set("k", nil), say("k"))).set("j", 3).expect("3 nil S")

	spoil := do(func(r bt.Run) { r.Blackboard().Get("k").Object().([]int)[0]++ })
	spawn(t, bt.Sequence(bt.Set("k", []int{1}), spoil, say("k"))).expect("{2} S | {2} S")
}

func TestOptionsFromTheBlackboard(t *testing.T) {
	from := bt.From("n")
	for name, c := range map[string]struct {
		root *bt.Node
		// The key is 2 for the first tick, and 1 from then on.
		first, rest string
	}{
		"timeout":  {bt.Timeout(0, act("a", "R")).With("seconds", from), "a R", "a R | a -a F | a R | a -a F"},
		"leaf":     {act("a", "R").With("timeout", from), "a R", "a R | a -a F | a R | a -a F"},
		"delay":    {bt.Delay(0, act("a", "S")).With("seconds", from), "R", "R | a S | R | a S"},
		"repeater": {bt.Repeater(act("a", "S")).With("times", from), "a R", "a S | a S"},
		"retry":    {bt.Retry(act("a", "F")).With("times", from), "a R", "a F | a F"},
		"limiter":  {bt.Limiter(9, act("a", "S")).With("times", from), "a S", "F"},
		"cooldown": {bt.Cooldown(9*sec, act("a", "S")).With("seconds", from), "a S", "a S"},
		"service":  {bt.Service(0, act("s", "S"), act("a", "R")).With("every", from), "s a R", "a R | s a R"},
		"parallel": {bt.Parallel(act("a", "S"), act("b", "RRS")).With("successes", from), "a b R", "b R | b S | a S"},
	} {
		t.Run(name, func(t *testing.T) {
			spawn(t, c.root).set("n", 2).expect(c.first).set("n", 1).expect(c.rest)
			for _, bad := range []any{nil, "2", -1} {
				n := spawn(t, c.root).set("n", bad)
				assert.Contains(t, n.problem().Message, " in bb.n, but that is "+bt.ValueOf(bad).String())
				assert.Empty(t, n.flush(), "nothing started, so nothing exits")
			}
		})
	}
	t.Run("a count of 0", func(t *testing.T) {
		spawn(t, bt.Repeater(act("a", "S")).With("times", from)).set("n", 0).expect("S")
		spawn(t, bt.Retry(act("a", "S")).With("times", from)).set("n", 0).expect("F")
	})
	t.Run("weights", func(t *testing.T) {
		n := spawn(t, bt.RandomSelector(act("a", "S"), act("b", "S")).With("weights", []any{bt.From("a"), bt.From("b")}))
		n.set("a", 0).set("b", 1).expect("b S").set("b", 0).expect("F").set("b", -1).expect("E")
	})
}

func TestSubtrees(t *testing.T) {
	bump := do(func(r bt.Run) {
		count, _ := bt.Get[int](r.Blackboard(), "n")
		npcOf(r).log = append(npcOf(r).log, bt.ValueOf(count+1).String())
		_ = r.Blackboard().Set("n", count+1)
	})
	counter := define("counter", bump, "n", 10)
	use := bt.Subtree("counter")
	for name, c := range map[string]struct {
		root  *bt.Node
		want  string
		outer any
	}{
		"keys are the parent's":   {bt.Sequence(use, use), "11 12 S | 13 14 S", 14.0},
		"isolated keys last":      {bt.Sequence(use.With("isolated", true), use.With("isolated", true)), "11 11 S | 12 12 S", nil},
		"values are set at start": {bt.Sequence(use.With("values", map[string]int{"n": 1}), use), "2 11 S | 2 12 S", 12.0},
		"values read the parent": {
			bt.Sequence(use, use.With("values", map[string]any{"n": bt.From("n")})), "11 12 S | 12 13 S", 12.0,
		},
		"an alias passes isolation": {
			bt.Sequence(use.With("isolated", true).With("keys", map[string]string{"n": "m"}), say("m")), "11 11 S", nil,
		},
	} {
		t.Run(name, func(t *testing.T) {
			assert.Equal(t, c.outer, spawn(t, c.root, counter).expect(c.want).get("n"))
		})
	}
	t.Run("starting values beat the tree's defaults, which beat a subtree's", func(t *testing.T) {
		tree := revise(t, nil, define("tree", use, "n", 20), counter).New
		spawnIn(t, bt.NewCrowd(), tree).expect("21 S")
		spawnIn(t, bt.NewCrowd(), tree, bt.WithValue("n", 30)).expect("31 S")
	})
	t.Run("a subtree shares the keys of an isolated parent", func(t *testing.T) {
		n := spawn(t, bt.Subtree("middle").With("isolated", true), define("middle", bt.Sequence(use, say("n"))), counter)
		n.set("n", 0).expect("11 11 S")
		all := map[string]any{}
		for key, v := range n.Blackboard().Everything() {
			all[key] = v.Interface()
		}
		assert.Equal(t, map[string]any{"n": 0.0, "middle/n": 11.0}, all)
	})
	t.Run("a leaf lists the keys that it can see", func(t *testing.T) {
		list := do(func(r bt.Run) {
			for key, v := range r.Blackboard().All() {
				note(r, key+"="+v.String())
			}
		})
		root := bt.Subtree("list").With("isolated", true).With("keys", map[string]string{"b": "outer"}).With("values", map[string]int{"a": 1})
		spawn(t, root, define("list", list)).set("outer", 2).set("hidden", 3).expect("a=1 b=2 S")
	})
}

func TestActionHooks(t *testing.T) {
	hook := func(who string) bt.ActionHook {
		return func(r bt.Run, name string, details bt.Value) { note(r, who+":"+name+":"+details.String()) }
	}
	walk := entering("walk", "RSS")
	walk.Details = bt.Number(1)
	inner := define("inner", act("aim", "S").With("details", 2))
	inner.OnAction = hook("inner")
	outer := define("outer", bt.Sequence(bt.Subtree("bare"), bt.Subtree("inner")).Memory())
	outer.OnAction = hook("outer")
	l := library(t, inner, define("bare", walk))
	l.OnAction = hook("host")
	tree, err := l.Compile(outer)
	require.NoError(t, err)
	spawnIn(t, bt.NewCrowd(), tree).expect("outer:walk:1 host:walk:1 +walk walk R | walk inner:aim:2 host:aim:2 aim S | " +
		"outer:walk:1 host:walk:1 +walk walk aim S | +walk walk aim S")
}
