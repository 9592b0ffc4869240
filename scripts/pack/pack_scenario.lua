local scenario = require "scenario"

scenario("wolves attack one at a time, and all know when it is over", { dt = 0.25 }, function(sim)
  local first, second = sim:spawn("wolf"), sim:spawn("wolf")
  first:join("pack")
  second:join("pack")
  sim:tick(2) -- a claim is granted as the tick ends
  assert.same({ "bite", "circle" }, { first.action, second.action })

  sim:run_until(function() return second.action == "bite" end, 2)
  assert.equal("circle", first.action)

  sim:run_until(function() return first.status == SUCCESS and second.status == SUCCESS end, 2)
end)
