package inspect

import (
	"slices"
	"sort"
	"sync"

	"github.com/btlua/btlua/bt"
)

// journal remembers what each of a scenario's agents was doing at each moment, and where it was. Its clock is 2n as
// the story's tick n ends, and 2n+1 once the story has done all that it does before the next.
type journal struct {
	mu    sync.Mutex
	clock int
	lives []*life
	byID  map[uint64]*life
	// bounds is the least x and y so far, and the greatest.
	bounds []float64
}

// life is one agent in a journal.
type life struct {
	id    uint64
	label string
	// agent may be used only on the goroutine that ticks.
	agent *bt.Agent
	// born is the clock when it was first seen. There is a stamp for each change since, unless there are too many.
	born   int
	stamps []stamp
}

type stamp struct {
	clock         int
	ticks, frames counter
	doing
	place
}

// counter is one of an agent's counts. While it keeps step with the story's ticks, it is held as the difference from
// them, so that an agent which ticks along needs no new stamp.
type counter struct {
	count  int
	inStep bool
}

func newCounter(count, clock int, inStep bool) counter {
	if inStep {
		count -= clock / 2
	}
	return counter{count, inStep}
}

func (c counter) at(clock int) int {
	if c.inStep {
		return c.count + clock/2
	}
	return c.count
}

func (j *journal) reset() {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.clock, j.lives, j.byID, j.bounds = 0, nil, map[uint64]*life{}, nil
}

// admit adds an agent, and returns how many there are with it, or 0 if it is there already.
func (j *journal) admit(agent *bt.Agent) int {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.byID[agent.ID()] != nil {
		return 0
	}
	l := &life{id: agent.ID(), label: agent.Label(), agent: agent, born: j.clock | 1}
	j.lives, j.byID[l.id] = append(j.lives, l), l
	return len(j.lives)
}

func (j *journal) agent(id uint64) *bt.Agent {
	j.mu.Lock()
	defer j.mu.Unlock()
	if l := j.byID[id]; l != nil {
		return l.agent
	}
	return nil
}

// record notes every agent as it is at that clock. It belongs to the goroutine that ticks.
func (j *journal) record(clock int, f *feed) {
	j.mu.Lock()
	lives := j.lives
	j.mu.Unlock()
	stamps := make([]stamp, len(lives))
	for i, l := range lives {
		s := stamp{clock: clock, doing: doingOf(l.agent, f.trees.of(l.agent.Tree()))}
		ticking := !s.paused && s.absent == ""
		s.ticks = newCounter(int(l.agent.Ticks()), clock, ticking)
		if film := f.current(l.id); film != nil {
			s.frames = newCounter(film.dropped()+film.traced.Len(), clock, ticking)
		}
		if i < maxDots && !l.agent.Closed() {
			s.place = placeOf(l.agent.Crowd().Types, l.agent.Handle())
		}
		stamps[i] = s
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	j.clock = clock
	for i, s := range stamps {
		lives[i].add(s, 2*f.frames)
		j.bounds = s.widen(j.bounds)
	}
}

func (l *life) add(s stamp, keep int) {
	if last := len(l.stamps) - 1; last >= 0 {
		was := l.stamps[last]
		if was.ticks == s.ticks && was.frames == s.frames && was.place == s.place && was.equal(s.doing) {
			return
		}
	}
	l.stamps = append(l.stamps[max(len(l.stamps)-keep, 0):], s)
}

// at returns the agent as it was at a clock.
func (l *life) at(clock int) stamp {
	after := sort.Search(len(l.stamps), func(i int) bool { return l.stamps[i].clock > clock })
	switch {
	case after > 0:
		return l.stamps[after-1]
	case clock < l.born:
		return stamp{doing: doing{absent: "not yet spawned"}}
	}
	return stamp{doing: doing{absent: notRecorded}}
}

// clockOf returns the moment at which an agent's film, which may be nil, is being looked at.
func (j *journal) clockOf(f *film, c cursor) int {
	j.mu.Lock()
	defer j.mu.Unlock()
	lastTick, l := max(j.clock&^1, 1), j.byID[c.agent]
	if f == nil || l == nil {
		return lastTick
	}
	index, quality := f.locate(c)
	tick, _ := f.number(index)
	if quality != nearest {
		tick = max(tick, c.tick)
	}
	clock := min(j.clock, sort.Search(j.clock, func(clock int) bool {
		if index < len(f.past) {
			return int64(l.at(clock).ticks.at(clock)) >= tick
		}
		return l.at(clock).frames.at(clock) > f.dropped()+index-len(f.past)
	}))
	if c.tick == latest {
		return max(clock, lastTick)
	}
	return clock
}

func (j *journal) rows(clock int) []row {
	j.mu.Lock()
	defer j.mu.Unlock()
	rows := make([]row, len(j.lives))
	for i, l := range j.lives {
		s := l.at(clock)
		rows[i] = row{l.id, l.label, int64(s.ticks.at(clock)), s.doing}
	}
	return rows
}

// scene returns the actors' places at a clock, with the trail of one, or nil if no actor has a place.
func (j *journal) scene(id uint64, clock int) *scene {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.bounds == nil {
		return nil
	}
	s := &scene{Bounds: slices.Clone(j.bounds)}
	for _, l := range j.lives[:min(len(j.lives), maxDots)] {
		if at := l.at(clock); at.known {
			s.Dots = append(s.Dots, dot{l.id, l.label, at.x, at.y})
		}
	}
	if l := j.byID[id]; l != nil {
		for _, at := range slices.Backward(l.stamps) {
			if at.clock <= clock && at.known && len(s.Trail) < trailLength {
				s.Trail = append(s.Trail, [2]float64{at.x, at.y})
			}
		}
	}
	return s
}

// now returns the clock of the last record.
func (j *journal) now() int {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.clock
}
