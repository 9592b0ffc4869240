package luabridge_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/btlua/btlua/luabridge"
)

// routes are ways to link N waypoints. Each returns the first, and the function that gives the next.
var routes = map[string]string{
	"chain": `local at for x = N, 1, -1 do at = { x = x, next = at } end return { first = at, after = function(w) return w.next end }`,
	"list": `local all = {} for x = 1, N do all[#all + 1] = { x = x, prev = all[x - 1] } if x > 1 then all[x - 1].next = all[x] end end
		return { all = all, first = all[1], after = function(w) return w.next end }`,
	"keyed": `local all = {} for x = N, 1, -1 do all["w" .. x] = { x = x, next = all["w" .. x + 1] } end
		return { all = all, first = all.w1, after = function(w) return w.next end }`,
	"twins": `local at for _ = 1, N do at = { next = at } end return { first = at, after = function(w) return w.next end }`,
	"graph": `local at = { x = N, exits = {} } for x = N - 1, 1, -1 do local w = { x = x, exits = { at } } at.exits[2] = w at = w end
		return { first = at, after = function(w) return w.exits[1] end }`,
	"closures": `local function link(x, to) return function() return to, x end end local at for x = N, 1, -1 do at = link(x, at) end
		return { first = at, after = function(w) return (w()) end }`,
}

// walking stores every waypoint, and says how many of them are still the route's.
func walking(t testing.TB, route string, waypoints int) *game {
	g, err := newGame(t, oneFile(`local m = require "m"`, `bt.action("walk", function(_, bb, _, run)
		bb.seen = bb.seen or {}
		local w, i, same = m.first, 1, 0
		while w do
			if run.first then bb.seen[i] = w end
			w, i, same = m.after(w), i + 1, same + (bb.seen[i] == w and 1 or 0)
		end
		say(same) return RUNNING end)`).and("m.lua", strings.ReplaceAll(route, "N", fmt.Sprint(waypoints))), luabridge.Budget(1e8))
	require.NoError(t, err)
	return g
}

func TestASaveGrowsLinearlyWithAChainOfConstants(t *testing.T) {
	for name, route := range routes {
		t.Run(name, func(t *testing.T) {
			var sizes []int
			for _, waypoints := range []int{200, 2000} {
				g, next := walking(t, route, waypoints), walking(t, route, waypoints)
				agent := g.spawn(nil)
				g.play(1)
				require.Empty(t, g.edit(nil).Unmatched)
				save := saveOf(t, agent)
				_, err := next.Restore(save, nil)
				require.NoError(t, err)
				require.Equal(t, fmt.Sprint(waypoints, waypoints), g.play(1)+" "+next.play(1))
				sizes = append(sizes, len(save))
			}
			require.Less(t, sizes[1], 12*sizes[0])
			require.Less(t, sizes[1], 2000*400)
		})
	}
}

func TestAWaypointKeepsItselfWhenItsNeighboursAreGoneToo(t *testing.T) {
	const route = `local all = {} for x = 1, 99 do if x < 50 or x > 49 then all[#all + 1] = { x = x } end end
		for i = 2, #all do all[i - 1].next = all[i] end return all`
	c := inModule(route, "x > 49 => x > 55", "m[50]", "bb.kept.x, bb.kept.next", "")
	var log strings.Builder
	g, next := mode{T: t}.load(c.before), mode{T: t}.load(c.after, loggingTo(&log))
	agent := g.spawn(nil)
	g.play(1)
	handOver(agent, next)
	require.Equal(t, "50 <nil>", next.play(1))
	require.Regexp(t, `(?s)m\.lua:\[50\].*m\.lua:\[51\]`, log.String())
}

func BenchmarkWaypoints(b *testing.B) {
	for name, route := range routes {
		for _, waypoints := range []int{5000, 50_000} {
			g := walking(b, route, waypoints)
			agent := g.spawn(nil)
			g.play(1)
			var save []byte
			// Each begins with a reload, since a version remembers the names that it has written and read.
			for step, work := range []func(){func() {}, func() { save = saveOf(b, agent) }, func() { require.NoError(b, agent.Restore(save)) }} {
				b.Run(fmt.Sprint(name, "/", waypoints, "/", []string{"reload", "and save", "and restore"}[step]), func(b *testing.B) {
					b.ReportAllocs()
					for b.Loop() {
						require.NoError(b, g.Reload())
						work()
					}
					b.ReportMetric(float64(len(save)), "B/save")
				})
			}
		}
	}
}
