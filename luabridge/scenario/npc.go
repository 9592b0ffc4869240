package scenario

import (
	"cmp"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/bt/view"
	"github.com/btlua/btlua/luabridge/internal/proxy"
	"github.com/btlua/btlua/luabridge/internal/sandbox"
)

// npc is an agent as its scenario sees it.
type npc struct {
	proxy.Opaque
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
	return newClass("npc", map[string]func(*npc) lua.LValue{
		"status": (*npc).status, "running": (*npc).running, "error": (*npc).errorText,
		"action": func(n *npc) lua.LValue { return n.running().(*lua.LTable).RawGetInt(1) },
		"actor":  func(n *npc) lua.LValue { return n.sim.Types.ToLua(bt.ValueOf(n.agent.Actor())) },
		"bb":     func(n *npc) lua.LValue { return proxy.Board{Blackboard: n.agent.Blackboard()} },
	}, map[string]func(*npc, args) int{
		"interrupt": (*npc).interrupt, "emit": (*npc).emit, "join": (*npc).join, "save": (*npc).save, "restore": (*npc).restore,
		"halt":  func(n *npc, _ args) int { return n.after(n.agent.Halt()) },
		"reset": func(n *npc, _ args) int { return n.after(n.agent.Reset()) },
		"close": func(n *npc, _ args) int { return n.after(n.agent.Close()) },
	})
}

func (n *npc) String() string { return "the agent " + n.agent.Label() }

// Describe is for bt.Value.
func (n *npc) Describe() string { return n.String() }

// Index implements sandbox.Object.
func (n *npc) Index(_ *lua.LState, key lua.LValue) lua.LValue {
	if n.sim.fatal == nil {
		n.sim.focus = n
	}
	return n.sim.npcClass.index(n, key)
}

// SetIndex implements sandbox.Object.
func (n *npc) SetIndex(_ *lua.LState, key, _ lua.LValue) {
	proxy.Raisef("change a field of npc.actor, or a key of npc.bb", "npc.%v cannot be assigned", key)
}

func (n *npc) status() lua.LValue {
	if n.agent.Status() == 0 {
		return lua.LNil
	}
	return lua.LString(n.agent.Status().String())
}

func (n *npc) running() lua.LValue {
	names := proxy.NewTable(0, 0)
	for i, use := range n.agent.Running() {
		name := cmp.Or(use.Name(), use.Kind())
		if leaf := use.Leaf(); leaf != nil {
			name = leaf.Name
		}
		sandbox.Put(names, lua.LNumber(i+1), lua.LString(name))
	}
	return names
}

// problem returns the error of the last tick, or nil.
func (n *npc) problem() *bt.Diagnostic {
	if n.errTick != n.agent.Ticks() {
		return nil
	}
	return n.err
}

func (n *npc) errorText() lua.LValue {
	if n.problem() == nil {
		return lua.LNil
	}
	return lua.LString(n.err.Error())
}

// after ends a method that may have run exits. Their errors are the agent's, and any other is the caller's.
func (n *npc) after(err error) int {
	n.sim.stopIfDoomed()
	if err != nil && bt.DiagnosticsOf(err)[0].Node == "" {
		check(err)
	}
	return 0
}

func (n *npc) interrupt(a args) int {
	event := ""
	if a.get(1) != lua.LNil {
		event = proxy.EventName(a.get(1), a.of)
	}
	return n.after(n.agent.Interrupt(event, proxy.FromLua(a.get(2))))
}

func (n *npc) emit(a args) int {
	return n.after(n.agent.Emit(proxy.EventName(a.get(1), a.of), proxy.FromLua(a.get(2))))
}

// join is npc:join(name), and with no name leaves the squad.
func (n *npc) join(a args) int {
	var to *bt.Squad
	if a.get(1) != lua.LNil {
		to = n.sim.Crowd.Squad(a.name("the name of a squad"))
	}
	n.agent.Join(to)
	return 0
}
