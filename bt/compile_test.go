package bt_test

import (
	"math"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/btlua/btlua/bt"
)

func refusal(t *testing.T, root bt.Element, subtrees ...*bt.Definition) bt.Diagnostics {
	t.Helper()
	_, err := library(t, subtrees...).Compile(define("tree", root))
	require.Error(t, err)
	return bt.DiagnosticsOf(err)
}

func TestValidatorMessages(t *testing.T) {
	ok, inner := bt.Succeed(), bt.Subtree("inner")
	for _, c := range []struct {
		root          bt.Element
		message, hint string
	}{
		{nil, `the tree "tree" has no root node`, ""},
		{bt.New("sequense", ok), `there is no kind of node named "sequense"`, `did you mean "sequence"?`},
		{bt.Sequence(), "sequence takes at least 1 child, but has 0", ""},
		{bt.Sequence(ok, nil), "child 2 of sequence is nil", "misspelt"},
		{bt.Sequence((*bt.Leaf)(nil)), "child 1 of sequence is nil", "misspelt"},
		{bt.New("inverter", ok, ok), "inverter takes exactly 1 child, but has 2", "put several steps in a sequence"},
		{bt.New("idle", ok), "idle takes no children, but has 1", "by name"},
		{bt.Sequence(ok).With("memroy", true), `sequence has no option "memroy"`, `did you mean "memory"?`},
		{bt.New("wait").With("second", 1), `wait has no option "second"`, `did you mean "seconds"?`},
		{bt.New("wait"), `wait needs the option "seconds"`, "a number of seconds"},
		{bt.Wait(-sec), `option "seconds" of wait must be a number of seconds, 0 or more, not -1`, ""},
		{bt.Wait(0).With("seconds", math.NaN()), "0 or more, not NaN", ""},
		{bt.Wait(0).With("seconds", "1"), `0 or more, not "1"`, ""},
		{bt.Limiter(0, ok), `option "times" of limiter must be a whole number, 1 or more, not 0`, ""},
		{bt.Retry(ok).With("times", 1.5), "1 or more, not 1.5", ""},
		{bt.Sequence(ok).With("memory", bt.From("k")), `must be true or false, not from "k"`, ""},
		{bt.Is("", 1), "must be the name of a blackboard key", ""},
		{bt.Parallel(ok).With("successes", 2), "parallel can never have 2 successes with 1 child", ""},
		{bt.RandomSelector(ok).With("weights", []int{1, 2}), "has 1 child, but 2 weights", "one weight for each child"},
		{bt.RandomSelector(ok).With("weights", []int{0}), "are all 0", ""},
		{bt.RandomSelector(ok).With("weights", []int{-1}), "weight 1 of random_selector must be a number, 0 or more", ""},
		{bt.Utility(ok), "child 1 of utility is not an option", "bt.option"},
		{bt.Utility(bt.Option(nil, ok)), "option needs a score function", "score ="},
		{bt.Utility(scored("k", ok)).With("margin", -1), "must be 0 or more, not -1", ""},
		{bt.Sequence(scored("k", ok)), "option may only be a child of utility, not of sequence", ""},
		{bt.Option(func(bt.Run) float64 { return 1 }, ok), "option may only be a child of utility", ""},
		{bt.Switch("k", bt.Default(ok), bt.Case(1, ok)), "neither a case nor a final default", "cases ="},
		{bt.Guard(bt.Wait(sec), ok), "the first child of guard may not run, but it is wait", "at once"},
		{bt.Subtree("iner"), `there is no tree named "iner"`, `did you mean "inner"?`},
		{inner.With("keys", map[string]int{"a": 1}), `the entry ["a"] = 1 does not belong in a subtree's keys`, "keys ="},
		{inner.With("keys", tableOf("a", "b")).With("values", tableOf("a", 1)), `"a" is in both`, ""},
		{bt.Ref("walk"), `there is no leaf named "walk"`, "define it"},
		{&bt.Leaf{Name: "empty"}, "the leaf empty has no Tick", ""},
		{plain("a", "S").With("timeout", -1), `parameter "timeout" of a must be a number of seconds`, ""},
		{goTo(), `go_to needs the parameter "speed"`, "a number"},
		{goTo().With("sped", 1), `go_to has no parameter "sped"`, `did you mean "speed"?`},
		{goTo().With("speed", 1.5), `parameter "speed" of go_to: want a whole number that fits int, got 1.5`, ""},
	} {
		problems := refusal(t, c.root, define("inner", ok))
		require.Len(t, problems, 1, c.message)
		assert.Contains(t, problems[0].Message, c.message)
		assert.Contains(t, problems[0].Hint, c.hint)
		assert.NotEmpty(t, problems[0].Code)
		assert.True(t, c.root == nil || problems[0].File == "compile_test.go", "%s is at %v", c.message, problems[0].Pos)
	}
}

