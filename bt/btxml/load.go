package btxml

import (
	"cmp"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/bt/internal/editor"
	"github.com/btlua/btlua/internal/suggest"
)

// MaxFileSize limits a file of trees, in bytes.
const MaxFileSize = editor.MaxFileSize

// maxPorts limits the work that grows with subtrees' ports times their uses.
const maxPorts = 1_000_000

// headSize is how much of an oversized file is read to tell trees from other data.
const headSize = 64 << 10

// Load reads the named files and what they include, each once, and describes their trees, the first file's main
// tree first. A file of other data, or of nothing but a node model, has none. Of a project (.btproj) it reads only the
// node model, for the files that the project includes.
//
// A tree's name is its ID. If several files have a tree of one ID, each is named as in "mobs/wolf.xml:MainTree".
//
// The library gives the leaves' parameters, the host's kinds and other trees, and is not changed. A leaf need not be in
// it until the tree is compiled. The error is a [bt.Diagnostics] that lists every problem. With it come the trees that
// could be read, in which each refused node fails, so that compiling them can find the rest of their problems.
func Load(fsys fs.FS, names []string, library *bt.Library) ([]*bt.Definition, error) {
	return newLoader(fsys, library).load(names)
}

// Sketch is [Load] for drawing one file or project, with its main tree first. A node that Load would refuse is described
// as it is written, with its ID as its kind and its attributes as options, so the result may not compile. The library may
// be nil.
func Sketch(fsys fs.FS, name string, library *bt.Library) ([]*bt.Definition, error) {
	l := newLoader(fsys, library)
	l.sketching = true
	defs, err := l.load([]string{name})
	if err == nil && len(defs) == 0 {
		err = bt.Diagnostics{editor.Problem(bt.Pos{File: name}, "unknown-tree", "", "the file holds no <BehaviorTree>")}
	}
	return defs, err
}

type loader struct {
	fsys fs.FS
	*editor.Vocabulary
	sketching bool
	problems  bt.Diagnostics

	// files are in the order in which they were opened, and including is the chain of those still open.
	files     []*file
	byName    map[string]*file
	including []string
	// modelFiles lists the files that have a model of each node, and treeFiles those that have a tree of each ID.
	modelFiles map[modelKey][]*file
	treeFiles  map[string][]*file
	// treeModels lists the files that have a model of each tree, by the tree's name.
	treeModels map[string][]*file
	trees      map[string]*bt.Definition
	literals   []keyLiteral
	own        ownLeaves
	// modelPorts counts the ports that SubTree nodes have looked up in their models.
	modelPorts int
}

type file struct {
	name string
	// root is nil unless this is a readable file of trees; foreign says that it is other data.
	root     *element
	foreign  bool
	version3 bool
	trees    []*element
	models   models
	// skipped holds the IDs of its trees, and whether each comes to be skipped as a whole, and then succeeds.
	skipped map[string]bool

	includes, includedBy []*file
	// reached and answers are kept by [file.among]. A list of files is known by the address of its first.
	reached map[*file]bool
	answers map[**file][]*file
}

func newLoader(fsys fs.FS, library *bt.Library) *loader {
	v := editor.NewVocabulary(library)
	return &loader{
		fsys: fsys, Vocabulary: v, byName: map[string]*file{}, modelFiles: map[modelKey][]*file{}, treeFiles: map[string][]*file{},
		trees: map[string]*bt.Definition{}, own: newOwnLeaves(v.Library),
	}
}

func (l *loader) fail(pos bt.Pos, code, hint, format string, args ...any) {
	l.problems = append(l.problems, editor.Problem(pos, code, hint, format, args...))
}

