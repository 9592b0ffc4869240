package scripts_test

import (
	"fmt"
	"maps"
	"slices"

	"github.com/btlua/btlua/scripts"
)

func ExampleStarter() {
	fmt.Println(slices.Sorted(maps.Keys(scripts.Starter())))
	// Output: [.luarc.json guard.lua guard_scenario.lua leaves.lua walker.lua]
}
