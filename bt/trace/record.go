package trace

import (
	"io"
	"maps"
	"slices"
	"sync"

	"github.com/btlua/btlua/bt"
)

// Recorder writes a trace. It needs no buffer in front of its writer: it writes once for each round of ticks, with
// the agents in the order in which they were added, whichever finished first. So the same run gives the same bytes.
type Recorder struct {
	// OmitSource leaves out the scripts' text, which a golden trace has no use for. Set it before the first Add.
	OmitSource bool

	shared shared

	mu       sync.Mutex
	out      io.Writer
	err      error
	lines    *encoder
	added    int
	captures map[int]*capture
	// round holds at most one frame for each agent.
	round map[int]entry
}

// NewRecorder returns a recorder that has no agents yet.
func NewRecorder(out io.Writer) *Recorder {
	return &Recorder{out: out, lines: newEncoder(Version), captures: map[int]*capture{}, round: map[int]entry{}}
}

// Add records an agent under its own label, until stop or [Recorder.Close] is called.
func (r *Recorder) Add(agent *bt.Agent) (stop func()) { return r.AddAs(agent, agent.Label()) }

// AddAs is [Recorder.Add] with another label, which tells apart the agents of several crowds.
func (r *Recorder) AddAs(agent *bt.Agent, label string) (stop func()) {
	c, start := newCapture(agent, &r.shared)
	r.mu.Lock()
	r.added++
	id := r.added
	r.captures[id] = c
	r.lines.agent(&History{ID: id, Label: label, start: start})
	r.mu.Unlock()
	c.watch(func(e entry) { r.take(agent.Crowd(), id, e) })
	return func() {
		c.stop()
		r.mu.Lock()
		defer r.mu.Unlock()
		delete(r.captures, id)
	}
}

func (r *Recorder) take(crowd *bt.Crowd, id int, e entry) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.OmitSource {
		e.scripts = nil
	}
	if _, again := r.round[id]; again {
		r.flush()
	}
	if e.frame.Steps[len(e.frame.Steps)-1].Do == DoClose {
		delete(r.captures, id)
	}
	if r.round[id] = e; e.frame.Status == "" || len(r.round) >= len(r.captures) {
		r.flush()
	} else if len(r.round) == 1 {
		crowd.Post(r.endRound) // in case some agents sit this round out
	}
}

func (r *Recorder) endRound() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.flush()
}

func (r *Recorder) flush() {
	for _, id := range slices.Sorted(maps.Keys(r.round)) {
		r.lines.frame(id, r.round[id])
		delete(r.round, id)
	}
	if r.err == nil && r.lines.Len() > 0 {
		_, r.err = r.lines.WriteTo(r.out)
	}
	r.lines.Reset()
}

// Close stops recording, writes what is left and returns the writer's first error. It does not close the writer.
// It belongs to the goroutine that ticks.
func (r *Recorder) Close() error {
	r.mu.Lock()
	captures := r.captures
	r.captures = map[int]*capture{}
	r.mu.Unlock()
	for _, id := range slices.Sorted(maps.Keys(captures)) {
		captures[id].stop()
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.flush()
	return r.err
}

// Ring keeps the last frames of each of its agents in memory.
type Ring struct {
	shared shared

	mu     sync.Mutex
	size   int
	agents []*ringAgent
}

type ringAgent struct {
	History
	// capture is nil once the agent is no longer recorded.
	capture *capture
	// before is the blackboard as it was before the oldest frame.
	before map[string]Entry
}

// NewRing returns a ring that keeps that many frames, and at least one, of each agent.
func NewRing(frames int) *Ring { return &Ring{size: max(frames, 1)} }

// Add records an agent until stop is called. Its frames stay in the ring after that.
func (r *Ring) Add(agent *bt.Agent) (stop func()) {
	c, start := newCapture(agent, &r.shared)
	a := &ringAgent{History: History{Label: agent.Label()}, capture: c, before: map[string]Entry{}}
	for _, e := range start {
		a.before[e.Key] = e
	}
	r.mu.Lock()
	r.agents = append(r.agents, a)
	a.ID = len(r.agents)
	r.mu.Unlock()
	c.watch(func(e entry) {
		r.mu.Lock()
		defer r.mu.Unlock()
		// Entries never change once they are appended, so traces can share them.
		for a.entries = append(a.entries, e); len(a.entries) > r.size; {
			a.drop()
		}
	})
	return func() {
		c.stop()
		r.mu.Lock()
		defer r.mu.Unlock()
		a.capture = nil
	}
}

// Resize changes how many frames the ring keeps of each agent from now on. Any goroutine may call it.
func (r *Ring) Resize(frames int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.size = max(frames, 1)
}

// Flush gives a frame of its own to what the host has done to an agent since its last tick, which would otherwise
// show with the next. It belongs to the goroutine that ticks, between ticks.
func (r *Ring) Flush() {
	r.mu.Lock()
	agents := r.agents
	r.mu.Unlock()
	for _, a := range agents {
		if a.capture != nil {
			a.capture.flush("")
		}
	}
}

func (a *ringAgent) drop() {
	oldest := a.entries[0]
	for _, s := range oldest.frame.Steps {
		if s.Do == DoWrite && s.Value == nothing {
			delete(a.before, s.Key)
		} else if s.Do == DoWrite || s.Do == DoChange {
			a.before[s.Key] = oldest.frame.entry(s, oldest.tree).after(a.before[s.Key])
		}
	}
	a.entries = a.entries[1:]
	a.Dropped++
}

// Trace returns what the ring holds now. It is cheap, and may be called from any goroutine.
func (r *Ring) Trace() *Trace {
	r.mu.Lock()
	defer r.mu.Unlock()
	t := &Trace{}
	for _, a := range r.agents {
		h := a.History
		h.start = sorted(a.before)
		t.Agents = append(t.Agents, &h)
	}
	return t
}
