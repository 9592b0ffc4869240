package v1

import (
	"fmt"
	"hash/crc32"
	"strconv"

	"github.com/btlua/btlua/luabridge/internal/lua"
)

// Build indexes all that can be reached from the roots.
func Build(roots []Root) *Index {
	b := builder{
		Index: &Index{
			nodes: []node{{}}, ids: map[any]int{}, steps: map[step]int{},
			restored: map[string]lua.Value{},
		},
		variables: map[string][]int{}, noted: map[step]bool{}, digests: map[int]string{},
	}
	for _, root := range roots {
		if id := b.reach(root.Value); root.Name != "" && !root.Variable {
			b.files = append(b.files, root.Name)
			b.link(0, root.Name, id, byField)
		}
	}
	for id := 1; id < len(b.nodes); id++ {
		switch v := b.nodes[id].value.Object().(type) {
		case *lua.Table:
			b.table(id, v)
		case *lua.Function:
			// By file and variable, so that it does not matter which function holds it.
			for i, captured := range v.Captured {
				b.variable(v.Source.Chunk.Name+":"+v.Source.Captures[i].Name, lua.Unbox(captured))
			}
		}
	}
	for _, root := range roots {
		if root.Variable {
			b.variable(root.Name, root.Value)
		}
	}
	b.linkVariables()
	b.name()
	return b.Index
}

type builder struct {
	*Index
	// variables holds the values that each name in order has, and noted each pair of the two.
	variables map[string][]int
	order     []string
	noted     map[step]bool
	digests   map[int]string
}

// reach returns the node of a table or a Lua function, and 0 for any other value.
func (b *builder) reach(v lua.Value) int {
	fn, isFunction := v.Object().(*lua.Function)
	if isFunction && fn.Source == nil || !isFunction && lua.TableOf(v) == nil {
		return 0
	}
	if b.ids[v.Object()] == 0 {
		b.ids[v.Object()], b.nodes = len(b.nodes), append(b.nodes, node{value: v})
	}
	return b.ids[v.Object()]
}

func (b *builder) link(from int, name string, to int, kind evidence) {
	if to != 0 {
		b.nodes[from].links = append(b.nodes[from].links, link{name, to, kind})
	}
}

func (b *builder) table(id int, t *lua.Table) {
	var items []int
	keyed := 0
	for key, value := range t.All() {
		asKey, to := b.reach(key), b.reach(value)
		if asKey == 0 && to == 0 {
			continue
		}
		switch lua.Type(key) {
		case "string":
			b.link(id, "."+spell(key), to, byField)
		case "number":
			b.link(id, "["+spell(key)+"]", to, byPosition)
			items = append(items, to)
		default:
			keyed++
			b.link(id, "<key "+strconv.Itoa(keyed)+">", asKey, byPosition)
			b.link(id, "<value "+strconv.Itoa(keyed)+">", to, byPosition)
			if asKey != 0 {
				items = append(items, asKey)
			}
			if to != 0 {
				items = append(items, to)
			}
		}
	}
	b.linkUnique(id, items, byField, func(item int) string { return label(b.nodes[item].value) })
	b.linkUnique(id, items, byContents, b.digest)
	if meta := t.Meta(); meta != nil {
		b.link(id, "<metatable>", b.reach(meta.Value()), byField)
	}
}

// linkUnique links the items of a list that describe tells apart from all the others.
func (b *builder) linkUnique(from int, items []int, kind evidence, describe func(int) string) {
	names, count := make([]string, len(items)), map[string]int{}
	for i, item := range items {
		names[i] = describe(item)
		count[names[i]]++
	}
	for i, name := range names {
		if name != "" && count[name] == 1 {
			b.link(from, "["+name+"]", items[i], kind)
		}
	}
}

// label returns what a record calls itself, or "".
func label(v lua.Value) string {
	if t, ok := v.Object().(*lua.Table); ok {
		for _, field := range []string{"id", "name"} {
			if own := t.Named(field); lua.Type(own) == "string" || lua.Type(own) == "number" {
				return field + "=" + spell(own)
			}
		}
	}
	return ""
}

// digestedBytes is how much of each string counts towards a digest.
const digestedBytes = 64

// digest sums up a table's own keys and scalars. Saves hold it, so it must not change.
func (b *builder) digest(id int) string {
	if b.digests[id] == "" {
		var text []byte
		if t, ok := b.nodes[id].value.Object().(*lua.Table); ok {
			for key, value := range t.All() {
				text = appendScalar(appendScalar(text, key), value)
			}
		}
		b.digests[id] = "#" + strconv.FormatUint(uint64(crc32.ChecksumIEEE(text)), 16)
	}
	return b.digests[id]
}

func appendScalar(text []byte, v lua.Value) []byte {
	switch v := v.Interface().(type) {
	case string:
		text = append(text, v[:min(len(v), digestedBytes)]...)
	case float64:
		text = strconv.AppendFloat(text, v, 'b', -1, 64)
	case bool:
		text = strconv.AppendBool(text, v)
	}
	return append(text, ';')
}

// spell writes a string or a number as names have it.
func spell(v lua.Value) string {
	if f, ok := v.Number(); ok && f == float64(int64(f)) {
		return strconv.FormatInt(int64(f), 10)
	}
	return fmt.Sprint(v.Interface())
}

func (b *builder) variable(name string, v lua.Value) {
	id := b.reach(v)
	if id == 0 || b.noted[step{id, name}] {
		return
	}
	if b.variables[name] == nil {
		b.order = append(b.order, name)
	}
	b.noted[step{id, name}], b.variables[name] = true, append(b.variables[name], id)
}

// linkVariables tells the values of one name, such as a factory's parameter, apart by their contents. Those that are
// alike go by their order, but only for as long as there are as many.
func (b *builder) linkVariables() {
	for _, name := range b.order {
		values := b.variables[name]
		if len(values) == 1 {
			b.link(0, name, values[0], byVariable)
			continue
		}
		alike, met := map[string]int{}, map[string]int{}
		for _, id := range values {
			alike[b.digest(id)]++
		}
		for _, id := range values {
			digest := b.digest(id)
			met[digest]++
			b.link(0, fmt.Sprintf("%s%s %d/%d", name, digest, met[digest], alike[digest]), id, byContents)
		}
	}
}
