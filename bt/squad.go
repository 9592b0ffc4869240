package bt

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"
	"sync/atomic"
)

// Squad is a blackboard that a group of agents shares. During a tick its values do not change: members read them as
// they were at the start, and their writes take effect afterwards, in the order of spawning. So no member sees more than
// another, and with [Membership.Add] and [Membership.Claim] no update is lost. A table in it must not be changed.
//
// A squad that the host has only named, in [WithSquad], ends when its last member leaves. One that the host has got
// from [Crowd.Squad] stays until [Squad.Delete].
type Squad struct {
	name    string
	crowd   *Crowd
	values  map[string]Value
	claims  map[string]*Agent
	changes atomic.Uint64

	// The crowd's mutex guards these. kept says that the host has asked for the squad.
	members map[*Agent]struct{}
	kept    bool
}

// Squad returns the squad of that name, which it makes on first use.
func (c *Crowd) Squad(name string) *Squad {
	c.mu.Lock()
	defer c.mu.Unlock()
	s := c.squadNamed(name)
	s.kept = true
	return s
}

// squadNamed makes a squad if there is none. The caller holds c.mu.
func (c *Crowd) squadNamed(name string) *Squad {
	if c.squads[name] == nil {
		if c.squads == nil {
			c.squads = map[string]*Squad{}
		}
		c.squads[name] = &Squad{
			name: name, crowd: c, values: map[string]Value{}, claims: map[string]*Agent{}, members: map[*Agent]struct{}{},
		}
	}
	return c.squads[name]
}

// Squads returns the crowd's squads, by name.
func (c *Crowd) Squads() []*Squad {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.SortedFunc(maps.Values(c.squads), func(x, y *Squad) int { return cmp.Compare(x.name, y.name) })
}

// WithSquad makes the agent a member of the crowd's squad of that name.
func WithSquad(name string) SpawnOption {
	return func(a *Agent) error {
		a.join(a.crowd, name)
		return nil
	}
}

// Join moves the agent to a squad, or for nil to none. Its claims in the one that it leaves are released.
func (a *Agent) Join(s *Squad) {
	if s == nil {
		a.leave()
	} else {
		a.join(s.crowd, s.name)
	}
}

func (a *Agent) join(c *Crowd, name string) {
	if old, _ := a.Membership(); a.closed || old.Squad != nil && old.crowd == c && old.name == name {
		return
	}
	a.leave()
	c.mu.Lock()
	defer c.mu.Unlock()
	s := c.squadNamed(name)
	a.more().squad, s.members[a] = s, struct{}{}
	s.changes.Add(1)
}

func (a *Agent) leave() {
	old, member := a.Membership()
	if !member {
		return
	}
	claims := a.extra.claims
	a.extra.membership = membership{}
	depart := func() error {
		for name := range claims {
			if old.claims[name] == a {
				delete(old.claims, name)
			}
		}
		if a.extra.squad != old.Squad {
			old.update(func() { delete(old.members, a) })
		}
		return nil
	}
	if a.crowd.busy {
		a.afterTick(depart)
	} else {
		_ = depart()
	}
}

// update makes a change that may be the end of the squad.
func (s *Squad) update(change func()) {
	s.crowd.mu.Lock()
	defer s.crowd.mu.Unlock()
	change()
	s.changes.Add(1)
	if len(s.members) == 0 && !s.kept && s.crowd.squads[s.name] == s {
		delete(s.crowd.squads, s.name)
	}
}

// Delete makes every member leave, and ends the squad. Its name then stands for a new one.
// From inside a tick, it takes effect as the tick ends.
func (s *Squad) Delete() {
	s.crowd.AfterTick(func() {
		s.empty()
		s.update(func() { s.kept = false })
	})
}

func (s *Squad) empty() {
	for _, a := range s.Members() {
		a.leave()
	}
	s.update(func() { s.values = map[string]Value{} })
}

// Name returns the squad's name.
func (s *Squad) Name() string { return s.name }

// Members returns the squad's agents, in the order of spawning.
func (s *Squad) Members() []*Agent {
	s.crowd.mu.Lock()
	defer s.crowd.mu.Unlock()
	return slices.SortedFunc(maps.Keys(s.members), compareAgents)
}

func compareAgents(x, y *Agent) int { return cmp.Compare(x.id, y.id) }

// Changes returns a number that grows whenever the squad's values, members or claims change.
func (s *Squad) Changes() uint64 { return s.changes.Load() }

