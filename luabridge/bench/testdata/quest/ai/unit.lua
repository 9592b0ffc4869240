-- What the compiler does least well: handlers found by joined names, sets of integers, recursion and caught errors.
local bt = require "bt"

local RECIPES = {
  sword = { "blade", "hilt" }, blade = { "ingot", "ingot", "coal" }, hilt = { "ingot", "leather" }, ingot = { "ore", "coal" },
  shield = { "ingot", "plank", "leather" }, plank = { "log" }, armour = { "shield", "blade", "leather" },
}
local GOALS = { "sword", "shield", "armour", "crown" }
local STAGES = { offered = "accepted", accepted = "crafted", crafted = "paid", paid = "offered" }

local function price(goal)
  local known = {}
  local function cost(item)
    if not known[item] then
      local sum = #item
      for _, part in ipairs(RECIPES[item] or {}) do sum = sum + cost(part) end
      known[item] = sum
    end
    return known[item]
  end
  if not RECIPES[goal] then error("nobody can make a " .. goal) end
  return cost(goal)
end

local function tollgates(road)
  local shut, open = {}, 0
  for step = 2, 4 do
    for mile = step * 2, road, step do shut[mile] = true end
  end
  for mile = 2, road do open = open + (shut[mile] and 0 or 1) end
  return open
end

local Quest = {}

function Quest.on_accepted(actor, event) actor:say(event[1] .. " to " .. event[2]) end

function Quest.on_crafted(actor, _, goal)
  local made, worth = pcall(price, goal)
  actor.hp = made and worth or 1
end

function Quest.on_leave_crafted(actor) actor:move(tollgates(12 + actor.id % 12), 0) end

local function fire(name, ...)
  local handler = Quest["on_" .. name]
  if handler then handler(...) end
end

local advance = bt.action("advance", function(actor, bb)
  local goal = GOALS[actor.id % #GOALS + 1]
  for _ = 1, 3 do
    local from = bb.stage or "offered"
    bb.stage = STAGES[from]
    bb.last = { from, bb.stage, goal }
    fire("leave_" .. from, actor, bb.last, goal)
    fire(bb.stage, actor, bb.last, goal)
  end
  return SUCCESS
end)

return bt.tree { name = "unit", advance }
