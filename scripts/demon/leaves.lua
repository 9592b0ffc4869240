local bt = require "bt"

local leaves = {}

-- However a pursuit ends, its exit runs exactly once.
leaves.pursue = bt.action("pursue", {
  params = { target = bt.key, within = 1 },
  ---@param actor demon.Creature
  enter = function(actor, bb, p) actor:roar_at(bb[p.target]) end,
  ---@param actor demon.Creature
  tick = function(actor, bb, p)
    actor:move_towards(bb[p.target], bb.delta)
    return actor:distance_to(bb[p.target]) <= p.within and SUCCESS or RUNNING
  end,
  ---@param actor demon.Creature
  exit = function(actor, _, _, run) actor:stop(run.outcome) end,
})

leaves.maul = bt.action("maul", {
  params = { target = bt.key },
  ---@param actor demon.Creature
  tick = function(actor, bb, p)
    actor:maul(bb[p.target])
    return SUCCESS
  end,
})

return leaves
