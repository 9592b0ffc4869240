local host = dofile((arg[0]:match("^(.*/)") or "") .. "../plain/host.lua")

local Baker = {}
Baker.__index = Baker

function Baker:walk_to(x)
  self.x = self.x + math.max(-1, math.min(1, x - self.x))
  return self.x == x
end

function Baker:say(line)
  self.said = self.said + #line
end

function Baker:step(tick)
  self.heat = self.heat + 1
  local n = tick + self.id * 7
  if n % 89 == 0 then return "thief", 3 + self.id % 6 end
  if n % (13 + self.id % 23) == 0 then return "order", 1 + (n + self.id) % 4 end
  if n % (5 + self.id % 9) == 0 then return "paid", n % 3 end
end

function Baker:add_to(sum)
  return sum + self.x + self.coins + self.heat + self.said
end

host.run {
  tree = "baker",
  counters = { "average", "refused", "chases" },
  cast = function(i) return setmetatable({ id = i, x = i % 7, coins = 50, heat = i % 12, said = 0 }, Baker) end,
  values = function() return {} end,
}
