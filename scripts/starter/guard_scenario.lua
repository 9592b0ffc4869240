-- Stories that `btlua run` plays against the tree, in simulated time.
local Walker = require "walker"
local scenario = require "scenario"

scenario("walks to its post and looks around", function(sim)
  local npc = sim:spawn("guard", Walker.new(20, 0))
  sim:run_until(function() return npc.action == "look_around" end, 3)
  assert.near(0, npc.actor.x, 1)
  sim:run_until(function() return npc.bb.rounds == 1 end, 1)
end)

scenario("chases an intruder who comes near", function(sim)
  local npc = sim:spawn("guard", Walker.new(0, 0))
  sim:tick()
  assert.equal("look_around", npc.action)

  npc.bb.intruder = { x = 20, y = 0 }
  sim:tick()
  assert.equal("go_to", npc.action)
  sim:run_until(function() return npc.status == SUCCESS end, 3)
  assert.near(20, npc.actor.x, 1)
end)
