-- A guard as a state machine: it patrols, searches where it heard a noise, fights what it sees, and can be stunned.
local bt = require "bt"
local leaves = require "leaves"

local go_to, sees_enemy = leaves.go_to, leaves.sees_enemy

local patrol = bt.repeater {
  bt.for_each {
    list = "posts",
    item = "post",
    bt.sequence { memory = true, go_to { target = "post" }, bt.wait { seconds = 1 } },
  },
}

-- A new noise starts the search again.
local search = bt.restart {
  key = "noise",
  bt.sequence { memory = true, go_to { target = "noise" }, bt.wait { name = "listen", seconds = 3 } },
}

-- Two taunts in each fight.
local fight = bt.fresh {
  bt.repeater {
    bt.sequence {
      memory = true,
      go_to { target = "enemy" },
      bt.force_success { bt.limiter { times = 2, leaves.taunt } },
      leaves.strike,
    },
  },
}

return bt.tree {
  name = "sentry",
  blackboard = { posts = { 0, 10 } },
  on = { noise = function(_, bb, where) bb.noise = where end },
  bt.machine {
    initial = "patrol",
    key = "state",
    states = { patrol = patrol, search = search, fight = fight, stunned = bt.wait { seconds = 2 } },
    transitions = {
      { to = "stunned", event = "stun" },
      { from = { "patrol", "search" }, to = "fight", when = sees_enemy },
      { from = "patrol", to = "search", event = "noise" },
      { from = "fight", to = "search", when = bt.inverter { sees_enemy } },
      { from = { "search", "stunned" }, to = "patrol", after = SUCCESS },
    },
  },
}
