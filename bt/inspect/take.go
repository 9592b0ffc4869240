package inspect

import (
	"context"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/bt/trace"
)

const (
	// Of a scenario's agents, the first tracedWhole are traced from their start, as are those that a page has looked at.
	// Up to the number tracedBriefly, the others keep their last briefFrames, which is where a failure is.
	tracedWhole, tracedBriefly = 32, 1024
	briefFrames                = 64
	maxPrintBytes              = 2000
)

// take is one run of a scenario.
type take struct {
	crowd *bt.Crowd
	// clock is that of the journal: even from the start of a tick to its end.
	clock int
	// ending is set once the end of this tick has been asked for.
	ending atomic.Bool
	// reloading is set during a reload that the player reports itself, and over once the story has ended.
	reloading, over bool
	// checked holds how many frames each breakpoint's agent had when it was last checked.
	checked map[breakpoint]int
	stops   []func()
}

// startTake forgets the last run.
func (p *Player) startTake(end context.CancelFunc) {
	p.take = take{checked: map[breakpoint]int{}}
	p.feed.mu.Lock()
	p.feed.watches, p.feed.pins = map[uint64]*watch{}, nil
	p.feed.mu.Unlock()
	p.journal.reset()
	p.failures.clear()
	p.feed.trees.reloaded.Store(false)
	p.log.clear()
	p.change(func() {
		p.end, p.crowd = end, nil
		p.now.Take, p.now.Result, p.now.Error, p.now.Stop, p.now.Outdated = p.now.Take+1, "", prose{}, nil, ""
	})
}

// Print shows a line that the scenario in progress has printed. Call it from [Scenarios.Run].
func (p *Player) Print(text string) {
	if len(text) > maxPrintBytes {
		text = strings.ToValidUTF8(text[:maxPrintBytes], "") + "…"
	}
	p.log.add(logLine{prose: p.sources.prose(text, p.scripts()), Clock: max(p.take.clock, 1)})
}

// End takes a last look at the scenario's crowd. A [Scenarios.Run] that closes its agents calls it first, so that the
// page shows them as the scenario left them.
func (p *Player) End(crowd *bt.Crowd) {
	if p.take.over || crowd == nil {
		return
	}
	p.follow(crowd)
	p.feed.mu.Lock()
	for _, w := range p.feed.watches {
		w.end()
	}
	p.feed.mu.Unlock()
	p.look(crowd)
	for _, stop := range p.take.stops {
		stop()
	}
	p.take.over = true
}

// look takes in what has happened since the last tick began, and stops at a breakpoint that it has hit.
func (p *Player) look(crowd *bt.Crowd) {
	p.follow(crowd)
	p.take.clock |= 1
	p.journal.record(p.take.clock, p.feed)
	for _, b := range p.transport().Breaks {
		if p.hits(b) {
			p.change(func() {
				if p.goal == nil {
					p.now.Playing, p.steps = false, 0
					p.stopAt(stop{Agent: b.Agent, Node: b.Path, Breakpoint: true})
				}
			})
		}
	}
}

// follow listens to a crowd that is new, and traces its new agents.
func (p *Player) follow(crowd *bt.Crowd) {
	if t := &p.take; t.crowd != crowd {
		t.crowd = crowd
		t.stops = append(t.stops, crowd.KeepHistory(), crowd.Listen(bt.Listener{Error: p.failures.listen(p.feed.trees), Reload: p.noteReload}))
		p.change(func() { p.crowd = crowd })
	}
	for agent := range crowd.Agents() {
		count := p.journal.admit(agent)
		if count == 0 {
			continue
		}
		frames := briefFrames
		p.change(func() {
			if count <= tracedWhole || p.favourites[agent.ID()] {
				frames = p.feed.frames
			}
		})
		if frames > briefFrames || count <= tracedBriefly {
			w := &watch{}
			p.feed.mu.Lock()
			p.feed.begin(w, agent, min(frames, p.feed.frames))
			p.feed.watches[agent.ID()] = w
			p.feed.mu.Unlock()
		}
		p.take.stops = append(p.take.stops, agent.Observe(func(o bt.Observation) {
			if o.What == bt.TickEnded && !p.take.ending.Swap(true) {
				crowd.AfterTick(p.endTick)
			}
		}))
	}
}

// endTick records the crowd before the story can change it.
func (p *Player) endTick() {
	p.take.ending.Store(false)
	p.journal.record(max(p.take.clock&^1, p.journal.now()), p.feed)
	p.take.clock |= 1
}

func (p *Player) noteReload(r bt.Reload) {
	if r.Err == nil {
		p.failures.renew()
		p.feed.trees.reloaded.Store(true)
	}
	if !p.take.reloading {
		p.log.add(logLine{p.sources.prose(reloadWords(r), r.Scripts), r.Err != nil, p.take.clock})
	}
}

// hits reports whether the last tick reached the node and left it otherwise than the tick before did.
func (p *Player) hits(b breakpoint) bool {
	f := p.feed.current(b.Agent)
	if f == nil {
		return false
	}
	var ticks []*trace.Moment
	for i := f.traced.Len() - 1; i >= 0 && len(ticks) < 2; i-- {
		if _, ticked := f.traced.Number(i); !ticked {
			continue
		}
		if len(ticks) == 0 && f.dropped()+i < p.take.checked[b] {
			return false
		}
		if m, err := f.traced.At(i); err == nil {
			ticks = append(ticks, m)
		}
	}
	p.take.checked[b] = f.dropped() + f.traced.Len()
	if len(ticks) == 0 {
		return false
	}
	status := ticks[0].StatusOf(ticks[0].Tree.Find(b.Path))
	return status != "" && !slices.ContainsFunc(ticks[1:], func(m *trace.Moment) bool { return m.StatusOf(m.Tree.Find(b.Path)) == status })
}
