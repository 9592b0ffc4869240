package luabridge_test

import (
	"errors"
	"fmt"
	"log"
	"log/slog"
	"math"
	"os"
	"testing/fstest"
	"time"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge"
)

// script is a folder with one file.
func script(source string) fstest.MapFS { return fstest.MapFS{"ai.lua": {Data: []byte(source)}} }

// must and succeed stand for a game's own handling of errors.
func must[T any](value T, err error) T {
	succeed(err)
	return value
}

func succeed(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func ExampleLoad() {
	_, err := luabridge.Load(script(`local bt = require "bt"
		return bt.tree { name = "guard", bt.sequnce {
			bt.wait { seconds = -1 },
		} }`))
	for _, problem := range bt.DiagnosticsOf(err) {
		fmt.Println(problem)
	}
	// Output:
	// ai.lua:2: there is no bt.sequnce
	//   hint: did you mean "sequence"?
	// ai.lua:3: option "seconds" of wait must be a number of seconds, 0 or more, not -1
}

type Vec2 struct {
	X float64 `lua:"x"`
	Y float64 `lua:"y"`
}

type Wolf struct {
	ID   int64   `lua:"id,readonly"`
	Pos  Vec2    `lua:"pos"`
	Pack []*Wolf `lua:"pack"`
}

func (w *Wolf) DistanceTo(p Vec2) float64 { return math.Hypot(p.X-w.Pos.X, p.Y-w.Pos.Y) }

func ExampleExpose() {
	scripts := script(`local bt = require "bt"
		return bt.tree { name = "wolf", bt.action("regroup", function(actor)
			for _, other in ipairs(actor.pack) do
				if actor:distance_to(other.pos) > 10 then
					actor.pos = { x = other.pos.x - 1, y = other.pos.y }
				end
			end
			actor.pos.y = actor.pos.y + 1
			return SUCCESS
		end) }`)
	rt, err := luabridge.Load(scripts,
		luabridge.Expose[Wolf](luabridge.Methods{"distance_to": (*Wolf).DistanceTo}),
		luabridge.Expose[Vec2](nil))
	succeed(err)
	wolf := &Wolf{Pack: []*Wolf{{Pos: Vec2{30, 40}}}}
	must(rt.Spawn("wolf", wolf))
	succeed(rt.Tick(time.Second))
	fmt.Println(wolf.Pos)
	// Output: {29 41}
}

func ExampleGlobal() {
	type World struct {
		Hour int `lua:"hour,readonly"`
	}
	scripts := script(`local bt = require "bt"
		return bt.tree { name = "owl", bt.condition("hoots", function()
			return world.hour >= DUSK and play_sound("hoot")
		end) }`)
	rt, err := luabridge.Load(scripts,
		luabridge.Global("world", &World{Hour: 22}),
		luabridge.Global("DUSK", 20),
		luabridge.Global("play_sound", func(name string) { fmt.Println(name) }))
	succeed(err)
	must(rt.Spawn("owl", nil))
	succeed(rt.Tick(time.Second))
	// Output: hoot
}

func ExampleLeaves() {
	type howling struct {
		Times int `lua:"times"`
	}
	howl := bt.ActionOf("howl", func(r bt.Run, p *howling) bt.Status {
		fmt.Println("wolf", r.Actor().(*Wolf).ID, "howls", p.Times, "times")
		return bt.Success
	})
	rt, err := luabridge.Load(script(`local bt = require "bt"
		return bt.tree { name = "wolf", bt.leaf "howl" { times = 3 } }`),
		luabridge.Leaves(howl))
	succeed(err)
	must(rt.Spawn("wolf", &Wolf{ID: 7}))
	succeed(rt.Tick(time.Second))
	// Output: wolf 7 howls 3 times
}

func ExampleKinds() {
	chance := &bt.Kind{
		Name: "chance", Doc: "Runs its child with some probability.", MinChildren: 1, MaxChildren: 1,
		Options: []bt.Param{{Name: "percent", Type: bt.NumberType, Required: true}},
		Tick: func(c bt.Control) bt.Status {
			if c.First() && float64(c.Agent().Random()%100) >= c.Number("percent") {
				return bt.Failure
			}
			return c.Tick(0)
		},
	}
	rt, err := luabridge.Load(script(`local bt = require "bt"
		return bt.tree { name = "wolf", bt.chance { percent = 100, bt.idle } }`),
		luabridge.Kinds(chance))
	succeed(err)
	fmt.Println(must(rt.Spawn("wolf", nil)).Tick(time.Second))
	// Output: running <nil>
}

func ExampleTrees() {
	scripts := script(`local bt = require "bt"
		bt.condition("is_hungry", function(_, bb, p) return bb.hunger > p.above end)`)
	rt, err := luabridge.Load(scripts, luabridge.Trees(&bt.Definition{
		Name: "wolf",
		Root: bt.Sequence(bt.Ref("is_hungry").With("above", 50), bt.Wait(time.Minute)),
	}))
	succeed(err)
	fmt.Println(must(rt.Spawn("wolf", nil, bt.WithValue("hunger", 80))).Tick(time.Second))
	fmt.Println(rt.Trees()[0].Name(), rt.Library().Leaves()[0].Name)
	// Output:
	// running <nil>
	// wolf is_hungry
}

func ExampleOnAction() {
	type animation struct {
		Clip string `lua:"clip"`
		Loop bool   `lua:"loop"`
	}
	scripts := script(`local bt = require "bt"
		return bt.tree { name = "wolf", bt.action("prowl", {
			details = { clip = "walk", loop = true },
			tick = function() return RUNNING end,
		}) }`)
	animate := luabridge.OnAction(func(r bt.Run, name string, details bt.Value) {
		if a, ok := bt.As[animation](details); ok {
			fmt.Println(r.Agent().Label(), name, a.Clip, a.Loop)
		}
	})
	rt := must(luabridge.Load(scripts, animate))
	must(rt.Spawn("wolf", nil))
	succeed(rt.Tick(time.Second))
	succeed(rt.Tick(time.Second))
	// Output: wolf#1 prowl walk true
}

func ExampleBudget() {
	rt := must(luabridge.Load(script(`local bt = require "bt"
		return bt.tree { name = "wolf", bt.action("think", function()
			while true do end
		end) }`), luabridge.Budget(10_000), luabridge.LoadBudget(100_000)))
	agent := must(rt.Spawn("wolf", nil))
	_, err := agent.Tick(time.Second)
	if d, ok := errors.AsType[*bt.Diagnostic](err); ok {
		fmt.Println(d.Pos, d.Code, d.Node)
	}
	// Output: ai.lua:3 budget wolf > think
}

func ExampleLogger() {
	timeless := func(_ []string, a slog.Attr) slog.Attr {
		if a.Key == slog.TimeKey {
			return slog.Attr{}
		}
		return a
	}
	logger := slog.New(slog.NewTextHandler(os.Stdout, &slog.HandlerOptions{ReplaceAttr: timeless}))
	rt := must(luabridge.Load(script(`local bt = require "bt"
		print("loading wolves")
		return bt.tree { name = "wolf", bt.action("hunt", function(_, bb) return bb.prey.near end) }`),
		luabridge.Logger(logger)))
	for range 500 {
		must(rt.Spawn("wolf", nil))
	}
	for range 2 {
		_ = rt.Tick(time.Second)
	}
	fmt.Println(rt.Errors()[0].Count)
	// Output:
	// level=INFO msg="loading wolves" at=ai.lua:2
	// level=ERROR msg="attempt to index `bb.prey`, which is nil" at=ai.lua:3 node="wolf > hunt" hint="" count=500 first_agent=1
	// 1000
}

func ExampleSeed() {
	scripts := script(`local bt = require "bt"
		return bt.tree { name = "die", bt.action("roll", function(_, bb) bb.roll = math.random(1e6) return true end) }`)
	roll := func(options ...luabridge.Option) string {
		agent := must(must(luabridge.Load(scripts, options...)).Spawn("die", nil))
		must(agent.Tick(time.Second))
		return agent.Blackboard().Get("roll").String()
	}
	fmt.Println(roll(luabridge.Seed(1)) == roll(luabridge.Seed(1), luabridge.Interpreted()), roll(luabridge.Seed(1)) == roll(luabridge.Seed(2)))
	// Output: true false
}
