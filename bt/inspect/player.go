package inspect

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/btlua/btlua/bt"
)

// Scenarios is the stories that a [Player] offers. Its methods are called on the goroutine of [Player.Run].
type Scenarios interface {
	// Names lists them. It is called before each run, and after each reload.
	Names() ([]string, error)
	// Run plays one from its start, and returns why it failed, or nil. Before each tick it calls gate, and if that
	// returns an error, it gives up.
	Run(ctx context.Context, name string, gate Gate) error
}

// Gate is told that a crowd is about to tick by dt. It blocks while the player is paused, and else for as long as keeps
// the story in real time. It returns an error once the player wants the run to end.
type Gate func(crowd *bt.Crowd, dt time.Duration) error

// Player is an inspector whose page plays, pauses and steps scenarios, breaks on nodes and plots the actors.
type Player struct {
	*Inspector
	scenarios Scenarios
	// nudges wakes the goroutine of Run.
	nudges chan struct{}
	plot   plot
	// checked holds the last tick that each breakpoint has been checked against. It belongs to Run.
	checked map[breakpoint]int64

	mu    sync.Mutex
	now   transport
	steps int
	// end cancels the run in progress, or the wait after it.
	end     context.CancelFunc
	reloads []func() (string, error)
}

// transport is what the page shows of a player.
type transport struct {
	Names   []string `json:"names"`
	Current string   `json:"current"`
	// Take counts the runs, and Result is empty until this one has "passed" or "failed".
	Take    int          `json:"take"`
	Result  string       `json:"result"`
	Error   string       `json:"error"`
	Playing bool         `json:"playing"`
	Speed   float64      `json:"speed"`
	Breaks  []breakpoint `json:"breaks"`
	// Hit is the breakpoint that paused the player, if one did.
	Hit *breakpoint `json:"hit"`
}

type breakpoint struct {
	Agent uint64 `json:"agent"`
	Path  string `json:"path"`
}

// recordedFromStart is how many of a scenario's agents are traced whether or not a page has chosen them.
const recordedFromStart = 32

// NewPlayer returns a player that will begin with the first scenario, playing.
func NewPlayer(scenarios Scenarios, options Options) *Player {
	f := newFeed(options)
	p := &Player{Inspector: newInspector(f, options), scenarios: scenarios, nudges: make(chan struct{}, 1), end: func() {}}
	p.feed, p.player, p.now.Playing, p.now.Speed = f, p, true, 1
	f.post, f.keepClosed = p.nudge, true
	return p
}

func (p *Player) nudge() {
	select {
	case p.nudges <- struct{}{}:
	default:
	}
}

// change calls f with the lock held.
func (p *Player) change(f func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	f()
}

// Reload has reload called on the goroutine of [Player.Run], between ticks, even while the player is paused, and shows
// its outcome as [Inspector.Report] does. If it succeeds when the scenario is over, the scenario starts again.
func (p *Player) Reload(reload func() (message string, err error)) {
	p.change(func() { p.reloads = append(p.reloads, reload) })
	p.nudge()
}

// Run plays scenarios on the calling goroutine, as the page asks, until ctx ends.
func (p *Player) Run(ctx context.Context) {
	for ctx.Err() == nil {
		take, end := context.WithCancel(ctx)
		p.change(func() { p.end, p.now.Take, p.now.Result, p.now.Error, p.now.Hit = end, p.now.Take+1, "", "", nil })
		p.feed.follow(nil)
		p.plot.reset()
		p.checked = map[breakpoint]int64{}
		name, err := p.choose()
		if err == nil {
			err = p.scenarios.Run(take, name, p.gate(take))
		}
		if take.Err() == nil {
			p.look()
			p.change(func() {
				if p.now.Result, p.steps = "passed", 0; err != nil {
					p.now.Result, p.now.Error = "failed", err.Error()
				}
			})
		}
		for take.Err() == nil {
			p.serve()
			p.sleep(take, nil)
		}
		end()
	}
}

// choose refreshes the names, and returns the scenario to play.
func (p *Player) choose() (name string, err error) {
	names, err := p.scenarios.Names()
	if err != nil {
		return "", err
	}
	if len(names) == 0 {
		return "", errors.New("there are no scenarios")
	}
	p.change(func() {
		if p.now.Names = names; !slices.Contains(names, p.now.Current) {
			p.now.Current = names[0]
		}
		name = p.now.Current
	})
	return name, nil
}

func (p *Player) sleep(ctx context.Context, alarm <-chan time.Time) {
	select {
	case <-ctx.Done():
	case <-p.nudges:
	case <-alarm:
	}
}

