// Package behavior3 reads the trees that the behavior3 editor saves and exports, and gives them the meaning that they
// have in behavior3go.
//
// [Load] turns files into descriptions for a [bt.Library] to compile, and [Sketch] reads one for drawing, whatever
// nodes it uses.
package behavior3

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/bt/internal/editor"
)

// Load reads the named files, each a saved project (.b3) or an exported project or tree (.json), and describes their
// trees, each file's selected one first. A tree's name is its title. If several files have a tree of one title, each is
// named as in "mobs/wolf.b3:main". A tree with nothing joined to its root is left out.
//
// The library gives the leaves' parameters, the host's kinds and other trees. Load adds to it the kinds that stand for
// behavior3's loops and Limiter, so it must be the one that compiles the trees. The error is a [bt.Diagnostics] that
// lists every problem. With it come the trees that could be read, in which each refused node fails.
func Load(fsys fs.FS, names []string, library *bt.Library) ([]*bt.Definition, error) {
	l := &loader{Vocabulary: editor.NewVocabulary(library)}
	return l.load(fsys, names)
}

// Sketch is [Load] for drawing one file. A node that Load would refuse is described as it is written, so the result may
// not compile. The library may be nil, and is not changed.
func Sketch(fsys fs.FS, name string, library *bt.Library) ([]*bt.Definition, error) {
	l := &loader{Vocabulary: editor.NewVocabulary(library), sketching: true}
	defs, err := l.load(fsys, []string{name})
	if err == nil && len(defs) == 0 {
		err = bt.Diagnostics{editor.Problem(bt.Pos{File: name}, "unknown-tree", "", "no tree in the file has a node joined to its root")}
	}
	return defs, err
}

type loader struct {
	*editor.Vocabulary
	sketching bool
	problems  bt.Diagnostics
	// byID holds the trees under the editor's ids, by which subtree nodes name them.
	byID map[treeID]*tree
}

// treeID has no file for the first tree of that id in any.
type treeID struct{ file, id string }

type tree struct {
	*document
	// name is the one in the library.
	name string
	// custom holds the project's own nodes, by name.
	custom map[string]*node
}

func (l *loader) fail(pos bt.Pos, code, hint, format string, args ...any) {
	l.problems = append(l.problems, editor.Problem(pos, code, hint, format, args...))
}

func (l *loader) load(fsys fs.FS, names []string) (defs []*bt.Definition, err error) {
	var trees []*tree
	for _, name := range names {
		trees = append(trees, l.open(fsys, path.Clean(name))...)
	}
	files := map[string]int{}
	for _, t := range trees {
		if t.root != "" {
			files[t.name]++
		}
	}
	l.byID = map[treeID]*tree{}
	for _, t := range slices.Backward(trees) {
		t.name = editor.TreeName(t.pos.File, t.name, files[t.name])
		l.byID[treeID{t.pos.File, t.id}], l.byID[treeID{"", t.id}] = t, t
	}
	for _, t := range trees {
		if t.root != "" {
			root := (&translator{loader: l, tree: t, placed: map[*node]bool{}}).child(t.root, t.pos, 1)
			defs = append(defs, &bt.Definition{Name: t.name, Root: root, Pos: t.pos})
		}
	}
	return defs, l.problems.Err()
}

// open returns a file's trees, named by their titles.
func (l *loader) open(fsys fs.FS, name string) (trees []*tree) {
	project, problem := read(fsys, name)
	if problem != nil {
		l.problems = append(l.problems, problem)
		return nil
	}
	custom, byTitle := map[string]*node{}, map[string]*tree{}
	for _, n := range project.custom {
		if n != nil {
			custom[n.Name] = n
		}
	}
	for _, d := range project.trees {
		t := &tree{d, cmp.Or(strings.TrimSpace(d.title), strings.TrimSuffix(path.Base(name), path.Ext(name))), custom}
		if first := byTitle[t.name]; first != nil && d.root != "" {
			if !l.sketching {
				l.fail(d.pos, "duplicate-tree", "give each tree a title of its own; the first is at "+first.pos.String(),
					"there is already a tree named %q", t.name)
			}
			t.name += " " + d.id
		} else if d.root != "" {
			byTitle[t.name] = t
		}
		trees = append(trees, t)
	}
	if i := slices.IndexFunc(trees, func(t *tree) bool { return t.id == project.selected }); i > 0 {
		trees = slices.Concat(trees[i:i+1], trees[:i], trees[i+1:])
	}
	return trees
}

func read(fsys fs.FS, name string) (*document, *bt.Diagnostic) {
	data, problem := editor.Read(fsys, name, bt.Pos{File: name})
	switch {
	case problem != nil:
		return nil, problem
	case len(data) > editor.MaxFileSize:
		return nil, editor.Problem(bt.Pos{File: name}, "too-large", "split the project", "the file is larger than %d MiB", editor.MaxFileSize>>20)
	}
	return parse(name, data)
}
