package scenario

import (
	"fmt"
	"reflect"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/leaf"
	"github.com/btlua/btlua/luabridge/internal/lua"
)

// heap does for a scenario what a codec does for a host: what belongs to the story's world, rather than to one agent,
// is saved by name, and restored as itself. That is entities, globals, the classes of objects, and the scenario's functions.
type heap struct {
	bt.Heap
	sim    *sim
	names  map[any]string
	values map[string]bt.Value
}

func identity(v bt.Value) (any, bool) {
	x := v.Object()
	return x, x != nil && reflect.ValueOf(x).Comparable()
}

func (h *heap) pin(v bt.Value) {
	if x, ok := identity(v); ok && h.names[x] == "" {
		name := fmt.Sprint("the scenario's value ", len(h.names)+1)
		h.names[x], h.values[name] = name, v
	}
}

func (h *heap) Name(v bt.Value) (string, bool) {
	if name, ok := h.Heap.Name(v); ok {
		return name, true
	}
	if fn := lua.FunctionOf(v); fn != nil && !leaf.Saveable(fn) && !fn.Frozen() {
		h.pin(v)
	}
	if t := lua.TableOf(v); t != nil && h.sim.isEntity(t) {
		h.pin(v)
	}
	if x, ok := identity(v); ok && h.names[x] != "" {
		return h.names[x], true
	}
	return "", false
}

func (h *heap) Export(holder *bt.Agent, v bt.Value, parts []bt.Value) (string, []bt.Value, error) {
	tag, parts, err := h.Heap.Export(holder, v, parts)
	if t := lua.TableOf(v); t != nil {
		h.pin(t.Meta().Value())
	}
	return tag, parts, err
}

func (h *heap) Import(version int) bt.Importer { return importer{h.Heap.Import(version), h} }

type importer struct {
	bt.Importer
	heap *heap
}

func (im importer) Constant(name string) (bt.Value, error) {
	if v, ok := im.heap.values[name]; ok {
		return v, nil
	}
	return im.Importer.Constant(name)
}

// save is npc:save().
func (n *npc) save(a args) lua.Value {
	n.sim.mindTime(a)
	save, err := n.agent.Save()
	check(err)
	return bt.String(string(save))
}

// restore is npc:restore(save).
func (n *npc) restore(a args) lua.Value {
	n.sim.mindTime(a)
	n.err = nil
	return n.after(n.agent.Restore([]byte(argument[string](a, 1, "what npc:save returned"))))
}
