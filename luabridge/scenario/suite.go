// Package scenario runs scenarios: stories that *_scenario.lua files play against trees, in simulated time.
//
// [Test] runs a folder's scenarios from go test, against real Go actors if its [Config] supplies them. A tool finds
// them with [Locate], loads a [Suite], and gets a [Result] for each [Scenario], which a [Report] sums up.
package scenario

import (
	"errors"
	"io"
	"io/fs"
	"slices"
	"time"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge"
	"github.com/btlua/btlua/luabridge/internal/script"
)

// ErrNone is the error for a folder with no scenario to run.
var ErrNone = errors.New("no scenario found")

// Config says what scenarios run against. The zero value plays them with Lua tables as actors.
type Config struct {
	// Options are the host's: its types, globals, leaves and kinds. [luabridge.Seed] seeds the scenarios that name no
	// seed, and [luabridge.Interpreted] has their Lua interpreted.
	Options []luabridge.Option
	// Partial says that Options are only a part of the game, which is assumed if they expose nothing. The files of
	// definitions among the scripts then stand in for the rest.
	Partial bool
	// Actors holds a value of each struct type that agents are spawned with, such as &Guard{}. sim:spawn makes a new one,
	// as [ActorsOf] does, of the first type that has the most of its table's fields.
	Actors []any
	// Actor, if set, makes the Go actors in place of that. If it returns nil, the table is the actor.
	Actor func(tree string, given bt.Value) (any, error)
	// Before is called as each scenario starts: the place to reset a Go world.
	Before func(*Scenario)
	// BeforeTick is called ahead of each tick: the place for a Go world's own step. An error fails the scenario.
	BeforeTick func(crowd *bt.Crowd, dt time.Duration) error
	// Observe is called for each agent that is spawned, and the stop that it returns when the scenario ends.
	Observe func(*Scenario, *bt.Agent) (stop func())
	// Update, if set, is asked to write each golden trace, in place of the comparison with it.
	Update func(file string, trace []byte) error
	// AssumeGoLeaves takes every unknown leaf for a Go leaf, unless its name looks like a typo. Without it, a scenario
	// must mention the leaf.
	AssumeGoLeaves bool
	// Output gets what scripts print, as they print it.
	Output io.Writer
}

// Scenario is one call of scenario(…) in a file.
type Scenario struct {
	Name string `json:"name"`
	bt.Pos

	file  *file
	story story
}

// Suite is a folder of scripts with its scenarios. It is for one goroutine at a time.
type Suite struct {
	config    Config
	fsys      fs.FS
	scenarios []*Scenario
	trees     []*bt.Tree
	// known holds the files that have been compiled.
	known    map[string]*script.File
	supplier supplier
	stage    *stage
	// playing is the scenario in progress, and muted is set while its agents are cleared away.
	playing *sim
	muted   bool
}

// Load loads the scripts in fsys and runs the named scenario files, to learn their scenarios; for nil, it runs all that
// there are. The error is a [bt.Diagnostics] with every problem.
func Load(fsys fs.FS, files []string, config Config) (*Suite, error) {
	names, err := script.List(fsys)
	if err != nil {
		return nil, err
	}
	if files == nil {
		files = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !script.IsScenario(name) })
	}
	s := &Suite{config: config, fsys: fsys, known: map[string]*script.File{}}
	s.supplier = supplier{names: names, read: s.read, computed: config.AssumeGoLeaves}
	if s.stage, err = s.newStage(names); err != nil {
		// Scenario files cannot run without the scripts, but their syntax errors can be told at once.
		problems := bt.DiagnosticsOf(err)
		for _, name := range files {
			_, err := s.read(name)
			problems = append(problems, bt.DiagnosticsOf(err)...)
		}
		return nil, problems.Err()
	}
	version := s.stage.Current()
	for _, def := range s.stage.scripts.Definitions() {
		s.trees = append(s.trees, version.Trees[def.Name])
	}
	var problems bt.Diagnostics
	for _, name := range files {
		f := &file{name: name}
		problems = append(problems, bt.DiagnosticsOf(f.declare(s))...)
		for _, story := range f.stories {
			s.scenarios = append(s.scenarios, &Scenario{Name: story.name, Pos: story.pos, file: f, story: story})
		}
	}
	if len(problems) > 0 {
		return nil, problems.Err()
	}
	stories := map[string][]byte{}
	for _, name := range files {
		stories[name] = s.known[name].Source
	}
	s.stage.Include(stories)
	return s, nil
}

// Scenarios returns the scenarios, in the order of their files and of their lines.
func (s *Suite) Scenarios() []*Scenario { return slices.Clone(s.scenarios) }

// Trees returns the scripts' trees, by name. Those that scenario files define are not among them.
func (s *Suite) Trees() []*bt.Tree { return slices.Clone(s.trees) }

// Library returns the scripts' kinds, leaves and tree definitions, for reading, as an export does.
func (s *Suite) Library() *bt.Library { return s.stage.scripts }

func (s *Suite) read(name string) (*script.File, error) {
	file, err := script.Read(s.fsys, name, s.known)
	if err == nil {
		s.known[name] = file
	}
	return file, err
}

func (s *Suite) print(_ *bt.Agent, _ bt.Pos, text string) {
	if s.muted {
		return
	}
	if s.playing != nil && s.playing.output.Len() < maxOutput {
		s.playing.output.WriteString(text + "\n")
	}
	if s.config.Output != nil {
		_, _ = io.WriteString(s.config.Output, text+"\n") // as in Lua, print has no way to fail
	}
}
