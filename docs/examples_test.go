package docs_test

import (
	"os"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/btlua/btlua/luabridge"
	"github.com/btlua/btlua/luabridge/scenario"
)

func TestExamplesOfRules(t *testing.T) { scenario.Test(t, os.DirFS("testdata"), scenario.Config{}) }

// play ticks one agent of a tree in the source a few times.
func play(t *testing.T, source, tree string, actor any, options ...luabridge.Option) *luabridge.Runtime {
	t.Helper()
	rt, err := luabridge.Load(fstest.MapFS{"ai.lua": {Data: []byte(`local bt = require "bt" ` + source)}}, options...)
	require.NoError(t, err)
	_, err = rt.Spawn(tree, actor)
	require.NoError(t, err)
	for range 5 {
		require.NoError(t, rt.Tick(time.Second/60))
	}
	return rt
}

func TestWhichTreesRest(t *testing.T) {
	const source = `local sees_enemy, fight, wait = bt.condition("sees", function() end), bt.idle, bt.wait { seconds = 9 }
		awake   = bt.selector { bt.sequence { sees_enemy, fight }, wait }                      -- asks on every tick
		slow    = bt.selector { every = 1, bt.sequence { sees_enemy, fight }, wait }           -- rests, and asks once a second
		alerted = bt.selector { bt.sequence { bt.received { event = "enemy" }, fight }, wait } -- rests until the event comes
		for name, root in pairs { awake = awake, slow = slow, alerted = alerted } do bt.tree { name = name, root } end`
	for tree, resting := range map[string]int{"awake": 0, "slow": 1, "alerted": 1} {
		assert.Equal(t, resting, play(t, source, tree, nil).Stats().Resting, tree)
	}
}

func TestAnIDIsNotItsNumberAsAKey(t *testing.T) {
	type Entity uint32
	play(t, `bt.tree { name = "t", bt.task("look", function(entity)
		assert(entity == 5) -- it is Entity(5) in Go
		local t = { [entity] = "foe" }
		assert(t[5] == nil)
	end) }`, "t", Entity(5), luabridge.Expose[Entity](nil, luabridge.ID()))
}
