local bt = require "bt"

local work = bt.action("work", function(_, bb, p, run)
  run.ticks = (run.ticks or 0) + 1
  if run.ticks < (p.ticks or 4) then return RUNNING end
  say(p.as, p.key and bb[p.key])
  return p.fail and FAILURE or SUCCESS
end)

local function slow(as) return work { as = as } end
local function quick(as) return work { as = as, ticks = 1 } end
local function failing(as, ticks) return work { as = as, ticks = ticks, fail = true } end

bt.tree {
  name = "inner",
  bt.sequence { memory = true, bt.set { key = "secret", value = 7 }, work { as = "subtree", key = "secret" } },
}

local branches = {
  bt.sequence { memory = true, quick "sequence 1", slow "sequence 2" },
  bt.selector { memory = true, failing("selector 1", 1), slow "selector 2" },
  bt.random_sequence { slow "random 1", slow "random 2", slow "random 3" },
  bt.random_selector { failing("chance 1", 4), failing("chance 2", 4) },
  bt.utility { bt.option { score = function() return 1 end, slow "low" }, bt.option { score = function() return 2 end, slow "high" } },
  bt.switch { key = "mode", cases = { calm = slow "calm", wild = slow "wild" } },
  bt.parallel { quick "parallel 1", slow "parallel 2" },
  bt.race { slow "race", bt.idle },
  bt.parallel_all { failing("all 1", 1), slow "all 2" },
  bt.checklist { quick "checklist 1", slow "checklist 2" },
  bt.if_else { memory = true, bt.is { key = "mode", value = "calm" }, slow "if", slow "else" },
  bt.inverter { slow "inverter" },
  bt.force_failure { slow "force_failure" },
  bt.guard { bt.is { key = "mode" }, slow "guard" },
  bt.limiter { times = 2, work { as = "limiter", ticks = 2 } },
  bt.cooldown { seconds = 1.5, quick "cooldown" },
  bt.cooldown { seconds = 2, group = "voice", quick "group" },
  bt.selector { memory = true, bt.timeout { seconds = bt.from "patience", bt.idle }, quick "timeout" },
  bt.delay { seconds = 1, quick "delay" },
  bt.sequence { memory = true, bt.repeater { times = 5, bt.succeed }, quick "repeater" },
  bt.selector { memory = true, bt.retry { times = 5, bt.fail }, quick "retry" },
  bt.until_failure { failing("until_failure", 4) },
  bt.once { quick "once" },
  bt.for_each { list = "stops", item = "stop", work { as = "for_each", key = "stop", ticks = 2 } },
  bt.service { every = 1.25, quick "service", bt.idle },
  bt.subtree { tree = "inner", isolated = true },
  bt.sequence { memory = true, bt.wait { seconds = 1, jitter = 1 }, quick "wait" },
  bt.sequence { memory = true, bt.await { event = "hit" }, quick "await" },
  bt.sequence { memory = true, bt.received { event = "alarm" }, quick "received" },
  work { as = "uninterruptible", ticks = 14, interruptible = false },
}
for i, branch in ipairs(branches) do
  branches[i] = bt.repeater { bt.force_success { branch } }
end

return bt.tree { name = "kinds", blackboard = { mode = "calm", patience = 1, stops = { "a", "b", "c" } }, bt.parallel(branches) }
