package inspect

import (
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/bt/trace"
)

const (
	// lease is how long an agent stays traced after a page last asked for it.
	lease = 5 * time.Second
	// patience is how long a request waits for the next tick, before it answers with what is known.
	patience = 250 * time.Millisecond
	// relist is how old the list of agents may be.
	relist = time.Second
	// maxWatches limits the agents that pages may have traced at once, and maxOrders the changes that may wait.
	maxWatches = 16
	maxOrders  = 64
)

// feed is a source of live agents. Requests note what they want; sync, on the goroutine that ticks, sees to it.
type feed struct {
	frames int
	// post has sync called soon.
	post func()

	// mu is never held while a request waits or writes.
	mu    sync.Mutex
	crowd *bt.Crowd
	// pending is closed by the next sync, which has been awaited since then. It is nil if none has been asked for.
	pending chan struct{}
	since   time.Time
	// expiry brings the sync that ends the leases.
	expiry *time.Timer

	rows     []row
	listedAt time.Time
	wantList bool
	// keepClosed leaves closed agents in the list.
	keepClosed bool
	wanted     []row
	described  map[uint64]row
	paused     map[uint64]bool
	watches    map[uint64]*watch
	orders     []func()
}

type watch struct {
	agent *bt.Agent
	// ring is nil until the next sync. A watch that is kept has no lease.
	ring  *trace.Ring
	stop  func()
	until time.Time
	kept  bool
	// held is the last history that had the frame at which a page has stopped.
	held *trace.History
}

func newFeed(options Options) *feed {
	return &feed{frames: options.frames(), watches: map[uint64]*watch{}, paused: map[uint64]bool{}}
}

// ask calls want with the lock held. If that returns true, it waits a little for a sync.
func (f *feed) ask(want func() bool) {
	f.mu.Lock()
	if !want() {
		f.mu.Unlock()
		return
	}
	first := f.pending == nil
	if first {
		f.pending, f.since = make(chan struct{}), time.Now()
	}
	done, wait := f.pending, patience-time.Since(f.since)
	f.mu.Unlock()
	if first {
		f.post()
	}
	select {
	case <-done:
	case <-time.After(wait):
	}
}

// standing reports whether requests have long been waiting for a tick, and whether a page has paused that agent.
func (f *feed) standing(id uint64) (stalled, paused bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.pending != nil && time.Since(f.since) > time.Second, f.paused[id]
}

func (f *feed) list() []row {
	f.ask(func() bool {
		f.wantList = time.Since(f.listedAt) > relist
		return f.wantList
	})
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.rows
}

func (f *feed) describe(rows []row) []row {
	f.ask(func() bool {
		f.wanted = slices.Clone(rows)
		return true
	})
	f.mu.Lock()
	defer f.mu.Unlock()
	for i, r := range rows {
		if known := f.described[r.ID]; known.agent == r.agent {
			rows[i] = known
		}
	}
	return rows
}

// askAbout is ask for an agent, if there is one with that id.
func (f *feed) askAbout(id uint64, want func(*bt.Agent) bool) {
	f.list()
	f.ask(func() bool {
		i := slices.IndexFunc(f.rows, func(r row) bool { return r.ID == id })
		return i >= 0 && want(f.rows[i].agent)
	})
}

func (f *feed) history(id uint64, at int) *trace.History {
	if h := f.renew(id, at); h != nil {
		return h
	}
	f.askAbout(id, func(agent *bt.Agent) bool {
		leased := 0
		for _, w := range f.watches {
			if !w.kept {
				leased++
			}
		}
		if f.watches[id] == nil && leased < maxWatches {
			f.watches[id] = &watch{agent: agent, until: time.Now().Add(lease)}
		}
		return f.watches[id] != nil
	})
	return f.renew(id, at)
}

// renew extends an agent's lease and returns its history, or nil if it is not yet traced.
func (f *feed) renew(id uint64, at int) *trace.History {
	f.mu.Lock()
	defer f.mu.Unlock()
	w := f.watches[id]
	if w == nil {
		return nil
	}
	if w.until = time.Now().Add(lease); w.ring == nil {
		return nil
	}
	h := w.ring.Trace().Agents[0]
	if at >= h.Dropped {
		w.held = h
	} else if w.held != nil && at >= w.held.Dropped {
		return w.held
	}
	return h
}

// order has change called with an agent between ticks. It reports whether that will happen.
func (f *feed) order(id uint64, change func(*bt.Agent)) (taken bool) {
	f.askAbout(id, func(agent *bt.Agent) bool {
		if taken = len(f.orders) < maxOrders; taken {
			f.orders = append(f.orders, func() { change(agent) })
		}
		return taken
	})
	return taken
}

// sync does all that requests have asked for. It belongs to the goroutine that ticks.
func (f *feed) sync() {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.wantList {
		f.relist()
	}
	f.tend()
	for _, order := range f.orders {
		order()
	}
	if f.wanted != nil {
		f.described = map[uint64]row{}
		for _, r := range f.wanted {
			f.described[r.ID] = f.doing(r)
		}
	}
	if f.pending != nil {
		close(f.pending)
	}
	f.pending, f.wantList, f.wanted, f.orders = nil, false, nil, nil
	if !f.keepClosed && time.Since(f.listedAt) > lease {
		f.rows, f.described = nil, nil
	}
	if f.expiry == nil && (len(f.watches) > 0 || f.rows != nil) && !f.keepClosed {
		f.expiry = time.AfterFunc(lease/2, func() {
			f.ask(func() bool {
				f.expiry = nil
				return true
			})
		})
	}
}

// relist makes a new list, since requests may be reading the old one. Only new agents cost more than a copy.
func (f *feed) relist() {
	if f.listedAt = time.Now(); f.crowd == nil {
		return
	}
	old, rows := f.rows, make([]row, 0, len(f.rows))
	for agent := range f.crowd.Agents() {
		for ; len(old) > 0 && old[0].ID < agent.ID(); old = old[1:] {
			if f.keepClosed {
				rows = append(rows, old[0])
			}
		}
		if len(old) > 0 && old[0].agent == agent {
			rows, old = append(rows, old[0]), old[1:]
		} else {
			rows = append(rows, row{ID: agent.ID(), Label: agent.Label(), Tree: agent.Tree().Name(), agent: agent})
		}
	}
	if f.rows = rows; f.keepClosed {
		f.rows = append(rows, old...)
	}
}

// tend starts the watches that are new, and ends those whose lease is over.
func (f *feed) tend() {
	for id, w := range f.watches {
		if w.ring == nil {
			w.ring = trace.NewRing(f.frames)
			w.stop = w.ring.Add(w.agent)
		}
		if !w.kept && time.Now().After(w.until) {
			w.stop()
			delete(f.watches, id)
		}
	}
}

func (f *feed) doing(r row) row {
	var names []string
	for _, leaf := range r.agent.Running() {
		names = append(names, leaf.Title())
	}
	r.Status, r.Action, r.Paused = r.agent.Status().String(), strings.Join(names, ", "), f.paused[r.ID]
	if r.agent.Closed() {
		r.Action = "closed"
	}
	return r
}
