package bt

// Resumption is what becomes of a running leaf after a reload or a restore; see [Behavior.Resume].
type Resumption uint8

const (
	// Continue lets the run go on.
	Continue Resumption = iota
	// Restart halts the run, so that the leaf starts again when it is next ticked.
	Restart
	// Abandon ends a task's run for good: its Exit gets [Halted] at once, and in its next tick the node fails without
	// calling the leaf. For the other roles it is the same as Restart.
	Abandon
)

// abandoned, in a task's restCell, says that its run has had its Exit and that the node has yet to fail.
const abandoned = -1

func (u *Use) abandonedIn(state []int64) bool {
	return u.size > restCell && u.leaf != nil && u.leaf.Role == TaskRole && state[u.at+restCell] == abandoned
}

// goesOnIn reports whether state has a run of u that is still owed its Exit.
func (u *Use) goesOnIn(state []int64) bool { return state[u.at] != 0 && !u.abandonedIn(state) }

// resumption asks u's code about a run of u, or of the node that u replaces.
func (u *Use) resumption(old Run) Resumption {
	switch {
	case u.leaf == nil || old.use.abandonedIn(old.agent.state):
		return Continue
	case u.Resumable():
		if verdict := u.behavior.Resume(old); verdict != Abandon || u.leaf.Role == TaskRole {
			return verdict
		}
	case !old.use.Resumable():
		return Continue
	}
	return Restart
}

// resumeRestored asks each running leaf whether it can go on from the save that the agent has just taken. The crowd
// must be busy. It returns the leaves that were abandoned, and the first error of an Exit.
func (a *Agent) resumeRestored() (lost []*Use, problem *Diagnostic) {
	_, problem = a.resume(ByRestore, func(n *Use) Resumption {
		verdict := n.resumption(Run{a, n})
		if verdict == Abandon {
			lost = append(lost, n)
		}
		return verdict
	})
	return lost, problem
}

// haltUnless halts the running nodes that may not go on, and counts the leaves among them.
func (a *Agent) haltUnless(why Cause, goesOn func(*Use) bool) (leaves int, problem *Diagnostic) {
	return a.resume(why, func(n *Use) Resumption {
		if goesOn(n) {
			return Continue
		}
		return Restart
	})
}

// resume halts or abandons the running nodes that may not continue, and counts the leaves among them.
func (a *Agent) resume(why Cause, decide func(*Use) Resumption) (leaves int, problem *Diagnostic) {
	var ended, lost []*Use
	a.eachRunning(a.tree.root, func(n *Use) bool {
		verdict := decide(n)
		if verdict == Continue {
			return true
		}
		if ended = append(ended, n); verdict == Abandon {
			lost = append(lost, n)
		}
		a.eachRunning(n, func(below *Use) bool {
			if below.childless() {
				leaves++
			}
			return true
		})
		return false
	})
	if len(ended) == 0 {
		return 0, nil
	}
	problem = persist(a, func() {
		for _, n := range ended {
			a.halt(n, cause{why: why})
		}
	})
	for _, n := range lost {
		n.startTimer(a)
		a.state[n.at+restCell] = abandoned
	}
	return leaves, problem
}
