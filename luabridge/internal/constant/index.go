// Package constant gives the frozen tables and functions of one version of the scripts names, by which they are found
// again in another version. A save refers to them by name. A reload keeps their identities: the new version is made to
// refer to the old tables, and at the swap those take on the new contents. So a stored object has its class's new
// methods and a stored constant is still the module's, at a cost that does not depend on the number of agents.
package constant

import (
	"slices"
	"strconv"
	"strings"

	"github.com/btlua/btlua/luabridge/internal/lua"
)

// Root is a value that the scripts hold. One with no name is searched for variables, but cannot be found again.
type Root struct {
	Name  string
	Value lua.Value
	// Variable says that the name is only one that the source uses for it, and may stand for other values too.
	Variable bool
}

// Index is the graph of one version's constants. [Pair] reads no table, so any goroutine may give it a running one.
type Index struct {
	// nodes[0] stands for the top, whose links are the roots and the files' local variables.
	nodes []node
	ids   map[any]int
	steps map[step]int

	// saved and restored remember the answers of Save and Restore.
	saved    map[any]string
	restored map[string]lua.Value
}

type node struct {
	value lua.Value
	links []link
	// first is the last step of its name, if it has one, and names those of all its names by field or by variable.
	first step
	names []step
}

type step struct {
	from int
	name string
}

type link struct {
	name string
	to   int
	kind evidence
}

// evidence says how far a link can be trusted to lead to the same thing in another version, the best first.
type evidence uint8

const (
	byField evidence = iota
	byVariable
	byContents
	byPosition
)

// name gives each node the shortest path that uses the best evidence, and notes its other names.
func (x *Index) name() {
	named := []int{0}
	for worst := range byPosition + 1 {
		for i := 0; i < len(named); i++ {
			for _, l := range x.nodes[named[i]].links {
				if to := &x.nodes[l.to]; l.kind <= worst && to.first.name == "" {
					to.first, named = step{named[i], l.name}, append(named, l.to)
				}
			}
		}
	}
	for _, from := range named {
		for _, l := range x.nodes[from].links {
			if x.steps[step{from, l.name}] = l.to; l.kind <= byVariable {
				x.nodes[l.to].names = append(x.nodes[l.to].names, step{from, l.name})
			}
		}
	}
}

// Name returns the name of a constant, such as `"states.lua" ".IDLE"`, and whether it has one.
func (x *Index) Name(v lua.Value) (string, bool) {
	first := x.nodes[x.ids[v.Object()]].first
	return x.path(first), first.name != ""
}

func (x *Index) path(last step) string {
	var steps []string
	for ; last.name != ""; last = x.nodes[last.from].first {
		steps = append(steps, strconv.Quote(last.name))
	}
	slices.Reverse(steps)
	return strings.Join(steps, " ")
}

// Find follows a name, which may be from another version.
func (x *Index) Find(name string) (lua.Value, bool) {
	id, found := 0, false
	for name != "" {
		quoted, _ := strconv.QuotedPrefix(name)
		plain, err := strconv.Unquote(quoted)
		if id, found = x.steps[step{id, plain}]; err != nil || !found {
			return lua.Value{}, false
		}
		name = strings.TrimPrefix(name[len(quoted):], " ")
	}
	return x.nodes[id].value, found
}
