package trace

import (
	"slices"
	"sync"

	"github.com/btlua/btlua/bt"
)

// maxListed limits the values, the members and the claims that are kept of a squad.
const maxListed = 64

// Squad is an agent's squad as a tick saw it. What members write during a tick shows in the next one.
type Squad struct {
	Name    string   `json:"name"`
	Values  []Entry  `json:"values,omitempty"`
	Members []Member `json:"members,omitempty"`
	Claims  []Claim  `json:"claims,omitempty"`
	// Size counts the members. Cut says that there are more values or claims than the lists have room for.
	Size int  `json:"size"`
	Cut  bool `json:"cut,omitempty"`
}

// Member is an agent in a squad. Its ID is that of [bt.Agent.ID].
type Member struct {
	ID    uint64 `json:"id"`
	Label string `json:"label"`
}

// Claim is a name that a member holds.
type Claim struct {
	Name   string `json:"name"`
	Holder Member `json:"holder"`
}

// SquadOf describes an agent's squad as it is now, or returns nil. It belongs to the goroutine that ticks the agent.
func SquadOf(agent *bt.Agent) *Squad {
	squad, ok := agent.Membership()
	if !ok {
		return nil
	}
	members := squad.Members()
	s := &Squad{Name: squad.Name(), Size: len(members)}
	for key, value := range squad.All() {
		if len(s.Values) == maxListed {
			s.Cut = true
			break
		}
		s.Values = append(s.Values, Entry{Key: key, Value: value.String()})
	}
	for name, holder := range squad.Claims() {
		if len(s.Claims) == maxListed {
			s.Cut = true
			break
		}
		s.Claims = append(s.Claims, Claim{name, Member{holder.ID(), holder.Label()}})
	}
	for _, member := range members[:min(len(members), maxListed)] {
		s.Members = append(s.Members, Member{member.ID(), member.Label()})
	}
	return s
}

// squads shares the description of a squad among its members, for as long as it does not change.
type squads struct {
	mu   sync.Mutex
	last map[string]describedSquad
}

type describedSquad struct {
	from    *bt.Squad
	changes uint64
	*Squad
}

func (s *squads) of(agent *bt.Agent) *Squad {
	squad, ok := agent.Membership()
	if !ok {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	last := s.last[squad.Name()]
	if last.from != squad.Squad || last.changes != squad.Changes() {
		if s.last == nil {
			s.last = map[string]describedSquad{}
		}
		last = describedSquad{squad.Squad, squad.Changes(), SquadOf(agent)}
		s.last[squad.Name()] = last
	}
	return last.Squad
}

func (s *Squad) equal(other *Squad) bool {
	if s == nil || other == nil || s == other {
		return s == other
	}
	return s.Name == other.Name && s.Size == other.Size && s.Cut == other.Cut &&
		slices.Equal(s.Values, other.Values) && slices.Equal(s.Members, other.Members) && slices.Equal(s.Claims, other.Claims)
}
