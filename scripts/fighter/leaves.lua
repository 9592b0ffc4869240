local bt = require "bt"

local leaves = {}

-- A cooldown that other branches must ask about is a time on the blackboard.
leaves.is_ready = bt.condition("is_ready", {
  params = { at = bt.key },
  tick = function(_, bb, p) return bb.now >= bb[p.at] end,
})

leaves.start_cooldown = bt.action("start_cooldown", {
  params = { ends = bt.key, seconds = bt.number },
  tick = function(_, bb, p)
    bb[p.ends] = bb.now + p.seconds
    return SUCCESS
  end,
})

leaves.attack = bt.action("attack", {
  params = { target = bt.key, damage = bt.number, reach = 1 },
  ---@param actor fighter.Body
  tick = function(actor, bb, p)
    if actor:distance_to(bb[p.target]) > p.reach then
      return FAILURE
    end
    actor:hit(bb[p.target], p.damage)
    return SUCCESS
  end,
})

leaves.close_in = bt.action("close_in", {
  params = { target = bt.key },
  ---@param actor fighter.Body
  tick = function(actor, bb, p)
    actor:move_towards(bb[p.target], bb.delta)
    return RUNNING
  end,
})

leaves.run_away = bt.action("run_away", {
  params = { from = bt.key },
  ---@param actor fighter.Body
  tick = function(actor, bb, p)
    actor:move_away(bb[p.from], bb.delta)
    return RUNNING
  end,
})

return leaves
