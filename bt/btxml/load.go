package btxml

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/internal/suggest"
)

// MaxFileSize limits a file of trees, in bytes.
const MaxFileSize = 8 << 20

// maxPorts limits the work that grows with subtrees' ports times their uses.
const maxPorts = 1_000_000

// headSize is how much of an oversized file is read to tell trees from other data.
const headSize = 64 << 10

// Load reads the named files and what they include, each once, and describes their trees, the first file's main
// tree first. A file of other data, or of nothing but a node model, has none.
//
// The library gives the leaves' parameters, the host's kinds and other trees, and is not changed. A leaf need not be in
// it until the tree is compiled. The error is a [bt.Diagnostics] that lists every problem. With it come the trees that
// could be read, in which each refused node fails, so that compiling them can find the rest of their problems.
func Load(fsys fs.FS, names []string, library *bt.Library) ([]*bt.Definition, error) {
	return newLoader(fsys, library).load(names)
}

// Sketch is [Load] for drawing one file, with its main tree first. A node that Load would refuse is described as it is
// written, with its ID as its kind and its attributes as options, so the result may not compile. The library may be nil.
func Sketch(fsys fs.FS, name string, library *bt.Library) ([]*bt.Definition, error) {
	l := newLoader(fsys, library)
	l.sketching = true
	defs, err := l.load([]string{name})
	if err == nil && len(defs) == 0 {
		err = bt.Diagnostics{problem(bt.Pos{File: name}, "unknown-tree", "", "the file holds no <BehaviorTree>")}
	}
	return defs, err
}

type loader struct {
	fsys fs.FS
	*vocabulary
	sketching bool
	problems  bt.Diagnostics

	// files are in the order in which they were opened, and including is the chain of those still open.
	files     []*file
	byName    map[string]*file
	including []string
	// models holds the first model of each node, for the files that have none of their own.
	models   models
	trees    map[string]*bt.Definition
	literals []keyLiteral
	// skipped names the trees that come to be skipped as a whole, and then succeed.
	skipped map[string]bool
	// modelPorts counts the ports that SubTree nodes have looked up in their models.
	modelPorts int
}

type file struct {
	// root is nil unless this is a readable file of trees; foreign says that it is other data.
	root    *element
	foreign bool
	trees   []*element
	models  models
}

func newLoader(fsys fs.FS, library *bt.Library) *loader {
	return &loader{
		fsys: fsys, vocabulary: newVocabulary(library), byName: map[string]*file{}, models: models{},
		trees: map[string]*bt.Definition{}, skipped: map[string]bool{},
	}
}

func (l *loader) fail(pos bt.Pos, code, hint, format string, args ...any) {
	l.problems = append(l.problems, problem(pos, code, hint, format, args...))
}

func (l *loader) load(names []string) ([]*bt.Definition, error) {
	for _, name := range names {
		l.open(path.Clean(name), bt.Pos{File: name})
	}
	var defs []*bt.Definition
	for _, f := range l.files {
		for _, e := range f.trees {
			if def := l.define(f, e); def != nil {
				defs = append(defs, def)
			}
		}
	}
	for _, f := range l.files {
		l.checkMain(f)
	}
	if len(l.files) > 0 {
		main := l.trees[l.files[0].root.attr("main_tree_to_execute")]
		if i := slices.Index(defs, main); i > 0 {
			defs = slices.Insert(slices.Delete(defs, i, i+1), 0, main)
		}
	}
	l.typeLiterals()
	return defs, l.problems.Err()
}

// open reads a file and its includes, unless it has been read. If it cannot be, the problem is blamed on from.
func (l *loader) open(name string, from bt.Pos) *file {
	if f := l.byName[name]; f != nil {
		return f
	}
	f := &file{models: models{}}
	data, err := readHead(l.fsys, name)
	if err != nil {
		l.fail(from, "unreadable", "", "cannot read %q: %v", name, cmp.Or(errors.Unwrap(err), err))
		l.problems[len(l.problems)-1].Cause = err
		return f
	}
	l.byName[name] = f
	oversized := len(data) > MaxFileSize
	if oversized {
		data = data[:headSize]
	}
	root, malformed := parse(name, data)
	switch {
	case root != nil && !holdsTrees(root):
		f.foreign = true
	case oversized:
		l.fail(bt.Pos{File: name}, "too-large", "split it, and <include> the parts", "the file is larger than %d MiB", MaxFileSize>>20)
	case malformed != nil:
		l.problems = append(l.problems, malformed)
	case l.checkRoot(root):
		f.root, l.files, l.including = root, append(l.files, f), append(l.including, name)
		l.readRoot(f)
		l.including = l.including[:len(l.including)-1]
	}
	return f
}

func readHead(fsys fs.FS, name string) ([]byte, error) {
	f, err := fsys.Open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(io.LimitReader(f, MaxFileSize+1))
}

