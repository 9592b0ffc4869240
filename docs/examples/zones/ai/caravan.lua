-- Caravans trade between three towns, one in each zone. Nothing here knows of borders, checkpoints or rollouts.
local bt = require "bt"

local SPEED = 60

local ASH = { name = "Ash", pos = { x = 60, y = 0, z = 0 } }
local BIRCH = { name = "Birch", pos = { x = 150, y = 0, z = 20 } }
local CEDAR = { name = "Cedar", pos = { x = 240, y = 0, z = 0 } }
local ROUTE = { ASH, BIRCH, CEDAR, BIRCH }

---@param actor Entity
---@param to Vec3
---@param seconds number
---@return boolean arrived
local function walk(actor, to, seconds)
  local distance, step = actor.pos:distance(to), SPEED * seconds
  if distance <= step then
    actor.pos = to
    return true
  end
  actor.pos = actor.pos - (actor.pos - to):normalized() * step
  return false
end

---@param actor Entity
---@return Entity? merchant Another, if one is near.
local function rival_of(actor)
  for _, other in ipairs(actor:neighbours(30)) do
    if other.name:find("merchant") then
      return other
    end
  end
end

-- One run of this task lasts for ever, through every zone and every version of this file.
local trade = bt.task("trade", function(actor, bb, _, run)
  local sales = 0
  while true do
    for _, town in ipairs(ROUTE) do
      while not walk(actor, town.pos, bb.delta) do
        run:yield()
      end
      sales = sales + 1
      actor.gold = actor.gold + 10
      actor:announce(("#%d: sells in %s, served by %s"):format(sales, town.name, ZONE))
      for _, guard in ipairs(bb.guards) do
        bt.send(guard, "wage", { gold = 1 })
      end
      bt.squad.rival = rival_of(actor)
      run:sleep(0.25)
    end
  end
end)

local collect = bt.task("collect", function(actor, _, _, run)
  local wages = 0
  while true do
    local wage = run:await("wage")
    wages = wages + 1
    actor.gold = actor.gold + wage.gold
    actor:announce(("#%d: is paid"):format(wages))
  end
end)

-- A guard stays with the merchant, on the side of the last rival that the caravan met, while that is in the zone.
local escort = bt.action("escort", function(actor, bb)
  ---@type Vec3, Entity?
  local post, rival = bb.merchant.pos, bt.squad.rival
  walk(actor, rival and post + (rival.pos - post):normalized() * 2 or post, bb.delta)
  return RUNNING
end)

bt.tree { name = "merchant", trade }
bt.tree { name = "guard", bt.parallel { escort, collect } }
