package scenario

import (
	"cmp"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/bt/view"
	"github.com/btlua/btlua/luabridge/internal/leaf"
	"github.com/btlua/btlua/luabridge/internal/lua"
)

// npc is an agent as its scenario sees it.
type npc struct {
	sim     *sim
	agent   *bt.Agent
	watcher *view.Watcher
	// err is the first error of the agent's tick errTick, or of an exit after it.
	err     *bt.Diagnostic
	errTick int64
}

func (s *sim) adopt(agent *bt.Agent) *npc {
	n := &npc{sim: s, agent: agent, watcher: view.Watch(agent)}
	s.npcs, s.byAgent[agent] = append(s.npcs, n), n
	s.heap.pin(bt.ValueOf(agent.Actor()))
	if t, isTable := agent.Actor().(*lua.Table); isTable {
		s.addEntity(t)
	}
	if s.recording != nil {
		s.recording.Add(agent)
	}
	if observe := s.suite.config.Observe; observe != nil {
		if stop := observe(s.scenario, agent); stop != nil {
			s.stops = append(s.stops, stop)
		}
	}
	return n
}

func npcClass() *class[*npc] {
	return newClass("npc", map[string]func(*npc) lua.Value{
		"status": (*npc).status, "running": (*npc).running, "error": (*npc).errorText,
		"action": func(n *npc) lua.Value { return lua.TableOf(n.running()).Get(lua.Int(1)) },
		"actor":  func(n *npc) lua.Value { return n.agent.Handle() },
		"bb":     func(n *npc) lua.Value { return bt.Object(n.agent.Blackboard()) },
	}, map[string]func(*npc, args) lua.Value{
		"interrupt": (*npc).interrupt, "emit": (*npc).emit, "join": (*npc).join, "save": (*npc).save, "restore": (*npc).restore,
		"halt":  func(n *npc, _ args) lua.Value { return n.after(n.agent.Halt()) },
		"reset": func(n *npc, _ args) lua.Value { return n.after(n.agent.Reset()) },
		"close": func(n *npc, _ args) lua.Value { return n.after(n.agent.Close()) },
	})
}

func (n *npc) String() string { return "the agent " + n.agent.Label() }

// Describe is for bt.Value.
func (n *npc) Describe() string { return n.String() }

// Index implements lua.Object.
func (n *npc) Index(_ *lua.Machine, key lua.Value) lua.Value {
	if n.sim.fatal == nil {
		n.sim.focus = n
	}
	return n.sim.npcClass.index(n, key)
}

// SetIndex implements lua.Object.
func (n *npc) SetIndex(m *lua.Machine, key, _ lua.Value) {
	lua.Raisef("change a field of npc.actor, or a key of npc.bb", "npc.%s cannot be assigned", m.ToString(key))
}

func (n *npc) status() lua.Value {
	if n.agent.Status() == 0 {
		return lua.Value{}
	}
	return bt.String(n.agent.Status().String())
}

func (n *npc) running() lua.Value {
	names := lua.NewTable()
	for i, use := range n.agent.Running() {
		name := cmp.Or(use.Name(), use.Kind())
		if leaf := use.Leaf(); leaf != nil {
			name = leaf.Name
		}
		names.Put(lua.Int(i+1), bt.String(name))
	}
	return names.Value()
}

// problem returns the error of the last tick, or nil.
func (n *npc) problem() *bt.Diagnostic {
	if n.errTick != n.agent.Ticks() {
		return nil
	}
	return n.err
}

func (n *npc) errorText() lua.Value {
	if n.problem() == nil {
		return lua.Value{}
	}
	return bt.String(n.err.Error())
}

// after ends a method that may have run exits. Their errors are the agent's, and any other is the caller's.
func (n *npc) after(err error) lua.Value {
	n.sim.stopIfDoomed()
	if err != nil && bt.DiagnosticsOf(err)[0].Node == "" {
		check(err)
	}
	return lua.Value{}
}

func (n *npc) interrupt(a args) lua.Value {
	event := ""
	if !a.get(1).IsNil() {
		event = leaf.EventName(a.get(1), a.of)
	}
	n.sim.introduce(a.get(2))
	return n.after(n.agent.Interrupt(event, a.get(2)))
}

func (n *npc) emit(a args) lua.Value {
	n.sim.introduce(a.get(2))
	return n.after(n.agent.Emit(leaf.EventName(a.get(1), a.of), a.get(2)))
}

// join is npc:join(name), and with no name leaves the squad.
func (n *npc) join(a args) lua.Value {
	var to *bt.Squad
	if !a.get(1).IsNil() {
		to = n.sim.Crowd.Squad(a.name("the name of a squad"))
	}
	n.agent.Join(to)
	return lua.Value{}
}
