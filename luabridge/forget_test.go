package luabridge_test

import (
	"bytes"
	"errors"
	"fmt"
	stdlog "log"
	"log/slog"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"
	"weak"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge"
)

type Entity struct{ Index, Generation uint32 }

func TestForgetReachesAllThatScriptsKeep(t *testing.T) {
	scripts := oneFile(`local NAMES = { "ann" }`, `bt.task("keep", function(_, bb, _, run)
		local dead, live, captured = bb.dead, bb.live, bb.dead
		local peek, poke = function() return dead end, function(v) captured = v end
		run.held, bb.deep, bb[tostring(1)] = dead, { { at = dead, [dead] = 1, [live] = 2, dead, live, dead, live } }, dead
		bb.deep.me, bt.squad.plan = bb.deep, { dead, live }
		bt.emit("echo", { dead })
		bt.send(bb, "sent", dead)
		run:yield()
		local t, entries = bb.deep[1], 0
		for _ in pairs(t) do entries = entries + 1 end
		say(bb.dead or dead or captured or peek() or run.held or bb[tostring(1)] or t.at, #t, t[2] == live, t[live], entries)
		say(#bt.squad.plan, #bt.events("echo")[1], bt.events("sent")[1], NAMES[1])
	end)`)
	eachCase(t, map[string][2]any{
		"handles": {&Unit{}, &Unit{}}, "structs": {Entity{1, 1}, Entity{1, 2}}, "ids": {int64(bigID), int64(otherID)},
		"unsigned ids": {uint64(hugeID), uint64(bigID)}, "strings": {"ann", "bob"},
	}, func(m mode, pair [2]any) {
		g := m.load(scripts)
		g.spawn(nil, bt.WithValue("dead", pair[0]), bt.WithValue("live", pair[1]), bt.WithSquad("s"))
		g.play(1)
		g.Forget(nil, pair[0])
		require.Equal(m, "<nil> 2 true 2 3, 1 0 true ann", g.play(1))
	})
}

func TestALoopGoesOnOverThoseWhoAreLeft(t *testing.T) {
	const visit = " do say(unit and unit.id) run:yield() end"
	eachCase(t, map[string]string{
		"ipairs":          `for _, unit in ipairs(bt.copy(bb.raid))` + visit,
		"pairs of a list": `for _, unit in pairs(bt.copy(bb.raid))` + visit,
		"a Go slice":      `for _, unit in ipairs(bb.raid)` + visit,
		"keys":            `local set = {} for _, unit in ipairs(bb.raid) do set[unit] = true end for unit in pairs(set)` + visit,
	}, func(m mode, loop string) {
		raid := []*Unit{{ID: 1}, {ID: 2}, {ID: 3}, {ID: 4}, {ID: 5}, {ID: 6}}
		g := m.load(oneFile("", `bt.task("heal", function(_, bb, _, run) `+loop+` say("done") end)`))
		g.spawn(nil, bt.WithValue("raid", raid))
		require.Equal(m, "1, 2", g.play(2))
		g.Forget([]*Unit{raid[0], raid[3]})
		g.Forget(raid[1])
		require.Equal(m, "3, 5, 6, done", g.play(4))
		require.EqualValues(m, 1, raid[0].ID, "the host's slice is its own")
	})
}

func TestForgetFindsAllWhoShareALongSlice(t *testing.T) {
	raid := make([]*Unit, 40)
	for i := range raid {
		raid[i] = &Unit{}
	}
	g := mode{T: t}.load(doing(""))
	for range 3 {
		g.spawn(nil, bt.WithValue("raid", raid))
	}
	for gone := 1; gone <= len(raid)-1; gone++ {
		g.Forget(raid[gone-1])
		for agent := range g.Agents() {
			require.Len(t, valueOf(agent, "raid"), len(raid)-gone)
		}
	}
}

func TestForgetCopiesTheGoValuesThatHoldTheDead(t *testing.T) {
	dead, live := &Unit{ID: 1}, &Unit{ID: 2}
	g, hosts := mode{T: t}.load(doing("")), map[*Unit]int{dead: 1}
	for name, row := range map[string][2]any{
		"a struct":       {Hit{dead, 5, live}, Hit{nil, 5, live}},
		"an array":       {[2]*Unit{dead, live}, [2]*Unit{nil, live}},
		"structs":        {[]Hit{{From: live}, {By: dead}}, []Hit{{From: live}, {}}},
		"a payload":      {map[string]any{"a": dead, "b": []any{nil, dead, live}}, map[string]any{"b": []any{nil, live}}},
		"a typed map":    {map[*Unit]int{dead: 1, live: 2}, map[*Unit]int{live: 2}},
		"a map of lists": {map[string][]*Unit{"a": {dead, live}}, map[string][]*Unit{"a": {live}}},
		"a field's map":  {&hosts, &map[*Unit]int{dead: 1}},
	} {
		before := fmt.Sprint(row[0])
		agent := g.spawn(nil, bt.WithValue("v", row[0]))
		g.Forget(dead)
		require.Equal(t, row[1], valueOf(agent, "v"), name)
		require.Equal(t, before, fmt.Sprint(row[0]), name)
	}
}

