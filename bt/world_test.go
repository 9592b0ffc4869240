package bt_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/btlua/btlua/bt"
)

func saveWorld(t require.TestingT, c *bt.Crowd, agents ...*bt.Agent) []byte {
	var save bytes.Buffer
	require.NoError(t, c.SaveAll(&save, agents...))
	return save.Bytes()
}

func only(tree *bt.Tree) func(string) (*bt.Tree, error) {
	return func(name string) (*bt.Tree, error) {
		if name != tree.Name() {
			return nil, errors.New("there is no such tree")
		}
		return tree, nil
	}
}

// census is a codec that knows npcs by their places, and lists of integers. One whose place is nil is gone.
type census []*npc

func (c census) Encode(value any) ([]byte, error) {
	if n, ok := value.(*npc); ok {
		return strconv.AppendInt(nil, int64(slices.Index(c, n)), 10), nil
	}
	return listCodec{}.Encode(value)
}

func (c census) Decode(data []byte) (any, error) {
	if i, err := strconv.Atoi(string(data)); err == nil && i >= 0 && i < len(c) {
		return c[i], nil
	}
	return listCodec{}.Decode(data)
}

// arrive restores a world in a crowd, for new actors.
func arrive(t *testing.T, c *bt.Crowd, save []byte, tree *bt.Tree, actors int) ([]*npc, error) {
	all := make(census, actors)
	for i := range all {
		all[i] = &npc{t: t, crowd: c, calls: map[string]int{}}
	}
	equip(c).Codec = all
	agents, err := c.RestoreAll(save, only(tree))
	for _, a := range agents {
		if n, ok := a.Actor().(*npc); ok {
			n.Agent = a
		}
	}
	return all, err
}

// band is three agents with all that can lie between them.
func band(t *testing.T) (*bt.Crowd, []*npc) {
	c := equip(bt.NewCrowd())
	all := populate(t, c, 4, bt.Sequence(hear(), do(func(r bt.Run) {
		note(r, fmt.Sprint(r.Agent().Label(), ":", squadOf(r).Claim("door"), ":", r.Agent().Delta().Seconds()))
		squadOf(r).Add("sum", 1)
	})), bt.WithSquad("red"))
	require.NoError(t, all[0].Close())
	all = all[1:]
	c.Codec = census(all)
	chest, route := tableOf("gold", 100), []int{1, 2}
	for i, n := range all {
		next := all[(i+1)%3]
		n.set("chest", chest).set("route", route).set("next", next).set("board", next.Blackboard()).set("agent", next.Agent)
	}
	require.NoError(t, bt.WithLabel("boss")(all[0].Agent))
	all[1].SetInterval(3)
	all[2].Pause()
	require.NoError(t, c.Squad("blue").Set("chest", chest))
	tickCrowd(t, c, 2)
	require.NoError(t, all[2].Emit("e", 7))
	flushAll(all)
	return c, all
}

func playBand(t *testing.T, all []*npc) []string {
	tickCrowd(t, all[0].crowd, 2)
	all[2].Resume()
	tickCrowd(t, all[0].crowd, 4)
	return append(flushAll(all), all[0].crowd.Squad("red").Get("sum").String())
}

func TestAWorldKeepsWhatLiesBetweenAgents(t *testing.T) {
	c, all := band(t)
	save := saveWorld(t, c)
	assert.Equal(t, golden(t, "testdata/band.v2.save", save), save, "a change to the format needs a new version")
	next := bt.NewCrowd()
	restored, err := arrive(t, next, save, all[0].Tree(), 3)
	require.NoError(t, err)
	assert.Equal(t, save, saveWorld(t, next))
	for i, n := range restored {
		neighbour := restored[(i+1)%3]
		assert.Same(t, next.Squad("blue").Get("chest").Object(), n.get("chest"))
		assert.Same(t, &neighbour.get("route").([]int)[0], &n.get("route").([]int)[0])
		assert.Same(t, neighbour, n.get("next"))
		assert.Same(t, neighbour.Agent, n.get("agent"))
		assert.Same(t, neighbour.Agent, n.get("board").(bt.Blackboard).Agent())
	}
	assert.Equal(t, playBand(t, all), playBand(t, restored))
}

