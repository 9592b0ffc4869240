package bt_test

import (
	"maps"
	"runtime"
	"testing"
	"weak"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/btlua/btlua/bt"
)

func TestAClaimLapsesUnlessItsWinnerAsksAgain(t *testing.T) {
	asks := bt.Condition("asks", func(r bt.Run) bool { return squadOf(r).Claim("door") })
	for name, root := range map[string]bt.Element{
		"displaced": bt.Selector(bt.Guard(bt.Is("flee", true), bt.Idle()), asks, bt.Idle()),
		"resting":   bt.Selector(asks, bt.Idle()).Memory(),
	} {
		c := bt.NewCrowd()
		first := populate(t, c, 1, root, bt.WithSquad("red"))[0]
		second := populate(t, c, 1, bt.Sequence(asks, bt.Idle()).Memory(), bt.WithSquad("red"))[0]
		red := c.Squad("red")
		tickCrowd(t, c, 1)
		assert.Same(t, first.Agent, red.Holder("door"), name)
		first.set("flee", true)
		tickCrowd(t, c, 1)
		assert.Nil(t, red.Holder("door"), name)
		tickCrowd(t, c, 9)
		assert.Equal(t, map[string]*bt.Agent{"door": second.Agent}, maps.Collect(red.Claims()), name)
		assert.Equal(t, []*bt.Agent{first.Agent, second.Agent}, red.Members())
	}
}

func TestSquadsAreFreed(t *testing.T) {
	c := bt.NewCrowd()
	scribe := compile(t, do(func(r bt.Run) { squadOf(r).Set("k", 1) }))
	named, asked, deleted := spawnIn(t, c, scribe, bt.WithSquad("named")), spawnIn(t, c, scribe), spawnIn(t, c, scribe)
	asked.Join(c.Squad("asked"))
	deleted.Join(c.Squad("deleted"))
	tickCrowd(t, c, 1)
	gone := []weak.Pointer[bt.Squad]{weak.Make(c.Squads()[1]), weak.Make(c.Squads()[2])}
	require.NoError(t, named.Close())
	require.NoError(t, asked.Close())
	c.Squad("deleted").Delete()
	runtime.GC()
	for _, squad := range gone {
		assert.Nil(t, squad.Value())
	}
	_, member := deleted.Membership()
	assert.False(t, member)
	assert.Equal(t, "1", c.Squad("asked").Get("k").String())
}
