package luabridge_test

import (
	"fmt"
	"testing/fstest"
	"time"

	"github.com/btlua/btlua/luabridge"
)

func ExampleReport_unmatched() {
	scripts := script(`local bt, items = require "bt", require "items"
		return bt.tree { name = "smith", bt.action("arm", function(_, bb)
			bb.sword, bb.axe = bb.sword or items[101], bb.axe or items[205]
			bb.damage = bb.sword.damage + bb.axe.damage
			return SUCCESS
		end) }`)
	scripts["items.lua"] = &fstest.MapFile{Data: []byte(`return { [101] = { damage = 10 }, [205] = { damage = 20 } }`)}
	rt := must(luabridge.Load(scripts, luabridge.OnReload(func(r luabridge.Report) { fmt.Println(r.Unmatched) })))
	smith := must(rt.Spawn("smith", nil))
	must(smith.Tick(time.Second))

	scripts["items.lua"].Data = []byte(`return { [101] = { damage = 15 }, [300] = { damage = 10 } }`)
	succeed(rt.Reload())
	must(smith.Tick(time.Second))
	fmt.Println(smith.Blackboard().Get("damage")) // the sword is retuned, and the axe is as it was
	// Output:
	// [items.lua:[205]]
	// 35
}
