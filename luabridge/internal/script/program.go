// Package script loads a folder of scripts: it runs each file once, gives it the bt module, and collects the trees and
// leaves that the files describe.
package script

import (
	"errors"
	"io/fs"
	"maps"
	"slices"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/constant"
	"github.com/btlua/btlua/luabridge/internal/leaf"
	"github.com/btlua/btlua/luabridge/internal/lua"
	"github.com/btlua/btlua/luabridge/internal/lua/library"
	"github.com/btlua/btlua/luabridge/internal/lua/syntax"
	"github.com/btlua/btlua/luabridge/internal/module"
)

// Setup is what the host brings to a load.
type Setup struct {
	Binder *leaf.Binder
	// Library holds the host's kinds, leaves and trees. The scripts' own are added to it.
	Library *bt.Library
	Globals map[string]lua.Value
	Modules *module.State
	// Budget is for each file.
	Budget int64
	// Known holds files from an earlier load, which need not be compiled again if they are unchanged.
	Known map[string]*File
}

// Program is one version of the scripts.
type Program struct {
	Setup
	// Env is the table of globals.
	Env *lua.Table
	// Files holds every file that was read, and Nodes every node that the scripts made, in a tree or not.
	Files map[string]*File
	Nodes []*bt.Node
	// Code holds the Lua of each leaf that the scripts made, and of each score.
	Code map[*bt.Leaf]leaf.Code
	// Open lets files that run after loading, as scenarios do, describe trees and leaves, and Provided holds the
	// modules that they may require besides the scripts.
	Open     bool
	Provided map[string]lua.Value

	fsys    fs.FS
	machine *leaf.Worker
	// modules maps each file's name to what it returned. It is a table, so that a reload links it like any other.
	modules *lua.Table
	// borrowed holds the libraries that only scenarios have required.
	borrowed map[string]lua.Value
	listed   map[string]bool
	failures map[string]*failure
	// silent holds the files that returned nothing, and endless those that ran past their budget.
	silent, endless    map[string]bool
	loading            []string
	requiredBy         map[string][]string
	loaded, incomplete bool

	// held is the Lua values that descriptions refer to. The first checked of Nodes have been validated.
	held     []holding
	notes    *constant.Notes
	checked  int
	problems bt.Diagnostics
	// placeholder stands for every node whose error has been reported.
	placeholder *bt.Node
}

// Load runs the scripts. It goes on after an error, to report them all; the Program then holds what could be loaded.
// Trees are not compiled, nor nodes validated: see [Program.Check].
func Load(fsys fs.FS, setup Setup) (*Program, error) {
	p := &Program{
		Setup: setup, Env: library.Globals(), Files: map[string]*File{}, Code: map[*bt.Leaf]leaf.Code{},
		fsys: fsys, machine: leaf.NewWorker(setup.Binder.Settings), modules: lua.NewTable(),
		borrowed: map[string]lua.Value{}, listed: map[string]bool{}, failures: map[string]*failure{}, silent: map[string]bool{},
		endless: map[string]bool{}, placeholder: &bt.Node{Kind: "fail"}, requiredBy: map[string][]string{},
	}
	names, err := List(fsys)
	if err != nil {
		return p, err
	}
	names = slices.DeleteFunc(names, IsScenario)
	for _, name := range names {
		p.listed[name] = IsLua(name)
	}
	p.notes = &constant.Notes{}
	p.machine.Witness = p.notes
	p.install()
	for _, name := range names {
		if IsLua(name) && !IsVendored(name) {
			p.module(name, moduleName(name))
		}
	}
	p.loadLazyModules()
	p.loadTrees(slices.DeleteFunc(names, IsLua))
	var all []lua.Value
	for _, root := range p.Roots() {
		all = append(all, root.Value)
	}
	lua.Freeze(all...)
	p.loaded, p.machine, p.Known = true, nil, nil
	return p, p.takeProblems()
}

