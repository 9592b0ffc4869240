package bt

import (
	"cmp"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
)

// This file and heap.go hold what a scripting layer, such as package luabridge, needs of the engine. Games do not.

// Round numbers the rounds in which agents are ticked. It changes with each [Crowd.Tick], and for agents that are
// ticked one by one, when one of them is ticked for a second time.
func (c *Crowd) Round() int64 { return c.round }

// AfterTick has task called on the ticking goroutine once the tick in progress has ended, and all that it put off has
// been done; with no tick in progress, it calls it now. Any worker may call it. Other goroutines use [Crowd.Post].
func (c *Crowd) AfterTick(task func()) {
	if !c.busy {
		task()
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.afterwards = append(c.afterwards, task)
	c.effects.Store(true)
}

// Attachment returns what [Agent.Attach] stored, or nil.
func (a *Agent) Attachment() any {
	if a.extra == nil {
		return nil
	}
	return a.extra.attachment
}

// Attach stores the scripting layer's own record of the agent. It is not saved, and nothing but Attach changes it.
// If it has a method Closed(), that is called as the agent is closed.
func (a *Agent) Attach(record any) { a.more().attachment = record }

// Refit replaces a leaf's Tick at this use with one that does the same in less time, unless a host has wrapped it.
// Any worker may call it.
func (u *Use) Refit(tick, quicker func(Run) Status) {
	atomic.CompareAndSwapPointer(&u.tick, pointerOf(tick), pointerOf(quicker))
}

// Holder is an [Agent] or a [Squad].
type Holder interface {
	Visit(visit func(Site, Value) Value)
	// AppendValues appends what Visit would visit, and perhaps more. It is quicker, for a caller that only looks.
	AppendValues(to []Value) []Value
}

// AppendHolders appends the agents that are not closed, and the squads in no fixed order.
func (c *Crowd) AppendHolders(to []Value) []Value {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, a := range c.agents {
		if c.gone == 0 || !a.closed {
			to = append(to, Object(a))
		}
	}
	for _, s := range c.squads {
		to = append(to, Object(s))
	}
	return to
}

// Touches returns the holders that have been given values since the last call. That spares a layer which looks for
// something in all agents, many times in a frame, most of the work. If they are not known, as after [Crowd.Tick] or a
// reload, anything may have changed. It may be called only between ticks.
//
// For as long as they are known, running is called with an agent before code runs that may change what the agent can
// reach: an exit, or [Agent.Tick]. It returns false if the caller has lost interest.
func (c *Crowd) Touches(running func(*Agent) bool) (touched []Holder, known bool) {
	l := &c.touches
	l.mu.Lock()
	defer l.mu.Unlock()
	touched, known = l.list, l.on.Swap(true)
	l.list, l.running, c.publishAt = nil, running, 0
	l.last.Store(nil)
	return touched, known
}

// touchLog is on from a call of Touches until it loses track.
type touchLog struct {
	on      atomic.Bool
	running func(*Agent) bool
	// last is the agent that running was last told of, unless something has been touched since.
	last atomic.Pointer[Agent]

	mu   sync.Mutex
	list []Holder
}

// maxTouches bounds the log of a host that has stopped asking for it.
const maxTouches = 4096

func (c *Crowd) touch(h Holder) {
	if c.touches.on.Load() {
		c.touches.add(h)
	}
}

func (l *touchLog) add(h Holder) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.last.Store(nil); len(l.list) == maxTouches {
		l.list = nil
		l.loseTrack()
	} else if len(l.list) == 0 || l.list[len(l.list)-1] != h {
		l.list = append(l.list, h)
	}
}

// aboutToRun says that code may now change what the agent can reach.
func (l *touchLog) aboutToRun(a *Agent) {
	if l.on.Load() && a.crowd.busy && l.last.Swap(a) != a && !l.running(a) {
		l.loseTrack()
	}
}

func (l *touchLog) loseTrack() { l.on.Store(false) }

// Site is where an agent or a squad holds a value.
type Site struct {
	what  siteKind
	owner int32
	name  string
	tree  *Tree
	node  *Use
}

type siteKind uint8

const (
	inKey siteKind = iota
	inRun
	inEvent
	inActor
)

// String returns `the key "gold"`, `the run of "patrol"` or `the event "hit"`.
func (s Site) String() string {
	switch {
	case s.what == inEvent:
		return "the event " + strconv.Quote(s.name)
	case s.what == inRun:
		return "the run of " + strconv.Quote(cmp.Or(s.node.Name(), s.node.Kind()))
	case s.what == inActor:
		return "the actor"
	case s.owner != 0:
		return "the key " + strconv.Quote(s.tree.display(address{s.owner, s.name}))
	}
	return "the key " + strconv.Quote(s.name)
}

// Name returns that of the key or the event, if the site is one.
func (s Site) Name() string { return s.name }

// InEvent reports whether the site is the payload of an event.
func (s Site) InEvent() bool { return s.what == inEvent }

func (t *Tree) site(at address) Site { return Site{inKey, at.owner, at.name, t, nil} }

