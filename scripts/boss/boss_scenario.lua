local Giant = require "giant"
local scenario = require "scenario"

local QUARTERS = { dt = 0.25 }

local function spawn(sim, player_x, values)
  values = values or {}
  values.player, values.west_altar, values.east_altar = { x = player_x }, { x = -3 }, { x = 3 }
  return sim:spawn("boss", Giant.new(), values)
end

scenario("slams a player who is near, and hurls at one who is far", QUARTERS, function(sim)
  local near, far = spawn(sim, 2), spawn(sim, 20)
  sim:tick(4)
  assert.same({ "wind up" }, near.actor.moves)
  sim:tick()
  assert.same({ "wind up", "slam" }, near.actor.moves)
  assert.same({ "wind up", "hurl" }, far.actor.moves)
end)

scenario("a slam starts the pause for hurling too", QUARTERS, function(sim)
  local boss = spawn(sim, 2)
  sim:tick(5)
  boss.bb.player = { x = 100 }
  sim:tick(15)
  assert.equal("go_to", boss.action)
  assert.same({ "wind up", "slam" }, boss.actor.moves)

  sim:tick(5) -- the pause of four seconds ends, and one more goes to winding up
  assert.same({ "wind up", "slam", "wind up", "hurl" }, boss.actor.moves)
end)

scenario("neither a better score, a new phase nor an interrupt stops a wind-up", QUARTERS, function(sim)
  local boss = spawn(sim, 2)
  sim:tick()
  boss.bb.player, boss.actor.hp = { x = 100 }, 10
  boss:interrupt()
  sim:tick(4)
  assert.equal("ritual", boss.bb.phase)
  assert.same({ "wind up", "slam" }, boss.actor.moves)

  sim:tick()
  assert.near(-1, boss.actor.x) -- on its way to the west altar
end)

scenario("holds the rite at each altar in turn, and then goes into a frenzy", QUARTERS, function(sim)
  local boss = spawn(sim, 20)
  boss.actor.hp = 59
  sim:run_until(function() return boss.action == "summon" end, 2)
  assert.near(-3, boss.actor.x)

  boss:emit("minion_died")
  sim:tick()
  sim:run_until(function() return boss.action == "summon" end, 2)
  assert.near(3, boss.actor.x)
  assert.same({ "summon 1", "summon 2" }, boss.actor.moves)

  boss:emit("minion_died")
  sim:tick(10)
  assert.equal("ritual", boss.bb.phase)
  boss:emit("minion_died")
  sim:tick()
  assert.equal("frenzy", boss.bb.phase)
end)

scenario("in the frenzy, a parry cuts a swipe short and staggers it", QUARTERS, function(sim)
  local boss = spawn(sim, 2, { phase = "frenzy" })
  sim:tick()
  boss:emit("parried")
  sim:tick(8)
  assert.equal("wait", boss.action)
  assert.same({ "wind up" }, boss.actor.moves)

  sim:tick(4)
  assert.same({ "wind up", "wind up", "swipe" }, boss.actor.moves)
end)

scenario("the blackboard tunes each boss, at spawn and in mid-fight", QUARTERS, function(sim)
  local usual, hard = spawn(sim, 2), spawn(sim, 2, { wind_up = 0.25, heavy_pause = 0.5 })
  sim:tick(5)
  assert.same({ "wind up", "slam" }, usual.actor.moves)
  assert.same({ "wind up", "slam", "wind up", "slam" }, hard.actor.moves)

  hard.bb.ritual_hp = 101
  sim:tick()
  assert.equal("ritual", hard.bb.phase)
  assert.equal("duel", usual.bb.phase)
end)
