-- The least tree in Lua that can run the workloads: no limits, no checks, and every agent on one clock.
-- A node is two functions of (actor, bb, state): tick, and halt, which is nil if nothing at or below the node has state.
local bt = require "bt"

local SUCCESS, FAILURE, RUNNING = SUCCESS, FAILURE, RUNNING
local NONE = {}
local kinds, slots = {}, 0
local now, events, current = 0, NONE, nil

local function slot()
  slots = slots + 1
  return slots
end

-- commit halts the branches that the node would displace.
local function build(node, commit)
  return kinds[node.kind](node, commit)
end

local function composite(go_on)
  return function(node, commit)
    local ticks, halts, count, memory, id = {}, {}, #node, node.memory, nil
    local function halt(actor, bb, state, spared)
      local running = state[id]
      if running and running ~= spared then
        state[id] = false
        if halts[running] then halts[running](actor, bb, state) end
      end
    end
    for i = 1, count do
      ticks[i], halts[i] = build(node[i], go_on == SUCCESS and commit or function(actor, bb, state)
        halt(actor, bb, state, i)
        commit(actor, bb, state)
      end)
    end
    if not memory and next(halts) == nil then
      return function(actor, bb, state)
        for i = 1, count do
          local status = ticks[i](actor, bb, state)
          if status ~= go_on then return status end
        end
        return go_on
      end
    end
    id = slot()
    return function(actor, bb, state)
      local previous = state[id]
      for i = memory and previous or 1, count do
        local status = ticks[i](actor, bb, state)
        if status ~= go_on then
          if previous and previous > i then halt(actor, bb, state) end
          state[id] = status == RUNNING and i
          return status
        end
      end
      state[id] = false
      return go_on
    end, halt
  end
end
kinds.sequence, kinds.selector = composite(SUCCESS), composite(FAILURE)

local function mapped(results)
  return function(node, commit)
    local tick, halt = build(node[1], commit)
    return function(actor, bb, state) return results[tick(actor, bb, state)] end, halt
  end
end
kinds.inverter = mapped { success = FAILURE, failure = SUCCESS, running = RUNNING }
kinds.force_success = mapped { success = SUCCESS, failure = SUCCESS, running = RUNNING }

function kinds.guard(node, commit)
  local condition, tick, halt = build(node[1], commit), build(node[2], commit)
  return function(actor, bb, state)
    if condition(actor, bb, state) ~= FAILURE then return tick(actor, bb, state) end
    if halt then halt(actor, bb, state) end
    return FAILURE
  end, halt
end

local function clearing(id, halt)
  return function(actor, bb, state)
    state[id] = false
    if halt then halt(actor, bb, state) end
  end
end

function kinds.wait(node)
  local id, seconds = slot(), node.seconds
  return function(_, _, state)
    local due = state[id] or now + seconds
    state[id] = now < due and due
    return now < due and RUNNING or SUCCESS
  end, clearing(id)
end

function kinds.timeout(node, commit)
  local id, seconds, tick, halt = slot(), node.seconds, build(node[1], commit)
  halt = clearing(id, halt)
  return function(actor, bb, state)
    local due, status = state[id] or now + seconds, tick(actor, bb, state)
    state[id] = status == RUNNING and due
    if status ~= RUNNING or now < due then return status end
    halt(actor, bb, state)
    return FAILURE
  end, halt
end

local function loop(again)
  return function(node, commit)
    local id, times, tick, halt = slot(), node.times, build(node[1], commit)
    return function(actor, bb, state)
      local status = tick(actor, bb, state)
      if status == RUNNING then return status end
      local count = (state[id] or 0) + 1
      state[id] = status == again and count < times and count
      return state[id] and RUNNING or status
    end, clearing(id, halt)
  end
end
kinds.repeater, kinds.retry = loop(SUCCESS), loop(FAILURE)

function kinds.cooldown(node, commit)
  local id, seconds, tick, halt = slot(), node.seconds, build(node[1], commit)
  local BUSY = -1
  return function(actor, bb, state)
    local ready = state[id] or 0
    if now < ready then return FAILURE end
    local status = tick(actor, bb, state)
    if status == RUNNING then
      state[id] = BUSY
    elseif status == SUCCESS or ready == BUSY then
      state[id] = now + seconds
    end
    return status
  end, function(actor, bb, state)
    if state[id] ~= BUSY then return end
    state[id] = now + seconds
    if halt then halt(actor, bb, state) end
  end
