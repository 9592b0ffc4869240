package scenario_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge"
	"github.com/btlua/btlua/luabridge/scenario"
)

func bothWays(t *testing.T, scripts fs.FS) {
	t.Run("compiled", func(t *testing.T) { scenario.Test(t, scripts, scenario.Config{}) })
	t.Run("interpreted", func(t *testing.T) {
		scenario.Test(t, scripts, scenario.Config{Options: []luabridge.Option{luabridge.Interpreted()}})
	})
}

func TestConformance(t *testing.T) { bothWays(t, os.DirFS("testdata/conformance")) }

func TestOrdinaryLua(t *testing.T) { bothWays(t, os.DirFS("testdata/lua")) }

func TestContinuity(t *testing.T) { bothWays(t, os.DirFS("testdata/continuity")) }

func TestTheLuaAPI(t *testing.T) { bothWays(t, os.DirFS("testdata/village")) }

func TestAHostWithWorkers(t *testing.T) {
	options := append(gameOptions(), luabridge.Workers(4))
	scenario.Test(t, os.DirFS("testdata/zoo"), scenario.Config{Options: options, Actor: scenario.ActorsOf[Cat]})
}

// prelude shares the first line of a scenario file.
const prelude = `local bt, scenario = require "bt", require "scenario"; `

// folder holds a scenario file, and then other files as names and sources.
func folder(scenarios string, others ...string) fstest.MapFS {
	files := fstest.MapFS{"a_scenario.lua": {Data: []byte(prelude + scenarios)}}
	for i := 0; i < len(others); i += 2 {
		files[others[i]] = &fstest.MapFile{Data: []byte(others[i+1])}
	}
	return files
}

func runAll(t testing.TB, scripts fs.FS, config scenario.Config) (results []scenario.Result) {
	t.Helper()
	suite, err := scenario.Load(scripts, nil, config)
	require.NoError(t, err)
	for _, s := range suite.Scenarios() {
		results = append(results, suite.Run(t.Context(), s))
	}
	return results
}

func requirePassed(t testing.TB, results []scenario.Result) {
	t.Helper()
	require.NotEmpty(t, results)
	for _, result := range results {
		require.NoError(t, result.Err())
	}
}

