local scenario = require "scenario"

local function patrol(values)
  return {
    ["patrol.lua"] = [[
      local bt = require "bt"
      bt.tree {
        name = "lap",
        bt.action("lap", function(actor, bb)
          bb.laps = bb.laps + 1
          actor.seen = { laps = bb.laps, pace = bb.pace, goal = bb.goal }
          return RUNNING
        end),
      }
      return bt.tree { name = "patrol", bt.subtree { tree = "lap", values = ]] .. values .. " } }",
  }
end

scenario("a running subtree keeps its values through a reload, and gains the new ones", function(sim)
  assert(sim:reload(patrol "{ laps = 0 }"))
  local npc = sim:spawn("patrol", {}, { post = "gate" })
  sim:tick(2)
  assert(sim:reload(patrol "{ laps = 0, pace = 2, goal = bt.from 'post' }"))
  sim:tick()
  assert.same({ laps = 3, pace = 2, goal = "gate" }, npc.actor.seen)
  assert.equal(nil, npc.bb.pace)
end)
