local bt, leaves = require "bt", require "leaves"

-- Works at (site_x, site_y), and carries the yield to the store.
return bt.tree {
  name = "gather",
  bt.sequence {
    memory = true,
    bt.selector {
      memory = true,
      leaves.has_load { least = 6 },
      bt.sequence {
        memory = true,
        bt.subtree { tree = "travel", keys = { to_x = "site_x", to_y = "site_y" } },
        bt.force_success {
          bt.timeout {
            seconds = 2,
            bt.repeater {
              times = 4,
              bt.sequence {
                memory = true,
                leaves.swing { tool = "pickaxe" },
                bt.force_success { bt.cooldown { seconds = 1, bt.wait { seconds = 0.375 } } },
              },
            },
          },
        },
      },
    },
    bt.subtree { tree = "travel", keys = { to_x = "store_x", to_y = "store_y" } },
    leaves.unload,
  },
}
