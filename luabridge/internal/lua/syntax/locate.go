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
	// blocks has the digests of those around it, and twins how many of the function's have each.
	blocks []uint32
	twins  []int
}

const locatorMagic = "at"

func (r route) locator() Locator {
	var w wire.Writer
	w.Int(len(r.steps))
	for _, s := range r.steps {
		w.Int(len(s.marks))
		w.Int(s.at)
		w.Uint32(s.marks[s.at].class)
		w.Uint32(s.marks[s.at].setting)
		for _, mark := range s.marks {
			w.Flag(mark.class != 0)
			w.Uint32(mark.exact)
			w.Uint32(mark.wording)
		}
		w.Int(len(s.blocks))
		for i, d := range s.blocks {
			w.Uint32(d)
			w.Int(s.twins[i])
		}
	}
	w.Int(len(r.vars))
	for _, v := range r.vars {
		w.Text(v.name)
		w.Uint32(v.origin)
		w.Uint32(v.changes)
	}
	return Locator(w.Finish(locatorMagic, func() {}))
}

func (l Locator) route() (out route, ok bool) {
	var r wire.Reader
	r.Open(locatorMagic, []byte(l))
	for left := r.Count(); left > 0 && r.Err == nil; left-- {
		s := step{marks: make([]landmark, r.Count())}
		s.at = r.Index(len(s.marks))
		class, setting := r.Uint32(), r.Uint32()
		for i := range s.marks {
			if r.Flag() {
				s.marks[i].class, s.marks[i].setting = class, setting
			}
			s.marks[i].exact, s.marks[i].wording = r.Uint32(), r.Uint32()
		}
		for range r.Count() {
			s.blocks, s.twins = append(s.blocks, r.Uint32()), append(s.twins, int(r.Number()))
		}
		if out.steps = append(out.steps, s); r.Err == nil && s.marks[s.at].class == 0 {
			r.Fail(wire.ErrDamaged)
		}
	}
	for range r.Count() {
		out.vars = append(out.vars, varKey{r.Text(), r.Uint32(), r.Uint32()})
	}
	return out, r.Err == nil
}

func (f *Func) landmarks(class uint32) []landmark {
	return slices.DeleteFunc(slices.Clone(f.outline().marks), func(m landmark) bool { return m.class != 0 && m.class != class })
}

func (f *Func) stepTo(node ast.PositionHolder) step {
	is, o := func(m landmark) bool { return m.node == node }, f.outline()
	mark := o.marks[slices.IndexFunc(o.marks, is)]
	s := step{marks: f.landmarks(mark.class), blocks: mark.in.all()}
	for _, d := range s.blocks {
		s.twins = append(s.twins, o.blocks[d])
	}
	s.at = slices.IndexFunc(s.marks, is)
	return s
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
	// Intact says that the statements around the place, and its peers, differ at most in their numbers, and Exact
	// that they do not differ.
	Intact, Exact bool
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
		found := &Found{Func: f}
		for _, s := range r.steps {
			if ok = ok && found.Pause == nil && found.follow(s); !ok {
				break
			}
		}
		if !ok {
			return nil
		}
		return found.matching(r.vars)
	})
}

// maxRenamed bounds the names that are tried for a function that has lost its own.
const maxRenamed = 200

// Renamed returns where the locator of a pause may lead if the function that it calls has been given another name.
func (f *Func) Renamed(l Locator) []*Found {
	type renamed Locator
	return remember(f, renamed(l), func() (all []*Found) {
		r, ok := l.route()
		if !ok || len(r.steps) != 1 {
			return nil
		}
		s, counts := r.steps[0], map[uint32]int{}
		was, before := s.marks[s.at], peers(s.marks)
		for _, m := range f.outline().marks {
			counts[m.class]++
		}
		for _, m := range f.outline().marks {
			if m.class == 0 || m.setting != was.setting || counts[m.class] != len(before) || counts[was.class] > 0 || len(all) > maxRenamed {
				continue
			}
			counts[m.class] = 0
			now, found := f.landmarks(m.class), &Found{Func: f}
			at := peers(now)[slices.Index(before, s.at)]
			if compare(s.marks, now, exactly).crossing(s.at, at) == 0 && s.admits(now, at, f.outline()) &&
				found.enter(now[at]) && found.Pause != nil {
				all = append(all, found.matching(r.vars))
			}
		}
		return all
	})
}

func (found *Found) matching(old []varKey) *Found {
	vars := found.Func.Captures
	if found.Pause != nil {
		vars = found.Pause.Vars
	}
	found.From, found.Count = matchVars(old, keys(vars)), len(old)
	return found
}

func (found *Found) follow(s step) bool {
	was := s.marks[s.at]
	now := found.Func.landmarks(was.class)
	found.Intact = slices.EqualFunc(s.marks, now, func(a, b landmark) bool { return a.wording == b.wording })
	found.Exact = slices.EqualFunc(s.marks, now, func(a, b landmark) bool { return a.exact == b.exact })
	if at := s.find(now); at >= 0 {
		return found.enter(now[at]) && (found.Pause == nil || s.admits(now, at, found.Func.outline()))
	}
	// A function whose name is gone is known by its text.
	same := slices.DeleteFunc(slices.Clone(found.Func.outline().marks), func(m landmark) bool { return m.exact != was.exact })
	return was.setting == sum(inFunction) && len(peers(now)) == 0 && len(same) == 1 && found.enter(same[0])
}

func (found *Found) enter(mark landmark) bool {
	f := found.Func
	if i := slices.IndexFunc(f.Inner, func(inner *Func) bool { return inner.written == mark.node }); i >= 0 {
		found.Func = f.Inner[i]
		return true
	}
	_, pauses := f.Resumable()
	if i := slices.IndexFunc(pauses, func(p *Stmt) bool { return p.X.Source == mark.node }); i >= 0 {
		found.Pause = pauses[i]
	}
	return found.Pause != nil
}
