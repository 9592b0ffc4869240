package check

import (
	"cmp"
	"math"
	"slices"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/check/internal/survey"
	"github.com/btlua/btlua/luabridge/internal/script"
)

// outlook is what a node may return. It may hold more than the node really can, and never less.
type outlook struct {
	succeeds, fails, runs bool
	// exposed says that it may run while nothing in it is uninterruptible.
	exposed bool
}

// flow is the outlook of each node of a tree, by index.
type flow struct {
	*survey.Survey
	outlooks []outlook
	// patched says that a fail may stand for a node that has a load error.
	patched bool
}

// checkFlow reports the branches that no tick can reach, and the sequences that undo their own work.
func checkFlow(tree *bt.Tree, s *survey.Survey, patched bool) {
	f := flow{s, make([]outlook, len(tree.Nodes())), patched}
	for _, u := range slices.Backward(tree.Nodes()) {
		o := f.outlookOf(u)
		o.exposed = o.runs && !u.Option("interruptible").Equal(bt.Bool(false)) &&
			(o.exposed || slices.ContainsFunc(u.Children(), func(child *bt.Use) bool { return f.of(child).exposed }))
		f.outlooks[u.Index()] = o
		if u.Kind() == "sequence" && !u.Option("memory").Truthy() {
			f.checkMemory(u)
		}
	}
}

func (f flow) of(u *bt.Use) outlook { return f.outlooks[u.Index()] }

// outlookOf needs the outlooks of the children. Its result is exposed if the node may run while none of them does.
func (f flow) outlookOf(u *bt.Use) outlook {
	anything := outlook{true, true, true, true}
	if u.Leaf() != nil {
		return f.leaf(u)
	}
	var first, some outlook
	for i, child := range u.Children() {
		o := f.of(child)
		some = outlook{succeeds: some.succeeds || o.succeeds, fails: some.fails || o.fails, runs: some.runs || o.runs}
		if i == 0 {
			first = some
		}
	}
	switch u.Kind() {
	case "sequence", "checklist", "guard":
		return f.inOrder(u, "succeeds", func(o *outlook) *bool { return &o.succeeds })
	case "selector":
		return f.inOrder(u, "fails", func(o *outlook) *bool { return &o.fails })
	case "race":
		return f.inOrder(u, "runs", func(o *outlook) *bool { return &o.runs })
	case "if_else":
		f.reach(u.Children()[1], first.succeeds, u.Children()[0], "succeeds")
		if len(u.Children()) > 2 {
			f.reach(u.Children()[2], first.fails, u.Children()[0], "fails")
		}
		return outlook{succeeds: true, fails: true, runs: some.runs}
	case "subtree", "option", "case", "default":
		return first
	case "service":
		return f.of(u.Children()[1])
	case "inverter":
		return outlook{succeeds: first.fails, fails: first.succeeds, runs: first.runs}
	case "force_success":
		return outlook{succeeds: first.succeeds || first.fails, runs: first.runs}
	case "force_failure":
		return outlook{fails: first.succeeds || first.fails, runs: first.runs}
	case "limiter", "cooldown", "timeout", "utility", "switch", "parallel", "parallel_all", "random_selector":
		return outlook{succeeds: some.succeeds || u.Kind() == "parallel_all" || isFrom(u, "successes"), fails: true, runs: some.runs}
	case "once", "random_sequence", "is", "received":
		return outlook{succeeds: true, fails: true, runs: some.runs}
	case "delay":
		return outlook{first.succeeds, first.fails, true, true}
	case "repeater":
		return outlook{!endless(u), first.fails, true, true}
	case "retry":
		return outlook{first.succeeds, !endless(u), true, true}
	case "until_failure":
		return outlook{first.fails, false, true, true}
	case "for_each":
		return outlook{true, first.fails, true, true}
	case "wait", "await":
		return outlook{true, false, true, true}
	case "idle":
		return outlook{runs: true, exposed: true}
	case "set", "succeed":
		return outlook{succeeds: true}
	case "fail":
		return outlook{succeeds: f.patched, fails: true, runs: f.patched}
	}
	return anything
}

func isFrom(u *bt.Use, option string) bool {
	_, from := u.Option(option).From()
	return from
}

