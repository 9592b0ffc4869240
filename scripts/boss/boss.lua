-- A boss in three phases: it duels, holds a ritual once it is hurt, and then goes into a frenzy.
local bt = require "bt"
local leaves = require "leaves"

---Both heavy attacks are in one group, so either of them starts the pause for both.
---@param move string
---@return bt.Node
local function heavy(move)
  return bt.cooldown {
    group = "heavy",
    seconds = bt.from "heavy_pause",
    leaves.attack { move = move, wind_up = bt.from "wind_up" },
  }
end

local duel = bt.utility {
  name = "duel",
  bt.option { score = function(actor, bb) return bb.reach - actor:distance_to(bb.player) end, heavy "slam" },
  bt.option { score = function(actor, bb) return actor:distance_to(bb.player) - bb.reach end, heavy "hurl" },
  bt.option { score = function() return 0.1 end, leaves.go_to { target = "player", within = 2 } },
}

local ritual = bt.sequence {
  name = "ritual",
  memory = true,
  bt.subtree { tree = "rite", keys = { altar = "west_altar" }, values = { minions = 1 } },
  bt.subtree { tree = "rite", keys = { altar = "east_altar" }, values = { minions = 2 } },
  bt.set { key = "phase", value = "frenzy" },
}

local frenzy = bt.selector {
  name = "frenzy",
  bt.sequence {
    name = "stagger",
    memory = true,
    bt.received { event = "parried" },
    bt.wait { seconds = bt.from "stagger" },
  },
  bt.sequence {
    name = "swipe",
    leaves.go_to { target = "player", within = 2 },
    leaves.attack { move = "swipe", wind_up = 0.5, interruptible = true },
  },
}

local begin_ritual_when_hurt = bt.sequence {
  bt.is { key = "phase", value = "duel" },
  leaves.health_below { hp = bt.from "ritual_hp" },
  bt.set { key = "phase", value = "ritual" },
}

return bt.tree {
  name = "boss",
  -- The tuning: the game can change any of it for one boss, as it spawns or in mid-fight.
  blackboard = { phase = "duel", reach = 5, wind_up = 1, heavy_pause = 4, ritual_hp = 60, stagger = 2 },
  bt.service {
    every = 0.25,
    begin_ritual_when_hurt,
    bt.switch { key = "phase", cases = { duel = duel, ritual = ritual, frenzy = frenzy } },
  },
}
