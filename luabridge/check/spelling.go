package check

import (
	"fmt"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/internal/suggest"
)

// spellings gathers the names of keys, or of events. The zero value has none.
type spellings struct {
	// list is in the order in which they were first met.
	list   []*spelling
	byName map[string]*spelling
	// index holds each under its [suggest.Shortenings].
	index map[string][]*spelling
}

// spelling is how one name is used: where a key is written and read, or where an event is at each of its two ends.
type spelling struct {
	name  string
	given *bt.Pos
	uses  []bt.Pos
	used  map[bt.Pos]bool
	// aliased says that it is a subtree's name for another key.
	aliased bool
}

func (all *spellings) of(name string) *spelling {
	if all.byName == nil {
		all.byName, all.index = map[string]*spelling{}, map[string][]*spelling{}
	}
	if all.byName[name] == nil {
		s := &spelling{name: name, used: map[bt.Pos]bool{}}
		all.byName[name], all.list = s, append(all.list, s)
		for _, form := range suggest.Shortenings(name) {
			all.index[form] = append(all.index[form], s)
		}
	}
	return all.byName[name]
}

func (s *spelling) use(pos bt.Pos) {
	if !s.used[pos] {
		s.uses, s.used[pos] = append(s.uses, pos), true
	}
}

// meant returns the name that s is a slip for, or nil. The game may give any name, so that other must be given, or be
// used more often. A list is no slip for its singular.
func (all *spellings) meant(s *spelling, isList bool) (meant *spelling) {
	for _, form := range suggest.Shortenings(s.name) {
		for _, other := range all.index[form] {
			switch plural := s.name == other.name+"s"; {
			case isList && plural || !suggest.Slip(s.name, other.name):
			case other.given != nil:
				return other
			case meant != nil || plural || other.name == s.name+"s":
			case other.aliased || len(other.uses) > len(s.uses):
				meant = other
			}
		}
	}
	return meant
}

// hint offers s as what was meant, with the words for being given and being used.
func (s *spelling) hint(given, used string) string {
	switch name := bt.String(s.name); {
	case s.given != nil:
		return fmt.Sprintf("did you mean %v, which is %s at %v?", name, given, *s.given)
	case s.aliased:
		return fmt.Sprintf("did you mean %v, which is among a subtree's keys?", name)
	default:
		return fmt.Sprintf("did you mean %v, which is %s at %v?", name, used, s.uses[0])
	}
}