func endless(u *bt.Use) bool {
	times, isNumber := u.Option("times").Number()
	return u.Option("times").IsNil() || isNumber && math.IsInf(times, 1)
}

func (f flow) leaf(u *bt.Use) outlook {
	may, role := survey.Anything, u.Leaf().Role
	if facts := f.Leaves[u.Leaf()]; facts != nil {
		may = facts.Results
	}
	has := func(results survey.Results) bool { return may&results != 0 }
	o := outlook{
		succeeds: has(survey.Success) || role == bt.TaskRole && has(survey.Nil),
		fails:    has(survey.Failure|survey.False) || role == bt.ConditionRole && has(survey.Nil),
		runs:     role == bt.TaskRole || role == bt.ActionRole && has(survey.Running),
	}
	if o == (outlook{}) { // it only raises errors, which is not what its siblings should be blamed for
		o.succeeds, o.fails = true, true
	}
	o.fails, o.exposed = o.fails || o.runs && !u.Option("timeout").IsNil(), o.runs
	return o
}

// inOrder is for a node that goes on to its next child only on one result, and returns that only if all children do.
func (f flow) inOrder(u *bt.Use, verb string, goOn func(*outlook) *bool) (all outlook) {
	for i, child := range u.Children() {
		o := f.of(child)
		all = outlook{succeeds: all.succeeds || o.succeeds, fails: all.fails || o.fails, runs: all.runs || o.runs}
		if !*goOn(&o) {
			if *goOn(&all) = false; i+1 < len(u.Children()) {
				f.reach(u.Children()[i+1], false, child, verb)
			}
			break
		}
	}
	return all
}

// reach reports a node that is not reached: where it is written, or at its parent if it was made elsewhere.
func (f flow) reach(u *bt.Use, reached bool, blocker *bt.Use, verb string) {
	pos, parent := u.Node().Pos, u.Parent().Node().Pos
	if pos.File != parent.File || pos.Line < parent.Line {
		pos = parent
	}
	if !reached {
		f.Warn(pos, "unreachable", "change their order, or give the earlier one a condition",
			"%s is never reached: %s (%v) never %s", u.Title(), blocker.Title(), blocker.Node().Pos, verb)
	}
}

// checkMemory reports a sequence without memory in which a child that runs comes after one that cannot be passed twice.
func (f flow) checkMemory(u *bt.Use) {
	var trap *bt.Use
	for _, child := range u.Children() {
		if trap != nil && f.of(child).exposed {
			effect, hint := "starts again", "add memory = true; a condition that must be checked on every tick goes in a guard"
			if spent(trap) {
				effect = "fails"
			}
			if script.IsXML(u.Node().Pos.File) {
				hint = "make it a Sequence, which resumes its running child"
			}
			f.Warn(u.Node().Pos, "needs-memory", hint, "%s has no memory: while %s runs, %s (%v) %s and halts it",
				u.Title(), child.Title(), trap.Title(), trap.Node().Pos, effect)
			return
		}
		if !f.of(child).succeeds {
			return
		}
		trap = cmp.Or(trap, unrepeatable(child))
	}
}

func spent(u *bt.Use) bool { return u.Kind() == "cooldown" || u.Kind() == "limiter" }

// unrepeatable returns the node that keeps u from succeeding at once on the tick after a success, or nil. It does not
// look under a selector, where an earlier child usually tests that the work is done.
func unrepeatable(u *bt.Use) *bt.Use {
	switch u.Kind() {
	case "task", "await":
		return u
	case "wait", "delay", "cooldown", "limiter":
		if !u.Option("seconds").Equal(bt.Number(0)) && !u.Option("times").Equal(bt.Number(math.Inf(1))) {
			return u
		}
	case "sequence", "random_sequence", "checklist", "subtree", "timeout", "retry", "repeater", "force_success":
	case "guard", "service":
		return unrepeatable(u.Children()[1])
	default:
		return nil
	}
	for _, child := range u.Children() {
		if trap := unrepeatable(child); trap != nil && (u.Kind() != "force_success" || !spent(trap)) {
			return trap
		}
	}
	return nil
}