func TestForgettingAPlainNumberRemovesOnlyTheEntriesKeyedByIt(t *testing.T) {
	var log bytes.Buffer
	g := mode{T: t}.load(doing(`if not bb.lives then
			bb.lives, bb.list, bb.threat = 2, { 2, 7, 9 }, { 10, 20, [7] = 70, [8] = 80 }
		else
			say(bb.lives, table.concat(bb.list, " "), bb.threat[1], bb.threat[2], bb.threat[7], bb.threat[8])
		end`), luabridge.Logger(slog.New(slog.NewTextHandler(&log, nil))))
	g.spawn(nil)
	g.play(1)
	g.Forget([]uint32{7}, []byte{8})
	g.Forget(uint32(2))
	require.Equal(t, "2 2 7 9 10 <nil> <nil> 80", g.play(1))
	require.Equal(t, 1, strings.Count(log.String(), "plain number"))
	require.Contains(t, log.String(), "cannot forget a []uint8")
}

func TestForgetComplainsEvenWithoutALogger(t *testing.T) {
	var out bytes.Buffer
	defer stdlog.SetOutput(stdlog.Writer())
	stdlog.SetOutput(&out)
	rt, err := luabridge.Load(fstest.MapFS{"a.lua": {Data: []byte(`local bt = require "bt" bt.tree { name = "t", bt.idle }`)}})
	require.NoError(t, err)
	rt.Forget(7)
	require.Contains(t, out.String(), "luabridge.ID()")
}

func TestForgetKnowsIDsOfEverySize(t *testing.T) {
	type (
		tiny  uint8
		short int16
		wide  struct{ Zone, Index uint64 }
		gappy struct {
			Kind  uint8
			Index uint32
		}
	)
	eachCase(t, map[string][2]any{
		"1": {tiny(1), tiny(2)}, "2": {short(300), short(-300)}, "16": {wide{1, 1}, wide{1, 2}}, "padded": {gappy{1, 1}, gappy{1, 2}},
	}, func(m mode, pair [2]any) {
		g := m.load(doing(`bb.threat = bb.threat or { [bb.a] = 1, [bb.b] = 2 } say(select(2, next(bb.threat)), bb.a == nil)`),
			luabridge.Expose[tiny](nil, luabridge.ID()), luabridge.Expose[short](nil, luabridge.ID()))
		g.spawn(nil, bt.WithValue("a", pair[0]), bt.WithValue("b", pair[1]))
		require.Equal(m, "1 false", g.play(1))
		g.Forget(pair[0])
		require.Equal(m, "2 true", g.play(1))
	})
}

func TestForgetAndSaveKeepNoClosedAgentAlive(t *testing.T) {
	g := mode{T: t}.load(doing(`bt.squad.plan = {}`))
	agent := g.spawn(nil, bt.WithSquad("s"))
	g.play(1)
	squad := weak.Make(g.Crowd().Squads()[0])
	g.Forget(&Unit{})
	_, err := agent.Save()
	require.NoError(t, errors.Join(err, agent.Close()))
	g.play(1)
	runtime.GC()
	require.Nil(t, squad.Value())
	runtime.KeepAlive(g)
}

func TestForgetInATickActsAsItEnds(t *testing.T) {
	for _, workers := range []int{0, 4} {
		var g *game
		g = mode{T: t}.load(doing(`kill(bb.target) bb.still = bb.target ~= nil bt.squad.last = bb.target`),
			luabridge.Workers(workers), luabridge.Global("kill", func(u *Unit) { g.Forget(u) }))
		for range 300 {
			g.spawn(nil, bt.WithValue("target", &Unit{}), bt.WithSquad("s"))
		}
		g.play(1)
		for agent := range g.Agents() {
			require.Equal(t, []any{nil, true}, []any{valueOf(agent, "target"), valueOf(agent, "still")})
		}
		require.True(t, g.Crowd().Squad("s").Get("last").IsNil())
	}
}

