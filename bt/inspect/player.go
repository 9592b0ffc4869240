package inspect

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/btlua/btlua/bt"
)

// Scenarios is the set of scenarios that a [Player] offers. Its methods are called on the goroutine of [Player.Run].
type Scenarios interface {
	// Names lists them. It is called before each run, and after each reload.
	Names() ([]string, error)
	// Run plays one from its start, and returns why it failed, or nil. If that is a [bt.Diagnostic], the page goes to
	// its agent and its line. Before each tick Run calls gate, and if that returns an error, it gives up.
	Run(ctx context.Context, name string, gate Gate) error
}

// Gate is told that a crowd is about to tick by dt. It blocks while the player is paused, and otherwise for long enough
// to keep the scenario in real time. It returns an error once the player wants the run to end.
type Gate func(crowd *bt.Crowd, dt time.Duration) error

// ErrRestart is what the error of a [Player.Reload] wraps if the edit is sound, but cannot reach the run in progress.
var ErrRestart = errors.New("restart the scenario to use your edit")

// Player is an inspector whose page plays, pauses and steps scenarios, breaks on nodes and plots the actors.
type Player struct {
	*Inspector
	scenarios Scenarios
	// nudges wakes the goroutine of Run.
	nudges  chan struct{}
	journal journal
	// take belongs to the goroutine of Run.
	take take

	mu    sync.Mutex
	now   transport
	steps int
	// goal, if set, is the moment to run to at full speed.
	goal *cursor
	// favourites are the agents of this scenario that a page has looked at, and crowd is that of the run.
	favourites map[uint64]bool
	crowd      *bt.Crowd
	// end cancels the run in progress, or the wait after it.
	end     context.CancelFunc
	reloads []func() (string, error)
}

// NewPlayer returns a player that will begin with the first scenario, playing.
func NewPlayer(scenarios Scenarios, options Options) *Player {
	p := &Player{
		Inspector: newInspector(options), scenarios: scenarios, nudges: make(chan struct{}, 1), end: func() {},
		now: transport{Playing: true, Speed: 1}, favourites: map[uint64]bool{},
	}
	p.agents, p.feed, p.player = p, newFeed(options), p
	p.feed.post, p.feed.find = p.nudge, p.journal.agent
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

func (p *Player) film(c cursor) *film {
	f := p.feed.film(c)
	if f == nil {
		return nil
	}
	marked := *f
	p.change(func() { p.favourites[c.agent], marked.over = true, p.now.Result != "" })
	return &marked
}

func (p *Player) rows(c cursor) []row {
	return p.journal.rows(p.journal.clockOf(p.failures.complete(p.film(c), c.agent), c))
}

func (p *Player) scripts() (scripts *bt.Scripts) {
	p.change(func() {
		if p.crowd != nil {
			scripts = p.crowd.Scripts()
		}
	})
	return scripts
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
		run, end := context.WithCancel(ctx)
		p.startTake(end)
		name, err := p.choose()
		if err == nil {
			err = p.scenarios.Run(run, name, p.gate(run))
		}
		p.End(p.take.crowd)
		p.conclude(run, err)
		for run.Err() == nil {
			p.serve()
			p.sleep(run, nil)
		}
		end()
	}
}

// choose refreshes the names, and returns the scenario to play. One that has been renamed is found by its place.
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
			p.now.Current = names[min(p.now.place, len(names)-1)]
		}
		name, p.now.place = p.now.Current, slices.Index(names, p.now.Current)
	})
	return name, nil
}

// conclude shows how the run went, unless the page has ended it.
func (p *Player) conclude(run context.Context, err error) {
	result, problem := "passed", prose{}
	var at *stop
	if err != nil {
		p.sources.allowNamedIn(err)
		result, problem = "failed", p.sources.prose(err.Error(), p.scripts())
		first := bt.DiagnosticsOf(err)[0]
		if at = (&stop{Node: first.Node, Pos: first.Pos}); first.Agent != nil {
			at.Agent = first.Agent.ID()
		}
	}
	p.change(func() {
		if run.Err() != nil {
			return
		}
		if p.now.Result, p.now.Error, p.steps, p.goal = result, problem, 0, nil; at != nil {
			p.stopAt(*at)
		}
	})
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
		p.reload(reload)
	}
	changed := len(reloads) > 0
	p.feed.sync(func() { changed = changed || len(p.feed.orders) > 0 })
	if changed && !p.take.over {
		p.journal.record(p.take.clock|1, p.feed)
	}
}

func (p *Player) reload(reload func() (string, error)) {
	p.take.reloading = true
	message, err := reload()
	p.take.reloading = false
	outdated := ""
	if errors.Is(err, ErrRestart) {
		outdated, err = err.Error(), nil
	}
	if p.Report(message, err); err != nil {
		return
	}
	names, err := p.scenarios.Names()
	p.change(func() {
		if p.now.Outdated = outdated; err == nil {
			p.now.Names = names
		}
		if p.now.Result != "" {
			p.end()
		}
	})
}

func (p *Player) gate(ctx context.Context) Gate {
	// ticked is when the last tick was due.
	ticked := time.Now()
	return func(crowd *bt.Crowd, dt time.Duration) error {
		p.look(crowd)
		for ctx.Err() == nil {
			p.serve()
			step, playing, speed := p.pace(ctx)
			due := ticked.Add(time.Duration(float64(dt) / speed))
			switch late := time.Since(due); {
			case step || playing && late > patience:
				ticked = time.Now()
			case playing && late >= 0:
				ticked = due
			case playing:
				p.sleep(ctx, time.After(-late))
				continue
			default:
				p.sleep(ctx, nil)
				continue
			}
			p.take.clock++
			return nil
		}
		return ctx.Err()
	}
}

// pace says whether the next tick is to be taken at once, or else whether and how fast the player plays.
func (p *Player) pace(run context.Context) (step, playing bool, speed float64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if run.Err() != nil { // the goal and the steps are the next run's
		return false, false, 1
	}
	if p.goal != nil && p.reached(*p.goal) {
		p.goal, p.now.Playing = nil, false
	}
	step, p.steps = p.steps > 0 || p.goal != nil, max(p.steps-1, 0)
	return step, p.now.Playing, p.now.Speed
}

func (p *Player) reached(goal cursor) bool {
	if agent := p.journal.agent(goal.agent); agent == nil || agent.Ticks() < goal.tick {
		return false
	}
	f := p.feed.current(goal.agent)
	if f == nil {
		return true
	}
	index, _ := f.locate(goal)
	return f.nths()[index] >= goal.nth
}
