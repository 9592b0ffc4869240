-- A quest giver. It offers a quest to one player at a time, gives up on one who does not answer, and pays once.
local bt = require "bt"

local ANSWER_TIME, REWARD = 30, 100

-- Players who speak while it is busy wait their turn. A handler sees each of them, also two in one tick.
local function on_greet(_, bb, player) table.insert(bb.queue, player) end

local function on_wolf_killed(_, bb, player)
  if bb.kills[player] then
    bb.kills[player] = bb.kills[player] + 1
  end
end

local next_player = bt.action("next_player", function(_, bb)
  bb.player = table.remove(bb.queue, 1)
  return bb.player ~= nil
end)

local has_quest = bt.condition("has_quest", function(_, bb) return bb.kills[bb.player] ~= nil end)

-- A save may come at any pause: the task goes on from there, with what is left of its time.
local offer = bt.task("offer", function(actor, bb, _, run)
  local player = bb.player
  actor:say(player, "Will you kill three wolves?")
  local answer =
    run:await { "accept", "decline", timeout = ANSWER_TIME, where = function(who) return who == player end }
  if answer == "accept" then
    bb.kills[player] = 0
    actor:say(player, "Good hunting.")
  else
    actor:say(player, answer and "A pity." or "Come back when you have decided.")
  end
end)

local settle = bt.action("settle", function(actor, bb)
  if bb.kills[bb.player] < 3 then
    actor:say(bb.player, "There are wolves still.")
  else
    bb.kills[bb.player] = nil
    actor:pay(bb.player, REWARD)
  end
  return SUCCESS
end)

return bt.tree {
  name = "quest_giver",
  blackboard = { queue = {}, kills = {} },
  on = { greet = on_greet, wolf_killed = on_wolf_killed },
  bt.selector {
    memory = true,
    bt.sequence { name = "talk", memory = true, next_player, bt.if_else { memory = true, has_quest, settle, offer } },
    bt.succeed { name = "nobody here" },
  },
}