func TestWhatAFailureSays(t *testing.T) {
	const boom = `bt.action("boom", function() error("bang") end)`
	for _, c := range []struct{ options, body, want string }{
		{body: `assert.equal(1, "1")`, want: "a_scenario.lua:2: assert.equal failed\n  wanted: 1\n  got:    \"1\""},
		{body: `assert.equal(1, 2, "the count")`, want: "assert.equal failed: the count"},
		{body: `assert.equal(0.3, 0.1 + 0.2)`, want: "got:    0.30000000000000004 (assert.near"},
		{body: `assert.equal({}, {})`, want: "assert.same compares contents"},
		{body: `assert.equal(("x"):rep(500) .. "a", ("x"):rep(500) .. "b")`, want: `at:     byte 501`},
		{body: `assert.same({ path = { 1, { x = 2 } } }, { path = { 1, { x = 3 } } })`, want: "at:     path[2].x\n  wanted: 2\n  got:    3"},
		{body: `assert.same({}, { ["a b"] = false })`, want: "at:     [\"a b\"]\n  wanted: nil\n  got:    false"},
		{body: `assert.same(0/0, 0/0)`, want: "assert.same failed"},
		{body: `assert.near(1, 1.5, 0.1)`, want: "wanted: 1, to within 0.1\n  got:    1.5"},
		{body: `assert.near(1, 0/0, 0.1)`, want: "assert.near failed"},
		{body: `assert.near(1, nil, 0.1)`, want: "got:    nil"},
		{body: `assert.is_true(1)`, want: "wanted: true\n  got:    1"},
		{body: `assert.are_not.equal(1, 1)`, want: "wanted: anything but 1"},
		{body: `assert.has_error(function() end)`, want: "got:    no error"},
		{body: `assert.has_error(function() error("a") end, "zz")`, want: `an error that contains "zz"`},
		{body: `assert.is_not(true)`, want: "assert.is_not is not an assertion"},
		{body: `assert.eqaul(1, 1)`, want: `did you mean "equal"?`},
		{body: `assert(false, "mine")`, want: "a_scenario.lua:2: mine"},
		{body: `error({})`, want: "error called with a table"},
		{body: `sim:run_until(function() end, 0.5)`, want: "after 0.5 simulated seconds (30 ticks)"},
		{body: `sim:tik()`, want: `did you mean "tick"?`},
		{body: `sim.tick(2)`, want: "with a colon"},
		{body: `sim.time = 2`, want: "sim.time cannot be assigned"},
		{body: `sim:tick(-1)`, want: "sim:tick needs a whole number of ticks, 0 or more, not -1"},
		{body: `sim:tick(0/0)`, want: "sim:tick needs a whole number"},
		{body: `sim:tick(1.5)`, want: "not 1.5"},
		{body: `sim:each_tick(function() sim:tick() end) sim:tick()`, want: "from inside a tick"},
		{body: `sim:spawn(bt.action("a", function() sim:tick() end)) sim:tick()`, want: "from inside a tick"},
		{body: `bt.tree { name = "guard", bt.idle } sim:spawn("guad")`, want: "a_scenario.lua:2: there is no tree named \"guad\"\n  hint: did you mean \"guard\"?"},
		{body: `sim:spawn(nil)`, want: "sim:spawn needs a tree, its name or a node, not nil"},
		{body: `sim:spawn(bt.sequence)`, want: "a_scenario.lua:2: sequence takes at least 1 child"},
		{body: `sim:spawn(bt.idle, {}, { 1 })`, want: "key must be a string"},
		{body: `local _ = bt.wait { second = 1 }`, want: `did you mean "seconds"?`},
		{body: `return sim:spawn(bt.idle).stauts`, want: `did you mean "status"?`},
		{body: `sim:stub("a", "succes!")`, want: "sim:stub needs SUCCESS"},
		{body: `sim:stub("bom", SUCCESS) sim:spawn(` + boom + `)`, want: "no leaf named \"bom\" to stub\n  hint: did you mean \"boom\"?"},
		{body: `sim:reload { ["../x.lua"] = "" }`, want: "under the scripts' root"},
		{body: `sim:reload { ["x.lua"] = true }`, want: "must be a string, or false"},
		{body: `scenario("inner", print)`, want: "inside another"},
		{body: `sim:spawn(` + boom + `) pcall(sim.tick, sim)`, want: "a_scenario.lua:2: bang"},
		{
			body: `local npc = sim:spawn(bt.action("a", { tick = function() return RUNNING end, exit = function() error("late") end }))
				sim:tick() npc:halt()`, want: "late",
		},
		{body: `sim:tick(1e18)`, want: "more than 2000000 ticks"},
		{options: "max_ticks = 99", body: `while true do pcall(sim.tick, sim) end`, want: "more than 99 ticks"},
		{options: "max_ticks = 99, dt = 0", body: `sim:run_until(function() end, 1)`, want: "more than 99 ticks"},
		{options: "timeout = 0.01, max_ticks = 1e15", body: `sim:tick(1e15)`, want: "more than 0.01 real seconds"},
		{body: `while true do pcall(string.rep, "x", 1e6) end`, want: "ran too long without a tick"},
		{options: `golden = "g.jsonl"`, want: "a_scenario.lua:1: there is no golden trace g.jsonl"},
	} {
		t.Run(c.options+c.body, func(t *testing.T) {
			results := runAll(t, folder(fmt.Sprintf(`scenario("s", {%s}, function(sim)
				%s
			end)
			scenario("the next is unharmed", function(sim) sim:spawn(bt.succeed) sim:tick() end)`, c.options, c.body)), scenario.Config{})
			require.ErrorContains(t, results[0].Err(), c.want)
			assert.NoError(t, results[1].Err())
		})
	}
}

