package bt

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/btlua/btlua/internal/trait"
)

// RandomSequence is a sequence with memory in an order drawn when it starts. It takes the option "weights".
func RandomSequence(children ...Element) *Node { return New("random_sequence", children...) }

// RandomSelector is a selector with memory in an order drawn when it starts. It takes the option "weights".
func RandomSelector(children ...Element) *Node { return New("random_selector", children...) }

func randomSequenceKind() *Kind {
	return randomKind("random_sequence", Success, "A sequence with memory, in an order that it draws when it starts.",
		trait.Traits{Picks: trait.ByDraw, Outlook: trait.Either, Again: trait.AsChildren})
}

func randomSelectorKind() *Kind {
	return randomKind("random_selector", Failure, "A selector with memory, in an order that it draws when it starts.",
		trait.Traits{Picks: trait.ByDraw, Fallback: true, Outlook: trait.OrFails})
}

func randomKind(name string, goOn Status, doc string, traits trait.Traits) *Kind {
	return composite(Kind{
		Name: name, Doc: doc, traits: traits,
		Options: []Param{{Name: "weights", Type: TableType, Doc: "One number for each child; 0 leaves it out."}},
		check:   checkWeights, run: tickRandom, rest: restInPlace, placed: true, marked: true,
		bind: func(_ *compiler, u *Use) {
			u.goOn = goOn
			if weights, ok := u.options["weights"].Table(); ok {
				for _, weight := range weights.All() {
					u.entries = append(u.entries, entry{setting: u.scope.setting(weight, NumberType)})
				}
			}
		},
	})
}

func checkWeights(c *checker) {
	weights, given := c.options["weights"].Table()
	if !given {
		return
	}
	count, sum := 0, 0.0
	for key, weight := range weights.All() {
		f, _ := weight.Number()
		_, from := weight.From()
		if count++; from {
			f = 1
		} else if !SecondsType.accepts(weight) || math.IsInf(f, 0) {
			c.fail("bad-option", "", "weight %v of %s must be a number, 0 or more, not %v", key, c.subject(), weight)
			return
		}
		sum += f
	}
	if want := len(c.node.Children); count != want || weights.Len() != want {
		c.fail("bad-option", "list one weight for each child", "%s has %s, but %d weights", c.subject(), children(want), count)
	} else if sum == 0 {
		c.fail("bad-option", "", "the weights of %s are all 0", c.subject())
	}
}

// A random composite's mark is 0 until the child's clock is drawn, then the clock's bits, and at last turnOver.
const turnOver = 1

// tickRandom orders its children by a race of exponential clocks, which is a weighted draw without replacement.
// A child that a reload adds gets its clock when the next turn begins.
func tickRandom(a *Agent, n *Use) Status {
	i, s := a.place(n), n.goOn
	turn := func() {
		a.state[n.children[i].mark] = turnOver
		s = a.visit(n.children[i])
	}
	if i >= 0 {
		turn()
	}
	if s == n.goOn {
		w := a.crowd.workers[a.worker]
		order := w.rank(n, func(child *Use) (float64, bool) {
			mark := &a.state[child.mark]
			if *mark == 0 {
				*mark = drawClock(a, weightOf(a, n, int(child.position)))
			}
			return math.Float64frombits(uint64(*mark)), *mark != turnOver
		})
		for j := 0; j < len(order) && s == n.goOn; j++ {
			i = order[j].child
			turn()
		}
		w.release(order)
	}
	return n.finishAt(a, i, s)
}

func drawClock(a *Agent, weight float64) int64 {
	if weight == 0 {
		return turnOver
	}
	return max(int64(math.Float64bits(-math.Log(a.fraction())/weight)), turnOver+1)
}

func weightOf(a *Agent, n *Use, i int) float64 {
	if n.entries == nil {
		return 1
	}
	v := n.entries[i].valueFor(a)
	weight, ok := v.Number()
	if !ok || !(weight >= 0) || math.IsInf(weight, 0) {
		n.abort(a, aborted{fmt.Errorf("weight %d of %s must be a number, 0 or more, not %v", i+1, n.Title(), v)})
	}
	return weight
}

// ranked is a child with the number that orders it, lowest first.
type ranked struct {
	child int
	rank  float64
}

// rank orders the children that have a rank. The result is borrowed from the worker until release is called.
func (w *worker) rank(n *Use, rankOf func(child *Use) (float64, bool)) []ranked {
	base := len(w.ranks)
	for i, child := range n.children {
		if rank, ok := rankOf(child); ok {
			w.ranks = append(w.ranks, ranked{i, rank})
		}
	}
	order := w.ranks[base:]
	slices.SortFunc(order, func(x, y ranked) int { return cmp.Or(cmp.Compare(x.rank, y.rank), x.child-y.child) })
	return order
}

func (w *worker) release(order []ranked) { w.ranks = w.ranks[:len(w.ranks)-len(order)] }
