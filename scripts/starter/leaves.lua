-- What a guard can ask and do. Each function gets (actor, bb, p, run): the actor, its blackboard, the leaf's
-- parameters, and this run of the leaf.
local bt = require "bt"

local leaves = {}

-- A condition answers at once.
leaves.is_near = bt.condition("is_near", {
  params = { target = bt.key, radius = bt.number },
  tick = function(actor, bb, p)
    local target = bb[p.target]
    return target ~= nil and actor:distance_to(target) < p.radius
  end,
})

-- An action is called on every tick, until it returns something other than RUNNING.
leaves.go_to = bt.action("go_to", {
  params = { target = bt.key, within = 1 },
  tick = function(actor, bb, p)
    actor:move_towards(bb[p.target], bb.delta)
    return actor:distance_to(bb[p.target]) < p.within and SUCCESS or RUNNING
  end,
  exit = function(actor) actor:stop() end,
})

-- A task is straight-line code that pauses.
leaves.look_around = bt.task("look_around", function(actor, bb, _, run)
  actor:turn(90)
  run:sleep(0.5)
  actor:turn(-90)
  bb.rounds = bb.rounds + 1
end)

return leaves
