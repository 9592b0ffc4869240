// Package script loads a folder of scripts: it runs each file once, gives it the bt module, and collects the trees and
// leaves that the files describe.
package script

import (
	"errors"
	"io/fs"
	"maps"
	"slices"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/constant"
	"github.com/btlua/btlua/luabridge/internal/leaf"
	"github.com/btlua/btlua/luabridge/internal/proxy"
	"github.com/btlua/btlua/luabridge/internal/sandbox"
)

// Setup is what the host brings to a load.
type Setup struct {
	Types  *proxy.Registry
	Binder *leaf.Binder
	// Library holds the host's kinds, leaves and trees. The scripts' own are added to it.
	Library *bt.Library
	Globals map[string]lua.LValue
	// Budget is for each file.
	Budget int64
	Print  proxy.Printer
	// Known holds files from an earlier load, which need not be compiled again if they are unchanged.
	Known map[string]*File
}

// Program is one version of the scripts.
type Program struct {
	Setup
	// Env is the table of globals.
	Env *lua.LTable
	// Files holds every file that was read, and Nodes every node that the scripts made, in a tree or not.
	Files map[string]*File
	Nodes []*bt.Node
	// Code holds the Lua of each leaf that the scripts made, and of each score.
	Code map[*bt.Leaf]leaf.Code
	// Open lets files that run after loading, as scenarios do, describe trees and leaves, and Provided holds the
	// modules that they may require besides the scripts.
	Open     bool
	Provided map[string]lua.LValue

	fsys    fs.FS
	machine *proxy.Machine
	// modules maps each file's name to what it returned. It is a table, so that a reload links it like any other.
	modules *lua.LTable
	listed  map[string]bool
	failed  map[string]bool
	// silent holds the files that returned nothing, and endless those that ran past their budget.
	silent, endless map[string]bool
	loading         []string
	requiredBy      map[string][]string
	loaded          bool

	// held is the Lua values that descriptions refer to. The first checked of Nodes have been validated.
	held     []constant.Root
	checked  int
	problems bt.Diagnostics
	// placeholder stands for every node whose error has been reported.
	placeholder *bt.Node
}

// Load runs the scripts. It goes on after an error, to report them all; the Program then holds what could be loaded.
// Trees are not compiled, nor nodes validated: see [Program.Check].
func Load(fsys fs.FS, setup Setup) (*Program, error) {
	p := &Program{
		Setup: setup, Env: sandbox.NewGlobals(), Files: map[string]*File{}, Code: map[*bt.Leaf]leaf.Code{},
		fsys: fsys, machine: proxy.NewMachine(setup.Types, setup.Budget, setup.Print), modules: proxy.NewTable(0, 0),
		listed: map[string]bool{}, failed: map[string]bool{}, silent: map[string]bool{},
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
	p.install()
	for _, name := range names {
		if IsLua(name) {
			p.module(name)
		}
	}
	p.loadTrees(slices.DeleteFunc(names, IsLua))
	var all []lua.LValue
	for _, root := range p.Roots() {
		all = append(all, root.Value)
	}
	sandbox.Freeze(all...)
	p.loaded, p.machine, p.Known = true, nil, nil
	return p, p.takeProblems()
}

func (p *Program) install() {
	for _, s := range []bt.Status{bt.Success, bt.Failure, bt.Running} {
		sandbox.Put(p.Env, statusName(s), lua.LString(s.String()))
	}
	sandbox.Put(p.Env, lua.LString("require"), proxy.Function(p.require))
	sandbox.Put(p.modules, lua.LString("bt"), p.btModule())
	for _, name := range slices.Sorted(maps.Keys(p.Globals)) {
		sandbox.Put(p.Env, lua.LString(name), p.Globals[name])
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
func (p *Program) Incomplete() bool { return len(p.failed) > 0 }

// RanAway reports whether a file ran past its budget. What it made by then is too much to check, and beside the point.
func (p *Program) RanAway(file string) bool { return p.endless[file] }

// Roots returns all that the scripts hold, for a [constant.Index].
func (p *Program) Roots() []constant.Root {
	var roots []constant.Root
	for name, module := range proxy.Entries(p.modules) {
		roots = append(roots, constant.Root{Name: name.String(), Value: module})
	}
	roots = append(roots, constant.Root{Name: "_G", Value: p.Env}, constant.Root{Value: p.modules})
	return append(roots, p.held...)
}

// errReported ends a file for a reason that has been reported already.
var errReported = errors.New("a module that it requires did not load")

// module runs a file, unless it has been run, and returns its value, or nil if it failed.
func (p *Program) module(name string) lua.LValue {
	if v := p.modules.RawGetString(name); v != lua.LNil {
		return v
	}
	if p.failed[name] {
		return nil
	}
	file, err := Read(p.fsys, name, p.Known)
	if file != nil {
		p.Files[name] = file
	}
	if err != nil {
		p.report(err)
		p.failed[name] = true
		return nil
	}
	value := lua.LNil
	if !IsDefinitions(file.Source) {
		p.noteRequires(file.Chunk)
		if value = p.run(file.Chunk); value == nil {
			p.failed[name] = true
			return nil
		}
	}
	if value == lua.LNil {
		value, p.silent[name] = lua.LTrue, true
	}
	sandbox.Put(p.modules, lua.LString(name), value)
	return value
}

func (p *Program) run(chunk *sandbox.Chunk) lua.LValue {
	vm := p.machine.VM
	outer, made := vm.Fuel, len(p.Nodes)
	vm.Fuel, p.loading = p.Budget, append(p.loading, chunk.Name)
	value, err := vm.Call(chunk.Function(p.Env), lua.LString(moduleName(chunk.Name)))
	vm.Fuel, p.loading = outer, p.loading[:len(p.loading)-1]
	if err == nil {
		return value
	}
	if err.Exhausted {
		p.endless[chunk.Name], p.Nodes, p.held = true, p.Nodes[:made], nil
	}
	if !errors.Is(err, errReported) {
		problem := proxy.Diagnose(err)
		p.suggestLocal(problem)
		if cause, ok := errors.AsType[*bt.Diagnostic](err.Cause); ok {
			problem.Code = cause.Code
		}
		p.report(problem)
	}
	return nil
}
