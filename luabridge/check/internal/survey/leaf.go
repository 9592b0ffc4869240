package survey

import (
	"slices"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/leaf"
	"github.com/btlua/btlua/luabridge/internal/lua"
	"github.com/btlua/btlua/luabridge/internal/lua/syntax"
)

// checkResults reports a leaf whose own code gives a result that its role forbids. A value that the survey knows
// nothing of may be anything, so each test also asks that some other result is absent.
func (s *Survey) checkResults(l *bt.Leaf, may Results) {
	switch {
	case l.Role == bt.ActionRole && may&(Nil|False|Running) == Nil:
		s.Warn(l.Pos, "bad-result", "return SUCCESS, FAILURE, RUNNING or a boolean on every path", "the action %s may return nothing", l.Name)
	case l.Role == bt.ConditionRole && may&(Running|Failure) == Running:
		s.Fail(l.Pos, "bad-result", "declare it with bt.action", "the condition %s returns RUNNING", l.Name)
	case l.Role == bt.TaskRole && may&(Running|Failure) == Running:
		s.Fail(l.Pos, "bad-result", "pause it with run:yield(), or declare it with bt.action", "the task %s returns RUNNING", l.Name)
	}
}

// checkArguments reports a leaf's function whose arguments are named for something that they are not.
func (s *Survey) checkArguments(fn *lua.Function) {
	if fn.Source == nil {
		return
	}
	names, given := fn.Source.Source.ParList.Names, []string{"actor", "bb", "p", "run"}
	for i, name := range names[:min(len(names), len(given))] {
		if name == "dt" || name != "p" && name != given[i] && slices.Contains(given, name) {
			s.Warn(fn.Pos(), "argument-order",
				"a leaf's functions get (actor, bb, p, run), and the tick's seconds are bb.delta", "argument %d is named `%s`, but is %s", i+1, name, given[i])
			return
		}
	}
}

// runMethod deals with a call of a member of run. The receiver, if there is one, is first among the arguments.
func (w *walker) runMethod(e *syntax.Expr, name string, args []value) {
	switch known := leaf.IsPause(name); {
	case !known && e.Y != nil:
		w.Warn(w.at(e), "unknown-member", "it has yield(), sleep(seconds), wait_until(fn) and await(event)", "run has no method %q", name)
	case !known:
	case len(args) == 0 || args[0].kind != run:
		w.Fail(w.at(e), "bad-call", "write run:"+name+"(…), with a colon", "run:%s is called without its receiver", name)
	case !w.inTask:
		w.Fail(w.at(e), "bad-call", "declare the leaf with bt.task, or return RUNNING and check run.elapsed", "run:%s can only pause a task's own body", name)
	}
}
