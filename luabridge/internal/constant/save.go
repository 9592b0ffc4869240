package constant

import (
	"cmp"
	"iter"
	"slices"
	"strconv"
	"strings"

	v1 "github.com/btlua/btlua/luabridge/internal/constant/v1"
	"github.com/btlua/btlua/luabridge/internal/lua"
)

// excerpt is the part of an index that one constant needs to be found again.
type excerpt struct {
	entries entries
	// subject is that constant's entry. Each entry comes after the holder and the key of its first name.
	subject int
	// contents holds those of the tables that are saved with them: the metatable, and then each key and its value.
	contents map[int][]part
}

// part is a scalar, or an entry of the excerpt.
type part struct {
	scalar lua.Value
	id     int
}

// A table that is data is saved with its contents, up to about this many bytes. Removing it then does to a save what it
// does to a live agent: the agent keeps what it had.
const (
	maxContents = 8 << 10
	scalarBytes = 8
	entryBytes  = 32
)

// Save returns how a save refers to a constant. Its size does not depend on how many others there are.
// It and [Index.Restore] are for the goroutine that ticks.
func (x *Index) Save(v lua.Value) (string, bool) {
	id := x.idOf(v)
	if len(x.entries[id].names) == 0 {
		return "", false
	}
	if x.saved[v.Object()] == "" {
		x.saved[v.Object()] = x.excerpt(id).encode()
	}
	return x.saved[v.Object()], true
}

type excerpter struct {
	*Index
	out excerpt
	// ids holds the entry in the excerpt for each of the index that it has, and whole those that have all their names.
	ids   map[int]int
	whole map[int]bool
}

func (x *Index) excerpt(id int) *excerpt {
	e := excerpter{x, excerpt{entries: entries{{}}, contents: map[int][]part{}}, map[int]int{}, map[int]bool{}}
	e.addWhole(id)
	e.out.subject = e.use(id)
	left := maxContents
	for queue := []int{id}; len(queue) > 0; queue = queue[1:] {
		if e.out.contents[e.add(queue[0])] != nil {
			continue
		}
		for _, table := range x.ownData(queue[0], &left) {
			queue = append(queue, e.addContents(table)...)
		}
	}
	return &e.out
}

// add adds an entry with its first name, and returns its place.
func (e *excerpter) add(id int) int {
	if id != 0 && e.ids[id] == 0 {
		copied := e.entries[id]
		copied.names, copied.head = []name{e.addName(copied.names[0])}, nil
		e.ids[id], e.out.entries = len(e.out.entries), append(e.out.entries, copied)
	}
	return e.ids[id]
}

// use is add for an entry that is to be found itself, and not only to lead to the links of its chain.
func (e *excerpter) use(id int) int {
	at := e.add(id)
	e.out.entries[at].head = e.entries[id].head
	return at
}

func (e *excerpter) addName(n name) name {
	if n.inChain() {
		n.holder = e.add(n.holder)
	} else {
		n.holder, n.key = e.use(n.holder), e.use(n.key)
	}
	return n
}

// addWhole adds an entry with all the names that the matcher may ask for.
func (e *excerpter) addWhole(id int) {
	if at := e.add(id); id != 0 && !e.whole[id] {
		e.whole[id] = true
		names := e.entries[id].names
		e.addWhole(names[0].holder)
		e.addWhole(names[0].key)
		for _, n := range names[1:] {
			n = e.addName(n)
			e.out.entries[at].names = append(e.out.entries[at].names, n)
		}
	}
}

// owns reports whether an entry is known only as a part of a holder, and so goes with it.
func (all entries) owns(holder, id int) bool {
	first := all[id].names[0]
	return first.holder == holder && !first.inChain() && first.label != deepLabel
}

// ownData returns a table and all that it owns, if that is data and fits in what is left, which it then lessens.
func (x *Index) ownData(id int, left *int) []int {
	tables, size := []int{id}, 0
	for i := 0; i < len(tables); i++ {
		t := lua.TableOf(x.values[tables[i]])
		if t == nil {
			return nil
		}
		for v := range partsOf(t) {
			text, _ := v.Text()
			_, _, isID := lua.ID(v)
			switch to := x.idOf(v); {
			case v.Object() == nil && !isID:
				size += scalarBytes + len(text)
			case len(x.entries[to].names) == 0:
				return nil
			default:
				if size += entryBytes; x.entries.owns(tables[i], to) && !slices.Contains(tables, to) {
					tables = append(tables, to)
				}
			}
			if size > *left {
				return nil
			}
		}
	}
	*left -= size
	return tables
}

