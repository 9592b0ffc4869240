package luabridge_test

import (
	"fmt"
	"math"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge"
)

type peasant struct {
	X      float64 `lua:"x"`
	Y      float64 `lua:"y"`
	HP     float64 `lua:"hp"`
	Hunger float64 `lua:"hunger"`
}

func (p *peasant) moveTowards(x, y float64) float64 {
	distance := math.Hypot(x-p.X, y-p.Y)
	if distance <= 1 {
		p.X, p.Y = x, y
		return 0
	}
	p.X, p.Y = p.X+(x-p.X)/distance, p.Y+(y-p.Y)/distance
	return distance - 1
}

// villageScripts returns the village workload, with a branch added that moves every node's state if edited is set.
func villageScripts(b *testing.B, edited bool) folder {
	scripts := folder{}
	for _, name := range []string{"leaves.lua", "villager.lua"} {
		source, err := os.ReadFile("bench/testdata/village/ai/" + name)
		require.NoError(b, err)
		if scripts[name] = string(source); edited {
			scripts[name] = strings.Replace(scripts[name], "bt.selector {", "bt.selector { bt.cooldown { seconds = 1, bt.fail },", 1)
		}
	}
	return scripts
}

// eachVillage runs a benchmark on villages of two sizes, in the middle of their lives.
func eachVillage(b *testing.B, run func(*testing.B, *game), options ...luabridge.Option) {
	options = append(options, luabridge.Expose[peasant](luabridge.Methods{"move_towards": (*peasant).moveTowards}))
	for _, size := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			g, err := newGame(b, villageScripts(b, false), options...)
			require.NoError(b, err)
			for i := range size {
				actor := &peasant{float64(i * 37 % 100), float64(i * 61 % 100), float64(20 + i%81), float64(i % 90)}
				agent, err := g.Spawn("villager", actor, bt.WithValue("hits", 0))
				require.NoError(b, err)
				for j, key := range strings.Fields("home_x home_y enemy_x enemy_y food_x food_y post_x post_y") {
					require.NoError(b, agent.Blackboard().Set(key, i*(6*j+5)%100))
				}
			}
			g.play(3)
			run(b, g)
		})
	}
}

// BenchmarkReload reports how long the game loop pauses for a swap, beside the load that comes before it on another
// goroutine, and one tick of the same agents, interpreted.
func BenchmarkReload(b *testing.B) {
	eachVillage(b, func(b *testing.B, g *game) {
		first, spent, edited := collect(g)[0], map[string]time.Duration{}, false
		timed := func(what string, do func() error) {
			start := time.Now()
			require.NoError(b, do())
			spent[what] += time.Since(start)
		}
		for b.Loop() {
			edited = !edited
			villageScripts(b, edited).into(g.fsys)
			timed("load-ms", g.Stage)
			timed("swap-ms", func() error {
				_, err := first.Tick(frame)
				return err
			})
			timed("tick-ms", func() error { return g.Tick(frame) })
		}
		require.Len(b, g.reports, b.N)
		for what, total := range spent {
			b.ReportMetric(total.Seconds()*1000/float64(b.N), what)
		}
	}, luabridge.Interpreted())
}

func BenchmarkSave(b *testing.B) {
	eachVillage(b, func(b *testing.B, g *game) {
		for b.Loop() {
			for agent := range g.Agents() {
				if _, err := agent.Save(); err != nil {
					b.Fatal(err)
				}
			}
		}
		b.ReportMetric(float64(len(saveOf(b, collect(g)[0]))), "B/save")
	})
}

func BenchmarkRestore(b *testing.B) {
	eachVillage(b, func(b *testing.B, g *game) {
		var saves [][]byte
		for agent := range g.Agents() {
			saves = append(saves, saveOf(b, agent))
		}
		for b.Loop() {
			next, err := newGame(b, villageScripts(b, true))
			for i := 0; i < len(saves) && err == nil; i++ {
				_, err = next.Restore(saves[i], nil)
			}
			require.NoError(b, err)
		}
	})
}
