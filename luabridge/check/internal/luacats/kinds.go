// Package luacats writes LuaCATS, the annotations from which lua-language-server learns an API.
package luacats

import (
	"cmp"
	_ "embed"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/definitions"
)

//go:embed bt.lua.tmpl
var btPreamble string

//go:embed scenario.lua.tmpl
var scenarioModule string

// Scenario returns the definitions of the scenario module.
func Scenario() []byte { return []byte(scenarioModule) }

// BT returns the definitions of the bt module, with a constructor for each built-in kind.
func BT() []byte {
	var w writer
	w.WriteString(btPreamble)
	for _, kind := range bt.Catalogue() {
		if !kind.Part() {
			w.kind(kind)
		} else if spellings[kind.Name].fields != nil {
			w.options(kind, "")
		}
	}
	w.line("\nreturn bt")
	return []byte(w.String())
}

// The language server accepts any field in a table argument, unless an index signature gives the others a type.
// No real option has this one, which reads well in the warning.
const noOtherOptions = `---@field [string] "no such option"`

type writer struct{ strings.Builder }

func (w *writer) line(format string, args ...any) {
	w.WriteString(strings.TrimRight(fmt.Sprintf(format, args...), " ") + "\n")
}

// spelling is how scripts write a kind, where that differs from its entry in the catalogue.
type spelling struct {
	// types replaces the types of options, and fields adds those that the catalogue has as children or as code.
	types  map[string]string
	fields []string
	// named says that the kind's children are all among its fields.
	named bool
}

var spellings = map[string]spelling{
	"subtree": {types: map[string]string{"tree": "string|bt.Tree|bt.From"}},
	"option":  {fields: []string{"score fun(actor: bt.Actor, bb: bt.Blackboard): number"}},
	"switch": {named: true, fields: []string{
		"cases table<any, bt.Node> The node for each value of the key.", "default? bt.Node The node for any other value.",
	}},
	"machine": {named: true, fields: []string{
		"states table<string, bt.Node> The node for each state.",
		"transitions? bt.options.transition[] Of those that hold, the first is taken.",
	}},
	"transition": {
		named: true, types: map[string]string{"from": "string|string[]", "after": "bt.Status"},
		fields: []string{"when? bt.Node A condition that must succeed.", "name? string A label."},
	},
}

// options writes the class of a kind's table, and returns its name.
func (w *writer) options(k *bt.Kind, base string) string {
	class, own := "bt.options."+typeName(k.Name), spellings[k.Name]
	w.line("\n---@class %s%s", class, base)
	for _, p := range k.Options {
		w.option(p, cmp.Or(own.types[p.Name], optionType(p.Type)))
	}
	for _, field := range own.fields {
		w.line("---@field %s", field)
	}
	if k.MaxChildren > 0 && !own.named {
		w.line("---@field [integer] bt.Node")
	} else {
		w.line(`---@field [integer] "only named options"`)
	}
	w.line(noOtherOptions)
	return class
}

func (w *writer) kind(k *bt.Kind) {
	options := w.options(k, ": bt.Options")
	if bare := k.MinChildren == 0 && !slices.ContainsFunc(k.Options, func(p bt.Param) bool { return p.Required }); bare {
		// It is a field, since the server takes a table that is assigned for no node, whatever its class.
		w.line("\n---@class bt.kind.%s: bt.Node\n---@overload fun(options?: %s): bt.Node", typeName(k.Name), options)
		w.line("\n---@class bt\n---@field %s bt.kind.%s # %s", fieldName(k.Name), typeName(k.Name), oneLine(k.Doc))
	} else {
		w.line("\n---%s", oneLine(k.Doc))
		w.line("---@param options %s\n---@return bt.Node\n%s = function(options) end", options, member("bt", k.Name))
	}
}

func (w *writer) option(p bt.Param, luaType string) {
	name, doc := fieldName(p.Name), oneLine(p.Doc)
	if !p.Required {
		name += "?"
	}
	if !p.Default.IsNil() {
		doc = strings.TrimSpace(fmt.Sprintf("%s The default is %v.", doc, p.Default))
	}
	if doc != "" {
		doc = "# " + doc
	}
	w.line("---@field %s %s %s", name, luaType, doc)
}

func optionType(t bt.Type) string {
	switch t {
	case bt.NumberType, bt.SecondsType, bt.CountType:
		return "number|bt.From"
	case bt.KeyType:
		return "string"
	default:
		return t.String()
	}
}

var (
	identifier = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	keyword    = regexp.MustCompile(`^(and|break|do|else|elseif|end|false|for|function|goto|if|in|local|nil|not|or|repeat|return|then|true|until|while)$`)
	nonWord    = regexp.MustCompile(`\W+`)
)

func isName(s string) bool { return identifier.MatchString(s) && !keyword.MatchString(s) }

func typeName(s string) string { return nonWord.ReplaceAllString(s, "_") }

func oneLine(s string) string { return strings.Join(strings.Fields(s), " ") }

// quote writes a string as Lua 5.1 reads it.
func quote(s string) string {
	var b strings.Builder
	for _, c := range []byte(s) {
		if c < ' ' || c == '"' || c == '\\' {
			fmt.Fprintf(&b, `\%03d`, c)
		} else {
			b.WriteByte(c)
		}
	}
	return `"` + b.String() + `"`
}

// fieldName quotes the names that ---@field would take for a word of its own.
func fieldName(name string) string {
	if identifier.MatchString(name) && !slices.Contains(definitions.Scopes, name) {
		return name
	}
	return "[" + quote(name) + "]"
}

func member(table, name string) string {
	if isName(name) {
		return table + "." + name
	}
	return table + "[" + quote(name) + "]"
}
