// Package game is what the server gives its scripts.
package game

import (
	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge"
)

// Vec is a position.
type Vec struct{ X, Y float64 }

// Tile is a place on the map's grid.
type Tile [2]int16

// Mood is how a mob feels.
type Mood int

// The moods.
const (
	Calm Mood = iota
	Angry
)

// Mob is an actor.
type Mob struct {
	ID      int  `lua:"id,readonly"`
	HP      int  `lua:"hp"`
	Faction int  `lua:"faction"`
	Mood    Mood `lua:"mood"`
	Pos     Vec  `lua:"pos"`
	Tile    Tile `lua:"tile"`
	shield  int
}

// Heal gives hit points back, up to 100.
func (m *Mob) Heal(points int) { m.HP = min(m.HP+points, 100) }

// Options returns what the server gives to luabridge.Load.
func Options() []luabridge.Option {
	return []luabridge.Option{
		luabridge.Expose[Vec](nil, luabridge.Vector()),
		luabridge.Expose[Tile](nil, luabridge.Vector()),
		luabridge.Enum(map[string]Mood{"calm": Calm, "angry": Angry}),
		luabridge.Expose[Mob](luabridge.Methods{"heal": (*Mob).Heal},
			luabridge.Property("shield", func(m *Mob) int { return m.shield }, func(m *Mob, points int) { m.shield = points })),
		luabridge.Global("Faction", map[string]int{"PLAYER": 1, "MONSTER": 2}),
		luabridge.Leaves(bt.Action("go_home", func(r bt.Run) bt.Status {
			r.Actor().(*Mob).Pos = Vec{}
			return bt.Success
		})),
		luabridge.Kinds(&bt.Kind{
			Name: "twice", Doc: "Ticks its child again if it succeeds.", MinChildren: 1, MaxChildren: 1,
			Tick: func(c bt.Control) bt.Status {
				if status := c.Tick(0); status != bt.Success {
					return status
				}
				return c.Tick(0)
			},
		}),
	}
}
