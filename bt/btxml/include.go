package btxml

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/bt/internal/editor"
)

// isProject reports whether this is a Groot2 project: a node model, and a list of the files that it is for.
func (f *file) isProject() bool { return strings.EqualFold(path.Ext(f.name), ".btproj") }

func includedName(e *element) (given, name string) {
	given = strings.ReplaceAll(e.attr("path"), `\`, "/")
	return given, path.Join(path.Dir(e.pos.File), given)
}

func (l *loader) include(f *file, e *element) {
	given, name := includedName(e)
	switch again := slices.Index(l.including, name); {
	case e.attr("ros_pkg") != "":
		if !l.sketching {
			l.fail(e.pos, "xml-include", "copy the file among the scripts, and give its path from this one", "an include cannot use ros_pkg")
		}
	case given == "":
		l.fail(e.pos, "xml-include", `write <include path="other.xml"/>`, "the include has no path")
	case path.IsAbs(given) || strings.Contains(given, ":") || !fs.ValidPath(name) && !l.sketching:
		l.fail(e.pos, "xml-include", "move the file among the scripts, and give its path from this one",
			"the include %q is outside the scripts' folder", given)
	case again >= 0:
		l.fail(e.pos, "cycle", "remove this include: trees are found by name in any file that is loaded",
			"includes form a cycle: %s -> %s", strings.Join(l.including[again:], " -> "), name)
	case len(l.including) > bt.MaxDepth:
		l.fail(e.pos, "too-large", "", "includes are nested more than %d deep", bt.MaxDepth)
	default:
		included := l.open(name, e.pos)
		if f.link(included); included.foreign {
			l.fail(e.pos, "xml-include", "", "the include %q is not a file of behavior trees", given)
		}
	}
}

func (f *file) link(included *file) {
	f.includes, included.includedBy = append(f.includes, included), append(included.includedBy, f)
}

// linkProject joins a project to those of its files that are loaded. The others are no part of the game.
func (l *loader) linkProject(f *file) {
	if !f.isProject() || l.sketching {
		return
	}
	for _, e := range f.root.children {
		if _, name := includedName(e); e.tag == "include" && l.byName[name] != nil {
			f.link(l.byName[name])
		}
	}
}

// nearest returns one of the files, or more if they are equally near to f. Nearest are those that f includes, then the
// files that include f and all that those include, and so on upward. The caller has looked at f itself.
func (f *file) nearest(files []*file) (found []*file) {
	if len(files) < 2 {
		return files
	}
	seen := map[*file]bool{f: true}
	for level := []*file{f}; len(level) > 0 && found == nil; {
		var next []*file
		for _, at := range level {
			if len(at.includes) > 0 {
				found = append(found, at.among(files)...)
			}
			for _, includer := range at.includedBy {
				if !seen[includer] {
					seen[includer], next = true, append(next, includer)
				}
			}
		}
		level = next
	}
	if found == nil {
		return files
	}
	return slices.Compact(found)
}

// among returns those of the files that f includes, however indirectly, or is. For a project, each of its files asks.
func (f *file) among(files []*file) []*file {
	if f.reached == nil {
		f.reached, f.answers = map[*file]bool{}, map[**file][]*file{}
		f.reach(f.reached)
	}
	found, known := f.answers[&files[0]]
	for i := 0; !known && i < len(files) && len(found) < 2; i++ {
		if f.reached[files[i]] {
			found = append(found, files[i])
		}
	}
	f.answers[&files[0]] = found
	return found
}

func (f *file) reach(reached map[*file]bool) {
	if !reached[f] {
		reached[f] = true
		for _, included := range f.includes {
			included.reach(reached)
		}
	}
}

// resolve returns the name of the tree that an ID means in f, and the files that it may be in. If there are none or
// several, the name is the ID.
func (l *loader) resolve(f *file, id string) (name string, homes []*file) {
	if f.has(id) {
		homes = []*file{f}
	} else if homes = f.nearest(l.treeFiles[id]); len(homes) != 1 {
		at, bare, _ := strings.Cut(id, ":")
		if homes != nil || l.byName[at] == nil || !l.byName[at].has(bare) {
			return id, homes
		}
		id, homes = bare, []*file{l.byName[at]}
	}
	return editor.TreeName(homes[0].name, id, len(l.treeFiles[id])), homes
}
