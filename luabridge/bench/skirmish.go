package main

import (
	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/luabridge"
)

// band is how many soldiers are within reach of each other.
const band = 12

type vec2 struct {
	X float64 `lua:"x"`
	Y float64 `lua:"y"`
}

type soldier struct {
	Pos        vec2       `lua:"pos"`
	Camp       vec2       `lua:"camp,readonly"`
	HP         float64    `lua:"hp"`
	Reload     int        `lua:"reload"`
	Team       string     `lua:"team,readonly"`
	Class      string     `lua:"class,readonly"`
	Stance     string     `lua:"stance"`
	Neighbours []*soldier `lua:"neighbours,readonly"`
	speed      float64
}

func (s *soldier) moveTowards(to vec2) (left float64) {
	s.Pos.X, s.Pos.Y, left = stride(s.Pos.X, s.Pos.Y, to.X, to.Y, s.speed)
	return left
}

func (s *soldier) hurt(damage float64) (dead bool) {
	s.HP -= damage
	return s.HP <= 0
}

func (s *soldier) step(int) (string, float64) {
	s.Reload = max(s.Reload-1, 0)
	return "", 0
}

func (s *soldier) addTo(sum float64) float64 {
	return sum + s.Pos.X + s.Pos.Y + s.HP + float64(len(s.Stance))
}

func castSoldiers(actors []actor) {
	for i := 1; i <= len(actors); i++ {
		camp := vec2{float64(i%2*40 + i*7%20), float64(i * 13 % 60)}
		s := &soldier{
			Pos: camp, Camp: camp, HP: float64(40 + i%61), speed: 0.75 + float64(i%3)*0.25,
			Team: []string{"red", "blue"}[i%2], Class: []string{"knight", "archer", "knight", "healer", "archer"}[i%5],
			Neighbours: make([]*soldier, 0, band-1),
		}
		if i%11 == 0 {
			s.Team = "neutral"
		}
		for _, earlier := range actors[(i-1)/band*band : i-1] {
			other := earlier.(*soldier)
			s.Neighbours, other.Neighbours = append(s.Neighbours, other), append(other.Neighbours, s)
		}
		actors[i-1] = s
	}
}

func skirmish() workload {
	return workload{
		name: "skirmish", about: "neighbour searches, vectors and strings", tree: "soldier", usual: size{600, 100},
		cast:     castSoldiers,
		values:   func(i int) map[string]any { return map[string]any{"flag_x": 25 + i%10, "flag_y": 25 + i%7} },
		counters: []string{"kills", "deaths"},
		expose: []luabridge.Option{
			luabridge.Expose[vec2](nil),
			luabridge.Expose[soldier](luabridge.Methods{"move_towards": (*soldier).moveTowards, "hurt": (*soldier).hurt}),
		},
		proxies: skirmishProxies,
		meddles: true,
	}
}

// soldierProxy keeps the Lua values of a soldier's members, so that most reads allocate nothing.
type soldierProxy struct {
	*soldier
	team, class, pos lua.LValue
	posWas           vec2
	neighbours       *lua.LTable
}

func skirmishProxies(L *lua.LState) func(actor) lua.LValue {
	vectors := class(L, func(v vec2, key string) lua.LValue {
		if key == "x" {
			return lua.LNumber(v.X)
		}
		return lua.LNumber(v.Y)
	}, nil)
	vectorAt := func(L *lua.LState, n int) vec2 {
		if t, ok := L.Get(n).(*lua.LTable); ok {
			return vec2{numberIn(t, "x"), numberIn(t, "y")}
		}
		return selfAt[vec2](L, n)
	}
	moveTowards := method(L, func(L *lua.LState, s *soldierProxy) lua.LValue { return lua.LNumber(s.moveTowards(vectorAt(L, 2))) })
	hurt := method(L, func(L *lua.LState, s *soldierProxy) lua.LValue { return lua.LBool(s.hurt(numberAt(L, 2))) })

	var handle func(*soldier) lua.LValue
	soldiers := class(L, func(s *soldierProxy, key string) lua.LValue {
		switch key {
		case "pos":
			if s.pos == nil || s.posWas != s.Pos {
				s.pos, s.posWas = vectors.wrap(s.Pos), s.Pos
			}
			return s.pos
		case "camp":
			return vectors.wrap(s.Camp)
		case "hp":
			return lua.LNumber(s.HP)
		case "reload":
			return lua.LNumber(s.Reload)
		case "team":
			return s.team
		case "class":
			return s.class
		case "neighbours":
			if s.neighbours == nil {
				s.neighbours = L.CreateTable(len(s.Neighbours), 0)
				for _, other := range s.Neighbours {
					s.neighbours.Append(handle(other))
				}
			}
			return s.neighbours
		case "move_towards":
			return moveTowards
		case "hurt":
			return hurt
		}
		return lua.LNil
	}, func(L *lua.LState, s *soldierProxy, key string) {
		switch key {
		case "pos":
			s.Pos = vectorAt(L, 3)
		case "hp":
			s.HP = numberAt(L, 3)
		case "reload":
			s.Reload = int(numberAt(L, 3))
		case "stance":
			s.Stance = L.CheckString(3)
		}
	})
	handles := map[*soldier]lua.LValue{}
	handle = func(s *soldier) lua.LValue {
		if handles[s] == nil {
			handles[s] = soldiers.wrap(&soldierProxy{soldier: s, team: lua.LString(s.Team), class: lua.LString(s.Class)})
		}
		return handles[s]
	}
	return func(a actor) lua.LValue { return handle(a.(*soldier)) }
}