func TestAFailureShowsTheAgentThatWasLastLookedAt(t *testing.T) {
	result := runAll(t, folder(`scenario("s", { dt = 0.5, seed = 7 }, function(sim)
		for _ = 1, 5 do sim:spawn(bt.idle) end
		local npc = sim:spawn(bt.selector { bt.fail, bt.wait { seconds = 9 } })
		sim:tick(3)
		assert.equal(SUCCESS, npc.status)
	end)`), scenario.Config{})[0]
	require.Len(t, result.Agents, 3)
	assert.Contains(t, result.State(), "at tick 3 (1.5 s), with seed 7\nagent selector 1:\n")
	var statuses []string
	for _, node := range result.Agents[0].Tree.Nodes {
		statuses = append(statuses, string(node.Status))
	}
	assert.Equal(t, []string{"running", "failure", "running"}, statuses)
}

func TestFilesThatDoNotLoad(t *testing.T) {
	for source, want := range map[string]string{
		`scenario(function() end)`:                               "needs a name first",
		`scenario("s")`:                                          "needs a function",
		`scenario("s", print, {})`:                               "needs a function",
		`scenario("s", { dt = -1 }, print)`:                      "the option dt",
		`scenario("s", { dt = 0/0 }, print)`:                     "the option dt",
		`scenario("s", { seed = 1.5 }, print)`:                   "a whole number",
		`scenario("s", { allow_error = true }, print)`:           `did you mean "allow_errors"?`,
		`scenario("s", { golden = "../g.jsonl" }, print)`:        "in the scripts' folder",
		`scenario("s", { golden = "a_scenario.lua" }, print)`:    "a .jsonl file",
		`local _ = bt.sequence { nil }`:                          "child 1 of sequence is nil",
		`bt.tree { name = "t", bt.subtree { tree = "t" } }`:      "cycle",
		`while true do local _ = string.rep("x", 1e6) end`:       "ran too long",
		`bt.action("walk", print) local _ = bt.leaf "wlak" {  }`: `did you mean "walk"?`,
	} {
		_, err := scenario.Load(folder(source), nil, scenario.Config{})
		require.ErrorContains(t, err, want, source)
		assert.Equal(t, bt.Pos{File: "a_scenario.lua", Line: 1}, bt.DiagnosticsOf(err)[0].Pos, source)
	}
}

func TestWhichUnknownLeavesLoad(t *testing.T) {
	const tree = `local bt = require "bt"; bt.action("go_home", print); bt.tree { name = "t", bt.leaf "%s" }`
	for _, c := range []struct {
		name, leaf, scenarios, other string
		loads                        bool
	}{
		{"stubbed", "find_path", `function _(sim) sim:stub("find_path", true) end`, "", true},
		{"stubbed, though near another", "go_home2", `function _(sim) sim:stub("go_home2", true) end`, "", true},
		{"defined by a scenario file", "find_path", `bt.action("find_path", print)`, "", true},
		{"stubbed by a helper", "find_path", "", `return function(sim) sim:stub("find_path", true) end`, true},
		{"declared by the host", "find_path", "", "---@meta\n---@overload fun(name: \"find_path\")", true},
		{"stubbed by a computed name", "find_path", `function _(sim, n) sim:stub(n, true) end`, "", true},
		{"misspelt", "go_hoem", `function _(sim, n) sim:stub(n, true) end`, "", false},
		{"mentioned nowhere", "find_path", "", "", false},
		{"only used", "find_path", `function _() return bt.leaf "find_path" end`, "", false},
	} {
		_, err := scenario.Load(folder(c.scenarios, "t.lua", fmt.Sprintf(tree, c.leaf), "other.lua", c.other), nil, scenario.Config{})
		if c.loads {
			require.NoError(t, err, c.name)
		} else {
			require.ErrorContains(t, err, "t.lua:1: there is no leaf named", c.name)
		}
	}

	results := runAll(t, folder(`
		scenario("stubs", function(sim) sim:stub("find_path", true) sim:spawn("t") sim:tick() end)
		scenario("does not", { allow_errors = true }, function(sim) sim:spawn("t") sim:tick() end)`,
		"t.lua", fmt.Sprintf(tree, "find_path")), scenario.Config{})
	require.NoError(t, results[0].Err())
	require.ErrorContains(t, results[1].Err(), "t.lua:1: nothing supplies the leaf")
	assert.ErrorContains(t, results[1].Err(), `sim:stub("find_path", SUCCESS)`)
}

