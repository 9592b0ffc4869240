local bt = require "bt"

local hurt = bt.condition("hurt", function(actor, _, p) return actor.faction == p.faction and actor.hp < 50 end)

local regrow = bt.action("regrow", function(actor)
  actor:heal(30 + actor.shield)
  actor.mood = "angry"
  return SUCCESS
end)

return bt.tree {
  name = "troll",
  bt.sequence { hurt { faction = Faction.MONSTER }, bt.leaf "go_home", bt.twice { regrow } },
}
