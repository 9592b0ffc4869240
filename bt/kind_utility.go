package bt

import (
	"math"

	"github.com/btlua/btlua/internal/trait"
)

// Utility tries its children, each an [Option], from the highest score down. It takes the options "margin" and "every".
func Utility(options ...Element) *Node { return New("utility", options...) }

// Option is a child of [Utility].
func Option(score func(Run) float64, child Element) *Node {
	n := New("option", child)
	n.Leaf = &Leaf{Name: "score", Behavior: Behavior{Score: score}, Pos: n.Pos}
	return n
}

func utilityKind() *Kind {
	return composite(Kind{
		Name: "utility",
		Options: []Param{
			{Name: "margin", Type: NumberType, Default: Number(0), Doc: "Added to the running option's score."},
			everyOption: periodOption(),
		},
		Doc: "Every tick, scores its options and tries them from the highest score down, as a selector does. " +
			"A tie goes to the earlier option. One that scores 0 or less is never tried.",
		check: checkUtility, tune: func(u *Use) { tunePeriod(u) }, run: tickUtility, placed: true, rivals: true,
		rest: func(a *Agent, n *Use) Time {
			if !n.periodic {
				return 0
			}
			return restPeriodic(a, n)
		},
		traits: trait.Traits{
			Picks: trait.ByScore, Fallback: true, Outlook: trait.OrFails,
			Refusal: "no option scored above 0", Halts: "no option of %s could run",
		},
	})
}

func optionKind() *Kind {
	k := wrapperKind("option", "A child of utility, with a score function.")
	k.parent = "utility"
	k.check = func(c *checker) {
		if score := c.node.Leaf; score == nil || score.Score == nil && score.Bind == nil {
			c.fail("missing-option", "write score = function(actor, bb) … end", "option needs a score function")
		}
	}
	k.bind = func(c *compiler, u *Use) { c.bindCode(u, u.node.Leaf) }
	return k
}

func checkUtility(c *checker) {
	if margin, ok := c.options["margin"].Number(); ok && margin < 0 {
		c.fail("bad-option", "", "option \"margin\" of utility must be 0 or more, not %v", margin)
	}
	for i, child := range c.node.Children {
		if child.Kind != "option" {
			c.fail("misplaced-node", "wrap it: bt.option { score = fn, child }", "child %d of utility is not an option", i+1)
		}
	}
}

func tickUtility(a *Agent, n *Use) Status {
	previous, margin := a.place(n), n.number(a, 0)
	resumed := -1
	if previous >= 0 && (a.locked(n.children[previous]) || n.periodic && !mustLook(a, n)) {
		if s := a.visit(n.children[previous]); s != Failure {
			return n.finishAt(a, previous, s)
		}
		resumed = previous
	}
	if n.periodic {
		look(a, n)
	}
	w := a.crowd.workers[a.worker]
	order := w.rank(n, func(option *Use) (float64, bool) {
		if int(option.position) == resumed {
			return 0, false
		}
		score := scoreOf(a, option)
		if int(option.position) == previous {
			return -score - margin, score > 0
		}
		return -score, score > 0
	})
	i, s, winner := -1, Failure, n
	for j := 0; j < len(order) && s == Failure; j++ {
		i = order[j].child
		if s = a.visit(n.children[i]); s != Failure {
			winner = n.children[i]
		}
	}
	w.release(order)
	if previous >= 0 && previous != i {
		a.halt(n.children[previous], cause{ByNode, winner})
	}
	return n.finishAt(a, i, s)
}

func scoreOf(a *Agent, option *Use) float64 {
	a.cur = option.index
	score := option.behavior.Score(Run{a, option})
	if math.IsNaN(score) {
		panic(aborted{&Diagnostic{Code: "bad-status", Message: "the score is NaN", Hint: "look for 0 / 0"}})
	}
	if a.observed {
		a.tell(Observation{What: Scored, Node: option, Value: Number(score)})
	}
	return score
}
