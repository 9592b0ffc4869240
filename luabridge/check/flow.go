package check

import (
	"cmp"
	"math"
	"slices"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/internal/trait"
	"github.com/btlua/btlua/luabridge/check/internal/survey"
	"github.com/btlua/btlua/luabridge/internal/script"
)

// flow is the outlook of each node of a tree, by index.
type flow struct {
	*survey.Survey
	outlooks []trait.Outlook
	// exposed says that the node may run while nothing in it is uninterruptible.
	exposed []bool
	// patched says that a fail may stand for a node that has a load error.
	patched bool
}

// checkFlow reports the branches and states that no tick can reach, and the sequences that undo their own work.
func checkFlow(tree *bt.Tree, s *survey.Survey, patched bool) {
	f := flow{s, make([]trait.Outlook, len(tree.Nodes())), make([]bool, len(tree.Nodes())), patched}
	for _, u := range slices.Backward(tree.Nodes()) {
		o := f.outlookOf(u)
		f.outlooks[u.Index()] = o
		f.exposed[u.Index()] = o.Runs && !u.Option("interruptible").Equal(bt.Bool(false)) &&
			(o.Lingers || slices.ContainsFunc(u.Children(), func(child *bt.Use) bool { return f.exposed[child.Index()] }))
		switch t := trait.Of(u.Kind()); {
		case t.Picks == trait.ByTransition:
			f.checkStates(u)
		case t.Picks == trait.InOrder && !t.Fallback && !t.Asks && !u.Option("memory").Truthy():
			f.checkMemory(u)
		}
	}
}

func (f flow) of(u *bt.Use) trait.Outlook { return f.outlooks[u.Index()] }

// outlookOf needs the outlooks of the children.
func (f flow) outlookOf(u *bt.Use) trait.Outlook {
	if u.Leaf() != nil {
		return f.leaf(u)
	}
	children := u.Children()
	known := trait.Flow{
		Number: func(option string) float64 {
			if u.Option(option).IsNil() {
				return math.Inf(1)
			}
			if n, ok := u.Option(option).Number(); ok {
				return n
			}
			return math.NaN()
		},
		Blocked: func(child, blocker int, verb string) { f.unreached(children[child], children[blocker], verb) },
	}
	for _, child := range children {
		known.Children = append(known.Children, f.of(child))
	}
	o := trait.Of(u.Kind()).OutlookOf(known)
	if f.patched && len(children) == 0 && o == (trait.Outlook{Fails: true}) {
		o.Succeeds, o.Runs = true, true
	}
	return o
}

func (f flow) leaf(u *bt.Use) trait.Outlook {
	may, role := survey.Anything, u.Leaf().Role
	if facts := f.Leaves[u.Leaf()]; facts != nil {
		may = facts.Results
	}
	has := func(results survey.Results) bool { return may&results != 0 }
	o := trait.Outlook{
		Succeeds: has(survey.Success) || role == bt.TaskRole && has(survey.Nil),
		Fails:    has(survey.Failure|survey.False) || role == bt.ConditionRole && has(survey.Nil),
		Runs:     role == bt.TaskRole || role == bt.ActionRole && has(survey.Running),
	}
	if o == (trait.Outlook{}) { // it only raises errors, which is not what its siblings should be blamed for
		o.Succeeds, o.Fails = true, true
	}
	o.Fails, o.Lingers = o.Fails || o.Runs && !u.Timeout().IsNil(), o.Runs
	return o
}

// checkStates reports the states of a machine that no chain of transitions leads to.
func (f flow) checkStates(machine *bt.Use) {
	var states []*bt.Use
	ends, leaving := map[string]trait.Outlook{}, map[string][]bt.Transition{}
	var fromAny []bt.Transition
	for _, child := range machine.Children() {
		switch t, ok := child.Node().Transition(); {
		case !ok:
			states, ends[child.Name()] = append(states, child), f.of(child)
		case t.When != nil && !f.of(child.Children()[0]).Succeeds:
		case len(t.From) == 0:
			fromAny = append(fromAny, t)
		default:
			for _, name := range t.From {
				leaving[name] = append(leaving[name], t)
			}
		}
	}
	initial, _ := machine.Option("initial").Text()
	reached := map[string]bool{initial: true}
	for queue := []string{initial}; len(queue) > 0; queue = queue[1:] {
		end := ends[queue[0]]
		follow := func(t bt.Transition) bool {
			if !reached[t.To] && (t.After != bt.Success || end.Succeeds) && (t.After != bt.Failure || end.Fails) {
				reached[t.To], queue = true, append(queue, t.To)
			}
			return reached[t.To]
		}
		for _, t := range leaving[queue[0]] {
			follow(t)
		}
		fromAny = slices.DeleteFunc(fromAny, follow)
	}
	for _, state := range states {
		if !reached[state.Name()] {
			f.Warn(state.Node().Pos, "unreachable", "add a transition to it, or look at the results that those with `after` wait for",
				"the state %q is never reached: no transition that can be taken leads to it from %q", state.Name(), initial)
		}
	}
}

// unreached reports a node that is not reached: where it is written, or at its parent if it was made elsewhere.
func (f flow) unreached(u, blocker *bt.Use, verb string) {
	pos, parent := u.Node().Pos, u.Parent().Node().Pos
	if pos.File != parent.File || pos.Line < parent.Line {
		pos = parent
	}
	f.Warn(pos, "unreachable", "change their order, or give the earlier one a condition",
		"%s is never reached: %s (%v) never %s", u.Title(), blocker.Title(), blocker.Node().Pos, verb)
}

// checkMemory reports a sequence without memory in which a child that runs comes after one that cannot be passed twice.
func (f flow) checkMemory(u *bt.Use) {
	var trap *bt.Use
	for _, child := range u.Children() {
		if trap != nil && f.exposed[child.Index()] {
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
		if !f.of(child).Succeeds {
			return
		}
		trap = cmp.Or(trap, unrepeatable(child))
	}
}

func spent(u *bt.Use) bool { return trait.Of(u.Kind()).Again == trait.Fails }

// unrepeatable returns the node that keeps u from succeeding at once on the tick after a success, or nil. It does not
// look under a selector, where an earlier child usually tests that the work is done.
func unrepeatable(u *bt.Use) *bt.Use {
	switch t := trait.Of(u.Kind()); t.Again {
	case trait.Runs, trait.Fails:
		if u.Leaf() != nil || !u.Option("seconds").Equal(bt.Number(0)) && !u.Option("times").Equal(bt.Number(math.Inf(1))) {
			return u
		}
		fallthrough
	case trait.AsChildren:
		for _, child := range u.Children() {
			if trap := unrepeatable(child); trap != nil && (!t.Overrules || !spent(trap)) {
				return trap
			}
		}
	case trait.AsBody:
		return unrepeatable(u.Children()[len(u.Children())-1])
	}
	return nil
}
