local Soldier = require "soldier"
local scenario = require "scenario"

---@param sim scenario.Sim
---@param npc scenario.Npc
---@param state string
local function until_state(sim, npc, state)
  sim:run_until(function() return npc.bb.state == state end, 10)
end

scenario("walks from post to post", { dt = 0.25 }, function(sim)
  local npc = sim:spawn("sentry", Soldier.new())
  sim:run_until(function() return npc.actor.x > 9.9 end, 5)
  sim:run_until(function() return npc.actor.x < 0.1 end, 5)
  assert.equal("patrol", npc.bb.state)
end)

scenario("searches where it last heard a noise, and goes back to its patrol", { dt = 0.25 }, function(sim)
  local npc = sim:spawn("sentry", Soldier.new())
  npc:emit("noise", 20)
  sim:tick(4)
  assert.equal("search", npc.bb.state)
  npc:emit("noise", -6)
  until_state(sim, npc, "patrol")
  assert.near(-6, npc.actor.x, 0.01)
end)

scenario("taunts twice in each fight", { dt = 0.25 }, function(sim)
  local npc = sim:spawn("sentry", Soldier.new())
  for fight = 1, 2 do
    npc.bb.enemy = 3
    sim:run_until(function() return npc.actor.deeds.strikes == 4 * fight end, 10)
    assert.equal(2 * fight, npc.actor.deeds.taunts)
    npc.bb.enemy = nil
    until_state(sim, npc, "search")
  end
end)

scenario("is stunned in any state, and recovers", { dt = 0.25 }, function(sim)
  local npc = sim:spawn("sentry", Soldier.new())
  npc:emit("noise", 20)
  sim:tick()
  npc:emit("stun")
  sim:tick(8)
  assert.equal("stunned", npc.bb.state)
  assert.near(1, npc.actor.x, 0.01)
  until_state(sim, npc, "patrol")
end)
