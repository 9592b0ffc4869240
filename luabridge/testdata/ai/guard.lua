local bt = require "bt"

local is_near = bt.condition("is_near", function(actor, bb, p)
  return bb[p.target] ~= nil and math.abs(bb[p.target] - actor.x) < p.radius
end)

local raise_alarm = bt.task("raise_alarm", function(_, bb, _, run)
  bb.alarms = bb.alarms + 1
  run:sleep(5)
end)

local go_to = bt.action("go_to", function(actor, bb, p)
  actor:move_towards(bb[p.target], 10 * bb.delta)
  return math.abs(bb[p.target] - actor.x) < 0.1 and SUCCESS or RUNNING
end)

return bt.tree {
  name = "guard",
  blackboard = { post = 0, alarms = 0 },
  bt.selector {
    bt.sequence { is_near { target = "intruder", radius = 30 }, go_to { target = "intruder" }, raise_alarm },
    go_to { target = "post" },
  },
}
