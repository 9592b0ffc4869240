local bt, states = require "bt", require "lib.states"

RULES = { pace = 2 }

local ALERT = { mood = "alert" }
local Bag = {}
Bag.__index = Bag
function Bag:size() return #self end
local function helper() return "helped" end

-- Each use has a variable of the same name: two with the same contents, and one with others.
local function marker(key, mark)
  return bt.action("mark", function(_, bb, _, run)
    if run.first then bb[key] = mark end
    say(key, bb[key] == mark)
    return RUNNING
  end)
end

local function constants()
  return {
    module = states, path = states.IDLE, large = states.deep.er.long, global = RULES, variable = ALERT,
    by_id = states.items[1], by_name = states.items[2], by_contents = states.items[3], by_position = states.items[5],
    as_key = (function() for key in pairs(states.keyed) do if key ~= true then return key end end end)(),
    as_value = states.keyed[true], metatable = getmetatable(states.masked),
    listed_function = states.actions[2], module_function = states.greet, local_function = helper, method = Bag.size,
    host_handle = world, host_list = posts,
  }
end

local keep = bt.action("keep", function(_, bb, p, run)
  local all, names = constants(), {}
  all.parameter = p.route
  for name in pairs(all) do names[#names + 1] = name end
  table.sort(names)
  if run.first then
    bb.all = all
    bb.pets = { setmetatable({ name = "rex" }, states.Dog), setmetatable({ name = "tom" }, states.Cat) }
    bb.bag = setmetatable({ 1, 2 }, Bag)
    bb.counts = { [ALERT] = 1, [states.IDLE] = 2 }
  end
  for _, name in ipairs(names) do say(name, bb.all[name] == all[name]) end
  say(bb.pets[1]:speak(), bb.pets[2]:speak(), bb.bag:size(), bb.counts[ALERT], bb.counts[states.IDLE])
  say(bb.all.listed_function(), bb.all.module_function(), bb.all.local_function(), bb.default.mood)
  return RUNNING
end)

return bt.tree {
  name = "constants",
  blackboard = { default = ALERT },
  bt.parallel {
    keep { route = { "north", "south" } },
    marker("a", { 1 }),
    marker("b", { 1 }),
    marker("c", { 2 }),
  },
}
