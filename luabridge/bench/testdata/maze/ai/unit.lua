-- A search over a grid with a binary heap: arrays, integers and recursion.
local bt = require "bt"

local SIZE = 8
local COST = {}
for y = 1, SIZE do
  COST[y] = {}
  for x = 1, SIZE do COST[y][x] = (x * 7 + y * 3) % 5 == 0 and 6 or 1 + (x + y) % 2 end
end
local MOVES = { { 1, 0 }, { 0, 1 }, { -1, 0 }, { 0, -1 } }

local function push(heap, node)
  local i = #heap + 1
  while i > 1 do
    local parent = math.floor(i / 2)
    if heap[parent].f <= node.f then break end
    heap[i] = heap[parent]
    i = parent
  end
  heap[i] = node
end

local function pop(heap)
  local top, last = heap[1], table.remove(heap)
  local count, i = #heap, 1
  if count == 0 then return top end
  while 2 * i <= count do
    local child = 2 * i
    if child < count and heap[child + 1].f < heap[child].f then child = child + 1 end
    if last.f <= heap[child].f then break end
    heap[i] = heap[child]
    i = child
  end
  heap[i] = last
  return top
end

local function length(node) return node.from and 1 + length(node.from) or 0 end

local function search(x, y, to_x, to_y)
  local open, spent = { { x = x, y = y, g = 0, f = 0 } }, { [y * SIZE + x] = 0 }
  while #open > 0 do
    local node = pop(open)
    if node.x == to_x and node.y == to_y then return node end
    for i = 1, #MOVES do
      local nx, ny = node.x + MOVES[i][1], node.y + MOVES[i][2]
      local cost = COST[ny] and COST[ny][nx]
      if cost then
        local g, cell = node.g + cost, ny * SIZE + nx
        if not spent[cell] or g < spent[cell] then
          spent[cell] = g
          push(open, { x = nx, y = ny, g = g, f = g + math.abs(to_x - nx) + math.abs(to_y - ny), from = node })
        end
      end
    end
  end
end

local route = bt.action("route", function(actor, bb)
  local turn = bb.now * 8
  local goal = search(actor.x % SIZE + 1, actor.y % SIZE + 1, (actor.id + turn) % SIZE + 1, turn % SIZE + 1)
  actor:move(length(goal) % 3, goal.g % 2)
  return SUCCESS
end)

return bt.tree { name = "unit", route }