func TestSeeds(t *testing.T) {
	scripts := folder(`
		local roll = bt.action("roll", function() print(math.random(1e9)) return SUCCESS end)
		local function story(sim) print(math.random(1e9)) sim:spawn(roll) sim:spawn(roll) sim:tick() end
		scenario("first", story) scenario("second", story) scenario("pinned", { seed = 5 }, story)`)
	usual := runAll(t, scripts, scenario.Config{})
	five := runAll(t, scripts, scenario.Config{Options: []luabridge.Option{luabridge.Seed(5)}})
	assert.Equal(t, usual[0].Output, usual[1].Output)
	assert.Equal(t, usual[2].Output, five[0].Output)
	assert.Equal(t, usual[2].Output, five[2].Output)
	rolls := map[string]bool{}
	for roll := range strings.FieldsSeq(usual[0].Output + five[0].Output) {
		rolls[roll] = true
	}
	assert.Len(t, rolls, 6)
}

func TestFilesKeepToThemselvesAndPrintOnce(t *testing.T) {
	const source = `print("file"); bt.tree { name = "own", bt.idle }
		for i = 1, 2 do scenario("s", function(sim) sim:spawn("own") assert(sim:reload { ["m.lua"] = "" }) print(i) end) end`
	var output strings.Builder
	requirePassed(t, runAll(t, folder(source, "b_scenario.lua", prelude+source, "m.lua", `print("module")`), scenario.Config{Output: &output}))
	assert.Equal(t, "module file file 1 2 1 2", strings.Join(strings.Fields(output.String()), " "))
}

func TestGoldenTraces(t *testing.T) {
	const source = `scenario("s", { dt = 1, golden = "g.jsonl" }, function(sim) sim:spawn(bt.wait { seconds = %d }) sim:tick(5) end)`
	var golden string
	requirePassed(t, runAll(t, folder(fmt.Sprintf(source, 2)), scenario.Config{Update: func(file string, trace []byte) error {
		assert.Equal(t, "g.jsonl", file)
		golden = string(trace)
		return nil
	}}))
	requirePassed(t, runAll(t, folder("\n\n"+fmt.Sprintf(source, 2), "g.jsonl", golden), scenario.Config{}))
	changed := runAll(t, folder(fmt.Sprintf(source, 3), "g.jsonl", golden), scenario.Config{})
	assert.ErrorContains(t, changed[0].Err(), "first at tick 3")
}

func TestTheHostsHooks(t *testing.T) {
	var log []string
	stop := errors.New("the world has ended")
	results := runAll(t, folder(`scenario("s", { dt = 2 }, function(sim) sim:spawn(bt.idle) sim:tick(9) end)`), scenario.Config{
		Before: func(s *scenario.Scenario) { log = append(log, "before "+s.Name) },
		Observe: func(_ *scenario.Scenario, agent *bt.Agent) func() {
			log = append(log, agent.Label())
			return func() { log = append(log, "stop") }
		},
		BeforeTick: func(_ *bt.Crowd, dt time.Duration) error {
			if log = append(log, dt.String()); len(log) > 3 {
				return stop
			}
			return nil
		},
	})
	require.ErrorIs(t, results[0].Err(), stop)
	assert.Equal(t, []string{"before s", "idle 1", "2s", "2s", "stop"}, log)
}

func TestGoActors(t *testing.T) {
	results := runAll(t, folder(`
		scenario("are handles", function(sim)
			local a, b = sim:spawn(bt.idle, { energy = 3 }), sim:spawn(bt.idle)
			b.bb.friend = a.actor
			b:restore(b:save())
			b.bb.friend:spend(1)
			assert.equal(2, a.actor.energy)
			assert.same({ bedtime = 30 }, zoo)
			sim:global("zoo", {})
		end)
		scenario("have their globals back", function() assert.equal(30, zoo.bedtime) end)
		scenario("must fit", function(sim) sim:spawn(bt.idle, { energy = 1.5 }) end)`),
		scenario.Config{Options: gameOptions(), Actor: scenario.ActorsOf[Cat]})
	requirePassed(t, results[:2])
	assert.ErrorContains(t, results[2].Err(), "cannot make a Go actor")
}

