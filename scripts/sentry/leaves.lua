-- What the sentry can ask and do. Places are numbers, along a wall.
local bt = require "bt"

local leaves = {}

-- Also notes where the enemy is, so that a search for one that has gone starts there.
leaves.sees_enemy = bt.condition("sees_enemy", function(actor, bb)
  local seen = bb.enemy ~= nil and math.abs(bb.enemy - actor.x) < 8
  if seen then
    bb.noise = bb.enemy
  end
  return seen
end)

leaves.go_to = bt.action("go_to", {
  params = { target = bt.key },
  tick = function(actor, bb, p) return actor:walk_towards(bb[p.target], bb.delta) and SUCCESS or RUNNING end,
})

leaves.taunt = bt.action("taunt", function(actor)
  actor:act("taunts")
  return SUCCESS
end)

leaves.strike = bt.task("strike", function(actor, _, _, run)
  run:sleep(0.5)
  actor:act("strikes")
end)

return leaves
