-- Strings: patterns, templates, keys that are put together, varargs and pcall.
local bt = require "bt"

local LINES = {
  "sell 12 iron to smith", "buy 3 bread from baker", "  greet the Captain  ", "sell many wool to weaver", "rumour of wolves near the mill",
}
local REPLIES = { sell = "${who} pays ${price} for ${what}", buy = "${who} wants ${price} for ${what}" }

local function trim(text) return (text:match "^%s*(.-)%s*$") end

local function split(text)
  local words = {}
  for word in text:gmatch "%S+" do words[#words + 1] = word end
  return words
end

local function join(...)
  local parts = {}
  for i = 1, select("#", ...) do parts[i] = tostring((select(i, ...))) end
  return table.concat(parts, " ")
end

local function capital(word) return word:sub(1, 1):upper() .. word:sub(2) end

local function deal(words, id)
  local count = assert(tonumber(words[2]), "no number")
  return (REPLIES[words[1]]:gsub("%${(%w+)}", { who = capital(words[5]), what = words[3], price = count * (id % 7 + 1) }))
end

local chat = bt.action("chat", function(actor, bb)
  local line = trim(LINES[(actor.id + bb.now * 8) % #LINES + 1])
  local words = split(line:lower())
  local key = words[1] .. ":" .. words[#words]
  bb.heard[key] = (bb.heard[key] or 0) + 1
  if REPLIES[words[1]] then
    local ok, reply = pcall(deal, words, actor.id)
    actor:say(ok and reply or "eh?")
  elseif line:find("wolves", 1, true) then
    actor:say(join("heard", bb.heard[key], "times:", unpack(words, 3)))
  else
    actor:say(("%s, %s!"):format(capital(words[1]), ("ho"):rep(bb.heard[key] % 3)))
  end
  return SUCCESS
end)

return bt.tree { name = "unit", blackboard = { heard = {} }, chat }
