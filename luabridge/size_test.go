package luabridge_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge"
)

type Chunk struct {
	Height float64 `lua:"height"`
	Tiles  [1000]float64
}

// Region counts its turns in a loop, each of which has something large made or copied.
type Region struct {
	Turns  int     `lua:"turns"`
	Home   Chunk   `lua:"home"`
	Chunks []Chunk `lua:"chunks"`
	all    []*Region
}

func exposeRegions() []luabridge.Option {
	return []luabridge.Option{luabridge.Expose[Chunk](nil), luabridge.Expose[Region](luabridge.Methods{
		"all":    func(r *Region) []*Region { return r.all },
		"search": func(*Region) []*Region { return make([]*Region, 1000) },
		"route":  func(*Region) ([]int, error) { return make([]int, 1000), nil },
		"census": func(*Region) any { return make([]int, 1000) },
		"report": func(*Region) string { return strings.Repeat("x", 8000) },
		"survey": func(r *Region) Chunk { return r.Home },
	})}
}

func TestLargeValuesFromGoAreChargedFor(t *testing.T) {
	const turn = " actor.turns = actor.turns + 1 "
	eachCase(t, map[string]string{
		"list":      "local x = actor:search()" + turn,
		"reflected": "local x = actor:route()" + turn,
		"interface": "local x = actor:census()" + turn,
		"string":    "local x = actor:report()" + turn,
		"struct":    "local x = actor:survey()" + turn,
		"field":     "local x = actor.home" + turn,
		"item":      "local x = actor.chunks[1]" + turn,
		"ipairs":    "for _, x in ipairs(actor.chunks) do" + turn + "end",
	}, func(m mode, body string) {
		region := &Region{Chunks: make([]Chunk, 100)}
		g := m.load(doing("while true do "+body+" end"), append(exposeRegions(), luabridge.Budget(100_000))...)
		problem := fails(m, g.spawn(region))
		require.Equal(m, "budget", problem.Code)
		require.Equal(m, bt.Pos{File: "t.lua", Line: 1}, problem.Pos)
		require.Less(m, region.Turns, 2000)
	})
}

func TestTheHostsOwnListIsChargedForOnce(t *testing.T) {
	bothWays(t, func(m mode) {
		region := &Region{all: make([]*Region, 5000)}
		g := m.load(doing("for i = 1, #actor:all() do local other = actor:all()[i] actor.turns = i end"), exposeRegions()...)
		g.spawn(region)
		g.play(2)
		require.Equal(m, 5000, region.Turns)
	})
}

func TestPairsSkipsAnEmbeddedStructThatIsNil(t *testing.T) {
	bothWays(t, func(m mode) {
		g := m.load(doing(`for key in pairs(actor) do if key == "hp" or key == "gold" then say(key) end end`), exposeUnits()...)
		g.spawn(&Unit{})
		g.spawn(&Unit{Pack: &Pack{}})
		require.Equal(m, "hp, hp, gold", g.play(1))
	})
}

func TestTreesThatAreTooLargeAreRefusedBeforeAnyIsExpanded(t *testing.T) {
	for name, c := range map[string]struct{ script, want string }{
		"doubling subtrees": {`bt.tree { name = "t0", bt.leaf "counted" }
			for i = 1, 40 do local s = bt.subtree { tree = "t" .. i - 1 } bt.tree { name = "t" .. i, bt.sequence { s, s } } end`,
			"has more than 100000 nodes"},
		"many large trees": {`local n = bt.leaf "counted" for i = 1, 15 do n = bt.sequence { n, n } end
			for i = 1, 2000 do bt.tree { name = "t" .. i, n } end`, "nodes in all"},
	} {
		bound := 0
		counted := &bt.Leaf{Name: "counted", Bind: func(*bt.Use) bt.Behavior { bound++; return bt.Behavior{} }}
		_, err := newGame(t, folder{"t.lua": c.script, "other.lua": treeOf("", "bt.sequence {}")}, luabridge.Leaves(counted))
		require.ErrorContains(t, err, c.want, name)
		require.ErrorContains(t, err, "other.lua:2", name)
		require.Zero(t, bound, name)
	}
}
