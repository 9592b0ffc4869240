-- Follows the mouse while it is near, otherwise walks to the closest home, and changes colour there.
-- Nothing here has memory, so every tick asks about the mouse first.
local bt = require "bt"
local leaves = require "leaves"

local is_near, go_to = leaves.is_near, leaves.go_to

return bt.tree {
  name = "follower",
  blackboard = { homes = {} },
  bt.selector {
    bt.sequence {
      name = "follow mouse",
      leaves.load_mouse { into = "mouse" },
      is_near { target = "mouse", radius = 300 },
      go_to { target = "mouse" },
    },
    bt.sequence {
      name = "go home",
      leaves.find_closest { among = "homes", radius = 1000, into = "home" },
      bt.inverter { is_near { target = "home", radius = 1 } },
      go_to { target = "home" },
    },
    bt.limiter { name = "settle in", times = 1, leaves.change_colour { to = "red" } },
  },
}
