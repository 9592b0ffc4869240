package bt

import "slices"

// What says what an [Observation] is of.
type What uint8

// What observers are told, with the fields of an [Observation] that each fills.
const (
	TickBegan    What = iota
	TickEnded         // Status
	NodeEntered       // Node
	NodeReturned      // Node, Status. A node that an error cuts short does not return
	NodeHalted        // Node, Cause, By
	Scored            // Node, an option of a utility; Value. Reads that came since the last node are its score's
	EventSeen         // Name, Value
	Interrupted
	ErrorRaised // Node, Err
	// TreeChanged has a Cause. After a reload, a restore or the reset of SetTree, nodes seen before may no longer be in
	// the agent's tree. With ByNode, a tick has added a subtree that a key names, and nodes keep their indices.
	TreeChanged
	AgentClosed
	ValueRead  // Name, such as "bb.hp" or "actor:distance_to(bb.mouse)"; Value; Key, if it is a blackboard key
	KeyWritten // Key, Value. This and ValueRead have a Node only inside its Exit
	Handling   // Node, the root of the tree whose handler is about to run; Name, the event
)

// Observation is one thing that an agent did.
type Observation struct {
	What   What
	Status Status
	Cause  Cause
	Node   *Use
	By     *Use
	Name   string
	// Key is a full name, as from [Blackboard.FullName].
	Key string
	// Value may be a table that changes later: describe it at once.
	Value Value
	Err   *Diagnostic
}

type observer struct {
	tell     func(Observation)
	explains bool
}

// Observe calls tell with all that the agent does but its reads and writes, until stop is called. With workers, it is
// called on the goroutine that ticks the agent. An agent that has no observers pays nothing for this.
func (a *Agent) Observe(tell func(Observation)) (stop func()) { return a.watch(&observer{tell, false}) }

// Explain is [Agent.Observe], with reads and writes too.
func (a *Agent) Explain(tell func(Observation)) (stop func()) { return a.watch(&observer{tell, true}) }

func (a *Agent) watch(o *observer) (stop func()) {
	set := func(observers []*observer) {
		a.extra.observers, a.observed, a.wake = observers, len(observers) > 0, 0
		a.explained = slices.ContainsFunc(observers, func(o *observer) bool { return o.explains })
	}
	set(append(slices.Clip(a.more().observers), o))
	return func() {
		set(slices.DeleteFunc(slices.Clone(a.extra.observers), func(other *observer) bool { return other == o }))
	}
}

// Explained reports whether an observer wants to know what the agent reads.
func (a *Agent) Explained() bool { return a.explained }

// Note reports something that a leaf has read to the observers of [Agent.Explain]. The key is empty unless that was a
// blackboard key.
func (a *Agent) Note(name, key string, v Value) {
	a.tell(Observation{What: ValueRead, Node: a.exiting(), Name: name, Key: key, Value: v})
}

func (a *Agent) tell(o Observation) {
	if a.observed || a.watched != 0 || o.What == ErrorRaised {
		a.tellAll(&o)
	}
}

func (a *Agent) tellAll(o *Observation) {
	if o.What == ErrorRaised {
		a.raised(o.Err)
	}
	if a.history != nil {
		a.history.hear(a, o)
	}
	if !a.observed {
		return
	}
	for _, watcher := range a.extra.observers {
		if o.What < ValueRead || watcher.explains {
			watcher.tell(*o)
		}
	}
}

// exiting returns the node whose Exit is running, or nil.
func (a *Agent) exiting() *Use {
	if a.outcome == 0 {
		return nil
	}
	return a.tree.nodes[a.cur]
}

func (a *Agent) tellRead(k Key) {
	key := a.tree.display(a.tree.keys.addresses[k.slot])
	a.Note("bb."+key, key, a.slots[k.slot])
}

func (a *Agent) tellWrite(at address, v Value) {
	a.tell(Observation{What: KeyWritten, Node: a.exiting(), Key: a.tree.display(at), Value: v})
}

// tellReplaced says that the whole agent has changed, and then what each key now holds.
func (a *Agent) tellReplaced(why Cause) {
	if a.tell(Observation{What: TreeChanged, Cause: why}); a.explained {
		for at, v := range a.values() {
			a.tellWrite(at, v)
		}
	}
}

// explain gives the figure behind a built-in node's decision.
func (a *Agent) explain(name string, f float64) {
	if a.explained {
		a.Note(name, "", Number(f))
	}
}

func (a *Agent) visitObserved(n *Use) Status {
	a.tell(Observation{What: NodeEntered, Node: n})
	if a.explained && !n.behavior.Notes {
		for _, b := range n.bound {
			a.tellRead(b.key)
		}
	}
	s := n.run(a, n)
	a.tell(Observation{What: NodeReturned, Node: n, Status: s})
	return s
}
