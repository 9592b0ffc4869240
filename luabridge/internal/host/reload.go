package host

import (
	"fmt"
	"slices"

	"github.com/btlua/btlua/bt"
)

// Report is luabridge.Report, which documents it and must have the same fields.
type Report struct {
	Version              int
	Digest               string
	Err                  error
	Changed              []string
	Kept, Added, Removed int
	Halted               int
	FailedExits          bt.Diagnostics
	Unmatched            []string
	Abandoned            bt.Diagnostics
	Outdated             []bt.Pos
}

// outcome is a report, and the scripts that were tried.
type outcome struct {
	Report
	tried *bt.Scripts
}

func (s *staged) outcome(running *Version, err error) outcome {
	return outcome{Report{Version: running.Number, Digest: running.Digest(), Err: err, Changed: s.changed}, s.scripts}
}

// Reload loads the scripts again and swaps them in, on the goroutine that ticks.
func (rt *Runtime) Reload() error {
	if rt.Crowd.Busy() {
		return bt.ErrInTick
	}
	return rt.announce(rt.reload())
}

func (rt *Runtime) reload() outcome {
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
		rt.swapIn()
		if refused := report.Report; refused.Err != nil {
			refused.Version, refused.Digest = rt.Current().Number, rt.Current().Digest()
			rt.tell(refused)
		}
	})
	return report.Err
}

func (rt *Runtime) swapIn() {
	if applied, ok := rt.applyStaged(); ok {
		_ = rt.announce(applied) // the hooks get its error
	}
}

// stage supersedes a version that is still waiting, unless this load fails. The caller holds rt.loading.
func (rt *Runtime) stage() outcome {
	waiting := rt.exchange(nil)
	base := rt.Current()
	next, err := rt.load(rt.FS, base)
	if err == nil {
		waiting = next
	}
	rt.exchange(waiting)
	return next.outcome(base, err)
}

func (rt *Runtime) exchange(next *staged) (previous *staged) {
	rt.swapping.Lock()
	defer rt.swapping.Unlock()
	previous, rt.staged = rt.staged, next
	return previous
}

func (rt *Runtime) applyStaged() (report outcome, waiting bool) {
	rt.swapping.Lock()
	defer rt.swapping.Unlock()
	next := rt.staged
	if rt.staged = nil; next == nil {
		return outcome{}, false
	}
	return rt.apply(next), true
}

func (rt *Runtime) apply(next *staged) outcome {
	old := rt.Current()
	report := next.outcome(old, nil)
	gone := map[*bt.Tree]int{}
	for name, tree := range old.Trees {
		if next.Trees[name] == nil {
			gone[tree] = 0
		}
	}
	if report.Err = rt.stillUsed(gone); report.Err != nil {
		return report
	}
	var failed error
	rt.applying = &report.Report
	report.Halted, failed = rt.Crowd.Apply(next.revisions, func() {
		if next.patch != nil {
			next.patch.Swap()
		}
		rt.Runner.Forget()
		next.binder.MoveClosures(rt.Crowd)
		rt.current.Store(next.Version)
		rt.Crowd.SetScripts(next.scripts)
	})
	rt.applying = nil
	rt.errors.reset()
	report.Version, report.Digest, report.FailedExits = next.Number, next.Digest(), bt.DiagnosticsOf(failed)
	report.Unmatched = rt.unmatched(old.constants, next.patch)
	for _, r := range next.revisions {
		report.Kept, report.Added, report.Removed = report.Kept+r.Kept, report.Added+r.Added, report.Removed+r.Removed
	}
	for tree := range gone {
		report.Removed += len(tree.Nodes())
	}
	return report
}

// lost is the runner's Lost.
func (rt *Runtime) lost(agent *bt.Agent, node *bt.Use, at bt.Pos, reason string) {
	if node == nil {
		if !slices.Contains(rt.applying.Outdated, at) {
			rt.applying.Outdated = append(rt.applying.Outdated, at)
			rt.Logger.Warn("stored closures keep their old code", "at", at.String(), "reason", reason)
		}
		return
	}
	rt.Logger.Warn("a task was abandoned", "task", node.Path(), "agent", agent.Label(), "at", at.String(), "reason", reason)
	if rt.applying != nil {
		rt.applying.Abandoned = append(rt.applying.Abandoned, &bt.Diagnostic{
			Pos: at, Code: "task-abandoned", Agent: agent, Node: node.Path(), Message: fmt.Sprintf("the task %q was abandoned: %s", node.Name(), reason),
		})
	}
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

func (rt *Runtime) announce(report outcome) error {
	rt.log(report)
	rt.tell(report.Report)
	return report.Err
}

func (rt *Runtime) log(r outcome) {
	rt.Crowd.Announce(bt.Reload{Scripts: r.tried, Changed: r.Changed, Err: r.Err})
	if r.Err != nil {
		rt.Refusals.Add(1)
		rt.Logger.Error("reload refused; the old scripts run on", "version", r.Version, "error", r.Err)
		return
	}
	rt.Reloads.Add(1)
	rt.Logger.Info("reloaded", "version", r.Version, "digest", r.Digest, "changed", r.Changed,
		"kept", r.Kept, "added", r.Added, "removed", r.Removed, "halted", r.Halted, "failed_exits", len(r.FailedExits))
	if len(r.Unmatched) > 0 {
		rt.Logger.Warn("agents hold constants that are not found in the new scripts, and keep them as they were", "constants", r.Unmatched)
	}
}

func (rt *Runtime) tell(report Report) {
	for _, hook := range rt.OnReload {
		hook(report)
	}
}
