-- A guard keeps watch at its post, and chases an intruder who comes near.
local bt = require "bt"
local leaves = require "leaves"

local is_near, go_to, look_around = leaves.is_near, leaves.go_to, leaves.look_around

return bt.tree {
  name = "guard",
  blackboard = { post = { x = 0, y = 0 }, rounds = 0 },
  bt.selector {
    bt.guard { name = "chase", is_near { target = "intruder", radius = 30 }, go_to { target = "intruder" } },
    bt.sequence { name = "keep watch", memory = true, go_to { target = "post" }, look_around },
  },
}
