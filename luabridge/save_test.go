package luabridge_test

import (
	"errors"
	"flag"
	"math"
	"os"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge"
)

// handOver restores a save of the agent in another game.
func handOver(agent *bt.Agent, to *game) *bt.Agent {
	restored, err := to.Restore(saveOf(to.t, agent), agent.Actor())
	require.NoError(to.t, err)
	return restored
}

func TestRestoringUnderEditedScripts(t *testing.T) {
	eachCase(t, carried, func(m mode, r revision) {
		g, next := m.load(r.scripts), m.load(r.edited())
		agent := g.spawn(nil)
		g.play(1)
		g.edit(r.scripts)
		g.play(1)
		handOver(agent, next)
		require.Equal(m, r.said, next.play(2))
	})
}

// roster is a codec that knows units by their ids.
type roster map[int64]*Unit

var errStranger = errors.New("it is not a unit")

func (roster) Encode(value any) ([]byte, error) {
	if unit, ok := value.(*Unit); ok {
		return strconv.AppendInt(nil, unit.ID, 10), nil
	}
	return nil, errStranger
}

func (r roster) Decode(data []byte) (any, error) {
	id, err := strconv.ParseInt(string(data), 10, 64)
	return r[id], err
}

// hoarder keeps one of everything in its first tick, and says what it has in each.
var hoarder = oneFile(`local Bag = {} Bag.__index = Bag function Bag:size() return #self end
	local IDLE = { name = "idle" }`, `bt.parallel { bt.cooldown { seconds = 9, bt.succeed }, bt.action("a", function(actor, bb, _, run)
	if run.first then
		local shared = setmetatable({ 1, 2.5, "three", false }, Bag)
		shared.me, shared[10] = shared, -1/0
		bb.a, bb.b, run.bag = { shared }, shared, shared
		bb.keys = { [shared] = 1, [IDLE] = 2, [actor] = 3, [actor.target] = 4, [actor.id] = 5, [actor.pos] = 6 }
		bb.pos, bb.path, bb.tags, bb.world, bb.posts, bb.state = actor.pos, actor:route(true), actor.tags, world, posts, IDLE
	end
	local k = bb.keys
	say(bb.a[1] == bb.b, bb.b.me == run.bag, bb.b:size(), bb.b[10], k[bb.b], k[IDLE], k[actor], k[actor.target], k[actor.id], k[actor.pos])
	say(bb.pos:length(), bb.path:last().x, bb.tags[1], (pcall(function() bb.tags[1] = "b" end)), bb.world == world, bb.posts == posts)
	say(bb.state == IDLE, run.elapsed, math.random(1000), #bt.events("e"))
	bt.emit("e", bb.b)
	return RUNNING end) }`)

func hoarding(m mode, unit *Unit) *game {
	return m.load(hoarder, append(exposeUnits(), luabridge.Codec(roster{otherID: unit.Target}),
		luabridge.Global("world", &Body{}), luabridge.Global("posts", []Point{{1, 2}}))...)
}

var update = flag.Bool("update-save", false, "write the golden save again, for a new version of the format")

func TestTheGoldenSave(t *testing.T) {
	const path = "testdata/hoarder.v1.save"
	bothWays(t, func(m mode) {
		unit, arrived := newUnit(), newUnit()
		g, next := hoarding(m, unit), hoarding(m, arrived)
		agent := g.spawn(unit, bt.WithSeed(7))
		g.play(2)
		if *update {
			require.NoError(m, os.WriteFile(path, saveOf(m, agent), 0o644))
		}
		golden, err := os.ReadFile(path)
		require.NoError(m, err)
		_, err = next.Restore(golden, arrived)
		require.NoError(m, err)
		said := next.play(1)
		require.Regexp(m, `^true true 4 -Inf 1 2 3 4 5 6, 5 5 a false true true, true 0.5 \d+ 1$`, said)
		require.Equal(m, g.play(1), said)

		fresh := hoarding(m, unit)
		handOver(agent, fresh)
		require.Equal(m, g.play(2), fresh.play(2))
	})
}

