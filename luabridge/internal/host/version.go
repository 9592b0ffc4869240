package host

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/constant"
	"github.com/btlua/btlua/luabridge/internal/leaf"
	"github.com/btlua/btlua/luabridge/internal/lua"
	"github.com/btlua/btlua/luabridge/internal/script"
)

// maxTotalNodes limits all of a version's trees together, once their subtrees are expanded.
const maxTotalNodes = 10 * bt.MaxNodes

// Version is one load of the scripts, with its trees compiled.
type Version struct {
	// Number counts from 1.
	Number  int
	Program *script.Program
	Trees   map[string]*bt.Tree

	constants *constant.Index
	binder    *leaf.Binder
	// builtins is made by the first save that needs it.
	builtins map[string]lua.Value
	// scripts is the version as the crowd publishes it.
	scripts *bt.Scripts
}

// Tree returns the tree of that name, or an error that suggests the nearest.
func (v *Version) Tree(name string) (*bt.Tree, error) {
	if tree := v.Trees[name]; tree != nil {
		return tree, nil
	}
	if _, err := v.Program.Library.Definition(name); err != nil {
		return nil, err
	}
	return nil, fmt.Errorf("the tree %q has not been compiled", name)
}

// Digest returns the hash of the version's files.
func (v *Version) Digest() string { return v.scripts.Digest }

// publish hashes the files that run, apart from what a checkout or an editor may change of their names and text.
func publish(program *script.Program, included map[string][]byte) *bt.Scripts {
	scripts, hash := &bt.Scripts{Files: map[string][]byte{}}, sha256.New()
	maps.Copy(scripts.Files, included)
	composed := func(a, b string) int { return strings.Compare(norm.NFC.String(a), norm.NFC.String(b)) }
	for _, name := range slices.SortedFunc(maps.Keys(program.Files), composed) {
		file := program.Files[name]
		if file == nil {
			continue
		}
		if scripts.Files[name] = file.Source; !script.IsDefinitions(file.Source) {
			text := bytes.ReplaceAll(bytes.TrimPrefix(file.Source, []byte("\uFEFF")), []byte("\r\n"), []byte("\n"))
			hash.Write(fmt.Appendf(nil, "%s\x00%d\x00", norm.NFC.String(name), len(text)))
			hash.Write(text)
		}
	}
	scripts.Digest = hex.EncodeToString(hash.Sum(nil)[:16])
	return scripts
}

// staged is a version that is ready to be swapped in.
type staged struct {
	*Version
	revisions []*bt.Revision
	patch     *constant.Patch
	changed   []string
}

// load makes the version after base, which may be nil. It changes nothing that agents use.
func (rt *Runtime) load(fsys fs.FS, base *Version) (*staged, error) {
	setup, problems := rt.setup()
	next := &staged{Version: &Version{Number: 1, binder: setup.Binder}}
	if base != nil {
		next.Number, setup.Known = base.Number+1, base.Program.Files
	}
	program, err := script.Load(fsys, setup)
	if next.Program = program; err == nil {
		next.constants = program.Constants()
	} else {
		next.constants = constant.Build(nil, nil, &constant.Notes{})
	}
	next.scripts = publish(program, rt.included)
	if base != nil {
		next.patch = constant.Pair(base.constants, next.constants)
		next.changed = program.Changed(base.Program)
		linkNodes(program, next.patch)
		problems = append(problems, program.Emptied(base.Program)...)
	}
	setup.Binder.Versions = next.patch
	if rt.Loaded != nil {
		rt.Loaded(program)
	}
	problems = slices.Concat(problems, bt.DiagnosticsOf(err), next.compile(base))
	if program.Incomplete() {
		problems = slices.DeleteFunc(problems, func(d *bt.Diagnostic) bool { return d.Code == "unknown-tree" || d.Code == "unknown-leaf" })
	}
	if len(problems) == 0 && base != nil {
		next.patch.Link()
		program.Env = lua.TableOf(next.patch.Lasting(program.Env.Value()))
	}
	return next, problems.Err()
}

func (rt *Runtime) setup() (setup script.Setup, problems bt.Diagnostics) {
	setup = script.Setup{
		Binder: rt.Runner.NewBinder(), Library: bt.NewLibrary(), Globals: map[string]lua.Value{},
		Modules: rt.modules, Budget: rt.LoadBudget, Known: rt.Known,
	}
	library := setup.Library
	library.OnAction, library.Substitute, library.Types = rt.OnAction, rt.Substitute, rt.Types.Forms
	setup.Binder.Meter(library)
	library.AddLeaves(rt.Leaves...)
	for _, kind := range rt.Kinds {
		problems = append(problems, bt.DiagnosticsOf(library.AddKind(kind))...)
	}
	for _, def := range rt.Trees {
		problems = append(problems, bt.DiagnosticsOf(library.AddTree(def))...)
	}
	for name, x := range rt.Globals {
		setup.Globals[name] = rt.global(name, x)
	}
	return setup, problems
}

// linkNodes gives the constants that nodes compare with, or hand to hooks, the identities that blackboards hold.
// Other options are read as the trees are compiled, and so must keep their new contents.
func linkNodes(program *script.Program, patch *constant.Patch) {
	for _, n := range program.Nodes {
		for name, v := range n.Options {
			if name == "details" && n.Kind == "leaf" || name == "value" && (n.Kind == "is" || n.Kind == "case") {
				n.Options[name] = patch.Lasting(v)
			}
		}
	}
	for l := range program.Code {
		l.Details = patch.Lasting(l.Details)
	}
}

// compile compiles the program's trees, each as the next version of its namesake in base.
func (s *staged) compile(base *Version) bt.Diagnostics {
	problems := bt.DiagnosticsOf(s.Program.Check())
	s.Trees = map[string]*bt.Tree{}
	defs := slices.DeleteFunc(s.Program.Library.Definitions(), func(def *bt.Definition) bool { return s.Program.RanAway(def.Pos.File) })
	if refusal := s.tooLarge(defs); refusal != nil {
		return append(problems, refusal...)
	}
	for _, def := range defs {
		var old *bt.Tree
		if base != nil {
			old = base.Trees[def.Name]
		}
		revision, err := s.Program.Library.Revise(old, def)
		if err != nil {
			problems = append(problems, bt.DiagnosticsOf(err)...)
			continue
		}
		s.Trees[def.Name], s.revisions = revision.New, append(s.revisions, revision)
	}
	return problems
}

// tooLarge returns all of the trees' problems if size is among them, so that none is expanded only to be thrown away.
func (s *staged) tooLarge(defs []*bt.Definition) (problems bt.Diagnostics) {
	total := 0
	for _, def := range defs {
		nodes, err := s.Program.Library.Measure(def)
		if err != nil {
			problems = append(problems, bt.DiagnosticsOf(err)...)
		} else if total += nodes; total > maxTotalNodes {
			return append(problems, &bt.Diagnostic{
				Pos: def.Pos, Code: "too-large", Message: fmt.Sprintf("the trees have more than %d nodes in all", maxTotalNodes),
			})
		}
	}
	if !slices.ContainsFunc(problems, func(d *bt.Diagnostic) bool { return d.Code == "too-large" }) {
		return nil
	}
	return problems
}
