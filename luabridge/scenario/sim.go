package scenario

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/definitions"
	"github.com/btlua/btlua/luabridge/internal/lua"
	"github.com/btlua/btlua/luabridge/internal/script"
)

// spawnCost is what an agent costs its scenario, so that a loop cannot spawn them without end.
const spawnCost = 100

// sim is one run of a scenario, and the value that its function is given.
type sim struct {
	*stage
	story
	clock
	standIns
	entities
	revisions
	ctx      context.Context
	suite    *Suite
	scenario *Scenario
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
	s.seeded(s.seed)
	s.libraries = []*bt.Library{f.library, s.extend(f.library)}
	s.heap = &heap{Heap: s.Crowd.Heap, sim: s, names: map[any]string{}, values: map[string]bt.Value{}}
	s.Crowd.Seed, s.Crowd.Heap, s.Crowd.OnError = s.seed, s.heap, s.noteError
	if s.golden != "" {
		s.record()
	}
	return s
}

func simClass() *class[*sim] {
	return newClass("sim", map[string]func(*sim) lua.Value{
		"time":  func(s *sim) lua.Value { return bt.Number(s.now.Seconds()) },
		"ticks": func(s *sim) lua.Value { return bt.Int(s.ticks) },
		"dt":    func(s *sim) lua.Value { return bt.Number(s.dt) },
	}, map[string]func(*sim, args) lua.Value{
		"spawn": (*sim).spawn, "tick": (*sim).tick, "run_until": (*sim).runUntil, "each_tick": (*sim).eachTick,
		"global": (*sim).defineGlobal, "stub": (*sim).stub, "reload": (*sim).reload, "squad": (*sim).squad,
		"save": (*sim).save, "restore": (*sim).restore, "forget": (*sim).forget,
	})
}

// Describe is for bt.Value.
func (*sim) Describe() string { return "sim" }

// Index implements lua.Object.
func (s *sim) Index(_ *lua.Machine, key lua.Value) lua.Value {
	if s.suite.playing != s {
		lua.Raisef("use the sim that this scenario is given", "this sim belongs to a scenario that has ended")
	}
	return s.class.index(s, key)
}

// SetIndex implements lua.Object.
func (s *sim) SetIndex(m *lua.Machine, key, _ lua.Value) {
	lua.Raisef("keep it in a local variable", "sim.%s cannot be assigned", m.ToString(key))
}

func (s *sim) library() *bt.Library { return s.libraries[len(s.libraries)-1] }

// spawn is sim:spawn(tree, actor, values).
func (s *sim) spawn(a args) lua.Value {
	a.Charge(spawnCost)
	s.mindTime(a)
	check(s.check())
	tree, title := s.treeFor(a)
	s.spawned[title]++
	options := []bt.SpawnOption{bt.WithLabel(fmt.Sprint(title, " ", s.spawned[title]))}
	if !a.get(3).IsNil() {
		for key, value := range argument[*lua.Table](a, 3, "a table of blackboard values last").All() {
			name, ok := key.Text()
			if !ok {
				lua.Raisef("write { key = value }", "a blackboard key must be a string, not %v", key)
			}
			s.introduce(value)
			options = append(options, bt.WithValue(name, value))
		}
	}
	agent, err := s.Crowd.Spawn(tree, s.actorFor(tree.Name(), a.get(2)), options...)
	check(err)
	return bt.Object(s.adopt(agent))
}

// treeFor compiles what sim:spawn is given, and returns it with a word for its agents.
func (s *sim) treeFor(a args) (tree *bt.Tree, title string) {
	var name string
	switch v := a.get(1).Interface().(type) {
	case string:
		name, title = v, v
	case script.Tree:
		name, title = v.Name, v.Name
	case script.Element:
		name, title = s.define(a, v), v.Name()
	default:
		a.refuse(1, "a tree, its name or a node")
	}
	tree, err := s.treeNamed(name)
	check(err)
	return tree, title
}

func (s *sim) treeNamed(name string) (*bt.Tree, error) {
	def, err := s.library().Definition(name)
	if err != nil {
		return nil, err
	}
	return s.Compile(def)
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
	def.Pos = a.Where()
	def.Root = s.program().NodeOf(bt.Object(node), def.Pos)
	check(s.check())
	_, err := s.Compile(def)
	check(err)
	check(s.library().AddTree(def))
	s.unnamed[node.Node] = def.Name
	return def.Name
}

// noteError is told of each error of an agent's.
func (s *sim) noteError(d *bt.Diagnostic) {
	npc := s.byAgent[d.Agent]
	if npc != nil && npc.problem() == nil {
		npc.err, npc.errTick = d, d.Agent.Ticks()
	}
	if s.fatal == nil && (!s.allowErrors || d.Code == definitions.UnsuppliedCode) {
		s.focus = npc
		s.doom(d)
	}
}
