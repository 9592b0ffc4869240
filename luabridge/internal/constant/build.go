package constant

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/btlua/btlua/luabridge/internal/lua"
	"github.com/btlua/btlua/luabridge/internal/lua/syntax"
)

// Build indexes all that can be reached from the roots. Sources holds the text of each Lua file.
func Build(roots []Root, sources map[string][]byte, notes *Notes) *Index {
	b := builder{
		Index: &Index{
			entries: entries{{}}, values: []lua.Value{{}}, ids: map[any]int{}, steps: map[step]int{}, lists: map[step]*list{}, files: marks{},
			saved: map[any]string{}, restored: map[string]lua.Value{}, revived: map[string]*lua.Table{},
		},
		notes: notes, links: [][]link{nil}, chains: map[step]bool{},
		members: map[member]int{}, uses: map[member]*Root{}, bodies: map[*syntax.Func]uint32{},
	}
	for _, file := range slices.Sorted(maps.Keys(sources)) {
		b.link(step{label: file}, b.add(isFile, lua.Value{}), returned)
	}
	b.linkRoots(roots)
	for id := 1; id < len(b.entries); id++ {
		switch v := b.values[id].Object().(type) {
		case *lua.Table:
			b.linkTable(id, v)
		case *lua.Function:
			b.linkFunction(id, v)
		}
	}
	for _, v := range notes.declared {
		if known, file := notes.variables[v], b.file(v.Owner.Chunk.Name); !known.reused && file != 0 {
			b.link(step{holder: file, label: variableLabel + v.Name}, b.ids[known.value], known.rank)
		}
	}
	b.findIndexes()
	b.findChains()
	b.name()
	b.sumUp()
	b.place()
	b.characterize(sources)
	return b.Index
}

type builder struct {
	*Index
	notes *Notes
	// links holds the steps from each entry, and order the entries as they were named, each after its holder.
	links [][]link
	order []int
	depth []int
	// members holds the position of each member of each list, and uses the first description that holds one.
	members map[member]int
	uses    map[member]*Root
	// chains holds the steps that are links of chains.
	chains map[step]bool
	// own sums up each entry's scalars, and bodies each function's source.
	own    []uint32
	bodies map[*syntax.Func]uint32
}

type link struct {
	step
	to   int
	rank rank
	// toList says that the step leads to a list, and chain that it is a link of a chain.
	toList, chain bool
}

type member struct {
	list *list
	id   int
}

func (b *builder) add(k kind, v lua.Value) int {
	b.entries, b.values, b.links = append(b.entries, entry{kind: k}), append(b.values, v), append(b.links, nil)
	return len(b.entries) - 1
}

// reach returns the entry of a table or a Lua function, and 0 for any other value.
func (b *builder) reach(v lua.Value) int {
	x := object(v)
	if x == nil {
		return 0
	}
	id := b.ids[x]
	if id == 0 {
		k := isTable
		if lua.FunctionOf(v) != nil {
			k = isFunction
		}
		id = b.add(k, v)
		b.ids[x] = id
	}
	return id
}

func (b *builder) file(path string) int { return b.steps[step{label: path}] }

func (b *builder) link(s step, to int, r rank) {
	if to != 0 {
		b.steps[s], b.links[s.holder] = to, append(b.links[s.holder], link{step: s, to: to, rank: r})
	}
}

// join puts an entry at the end of a list, and reports whether it was not there yet.
func (b *builder) join(s step, id int) bool {
	l := b.lists[s]
	if l == nil {
		l = &list{}
		b.lists[s] = l
	}
	if _, joined := b.members[member{l, id}]; joined {
		return false
	}
	b.members[member{l, id}], l.members = len(l.members), append(l.members, id)
	return true
}

func (b *builder) enlist(s step, to int, r rank) {
	if to != 0 && b.join(s, to) {
		b.links[s.holder] = append(b.links[s.holder], link{step: s, to: to, rank: r, toList: true})
	}
}

func (b *builder) linkRoots(roots []Root) {
	leaves := map[string]int{}
	for _, root := range roots {
		if known, id := leaves[root.Part], b.reach(root.Value); root.Leaf && known == 0 {
			leaves[root.Part] = id
		} else if root.Leaf && known != id {
			leaves[root.Part] = -1
		}
	}
	for i, root := range roots {
		b.roots = append(b.roots, root.Root)
		switch id := b.reach(root.Value); {
		case id == 0 || root.Name == "":
		case root.Variable:
			s := step{holder: b.file(root.File), label: partLabel + root.Part}
			if b.enlist(s, id, held); b.uses[member{b.lists[s], id}] == nil {
				b.uses[member{b.lists[s], id}] = &roots[i]
			}
		case b.file(root.Name) != 0:
			b.link(step{holder: b.file(root.Name), label: moduleLabel}, id, returned)
		default:
			b.link(step{label: root.Name}, id, returned)
		}
	}
	for _, part := range slices.Sorted(maps.Keys(leaves)) {
		if leaves[part] > 0 {
			b.link(step{label: leafLabel + part}, leaves[part], held)
		}
	}
}

