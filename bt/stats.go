package bt

import "sync/atomic"

// Stats is what a crowd is doing, for metrics.
type Stats struct {
	// Agents counts those that are not closed, and Resting those whose tick in the last round only moved their clock.
	Agents, Resting int
	// AsyncRunning counts the async work in progress, and AsyncWaiting that which waits for [Crowd.AsyncLimit].
	AsyncRunning, AsyncWaiting int

	// These only grow. Ticked counts agents' ticks, not counting rests; PutOff the ticks that [Crowd.TickFor] had no time
	// for; Errors the agents' errors; and Closed the agents that have been closed.
	// For agents that are ticked one by one, Ticked may trail by a few dozen in a million.
	Ticked, PutOff, Errors, Closed int64
}

type counters struct{ ticked, putOff, errors, closed, resting atomic.Int64 }

// Stats returns the crowd's gauges and counters. Any goroutine may call it.
func (c *Crowd) Stats() Stats {
	n := &c.counters
	s := Stats{Resting: int(n.resting.Load()), Ticked: n.ticked.Load(), PutOff: n.putOff.Load(), Errors: n.errors.Load()}
	s.Closed = n.closed.Load()
	s.AsyncRunning, s.AsyncWaiting = c.jobs.size()
	c.mu.Lock()
	defer c.mu.Unlock()
	s.Agents = len(c.agents) - c.gone
	s.Resting = min(s.Resting, s.Agents)
	return s
}

// publishTicked lets agents that are ticked one by one share the cost of an atomic write, once there have been many ticks.
func (c *Crowd) publishTicked() {
	c.counters.ticked.Store(c.ticked)
	c.publishAt = c.ticked + min(c.ticked>>14, 63)
	if c.touches.on.Load() { // each tick must then take the slow way
		c.publishAt = 0
	}
}

// nextRound publishes how many agents rested in the round that ends.
func (c *Crowd) nextRound() {
	if c.counters.resting.Load() != c.rested {
		c.counters.resting.Store(c.rested)
	}
	c.round, c.rested = c.round+1, 0
}
