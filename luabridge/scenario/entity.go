package scenario

import (
	"github.com/btlua/btlua/luabridge/internal/lua"
	"github.com/btlua/btlua/luabridge/internal/script"
)

// entities tells the tables that stand for the game's handles from plain data. As on the server, an entity stays itself
// where data is copied: in a squad, an event, bt.copy and a save.
type entities struct {
	known, classes map[*lua.Table]bool
	// reached has what the actors, globals and stubs held when that was last asked, in the tick reachedAt.
	reached   map[*lua.Table]bool
	reachedAt int64
}

func (e *entities) addEntity(t *lua.Table) {
	if e.known == nil {
		e.known, e.classes = map[*lua.Table]bool{}, map[*lua.Table]bool{}
	}
	if e.known[t] = true; t.Meta() != nil {
		e.classes[t.Meta()] = true
	}
}

// introduce takes the tables with methods of their own, in what the story gives an agent, for entities.
func (s *sim) introduce(v lua.Value) {
	walker := lua.Walker{Enter: func(h lua.Holder) {
		if t, isTable := h.(*lua.Table); isTable && hasStoryMethods(t) && t.Named("__index").IsNil() {
			s.addEntity(t)
		}
	}}
	walker.Walk(v)
}

// isEntity accepts actors, others of their classes, and what the story's world holds if it has a name, an id or methods.
func (s *sim) isEntity(t *lua.Table) bool {
	switch {
	case s.known[t] || s.classes[t.Meta()]:
		return true
	case t.Frozen() || t.Named("id").IsNil() && t.Named("name").IsNil() && !hasStoryMethods(t) && !ofStoryClass(t):
		return false
	}
	if s.reached == nil || s.reachedAt != s.ticks {
		s.reached, s.reachedAt = s.storyWorld(), s.ticks
	}
	return s.reached[t]
}

// storyWorld returns the tables that the game's side can reach, also through the variables of its functions.
func (s *sim) storyWorld() map[*lua.Table]bool {
	reached := map[*lua.Table]bool{}
	walker := lua.Walker{Enter: func(h lua.Holder) {
		if t, isTable := h.(*lua.Table); isTable {
			reached[t] = true
		}
	}}
	for t := range s.known {
		walker.Walk(t.Value())
	}
	for _, v := range s.globals {
		walker.Walk(v)
	}
	for m := range s.methods {
		if m.fn != nil {
			walker.Walk(m.fn.Value())
		}
	}
	for _, stub := range s.stubs {
		if stub.fn != nil {
			walker.Walk(stub.fn.Value())
		}
	}
	return reached
}

func hasStoryMethods(t *lua.Table) bool {
	for _, v := range t.All() {
		if fn := lua.FunctionOf(v); fn != nil && fn.Source != nil && script.IsScenario(fn.Source.Chunk.Name) {
			return true
		}
	}
	return false
}

// ofStoryClass leaves out classes with operators, which are values such as vectors.
func ofStoryClass(t *lua.Table) bool {
	if t.Meta() == nil || !t.Meta().Named("__add").IsNil() || !t.Meta().Named("__sub").IsNil() {
		return false
	}
	class := lua.TableOf(t.Meta().Named("__index"))
	return class != nil && hasStoryMethods(class)
}
