package bt_test

import (
	"context"
	"fmt"
	"math"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/btlua/btlua/bt"
)

type goParams struct {
	Target bt.Key        `lua:"target,optional"`
	Speed  int           `lua:"speed"`
	Pause  time.Duration `lua:"pause,optional"`
	Via    vec           `lua:"via,optional"`
	ID     int64         `lua:"id,optional"`
}

func goTo() *bt.Leaf {
	return bt.ActionOf("go_to", func(r bt.Run, p *goParams) bt.Status {
		note(r, fmt.Sprint(r.Number(p.Target), p.Speed, p.Pause, p.Via, p.ID))
		r.Set(p.Target, bt.Number(0))
		return bt.Success
	})
}

func TestTypedLeaves(t *testing.T) {
	full := goTo().With("speed", 2).With("target", "home").With("pause", 0.5).With("via", tableOf("x", 1)).With("id", int64(math.MaxInt64))
	spawn(t, full).set("home", 7).expect("7 2 500ms {1 0} 9223372036854775807 S | 0 2 500ms {1 0} 9223372036854775807 S")

	n := spawn(t, goTo().With("speed", bt.From("v")).With("pause", bt.From("p"))).set("target", 1)
	n.set("v", 3).set("p", 1).expect("1 3 1s {0 0} 0 S")
	n.set("v", 4).set("p", nil).expect("0 4 0s {0 0} 0 S")
	assert.Equal(t, `parameter "speed" of go_to: want a whole number that fits int, got 1.5`, n.set("v", 1.5).problem().Message)
	assert.Equal(t, `go_to needs a number in bb.target, but that is "x"`, n.set("v", 1).set("target", "x").problem().Message)

	above := bt.ConditionOf("above", func(r bt.Run, p *struct {
		Key bt.Key `lua:"key"`
	},
	) bool {
		return r.Number(p.Key) > 0
	})
	root := bt.Subtree("inner").With("keys", map[string]string{"a": "b"})
	spawn(t, root, define("inner", above.With("key", bt.From("a")))).set("b", 0).expect("F").set("b", 1).expect("S")
}

func TestLeavesByName(t *testing.T) {
	l := bt.NewLibrary()
	l.AddLeaves(plain("a", "S"), plain("twin", "S"), plain("twin", "S"))
	_, err := l.Compile(define("tree", bt.Ref("twin")))
	require.ErrorContains(t, err, `more than one leaf is named "twin"`)

	l.Substitute = func(name string, leaf *bt.Leaf) *bt.Leaf {
		if name == "a" {
			return leaf
		}
		return plain("stub", "S")
	}
	tree, err := l.Compile(define("tree", bt.Sequence(bt.Ref("a"), bt.Ref("missing"), plain("b", "F"))))
	require.NoError(t, err)
	spawnIn(t, bt.NewCrowd(), tree).expect("a stub stub S")
}

func TestAsync(t *testing.T) {
	type job struct {
		ctx    context.Context
		result chan int
	}
	synctest.Test(t, func(t *testing.T) {
		jobs := make(chan job, 1)
		leaf := bt.Async("path", func(bt.Run) func(context.Context) (int, error) {
			return func(ctx context.Context) (int, error) {
				j := job{ctx, make(chan int)}
				jobs <- j
				return 100 / <-j.result, ctx.Err()
			}
		}, func(r bt.Run, result int, err error) bt.Status {
			note(r, fmt.Sprint(result))
			return bt.StatusOf(err == nil)
		})
		finish := func(j job, result int) {
			j.result <- result
			synctest.Wait()
		}

		n := spawn(t, leaf).expect("R | R")
		late := <-jobs
		require.NoError(t, late.ctx.Err())
		require.NoError(t, n.Halt())
		require.ErrorIs(t, late.ctx.Err(), context.Canceled)

		n.expect("R")
		current := <-jobs
		finish(late, 1)
		n.expect("R")
		assert.Zero(t, n.reload(define("tree", leaf)))
		assert.NotEmpty(t, n.save())
		finish(current, 2)
		n.expect("50 S | R")

		finish(<-jobs, 0)
		assert.Contains(t, n.problem().Message, "divide by zero")
	})
}

