package luabridge_test

import (
	"fmt"
	"strconv"
	"time"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge"
)

func napper(seconds string) []byte {
	return []byte(`local bt = require "bt"
		return bt.tree { name = "wolf", bt.wait { seconds = ` + seconds + ` } }`)
}

func ExampleRuntime_Reload() {
	scripts := script(string(napper("60")))
	rt, err := luabridge.Load(scripts, luabridge.OnReload(func(r luabridge.Report) {
		fmt.Println("version", r.Version, r.Changed, "kept", r.Kept, "refused", r.Err != nil)
	}))
	succeed(err)
	agent := must(rt.Spawn("wolf", nil))
	must(agent.Tick(time.Second))

	scripts["ai.lua"].Data = napper("(")
	if err := rt.Reload(); err != nil {
		fmt.Println("the old scripts run on")
	}
	scripts["ai.lua"].Data = napper("1")
	succeed(rt.Reload())
	fmt.Println(agent.Tick(time.Second)) // the timer has kept its start
	// Output:
	// version 1 [ai.lua] kept 0 refused true
	// the old scripts run on
	// version 2 [ai.lua] kept 1 refused false
	// success <nil>
}

func ExampleRuntime_Stage() {
	scripts := script(string(napper("60")))
	rt := must(luabridge.Load(scripts))
	agent := must(rt.Spawn("wolf", nil))

	scripts["ai.lua"].Data = napper("0")
	staged := make(chan error)
	go func() { staged <- rt.Stage() }() // the game could go on ticking meanwhile
	succeed(<-staged)
	fmt.Println(agent.Tick(time.Second))
	// Output: success <nil>
}

func ExampleRuntime_Restore() {
	scripts := script(string(napper("1")))
	agent := must(must(luabridge.Load(scripts)).Spawn("wolf", &Wolf{}))
	must(agent.Tick(time.Second))
	save, err := agent.Save()
	succeed(err)

	rt := must(luabridge.Load(scripts)) // in another process
	restored, err := rt.Restore(save, &Wolf{})
	succeed(err)
	fmt.Println(restored.Tick(time.Second))
	// Output: success <nil>
}

// wolves saves a wolf as its id.
type wolves map[int64]*Wolf

func (wolves) Encode(value any) ([]byte, error) {
	if wolf, ok := value.(*Wolf); ok {
		return strconv.AppendInt(nil, wolf.ID, 10), nil
	}
	return nil, fmt.Errorf("cannot save a %T", value)
}

func (w wolves) Decode(data []byte) (any, error) {
	id, err := strconv.ParseInt(string(data), 10, 64)
	return w[id], err // a wolf that is gone becomes nil
}

func ExampleCodec() {
	world := wolves{7: {ID: 7}}
	rt := must(luabridge.Load(script(string(napper("1"))), luabridge.Codec(world), luabridge.Expose[Wolf](nil)))
	agent := must(rt.Spawn("wolf", nil, bt.WithValue("leader", world[7]), bt.WithValue("den", Vec2{1, 2})))
	for key, value := range must(rt.Restore(must(agent.Save()), nil)).Blackboard().All() {
		fmt.Println(key, value)
	}
	// Output:
	// den Vec2{x = 1, y = 2}
	// leader Wolf{id = 7}
}