func TestADamagedSaveIsRefused(t *testing.T) {
	unit := newUnit()
	g := hoarding(mode{T: t}, unit)
	agent := g.spawn(unit)
	g.play(1)
	save := saveOf(t, agent)
	g.play(1)
	before := saveOf(t, agent)
	for i := range save {
		flipped := append([]byte(nil), save...)
		flipped[i] ^= 0x10
		for _, damaged := range [][]byte{save[:i], flipped} {
			require.Error(t, agent.Restore(damaged))
			_, err := g.Restore(damaged, nil)
			require.Error(t, err)
		}
	}
	require.Equal(t, before, saveOf(t, agent))
	require.Len(t, collect(g), 1)
}

func collect(g *game) (agents []*bt.Agent) {
	for agent := range g.Agents() {
		agents = append(agents, agent)
	}
	return agents
}

func TestWhatCannotBeSavedNamesItsKey(t *testing.T) {
	eachCase(t, map[string][2]string{
		"a node":   {`bb.plan = bt.idle`, "neither data nor a Go value"},
		"a handle": {`bb.plan = { [actor.target] = 1 }`, "no codec"},
		"handles":  {`bb.plan = actor.kit`, "no codec"},
	}, func(m mode, row [2]string) {
		g := m.load(doing(row[0]), exposeUnits()...)
		agent := g.spawn(newUnit())
		g.play(1)
		_, err := agent.Save()
		require.ErrorContains(m, err, `in the key "plan"`)
		require.ErrorContains(m, err, row[1])
	})
}

func TestTheCodec(t *testing.T) {
	m, known := mode{T: t}, &Unit{ID: 1}
	g := m.load(doing(""), luabridge.Codec(roster{1: known}))
	agent := g.spawn(nil, bt.WithValue("known", known), bt.WithValue("dead", &Unit{ID: 2}))
	restored := handOver(agent, g)
	require.Same(t, known, valueOf(restored, "known"))
	require.Nil(t, valueOf(restored, "dead"))

	_, err := m.load(doing("")).Restore(saveOf(t, agent), nil)
	require.ErrorContains(t, err, "no codec")

	require.NoError(t, agent.Blackboard().Set("odd", make(chan int)))
	_, err = agent.Save()
	require.ErrorIs(t, err, errStranger)
}

func TestPlainDataNeedsNoCodec(t *testing.T) {
	var save []byte
	values := map[string]any{"floats": []float32{0.1, float32(math.Inf(-1))}, "words": []string{"a\n=b", "\xff"}, "none": []int{}}
	{
		type record struct {
			Old  int
			ID   uint64
			Rows [2][]Point
		}
		g := mode{T: t}.load(doing(""), luabridge.Expose[record](nil))
		agent := g.spawn(nil, bt.WithValue("record", record{1, hugeID, [2][]Point{1: {{1, 2}}}}))
		for key, value := range values {
			require.NoError(t, agent.Blackboard().Set(key, value))
		}
		save = saveOf(t, agent)
	}
	type record struct { // a later release of the game
		Rows [2][]Point
		ID   uint64
		New  bool
	}
	values["record"] = record{Rows: [2][]Point{{}, {{1, 2}}}, ID: hugeID}
	agent, err := mode{T: t}.load(doing(""), luabridge.Expose[record](nil)).Restore(save, nil)
	require.NoError(t, err)
	for key, value := range values {
		require.Equal(t, value, valueOf(agent, key))
	}
	_, err = mode{T: t}.load(doing("")).Restore(save, nil)
	require.ErrorContains(t, err, "not exposed")
}

func TestASaveOfAClassThatIsGoneIsRefused(t *testing.T) {
	r := revision{scripts: telling(`local Bag = { __index = { size = function() end } }`, "bb.o = setmetatable({}, Bag)"), edits: []string{"Bag", "Sack"}}
	g, next := mode{T: t}.load(r.scripts), mode{T: t}.load(r.edited())
	agent := g.spawn(nil)
	g.play(1)
	_, err := next.Restore(saveOf(t, agent), nil)
	require.ErrorContains(t, err, `"t.lua:Bag", which the scripts no longer define`)
	require.Empty(t, collect(next))
}

func TestATickThatIsRolledBackAndRunAgainHasItsOwnBudget(t *testing.T) {
	bothWays(t, func(m mode) {
		g := m.load(doing("for _ = 1, 100 do bb.n = 1 end"), luabridge.Budget(2000))
		agent := g.spawn(nil)
		save := saveOf(m, agent)
		for range 100 {
			g.play(1)
			require.NoError(m, agent.Restore(save))
		}
	})
}
