local bt = require "bt"

local leaves = {}

leaves.is_hungry = bt.condition("is_hungry", function(_, bb) return bb.hunger > 5 end)

leaves.walk = bt.action("walk", {
  params = { speed = 1 },
  details = { animation = "walking" },
  tick = function(actor, bb, p)
    actor.x = actor.x + p.speed * bb.delta
    return RUNNING
  end,
  exit = function(actor, _, _, run) actor.stopped = run.outcome end,
})

leaves.eat = bt.task("eat", function(_, bb, _, run)
  run:sleep(2)
  bb.hunger = 0
end)

leaves.greet = bt.action("greet", function(actor)
  actor.said = "hello"
  return SUCCESS
end)

leaves.read_clock = bt.action("read_clock", function(_, bb)
  bb.hour = world.hour
  return SUCCESS
end)

return leaves
