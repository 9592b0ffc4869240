-- Stands in for the game's actor: a creature on a line.

---@class demon.Creature
---@field name string
---@field x number
---@field diary string[] What it has done, for scenarios to read.
local Creature = {}
Creature.__index = Creature

local SPEED = 4

---@param name string
---@param x number
---@return demon.Creature
function Creature.new(name, x) return setmetatable({ name = name, x = x, diary = {} }, Creature) end

---@param other demon.Creature
---@return number
function Creature:distance_to(other) return math.abs(other.x - self.x) end

---@param other demon.Creature
---@param seconds number
function Creature:move_towards(other, seconds) self.x = self.x + (other.x > self.x and SPEED or -SPEED) * seconds end

---@param other demon.Creature
function Creature:roar_at(other) table.insert(self.diary, "roars at " .. other.name) end

---@param why bt.Outcome
function Creature:stop(why) table.insert(self.diary, "stops: " .. why) end

---@param other demon.Creature
function Creature:maul(other) table.insert(self.diary, "mauls " .. other.name) end

return Creature
