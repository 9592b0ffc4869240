local Body = require "body"
local scenario = require "scenario"

local function fight(sim, distance)
  local player = Body.new(0)
  return sim:spawn("fighter", Body.new(distance), { player = player }), player
end

scenario("attacks, runs away while the attack cools down, and comes back", { dt = 0.25 }, function(sim)
  local npc, player = fight(sim, 1)
  sim:tick()
  assert.equal(1, #player.wounds)

  for _ = 1, 7 do
    sim:tick()
    assert.equal("run_away", npc.action)
  end
  assert.near(8, npc.actor.x)

  sim:tick() -- two seconds after the blow
  assert.equal("close_in", npc.action)
  sim:run_until(function() return #player.wounds == 2 end, 2)
end)

scenario("the strong attack lands exactly once, though first tried out of range", { dt = 0.25 }, function(sim)
  local npc, player = fight(sim, 10)
  sim:tick(5)
  assert.equal("close_in", npc.action)
  assert.same({}, player.wounds)

  sim:run_until(function() return #player.wounds == 4 end, 20)
  assert.same({ 50, 10, 10, 10 }, player.wounds)
end)

scenario("the strong attack lands again after a reset", { dt = 0.25 }, function(sim)
  local npc, player = fight(sim, 1)
  sim:run_until(function() return #player.wounds == 2 end, 10)
  npc:reset()
  sim:run_until(function() return #player.wounds == 4 end, 10)
  assert.same({ 50, 10, 50, 10 }, player.wounds)
end)
