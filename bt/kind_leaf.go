package bt

import (
	"fmt"
	"slices"
	"sync/atomic"
	"unsafe"

	"github.com/btlua/btlua/internal/trait"
)

// Ref stands for the library's leaf of that name.
func Ref(name string) *Node { return &Node{Kind: leafKind, Ref: name, Pos: caller()} }

// The cells of a leaf, after the first, which holds its start.
const (
	// startedCell holds the tick in which a run started, for as long as that run has not outlived the tick.
	startedCell = 1
	// restCell holds the time until which a task has nothing to do, or else abandoned.
	restCell = 2
)

// roleKind is the kind of the leaves of one role. Its one option is the leaf's time limit.
func roleKind(role Role) *Kind {
	k := &Kind{
		Name: role.String(), Options: []Param{{Name: "timeout", Type: SecondsType}}, Cells: []Cell{{Kept: true}, {}},
		bind: bindLeaf, run: tickLeaf, traits: trait.Traits{Test: role == ConditionRole},
	}
	if role == TaskRole {
		k.sleeps, k.rest, k.traits.Again = true, restTask, trait.Runs
	}
	return k
}

func bindLeaf(c *compiler, u *Use) {
	u.settings[0] = u.scope.setting(u.Timeout(), SecondsType)
	c.bindCode(u, u.leaf)
	u.tick, u.details = pointerOf(u.behavior.Tick), u.options["details"]
	hooked := u.behavior.Enter != nil || u.behavior.Exit != nil
	u.commits = u.leaf.Role == TaskRole || u.leaf.Role == ActionRole && hooked
	if !hooked && !u.commits && u.details.IsNil() && u.settings[0].value.IsNil() {
		u.plain, u.run = true, tickPlain
	}
}

func (u *Use) isPlainCondition() bool { return u.plain && u.leaf.Role == ConditionRole }

func pointerOf(tick func(Run) Status) unsafe.Pointer {
	return *(*unsafe.Pointer)(unsafe.Pointer(&tick))
}

func (u *Use) ticker() func(Run) Status {
	tick := atomic.LoadPointer(&u.tick)
	return *(*func(Run) Status)(unsafe.Pointer(&tick))
}

// tickPlain ticks a leaf that has nothing but a Tick.
func tickPlain(a *Agent, n *Use) Status {
	a.cur = n.index
	s := n.ticker()(Run{a, n})
	settlePlain(a, n, s)
	return s
}

func settlePlain(a *Agent, n *Use, s Status) {
	switch {
	case s == Running && n.at != 0:
		if !a.running(n) {
			n.startTimer(a)
		}
	case s == Success || s == Failure:
		a.state[n.at] = 0
		if a.hasStates {
			a.setState(n, Value{})
		}
	default:
		panic(badStatus(n, s))
	}
}

func badStatus(n *Use, s Status) aborted {
	d := &Diagnostic{Code: "bad-status", Message: fmt.Sprintf("%s returned the status %d", n.Title(), s)}
	if s == Running {
		d.Message, d.Hint = fmt.Sprintf("the condition %s returned running", n.Title()), "make it an action"
	}
	return aborted{d}
}

// tickLeaf ticks a leaf that has hooks, details or a timeout, or is a task.
func tickLeaf(a *Agent, n *Use) Status {
	switch {
	case !a.running(n):
		startLeaf(a, n)
	case a.state[n.at+restCell] == abandoned:
		a.clear(n)
		return Failure
	case a.state[n.at+startedCell] != a.ticks:
		a.state[n.at+startedCell] = 0
	}
	a.cur = n.index
	a.state[n.at+restCell] = 0
	s := n.ticker()(Run{a, n})
	switch {
	case s == Success || s == Failure:
		exitLeaf(a, n, Outcome(s))
	case s != Running || n.leaf.Role == ConditionRole:
		panic(badStatus(n, s))
	default:
		if !a.running(n) {
			n.startTimer(a)
		}
		if !n.settings[0].value.IsNil() && n.elapsed(a) >= n.span(a, 0) {
			a.halt(n, cause{ByNode, n})
			return Failure
		}
	}
	return s
}

func startLeaf(a *Agent, n *Use) {
	polled := a.state[n.at+startedCell] == a.ticks-1 && a.ticks > 1
	if !polled && n.commits {
		commit(a, n)
	}
	a.cur, a.announcing = n.index, true
	n.span(a, 0) // a timeout from the blackboard is read now, before there is a run to end
	a.state[n.at+startedCell] = a.ticks
	if !polled && !n.details.IsNil() {
		if n.hook != nil {
			n.hook(Run{a, n.host}, n.leaf.Name, n.details)
		}
		if n.lineage.onAction != nil {
			n.lineage.onAction(Run{a, n}, n.leaf.Name, n.details)
		}
	}
	a.announcing = false
	if n.behavior.Enter != nil {
		n.behavior.Enter(Run{a, n})
	}
}

// spared is set, beside the place of a selector or a utility, once a commit has halted the child in that place. It
// goes when the place changes, so a child that comes back in the same tick is not halted that way again.
const spared = 1 << 32

// commit halts, in the selectors and utilities above a leaf, the running branch that the leaf is not in, so that no
// exit of that branch can undo the leaf's work.
func commit(a *Agent, leaf *Use) {
	for n := leaf; n.parent != nil; n = n.parent {
		p := n.parent
		if p.kind.traits.Asks && n.position == 0 {
			return
		}
		if !p.kind.rivals || a.state[p.at]&spared != 0 {
			continue
		}
		if rival := a.place(p); rival >= 0 && rival != int(n.position) && owesExit(a, p.children[rival]) {
			a.state[p.at] |= spared
			a.halt(p.children[rival], cause{ByNode, leaf})
		}
	}
}

// owesExit reports whether halting n would call a leaf's Exit.
func owesExit(a *Agent, n *Use) bool {
	return n.goesOnIn(a.state) &&
		(n.hasExit(a) || slices.ContainsFunc(a.tree.below(n), func(child *Use) bool { return owesExit(a, child) }))
}

func (u *Use) hasExit(a *Agent) bool {
	return u.behavior.Exit != nil && (u.behavior.NeedsExit == nil || u.behavior.NeedsExit(Run{a, u}))
}

func haltLeaf(a *Agent, n *Use, why Cause) {
	if !n.plain && (why != ByNode || a.state[n.at+startedCell] != a.ticks) {
		a.state[n.at+startedCell] = 0
	}
	exitLeaf(a, n, Halted)
}

func exitLeaf(a *Agent, n *Use, outcome Outcome) {
	if n.hasExit(a) && !n.abandonedIn(a.state) {
		a.crowd.touches.aboutToRun(a)
		a.cur, a.outcome = n.index, outcome
		n.behavior.Exit(Run{a, n})
		a.outcome = 0
	}
	a.clear(n)
}

func restTask(a *Agent, n *Use) Time {
	until := Time(a.state[n.at+restCell])
	if n.settings[0].value.IsNil() {
		return until
	}
	return min(until, timerEnd(a, n))
}
