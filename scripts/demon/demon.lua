-- A demon hunts a villager and, having memory, thinks of nothing else until the host interrupts it.
local bt = require "bt"
local leaves = require "leaves"

local pursue, maul = leaves.pursue, leaves.maul

return bt.tree {
  name = "demon",
  bt.selector {
    memory = true,
    bt.sequence {
      name = "take revenge",
      memory = true,
      bt.received { event = "struck", into = "attacker" },
      pursue { target = "attacker" },
      maul { target = "attacker" },
    },
    bt.sequence { name = "hunt", memory = true, pursue { target = "prey" }, maul { target = "prey" } },
  },
}
