package bt_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/btlua/btlua/bt"
)

// reload moves the agent to a new version of its tree, and returns the number of leaves halted.
func (n *npc) reload(defs ...*bt.Definition) int {
	halted, err := n.crowd.Apply([]*bt.Revision{revise(n.t, n.Tree(), defs...)}, nil)
	require.NoError(n.t, err)
	return halted
}

// movedTo returns a new agent of that tree, restored from this one's save.
func (n *npc) movedTo(defs ...*bt.Definition) *npc {
	equip(n.crowd)
	save, err := n.Save()
	require.NoError(n.t, err)
	next := spawnIn(n.t, equip(bt.NewCrowd()), revise(n.t, nil, defs...).New)
	require.NoError(n.t, next.Restore(save))
	for id, calls := range n.calls {
		next.calls[id] = calls
	}
	return next
}

// bothWays checks that a reload, and a save restored under the new tree, each come to the same.
func bothWays(n *npc, check func(*npc), defs ...*bt.Definition) {
	check(n.movedTo(defs...))
	n.reload(defs...)
	check(n)
}

func TestEdits(t *testing.T) {
	a, b, c, run := entering("a", "S"), entering("b", "S"), entering("c", "S"), entering("r", "R")
	steps := func(children ...bt.Element) *bt.Node { return bt.Sequence(children...).Memory() }
	group := func(child bt.Element) *bt.Node { return bt.Cooldown(9*sec, child).With("group", "g") }
	inOrder := func(weights []float64, children ...bt.Element) *bt.Node {
		return bt.RandomSequence(children...).With("weights", weights)
	}
	for name, e := range map[string]struct {
		old    bt.Element
		before string
		new    bt.Element
		// halts is logged by a reload, and after by the ticks that follow it.
		halts, after string
	}{
		"an action goes on with no second enter": {run, "+r r R", run.With("speed", 2), "", "r R"},
		"a label outlasts its leaf's name":       {run.Node().Named("go"), "+r r R", entering("s", "R").Node().Named("go"), "", "s R"},
		"one that is gone gets its exit":         {run, "+r r R", a, "-r", "+a a S"},
		"so does one that is wrapped":            {steps(run), "+r r R", steps(bt.Inverter(run)), "-r", "+r r R"},

		"a wait takes a longer time from its start": {bt.Wait(3 * sec), "R | R", bt.Wait(4 * sec), "", "R | R | S"},
		"or a shorter one":                          {bt.Wait(60 * sec), "R | R", bt.Wait(2 * sec), "", "S"},
		"so does a timeout":                         {bt.Timeout(9*sec, run), "+r r R | r R", bt.Timeout(3*sec, run), "", "r R | r -r F"},
		"and one that a leaf gains":                 {plain("p", "R"), "p R | p R", plain("p", "R").With("timeout", 3), "", "p R | p F"},
		"and a cooldown":                            {bt.Cooldown(9*sec, a), "+a a S | F", bt.Cooldown(3*sec, a), "", "F | +a a S"},
		"a limiter keeps its count":                 {bt.Limiter(1, a), "+a a S | F", bt.Limiter(2, b), "", "+b b S | F"},
		"so does a repeater": {
			bt.Repeater(a).With("times", 9), "+a a R | +a a R", bt.Repeater(a).With("times", 4), "", "+a a R | +a a S",
		},
		"a group outlasts its members": {group(a), "+a a S", bt.Selector(group(b), c), "", "+c c S"},

		"memory stays when siblings are added": {steps(a, run), "+a a +r r R", steps(b, a, c, run, c), "", "r R"},
		"or removed":                           {steps(a, b, run), "+a a +b b +r r R", steps(run), "", "r R"},
		"or moved":                             {steps(bt.Wait(2*sec), a, b), "R", steps(b, bt.Wait(2*sec), a), "", "R | +a a S"},
		"and starts over if its child is gone": {steps(a, run), "+a a +r r R", steps(a, b), "-r", "+a a +b b S"},
		"gaining memory keeps the place":       {bt.Sequence(a, run), "+a a +r r R", steps(a, run), "", "r R"},
		"a parallel knows who has finished": {
			bt.Parallel(a, run), "+a a +r r R", bt.Parallel(run, b, a), "", "r +b b R | r R",
		},
		"a random sequence gives a new child its turn": {
			inOrder([]float64{1e9, 1e-9}, a, run), "+a a +r r R", inOrder([]float64{1, 1}, b, a), "-r", "+b b S",
		},
		"a host's kind follows its child": {bt.New("rotate", a, b), "+a a S", bt.New("rotate", c, a, b), "", "+b b S"},
		"a body that becomes a service is another node": {
			bt.Service(9*sec, a, run), "+a a +r r R", bt.Service(9*sec, run, a), "-r", "+a a S",
		},

		"an unchanged node is found among its like": {
			steps(a.With("n", 1), run.With("n", 2)), "+a a +r r R", steps(run.With("n", 1), run.With("n", 2)), "", "r R",
		},
		"an edited one is known by its place": {
			steps(bt.Wait(0), a, bt.Wait(9*sec)), "+a a R", steps(bt.Wait(5*sec), a, bt.Wait(2*sec)), "", "R | S",
		},
		"but not among more of its like": {
			steps(run.With("n", 1)), "+r r R", steps(run.With("n", 2), run.With("n", 3)), "-r", "+r r R",
		},
		"nor is one of two twins": {steps(run), "+r r R", steps(run, run), "-r", "+r r R"},
		"unless it has a label": {
			steps(run.Node().Named("x")), "+r r R", steps(run, run.With("n", 2).Named("x")), "", "r R",
		},
	} {
		t.Run(name, func(t *testing.T) {
			n := spawn(t, e.old).expect(e.before)
			n.movedTo(define("tree", e.new)).expect(e.after)
			n.reload(define("tree", e.new))
			assert.Equal(t, e.halts, n.flush())
			n.expect(e.after)
		})
	}
}

