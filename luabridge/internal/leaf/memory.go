package leaf

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/yuin/gopher-lua/ast"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/lua"
)

// The default limits on what scripts keep, in bytes.
const (
	defaultAgentMemory   = 16 << 20
	defaultRuntimeMemory = 512 << 20
	// allowance is what each agent adds to the runtime's default.
	allowance = 64 << 10
)

// Memory bounds what the scripts of a runtime keep.
//
// A machine counts what it allocates. An agent's values are measured, at the end of a leaf, whenever it has allocated
// enough since the last time to matter, so that the cost of measuring stays in proportion. One that keeps too much
// gets an error, and may allocate nothing until it has let some go. What agents are given by others is found by a census.
type Memory struct {
	// PerAgent and Total are the limits, or 0 for the defaults.
	PerAgent, Total int64

	// kept is the sum of the agents' and squads' shares, and largest the most that one of them has.
	kept, largest atomic.Int64
	// grown counts the growth of those shares since the last census, and copied what may be kept without being in one.
	grown, copied       atomic.Int64
	verdicts            atomic.Int64
	counting, reviewing atomic.Bool
	// overdrawn says that kept is far past the limit. Then the leaves that are greedy, having taken an agent past it,
	// may not allocate much for any other.
	overdrawn atomic.Bool
	greedy    sync.Map
	// full holds the squads, and the agents with waiting events, that may be given no more. It changes between ticks.
	full   map[bt.Holder]*excess
	stores stores
	// counted is what the last census found, in the round countedAt.
	counted, countedAt int64
}

// account is what the scripting layer knows of an agent.
type account struct {
	memory *Memory
	// kept is what the agent held when it was last measured. Its share leaves out what it did not allocate itself,
	// and calm is what that was when the runtime was last within its limit.
	kept, share, calm int64
	// made counts the Go data that its scripts have made, and inGo is the part of kept that is in Go data.
	made, inGo int64
	// since counts what it has allocated from then on. Past room, it is measured again.
	since, room int64
	over        *excess
	// owed says that the throttle has stopped it.
	owed bool
}

// Closed is called as the agent leaves its crowd.
func (a *account) Closed() {
	if m := a.memory; m != nil {
		m.overdrawn.Store(m.kept.Add(-a.share) > cmp.Or(m.Total, defaultRuntimeMemory) && m.overdrawn.Load())
	}
	a.share = 0
}

// excess is the verdict on one that keeps too much.
type excess struct {
	message string
	// kept is what it held at first, and surface what the function of that name gave when it was last measured.
	kept, surface int64
	// It is measured again at that tick, and then after twice as long.
	tick, wait int64
}

// renew returns the verdict that follows e, which may be nil. The more there is to measure, the further that is spread.
func (m *Memory) renew(e *excess, h bt.Holder, kept, now int64, message string) *excess {
	if e == nil {
		e = &excess{kept: kept, wait: 1}
	}
	spread := m.kept.Load() / measuredPerTick
	next := now + e.wait + spread + m.verdicts.Add(1)%(spread+1)
	return &excess{message, e.kept, surface(h), next, min(2*e.wait, longestWait)}
}

func (e *excess) mayBeOver(h bt.Holder, now int64) bool {
	return now >= e.tick || surface(h) < e.surface
}

