package luabridge_test

import (
	"fmt"
	"log/slog"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge"
)

const kb, mb = 1 << 10, 1 << 20

// withHoarders loads a tree "t" of that node, and "modest", which keeps little but makes much garbage.
func withHoarders(m mode, node string, options ...luabridge.Option) (g *game, modest *bt.Agent) {
	g = m.load(folder{"t.lua": `local function leaf(f) return bt.action("hoard", function(...) f(...) return RUNNING end) end
		bt.tree { name = "t", ` + node + ` }
		bt.tree { name = "modest", bt.action("count", function(_, bb)
			local garbage = ("x"):rep(100000)
			bb.last = { n = (bb.last and bb.last.n or 0) + 1 }
			bb.n = bb.last.n
			return RUNNING
		end) }`}, append(options, exposeShelves(), luabridge.Logger(slog.New(slog.DiscardHandler)),
		luabridge.Global("fetch", func() []int64 { return make([]int64, 1000) }))...)
	modest, err := g.Spawn("modest", nil)
	require.NoError(m, err)
	return g, modest
}

func each(body string) string { return "leaf(function(actor, bb, p, run) " + body + " end)" }

// refusals ticks the crowd, and returns the messages of its errors, which must all be about memory.
func (g *game) refusals(ticks int, before func()) string {
	var messages []string
	for range ticks {
		if before != nil {
			before()
		}
		for _, d := range bt.DiagnosticsOf(g.Tick(frame)) {
			if d.Code != "memory" {
				require.NoError(g.t, d)
			} else if len(messages) < 100 {
				messages = append(messages, d.Message)
			}
		}
	}
	return strings.Join(messages, "\n")
}

func TestEveryWayToHoardIsStopped(t *testing.T) {
	const (
		count = `bb.n = (bb.n or 0) + 1 `
		log   = count + `bb.log = bb.log or {} `
		text  = `("x"):rep(20000) .. bb.n`
	)
	eachCase(t, map[string]struct{ node, place string }{
		"copies":       {each(log + `table.insert(bb.log, bt.copy(bb.log))`), `the key "log"`},
		"records":      {each(log + `for i = 1, 200 do bb.log[#bb.log + 1] = { t = i, x = i } end`), `the key "log"`},
		"strings":      {each(log + `bb.log[bb.n] = ` + text), `the key "log"`},
		"string keys":  {each(log + `bb.log[` + text + `] = true`), `the key "log"`},
		"table keys":   {each(log + `bb.log[{ ` + text + ` }] = true`), `the key "log"`},
		"metatables":   {each(log + `bb.log = setmetatable({ ` + text + ` }, bb.log)`), `the key "log"`},
		"closures":     {each(log + `local last, s = bb.log, ` + text + ` bb.log = function() return last, s end`), `the key "log"`},
		"variables":    {each(log + `local last, s bb.log, last, s = function() return last, s end, bb.log, ` + text), `the key "log"`},
		"iterators":    {each(log + `bb.log[bb.n] = (` + text + `):gmatch(".")`), `the key "log"`},
		"keys":         {each(count + `bb["k" .. bb.n] = ` + text), `the key "k`},
		"names":        {each(count + `for i = 1, 20 do bb[("k"):rep(1000) .. bb.n .. "." .. i] = true end`), `the key "k`},
		"run":          {each(count + `run[bb.n] = ` + text), `the run of "hoard"`},
		"task":         {`bt.task("hoard", function(_, bb, _, run) local t = {} while true do ` + count + `t[#t + 1] = ` + text + ` run:yield() end end)`, `the run of "hoard"`},
		"events":       {each(count + `bt.emit("e", { bt.events("e")[1], ` + text + ` })`), `the event "e"`},
		"sent events":  {each(count + `bt.send(actor, "e", { bt.events("e")[1] or 1, ` + text + ` })`), `the event "e"`},
		"host's event": {each(log + `bb.log[bb.n] = bt.events("news")[1]`), `the key "log"`},
		"host's field": {each(log + `bb.log[bb.n] = actor.label.text`), `the key "log"`},
		"host's lists": {each(log + `bb.log[bb.n] = actor.tags`), `the key "log"`},
		"results":      {each(log + `bb.log[bb.n] = fetch() bb.log[-bb.n] = fetch()`), `the key "log"`},
		"result keys":  {each(count + `bb["k" .. bb.n], bb["l" .. bb.n] = fetch(), fetch()`), `the key "`},
		"squad":        {each(count + `bt.squad["k" .. bb.n] = { ` + text + ` }`), `the squad "s"`},
		"squad chain":  {each(count + `bt.squad.log = { bt.squad.log, ` + text + ` }`), `the key "log"`},
		"Go map":       {each(count + `for i = 1, 200 do actor.map[bb.n .. "." .. i] = i end`), `field "map"`},
		"Go map texts": {each(count + `actor.map["k" .. bb.n] = ` + text), `field "map"`},
		"Go map table": {each(count + `actor.map.log = actor.map.log or {} actor.map.log[bb.n] = ` + text), `field "map"`},
		"value field":  {each(count + `actor.value = { actor.value, ` + text + ` }`), `field "value"`},
		"any field":    {each(count + `actor.any = actor.any or {} actor.any[bb.n] = ` + text), `field "any"`},
		"built-in node": {`blackboard = { state = { log = {} } }, bt.sequence { bt.set { key = "last", value = bt.from "state" },
			bt.action("hoard", function(_, bb) table.insert(bb.state.log, bb.last) return true end) }`, `the key "`},
	}, func(m mode, row struct{ node, place string }) {
		g, modest := withHoarders(m, row.node, luabridge.MemoryLimit(256*kb, 0))
		shelf := &Shelf{}
		agent := g.spawn(shelf, bt.WithSquad("s"))
		require.Contains(m, g.refusals(60, func() {
			shelf.Label.Text, shelf.Tags = strings.Repeat("x", 20*kb), make([]string, 2*kb)
			if strings.Contains(row.node, "news") {
				require.NoError(m, agent.Emit("news", strings.Repeat("x", 20*kb)))
			}
		}), row.place)
		require.EqualValues(m, 60, valueOf(modest, "n"))
		require.Less(m, g.Stats().MemoryKept, int64(mb))
	})
}

