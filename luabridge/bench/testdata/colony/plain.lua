local host = dofile((arg[0]:match("^(.*/)") or "") .. "../plain/host.lua")

local Colonist = {}
Colonist.__index = Colonist

function Colonist:distance_to(x, y)
  local dx, dy = x - self.x, y - self.y
  return math.sqrt(dx * dx + dy * dy)
end

function Colonist:move_towards(x, y, step)
  local left
  self.x, self.y, left = host.stride(self.x, self.y, x, y, step)
  return left
end

function Colonist:play(animation)
  self.animation = animation
end

function Colonist:step()
  self.hunger, self.fatigue, self.frames = self.hunger + 0.5, self.fatigue + 0.25, self.frames + #self.animation
end

function Colonist:add_to(sum)
  return sum + self.x + self.y + self.hunger + self.fatigue + self.frames
end

host.run {
  tree = "colonist",
  counters = { "load", "stored", "walked", "setbacks", "leisure" },
  cast = function(i)
    return setmetatable({
      x = i * 3 % 20, y = i * 7 % 20, hunger = i * 11 % 90, fatigue = i * 13 % 80, animation = "stand", frames = 0,
    }, Colonist)
  end,
  values = function(i)
    return {
      home_x = i % 9, home_y = i % 7, store_x = 10, store_y = 10, mine_x = i * 5 % 31, mine_y = i * 3 % 23,
      quarry_x = i % 19, quarry_y = 15, region = i % 17,
    }
  end,
}