end

function kinds.service(node, commit)
  local id, every, service, tick, halt = slot(), node.every, build(node[1], commit), build(node[2], commit)
  return function(actor, bb, state)
    if now >= (state[id] or 0) then
      state[id] = now + every
      service(actor, bb, state)
    end
    return tick(actor, bb, state)
  end, halt
end

function kinds.received(node)
  local name, into = node.event, node.into
  return function(_, bb)
    for i = #events - 1, 1, -2 do
      if events[i] == name then
        bb[into] = events[i + 1]
        return SUCCESS
      end
    end
    return FAILURE
  end
end

-- Keys are copied in before each tick, which is enough for subtrees that only read them, and not in an exit.
function kinds.subtree(node, commit)
  local tick, halt = build(require(node.tree)[1], commit)
  local inner, outer = {}, {}
  for name, alias in pairs(node.keys) do
    inner[#inner + 1], outer[#outer + 1] = name, alias
  end
  return function(actor, bb, state)
    for i = 1, #inner do bb[inner[i]] = bb[outer[i]] end
    return tick(actor, bb, state)
  end, halt
end

local yield, resume = coroutine.yield, coroutine.resume
local PAUSED = {}
local Run = {}
Run.__index = Run

function Run:yield()
  yield(PAUSED)
end

function Run:sleep(seconds)
  self.wake_at = now + seconds
  yield(PAUSED)
end

function Run:wait_until(test)
  while not test() do yield(PAUSED) end
end

function Run:await(name)
  while true do
    for i = self.taken_at == now and self.taken + 2 or 1, #events, 2 do
      if events[i] == name then
        self.taken, self.taken_at, self.awaiting = i, now, false
        return events[i + 1]
      end
    end
    self.awaiting = true
    yield(PAUSED)
  end
end

local function as_task(body)
  return function(actor, bb, p, run)
    if run.first then
      setmetatable(run, Run).thread = coroutine.create(body)
    elseif now < (run.wake_at or 0) or run.awaiting and events == NONE then
      return RUNNING
    end
    local _, result = assert(resume(run.thread, actor, bb, p, run))
    if result == PAUSED then return RUNNING end
    return result == nil or result
  end
end

function kinds.leaf(node, commit)
  local tick, p, enter, exit = node.is_task and as_task(node.tick) or node.tick, node.p, node.enter, node.exit
  if not node.has_run then
    return function(actor, bb)
      local status = tick(actor, bb, p)
      if status == true then return SUCCESS end
      return status or FAILURE
    end
  end
  -- A leaf that began in the tick before is polled, and does not commit.
  local id, began, commits = slot(), slot(), node.is_task or enter or exit
  local function finish(actor, bb, state, outcome)
    local run = state[id]
    state[id] = false
    if run and exit then
      run.outcome, run.elapsed = outcome or "halted", now - run.began
      exit(actor, bb, p, run)
    end
  end
  return function(actor, bb, state)
    local run = state[id]
    if run then
      run.first, run.elapsed = false, now - run.began
    else
      if commits and state[began] ~= now - bb.delta then commit(actor, bb, state) end
      state[began] = now
      run = { first = true, elapsed = 0, began = now }
      state[id] = run
      if enter then enter(actor, bb, p, run) end
    end
    local status = tick(actor, bb, p, run)
    if status == RUNNING then return status end
    status = status == true and SUCCESS or status or FAILURE
    finish(actor, bb, state, status)
    return status
  end, finish
end

-- Events are a flat list of names and payloads.
local function emit(state, name, payload)
  local list = state.next or {}
  local n = #list
  state.next, list[n + 1], list[n + 2] = list, name, payload
end

function bt.emit(name, payload)
  emit(current, name, payload)
end

function bt.events(name)
  local payloads = {}
  for i = 1, #events, 2 do
    if events[i] == name then payloads[#payloads + 1] = events[i + 1] end
  end
  return payloads
end

-- Returns a function that makes an agent's state, and one that ticks an agent, perhaps with an event of the host's.
return function(tree)
  local root = build(tree[1], function() end)
  local function new_state()
    local state = {}
    for id = 1, slots do state[id] = false end
    return state
  end
  return new_state, function(actor, bb, state, time, event, payload)
    if event then emit(state, event, payload) end
    now, bb.now, current, events = time, time, state, state.next or NONE
    state.next = false
    root(actor, bb, state)
  end
end
