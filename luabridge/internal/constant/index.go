// Package constant gives the frozen tables and functions of one version of the scripts names, by which they are found
// again in another version. A save refers to them by name. A reload keeps their identities: the new version is made to
// refer to the old tables, and at the swap those take on the new contents. So a stored object has its class's new
// methods and a stored constant is still the module's, at a cost that does not depend on the number of agents.
package constant

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/luabridge/internal/proxy"
	"github.com/btlua/btlua/luabridge/internal/sandbox"
)

// Root is a value that the scripts hold. One with no name is searched for variables, but cannot be found again.
type Root struct {
	Name  string
	Value lua.LValue
}

// Index is the graph of one version's constants. Once built it reads no table, so any goroutine may use it.
type Index struct {
	// nodes[0] stands for the top, whose steps are the roots and the files' local variables.
	nodes []node
	ids   map[lua.LValue]int
	edges []edge
	steps map[step]int
}

type node struct {
	value lua.LValue
	// first is the step by which it was first named, if it has a name.
	first step
}

type step struct {
	from int
	name string
}

type edge struct {
	step
	to int
}

// Build indexes all that can be reached from the roots. Paths through tables are preferred to those through variables.
func Build(roots []Root) *Index {
	x := &Index{nodes: []node{{}}, ids: map[lua.LValue]int{}, steps: map[step]int{}}
	b := builder{Index: x, variables: map[string]int{}}
	for _, named := range []bool{true, false} {
		for _, root := range roots {
			if (root.Name != "") == named {
				b.reach(step{0, root.Name}, root.Value)
			}
		}
		b.drain()
	}
	return x
}

type builder struct {
	*Index
	tables, functions []int
	// variables counts each file's variables of each name.
	variables map[string]int
}

func (b *builder) reach(by step, v lua.LValue) {
	fn, isFunction := v.(*lua.LFunction)
	if isFunction && fn.IsG || !isFunction && v.Type() != lua.LTTable {
		return
	}
	id, known := b.ids[v]
	if !known {
		id = len(b.nodes)
		b.ids[v], b.nodes = id, append(b.nodes, node{value: v})
	}
	named := by.name != "" && (by.from == 0 || b.nodes[by.from].first.name != "")
	newlyNamed := named && b.nodes[id].first.name == ""
	if _, taken := b.steps[by]; named && !taken {
		b.steps[by], b.edges = id, append(b.edges, edge{by, id})
	}
	if newlyNamed {
		b.nodes[id].first = by
	}
	if (!known || newlyNamed) && isFunction {
		b.functions = append(b.functions, id)
	} else if !known || newlyNamed {
		b.tables = append(b.tables, id)
	}
}

func (b *builder) drain() {
	for len(b.tables)+len(b.functions) > 0 {
		queue := &b.tables
		if len(b.tables) == 0 {
			queue = &b.functions
		}
		id := (*queue)[0]
		*queue = (*queue)[1:]
		switch v := b.nodes[id].value.(type) {
		case *lua.LTable:
			b.table(id, v)
		case *lua.LFunction:
			b.function(v)
		}
	}
}

func (b *builder) table(id int, t *lua.LTable) {
	for key, value := range proxy.Entries(t) {
		name := ""
		switch k := key.(type) {
		case lua.LString:
			name = "." + string(k)
		case lua.LNumber, lua.LBool:
			name = "[" + k.String() + "]"
		}
		b.reach(step{}, key)
		b.reach(step{id, name}, value)
	}
	if meta := sandbox.Metatable(t); meta != nil {
		b.reach(step{id, "<metatable>"}, meta)
	}
}

// function names what fn captures by file and variable, so that it does not matter which function holds it.
func (b *builder) function(fn *lua.LFunction) {
	for i, u := range fn.Upvalues {
		v := u.Value()
		if v.Type() != lua.LTTable && v.Type() != lua.LTFunction {
			continue
		}
		name := fn.Proto.SourceName + ":" + fn.Proto.DbgUpvalues[i]
		if b.variables[name] > 0 && b.nodes[b.ids[v]].first.name != "" {
			continue
		}
		if b.variables[name]++; b.variables[name] > 1 {
			name = fmt.Sprint(name, "#", b.variables[name])
		}
		b.reach(step{0, name}, v)
	}
}

// Name returns the name of a constant, such as `"states.lua" ".IDLE"`, and whether it has one.
func (x *Index) Name(v lua.LValue) (string, bool) {
	id := x.ids[v]
	if x.nodes[id].first.name == "" {
		return "", false
	}
	var steps []string
	for ; id != 0; id = x.nodes[id].first.from {
		steps = append(steps, strconv.Quote(x.nodes[id].first.name))
	}
	slices.Reverse(steps)
	return strings.Join(steps, " "), true
}

// Find follows a name, which may be from another version.
func (x *Index) Find(name string) (lua.LValue, bool) {
	id, found := 0, false
	for name != "" {
		quoted, _ := strconv.QuotedPrefix(name)
		plain, err := strconv.Unquote(quoted)
		if id, found = x.steps[step{id, plain}]; err != nil || !found {
			return nil, false
		}
		name = strings.TrimPrefix(name[len(quoted):], " ")
	}
	return x.nodes[id].value, found
}
