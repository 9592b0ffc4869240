// Package v1 finds constants by the names that version 1 of the save format has for them: paths of quoted steps, such
// as `"states.lua" ".IDLE"`. The rules for those names are that release's, and must not change.
package v1

import (
	"path"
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

// Index is the graph of the running scripts' constants.
type Index struct {
	// nodes[0] stands for the top, whose links are the roots and the files' local variables.
	nodes []node
	ids   map[any]int
	steps map[step]int
	files []string

	restored map[string]lua.Value
}

type node struct {
	value lua.Value
	links []link
	// names counts those by field or by variable.
	names int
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

// name notes the links of all that can be reached from the top.
func (x *Index) name() {
	named, met := []int{0}, make([]bool, len(x.nodes))
	for i := 0; i < len(named); i++ {
		for _, l := range x.nodes[named[i]].links {
			if x.steps[step{named[i], l.name}] = l.to; l.kind <= byVariable {
				x.nodes[l.to].names++
			}
			if !met[l.to] {
				met[l.to], named = true, append(named, l.to)
			}
		}
	}
}

// Steps splits the first name in a saved text.
func Steps(name string) (steps []string) {
	for {
		quoted, _ := strconv.QuotedPrefix(name)
		plain, err := strconv.Unquote(quoted)
		if err != nil {
			return steps
		}
		steps, name = append(steps, plain), strings.TrimPrefix(name[len(quoted):], " ")
	}
}

func (x *Index) find(name string) (lua.Value, bool) {
	id, found := 0, false
	for i, plain := range Steps(name) {
		if i == 0 {
			plain = x.moved(plain)
		}
		if id, found = x.steps[step{id, plain}]; !found {
			break
		}
	}
	return x.nodes[id].value, found
}

// moved rewrites a first step whose file is gone, if just one file of that name is in another folder.
func (x *Index) moved(first string) string {
	file, _, _ := strings.Cut(first, ":")
	if _, there := x.steps[step{0, first}]; there || slices.Contains(x.files, file) {
		return first
	}
	namesakes := slices.DeleteFunc(slices.Clone(x.files), func(other string) bool { return path.Base(other) != path.Base(file) })
	if len(namesakes) != 1 {
		return first
	}
	return namesakes[0] + first[len(file):]
}
