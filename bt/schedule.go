package bt

import (
	"cmp"
	"slices"
	"time"
)

// Tick ticks every agent that is due, in the order of spawning, and then delivers the events that they sent and applies
// their writes to squads. One agent's error does not disturb the others: the error is a [Diagnostics], with one for
// each agent that failed.
func (c *Crowd) Tick(dt time.Duration) error {
	if err := c.prepare(dt); err != nil {
		return err
	}
	c.queue = nil
	return c.tickRound(c.list(), nil)
}

// TickFor is [Crowd.Tick], but stops starting agents once limit of real time has passed. Those that it puts off go
// first next time, with the time that they missed, so none starves. It always ticks at least one.
func (c *Crowd) TickFor(dt, limit time.Duration) error {
	until := &deadline{time.Now(), limit}
	if err := c.prepare(dt); err != nil {
		return err
	}
	agents := c.list()
	if c.queue != nil {
		agents = append(c.queue, agents[c.spawnedSinceQueued(agents):]...) //nolint:gocritic // the queue is rebuilt below
	}
	if c.restoredLate {
		agents, c.restoredLate = slices.Clone(agents), false
		slices.SortStableFunc(agents, func(x, y *Agent) int { return cmp.Compare(y.overdue(), x.overdue()) })
	}
	c.queued, c.queue = c.spawned, nil
	putOff := c.counters.putOff.Load()
	err := c.tickRound(agents, until)
	if c.counters.putOff.Load() != putOff {
		c.requeue(agents)
	}
	return err
}

// overdue is more than 0 for an agent that has been put off, and the more the longer it has waited.
func (a *Agent) overdue() uint64 {
	if a.extra == nil || !a.extra.late {
		return 0
	}
	return uint64(a.extra.owed) + 1
}

// spawnedSinceQueued returns the place of the first agent that is not in the queue.
func (c *Crowd) spawnedSinceQueued(agents []*Agent) int {
	i := len(agents)
	for i > 0 && agents[i-1].id > c.queued {
		i--
	}
	return i
}

// requeue moves the agents that were put off to the front, so that those who have waited longest go first.
func (c *Crowd) requeue(agents []*Agent) {
	c.queue = make([]*Agent, 0, len(agents))
	for _, late := range [...]bool{true, false} {
		for _, a := range agents {
			if !a.closed && late == (a.irregular && a.extra.late) {
				c.queue = append(c.queue, a)
			}
		}
	}
}

type deadline struct {
	began time.Time
	limit time.Duration
}

func (c *Crowd) tickRound(agents []*Agent, until *deadline) error {
	c.ticks++
	c.round++
	c.rested, c.deadline = 0, until
	c.touches.loseTrack()
	defer c.nextRound()
	c.tickEach(agents)
	var problems Diagnostics
	for _, w := range c.workers {
		c.rested += w.rested
		c.ticked += w.ticked
		c.counters.putOff.Add(w.putOff)
		problems, w.tally = append(problems, w.problems...), tally{}
	}
	c.publishTicked()
	slices.SortStableFunc(problems, func(x, y *Diagnostic) int { return cmp.Compare(x.Agent.id, y.Agent.id) })
	return append(problems, c.settle(nil)...).orNil()
}

// tickEach leaves the crowd usable even if a leaf ends this goroutine, as a test's Fatal does.
func (c *Crowd) tickEach(agents []*Agent) {
	c.busy = true
	defer func() { c.busy = false }()
	if c.parallel {
		c.tickInParallel(agents)
	} else {
		c.tickAgents(0, agents)
	}
}

func (c *Crowd) tickAgents(index int, agents []*Agent) {
	w, rested := c.workers[index], int64(0)
	for i, a := range agents {
		step, due := c.step, true
		if a.irregular {
			step, due = a.due(c.ticks, step)
		}
		if !due || c.deadline != nil && w.putsOff(a, step, c.deadline) {
			continue
		}
		if a.rests(step) {
			rested++
			continue
		}
		a.worker, w.at = uint16(index), i
		w.ticked++
		if problem := a.tick(); problem != nil {
			w.problems = append(w.problems, problem)
		}
		if a.mayHaveChanged() {
			a.history.look(a)
		}
		if !c.parallel && len(c.stops) > 0 {
			w.problems = append(w.problems, c.runStops()...)
		}
	}
	w.rested += rested
}

// putsOff reports whether there is no time left for the agent's tick, and if so, keeps the step for its next.
func (w *worker) putsOff(a *Agent, step Time, until *deadline) bool {
	if a.now.plus(step) < a.wake && a.inbox.Load() == nil {
		return false
	}
	if w.putOff == 0 && (w.ticked == 0 && w == a.crowd.workers[0] || time.Since(until.began) < until.limit) {
		return false
	}
	e := a.more()
	e.owed, e.late, a.irregular = step, true, true
	w.putOff++
	return true
}

// pace is when a crowd ticks an irregular agent.
type pace struct {
	// late says that the agent was due in a tick that had no time for it.
	paused, late bool
	// The agent is due when the crowd's count of ticks, plus phase, is a multiple of interval.
	interval, phase int64
	// owed is the time that it has missed.
	owed Time
}

// Pause makes [Crowd.Tick] pass over the agent. Its clock stands still, and its events wait.
func (a *Agent) Pause() { a.more().paused, a.irregular = true, true }

// Resume undoes [Agent.Pause].
func (a *Agent) Resume() { a.more().paused = false }

// Paused reports whether the agent is paused.
func (a *Agent) Paused() bool { return a.extra != nil && a.extra.paused }

// SetInterval makes [Crowd.Tick] tick the agent only once in that many ticks, with all the time that it missed, and
// also as soon as it is interrupted. Agents on one interval are spread evenly over its ticks. 1 is every tick.
func (a *Agent) SetInterval(ticks int) {
	if ticks = max(ticks, 1); ticks != a.Interval() {
		e := a.more()
		e.interval, e.phase, a.irregular = int64(ticks), int64(a.id%uint64(ticks)), true
	}
}

// Interval returns what [Agent.SetInterval] set, or 1.
func (a *Agent) Interval() int {
	if a.extra == nil {
		return 1
	}
	return int(max(a.extra.interval, 1))
}

// due returns the time to tick an irregular agent by in this tick of its crowd, or false if it is passed over.
func (a *Agent) due(tick int64, step Time) (Time, bool) {
	if a.closed || a.extra.paused {
		return 0, false
	}
	e := a.extra
	if e.owed = e.owed.plus(step); e.interval > 1 && (tick+e.phase)%e.interval != 0 && !e.late {
		if top := a.inbox.Load(); top == nil || !top.urgent {
			return 0, false
		}
	}
	step, e.owed, e.late, a.irregular = e.owed, 0, false, e.interval > 1
	return step, true
}
