package luabridge_test

import (
	"context"
	"fmt"
	"time"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge"
)

func ExampleRuntime_Tick() {
	rt := must(luabridge.Load(script(`local bt = require "bt"
		return bt.tree { name = "wolf", bt.action("age", function(_, bb) bb.age = bb.age + bb.delta return true end) }`)))
	must(rt.Spawn("wolf", nil, bt.WithLabel("ageless")))
	must(rt.Spawn("wolf", nil, bt.WithValue("age", 0)))
	must(rt.Spawn("wolf", nil, bt.WithValue("age", 0))).Pause()

	for _, problem := range bt.DiagnosticsOf(rt.Tick(time.Second)) {
		fmt.Println(problem.Agent.Label(), "failed at", problem.Pos)
	}
	for agent := range rt.Agents() {
		fmt.Println(agent.Blackboard().Get("age"))
	}
	// Output:
	// ageless failed at ai.lua:2
	// nil
	// 1
	// 0
}

type Sheep struct {
	ID     int    `lua:"id,readonly"`
	Pos    Vec2   `lua:"pos,shared"` // any agent reads it; the host moves it between ticks
	Fear   int    `lua:"fear"`       // only its own agent sees it
	Wool   *Wool  `lua:"wool"`
	Behind *Sheep `lua:"behind"`
}

type Wool struct {
	Length float64 `lua:"length"`
}

func (s *Sheep) Near(other *Sheep) bool { return other.Pos.X-s.Pos.X < 5 }

func ExampleWorkers() {
	scripts := script(`local bt = require "bt"
		return bt.tree { name = "sheep", bt.action("graze", function(actor)
			if actor.behind and actor.behind:near(actor) then
				bt.send(actor.behind, "bleat", { from = actor.id })
			end
			actor.fear = actor.fear + #bt.events("bleat")
			actor.wool.length = actor.wool.length + 1
			return SUCCESS
		end) }`)
	rt, err := luabridge.Load(scripts, luabridge.Workers(4),
		luabridge.Expose[Sheep](luabridge.Methods{"near": (*Sheep).Near}, luabridge.Shared("near")),
		luabridge.Expose[Wool](nil, luabridge.Owned()))
	succeed(err)
	last := &Sheep{ID: 1, Wool: &Wool{}}
	must(rt.Spawn("sheep", last))
	must(rt.Spawn("sheep", &Sheep{ID: 2, Wool: &Wool{}, Behind: last}))
	for range 3 {
		succeed(rt.Tick(time.Second))
	}
	fmt.Println(last.Fear, last.Wool.Length)
	// Output: 2 3
}

func ExampleRuntime_Crowd() {
	rt := must(luabridge.Load(script(`local bt = require "bt"
		return bt.tree { name = "wolf", bt.action("hunt", function(_, bb)
			bb.leads = bt.squad:claim("leader")
			bt.squad:add("steps", bt.squad.pace)
			return RUNNING
		end) }`)))
	pack := rt.Crowd().Squad("pack")
	succeed(pack.Set("pace", 2))
	for range 3 {
		must(rt.Spawn("wolf", nil, bt.WithSquad("pack")))
	}
	succeed(rt.Tick(time.Second))
	fmt.Println(pack.Get("steps"), pack.Holder("leader").Label())
	// Output: 6 wolf#1
}

func searchPath(ctx context.Context, from Vec2) ([]Vec2, error) {
	return []Vec2{from, {9, 9}}, ctx.Err()
}

func ExampleLeaves_async() {
	findPath := bt.Async("find_path",
		func(r bt.Run) func(context.Context) ([]Vec2, error) {
			from := r.Actor().(*Wolf).Pos // copied on the tick's goroutine
			return func(ctx context.Context) ([]Vec2, error) { return searchPath(ctx, from) }
		},
		func(r bt.Run, path []Vec2, err error) bt.Status {
			return bt.StatusOf(err == nil && r.Blackboard().Set("path", path) == nil)
		})
	rt := must(luabridge.Load(script(`local bt = require "bt"
		return bt.tree { name = "wolf", bt.leaf "find_path" { timeout = 3600 } }`), luabridge.Leaves(findPath)))
	agent := must(rt.Spawn("wolf", &Wolf{}))
	for must(agent.Tick(time.Millisecond)) == bt.Running {
		time.Sleep(time.Millisecond)
	}
	fmt.Println(agent.Blackboard().Get("path"))
	// Output: {Vec2{x = 0, y = 0}, Vec2{x = 9, y = 9}}
}
