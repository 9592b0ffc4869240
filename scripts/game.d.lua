---@meta _
-- What the game gives its scripts, for the editor and for `btlua check`.
-- The game writes this file with check.WriteDefinitions; until it does, you may edit it.

---@class bt.Actor
---@field [any] any
