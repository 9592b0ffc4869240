package luabridge_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge"
)

func questOf(body string) folder {
	return oneFile("", `bt.once { bt.task("quest", function(actor, bb, p, run) `+body+` say("end") end) { n = 2, port = bt.from "key" } }`)
}

const errand = `local errand = bt.task("errand", { timeout = 9, params = { n = 1 }, tick = function(actor, bb, p, run)
	local self = { bb = bb, p = p, run = run }
	bb.mine = 0 bb.count = function() bb.mine = bb.mine + p.n return bb.mine end
	for _ = 1, 2 do self.run:yield() say(self.bb.count(), bb.mine, self.p.n) end
end }) bt.tree { name = "job", errand { n = 3 } } `

// Each of these says "end" within twelve ticks.
var holders = map[string]folder{
	"handles":      questOf(`local foe, kit = actor.target, actor.kit run:yield() say(foe.name, kit.owner == foe, foe == actor.target)`),
	"ids":          questOf(`local id, by = actor.id, { [actor.serial] = 1 } run:yield() say(actor:is(id), by[actor.serial], tostring(id))`),
	"points":       questOf(`local at = actor.pos run:yield() say(at:length(), at:add(run:yield() or at).x) actor.pos.x = run:yield() or 9 say(at.x)`),
	"a Go list":    questOf(`for i, at in ipairs(actor.trail) do run:yield() say(i, at.x) end for _, u in ipairs(actor:nearby()) do run:yield() say(u.name) end`),
	"a Go map":     questOf(`for k, n in pairs(actor.stock) do run:yield() say(k, n) end for u, n in pairs(actor.threat) do run:yield() say(u.name, n) end`),
	"a Go struct":  questOf(`for k, n in pairs(actor.pos) do run:yield() say(k, n) end`),
	"a Go method":  questOf(`local earn, length = actor.earn, actor.pos.length run:yield() say(earn(actor, 0), length(actor.pos), earn == actor.earn)`),
	"a Go callee":  questOf(`say(actor.is(actor, run:yield() or 1), actor:join("-", "a", run:yield() or "b"))`),
	"our own":      questOf(`for k in pairs(p) do run:yield() say(k) end run.a, run.b = 1, 2 for k, v in pairs(run) do run:yield() say(k, v) end`),
	"the board":    questOf(`bb.a, bb.b = 1, 2 for k, v in pairs(bb) do run:yield() say(k, v) end`),
	"ports":        questOf(`p.port = 1 run:wait_until(function() p.port = p.port + p.n return p.port > 4 end) say(bb.key)`),
	"run's own":    questOf(`local nap = run.sleep nap(run, 0.5) say(run.elapsed, run.first)`),
	"text":         questOf(`local words = ("a b c"):gmatch "%a" say(words()) run:yield() say(words(), ("%d"):format(run:yield() or 1))`),
	"nothing said": questOf(`local function f(...) run:yield() return select("#", ...), ... end say(f(nil, 0/0, nil)) say(f())`),
	"headers": questOf(`local function n(x) run:yield() return x end for i = n(1), n(2), n(1) do say(i) end
		for _, v in ipairs(n { 5 }) do say(v) end while n(false) do end if n(false) then elseif n(true) then say("else") end`),
	"a choice of events": questOf(`local want = 2 bt.emit("no", 1) bt.emit("yes", 1) bt.emit("yes", 2)
		say(run:await { "yes", "no", timeout = 1, where = function(n) return n == want end }) say(run:await { "never", timeout = 0.75 })`),
	"chance": questOf(`local t = {} local name = tostring(t) for _ = 1, 3 do run:yield() say(math.random(100), name == tostring(t)) end`),
	"shared closures": questOf(`local n = 0 bb.add = function() n = n + 1 return n end bb.same, bb.t = bb.add, { [bb.add] = "found" }
		run:yield() bb.add() run:yield() say(bb.same(), n, bb.same == bb.add, bb.t[bb.add])`),
	"a squad's closure":  questOf(`local n = p.n bt.squad.f = function(x) return x * n end run:sleep(0.5) say(bt.squad.f(2))`),
	"pcall":              questOf(`say(pcall(error, "no")) run:yield() local ok, err = pcall(function() error { code = 1 } end) run:yield() say(ok, err.code)`),
	"a table that grows": questOf(`local todo = { 1 } for i, n in ipairs(todo) do run:yield() if n < 3 then todo[i + 1] = n + 1 end say(n) end`),
	"a time limit": oneFile("", `bt.once { bt.task("slow", { timeout = 1, enter = function(_, _, _, run) run.n = 1 end,
		tick = function(_, _, _, run) run:sleep(9) end, exit = function(_, bb, _, run) say(run.n, run.outcome, bb.now, "end") end }) }`),
	"subtrees at once": oneFile(errand, `bt.once { bt.sequence { memory = true, bt.parallel {
		bt.subtree { tree = "job", values = { mine = 0, count = 0 } }, bt.subtree { tree = "job", values = { mine = 0, count = 0 } }, errand },
		bt.action("tell", function() say("end") return true end) } }`),
	"a job": oneFile(errand, `blackboard = { job = "job" }, bt.once { bt.sequence { memory = true,
		bt.subtree { tree = bt.from "job", values = { mine = 0 } }, bt.action("tell", function() say("end") return true end) } }`),
}

