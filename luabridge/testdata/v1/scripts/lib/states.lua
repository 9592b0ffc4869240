local long = {}
for i = 1, 40 do long[i] = i end

local function Class(sound)
  local class = {}
  class.__index = class
  function class:speak() return sound .. " " .. self.name end
  return class
end

local idle, first, second = { mood = "idle" }, { 1 }, { 2 }

return {
  IDLE = idle,
  start = idle,
  deep = { er = { long = long } },
  items = { { id = 101, power = 1 }, { name = "axe", power = 2 }, { power = 3 }, { same = true }, { same = true } },
  keyed = { [first] = { 10 }, [true] = second },
  actions = { function() return "one" end, function() return "two" end },
  masked = setmetatable({}, { __index = function(_, key) return key end }),
  Dog = Class("woof"),
  Cat = Class("meow"),
  greet = function() return "hello" end,
}
