package bt

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

// A placed node's first cell is 0 while it is idle, 1 if it runs but has lost its child to a reload, and otherwise the
// child's index plus placeOffset.
const placeOffset = 2

// place returns the child that n is on, or a negative number.
func (a *Agent) place(n *Use) int { return int(a.state[n.at]) - placeOffset }

// finishAt records that n came to s at its i'th child.
func (a *Agent) finishAt(n *Use, i int, s Status) Status {
	if s == Running {
		a.state[n.at] = int64(i + placeOffset)
	}
	return a.finish(n, s)
}

// locked reports whether n, or anything that runs below it, is running and uninterruptible.
func (a *Agent) locked(n *Use) bool {
	return n.lockable && a.running(n) && (n.uninterruptible || slices.ContainsFunc(n.children, a.locked))
}

// tickOrdered is sequence and selector.
func tickOrdered(a *Agent, n *Use) Status {
	if previous := a.place(n); previous > 0 && (n.memory || a.locked(n.children[previous])) {
		return tickFrom(a, n, previous)
	}
	return tickFrom(a, n, 0)
}

// tickFrom ticks an ordered composite from its i'th child. It is the engine's hot loop, so the commonest children
// have their paths written into it.
func tickFrom(a *Agent, n *Use, i int) Status {
	s := n.goOn
	for ; i < len(n.children); i++ {
		switch child := n.children[i]; child.route | a.observed {
		case routePlain:
			a.cur = child.index
			s = child.tick(Run{a, child})
			if s-Success > Failure-Success || a.hasStates {
				a.settlePlain(child, s)
			} else {
				a.state[child.at] = 0
			}
		case routeOrdered:
			s = tickFrom(a, child, 0)
		case routeGated:
			gate := child.children[0]
			a.cur = gate.index
			if s = gate.tick(Run{a, gate}); s == Success && !a.hasStates {
				s = tickFrom(a, child, 1)
			} else if s != Failure || a.hasStates || a.running(child) {
				s = a.afterGate(child, s)
			}
		case routeNot:
			s = Success + Failure - tickPlain(a, child.children[0])
		default:
			s = a.visit(child)
		}
		if s != n.goOn {
			break
		}
	}
	if previous := a.place(n); previous > i {
		a.halt(n.children[previous], cause{ByNode, n.children[i]})
	}
	place := int64(0)
	if s == Running {
		place = int64(i + placeOffset)
	}
	a.state[n.at] = place
	return s
}

// afterGate goes on with a gated sequence whose first child has come to s.
func (a *Agent) afterGate(n *Use, s Status) Status {
	if a.settlePlain(n.children[0], s); s == Success {
		return tickFrom(a, n, 1)
	}
	if previous := a.place(n); previous > 0 {
		a.halt(n.children[previous], cause{ByNode, n.children[0]})
	}
	return a.finish(n, s)
}

// ranked is a child with the number that orders it, lowest first.
type ranked struct {
	child int
	rank  float64
}

// rank orders the children that have a rank. The result is borrowed from the worker until release is called.
func (a *Agent) rank(n *Use, rankOf func(child *Use) (float64, bool)) []ranked {
	w := a.crowd.workers[a.worker]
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

func (a *Agent) release(order []ranked) {
	w := a.crowd.workers[a.worker]
	w.ranks = w.ranks[:len(w.ranks)-len(order)]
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
		order := a.rank(n, func(child *Use) (float64, bool) {
			mark := &a.state[child.mark]
			if *mark == 0 {
				*mark = a.drawClock(a.weight(n, int(child.position)))
			}
			return math.Float64frombits(uint64(*mark)), *mark != turnOver
		})
		for j := 0; j < len(order) && s == n.goOn; j++ {
			i = order[j].child
			turn()
		}
		a.release(order)
	}
	return a.finishAt(n, i, s)
}

func (a *Agent) drawClock(weight float64) int64 {
	if weight == 0 {
		return turnOver
	}
	return max(int64(math.Float64bits(-math.Log(a.fraction())/weight)), turnOver+1)
}

func (a *Agent) weight(n *Use, i int) float64 {
	if n.entries == nil {
		return 1
	}
	v := a.value(&n.entries[i].setting)
	weight, ok := v.Number()
	if !ok || !(weight >= 0) || math.IsInf(weight, 0) {
		a.abort(n, aborted{fmt.Errorf("weight %d of %s must be a number, 0 or more, not %v", i+1, n.Title(), v)})
	}
	return weight
}

func tickUtility(a *Agent, n *Use) Status {
	previous, margin := a.place(n), a.number(n, 0)
	resumed := -1
	if previous >= 0 && a.locked(n.children[previous]) {
		if s := a.visit(n.children[previous]); s != Failure {
			return a.finishAt(n, previous, s)
		}
		resumed = previous
	}
	order := a.rank(n, func(option *Use) (float64, bool) {
		if int(option.position) == resumed {
			return 0, false
		}
		score := a.score(option)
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
	a.release(order)
	if previous >= 0 && previous != i {
		a.halt(n.children[previous], cause{ByNode, winner})
	}
	return a.finishAt(n, i, s)
}

func (a *Agent) score(option *Use) float64 {
	a.cur = option.index
	score := option.behavior.Score(Run{a, option})
	if math.IsNaN(score) {
		panic(aborted{&Diagnostic{Code: "bad-status", Message: "the score is NaN", Hint: "look for 0 / 0"}})
	}
	if a.observed != 0 {
		a.tell(Observation{What: Scored, Node: option, Value: Number(score)})
	}
	return score
}

func tickSwitch(a *Agent, n *Use) Status {
	previous := a.place(n)
	chosen := previous
	if previous < 0 || !a.locked(n.children[previous]) {
		held := a.read(n.settings[0].key)
		chosen = slices.IndexFunc(n.children, func(c *Use) bool {
			return len(c.settings) == 0 || held.Equal(a.value(&c.settings[0]))
		})
	}
	return a.switchTo(n, previous, chosen)
}

// tickParallel keeps each finished child's status in its mark.
func tickParallel(a *Agent, n *Use) Status {
	total := float64(len(n.children))
	successes, failures := a.number(n, 0), a.number(n, 1)
	if n.settings[0].value.IsNil() {
		successes = total
	}
	var count [Running + 1]float64
	for _, child := range n.children {
		count[a.state[child.mark]&3]++
	}
	decide := func() Status {
		switch {
		case count[Success] >= successes:
			return Success
		case count[Failure] >= max(failures, 1) || total-count[Failure] < successes:
			return Failure
		}
		return Running
	}
	s := decide()
	for i := 0; i < len(n.children) && s == Running; i++ {
		if child := n.children[i]; a.state[child.mark] == 0 {
			if result := a.visit(child); result != Running {
				a.state[child.mark] = int64(result)
				count[result]++
				s = decide()
			}
		}
	}
	return a.finishAll(n, s)
}

func tickRace(a *Agent, n *Use) Status {
	s := Running
	for i := 0; i < len(n.children) && s == Running; i++ {
		s = a.visit(n.children[i])
	}
	return a.finishAll(n, s)
}
