package main

import (
	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/luabridge"
)

type baker struct {
	Coins    int `lua:"coins"`
	Heat     int `lua:"heat"`
	id, said int
	x        float64
}

func (b *baker) walkTo(x float64) (arrived bool) {
	b.x += max(-1, min(1, x-b.x))
	return b.x == x
}

func (b *baker) say(line string) { b.said += len(line) }

func (b *baker) step(tick int) (string, float64) {
	b.Heat++
	switch n := tick + b.id*7; {
	case n%89 == 0:
		return "thief", float64(3 + b.id%6)
	case n%(13+b.id%23) == 0:
		return "order", float64(1 + (n+b.id)%4)
	case n%(5+b.id%9) == 0:
		return "paid", float64(n % 3)
	}
	return "", 0
}

func (b *baker) addTo(sum float64) float64 {
	return sum + b.x + float64(b.Coins) + float64(b.Heat) + float64(b.said)
}

func market() workload {
	return workload{
		name: "market", about: "tasks, events and tables", tree: "baker", usual: size{1000, 100},
		cast:     each(func(i int) *baker { return &baker{id: i, x: float64(i % 7), Coins: 50, Heat: i % 12} }),
		values:   func(int) map[string]any { return nil },
		counters: []string{"average", "refused", "chases"},
		expose:   []luabridge.Option{luabridge.Expose[baker](luabridge.Methods{"walk_to": (*baker).walkTo, "say": (*baker).say})},
		proxies:  marketProxies,
	}
}

func marketProxies(L *lua.LState) func(actor) lua.LValue {
	walkTo := method(L, func(L *lua.LState, b *baker) lua.LValue { return lua.LBool(b.walkTo(numberAt(L, 2))) })
	say := method(L, func(L *lua.LState, b *baker) lua.LValue { b.say(L.CheckString(2)); return lua.LNil })
	return class(L, func(b *baker, key string) lua.LValue {
		switch key {
		case "coins":
			return lua.LNumber(b.Coins)
		case "heat":
			return lua.LNumber(b.Heat)
		case "walk_to":
			return walkTo
		case "say":
			return say
		}
		return lua.LNil
	}, func(L *lua.LState, b *baker, key string) {
		switch key {
		case "coins":
			b.Coins = int(numberAt(L, 3))
		case "heat":
			b.Heat = int(numberAt(L, 3))
		}
	}).wrapActor
}
