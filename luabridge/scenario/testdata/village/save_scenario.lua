local bt, scenario = require "bt", require "scenario"

local Purse = {}
Purse.__index = Purse
function Purse:doubled() return self.coins * 2 end

local nap = bt.wait { seconds = 3 }

scenario("a save goes on in a new agent", { dt = 1 }, function(sim)
  local friend = sim:spawn(bt.idle)
  local npc = sim:spawn(nap, nil, { friend = friend.actor, purse = setmetatable({ coins = 4 }, Purse) })
  sim:tick(2)
  local save = npc:save()

  local heir = sim:spawn(nap)
  heir:restore(save)
  sim:tick(2)
  assert.equal(SUCCESS, heir.status)
  assert.equal(friend.actor, heir.bb.friend)
  assert.equal(8, heir.bb.purse:doubled())
  assert.are_not.equal(npc.bb.purse, heir.bb.purse)
end)

scenario("a restore turns the clock back", { dt = 1 }, function(sim)
  local npc = sim:spawn("villager", { x = 0 })
  npc.bb.me = npc.actor
  sim:tick()
  local save = npc:save()
  npc.bb.hunger = 9
  sim:tick()
  npc:restore(save)
  assert.equal(1, npc.bb.now)
  assert.equal("walk", npc.action)
  assert.equal(npc.actor, npc.bb.me)
end)

scenario("what cannot be saved or restored is an error", function(sim)
  local npc = sim:spawn(nap)
  local save = npc:save()
  assert.has_error(function() npc:restore(save:sub(1, -2)) end)
  npc.bb.callback = bt.idle
  assert.has_error(function() npc:save() end, "callback")
end)
