package bt

import (
	"encoding/binary"
	"fmt"
	"sync"
	"time"
)

// Change is one change of an agent's running leaf.
type Change struct {
	// At is the agent's clock, rounded down to a millisecond, and Tick the number of its last tick.
	At   Time
	Tick int64
	// Leaf is the leaf that runs from here on, in the agent's present tree. If it is nil, either none does, or else
	// Removed says that a reload has since taken it away.
	Leaf    *Use
	Removed bool
	// Status is the tree's.
	Status Status
	// Halted says that what ran before was cut short, for that Cause, and did not finish. By is the node that won or
	// decided, or that had the error. It may be nil.
	Halted bool
	Cause  Cause
	By     *Use
}

// Why says what stopped the previous leaf, such as "halted by flee" or "error in bite". It is "" if nothing did.
func (c Change) Why() string {
	switch {
	case !c.Halted:
		return ""
	case c.By != nil && c.Cause == ByError:
		return "error in " + c.By.Title()
	case c.By != nil:
		return "halted by " + c.By.Title()
	case c.Cause == ByNode:
		return "halted"
	}
	return c.Cause.String()
}

// String returns the change on one line, such as "2.5s: flee (interrupt)".
func (c Change) String() string {
	what := "nothing runs"
	if c.Leaf != nil {
		what = c.Leaf.Title()
	} else if c.Removed {
		what = "a leaf that is gone"
	}
	if c.Halted {
		what += " (" + c.Why() + ")"
	}
	return fmt.Sprintf("%v: %s", c.At.Duration(), what)
}

// KeepHistory makes every agent, present and future, keep its last 32 changes of running leaf, until each caller has
// called stop. That takes under 512 bytes an agent, allocates nothing in a tick, and lets agents rest. Called from
// inside a tick, either takes effect as the tick ends.
func (c *Crowd) KeepHistory() (stop func()) {
	count := func(more int) {
		c.AfterTick(func() {
			c.historians += more
			for a := range c.Agents() {
				a.followCrowdHistory()
			}
		})
	}
	count(1)
	return sync.OnceFunc(func() { count(-1) })
}

func (a *Agent) followCrowdHistory() {
	if a.crowd.historians == 0 {
		a.history, a.watched = nil, 0
	} else if a.history == nil {
		a.history = &history{tree: a.tree, ring: make([]packedChange, historySize)}
		a.history.look(a)
	}
}

// History returns the agent's last changes of running leaf, oldest first, or nil without [Crowd.KeepHistory].
// Leaves that start together under a parallel have one each. A leaf that starts and ends within a tick has none.
func (a *Agent) History() []Change {
	h := a.history
	if h == nil {
		return nil
	}
	h.follow(a)
	changes := make([]Change, min(h.next, historySize))
	for i := range changes {
		at := (int(h.next) + historySize - len(changes) + i) % historySize
		word, tick, by := h.ring[at].unpack()
		c := Change{
			At:      Time(word>>timeShift) * millisecond,
			Tick:    a.ticks - int64(int32(uint32(a.ticks)-tick)),
			Status:  Status(word >> statusShift & 3),
			Removed: word&leafMask == removedLeaf,
			By:      a.tree.numbered(uint64(by)),
			Leaf:    a.tree.numbered(word & leafMask),
		}
		if why := word >> causeShift & 15; why != 0 {
			c.Halted, c.Cause = true, Cause(why-1)
		}
		changes[i] = c
	}
	return changes
}

const (
	historySize = 32
	millisecond = Time(time.Millisecond) * nanosecond

	// A change's word holds, from the lowest bit, its leaf's number, its status, its cause and its time.
	statusShift, causeShift, timeShift = 18, 20, 24
	leafMask                           = 1<<statusShift - 1
	removedLeaf                        = leafMask
)

// What Agent.watched holds in place of the cell of the one running leaf. It is 0 if no history is kept.
const (
	// watchStatus is for when nothing runs, which stays so for as long as the tree does not return running.
	watchStatus = -1
	watchAll    = -2
)

// history is all that a tick reads of an agent's. It is apart from the ring, so that a crowd's stay in the cache.
// Nodes and causes are numbered from 1.
type history struct {
	ring []packedChange
	tree *Tree
	// running has a bit for each running leaf, by its index modulo 64, and sum tells apart sets that share those bits.
	running uint64
	sum     uint32
	// cause and culprit are of a halt that is not yet recorded.
	culprit uint16
	cause   uint8
	// next counts the changes, but goes back by historySize rather than reach twice that.
	next uint8
}

// packedChange is a word, the low half of the tick's number, and the node that is to blame.
type packedChange [14]byte

func (p *packedChange) pack(word uint64, tick uint32, by uint16) {
	binary.LittleEndian.PutUint64(p[:], word)
	binary.LittleEndian.PutUint32(p[8:], tick)
	binary.LittleEndian.PutUint16(p[12:], by)
}

func (p *packedChange) unpack() (word uint64, tick uint32, by uint16) {
	return binary.LittleEndian.Uint64(p[:]), binary.LittleEndian.Uint32(p[8:]), binary.LittleEndian.Uint16(p[12:])
}

func (t *Tree) numbered(number uint64) *Use {
	if number == 0 || number > uint64(len(t.nodes)) {
		return nil
	}
	return t.nodes[number-1]
}

// shortNumber leaves out the far end of a huge tree.
func shortNumber(n *Use) uint16 {
	if n == nil || n.index >= 1<<16-1 {
		return 0
	}
	return uint16(n.index + 1)
}

