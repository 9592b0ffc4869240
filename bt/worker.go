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
	// batch is how many agents a worker takes at a time.
	batch    = 64
	wakeTime = 100 * time.Microsecond
)

// worker is the scratch space of one goroutine of a tick.
type worker struct {
	ranks    []ranked
	effects  []effect
	problems Diagnostics
	// shift is the round that the worker's goroutine is on or has last done, and nil if it has no goroutine.
	shift atomic.Pointer[round]
	// next and end bound the agents that are this worker's to begin with. Others help when theirs are done.
	next atomic.Int64
	end  int64
	_    [64]byte // keeps workers off each other's cache lines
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

// Tick ticks every agent that is due, in the order of spawning, and then lands what they sent and wrote to squads.
// One agent's error does not disturb the others: the error is a [Diagnostics], with one for each agent that failed.
func (c *Crowd) Tick(dt time.Duration) error {
	if err := c.prepare(dt); err != nil {
		return err
	}
	c.ticks++
	c.round++
	defer func() { c.round++ }()
	c.busy = true
	if agents := c.list(); c.parallel {
		c.tickInParallel(agents)
	} else {
		c.tickAgents(0, agents)
	}
	c.busy = false
	var problems Diagnostics
	for _, w := range c.workers {
		problems, w.problems = append(problems, w.problems...), nil
	}
	slices.SortStableFunc(problems, func(x, y *Diagnostic) int { return cmp.Compare(x.Agent.id, y.Agent.id) })
	return append(problems, c.settle(nil)...).orNil()
}

func (c *Crowd) tickAgents(index int, agents []*Agent) {
	w := c.workers[index]
	for _, a := range agents {
		step, due := c.step, true
		if a.irregular {
			step, due = a.due(c.ticks, step)
		}
		if !due || a.rests(step) {
			continue
		}
		a.worker = uint16(index)
		if problem := a.tick(); problem != nil {
			w.problems = append(w.problems, problem)
		}
		if !c.parallel && len(c.stops) > 0 {
			w.problems = append(w.problems, c.runStops()...)
		}
	}
}

// round is one parallel tick, which the caller's goroutine and some helpers share.
type round struct {
	agents  []*Agent
	workers []*worker
	helpers sync.WaitGroup
	working atomic.Int32
}

func (c *Crowd) tickInParallel(agents []*Agent) {
	r := &round{agents: agents, workers: c.workers[:min(len(c.workers), len(agents)/batch+1)]}
	for i, w := range r.workers {
		w.next.Store(int64(len(agents) * i / len(r.workers)))
		w.end = int64(len(agents) * (i + 1) / len(r.workers))
	}
	c.sorting.Store(true)
	r.helpers.Add(len(r.workers) - 1)
	r.working.Store(int32(len(r.workers) - 1))
	for index := 1; index < len(r.workers); index++ {
		if r.workers[index].shift.Swap(r) == nil {
			go c.help(index)
		}
	}
	c.work(r, 0)
	spinUntil(func() bool { return r.working.Load() == 0 })
	r.helpers.Wait()
	c.sortMail()
}

// work ticks a worker's own share of the agents, and then what is left of the others'.
func (c *Crowd) work(r *round, index int) {
	for i := range r.workers {
		share := r.workers[(index+i)%len(r.workers)]
		for to := share.next.Add(batch); to-batch < share.end; to = share.next.Add(batch) {
			c.tickAgents(index, r.agents[to-batch:min(to, share.end)])
		}
	}
}

// help is a helper's goroutine. It stays for the next round if that comes at once, as it does in a simulation.
func (c *Crowd) help(index int) {
	shift := &c.workers[index].shift
	for {
		r := shift.Load()
		c.work(r, index)
		r.helpers.Done()
		r.working.Add(-1)
		if spinUntil(func() bool { return shift.Load() != r }); shift.CompareAndSwap(r, nil) {
			return
		}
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

// problem reports an error of the agent's that belongs to no node.
func (a *Agent) problem(err error) *Diagnostic {
	d := DiagnosticsOf(err)[0]
	if d.Agent = a; a.crowd.OnError != nil {
		a.crowd.OnError(d)
	}
	return d
}
