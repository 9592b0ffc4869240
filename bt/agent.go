package bt

import (
	"errors"
	"fmt"
	"sync/atomic"
	"time"
)

// Agent is one actor's run of a tree: its node state, blackboard, clock and random generator. Unless a method says
// otherwise, it belongs to the goroutine that ticks its [Crowd].
type Agent struct {
	// What a resting agent needs comes first, to share a cache line.
	now Time
	// wake is when a resting agent must next be ticked; mail wakes it sooner.
	wake  Time
	step  Time
	ticks int64
	inbox atomic.Pointer[letter]
	// cur is the node whose code is running, to blame for a panic.
	cur    int32
	worker uint16
	status Status
	// outcome is set while a leaf's Exit runs, and announcing while an action hook does.
	outcome    Outcome
	announcing bool
	// observed is true while there are observers, which sends every node past them.
	observed  bool
	explained bool
	// irregular agents are closed or have a pace; mailed ones have events, an interrupt or a new claim in extra.
	irregular, mailed, closed bool
	// hasStates spares plain leaves a look into extra.
	hasStates bool
	// stamp counts ticks and restores, so it tells a tick from the one of the same number that a restore has undone.
	stamp uint32
	// round is the last round in which the agent was ticked on its own.
	round uint32
	// watched is what to look at after a tick, to know whether the history has changed.
	watched int32

	tree    *Tree
	state   []int64
	slots   []Value
	actor   any
	crowd   *Crowd
	extra   *extra
	rng     uint64
	id      uint64
	history *history
}

// extra is what most agents never need.
type extra struct {
	overflow map[address]Value
	nodeExtra

	events []Event
	// interrupted says that an interrupt waits for an uninterruptible node, and held is what it brings.
	interrupted bool
	held        []Event

	observers []*observer
	label     string
	serial    uint64
	// attachment belongs to the scripting layer.
	attachment any

	membership
	pace
}

func (a *Agent) more() *extra {
	if a.extra == nil {
		a.extra = &extra{}
	}
	return a.extra
}

// ID returns the agent's place in the order of spawning, from 1.
func (a *Agent) ID() uint64 { return a.id }

// Label returns the name that [WithLabel] gave, or else the tree's name and the agent's id.
func (a *Agent) Label() string {
	if a.extra != nil && a.extra.label != "" {
		return a.extra.label
	}
	return fmt.Sprintf("%s#%d", a.tree.Name(), a.id)
}

// Actor returns what the agent was spawned with.
func (a *Agent) Actor() any { return a.actor }

// Crowd returns the crowd that the agent is in.
func (a *Agent) Crowd() *Crowd { return a.crowd }

// Tree returns the version of the tree that the agent runs.
func (a *Agent) Tree() *Tree { return a.tree }

// Blackboard returns the agent's values.
func (a *Agent) Blackboard() Blackboard { return Blackboard{agent: a} }

// Status returns the result of the last tick.
func (a *Agent) Status() Status { return a.status }

// Now returns the agent's clock.
func (a *Agent) Now() Time { return a.now }

// Delta returns what the last tick added to the clock.
func (a *Agent) Delta() Time { return a.step }

// Ticks returns the number of the last tick, from 1.
func (a *Agent) Ticks() int64 { return a.ticks }

// Closed reports whether [Agent.Close] has taken effect.
func (a *Agent) Closed() bool { return a.closed }

// Tick advances the agent's clock by dt and ticks its tree, even if the agent is paused. An error in a leaf ends the
// tick, halts whatever was running and is returned as a *[Diagnostic], with Failure; the next tick starts clean.
func (a *Agent) Tick(dt time.Duration) (Status, error) {
	c := a.crowd
	if dt != c.dt || c.busy || a.closed || c.posted.Load() {
		if err := c.prepare(dt); err != nil {
			return Failure, err
		}
		if a.closed {
			return Failure, ErrClosed
		}
	}
	if a.round == uint32(c.round) {
		c.nextRound()
	}
	a.round = uint32(c.round)
	var problem *Diagnostic
	if a.rests(c.step) {
		c.rested++
	} else {
		c.busy = true
		if c.ticked++; c.ticked > c.publishAt {
			c.publishTicked()
			c.touches.aboutToRun(a)
		}
		problem = a.tick()
		if c.busy = false; a.mayHaveChanged() {
			a.history.look(a)
		}
	}
	if problem == nil && !c.unsettled() {
		return a.status, nil
	}
	status := a.status // a Halt that has waited clears it
	if problems := c.settle(problem); len(problems) > 0 {
		return status, problems[0]
	}
	return status, nil
}

