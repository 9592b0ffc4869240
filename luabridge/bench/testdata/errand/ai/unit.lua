-- Tasks that walk, sleep and format strings.
local bt = require "bt"

local STOPS = { { name = "well", x = 12, y = 8 }, { name = "mill", x = 20, y = 14 }, { name = "barn", x = 9, y = 19 } }

local function towards(from, to) return math.max(-2, math.min(2, to - from)) end

local function walk(actor, run, stop)
  local steps = 0
  while true do
    local x, y = actor:position()
    if x == stop.x and y == stop.y then return steps end
    actor:move(towards(x, stop.x), towards(y, stop.y))
    steps = steps + 1
    run:yield()
  end
end

local function speak(actor, run, format, ...)
  actor:say(string.format(format, ...))
  run:sleep(0.125)
end

local errand = bt.task("errand", function(actor, bb, _, run)
  local visited = {}
  for i = 1, #STOPS do
    local stop = STOPS[(actor.id + i) % #STOPS + 1]
    speak(actor, run, "unit %d sets off for the %s", actor.id, stop.name)
    local steps = walk(actor, run, stop)
    speak(actor, run, "%s: %d steps, at %.1f", stop.name:upper(), steps, bb.now * 4)
    visited[#visited + 1] = stop.name .. "#" .. i
  end
  local rested = bb.now + 0.25
  run:wait_until(function() return bb.now >= rested end)
  actor:say(table.concat(visited, ", "))
end)

return bt.tree { name = "unit", errand }
