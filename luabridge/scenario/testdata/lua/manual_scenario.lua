-- The examples of docs/lua.md.
local scenario = require "scenario"

local function fails(sim, tree, message)
  local npc = sim:spawn(tree)
  sim:tick()
  assert(npc.error:find(message, 1, true), npc.error)
end

scenario("scripts are frozen", { allow_errors = true }, function(sim)
  fails(sim, "count_wrongly", "cannot assign to `visits`")
  local npc = sim:spawn("count")
  sim:tick(2)
  assert.equal(2, npc.bb.visits)
end)

scenario("pairs has an order", function()
  local keys = {}
  for key in pairs { z = 1, "first", a = 2 } do keys[#keys + 1] = key end
  assert.same({ 1, "z", "a" }, keys)
end)

scenario("an undefined global is an error", function()
  assert.has_error(function() return speeed end, "undefined global `speeed`")
  assert.equal(nil, _G.speeed)
end)
