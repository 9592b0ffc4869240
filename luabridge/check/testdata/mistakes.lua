local bt = require "bt"
local kept, tuning = world, TUNING

local function heal(who) who.hpp = 1 end --! error unknown-member did you mean "hp"?

local below = bt.condition("below", function(actor, _, p) return actor[p.field] < 1 end)
local _ = below { field = "helth" } --! error unknown-member "helth"

---@param actor Orc
bt.action("orcs only", function(actor) return actor.allies end) --! error unknown-member Orc has no field

bt.action("wrong", function(actor)
  actor:mvoe_to(actor.pos) --! error unknown-member did you mean "move_to"?
  print(actor.x) --! error unknown-member the actor (Guard or Orc) has no field or method "x"
  print(actor.pos.z) --! error unknown-member Vec2 has no field
  print(actor.allies[1].secret) --! error unknown-member Guard has no field
  print(kept:nearest(actor.pos).rage) --! error unknown-member Guard has no field
  print(world.sise) --! error unknown-member did you mean "size"?
  print(wrold) --! error undefined-global did you mean `world`?
  actor.id = 2 --! error read-only `actor.id`
  actor:move_to() --! error bad-call takes 1 argument, but got 0
  actor.hp = roll(1, 0.5) --! error bad-value want a whole number
  print(TUNING.scael) --! warning unknown-constant did you mean `scale`?
  print(tuning.sclae) --! warning unknown-constant did you mean `scale`?
  print(actor.describe .. "!") --! error method-as-value actor:describe(…)
  heal(actor)
  return actor.rage > 1
end)

local _ = bt.leaf "shoot" { target = "enemy", rnage = 2 } --! load unknown-parameter did you mean "range"?
local _ = bt.leaf "shoot" { range = 2 } --! load missing-parameter "target"
local _ = bt.twice { gap = "long", below } --! load bad-option gap
local _ = bt.twice { below, below } --! load child-count exactly 1 child
local _ = bt.leaf "shot" {} --! load unknown-leaf did you mean "shoot"?
