package luacats

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/internal/suggest"
)

// Missing says that a class surely lacks a member.
type Missing struct {
	Message, Hint string
	// Scripted says that the class is a Lua table, so that the member reads as nil and raises no error.
	Scripted bool
}

func required(luaType string) string {
	return strings.TrimSuffix(strings.TrimSuffix(luaType, "?"), "|nil")
}

// lineage lists a class and its ancestors. One that is not declared is listed as open.
func (d *Declarations) lineage(luaType string) (classes []*class) {
	names := []string{required(luaType)}
	for i := 0; i < len(names); i++ {
		c := d.classes[names[i]]
		if c == nil {
			c = &class{open: names[i] != "userdata"}
		}
		classes = append(classes, c)
		for _, parent := range c.parents {
			if !slices.Contains(names, parent) {
				names = append(names, parent)
			}
		}
	}
	return classes
}

// Member looks a name up in a type. Where nothing is known of it, both results are zero.
func (d *Declarations) Member(luaType, name string) (Member, *Missing) {
	if d.classes[required(luaType)] == nil {
		return Member{}, nil
	}
	var found []Member
	classes, open, scripted := d.lineage(luaType), false, false
	for _, c := range classes {
		if m, ok := c.members[name]; ok {
			found = append(found, m)
		}
		open, scripted = open || c.open, scripted || c.scripted
	}
	if found = slices.Compact(found); len(found) == 1 {
		return found[0], nil
	}
	if open || len(found) > 1 {
		return Member{}, nil
	}
	var names []string
	for _, c := range classes {
		names = slices.AppendSeq(names, maps.Keys(c.members))
	}
	if len(names) == 0 { // a class that only has a name
		return Member{}, nil
	}
	owner, hint := required(luaType), "scripts see only tagged fields and exposed methods; if it is new, write the definitions again"
	if parents := classes[0].parents; owner == Actor && len(parents) > 0 {
		owner = "the actor (" + strings.Join(parents, " or ") + ")"
	}
	if scripted {
		hint = "declare it in the class, with ---@field"
	}
	return Member{}, &Missing{fmt.Sprintf("%s has no field or method %v", owner, bt.String(name)), suggest.Hint(name, names, hint), scripted}
}

// Item returns the type of the items of a list or the values of a map, or "".
func Item(luaType string) string {
	luaType = required(luaType)
	if inner, ok := strings.CutPrefix(luaType, "table<"); ok && strings.HasSuffix(inner, ">") {
		_, item, _ := strings.Cut(inner[:len(inner)-1], ",")
		return strings.TrimSpace(item)
	}
	if item, ok := strings.CutSuffix(luaType, "[]"); ok && !strings.HasPrefix(item, "fun(") {
		return item
	}
	return ""
}

// Result returns the type of a function's first result, or "".
func Result(luaType string) string {
	if !strings.HasPrefix(luaType, "fun(") || strings.Count(luaType, "(") > 1 {
		return ""
	}
	_, results, _ := strings.Cut(luaType, "):")
	if results = strings.TrimSpace(results); !strings.HasPrefix(results, "table<") {
		results, _, _ = strings.Cut(results, ",")
	}
	return results
}
