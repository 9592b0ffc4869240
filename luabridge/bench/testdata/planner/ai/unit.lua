-- Goal-oriented planning and a memory of events: pairs, copies of tables, and tables that are kept.
local bt = require "bt"

local ACTIONS = {
  { cost = 2, needs = {}, gives = { axe = true } },
  { cost = 3, needs = { axe = true }, gives = { wood = true } },
  { cost = 7, needs = {}, gives = { wood = true, tired = true } },
  { cost = 1, needs = { wood = true }, gives = { warm = true, wood = false } },
}

local function holds(state, facts)
  for fact, value in pairs(facts) do
    if (state[fact] or false) ~= value then return false end
  end
  return true
end

local function after(state, facts)
  local next_state = {}
  for fact, value in pairs(state) do next_state[fact] = value end
  for fact, value in pairs(facts) do next_state[fact] = value end
  return next_state
end

local function cheapest(state, goal, depth)
  if holds(state, goal) then return 0 end
  local least = 99
  for _, action in ipairs(depth > 0 and ACTIONS or {}) do
    if holds(state, action.needs) and not holds(state, action.gives) then
      least = math.min(least, action.cost + cheapest(after(state, action.gives), goal, depth - 1))
    end
  end
  return least
end

local remember = bt.action("remember", function(actor, bb)
  local seen, threat = bb.seen, bb.threat
  table.insert(seen, { t = bb.now, x = actor.x })
  while bb.now - seen[1].t > 1 do table.remove(seen, 1) end
  for _, other in ipairs(actor.near) do
    if (other.id + bb.now * 8) % 4 == 0 then threat[other] = (threat[other] or 0) + 3 end
  end
  local total = 0
  for other, level in pairs(threat) do
    total = total + level
    threat[other] = level > 1 and level - 1 or nil
  end
  bb.alarm = total + #seen
  return SUCCESS
end)

local plan = bt.action("plan", function(actor, bb)
  local cost = cheapest({ axe = actor.id % 2 == 0, tired = bb.alarm > 18, fed = true }, { warm = true }, 3)
  actor:move(cost % 3 - 1, bb.alarm % 3 - 1)
  return SUCCESS
end)

return bt.tree { name = "unit", blackboard = { seen = {}, threat = {} }, bt.sequence { remember, plan } }
