-- Stands in for the game's actor in scenarios. In the game, a Go type has these methods.

---@alias Position { x: number, y: number }

---@class Walker
---@field x number
---@field y number
---@field facing number Degrees.
---@field moving boolean
local Walker = {}
Walker.__index = Walker

local SPEED = 10

---@param x number
---@param y number
---@return Walker
function Walker.new(x, y) return setmetatable({ x = x, y = y, facing = 0, moving = false }, Walker) end

---@param target Position
---@return number
function Walker:distance_to(target) return math.sqrt((target.x - self.x) ^ 2 + (target.y - self.y) ^ 2) end

---@param target Position
---@param seconds number
function Walker:move_towards(target, seconds)
  local share = math.min(1, SPEED * seconds / self:distance_to(target))
  self.x, self.y = self.x + (target.x - self.x) * share, self.y + (target.y - self.y) * share
  self.moving = true
end

function Walker:stop() self.moving = false end

---@param degrees number
function Walker:turn(degrees) self.facing = self.facing + degrees end

return Walker