func TestAStandInBecomesAGoActor(t *testing.T) {
	results := runAll(t, folder(`
		scenario("object", function(sim)
			assert.equal(3, sim:spawn(bt.idle, setmetatable({ energy = 3, log = {} }, {})).actor.energy)
		end)
		scenario("plain table", function(sim) sim:spawn(bt.idle, { enrgy = 3 }) end)`),
		scenario.Config{Options: gameOptions(), Actor: scenario.ActorsOf[Cat]})
	requirePassed(t, results[:1])
	assert.ErrorContains(t, results[1].Err(), "enrgy")
}

func TestALeafCannotMakeNodesAsInTheGame(t *testing.T) {
	results := runAll(t, folder(`scenario("s", function(sim)
		sim:spawn(bt.task("nap", function() bt.wait { seconds = 1 } end))
		sim:tick()
	end)`), scenario.Config{})
	assert.ErrorContains(t, results[0].Err(), "a leaf cannot run a node")
}

func TestCancelling(t *testing.T) {
	suite, err := scenario.Load(folder(`scenario("s", function(sim) sim:tick() end)`), nil, scenario.Config{})
	require.NoError(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	assert.ErrorIs(t, suite.Run(ctx, suite.Scenarios()[0]).Err(), context.Canceled)
}

func TestLongScenariosPass(t *testing.T) {
	requirePassed(t, runAll(t, folder(`
		scenario("many ticks", function(sim)
			local npc, steps = sim:spawn(bt.wait { seconds = 1700 }), 0
			sim:each_tick(function() steps = steps + #string.rep("x", 5000) / 5000 end)
			sim:run_until(function() return npc.status == SUCCESS end, 1800)
			assert.equal(102001, steps)
		end)
		scenario("many agents", function(sim)
			for _ = 1, 10000 do sim:spawn(bt.succeed) end
			sim:tick(3)
		end)`), scenario.Config{}))
}

func BenchmarkScenariosInAFile(b *testing.B) {
	for _, n := range []int{1000, 10_000} {
		scripts := folder(fmt.Sprintf(`for i = 1, %d do
			local tree = bt.tree { name = "t" .. i, bt.action("a" .. i, function() return FAILURE end) }
			scenario("s" .. i, function(sim) sim:stub("a" .. i, SUCCESS) sim:spawn(tree) sim:tick() end)
		end`, n))
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				requirePassed(b, runAll(b, scripts, scenario.Config{}))
			}
		})
	}
}

func BenchmarkScenariosThatReload(b *testing.B) {
	scripts := folder(`for i = 1, 1000 do
		local node = bt.wait { seconds = i }
		scenario("s" .. i, function(sim) sim:spawn(node) sim:tick() assert(sim:reload { ["m.lua"] = "return 1" }) end)
	end`)
	for b.Loop() {
		requirePassed(b, runAll(b, scripts, scenario.Config{}))
	}
}

func BenchmarkScenarioFiles(b *testing.B) {
	for _, n := range []int{100, 1000} {
		dir := b.TempDir()
		var files []string
		for i := range n {
			files = append(files,
				fmt.Sprintf("m%d.lua", i), fmt.Sprintf(`local bt = require "bt"; bt.tree { name = "t%d", bt.action("a", function() return true end) }`, i),
				fmt.Sprintf("m%d_scenario.lua", i), prelude+fmt.Sprintf(`scenario("s", function(sim) sim:spawn("t%d") sim:tick() end)`, i))
		}
		require.NoError(b, os.CopyFS(dir, folder("", files...)))
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				requirePassed(b, runAll(b, os.DirFS(dir), scenario.Config{}))
			}
		})
	}
}
