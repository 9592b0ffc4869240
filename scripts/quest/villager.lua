-- Stands in for the game's actor: someone who talks to players, and pays them.

---@class quest.Villager
---@field said string[] What it has said, for scenarios to read.
---@field paid table<string, number>
local Villager = {}
Villager.__index = Villager

---@return quest.Villager
function Villager.new() return setmetatable({ said = {}, paid = {} }, Villager) end

---@param player string
---@param text string
function Villager:say(player, text) table.insert(self.said, player .. ": " .. text) end

---@param player string
---@param gold number
function Villager:pay(player, gold) self.paid[player] = (self.paid[player] or 0) + gold end

return Villager
