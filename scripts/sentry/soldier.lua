-- Stands in for the game's actor: a soldier on a wall.

---@class sentry.Soldier
---@field x number
---@field deeds table<string, integer> How often it has done each thing, for scenarios to read.
local Soldier = {}
Soldier.__index = Soldier

local SPEED = 4

---@return sentry.Soldier
function Soldier.new() return setmetatable({ x = 0, deeds = {} }, Soldier) end

---@param x number
---@param seconds number
---@return boolean arrived
function Soldier:walk_towards(x, seconds)
  local step = SPEED * seconds
  self.x = math.max(self.x - step, math.min(self.x + step, x))
  return math.abs(x - self.x) < 0.01
end

---@param deed string
function Soldier:act(deed) self.deeds[deed] = (self.deeds[deed] or 0) + 1 end

return Soldier
