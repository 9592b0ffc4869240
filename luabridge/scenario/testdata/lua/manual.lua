local bt = require "bt"

local visits = 0
local wrong = bt.action("wrong", function() visits = visits + 1 return SUCCESS end)
local right = bt.action("right", function(_, bb) bb.visits = (bb.visits or 0) + 1 return SUCCESS end)

bt.tree { name = "count_wrongly", wrong }
bt.tree { name = "count", right }