// partsOf yields a table's metatable, and then each key and its value.
func partsOf(t *lua.Table) iter.Seq[lua.Value] {
	return func(yield func(lua.Value) bool) {
		if !yield(t.Meta().Value()) {
			return
		}
		for key, value := range t.All() {
			if !yield(key) || !yield(value) {
				return
			}
		}
	}
}

// addContents returns the other constants among them whose contents are wanted too: those that are not among many,
// since each of many may lead to the next.
func (e *excerpter) addContents(id int) (others []int) {
	var parts []part
	for v := range partsOf(lua.TableOf(e.values[id])) {
		to := e.idOf(v)
		if to == 0 {
			parts = append(parts, part{scalar: v})
			continue
		}
		known := e.ids[to] != 0
		parts = append(parts, part{id: e.use(to)})
		switch first := &e.out.entries[e.ids[to]].names[0]; {
		case e.entries.owns(id, to):
			if !known && first.place != nil { // it is never looked for, as it is needed only if its holder is gone
				first.place = first.place.narrow(0)
				first.place.features = features{}
			}
		case !e.entries[to].crowded:
			others = append(others, to)
		case !known && first.place != nil:
			first.place = first.place.narrow(1)
		}
	}
	e.out.contents[e.add(id)] = parts
	return others
}

// isVersion1 reports whether a text is from version 1 of the save format.
func isVersion1(text string) bool { return strings.HasPrefix(text, `"`) }

// Describe is [Index.Name] for what a save holds.
func Describe(text string) string {
	if isVersion1(text) {
		return strings.Join(v1.Steps(text), "")
	}
	if e, ok := decode(text); ok {
		return e.entries.describe(e.subject)
	}
	return strings.ToValidUTF8(text, "?")
}

// Restore finds what [Index.Save] referred to, perhaps in another version. If that is not found but its contents were
// saved, it makes one frozen table of them for all the saves that have it, and tells gone its name.
func (x *Index) Restore(text string, gone func(name string)) (lua.Value, bool) {
	if isVersion1(text) {
		if x.version1 == nil {
			x.version1 = v1.Build(x.roots)
		}
		return x.version1.Restore(text, func(name string) { gone(Describe(name)) })
	}
	if v := x.restored[text]; !v.IsNil() {
		return v, true
	}
	e, ok := decode(text)
	if !ok {
		return lua.Value{}, false
	}
	r := reviver{matcher: newMatcher(e.entries, x), excerpt: e, made: map[int]*lua.Table{}}
	v, ok := r.value(part{id: e.subject})
	if !ok {
		return lua.Value{}, false
	}
	for id, t := range r.made {
		t.Freeze()
		x.revived[r.identity(id)] = t
	}
	if r.find(e.subject).id == 0 {
		gone(e.entries.describe(e.subject))
	}
	for _, id := range r.dropped {
		gone(e.entries.describe(id))
	}
	x.restored[strings.Clone(text)] = v
	return v, true
}

// reviver makes tables of saved contents.
type reviver struct {
	*matcher
	*excerpt
	made map[int]*lua.Table
	// dropped lists the crowded tables that those tables referred to, and that are gone too.
	dropped []int
}

// identity tells an old constant from all others, whichever excerpt it is in.
func (r *reviver) identity(id int) string {
	return r.old.describe(id) + "#" + strconv.Itoa(int(r.old[id].print>>1))
}

func (r *reviver) value(p part) (lua.Value, bool) {
	if p.id == 0 {
		return p.scalar, true
	}
	if a := r.find(p.id); a.id != 0 {
		return r.values[a.id], r.old[p.id].kind != isFile
	}
	if t := cmp.Or(r.made[p.id], r.revived[r.identity(p.id)]); t != nil {
		return t.Value(), true
	}
	parts, t := r.contents[p.id], lua.NewTable()
	if len(parts) == 0 {
		return lua.Value{}, false
	}
	r.made[p.id] = t
	values := make([]lua.Value, len(parts))
	for i, inner := range parts {
		var ok bool
		if values[i], ok = r.value(inner); ok {
			continue
		}
		if e := r.old[inner.id]; i == 0 || e.kind != isTable || !e.crowded || r.contents[inner.id] != nil {
			return lua.Value{}, false
		}
		r.dropped = append(r.dropped, inner.id)
	}
	t.SetMeta(lua.TableOf(values[0]))
	for entry := range slices.Chunk(values[1:], 2) {
		if key := entry[0]; !key.IsNil() && key.Equal(key) {
			t.Put(key, entry[1])
		}
	}
	return t.Value(), true
}
