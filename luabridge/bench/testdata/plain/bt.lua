-- Stands in for btlua's module, so that a workload's scripts run unchanged on the bare trees. It only describes nodes:
-- tree.lua, or its twin in Go, runs them, and adds bt.emit and bt.events. A tree must be in the file of its name.
SUCCESS, FAILURE, RUNNING = "success", "failure", "running"

local REQUIRED = {}
local bt = { key = REQUIRED, number = REQUIRED, string = REQUIRED }

for _, kind in ipairs {
  "tree", "sequence", "selector", "inverter", "force_success", "guard", "wait", "timeout", "repeater", "retry",
  "cooldown", "service", "received", "subtree",
} do
  bt[kind] = function(node)
    node.kind = kind
    return node
  end
end

function bt.copy(value)
  if type(value) ~= "table" then return value end
  local copy = {}
  for k, v in pairs(value) do copy[k] = bt.copy(v) end
  return copy
end

-- Only tasks and leaves that are written as tables get a `run`, so the others pay nothing for it.
local function use(leaf, is_task, p)
  local node = { kind = "leaf", tick = leaf, p = p, is_task = is_task, has_run = is_task }
  if type(leaf) == "function" then return node end
  node.tick = leaf.tick
  node.enter = leaf.enter
  node.exit = leaf.exit
  node.has_run = true
  for name, default in pairs(leaf.params or {}) do
    if p[name] == nil and default ~= REQUIRED then p[name] = default end
  end
  return leaf.timeout and bt.timeout { seconds = leaf.timeout, node } or node
end

local function definer(is_task)
  return function(_, leaf)
    return setmetatable(use(leaf, is_task, {}), { __call = function(_, p) return use(leaf, is_task, p) end })
  end
end

bt.condition = definer(false)
bt.action = definer(false)
bt.task = definer(true)

return bt
