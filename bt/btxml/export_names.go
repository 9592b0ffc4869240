package btxml

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/bt/internal/editor"
)

// portName matches what BehaviorTree.CPP takes for a port.
var portName = regexp.MustCompile(`^[A-Za-z][\w-]*$`)

func validPort(name string) bool {
	return portName.MatchString(name) && name != "name" && name != "ID" && name != "xmlns"
}

// legible reports whether both XML and BehaviorTree.CPP allow every character.
func legible(text string) bool {
	return utf8.ValidString(text) && !strings.ContainsFunc(text, func(r rune) bool {
		return r < ' ' && r != '\t' && r != '\n' && r != '\r' || r == 0x7F || r == 0xFFFE || r == 0xFFFF
	})
}

// reserved reports whether BehaviorTree.CPP has a use of its own for a name.
func reserved(id string) bool {
	_, isStandard := standardNodes[id]
	return isStandard || insteadOf(id) != "" ||
		slices.Contains([]string{"root", "Root", "BehaviorTree", "Action", "Condition", "Control", "Decorator"}, id)
}

func underscored(name string) string {
	return strings.Map(func(r rune) rune {
		if editor.Forbidden(r) {
			return '_'
		}
		return r
	}, name)
}

// leafID returns the tag under which [Load] finds a leaf again, or "" if there is none. It differs from the leaf's name
// in nothing but underscores, for the characters and names that BehaviorTree.CPP refuses.
func leafID(v *editor.Vocabulary, name string) string {
	id := underscored(name)
	if reserved(id) {
		id += "_"
	} else if !validTag(id) {
		id = "_" + id
	}
	_, isStandard := standardNodes[name]
	taken := id != name && (v.Kind(id) != nil || v.Leaves[name] != nil && v.LeafName(id) != name)
	if isStandard || taken || name == "" || !validTag(id) {
		return ""
	}
	return id
}

func validTag(id string) bool {
	if portName.MatchString(id) {
		return true
	}
	e, malformed := parseText("", []byte("<"+id+"/>"))
	return malformed == nil && e.tag == id && underscored(id) == id
}

// treeID returns an ID that BehaviorTree.CPP allows, and that no node or other tree has.
func (x *exporter) treeID(def *bt.Definition) string {
	id := cmp.Or(underscored(editor.TreeID(def)), "tree")
	if reserved(id) || x.nodeIDs[id] {
		id += "_tree"
	}
	return unique(id, x.nodeIDs)
}

// unique returns the name, with a number after it if it is taken, and takes that.
func unique(name string, taken map[string]bool) string {
	free := name
	for n := 2; taken[free]; n++ {
		free = fmt.Sprint(name, "_", n)
	}
	taken[free] = true
	return free
}
