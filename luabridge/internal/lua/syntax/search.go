package syntax

import (
	"slices"

	"github.com/yuin/gopher-lua/ast"
)

// maxShift is how many of its kind may have been added or removed before a place that is still to be found.
const maxShift = 32

// peers returns the places of the marks that are not statements.
func peers(marks []landmark) (all []int) {
	for i, m := range marks {
		if m.class != 0 {
			all = append(all, i)
		}
	}
	return all
}

func near(places []int, rank int) []int {
	return places[min(max(rank-maxShift, 0), len(places)):min(rank+maxShift+1, len(places))]
}

// find returns the place among now that the step picked before an edit, or -1.
//
// The best place is one that nothing has crossed, if it is the only one or has kept its rank among its peers. Failing
// that, it may be crossed only by changes to numbers, or, if it is the only one of its kind, by code that has moved up
// and is thus skipped. Code that has moved down would be done twice. Inner functions have no such order.
func (s step) find(now []landmark) int {
	before, after := peers(s.marks), peers(now)
	rank, ranked := slices.Index(before, s.at), -1
	uncrossed := func(was, is int) bool { return crossing(s.marks, was, now, is, exactly) == 0 }
	if len(before) == len(after) {
		if ranked = after[rank]; uncrossed(s.at, ranked) {
			return ranked
		}
	}
	free := slices.DeleteFunc(slices.Clone(near(after, rank)), func(is int) bool { return !uncrossed(s.at, is) })
	if len(free) == 1 && !slices.ContainsFunc(near(before, rank), func(was int) bool { return was != s.at && uncrossed(was, free[0]) }) {
		return free[0]
	}
	if ranked >= 0 && crossing(s.marks, s.at, now, ranked, worded) == 0 {
		identity := exactly
		if call, ok := now[ranked].node.(*ast.FuncCallExpr); ok && call.Method == "sleep" {
			// A sleep does nothing that could be done twice. The mark after a call is that of its statement.
			own := now[ranked:min(ranked+2, len(now))]
			identity = func(m landmark) uint32 {
				if slices.ContainsFunc(own, func(o landmark) bool { return o.wording == m.wording }) {
					return m.wording
				}
				return m.exact
			}
		}
		if crossing(s.marks, s.at, now, ranked, identity) == movedUp|movedDown {
			return -1 // two numbers may have been swapped, or two statements
		}
		return ranked
	}
	if len(before) > 1 || len(after) > 1 {
		differs := func(marks []landmark) func(int) bool {
			return func(i int) bool { return marks[i].exact != s.marks[s.at].exact }
		}
		before, after = slices.DeleteFunc(before, differs(s.marks)), slices.DeleteFunc(after, differs(now))
	}
	if len(before) != 1 || len(after) != 1 {
		return -1
	}
	if _, isFunction := now[after[0]].node.(*ast.FunctionExpr); !isFunction && crossing(s.marks, s.at, now, after[0], exactly)&movedDown != 0 {
		return -1
	}
	return after[0]
}

const (
	movedUp = 1 << iota
	movedDown
)

func exactly(m landmark) uint32 { return m.exact }
func worded(m landmark) uint32  { return m.wording }

// crossing says which ways code has moved between the three parts that a place makes: before it, itself, and after it.
func crossing(old []landmark, was int, now []landmark, is int, identity func(landmark) uint32) (ways int) {
	gains := map[uint32][3]int{}
	tally := func(marks []landmark, at, each int) {
		for i, m := range marks {
			counts := gains[identity(m)]
			counts[1+min(max(i-at, -1), 1)] += each
			gains[identity(m)] = counts
		}
	}
	tally(old, was, -1)
	tally(now, is, 1)
	for _, g := range gains {
		for _, parts := range [][2]int{{0, 1}, {0, 2}, {1, 2}} {
			if earlier, later := g[parts[0]], g[parts[1]]; earlier < 0 && later > 0 {
				ways |= movedDown
			} else if earlier > 0 && later < 0 {
				ways |= movedUp
			}
		}
	}
	return ways
}
