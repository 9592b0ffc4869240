-- Stands in for the game's actor: a fighter on a line.

---@class fighter.Body
---@field x number
---@field wounds number[] The damage of each blow that it has taken.
local Body = {}
Body.__index = Body

local SPEED = 4

---@param x number
---@return fighter.Body
function Body.new(x) return setmetatable({ x = x, wounds = {} }, Body) end

---@param other fighter.Body
---@return number
function Body:distance_to(other) return math.abs(other.x - self.x) end

---@param other fighter.Body
---@param seconds number
function Body:move_towards(other, seconds) self.x = self.x + (other.x > self.x and SPEED or -SPEED) * seconds end

---@param other fighter.Body
---@param seconds number
function Body:move_away(other, seconds) self:move_towards(other, -seconds) end

---@param other fighter.Body
---@param damage number
function Body:hit(other, damage) table.insert(other.wounds, damage) end

return Body