const (
	firstRoom   = 1 << 10
	longestWait = 256
	// measuredPerTick is about how much of what is kept past the limits is measured again in a tick.
	measuredPerTick = 1 << 20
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

// limits returns the runtime's, and the even part of it that an agent may always keep. If what is kept is far below
// the limit, they are figures that are cheaper to find.
func (m *Memory) limits(c *bt.Crowd) (limit, even int64) {
	if limit = cmp.Or(m.Total, defaultRuntimeMemory); m.kept.Load() < limit/8 {
		return limit, limit / 64
	}
	agents := int64(c.Stats().Agents)
	limit = cmp.Or(m.Total, limit+allowance*agents)
	return limit, limit / max(agents, 1)
}

// Grow implements lua.Host.
func (w *Worker) Grow() {
	if w.Room = math.MaxInt; w.memory == nil {
		return
	}
	a := accountOf(w.agent)
	if a.over != nil && (a.over.mayBeOver(w.agent, w.agent.Ticks()) || w.memory.hasRoomFor(w.agent, a)) {
		w.measure(a)
	}
	switch {
	case a.over != nil && w.makesEmptyTable() && a.kept < a.over.kept+allowance: // so that `bb.log = {}` can mend it
		w.Room, w.Allocated = 0, w.Allocated-emptyTable
	case a.over != nil:
		w.Room = 0
		panic(tooMuch(a.over.message))
	case !w.memory.overdrawn.Load():
	case w.Allocated <= allowance:
		w.Room = allowance
	default:
		if message, greedy := w.memory.greedy.Load(w.Run.Use()); greedy {
			w.Room = 0
			panic(tooMuch(fmt.Sprint(message)))
		}
		w.Room = w.Allocated + allowance // another leaf may follow in this tick
	}
}

// hasRoomFor reports whether an agent would now be within both limits.
func (m *Memory) hasRoomFor(agent *bt.Agent, a *account) bool {
	limit, _ := m.limits(agent.Crowd())
	return a.kept <= m.agentLimit() && m.kept.Load() <= limit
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

// Made implements gotype.Payer.
func (w *Worker) Made(bytes int) {
	if w.memory != nil {
		a := accountOf(w.agent)
		a.made = max(a.made+int64(bytes), 0)
	}
}

// settle books what a leaf has allocated. It returns the error for an agent that now keeps too much, or nil.
func (w *Worker) settle() *lua.Error {
	a := accountOf(w.agent)
	if w.Room != math.MaxInt {
		w.Room = 0
	}
	if a.since, w.Allocated = a.since+int64(w.Allocated), 0; a.since <= a.room || a.over != nil {
		return nil
	}
	if w.measure(a); a.over == nil {
		return nil
	}
	w.Room = 0
	if w.memory.overdrawn.Load() {
		w.memory.greedy.Store(w.Run.Use(), fmt.Sprintf(
			"the agents keep far more memory than their limit, and this leaf, which has filled %v of others, may not take much more", w.scale.heaviest))
	}
	return tooMuch(a.over.message)
}

func (w *Worker) measure(a *account) {
	m, s := w.memory, &w.scale
	inLua := s.weigh(w.agent)
	s.weighGo(w.Types, w.agent, &a.made)
	s.walker.Reset()
	growth, since := max(s.total-a.kept, 0), a.since
	own := min(growth, 2*since)
	share := min(a.share+own, s.total)
	m.kept.Add(share - a.share)
	m.grown.Add(own)
	m.stray(w.agent.Crowd(), max(since-own, 0))
	m.copied.Add(growth - own)
	if a.memory, a.kept, a.inGo, a.share, a.since = m, s.total, s.total-inLua, share, 0; share > m.largest.Load() {
		m.largest.Store(share)
	}
	m.judge(w.agent, a, s.heaviest)
	if growth > since/4 { // it keeps much of what it makes
		a.room = min(a.room, max(a.kept/2, firstRoom))
	}
	if growth > 2*since && since > 0 { // and what others have made, so a little allocation stands for a lot
		a.room = int64(float64(a.room) * float64(since) / float64(growth))
	}
	m.countIfDue(w.agent.Crowd())
}

// judge decides whether an agent that has just been measured may grow, and by how much before it is measured again.
func (m *Memory) judge(agent *bt.Agent, a *account, heaviest place) {
	total := m.kept.Load()
	limit, even := m.limits(agent.Crowd())
	m.overdrawn.Store(total > limit+limit/4)
	room := min(float64(a.kept)*min(16, float64(limit-total)/float64(total+1)), float64(m.agentLimit()-a.kept))
	a.room = max(int64(room), a.kept/16, min(2*max(a.room, firstRoom/8), allowance/2, even/2, m.agentLimit()/4))
	if total <= limit {
		a.calm = a.share
	}
	reason := m.reason("an agent", a.kept, limit, total > limit && a.share > even &&
		(a.share > m.largest.Load()/2 || m.overdrawn.Load() && a.share > a.calm+a.calm/8))
	if reason == "" {
		a.over = nil
		return
	}
	a.over = m.renew(a.over, agent, a.kept, agent.Ticks(),
		fmt.Sprintf("the agent keeps %s, the largest part in %v, and may not grow: %s", megabytes(a.kept), heaviest, reason))
}

// reason says why an agent or a squad may not grow, or returns "". To blame is one that keeps too much of the whole.
func (m *Memory) reason(who string, kept, limit int64, toBlame bool) string {
	if kept > m.agentLimit() {
		return who + " may keep " + megabytes(m.agentLimit())
	} else if toBlame {
		return "all agents together may keep " + megabytes(limit) + ", and this is one of those that keep the most"
	}
	return ""
}

func megabytes(bytes int64) string {
	return strconv.FormatFloat(float64(bytes)/(1<<20), 'g', 3, 64) + " MB"
}
