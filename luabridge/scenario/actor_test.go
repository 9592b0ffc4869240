package scenario_test

import (
	"fmt"
	"testing"
	"testing/fstest"

	"github.com/btlua/btlua/luabridge"
	"github.com/btlua/btlua/luabridge/scenario"
)

func TestATableBecomesTheTypeThatHasItsFields(t *testing.T) {
	type dog struct {
		Energy int    `json:"energy"`
		Breed  string `json:"breed"`
	}
	scenario.Test(t, fstest.MapFS{"a_scenario.lua": {Data: []byte(`local bt = require "bt"
		require "scenario"("spawns", function(sim)
			local function spawned(fields) return type_of(sim:spawn(bt.idle, fields).actor) end
			assert.equal("*scenario_test.Cat&{3}", spawned { energy = 3 })
			assert.equal("*scenario_test.dog&{3 pug}", spawned { energy = 3, breed = "pug" })
			assert.equal("*scenario_test.dog&{0 pug}", spawned { breed = "pug", barks = 0, bark = function() end })
			assert.has_error(function() spawned { enregy = 3 } end, 'did you mean "energy"?')
		end)`)}}, scenario.Config{
		Options: append(gameOptions(), luabridge.Expose[dog](nil, luabridge.Tag("json")),
			luabridge.Global("type_of", func(actor any) string { return fmt.Sprintf("%T%v", actor, actor) })),
		Actors: []any{&Cat{}, dog{}},
	})
}
