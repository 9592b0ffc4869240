local bt = require "bt"
local goods = require "goods"

local STALL, OVEN, SHOP = 0, 2, 6

local function walk(actor, run, x)
  while not actor:walk_to(x) do
    run:yield()
  end
end

local take_orders = bt.action("take_orders", function(actor, bb, p)
  for _, number in ipairs(bt.events "order") do
    if #bb.orders < p.most then
      table.insert(bb.orders, { dish = goods.MENU[number], at = bb.now })
    else
      bb.refused = bb.refused + 1
    end
  end
  return SUCCESS
end)

local keep_books = bt.action("keep_books", function(actor, bb)
  local sale = bb.sale
  bb.sold[sale.name] = (bb.sold[sale.name] or 0) + 1
  table.insert(bb.recent, sale.paid)
  if #bb.recent > 5 then
    table.remove(bb.recent, 1)
  end
  local total = 0
  for _, paid in ipairs(bb.recent) do
    total = total + paid
  end
  bb.average = total / #bb.recent
  actor:say(string.format("%s no. %d, %d coins", sale.name, bb.sold[sale.name], sale.paid))
  return SUCCESS
end)

local has_order = bt.condition("has_order", function(actor, bb)
  return #bb.orders > 0
end)

local has_ingredients = bt.condition("has_ingredients", function(actor, bb)
  return goods.can_cook(bb.pantry, bb.orders[1].dish)
end)

local shop = bt.task("shop", function(actor, bb, p, run)
  local list = goods.missing(bb.pantry, bb.orders[1].dish)
  walk(actor, run, SHOP)
  for _, entry in ipairs(list) do
    local count = entry.count + p.spare
    actor.coins = actor.coins - count * goods.PRICES[entry.item]
    bb.pantry[entry.item] = (bb.pantry[entry.item] or 0) + count
    run:sleep(0.25)
  end
end)

local cook = bt.task("cook", function(actor, bb, p, run)
  local dish = bb.orders[1].dish
  walk(actor, run, OVEN)
  run:wait_until(function()
    return actor.heat >= p.heat
  end)
  for item, count in pairs(dish.needs) do
    bb.pantry[item] = bb.pantry[item] - count
  end
  actor.heat = 0
  run:sleep(dish.seconds)
end)

local serve = bt.task("serve", {
  timeout = 1.5,
  tick = function(actor, bb, p, run)
    local order = table.remove(bb.orders, 1)
    walk(actor, run, STALL)
    local tip = run:await "paid"
    local paid = order.dish.price + (bb.now - order.at < 6 and tip or 0)
    actor.coins = actor.coins + paid
    bt.emit("sale", { name = order.dish.name, paid = paid })
  end,
})

local cry_wares = bt.task("cry_wares", function(actor, bb, p, run)
  for _, dish in ipairs(goods.MENU) do
    actor:say("Fresh " .. dish.name .. "!")
    run:sleep(0.5)
  end
end)

local chase_thief = bt.task("chase_thief", function(actor, bb, p, run)
  actor:say "Stop, thief!"
  walk(actor, run, bb.thief_x)
  bb.chases = bb.chases + 1
end)

local robbed = bt.condition("robbed", function(actor, bb)
  return bb.thief_x ~= nil
end)

local calm_down = bt.action("calm_down", function(actor, bb)
  bb.thief_x = nil
  return SUCCESS
end)

return bt.tree {
  name = "baker",
  blackboard = { orders = {}, pantry = { flour = 2, egg = 1 }, sold = {}, recent = {}, average = 0, refused = 0, chases = 0 },
  bt.sequence {
    take_orders { most = 3 },
    bt.force_success { bt.sequence { bt.received { event = "sale", into = "sale" }, keep_books } },
    bt.force_success { bt.received { event = "thief", into = "thief_x" } },
    bt.selector {
      bt.sequence { memory = true, robbed, chase_thief, calm_down },
      bt.sequence {
        memory = true,
        has_order,
        bt.selector { memory = true, has_ingredients, shop { spare = 2 } },
        cook { heat = 12 },
        bt.force_success { serve },
      },
      cry_wares,
    },
  },
}
