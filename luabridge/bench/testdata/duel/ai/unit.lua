-- Classes with inheritance, closures, a sort, and abilities as data.
local bt = require "bt"

local function class(base)
  local c = setmetatable({}, base)
  c.__index = c
  function c.new(...)
    local object = setmetatable({}, c)
    object:init(...)
    return object
  end
  return c
end

local Ability = class()
function Ability:init(name, reach, power)
  self.name = name
  self.reach = reach
  self.power = power
end
function Ability:score(candidate) return candidate.distance <= self.reach and self.power or 0 end
function Ability:use(_, target) return target:hurt(self.power, self.name) end

local Finisher = class(Ability)
function Finisher:score(candidate) return Ability.score(self, candidate) * (candidate.unit.hp < 20 and 3 or 0.5) end

local Drain = class(Ability)
function Drain:use(actor, target)
  actor.hp = actor.hp + 1
  return Ability.use(self, actor, target)
end

local ABILITIES = { Ability.new("slash", 15, 4), Finisher.new("stab", 30, 5), Drain.new("leech", 90, 2) }

local Candidate = class()
function Candidate:init(from, unit)
  self.unit = unit
  self.distance = math.abs(from.x - unit.x) + math.abs(from.y - unit.y)
end

local function filter(list, keep)
  local kept = {}
  for _, item in ipairs(list) do
    if keep(item) then table.insert(kept, item) end
  end
  return kept
end

local function map(list, change)
  local changed = {}
  for i, item in ipairs(list) do changed[i] = change(item) end
  return changed
end

local function best(list, score)
  local found, most = nil, 0
  for _, item in ipairs(list) do
    local value = score(item)
    if value > most then
      found = item
      most = value
    end
  end
  return found
end

local pick = bt.condition("pick", function(actor, bb)
  local foes = filter(actor.near, function(other) return other.team ~= actor.team end)
  local candidates = map(foes, function(foe) return Candidate.new(actor, foe) end)
  table.sort(candidates, function(a, b)
    if a.distance ~= b.distance then return a.distance < b.distance end
    return a.unit.id < b.unit.id
  end)
  bb.target = candidates[1]
  return bb.target ~= nil
end)

local strike = bt.action("strike", function(actor, bb)
  local target, ready = bb.target, bb.ready
  local ability = best(ABILITIES, function(a) return (ready[a.name] or 0) <= bb.now and a:score(target) or 0 end)
  if not ability then return FAILURE end
  ready[ability.name] = bb.now + ability.power / 8
  if ability:use(actor, target.unit) then target.unit.hp = 60 end
  return SUCCESS
end)

local circle = bt.action("circle", function(actor)
  actor:move(actor.x < 30 and 1 or -1, actor.y < 30 and 1 or -1)
  return RUNNING
end)

return bt.tree { name = "unit", blackboard = { ready = {} }, bt.selector { bt.sequence { pick, strike }, circle } }
