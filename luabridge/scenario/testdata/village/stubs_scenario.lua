local bt, scenario, leaves = require "bt", require "scenario", require "leaves"

scenario("a courier sets off once it has a path", function(sim)
  sim:global("world", { hour = 9 })
  sim:stub("find_path", function(_, bb)
    bb.path = { "mill", "inn" }
    return SUCCESS
  end)
  local npc = sim:spawn("courier", { x = 0 })
  sim:tick()
  assert.equal("walk", npc.action)
end)

scenario("a stub keeps the leaf's parameters and details, and loses its exit", function(sim)
  sim:stub("walk", function(actor, _, p)
    actor.x = p.speed
    return true
  end)
  local npc = sim:spawn("villager")
  sim:tick()
  assert.same({ x = 2, animation = "walking" }, npc.actor)
end)

scenario("a condition's stub answers as a condition does", function(sim)
  local food
  sim:stub("is_hungry", function() return food end)
  local npc = sim:spawn("villager", { x = 0 })
  sim:tick()
  assert.equal("walk", npc.action)
  food = {}
  sim:tick()
  assert.equal("eat", npc.action)
end)

scenario("a task's stub may pause, or return RUNNING", { dt = 1 }, function(sim)
  local npc = sim:spawn(leaves.eat)
  for _, stub in ipairs {
    function(_, _, _, run) run:sleep(1) end,
    function(_, _, _, run) return run.first and RUNNING or SUCCESS end,
  } do
    sim:stub("eat", stub)
    sim:tick()
    assert.equal(RUNNING, npc.status)
    sim:tick()
    assert.equal(SUCCESS, npc.status)
  end
  sim:stub("eat", RUNNING)
  sim:tick(5)
  assert.equal("eat", npc.action)
end)

scenario("stubbing a running leaf halts it, and leaves the others be", { dt = 1 }, function(sim)
  local npc = sim:spawn(bt.parallel { leaves.walk, leaves.eat }, { x = 0 })
  sim:tick(2)
  sim:stub("walk", function() return SUCCESS end)
  assert.equal("halted", npc.actor.stopped)
  sim:tick()
  assert.equal(SUCCESS, npc.status)
end)

scenario("a global can change, and be replaced", function(sim)
  local npc, town = sim:spawn(leaves.read_clock), { hour = 9 }
  sim:global("world", town)
  sim:tick()
  town.hour = 10
  sim:tick()
  assert.equal(10, npc.bb.hour)
  sim:global("world", { hour = 23 })
  sim:tick()
  assert.equal(23, npc.bb.hour)
end)

for round = 1, 2 do
  scenario("nothing is left of the last scenario, " .. round, { allow_errors = true }, function(sim)
    assert.has_error(function() return world end, "undefined global")
    assert.has_error(function() return left_over end, "undefined global")
    assert.has_error(function() sim:spawn("own") end, "no tree")
    assert.is_nil(sim:squad("watch").order)
    local npc = sim:spawn(bt.leaf "greet")
    sim:tick()
    assert.equal("hello", npc.actor.said)

    left_over = true
    bt.tree { name = "own", bt.idle }
    sim:global("world", {})
    sim:stub("greet", FAILURE)
    sim:squad("watch").order = "hold"
  end)
end
