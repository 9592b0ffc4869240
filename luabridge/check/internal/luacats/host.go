package luacats

import (
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/definitions"
	"github.com/btlua/btlua/luabridge/internal/gotype"
	"github.com/btlua/btlua/luabridge/internal/host"
)

// Actor is the class of a leaf's first argument.
const Actor = definitions.Actor

// hostWriter writes a class for each Go type that scripts can reach.
type hostWriter struct {
	writer
	types *gotype.Registry
	// classes names the types that have been met; pending holds those of them that are still to be written.
	classes map[reflect.Type]string
	taken   map[string]bool
	pending []reflect.Type
	// parts are the types met as a global or as a field held by value, which are seldom actors.
	parts map[reflect.Type]bool
	// common holds the declarations of the types that are not the game's own.
	common map[string]string
}

// Host returns the definitions of what a Go host gives scripts. With no actors, any exposed type may be one.
func Host(config host.Config, actors []any) ([]byte, error) {
	types, err := gotype.NewRegistry(config.Exposures, config.Workers > 0)
	if err != nil {
		return nil, err
	}
	w := &hostWriter{types: types, classes: map[reflect.Type]string{}, taken: map[string]bool{}, parts: map[reflect.Type]bool{}}
	w.common = map[string]string{}
	for name := range strings.FieldsSeq("any boolean bt function integer nil number scenario string table thread unknown userdata") {
		w.taken[name] = true
	}
	w.line("---@meta _\n-- What the game gives its scripts, for the editor and for `btlua check`.")
	w.line("-- The game writes this file with check.WriteDefinitions; until it does, you may edit it.")
	for _, t := range types.Exposed() {
		w.class(t.Go)
	}
	for _, name := range slices.Sorted(maps.Keys(config.Globals)) {
		w.global(name, config.Globals[name])
	}
	var actorTypes []reflect.Type
	for _, actor := range actors {
		t := pointee(reflect.TypeOf(actor))
		if t == nil || t.Kind() != reflect.Struct && !types.Forms[t].ID {
			return nil, fmt.Errorf("an actor must be a struct, a pointer to one or an exposed id, not %T", actor)
		}
		w.class(t)
		actorTypes = append(actorTypes, t)
	}
	for i := 0; i < len(w.pending); i++ {
		w.members(w.pending[i])
	}
	if len(actors) == 0 {
		actorTypes = w.guessActors()
	}
	for _, name := range slices.Sorted(maps.Keys(w.common)) {
		w.line("\n"+w.common[name], name)
	}
	w.actor(actorTypes)
	w.library(config)
	return []byte(w.String()), nil
}

func pointee(t reflect.Type) reflect.Type {
	if t != nil && t.Kind() == reflect.Pointer {
		return t.Elem()
	}
	return t
}

// guessActors returns the exposed types, unless none of them looks like an actor.
func (w *hostWriter) guessActors() (exposed []reflect.Type) {
	for _, t := range w.types.Exposed() {
		if w.types.Forms[t.Go].Names == nil && !t.IsVector() {
			exposed = append(exposed, t.Go)
		}
	}
	if slices.ContainsFunc(exposed, func(t reflect.Type) bool { return !w.parts[t] && t.Kind() == reflect.Struct || w.types.Forms[t].ID }) {
		return exposed
	}
	return nil
}

func (w *hostWriter) actor(types []reflect.Type) {
	var names []string
	for _, t := range types {
		names = append(names, w.class(t))
	}
	if len(names) == 0 {
		w.line("\n---@class %s\n---@field [any] any", Actor)
	} else {
		w.line("\n---@class %s: %s", Actor, strings.Join(names, ", "))
	}
}

func (w *hostWriter) class(t reflect.Type) string {
	if w.classes[t] == "" {
		base := strings.Trim(typeName(t.Name()), "_")
		if base == "" {
			base = "struct"
		}
		name := base
		for n := 2; w.taken[name]; n++ {
			name = base + strconv.Itoa(n)
		}
		w.classes[t], w.taken[name], w.pending = name, true, append(w.pending, t)
	}
	return w.classes[t]
}

