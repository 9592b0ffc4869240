// Package constant finds the frozen tables and functions of one version of the scripts again in another.
//
// Each constant has a few names, the best first. A name is a step from the constant or file that holds it: a key, a
// variable, or a place in a list. [Notes] tell the name that defines a constant from those that only repeat it. One
// matcher follows names in the other version, and gives no answer rather than a doubtful one.
//
// A save holds an excerpt of the [Index]: a constant's names and those of its holders. A reload matches the whole
// index, and keeps the identities: the new version is made to refer to the old tables, and at the swap those take on the
// new contents. So a stored object has its class's new methods, at a cost that does not depend on the number of agents.
package constant

import (
	"strconv"
	"strings"

	v1 "github.com/btlua/btlua/luabridge/internal/constant/v1"
	"github.com/btlua/btlua/luabridge/internal/lua"
)

// Root is a value that the scripts hold: a module, the globals, or something in the description of a node.
type Root struct {
	v1.Root
	// File and Part, such as "patrol.route", say where a description holds it. Owner tells that description from the
	// others in the file as far as it can, and Beside is its options.
	File, Part, Owner string
	Beside            map[string]lua.Value
	// Leaf says that it is a part of a leaf's definition, and so is known in any file if no other leaf has that name.
	Leaf bool
}

// Index holds the names of one version's constants. [Pair] reads no table, so any goroutine may give it a running one.
type Index struct {
	entries entries
	// values has the constant of each entry, and ids the reverse.
	values []lua.Value
	ids    map[any]int
	// steps and lists hold all that can be reached by a step, whether or not that is among its names.
	steps map[step]int
	lists map[step]*list
	// files finds a file by its traits.
	files marks

	// roots are for version1, which is built when a save first needs it.
	roots    []v1.Root
	version1 *v1.Index
	// saved and restored remember the answers of Save and Restore, and revived the tables made of saved contents.
	saved    map[any]string
	restored map[string]lua.Value
	revived  map[string]*lua.Table
}

// entries are those of an index or an excerpt. The first stands for the top, which holds the files and the globals;
// as an answer, it means none.
type entries []entry

type entry struct {
	kind kind
	// names is empty for what cannot be found again. Following the first of each entry always leads to the top.
	names []name
	// print sums up the contents, and distinct says that no other constant has the same.
	print    uint32
	distinct bool
	// crowded says that it is one of many that one table or list has, or is inside such a one.
	crowded bool
	// head is its own place in the chain that begins with it, if one does.
	head   *name
	traits *traits
}

type kind uint8

const (
	isFile kind = iota
	isTable
	isFunction
	kinds
)

// step leads from a holder to one constant, or to a list of them. Key is set where the key is itself a constant.
type step struct {
	holder int
	label  string
	key    int
}

// The labels of steps. Those that are not whole begin one. Saves hold them, so they must not change.
const (
	moduleLabel   = "="
	metaLabel     = "<metatable>"
	valueLabel    = "<value>"
	fieldLabel    = "."
	variableLabel = ":"
	capturedLabel = "^"
	leafLabel     = "leaf "
	// These lead to lists.
	itemsLabel  = "[]"
	keysLabel   = "<keys>"
	valuesLabel = "<values>"
	closedLabel = "<captured>"
	deepLabel   = "<below>"
	partLabel   = "@"
	chainLabel  = "*"
	localsLabel = "~"
)

type name struct {
	step
	rank rank
	// place is set if the step leads to a list.
	place *place
}

// rank says how much a name has to do with what a constant is, the most first.
type rank uint8

const (
	// returned by a file
	returned rank = iota
	// defined under this key or variable, where it was put first
	defined
	// indexed with all the rest of its list, as in by_id[item.id] = item
	indexed
	listed
	// chained to one like it, as in a.next.next
	chained
	// held by a node or a leaf
	held
	// enclosed by a function, as its variable, or by a table, as its metatable or a key
	enclosed
	// repeated from a variable that holds what is already somewhere else
	repeated
	// alias of what was read from another table
	alias
	ranks
)

// Name describes a constant for a message, as in "states.lua:IDLE", and reports whether it can be found again.
func (x *Index) Name(v lua.Value) (string, bool) {
	id := x.idOf(v)
	return x.entries.describe(id), len(x.entries[id].names) > 0
}

func (x *Index) idOf(v lua.Value) int {
	switch object := v.Object().(type) {
	case *lua.Table, *lua.Function:
		return x.ids[object]
	}
	return 0
}

func (all entries) describe(id int) string {
	if len(all[id].names) == 0 {
		return ""
	}
	n := all[id].names[0]
	holder, position := all.describe(n.holder), ""
	if n.place != nil {
		position = "[" + strconv.Itoa(n.place.at+1) + "]"
	}
	if n.holder != 0 && all[n.holder].names[0].label == moduleLabel && n.label != metaLabel {
		holder, n.label = holder+":", strings.TrimPrefix(n.label, fieldLabel)
	}
	switch kind, rest := n.label[:min(len(n.label), 1)], n.label[min(len(n.label), 1):]; {
	case n.holder == 0:
		return n.label
	case n.label == moduleLabel:
		return holder
	case n.label == itemsLabel:
		return holder + position
	case n.key != 0:
		return holder + "[" + all[n.key].names[0].word() + "]"
	case kind == capturedLabel:
		return holder + " (its " + rest + ")"
	case n.inChain():
		return holder + rest + " (link " + strconv.Itoa(n.place.at) + ")"
	case (kind == partLabel || kind == localsLabel) && n.place != nil:
		if n.place.length == 1 {
			position = ""
		}
		return holder + ":" + rest + position
	}
	return holder + n.label + position
}

// word is the last step alone.
func (n name) word() string { return strings.TrimLeft(n.label, fieldLabel+variableLabel) }

func (n name) inChain() bool { return n.place != nil && strings.HasPrefix(n.label, chainLabel) }

// isVariable reports whether the name is that of a file's variable.
func (n name) isVariable() bool { return n.holder != 0 && strings.HasPrefix(n.label, variableLabel) }
