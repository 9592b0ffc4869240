package bt

import "fmt"

//go:noinline
func mapResult(onSuccess, onFailure Status) func(*Agent, *Use) Status {
	results := [Running + 1]Status{Success: onSuccess, Failure: onFailure, Running: Running}
	return func(a *Agent, n *Use) Status { return a.finish(n, results[a.visit(n.children[0])&3]) }
}

// askFirst ticks the first child of a guard or a service, which must answer at once.
func (a *Agent) askFirst(n *Use) Status {
	s := a.visit(n.children[0])
	if s == Running {
		a.abort(n, aborted{&Diagnostic{
			Code: "bad-status", Hint: "it must answer at once, as a condition does",
			Message: fmt.Sprintf("%s, the first child of %s, returned running", n.children[0].Title(), n.Title()),
		}})
	}
	return s
}

func tickGuard(a *Agent, n *Use) Status {
	body := n.children[1]
	if !a.locked(body) && a.askFirst(n) == Failure {
		a.halt(body, cause{ByNode, n.children[0]})
		return a.finish(n, Failure)
	}
	return a.finish(n, a.visit(body))
}

func tickLimiter(a *Agent, n *Use) Status {
	first := !a.running(n)
	if first && float64(a.state[n.kept]) >= a.number(n, 0) {
		a.explain("runs counted", float64(a.state[n.kept]))
		return a.finish(n, Failure)
	}
	s := a.visit(n.children[0])
	if n.onlySuccess && s == Success || !n.onlySuccess && first && s != Failure {
		a.state[n.kept]++
	}
	return a.finish(n, s)
}

// tickCooldown keeps the end of the last run that counted, plus one.
func tickCooldown(a *Agent, n *Use) Status {
	first := !a.running(n)
	if first {
		ended, pause := Time(a.state[n.kept]-1), a.span(n, 0)
		if ended >= 0 && a.now-ended < pause {
			a.explain("seconds left", (pause - (a.now - ended)).Seconds())
			return a.finish(n, Failure)
		}
	}
	s := a.visit(n.children[0])
	if s == Success || s == Failure && !first && !n.onlySuccess {
		a.state[n.kept] = int64(a.now) + 1
	}
	return a.finish(n, s)
}

func tickTimeout(a *Agent, n *Use) Status {
	allowed := a.span(n, 0)
	if !a.running(n) {
		a.startTimer(n)
	}
	s := a.visit(n.children[0])
	if s == Running && a.elapsed(n) >= allowed {
		s = Failure
	}
	return a.finishAll(n, s)
}

func tickDelay(a *Agent, n *Use) Status {
	if !a.running(n) {
		a.startTimer(n)
	}
	if !a.running(n.children[0]) && a.elapsed(n) < a.span(n, 0) {
		return Running
	}
	return a.finish(n, a.visit(n.children[0]))
}

// loopOn makes a node that starts its child again after each result like again, until it has counted enough of them.
//
//go:noinline
func loopOn(again Status) func(*Agent, *Use) Status {
	return func(a *Agent, n *Use) Status {
		times := a.number(n, 0)
		if times == 0 {
			return a.finishAll(n, again)
		}
		s := a.visit(n.children[0])
		if s == again {
			if a.state[n.at+1]++; float64(a.state[n.at+1]) < times {
				s = Running
			}
		}
		return a.finish(n, s)
	}
}

// itemList is a for_each's copy of its list, held as the node's state.
type itemList []Value

func tickForEach(a *Agent, n *Use) Status {
	if !a.running(n) {
		a.cur = n.index
		list, ok := a.read(n.settings[0].key).Table()
		if !ok {
			a.abort(n, wrongKey{n.settings[0].key, TableType})
		}
		if n.tree.charge != nil {
			n.tree.charge(Run{a, n}, list.Len())
		}
		items := make(itemList, list.Len())
		for i := range items {
			items[i] = list.Get(Int(int64(i + 1)))
		}
		a.setState(n, Object(items))
	}
	items, _ := a.stateOf(n).Object().(itemList)
	next, child := &a.state[n.at+1], n.children[0]
	if uint64(*next) >= uint64(len(items)) {
		return a.finishAll(n, Success)
	}
	if !a.running(child) {
		a.set(n.settings[1].key, items[*next])
	}
	s := a.visit(child)
	if s == Success {
		if *next++; *next < int64(len(items)) {
			s = Running
		}
	}
	return a.finish(n, s)
}

// tickService keeps the time of the last service, plus one.
func tickService(a *Agent, n *Use) Status {
	if last, every := Time(a.state[n.kept]-1), a.span(n, 0); last < 0 || a.now-last >= every {
		a.state[n.kept] = int64(a.now) + 1
		a.askFirst(n)
	}
	return a.finish(n, a.visit(n.children[1]))
}

func tickSubtree(a *Agent, n *Use) Status {
	if !a.running(n) {
		for i := range n.entries {
			a.set(n.entries[i].key, a.copyFor(n, a.value(&n.entries[i].setting)))
		}
	}
	return a.finish(n, a.visit(n.children[0]))
}
