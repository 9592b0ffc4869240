package luabridge_test

import (
	"fmt"
	"io/fs"
	"time"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge"
)

// What follows, up to the glue, stands for a game and its libraries, which know nothing of scripts.

type (
	EntityID uint32
	Position [3]float32
	Faction  uint8
)

const (
	Deer Faction = iota
	Wolves
)

// Components holds one slice for each component, indexed by entity.
type Components struct {
	Pos     []Position
	HP      []float32
	Faction []Faction
}

func (c *Components) Add(pos Position, hp float32, faction Faction) EntityID {
	c.Pos, c.HP, c.Faction = append(c.Pos, pos), append(c.HP, hp), append(c.Faction, faction)
	return EntityID(len(c.HP) - 1)
}

// Find returns the first living entity that passes a test, or nil.
func (c *Components) Find(test func(EntityID) bool) *EntityID {
	for e := range EntityID(len(c.HP)) {
		if c.HP[e] > 0 && test(e) {
			return &e
		}
	}
	return nil
}

// The glue.

func loadAI(scripts fs.FS, world *Components) (*luabridge.Runtime, error) {
	return luabridge.Load(scripts,
		luabridge.Global("world", world),
		luabridge.Expose[Components](luabridge.Methods{"find": (*Components).Find}),
		luabridge.Expose[Position](nil, luabridge.Vector()),
		luabridge.Enum(map[string]Faction{"deer": Deer, "wolves": Wolves}),
		luabridge.Expose[EntityID](
			luabridge.Methods{"hurt": func(e EntityID, damage float32) { world.HP[e] -= damage }},
			luabridge.Property("hp", func(e EntityID) float32 { return world.HP[e] }, nil),
			luabridge.Property("faction", func(e EntityID) Faction { return world.Faction[e] }, nil),
			luabridge.Property("pos",
				func(e EntityID) Position { return world.Pos[e] },
				func(e EntityID, pos Position) { world.Pos[e] = pos })))
}

// bury is called as an entity dies. Its id can then be used again.
func bury(rt *luabridge.Runtime, e EntityID) {
	if agent := rt.Crowd().AgentOf(e); agent != nil {
		succeed(agent.Close())
	}
	rt.Forget(e)
}

var hunting = script(`local bt = require "bt"
	local hunt = bt.action("hunt", function(actor, bb)
		bb.prey = bb.prey or world:find(function(e) return e.faction == "deer" end)
		if not bb.prey then return FAILURE end
		if actor.pos:distance(bb.prey.pos) > 1 then
			actor.pos = actor.pos + (bb.prey.pos - actor.pos):normalized() * 2
		else
			bb.prey:hurt(5)
		end
		return RUNNING
	end)
	return bt.tree { name = "wolf", hunt }`)

func Example_ecs() {
	world := &Components{}
	rt := must(loadAI(hunting, world))
	wolf, deer := world.Add(Position{}, 20, Wolves), world.Add(Position{0, 5, 0}, 10, Deer)
	agent := must(rt.Spawn("wolf", wolf))
	for world.HP[deer] > 0 {
		succeed(rt.Tick(time.Second))
	}
	prey, _ := bt.Get[EntityID](agent.Blackboard(), "prey")
	fmt.Println(world.Pos[wolf], prey == deer)
	bury(rt, deer)
	fmt.Println(agent.Blackboard().Get("prey"))
	// Output:
	// [0 4 0] true
	// nil
}