// holds looks for a unit as a script would.
func holds(v bt.Value, unit *Unit, seen map[any]bool) bool {
	x := v.Object()
	if x == any(unit) || x == nil || seen[x] {
		return x == any(unit)
	}
	seen[x] = true
	if b, ok := x.(bt.Blackboard); ok {
		for _, value := range b.All() {
			if holds(value, unit, seen) {
				return true
			}
		}
	} else if table, ok := v.Table(); ok {
		for key, value := range table.All() {
			if holds(key, unit, seen) || holds(value, unit, seen) {
				return true
			}
		}
	}
	return false
}

func TestNobodyKeepsTheForgottenWhateverTheHostDoesBetweenCalls(t *testing.T) {
	scripts := oneFile("", `bt.action("a", {
		tick = function(actor, bb) bb.bag = bb.bag or {} bb.bag[actor], bb.heard = true, bt.events("e")
			local friend = anyone()
			if friend.bag then friend.bag.seen = { actor } end
			friend.visitor = actor
			return RUNNING
		end,
		exit = function(actor, bb)
			if bb.bag then table.insert(bb.bag, bb.target) end
			if bb.boss and bb.boss.bag then bb.boss.bag.by = actor end
			bt.squad.last, bb.bag, bb.boss = { actor }, nil, nil
		end })`)
	forAll(t, func(t *rapid.T) {
		dice, units := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0)), []*Unit{{}, {}, {}, {}, {}, {}}
		var g *game
		g, err := newGame(t, scripts, luabridge.Global("anyone", func() bt.Blackboard { return collect(g)[dice.IntN(len(units))].Blackboard() }))
		require.NoError(t, err)
		for _, unit := range units {
			g.spawn(unit, bt.WithSquad("s"))
		}
		for range 100 {
			agents, unit := collect(g), units[dice.IntN(len(units))]
			a, b := agents[dice.IntN(len(agents))], agents[dice.IntN(len(agents))]
			switch dice.IntN(14) {
			case 0:
				g.play(1)
			case 1:
				err = a.Blackboard().Set("target", unit)
			case 2:
				err = a.Blackboard().Set("bag", b.Blackboard().Get("bag"))
			case 3:
				err = a.Blackboard().Set("boss", b.Blackboard())
			case 4:
				err = a.Halt()
			case 5:
				err = a.Close()
				g.spawn(unit, bt.WithSquad("s"), bt.WithValue("target", b.Actor()))
			case 6:
				err = a.Emit("e", unit)
			case 7:
				err = g.Crowd().Squad("s").Set("k", unit)
			case 8, 9:
				_, err = a.Tick(time.Second)
			default:
				g.Forget(unit)
				look := func(at bt.Site, v bt.Value) bt.Value {
					require.False(t, holds(v, unit, map[any]bool{}), at)
					return v
				}
				for _, agent := range agents {
					agent.Visit(look)
				}
				g.Crowd().Squad("s").Visit(look)
			}
			require.NoError(t, err)
		}
	})
}

// BenchmarkForget has 10,000 agents that each keep a threat table of five, and pick their target from it in each tick.
// A hundred die in each frame. It reports the time of the deaths as a share of that of the tick.
func BenchmarkForget(b *testing.B) {
	for _, calls := range []int{1, 100} {
		b.Run(fmt.Sprint(calls, " calls"), func(b *testing.B) {
			g, err := newGame(b, doing(`local threat, most = bb.threat or {}, 0
				for _, foe in ipairs(actor.friends) do threat[foe] = (threat[foe] or 0) * 0.9 + 1 end
				for foe, amount in pairs(threat) do if amount > most then bb.target, most = foe, amount end end
				bb.threat = threat`), exposeUnits()...)
			require.NoError(b, err)
			dice, units := rand.New(rand.NewPCG(1, 2)), make([]any, 10_000)
			for i := range units {
				units[i] = &Unit{}
			}
			for _, unit := range units {
				for range 5 {
					unit.(*Unit).Friends = append(unit.(*Unit).Friends, units[dice.IntN(len(units))].(*Unit))
				}
				g.spawn(unit)
			}
			g.play(1)
			var ticking, forgetting time.Duration
			for b.Loop() {
				began := time.Now()
				g.play(1)
				ticked := time.Now()
				for dead := range slices.Chunk(units[dice.IntN(len(units)-100):][:100], 100/calls) {
					g.Forget(dead...)
				}
				ticking, forgetting = ticking+ticked.Sub(began), forgetting+time.Since(ticked)
			}
			b.ReportMetric(forgetting.Seconds()*1000/float64(b.N), "ms/deaths")
			b.ReportMetric(float64(forgetting)/float64(ticking), "deaths/tick")
		})
	}
}
