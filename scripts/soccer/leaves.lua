-- No leaf plays an animation: each names its own in `details`, and the tree's on_action plays it.
local bt = require "bt"

local leaves = {}

leaves.locate_ball = bt.action("locate_ball", {
  params = { into = bt.key },
  ---@param actor soccer.Player
  tick = function(actor, bb, p)
    bb[p.into] = actor.pitch.ball
    return bb[p.into] ~= nil
  end,
})

leaves.is_closest = bt.condition("is_closest", {
  params = { to = bt.key },
  ---@param actor soccer.Player
  tick = function(actor, bb, p)
    for _, other in ipairs(actor.pitch.players) do
      if other:distance_to(bb[p.to]) < actor:distance_to(bb[p.to]) then
        return false
      end
    end
    return true
  end,
})

leaves.acquire = bt.action("acquire", {
  params = { ball = bt.key, within = 0.5 },
  details = { clip = "run", loop = true, queued = false },
  timeout = 3,
  ---@param actor soccer.Player
  enter = function(actor) actor:call_for_ball() end,
  ---@param actor soccer.Player
  tick = function(actor, bb, p)
    actor:move_towards(bb[p.ball], bb.delta)
    return actor:distance_to(bb[p.ball]) <= p.within and SUCCESS or RUNNING
  end,
})

leaves.kick = bt.action("kick", {
  params = { ball = bt.key, distance = bt.number },
  details = { clip = "kick", loop = false, queued = false },
  ---@param actor soccer.Player
  tick = function(actor, bb, p)
    actor:kick(bb[p.ball], p.distance)
    return SUCCESS
  end,
})

leaves.defend = bt.action("defend", {
  params = { goal = bt.key },
  details = { clip = "defend", loop = true, queued = true }, -- queued, so that a kick plays to its end
  ---@param actor soccer.Player
  tick = function(actor, bb, p)
    actor:move_towards(bb[p.goal], bb.delta)
    return RUNNING
  end,
})

return leaves