func TestAHoardInTheHostsOwnMemoryIsStoppedUntilItIsCleared(t *testing.T) {
	const text = `("x"):rep(20000) .. bb.now`
	eachCase(t, map[string]string{
		"small entries":  `for i = 1, 200 do world.map[bb.now .. "." .. i] = i end`,
		"large entries":  `world.map["k" .. bb.now] = ` + text,
		"table in a map": `world.map.log = world.map.log or {} table.insert(world.map.log, ` + text + `)`,
		"any field":      `world.any = world.any or {} table.insert(world.any, ` + text + `)`,
		"value field":    `world.value = { world.value, ` + text + ` }`,
		"closure":        `if not world.any then local log = {} world.any = function(s) log[#log + 1] = s end end world.any(` + text + `)`,
		"list item":      `world.list[1] = world.list[1] or {} table.insert(world.list[1], ` + text + `)`,
		"struct's field": `world.label.extra = world.label.extra or {} table.insert(world.label.extra, ` + text + `)`,
	}, func(m mode, body string) {
		world := &Shelf{Map: map[string]any{}, List: make([]bt.Value, 1)}
		g, modest := withHoarders(m, each(body), luabridge.MemoryLimit(256*kb, 0), luabridge.Global("world", world))
		g.spawn(nil)
		require.Contains(m, g.refusals(60, nil), "in this map or field of the host's")
		require.EqualValues(m, 60, valueOf(modest, "n"))

		clear(world.Map)
		world.Any, world.Value, world.List[0], world.Label.Extra = nil, bt.Value{}, bt.Value{}, nil
		g.refusals(2, nil)
		require.Empty(m, g.refusals(3, nil))
	})
}

