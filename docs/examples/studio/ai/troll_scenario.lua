local scenario = require "scenario"

scenario("a hurt troll goes home and regrows", function(sim)
  local npc = sim:spawn("troll", { id = 7, hp = 40, shield = 5, faction = Faction.MONSTER, pos = { x = 3, y = 4 } })
  assert.equal(5, npc.actor.pos:length())
  sim:tick()
  assert.equal(100, npc.actor.hp)
  assert.equal("angry", npc.actor.mood)
  assert.equal(0, npc.actor.pos:length())
end)
