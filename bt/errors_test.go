package bt_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/btlua/btlua/bt"
)

func badExit(id, script string) *bt.Leaf {
	leaf := plain(id, script)
	leaf.Exit = func(r bt.Run) {
		note(r, "~"+id)
		panic("exit of " + id)
	}
	return leaf
}

// brittle is a table whose own code fails.
type brittle struct{ table }

func (*brittle) Clone() bt.Value { panic("oops") }

func TestErrors(t *testing.T) {
	badEnter := act("a", "S")
	badEnter.Enter = func(bt.Run) { panic("oops") }
	beside := func(e bt.Element) *bt.Node { return bt.Parallel(act("w", "R"), e) }
	score := func(f func() float64) *bt.Node {
		return bt.Utility(bt.Option(func(bt.Run) float64 { return f() }, act("a", "S")))
	}
	runs{
		"in enter":                 {beside(badEnter), "w !a -w E | w !a -w E"},
		"in a plain leaf":          {beside(bt.Sequence(plain("p", "RES"))), "w p R | w p -w E | w p R"},
		"in an exit, which is all": {beside(badExit("a", "S")), "w a ~a -w E"},
		"in an exit after another": {beside(badExit("a", "E")), "w a ~a -w E"},
		"in every exit of a halt": {
			bt.Guard(cond("c", "SF"), bt.Parallel(badExit("a", "R"), badExit("b", "R"), act("w", "R"))),
			"c a b w R | c ~a ~b -w E | c F",
		},
		"in a rival's exit, before the newcomer starts": {
			bt.Selector(bt.Sequence(cond("c", "FS"), entering("a", "R")), badExit("w", "R")), "c w R | c ~w E | c +a a R",
		},
		"in a score":                {beside(score(func() float64 { panic("oops") })), "w -w E"},
		"a score of NaN":            {beside(score(math.NaN)), "w -w E"},
		"no status":                 {beside(act("a", "?")), "w a !a -w E"},
		"a guard's condition runs":  {bt.Guard(act("c", "SR"), act("a", "R")), "c a R | c -c -a E"},
		"a service runs":            {bt.Service(0, act("s", "R"), act("a", "R")), "s -s E"},
		"a copy fails":              {bt.Sequence(act("a", "S"), bt.Set("k", &brittle{})), "a E"},
		"decorators do not hide it": {bt.Retry(bt.ForceSuccess(bt.Inverter(act("a", "E")))), "a !a E"},
		"the next tick starts clean": {
			bt.Sequence(act("a", "S"), bt.Parallel(act("b", "S"), bt.Repeater(act("c", "SES")).With("times", 2))).Memory(),
			"a b c R | c !c E | a b c R | c S",
		},
		"but for what is kept": {bt.Limiter(1, act("a", "RE")), "a R | a !a E | F"},
	}.check(t)
}

func TestAnErrorInAHookStartsNoRun(t *testing.T) {
	def := define("tree", bt.Parallel(act("w", "R"), entering("a", "R").With("details", 1)))
	def.OnAction = func(bt.Run, string, bt.Value) { panic("oops") }
	spawnIn(t, bt.NewCrowd(), revise(t, nil, def).New).expect("w -w E")
}

func TestAnErrorSaysWhere(t *testing.T) {
	leaf := plain("a", "SE")
	leaf.Pos = bt.Pos{File: "a.lua", Line: 3}
	n := spawn(t, bt.Selector(bt.Sequence(leaf, leaf).Named("work")))
	d := n.problem()
	assert.Equal(t, "a.lua:3: scripted error\n  node: tree > selector > sequence \"work\" > a #2", d.Error())
	require.ErrorIs(t, d, errScripted)
	assert.Same(t, n.Agent, d.Agent)

	d = spawn(t, cond("c", "R")).problem()
	assert.Equal(t, "the condition c returned running", d.Message)
	assert.Equal(t, "make it an action", d.Hint)

	d = spawn(t, bt.Action("a", func(bt.Run) bt.Status { panic(errScripted) })).problem()
	require.ErrorIs(t, d, errScripted)
	assert.Equal(t, "errors_test.go", d.File)
}

func TestOnErrorHearsOfEveryExit(t *testing.T) {
	n := spawn(t, bt.Parallel(badExit("a", "R"), badExit("b", "R"))).expect("a b R")
	var heard []string
	n.crowd.OnError = func(d *bt.Diagnostic) { heard = append(heard, d.Message) }
	require.ErrorContains(t, n.Close(), "exit of a")
	assert.Equal(t, []string{"panic: exit of a", "panic: exit of b"}, heard)
	assert.True(t, n.Closed())
}

func TestOthersNeverNotice(t *testing.T) {
	crowd := bt.NewCrowd()
	bad, good := compile(t, act("a", "E")), compile(t, act("a", "R"))
	first, middle, last := spawnIn(t, crowd, bad), spawnIn(t, crowd, good), spawnIn(t, crowd, bad)
	problems := bt.DiagnosticsOf(crowd.Tick(sec))
	require.Len(t, problems, 2)
	assert.Same(t, first.Agent, problems[0].Agent)
	assert.Same(t, last.Agent, problems[1].Agent)
	assert.Equal(t, "a", middle.flush())
	assert.Equal(t, bt.Running, middle.Status())
}