// rests advances the clock, and reports whether that is all there is to this tick.
func (a *Agent) rests(step Time) bool {
	a.now, a.step = a.now.plus(step), step
	a.ticks++
	a.stamp++
	return a.now < a.wake && a.inbox.Load() == nil
}

// Halt ends whatever is running, so that the next tick starts from the root. Limiters, cooldowns, services and the
// blackboard keep what they have. The error is that of an Exit. From inside a tick, it takes effect as the tick ends.
func (a *Agent) Halt() error {
	return a.crowd.outsideTick(a, func() *Diagnostic { return a.stop(ByHalt) })
}

// Reset is [Agent.Halt], and also clears what nodes keep. It leaves the blackboard alone.
func (a *Agent) Reset() error {
	return a.crowd.outsideTick(a, func() *Diagnostic {
		defer clear(a.state)
		return a.stop(ByReset)
	})
}

// Close is [Agent.Halt], and also takes the agent out of its crowd for good. Its blackboard stays readable.
func (a *Agent) Close() error {
	return a.crowd.outsideTick(a, func() *Diagnostic {
		defer a.crowd.remove(a)
		return a.stop(ByClose)
	})
}

// Discard is [Agent.Close] without the exits, for an agent that has been saved and goes on elsewhere, where its runs will
// end. Async work is still cancelled.
func (a *Agent) Discard() {
	_ = a.crowd.outsideTick(a, func() *Diagnostic { // no exit runs, so none can fail
		if a.hasStates {
			for _, s := range a.extra.states {
				if work, ok := s.value.Object().(interface{ abandon(*Crowd) }); ok {
					work.abandon(a.crowd)
				}
			}
			a.extra.states, a.hasStates = nil, false
		}
		clear(a.state)
		a.status = 0
		a.crowd.remove(a)
		return nil
	})
}

// SetTree is [Agent.Reset], and also gives the agent another tree. It keeps its blackboard, except the keys private to
// subtrees, and gains the new tree's defaults. Its clock, events, id, label and squad stay.
func (a *Agent) SetTree(tree *Tree) error {
	if tree == nil {
		return errors.New("cannot give an agent no tree")
	}
	if a.closed {
		return ErrClosed
	}
	return a.crowd.outsideTick(a, func() *Diagnostic {
		if a.closed {
			return nil
		}
		problem := a.stop(ByReset)
		var keys []savedKey
		for at, v := range a.values() {
			if at.owner == 0 {
				keys = append(keys, savedKey{at, v})
			}
		}
		a.plant(tree, make([]int64, tree.cells))
		a.quietly(func() {
			for _, k := range keys {
				a.store(k.address, k.value)
			}
			a.fillDefaults(tree.defaults)
		})
		a.tellReplaced(ByReset)
		return problem
	})
}

// plant gives the agent a tree with that state, and no values.
func (a *Agent) plant(tree *Tree, state []int64) {
	if a.history != nil && a.tree.Name() != tree.Name() {
		*a.history = history{tree: tree, ring: make([]packedChange, historySize)}
	}
	if clear(a.slots); len(a.slots) != len(tree.keys.addresses) {
		a.slots = make([]Value, len(tree.keys.addresses))
	}
	a.tree, a.state, a.cur, a.wake, a.hasStates = tree, state, 0, 0, false
	if a.extra != nil {
		a.extra.overflow, a.extra.states = nil, nil
	}
}

// quietly writes keys without telling observers, who are about to hear that the whole agent has changed.
func (a *Agent) quietly(write func()) {
	explained := a.explained
	a.explained = false
	write()
	a.explained = explained
}

// Random returns 64 bits from the agent's own generator, which is SplitMix64.
func (a *Agent) Random() uint64 {
	a.rng += 0x9e3779b97f4a7c15
	return mix(a.rng)
}

func mix(z uint64) uint64 {
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

// fraction draws from the open interval between 0 and 1.
func (a *Agent) fraction() float64 { return (float64(a.Random()>>12) + 0.5) / (1 << 52) }

// Serial returns 1, then 2, and so on: numbers that depend on this agent's run alone.
func (a *Agent) Serial() uint64 {
	a.more().serial++
	return a.extra.serial
}
