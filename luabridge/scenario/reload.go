package scenario

import (
	"io/fs"
	"maps"
	"path"
	"slices"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/lua"
	"github.com/btlua/btlua/luabridge/internal/script"
)

// revisions is what a scenario's reloads have changed.
type revisions struct {
	// edits holds the source of each overlaid file, or nil for one that is deleted.
	edits map[string]*string
	// versions lists the leaves of each version after the first, by name. While a reload is tried, its own are the last.
	versions []map[string][]*bt.Leaf
	// rewind goes back to before the first reload, and is nil if there has been none.
	rewind func()
}

// reload is sim:reload { file = source }.
func (s *sim) reload(a args) lua.Value {
	s.refuseInTick(a)
	edits := map[string]*string{}
	if !a.get(1).IsNil() {
		for key, value := range argument[*lua.Table](a, 1, "a table of files and their sources").All() {
			name, isName := key.Text()
			source, isSource := value.Text()
			file := s.locate(path.Clean(name))
			switch {
			case !isName || !fs.ValidPath(file) || !script.IsListed(file):
				lua.Raisef(`write ["folder/file.lua"] = source`, "%v is not a .lua, .xml, .btproj or .b3 file under the scripts' root", key)
			case isSource:
				edits[file] = new(source)
			case value.Equal(bt.Bool(false)):
				edits[file] = nil
			default:
				lua.Raisef("", "the source of %s must be a string, or false to delete it, not %v", name, value)
			}
		}
	}
	err := s.reloadWith(edits)
	if s.stopIfDoomed(); err != nil {
		return a.Return(bt.Bool(false), bt.String(err.Error()))
	}
	return bt.Bool(true)
}

// locate returns the file that a name means: as for require, the one beside the scenario file if there is one, and
// otherwise the one from the root.
func (s *sim) locate(name string) string {
	if beside := path.Join(path.Dir(s.scenario.file.name), name); !path.IsAbs(name) && s.program().Files[beside] != nil {
		return beside
	}
	return name
}

// reloadWith reloads with these edits on top of the earlier ones. If that fails, they are forgotten.
func (s *sim) reloadWith(edits map[string]*string) error {
	before := s.revisions
	s.edits = map[string]*string{}
	maps.Copy(s.edits, before.edits)
	maps.Copy(s.edits, edits)
	if s.FS = newOverlay(s.suite.fsys, s.edits); s.rewind == nil {
		s.rewind = s.checkpoint()
	}
	if err := s.Reload(); err != nil {
		s.revisions = before
		return err
	}
	p := s.program()
	s.programs = append(s.programs, p)
	s.libraries = append(s.libraries, s.extend(p.Library))
	if len(s.globals) == 0 {
		return nil
	}
	// Had the load seen them, it would have frozen them.
	s.setGlobals(s.globals)
	return s.Recompile()
}

func (s *sim) checkpoint() (rewind func()) {
	scripts, programs, hidden := s.Checkpoint(), s.programs, maps.Clone(s.hidden)
	return func() {
		scripts()
		s.programs, s.hidden = programs, hidden
	}
}

// carryOver adds the scenario's own leaves and trees to the scripts that a reload has read.
func (s *sim) carryOver(p *script.Program) {
	leaves := leavesByName(p.Library)
	s.versions, p.Provided = append(s.versions, leaves), s.program().Provided
	for _, leaf := range s.ownLeaves() {
		if leaves[leaf.Name] == nil {
			p.Library.AddLeaves(leaf)
		}
	}
	for _, library := range s.libraries {
		for _, def := range library.Definitions() {
			_ = p.Library.AddTree(def) // if the new scripts have a tree of that name, agents move to it
		}
	}
}

func (s *sim) ownLeaves() (leaves []*bt.Leaf) {
	for _, library := range s.libraries {
		leaves = append(leaves, library.Leaves()...)
	}
	return leaves
}

// successor returns the latest version of a leaf of the scripts, which a node of the scenario's may hold. That is its
// only namesake, or else the one in the same place in its file. Any other leaf stays as it is.
func (s *sim) successor(leaf *bt.Leaf) *bt.Leaf {
	if leaf == nil || len(s.versions) == 0 {
		return leaf
	}
	inFile := func(leaves []*bt.Leaf) []*bt.Leaf {
		return slices.DeleteFunc(slices.Clone(leaves), func(l *bt.Leaf) bool { return l.Pos.File != leaf.Pos.File })
	}
	latest := s.versions[len(s.versions)-1][leaf.Name]
	for _, version := range append([]map[string][]*bt.Leaf{s.leaves}, s.versions...) {
		switch place := slices.Index(inFile(version[leaf.Name]), leaf); {
		case place < 0:
		case place < len(inFile(latest)):
			return inFile(latest)[place]
		case len(latest) == 1 && len(version[leaf.Name]) == 1:
			return latest[0]
		}
	}
	return leaf
}
