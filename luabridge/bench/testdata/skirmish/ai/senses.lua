local vec = require "vec"

local senses = {}

local THREAT = { knight = 1, archer = 1.5, healer = 2 }

function senses.is_enemy(actor, other)
  return other.hp > 0 and other.team ~= actor.team and other.team ~= "neutral"
end

-- The enemy in sight that is most worth attacking: near, dangerous and already hurt.
function senses.best_target(actor, sight)
  local best, best_score = nil, 0
  for _, other in ipairs(actor.neighbours) do
    if senses.is_enemy(actor, other) then
      local distance = vec.distance(actor.pos, other.pos)
      if distance < sight then
        local score = THREAT[other.class] * (200 - other.hp) / math.max(distance, 1)
        if score > best_score then
          best, best_score = other, score
        end
      end
    end
  end
  return best
end

function senses.count_near(actor, radius)
  local friends, enemies = 0, 0
  local pos, neighbours = actor.pos, actor.neighbours
  for i = 1, #neighbours do
    local other = neighbours[i]
    if other.hp > 0 and vec.distance(pos, other.pos) < radius then
      if other.team == actor.team then
        friends = friends + 1
      elseif other.team ~= "neutral" then
        enemies = enemies + 1
      end
    end
  end
  return friends, enemies
end

return senses
