package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/btlua/btlua/luabridge"
)

// plan is what the flags ask for. A zero field leaves the choice to the mode.
type plan struct {
	modes, workloads, engines []string
	size
	workers int
}

// mode is one question that bench can answer.
type mode struct {
	name     string
	contests func(plan, []workload, []engine) []contest
	// workloads and engines are the defaults. Nil is all.
	workloads, engines []string
}

func (m mode) String() string { return m.name }

func (p plan) contests() ([]contest, error) {
	modes, err := pick("mode", p.modes, []string{"engines"}, []mode{
		{name: "engines", contests: plan.byEngine},
		{name: "workers", contests: plan.byWorkers, workloads: []string{"village"}},
		{name: "scale", contests: plan.byScale, workloads: []string{"village"}, engines: []string{"btlua-crowd"}},
		{name: "waiting", contests: plan.byWait, engines: []string{"btlua", "btlua-crowd"}},
	})
	var all []contest
	for _, m := range modes {
		ws, noWorkload := pick("workload", p.workloads, m.workloads, workloads())
		es, noEngine := pick("engine", p.engines, m.engines, engines())
		if err := errors.Join(noWorkload, noEngine); err != nil {
			return nil, err
		}
		contests := slices.DeleteFunc(m.contests(p, ws, es), func(c contest) bool { return len(c.entries) == 0 })
		if len(contests) == 0 {
			return nil, fmt.Errorf("the mode %s has nothing to run with those workloads and engines", m)
		}
		all = append(all, contests...)
	}
	return all, err
}

func (p plan) sizeOr(usual size) size {
	return size{cmp.Or(p.agents, usual.agents), cmp.Or(p.ticks, usual.ticks)}
}

func (p plan) byEngine(ws []workload, es []engine) (contests []contest) {
	for _, w := range ws {
		c := contest{title: w.name + ": " + w.about, against: []string{"lua5.1", "luajit", "gopher-lua"}}
		for _, e := range es {
			c.enter(e.name, e, w, p.sizeOr(w.usual))
		}
		contests = append(contests, c)
	}
	return contests
}

func (p plan) byWorkers(ws []workload, _ []engine) (contests []contest) {
	for _, w := range ws {
		if w.meddles {
			continue
		}
		c := contest{title: w.name + " on several cores", wall: true, against: []string{"Workers(1)"}}
		s := p.sizeOr(size{10_000, w.usual.ticks})
		c.enter("no workers", inProcess("", scripted(allAtOnce)), w, s)
		for _, n := range slices.Compact([]int{1, p.workers}) {
			c.enter(fmt.Sprintf("Workers(%d)", n), inProcess("", scripted(allAtOnce, luabridge.Workers(n))), w, s)
		}
		contests = append(contests, c)
	}
	return contests
}

func (p plan) byScale(ws []workload, es []engine) (contests []contest) {
	few := p.sizeOr(size{10_000, 20})
	for _, w := range ws {
		for _, e := range es {
			c := contest{title: w.name + " at scale, on " + e.name, against: []string{"many"}}
			c.enter("few", e, w, few)
			c.enter("many", e, w, size{100 * few.agents, few.ticks})
			contests = append(contests, c)
		}
	}
	return contests
}

func (p plan) byWait(_ []workload, es []engine) []contest {
	c := contest{title: "agents that only wait"}
	for _, w := range waiting() {
		for _, e := range es {
			c.enter(w.tree+", "+e.name, e, w, p.sizeOr(w.usual))
		}
	}
	return []contest{c}
}

// pick returns the named items, or else the usual ones, or else all.
func pick[T fmt.Stringer](kind string, names, usual []string, all []T) ([]T, error) {
	if names == nil {
		names = usual
	}
	if names == nil {
		return all, nil
	}
	var picked []T
	for _, name := range names {
		i := slices.Index(namesOf(all), name)
		if i < 0 {
			return nil, fmt.Errorf("there is no %s %q; choose from %s", kind, name, strings.Join(namesOf(all), ", "))
		}
		picked = append(picked, all[i])
	}
	return picked, nil
}

func namesOf[T fmt.Stringer](items []T) (names []string) {
	for _, item := range items {
		names = append(names, item.String())
	}
	return names
}
