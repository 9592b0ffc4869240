package trace

import (
	"io"
	"maps"
	"slices"
	"sync"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/bt/view"
)

// Recorder writes a trace. It needs no buffer in front of its writer: it writes once for each round of ticks, with
// the agents in the order in which they were added, whichever finished first. So the same run gives the same bytes.
type Recorder struct {
	trees perTree[*view.Tree]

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
	return &Recorder{out: out, lines: newEncoder(), captures: map[int]*capture{}, round: map[int]entry{}}
}

// Add records an agent under its own label, until stop or [Recorder.Close] is called.
func (r *Recorder) Add(agent *bt.Agent) (stop func()) { return r.AddAs(agent, agent.Label()) }

// AddAs is [Recorder.Add] with another label, which tells apart the agents of several crowds.
func (r *Recorder) AddAs(agent *bt.Agent, label string) (stop func()) {
	c, start := newCapture(agent, &r.trees)
	r.mu.Lock()
	r.added++
	id := r.added
	r.captures[id] = c
	r.lines.agent(&History{ID: id, Label: label, start: start})
	r.mu.Unlock()
	c.watch(func(tree *view.Tree, f *Frame) { r.take(agent.Crowd(), id, entry{tree: tree, frame: f}) })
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
		r.lines.frame(id, r.round[id].tree, r.round[id].frame)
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
	trees perTree[*view.Tree]
	size  int

	mu     sync.Mutex
	agents []*ringAgent
}

type ringAgent struct {
	History
	// before is the blackboard as it was before the oldest frame.
	before map[string]Entry
}

// NewRing returns a ring that keeps that many frames, and at least one, of each agent.
func NewRing(frames int) *Ring { return &Ring{size: max(frames, 1)} }

// Add records an agent until stop is called. Its frames stay in the ring after that.
func (r *Ring) Add(agent *bt.Agent) (stop func()) {
	c, start := newCapture(agent, &r.trees)
	a := &ringAgent{History: History{Label: agent.Label()}, before: map[string]Entry{}}
	for _, e := range start {
		a.before[e.Key] = e
	}
	r.mu.Lock()
	r.agents = append(r.agents, a)
	a.ID = len(r.agents)
	r.mu.Unlock()
	c.watch(func(tree *view.Tree, f *Frame) {
		r.mu.Lock()
		defer r.mu.Unlock()
		// Entries never change once they are appended, so traces can share them.
		if a.entries = append(a.entries, entry{tick: f.Tick, ticked: f.Status != "", tree: tree, frame: f}); len(a.entries) > r.size {
			a.drop()
		}
	})
	return c.stop
}

func (a *ringAgent) drop() {
	oldest := a.entries[0]
	for _, s := range oldest.frame.Steps {
		if s.Do == DoWrite && s.Value == nothing {
			delete(a.before, s.Key)
		} else if s.Do == DoWrite {
			a.before[s.Key] = oldest.frame.entry(s, oldest.tree)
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
