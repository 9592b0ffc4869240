-- Stands in for the game's actor: a player on a pitch that is one line.

---@alias soccer.Thing { x: number }
---@alias soccer.Pitch { ball: soccer.Thing?, players: soccer.Player[] }
---@alias soccer.Animation { clip: string, loop: boolean, queued: boolean }

---@class soccer.Player
---@field x number
---@field pitch soccer.Pitch
---@field calls integer How often it has called for the ball.
---@field played soccer.Animation[]
local Player = {}
Player.__index = Player

local SPEED = 4

---@param pitch soccer.Pitch
---@param x number
---@return soccer.Player
function Player.new(pitch, x)
  local player = setmetatable({ pitch = pitch, x = x, calls = 0, played = {} }, Player)
  table.insert(pitch.players, player)
  return player
end

---@param thing soccer.Thing
---@return number
function Player:distance_to(thing) return math.abs(thing.x - self.x) end

---@param thing soccer.Thing
---@param seconds number
function Player:move_towards(thing, seconds)
  self.x = self.x + math.max(-SPEED * seconds, math.min(SPEED * seconds, thing.x - self.x))
end

function Player:call_for_ball() self.calls = self.calls + 1 end

---@param ball soccer.Thing
---@param distance number
function Player:kick(ball, distance) ball.x = self.x + distance end

---@param animation soccer.Animation
function Player:play(animation) table.insert(self.played, animation) end

return Player
