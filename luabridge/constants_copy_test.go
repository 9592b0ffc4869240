package luabridge_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const copiedStates = `local M = { IDLE = { name = "idle", inner = { 1 }, list = { 3, 1, 2 } }, ALERT = { name = "alert" } }
	M.SAY = { [M.IDLE] = "zzz", [M.ALERT] = "halt", [M.IDLE.inner] = "in" } return M`

// asking returns a tree in which bb.s is a copy of m.IDLE, and that says all the ways in which that may equal m.IDLE.
func asking(blackboard, writer, change string) folder {
	return oneFile(`local m = require "m"
		local function note(word) return bt.action(word, function() say(word) return true end) end
		local ask = bt.action("ask", function(_, bb, p)
			bb.seen = bb.seen or { [bb.s] = "own" }
			say(bb.s == m.IDLE, m.IDLE == bb.s, bb.s ~= m.IDLE, rawequal(bb.s, m.IDLE), bb.s == p.idle, bb.s == m.ALERT,
				m.SAY[bb.s], rawget(m.SAY, bb.s), bb.seen[m.IDLE], bb.seen[bb.s], tostring(bb.s) == tostring(m.IDLE))
			return true end)
		local change = bt.action("change", function(_, bb) if bb.change then `+change+` end return true end)
		local body = bt.sequence { change, ask { idle = m.IDLE },
			bt.selector { bt.sequence { bt.is { key = "s", value = m.IDLE }, note "is" }, note "is not" },
			bt.switch { key = "s", cases = { [m.ALERT] = note "alert", [m.IDLE] = note "idle" }, default = note "other" } }
		bt.tree { name = "inner", body }`,
		blackboard+strings.ReplaceAll(writer, "BODY", "body")).and("m.lua", copiedStates)
}

const (
	sameAsConstant = "true true false true true false zzz zzz own own true, is, idle"
	ownTable       = "false false true false false false <nil> <nil> own <nil> false, is not, other"
)

func TestACopyEqualsItsConstantAcrossReloadsAndSaves(t *testing.T) {
	eachCase(t, map[string]folder{
		"a default":         asking(`blackboard = { s = m.IDLE }, `, "BODY", ""),
		"inside a default":  asking(`blackboard = { all = { m.IDLE } }, `, `bt.sequence { bt.action("a", function(_, bb) bb.s = bb.all[1] return true end), BODY }`, ""),
		"set":               asking("", `bt.sequence { bt.set { key = "s", value = m.IDLE }, BODY }`, ""),
		"set from a copy":   asking(`blackboard = { d = m.IDLE }, `, `bt.sequence { bt.set { key = "s", value = bt.from "d" }, BODY }`, ""),
		"a subtree's value": asking("", `bt.subtree { tree = "inner", values = { s = m.IDLE } }`, ""),
	}, func(m mode, scripts folder) {
		g := m.load(scripts)
		agent := g.spawn(nil)
		require.Equal(m, sameAsConstant, g.play(1))
		for _, source := range []string{copiedStates, strings.Replace(copiedStates, "idle", "resting", 1), "-- moved\n" + copiedStates} {
			require.Empty(m, g.edit(folder{"m.lua": source}).Unmatched)
			require.Equal(m, sameAsConstant, g.play(1))
			next := m.load(scripts)
			handOver(agent, next)
			require.Equal(m, sameAsConstant, next.play(1))
			late := g.spawn(nil)
			require.Equal(m, sameAsConstant+", "+sameAsConstant, g.play(1))
			require.NoError(m, late.Close())
		}
	})
}

func TestACopyIsTheAgentsOwnOnceChanged(t *testing.T) {
	eachCase(t, map[string]string{
		"a field":           `bb.s.name = "mine"`,
		"a new field":       `bb.s.more = 1`,
		"a computed key":    `bb.s[bb.now] = 1`,
		"a removed field":   `bb.s.name = nil`,
		"a table inside":    `bb.s.inner[1] = 2`,
		"rawset":            `rawset(bb.s, "name", 1)`,
		"a metatable":       `setmetatable(bb.s, {})`,
		"table.insert":      `table.insert(bb.s.list, 1)`,
		"an insertion":      `table.insert(bb.s.list, 1, 1)`,
		"an appended item":  `bb.s.list[#bb.s.list + 1] = 1`,
		"table.remove":      `table.remove(bb.s.list)`,
		"table.sort":        `table.sort(bb.s.list)`,
		"through a loop":    `for _, t in ipairs { { name = 1 }, { name = 2 }, bb.s } do t.name = 3 end`,
		"a copy by bt.copy": `bb.s = bt.copy(bb.s)`,
	}, func(m mode, change string) {
		g := m.load(asking(`blackboard = { s = m.IDLE }, `, "BODY", change))
		changer := g.spawn(nil)
		g.spawn(nil)
		g.play(1)
		g.edit(nil)
		require.NoError(m, changer.Restore(saveOf(m, changer)))
		require.NoError(m, changer.Blackboard().Set("change", true))
		require.Equal(m, ownTable+", "+sameAsConstant, g.play(1))
	})
}
