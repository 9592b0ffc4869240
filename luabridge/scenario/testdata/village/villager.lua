local bt, leaves = require "bt", require "leaves"

bt.tree { name = "courier", bt.sequence { bt.leaf "find_path", leaves.walk { speed = 3 } } }

return bt.tree {
  name = "villager",
  blackboard = { hunger = 0 },
  on_action = function(actor, _, _, details) actor.animation = details.animation end,
  bt.selector {
    bt.guard { name = "dine", leaves.is_hungry, leaves.eat },
    leaves.walk { name = "stroll", speed = 2 },
  },
}
