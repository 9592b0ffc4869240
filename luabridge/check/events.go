package check

import (
	"cmp"
	"maps"
	"slices"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/internal/trait"
	"github.com/btlua/btlua/luabridge/check/internal/survey"
)

// checkEvents reports the events that a tree reads only where ticks are skipped. A tree that another uses is checked
// as part of that one, which may handle its events.
func checkEvents(trees map[string]*bt.Tree, s *survey.Survey) {
	used := map[string]bool{}
	for _, tree := range trees {
		for _, u := range tree.Nodes() {
			if name, ok := u.Node().Subtree(); ok {
				used[name] = true
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(trees)) {
		if used[name] {
			continue
		}
		l := listening{Survey: s, trees: trees, heard: map[string]bool{}}
		l.handlers(name)
		l.walk(trees[name].Nodes()[0], nil)
		for _, read := range l.sampled {
			if !l.heard[read.Name] {
				s.Warn(read.Pos, "missed-event", "give the tree a handler: on = { "+read.Name+" = function(actor, bb, payload) … end }",
					"the event %v is read only under %s (%v), which skips ticks and so misses it",
					bt.String(read.Name), read.sampler.Title(), read.sampler.Node().Pos)
			}
		}
	}
}

// listening is where one tree reads events.
type listening struct {
	*survey.Survey
	trees map[string]*bt.Tree
	// heard holds the events that are read where no tick is skipped.
	heard   map[string]bool
	sampled []sampledRead
}

type sampledRead struct {
	survey.Mention
	sampler *bt.Use
}

func (l *listening) handlers(name string) {
	if tree := l.trees[name]; tree != nil {
		for event := range tree.Definition().On {
			l.heard[event] = true
		}
	}
}

// walk is given the node above u that ticks it only now and then, or nil.
func (l *listening) walk(u, sampler *bt.Use) {
	for _, read := range l.reads(u) {
		if sampler == nil {
			l.heard[read.Name] = true
		} else {
			l.sampled = append(l.sampled, sampledRead{read, sampler})
		}
	}
	if name, ok := u.Node().Subtree(); ok && sampler == nil {
		l.handlers(name)
	}
	for i, child := range u.Children() {
		if i == 0 && trait.Of(u.Kind()).Samples && !u.Option("every").Equal(bt.Number(0)) {
			l.walk(child, u)
		} else {
			l.walk(child, sampler)
		}
	}
}

func (l *listening) reads(u *bt.Use) (reads []survey.Mention) {
	add := func(option string, pos bt.Pos) {
		if event, ok := u.Option(option).Text(); ok {
			reads = append(reads, survey.Mention{Name: event, Pos: pos})
		}
	}
	if option := trait.Of(u.Kind()).Hears; option != "" {
		add(option, u.Node().Pos)
	}
	if facts := l.Leaves[cmp.Or(u.Leaf(), u.Node().Leaf)]; facts != nil {
		reads = append(reads, facts.Events...)
		for _, name := range slices.Sorted(maps.Keys(facts.Params)) {
			if pos, ok := facts.Params[name][survey.ReadEvent]; ok {
				add(name, pos)
			}
		}
	}
	return reads
}