func TestAMapThatTheHostFillsOrDrainsIsNoHoard(t *testing.T) {
	large, drained := map[string]any{}, map[string]any{}
	for i := range 20_000 {
		large[fmt.Sprint(i)] = i
	}
	g, _ := withHoarders(mode{T: t}, each(`
		large.map["k" .. bb.now], large.map["k" .. bb.now - 1] = 1, nil
		for i = 1, 100 do drained.map[bb.now .. "." .. i] = { i } end`),
		luabridge.MemoryLimit(256*kb, 2*mb), luabridge.Global("large", &Shelf{Map: large}), luabridge.Global("drained", &Shelf{Map: drained}))
	for range 5 {
		g.spawn(nil)
	}
	require.Empty(t, g.refusals(200, func() { clear(drained) }))
}

func TestACrowdOfHoardersStaysNearTheLimit(t *testing.T) {
	const limit = 4 * mb
	for name, body := range map[string]string{
		"doubling":    `table.insert(bb.log, bt.copy(bb.log))`,
		"by a little": `bb.log[#bb.log + 1] = ("x"):rep(600) .. #bb.log`,
		"all at once": `bb.log[#bb.log + 1] = ("x"):rep(500000) .. #bb.log`,
		"in squads":   `bb.n = (bb.n or 0) + 1 bt.squad["k" .. bb.n] = ("x"):rep(2000) .. bb.n`,
	} {
		for _, workers := range []int{0, 3} {
			g, modest := withHoarders(mode{T: t}, each(`bb.log = bb.log or {} `+body), luabridge.MemoryLimit(0, limit), luabridge.Workers(workers))
			var hoarders []*bt.Agent
			for i := range 200 {
				hoarders = append(hoarders, g.spawn(nil, bt.WithSquad(fmt.Sprint(i))))
			}
			before := heapInUse()
			require.Contains(t, g.refusals(100, nil), `the key "`, name)
			require.Less(t, heapInUse()-before, int64(3*limit), name)
			require.EqualValues(t, 100, valueOf(modest, "n"), name)

			for _, agent := range hoarders {
				require.NoError(t, agent.Close())
			}
			g.spawn(nil, bt.WithSquad("new"))
			require.Empty(t, g.refusals(3, nil), "%s: closed agents keep nothing", name)
		}
	}
}

func TestAnAgentThatDoesNotTickIsNotSentMoreAndMore(t *testing.T) {
	g, _ := withHoarders(mode{T: t}, each(`if bb.to then bt.send(bb.to, "e", { ("x"):rep(20000) }) end`), luabridge.MemoryLimit(256*kb, 0))
	receiver := &Shelf{}
	asleep := g.spawn(receiver)
	sender := g.spawn(nil, bt.WithValue("to", receiver))
	var err error
	for sent := 0; err == nil; sent++ {
		require.Less(t, sent, 50)
		_, err = sender.Tick(frame)
	}
	require.ErrorContains(t, err, `the largest part in the event "e"`)
	g.refusals(4, nil)
	require.Empty(t, g.refusals(3, nil))
	require.Equal(t, bt.Running, asleep.Status())
}

func TestAHoarderCanMendItself(t *testing.T) {
	const grow = `bb.state.inner.log[#bb.state.inner.log + 1] = ("x"):rep(20000) .. bb.now`
	eachCase(t, map[string]struct{ grow, mend string }{
		"nil":    {grow, `bb.state = nil`},
		"empty":  {grow, `bb.state = {}`},
		"nested": {grow, `bb.state.inner.log = nil`},
		"remove": {grow, `while #bb.state.inner.log > 2 do table.remove(bb.state.inner.log) end`},
		"squad":  {`bt.squad.log = { bt.squad.log, ("x"):rep(20000) .. bb.now }`, `bt.squad.log = nil`},
	}, func(m mode, row struct{ grow, mend string }) {
		g, _ := withHoarders(m, `blackboard = { state = { inner = { log = {} } } }, `+each(`
			if bb.step == nil then `+row.grow+` elseif bb.step == 1 then `+row.mend+` else bb.new = { 1 } bt.squad.new = { 1, 2 } end`),
			luabridge.MemoryLimit(256*kb, 0))
		agent := g.spawn(nil, bt.WithSquad("s"))
		require.NotEmpty(m, g.refusals(200, nil))
		for step := 1; step <= 3; step++ {
			require.NoError(m, agent.Blackboard().Set("step", step))
			require.Empty(m, g.refusals(1, nil), "step %d", step)
		}
	})
}

