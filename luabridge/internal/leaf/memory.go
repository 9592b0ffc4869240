package leaf

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"sync/atomic"

	"github.com/yuin/gopher-lua/ast"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/gotype"
	"github.com/btlua/btlua/luabridge/internal/lua"
)

// The default limits on what scripts keep, in bytes.
const (
	defaultAgentMemory   = 16 << 20
	defaultRuntimeMemory = 512 << 20
	// allowance is what each agent adds to the runtime's default, and what an agent may always keep.
	allowance = 64 << 10
)

// Memory bounds what the scripts of a runtime keep.
//
// A machine counts what it allocates. An agent's values are measured, at the end of a leaf, whenever it has allocated
// enough since the last time to matter, so that the cost of measuring stays in proportion. One that keeps too much
// gets an error, and may allocate nothing until it has let some go.
type Memory struct {
	// PerAgent and Total are the limits, or 0 for the defaults.
	PerAgent, Total int64

	// kept is the sum of the agents' shares, and largest the most that one of them has.
	kept, largest atomic.Int64
	// grown and copied count, since the last census, the growth of those shares, and what was copied for other agents.
	grown, copied atomic.Int64
	counting      atomic.Bool
	// overdrawn says that kept is so far past the limit that no agent may grow much.
	overdrawn atomic.Bool
	// bySquads is the part of kept that squads hold.
	bySquads int64
}

// account is what the scripting layer knows of an agent.
type account struct {
	// kept is what the agent held when it was last measured. Its share leaves out what it did not allocate itself.
	kept, share int64
	// since counts what it has allocated from then on. Past room, it is measured again.
	since, room int64
	over        *excess
	// owed says that the throttle has stopped it.
	owed bool
}

// excess is the verdict on an agent that keeps too much.
type excess struct {
	message string
	// kept is what it held at first, and surface the size of the values that it holds directly.
	kept, surface int64
	// It is measured again at that tick, and then after twice as long.
	tick, wait int64
}

const (
	firstRoom   = 1 << 10
	longestWait = 256
	// emptyTable is what {} takes.
	emptyTable = 48
)

func accountOf(a *bt.Agent) *account {
	own, ok := a.Attachment().(*account)
	if !ok {
		own = &account{room: firstRoom}
		a.Attach(own)
	}
	return own
}

// Kept returns about how many bytes the scripts keep. Any goroutine may call it.
func (m *Memory) Kept() int64 { return m.kept.Load() }

func (m *Memory) agentLimit() int64 { return cmp.Or(m.PerAgent, defaultAgentMemory) }

// limit returns the runtime's, or if what is kept is far below that, a lower bound that is cheaper to find.
func (m *Memory) limit(c *bt.Crowd) int64 {
	if m.Total != 0 || m.kept.Load() < defaultRuntimeMemory/4 {
		return cmp.Or(m.Total, defaultRuntimeMemory)
	}
	return defaultRuntimeMemory + allowance*int64(c.Stats().Agents)
}

// Grow implements lua.Host.
func (w *Worker) Grow() {
	if w.Room = math.MaxInt; w.memory == nil {
		return
	}
	a := accountOf(w.agent)
	if a.over != nil && (w.agent.Ticks() >= a.over.tick || surface(w.agent) < a.over.surface) {
		w.measure(a)
	}
	switch {
	case a.over != nil && w.makesEmptyTable() && a.kept < a.over.kept+allowance: // so that `bb.log = {}` can mend it
		w.Room, w.Allocated = 0, w.Allocated-emptyTable
	case a.over != nil:
		w.Room = 0
		panic(tooMuch(a.over.message))
	case !w.memory.overdrawn.Load():
	case w.Allocated > allowance:
		w.Room = 0
		panic(tooMuch("the scripts keep far more memory than their limit, so no leaf may take much more"))
	default:
		w.Room = allowance
	}
}

func (w *Worker) makesEmptyTable() bool {
	if w.At == nil {
		return false
	}
	constructor, ok := w.At.Node.(*ast.TableExpr)
	return ok && len(constructor.Fields) == 0
}

func tooMuch(message string) *lua.Error {
	return &lua.Error{
		Code: "memory", Message: message, Fatal: true,
		Hint: "look for a table that only ever grows, and set what is no longer needed to nil; the host sets the limits with luabridge.MemoryLimit",
	}
}

// settle books what a leaf has allocated. It returns the error for an agent that now keeps too much, or nil.
func (w *Worker) settle() *lua.Error {
	a := accountOf(w.agent)
	if a.since, w.Allocated = a.since+int64(w.Allocated), 0; a.since <= a.room || a.over != nil {
		return nil
	}
	if w.measure(a); a.over != nil {
		w.Room = 0
		return tooMuch(a.over.message)
	}
	return nil
}

