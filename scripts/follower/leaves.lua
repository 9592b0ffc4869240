-- Each leaf does one thing, and takes its keys and thresholds as parameters, so that any branch can use it.
local bt = require "bt"

local leaves = {}

leaves.load_mouse = bt.action("load_mouse", {
  params = { into = bt.key },
  ---@param actor follower.Sprite
  tick = function(actor, bb, p)
    bb[p.into] = actor:mouse_position()
    return SUCCESS
  end,
})

leaves.find_closest = bt.action("find_closest", {
  params = { among = bt.key, radius = bt.number, into = bt.key },
  ---@param actor follower.Sprite
  tick = function(actor, bb, p)
    local closest, least = nil, p.radius
    for _, place in ipairs(bb[p.among]) do
      local distance = actor:distance_to(place)
      if distance < least then
        closest, least = place, distance
      end
    end
    bb[p.into] = closest
    return closest ~= nil
  end,
})

leaves.is_near = bt.condition("is_near", {
  params = { target = bt.key, radius = bt.number },
  ---@param actor follower.Sprite
  tick = function(actor, bb, p) return actor:distance_to(bb[p.target]) < p.radius end,
})

leaves.go_to = bt.action("go_to", {
  params = { target = bt.key, within = 5 },
  ---@param actor follower.Sprite
  tick = function(actor, bb, p)
    actor:move_towards(bb[p.target], bb.delta)
    return actor:distance_to(bb[p.target]) < p.within and SUCCESS or RUNNING
  end,
})

leaves.change_colour = bt.action("change_colour", {
  params = { to = bt.string },
  ---@param actor follower.Sprite
  tick = function(actor, _, p)
    actor.colour = p.to
    return SUCCESS
  end,
})

return leaves
