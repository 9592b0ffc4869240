local bt = require "bt"

local leaves = {}

leaves.health_below = bt.condition("health_below", {
  params = { hp = bt.number },
  ---@param actor boss.Giant
  tick = function(actor, _, p) return actor.hp < p.hp end,
})

leaves.go_to = bt.action("go_to", {
  params = { target = bt.key, within = 0 },
  ---@param actor boss.Giant
  tick = function(actor, bb, p)
    if actor:distance_to(bb[p.target]) > p.within then
      actor:move_towards(bb[p.target], bb.delta)
    end
    return actor:distance_to(bb[p.target]) <= p.within and SUCCESS or RUNNING
  end,
})

-- Once the player has seen the wind-up, the blow must follow, whatever else happens.
leaves.attack = bt.task("attack", {
  params = { move = bt.string, wind_up = bt.number },
  interruptible = false,
  ---@param actor boss.Giant
  tick = function(actor, _, p, run)
    actor:perform("wind up")
    run:sleep(p.wind_up)
    actor:perform(p.move)
  end,
})

-- The game raises "minion_died" once for each of them.
leaves.summon = bt.task("summon", {
  params = { count = bt.number },
  ---@param actor boss.Giant
  tick = function(actor, _, p, run)
    actor:perform("summon " .. p.count)
    for _ = 1, p.count do
      run:await("minion_died")
    end
  end,
})

return leaves