func TestATickWithGoLeavesAllocatesNothing(t *testing.T) {
	type params struct {
		Key bt.Key `lua:"key"`
	}
	flicker := bt.ActionOf("flicker", func(r bt.Run, p *params) bt.Status {
		n, _ := bt.Get[int](r.Blackboard(), "n")
		r.Set(p.Key, bt.Number(float64((n+1)%3)))
		r.SetState(bt.Number(1))
		return bt.Status(1 + r.Agent().Random()%3)
	})
	flicker.Details = bt.String("details")
	leaf := flicker.With("key", "n")
	hooked := bt.Action("hooked", func(bt.Run) bt.Status { return bt.Running })
	hooked.Exit = func(bt.Run) {}
	coin := bt.Condition("coin", func(r bt.Run) bool { return r.Agent().Random()%4 > 0 })
	score := func(r bt.Run) float64 { return float64(r.Agent().Random() % 3) }

	var branches []bt.Element
	for _, branch := range []bt.Element{
		bt.Selector(bt.Sequence(coin, leaf), bt.Guard(coin, hooked)),
		bt.RandomSequence(leaf, bt.Wait(sec).With("jitter", bt.From("n"))),
		bt.Utility(bt.Option(score, leaf), bt.Option(score, hooked)),
		bt.Switch("n", bt.Case(1, leaf), bt.Default(bt.Set("n", 2))),
		bt.Race(bt.Cooldown(sec, leaf), bt.Timeout(sec, bt.Await("e")), bt.Delay(sec, bt.Limiter(9, bt.Is("n", 1)))),
		bt.Service(2*sec, coin, bt.Subtree("inner").With("values", map[string]int{"v": 1})),
		bt.New("rotate", leaf, bt.Retry(leaf)),
	} {
		branches = append(branches, bt.Repeater(bt.ForceSuccess(branch)))
	}
	n := spawn(t, bt.Parallel(branches...), define("inner", leaf)).set("n", 0)
	assert.Zero(t, testing.AllocsPerRun(1, func() {
		for range 200 {
			if _, err := n.Tick(sec); err != nil || n.crowd.Tick(sec) != nil {
				t.Fatal("the tick failed")
			}
		}
	}))
}

func TestATimeoutMayBeAnOrdinaryParameter(t *testing.T) {
	declared := act("a", "R")
	declared.Params = []bt.Param{{Name: "timeout"}}
	flagged := act("a", "R").Node()
	flagged.TimeoutIsParam = true
	for _, node := range []*bt.Node{declared.Node(), flagged} {
		for _, value := range []any{0, -1, "soon", bt.From("limit")} {
			n := spawn(t, node.With("timeout", value)).expect("a R | a R")
			assert.Equal(t, []string{"timeout"}, n.Tree().Nodes()[0].Options())
		}
	}
	declared.Timeout = sec
	spawn(t, declared.With("timeout", 9)).expect("a R | a -a F")
}

func TestBuiltInNodesCopyThroughTheLibrary(t *testing.T) {
	l := bt.NewLibrary()
	l.Copy = func(bt.Run, bt.Value) bt.Value { return bt.String("a copy") }
	l.Charge = func(_ bt.Run, items int) { panic(&bt.Diagnostic{Code: "budget", Message: fmt.Sprint(items, " items")}) }
	tree, err := l.Extend().Compile(define("tree", bt.Sequence(bt.Set("k", 1), bt.ForEach("list", "item", bt.Idle()))))
	require.NoError(t, err)
	n := spawnIn(t, bt.NewCrowd(), tree).set("list", []int{1, 2})
	_, err = n.Tick(sec)
	assert.Equal(t, "a copy", n.get("k"))
	problem := bt.DiagnosticsOf(err)[0]
	assert.Equal(t, []string{"budget", "2 items", "tree > sequence > for_each"}, []string{problem.Code, problem.Message, problem.Node})
}
