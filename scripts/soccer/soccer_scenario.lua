local Player = require "player"
local scenario = require "scenario"

local RUN = { clip = "run", loop = true, queued = false }
local KICK = { clip = "kick", loop = false, queued = false }
local DEFEND = { clip = "defend", loop = true, queued = true }

local function pitch_with_ball(x) return { ball = { x = x }, players = {} } end

scenario("the closest player acquires the ball and kicks, and the other defends", { dt = 0.25 }, function(sim)
  local pitch = pitch_with_ball(20)
  local striker = sim:spawn("soccer", Player.new(pitch, 15))
  local back = sim:spawn("soccer", Player.new(pitch, 10))
  sim:tick(4)
  assert.equal("acquire", striker.action)
  assert.equal("defend", back.action)
  assert.near(20, pitch.ball.x)

  sim:tick()
  assert.equal(SUCCESS, striker.status)
  assert.near(50, pitch.ball.x)
  assert.equal(1, striker.actor.calls) -- the set-up ran once in five ticks
end)

scenario("defends when there is no ball", function(sim)
  local npc = sim:spawn("soccer", Player.new({ players = {} }, 10))
  sim:tick()
  assert.equal("defend", npc.action)
end)

scenario("acquiring expires after its duration, and the rest of the tree gets a turn", { dt = 0.25 }, function(sim)
  local npc = sim:spawn("soccer", Player.new(pitch_with_ball(100), 10))
  sim:tick(12)
  assert.equal("acquire", npc.action)

  sim:tick() -- three seconds after the first tick
  assert.equal("defend", npc.action)
  sim:tick(3)
  assert.equal("defend", npc.action)

  sim:tick()
  assert.equal("acquire", npc.action)
  assert.equal(2, npc.actor.calls)
end)

scenario("each animation plays when the action changes, and not again while it goes on", { dt = 0.25 }, function(sim)
  local npc = sim:spawn("soccer", Player.new(pitch_with_ball(20), 15))
  sim:tick(4)
  assert.same({ RUN }, npc.actor.played)
  sim:tick(4)
  assert.same({ RUN, KICK, DEFEND }, npc.actor.played)
end)
