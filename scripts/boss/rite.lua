-- A subtree: walk to an altar and summon there. Each use says which `altar`, and how many `minions`.
local bt = require "bt"
local leaves = require "leaves"

return bt.tree {
  name = "rite",
  bt.sequence { memory = true, leaves.go_to { target = "altar" }, leaves.summon { count = bt.from "minions" } },
}
