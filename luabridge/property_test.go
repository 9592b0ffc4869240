package luabridge_test

import (
	"flag"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge"
)

// restless has leaves that depend on all that an agent holds. Each run says when it starts and ends, with a number.
const restless = `local MOODS = { CALM = { pace = 1 }, WILD = { pace = 2 } }
local Memory = {} Memory.__index = Memory
function Memory:note(x) self[#self % 3 + 1] = x return self[1] end
local function enter(_, bb, _, run) bb.runs = bb.runs + 1 run.id = bb.runs say("start", run.id) end
local function exit(_, _, _, run) say("end", run.id, run.outcome) end
local function toss() return ({ SUCCESS, FAILURE, RUNNING, RUNNING })[math.random(4)] end
local function action(name) return bt.action(name, { enter = enter, exit = exit, tick = function(_, bb, p, run)
	bb.memory = bb.memory or setmetatable({}, Memory)
	say(name, p.n, run.elapsed, bb.memory:note(run.id), bb.mood == MOODS.CALM, #bt.events("e"), bb.item)
	bb.mood = math.random(2) == 1 and MOODS.CALM or MOODS.WILD
	if bb.mood.pace == 2 then bt.emit("e", bb.mood) end
	return toss() end }) end
return { a = action "a", b = action "b", CALM = MOODS.CALM, score = function() return math.random() end,
	c = bt.condition("c", function() return math.random(3) > 1 end),
	task = bt.task("task", { enter = enter, exit = exit, tick = function(_, bb, _, run)
		for name, mood in pairs(MOODS) do say(name, mood == MOODS[name]) run:sleep(math.random()) end
		return run:await("e") == bb.mood end }) }`

// shape is a node as source, with a %s for each child.
type shape struct {
	format   string
	children []*shape
}

func (s *shape) String() string {
	var children []any
	for _, child := range s.children {
		children = append(children, child)
	}
	return fmt.Sprintf(s.format, children...)
}

func (s *shape) all() []*shape {
	all := []*shape{s}
	for _, child := range s.children {
		all = append(all, child.all()...)
	}
	return all
}

var (
	leafShapes = []string{
		"L.a", "L.b", "L.a { n = 1 }", "L.b { timeout = 0.5 }", "L.c", "bt.wait { seconds = 0.5, jitter = 0.5 }", "bt.await { event = 'e' }",
		"bt.is { key = 'mood', value = L.CALM }", "L.task",
	}
	parentShapes = []string{
		"bt.sequence { %s, %s }", "bt.sequence { memory = true, %s, %s, %s }", "bt.selector { %s, %s }", "bt.selector { memory = true, %s, %s }",
		"bt.random_sequence { %s, %s, %s }", "bt.parallel { %s, %s }", "bt.race { %s, %s }", "bt.inverter { %s }", "bt.guard { L.c, %s }",
		"bt.cooldown { seconds = 1, %s }", "bt.limiter { times = 3, %s }", "bt.timeout { seconds = 1, %s }", "bt.retry { times = 2, %s }",
		"bt.for_each { list = 'list', item = 'item', %s }", "bt.service { every = 1, L.c, %s }",
		"bt.utility { bt.option { score = L.score, %s }, bt.option { score = L.score, %s } }",
	}
)

// forAll checks a property with a fixed seed, unless -rapid.seed gives another.
func forAll(t *testing.T, property func(*rapid.T)) {
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		require.NoError(t, seed.Set("1"))
	}
	rapid.Check(t, property)
}

func drawShape(t *rapid.T, leaves []string, depth int) *shape {
	if depth == 0 || rapid.IntRange(0, 4).Draw(t, "leaf") == 4 {
		return &shape{format: rapid.SampledFrom(leaves).Draw(t, "leaf")}
	}
	s := &shape{format: rapid.SampledFrom(parentShapes).Draw(t, "parent")}
	for range strings.Count(s.format, "%s") {
		s.children = append(s.children, drawShape(t, leaves, depth-1))
	}
	return s
}

func scriptsOf(s *shape) folder {
	return oneFile(`local L = require "leaves"`, "blackboard = { runs = 0, list = { 1, 2 } }, "+s.String()).and("leaves.lua", restless)
}

func drawGame(t *rapid.T, scripts folder) *game {
	var options []luabridge.Option
	if rapid.Bool().Draw(t, "interpreted") {
		options = append(options, luabridge.Interpreted())
	}
	g, err := newGame(t, scripts, options...)
	require.NoError(t, err)
	return g
}

// changesNothing plays a random tree twice, once with a disturbance before some ticks.
func changesNothing(t *testing.T, leaves []string, disturb func(*rapid.T, *game, folder) *game) {
	forAll(t, func(t *rapid.T) {
		scripts, seed := scriptsOf(drawShape(t, leaves, 3)), bt.WithSeed(rapid.Uint64().Draw(t, "seed"))
		calm, disturbed := drawGame(t, scripts), drawGame(t, scripts)
		calm.spawn(nil, seed)
		disturbed.spawn(nil, seed)
		for range 12 {
			if rapid.IntRange(0, 3).Draw(t, "disturb") == 0 {
				disturbed = disturb(t, disturbed, scripts)
			}
			require.Equal(t, calm.play(1), disturbed.play(1))
		}
	})
}

