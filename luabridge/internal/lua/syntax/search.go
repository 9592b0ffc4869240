package syntax

import (
	"cmp"
	"slices"

	"github.com/yuin/gopher-lua/ast"
)

// peers returns the places of the marks that are not statements.
func peers(marks []landmark) (all []int) {
	for i, m := range marks {
		if m.class != 0 {
			all = append(all, i)
		}
	}
	return all
}

// find returns the place among now that the step picked before an edit, or -1.
//
// The best place is one that nothing has crossed, if it is the only one or has kept its rank among its peers. Failing
// that, it may be crossed only by changes to numbers, or, if it is the only one of its kind, by code that has moved up
// and is thus skipped. Code that has moved down would be done twice. Inner functions have no such order.
func (s step) find(now []landmark) int {
	before, after := peers(s.marks), peers(now)
	rank, ranked := slices.Index(before, s.at), -1
	crossing := compare(s.marks, now, exactly).crossing
	if len(before) == len(after) {
		if ranked = after[rank]; crossing(s.at, ranked) == 0 {
			return ranked
		}
	}
	free := slices.DeleteFunc(slices.Clone(after), func(is int) bool { return crossing(s.at, is) != 0 })
	if len(free) == 1 && !slices.ContainsFunc(before, func(was int) bool { return was != s.at && crossing(was, free[0]) == 0 }) {
		return free[0]
	}
	if ranked >= 0 && compare(s.marks, now, worded).crossing(s.at, ranked) == 0 {
		if compare(s.marks, now, apartFromSleep(now[ranked:])).crossing(s.at, ranked) == movedUp|movedDown {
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
	switch {
	case len(before) != len(after):
		return -1
	case s.marks[s.at].setting == sum(inFunction):
		return after[slices.Index(before, s.at)]
	case len(after) > 1 || now[after[0]].wording != s.marks[s.at].wording || crossing(s.at, after[0])&movedDown != 0:
		return -1
	}
	return after[0]
}

// admits reports whether a task may go on from a place that has been found: not in another block, and not if a statement
// has moved down past it, even with other numbers.
func (s step) admits(now []landmark, at int, form outline) bool {
	own := s.marks[s.at:min(s.at+2, len(s.marks))] // the call and its statement
	retuned := func(m landmark) uint32 {
		if slices.ContainsFunc(own, func(o landmark) bool { return o.wording == m.wording }) {
			return 0
		}
		return m.wording
	}
	return !s.strays(now[at], form) && !compare(s.marks, now, retuned).repeats(s.at, at)
}

// repeats reports whether code of another kind than a place's own has gone from before it to after it.
func (c *comparison) repeats(was, is int) bool {
	c.crossing(was, is)
	own := c.kinds[0][was]
	for kind, gains := range c.gains {
		if kind != own && gains[0] < 0 && gains[2] > 0 {
			return true
		}
	}
	return false
}

// strays reports whether a landmark is in another branch or loop than the step's, though that is still there.
func (s step) strays(m landmark, now outline) bool {
	around := m.in.all()
	for i, d := range s.blocks {
		if now.blocks[d] >= s.twins[i] && !slices.Contains(around, d) {
			return slices.ContainsFunc(around, func(d uint32) bool { return !slices.Contains(s.blocks, d) })
		}
	}
	return false
}

const (
	movedUp = 1 << iota
	movedDown
)

func exactly(m landmark) uint32 { return m.exact }
func worded(m landmark) uint32  { return m.wording }

// apartFromSleep is exactly, but if the marks begin with a sleep, it leaves out how long those like it last: they do
// nothing that could be done twice. The mark after a call is that of its statement.
func apartFromSleep(marks []landmark) func(landmark) uint32 {
	call, isCall := marks[0].node.(*ast.FuncCallExpr)
	return func(m landmark) uint32 {
		if isCall && call.Method == "sleep" && (m.wording == marks[0].wording || len(marks) > 1 && m.wording == marks[1].wording) {
			return m.wording
		}
		return m.exact
	}
}

// comparison sets a place in old code against one in new. Each place makes three parts: before it, itself, and after it.
type comparison struct {
	// kinds numbers the identities of the old marks and the new, and at holds the two places.
	kinds [2][]int
	at    [2]int
	// gains holds how many more of each kind each part now has, and up and down count the kinds that have moved.
	gains    [][3]int
	up, down int
}

func compare(old, now []landmark, identity func(landmark) uint32) *comparison {
	c, numbers := &comparison{at: [2]int{-1, -1}}, make(map[uint32]int, len(now))
	for side, marks := range [][]landmark{old, now} {
		c.kinds[side] = make([]int, len(marks))
		for i, m := range marks {
			kind, known := numbers[identity(m)]
			if !known {
				kind, numbers[identity(m)], c.gains = len(c.gains), len(c.gains), append(c.gains, [3]int{})
			}
			c.kinds[side][i] = kind
			c.gains[kind][2] += 2*side - 1
		}
	}
	return c
}

// crossing says which ways code has moved between the parts. It takes as long as the places are far from the last.
func (c *comparison) crossing(was, is int) (ways int) {
	for side, to := range [2]int{was, is} {
		for at := &c.at[side]; *at != to; {
			step := cmp.Compare(to, *at)
			c.shift(side, *at, 1, 1-step)
			*at += step
			c.shift(side, *at, 1+step, 1)
		}
	}
	return min(c.up, 1)*movedUp | min(c.down, 1)*movedDown
}

// shift moves a mark from one part to another.
func (c *comparison) shift(side, mark, from, to int) {
	if mark >= 0 {
		gains := &c.gains[c.kinds[side][mark]]
		c.count(*gains, -1)
		gains[from] -= 2*side - 1
		gains[to] += 2*side - 1
		c.count(*gains, 1)
	}
}

func (c *comparison) count(gains [3]int, each int) {
	for _, parts := range [...][2]int{{0, 1}, {0, 2}, {1, 2}} {
		if earlier, later := gains[parts[0]], gains[parts[1]]; earlier < 0 && later > 0 {
			c.down += each
		} else if earlier > 0 && later < 0 {
			c.up += each
		}
	}
}
