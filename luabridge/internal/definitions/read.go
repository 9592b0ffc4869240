// Package definitions reads LuaCATS annotations: the files of definitions in which a game says what it gives scripts,
// and the scripts' own classes. The checker and the scenario runner use them in place of the game.
package definitions

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/lua"
)

const (
	// Actor is the class of a leaf's first argument.
	Actor = "bt.Actor"
	// Event is the enum, if the definitions have one, of the events that the game sends.
	Event = "bt.Event"
	// ReadOnly is the description of a field that scripts may not write.
	ReadOnly = "Read-only."
)

// Declarations is what the annotations of a set of files say. It is for one goroutine at a time.
type Declarations struct {
	// These are the game's, and come only from files of definitions.
	Globals map[string]Global
	Modules []string
	leaves  []*bt.Leaf
	kinds   []*bt.Kind
	trees   []*bt.Definition

	classes map[string]*class
	aliases map[string]string
	// expanded and found remember the alternatives of types and the members of classes, until another file is read.
	expanded map[string][]string
	found    map[[2]string]lookup
	// params holds the types of the parameters of the function that starts on a line.
	params map[bt.Pos]map[string]string
}

// Global is a global that definitions declare.
type Global struct {
	Type string
	// Value is nil unless the global is plain data that the definitions spell out. It is frozen.
	Value lua.Value
	// Empty says that it is written as {}, which is either its value or only there to be annotated.
	Empty bool
}

// Member is a field or a method of a class.
type Member struct {
	Type     string
	ReadOnly bool
	// Scripted says that a script declares it, rather than the game.
	Scripted bool
}

type class struct {
	parents []string
	members map[string]Member
	// An open class may have any member. A scripted one is a Lua table, in which a missing member is only nil.
	open, scripted bool
	// listed says that it has items too.
	listed bool
}

// New returns declarations that say nothing.
func New() *Declarations {
	return &Declarations{
		Globals: map[string]Global{}, classes: map[string]*class{}, aliases: map[string]string{}, params: map[bt.Pos]map[string]string{},
		expanded: map[string][]string{}, found: map[[2]string]lookup{},
	}
}

// Lines splits a source as Lua counts its lines.
func Lines(source []byte) []string {
	text := strings.ReplaceAll(strings.TrimPrefix(string(source), "\ufeff"), "\r\n", "\n")
	return strings.Split(strings.ReplaceAll(text, "\r", "\n"), "\n")
}

// Scopes are the words that may come before the name of a field.
var Scopes = []string{"public", "private", "protected", "package"}

var (
	classHead = regexp.MustCompile(`^(?:\([\w, ]*\)\s*)?([^\s:<]+)\s*(<)?(?::\s*([^\s,]+(?:\s*,\s*[^\s,]+)*))?`)
	// definedName finds, generously, the names that code gives to a table: x.name =, name = and function x:name.
	definedName = regexp.MustCompile(`\.(\w+)\s*[,=]|(\w+)\s*=[^=]|function\s+[\w.]+[.:](\w+)`)
)

// reader follows the blocks of annotations in one file.
type reader struct {
	*Declarations
	lines       []string
	definitions bool
	// class, alias, declared and paramTypes are what the current block has said; types keeps declared for each line of code.
	class      *class
	alias      string
	declared   string
	paramTypes map[string]string
	types      map[int]string
	defined    []string
}

// ReadScript takes in a script's classes and the types of its functions' parameters.
func (d *Declarations) ReadScript(file string, source []byte) {
	if bytes.Contains(source, []byte("---")) {
		(&reader{Declarations: d, lines: Lines(source), types: map[int]string{}}).read(file)
	}
}

func (r *reader) read(file string) {
	clear(r.expanded)
	clear(r.found)
	for i, line := range r.lines {
		line = strings.TrimSpace(line)
		if rest, continues := strings.CutPrefix(line, "---|"); continues && r.alias != "" {
			option, _ := cutWord(strings.TrimLeft(rest, "+> "))
			r.aliases[r.alias] = strings.TrimPrefix(r.aliases[r.alias]+"|"+option, "|")
		} else if rest, isDoc := strings.CutPrefix(line, "---"); isDoc {
			r.annotation(cutWord(rest))
		}
		if strings.HasPrefix(line, "--") {
			continue
		}
		if line != "" {
			r.bind(bt.Pos{File: file, Line: i + 1}, line)
		}
		r.class, r.alias, r.declared, r.paramTypes = nil, "", "", nil
	}
}

func (r *reader) annotation(tag, rest string) {
	switch tag {
	case "@alias":
		r.alias, rest = cutWord(rest)
		r.aliases[r.alias], _ = cutWord(rest)
	case "@class":
		if head := classHead.FindStringSubmatch(rest); head != nil {
			r.declared, r.class = head[1], cmp.Or(r.classes[head[1]], &class{members: map[string]Member{}})
			r.classes[r.declared] = r.class
			r.class.open, r.class.scripted = r.class.open || head[2] != "", r.class.scripted || !r.definitions
			r.class.parents = append(r.class.parents, strings.Fields(strings.ReplaceAll(head[3], ",", " "))...)
		}
	case "@field":
		if r.class != nil {
			r.field(rest)
		}
	case "@type":
		r.declared, _ = cutWord(rest)
	case "@param":
		if r.paramTypes == nil {
			r.paramTypes = map[string]string{}
		}
		name, rest := cutWord(rest)
		r.paramTypes[strings.TrimSuffix(name, "?")], _ = cutWord(rest)
	}
}

func (r *reader) field(text string) {
	name, rest := cutWord(text)
	if slices.Contains(Scopes, name) {
		name, rest = cutWord(rest)
	}
	luaType, doc := cutWord(rest)
	name, optional := strings.CutSuffix(name, "?")
	if optional {
		luaType = orNil(luaType)
	}
	if strings.HasPrefix(name, "[") && !strings.HasPrefix(name, `["`) {
		r.class.listed = true
		r.class.open = r.class.open || name != "[integer]" && name != "[number]"
		return
	}
	name = strings.Trim(name, `[]"`)
	if earlier := r.class.members[name].Type; earlier != "" && earlier != luaType && isFunction(luaType) {
		luaType = "function" // it is overloaded
	}
	r.class.members[name] = Member{Type: luaType, ReadOnly: strings.HasPrefix(doc, ReadOnly), Scripted: !r.definitions}
}

// bind ties the block to the line of code below it. A class that is a table has what the file's code puts in tables.
func (r *reader) bind(pos bt.Pos, code string) {
	if r.paramTypes != nil {
		r.params[pos] = r.paramTypes
	}
	if r.declared != "" {
		r.types[pos.Line] = r.declared
	}
	if r.class == nil || r.definitions && strings.HasPrefix(code, "local bt ") {
		return
	}
	if _, value, _ := strings.Cut(code, "="); !strings.HasPrefix(strings.TrimSpace(value), "{") {
		r.class.open = true // it is made by a call, which may give it any member
	}
	if r.defined == nil {
		for _, match := range definedName.FindAllStringSubmatch(strings.Join(r.lines, "\n"), -1) {
			r.defined = append(r.defined, match[1]+match[2]+match[3])
		}
	}
	for _, name := range r.defined {
		if _, declared := r.class.members[name]; !declared {
			r.class.members[name] = Member{}
		}
	}
}

// Param returns the annotated type of a parameter of the function that starts at pos, or "".
func (d *Declarations) Param(pos bt.Pos, name string) string { return d.params[pos][name] }
