local bt, leaves = require "bt", require "leaves"

local function go(place)
  return bt.subtree { tree = "travel", keys = { to_x = place .. "_x", to_y = place .. "_y" } }
end

local function gather(place)
  return bt.subtree { tree = "gather", keys = { site_x = place .. "_x", site_y = place .. "_y" } }
end

local function look_after(need, limit, place, animation)
  return bt.sequence {
    name = need,
    memory = true,
    leaves.above { need = need, limit = limit },
    go(place),
    leaves.satisfy { need = need, rate = 60, animation = animation },
    bt.wait { seconds = 0.25 },
  }
end

return bt.tree {
  name = "colonist",
  blackboard = { load = 0, stored = 0, walked = 0, setbacks = 0, leisure = 0 },
  bt.service {
    every = 1,
    leaves.look_at_sky,
    bt.selector {
      bt.guard {
        name = "shelter",
        leaves.is_set { key = "storm" },
        bt.sequence { memory = true, go "home", bt.wait { seconds = 5 } },
      },
      bt.selector {
        name = "needs",
        look_after("hunger", 85, "store", "eat"),
        look_after("fatigue", 75, "home", "sleep"),
      },
      bt.selector {
        name = "work",
        memory = true,
        bt.cooldown { seconds = 4, bt.timeout { seconds = 8, gather "mine" } },
        bt.guard { bt.inverter { leaves.above { need = "fatigue", limit = 60 } }, gather "quarry" },
        bt.sequence { memory = true, go "home", bt.wait { seconds = 0.5 } },
      },
    },
  },
}
