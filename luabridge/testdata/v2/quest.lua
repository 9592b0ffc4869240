local bt = require "bt"

local STOPS = { north = 1, south = 2, west = 3 }

local Walker = {}
Walker.__index = Walker

function Walker:step(run, ...)
  run:sleep(0.75)
  self.at = self.at + select("#", ...)
  return self.at, ...
end

local function greet(run, _)
  run:sleep(0.5)
  say("hello")
end

local dialog = bt.task("dialog", function(_, _, _, run)
  say("begun")
  run:sleep(0.25)
  greet(run, 1)
  greet(run, 2)
  greet(run, 3)
  run:sleep(0.5)
  say("talked")
end)

local nap = bt.task("nap", function(_, _, _, run)
  say("begun")
  run:sleep(1)
  say("awake")
  run:sleep(0.5)
  say("up")
end)

local walk = bt.task("walk", function(actor, bb, p, run)
  local walker, purse, foe, earn = setmetatable({ at = 0 }, Walker), 0, actor.target, actor.earn
  local function tally(n)
    purse = purse + n * p.rate
    return purse
  end
  bb.pay, run.mood = tally, "calm"
  for stop, n in pairs(STOPS) do
    for word in ("a b"):gmatch "%a" do
      say(stop, word, -n + bb.pay(n) * (not foe and 0 or 2), walker:step(run, nil, #word .. "x"))
    end
  end
  say(purse, foe.name, earn(actor, 1), run.mood)
end)

local watch = bt.task("watch", function(actor, bb, p, run)
  local deadline = bb.now + 1
  bt.squad.late = function(now)
    return now > deadline
  end
  for item, count in pairs(actor.stock) do
    for i = 2, 1, -1 do
      local name = run:await {
        "never",
        timeout = 0.75,
        where = function()
          return p.seen
        end,
      }
      say(item, count, i, name, bt.squad.late(bb.now))
    end
  end
end)

local wait = bt.task("wait", function(_, bb, p, run)
  p.seen = 0
  repeat
    run:wait_until(function()
      return bb.now >= 1.5 + p.seen
    end)
    p.seen = p.seen + 1
  until p.seen == 2
  say("waited", bb.seen)
end)

return bt.tree {
  name = "t",
  bt.once { bt.parallel { dialog, nap, walk { rate = 2 }, watch, wait { seen = bt.from "seen" } } },
}
