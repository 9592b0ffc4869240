-- Wolves in one squad: the first to claim the attack goes in, the others circle, and all count its bites.
local bt = require "bt"

local has_turn = bt.condition("has_turn", function() return bt.squad:claim("attack") end)

local bite = bt.task("bite", {
  tick = function(_, _, _, run)
    run:sleep(1)
    bt.squad:add("bites", 1)
  end,
  exit = function() bt.squad:release("attack") end,
})

local has_eaten = bt.condition("has_eaten", {
  params = { bites = bt.number },
  tick = function(_, _, p) return bt.squad:get("bites", 0) >= p.bites end,
})

return bt.tree {
  name = "wolf",
  bt.selector {
    has_eaten { bites = 2 },
    bt.cooldown { name = "attack", seconds = 2, bt.guard { has_turn, bite } },
    bt.idle { name = "circle" },
  },
}
