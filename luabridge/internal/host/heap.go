package host

import (
	"errors"
	"fmt"
	"maps"
	"strings"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/gotype"
	"github.com/btlua/btlua/luabridge/internal/leaf"
	"github.com/btlua/btlua/luabridge/internal/lua"
)

// globalPrefix begins the name under which one of the host's globals is saved, builtinPrefix one of ours, and
// methodPrefix a Go method.
const (
	globalPrefix  = "the global "
	builtinPrefix = "the built-in "
	methodPrefix  = "the method "
)

// The tags of the objects in a save, besides those of package leaf. Any of a table's may follow frozenPrefix.
const (
	// oldTableTag is all that version 1 has.
	oldTableTag  = "table"
	recordTag    = "record"
	hashTag      = "hash"
	frozenPrefix = "frozen "
	// optionalPrefix is followed by the name of a constant.
	optionalPrefix = "optional "
)

// heap is the scripts' values, for saves.
type heap struct{ rt *Runtime }

// optional is a constant without which a save can still be restored.
type optional struct{ name string }

func (h heap) Name(v bt.Value) (string, bool) {
	version := h.rt.Current()
	switch x := v.Object().(type) {
	case *lua.Table:
		if !x.Constant() {
			return "", false
		}
		return version.constants.Save(x.Original().Value())
	case *lua.Function:
		if x.Source != nil && x.Frozen() {
			return version.constants.Save(x.Home.Value())
		} else if x.Source != nil || len(x.Captured) > 0 {
			return "", false
		}
		if !version.builtin(x.Name).IsNil() {
			return builtinPrefix + x.Name, true
		}
		owner, name := h.rt.Types.MethodOf(x)
		return fmt.Sprint(methodPrefix, name, " of ", owner), owner != nil
	case lua.Holder, optional:
		return "", false
	case interface{ Describe() string }:
		if version.builtin(x.Describe()).Identical(v) {
			return builtinPrefix + x.Describe(), true
		}
	}
	first := ""
	for name, x := range h.rt.Globals {
		if gotype.Unseal(v).Identical(bt.Object(x)) && (first == "" || name < first) {
			first = name
		}
	}
	if first == "" {
		return "", false
	}
	return globalPrefix + first, true
}

// builtin returns one of our values, or a Go function among the globals or in a module, by its name.
func (v *Version) builtin(name string) lua.Value {
	if v.builtins == nil {
		v.builtins = maps.Clone(leaf.Builtins())
		for _, root := range v.Program.Roots() {
			if t := lua.TableOf(root.Value); t != nil && !root.Variable {
				for _, member := range t.All() {
					if fn := lua.FunctionOf(member); fn != nil && fn.Native != nil && fn.Name != "" && v.builtins[fn.Name].IsNil() {
						v.builtins[fn.Name] = member
					}
				}
			}
		}
	}
	return v.builtins[name]
}

// method returns the Go method that Name has named, or nil.
func (rt *Runtime) method(saved string) *lua.Function {
	name, owner, _ := strings.Cut(saved, " of ")
	if c, ok := rt.Crowd.Codec.(codec); ok && c.typeNamed(owner) != nil {
		return rt.Types.TypeFor(c.typeNamed(owner)).Method(name).Function()
	}
	return nil
}

func (heap) Identify(v bt.Value) (any, error) {
	switch x := v.Object().(type) {
	case *lua.Table, optional:
		return x, nil
	case lua.Holder, lua.Object, bt.From:
		if fn := lua.FunctionOf(v); leaf.Saveable(x) {
			return x, nil
		} else if fn != nil && fn.Native != nil {
			return nil, errors.New("it is a Go function, and not a global")
		}
		return nil, errors.New("it is neither data nor a Go value")
	}
	return nil, nil
}

func (h heap) Export(holder *bt.Agent, v bt.Value, parts []bt.Value) (string, []bt.Value, error) {
	if o, ok := v.Object().(optional); ok {
		return optionalPrefix + o.name, parts, nil
	}
	t := lua.TableOf(v)
	if t == nil {
		tag, all := leaf.Export(h, holder, v, parts)
		return tag, all, nil
	}
	tag, original := hashTag, lua.Value{}
	switch {
	case t.IsRecord() && t.Frozen():
		tag = frozenPrefix + recordTag
	case t.IsRecord():
		tag = recordTag
	case t.Frozen():
		tag = frozenPrefix + hashTag
	}
	if t.Original() != t {
		original = h.Optional(t.Original().Value())
	}
	return tag, t.Contents(append(parts, t.Meta().Value(), original)), nil
}

// Optional implements leaf.Exporter.
func (h heap) Optional(v lua.Value) lua.Value {
	holder, ok := v.Object().(lua.Holder)
	if fn := lua.FunctionOf(v); !ok || !lua.IsConstant(holder) || fn != nil && fn.Native != nil {
		return v
	}
	if name, named := h.Name(v); named {
		return bt.Object(optional{name})
	}
	return v
}

// Refuses implements leaf.Exporter.
func (h heap) Refuses(holder *bt.Agent, v lua.Value) bool {
	if _, isBoard := v.Object().(bt.Blackboard); isBoard || lua.TableOf(v) != nil || holder != nil && v.Identical(holder.Handle()) {
		return false
	}
	if _, named := h.rt.Crowd.Heap.Name(v); named {
		return false
	}
	identity, err := h.Identify(v)
	if identity == nil && err == nil {
		_, err = h.rt.Crowd.Codec.Encode(v.Object())
	}
	return err != nil
}
