package bt

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"
)

// Squad is a blackboard that a group of agents shares. During a tick its values do not change: members read them as
// they were at the start, and their writes land afterwards, in the order of spawning. So no member sees more than
// another, and with [Membership.Add] and [Membership.Claim] no update is lost. A table in it must not be changed.
type Squad struct {
	name   string
	values map[string]Value
	claims map[string]*Agent
}

// Squad returns the squad of that name, which it makes on first use.
func (c *Crowd) Squad(name string) *Squad {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.squads[name] == nil {
		if c.squads == nil {
			c.squads = map[string]*Squad{}
		}
		c.squads[name] = &Squad{name: name, values: map[string]Value{}, claims: map[string]*Agent{}}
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
		a.Join(a.crowd.Squad(name))
		return nil
	}
}

// Join moves the agent to a squad, or for nil to none. Its claims in the one that it leaves are released.
func (a *Agent) Join(s *Squad) {
	old, _ := a.Membership()
	if old.Squad == s {
		return
	}
	if a.more().squad = s; old.Squad == nil {
		return
	}
	release := func() error {
		maps.DeleteFunc(old.claims, func(_ string, holder *Agent) bool { return holder == a })
		return nil
	}
	if a.crowd.busy {
		a.afterTick(release)
	} else {
		_ = release()
	}
}

// Name returns the squad's name.
func (s *Squad) Name() string { return s.name }

// Get returns the value under a key, or nil.
func (s *Squad) Get(key string) Value { return s.values[key] }

// Set stores a value at once, so the host must call it between ticks. It fails only past [MaxKeys].
func (s *Squad) Set(key string, value any) error {
	v := ValueOf(value)
	if v.IsNil() {
		delete(s.values, key)
		return nil
	}
	if len(s.values) >= MaxKeys && s.values[key].IsNil() {
		return s.full()
	}
	s.values[key] = v
	return nil
}

func (s *Squad) full() error {
	return &Diagnostic{Code: "blackboard-full", Message: fmt.Sprintf("the squad %q already has %d keys or claims", s.name, MaxKeys)}
}

// All yields the keys and values, by name.
func (s *Squad) All() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		for _, key := range slices.Sorted(maps.Keys(s.values)) {
			if !yield(key, s.values[key]) {
				return
			}
		}
	}
}

// Holder returns the member that has claimed a name, or nil. Claims are apart from values, and are not saved.
func (s *Squad) Holder(name string) *Agent { return s.claims[name] }

// Membership is a squad as one member's leaves use it.
type Membership struct {
	*Squad
	member *Agent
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
// spawned of those who asked gets it, and holds it until it releases it, leaves or is closed.
func (m Membership) Claim(name string) bool {
	if holder := m.claims[name]; holder != nil {
		return holder == m.member
	}
	m.member.afterTick(func() error {
		if now, _ := m.member.Membership(); now.Squad != m.Squad || m.claims[name] != nil {
			return nil
		}
		if len(m.claims) >= MaxKeys {
			return m.full()
		}
		m.claims[name] = m.member
		return nil
	})
	return false
}

// Release gives up a claim when the tick ends, if this member holds it.
func (m Membership) Release(name string) {
	m.member.afterTick(func() error {
		if m.claims[name] == m.member {
			delete(m.claims, name)
		}
		return nil
	})
}