func (w *hostWriter) members(t reflect.Type) {
	class, form, seen := w.classes[t], w.types.Forms[t], w.types.TypeFor(reflect.PointerTo(t))
	switch {
	case form.Names != nil:
		var names []string
		for _, name := range slices.Sorted(maps.Keys(form.Names)) {
			names = append(names, quote(name))
		}
		w.line("\n---@alias %s %s", class, strings.Join(names, "|"))
		return
	case seen.IsVector(): // the editor lets a table lack only what a partial class inherits
		w.line("\n---@class %s.members", class)
	case form.ID:
		w.line("\n---@class %s: %s", class, w.declare("bt.Id", "---@class %s"))
	default:
		w.line("\n---@class %s", class)
	}
	w.fields(seen)
	for _, name := range seen.Members() {
		switch m := seen.Method(name); {
		case m == nil || gotype.IsOperator(name):
		case !m.Func.IsValid():
			w.line("---@field %s fun(self: %s%s", name, class, strings.ReplaceAll(vectorMethods[name], "T", class))
		default:
			w.line("---@field %s %s", fieldName(name), w.signature(m.Func.Type(), class, 0))
		}
	}
	if seen.IsVector() {
		w.line("\n---@class (partial) %s: %[1]s.members, %s", class, w.declare("bt.Vector", "---@class %s"))
	}
	w.operators(seen)
}

// vectorMethods has what follows the receiver in the signatures of the methods that every vector T has.
var vectorMethods = map[string]string{
	"length": "): number", "distance": ", to: T|table): number", "dot": ", other: T|table): number", "normalized": "): T",
}

// declare returns the name, and sees that the format is written for it.
func (w *hostWriter) declare(name, format string) string {
	w.common[name] = format
	return name
}

func (w *hostWriter) fields(t *gotype.Type) {
	for _, f := range t.Fields {
		luaType, note := w.luaType(f.Type, 0), ""
		if w.parts[f.Type] = true; (f.Optional || f.Type.Kind() == reflect.Pointer) && !strings.HasSuffix(luaType, "?") {
			luaType += "?"
		}
		if !f.Writable {
			note = readOnly
		}
		w.line("---@field %s %s %s", fieldName(f.Name), luaType, note)
	}
	switch kind := t.Go.Kind(); {
	case kind == reflect.Map || kind == reflect.Interface || t.Method("__index") != nil: // it may have any member
		w.line("---@field [any] any")
	case kind == reflect.Slice || kind == reflect.Array:
		w.line("---@field [integer] %s", w.luaType(t.Go.Elem(), 0))
	}
}

// operators writes those that the host has listed and LuaCATS can describe, and then those of a vector.
func (w *hostWriter) operators(t *gotype.Type) {
	for name := range strings.FieldsSeq("add sub mul div unm mod pow concat len call") {
		operand, result := "", w.classes[t.Go]
		switch m := t.Method("__" + name); {
		case m != nil && m.Results > 0:
			if result = w.luaType(m.Func.Type().Out(0), 1); m.Params == 2 {
				operand = "(" + w.luaType(m.Func.Type().In(1), 1) + ")"
			}
		case !t.IsVector():
			continue
		case name == "add" || name == "sub":
			operand = "(" + result + "|table)"
		case name == "mul" || name == "div":
			operand = "(" + result + "|table|number)"
		case name != "unm":
			continue
		}
		w.line("---@operator %s%s: %s", name, operand, result)
	}
}

// maxNesting ends the description of a type or a value that contains itself.
const maxNesting = 6

