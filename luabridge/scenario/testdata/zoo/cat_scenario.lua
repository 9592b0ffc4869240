local scenario = require "scenario"

scenario("plays until it is sleepy", function(sim)
  local npc = sim:spawn("cat", { energy = 50 })
  sim:run_until(function() return npc.action == "purr" end, 1)
  assert.equal(20, npc.actor.energy)
end)