// zone is a game of one unit, with a codec for it and its friend.
type zone struct {
	*game
	unit *Unit
}

func (z *zone) Encode(x any) ([]byte, error) {
	if x == any(z.unit) {
		return []byte("ann"), nil
	} else if x == any(z.unit.Target) {
		return []byte("bob"), nil
	}
	return nil, errNoPath
}

func (z *zone) Decode(data []byte) (any, error) {
	if string(data) == "ann" {
		return z.unit, nil
	}
	return z.unit.Target, nil
}

func newZone(m mode, scripts folder, unit *Unit, options ...luabridge.Option) *zone {
	z := &zone{unit: unit}
	z.game = m.load(scripts, append(z.options(), options...)...)
	return z
}

func (z *zone) options() []luabridge.Option {
	return append(exposeUnits(), luabridge.Expose[Unit](nil, luabridge.Shared("name")), luabridge.Codec(z))
}

func TestTasksGoOnWithAllThatTheyHold(t *testing.T) {
	eachCase(t, holders, func(m mode, scripts folder) {
		for _, workers := range []int{1, 2} {
			var zones [3]*zone
			for i := range zones {
				zones[i] = newZone(m, scripts, newUnit(), luabridge.Workers(workers))
				zones[i].spawn(zones[i].unit, bt.WithSquad("party"))
			}
			all := ""
			for tick := 0; tick < 12 && !strings.HasSuffix(all, "end"); tick++ {
				calm, reloaded, restored := zones[0], zones[1], zones[2]
				want := calm.play(1)
				require.Equal(m, []string{want, want}, []string{reloaded.play(1), restored.play(1)}, "tick %d", tick)
				all += want

				report := reloaded.edit(folder{"t.lua": strings.Repeat("\n", tick+1) + scripts["t.lua"]})
				require.Empty(m, report.Outdated)
				zones[2] = newZone(m, scripts, restored.unit, luabridge.Workers(workers))
				_, err := zones[2].RestoreAll(bytes.NewReader(saveAll(m, restored.game)))
				require.NoError(m, err)
			}
			require.True(m, strings.HasSuffix(all, "end"), all)
		}
	})
}

func TestATaskGoesOnWithoutAHandleThatIsGone(t *testing.T) {
	const cast = `local bob = actor.target `
	eachCase(t, map[string][2]string{
		"a local":       {`run:yield() say(bob)`, "<nil>"},
		"before a loop": {`for _, u in ipairs { bob, actor, bob, actor } do if u == actor then run:yield() end say(u.name) end`, "ann, ann"},
		"in a loop":     {`for _, u in pairs { bob, actor } do run:yield() say(u and u.name) end`, "<nil>, ann"},
		"a key":         {`for u, n in pairs { [bob] = 1, [actor] = 2 } do run:yield() say(n) end`, "1, 2"},
		"a Go list":     {`for i in ipairs(actor.choir) do run:yield() say(i) end`, "1"},
		"a Go map":      {`for _, n in pairs(actor.threat) do run:yield() say(n) end`, "3"},
		"its fields":    {`for _ in pairs(bob) do run:yield() end`, ""},
		"arguments":     {`local function f(...) run:yield() say(...) end f(bob, 1)`, "<nil> 1"},
	}, func(m mode, row [2]string) {
		z := newZone(m, questOf(cast+row[0]), newUnit())
		agent := z.spawn(z.unit)
		z.play(1)
		save := saveOf(m, agent)
		z.unit.Target = nil
		require.NoError(m, agent.Restore(save))
		require.Equal(m, strings.TrimPrefix(row[1]+", end", ", "), z.play(3))
	})
}
