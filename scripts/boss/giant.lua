-- Stands in for the game's actor: a giant on a line.

---@alias boss.Place { x: number }

---@class boss.Giant
---@field x number
---@field hp number
---@field moves string[] What it has performed, for scenarios to read.
local Giant = {}
Giant.__index = Giant

local SPEED = 4

---@return boss.Giant
function Giant.new() return setmetatable({ x = 0, hp = 100, moves = {} }, Giant) end

---@param place boss.Place
---@return number
function Giant:distance_to(place) return math.abs(place.x - self.x) end

---@param place boss.Place
---@param seconds number
function Giant:move_towards(place, seconds)
  self.x = self.x + math.max(-SPEED * seconds, math.min(SPEED * seconds, place.x - self.x))
end

---@param move string
function Giant:perform(move) table.insert(self.moves, move) end

return Giant
