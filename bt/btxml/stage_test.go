package btxml_test

import (
	"strings"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/bt/btxml"
)

// stage has the leaves a, b and c, which answer from scripts such as "RS" (the last letter repeats), and see, which
// logs its parameters. A leaf logs its name when it is ticked, and "-name" when it is halted.
type stage struct {
	library *bt.Library
	log     []string
}

func newStage(scripts string) *stage {
	s := &stage{library: bt.NewLibrary()}
	for i, script := range append(strings.Fields(scripts), "S", "S", "S")[:3] {
		name, calls := string(rune('a'+i)), 0
		leaf := bt.Action(name, func(bt.Run) bt.Status {
			s.log, calls = append(s.log, name), calls+1
			return bt.Status(strings.IndexByte(" SFR", script[min(calls, len(script))-1]))
		})
		leaf.Exit = func(r bt.Run) {
			if r.Outcome() == bt.Halted {
				s.log = append(s.log, "-"+name)
			}
		}
		s.library.AddLeaves(leaf)
	}
	typed := bt.Action("typed", s.see)
	typed.Params = []bt.Param{
		{Name: "n", Type: bt.NumberType}, {Name: "s", Type: bt.StringType}, {Name: "flag", Type: bt.BoolType},
		{Name: "key", Type: bt.KeyType}, {Name: "any"}, {Name: "list", Type: bt.TableType},
	}
	s.library.AddLeaves(bt.Action("see", s.see), typed)
	return s
}

func (s *stage) see(r bt.Run) bt.Status {
	for _, name := range r.Use().Options() {
		value := r.Use().Option(name)
		if key, isPort := value.From(); isPort {
			value = r.Blackboard().Get(key)
		}
		s.log = append(s.log, name+"="+value.String())
	}
	return bt.Success
}

// play ticks at 4 Hz, and returns each tick's log and status with " | " between ticks.
func (s *stage) play(t require.TestingT, agent *bt.Agent, ticks int) string {
	var story []string
	for range ticks {
		status, err := agent.Tick(time.Second / 4)
		require.NoError(t, err)
		story, s.log = append(story, strings.Join(append(s.log, strings.ToUpper(status.String()[:1])), " ")), nil
	}
	return strings.Join(story, " | ")
}

// file wraps a main tree's node, which comes to stand on line 2, and whatever else belongs in the root.
func file(node string, others ...string) string {
	return "<root BTCPP_format=\"4\" main_tree_to_execute=\"main\"><BehaviorTree ID=\"main\">\n" + node + "\n</BehaviorTree>" +
		strings.Join(others, "") + "</root>"
}

func tree(id, node string) string { return `<BehaviorTree ID="` + id + `">` + node + "</BehaviorTree>" }

func model(entries string) string { return "<TreeNodesModel>" + entries + "</TreeNodesModel>" }

// folder takes names and contents in turn.
func folder(files ...string) fstest.MapFS {
	fsys := fstest.MapFS{}
	for i := 0; i < len(files); i += 2 {
		fsys[files[i]] = &fstest.MapFile{Data: []byte(files[i+1])}
	}
	return fsys
}

func (s *stage) compile(source string) (*bt.Tree, error) {
	defs, err := btxml.Load(folder("t.xml", source), []string{"t.xml"}, s.library)
	if err != nil || len(defs) == 0 {
		return nil, err
	}
	for _, def := range defs {
		if err := s.library.AddTree(def); err != nil {
			return nil, err
		}
	}
	return s.library.Compile(defs[0])
}

func (s *stage) spawn(t require.TestingT, source string, values map[string]any) *bt.Agent {
	compiled, err := s.compile(source)
	require.NoError(t, err, source)
	agent := must(bt.NewCrowd().Spawn(compiled, nil, bt.WithSeed(1)))
	for key, value := range values {
		require.NoError(t, agent.Blackboard().Set(key, value))
	}
	return agent
}
