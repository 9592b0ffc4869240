package scenario_test

import (
	"testing"
	"testing/fstest"

	"github.com/btlua/btlua/luabridge"
	"github.com/btlua/btlua/luabridge/scenario"
)

func TestCompiledHelpersSeeEachScenariosGlobals(t *testing.T) {
	scenario.Test(t, fstest.MapFS{
		"a.lua": {Data: []byte(`local bt = require "bt"
			local function hour(n) if n == 0 then return HOUR end return (hour(n - 1)) end
			bt.tree { name = "t", bt.action("look", function(_, bb) bb.hour = hour(bb.depth) return true end) }`)},
		"a_scenario.lua": {Data: []byte(`local scenario = require "scenario"
			local function look(sim)
				local npc = sim:spawn("t", {}, { depth = 3 })
				sim:tick()
				return npc.bb.hour
			end
			scenario("the host's, and then its own", function(sim)
				assert.equal(1, look(sim))
				sim:global("HOUR", 2)
				assert.equal(2, look(sim))
			end)
			scenario("the host's again", function(sim) assert.equal(1, look(sim)) end)`)},
	}, scenario.Config{Options: []luabridge.Option{luabridge.Global("HOUR", 1)}})
}
