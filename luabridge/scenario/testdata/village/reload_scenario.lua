local bt, scenario, leaves = require "bt", require "scenario", require "leaves"

local function greeting(word)
  return ([[
    local bt = require "bt"
    local function nothing() return SUCCESS end
    return {
      is_hungry = bt.condition("is_hungry", function() return false end),
      walk = bt.action("walk", function() return RUNNING end),
      eat = bt.task("eat", nothing),
      greet = bt.action("greet", function(actor) actor.said = %q return SUCCESS end),
      read_clock = bt.action("read_clock", function(_, bb) bb.hour = world.hour + 100 return SUCCESS end),
    }
  ]]):format(word)
end

local own = bt.tree { name = "own", bt.sequence { leaves.greet, bt.wait { seconds = 3 } } }

scenario("a reload keeps an agent walking", { dt = 1 }, function(sim)
  local npc = sim:spawn("villager", { x = 0 })
  sim:tick()
  assert(sim:reload {
    ["villager.lua"] = [[
      local bt, leaves = require "bt", require "leaves"
      return bt.tree { name = "villager", bt.selector { leaves.walk { name = "stroll", speed = 10 } } }
    ]],
  })
  sim:tick()
  assert.equal(12, npc.actor.x)
  assert.is_nil(npc.actor.stopped)
end)

scenario("the scenario's own nodes take the new code, and keep their state", { dt = 1 }, function(sim)
  local npcs = { sim:spawn(own), sim:spawn(leaves.greet), sim:spawn(bt.inverter { leaves.greet }) }
  sim:tick()
  assert.equal("hello", npcs[1].actor.said)
  for _, word in ipairs { "hi", "good day" } do
    assert.is_true(sim:reload { ["leaves.lua"] = greeting(word) })
    npcs[#npcs + 1] = sim:spawn(bt.sequence { leaves.greet {} })
    sim:tick()
    for _, npc in ipairs(npcs) do assert.equal(word, npc.actor.said) end
  end
  sim:tick()
  assert.equal(SUCCESS, npcs[1].status)
end)

scenario("a failed reload changes nothing, and is forgotten", function(sim)
  local npc = sim:spawn(leaves.greet)
  local ok, message = sim:reload { ["leaves.lua"] = greeting("hi"), ["new/broken.lua"] = "\nreturn (" }
  assert.is_false(ok)
  assert(message:find("new/broken.lua:2", 1, true))
  assert(sim:reload {})
  sim:tick()
  assert.equal("hello", npc.actor.said)
end)

scenario("files can be added and deleted, but not from under an agent", function(sim)
  assert(sim:reload { ["more/cat.lua"] = [[local bt = require "bt"; bt.tree { name = "cat", bt.idle }]] })
  assert(sim:reload { ["villager.lua"] = false })
  assert.has_error(function() sim:spawn("villager") end, "no tree")
  sim:spawn("cat")
  local _, message = sim:reload { ["more/cat.lua"] = false }
  assert(message:find("live agents use it", 1, true))
end)

scenario("stubs and globals outlast a reload", function(sim)
  local town = { hour = 1 }
  sim:global("world", town)
  sim:stub("greet", FAILURE)
  local npc = sim:spawn(bt.sequence { leaves.read_clock, leaves.greet })
  assert(sim:reload { ["leaves.lua"] = greeting("hi") })
  town.hour = 2
  sim:tick()
  assert.equal(102, npc.bb.hour)
  assert.equal(FAILURE, npc.status)
end)

scenario("a task of the scenario's goes on through a reload", { dt = 1 }, function(sim)
  local nap = bt.task("nap", function(_, _, _, run) run:sleep(2) end)
  local npc = sim:spawn(bt.leaf(nap.name))
  sim:tick(2)
  assert(sim:reload { ["leaves.lua"] = greeting("hi") })
  sim:tick()
  assert.equal(SUCCESS, npc.status)
end)

local walk = leaves.walk

for round = 1, 2 do
  scenario("nothing is left of the last scenario's reloads, " .. round, function(sim)
    assert.equal(walk, leaves.walk)
    assert.equal(leaves, require "leaves")
    assert.has_error(function() return require "extra" end, "no module")
    assert.has_error(function() return early end, "undefined global")
    assert.has_error(function() return late end, "undefined global")
    local npc = sim:spawn(bt.sequence { leaves.greet, bt.subtree { tree = "villager" } }, { x = 0 })
    sim:tick()
    assert.equal("hello", npc.actor.said)
    npc:close()

    sim:global("early", 1)
    assert(sim:reload { ["leaves.lua"] = greeting("hi"), ["villager.lua"] = false, ["extra.lua"] = "late = 1" } == false)
    sim:global("between", 1)
    assert(sim:reload { ["leaves.lua"] = greeting("hi"), ["extra.lua"] = "late = 1" })
    sim:global("late", 2)
    assert(sim:reload { ["leaves.lua"] = "return {}", ["villager.lua"] = false } == false)
    assert.are_not.equal(walk, leaves.walk)
  end)
end

scenario("a file that would not be loaded is refused", function(sim)
  assert.has_error(function() sim:reload { ["notes.txt"] = "" } end, ".lua, .xml, .btproj or .b3 file")
end)