// holdsTrees tells a file that was meant to hold trees, however badly spelt, from other data.
func holdsTrees(root *element) bool {
	like := func(word string, names ...string) bool {
		return slices.Contains(names, word) || suggest.Nearest(word, names) != ""
	}
	return like(root.tag, "BehaviorTree") ||
		slices.ContainsFunc(root.attrs, func(a attribute) bool { return like(a.name, "BTCPP_format", "main_tree_to_execute") }) ||
		slices.ContainsFunc(root.children, func(e *element) bool {
			return like(e.tag, "BehaviorTree", "TreeNodesModel") ||
				root.tag == "root" && e.tag == "include" && strings.HasSuffix(e.attr("path"), ".xml")
		})
}

func (l *loader) checkRoot(root *element) bool {
	format := strings.TrimSpace(root.attr("BTCPP_format"))
	onlyModel := !slices.ContainsFunc(root.children, func(e *element) bool { return e.tag != "TreeNodesModel" })
	switch {
	case root.tag != "root":
		l.fail(root.pos, "xml-format", `put the trees in <root BTCPP_format="4">`, "the outermost element is <%s>, not <root>", root.tag)
	case format == "4" || onlyModel || l.sketching:
		return true
	case format == "":
		l.fail(root.pos, "xml-version", convertHint, `<root> has no BTCPP_format="4", so this is a version 3 file`)
	default:
		l.fail(root.pos, "xml-version", convertHint, "this is a version %s file, and only version 4 is read", printable(format))
	}
	return false
}

const convertHint = `write <root BTCPP_format="4">, SequenceWithMemory for SequenceStar, SubTree for SubTreePlus, ` +
	`and a subtree's ports as inner="{outer}"`

func (l *loader) readRoot(f *file) {
	for _, e := range f.root.children {
		switch e.tag {
		case "BehaviorTree":
			f.trees, l.skipped[e.attr("ID")] = append(f.trees, e), skips(e)
		case "include":
			l.include(e)
		case "TreeNodesModel":
			f.models.read(e)
			l.models.read(e)
		default:
			hint := suggest.Hint(e.tag, []string{"BehaviorTree", "include", "TreeNodesModel"}, `nodes belong in a <BehaviorTree ID="…">`)
			l.fail(e.pos, "xml-format", hint, "<%s> does not belong in <root>", e.tag)
		}
	}
}

func (l *loader) include(e *element) {
	given := strings.ReplaceAll(e.attr("path"), `\`, "/")
	name := path.Join(path.Dir(e.pos.File), given)
	switch again := slices.Index(l.including, name); {
	case e.attr("ros_pkg") != "":
		if !l.sketching {
			l.fail(e.pos, "xml-include", "copy the file among the scripts, and give its path from this one", "an include cannot use ros_pkg")
		}
	case given == "":
		l.fail(e.pos, "xml-include", `write <include path="other.xml"/>`, "the include has no path")
	case path.IsAbs(given) || strings.Contains(given, ":") || !fs.ValidPath(name):
		l.fail(e.pos, "xml-include", "move the file among the scripts, and give its path from this one",
			"the include %q is outside the scripts' folder", given)
	case again >= 0:
		l.fail(e.pos, "cycle", "remove this include: trees are found by name in any file that is loaded",
			"includes form a cycle: %s -> %s", strings.Join(l.including[again:], " -> "), name)
	case len(l.including) > bt.MaxDepth:
		l.fail(e.pos, "too-large", "", "includes are nested more than %d deep", bt.MaxDepth)
	case l.open(name, e.pos).foreign:
		l.fail(e.pos, "xml-include", "", "the include %q is not a file of behavior trees", given)
	}
}

func (l *loader) define(f *file, e *element) *bt.Definition {
	def := &bt.Definition{Name: e.attr("ID"), Pos: e.pos}
	if def.Name == "" && len(f.trees) == 1 {
		base := path.Base(e.pos.File)
		def.Name = cmp.Or(f.root.attr("main_tree_to_execute"), strings.TrimSuffix(base, path.Ext(base)))
	}
	switch first := l.trees[def.Name]; {
	case def.Name == "":
		l.fail(e.pos, "xml-format", `write <BehaviorTree ID="…">`, "the tree has no ID, and is not the only one in its file")
	case first != nil:
		l.fail(e.pos, "duplicate-tree", "the first is at "+first.Pos.String(), "there is already a tree named %q", def.Name)
	case len(e.children) != 1:
		l.fail(e.pos, "child-count", "put several steps in a <Sequence>", "the tree %q takes exactly 1 child, but has %d", def.Name, len(e.children))
	}
	t := translator{l, f, def}
	for _, child := range e.children {
		def.Root = t.node(child, bt.Success)
	}
	if def.Root == nil || def.Name == "" || l.trees[def.Name] != nil {
		return nil
	}
	def.Blackboard = t.defaults()
	l.trees[def.Name] = def
	return def
}

func (l *loader) checkMain(f *file) {
	name := f.root.attr("main_tree_to_execute")
	if name != "" && l.definition(name) == nil && !l.sketching && len(l.problems) == 0 {
		l.fail(f.root.pos, "unknown-tree", suggest.Hint(name, slices.Collect(maps.Keys(l.trees)), ""),
			"main_tree_to_execute is %q, but there is no such tree", name)
	}
}

// definition finds a tree among those being loaded, or else in the library.
func (l *loader) definition(name string) *bt.Definition {
	return cmp.Or(l.trees[name], l.libraryTrees[name])
}