func TestAPartyJoinsACrowdThatIsRunning(t *testing.T) {
	c, all := band(t)
	next := bt.NewCrowd()
	local := spawnIn(t, next, all[0].Tree(), bt.WithSquad("red"))
	tickCrowd(t, next, 7)
	restored, err := arrive(t, next, saveWorld(t, c, all[1].Agent, all[0].Agent), all[0].Tree(), 3)
	require.NoError(t, err)
	red := next.Squad("red")
	assert.Equal(t, []*bt.Agent{local.Agent, restored[1].Agent, restored[0].Agent}, red.Members())
	assert.Same(t, local.Agent, red.Holder("door"))
	assert.Equal(t, "7", red.Get("sum").String())
	assert.Nil(t, restored[1].get("board"), "that agent stayed behind")
	assert.Len(t, next.Squads(), 1)
	tickCrowd(t, next, 1)
	assert.Equal(t, "tree#2:false:3", restored[1].flush())
}

func TestAWorldIsRestoredWholeOrNotAtAll(t *testing.T) {
	c, all := band(t)
	save, next := saveWorld(t, c), bt.NewCrowd()
	refused := func(save []byte, tree *bt.Tree, want string) {
		_, err := arrive(t, next, save, tree, 3)
		require.ErrorContains(t, err, want)
		require.Zero(t, next.Stats().Agents)
		require.Empty(t, next.Squads())
	}
	for length := range len(save) - crc32.Size {
		refused(withChecksum(save[:length]), all[0].Tree(), "cut short")
	}
	refused(save, veteranTree(t), "no such tree")
	refused(all[0].set("board", nil).set("agent", nil).save(), all[0].Tree(), "not a save of this kind")
	next.Codec = census{nil, nil, nil}
	_, err := next.RestoreAll(save, only(all[0].Tree()))
	require.ErrorContains(t, err, "the codec has no actor for agent 1 of 3")

	var out bytes.Buffer
	require.ErrorContains(t, c.SaveAll(&out, all[0].Agent, all[0].Agent), "twice")
	require.ErrorContains(t, next.SaveAll(&out, all[0].Agent), "another crowd")
	all[2].set("bad", func() {})
	require.ErrorContains(t, c.SaveAll(&out), `in the key "bad" of tree#4: it is a function`)
	require.NoError(t, all[2].Close())
	require.ErrorIs(t, c.SaveAll(&out, all[2].Agent), bt.ErrClosed)
	assert.Zero(t, out.Len())
}

func TestAnEmptyPartyIsNotEveryone(t *testing.T) {
	c, all := band(t)
	agents, err := bt.NewCrowd().RestoreAll(saveWorld(t, c, []*bt.Agent{}...), only(all[0].Tree()))
	require.NoError(t, err)
	assert.Empty(t, agents)
}

func TestADiscardedAgentRunsNoExits(t *testing.T) {
	cancelled := make(chan struct{})
	search := bt.Async("search", func(bt.Run) func(context.Context) (int, error) {
		return func(ctx context.Context) (int, error) {
			<-ctx.Done()
			close(cancelled)
			return 0, nil
		}
	}, func(bt.Run, int, error) bt.Status { return bt.Success })
	n := spawnIn(t, bt.NewCrowd(), compile(t, bt.Parallel(act("a", "R"), search)), bt.WithSquad("s")).expect("a R")
	n.Discard()
	<-cancelled
	require.NoError(t, n.Close())
	assert.Empty(t, n.flush())
	assert.Empty(t, n.crowd.Squads())
	assert.Zero(t, n.crowd.Stats().Agents)
}

func TestACheckpointTakesTheSameAgentsBack(t *testing.T) {
	c, all := band(t)
	trees := only(all[0].Tree())
	rewind, err := c.Checkpoint()
	require.NoError(t, err)
	want := playBand(t, all)
	for range 2 {
		require.NoError(t, all[0].Close())
		require.NoError(t, all[1].SetTree(compile(t, act("a", "R"))))
		all[1].play(1)
		late := spawnIn(t, c, all[0].Tree(), bt.WithSquad("green"))
		require.NoError(t, rewind(trees))
		assert.Equal(t, "-a", all[1].flush())
		assert.True(t, late.Closed())
		assert.Same(t, all[0].Agent, c.AgentOf(all[0]))
		assert.Len(t, c.Squads(), 2)
		assert.Equal(t, want, playBand(t, all))
	}
}

