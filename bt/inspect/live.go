package inspect

import (
	"sync/atomic"
	"time"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/bt/view"
)

const (
	// relist is how old the list of agents may be.
	relist = 400 * time.Millisecond
	// stall is how long a game may go without a tick before the page says so.
	stall = time.Second
)

// live is the source of a running game's agents.
type live struct {
	*feed
	crowd *bt.Crowd
	// posted is when a task was left for the next tick, and nil once that has come.
	posted atomic.Pointer[time.Time]

	// The feed's lock guards the rest.
	listed   []row
	listedAt time.Time
	wantList bool
	// expiry brings the sync that lets go of what no page asks for any more.
	expiry *time.Timer
}

// Live returns an inspector for a crowd. From the next tick on, the crowd keeps each agent's history, and the inspector
// counts its errors. An agent is traced only while a page shows it. The inspector does its work as a tick starts; see
// [Inspector.Poll] for a game that is paused.
func Live(crowd *bt.Crowd, options Options) *Inspector {
	in, l := newInspector(options), &live{feed: newFeed(options), crowd: crowd}
	l.post, l.find, l.leased = l.postSync, l.agent, true
	in.agents, in.feed, in.live = l, l.feed, l
	crowd.Post(func() { crowd.KeepHistory() })
	crowd.Listen(bt.Listener{Error: in.failures.listen(l.trees), Reload: func(r bt.Reload) {
		if in.log.announce(in.sources.prose(reloadWords(r), r.Scripts), r.Err != nil); r.Err == nil {
			in.failures.renew()
			l.trees.reloaded.Store(true)
		}
	}})
	return in
}

// Poll does at once what the page is waiting for. A game that has stopped ticking calls it now and then, on the
// goroutine that ticks, to stay open to inspection. Inside a tick it does nothing.
func (in *Inspector) Poll() {
	if in.live != nil && !in.live.crowd.Busy() {
		in.live.sync(in.live.tend)
	}
}

// postSync posts one task at a time, so that they do not pile up in a game that only polls.
func (l *live) postSync() {
	if l.posted.CompareAndSwap(nil, new(time.Now())) {
		l.crowd.Post(func() {
			l.posted.Store(nil)
			l.sync(l.tend)
		})
	}
}

func (l *live) stalled() bool {
	since := l.posted.Load()
	return since != nil && time.Since(*since) > stall
}

func (l *live) agent(id uint64) *bt.Agent {
	for agent := range l.crowd.Agents() {
		if agent.ID() == id {
			return agent
		}
	}
	return nil
}

// rows are always those of now: a game's other agents are not recorded.
func (l *live) rows(cursor) []row {
	l.ask(func() bool {
		l.wantList = time.Since(l.listedAt) > relist
		return l.wantList
	})
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.listed
}

// tend is the live game's part of a sync.
func (l *live) tend() {
	if l.wantList || len(l.orders) > 0 {
		l.relist()
	} else if time.Since(l.listedAt) > lease {
		l.listed = nil
	}
	if l.expiry == nil && (len(l.watches) > 0 || l.listed != nil) {
		l.expiry = time.AfterFunc(lease/2, func() {
			l.ask(func() bool {
				l.expiry = nil
				return false
			})
		})
	}
}

// relist makes a new list, since requests may be reading the old one. It shares what has not changed.
func (l *live) relist() {
	old, rows := l.listed, make([]row, 0, len(l.listed))
	trees := map[*bt.Tree]*view.Tree{}
	for agent := range l.crowd.Agents() {
		for len(old) > 0 && old[0].id < agent.ID() {
			old = old[1:]
		}
		tree := trees[agent.Tree()]
		if tree == nil {
			tree = l.trees.of(agent.Tree())
			trees[agent.Tree()] = tree
		}
		r := row{id: agent.ID(), tick: agent.Ticks(), doing: doingOf(agent, tree)}
		if len(old) > 0 && old[0].id == r.id && old[0].tree == tree {
			r.label = old[0].label
		} else {
			r.label = agent.Label()
		}
		rows = append(rows, r)
	}
	l.listed, l.listedAt, l.wantList = rows, time.Now(), false
}
