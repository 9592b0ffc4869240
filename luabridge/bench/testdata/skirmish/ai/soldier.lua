local bt = require "bt"
local senses = require "senses"
local vec = require "vec"

local WEAPONS = {
  knight = { range = 2, damage = 18, reload = 4 },
  archer = { range = 14, damage = 9, reload = 6 },
  healer = { range = 4, damage = 4, reload = 5 },
}

local is_dead = bt.condition("is_dead", function(actor)
  return actor.hp <= 0
end)

local respawn = bt.action("respawn", function(actor, bb)
  actor.hp = 100
  actor.pos = actor.camp
  bb.deaths = bb.deaths + 1
  return SUCCESS
end)

local is_class = bt.condition("is_class", function(actor, bb, p)
  return actor.class == p.class
end)

local is_civilian = bt.condition("is_civilian", function(actor)
  return actor.team == "neutral"
end)

local outnumbered = bt.condition("outnumbered", function(actor, bb, p)
  if actor.hp > p.hp then
    return false
  end
  local friends, enemies = senses.count_near(actor, p.radius)
  return enemies > friends
end)

local flee = bt.action("flee", function(actor, bb, p)
  local away = { x = 0, y = 0 }
  for _, other in ipairs(actor.neighbours) do
    if senses.is_enemy(actor, other) and vec.distance(actor.pos, other.pos) < p.radius then
      away = vec.add(away, vec.normalize(vec.sub(actor.pos, other.pos)))
    end
  end
  actor:move_towards(vec.add(actor.pos, vec.scale(away, 5)))
  actor.stance = "flee"
  return RUNNING
end)

local find_wounded = bt.condition("find_wounded", function(actor, bb, p)
  local patient, lowest = nil, p.below
  for _, other in ipairs(actor.neighbours) do
    if other.team == actor.team and other.hp > 0 and other.hp < lowest then
      patient, lowest = other, other.hp
    end
  end
  bb.patient = patient
  return patient ~= nil
end)

local heal = bt.action("heal", function(actor, bb)
  local patient = bb.patient
  if vec.distance(actor.pos, patient.pos) > WEAPONS.healer.range then
    actor:move_towards(patient.pos)
    return RUNNING
  end
  patient.hp = math.min(100, patient.hp + 2)
  actor.stance = "heal"
  return SUCCESS
end)

local find_target = bt.condition("find_target", function(actor, bb, p)
  bb.target = senses.best_target(actor, p.sight)
  return bb.target ~= nil
end)

local in_range = bt.condition("in_range", function(actor, bb)
  return vec.distance(actor.pos, bb.target.pos) <= WEAPONS[actor.class].range
end)

local attack = bt.action("attack", function(actor, bb)
  if actor.reload > 0 then
    return RUNNING
  end
  local weapon, target = WEAPONS[actor.class], bb.target
  actor.reload = weapon.reload
  actor.stance = "attack_" .. target.class
  if target:hurt(math.floor(weapon.damage * (0.5 + actor.hp / 200))) then
    bb.kills = bb.kills + 1
  end
  return SUCCESS
end)

local chase = bt.action("chase", function(actor, bb)
  bb.last_seen = bb.target.pos
  actor:move_towards(bb.last_seen)
  actor.stance = "chase"
  return RUNNING
end)

-- Heads for where an enemy was last seen, or else the flag, and keeps clear of others.
local march = bt.action("march", function(actor, bb, p)
  local pos = actor.pos
  local goal = bb.last_seen or { x = bb.flag_x, y = bb.flag_y }
  local push_x, push_y = 0, 0
  for _, other in ipairs(actor.neighbours) do
    local dx, dy = pos.x - other.pos.x, pos.y - other.pos.y
    if math.abs(dx) < p.spacing and math.abs(dy) < p.spacing then
      push_x, push_y = push_x + dx, push_y + dy
    end
  end
  actor.stance = "march"
  if actor:move_towards { x = goal.x + push_x, y = goal.y + push_y } < p.spacing then
    bb.last_seen = nil
    return SUCCESS
  end
  return RUNNING
end)

return bt.tree {
  name = "soldier",
  blackboard = { kills = 0, deaths = 0 },
  bt.selector {
    bt.sequence { is_dead, respawn },
    bt.sequence { outnumbered { hp = 50, radius = 12 }, flee { radius = 12 } },
    bt.sequence { is_class { class = "healer" }, find_wounded { below = 70 }, heal },
    bt.sequence {
      bt.inverter { is_civilian },
      find_target { sight = 25 },
      bt.selector { bt.sequence { in_range, attack }, chase },
    },
    march { spacing = 3 },
  },
}
