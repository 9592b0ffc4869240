package main

import (
	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/luabridge"
)

type colonist struct {
	Hunger    float64 `lua:"hunger"`
	Fatigue   float64 `lua:"fatigue"`
	x, y      float64
	animation string
	// frames depends on the animation of every tick, so that the checksum sees the order of exits and enters.
	frames int
}

func (c *colonist) distanceTo(x, y float64) float64 {
	_, _, distance := stride(c.x, c.y, x, y, 0)
	return distance
}

func (c *colonist) moveTowards(x, y, step float64) (left float64) {
	c.x, c.y, left = stride(c.x, c.y, x, y, step)
	return left
}

func (c *colonist) play(animation string) { c.animation = animation }

func (c *colonist) step(int) (string, float64) {
	c.Hunger, c.Fatigue, c.frames = c.Hunger+0.5, c.Fatigue+0.25, c.frames+len(c.animation)
	return "", 0
}

func (c *colonist) addTo(sum float64) float64 {
	return sum + c.x + c.y + c.Hunger + c.Fatigue + float64(c.frames)
}

func colony() workload {
	return workload{
		name: "colony", about: "deep trees with memory, timers and subtrees", tree: "colonist", usual: size{1000, 100},
		cast: each(func(i int) *colonist {
			return &colonist{
				x: float64(i * 3 % 20), y: float64(i * 7 % 20), Hunger: float64(i * 11 % 90), Fatigue: float64(i * 13 % 80),
				animation: "stand",
			}
		}),
		values: func(i int) map[string]any {
			return map[string]any{
				"home_x": i % 9, "home_y": i % 7, "store_x": 10, "store_y": 10, "mine_x": i * 5 % 31, "mine_y": i * 3 % 23,
				"quarry_x": i % 19, "quarry_y": 15, "region": i % 17,
			}
		},
		counters: []string{"load", "stored", "walked", "setbacks", "leisure"},
		expose: []luabridge.Option{luabridge.Expose[colonist](luabridge.Methods{
			"distance_to": (*colonist).distanceTo, "move_towards": (*colonist).moveTowards, "play": (*colonist).play,
		})},
		proxies: colonyProxies,
	}
}

func colonyProxies(L *lua.LState) func(actor) lua.LValue {
	distanceTo := method(L, func(L *lua.LState, c *colonist) lua.LValue {
		return lua.LNumber(c.distanceTo(numberAt(L, 2), numberAt(L, 3)))
	})
	moveTowards := method(L, func(L *lua.LState, c *colonist) lua.LValue {
		return lua.LNumber(c.moveTowards(numberAt(L, 2), numberAt(L, 3), numberAt(L, 4)))
	})
	play := method(L, func(L *lua.LState, c *colonist) lua.LValue { c.play(L.CheckString(2)); return lua.LNil })
	return class(L, func(c *colonist, key string) lua.LValue {
		switch key {
		case "hunger":
			return lua.LNumber(c.Hunger)
		case "fatigue":
			return lua.LNumber(c.Fatigue)
		case "distance_to":
			return distanceTo
		case "move_towards":
			return moveTowards
		case "play":
			return play
		}
		return lua.LNil
	}, func(L *lua.LState, c *colonist, key string) {
		switch key {
		case "hunger":
			c.Hunger = numberAt(L, 3)
		case "fatigue":
			c.Fatigue = numberAt(L, 3)
		}
	}).wrapActor
}