// Get returns the value under a key, or nil.
func (s *Squad) Get(key string) Value { return s.values[key] }

// Set stores a value at once, so the host must call it between ticks. It fails only past [MaxKeys].
func (s *Squad) Set(key string, value any) error {
	v, had := s.crowd.Types.ValueOf(value), len(s.values)
	switch {
	case v.IsNil():
		delete(s.values, key)
	case had >= MaxKeys && s.values[key].IsNil():
		return s.full()
	default:
		s.values[key] = v
	}
	s.crowd.touch(s)
	s.changes.Add(1)
	return nil
}

func (s *Squad) full() error {
	return &Diagnostic{Code: "blackboard-full", Message: fmt.Sprintf("the squad %q already has %d keys or claims", s.name, MaxKeys)}
}

// All yields the keys and values, by name.
func (s *Squad) All() iter.Seq2[string, Value] { return byName(s.values) }

// Claims yields the names that are claimed, in order, with their holders. A claim and a value may have the same name.
func (s *Squad) Claims() iter.Seq2[string, *Agent] { return byName(s.claims) }

func byName[V any](m map[string]V) iter.Seq2[string, V] {
	return func(yield func(string, V) bool) {
		for _, name := range slices.Sorted(maps.Keys(m)) {
			if !yield(name, m[name]) {
				return
			}
		}
	}
}

// Holder returns the member that has claimed a name, or nil.
func (s *Squad) Holder(name string) *Agent { return s.claims[name] }

// Membership is a squad as one member's leaves use it.
type Membership struct {
	*Squad
	member *Agent
}

// membership is what an agent keeps of its squad.
type membership struct {
	squad *Squad
	// claims holds the names that it has won, and for each whether it has asked again since.
	claims map[string]bool
	// won says that it won some in its last tick.
	won bool
}

// Membership returns the agent's place in its squad, and whether it has one.
func (a *Agent) Membership() (Membership, bool) {
	if a.extra == nil || a.extra.squad == nil {
		return Membership{}, false
	}
	return Membership{a.extra.squad, a}, true
}

// Set stores a value when the tick ends. Of several members' writes, that of the last to be spawned stays.
func (m Membership) Set(key string, value any) {
	m.member.afterTick(func() error { return m.Squad.Set(key, value) })
}

// Add adds to a number when the tick ends. A key with no value counts as 0.
func (m Membership) Add(key string, amount float64) {
	m.member.afterTick(func() error {
		held := m.Get(key)
		if sum, ok := held.Number(); ok || held.IsNil() {
			return m.Squad.Set(key, sum+amount)
		}
		return fmt.Errorf("cannot add to %q of the squad %q, which is %v", key, m.name, held)
	})
}

// Claim reports whether this member holds a name. If nobody does, it asks for it: when the tick ends, the first to be
// spawned of those who asked gets it. The claim lapses unless the winner asks again in its next tick; from then it is
// held until the member releases it, leaves or is closed.
func (m Membership) Claim(name string) bool {
	a := m.member
	if holder := m.claims[name]; holder != nil {
		confirmed, holds := a.extra.claims[name]
		if holds && !confirmed {
			a.extra.claims[name] = true
		}
		return holds && holder == a
	}
	a.afterTick(func() error {
		if a.extra.squad != m.Squad || m.claims[name] != nil {
			return nil
		}
		if len(m.claims) >= MaxKeys {
			return m.full()
		}
		m.grant(name, false)
		return nil
	})
	return false
}

func (m Membership) grant(name string, confirmed bool) {
	a := m.member
	if a.extra.claims == nil {
		a.extra.claims = map[string]bool{}
	}
	m.claims[name], a.extra.claims[name] = a, confirmed
	if m.changes.Add(1); !confirmed {
		a.extra.won, a.mailed, a.wake = true, true, 0
	}
}

// Release gives up a claim when the tick ends, if this member holds it.
func (m Membership) Release(name string) {
	m.member.afterTick(func() error {
		m.revoke(name)
		return nil
	})
}

func (m Membership) revoke(name string) {
	if m.claims[name] == m.member {
		delete(m.claims, name)
		delete(m.member.extra.claims, name)
		m.changes.Add(1)
	}
}

// lapseClaims ends the claims that the agent won in the tick before the last, and has not asked for again.
func (a *Agent) lapseClaims() error {
	for name, confirmed := range a.extra.claims {
		if !confirmed {
			Membership{a.extra.squad, a}.revoke(name)
		}
	}
	return nil
}
