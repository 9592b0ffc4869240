package compile_test

import (
	"cmp"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge"
)

// BTLUA_LEAVES sets how many random leaves are compared.
func TestRandomLeavesDoTheSameBothWays(t *testing.T) {
	count, err := strconv.Atoi(cmp.Or(os.Getenv("BTLUA_LEAVES"), "400"))
	require.NoError(t, err)
	const ticks = 4
	clean := 0
	for seed := range uint64(count) {
		source := randomScript(seed)
		options := []luabridge.Option{luabridge.Workers(int(seed % 2))}
		if seed%3 == 2 { // so that it runs out at any point
			options = append(options, luabridge.Budget(int64(seed%400+1)))
		}
		want, _ := play(t, source, ticks, append(options, luabridge.Interpreted())...)
		got, _ := play(t, source, ticks, options...)
		require.Equal(t, want, got, "seed %d:\n%s", seed, source)
		w, agent := spawn(t, source, options...)
		agent.Explain(func(bt.Observation) {})
		require.Equal(t, want, w.play(agent, ticks), "traced, seed %d:\n%s", seed, source)
		if !strings.Contains(want, "a.lua:") {
			clean++
		}
	}
	assert.Greater(t, clean, count/8, "too few leaves run to their end")
	assert.Less(t, clean, count*4/5, "too few leaves fail")
}

func action(top, body string) string {
	return `local bt = require "bt" ` + top + "\nbt.tree { name = 't', bt.action('a', function(actor, bb, p, run)\n" + body + "\nend) }"
}

func TestHelpersThatDoubleAtEachLevelCompileQuicklyAndRunRight(t *testing.T) {
	top := "local function h0(n) return n + 1 end"
	for i := range 14 {
		top += " local function h" + strconv.Itoa(i+1) + "(n) return h" + strconv.Itoa(i) + "(h" + strconv.Itoa(i) + "(n)) end"
	}
	story, _ := play(t, action(top, "bb.n = h14(actor.level) return true"), 1)
	assert.Contains(t, story, "n = 16384")
}

func TestTheBudgetEndsEveryLoop(t *testing.T) {
	for _, body := range []string{
		"while true do end",
		"repeat until false",
		"for i = 1, math.huge do end",
		"for i = 1, 2, 0 do end for i = 2, 1, 0 do end",
		"local t = { 1 } for i in ipairs(t) do t[i + 1] = i end",
		"local t while true do t = { next = t, x = 1 } end",
		"local s = '' while true do s = s .. 'x' end",
		"while true do if actor.hp > 0 then bb.n = actor.hp * 2 + actor.hp * 3 + actor.hp * 4 + actor.hp * 5 + actor.hp end end",
		"while true do bb['k' .. actor.level] = { 1, 2, 3 } end",
		"while true do spin() end",
	} {
		_, agent := play(t, action("local function spin() while true do end end", body), 0)
		_, err := agent.Tick(time.Second)
		require.ErrorContains(t, err, "ran past its budget", body)
		assert.Regexp(t, `^a.lua:[13]: `, err.Error(), body)
	}
}

func TestALongArmThatIsSeldomTakenIsNotChargedFor(t *testing.T) {
	body := "for i = 1, 100000 do if i < 0 then " + strings.Repeat("bb.n = actor.hp * 2 + i ", 100) + "end end return true"
	want, _ := play(t, action("", body), 1, luabridge.Interpreted())
	got, _ := play(t, action("", body), 1)
	assert.Equal(t, want, got)
	assert.Contains(t, got, "success")
}

func TestPlainLeavesAllocateNothing(t *testing.T) {
	if strconv.IntSize == 32 {
		t.Skip("methods are called by reflection here")
	}
	_, agent := play(t, action("local function square(n) return n * n end", `
		local best
		for _, other in ipairs(actor.friends) do
			local d = square(other.pos.x - actor.pos.x) + actor:distance(other)
			if other ~= actor and other.name ~= "ghost" and (best == nil or d < best) then best, bb.foe = d, other end
		end
		actor.pos.x, bb.n = math.min(best, 3), #actor.friends
		return RUNNING`), 1)
	assert.Zero(t, testing.AllocsPerRun(100, func() {
		if _, err := agent.Tick(time.Second); err != nil {
			t.Fatal(err)
		}
	}))
}

func TestWhatATickDoesNotStoreIsNotAllocated(t *testing.T) {
	const top = `local KEYS = { "a", "b", "c" }
		local function counter() local n = 0 return function() n = n + 1 if n < 5 then return n end end end
		local Lazy = { __index = function(_, key) return key end }`
	for _, body := range []string{
		"local t = {} for i = 0, 20 do t[i] = i t[i * 100] = t[i] end for k, v in pairs(t) do t[k] = v + 1 end",
		"local t = { a = 1 } for _, key in ipairs(KEYS) do t[key] = (t[key] or 0) + 1 end",
		"local t = {} for i = 1, 9 do table.insert(t, 1, { x = i }) end while #t > 0 do table.remove(t, 1) end",
		"local sum = 0 local function add(n) sum = sum + n end for n in counter() do add(n) end",
		"local seen = {} local function walk(n) if n > 0 and not seen[n] then seen[n] = true walk(n - 1) end end walk(5)",
		"local s = actor.name for i = 1, #s do if s:sub(i, i) == 'u' or s:byte(i) == 0 then s:find('%a+', i) end end",
		"for word in actor.name:gmatch('[^ ]+') do assert(select(2, pcall(string.len, word))) end",
		"local t = setmetatable({}, Lazy) bb.n = t[1] + #t.name",
		"local friends = actor.friends for i = 1, #friends do bb.n = friends[i].hp + actor.friends[i].level end",
	} {
		_, agent := play(t, action(top, body+" return true"), 50)
		assert.Zero(t, testing.AllocsPerRun(20, func() {
			if _, err := agent.Tick(time.Second); err != nil {
				t.Fatal(err)
			}
		}), body)
	}
}

func TestAProductIsRoundedBeforeItIsAdded(t *testing.T) {
	story, _ := play(t, action("", `local a, b = 0.1 + actor.level * 0, 10 + actor.level * 0
		bb.n = (a * b - 1) + (a * 10 - 1) + (-1 + a * b) return true`), 1)
	assert.Contains(t, story, "n = 0\n")
}

func TestAHostsFunctionIsNotTakenForTheLibrarysOfThatName(t *testing.T) {
	story, _ := play(t, action("", "bb.n = type(1) for _, n in pairs({ 2 }) do bb.n = bb.n + n end return true"), 1,
		luabridge.Global("type", func(n int) int { return n + 40 }), luabridge.Global("pairs", func(any) func() { return func() {} }))
	assert.Contains(t, story, "n = 41")
}

func TestALeafThatIsOneComparisonDoesTheSameBothWays(t *testing.T) {
	for _, operand := range []string{"actor.hp", "actor.level", "actor.name", "bb.n", "bb.foe", "bb.absent"} {
		for _, comparison := range []string{"<", "<=", ">", ">=", "==", "~="} {
			for _, constant := range []string{"0", "10", "10.5", "1 / 0", "0 / 0", "nil", "false"} {
				source := `local bt = require "bt" bt.tree { name = "t", blackboard = { n = 10 }, bt.condition("c", function(actor, bb)
					return ` + operand + comparison + constant + ` end) }`
				want, _ := play(t, source, 3, luabridge.Interpreted())
				got, _ := play(t, source, 3)
				require.Equal(t, want, got, source)
			}
		}
	}
}
