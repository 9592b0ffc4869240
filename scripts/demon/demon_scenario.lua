local Creature = require "creature"
local scenario = require "scenario"

local hunter = Creature.new("the hunter", -10)

local function mid_chase(sim)
  local demon = sim:spawn("demon", Creature.new("the demon", 0), { prey = Creature.new("the villager", 20) })
  sim:tick(5)
  assert.equal("pursue", demon.action)
  assert.near(5, demon.actor.x)
  return demon
end

scenario("an arrow halts the chase, and the demon turns on the hunter in that tick", { dt = 0.25 }, function(sim)
  local demon = mid_chase(sim)
  demon:interrupt("struck", hunter)
  sim:tick()
  assert.same({ "roars at the villager", "stops: halted", "roars at the hunter" }, demon.actor.diary)
  assert.near(4, demon.actor.x)
end)

scenario("the interrupt is consumed once", { dt = 0.25 }, function(sim)
  local demon = mid_chase(sim)
  demon:interrupt("struck", hunter)
  sim:run_until(function() return demon.status == SUCCESS end, 10)
  sim:tick()
  assert.same({
    "roars at the villager",
    "stops: halted",
    "roars at the hunter",
    "stops: success",
    "mauls the hunter",
    "roars at the villager",
  }, demon.actor.diary)
end)

scenario("an event without an interrupt does not reach a tree that has memory", { dt = 0.25 }, function(sim)
  local demon = mid_chase(sim)
  demon:emit("struck", hunter)
  sim:run_until(function() return demon.status == SUCCESS end, 10)
  assert.same({ "roars at the villager", "stops: success", "mauls the villager" }, demon.actor.diary)
end)
