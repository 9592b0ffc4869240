local bt = require "bt"

local YEAR = 365 * 24 * 3600

local lie_down = bt.action("lie_down", function(actor)
  actor.naps = actor.naps + 1
  return SUCCESS
end)

local doze = bt.task("doze", function(_, _, _, run)
  run:sleep(YEAR)
end)

local function sleeper(name, wait)
  return bt.tree { name = name, bt.sequence { memory = true, lie_down, wait } }
end

sleeper("timer", bt.wait { seconds = YEAR })
sleeper("event", bt.await { event = "dawn" })
sleeper("task", doze)
