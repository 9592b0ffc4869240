package script

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/bt/behavior3"
	"github.com/btlua/btlua/bt/btxml"
)

// IsXML reports whether the path is that of an XML file, which a Groot2 project is too.
func IsXML(name string) bool { return hasEnding(name, ".xml") || IsGrootProject(name) }

// IsGrootProject reports whether the path is that of a Groot2 project.
func IsGrootProject(name string) bool { return hasEnding(name, ".btproj") }

// IsBehavior3 reports whether the path is that of a project of the behavior3 editor.
func IsBehavior3(name string) bool { return hasEnding(name, ".b3") }

func hasEnding(name, ending string) bool { return strings.EqualFold(path.Ext(name), ending) }

// IsForeign reports whether a listed file is of another tool's, so that a load passes over it.
func IsForeign(name string, source []byte) bool { return IsXML(name) && btxml.Foreign(source) }

// loadTrees reads the files that editors of trees have saved.
func (p *Program) loadTrees(names []string) {
	for _, name := range names {
		if file, err := Read(p.fsys, name, nil); err == nil {
			p.Files[name] = file
		}
	}
	p.loadFormat(names, IsXML, btxml.Load)
	p.loadFormat(names, IsBehavior3, behavior3.Load)
}

func (p *Program) loadFormat(names []string, is func(string) bool, load func(fs.FS, []string, *bt.Library) ([]*bt.Definition, error)) {
	if names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !is(name) }); len(names) == 0 {
		return
	}
	trees, err := load(p.fsys, names, p.Library)
	p.report(err)
	for _, def := range trees {
		p.report(p.Library.AddTree(def))
	}
}
