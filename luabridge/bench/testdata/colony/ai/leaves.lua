local bt = require "bt"

local leaves = {}

leaves.above = bt.condition("above", function(actor, bb, p)
  return actor[p.need] > p.limit
end)

leaves.is_set = bt.condition("is_set", function(actor, bb, p)
  return bb[p.key] == true
end)

leaves.is_at = bt.condition("is_at", function(actor, bb)
  return actor:distance_to(bb.to_x, bb.to_y) < 0.5
end)

leaves.look_at_sky = bt.action("look_at_sky", function(actor, bb)
  bb.storm = (math.floor(bb.now) + bb.region) % 17 < 2
  return SUCCESS
end)

leaves.walk = bt.action("walk", {
  params = { pace = 1 },
  timeout = 1.5,
  enter = function(actor, bb, p, run)
    actor:play "walk"
    run.distance = actor:distance_to(bb.to_x, bb.to_y)
  end,
  tick = function(actor, bb, p)
    return actor:move_towards(bb.to_x, bb.to_y, p.pace * 8 * bb.delta) > 0 and RUNNING or SUCCESS
  end,
  exit = function(actor, bb, p, run)
    actor:play "stand"
    if run.outcome == "success" then
      bb.walked = bb.walked + run.distance
    else
      bb.setbacks = bb.setbacks + 1
    end
  end,
})

leaves.swing = bt.action("swing", {
  params = { tool = bt.string, seconds = 0.25 },
  enter = function(actor, bb, p, run)
    actor:play(p.tool)
    run.effort = 0
  end,
  tick = function(actor, bb, p, run)
    run.effort = run.effort + (100 - actor.fatigue) / 100
    actor.fatigue = actor.fatigue + 0.5
    if run.elapsed < p.seconds then
      return RUNNING
    end
    bb.load = bb.load + math.max(1, math.floor(run.effort))
    return SUCCESS
  end,
  exit = function(actor)
    actor:play "stand"
  end,
})

leaves.has_load = bt.condition("has_load", function(actor, bb, p)
  return bb.load >= p.least
end)

leaves.unload = bt.action("unload", function(actor, bb)
  bb.stored = bb.stored + bb.load
  bb.load = 0
  return SUCCESS
end)

leaves.satisfy = bt.action("satisfy", {
  params = { need = bt.string, rate = bt.number, animation = bt.string },
  enter = function(actor, bb, p)
    actor:play(p.animation)
  end,
  tick = function(actor, bb, p, run)
    if run.first then
      run.before = actor[p.need]
    end
    actor[p.need] = math.max(0, actor[p.need] - p.rate * bb.delta)
    return actor[p.need] > run.before / 4 and RUNNING or SUCCESS
  end,
  exit = function(actor, bb, p, run)
    actor:play "stand"
    bb.leisure = bb.leisure + run.elapsed
  end,
})

return leaves
