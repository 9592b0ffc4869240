-- Edit this file while the game runs: every animal carries on under the new code.
local bt = require "bt"

---@class Vec2
---@field x number
---@field y number

---An animal as world.go exposes it.
---@class Animal: bt.Actor
---@field pos Vec2
---@field distance_to fun(self: Animal, point: Vec2): number
---@field move_towards fun(self: Animal, point: Vec2, step: number)
---@field nearest fun(self: Animal, kind: string): Animal?

local FIELD = 200

---@return Vec2
local function anywhere() return { x = math.random() * FIELD, y = math.random() * FIELD } end

local spot = bt.condition("spot", {
  params = { kind = bt.string, within = bt.number },
  ---@param actor Animal
  tick = function(actor, bb, p)
    local other = actor:nearest(p.kind)
    bb.other = other and actor:distance_to(other.pos) < p.within and other or nil
    return bb.other ~= nil
  end,
})

local flee = bt.action("flee", {
  params = { speed = bt.number },
  ---@param actor Animal
  tick = function(actor, bb, p)
    actor:move_towards(bb.other.pos, -p.speed * bb.delta)
    return actor:distance_to(bb.other.pos) > 20 and SUCCESS or RUNNING
  end,
})

local chase = bt.action("chase", {
  params = { speed = bt.number },
  timeout = 5,
  ---@param actor Animal
  tick = function(actor, bb, p)
    actor:move_towards(bb.other.pos, p.speed * bb.delta)
    if actor:distance_to(bb.other.pos) > 1 then
      return RUNNING
    end
    bb.other.pos = anywhere() -- it is only a game of tag
    bb.catches = bb.catches + 1
    return SUCCESS
  end,
})

local roam = bt.action("roam", {
  params = { speed = bt.number },
  timeout = 3,
  enter = function(_, _, _, run) run.goal = anywhere() end,
  ---@param actor Animal
  tick = function(actor, bb, p, run)
    actor:move_towards(run.goal, p.speed * bb.delta)
    return actor:distance_to(run.goal) < 1 and SUCCESS or RUNNING
  end,
})

bt.tree {
  name = "sheep",
  bt.selector {
    bt.sequence { memory = true, spot { kind = "wolf", within = 10 }, flee { speed = 6 } },
    bt.sequence { memory = true, bt.wait { name = "graze", seconds = 1, jitter = 4 }, roam { speed = 2 } },
  },
}

bt.tree {
  name = "wolf",
  blackboard = { catches = 0 },
  bt.selector {
    bt.cooldown {
      seconds = 4,
      bt.sequence { memory = true, spot { kind = "sheep", within = 30 }, chase { speed = 9 } },
    },
    roam { speed = 4 },
  },
}
