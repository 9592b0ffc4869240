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
