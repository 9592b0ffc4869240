package definitions

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"

	gopher "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/host"
	"github.com/btlua/btlua/luabridge/internal/module"
)

var entryLine = regexp.MustCompile(`^--\s*btlua:\s*(action|condition|task|kind|tree|module)\s(.*)`)

// Entry is a line of JSON that declares a Go leaf, kind, tree or module, of which LuaCATS cannot say enough.
type Entry struct {
	Name string `json:"name"`
	// Params is nil for a leaf that takes any.
	Params []Param `json:"params,omitzero"`
	// Children is the least number, and then the most if there is one.
	Children []int `json:"children,omitzero"`
}

// Param is a parameter of a leaf, or an option of a kind.
type Param struct {
	Name     string `json:"name"`
	Type     string `json:"type"`
	Required bool   `json:"required,omitzero"`
}

// UnsuppliedCode is the code of the error for reaching something that only the game has.
const UnsuppliedCode = "unsupplied-leaf"

// BuildHint says how scenarios get the game's own code.
const BuildHint = "run this scenario from go test, or with a btlua that is built with the game (package cli)"

// Unsupplied returns a leaf that stands for one of the game's. To tick it is an error.
func Unsupplied(name string) *bt.Leaf {
	return absent(name, fmt.Sprintf("nothing supplies the leaf %q in this scenario", name),
		fmt.Sprintf("if it is written in Go, stand in for it: sim:stub(%q, SUCCESS)", name))
}

func absent(name, message, hint string) *bt.Leaf {
	return &bt.Leaf{Name: name, Behavior: bt.Behavior{Tick: func(r bt.Run) bt.Status {
		r.Abort(&bt.Diagnostic{Pos: r.Use().Node().Pos, Code: UnsuppliedCode, Message: message, Hint: hint})
		return bt.Failure
	}}}
}

// readEntry adds a stand-in for what one line declares.
func (d *Declarations) readEntry(what string, text []byte, pos bt.Pos) error {
	var e Entry
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&e); err != nil {
		return err
	}
	if e.Name == "" {
		return errors.New("it has no name")
	}
	leaf := Unsupplied(e.Name)
	if what == "tree" || what == "kind" {
		leaf = absent(e.Name, fmt.Sprintf("the %s %q is written in Go, and only its definition is here", what, e.Name), BuildHint)
	}
	if leaf.Pos = pos; e.Params != nil {
		leaf.Params = []bt.Param{}
	}
	for _, p := range e.Params {
		param := bt.Param{Name: p.Name, Required: p.Required}
		for param.Type.String() != cmp.Or(p.Type, "any") {
			if param.Type++; param.Type > bt.TableType {
				return fmt.Errorf("there is no type %q", p.Type)
			}
		}
		leaf.Params = append(leaf.Params, param)
	}
	switch what {
	case "module":
		d.Modules = append(d.Modules, e.Name)
	case "tree":
		d.trees = append(d.trees, &bt.Definition{Name: e.Name, Root: leaf, Pos: pos})
	case "kind":
		limits := [2]int{0, bt.Many}
		copy(limits[:], e.Children)
		d.kinds = append(d.kinds, &bt.Kind{
			Name: e.Name, Options: leaf.Params, MinChildren: limits[0], MaxChildren: limits[1],
			Tick: func(c bt.Control) bt.Status { return leaf.Tick(bt.Run(c)) },
		})
	default:
		leaf.Role = map[string]bt.Role{"condition": bt.ConditionRole, "task": bt.TaskRole}[what]
		d.leaves = append(d.leaves, leaf)
	}
	return nil
}

// Complete adds to a host what the definitions declare and it lacks. A global whose value they do not hold is what
// standIn makes for it, unless that is nil.
func (d *Declarations) Complete(config *host.Config, standIn func(name, luaType string) bt.Value) {
	config.Leaves = union(config.Leaves, d.leaves, func(l *bt.Leaf) string { return l.Name })
	config.Kinds = union(config.Kinds, d.kinds, func(k *bt.Kind) string { return k.Name })
	config.Trees = union(config.Trees, d.trees, func(t *bt.Definition) string { return t.Name })
	for _, name := range d.Modules {
		if config.Modules == nil {
			config.Modules = map[string]gopher.LGFunction{}
		}
		if config.Modules[name] == nil {
			config.Modules[name] = module.Absent("this module is written in Go, and only its definition is here; " + BuildHint)
		}
	}
	if config.Globals == nil {
		config.Globals = map[string]any{}
	}
	for name, global := range d.Globals {
		if global.Value.IsNil() {
			global.Value = standIn(name, global.Type)
		}
		if config.Globals[name] == nil && !global.Value.IsNil() {
			config.Globals[name] = global.Value
		}
	}
}

func union[T any](given, declared []T, name func(T) string) []T {
	names := map[string]bool{}
	return slices.DeleteFunc(slices.Concat(given, declared), func(x T) bool {
		repeat := names[name(x)]
		names[name(x)] = true
		return repeat
	})
}
