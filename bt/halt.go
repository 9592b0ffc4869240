package bt

import (
	"cmp"
	"errors"
	"fmt"
)

// Cause is why a node was halted.
type Cause uint8

// The causes of a halt. For ByNode, [Observation.By] is the node that won, failed or decided.
const (
	ByNode Cause = iota
	ByInterrupt
	ByError
	ByHalt
	ByReset
	ByClose
	ByReload
	ByRestore
)

// String returns the cause in one word.
func (c Cause) String() string {
	return [...]string{"node", "interrupt", "error", "halt", "reset", "close", "reload", "restore"}[c]
}

type cause struct {
	why Cause
	by  *Use
}

// finish records that n came to s: it is marked as running, or else its state is cleared.
func (a *Agent) finish(n *Use, s Status) Status {
	switch {
	case s == Running:
		a.state[n.at] = max(a.state[n.at], 1)
	case n.manyCells:
		a.clear(n)
	default:
		a.state[n.at] = 0
	}
	return s
}

// finishAll is finish for a node whose children may still be running.
func (u *Use) finishAll(a *Agent, s Status) Status {
	if s != Running {
		for _, child := range u.children {
			a.halt(child, cause{ByNode, u})
		}
	}
	return a.finish(u, s)
}

// clear forgets all of a node's state that is not kept.
func (a *Agent) clear(n *Use) {
	for i := range n.size {
		if !n.kind.keeps(i) {
			a.state[n.at+i] = 0
		}
	}
	if n.kind.marked || n.kind.HoldsChildren {
		for _, child := range n.children {
			if a.state[child.mark] = 0; n.kind.HoldsChildren {
				a.clear(child)
			}
		}
	}
	if a.hasStates {
		a.setState(n, Value{})
	}
}

// halt ends n if it is running, children first.
func (a *Agent) halt(n *Use, c cause) {
	if !a.running(n) {
		return
	}
	for _, child := range a.tree.below(n) {
		a.halt(child, c)
	}
	a.tell(Observation{What: NodeHalted, Node: n, Cause: c.why, By: c.by})
	switch {
	case n.leaf != nil:
		haltLeaf(a, n, c.why)
		return
	case n.kind.Halt != nil:
		a.cur, a.outcome = n.index, Halted
		n.kind.Halt(Control{a, n})
		a.outcome = 0
	case n.kind.halted != nil:
		n.kind.halted(a, n)
	}
	a.clear(n)
}

// haltAll halts everything, however many exits fail, and returns the first error. It looks at every node, because a
// tick that was cut short leaves running nodes and half-made state under parents that are not yet marked.
func haltAll(a *Agent, why Cause) *Diagnostic {
	a.wake = 0
	var sweep func(n *Use)
	sweep = func(n *Use) {
		for _, child := range a.tree.below(n) {
			sweep(child)
		}
		a.halt(n, cause{why: why})
		a.clear(n)
	}
	return persist(a, func() { sweep(a.tree.root) })
}

// persist calls halting until it gets through. Each panic leaves one node fewer to halt.
func persist(a *Agent, halting func()) (first *Diagnostic) {
	for {
		problem := protect(a, halting)
		if problem == nil {
			return first
		}
		first = cmp.Or(first, problem)
	}
}

// protect calls code that runs exits. If one panics, its node is cleared, so that it gets no second exit.
func protect(a *Agent, exits func()) (problem *Diagnostic) {
	defer func() {
		if panicked := recover(); panicked != nil {
			problem, a.outcome = blame(a, panicked), 0
			a.clear(a.tree.nodes[a.cur])
		}
	}()
	exits()
	return nil
}

// fail ends a tick that has panicked: the leaf at fault gets its exit, and all else is halted.
// Errors in those exits go only to the observers and to OnError.
func (a *Agent) fail(panicked any) *Diagnostic {
	n, problem := a.tree.nodes[a.cur], blame(a, panicked)
	inRun := n.leaf != nil && a.outcome == 0 && !a.announcing
	if a.outcome != 0 {
		a.clear(n)
	}
	a.outcome, a.announcing = 0, false
	w := a.crowd.workers[a.worker]
	w.ranks = w.ranks[:0]
	if inRun {
		_ = protect(a, func() { exitLeaf(a, n, Errored) })
	}
	_ = haltAll(a, ByError)
	return problem
}

// The panics by which the engine ends a tick.
type (
	aborted  struct{ err error }
	wrongKey struct {
		key  Key
		want Type
	}
)

func (u *Use) abort(a *Agent, reason any) {
	a.cur = u.index
	panic(reason)
}

// blame words a panic as an error of the current node, and tells the observers and the crowd.
func blame(a *Agent, panicked any) *Diagnostic {
	n := a.tree.nodes[a.cur]
	var err error
	switch p := panicked.(type) {
	case aborted:
		err = p.err
	case wrongKey:
		err = &Diagnostic{Code: "bad-value", Message: fmt.Sprintf("%s needs %s in bb.%s, but that is %v",
			n.Title(), p.want.wanted(), a.tree.display(a.tree.keys.addresses[p.key.slot]), a.slots[p.key.slot])}
	default:
		if n.behavior.Recover != nil {
			err = n.behavior.Recover(Run{a, n}, p)
		} else if d, ok := p.(*Diagnostic); ok && d != nil {
			err = d
		} else if cause, ok := p.(error); ok {
			err = fmt.Errorf("panic: %w", cause)
		}
	}
	if panicked == nil {
		err = errGoexit
	} else if err == nil {
		err = fmt.Errorf("panic: %v", panicked)
	}
	problem := Diagnostic{Message: err.Error(), Cause: err}
	if d, ok := errors.AsType[*Diagnostic](err); ok && error(d) == err {
		problem = *d
	}
	if problem.File == "" && n.leaf != nil {
		problem.Pos = n.leaf.Pos
	}
	problem.Pos, problem.Node, problem.Agent = cmp.Or(problem.Pos, n.node.Pos), n.Path(), a
	a.tell(Observation{What: ErrorRaised, Node: n, Err: &problem})
	if a.crowd.OnError != nil {
		a.crowd.OnError(&problem)
	}
	return &problem
}