// Visit calls visit with each value that the agent holds in its keys, its runs and its events, in no fixed order, and
// stores what visit returns in its place. A [List], and the list of a for_each, is visited item by item, and closes up
// over an item that becomes nil. Visit allocates nothing unless a list changes, and observers are not told of it.
// It is for the goroutine that ticks the agent.
func (a *Agent) Visit(visit func(Site, Value) Value) {
	for i, v := range a.slots {
		if !v.IsNil() {
			a.slots[i] = visitValue(a.tree.site(a.tree.keys.addresses[i]), v, visit)
		}
	}
	for l := a.inbox.Load(); l != nil; l = l.next {
		l.visit(visit)
	}
	e := a.extra
	if e == nil {
		return
	}
	if len(e.overflow) > 0 {
		visitMap(e.overflow, a.tree.site, visit)
	}
	for i := range e.events {
		e.events[i].visit(visit)
	}
	for i := range e.held {
		e.held[i].visit(visit)
	}
	for i, s := range slices.Backward(e.states) {
		n := a.tree.nodes[s.node]
		site := Site{what: inRun, node: n}
		if items, ok := s.value.Object().(itemList); ok && n.holdsItems() {
			for j, item := range items {
				items[j] = visitValue(site, item, visit)
				if items[j].IsNil() && !item.IsNil() {
					items[j] = Object(goneItem{})
				}
			}
			a.closeUpLoop(n)
		} else if e.states[i].value = visitValue(site, s.value, visit); e.states[i].value.IsNil() {
			a.setState(n, Value{})
		}
	}
}

// AppendValues implements [Holder].
func (a *Agent) AppendValues(to []Value) []Value {
	for _, v := range a.slots {
		to = appendValue(to, v)
	}
	for l := a.inbox.Load(); l != nil; l = l.next {
		to = appendValue(to, l.Payload)
	}
	e := a.extra
	if e == nil {
		return to
	}
	for i := range e.states {
		to = appendValue(to, e.states[i].value)
	}
	for _, events := range [...][]Event{e.events, e.held} {
		for i := range events {
			to = appendValue(to, events[i].Payload)
		}
	}
	return appendMap(to, e.overflow)
}

// AppendValues implements [Holder].
func (s *Squad) AppendValues(to []Value) []Value { return appendMap(to, s.values) }

func appendMap[K comparable](to []Value, values map[K]Value) []Value {
	if len(values) > 0 {
		for _, v := range values {
			to = appendValue(to, v)
		}
	}
	return to
}

func appendValue(to []Value, v Value) []Value {
	items, isList := v.Object().(itemList)
	if !isList {
		return append(to, v)
	}
	for _, item := range items {
		to = appendValue(to, item)
	}
	return to
}

// holdsItems reports whether the node's state is its own copy of a list, with its place in that in its second cell.
func (u *Use) holdsItems() bool { return u.kind.iterates }

// goneItem stands for an entity that is gone, until it has been taken out of its list.
type goneItem struct{}

func isGone(v Value) bool {
	_, gone := v.Object().(goneItem)
	return gone
}

// closeUpLoop takes the items that are gone out of a for_each's list. One that it is working on becomes nil instead.
func (a *Agent) closeUpLoop(n *Use) {
	items, _ := a.stateOf(n).Object().(itemList)
	if !slices.ContainsFunc(items, isGone) {
		return
	}
	next := int(min(uint64(a.state[n.at+1]), uint64(len(items))))
	if next < len(items) && isGone(items[next]) && a.running(n.children[0]) {
		items[next] = Value{}
	}
	for _, item := range items[:next] {
		if isGone(item) {
			a.state[n.at+1]--
		}
	}
	a.setState(n, Object(slices.DeleteFunc(items, isGone)))
}

// Visit is [Agent.Visit] for a squad's values, between ticks.
func (s *Squad) Visit(visit func(Site, Value) Value) {
	visitMap(s.values, func(key string) Site { return Site{name: key} }, func(at Site, v Value) Value {
		now := visit(at, v)
		if !now.Identical(v) {
			s.changes.Add(1)
		}
		return now
	})
}

func (e *Event) visit(visit func(Site, Value) Value) {
	e.Payload = visitValue(Site{what: inEvent, name: e.Name}, e.Payload, visit)
}

func visitMap[K comparable](values map[K]Value, siteOf func(K) Site, visit func(Site, Value) Value) {
	for key, v := range values {
		if now := visitValue(siteOf(key), v, visit); now.IsNil() {
			delete(values, key)
		} else if !now.Identical(v) {
			values[key] = now
		}
	}
}

// visitValue copies a list that changes, since agents may share it.
func visitValue(site Site, v Value, visit func(Site, Value) Value) Value {
	if v.IsNil() {
		return v
	}
	items, isList := v.Object().(itemList)
	if !isList {
		return visit(site, v)
	}
	var changed itemList
	for i, item := range items {
		now := visitValue(site, item, visit)
		if changed == nil && !now.Identical(item) {
			changed = append(make(itemList, 0, len(items)), items[:i]...)
		}
		if changed != nil && (!now.IsNil() || item.IsNil()) {
			changed = append(changed, now)
		}
	}
	if changed == nil {
		return v
	}
	return Object(changed)
}
