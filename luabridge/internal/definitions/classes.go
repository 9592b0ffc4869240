package definitions

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/internal/suggest"
)

// The game's vectors and ids have these as parents.
const vectorClass, idClass = "bt.Vector", "bt.Id"

// Missing says that a class surely lacks a member.
type Missing struct {
	Message, Hint string
	// Scripted says that the class is a Lua table, so that the member reads as nil and raises no error.
	Scripted bool
}

// lineage lists a class and its ancestors. One that is not declared is listed as open.
func (d *Declarations) lineage(luaType string) (classes []*class) {
	names := []string{d.plain(luaType)}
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
	l, known := d.found[[2]string{luaType, name}]
	if !known {
		l.Member, l.Missing = d.lookUp(luaType, name)
		d.found[[2]string{luaType, name}] = l
	}
	return l.Member, l.Missing
}

type lookup struct {
	Member
	*Missing
}

// alike reports whether the members of two classes differ at most in the class that a method receives.
func alike(a, b Member) bool {
	x := SignatureOf(a.Type)
	return a == b || x.Method && a.Scripted == b.Scripted && reflect.DeepEqual(x, SignatureOf(b.Type))
}

func (d *Declarations) lookUp(luaType, name string) (Member, *Missing) {
	if d.classes[d.plain(luaType)] == nil {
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
	if found = slices.CompactFunc(found, alike); len(found) == 1 {
		return found[0], nil
	}
	if len(found) > 1 && !slices.ContainsFunc(found, func(m Member) bool { return !SignatureOf(m.Type).Method }) {
		return Member{Type: "fun(self: any, ...: any)", Scripted: scripted}, nil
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
	hint := ExposeHint
	if scripted {
		hint = "declare it in the class, with ---@field"
	}
	return Member{}, &Missing{fmt.Sprintf("%s has no field or method %v", d.Title(luaType), bt.String(name)), suggest.Hint(name, names, hint), scripted}
}

// ExposeHint says why a member of the game's may be missing.
const ExposeHint = "scripts see only what the game exposes; if it is new, write the definitions again"

// Title names a class in a message.
func (d *Declarations) Title(luaType string) string {
	if luaType = d.plain(luaType); luaType != Actor {
		return luaType
	}
	if d.Whole() {
		return "the actor (" + strings.Join(d.classes[Actor].parents, " or ") + ")"
	}
	return "the actor"
}

// Describes reports whether a type is a class of which some member is known.
func (d *Declarations) Describes(luaType string) bool {
	return slices.ContainsFunc(d.lineage(luaType), func(c *class) bool { return len(c.members) > 0 })
}

// Members returns the names of the members of all the game's classes.
func (d *Declarations) Members() map[string]bool {
	names := map[string]bool{}
	for _, c := range d.classes {
		for name := range c.members {
			if !c.scripted {
				names[name] = true
			}
		}
	}
	return names
}

// Dimensions returns how many numbers a vector of this type has, or 0 if the type is no vector.
func (d *Declarations) Dimensions(luaType string) (count int) {
	c := d.classes[d.plain(luaType)]
	if c == nil || !slices.Contains(c.parents, vectorClass) {
		return 0
	}
	for _, axis := range "xyzw" {
		if member, _ := d.Member(luaType, string(axis)); member.Type != "" {
			count++
		}
	}
	return count
}

// Whole reports whether the definitions are a whole game's, as they are taken to be once they give the actor's types.
func (d *Declarations) Whole() bool {
	return d.classes[Actor] != nil && len(d.classes[Actor].parents) > 0
}
