local Villager = require "villager"
local scenario = require "scenario"

scenario("serves two players who speak in one tick, in turn", { dt = 1 }, function(sim)
  local npc = sim:spawn("quest_giver", Villager.new())
  npc:emit("greet", "ann")
  npc:emit("greet", "bo")
  sim:tick()
  npc:emit("accept", "bo") -- it is not bo's turn
  npc:emit("decline", "ann")
  sim:tick(2)
  assert.same({ "ann: Will you kill three wolves?", "ann: A pity.", "bo: Will you kill three wolves?" }, npc.actor.said)
end)

scenario("is saved in the middle of a dialogue, which then times out", { dt = 1 }, function(sim)
  local npc = sim:spawn("quest_giver", Villager.new())
  npc:emit("greet", "ann")
  sim:tick(21)
  local save = npc:save()
  npc:close()

  local restored = sim:spawn("quest_giver", Villager.new())
  restored:restore(save)
  sim:tick(9)
  assert.same({}, restored.actor.said) -- it does not ask again
  sim:tick()
  assert.same({ "ann: Come back when you have decided." }, restored.actor.said)
end)

scenario("pays once, for three wolves", { dt = 1 }, function(sim)
  local npc = sim:spawn("quest_giver", Villager.new())
  npc:emit("greet", "ann")
  sim:tick()
  npc:emit("accept", "ann")
  sim:tick()
  for _ = 1, 3 do
    npc:emit("wolf_killed", "ann")
  end
  npc:emit("greet", "ann")
  npc:emit("greet", "ann")
  sim:tick(2)
  assert.same({ ann = 100 }, npc.actor.paid)
  assert.equal("offer", npc.action)
end)
