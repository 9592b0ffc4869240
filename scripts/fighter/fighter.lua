-- Attacks, and runs away while its attack is cooling down.
local bt = require "bt"
local leaves = require "leaves"

-- One node can stand in several places.
local can_attack = leaves.is_ready { at = "ready_at" }

return bt.tree {
  name = "fighter",
  blackboard = { ready_at = 0 },
  bt.selector {
    bt.sequence { name = "recover", bt.inverter { can_attack }, leaves.run_away { from = "player" } },
    bt.sequence {
      name = "strike",
      can_attack,
      bt.selector {
        -- A try that fails at once, out of reach, does not count.
        bt.limiter { name = "once a fight", times = 1, leaves.attack { target = "player", damage = 50 } },
        leaves.attack { target = "player", damage = 10 },
      },
      leaves.start_cooldown { ends = "ready_at", seconds = 2 },
    },
    leaves.close_in { target = "player" },
  },
}
