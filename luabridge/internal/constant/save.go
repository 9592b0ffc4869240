package constant

import (
	"cmp"
	"encoding/json"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/lua"
)

// A constant that is data, with no more than this many entries in all and no longer strings, is saved with its
// contents. Renaming or removing it then does to a save what it does to a live agent: the agent keeps what it had.
const (
	maxSavedEntries = 32
	maxSavedString  = 128
)

// contents is a scalar, or a table with its name and that of its metatable.
type contents struct {
	Scalar  any           `json:"v,omitempty"`
	Name    string        `json:"name,omitempty"`
	Class   string        `json:"class,omitempty"`
	Entries [][2]contents `json:"entries,omitempty"`
}

// maxSavedNames is how many of a constant's other names a save looks at.
const maxSavedNames = 4

// Save returns how a save refers to a constant: its names, with tabs between, and perhaps its contents on a second line.
// It and [Index.Restore] are for the goroutine that ticks.
func (x *Index) Save(v lua.Value) (string, bool) {
	if text, known := x.saved[v.Object()]; known {
		return text, true
	}
	text, named := x.Name(v)
	if !named {
		return "", false
	}
	n := x.nodes[x.ids[v.Object()]]
	for _, other := range n.names[:min(len(n.names), maxSavedNames)] {
		if other != n.first && other.from != x.ids[v.Object()] {
			text += "\t" + x.path(other)
		}
	}
	left := maxSavedEntries
	if c, ok := x.contentsOf(v, &left); ok {
		c.Name = ""
		encoded, _ := json.Marshal(c) // contentsOf admits only what JSON can hold
		text += "\n" + string(encoded)
	}
	x.saved[v.Object()] = text
	return text, true
}

func (x *Index) contentsOf(v lua.Value, left *int) (c contents, ok bool) {
	switch v := v.Interface().(type) {
	case bool:
		return contents{Scalar: v}, true
	case float64:
		return contents{Scalar: v}, math.Abs(v) <= math.MaxFloat64
	case string:
		return contents{Scalar: v}, len(v) <= maxSavedString && utf8.ValidString(v)
	case *lua.Table:
		c.Name, _ = x.Name(v.Value())
		if meta := v.Meta(); meta != nil {
			if c.Class, ok = x.Name(meta.Value()); !ok {
				return c, false
			}
		}
		for key, value := range v.All() {
			var entry [2]contents
			for i, part := range []lua.Value{key, value} {
				if *left -= 1 - i; *left < 0 {
					return c, false
				}
				if entry[i], ok = x.contentsOf(part, left); !ok {
					return c, false
				}
			}
			c.Entries = append(c.Entries, entry)
		}
		return c, true
	}
	return c, false
}

// Restore finds what [Index.Save] referred to, perhaps in another version. If that is gone but its contents were
// saved, it makes one frozen table of them for all the saves that have it, and tells gone.
func (x *Index) Restore(text string, gone func(name string)) (lua.Value, bool) {
	if v := x.restored[text]; !v.IsNil() {
		return v, true
	}
	line, encoded, _ := strings.Cut(text, "\n")
	names := strings.Split(line, "\t")
	v, found := x.elect(names)
	if c := (contents{Name: names[0]}); !found && json.Unmarshal([]byte(encoded), &c) == nil && c.Scalar == nil {
		v, found = x.revive(c, gone)
	}
	if found {
		x.restored[strings.Clone(text)] = v
	}
	return v, found
}

// elect returns the constant that most of the names lead to, or of several, the one with the fewest names besides.
func (x *Index) elect(names []string) (best lua.Value, found bool) {
	votes := map[any]int{}
	for _, name := range names {
		v, ok := x.Find(name)
		if !ok {
			continue
		}
		votes[v.Object()]++
		if !found || cmp.Or(votes[v.Object()]-votes[best.Object()], len(x.nodes[x.ids[best.Object()]].names)-len(x.nodes[x.ids[v.Object()]].names)) > 0 {
			best, found = v, true
		}
	}
	return best, found
}

func (x *Index) revive(c contents, gone func(name string)) (lua.Value, bool) {
	switch c.Scalar.(type) {
	case bool, float64, string:
		return bt.ValueOf(c.Scalar), true
	}
	if v, found := x.Find(c.Name); found {
		return v, true
	}
	if v := x.restored[c.Name]; !v.IsNil() {
		return v, true
	}
	t := lua.NewTable()
	if c.Class != "" {
		class, _ := x.Find(c.Class)
		meta, ok := class.Object().(*lua.Table)
		if !ok {
			return lua.Value{}, false
		}
		t.SetMeta(meta)
	}
	for _, entry := range c.Entries {
		key, hasKey := x.revive(entry[0], gone)
		value, hasValue := x.revive(entry[1], gone)
		if !hasKey || !hasValue {
			return lua.Value{}, false
		}
		t.Put(key, value)
	}
	if t.Freeze(); c.Name != "" {
		x.restored[strings.Clone(c.Name)] = t.Value()
		gone(c.Name)
	}
	return t.Value(), true
}
