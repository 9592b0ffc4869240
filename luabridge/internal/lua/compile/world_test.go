package compile_test

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge"
)

type Vec struct {
	X float64 `lua:"x"`
	Y float64 `lua:"y"`
}

type Unit struct {
	ID      int64              `lua:"id,readonly"`
	HP      float64            `lua:"hp"`
	Level   int                `lua:"level"`
	Name    string             `lua:"name"`
	Alive   bool               `lua:"alive"`
	Pos     Vec                `lua:"pos"`
	Target  *Unit              `lua:"target"`
	Friends []*Unit            `lua:"friends"`
	Scores  []float64          `lua:"scores"`
	Tags    map[string]float64 `lua:"tags"`
}

// World is a few units, and a record of all that happens to them.
type World struct {
	Time  float64 `lua:"time"`
	units []*Unit
	rt    *luabridge.Runtime
	story strings.Builder
}

func (w *World) tell(format string, args ...any) { fmt.Fprintf(&w.story, format+"\n", args...) }

func newWorld() *World {
	w := &World{Time: 12}
	for i := range 3 {
		w.units = append(w.units, &Unit{
			ID: 1<<60 + int64(i), HP: float64(10 + i), Level: i, Name: fmt.Sprint("unit", i), Alive: i != 1, Pos: Vec{float64(i), 2},
			Scores: []float64{3, 1}, Tags: map[string]float64{"wolf": 2, "bear": 5},
		})
	}
	w.units[0].Friends = w.units[1:]
	return w
}

func (w *World) options() []luabridge.Option {
	return []luabridge.Option{
		luabridge.Global("world", w),
		luabridge.Global("double", func(x float64) float64 { return 2 * x }),
		luabridge.Expose[World](luabridge.Methods{"pick": func(w *World, n float64) *Unit { return w.units[bt.StatusOf(n > 2)] }}),
		luabridge.Expose[Vec](luabridge.Methods{
			"add": func(a, b Vec) Vec { return Vec{a.X + b.X, a.Y + b.Y} },
			"dot": func(a, b Vec) float64 { return a.X*b.X + a.Y*b.Y },
		}),
		luabridge.Expose[Unit](luabridge.Methods{
			"log":      func(u *Unit, n float64) float64 { w.tell("%s logs %v", u.Name, n); return n + 1 },
			"note":     func(_ *Unit, v bt.Value) { w.tell("note %v", v) },
			"aim":      func(_ *Unit, at Vec) { w.tell("aim %v", at) },
			"stop":     func(*Unit) { w.tell("stop") },
			"move":     func(u *Unit, x, y float64) float64 { u.Pos = Vec{x, y}; return x - y },
			"distance": func(u, other *Unit) float64 { return math.Abs(u.Pos.X - other.Pos.X) },
			"split":    func(u *Unit) (float64, float64) { return u.Pos.X, u.Pos.Y },
			"fail":     func(*Unit) error { return errors.New("out of ammo") },
			"explode":  func(*Unit) { panic("boom") },
		}),
	}
}

// play ticks the tree "t" of a script, and returns all that could be seen of it, and the agent.
func play(t *testing.T, source string, ticks int, options ...luabridge.Option) (string, *bt.Agent) {
	w, agent := spawn(t, source, options...)
	return w.play(agent, ticks), agent
}

func spawn(t *testing.T, source string, options ...luabridge.Option) (*World, *bt.Agent) {
	t.Helper()
	w := newWorld()
	rt, err := luabridge.Load(fstest.MapFS{"a.lua": {Data: []byte(source)}}, append(w.options(), options...)...)
	require.NoError(t, err, source)
	w.rt = rt
	agent, err := rt.Spawn("t", w.units[0], bt.WithValue("foe", w.units[2]), bt.WithValue("home", Vec{8, 9}))
	require.NoError(t, err)
	return w, agent
}

func (w *World) play(agent *bt.Agent, ticks int) string {
	for range ticks {
		err := w.rt.Tick(time.Second / 4)
		w.tell("%v %v %v, spent %d", agent.Status(), err, agent.Random(), w.rt.Stats().BudgetSpent)
		for key, value := range agent.Blackboard().All() {
			w.tell("  %s = %v", key, value)
		}
		for _, u := range w.units {
			w.tell("  %v %v %q %v %v %v %v", u.HP, u.Level, u.Name, u.Pos, u.Target != nil, u.Scores, u.Tags)
		}
	}
	return w.story.String()
}