// serve does what other goroutines are waiting for.
func (p *Player) serve() {
	var reloads []func() (string, error)
	p.change(func() { reloads, p.reloads = p.reloads, nil })
	for _, reload := range reloads {
		message, err := reload()
		if p.Report(message, err); err != nil {
			continue
		}
		names, err := p.scenarios.Names()
		p.change(func() {
			if err == nil {
				p.now.Names = names
			}
			if p.now.Result != "" {
				p.end()
			}
		})
	}
	p.feed.sync()
}

func (p *Player) gate(ctx context.Context) Gate {
	// ticked is when the last tick was due.
	ticked := time.Now()
	return func(crowd *bt.Crowd, dt time.Duration) error {
		p.feed.follow(crowd)
		p.look()
		for ctx.Err() == nil {
			p.serve()
			var step, playing bool
			var due time.Time
			p.change(func() {
				step, playing, due = p.steps > 0, p.now.Playing, ticked.Add(time.Duration(float64(dt)/p.now.Speed))
				p.steps = max(p.steps-1, 0)
			})
			switch late := time.Since(due); {
			case step || playing && late > patience:
				ticked = time.Now()
				return nil
			case playing && late >= 0:
				ticked = due
				return nil
			case playing:
				p.sleep(ctx, time.After(-late))
			default:
				p.sleep(ctx, nil)
			}
		}
		return ctx.Err()
	}
}

// follow lists a scenario's crowd and traces its first agents. With another crowd than before, it starts afresh.
func (f *feed) follow(crowd *bt.Crowd) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if crowd != f.crowd {
		for _, w := range f.watches {
			if w.stop != nil {
				w.stop()
			}
		}
		f.crowd, f.rows, f.described, f.wanted, f.orders = crowd, nil, nil, nil, nil
		clear(f.watches)
		clear(f.paused)
	}
	f.relist()
	for _, r := range f.rows[:min(len(f.rows), recordedFromStart)] {
		if f.watches[r.ID] == nil {
			f.watches[r.ID] = &watch{agent: r.agent, kept: true}
		}
	}
	f.tend()
}

// look takes in the tick that has just ended: where the actors are, and whether a breakpoint is hit.
func (p *Player) look() {
	p.feed.mu.Lock()
	rows := p.feed.rows
	p.feed.mu.Unlock()
	p.plot.add(rows, p.options.frames())
	for _, b := range p.state().Breaks {
		if p.hits(b) {
			p.change(func() { p.now.Playing, p.steps, p.now.Hit = false, 0, &b })
		}
	}
}

// hits reports whether the last tick reached the node and left it otherwise than the tick before did.
func (p *Player) hits(b breakpoint) bool {
	h := p.feed.renew(b.Agent, latest)
	if h == nil {
		return false
	}
	now, err := h.Tick(0)
	if err != nil || p.checked[b] == now.Tick {
		return false
	}
	p.checked[b] = now.Tick
	status := now.StatusOf(now.Tree.Find(b.Path))
	if before, err := h.Tick(now.Tick - 1); err == nil && now.Tick > 1 && before.StatusOf(before.Tree.Find(b.Path)) == status {
		return false
	}
	return status != ""
}

func (p *Player) state() (t transport) {
	p.change(func() { t = p.now })
	return t
}

// control carries out one of the page's buttons.
func (p *Player) control(o order) error {
	defer p.nudge()
	p.mu.Lock()
	defer p.mu.Unlock()
	switch o.Do {
	case "play":
		if p.now.Playing, p.now.Hit = true, nil; p.now.Result != "" {
			p.end()
		}
	case "pause":
		p.now.Playing = false
	case "step":
		p.now.Playing, p.now.Hit, p.steps = false, nil, p.steps+1
	case "restart":
		p.now.Playing, p.steps = p.now.Playing && p.now.Result == "", 0
		p.end()
	case "choose":
		if !slices.Contains(p.now.Names, o.Name) {
			return fmt.Errorf("there is no scenario %q", o.Name)
		}
		p.now.Current, p.now.Breaks, p.steps = o.Name, nil, 0
		p.end()
	case "speed":
		p.now.Speed = min(max(o.Speed, 0.01), 1000)
	case "break":
		b := breakpoint{o.Agent, o.Name}
		others := slices.DeleteFunc(slices.Clone(p.now.Breaks), func(other breakpoint) bool { return other == b })
		if len(others) == len(p.now.Breaks) {
			others = append(others, b)
		}
		p.now.Breaks = others
	default:
		return fmt.Errorf("there is no order %q", o.Do)
	}
	return nil
}
