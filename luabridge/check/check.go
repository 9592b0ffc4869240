// Package check finds mistakes in scripts without ticking them, and writes the definitions that editors read.
//
// [Scripts] reports every load error, what is sure to be an error in a tick, and what is likely a mistake in a tree.
// It is the btlua check command; a game calls it with its own [Host], and [WriteDefinitions] tells the editor and the
// command about that host.
package check

import (
	"cmp"
	"io/fs"
	"log/slog"
	"maps"
	"slices"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge"
	"github.com/btlua/btlua/luabridge/check/internal/luacats"
	"github.com/btlua/btlua/luabridge/check/internal/survey"
	"github.com/btlua/btlua/luabridge/internal/definitions"
	"github.com/btlua/btlua/luabridge/internal/host"
	"github.com/btlua/btlua/luabridge/internal/lua/syntax"
	"github.com/btlua/btlua/luabridge/internal/script"
	"github.com/btlua/btlua/luabridge/scenario"
)

// Host is a game, as its scripts see it. The zero Host is a partial one that gives nothing.
type Host struct {
	// Options are those that the game gives to [luabridge.Load].
	Options []luabridge.Option
	// Actors holds a value of each type that agents are spawned with, such as &Guard{}. If it is empty, an actor may be
	// of any exposed type.
	Actors []any
	// Partial says that the game gives more than this. The files of definitions among the scripts, and what scenarios
	// stand in for, then count as the rest.
	Partial bool
}

func (h Host) known() bool { return !h.Partial && len(h.Options)+len(h.Actors) > 0 }

func (h Host) config() (config host.Config) {
	for _, option := range h.Options {
		option(&config)
	}
	return config
}

// checker is one run of Scripts.
type checker struct {
	Host
	fsys     fs.FS
	files    map[string]*script.File
	declared *definitions.Declarations
	// broken holds the load errors.
	broken bt.Diagnostics
}

// Scripts checks the scripts and scenario files in fsys. It loads them, which runs the top level of each file, but
// ticks nothing.
func Scripts(fsys fs.FS, game Host) Report {
	c := &checker{Host: game, fsys: fsys, files: map[string]*script.File{}, declared: definitions.New()}
	if fsys != nil {
		c.read()
	}
	version := c.load()
	if version == nil {
		return c.report(&survey.Survey{})
	}
	outside := readOutside(c.files)
	if c.known() {
		outside.Globals = nil
	}
	s := survey.Of(version.Program, c.declared, outside.Outside)
	inCode := map[string]bool{}
	for _, key := range slices.Concat(s.Reads, s.Writes) {
		inCode[key.Name] = true
	}
	keys := useKeys(version.Program, s)
	if !version.Program.Incomplete() {
		keys.warnOfKeys(outside)
		keys.warnOfEvents(outside, c.declared.Names(definitions.Event))
	}
	for _, name := range slices.Sorted(maps.Keys(version.Trees)) {
		checkFlow(version.Trees[name], s, len(c.broken) > 0)
		checkAliases(version.Trees[name], s, inCode)
	}
	checkEvents(version.Trees, s)
	return c.report(s)
}

func (c *checker) fail(err error) { c.broken = append(c.broken, bt.DiagnosticsOf(err)...) }

// read learns what the game gives, loads the scenarios with that, and reads every file's annotations.
func (c *checker) read() {
	names, err := script.List(c.fsys)
	if err != nil {
		return // the load reports it
	}
	for _, name := range names {
		if c.holdsDefinitions(name) && (name != gameFile || !c.known()) {
			if file, err := script.Read(c.fsys, name, nil); err == nil {
				c.fail(c.declared.ReadDefinitions(file).Err())
			}
		}
	}
	if c.known() {
		c.fail(c.declareHost())
	} else {
		c.Host = Host{Options: append(slices.Clip(c.Options), c.standIns), Partial: true}
	}
	compiled := c.loadScenarios()
	for _, name := range names {
		file, err := compiled[name], error(nil)
		if file == nil || file.Chunk == nil {
			file, err = script.Read(c.fsys, name, nil)
		}
		if !script.IsVendored(name) { // one that is required is read again by the load, which reports it
			c.fail(err)
		}
		if file != nil {
			c.files[name] = file
		}
		if file != nil && script.IsLua(name) && !script.IsScenario(name) && !script.IsDefinitions(file.Source) {
			c.declared.ReadScript(name, file.Source)
		}
	}
}

func (c *checker) holdsDefinitions(name string) bool {
	info, err := fs.Stat(c.fsys, name)
	if err != nil || !script.IsLua(name) || !info.Mode().IsRegular() || info.Size() > syntax.MaxSource {
		return false
	}
	source, _ := fs.ReadFile(c.fsys, name) // script.Read words the error
	return script.IsDefinitions(source)
}

// declareHost reads the definitions that the host would write, so that it is checked just as the command checks it.
func (c *checker) declareHost() error {
	source, err := luacats.Host(c.config(), c.Actors)
	if err != nil {
		return err
	}
	chunk, err := syntax.Parse(gameFile, source)
	if err != nil {
		return err
	}
	return c.declared.ReadDefinitions(&script.File{Source: source, Chunk: chunk}).Err()
}

// standIns is the option that gives what the definitions declare, where the host does not give it itself.
func (c *checker) standIns(config *host.Config) {
	c.declared.Complete(config, func(_, luaType string) bt.Value { return c.declared.Sample(luaType) })
}

// loadScenarios reports what btlua run would refuse, and returns the files that were compiled on the way.
func (c *checker) loadScenarios() map[string]*script.File {
	used := &host.Config{}
	options := append(slices.Clip(c.Options), luabridge.Interpreted(), func(config *host.Config) { used = config })
	_, err := scenario.Load(c.fsys, nil, scenario.Config{Options: options, Partial: !c.known()})
	c.fail(err)
	return used.Known
}

// load loads the scripts as the game does. It returns as much as loads, or nil if that is nothing worth looking at.
func (c *checker) load() *host.Version {
	config := c.config()
	config.Known, config.Logger = c.files, slog.New(slog.DiscardHandler)
	config.Interpret = true // nothing ticks, so compiling the leaves would only take time
	if !c.known() {
		// The load of the scenarios has reported each missing leaf that none of them may supply.
		config.Substitute = func(name string, leaf *bt.Leaf) *bt.Leaf { return cmp.Or(leaf, definitions.Unsupplied(name)) }
	}
	rt, err := host.New(c.fsys, config)
	if err == nil {
		err = rt.Start()
	}
	c.fail(err)
	if rt == nil || slices.ContainsFunc(c.broken, func(d *bt.Diagnostic) bool { return d.Code == "budget" }) {
		return nil
	}
	return rt.Current()
}