func (w *hostWriter) luaType(t reflect.Type, depth int) string {
	if t == nil || depth > maxNesting || t == reflect.TypeFor[bt.Value]() {
		return "any"
	}
	switch zero := reflect.Zero(t); {
	case t == reflect.TypeFor[bt.Blackboard]():
		return "bt.Blackboard"
	case w.types.Forms[t].ID || w.types.Forms[t].Names != nil:
		return w.class(t)
	case w.types.Forms.Optional(t):
		return w.luaType(t.Elem(), depth+1) + "?"
	case t.Kind() == reflect.Pointer && w.types.Forms[t.Elem()].Handle:
		return w.class(t.Elem())
	case zero.CanFloat() || t == reflect.TypeFor[time.Duration]():
		return "number"
	case t.Kind() == reflect.Int || t.Kind() == reflect.Int64 || t.Kind() == reflect.Uintptr:
		return "integer"
	case zero.CanInt() || zero.CanUint():
		return w.declare(t.Kind().String(), "---@alias %s integer")
	case t.Kind() == reflect.String:
		return "string"
	case t.Kind() == reflect.Bool:
		return "boolean"
	case t.Kind() == reflect.Struct || w.classes[t] != "":
		return w.class(t)
	}
	switch t.Kind() {
	case reflect.Pointer:
		return w.luaType(t.Elem(), depth+1)
	case reflect.Slice, reflect.Array:
		if item := w.luaType(t.Elem(), depth+1); strings.HasSuffix(item, "?") {
			return "(" + item + ")[]"
		}
		return w.luaType(t.Elem(), depth+1) + "[]"
	case reflect.Map:
		return fmt.Sprintf("table<%s, %s>", w.luaType(t.Key(), depth+1), w.luaType(t.Elem(), depth+1))
	case reflect.Func:
		if depth > 0 {
			return "function"
		}
		return w.signature(t, "", depth)
	default:
		return "any"
	}
}

// signature describes a function, or with self a method. Go keeps no names of parameters, so they are numbered.
func (w *hostWriter) signature(t reflect.Type, self string, depth int) string {
	var params, results []string
	first := 0
	if self != "" {
		params, first = []string{"self: " + self}, 1
	}
	for i := first; i < t.NumIn(); i++ {
		name, param := fmt.Sprint("arg", i-first+1), t.In(i)
		if t.IsVariadic() && i == t.NumIn()-1 {
			name, param = "...", param.Elem()
		} else if depth == 0 && slices.Contains([]reflect.Kind{reflect.Pointer, reflect.Interface, reflect.Slice, reflect.Map}, param.Kind()) {
			name += "?"
		}
		luaType := strings.TrimSuffix(w.luaType(param, depth+1), "?")
		if param.Kind() == reflect.Func && depth == 0 {
			luaType = "(" + w.signature(param, "", 1) + ")"
		} else if w.types.Forms[param].ID && param.Kind() <= reflect.Uintptr && depth == 0 {
			luaType += "|integer"
		}
		params = append(params, name+": "+luaType)
	}
	for i := range t.NumOut() {
		if i < t.NumOut()-1 || t.Out(i) != reflect.TypeFor[error]() {
			results = append(results, w.luaType(t.Out(i), depth+1))
			if depth > 0 && t.Out(i).Kind() == reflect.Bool { // a Lua function may give any value for it, or none
				results[i] = "any"
			}
		}
	}
	return strings.TrimSuffix(fmt.Sprintf("fun(%s): %s", strings.Join(params, ", "), strings.Join(results, ", ")), ": ")
}

func (w *hostWriter) global(name string, x any) {
	w.parts[pointee(reflect.TypeOf(x))] = true
	value, ok := w.literal(w.types.Forms.ValueOf(x), 0)
	if !ok {
		value = "nil"
	}
	if !isName(name) {
		name = member("_G", name)
	}
	w.line("\n---@type %s\n%s = %s", w.luaType(reflect.TypeOf(x), 0), name, value)
}

// maxLiteral is the most bytes of a table that are written out.
const maxLiteral = 16 << 10

// literal writes plain data as Lua, so that scripts which read it as they load can be checked without the game.
func (w *hostWriter) literal(v bt.Value, depth int) (string, bool) {
	switch x := v.Interface().(type) {
	case bool:
		return strconv.FormatBool(x), true
	case string:
		return quote(x), true
	case float64:
		return strings.NewReplacer("+Inf", "math.huge", "Inf", "math.huge").Replace(strconv.FormatFloat(x, 'g', -1, 64)), !math.IsNaN(x)
	}
	table, ok := w.types.Forms.Table(v)
	if !ok || w.types.Forms[pointee(reflect.TypeOf(v.Object()))].Fields != nil || depth > maxNesting {
		return "", false
	}
	var entries []string
	size := 0
	for key, value := range table.All() {
		k, keyOK := w.literal(key, depth+1)
		item, itemOK := w.literal(value, depth+1)
		if size += len(k) + len(item); !keyOK || !itemOK || size > maxLiteral {
			return "", false
		}
		entries = append(entries, "["+k+"] = "+item)
	}
	return "{ " + strings.Join(entries, ", ") + " }", true
}
