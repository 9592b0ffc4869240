package syntax

import (
	"slices"

	"github.com/yuin/gopher-lua/ast"

	"github.com/btlua/btlua/internal/wire"
)

// A Locator says where a pause or an inner function is, and which variables it has, in terms of the source alone.
// With it, the place can be found again after an edit, or in another process. docs/formats.md gives its form.
type Locator string

// route is a Locator, read. Each step goes into a function, or at last to a call.
type route struct {
	steps []step
	vars  []varKey
}

// step picks one of some landmarks: a function's statements, and those that have the class of the one picked.
type step struct {
	marks []landmark
	at    int
}

const locatorMagic = "at"

func (r route) locator() Locator {
	var w wire.Writer
	w.Int(len(r.steps))
	for _, s := range r.steps {
		w.Int(len(s.marks))
		w.Int(s.at)
		w.Uint32(s.marks[s.at].class)
		for _, mark := range s.marks {
			w.Flag(mark.class != 0)
			w.Uint32(mark.exact)
			w.Uint32(mark.wording)
		}
	}
	w.Int(len(r.vars))
	for _, v := range r.vars {
		w.Text(v.name)
		w.Uint32(v.origin)
	}
	return Locator(w.Finish(locatorMagic, func() {}))
}

func (l Locator) route() (out route, ok bool) {
	var r wire.Reader
	r.Open(locatorMagic, []byte(l))
	for left := r.Count(); left > 0 && r.Err == nil; left-- {
		s := step{marks: make([]landmark, r.Count())}
		s.at = r.Index(len(s.marks))
		class := r.Uint32()
		for i := range s.marks {
			if r.Flag() {
				s.marks[i].class = class
			}
			s.marks[i].exact, s.marks[i].wording = r.Uint32(), r.Uint32()
		}
		if out.steps = append(out.steps, s); r.Err == nil && s.marks[s.at].class == 0 {
			r.Fail(wire.ErrDamaged)
		}
	}
	for range r.Count() {
		out.vars = append(out.vars, varKey{r.Text(), r.Uint32()})
	}
	return out, r.Err == nil
}

func (f *Func) landmarks(class uint32) []landmark {
	return slices.DeleteFunc(slices.Clone(f.outline()), func(m landmark) bool { return m.class != 0 && m.class != class })
}

func (f *Func) stepTo(node ast.PositionHolder) step {
	is := func(m landmark) bool { return m.node == node }
	marks := f.landmarks(f.outline()[slices.IndexFunc(f.outline(), is)].class)
	return step{marks, slices.IndexFunc(marks, is)}
}

func keys(vars []*Var) (all []varKey) {
	for _, v := range vars {
		all = append(all, v.key())
	}
	return all
}

// Locator returns that of a pause, within its function.
func (s *Stmt) Locator() Locator {
	return remember(s.In, s, func() Locator { return route{[]step{s.In.stepTo(s.X.Source)}, keys(s.Vars)}.locator() })
}

// Locator returns that of a function, within one that it is written in. Its variables are its Captures.
func (f *Func) Locator(home *Func) Locator {
	return remember(f, home, func() Locator {
		r := route{vars: keys(f.Captures)}
		for inner := f; inner != home; inner = inner.Outer {
			r.steps = slices.Insert(r.steps, 0, inner.Outer.stepTo(inner.written))
		}
		return r.locator()
	})
}

// Found is where a Locator leads.
type Found struct {
	// Func is the function, or the one that has the Pause.
	Func  *Func
	Pause *Stmt
	// From has, for each of its variables, the place of the same among the Count that the locator has, or New or Unknown.
	From  []int
	Count int
}

// A variable is New if the locator has none like it, and Unknown if it has several that it may be.
const (
	New     = -1
	Unknown = -2
)

// Find follows a locator from f. It returns nil unless the place is certain.
func (f *Func) Find(l Locator) *Found {
	return remember(f, l, func() *Found {
		r, ok := l.route()
		found := &Found{Func: f, Count: len(r.vars)}
		for _, s := range r.steps {
			if ok = ok && found.Pause == nil && found.follow(s); !ok {
				break
			}
		}
		if !ok {
			return nil
		}
		vars := found.Func.Captures
		if found.Pause != nil {
			vars = found.Pause.Vars
		}
		found.From = matchVars(r.vars, keys(vars))
		return found
	})
}

func (found *Found) follow(s step) bool {
	f := found.Func
	now := f.landmarks(s.marks[s.at].class)
	at := s.find(now)
	if at < 0 {
		return false
	}
	if i := slices.IndexFunc(f.Inner, func(inner *Func) bool { return inner.written == now[at].node }); i >= 0 {
		found.Func = f.Inner[i]
		return true
	}
	_, pauses := f.Resumable()
	if i := slices.IndexFunc(pauses, func(p *Stmt) bool { return p.X.Source == now[at].node }); i >= 0 {
		found.Pause = pauses[i]
	}
	return found.Pause != nil
}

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
		if crossing(s.marks, s.at, now, ranked, exactly) == movedUp|movedDown {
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

// matchVars pairs variables in order wherever both sides have as many that are alike in one respect.
func matchVars(old, now []varKey) (from []int) {
	from, taken := slices.Repeat([]int{New}, len(now)), make([]bool, len(old))
	byName := func(k varKey) varKey { return varKey{name: k.name} }
	byBoth := func(k varKey) varKey { return k }
	byOrigin := func(k varKey) varKey {
		if k.origin != 0 {
			k.name = ""
		}
		return k
	}
	var left map[varKey][]int
	for _, respect := range []func(varKey) varKey{byName, byBoth, byName, byOrigin, byName} {
		wanted := map[varKey][]int{}
		left = map[varKey][]int{}
		for i, k := range old {
			if !taken[i] {
				left[respect(k)] = append(left[respect(k)], i)
			}
		}
		for i, k := range now {
			if from[i] == New {
				wanted[respect(k)] = append(wanted[respect(k)], i)
			}
		}
		for k, places := range wanted {
			for j := 0; j < len(places) && len(places) == len(left[k]); j++ {
				from[places[j]], taken[left[k][j]] = left[k][j], true
			}
		}
	}
	for i, k := range now {
		if from[i] == New && len(left[byName(k)]) > 0 {
			from[i] = Unknown
		}
	}
	return from
}