func TestForEachKeepsItsListThroughAnEdit(t *testing.T) {
	loop := bt.ForEach("list", "item", say("item"))
	n := spawn(t, bt.Parallel(loop)).set("list", []int{1, 2, 3}).expect("1 R").set("list", nil)
	bothWays(n, func(n *npc) { n.expect("2 R | 3 S") }, define("tree", bt.Parallel(bt.Succeed(), loop)))
}

func TestPrivateKeysFollowTheirSubtree(t *testing.T) {
	inner := define("inner", bt.Sequence(say("mine"), bt.Set("mine", bt.From("gift"))))
	use := func(label string) *bt.Node {
		return bt.Subtree("inner").With("isolated", true).With("values", map[string]string{"gift": label}).Named(label)
	}
	n := spawn(t, bt.Sequence(use("a"), use("b"), use("c")), inner).expect("nil nil nil S")
	bothWays(n, func(n *npc) { n.expect(`"c" nil "a" S`) }, define("tree", bt.Sequence(use("c"), use("d"), use("a"))), inner)
	bothWays(n, func(n *npc) { n.expect(`nil "d" S`) }, define("tree", bt.Sequence(use("b"), use("d"))), inner)
}

func TestASubtreeThatComesAndGoesStartsAfreshInTheSameSlots(t *testing.T) {
	slots := map[bt.Key]bool{}
	leaf := &bt.Leaf{Name: "visit", Bind: func(u *bt.Use) bt.Behavior {
		slots[u.Key("slotted")] = true
		return do(func(r bt.Run) {
			for _, key := range []string{"slotted", "unnamed", "default"} {
				note(r, r.Blackboard().Get(key).String())
				assert.NoError(t, r.Blackboard().Set(key, 2))
			}
		}).Behavior
	}}
	n := spawn(t, bt.Succeed())
	for range 5 {
		n.reload(define("tree", bt.Subtree("inner").With("isolated", true)), define("inner", leaf, "default", 1))
		n.expect("nil nil 1 S | 2 2 2 S").reload(define("tree", bt.Succeed()))
	}
	assert.Len(t, slots, 1)
}

