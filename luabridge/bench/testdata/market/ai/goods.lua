local goods = {}

goods.PRICES = { flour = 2, egg = 1, apple = 1, butter = 3, honey = 4 }

goods.MENU = {
  { name = "bread", price = 6, seconds = 0.5, needs = { flour = 2 } },
  { name = "pie", price = 12, seconds = 1, needs = { flour = 1, apple = 3, butter = 1 } },
  { name = "cake", price = 18, seconds = 1.5, needs = { flour = 2, egg = 2, honey = 1 } },
  { name = "omelette", price = 8, seconds = 0.25, needs = { egg = 3, butter = 1 } },
}

-- What the pantry lacks for a dish, dearest first.
function goods.missing(pantry, dish)
  local list = {}
  for item, count in pairs(dish.needs) do
    local short = count - (pantry[item] or 0)
    if short > 0 then
      table.insert(list, { item = item, count = short })
    end
  end
  table.sort(list, function(a, b)
    local price_a, price_b = goods.PRICES[a.item], goods.PRICES[b.item]
    if price_a ~= price_b then
      return price_a > price_b
    end
    return a.item < b.item
  end)
  return list
end

function goods.can_cook(pantry, dish)
  for item, count in pairs(dish.needs) do
    if (pantry[item] or 0) < count then
      return false
    end
  end
  return true
end

return goods
