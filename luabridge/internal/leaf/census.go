package leaf

import (
	"fmt"

	"github.com/btlua/btlua/bt"
)

// countIfDue has a census taken as the tick ends, if enough may have changed since the last.
func (m *Memory) countIfDue(c *bt.Crowd) {
	limit, _ := m.limits(c)
	kept := m.kept.Load()
	due := m.copied.Load() > max(min(limit/8, 2*m.agentLimit()), kept/4)
	if grown := m.grown.Load(); kept > limit { // the sum may have in it what has since been let go
		due = due || grown > limit/4 || grown > limit/32 && m.counted <= limit || c.Round() > m.countedAt+16*longestWait
	}
	if due && !m.counting.Swap(true) {
		c.AfterTick(func() { m.Count(c) })
	}
}

// Count takes a census: it measures all squads and agents, and so finds what they have kept of what others made, and
// counts once what several hold. It is for between ticks.
func (m *Memory) Count(c *bt.Crowd) {
	type entry struct {
		holder   bt.Holder
		kept     int64
		heaviest place
	}
	var s scale
	var entries []entry
	var total, largest int64
	count := func(h bt.Holder, more int64) {
		if kept := s.weigh(h) + more; kept > firstRoom {
			entries = append(entries, entry{h, kept, s.heaviest})
			total, largest = total+kept, max(largest, kept)
		}
	}
	for _, squad := range c.Squads() {
		count(squad, 0)
	}
	for agent := range c.Agents() {
		a, known := agent.Attachment().(*account)
		if !known {
			a = &account{}
		}
		a.share = 0
		count(agent, a.inGo)
	}
	m.counted, m.countedAt = total, c.Round()
	m.kept.Store(total)
	m.largest.Store(largest)
	m.grown.Store(0)
	m.copied.Store(0)
	limit, _ := m.limits(c)
	if m.overdrawn.Store(total > limit+limit/4); !m.overdrawn.Load() {
		m.greedy.Clear()
	}
	m.full = map[bt.Holder]*excess{}
	for _, e := range entries {
		if agent, ok := e.holder.(*bt.Agent); ok {
			a := accountOf(agent)
			if a.memory, a.kept, a.share = m, max(a.kept, e.kept), e.kept; a.inGo < e.kept/2 && a.over == nil {
				room := a.room
				m.judge(agent, a, e.heaviest)
				a.room = min(a.room, room)
			}
		}
		m.judgeReceiver(c, e.holder, e.kept, e.heaviest)
	}
	m.counting.Store(false)
}

// judgeReceiver decides whether a squad, or an agent that is not taking its events, may be given more.
func (m *Memory) judgeReceiver(c *bt.Crowd, h bt.Holder, kept int64, heaviest place) {
	limit, even := m.limits(c)
	toBlame := m.kept.Load() > limit && kept > even && kept > m.largest.Load()/2
	var who, reason string
	if squad, ok := h.(*bt.Squad); ok {
		who, reason = fmt.Sprintf("the squad %q", squad.Name()), m.reason("a squad", kept, limit, toBlame)
	} else if heaviest.InEvent() {
		who, reason = "the receiver", m.reason("an agent", kept, limit, toBlame)
	}
	if reason == "" {
		delete(m.full, h)
		return
	}
	m.full[h] = m.renew(m.full[h], h, kept, c.Round(),
		fmt.Sprintf("%s keeps %s, the largest part in %v, and may be given no more: %s", who, megabytes(kept), heaviest, reason))
}

// mustFit refuses to give a full holder that many bytes, unless they are next to nothing. Either way the holder is looked
// at again as the tick ends, since it may have let some go.
func (m *Memory) mustFit(c *bt.Crowd, h bt.Holder, bytes int) {
	verdict := m.full[h]
	if verdict == nil {
		return
	}
	if !m.reviewing.Swap(true) {
		c.AfterTick(func() { m.review(c) })
	}
	if bytes > emptyTable {
		panic(tooMuch(verdict.message))
	}
}

func (m *Memory) review(c *bt.Crowd) {
	m.reviewing.Store(false)
	for h, verdict := range m.full {
		if !verdict.mayBeOver(h, c.Round()) {
			continue
		}
		var s scale
		kept := s.weigh(h)
		if kept < verdict.kept/2 { // enough has gone for the sum to be wrong
			m.Count(c)
			return
		}
		m.judgeReceiver(c, h, kept, s.heaviest)
	}
}

// Adopt counts what agents that have just been restored keep, since no machine has seen them allocate it.
func (m *Memory) Adopt(agents ...*bt.Agent) {
	var s scale
	for _, agent := range agents {
		if share := s.weigh(agent); share > firstRoom {
			a := accountOf(agent)
			m.kept.Add(share - a.share)
			m.largest.Store(max(m.largest.Load(), share))
			a.memory, a.kept, a.share, a.calm = m, share, share, share
		}
	}
}
