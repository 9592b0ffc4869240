package host

import (
	"fmt"

	"github.com/btlua/btlua/bt"
)

// Report says what a reload did.
type Report struct {
	// Version is that of the scripts now running. It counts from 1, and a failed reload leaves it as it was.
	Version int
	// Err is nil if the reload was applied, and otherwise a bt.Diagnostics with everything that is wrong.
	Err error
	// Changed lists the files that were edited, added or removed.
	Changed []string
	// Kept, Added and Removed count the nodes of all trees.
	Kept, Added, Removed int
	// Halted counts the runs of leaves that were ended, over all agents.
	Halted int

	scripts *bt.Scripts
}

// Reload loads the scripts again and swaps them in, on the goroutine that ticks.
func (rt *Runtime) Reload() error {
	if rt.Crowd.Busy() {
		return bt.ErrInTick
	}
	return rt.announce(rt.reload())
}

func (rt *Runtime) reload() Report {
	rt.loading.Lock()
	defer rt.loading.Unlock()
	report := rt.stage()
	if report.Err == nil {
		report, _ = rt.applyStaged()
	}
	return report
}

// Stage loads the scripts again on the calling goroutine, and has them swapped in before the next tick.
func (rt *Runtime) Stage() error {
	rt.loading.Lock()
	defer rt.loading.Unlock()
	report := rt.stage()
	if report.Err != nil {
		rt.log(report)
	}
	rt.Crowd.Post(func() {
		if applied, ok := rt.applyStaged(); ok {
			_ = rt.announce(applied) // the hooks get its error
		}
		if refused := report; refused.Err != nil {
			refused.Version = rt.Current().Number
			rt.tell(refused)
		}
	})
	return report.Err
}

// stage supersedes a version that is still waiting, unless this load fails. The caller holds rt.loading.
func (rt *Runtime) stage() Report {
	waiting := rt.exchange(nil)
	base := rt.Current()
	next, err := rt.load(base)
	if err == nil {
		waiting = next
	}
	rt.exchange(waiting)
	return Report{Version: base.Number, Err: err, Changed: next.changed, scripts: next.scripts}
}

func (rt *Runtime) exchange(next *staged) (previous *staged) {
	rt.swapping.Lock()
	defer rt.swapping.Unlock()
	previous, rt.staged = rt.staged, next
	return previous
}

func (rt *Runtime) applyStaged() (report Report, waiting bool) {
	rt.swapping.Lock()
	defer rt.swapping.Unlock()
	next := rt.staged
	if rt.staged = nil; next == nil {
		return Report{}, false
	}
	return rt.apply(next), true
}

func (rt *Runtime) apply(next *staged) Report {
	old := rt.Current()
	report := Report{Version: old.Number, Changed: next.changed, scripts: next.scripts}
	gone := map[*bt.Tree]int{}
	for name, tree := range old.Trees {
		if next.Trees[name] == nil {
			gone[tree] = 0
		}
	}
	if report.Err = rt.stillUsed(gone); report.Err != nil {
		return report
	}
	// Exits that fail have been counted like any error of an agent's, and do not hold up the reload.
	report.Halted, _ = rt.Crowd.Apply(next.revisions, func() {
		if next.patch != nil {
			next.patch.Swap()
		}
		rt.Runner.Forget()
		rt.current.Store(next.Version)
		rt.Crowd.SetScripts(next.scripts)
	})
	rt.errors.reset()
	report.Version = next.Number
	for _, r := range next.revisions {
		report.Kept, report.Added, report.Removed = report.Kept+r.Kept, report.Added+r.Added, report.Removed+r.Removed
	}
	for tree := range gone {
		report.Removed += len(tree.Nodes())
	}
	return report
}

// stillUsed counts the agents on each of the trees that are gone, and refuses those that have any.
func (rt *Runtime) stillUsed(gone map[*bt.Tree]int) error {
	if len(gone) == 0 {
		return nil
	}
	for agent := range rt.Crowd.Agents() {
		if _, isGone := gone[agent.Tree().Origin()]; isGone {
			gone[agent.Tree().Origin()]++
		}
	}
	var problems bt.Diagnostics
	for tree, agents := range gone {
		if agents > 0 {
			problems = append(problems, &bt.Diagnostic{
				Pos: tree.Definition().Pos, Code: "tree-in-use", Hint: "put it back, or close those agents first",
				Message: fmt.Sprintf("the tree %q is gone, but live agents use it (%d of them)", tree.Name(), agents),
			})
		}
	}
	return problems.Err()
}

func (rt *Runtime) announce(report Report) error {
	rt.log(report)
	rt.tell(report)
	return report.Err
}

func (rt *Runtime) log(r Report) {
	rt.Crowd.Announce(bt.Reload{Scripts: r.scripts, Changed: r.Changed, Err: r.Err})
	if r.Err != nil {
		rt.Logger.Error("reload refused; the old scripts run on", "version", r.Version, "error", r.Err)
		return
	}
	rt.Logger.Info("reloaded", "version", r.Version, "changed", r.Changed,
		"kept", r.Kept, "added", r.Added, "removed", r.Removed, "halted", r.Halted)
}

func (rt *Runtime) tell(report Report) {
	report.scripts = nil // a host may compare reports, or keep them
	for _, hook := range rt.OnReload {
		hook(report)
	}
}
