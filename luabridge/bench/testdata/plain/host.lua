-- The host that a plain.lua runs its workload with. Usage: lua5.1 plain.lua AGENTS TICKS
local folder = arg[0]:match("^(.*/)") or ""
package.path = folder .. "ai/?.lua;" .. folder .. "../plain/?.lua"
local bt, compile = require "bt", require "tree"

local DT = 1 / 8
local host = {}

-- Moves from one point towards another, and also returns the distance left.
function host.stride(x, y, to_x, to_y, speed)
  local dx, dy = to_x - x, to_y - y
  local distance = math.sqrt(dx * dx + dy * dy)
  if distance <= speed then return to_x, to_y, 0 end
  return x + dx / distance * speed, y + dy / distance * speed, distance - speed
end

-- The fields of the workload are those of the Go type of that name. Actors have the methods step and add_to.
function host.run(workload)
  local agents, ticks = tonumber(arg[1] or 1000), tonumber(arg[2] or 100)
  local tree = require(workload.tree)
  local new_state, tick = compile(tree)
  local actors, boards, states = {}, {}, {}
  for i = 1, agents do
    actors[i], boards[i], states[i] = workload.cast(i, actors), bt.copy(tree.blackboard or {}), new_state()
    boards[i].delta = DT
    for key, value in pairs(workload.values(i)) do boards[i][key] = value end
  end

  local started = os.clock()
  for n = 1, ticks do
    for i = 1, agents do
      local actor = actors[i]
      tick(actor, boards[i], states[i], n * DT, actor:step(n))
    end
  end
  local elapsed = os.clock() - started

  local checksum = 0
  for i = 1, agents do
    checksum = actors[i]:add_to(checksum)
    for _, key in ipairs(workload.counters) do checksum = checksum + boards[i][key] end
  end
  print(string.format("%.0f ns/agent-tick checksum %.3f", elapsed * 1e9 / (agents * ticks), checksum))
end

return host
