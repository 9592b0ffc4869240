local bt = require "bt"

local keep = bt.action("keep", function(actor, bb, _, run)
  if run.first then
    local shared = { 1, 2.5, "three", false, [10] = -1 / 0, text = "é\0" }
    shared.me = shared
    bb.a, bb.b, run.shared, run.count = { shared }, shared, shared, 0
    bb.own_class = setmetatable({}, { __index = shared })
    bb.keys = { [shared] = 1, [actor] = 2, [actor.foe] = 3, [actor.id] = 4, [actor.spot] = 5, [true] = 6 }
    bb.raid, bb.spot, bb.path, bb.tags = { actor.foe, actor }, actor.spot, actor:route(), actor.tags
    bb["key" .. 1], bb.cleared = "computed", nil
    bt.squad.plan = { "flank", shared = { actor.foe }, spot = actor.spot }
    bt.squad:add("count", 3)
  end
  local keys, plan = bb.keys, bt.squad.plan
  run.count = run.count + 1
  say(bb.a[1] == bb.b, bb.b.me == run.shared, #bb.b, bb.b[10], #bb.b.text, bb.own_class[3], bb["key" .. 1], bb.cleared)
  say(keys[bb.b], keys[actor], keys[actor.foe], keys[actor.id], keys[actor.spot], keys[true])
  say(bb.raid[1] == actor.foe, bb.raid[2] == actor, bb.spot.x, bb.path[2].y, bb.tags[1], (pcall(function() bb.tags[1] = "b" end)))
  say(run.count, run.elapsed, math.random(1000), #bt.events("echo"), bt.events("echo")[1] == bb.b, bt.events("hit")[1] == actor.foe)
  if plan then say(plan[1], plan.shared[1] == actor.foe, plan.spot.y, bt.squad.count, (pcall(function() plan[1] = 1 end))) end
  bt.emit("echo", bb.b)
  return RUNNING
end)

local patrol = bt.task("patrol", function(_, _, _, run)
  say("the task starts")
  run:sleep(60)
end)

return bt.tree { name = "values", blackboard = { cleared = 1 }, bt.parallel { keep, patrol } }
