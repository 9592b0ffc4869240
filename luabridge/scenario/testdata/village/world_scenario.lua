local bt, scenario = require "bt", require "scenario"

local take = bt.action("take", function(_, bb)
  bb.chest.gold, bb.gold = bb.chest.gold - 1, bb.gold + 1
  bt.squad:add("taken", 1)
  return RUNNING
end)

scenario("a restored world has the same npcs, and still shares its tables", function(sim)
  local chest = { gold = 100 }
  local a, b = sim:spawn(take, {}, { chest = chest, gold = 0 }), sim:spawn(take, {}, { chest = chest, gold = 0 })
  local crew = sim:squad("crew")
  a:join("crew")
  b:join("crew")
  a.bb.friend = b.actor
  sim:tick()
  local save = sim:save()
  for _ = 1, 2 do
    b:close()
    local late = sim:spawn(bt.idle)
    sim:tick(10)
    sim:restore(save)
    sim:tick()
    assert.same({ 2, 2, 96, 4 }, { a.bb.gold, b.bb.gold, b.bb.chest.gold, crew.taken })
    assert.equal(b.actor, a.bb.friend)
    assert.is_nil(late.action)
  end
  assert.has_error(function() sim:restore(a:save()) end, "what sim:save returned")
end)

scenario("an actor that has died is forgotten", function(sim)
  local rat, cat = sim:spawn(bt.idle), sim:spawn(bt.idle)
  local dog = sim:spawn(bt.idle, {}, { target = rat.actor, seen = { rat.actor, cat.actor }, threat = { [rat.actor] = 1 } })
  sim:forget(rat.actor)
  assert.is_nil(dog.bb.target)
  assert.is_nil(next(dog.bb.threat))
  assert.equal(cat.actor, dog.bb.seen[1])

  cat.bb.seen = {}
  sim:forget(rat)
  cat.bb.seen[1] = dog.actor
  sim:forget(dog)
  assert.equal(0, #cat.bb.seen)

  cat.bb.lives, cat.bb.threat = 7, { [7] = 1 }
  sim:forget(7)
  assert.same({ 7, {} }, { cat.bb.lives, cat.bb.threat })
end)

local Mob = {}
Mob.__index = Mob
function Mob.hail() end

local entities = {
  ["with methods"] = function() return { hp = 1, hail = function() end } end,
  ["of a class"] = function() return setmetatable({ hp = 1 }, Mob) end,
  ["with a name"] = function() return { hp = 1, name = "rival" } end,
}
for kind, entity in pairs(entities) do
  scenario("a stand-in " .. kind .. " stays itself, though it has no agent", function(sim)
    local rival, spot = entity(), { x = 1 }
    local me = { spot = spot, neighbours = function() return { rival } end }
    local npc = sim:spawn(bt.task("look, " .. kind, function(actor, bb, _, run)
      local near = actor:neighbours()
      bb.rival, bb.copy, bb.mine = near[1], bt.copy(near), { name = "mine", count = 1 }
      bt.squad.rival, bt.squad.plan = near[1], { by = actor, at = actor.spot }
      bt.send(actor, "seen", near)
      bb.heard = run:await("seen")[1]
      run:sleep(100)
    end), me)
    npc:join("crew")
    sim:tick(2)
    local crew, save = sim:squad("crew"), sim:save()
    spot.x, npc.bb.mine.count = 2, 2
    sim:restore(save)
    for _, held in ipairs { npc.bb.rival, npc.bb.copy[1], npc.bb.heard, crew.rival } do
      assert.equal(rival, held)
    end
    assert.equal(me, crew.plan.by)
    assert.same({ 1, 1 }, { crew.plan.at.x, npc.bb.mine.count })
    sim:forget(rival)
    assert.is_nil(crew.rival or npc.bb.rival or npc.bb.copy[1] or npc.bb.heard)
  end)
end

scenario("a stand-in that the story hands over stays itself", function(sim)
  local a, b = entities["with methods"](), entities["with methods"]()
  local npc = sim:spawn(bt.idle, {}, { foes = { a } })
  sim:squad("crew").rival = b
  sim:restore(sim:save())
  assert.equal(a, npc.bb.foes[1])
  assert.equal(b, sim:squad("crew").rival)
end)