func TestReloadingUnchangedScriptsChangesNothing(t *testing.T) {
	changesNothing(t, leafShapes, func(t *rapid.T, g *game, scripts folder) *game {
		require.Zero(t, g.edit(scripts).Halted)
		return g
	})
}

func TestAFailedReloadChangesNothing(t *testing.T) {
	changesNothing(t, leafShapes, func(t *rapid.T, g *game, scripts folder) *game {
		name := rapid.SampledFrom([]string{"t.lua", "leaves.lua"}).Draw(t, "file")
		scripts.into(g.fsys)
		g.fsys[name].Data = g.fsys[name].Data[:rapid.IntRange(0, len(g.fsys[name].Data)-1).Draw(t, "cut")]
		require.Error(t, g.Reload())
		return g
	})
}

func TestSavingAndRestoringChangesNothing(t *testing.T) {
	changesNothing(t, leafShapes[:len(leafShapes)-1], func(t *rapid.T, g *game, scripts folder) *game {
		next := drawGame(t, scripts)
		handOver(collect(g)[0], next)
		return next
	})
}

func TestEveryStartGetsOneExitUnderEdits(t *testing.T) {
	forAll(t, func(t *rapid.T) {
		root := drawShape(t, leafShapes, 3)
		g := drawGame(t, scriptsOf(root))
		agent := g.spawn(nil, bt.WithSeed(rapid.Uint64().Draw(t, "seed")))
		log := ""
		for version := range 5 {
			log += g.play(rapid.IntRange(0, 3).Draw(t, "ticks")) + ", "
			comment := ""
			switch s := rapid.SampledFrom(root.all()).Draw(t, "node"); rapid.IntRange(0, 3).Draw(t, "edit") {
			case 0:
				*s = *drawShape(t, leafShapes, 1)
			case 1:
				slices.Reverse(s.children)
			case 2:
				s.format = strings.Replace(s.format, "sequence { ", "sequence { L.a, ", 1)
			default:
				comment = fmt.Sprint("\n-- ", version)
			}
			g.edit(scriptsOf(root).and("leaves.lua", restless+comment))
		}
		log += g.play(2) + ", "
		require.NoError(t, agent.Close())
		var started, ended []string
		for line := range strings.SplitSeq(log+g.play(0), ", ") {
			if words := strings.Fields(line); len(words) > 1 && words[0] == "start" {
				started = append(started, words[1])
			} else if len(words) > 1 && words[0] == "end" {
				ended = append(ended, words[1])
			}
		}
		require.ElementsMatch(t, started, ended)
	})
}

// changing is a file system that another goroutine may replace.
type changing struct{ atomic.Pointer[fstest.MapFS] }

func (c *changing) Open(name string) (fs.File, error) { return c.Load().Open(name) }

func (c *changing) set(scripts folder) *changing {
	c.Store(new(scripts.into(fstest.MapFS{})))
	return c
}

// With BTLUA_SOAK set, this takes 10,000 agents through 1,000 reloads.
func TestManyReloadsLeaveTheHeapFlat(t *testing.T) {
	agents, reloads := 200, 150
	if os.Getenv("BTLUA_SOAK") != "" {
		agents, reloads = 10_000, 1000
	}
	version := func(n int) folder {
		return oneFile(fmt.Sprintf(`local C = {} C.__index = C function C:version() return %d end local BALLAST = ("x"):rep(50000)`, n),
			`bt.parallel { require "task",
			bt.action("a", function(_, bb, _, run) bb.o = bb.o or setmetatable({}, C) bb.version, run.n = bb.o:version(), #BALLAST return RUNNING end),`+
				[]string{"bt.idle }", "}", "((("}[n%3]).
			and("task.lua", fmt.Sprintf(`return bt.task("task", function(_, _, _, run) run:sleep(1e6 + %d) end)`, n/30))
	}
	scripts, applied := new(changing).set(version(0)), make(chan luabridge.Report, 1)
	rt, err := luabridge.Load(scripts, luabridge.OnReload(func(r luabridge.Report) { applied <- r }))
	require.NoError(t, err)
	var last *bt.Agent
	for range agents {
		last, err = rt.Spawn("t", nil)
		require.NoError(t, err)
	}
	var early int64
	for n := 1; n <= reloads; n++ {
		go func() {
			scripts.set(version(n))
			_ = rt.Stage() // the report has the error
		}()
		for len(applied) == 0 {
			require.NoError(t, rt.Tick(frame))
		}
		require.Equal(t, n%3 == 2, (<-applied).Err != nil)
		require.EqualValues(t, n-n%3/2, valueOf(last, "version"))
		if n == 40 {
			early = heapInUse()
		}
	}
	late := heapInUse()
	t.Logf("the heap went from %d to %d bytes", early, late)
	require.Less(t, late, early+early/50+500_000)
	require.Len(t, slices.Collect(rt.Agents()), agents)
}
