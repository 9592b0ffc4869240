-- Stands in for the game's actor. How it moves is its own business: the leaves only say where to.

---@alias follower.Point { x: number, y: number }

---@class follower.Sprite
---@field x number
---@field y number
---@field colour string
---@field mouse follower.Point
local Sprite = { SPEED = 400 }
Sprite.__index = Sprite

---@param x number
---@param y number
---@return follower.Sprite
function Sprite.new(x, y) return setmetatable({ x = x, y = y, colour = "white", mouse = { x = 0, y = 0 } }, Sprite) end

---@return follower.Point
function Sprite:mouse_position() return { x = self.mouse.x, y = self.mouse.y } end

---@param point follower.Point
---@return number
function Sprite:distance_to(point) return math.sqrt((point.x - self.x) ^ 2 + (point.y - self.y) ^ 2) end

---Moves that many pixels in the direction of a point.
---@param point follower.Point
---@param pixels number
function Sprite:step(point, pixels)
  local distance = self:distance_to(point)
  if distance > 0 then
    self.x = self.x + (point.x - self.x) / distance * pixels
    self.y = self.y + (point.y - self.y) / distance * pixels
  end
end

---Never steps past the point, or it could circle it for ever.
---@param point follower.Point
---@param seconds number
function Sprite:move_towards(point, seconds) self:step(point, math.min(self.SPEED * seconds, self:distance_to(point))) end

return Sprite
