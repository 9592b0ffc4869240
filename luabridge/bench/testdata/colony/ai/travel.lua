local bt, leaves = require "bt", require "leaves"

-- Goes to (to_x, to_y) in stages, with a breather after each.
return bt.tree {
  name = "travel",
  bt.retry {
    times = 3,
    bt.selector {
      memory = true,
      leaves.is_at,
      bt.cooldown { seconds = 6, leaves.walk { pace = 2 } },
      leaves.walk,
      bt.inverter { bt.wait { seconds = 0.25 } },
    },
  },
}
