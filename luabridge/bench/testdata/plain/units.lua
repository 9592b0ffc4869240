-- The host of the workloads that share the Go type unit.
local host = dofile((arg[0]:match("^(.*/)") or "") .. "../plain/host.lua")

local Unit = {}
Unit.__index = Unit

function Unit:position() return self.x, self.y end
function Unit:say(text) self.said = self.said + #text end
function Unit:step() end
function Unit:add_to(sum) return sum + self.x + self.y + self.hp + self.said end

function Unit:move(dx, dy)
  self.x, self.y = self.x + dx, self.y + dy
end

function Unit:hurt(amount, kind)
  self.hp = self.hp - (kind == "slash" and amount + 1 or amount)
  return self.hp <= 0
end

host.run {
  tree = "unit",
  counters = {},
  cast = function(i, earlier)
    local unit = setmetatable({ id = i, x = i * 37 % 60, y = i * 11 % 60, hp = 30 + i % 70, team = i % 3, said = 0, near = {} }, Unit)
    for j = math.max(i - 3, 1), i - 1 do
      table.insert(unit.near, earlier[j])
      table.insert(earlier[j].near, unit)
    end
    return unit
  end,
  values = function() return {} end,
}
