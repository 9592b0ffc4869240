package inspect

import (
	"fmt"
	"slices"

	"github.com/btlua/btlua/bt"
)

// transport is what the page shows of a player.
type transport struct {
	Names   []string `json:"names"`
	Current string   `json:"current"`
	// place is where Current was among the names as its run began.
	place int
	// Take counts the runs, and Result is empty until this one has "passed" or "failed".
	Take   int    `json:"take"`
	Result string `json:"result"`
	Error  prose  `json:"error"`
	// Outdated, if set, says why the run is not that of the files as they are.
	Outdated string `json:"outdated"`
	Playing  bool   `json:"playing"`
	// Seeking says that the player is running to the moment of a link.
	Seeking bool         `json:"seeking"`
	Speed   float64      `json:"speed"`
	Breaks  []breakpoint `json:"breaks"`
	Stop    *stop        `json:"stop"`
	// Stops counts the stops of all runs, so that a page which looks only now and then misses none.
	Stops int `json:"stops"`
}

type breakpoint struct {
	Agent uint64 `json:"agent"`
	Path  string `json:"path"`
}

// stop is where a breakpoint or a failure has stopped the run. Any part may be unknown.
type stop struct {
	Agent uint64 `json:"agent"`
	Node  string `json:"node"`
	bt.Pos
	Breakpoint bool `json:"breakpoint"`
}

func (p *Player) transport() (t transport) {
	p.change(func() {
		t = p.now
		t.Seeking = p.goal != nil
	})
	return t
}

// stopAt is called with the lock held.
func (p *Player) stopAt(s stop) { p.now.Stop, p.now.Stops = &s, p.now.Stops+1 }

// control carries out one of the page's buttons.
func (p *Player) control(o order) error {
	defer p.nudge()
	goal := p.goalOf(o)
	p.mu.Lock()
	defer p.mu.Unlock()
	switch o.Do {
	case "play":
		if p.now.Playing, p.now.Stop, p.goal = true, nil, nil; p.now.Result != "" {
			p.end()
		}
	case "pause":
		p.now.Playing, p.goal = false, nil
	case "step":
		p.now.Playing, p.now.Stop, p.steps, p.goal = false, nil, p.steps+1, nil
	case "restart":
		p.now.Playing, p.steps, p.goal = p.now.Playing && p.now.Result == "", 0, nil
		p.end()
	case "choose":
		return p.open(o, goal)
	case "speed":
		p.now.Speed = min(max(o.Speed, 0.01), 1000)
	case "break":
		b := breakpoint{o.Agent, o.Name}
		others := slices.DeleteFunc(slices.Clone(p.now.Breaks), func(other breakpoint) bool { return other == b })
		if len(others) == len(p.now.Breaks) {
			others = append(others, b)
		}
		p.now.Breaks, p.favourites[o.Agent] = others, true
	default:
		return fmt.Errorf("there is no order %q", o.Do)
	}
	return nil
}

// reach says how the run in progress stands to the moment of a link.
type reach int

const (
	atHand reach = iota
	ahead
	forgotten
)

func (p *Player) goalOf(o order) reach {
	if o.Tick == nil {
		return atHand
	}
	f := p.feed.current(o.Agent)
	if f == nil {
		return forgotten
	}
	index, quality := f.locate(cursor{o.Agent, *o.Tick, o.Nth})
	switch first, _ := f.traced.Number(0); {
	case quality == exact && index >= len(f.past) && f.nths()[index] >= o.Nth:
		return atHand
	case *o.Tick <= first:
		return forgotten
	}
	return ahead
}

// open goes to a scenario, and to a moment in it if the order has one. The caller holds the lock.
func (p *Player) open(o order, r reach) error {
	other := o.Name != p.now.Current
	if other && !slices.Contains(p.now.Names, o.Name) {
		return fmt.Errorf("there is no scenario %q", o.Name)
	}
	if other {
		p.now.Current, p.now.Breaks, p.favourites = o.Name, nil, map[uint64]bool{}
	}
	restart := other || r == forgotten
	if restart {
		p.steps, p.goal = 0, nil
		p.end()
	}
	if o.Tick != nil && (restart || r == ahead && p.now.Result == "") {
		p.goal, p.favourites[o.Agent] = &cursor{o.Agent, *o.Tick, o.Nth}, true
	}
	return nil
}
