-- The examples of the manual's rules.
local bt, scenario = require "bt", require "scenario"

local function load(sim, source) assert(sim:reload { ["edited.lua"] = 'local bt = require "bt" ' .. source }) end

-- Spawns an agent under the first source, and ticks it once. Then reloads each of the others.
local function edit(sim, template, first, ...)
  load(sim, template:format(first))
  local npc = sim:spawn("edited", {}, { log = "" })
  sim:tick()
  for _, source in ipairs { ... } do load(sim, template:format(source)) end
  return npc
end

local TASK = [[bt.tree { name = "edited", bt.task("task", function(_, bb, p, run)
  local function say(text) bb.log = bb.log .. text .. " " end
  local pay = say
  %s
end) { gold = 10 } }]]

local function log_at_end(sim, npc)
  sim:run_until(function() return npc.status ~= RUNNING end, 100)
  return npc.bb.log .. npc.status
end

-- A template for scripts whose agent stores the constant that the expression gives.
local function holding(expression)
  return '%s bt.tree { name = "edited", bt.action("hold", function(_, bb) bb.held = bb.held or ' .. expression
    .. ' return RUNNING end) }'
end

scenario("a second is sixty ticks", {}, function(sim)
  local npc = sim:spawn(bt.wait { seconds = 1 })
  sim:run_until(function() return npc.status == SUCCESS end)
  assert.equal(61, sim.ticks) -- it started in tick 1, and each tick is 1/60 of a second
end)

scenario("an event lasts one tick", { dt = 1 }, function(sim)
  local npc = sim:spawn(bt.received { event = "hit", into = "damage" })
  npc:emit("hit", 2) npc:emit("hit", 3)
  sim:tick() assert.same({ SUCCESS, 3 }, { npc.status, npc.bb.damage })
  sim:tick() assert.equal(FAILURE, npc.status)
end)

scenario("forgetting under a counted loop", { dt = 1 }, function(sim)
  local loop = [[
  for i = 1, #foes do attack(foes[i]) run:yield() end
  -- foes is { a, b, c }. If a is forgotten during the first pause, the loop attacks c, and then nil.
  ]]
  local a = { name = "a" }
  load(sim, TASK:format("local foes = bb.foes local function attack(foe) say(foe and foe.name or 'nil') end " .. loop))
  sim:spawn(bt.idle, a)
  local npc = sim:spawn("edited", {}, { log = "" })
  npc.bb.foes = { a, { name = "b" }, { name = "c" } }
  sim:tick()
  sim:forget(a)
  assert.equal("a c nil success", log_at_end(sim, npc))
end)

local shared = { hp = 10 }
scenario("wounds a wolf", function() shared.hp = 3 end) -- later scenarios see this wound
scenario("has its own", function(sim) assert.equal(10, sim:spawn(bt.idle, { hp = 10 }).actor.hp) end)
scenario("sees the wound", function() assert.equal(3, shared.hp) end)

scenario("a task goes on", { dt = 1 }, function(sim)
  local before = [[ pay(100)  run:sleep(5)  say("bye") ]]
  local after  = [[ pay(200)  run:sleep(5)  say("farewell") ]]
  -- A sleeping task says "farewell", and pays nothing more.
  assert.equal("100 farewell success", log_at_end(sim, edit(sim, TASK, before, after)))
end)

scenario("what a task keeps", { dt = 1 }, function(sim)
  local before = [[ for i = 1, 3 do run:sleep(60) end ]]
  local after  = [[ for i = 1, 5 do run:sleep(1) end ]]
  -- The present sleep still lasts 60 seconds, the next ones 1, and the loop ends at 3.
  log_at_end(sim, edit(sim, TASK, before, after))
  assert.equal(63, sim.ticks)
end)

scenario("a new local", { dt = 1 }, function(sim)
  local before = [[ run:sleep(5) ]]
  local after  = [[ local bonus = p.gold / 2   bonus = bonus + 1   run:sleep(5)   pay(bonus) ]]
  -- It pays p.gold / 2.
  assert.equal("5 success", log_at_end(sim, edit(sim, TASK, before, after)))
end)

scenario("a loop over a constant", { dt = 1 }, function(sim)
  local before = [[ STEPS = { "pay", "leave" } ]]
  local after  = [[ STEPS = { "greet", "pay", "leave" } ]]
  -- If it is paused at "pay", then "leave" comes next.
  local template = "%s " .. TASK:format "for _, step in ipairs(STEPS) do say(step) run:yield() end"
  assert.equal("pay leave success", log_at_end(sim, edit(sim, template, before, after)))
end)

