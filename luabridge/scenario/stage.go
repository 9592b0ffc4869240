package scenario

import (
	"maps"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/definitions"
	"github.com/btlua/btlua/luabridge/internal/host"
	"github.com/btlua/btlua/luabridge/internal/leaf"
	"github.com/btlua/btlua/luabridge/internal/lua"
	"github.com/btlua/btlua/luabridge/internal/lua/syntax"
	"github.com/btlua/btlua/luabridge/internal/script"
)

const defaultSeed = 1

// taskStub wraps the stub of a task, which may pause as a task does, or return RUNNING as an action does.
const taskStub = `return function(stub)
  return function(actor, bb, p, run)
    local result = stub(actor, bb, p, run)
    while result == RUNNING do
      run:yield()
      result = stub(actor, bb, p, run)
    end
    return result
  end
end`

// stage is the loaded scripts, on which scenarios play one after another. Each file extends its library, and each
// scenario its file's, so that none sees what another adds.
type stage struct {
	*host.Runtime
	declared *definitions.Declarations
	// scripts is the library as it was loaded, and leaves lists its leaves by name.
	scripts *bt.Library
	leaves  map[string][]*bt.Leaf
	// programs lists the versions of the scripts that the current scenario has had.
	// A node belongs to the one whose constructor made it.
	programs []*script.Program
	taskStub lua.Value
	// machine runs the scenario files' own code.
	machine *leaf.Worker
	// compiled lists the functions that have been compiled since the globals last changed.
	compiled []*lua.Unit
}

func (s *Suite) newStage(names []string) (*stage, error) {
	config := host.Config{Seed: defaultSeed, Globals: map[string]any{}}
	for _, option := range s.config.Options {
		option(&config)
	}
	declared, problems := s.readDefinitions(names)
	if !s.useDefinitions(&config, declared) {
		problems = nil
	}
	st := &stage{declared: declared}
	config.Known, config.Compiled = s.known, func(u *lua.Unit) { st.compiled = append(st.compiled, u) }
	config.Handles = func(t *lua.Table) bool { return s.playing != nil && s.playing.isEntity(t) }
	// One worker has the rules and the results of several, and lets leaves share a scenario's tables.
	config.Workers = min(config.Workers, 1)
	config.Print, config.Globals["assert"] = s.print, bt.Object(s.newAssert())
	config.Substitute = func(name string, leaf *bt.Leaf) *bt.Leaf {
		if s.playing != nil {
			leaf = s.playing.substitute(name, leaf)
		}
		if leaf == nil && s.supplier.maySupply(name, st.leaves) {
			return definitions.Unsupplied(name)
		}
		return leaf
	}
	config.Loaded = func(p *script.Program) {
		if p.Open = true; s.playing != nil {
			s.playing.carryOver(p)
		} else {
			st.scripts, st.leaves, st.programs = p.Library, leavesByName(p.Library), []*script.Program{p}
		}
	}
	var err error
	if st.Runtime, err = host.New(s.fsys, config); err != nil {
		return nil, err
	}
	if err := append(problems, bt.DiagnosticsOf(st.Start())...).Err(); err != nil {
		return nil, err
	}
	st.machine = leaf.NewWorker(st.Runner.Settings)
	maps.Copy(s.known, st.program().Files)
	return st, st.loadTaskStub()
}

func (st *stage) loadTaskStub() error {
	chunk, err := syntax.Parse("(scenario)", []byte(taskStub))
	if err == nil {
		st.taskStub = st.seeded(0).Call(lua.Load(chunk, st.program().Env).Value())
	}
	return err
}

func leavesByName(library *bt.Library) map[string][]*bt.Leaf {
	leaves := map[string][]*bt.Leaf{}
	for _, leaf := range library.Leaves() {
		leaves[leaf.Name] = append(leaves[leaf.Name], leaf)
	}
	return leaves
}

func (st *stage) program() *script.Program { return st.Current().Program }

// seeded readies the machine for a file or a scenario.
func (st *stage) seeded(seed uint64) *leaf.Worker {
	st.machine.Reseed(seed)
	st.machine.Fuel, st.machine.Budget = allowance, allowance
	return st.machine
}

// extend makes new leaves and trees go to an extension of base, which it returns.
func (st *stage) extend(base *bt.Library) *bt.Library {
	library := base.Extend()
	for _, p := range st.programs {
		p.Library = library
	}
	return library
}

// check returns what is wrong with the nodes that were made since it was last called.
func (st *stage) check() error {
	var problems bt.Diagnostics
	for _, p := range st.programs {
		problems = append(problems, bt.DiagnosticsOf(p.Check())...)
	}
	return problems.Err()
}
