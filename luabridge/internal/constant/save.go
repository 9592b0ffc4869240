package constant

import (
	"cmp"
	"encoding/json"
	"math"
	"strings"
	"unicode/utf8"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/luabridge/internal/proxy"
	"github.com/btlua/btlua/luabridge/internal/sandbox"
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
func (x *Index) Save(v lua.LValue) (string, bool) {
	if text, known := x.saved[v]; known {
		return text, true
	}
	text, named := x.Name(v)
	if !named {
		return "", false
	}
	n := x.nodes[x.ids[v]]
	for _, other := range n.names[:min(len(n.names), maxSavedNames)] {
		if other != n.first && other.from != x.ids[v] {
			text += "\t" + x.path(other)
		}
	}
	left := maxSavedEntries
	if c, ok := x.contentsOf(v, &left); ok {
		c.Name = ""
		encoded, _ := json.Marshal(c) // contentsOf admits only what JSON can hold
		text += "\n" + string(encoded)
	}
	x.saved[v] = text
	return text, true
}

func (x *Index) contentsOf(v lua.LValue, left *int) (c contents, ok bool) {
	switch v := v.(type) {
	case lua.LBool:
		return contents{Scalar: bool(v)}, true
	case lua.LNumber:
		return contents{Scalar: float64(v)}, math.Abs(float64(v)) <= math.MaxFloat64
	case lua.LString:
		return contents{Scalar: string(v)}, len(v) <= maxSavedString && utf8.ValidString(string(v))
	case *lua.LTable:
		c.Name, _ = x.Name(v)
		if meta := sandbox.Metatable(v); meta != nil {
			if c.Class, ok = x.Name(meta); !ok {
				return c, false
			}
		}
		for key, value := range proxy.Entries(v) {
			var entry [2]contents
			for i, part := range []lua.LValue{key, value} {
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
func (x *Index) Restore(text string, gone func(name string)) (lua.LValue, bool) {
	if v := x.restored[text]; v != nil {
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
func (x *Index) elect(names []string) (best lua.LValue, found bool) {
	votes := map[lua.LValue]int{}
	for _, name := range names {
		v, ok := x.Find(name)
		if !ok {
			continue
		}
		votes[v]++
		if !found || cmp.Or(votes[v]-votes[best], len(x.nodes[x.ids[best]].names)-len(x.nodes[x.ids[v]].names)) > 0 {
			best, found = v, true
		}
	}
	return best, found
}

func (x *Index) revive(c contents, gone func(name string)) (lua.LValue, bool) {
	switch scalar := c.Scalar.(type) {
	case bool:
		return lua.LBool(scalar), true
	case float64:
		return lua.LNumber(scalar), true
	case string:
		return lua.LString(scalar), true
	}
	if v, found := x.Find(c.Name); found {
		return v, true
	}
	if v := x.restored[c.Name]; v != nil {
		return v, true
	}
	t := proxy.NewTable(0, 0)
	if c.Class != "" {
		class, _ := x.Find(c.Class)
		meta, ok := class.(*lua.LTable)
		if !ok {
			return nil, false
		}
		sandbox.SetMetatable(t, meta)
	}
	for _, entry := range c.Entries {
		key, hasKey := x.revive(entry[0], gone)
		value, hasValue := x.revive(entry[1], gone)
		if !hasKey || !hasValue {
			return nil, false
		}
		sandbox.Put(t, key, value)
	}
	if sandbox.FreezeTable(t); c.Name != "" {
		x.restored[strings.Clone(c.Name)] = t
		gone(c.Name)
	}
	return t, true
}
