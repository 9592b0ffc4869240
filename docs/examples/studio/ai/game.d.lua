---@meta _
-- What the game gives its scripts, for the editor and for `btlua check`.
-- The game writes this file with check.WriteDefinitions; until it does, you may edit it.

---@type table<string, integer>
Faction = { ["MONSTER"] = 2, ["PLAYER"] = 1 }

---@class Mob
---@field id integer Read-only.
---@field hp integer
---@field faction integer
---@field mood Mood
---@field pos Vec
---@field tile Tile
---@field shield integer
---@field heal fun(self: Mob, arg1: integer)

---@alias Mood "angry"|"calm"

---@class Tile.members
---@field x int16
---@field y int16
---@field [integer] int16
---@field distance fun(self: Tile, to: Tile|table): number
---@field dot fun(self: Tile, other: Tile|table): number
---@field length fun(self: Tile): number
---@field normalized fun(self: Tile): Tile

---@class (partial) Tile: Tile.members, bt.Vector
---@operator add(Tile|table): Tile
---@operator sub(Tile|table): Tile
---@operator mul(Tile|table|number): Tile
---@operator div(Tile|table|number): Tile
---@operator unm: Tile

---@class Vec.members
---@field x number
---@field y number
---@field distance fun(self: Vec, to: Vec|table): number
---@field dot fun(self: Vec, other: Vec|table): number
---@field length fun(self: Vec): number
---@field normalized fun(self: Vec): Vec

---@class (partial) Vec: Vec.members, bt.Vector
---@operator add(Vec|table): Vec
---@operator sub(Vec|table): Vec
---@operator mul(Vec|table|number): Vec
---@operator div(Vec|table|number): Vec
---@operator unm: Vec

---@class bt.Vector

---@alias int16 integer

---@class bt.Actor: Mob

---@class bt
local bt = {}

-- btlua: kind {"name":"twice","children":[1,1]}

---@class bt.options.twice: bt.Options
---@field [integer] bt.Node
---@field [string] "no such option"

---Ticks its child again if it succeeds.
---@param options bt.options.twice
---@return bt.Node
bt.twice = function(options) end

-- btlua: action {"name":"go_home"}

---@class bt.parameters.go_home: bt.LeafOptions
---@field [string] any

---@class bt.leaf.go_home: bt.Node
---@overload fun(parameters?: bt.parameters.go_home): bt.leaf.go_home

---The game's action.
---@param name "go_home"
---@return bt.leaf.go_home
function bt.leaf(name) end