func TestOnlyNewDefaultsAreGained(t *testing.T) {
	n := spawnIn(t, bt.NewCrowd(), revise(t, nil, define("tree", bt.Idle(), "kept", 1, "cleared", 1, "dropped", 1)).New)
	n.set("cleared", nil).set("early", 1).set("unnamed", 1)
	bothWays(n, func(n *npc) {
		for key, want := range map[string]any{"kept": 1.0, "cleared": nil, "dropped": 1.0, "early": 1.0, "unnamed": 1.0, "new": 2.0} {
			assert.Equal(t, want, n.get(key), key)
		}
	}, define("tree", bt.Idle(), "new", 2, "kept", 2, "cleared", 2, "early", 2))
}

func TestTasksAcrossVersions(t *testing.T) {
	version := func(verdict bt.Resumption) *bt.Definition {
		leaf := task("t")
		leaf.Resume = func(bt.Run) bt.Resumption { return verdict }
		return define("tree", bt.Sequence(act("a", "S"), leaf).Memory())
	}
	n := spawn(t, version(bt.Continue).Root).expect("a +t t R")
	assert.Zero(t, n.reload(version(bt.Continue)))
	n.expect("t R")
	assert.Equal(t, 1, n.reload(version(bt.Restart)))
	n.expect("-t +t t R")

	assert.Equal(t, 1, n.reload(version(bt.Abandon)))
	assert.Zero(t, n.reload(version(bt.Restart)), "it has been abandoned already")
	n.expect("-t F | a +t t R")
	n.reload(version(bt.Abandon))
	require.NoError(t, n.Halt())
	n.expect("-t a +t t R")

	unsaved := define("tree", bt.Sequence(act("a", "S"), task("t")).Memory())
	assert.Equal(t, 1, n.reload(unsaved), "code with no Resume does not take over a run from code with one")
	n.expect("-t +t t R")
	n.movedTo(unsaved).expect("+t t R")
	require.NoError(t, n.Restore(n.save()))
	n.expect("-t +t t R")
}

func TestApply(t *testing.T) {
	n := spawn(t, bt.Parallel(badExit("a", "R"), act("b", "R"), act("c", "R"))).expect("a b c R")
	other := spawnIn(t, n.crowd, compile(t, act("a", "R")))
	otherTree := other.Tree()

	revision := revise(t, n.Tree(), define("tree", bt.Parallel(act("c", "R"), act("d", "R"))))
	assert.Equal(t, [3]int{2, 1, 2}, [3]int{revision.Kept, revision.Added, revision.Removed})
	halted, err := n.crowd.Apply([]*bt.Revision{revision}, func() { n.log = append(n.log, "swap") })
	require.ErrorContains(t, err, "exit of a")
	assert.Equal(t, 2, halted)
	n.expect("~a -b swap c d R")
	assert.Same(t, otherTree, other.Tree())
}

func TestADefinitionMayBeEditedAndCompiledAgain(t *testing.T) {
	l, def := bt.NewLibrary(), define("tree", nil)
	for _, root := range []bt.Element{bt.Idle(), bt.Fail(), plain("a", "S")} {
		def.Root = root
		tree, err := l.Compile(def)
		require.NoError(t, err)
		assert.Equal(t, root.Node().Kind, tree.Nodes()[0].Node().Kind)
	}
}

func TestAnAbandonedTaskStillFailsAfterASave(t *testing.T) {
	version := func(verdict bt.Resumption) *bt.Definition {
		leaf := task("t")
		leaf.Resume = func(bt.Run) bt.Resumption { return verdict }
		return define("tree", leaf)
	}
	n := spawn(t, version(bt.Continue).Root).expect("+t t R")
	n.movedTo(version(bt.Abandon)).expect("-t F")
	n.reload(version(bt.Abandon))
	n.movedTo(version(bt.Continue)).expect("F | +t t R")
}