func (b *builder) linkTable(id int, t *lua.Table) {
	for key, value := range t.All() {
		asKey, to := b.reach(key), b.reach(value)
		if b.enlist(step{holder: id, label: keysLabel}, asKey, enclosed); to == 0 {
			continue
		}
		how := b.notes.of(t, key, value)
		switch i, whole := lua.Integer(key); {
		case asKey != 0:
			b.link(step{id, valueLabel, asKey}, to, how.rank)
		case key.Object() != nil:
			b.enlist(step{holder: id, label: valuesLabel}, to, max(how.rank, listed))
		case !whole || i < 1 || i > t.Len():
			b.link(step{holder: id, label: spell(key)}, to, how.rank)
		case how.keyed: // both ways, as the other version may have it written the other way
			b.link(step{holder: id, label: spell(key)}, to, how.rank)
			b.join(step{holder: id, label: itemsLabel}, to)
		default:
			b.steps[step{holder: id, label: spell(key)}] = to
			b.enlist(step{holder: id, label: itemsLabel}, to, max(how.rank, listed))
		}
	}
	b.link(step{holder: id, label: metaLabel}, b.reach(t.Meta().Value()), enclosed)
}

// spell returns the label of a key that is a scalar.
func spell(key lua.Value) string {
	if text, ok := key.Text(); ok && len(text) > summedBytes {
		return fmt.Sprintf("%s%s#%x", fieldLabel, text[:summedBytes], sumText(text))
	} else if ok {
		return fieldLabel + text
	}
	if i, ok := lua.Integer(key); ok {
		return "[" + strconv.Itoa(i) + "]"
	}
	return fmt.Sprint("[", key.Interface(), "]")
}

func (b *builder) linkFunction(id int, fn *lua.Function) {
	for i, v := range fn.Source.Captures {
		to := b.reach(lua.Unbox(fn.Captured[i]))
		if known := b.notes.variables[v]; known != nil && !known.reused {
			b.link(step{holder: id, label: capturedLabel + v.Name}, to, alias)
			continue
		}
		b.link(step{holder: id, label: capturedLabel + v.Name}, to, enclosed)
		// These are for when an edit renames it, or changes which functions use it.
		b.enlist(step{holder: id, label: closedLabel}, to, alias)
		if file := b.file(fn.Source.Chunk.Name); file != 0 {
			b.enlist(step{holder: file, label: localsLabel + v.Name}, to, alias)
		}
	}
}

// findIndexes leaves the rank indexed only to the keys of a table that has one for each item of a list. Other computed
// keys, such as those of a table of loot, say nothing of what an item is.
func (b *builder) findIndexes() {
	homes := make([]*list, len(b.entries))
	for _, links := range b.links {
		for _, l := range links {
			if l.rank == listed && homes[l.to] == nil {
				homes[l.to] = b.lists[l.step]
			}
		}
	}
	for _, links := range b.links {
		keys, items := map[*list]int{}, map[int]bool{}
		for _, l := range links {
			if l.rank == indexed && !items[l.to] {
				items[l.to] = true
				keys[homes[l.to]]++
			}
		}
		for i, l := range links {
			if home := homes[l.to]; l.rank == indexed && (home == nil || keys[home] != len(home.members)) {
				links[i].rank = alias
			}
		}
	}
}

// findChains marks the fields that lead to a table in which the same field leads on, and the last field of such a run.
func (b *builder) findChains() {
	for _, links := range b.links {
		for i := range links {
			l := &links[i]
			if b.entries[l.holder].kind != isTable || !strings.HasPrefix(l.label, fieldLabel) || strings.HasPrefix(l.label, ".__") || l.to == l.holder {
				continue
			}
			onward := step{holder: l.to, label: l.label}
			if next := b.steps[onward]; next != 0 && next != l.to && b.entries[next].kind == isTable {
				l.chain, b.chains[onward] = true, true
			}
		}
	}
	for _, links := range b.links {
		for i := range links {
			if l := &links[i]; l.chain || b.chains[l.step] {
				l.chain, l.rank, b.chains[l.step] = true, chained, true
			}
		}
	}
}