// weigh returns what the values that visit gives hold, and the place that holds the most.
func weigh(walker *lua.Walker, visit func(func(bt.Site, bt.Value) bt.Value)) (total int64, heaviest bt.Site) {
	walker.Enter = func(h lua.Holder) { total += int64(h.Size()) }
	walker.Visit = func(v lua.Value) lua.Value {
		const small = 128 // counted wherever it is met
		if _, isHolder := v.Object().(lua.Holder); !isHolder {
			if size, at := gotype.Size(v); size <= small || walker.First(at) {
				total += int64(size)
			}
		}
		return v
	}
	most := int64(-1)
	visit(func(at bt.Site, v bt.Value) bt.Value {
		before := total
		if walker.Walk(v); total-before > most {
			most, heaviest = total-before, at
		}
		return v
	})
	return total, heaviest
}

func surface(a *bt.Agent) (total int64) {
	a.Visit(func(_ bt.Site, v bt.Value) bt.Value {
		if h, ok := v.Object().(lua.Holder); ok {
			total += int64(h.Size())
		}
		return v
	})
	return total
}

func (w *Worker) measure(a *account) {
	kept, heaviest := weigh(&w.walker, w.agent.Visit)
	w.walker.Reset()
	m, share := w.memory, min(kept, a.share+2*a.since)
	m.kept.Add(share - a.share)
	m.grown.Add(max(share-a.share, 0))
	if a.kept, a.share, a.since = kept, share, 0; share > m.largest.Load() {
		m.largest.Store(share)
	}
	m.judge(w.agent, a, heaviest)
	m.countIfDue(w.agent.Crowd())
}

// judge decides whether an agent that has just been measured may grow, and by how much before it is measured again.
func (m *Memory) judge(agent *bt.Agent, a *account, heaviest bt.Site) {
	total, limit := m.kept.Load(), m.limit(agent.Crowd())
	overdrawn := total > limit+limit/4
	m.overdrawn.Store(overdrawn)
	room := min(float64(a.kept)*min(4, float64(limit-total)/float64(total+1)), float64(m.agentLimit()-a.kept))
	a.room = max(int64(room), a.kept/16, min(2*a.room, allowance/2, m.agentLimit()/4))
	var reason string
	switch {
	case a.kept > m.agentLimit():
		reason = "an agent may keep " + megabytes(m.agentLimit())
	case total > limit && a.share > allowance && (overdrawn || a.share > m.largest.Load()/2):
		reason = "all agents together may keep " + megabytes(limit) + ", and this is one of those that keep the most"
	default:
		a.over = nil
		return
	}
	if a.over == nil {
		a.over = &excess{kept: a.kept, wait: 1}
	}
	a.over.message = fmt.Sprintf("the agent keeps %s, most of it in %v, and may not grow: %s", megabytes(a.kept), heaviest, reason)
	a.over.surface, a.over.tick, a.over.wait = surface(agent), agent.Ticks()+a.over.wait, min(2*a.over.wait, longestWait)
}

func megabytes(bytes int64) string {
	return strconv.FormatFloat(float64(bytes)/(1<<20), 'g', 3, 64) + " MB"
}

// countIfDue has a census taken as the tick ends, if enough has changed since the last.
func (m *Memory) countIfDue(c *bt.Crowd) {
	limit := m.limit(c)
	thorough := m.copied.Load() > max(min(limit/8, 4*m.agentLimit()), m.kept.Load())
	if (thorough || m.grown.Load() > limit/16 || m.kept.Load() > limit) && !m.counting.Swap(true) {
		c.AfterTick(func() { m.Count(c, thorough) })
	}
}

// Count adds the shares up again, without those of agents that have been closed. A thorough count also measures every
// agent and squad, and so finds what they have kept of the copies that others made for them.
func (m *Memory) Count(c *bt.Crowd, thorough bool) {
	var walker lua.Walker
	var total, largest int64
	heaviest := map[*bt.Agent]bt.Site{}
	if thorough {
		m.copied.Store(0)
		m.bySquads = 0
		for _, s := range c.Squads() {
			kept, _ := weigh(&walker, s.Visit)
			m.bySquads += kept
		}
	}
	for agent := range c.Agents() {
		if thorough {
			if share, at := weigh(&walker, agent.Visit); share > firstRoom || agent.Attachment() != nil {
				a := accountOf(agent)
				a.kept, a.share, heaviest[agent] = share, share, at
			}
		}
		if a, ok := agent.Attachment().(*account); ok {
			total, largest = total+a.share, max(largest, a.share)
		}
	}
	m.kept.Store(total + m.bySquads)
	m.largest.Store(largest)
	m.grown.Store(0)
	m.overdrawn.Store(m.kept.Load() > m.limit(c)*5/4)
	for agent, at := range heaviest {
		m.judge(agent, accountOf(agent), at)
	}
	m.counting.Store(false)
}

// Adopt counts what agents that have just been restored keep, since no machine has seen them allocate it.
func (m *Memory) Adopt(agents ...*bt.Agent) {
	var walker lua.Walker
	for _, agent := range agents {
		if share, _ := weigh(&walker, agent.Visit); share > firstRoom {
			a := accountOf(agent)
			m.kept.Add(share - a.share)
			m.largest.Store(max(m.largest.Load(), share))
			a.kept, a.share = share, share
		}
	}
}
