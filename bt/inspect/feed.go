package inspect

import (
	"slices"
	"sync"
	"time"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/bt/trace"
)

const (
	// lease is how long a live agent stays traced after a page last asked for it.
	lease = 5 * time.Second
	// patience is how long a request waits for the next tick, before it answers with what is known.
	patience = 250 * time.Millisecond
	// maxWatches limits the live agents that are traced at once, and maxOrders the changes that may wait.
	maxWatches = 16
	maxOrders  = 64
	// maxPins limits the films that are kept for pages which have stopped at a tick. Together they hold no more frames
	// than maxWatches agents do.
	maxPins = 256
)

// feed traces running agents for the page. Requests note what they want; sync, on the goroutine that ticks, sees to it.
type feed struct {
	frames int
	trees  *snapshots
	// post has sync called soon. find returns the agent with an id, or nil, and is called inside a sync.
	post func()
	find func(id uint64) *bt.Agent
	// leased says that agents are traced only while a page asks for them.
	leased bool

	// mu is never held while a request waits or writes.
	mu sync.Mutex
	// pending is closed by the next sync, which has been awaited since then. It is nil if none has been asked for.
	pending chan struct{}
	since   time.Time
	watches map[uint64]*watch
	// pins has the most recently used last.
	pins   []pin
	orders []func()
}

// watch is an agent that a page has asked for.
type watch struct {
	// begun is set by the first sync. If that finds no such agent, agent and ring stay nil.
	begun bool
	agent *bt.Agent
	past  []memory
	ring  *trace.Ring
	stop  func()
	until time.Time
	standing
}

// standing is how an agent is now, whatever tick is in view.
type standing struct {
	Paused bool `json:"paused"`
	Closed bool `json:"closed"`
}

// pin is a film with a tick at which a page has stopped.
type pin struct {
	agent uint64
	from  *trace.Ring
	*film
}

func newFeed(options Options) *feed {
	return &feed{frames: options.frames(), trees: &snapshots{}, watches: map[uint64]*watch{}}
}

// ask calls want with the lock held, and has a sync follow. If want returns true, it waits a little for that.
func (f *feed) ask(want func() (wait bool)) {
	f.mu.Lock()
	waits, first := want(), f.pending == nil
	if first {
		f.pending, f.since = make(chan struct{}), time.Now()
	}
	done, left := f.pending, patience-time.Since(f.since)
	f.mu.Unlock()
	if first {
		f.post()
	}
	if waits {
		select {
		case <-done:
		case <-time.After(left):
		}
	}
}

func (f *feed) standing(id uint64) standing {
	f.mu.Lock()
	defer f.mu.Unlock()
	if w := f.watches[id]; w != nil {
		return w.standing
	}
	return standing{}
}

func (f *feed) film(c cursor) *film {
	f.ask(func() bool {
		if c.agent == 0 {
			return false
		}
		if f.watches[c.agent] == nil {
			f.watches[c.agent] = &watch{}
		}
		f.watches[c.agent].until = time.Now().Add(lease)
		return !f.watches[c.agent].begun
	})
	f.mu.Lock()
	defer f.mu.Unlock()
	now := pin{agent: c.agent}
	if w := f.watches[c.agent]; w != nil && w.ring != nil {
		w.ring.Resize(f.frames)
		now.from, now.film = w.ring, w.film()
	}
	if c.tick == latest && now.film != nil {
		return now.film
	}
	return f.pinned(now, c)
}

// current returns the film of an agent that is being traced, or nil.
func (f *feed) current(id uint64) *film {
	f.mu.Lock()
	defer f.mu.Unlock()
	if w := f.watches[id]; w != nil && w.ring != nil {
		return w.film()
	}
	return nil
}

func (w *watch) film() *film {
	traced := w.ring.Trace().Agents[0]
	return &film{label: traced.Label, past: w.past, traced: traced}
}

// pinned returns the film that knows the most of a tick, and sees to it that one which knows as much is kept.
func (f *feed) pinned(now pin, c cursor) *film {
	quality := func(p pin) match {
		if p.agent != c.agent || p.film == nil {
			return -1
		}
		_, found := p.locate(c)
		return found
	}
	kept := pin{}
	if len(f.pins) > 0 {
		kept = slices.MaxFunc(f.pins, func(a, b pin) int { return int(quality(a) - quality(b)) })
	}
	if quality(now) > max(quality(kept), nearest) {
		kept = now
	}
	if quality(kept) > nearest {
		f.keep(kept)
	}
	if quality(kept) > quality(now) {
		return kept.film
	}
	return now.film
}

// keep makes a pin the most recently used, in place of any that holds no more than it does.
func (f *feed) keep(p pin) {
	f.pins = append(slices.DeleteFunc(f.pins, func(old pin) bool {
		return old.from == p.from && old.dropped() == p.dropped() && old.len() <= p.len()
	}), p)
	frames := 0
	for i, p := range slices.Backward(f.pins) {
		if frames += p.traced.Len(); frames > maxWatches*f.frames || len(f.pins)-i > maxPins {
			f.pins = slices.Delete(f.pins, 0, i+1)
			return
		}
	}
}

// order has change called with an agent between ticks. It returns the error of that, if it comes in time.
func (f *feed) order(id uint64, change func(*bt.Agent) error) (err error) {
	outcome := make(chan error, 1)
	f.ask(func() bool {
		if len(f.orders) == maxOrders {
			outcome <- errBacklog
			return false
		}
		f.orders = append(f.orders, func() {
			agent := f.find(id)
			if agent == nil || agent.Closed() {
				outcome <- errGone
				return
			}
			outcome <- change(agent)
			if w := f.watches[id]; w != nil && w.ring != nil {
				w.ring.Flush()
			}
		})
		return true
	})
	select {
	case err = <-outcome:
	default:
	}
	return err
}

// sync does all that requests have asked for, and then calls also, before it lets them go on. It belongs to the
// goroutine that ticks.
func (f *feed) sync(also func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.leased {
		f.expire()
	}
	for id, w := range f.watches {
		if !w.begun {
			f.begin(w, f.find(id), f.frames)
		}
	}
	for _, order := range f.orders {
		order()
	}
	for id, w := range f.watches {
		if w.agent != nil {
			w.standing = standing{w.agent.Paused(), w.agent.Closed()}
		} else if w.agent = f.find(id); w.agent != nil { // a link can name an agent before it is spawned
			f.begin(w, w.agent, f.frames)
		}
	}
	if also(); f.pending != nil {
		close(f.pending)
	}
	f.pending, f.orders = nil, nil
}

// begin starts to trace an agent, which may be nil. The caller holds the lock.
func (f *feed) begin(w *watch, agent *bt.Agent, frames int) {
	if w.begun, w.agent, w.Closed = true, agent, agent == nil; agent != nil {
		w.past, w.ring = recall(agent, agent.History(), f.trees), trace.NewRing(frames)
		w.stop = sync.OnceFunc(w.ring.Add(agent))
	}
}

// expire ends the watches whose lease is over, and the oldest if there are too many.
func (f *feed) expire() {
	var ends []time.Time
	for _, w := range f.watches {
		ends = append(ends, w.until)
	}
	slices.SortFunc(ends, time.Time.Compare)
	for id, w := range f.watches {
		if time.Now().After(w.until) || w.until.Before(ends[max(len(ends)-maxWatches, 0)]) {
			w.end()
			delete(f.watches, id)
		}
	}
}

func (w *watch) end() {
	if w.stop != nil {
		w.stop()
	}
}
