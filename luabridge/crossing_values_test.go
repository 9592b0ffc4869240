package luabridge_test

import (
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge"
)

type Scout struct {
	Pos    Point          `lua:"pos"`
	Cell   [2]int         `lua:"cell"`
	Grid   [300][300]int8 `lua:"grid"`
	Path   []Point        `lua:"path"`
	Spare  []Point        `lua:"spare"`
	Kits   []Kit          `lua:"kits"`
	Leader *Scout         `lua:"leader"`
}

// A script keeps a part of a Go value in one tick, the game changes the whole, and the script looks in the next.
func TestStoredValuesBehaveAsInGo(t *testing.T) {
	type story struct {
		first  string
		change func(*Scout)
		second string
		want   string
	}
	nothing := func(*Scout) {}
	eachCase(t, map[string]story{
		"a struct":             {`bb.v = actor.pos`, func(s *Scout) { s.Pos.X = 9 }, `bb.v.x`, "1"},
		"an array":             {`bb.v = actor.cell`, func(s *Scout) { s.Cell[0] = 9 }, `bb.v[1]`, "1"},
		"an array's row":       {`bb.v = { actor.grid[2] }`, func(s *Scout) { s.Grid[1][0] = 9 }, `bb.v[1][1]`, "0"},
		"an item":              {`bb.v = actor.path[1]`, func(s *Scout) { s.Path = append(s.Path[:0], s.Path[1:]...) }, `bb.v.x`, "1"},
		"a part of an item":    {`bb.v = actor.kits[1].at`, func(s *Scout) { s.Kits[0].At.X = 9 }, `bb.v.x`, "5"},
		"a replaced slice":     {`bb.v = actor.path`, func(s *Scout) { s.Path = nil }, `#bb.v, bb.v[2].x`, "2 2"},
		"a slice's items":      {`bb.v = actor.path`, func(s *Scout) { s.Path[0].X = 9 }, `bb.v[1].x`, "9"},
		"an assigned slice":    {`actor.spare = actor.path`, func(s *Scout) { s.Path[0].X = 9 }, `actor.spare[1].x`, "1"},
		"a stored one":         {`bb.v = actor.path actor.spare = bb.v bb.v[1].x = 9`, nothing, `actor.spare[1].x, actor.path[1].x`, "1 9"},
		"a slice put back":     {`bb.v = actor.path actor.path = {} actor.path = bb.v`, nothing, `#actor.path`, "2"},
		"a swap of items":      {`local p = actor.path p[1], p[2] = p[2], p[1]`, nothing, `actor.path[1].x, actor.path[2].x`, "2 1"},
		"a swap of slices":     {`actor.path, actor.spare = actor.spare, actor.path`, nothing, `#actor.path, #actor.spare`, "0 2"},
		"a swap of arrays":     {`local old = actor.cell actor.cell = { 7, 7 } bb.v = old[1]`, nothing, `bb.v`, "1"},
		"a write to a copy":    {`local kit = actor.kits[1] bb.v = pcall(function() kit.at.x = 8 end)`, nothing, `bb.v, actor.kits[1].at.x`, "false 5"},
		"a grid is not copied": {`for i = 1, 300 do actor.grid[i][i] = actor.grid[1][1] + #actor.grid / 300 end`, nothing, `actor.grid[300][300]`, "2"},
	}, func(m mode, row story) {
		for workers := range 2 {
			g := m.load(doing(`if bb.began then say(`+row.second+`) else bb.began = true `+row.first+` end`),
				luabridge.Expose[Scout](nil), luabridge.Workers(workers), luabridge.Budget(20_000))
			scout := &Scout{Pos: Point{X: 1}, Cell: [2]int{1, 1}, Path: []Point{{X: 1}, {X: 2}}, Kits: []Kit{{At: Point{X: 5}}}}
			agent := g.spawn(scout)
			g.play(1)
			row.change(scout)
			require.NoError(m, agent.Restore(saveOf(m, agent)))
			require.Equal(m, row.want, g.play(1))
		}
	})
}