func (l *loader) load(names []string) ([]*bt.Definition, error) {
	for _, name := range names {
		l.open(path.Clean(name), bt.Pos{File: name})
	}
	var defs []*bt.Definition
	for _, f := range l.files {
		l.linkProject(f)
		f.version3 = l.isVersion3(f)
	}
	l.indexTreeModels()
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
	if i := slices.IndexFunc(l.files, func(f *file) bool { return f.main() != "" || len(f.trees) > 0 }); i >= 0 {
		name, _ := l.resolve(l.files[i], l.files[i].main())
		if at := slices.Index(defs, l.trees[name]); at > 0 {
			defs = slices.Insert(slices.Delete(defs, at, at+1), 0, l.trees[name])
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
	f := &file{name: name, models: models{}, skipped: map[string]bool{}}
	data, unreadable := editor.Read(l.fsys, name, from)
	if unreadable != nil {
		l.problems = append(l.problems, unreadable)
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

// Foreign reports whether a file is XML of another kind, such as a map or another tool's trees, which [Load] passes over.
func Foreign(data []byte) bool {
	if len(data) > MaxFileSize {
		data = data[:headSize]
	}
	root, _ := parse("", data)
	return root != nil && !holdsTrees(root)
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
	switch {
	case root.tag != "root":
		l.fail(root.pos, "xml-format", `put the trees in <root BTCPP_format="4">`, "the outermost element is <%s>, not <root>", root.tag)
	case format == "" || format == "3" || format == "4" || l.sketching:
		return true
	default:
		l.fail(root.pos, "xml-version", "", "this is a version %s file, and only versions 3 and 4 are read", editor.Printable(format))
	}
	return false
}

func (l *loader) readRoot(f *file) {
	for _, e := range f.root.children {
		switch e.tag {
		case "BehaviorTree":
			f.trees = append(f.trees, e)
		case "include":
			if !f.isProject() || l.sketching {
				l.include(f, e)
			}
		case "TreeNodesModel", "TreeNodeModel": // the second is from version 3's manual
			for _, key := range f.models.read(e) {
				l.modelFiles[key] = append(l.modelFiles[key], f)
			}
		default:
			hint := suggest.Hint(e.tag, []string{"BehaviorTree", "include", "TreeNodesModel"}, `nodes belong in a <BehaviorTree ID="…">`)
			l.fail(e.pos, "xml-format", hint, "<%s> does not belong in <root>", e.tag)
		}
	}
	for _, e := range f.trees {
		id := f.idOf(e)
		if !f.has(id) {
			f.skipped[id], l.treeFiles[id] = skips(e), append(l.treeFiles[id], f)
		}
	}
}

func (f *file) has(id string) bool {
	_, found := f.skipped[id]
	return found
}

func (f *file) main() string { return f.root.attr("main_tree_to_execute") }

// idOf gives the only tree of a file an ID, if it has none.
func (f *file) idOf(tree *element) string {
	if base := path.Base(f.name); len(f.trees) == 1 {
		return cmp.Or(tree.attr("ID"), f.main(), strings.TrimSuffix(base, path.Ext(base)))
	}
	return tree.attr("ID")
}

func (l *loader) define(f *file, e *element) *bt.Definition {
	id := f.idOf(e)
	def := &bt.Definition{Name: editor.TreeName(f.name, id, len(l.treeFiles[id])), Pos: e.pos}
	switch first := l.trees[def.Name]; {
	case id == "":
		l.fail(e.pos, "xml-format", `write <BehaviorTree ID="…">`, "the tree has no ID, and is not the only one in its file")
	case first != nil:
		l.fail(e.pos, "duplicate-tree", "the first is at "+first.Pos.String(), "there is already a tree named %q", def.Name)
	case len(e.children) != 1:
		l.fail(e.pos, "child-count", "put several steps in a <Sequence>", "the tree %q takes exactly 1 child, but has %d", def.Name, len(e.children))
	}
	t := translator{l, f, def}
	var steps []attribute
	for _, child := range e.children {
		child, steps = withoutDefaults(child)
		def.Root = t.node(child, bt.Success)
	}
	if def.Root == nil || id == "" || l.trees[def.Name] != nil {
		return nil
	}
	def.Blackboard = t.defaults(l.treeModel(f, def.Name, id), steps)
	l.trees[def.Name] = def
	return def
}

func (l *loader) checkMain(f *file) {
	id := f.main()
	if id != "" && l.treeFiles[id] == nil && l.definition(id) == nil && !f.isProject() && !l.sketching && len(l.problems) == 0 {
		l.fail(f.root.pos, "unknown-tree", suggest.Hint(id, slices.Collect(maps.Keys(l.treeFiles)), ""),
			"main_tree_to_execute is %q, but there is no such tree", id)
	}
}

// definition finds a tree among those being loaded, or else in the library.
func (l *loader) definition(name string) *bt.Definition {
	return cmp.Or(l.trees[name], l.LibraryTrees[name])
}
