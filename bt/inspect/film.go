package inspect

import (
	"cmp"
	"net/url"
	"slices"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/bt/trace"
	"github.com/btlua/btlua/bt/view"
)

// latest stands for the newest tick.
const latest = -1

// cursor is the moment in view. A tick's number can belong to several frames: what came after the tick has it, and so
// has a tick that a restore made come again. The tick itself has nth 0, and the others count from 1.
type cursor struct {
	agent uint64
	tick  int64
	nth   int
}

func cursorOf(query url.Values) cursor {
	return cursor{uint64(number(query, "agent", 0)), int64(number(query, "tick", latest)), number(query, "nth", 0)}
}

// film is what is known of one agent: what its crowd remembers of the time before tracing, and then the traced frames.
// It never changes.
type film struct {
	label  string
	past   []memory
	traced *trace.History
	// over says that no more frames will come.
	over bool
}

// memory is a change of running leaf, or an error, at a tick that was not traced.
type memory struct {
	tick int64
	// until is the last tick that is known to have left the same leaf running.
	until   int64
	time    float64
	tree    *view.Tree
	scripts *bt.Scripts
	// reloaded says that tree and scripts may be later versions than those of the tick.
	reloaded bool
	// leaf is -1 if nothing ran, or if the tree no longer has it.
	leaf        int
	action, why string
	// status is that of the leaf, and of all above it.
	status view.Status
	// failure and what follows are set for an error.
	failure    *bt.Diagnostic
	blackboard []trace.Entry
	squad      *trace.Squad
}

// recall turns an agent's last changes into memories. It belongs to the goroutine that ticks the agent.
func recall(agent *bt.Agent, changes []bt.Change, trees *snapshots) []memory {
	var past []memory
	for _, c := range changes {
		m := memory{
			tick: c.Tick, until: agent.Ticks(), time: c.At.Seconds(), why: c.Why(), leaf: -1,
			tree: trees.of(agent.Tree()), scripts: agent.Crowd().Scripts(), reloaded: trees.reloaded.Load(),
		}
		switch {
		case c.Removed:
			m.action, m.status = "a leaf that a reload has since removed", view.Running
		case c.Leaf != nil:
			m.leaf, m.action, m.status = c.Leaf.Index(), c.Leaf.Title(), view.Running
		case c.Halted && c.Cause == bt.ByError && c.By != nil:
			// The same error in the ticks that follow leaves no change, so nothing is known of them.
			m.leaf, m.action, m.status, m.until, m.why = c.By.Index(), c.By.Title(), view.Error, m.tick, ""
		}
		if last := len(past) - 1; last >= 0 && past[last].tick == m.tick { // only the way that a tick ended is shown
			m.why, past = cmp.Or(m.why, past[last].why), past[:last]
		} else if last >= 0 {
			past[last].until = max(min(m.tick-1, past[last].until), past[last].tick)
		}
		past = append(past, m)
	}
	return past
}

// with returns the film with more memories, where they come before its traced frames. They win over its own.
func (f *film) with(more []memory) *film {
	merged := *f
	if f.traced != nil {
		first, ticked := f.traced.Number(0)
		more = slices.DeleteFunc(more, func(m memory) bool { return m.tick > first || m.tick == first && ticked })
	}
	if len(more) > 0 {
		merged.past = append(more, f.past...)
		rank := func(m memory) int64 {
			if m.failure != nil {
				return 2 * m.tick
			}
			return 2*m.tick + 1
		}
		slices.SortStableFunc(merged.past, func(a, b memory) int { return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(b.until, a.until)) })
		merged.past = slices.CompactFunc(merged.past, func(a, b memory) bool { return a.tick == b.tick })
	}
	return &merged
}

func (f *film) len() int {
	if f.traced == nil {
		return len(f.past)
	}
	return len(f.past) + f.traced.Len()
}

// dropped is what turns an index into a position, which stays the same as a ring forgets frames.
func (f *film) dropped() int {
	if f.traced == nil {
		return 0
	}
	return f.traced.Dropped
}

func (f *film) number(index int) (tick int64, ticked bool) {
	if index < len(f.past) {
		return f.past[index].tick, true
	}
	return f.traced.Number(index - len(f.past))
}

// nths returns the nth of each frame's [cursor].
func (f *film) nths() []int {
	nths, others, seen := make([]int, f.len()), map[int64]int{}, make(map[int64]bool, f.len())
	for i := range nths {
		if tick, ticked := f.number(i); ticked && !seen[tick] {
			seen[tick] = true
		} else {
			others[tick]++
			nths[i] = others[tick]
		}
	}
	return nths
}

// match is how well a frame answers for a cursor.
type match int

const (
	nearest match = iota
	remembered
	exact
)

// locate returns the index of the frame that answers best. The film must not be empty.
func (f *film) locate(c cursor) (index int, quality match) {
	if c.tick == latest {
		return f.newest(), exact
	}
	seen, others, best := false, 0, int64(-1)
	for i := range f.len() {
		tick, ticked := f.number(i)
		if tick < c.tick && tick > best && ticked {
			index, best = i, tick
		}
		if tick != c.tick {
			continue
		}
		nth := 0
		if seen || !ticked {
			others++
			nth = others
		}
		if seen = seen || ticked; nth == c.nth || tick == 0 {
			return i, f.quality(i)
		}
	}
	if seen {
		return f.locate(cursor{tick: c.tick})
	}
	if index < len(f.past) && f.past[index].tick < c.tick && c.tick <= f.past[index].until {
		return index, remembered
	}
	return index, nearest
}

func (f *film) quality(index int) match {
	if index < len(f.past) && f.past[index].failure == nil {
		return remembered
	}
	return exact
}

// newest returns the index of the last frame, or in a film that is over, of the last tick.
func (f *film) newest() int {
	for i := f.len() - 1; i >= 0 && f.over; i-- {
		if _, ticked := f.number(i); ticked {
			return i
		}
	}
	return f.len() - 1
}
