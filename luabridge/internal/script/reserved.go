package script

import (
	"slices"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/leaf"
	"github.com/btlua/btlua/luabridge/internal/lua"
)

// The members of bb are not keys: a node that named one would read nothing, or write what no leaf can see.
const (
	reservedMessage = "%v cannot be a blackboard key"
	reservedHint    = "now, delta, get and set are members of bb, which only a leaf's code can use; choose another name"
)

// refuseReserved reports the members of bb that a node's option takes for keys.
func (d *describer) refuseReserved(kind, option string, v lua.Value) {
	refuse := func(key lua.Value) {
		if name, ok := key.Text(); ok && leaf.Reserved(name) {
			d.fail("bad-option", reservedHint, reservedMessage, key)
		}
	}
	isKey := func(p bt.Param) bool { return p.Name == option && p.Type == bt.KeyType }
	if k := d.Library.Kind(kind); k != nil && slices.ContainsFunc(k.Options, isKey) {
		refuse(v)
	}
	if table, ok := v.Object().(*lua.Table); ok && kind == "subtree" {
		for inner, outer := range table.All() {
			d.Charge(childCost)
			if refuse(inner); option == "keys" {
				refuse(outer)
			}
		}
	}
}
