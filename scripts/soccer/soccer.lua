-- The player who is closest to the ball goes for it and kicks. The others defend.
local bt = require "bt"
local leaves = require "leaves"

return bt.tree {
  name = "soccer",
  blackboard = { own_goal = { x = 0 } },
  ---@param actor soccer.Player
  on_action = function(actor, _, _, details) actor:play(details) end,
  bt.selector {
    bt.sequence {
      name = "play the ball",
      leaves.locate_ball { into = "ball" },
      leaves.is_closest { to = "ball" },
      -- Once acquire has expired, the cooldown gives the rest of the tree a second before the next try.
      bt.cooldown { seconds = 1, leaves.acquire { ball = "ball" } },
      leaves.kick { ball = "ball", distance = 30 },
    },
    leaves.defend { goal = "own_goal" },
  },
}