func (p *Program) install() {
	for _, s := range []bt.Status{bt.Success, bt.Failure, bt.Running} {
		p.Env.Set(statusName(s), bt.String(s.String()))
	}
	p.Env.Set("require", lua.NewNative("require", p.require).Value())
	p.modules.Put(bt.String("bt"), p.btModule().Value())
	for _, name := range p.Modules.Names() {
		if err := p.machine.Protect(false, func() { p.modules.Put(bt.String(name), p.Modules.Value(&p.machine.Machine, name)) }); err != nil {
			p.report(&bt.Diagnostic{Code: "bad-module", Message: "the module " + name + " cannot be used: " + err.Message})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(p.Globals)) {
		p.Env.Put(bt.String(name), p.Globals[name])
	}
}

func (p *Program) report(err error) { p.problems = append(p.problems, bt.DiagnosticsOf(err)...) }

func (p *Program) takeProblems() error {
	problems := p.problems
	p.problems = nil
	return problems.Err()
}

// Check validates the nodes made since it was last called, and returns their problems with any others since then.
func (p *Program) Check() error {
	p.report(p.Library.Check(p.Nodes[p.checked:]...))
	p.checked = len(p.Nodes)
	return p.takeProblems()
}

// Incomplete reports whether some file stopped before its end, so that names which it defines may be missing.
func (p *Program) Incomplete() bool { return p.incomplete }

// RanAway reports whether a file ran past its budget. What it made by then is too much to check, and beside the point.
func (p *Program) RanAway(file string) bool { return p.endless[file] }

// failure is why a file did not load, which may be the failure of one that it requires. That of a library is no problem
// until it ends one of the project's own files, since pcall(require, name) may be trying whether it works here.
type failure struct {
	problem  error
	reported bool
}

func (f *failure) Error() string { return f.problem.Error() }

// blame reports the first cause of a file's failure, unless that has been done.
func (p *Program) blame(name string) {
	f := p.failures[name]
	for inner, ok := errors.AsType[*failure](f.problem); ok; inner, ok = errors.AsType[*failure](f.problem) {
		f = inner
	}
	if p.incomplete = true; !f.reported {
		f.reported = true
		p.report(f.problem)
	}
}

// module runs a file as the module of that name, unless it has been run, and returns its value, or nil if it failed.
func (p *Program) module(name, as string) lua.Value {
	if v := p.modules.Named(name); !v.IsNil() {
		return v
	}
	if p.failures[name] != nil {
		return lua.Value{}
	}
	file, err := Read(p.fsys, name, p.Known)
	if file != nil {
		p.Files[name] = file
	}
	value := lua.Value{}
	if err == nil && !IsDefinitions(file.Source) {
		p.noteRequires(file.Chunk)
		p.Binder.Learn(file.Chunk)
		value, err = p.run(file.Chunk, as)
	}
	if err != nil {
		if p.failures[name] = (&failure{problem: err}); !IsVendored(name) || p.endless[name] {
			p.blame(name)
		}
		return lua.Value{}
	}
	if value.IsNil() {
		value, p.silent[name] = bt.Bool(true), true
	}
	p.modules.Put(bt.String(name), value)
	return value
}

func (p *Program) run(chunk *syntax.Chunk, as string) (lua.Value, error) {
	defer p.notes.Suspend()()
	m := p.machine
	outer, made := m.Fuel, len(p.Nodes)
	m.Fuel, p.loading = p.Budget, append(p.loading, chunk.Name)
	value, err := m.Try(lua.Load(chunk, p.Env).Value(), bt.String(as))
	m.Fuel, p.loading = outer, p.loading[:len(p.loading)-1]
	if err == nil {
		return value, nil
	}
	if err.Exhausted {
		p.endless[chunk.Name], p.Nodes, p.held = true, p.Nodes[:made], nil
		*p.notes = constant.Notes{}
	}
	if inner, ok := errors.AsType[*failure](err); ok {
		return lua.Value{}, inner
	}
	problem := err.Diagnostic()
	p.suggestLocal(problem)
	return lua.Value{}, problem
}
