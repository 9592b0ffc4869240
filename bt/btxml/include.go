package btxml

import (
	"io/fs"
	"math"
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

// unrelated is the distance between files that would never be loaded together.
const unrelated = math.MaxInt

// distance is 0 for f itself, 1 for what it includes, 2 for the files that include it and all that those include, and
// so on upward.
func (f *file) distance(to *file) int {
	if to == f {
		return 0
	}
	if f.distances == nil {
		f.distances = map[*file]int{}
		above := map[*file]bool{f: true}
		for level, distance := []*file{f}, 1; len(level) > 0; distance++ {
			var next []*file
			for _, at := range level {
				at.reach(f.distances, distance)
				for _, includer := range at.includedBy {
					if !above[includer] {
						above[includer], next = true, append(next, includer)
					}
				}
			}
			level = next
		}
	}
	if distance, related := f.distances[to]; related {
		return distance
	}
	return unrelated
}

func (f *file) reach(distances map[*file]int, distance int) {
	if _, seen := distances[f]; !seen {
		distances[f] = distance
		for _, included := range f.includes {
			included.reach(distances, distance)
		}
	}
}

// nearest returns those of the files that are the least far from f.
func (f *file) nearest(files []*file) (found []*file) {
	if len(files) < 2 {
		return files
	}
	least := unrelated
	for _, other := range files {
		if distance := f.distance(other); distance < least {
			least, found = distance, []*file{other}
		} else if distance == least {
			found = append(found, other)
		}
	}
	return found
}

// resolve returns the name of the tree that an ID means in f, and the files that it may be in. If there are none or
// several, the name is the ID.
func (l *loader) resolve(f *file, id string) (name string, homes []*file) {
	if _, own := f.skipped[id]; own {
		homes = []*file{f}
	} else if homes = f.nearest(l.treeFiles[id]); len(homes) != 1 {
		at, bare, _ := strings.Cut(id, ":")
		if homes != nil || !slices.Contains(l.treeFiles[bare], l.byName[at]) {
			return id, homes
		}
		id, homes = bare, []*file{l.byName[at]}
	}
	return editor.TreeName(homes[0].name, id, len(l.treeFiles[id])), homes
}
