local bt, scenario, leaves = require "bt", require "scenario", require "leaves"

scenario("stops to eat when hungry", { dt = 0.5 }, function(sim)
  local npc = sim:spawn("villager", { x = 0 }, { hunger = 1 })
  sim:tick(2)
  assert.equal("walk", npc.action)
  assert.near(2, npc.actor.x, 0.001)

  npc.bb.hunger = 9
  sim:run_until(function() return npc.bb.hunger == 0 end, 3)
  assert.equal(SUCCESS, npc.status)
end)

scenario("strolls as it always has", { dt = 1, golden = "golden/stroll.jsonl" }, function(sim)
  local npc = sim:spawn("villager", { x = 0 })
  sim:tick(2)
  npc.bb.hunger = 9
  sim:tick(2)
end)

scenario("an agent that has not ticked has no status", function(sim)
  local npc = sim:spawn(require "villager")
  assert.is_nil(npc.status)
  assert.is_nil(npc.action)
  assert.same({}, npc.running)
  assert.same({}, npc.actor)
  assert.same({ hunger = 0 }, npc.bb)
end)

scenario("running names leaves, and built-in ones by label or kind", function(sim)
  local npc = sim:spawn(bt.parallel { leaves.walk { name = "go" }, bt.wait { seconds = 1 }, bt.idle { name = "rest" } }, { x = 0 })
  sim:tick()
  assert.same({ "walk", "wait", "rest" }, npc.running)
  npc:close()
  assert.equal("halted", npc.actor.stopped)
end)

scenario("time does not drift", { dt = 0.1 }, function(sim)
  local npc = sim:spawn(bt.idle)
  sim:tick(3)
  sim:tick(0)
  assert.equal(0.3, sim.time)
  assert.equal(sim.time, npc.bb.now)
  assert.equal(3, sim.ticks)
end)

scenario("the world steps first, and agents in the order of spawning", { dt = 2 }, function(sim)
  local log = {}
  local sign = bt.action("sign", function(actor)
    log[#log + 1] = actor.name
    return SUCCESS
  end)
  sim:spawn(sign, { name = "a" })
  sim:spawn(sign, { name = "b" })
  sim:each_tick(function(dt) log[#log + 1] = dt end)
  sim:each_tick(function() log[#log + 1] = sim.time * 10 end)
  sim:tick(2)
  assert.same({ 2, 20, "a", "b", 2, 40, "a", "b" }, log)
end)

scenario("run_until looks before each tick, and once when the time is up", function(sim)
  sim:run_until(function() return true end, 1)
  assert.equal(0, sim.ticks)
  sim:run_until(function() return sim.ticks == 60 end, 1)
  assert.has_error(function() sim:run_until(function() return sim.ticks == 121 end, 1) end, "gave up")
  assert.equal(120, sim.ticks)
end)

scenario("an error lasts for one tick", { allow_errors = true }, function(sim)
  local npc = sim:spawn(leaves.is_hungry)
  sim:tick()
  assert(npc.error:find("leaves.lua:5", 1, true))
  npc.bb.hunger = 9
  sim:tick()
  assert.is_nil(npc.error)
end)

scenario("a squad shares its values and its claims", function(sim)
  local muster = bt.action("muster", function(_, bb)
    bt.squad:add("present", 1)
    bb.order = bt.squad.order
    return bt.squad:claim("lead")
  end)
  local first, second = sim:spawn(muster), sim:spawn(muster)
  first:join("watch")
  second:join("watch")
  local squad = sim:squad("watch")
  squad.order = "hold"
  sim:tick()
  assert.equal("hold", second.bb.order)
  assert.same({ order = "hold", present = 2 }, squad)
  assert.equal(first.actor, squad:holder("lead"))
  first:close()
  assert.is_nil(squad:holder("lead"))
end)

scenario("busted's words", function()
  assert.are.same({ 1, { x = 2 } }, { 1, { x = 2 } })
  assert.are_not.equal({}, {})
  assert.is_not.same({ 1 }, { 1, 2 })
  assert.is_true(true)
  assert.is_not_nil(false)
  assert.is.falsy(nil)
  assert.is_table({})
  assert.has_no.errors(function() end)
  assert.same({ code = 7 }, assert.has_error(function() error({ code = 7 }) end))
  assert.same({ 1, "kept" }, { assert(1, "kept") })
  assert.is_false((pcall(assert, false)))

  local always = { __eq = function() return true end }
  assert.equal(setmetatable({}, always), setmetatable({}, always))

  local ring, other = {}, {}
  ring.next, other.next = ring, { next = other }
  assert.same(ring, other)
end)

scenario("a faulty node is an error that can be expected", function(sim)
  assert.has_error(function() return bt.sequence {} end, "at least 1 child")
  assert.has_error(function() sim:spawn(bt.wait { seconds = -1 }) end, "seconds")
  sim:spawn(bt.succeed)
end)