// mayHaveChanged is asked after each tick. Most change nothing, which one cell shows.
func (a *Agent) mayHaveChanged() bool {
	if a.watched == 0 {
		return false
	} else if a.watched > 0 {
		return a.history.tree != a.tree || a.state[a.watched] == 0 // reading each in turn keeps them in the cache
	}
	return a.watched == watchAll || a.watched == watchStatus && a.status == Running
}

// hear notes why leaves end. What takes their place is known only after the tick.
func (h *history) hear(a *Agent, o *Observation) {
	switch {
	case o.What == TreeChanged && o.Cause == ByNode:
		a.watched = watchAll
	case o.What == TreeChanged:
		if h.follow(a); o.Cause == ByRestore {
			h.cause, h.culprit = uint8(ByRestore)+1, 0
		}
		h.look(a)
	case o.What == ErrorRaised:
		h.follow(a)
		h.cause, h.culprit, a.watched = uint8(ByError)+1, shortNumber(o.Node), watchAll
	case o.What == NodeHalted && o.Node.childless():
		h.follow(a)
		if h.running, a.watched = h.running&^leafBit(o.Node), watchAll; h.cause != uint8(ByError)+1 {
			h.cause, h.culprit = uint8(o.Cause)+1, shortNumber(o.By)
		}
	}
}

func leafBit(n *Use) uint64 { return 1 << (n.index & 63) }

// look records the leaves that have begun to run, or if some have only ended, the first that is left.
func (h *history) look(a *Agent) {
	h.follow(a)
	s := survey{before: h.running}
	if a.running(a.tree.root) {
		s.walk(a, a.tree.root)
	}
	if !s.added && (s.sum != h.sum || h.cause != 0 && !h.repeats()) {
		h.add(a, s.first)
	}
	h.running, h.sum, h.cause, h.culprit = s.running, s.sum, 0, 0
	switch {
	case s.first == nil:
		a.watched = watchStatus
	case s.concurrent:
		a.watched = watchAll
	default:
		a.watched = s.first.at
	}
}

// repeats keeps an error that comes in every tick from pushing out what led to it.
func (h *history) repeats() bool {
	if h.cause != uint8(ByError)+1 {
		return false
	}
	word, _, by := h.ring[(h.next+historySize-1)%historySize].unpack()
	return word>>causeShift&15 == uint64(h.cause) && by == h.culprit
}

func (h *history) add(a *Agent, leaf *Use) {
	word := uint64(a.now/millisecond)<<timeShift | uint64(h.cause)<<causeShift | uint64(a.status)<<statusShift
	if leaf != nil {
		word |= uint64(leaf.index) + 1
	}
	h.ring[h.next%historySize].pack(word, uint32(a.ticks), h.culprit)
	if h.next++; h.next == 2*historySize {
		h.next = historySize
	}
}

// survey is a walk over the running nodes.
type survey struct {
	before, running uint64
	sum             uint32
	first           *Use
	// concurrent says that another leaf may start while the first still runs.
	concurrent, added bool
}

func (s *survey) include(n *Use) {
	s.running, s.sum = s.running|leafBit(n), s.sum*31+uint32(n.index)+1
	if s.first == nil {
		s.first = n
	}
}

func (s *survey) walk(a *Agent, n *Use) {
	for n.kind.placed {
		i, children := a.place(n), a.tree.below(n)
		if i < 0 || i >= len(children) || !a.running(children[i]) {
			return
		}
		n = children[i]
	}
	if len(n.children) == 0 {
		if s.include(n); s.before&leafBit(n) == 0 {
			s.added = true
			a.history.add(a, n)
		}
		return
	}
	canRun := 0
	for _, child := range n.children {
		if child.at != 0 {
			canRun++
		}
		if a.running(child) {
			s.walk(a, child)
		}
	}
	s.concurrent = s.concurrent || canRun > 1
}

// follow renumbers the nodes if the agent has moved to another version of its tree.
func (h *history) follow(a *Agent) {
	if h.tree != a.tree {
		h.renumber(a)
	}
}

func (h *history) renumber(a *Agent) {
	targets := a.crowd.match(h.tree, a.tree)
	for i := range h.ring {
		word, tick, by := h.ring[i].unpack()
		if old := h.tree.numbered(word & leafMask); old != nil {
			if word |= removedLeaf; targets[old.index] != nil {
				word = word&^leafMask | uint64(targets[old.index].index+1)
			}
		}
		if by != 0 {
			by = shortNumber(targets[by-1])
		}
		h.ring[i].pack(word, tick, by)
	}
	if h.culprit != 0 {
		h.culprit = shortNumber(targets[h.culprit-1])
	}
	var s survey
	for i, target := range targets[:len(h.tree.nodes)] {
		if target != nil && target.childless() && h.running&leafBit(h.tree.nodes[i]) != 0 && a.running(target) {
			s.include(target)
		}
	}
	h.tree, h.running, h.sum = a.tree, s.running, s.sum
}

// match is [Tree.match], remembered until the reload or the tick in progress ends.
func (c *Crowd) match(old, tree *Tree) []*Use {
	c.mu.Lock()
	if c.matches == nil {
		c.matches = map[[2]*Tree][]*Use{}
		defer c.AfterTick(func() { c.matches = nil })
	}
	defer c.mu.Unlock()
	pair := [2]*Tree{old, tree}
	if c.matches[pair] == nil {
		c.matches[pair] = tree.match(old.shapes)
	}
	return c.matches[pair]
}
