package check

import (
	"slices"
	"strings"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/internal/suggest"
	"github.com/btlua/btlua/luabridge/check/internal/survey"
	"github.com/btlua/btlua/luabridge/internal/definitions"
)

// keys is every read and write of the blackboard that can be seen, over all trees, and every event that is listened for.
type keys struct {
	*survey.Survey
	aliases []alias
	heard   []survey.Mention
}

// alias is an entry of a subtree's keys.
type alias struct {
	inner string
	outer survey.Mention
}

func (k *keys) read(name string, pos bt.Pos) {
	k.Reads = append(k.Reads, survey.Mention{Name: name, Pos: pos})
}

func (k *keys) write(name string, pos bt.Pos) {
	k.Writes = append(k.Writes, survey.Mention{Name: name, Pos: pos})
}

// warnOfKeys reports each key that is written nowhere and looks like a slip for another.
func (k *keys) warnOfKeys(o outside) {
	var all spellings
	of := func(name string) *spelling { return all.of(strings.TrimLeft(name, "@")) }
	outers := map[*spelling][]survey.Mention{}
	for _, a := range k.aliases {
		inner := of(a.inner)
		inner.aliased, outers[inner] = inner.aliased || a.inner != a.outer.Name, append(outers[inner], a.outer)
		k.Reads, k.Lists[a.outer.Name] = append(k.Reads, a.outer), true
	}
	for writes := slices.Concat(k.Writes, o.writes); len(writes) > 0; writes = writes[1:] {
		if s := of(writes[0].Name); s.given == nil {
			s.given, writes = &writes[0].Pos, append(writes, outers[s]...)
		}
	}
	for _, read := range k.Reads {
		of(read.Name).use(read.Pos)
	}
	for _, s := range all.list {
		if s.given != nil || s.aliased || o.fields[s.name] {
			continue
		}
		// A list of targets from the game is no slip for the one target that a leaf picks from it.
		if meant := all.meant(s, k.Lists[s.name]); meant != nil {
			for _, pos := range s.uses {
				k.Warn(pos, "unwritten-key", meant.hint("written", "read"), "the key %v is read, but written nowhere", bt.String(s.name))
			}
		}
	}
}

// warnOfEvents reports each event that is listened for but sent nowhere, or the reverse, and looks like a slip for
// another. If the definitions list the game's events, then it sends no other, near or not.
func (k *keys) warnOfEvents(o outside, games []string) {
	heard, sent := eventSpellings(k.heard, slices.Concat(k.Sent, o.events)), eventSpellings(k.Sent, k.heard)
	offered := map[string]bool{}
	for _, s := range heard.list {
		if s.given != nil || slices.Contains(games, s.name) {
			continue
		}
		var hint string
		if meant := heard.meant(s, false); meant != nil {
			hint, offered[meant.name] = meant.hint("sent", "listened for"), true
		} else if games != nil {
			hint = suggest.Hint(s.name, games, "if the game sends it, add it to "+definitions.Event+" in the definitions")
		} else {
			continue
		}
		for _, pos := range s.uses {
			k.Warn(pos, "unknown-event", hint, "the event %v is listened for, but sent nowhere", bt.String(s.name))
		}
	}
	for _, s := range sent.list {
		if s.given != nil || offered[s.name] || slices.Contains(games, s.name) {
			continue
		}
		if meant := sent.meant(s, false); meant != nil {
			for _, pos := range s.uses {
				k.Warn(pos, "unknown-event", meant.hint("listened for", "sent"), "the event %v is sent, but nothing listens for it", bt.String(s.name))
			}
		}
	}
}

// eventSpellings gathers one end of the events, each as given if it also has the other.
func eventSpellings(end, otherEnd []survey.Mention) (all spellings) {
	for _, event := range otherEnd {
		if s := all.of(event.Name); s.given == nil {
			s.given = &event.Pos
		}
	}
	for _, event := range end {
		all.of(event.Name).use(event.Pos)
	}
	return all
}
