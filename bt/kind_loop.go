package bt

import (
	"math"

	"github.com/btlua/btlua/internal/trait"
)

// Repeater runs its child again after each success: for ever, or as often as the option "times" says.
func Repeater(child Element) *Node { return New("repeater", child) }

// Retry runs its child again after each failure: for ever, or as often as the option "times" says.
func Retry(child Element) *Node { return New("retry", child) }

// UntilFailure runs its child again until it fails, and then succeeds.
func UntilFailure(child Element) *Node { return New("until_failure", child) }

// ForEach runs its child once for each item of the list under one key, with the item under another.
func ForEach(list, item string, child Element) *Node {
	return New("for_each", child).With("list", list).With("item", item)
}

func repeaterKind() *Kind {
	return loopKind("repeater", Success,
		"Runs until its child has succeeded that many times, starting it at most once a tick. Fails when the child fails.")
}

func retryKind() *Kind {
	return loopKind("retry", Failure,
		"Runs until its child succeeds, starting it at most once a tick. Fails when the child has failed that many times.")
}

func untilFailureKind() *Kind {
	return mappingKind("until_failure", Running, Success, "Runs its child again until it fails, then succeeds.")
}

// loopKind is for a node that starts its child anew after each result like again, until it has counted enough of them.
//
//go:noinline
func loopKind(name string, again Status, doc string) *Kind {
	return decorator(Kind{
		Name: name, Doc: doc, Cells: []Cell{{}}, rest: restWithChild,
		Options: []Param{{Name: "times", Type: CountType, Doc: "For ever, if left out."}},
		run: func(a *Agent, n *Use) Status {
			times := n.number(a, 0)
			if times == 0 {
				return n.finishAll(a, again)
			}
			s := a.visit(n.children[0])
			if s == again {
				if a.state[n.at+1]++; float64(a.state[n.at+1]) < times {
					s = Running
				}
			}
			return a.finish(n, s)
		},
		traits: trait.Traits{Again: trait.AsChildren, Outlook: func(f trait.Flow) trait.Outlook {
			ends := !math.IsInf(f.Number("times"), 1)
			if again == Success {
				return lingering(ends, f.Children[0].Fails)
			}
			return lingering(f.Children[0].Succeeds, ends)
		}},
	})
}

func forEachKind() *Kind {
	return decorator(Kind{
		Name: "for_each", Cells: []Cell{{}},
		Options: []Param{
			{Name: "list", Type: KeyType, Required: true, Doc: "The key that holds the list."},
			{Name: "item", Type: KeyType, Required: true, Doc: "The key that gets each item."},
		},
		Doc: "Runs its child for each item of the list as it was at the start, at most one item a tick. " +
			"Fails when the child fails. An empty list succeeds.",
		run: tickForEach, iterates: true, rest: restWithChild,
		traits: trait.Traits{
			Reads:   []string{"list"},
			Outlook: func(f trait.Flow) trait.Outlook { return lingering(true, f.Children[0].Fails) },
		},
	})
}

// itemList is a for_each's copy of its list, held as the node's state. Its cell holds the index of the current item.
type itemList []Value

func tickForEach(a *Agent, n *Use) Status {
	if !a.running(n) {
		a.cur = n.index
		list, ok := a.crowd.Types.Table(a.read(n.settings[0].key))
		if !ok {
			n.abort(a, wrongKey{n.settings[0].key, TableType})
		}
		if n.lineage.charge != nil {
			n.lineage.charge(Run{a, n}, list.Len())
		}
		items := make(itemList, list.Len())
		for i := range items {
			items[i] = list.Get(Int(int64(i + 1)))
		}
		a.setState(n, Object(items))
	}
	items, _ := a.stateOf(n).Object().(itemList)
	next, child := a.state[n.at+1], n.children[0]
	if uint64(next) >= uint64(len(items)) {
		return n.finishAll(a, Success)
	}
	if !a.running(child) {
		a.set(n.settings[1].key, items[next])
	}
	s := a.visit(child)
	if s == Success {
		if a.state[n.at+1]++; next+1 < int64(len(items)) {
			s = Running
		}
	}
	return a.finish(n, s)
}
