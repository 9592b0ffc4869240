package inspect

import (
	"fmt"
	"net/http"
	"net/url"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/bt/view"
)

// stumblers is a crowd on several workers, in which every hundredth agent has one error, at its third tick.
func stumblers(t *testing.T) *bt.Crowd {
	walk := bt.Action("walk", func(r bt.Run) bt.Status {
		if r.Agent().ID()%100 == 0 && r.Agent().Ticks() == 3 {
			panic("stumbled")
		}
		return bt.Running
	})
	walk.Pos = bt.Pos{File: "leaves.lua", Line: 2}
	tree, err := bt.Compile(bt.Parallel(walk, bt.Idle().Named("hum")))
	require.NoError(t, err)
	crowd := bt.NewParallelCrowd(4)
	for range 1000 {
		_, err := crowd.Spawn(tree, nil, bt.WithValue("legs", 2))
		require.NoError(t, err)
	}
	return crowd
}

func TestErrorsLeadToTicksThatWereNotTraced(t *testing.T) {
	crowd := stumblers(t)
	in := Live(crowd, Options{})
	for range 10 {
		_ = crowd.Tick(frame)
	}
	ask := func(query string) shown { // with no game loop, a request is answered by the poll after it
		get[shown](t, in, query)
		in.Poll()
		return get[shown](t, in, query)
	}
	lines := ask("api=state").Failures
	require.Len(t, lines, 1)
	assert.Equal(t, []any{bt.Pos{File: "leaves.lua", Line: 2}, 10}, []any{lines[0].Pos, lines[0].Count})
	require.Len(t, lines[0].Examples, maxExamples)

	for id := 100; id <= 1000; id += 100 {
		at := ask(fmt.Sprint("api=state&tick=3&agent=", id)).Agent
		assert.Equal(t, map[int]view.Status{0: view.Error, 1: view.Error}, at.Statuses, id)
		assert.Contains(t, at.Why.Text, "an error in walk ended the tick")
	}
	example := ask(fmt.Sprint("api=state&tick=3&agent=", lines[0].Examples[0].Agent)).Agent
	assert.Equal(t, "2", example.Blackboard[0].Value)

	later := ask("api=state&agent=100&tick=7").Agent
	assert.Equal(t, []any{int64(7), false}, []any{later.Tick, later.Traced})
	assert.Nil(t, later.Blackboard)
	assert.Contains(t, later.Why.Text, "running since tick 4")
	assert.Contains(t, ask("api=state&agent=100&tick=99").Agent.Caveat, "no record of tick 99")

	get[roster](t, in, "api=agents")
	in.Poll()
	found := get[roster](t, in, "api=agents&q=stumbled+HUM&census=&in="+url.QueryEscape("tree > parallel > walk"))
	assert.Equal(t, 10, found.Matches)
	assert.Equal(t, map[int]int{0: 1000, 1: 1000, 2: 1000}, found.Census.Counts)
}

func TestLookingAtManyAgentsTracesOnlyTheLast(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		crowd, agents := village(t, 30)
		in := Live(crowd, Options{})
		game(t, func() { assert.NoError(t, crowd.Tick(frame)) })
		for id := 1; id <= len(agents); id++ {
			require.NotNil(t, get[shown](t, in, fmt.Sprint("api=state&agent=", id)).Agent, id)
		}
		crowd.Post(func() {
			for i, agent := range agents {
				assert.Equal(t, i >= len(agents)-maxWatches, agent.Explained(), i)
			}
		})
		time.Sleep(2 * frame)
	})
}

func TestALinkPlaysToItsTick(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := NewPlayer(&story{t: t}, Options{Frames: 5})
		go p.Run(t.Context())
		synctest.Wait()
		for i, c := range []struct{ tick, take int }{{15, 1}, {13, 1}, {17, 1}, {2, 2}} {
			require.Equal(t, http.StatusOK, post(p, fmt.Sprintf(`{"do":"choose","name":"long","agent":2,"tick":%d}`, c.tick)))
			synctest.Wait()
			at := get[shown](t, p, fmt.Sprint("api=state&agent=2&tick=", c.tick))
			assert.Equal(t, []any{int64(c.tick), true, c.take, false}, []any{at.Agent.Tick, at.Agent.Traced, at.Player.Take, at.Player.Playing}, i)
		}
	})
}
