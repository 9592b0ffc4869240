package luacats

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/host"
)

// LuaCATS cannot say all that the validator must know of a Go leaf, kind or tree, so each also has a line of JSON.
var entryLine = regexp.MustCompile(`^--\s*btlua:\s*(action|condition|task|kind|tree)\s(.*)`)

type entry struct {
	Name string `json:"name"`
	// Params is nil for a leaf that takes any.
	Params []entryParam `json:"params,omitzero"`
	// Children is the least number, and then the most if there is one.
	Children []int `json:"children,omitzero"`
}

type entryParam struct {
	Name     string `json:"name"`
	Type     string `json:"type"`
	Required bool   `json:"required,omitzero"`
}

func (w *writer) entry(what string, e entry, params []bt.Param) {
	if params != nil {
		e.Params = []entryParam{}
	}
	for _, p := range params {
		e.Params = append(e.Params, entryParam{p.Name, p.Type.String(), p.Required})
	}
	text, _ := json.Marshal(e) // strings, booleans and integers always have an encoding
	w.line("\n-- btlua: %s %s", what, text)
}

// library writes the host's trees, kinds and leaves.
func (w *writer) library(config host.Config) {
	for _, tree := range config.Trees {
		w.entry("tree", entry{Name: tree.Name}, nil)
	}
	if len(config.Kinds)+len(config.Leaves) > 0 {
		w.line("\n---@class bt\nlocal bt = {}")
	}
	for _, k := range config.Kinds {
		children := slices.DeleteFunc([]int{k.MinChildren, k.MaxChildren}, func(n int) bool { return n == bt.Many })
		w.entry("kind", entry{Name: k.Name, Children: children}, k.Options)
		w.kind(k)
	}
	for _, l := range config.Leaves {
		w.entry(l.Role.String(), entry{Name: l.Name}, l.Params)
		w.leaf(l)
	}
}

func (w *writer) leaf(l *bt.Leaf) {
	name := typeName(l.Name)
	w.line("\n---@class bt.parameters.%s: bt.LeafOptions", name)
	for _, p := range l.Params {
		luaType := optionType(p.Type)
		if luaType != "any" && luaType != optionType(bt.NumberType) {
			luaType += "|bt.From"
		}
		p.Required = false // one use of a leaf may give some parameters, and a use of that the rest
		w.option(p, luaType)
	}
	if l.Params == nil {
		w.line("---@field [string] any")
	} else {
		w.line(noOtherOptions)
	}
	w.line("\n---@class bt.leaf.%s: bt.Node\n---@overload fun(parameters?: bt.parameters.%[1]s): bt.leaf.%[1]s", name)
	w.line("\n---The game's %v.\n---@param name %s\n---@return bt.leaf.%s\nfunction bt.leaf(name) end", l.Role, quote(l.Name), name)
}

// Unseen returns a leaf that stands for one whose code is elsewhere.
func Unseen(name string) *bt.Leaf {
	return &bt.Leaf{Name: name, Behavior: bt.Behavior{Tick: func(bt.Run) bt.Status { return bt.Failure }}}
}

// readEntry adds a stand-in for the leaf, kind or tree of one line.
func (d *Declarations) readEntry(what string, text []byte, pos bt.Pos) error {
	var e entry
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&e); err != nil {
		return err
	}
	if e.Name == "" {
		return errors.New("it has no name")
	}
	leaf := Unseen(e.Name)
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
	case "tree":
		d.Trees = append(d.Trees, &bt.Definition{Name: e.Name, Root: leaf, Pos: pos})
	case "kind":
		limits := [2]int{0, bt.Many}
		copy(limits[:], e.Children)
		d.Kinds = append(d.Kinds, &bt.Kind{
			Name: e.Name, Options: leaf.Params, MinChildren: limits[0], MaxChildren: limits[1],
			Tick: func(bt.Control) bt.Status { return bt.Failure },
		})
	default:
		leaf.Role = map[string]bt.Role{"condition": bt.ConditionRole, "task": bt.TaskRole}[what]
		d.Leaves = append(d.Leaves, leaf)
	}
	return nil
}
