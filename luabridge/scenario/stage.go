package scenario

import (
	"maps"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/host"
	"github.com/btlua/btlua/luabridge/internal/proxy"
	"github.com/btlua/btlua/luabridge/internal/sandbox"
	"github.com/btlua/btlua/luabridge/internal/script"
)

const defaultSeed = 1

// helperSource is the two things that are easier said in Lua. A task's stub may pause as a task does, or return
// RUNNING as an action does.
const helperSource = `return {
  equal = function(a, b) return a == b end,
  task = function(stub)
    return function(actor, bb, p, run)
      local result = stub(actor, bb, p, run)
      while result == RUNNING do
        run:yield()
        result = stub(actor, bb, p, run)
      end
      return result
    end
  end,
}`

// stage is the loaded scripts, on which scenarios play one after another. Each file extends its library, and each
// scenario its file's, so that none sees what another adds.
type stage struct {
	*host.Runtime
	// scripts is the library as it was loaded, and leaves lists its leaves by name.
	scripts *bt.Library
	leaves  map[string][]*bt.Leaf
	// programs lists the versions of the scripts that the current scenario has had.
	// A node belongs to the one whose constructor made it.
	programs []*script.Program
	helpers  *lua.LTable
}

func (s *Suite) newStage() (*stage, error) {
	config := host.Config{Seed: defaultSeed, Globals: map[string]any{}}
	for _, option := range s.config.Options {
		option(&config)
	}
	st := &stage{}
	// One worker has the rules and the results of several, and lets leaves share a scenario's tables.
	config.Workers = min(config.Workers, 1)
	config.Print, config.Globals["assert"] = s.print, s.newAssert()
	config.Substitute = func(name string, leaf *bt.Leaf) *bt.Leaf {
		if s.playing != nil {
			leaf = s.playing.substitute(name, leaf)
		}
		if leaf == nil && s.supplier.maySupply(name, st.leaves) {
			return unsupplied(name)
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
	if err := st.Start(); err != nil {
		return nil, err
	}
	maps.Copy(s.known, st.program().Files)
	return st, st.loadHelpers()
}

func (st *stage) loadHelpers() error {
	chunk, err := sandbox.Compile("(scenario)", []byte(helperSource))
	if err != nil {
		return err
	}
	helpers, failure := st.newMachine(0).VM.Call(chunk.Function(st.program().Env))
	if failure != nil {
		return failure
	}
	st.helpers, _ = helpers.(*lua.LTable)
	return nil
}

// help calls one of the helpers.
func (st *stage) help(L *lua.LState, name string, args ...lua.LValue) lua.LValue {
	return call(L, st.helpers.RawGetString(name), args...)
}

func leavesByName(library *bt.Library) map[string][]*bt.Leaf {
	leaves := map[string][]*bt.Leaf{}
	for _, leaf := range library.Leaves() {
		leaves[leaf.Name] = append(leaves[leaf.Name], leaf)
	}
	return leaves
}

func (st *stage) program() *script.Program { return st.Current().Program }

// newMachine returns a machine for a scenario file's own code.
func (st *stage) newMachine(seed uint64) *proxy.Machine {
	m := proxy.NewMachine(st.Types, allowance, st.Print)
	m.Seed, m.VM.Fuel = seed, allowance
	return m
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
