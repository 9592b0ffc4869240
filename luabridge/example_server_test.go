package luabridge_test

import (
	"bytes"
	"fmt"
	"time"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge"
)

const hunter = `local bt = require "bt"
	bt.tree { name = "corpse", bt.idle }
	return bt.tree { name = "wolf", bt.action("hunt", function(actor, bb)
		bb.target = bb.target or actor.pack[1]
		bb.threat = bb.threat or { [bb.target] = 10 }
		return RUNNING
	end) }`

func ExampleRuntime_TickFor() {
	rt := must(luabridge.Load(script(hunter)))
	must(rt.Spawn("corpse", nil))
	for range 2 {
		succeed(rt.TickFor(time.Second/30, 5*time.Millisecond))
	}
	stats := rt.Stats()
	fmt.Println(stats.Agents, stats.Resting, stats.Ticked, stats.PutOff)
	// Output: 1 1 1 0
}

func ExampleRuntime_Forget() {
	rt := must(luabridge.Load(script(hunter), luabridge.Expose[Wolf](nil)))
	dead := &Wolf{ID: 2}
	rival, corpse := must(rt.Spawn("wolf", &Wolf{Pack: []*Wolf{dead}})), must(rt.Spawn("corpse", dead))
	succeed(rt.Tick(time.Second))

	succeed(corpse.Close())
	rt.Forget(dead)
	*dead = Wolf{ID: 3} // back in the pool, and safe to use again

	fmt.Println(rival.Blackboard().Get("target"), rival.Blackboard().Get("threat"))
	// Output: nil {}
}

func ExampleRuntime_SaveAll() {
	alpha, beta := &Wolf{ID: 1}, &Wolf{ID: 2}
	codec := luabridge.Codec(wolves{1: alpha, 2: beta})
	here, there := must(luabridge.Load(script(hunter), codec)), must(luabridge.Load(script(hunter), codec))
	party := []*bt.Agent{must(here.Spawn("wolf", alpha, bt.WithSquad("pack"))), must(here.Spawn("wolf", beta, bt.WithSquad("pack")))}

	var save bytes.Buffer
	succeed(here.SaveAll(&save, party...))
	for _, agent := range party {
		agent.Discard()
	}
	arrived, err := there.RestoreAll(&save)

	fmt.Println(len(arrived), len(there.Crowd().Squad("pack").Members()), err)
	// Output: 2 2 <nil>
}

func ExampleRuntime_Prepare() {
	rt, published := must(luabridge.Load(script(hunter))), script(hunter+" -- tuned")

	next, err := rt.Prepare(published) // on any goroutine
	succeed(err)
	digest := next.Digest() // tell the other servers, and wait until they are all ready
	succeed(next.Commit())  // on the game's goroutine

	fmt.Println(rt.Digest() == digest, rt.Stats().Reloads)
	// Output: true 1
}

func ExampleRuntime_Crowd_history() {
	rt := must(luabridge.Load(script(`local bt = require "bt"
		return bt.tree { name = "wolf", bt.sequence { memory = true,
			bt.wait { seconds = 1, name = "stalk" }, bt.action("bite", function(_, bb) return bb.prey.hp end) } }`)))
	must(rt.Spawn("wolf", nil))

	stop := rt.Crowd().KeepHistory()
	defer stop()
	for range 2 {
		for _, problem := range bt.DiagnosticsOf(rt.Tick(time.Second)) {
			fmt.Println(problem.Pos, problem.History)
		}
	}
	// Output: ai.lua:3 [1s: wait "stalk"]
}
