package host

import (
	"maps"
	"slices"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/constant"
	"github.com/btlua/btlua/luabridge/internal/lua"
)

// unmatched names the constants that agents and squads hold, and that a reload has left as they were.
// It looks at the agents only if the reload has left any.
func (rt *Runtime) unmatched(old *constant.Index, patch *constant.Patch) []string {
	if patch.Covers(old) {
		return nil
	}
	names, met := map[string]bool{}, map[any]bool{}
	walker := lua.Walker{Visit: func(v lua.Value) lua.Value {
		held := v
		if fn := lua.FunctionOf(v); fn != nil && fn.Home != nil {
			held = fn.Home.Value()
		} else if t := lua.TableOf(v); t == nil || !t.Original().Constant() {
			return v
		}
		if !met[held.Object()] {
			if name, ok := patch.Unmatched(old, held); ok {
				names[name], met[held.Object()] = true, true
			}
		}
		return v
	}}
	visit := func(_ bt.Site, v bt.Value) bt.Value { return walker.Walk(v) }
	for agent := range rt.Crowd.Agents() {
		agent.Visit(visit)
	}
	for _, squad := range rt.Crowd.Squads() {
		squad.Visit(visit)
	}
	return slices.Sorted(maps.Keys(names))
}
