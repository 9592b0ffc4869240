local bt = require "bt"

local is_sleepy = bt.condition("is_sleepy", function(actor) return actor.energy < zoo.bedtime end)

local play = bt.action("play", function(actor)
  actor:spend(10)
  return RUNNING
end)

return bt.tree { name = "cat", bt.selector { bt.guard { is_sleepy, bt.leaf "purr" }, play } }