func TestAnAgentsOwnSaveHasItsPlaceInTheCrowd(t *testing.T) {
	c, all := band(t)
	saves := [][]byte{all[0].save(), all[1].save(), all[2].save()}
	rewind, err := c.Checkpoint()
	require.NoError(t, err)
	want := playBand(t, all)
	require.NoError(t, rewind(only(all[0].Tree())))
	for i, n := range all {
		n.Join(nil)
		n.SetInterval(5)
		n.Resume()
		require.NoError(t, n.Restore(saves[i]))
		assert.Same(t, all[(i+1)%3].Agent, n.get("board").(bt.Blackboard).Agent())
	}
	assert.Equal(t, want, playBand(t, all))

	twin := spawnIn(t, c, all[0].Tree())
	require.NoError(t, twin.Restore(saves[0]))
	assert.Same(t, all[0].Agent, c.Squad("red").Holder("door"), "a claim that is taken stays so")
}

func TestAListClosesUpOverAHandleThatIsGone(t *testing.T) {
	c := equip(bt.NewCrowd())
	raid := populate(t, c, 4, bt.Idle())
	list := bt.List(bt.Object(raid[0]), bt.Object(raid[1]), bt.Object(raid[2]), bt.Object(raid[3]))
	greet := do(func(r bt.Run) { note(r, r.Blackboard().Get("member").Object().(*npc).Label()) })
	n := populate(t, c, 1, bt.ForEach("raid", "member", greet))[0].set("raid", list).set("table", tableOf(1, raid[0], 2, nil))
	c.Codec = census(raid)
	save := n.expect("tree#1 R").save()
	c.Codec = census{nil, nil, raid[2], raid[3]}
	require.NoError(t, n.Restore(save))
	assert.Equal(t, []int{2}, n.get("table").(*table).gone)
	n.expect("tree#3 R | tree#4 S | tree#3 R")
}

func FuzzRestoreAll(f *testing.F) {
	tree := veteranTree(f)
	c := equip(bt.NewCrowd())
	for range 2 {
		a, _ := c.Spawn(tree, nil)
		require.NoError(f, a.Restore(readSave(f, "veteran.v1.save")))
		a.Join(c.Squad("red"))
	}
	for _, save := range [][]byte{readSave(f, "band.v2.save"), saveWorld(f, c)} {
		f.Add(save[:len(save)-crc32.Size])
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		c := equip(bt.NewCrowd())
		c.Codec = census(populate(t, bt.NewCrowd(), 3, bt.Idle()))
		_, err := c.RestoreAll(withChecksum(body), func(string) (*bt.Tree, error) { return tree, nil })
		if err != nil {
			require.NotContains(t, err.Error(), "panicked")
			require.Zero(t, c.Stats().Agents)
			return
		}
		_ = c.SaveAll(io.Discard)
		for range 3 {
			_ = c.Tick(sec)
		}
		for a := range c.Agents() {
			_ = a.Close()
		}
		require.Zero(t, c.Stats().Agents)
	})
}

func BenchmarkSaveAll(b *testing.B) {
	perAgent(b, villager(false), func(_ *testing.B, crowd *bt.Crowd, _ []*bt.Agent) func() error {
		return func() error { return crowd.SaveAll(io.Discard) }
	})
}

func BenchmarkRestoreAll(b *testing.B) {
	perAgent(b, villager(false), func(b *testing.B, crowd *bt.Crowd, agents []*bt.Agent) func() error {
		save := saveWorld(b, crowd)
		return func() error {
			_, err := bt.NewCrowd().RestoreAll(save, only(agents[0].Tree()))
			return err
		}
	})
}

func BenchmarkHistory(b *testing.B) {
	perAgent(b, villager(false), func(b *testing.B, crowd *bt.Crowd, agents []*bt.Agent) func() error {
		crowd.KeepHistory()
		return ticking(b, crowd, agents)
	})
}
