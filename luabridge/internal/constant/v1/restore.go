package v1

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/lua"
)

// contents is a scalar, or a table with its name and that of its metatable.
type contents struct {
	Scalar  any           `json:"v,omitempty"`
	Name    string        `json:"name,omitempty"`
	Class   string        `json:"class,omitempty"`
	Entries [][2]contents `json:"entries,omitempty"`
}

// Restore reads a constant's names, which have tabs between, and perhaps its contents on a second line. If it is gone
// but has contents, Restore makes one frozen table of them for all the saves that have it, and tells gone.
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
		v, ok := x.find(name)
		if !ok {
			continue
		}
		votes[v.Object()]++
		if !found || cmp.Or(votes[v.Object()]-votes[best.Object()], x.nodes[x.ids[best.Object()]].names-x.nodes[x.ids[v.Object()]].names) > 0 {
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
	if v, found := x.find(c.Name); found {
		return v, true
	}
	if v := x.restored[c.Name]; !v.IsNil() {
		return v, true
	}
	t := lua.NewTable()
	if c.Class != "" {
		class, _ := x.find(c.Class)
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
