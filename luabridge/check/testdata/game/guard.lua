-- Uses all that the game of the tests gives.
local bt = require "bt"

local kept = world
local pause = PAUSE * TUNING.scale + #NAMES + world.size

local look = bt.action("look", function(actor, bb)
  actor:move_to({ x = 1, y = 2 })
  actor.pos.x = actor.id + actor.age + kept:nearest(actor.pos).hp + roll(1, 2, 3)
  for _, ally in ipairs(actor.allies) do
    bb.total = ally.hp + actor.ranks.first.hp
  end
  return actor.gear.anything or actor:describe() == ""
end)

return bt.tree {
  name = "guard",
  bt.sequence {
    memory = true,
    bt.twice { gap = 1, look },
    bt.leaf "shoot" { target = "enemy", range = 2 },
    bt.leaf "free" { any = 1 },
    bt.wait { seconds = pause },
    bt.subtree { tree = "in go" },
  },
}
