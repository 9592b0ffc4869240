package bt

import (
	"slices"

	"github.com/btlua/btlua/internal/trait"
)

// Received succeeds if this tick has the event, and fails if not. It takes the option "into".
func Received(event string) *Node { return New("received").With("event", event) }

// Await runs until a tick has the event. It takes the option "into".
func Await(event string) *Node { return New("await").With("event", event) }

func receivedKind() *Kind {
	k := listenerKind("received", Failure, "Succeeds if this tick has the event, and fails if not.")
	k.instant, k.tune = true, func(u *Use) { u.needsEvent = true }
	k.traits = trait.Traits{Test: true, Hears: "event", Refusal: "the event was not there", Outlook: trait.Either}
	return k
}

func awaitKind() *Kind {
	k := listenerKind("await", Running, "Runs until a tick has the event, then succeeds.")
	k.sleeps, k.rest = true, restForEver
	k.traits = trait.Traits{Hears: "event", Outlook: trait.Always(lingering(true, false)), Again: trait.Runs}
	return k
}

//go:noinline
func listenerKind(name string, otherwise Status, doc string) *Kind {
	return &Kind{
		Name: name, Doc: doc,
		Options: []Param{
			{Name: "event", Type: StringType, Required: true, Doc: "The event's name."},
			{Name: "into", Type: KeyType, Doc: "The key that gets the last payload."},
		},
		run: func(a *Agent, n *Use) Status {
			name, _ := n.settings[0].value.Text()
			s := otherwise
			for _, e := range a.Events() {
				if e.Name == name {
					if s = Success; !n.settings[1].value.IsNil() {
						a.set(n.settings[1].key, e.Payload)
					}
				}
			}
			return a.finish(n, s)
		},
	}
}

func hasEvent(a *Agent, name string) bool {
	return slices.ContainsFunc(a.Events(), func(e Event) bool { return e.Name == name })
}

// Handler is called for an event as the tick starts; see [Definition.On]. Its run is that of its tree's root.
type Handler func(r Run, payload Value)

// listener is one use of a tree that has handlers.
type listener struct {
	root *Use
	on   map[string]Handler
}

// callHandlers gives each event, in order, to the agent's tree and then to each subtree that is running. An error
// ends the tick, and the events that have not had their turn then wait for the next.
func callHandlers(a *Agent) {
	rest := a.Events()
	defer func() { a.putBack(rest) }()
	for len(rest) > 0 {
		e := rest[0]
		rest = rest[1:]
		for _, l := range a.tree.listeners {
			if subtree := l.root.parent; subtree != nil && !a.running(subtree) {
				continue
			}
			if handler := l.on[e.Name]; handler != nil {
				a.cur, a.announcing = l.root.index, true
				a.tell(Observation{What: Handling, Node: l.root, Name: e.Name})
				handler(Run{a, l.root}, e.Payload)
				a.announcing = false
			}
		}
	}
}

// sortListeners puts them in tree order, which does not depend on the order in which agents have asked for grafts.
func (t *Tree) sortListeners() {
	if len(t.grafts) == 0 {
		return
	}
	path := func(l listener) (positions []int32) {
		for u := l.root; u != nil; u = u.parent {
			positions = append(positions, u.position)
		}
		slices.Reverse(positions)
		return positions
	}
	t.listeners = slices.SortedFunc(slices.Values(t.listeners), func(x, y listener) int { return slices.Compare(path(x), path(y)) })
}
