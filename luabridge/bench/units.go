package main

import (
	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/luabridge"
)

// unit has the number types that game servers use.
type unit struct {
	ID   uint32  `lua:"id,readonly"`
	X    float32 `lua:"x"`
	Y    float32 `lua:"y"`
	HP   int32   `lua:"hp"`
	Team uint8   `lua:"team,readonly"`
	Near []*unit `lua:"near,readonly"`
	said int
}

func (u *unit) position() (x, y float32) { return u.X, u.Y }
func (u *unit) move(dx, dy float32)      { u.X, u.Y = u.X+dx, u.Y+dy }
func (u *unit) say(text string)          { u.said += len(text) }

func (u *unit) hurt(amount int32, kind string) (dead bool) {
	if kind == "slash" {
		amount++
	}
	u.HP -= amount
	return u.HP <= 0
}

func (*unit) step(int) (string, float64) { return "", 0 }

func (u *unit) addTo(sum float64) float64 {
	return sum + float64(u.X) + float64(u.Y) + float64(u.HP) + float64(u.said)
}

func castUnits(actors []actor) {
	for i := 1; i <= len(actors); i++ {
		u := &unit{ID: uint32(i), X: float32(i * 37 % 60), Y: float32(i * 11 % 60), HP: int32(30 + i%70), Team: uint8(i % 3)}
		for _, earlier := range actors[max(i-4, 0) : i-1] {
			other := earlier.(*unit)
			u.Near, other.Near = append(u.Near, other), append(other.Near, u)
		}
		actors[i-1] = u
	}
}

// idioms are leaves in the styles that scripters bring.
func idioms() (all []workload) {
	for _, w := range []workload{
		{name: "flock", about: "a vector class", usual: size{1000, 40}},
		{name: "duel", about: "classes, closures and a sort", usual: size{1000, 40}},
		{name: "errand", about: "tasks that walk, sleep and format strings", usual: size{1000, 100}},
		{name: "maze", about: "a search with a heap", usual: size{200, 20}},
		{name: "gossip", about: "patterns, templates, varargs and pcall", usual: size{1000, 30}},
		{name: "planner", about: "pairs, copies and tables that are kept", usual: size{500, 30}},
		{name: "quest", about: "joined keys, sets of integers, recursion and caught errors", usual: size{1000, 30}},
	} {
		w.tree, w.cast, w.proxies, w.meddles = "unit", castUnits, unitProxies, true
		w.values = func(int) map[string]any { return nil }
		w.expose = []luabridge.Option{luabridge.Expose[unit](luabridge.Methods{
			"position": (*unit).position, "move": (*unit).move, "say": (*unit).say, "hurt": (*unit).hurt,
		})}
		all = append(all, w)
	}
	return all
}

// unitProxy keeps a unit's neighbours as a Lua list.
type unitProxy struct {
	*unit
	near *lua.LTable
}

func unitProxies(L *lua.LState) func(actor) lua.LValue {
	methods := map[string]lua.LValue{
		"position": L.NewFunction(func(L *lua.LState) int {
			x, y := selfAt[*unitProxy](L, 1).position()
			L.Push(lua.LNumber(x))
			L.Push(lua.LNumber(y))
			return 2
		}),
		"move": method(L, func(L *lua.LState, u *unitProxy) lua.LValue {
			u.move(float32(numberAt(L, 2)), float32(numberAt(L, 3)))
			return lua.LNil
		}),
		"say": method(L, func(L *lua.LState, u *unitProxy) lua.LValue { u.say(L.CheckString(2)); return lua.LNil }),
		"hurt": method(L, func(L *lua.LState, u *unitProxy) lua.LValue {
			return lua.LBool(u.hurt(int32(numberAt(L, 2)), L.CheckString(3)))
		}),
	}
	var units metatable
	handles := map[actor]lua.LValue{}
	handle := func(a actor) lua.LValue {
		if handles[a] == nil {
			handles[a] = units.wrap(&unitProxy{unit: a.(*unit)})
		}
		return handles[a]
	}
	units = class(L, func(u *unitProxy, key string) lua.LValue {
		switch key {
		case "id":
			return lua.LNumber(u.ID)
		case "x":
			return lua.LNumber(u.X)
		case "y":
			return lua.LNumber(u.Y)
		case "hp":
			return lua.LNumber(u.HP)
		case "team":
			return lua.LNumber(u.Team)
		case "near":
			if u.near == nil {
				u.near = L.CreateTable(len(u.Near), 0)
				for _, other := range u.Near {
					u.near.Append(handle(other))
				}
			}
			return u.near
		}
		return methods[key]
	}, func(L *lua.LState, u *unitProxy, _ string) { u.HP = int32(numberAt(L, 3)) })
	return handle
}
