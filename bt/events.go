package bt

import (
	"fmt"
	"slices"
)

// MaxEvents limits the events that may wait for one agent's next tick.
const MaxEvents = 10_000

// Event is something that happened to an agent. It is seen throughout one tick.
type Event struct {
	Name    string
	Payload Value
}

// letter is an event or an interrupt on its way. An agent's inbox is a stack of them that needs no lock.
type letter struct {
	Event
	// urgent says that this one or one below it is an interrupt.
	interrupt, urgent bool
	// count is the number of letters in the stack from this one down.
	count int
	next  *letter
}

// Emit raises an event for the agent's next tick. It may be called from any goroutine, and fails only past [MaxEvents].
func (a *Agent) Emit(event string, payload any) error {
	return a.crowd.mail(a, &letter{Event: Event{event, a.crowd.Types.ValueOf(payload)}})
}

// Interrupt makes the next tick halt everything and evaluate the tree from its root; it waits while an uninterruptible
// node runs. The event, unless it is "", is seen in the tick that consumes the interrupt.
// It may be called from any goroutine, and fails only past [MaxEvents].
func (a *Agent) Interrupt(event string, payload any) error {
	return a.crowd.mail(a, &letter{Event: Event{event, a.crowd.Types.ValueOf(payload)}, interrupt: true})
}

// Events returns the events of the tick in progress, in order. The caller must not keep or change the slice.
func (a *Agent) Events() []Event {
	if !a.mailed {
		return nil
	}
	return a.extra.events
}

// Emit raises an event for this agent's next tick.
func (r Run) Emit(e Event) error { return r.agent.deliver(&letter{Event: e}) }

// Send raises an event for another agent of the crowd. It is delivered when the tick ends, in the senders' order of
// spawning, so that it does not matter who ticks first. One for a closed agent is dropped.
func (r Run) Send(to *Agent, e Event) {
	if to == nil {
		r.Abort(fmt.Errorf("there is no agent to send %q to", e.Name))
	}
	r.agent.afterTick(func() error {
		if to.closed {
			return nil
		}
		return to.deliver(&letter{Event: e})
	})
}

func (a *Agent) deliver(l *letter) error {
	for {
		if l.stackOn(a.inbox.Load()); l.count > MaxEvents {
			return inboxFull()
		}
		if a.inbox.CompareAndSwap(l.next, l) {
			a.crowd.touch(a)
			return nil
		}
	}
}

// putBack returns events to the inbox, before those that have come since, as far as there is room.
func (a *Agent) putBack(events []Event) {
	for len(events) > 0 {
		old := a.inbox.Load()
		var letters []letter
		for l := old; l != nil; l = l.next {
			letters = append(letters, *l)
		}
		for _, e := range slices.Backward(events[:min(len(events), MaxEvents-len(letters))]) {
			letters = append(letters, letter{Event: e})
		}
		var top *letter
		for i := range slices.Backward(letters) {
			letters[i].stackOn(top)
			top = &letters[i]
		}
		if a.inbox.CompareAndSwap(old, top) {
			return
		}
	}
}

func (l *letter) stackOn(below *letter) {
	l.next, l.count, l.urgent = below, 1, l.interrupt
	if below != nil {
		l.count, l.urgent = below.count+1, l.interrupt || below.urgent
	}
}

func inboxFull() error {
	return &Diagnostic{Code: "inbox-full", Message: fmt.Sprintf("%d events already wait for the agent's next tick", MaxEvents)}
}

// openMail moves the inbox into this tick's events, and consumes an interrupt if nothing holds it up.
// The caller then halts the tree.
func (a *Agent) openMail() (interrupted bool) {
	top := a.inbox.Swap(nil)
	if top == nil && !a.mailed {
		return false
	}
	e, locked := a.more(), a.locked(a.tree.root)
	if a.mailed = true; e.won {
		e.won = false
		a.afterTick(a.lapseClaims)
	}
	held := len(e.held)
	for l := top; l != nil; l = l.next {
		switch e.interrupted = e.interrupted || l.interrupt; {
		case l.interrupt && l.Name == "":
		case !l.interrupt || !locked:
			e.events = append(e.events, l.Event)
		case len(e.held) < MaxEvents:
			e.held = append(e.held, l.Event)
		}
	}
	slices.Reverse(e.events)
	slices.Reverse(e.held[held:])
	consumed := e.interrupted && !locked
	if consumed {
		e.events, e.held, e.interrupted = slices.Insert(e.events, 0, e.held...), nil, false
		a.tell(Observation{What: Interrupted})
	}
	for _, event := range e.events {
		a.tell(Observation{What: EventSeen, Name: event.Name, Value: event.Payload})
	}
	return consumed
}