func TestWhatTheHostOwnsOrManyShareIsNoHoard(t *testing.T) {
	g, _ := withHoarders(mode{T: t}, each(`
		if not bt.squad.plan then bt.squad.plan = { ("x"):rep(200000) } end
		bb.plan, bb.last, bb.tags = bt.squad.plan, { ("x"):rep(5000) }, actor.tags
		actor.map["k" .. bb.now], actor.map["k" .. bb.now - 1] = 1, nil`), luabridge.MemoryLimit(256*kb, 2*mb))
	grid := make([]int64, mb)
	for range 20 {
		shelf := &Shelf{Map: map[string]any{"grid": grid}, Tags: make([]string, 100*kb)}
		g.spawn(shelf, bt.WithValue("grid", grid), bt.WithSquad("s"))
	}
	require.Empty(t, g.refusals(300, nil))
}

func TestSteadyDataTakesSteadyMemory(t *testing.T) {
	const count = `bb.q, bb.n = bb.q or {}, (bb.n or 0) + 1 `
	for name, body := range map[string]string{
		"queue":       count + `bb.q[bb.n] = bb.now bb.q[bb.n - 10] = nil`,
		"named queue": count + `bb.q["k" .. bb.n] = bb.now bb.q["k" .. bb.n - 10] = nil`,
		"set":         count + `bb.q[{}] = true if bb.n > 10 then bb.q[next(bb.q)] = nil end`,
		"shifted":     count + `table.insert(bb.q, { bb.n }) if #bb.q > 10 then table.remove(bb.q, 1) end`,
		"keys":        count + `bb["k" .. bb.n] = 1 bb["k" .. bb.n - 10] = nil`,
		"run":         count + `run[bb.n] = 1 run[bb.n - 10] = nil`,
		"squad":       count + `bt.squad["k" .. bb.n] = { 1 } bt.squad["k" .. bb.n - 10] = nil`,
		"events":      `bt.emit("e", { 1 }) bt.send(bb, "e", { 1 })`,
	} {
		g := mode{T: t}.load(doing(body+" do return RUNNING end"), luabridge.MemoryLimit(64*kb, 0))
		for range 10 {
			g.spawn(nil, bt.WithSquad("s"))
		}
		g.play(300)
		before := heapInUse()
		g.play(3000)
		require.Less(t, heapInUse()-before, int64(100*kb), name)
		runtime.KeepAlive(g)
	}
}

func TestSquadsAndKeysThatAreGoneTakeNoMemory(t *testing.T) {
	g := mode{T: t}.load(doing(`bt.squad.goal = 1`))
	before := heapInUse()
	for i := range 5000 {
		agent := g.spawn(nil, bt.WithSquad(fmt.Sprint("party", i)))
		g.play(1)
		require.NoError(t, agent.Close())
	}
	require.Less(t, heapInUse()-before, int64(200*kb), "squads")

	for range 1000 {
		g.spawn(nil)
	}
	for i := range 50 {
		if g.edit(doing(fmt.Sprint("local _ = bb.key", i))); i == 5 {
			before = heapInUse()
		}
		g.reports = nil
	}
	require.Less(t, heapInUse()-before, int64(200*kb), "keys")
	runtime.KeepAlive(g)
}

func TestAKeptRecordIsSmall(t *testing.T) {
	const records = 20_000
	bothWays(t, func(m mode) {
		g := m.load(doing(`bb.log = bb.log or {} for i = 1, 100 do bb.log[#bb.log + 1] = { t = bb.now, x = i } end`))
		g.spawn(nil)
		g.play(1)
		before := heapInUse()
		g.play(records / 100)
		each := (heapInUse() - before) / records
		require.LessOrEqual(m, each, int64(120))
		require.Greater(m, each, int64(32))
		runtime.KeepAlive(g)
	})
}
