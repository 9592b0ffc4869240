-- The examples of docs/nodes.md.
local bt, scenario, probe = require "bt", require "scenario", require "probe"
local C, A, E = probe.condition, probe.action, probe.entering

scenario("fresh", { dt = 1 }, function(sim)
  local taunt = A("taunt", "S")
  local npc = probe.spawn(sim,
    bt.fresh { bt.repeater { bt.force_success { bt.limiter { times = 2, taunt } } } } -- two taunts in each fight
  )
  probe.expect(sim, npc, "taunt R | taunt R | R")
  npc:halt()
  probe.expect(sim, npc, "taunt R | taunt R | R")
end)

scenario("committing", { dt = 1 }, function(sim)
  local in_danger, flee, walk = C("danger", "FS"), E("flee", "R"), E("walk", "R")
  local npc = probe.spawn(sim,
    bt.selector { bt.sequence { in_danger, flee }, walk }
    -- When in_danger first succeeds: walk's exit stops the legs, and then flee's enter starts them.
  )
  probe.expect(sim, npc, "danger +walk walk R | danger -walk +flee flee R")
end)

scenario("a loser starves nothing", { dt = 0.5 }, function(sim)
  local look_around = bt.task("look_around", function() return false end)
  local cook = bt.task("cook", {
    tick = function(_, _, _, run) run:sleep(3) end,
    exit = function(actor, _, _, run) probe.log(actor, run.outcome) end,
  })
  local once_a_second = bt.condition("once_a_second", function(_, bb) return bb.now % 1 == 0 end)
  local npc = probe.spawn(sim,
    bt.selector { bt.sequence { once_a_second, look_around }, cook }
    -- If look_around always fails, cook is restarted at most once, and then finishes.
  )
  sim:run_until(function() return npc.status == SUCCESS end, 4)
  assert.same({ "halted", "success" }, npc.actor.log)
end)

scenario("uninterruptible", { dt = 1 }, function(sim)
  local in_danger, flee, swing = C("danger", "FS"), A("flee", "R"), A("swing", "RRS")
  local npc = probe.spawn(sim,
    bt.selector { bt.guard { in_danger, flee }, swing { interruptible = false } } -- finishes the swing, and then flees
  )
  probe.expect(sim, npc, "danger swing R | swing R | swing S | danger flee R")
end)

bt.tree { name = "fisher", A("fish", "R") }
bt.tree { name = "baker", A("bake", "R") }
scenario("a subtree named by a key", { dt = 1 }, function(sim)
  local npc = probe.spawn(sim,
    bt.restart { key = "job", bt.subtree { tree = bt.from "job" } } -- runs the tree that bb.job names, and follows changes
  )
  npc.bb.job = "fisher"
  probe.expect(sim, npc, "fish R")
  npc.bb.job = "baker"
  probe.expect(sim, npc, "-fish bake R")
end)

scenario("handlers", { dt = 1 }, function(sim)
  local patrol = A("patrol", "R")
  local npc = probe.spawn(sim,
    bt.tree { name = "watchman", on = { hit = function(_, bb, damage) bb.hurt = (bb.hurt or 0) + damage end }, patrol }
  )
  npc:emit("hit", 2)
  npc:emit("hit", 3)
  sim:tick()
  assert.equal(5, npc.bb.hurt)
end)

local ask = bt.task("ask_player", function(actor, _, _, run)
  local answer, player = run:await { "accept", "decline", timeout = 30, where = function(who) return who == 7 end }
  probe.log(actor, answer .. player)
end)
scenario("await", { dt = 1 }, function(sim)
  local npc = probe.spawn(sim, ask)
  npc:emit("decline", 8)
  npc:emit("accept", 7)
  probe.expect(sim, npc, "accept7 S")
end)

scenario("a machine", { dt = 1 }, function(sim)
  local patrol, chase, sees_enemy = A("patrol", "R"), A("chase", "SF"), C("sees", "FSS")
  local npc = probe.spawn(sim,
    bt.machine {
      initial = "patrol",
      key = "state",
      states = { patrol = patrol, chase = chase, stunned = bt.wait { seconds = 2 } },
      transitions = {
        { to = "stunned", event = "stun" },
        { from = "patrol", to = "chase", when = sees_enemy },
        { from = { "chase", "stunned" }, to = "patrol", after = SUCCESS },
      },
    }
  )
  probe.expect(sim, npc, "sees patrol R | sees -patrol chase R | sees chase F")
  assert.equal("chase", npc.bb.state)
end)