func TestAllProblemsAreReportedOnceAndInOrder(t *testing.T) {
	_, _, line, _ := runtime.Caller(0)
	early := bt.Wait(-sec)
	late := bt.Selector()
	problems := refusal(t, bt.Sequence(late, early, late))
	require.Len(t, problems, 2)
	assert.Equal(t, []int{line + 1, line + 2}, []int{problems[0].Line, problems[1].Line})

	l := library(t, define("twin", early))
	require.ErrorContains(t, l.AddTree(define("twin", late)), `there is already a tree named "twin"`)
}

func TestNoDefinition(t *testing.T) {
	_, err := bt.NewLibrary().Compile(nil)
	require.EqualError(t, err, "there is no definition to compile")
}

func TestCycles(t *testing.T) {
	problems := refusal(t, bt.Sequence(bt.Subtree("b"), bt.Subtree("a")), define("a", bt.Subtree("b")), define("b", bt.Subtree("a")))
	require.Len(t, problems, 1)
	assert.Equal(t, "subtrees form a cycle: a -> b -> a", problems[0].Message)

	self := bt.Sequence(bt.Succeed())
	self.Children = append(self.Children, bt.Inverter(self))
	assert.Equal(t, "this node contains itself", refusal(t, self)[0].Message)
}

func TestLimits(t *testing.T) {
	grow := func(times int, around func(*bt.Node) *bt.Node) *bt.Node {
		n := bt.Succeed()
		for range times {
			n = around(n)
		}
		return n
	}
	deep := func(depth int) *bt.Node {
		return grow(depth-1, func(n *bt.Node) *bt.Node { return &bt.Node{Kind: "force_success", Children: []*bt.Node{n}} })
	}
	wide := func(nodes int) *bt.Node { return bt.Sequence(slices.Repeat([]bt.Element{bt.Succeed()}, nodes-1)...) }
	doubled := func(n *bt.Node) *bt.Node { return bt.Sequence(n, n) }

	spawn(t, deep(bt.MaxDepth)).expect("S")
	spawn(t, wide(bt.MaxNodes)).expect("S")
	for _, root := range []*bt.Node{deep(bt.MaxDepth + 1), deep(100_000), grow(1000, doubled)} {
		assert.Equal(t, `the tree "tree" is more than 200 nodes deep`, refusal(t, root)[0].Message)
	}
	for _, root := range []*bt.Node{wide(bt.MaxNodes + 1), grow(150, doubled)} {
		assert.Equal(t, `the tree "tree" has more than 100000 nodes`, refusal(t, root)[0].Message)
	}

	defs := []*bt.Definition{define("x", bt.Succeed())}
	for i := range 60 {
		defs = append(defs, define(defs[i].Name+"x", doubled(bt.Subtree(defs[i].Name))))
	}
	assert.Equal(t, "too-large", refusal(t, bt.Subtree(defs[60].Name), defs...)[0].Code)
}
