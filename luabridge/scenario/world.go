package scenario

import (
	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/forget"
	"github.com/btlua/btlua/luabridge/internal/lua"
)

// worldSave is what sim:save returns.
type worldSave struct {
	sim    *sim
	rewind func(func(string) (*bt.Tree, error)) error
}

// Describe is for bt.Value.
func (*worldSave) Describe() string { return "a save of the world" }

// save is sim:save().
func (s *sim) save(a args) lua.Value {
	s.mindTime(a)
	rewind, err := s.Crowd.Checkpoint()
	check(err)
	return bt.Object(&worldSave{s, rewind})
}

// restore is sim:restore(save).
func (s *sim) restore(a args) lua.Value {
	s.mindTime(a)
	save := argument[*worldSave](a, 1, "what sim:save returned")
	if save.sim != s {
		lua.Raisef("", "this save belongs to a scenario that has ended")
	}
	for _, n := range s.npcs {
		n.err = nil
	}
	err := save.rewind(s.treeNamed)
	if s.stopIfDoomed(); err != nil && bt.DiagnosticsOf(err)[0].Node == "" {
		check(err)
	}
	return lua.Value{}
}

// forget is sim:forget(…). An npc stands for its actor.
func (s *sim) forget(a args) lua.Value {
	s.mindTime(a)
	if a.Count == 0 {
		a.refuse(1, "an actor, an npc or an id")
	}
	values := make([]bt.Value, a.Count)
	for i := range values {
		if values[i] = a.get(i + 1); values[i].IsNil() {
			a.refuse(i+1, "an actor, an npc or an id")
		} else if n, ok := values[i].Object().(*npc); ok {
			values[i] = n.agent.Handle()
		}
		check(forget.Check(values[i]))
	}
	s.Forgetter.Distrust() // the story may have changed any table
	s.Forgetter.Forget(values...)
	return lua.Value{}
}
