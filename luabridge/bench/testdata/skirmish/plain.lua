local host = dofile((arg[0]:match("^(.*/)") or "") .. "../plain/host.lua")

local BAND = 12
local CLASSES = { "knight", "archer", "knight", "healer", "archer" }

local Soldier = {}
Soldier.__index = Soldier

function Soldier:move_towards(to)
  local x, y, left = host.stride(self.pos.x, self.pos.y, to.x, to.y, self.speed)
  self.pos = { x = x, y = y }
  return left
end

function Soldier:hurt(damage)
  self.hp = self.hp - damage
  return self.hp <= 0
end

function Soldier:step()
  if self.reload > 0 then self.reload = self.reload - 1 end
end

function Soldier:add_to(sum)
  return sum + self.pos.x + self.pos.y + self.hp + #self.stance
end

host.run {
  tree = "soldier",
  counters = { "kills", "deaths" },
  cast = function(i, earlier)
    local camp = { x = i % 2 * 40 + i * 7 % 20, y = i * 13 % 60 }
    local soldier = setmetatable({
      pos = camp, camp = camp, hp = 40 + i % 61, reload = 0, speed = 0.75 + i % 3 * 0.25, stance = "", neighbours = {},
      team = i % 11 == 0 and "neutral" or i % 2 == 0 and "red" or "blue", class = CLASSES[i % 5 + 1],
    }, Soldier)
    for j = i - (i - 1) % BAND, i - 1 do
      table.insert(soldier.neighbours, earlier[j])
      table.insert(earlier[j].neighbours, soldier)
    end
    return soldier
  end,
  values = function(i) return { flag_x = 25 + i % 10, flag_y = 25 + i % 7 } end,
}
