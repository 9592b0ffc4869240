package bt

import (
	"cmp"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

const (
	maxWorkers = 1024
	// A worker takes batchSize agents at a time, or under a deadline fewer, so that they keep nearer to their turns.
	batchSize, timedBatchSize = 64, 8
	wakeTime                  = 100 * time.Microsecond
)

// worker is the scratch space of one goroutine of a tick.
type worker struct {
	ranks   []ranked
	effects []effect
	tally
	// batch is the agents that the worker has taken, and at the place among them of the last that it began to tick.
	batch []*Agent
	at    int
	// shift is the round that the worker's goroutine is on or has last done, and nil if it has no goroutine.
	shift atomic.Pointer[round]
	// next and end bound the agents that are this worker's to begin with. Others help when theirs are done.
	next atomic.Int64
	end  int64
	_    [64]byte // keeps workers off each other's cache lines
}

// tally is what a worker has done in the tick in progress.
type tally struct {
	problems               Diagnostics
	ticked, rested, putOff int64
}

// effect is something that an agent does to others. It lands after the tick, in the order of spawning.
type effect struct {
	from *Agent
	land func() error
}

type addressed struct {
	to *Agent
	*letter
	order string
}

// round is one parallel tick, which the caller's goroutine and some helpers share.
type round struct {
	agents          []*Agent
	batch           int64
	workers         []*worker
	leader, helpers sync.WaitGroup
	working         atomic.Int32
}

func (c *Crowd) newRound(agents []*Agent) *round {
	r := &round{agents: agents, batch: batchSize}
	if c.deadline != nil {
		r.batch = timedBatchSize
	}
	r.workers = c.workers[:min(len(c.workers), len(agents)/int(r.batch)+1)]
	shares := len(r.workers)
	if c.deadline != nil {
		shares = 1 // all take from the front of the queue
	}
	for i, w := range r.workers {
		w.next.Store(int64(len(agents) * min(i, shares) / shares))
		w.end = int64(len(agents) * min(i+1, shares) / shares)
	}
	return r
}

func (c *Crowd) tickInParallel(agents []*Agent) {
	r := c.newRound(agents)
	c.sorting.Store(true)
	r.helpers.Add(len(r.workers) - 1)
	r.working.Store(int32(len(r.workers) - 1))
	first := r.take(0) // before a helper can, since a tick that is out of time still ticks the first agent
	for index := 1; index < len(r.workers); index++ {
		if r.workers[index].shift.Swap(r) == nil {
			go c.help(index, nil)
		}
	}
	r.leader.Add(1)
	go c.lead(r, first)
	r.leader.Wait()
	spinUntil(func() bool { return r.working.Load() == 0 })
	r.helpers.Wait()
	c.sortMail()
}

// lead is the first worker's goroutine. It is not the caller's, so that what a leaf does to its goroutine has the same
// result whichever worker ticks it.
func (c *Crowd) lead(r *round, batch []*Agent) {
	done := false
	defer func() {
		if !done {
			go c.lead(r, c.workers[0].cutShort())
		}
	}()
	c.work(r, 0, batch)
	done = true
	r.leader.Done()
}

// cutShort follows a leaf that has ended the worker's goroutine, as a test's Fatal does. That is the agent's error.
// It returns the rest of the batch, for a new goroutine.
func (w *worker) cutShort() []*Agent {
	if w.at >= len(w.batch) {
		return nil
	}
	w.problems = append(w.problems, &Diagnostic{Message: errGoexit.Error(), Cause: errGoexit, Agent: w.batch[w.at]})
	return w.batch[w.at+1:]
}

// take returns the next batch of a worker's share, or nil.
func (r *round) take(share int) []*Agent {
	w := r.workers[share]
	if to := w.next.Add(r.batch); to-r.batch < w.end {
		return r.agents[to-r.batch : min(to, w.end)]
	}
	return nil
}

// work ticks a first batch, the worker's own share of the agents, and then what is left of the others'.
func (c *Crowd) work(r *round, index int, first []*Agent) {
	w := r.workers[index]
	w.batch = first
	for i := 0; i < len(r.workers); {
		c.tickAgents(index, w.batch)
		if w.batch = r.take((index + i) % len(r.workers)); w.batch == nil {
			i++
		}
	}
}

// help is a helper's goroutine. It stays for the next round if that comes at once, as it does in a simulation.
func (c *Crowd) help(index int, batch []*Agent) {
	w, left := c.workers[index], false
	defer func() {
		if !left {
			go c.help(index, w.cutShort())
		}
	}()
	for ; !left; batch = nil {
		r := w.shift.Load()
		c.work(r, index, batch)
		r.helpers.Done()
		r.working.Add(-1)
		spinUntil(func() bool { return w.shift.Load() != r })
		left = w.shift.CompareAndSwap(r, nil)
	}
}

// spinUntil waits without sleeping, for about as long as it would take to be woken from a sleep.
func spinUntil(done func() bool) {
	for began := time.Now(); !done() && time.Since(began) < wakeTime; {
		runtime.Gosched()
	}
}

// mail delivers a letter from the host. While workers tick, letters come in no repeatable order and from no known
// sender, so they wait until the end, and are then ordered by what they say.
func (c *Crowd) mail(to *Agent, l *letter) error {
	if c.sorting.Load() {
		order := l.Name + "\x00" + l.Payload.String()
		c.mu.Lock()
		defer c.mu.Unlock()
		if c.sorting.Load() {
			c.unsorted = append(c.unsorted, addressed{to, l, order})
			return nil
		}
	}
	return to.deliver(l)
}

func (c *Crowd) sortMail() {
	c.mu.Lock()
	slices.SortStableFunc(c.unsorted, func(x, y addressed) int { return cmp.Compare(x.order, y.order) })
	refused := slices.DeleteFunc(c.unsorted, func(l addressed) bool { return l.to.deliver(l.letter) == nil })
	c.unsorted = nil
	c.sorting.Store(false)
	c.mu.Unlock()
	for _, l := range refused { // outside the lock, since OnError may call the crowd
		c.workers[0].problems = append(c.workers[0].problems, l.to.problem(inboxFull()))
	}
}

func (a *Agent) afterTick(land func() error) {
	w := a.crowd.workers[a.worker]
	if w.effects = append(w.effects, effect{a, land}); len(w.effects) == 1 {
		a.crowd.effects.Store(true)
	}
}

func (c *Crowd) landEffects() (problems Diagnostics) {
	first := c.workers[0]
	for _, w := range c.workers[1:] {
		first.effects, w.effects = append(first.effects, w.effects...), slices.Delete(w.effects, 0, len(w.effects))
	}
	slices.SortStableFunc(first.effects, func(x, y effect) int { return cmp.Compare(x.from.id, y.from.id) })
	for _, e := range first.effects {
		if err := e.land(); err != nil {
			problems = append(problems, e.from.problem(err))
		}
	}
	first.effects = slices.Delete(first.effects, 0, len(first.effects))
	return problems
}

// raised counts an error of the agent's, gives it the history, and tells the crowd's listeners.
func (a *Agent) raised(d *Diagnostic) {
	d.History = a.History()
	a.crowd.counters.errors.Add(1)
	a.crowd.bulletin.raised(d)
}

// problem reports an error of the agent's that belongs to no node.
func (a *Agent) problem(err error) *Diagnostic {
	d := DiagnosticsOf(err)[0]
	d.Agent = a
	if a.raised(d); a.crowd.OnError != nil {
		a.crowd.OnError(d)
	}
	return d
}
