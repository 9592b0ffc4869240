package scenario

import (
	"context"
	"fmt"
	"strings"
	"time"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/proxy"
	"github.com/btlua/btlua/luabridge/internal/sandbox"
	"github.com/btlua/btlua/luabridge/internal/script"
)

// spawnCost is what an agent costs its scenario, so that a loop cannot spawn them without end.
const spawnCost = 100

// sim is one run of a scenario, and the value that its function is given.
type sim struct {
	proxy.Opaque
	*stage
	story
	clock
	standIns
	revisions
	ctx      context.Context
	suite    *Suite
	scenario *Scenario
	machine  *proxy.Machine
	class    *class[*sim]
	npcClass *class[*npc]
	// libraries holds the leaves and trees of the file, and then the scenario's own. New ones go to the last.
	libraries []*bt.Library
	// unnamed holds the tree for each node that was spawned as it is.
	unnamed map[*bt.Node]string
	heap    *heap

	npcs    []*npc
	byAgent map[*bt.Agent]*npc
	// spawned counts the agents of each label, and focus is the one that was last looked at.
	spawned map[string]int
	focus   *npc

	recording *recording
	stops     []func()
	output    strings.Builder
	// fatal is why the scenario has failed, if that is not an error which its code could catch.
	fatal bt.Diagnostics
}

func newSim(ctx context.Context, suite *Suite, scenario *Scenario) *sim {
	f := scenario.file
	s := &sim{
		stage: suite.stage, story: scenario.story, ctx: ctx, suite: suite, scenario: scenario,
		clock: clock{began: time.Now()}, standIns: newStandIns(), class: simClass(), npcClass: npcClass(),
		unnamed: map[*bt.Node]string{}, byAgent: map[*bt.Agent]*npc{}, spawned: map[string]int{},
	}
	s.Clear()
	s.machine, s.libraries = s.newMachine(s.seed), []*bt.Library{f.library, s.extend(f.library)}
	s.heap = &heap{Heap: s.Crowd.Heap, names: map[any]string{}, values: map[string]bt.Value{}}
	s.Crowd.Seed, s.Crowd.Heap, s.Crowd.OnError = s.seed, s.heap, s.noteError
	if s.golden != "" {
		s.record()
	}
	return s
}

func simClass() *class[*sim] {
	return newClass("sim", map[string]func(*sim) lua.LValue{
		"time":  func(s *sim) lua.LValue { return lua.LNumber(s.now.Seconds()) },
		"ticks": func(s *sim) lua.LValue { return lua.LNumber(s.ticks) },
		"dt":    func(s *sim) lua.LValue { return lua.LNumber(s.dt) },
	}, map[string]func(*sim, args) int{
		"spawn": (*sim).spawn, "tick": (*sim).tick, "run_until": (*sim).runUntil, "each_tick": (*sim).eachTick,
		"global": (*sim).defineGlobal, "stub": (*sim).stub, "reload": (*sim).reload, "squad": (*sim).squad,
	})
}

func (*sim) String() string { return "sim" }

// Describe is for bt.Value.
func (*sim) Describe() string { return "sim" }

// Index implements sandbox.Object.
func (s *sim) Index(_ *lua.LState, key lua.LValue) lua.LValue {
	if s.suite.playing != s {
		proxy.Raisef("use the sim that this scenario is given", "this sim belongs to a scenario that has ended")
	}
	return s.class.index(s, key)
}

// SetIndex implements sandbox.Object.
func (s *sim) SetIndex(_ *lua.LState, key, _ lua.LValue) {
	proxy.Raisef("keep it in a local variable", "sim.%v cannot be assigned", key)
}

func (s *sim) library() *bt.Library { return s.libraries[len(s.libraries)-1] }

// spawn is sim:spawn(tree, actor, values).
func (s *sim) spawn(a args) int {
	sandbox.From(a.L).Charge(spawnCost)
	s.mindTime(a)
	check(s.check())
	tree, title := s.treeFor(a)
	s.spawned[title]++
	options := []bt.SpawnOption{bt.WithLabel(fmt.Sprint(title, " ", s.spawned[title]))}
	if a.get(3) != lua.LNil {
		for key, value := range proxy.Entries(argument[*lua.LTable](a, 3, "a table of blackboard values last")) {
			name, ok := key.(lua.LString)
			if !ok {
				proxy.Raisef("write { key = value }", "a blackboard key must be a string, not %v", proxy.FromLua(key))
			}
			options = append(options, bt.WithValue(string(name), proxy.FromLua(value)))
		}
	}
	agent, err := s.Crowd.Spawn(tree, s.actorFor(tree.Name(), a.get(2)), options...)
	check(err)
	return a.give(s.adopt(agent))
}

// treeFor compiles what sim:spawn is given, and returns it with a word for its agents.
func (s *sim) treeFor(a args) (tree *bt.Tree, title string) {
	var name string
	switch v := a.get(1).(type) {
	case lua.LString:
		name, title = string(v), string(v)
	case script.Tree:
		name, title = v.Name, v.Name
	case script.Element:
		name, title = s.define(a, v), v.Name()
	default:
		a.refuse(1, "a tree, its name or a node")
	}
	def, err := s.library().Definition(name)
	check(err)
	tree, err = s.Compile(def)
	check(err)
	return tree, title
}

// define gives a node a tree of its own, and returns its name.
func (s *sim) define(a args, node script.Element) string {
	if name, defined := s.unnamed[node.Node]; defined {
		return name
	}
	def := &bt.Definition{Name: fmt.Sprintf("(%s)", s.name)}
	if len(s.unnamed) > 0 {
		def.Name = fmt.Sprintf("(%s, tree %d)", s.name, len(s.unnamed)+1)
	}
	def.Pos.File, def.Pos.Line = sandbox.Where(a.L)
	def.Root = s.program().NodeOf(node, def.Pos)
	check(s.check())
	_, err := s.Compile(def)
	check(err)
	check(s.library().AddTree(def))
	s.unnamed[node.Node] = def.Name
	return def.Name
}

func (s *sim) actorFor(tree string, given lua.LValue) any {
	if given == lua.LNil {
		given = proxy.NewTable(0, 0)
	}
	value := proxy.FromLua(given)
	if convert := s.suite.config.Actor; convert != nil && given.Type() == lua.LTTable {
		actor, err := convert(tree, value)
		if err != nil {
			proxy.Check(fmt.Errorf("cannot make a Go actor for %s: %w", tree, err))
		}
		if actor != nil {
			return actor
		}
	}
	return value.Interface()
}

// noteError is told of each error of an agent's.
func (s *sim) noteError(d *bt.Diagnostic) {
	npc := s.byAgent[d.Agent]
	if npc != nil && npc.problem() == nil {
		npc.err, npc.errTick = d, d.Agent.Ticks()
	}
	if s.fatal == nil && (!s.allowErrors || d.Code == unsuppliedCode) {
		s.focus = npc
		s.doom(d)
	}
}