scenario("an unclear pause", { dt = 1 }, function(sim)
  local before = [[ run:yield() ]]
  local after  = [[ run:yield()  run:yield() ]]
  -- The task could be at either, and is abandoned.
  assert.equal("failure", log_at_end(sim, edit(sim, TASK, before, after)))
end)

scenario("a closure that lacks a variable", { dt = 1 }, function(sim)
  local before = [[ local since = bb.now   bb.late = function() return false end ]]
  local after  = [[ local since = bb.now   bb.late = function() return bb.now > since + 5 end ]]
  -- The stored function never had `since`, and keeps its old code.
  local template = TASK:format "%s run:sleep(9) say(tostring(bb.late()))"
  assert.equal("false success", log_at_end(sim, edit(sim, template, before, after)))
end)

scenario("a key outranks contents", { dt = 1 }, function(sim)
  local before = [[ items = { [101] = { damage = 10 } } ]]
  local after  = [[ items = { [101] = { damage = 15 }, [300] = { damage = 10 } } ]]
  -- An agent that holds item 101 still does, and it now does 15 damage.
  local npc = edit(sim, holding "items[101]", before, after)
  assert.equal(15, npc.bb.held.damage)
end)

scenario("an alias", { dt = 1 }, function(sim)
  local before = [[ M.IDLE = {}   M.ALERT = {}   M.start = M.IDLE ]]
  local after  = [[ M.IDLE = {}   M.ALERT = {}   M.start = M.ALERT ]]
  -- An agent that stored M.start still holds IDLE.
  local template = [[local M = {} %s bt.tree { name = "edited", bt.action("hold", function(_, bb)
    bb.held = bb.held or M.start
    return bb.held == M.IDLE
  end) }]]
  local npc = edit(sim, template, before, after)
  sim:tick()
  assert.equal(SUCCESS, npc.status)
end)

scenario("items of a list", { dt = 1 }, function(sim)
  local before  = [[ { { x = 1 }, { x = 2 } } ]]            -- the agent holds the first
  local moved   = [[ { { x = 0 }, { x = 1 }, { x = 2 } } ]] -- it is followed
  local retuned = [[ { { x = 5 }, { x = 2 } } ]]            -- it is followed
  local unclear = [[ { { x = 5 }, { x = 2 }, { x = 1 } } ]] -- it could be either, and is not found
  local template = [[local list = %s bt.tree { name = "edited", bt.action("hold", function(_, bb)
    bb.held, bb.place = bb.held or list[1], 0
    for i, item in ipairs(list) do bb.place = item == bb.held and i or bb.place end
    return SUCCESS
  end) }]]
  for after, place in pairs { [moved] = 2, [retuned] = 1, [unclear] = 0 } do
    local npc = edit(sim, template, before, after)
    sim:tick()
    assert.equal(place, npc.bb.place)
    npc:close()
  end
end)

scenario("siblings of one kind", { dt = 1 }, function(sim)
  local before = [[ selector { sequence { eat }, sequence { sleep } } ]]
  local after  = [[ selector { sequence { flee }, sequence { eat, burp }, sequence { sleep } } ]]
  -- The last sequence keeps its state. The one with eat is new, unless it has a name.
  local template = [[local selector, sequence, flee, burp, sleep = bt.selector, bt.sequence, bt.fail, bt.fail, bt.wait { seconds = 2 }
    local eat = bt.once { bt.action("eat", function(_, bb) bb.log = bb.log .. "eat " return FAILURE end) }
    bt.tree { name = "edited", %s }]]
  assert.equal("eat eat success", log_at_end(sim, edit(sim, template, before, after)))
  assert.equal(3, sim.ticks)
end)

scenario("a copy equals its constant", { dt = 1 }, function(sim)
  load(sim, [[local states = { IDLE = {} }
  bt.tree { name = "edited", blackboard = { state = states.IDLE }, bt.task("compare", function(_, bb)
  assert(bb.state == states.IDLE) -- with blackboard = { state = states.IDLE }
  bb.state.name = "mine"          -- changes only this agent's copy
  assert(bb.state ~= states.IDLE)
  end) }]])
  local npc = sim:spawn("edited")
  sim:tick()
  assert.equal(SUCCESS, npc.status)
end)
