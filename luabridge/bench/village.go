package main

import (
	"math"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge"
)

type villager struct {
	X      float64 `lua:"x"`
	Y      float64 `lua:"y"`
	HP     float64 `lua:"hp"`
	Hunger float64 `lua:"hunger"`
	speed  float64
}

func (v *villager) moveTowards(x, y float64) (left float64) {
	v.X, v.Y, left = stride(v.X, v.Y, x, y, v.speed)
	return left
}

func (v *villager) step(int) (string, float64) {
	v.Hunger += 0.5
	return "", 0
}

func (v *villager) addTo(sum float64) float64 { return sum + v.X + v.Y + v.HP + v.Hunger }

func village() workload {
	return workload{
		name: "village", about: "short leaves over numbers", tree: "villager", usual: size{10_000, 50},
		cast: each(func(i int) *villager {
			return &villager{
				X: float64(i * 37 % 100), Y: float64(i * 61 % 100), HP: float64(20 + i%81), Hunger: float64(i % 90),
				speed: 1 + float64(i%3)*0.5,
			}
		}),
		values: func(i int) map[string]any {
			values := map[string]any{
				"home_x": i * 3 % 100, "home_y": i * 5 % 100, "enemy_x": i * 17 % 100, "enemy_y": i * 23 % 100,
				"food_x": i * 29 % 100, "food_y": i * 31 % 100, "post_x": i * 41 % 100, "post_y": i * 43 % 100, "hits": 0,
			}
			if i%5 == 0 {
				values["truce"] = true
			}
			return values
		},
		counters: []string{"hits"},
		expose:   []luabridge.Option{luabridge.Expose[villager](luabridge.Methods{"move_towards": (*villager).moveTowards})},
		proxies:  villageProxies,
		inGo:     villageInGo,
	}
}

func villageProxies(L *lua.LState) func(actor) lua.LValue {
	moveTowards := method(L, func(L *lua.LState, v *villager) lua.LValue {
		return lua.LNumber(v.moveTowards(numberAt(L, 2), numberAt(L, 3)))
	})
	return class(L, func(v *villager, key string) lua.LValue {
		switch key {
		case "x":
			return lua.LNumber(v.X)
		case "y":
			return lua.LNumber(v.Y)
		case "hp":
			return lua.LNumber(v.HP)
		case "hunger":
			return lua.LNumber(v.Hunger)
		case "move_towards":
			return moveTowards
		}
		return lua.LNil
	}, func(L *lua.LState, v *villager, key string) {
		switch key {
		case "hp":
			v.HP = numberAt(L, 3)
		case "hunger":
			v.Hunger = numberAt(L, 3)
		}
	}).wrapActor
}

func villageInGo() bt.Element {
	type place struct {
		X     bt.Key  `lua:"x"`
		Y     bt.Key  `lua:"y"`
		Range float64 `lua:"range,optional"`
		Hits  bt.Key  `lua:"hits,optional"`
	}
	type limit struct {
		HP float64 `lua:"hp"`
	}
	type key struct {
		Key bt.Key `lua:"key"`
	}
	self := func(r bt.Run) *villager { return r.Actor().(*villager) }
	at := func(leaf *bt.Leaf, name string) *bt.Node { return leaf.With("x", name+"_x").With("y", name+"_y") }

	below := bt.ConditionOf("below", func(r bt.Run, p *limit) bool { return self(r).HP < p.HP })
	isHungry := bt.Condition("is_hungry", func(r bt.Run) bool { return self(r).Hunger > 80 })
	has := bt.ConditionOf("has", func(r bt.Run, p *key) bool { return !r.Get(p.Key).IsNil() })
	near := bt.ConditionOf("near", func(r bt.Run, p *place) bool {
		v := self(r)
		dx, dy := r.Number(p.X)-v.X, r.Number(p.Y)-v.Y
		return float64(dx*dx)+float64(dy*dy) <= p.Range*p.Range
	})
	goTo := bt.ActionOf("go_to", func(r bt.Run, p *place) bt.Status {
		if self(r).moveTowards(r.Number(p.X), r.Number(p.Y)) > 0 {
			return bt.Running
		}
		return bt.Success
	})
	rest := bt.Action("rest", func(r bt.Run) bt.Status {
		v := self(r)
		v.HP = min(100, v.HP+40)
		return bt.Success
	})
	attack := bt.ActionOf("attack", func(r bt.Run, p *place) bt.Status {
		self(r).HP -= 9
		hits := r.Number(p.Hits) + 1
		r.Set(p.Hits, bt.Number(hits))
		if int(hits)%10 != 0 {
			return bt.Running
		}
		r.Set(p.X, bt.Number(math.Mod(r.Number(p.X)*7+13, 100)))
		r.Set(p.Y, bt.Number(math.Mod(r.Number(p.Y)*3+29, 100)))
		return bt.Success
	})
	eat := bt.Action("eat", func(r bt.Run) bt.Status {
		self(r).Hunger = 0
		return bt.Success
	})
	nextPost := bt.ActionOf("next_post", func(r bt.Run, p *place) bt.Status {
		r.Set(p.X, bt.Number(math.Mod(r.Number(p.X)*11+17, 100)))
		r.Set(p.Y, bt.Number(math.Mod(r.Number(p.Y)*13+7, 100)))
		return bt.Success
	})

	return bt.Selector(
		bt.Sequence(below.With("hp", 25), at(goTo, "home"), rest),
		bt.Sequence(
			bt.Inverter(has.With("key", "truce")),
			at(near, "enemy").With("range", 20),
			bt.Selector(bt.Sequence(at(near, "enemy").With("range", 2), at(attack, "enemy")), at(goTo, "enemy")),
		),
		bt.Sequence(isHungry, at(goTo, "food"), eat),
		bt.Sequence(at(goTo, "post"), at(nextPost, "post")),
	)
}
