package luacats

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/definitions"
	"github.com/btlua/btlua/luabridge/internal/host"
)

type entry = definitions.Entry

const readOnly = definitions.ReadOnly

func (w *writer) entry(what string, e entry, params []bt.Param) {
	if params != nil {
		e.Params = []definitions.Param{}
	}
	for _, p := range params {
		e.Params = append(e.Params, definitions.Param{Name: p.Name, Type: p.Type.String(), Required: p.Required})
	}
	text, _ := json.Marshal(e) // strings, booleans and integers always have an encoding
	w.line("\n-- btlua: %s %s", what, text)
}

// library writes the host's modules, trees, kinds and leaves.
func (w *writer) library(config host.Config) {
	for _, name := range slices.Sorted(maps.Keys(config.Modules)) {
		w.entry("module", entry{Name: name}, nil)
	}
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
