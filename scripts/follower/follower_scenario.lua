local Sprite = require "sprite"
local scenario = require "scenario"

local HOMES = { { x = 919.705, y = 473.868 }, { x = 105.452, y = 475.203 } }
local STEP = Sprite.SPEED / 60

local function spawn(sim, sprite) return sim:spawn("follower", sprite, { homes = HOMES }) end

-- The same sprite, but it always takes a full step, even past its target.
local function unclamped(x, y)
  local sprite = Sprite.new(x, y)
  function sprite:move_towards(point, seconds) self:step(point, self.SPEED * seconds) end
  return sprite
end

for name, new in pairs { clamped = Sprite.new, unclamped = unclamped } do
  scenario("arrives at the first home on tick 69 and turns red on tick 70, " .. name, function(sim)
    local npc = spawn(sim, new(519.253, 245.611))
    sim:tick(68)
    assert.same(HOMES[1], npc.bb.home)
    assert.equal("go_to", npc.action)

    sim:tick()
    assert.equal(SUCCESS, npc.status)
    assert.near(0.937, npc.actor:distance_to(HOMES[1]), 0.001)
    assert.equal("white", npc.actor.colour)

    sim:tick()
    assert.equal("red", npc.actor.colour)
  end)
end

scenario("changes colour only once", function(sim)
  local npc = spawn(sim, Sprite.new(HOMES[1].x, HOMES[1].y))
  sim:tick()
  assert.equal("red", npc.actor.colour)

  npc.actor.colour = "blue"
  sim:tick(10)
  assert.equal("blue", npc.actor.colour)
end)

scenario("a mouse that comes near takes it off its way home in that same tick", function(sim)
  local npc = spawn(sim, Sprite.new(519.253, 245.611))
  sim:tick(10)
  local x, y = npc.actor.x, npc.actor.y

  npc.actor.mouse = { x = x - 299, y = y }
  sim:tick()
  assert.near(x - STEP, npc.actor.x, 1e-9)
  assert.near(y, npc.actor.y)

  npc.actor.mouse = { x = npc.actor.x - 301, y = y }
  local before = npc.actor:distance_to(HOMES[1])
  sim:tick()
  assert.near(before - STEP, npc.actor:distance_to(HOMES[1]), 1e-9)
end)

scenario("go_to moves first, and then succeeds within 5", function(sim)
  local npc = spawn(sim, Sprite.new(STEP + 4.9, 0))
  local further = spawn(sim, Sprite.new(STEP + 5.1, 0))
  sim:tick()
  assert.equal(SUCCESS, npc.status)
  assert.equal(RUNNING, further.status)
end)

scenario("ignores a home that is more than 1000 away", function(sim)
  local npc = spawn(sim, Sprite.new(HOMES[1].x + 1001, HOMES[1].y))
  sim:tick()
  assert.equal(nil, npc.bb.home)
  assert.near(HOMES[1].x + 1001, npc.actor.x)
end)

scenario("without clamping, 70% of starting points circle the home for ever", function(sim)
  -- Only the distance left over after whole steps matters, so these starts are spread evenly over one step.
  local crowds = { clamped = {}, unclamped = {} }
  for i = 1, 100 do
    local x = HOMES[1].x + STEP * (10 + (i - 0.5) / 100)
    crowds.clamped[i] = spawn(sim, Sprite.new(x, HOMES[1].y))
    crowds.unclamped[i] = spawn(sim, unclamped(x, HOMES[1].y))
  end
  sim:tick(120)

  local function circling(crowd)
    local count = 0
    for _, npc in ipairs(crowd) do
      count = count + (npc.actor.colour == "white" and 1 or 0)
    end
    return count
  end
  assert.equal(70, circling(crowds.unclamped))
  assert.equal(0, circling(crowds.clamped))
end)