func TestWorkersCannotReadInsideAnothersField(t *testing.T) {
	bothWays(t, func(m mode) {
		for _, workers := range []int{1, 4} {
			g := m.load(doing(`local leader = actor.leader actor.pos.x = leader.pos.x + 1`), luabridge.Workers(workers))
			scouts := make([]*Scout, 100)
			for i := range scouts {
				scouts[i] = &Scout{}
				scouts[i].Leader = scouts[i/2] // the first leads itself
				g.spawn(scouts[i])
			}
			for range 3 {
				require.ErrorContains(m, g.Tick(frame), `cannot read "pos" of another Scout`)
			}
			require.Equal(m, 3*99, g.Errors()[0].Count)
			require.Equal(m, []float64{3, 0}, []float64{scouts[0].Pos.X, scouts[1].Pos.X})
		}
	})
}

// inOrder returns a map whose values count its keys, which are given in order.
func inOrder[K comparable](keys ...K) map[K]int {
	m := map[K]int{}
	for i, key := range keys {
		m[key] = i + 1
	}
	return m
}

const listValues = `local s = "" for _, v in pairs(bb.map) do s = s .. v end say(s)`

func TestPairsOverAGoMapHasOneOrder(t *testing.T) {
	type (
		private struct {
			a int8
			b string
		}
		owner struct{ id int }
		wide  struct{ parts [12]int }
	)
	long := strings.Repeat("x", 200)
	eachCase(t, map[string]any{
		"numbers":           inOrder(math.Inf(-1), -2, 0.5, 10),
		"large ids":         inOrder[int64](math.MinInt64, 5, 1<<60, 1<<60+1),
		"strings":           inOrder("", "a", long+"a", long+"b"),
		"unexported fields": inOrder(private{-1, "z"}, private{2, "a"}, private{2, "b"}, private{10, ""}),
		"long arrays":       inOrder(wide{}, wide{[12]int{11: 1}}, wide{[12]int{11: 2}}, wide{[12]int{1}}),
		"interfaces":        inOrder[any](false, true, 3, private{}),
		"tagged handles":    inOrder(&Unit{ID: 2}, &Unit{ID: 9, Name: "a"}, &Unit{ID: 9, Name: "b"}, &Unit{ID: 10}),
		"untagged handles":  inOrder(&owner{1}, &owner{2}, &owner{3}, &owner{20}),
		"handles in keys":   inOrder([1]*owner{}, [1]*owner{{2}}, [1]*owner{{3}}, [1]*owner{{4}}),
		"several numbers":   inOrder[any](1, 2, Temper(0), 0.5),
		"complex numbers":   inOrder(1i, 2i, 1, 1+1i),
	}, func(m mode, goMap any) {
		g := m.load(doing(listValues))
		g.spawn(nil, bt.WithValue("map", goMap))
		require.Equal(m, strings.Repeat(", 1234", 10)[2:], g.play(10))
	})
}

func TestVectorArithmeticIsGos(t *testing.T) {
	bothWays(t, func(m mode) {
		g := m.load(doing(`bb.r = (bb.a + bb.b) * bb.k - bb.a / bb.k`), exposeMobs()...)
		number := rapid.Float32Range(-1e6, 1e6)
		rapid.Check(m.T, func(t *rapid.T) {
			var a, b, want Vec3
			k := rapid.Float32Range(0.001, 1000).Draw(t, "k")
			for i := range want {
				a[i], b[i] = number.Draw(t, "a"), number.Draw(t, "b")
				want[i] = float32((a[i]+b[i])*k) - float32(a[i]/k)
			}
			agent := g.spawn(nil, bt.WithValue("a", a), bt.WithValue("b", b), bt.WithValue("k", k))
			_, err := agent.Tick(frame)
			require.NoError(t, err)
			require.Equal(t, want, valueOf(agent, "r"))
		})
	})
}
