package luabridge_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/btlua/btlua/bt"
)

// tasking is a task with that body, after those statements.
func tasking(statements, body string, options ...string) folder {
	return oneFile(statements, `bt.once { bt.task("task", { `+strings.Join(options, "")+` exit = function(_, _, _, run) say(run.outcome) end,
		tick = function(_, bb, _, run) `+body+` end }) }`)
}

// Each task is edited after its first tick.
var editedTasks = map[string]revision{
	"a number":             {tasking("", `say(1) run:sleep(0.25) say(2)`), []string{"0.25", "9", "say(2)", "say(3)"}, "3, success"},
	"numbers that collide": {tasking("", `run:sleep(0.25) say(1) run:sleep(0.1) say(2)`), []string{"0.25", "0.3", "0.1", "0.25"}, "1, 2, success"},
	"an argument":          {tasking("", `run:sleep(0.25) say(1)`), []string{"0.25", "bb.wait or 1"}, "1, success"},
	"a condition":          {tasking("", `if bb.now > 0 then run:yield() say(1) end`), []string{"bb.now > 0", "false"}, "1, success"},
	"a block around it":    {tasking("", `run:yield() say(1)`), []string{"run:yield()", "if true then run:yield() end"}, "1, success"},
	"a loop around it":     {tasking("", `say(0) run:yield()`), []string{"say(0) run:yield()", "for _ = 1, 2 do say(0) run:yield() end"}, "halted"},
	"a pause before it":    {tasking("", `say(0) run:yield() say(1)`), []string{"say(0)", "run:yield() say(0)"}, "1, success"},
	"a twin beside it":     {tasking("", `run:yield() say(1)`), []string{"run:yield()", "run:yield() run:yield()"}, "halted"},
	"its twin stays":       {tasking("", `run:yield() say(1) run:yield() say(2)`), []string{"run:yield() say(1)", "say(1)"}, "halted"},
	"a statement moved up": {tasking("", `run:yield() say(1) say(2)`), []string{"run:yield() say(1)", "say(1) run:yield()"}, "2, success"},
	"a payment moved down": {tasking("", `say("pay") run:yield()`), []string{`say("pay") run:yield()`, `run:yield() say("pay")`}, "halted"},
	"a renamed local":      {tasking("", `local a = 1 a = 5 run:yield() say(a)`), []string{"local a", "local b", "a = 5", "b = 5", "(a)", "(b)"}, "5, success"},
	"new locals": {tasking("", `local a = 2 run:yield() say(a)`), []string{"run:yield()", `local idle = say("not needed") local b, c = math.modf(a + 0.5)
		local function f(n) return n < 1 and c or f(n - 1) + b end run:yield()`, "say(a)", "say(f(2))"}, "4.5, success"},
	"a new local that pauses": {tasking("", `run:yield() say(1)`), []string{"run:yield()", `local e = run:await("e") run:yield()`, "(1)", "(e)"}, "halted"},
	"a new parameter":         {tasking("", `run:yield() say(1)`), []string{"_, bb, _, run) run", "actor, bb, p, run) run", "(1)", "(actor, p.x)"}, "<nil> <nil>, success"},
	"a local that comes to be shared": {tasking("", `local n = 1 local function get() return n end run:yield() say(get())`),
		[]string{"say(get())", "n = 7 say(get())"}, "7, success"},
	"what it waits on": {tasking("", `local a, b = 9, 0 run:wait_until(function() return bb.now > a end) say(1)`), []string{"> a", "> b"}, "1, success"},
	"a helper":         {tasking(`local function talk(run) run:yield() say("v1") end`, `talk(run) say("v1")`), []string{"v1", "v2"}, "v2, v2, success"},
	"a helper's new argument": {tasking(`local function talk(run) run:yield() say(1) end`, `talk(run)`),
		[]string{"talk(run)", "talk(run, word)", "say(1)", "say(word)", "local function", "word = 1 local function"}, "1, success"},
	"a helper's new argument that cannot be known": {tasking(`local function talk(run) run:yield() say(1) end`, `talk(run)`),
		[]string{"talk(run) run", "talk(run, n) run", "talk(run)", "talk(run, bb.now)", "say(1)", "say(n)"}, "halted"},
	"a helper's new option": {tasking(`local function talk(run) run:yield() say(1) end`, `local me = "ann" talk(run)`),
		[]string{"talk(run) run", "talk(run, who, loud) run", "talk(run)", "talk(run, me)", "say(1)", "say(who, loud)"}, "ann <nil>, success"},
	"a renamed helper": {tasking(`local function talk(run, n) run:yield() say(n, "v1") end`, `talk(run, 1) talk(run, 2)`),
		[]string{"talk", "speak", "say(n,", "say( n,"}, "1 v1, 2 v1, success"},
	"a renamed helper in a module": {tasking(`local h = require "h"`, `h.talk(run) say("v1")`).and("h.lua", `return { talk = function(run) run:yield() say(1) end }`),
		[]string{"talk", "speak", "v1", "v2"}, "1, v2, success"},
	"a renamed local helper": {tasking("", `local function talk() run:yield() say(1) end talk() say(2)`), []string{"talk", "speak"}, "1, 2, success"},
	"another helper in its place": {tasking(`local function talk(run) run:yield() say(1) end local function shout(run) run:yield() say(2) end`, `talk(run) say(shout)`),
		[]string{"talk(run) say", "shout(run) say"}, "halted"},
	"a helper that moves to a module": {tasking(`local function talk(run) run:yield() say(1) end`, `talk(run)`).and("h.lua", `return { n = 1 }`),
		[]string{`local function talk(run) run:yield() say(1) end`, `local h = require "h"`, "talk(run)", "h.talk(run)",
			"n = 1", "n = 1, talk = function(run) run:yield() say(2) end"}, "2, success"},
	"a helper that is rewritten in a module": {tasking(`local function talk(run) say(0) run:yield() end`, `talk(run)`).and("h.lua", `return { n = 1 }`),
		[]string{`local function talk(run) say(0) run:yield() end`, `local h = require "h"`, "talk(run)", "h.talk(run)",
			"n = 1", "n = 1, talk = function(run) run:yield() say('pay') end"}, "halted"},
	"a new local from the arguments": {tasking(`local function talk(run, ...) run:yield() say(...) end`, `talk(run, 1, 2)`),
		[]string{"run:yield() say(", "local _, last = ... run:yield() say(last, "}, "2 1 2, success"},
	"arguments that come to be used": {tasking(`local function talk(run, ...) say(...) run:yield() say(0) end`, `talk(run, 1, 2)`),
		[]string{"say(0)", "say(...)"}, "halted"},
	"a new local that fails":         {tasking("", `run:yield() say(1)`), []string{"run:yield()", "local ok = pcall(error) run:yield()", "(1)", "(ok)"}, "false, success"},
	"a handler of errors":            {tasking("", `run:yield() say(1)`), []string{"say(1)", "say(select(2, pcall(function() error(bb.now, 0) end)))"}, "0.5, success"},
	"a local that moves to the file": {tasking("--[[top]]", `local n = 1 run:yield() say(n)`), []string{"local n = 1", "", "--[[top]]", "local n = 2"}, "2, success"},
	"a local that comes from the file": {tasking("local n = 1", `bb.f = function() return n end run:yield() say(n, bb.f())`),
		[]string{"local n = 1", "", "bb.f =", "local n = 2 bb.f ="}, "2 2, success"},
	"a new local that hides an old one": {tasking("", `local n = 1 n = 5 run:yield() say(n)`), []string{"run:yield()", "local n = n * 2 run:yield()"}, "10, success"},
	"a local that is removed for another": {tasking("", `local kills = 0 kills = kills + 2 run:yield() say(1)`),
		[]string{"local kills = 0 kills = kills + 2", "local gold = 0", "say(1)", "say(gold)"}, "0, success"},
	"locals that change places":      {tasking("", `local a, b = 1, 2 run:yield() say(a, b)`), []string{"a, b = 1, 2", "b, a = 2, 1"}, "1 2, success"},
	"a result that comes to be used": {tasking("", `run:await { "e", timeout = 0.25 } say(1)`), []string{"run:await", "local got = run:await", "(1)", "(got)"}, "<nil>, success"},
	"a result that comes to be added": {tasking(`local function ask(run) run:yield() return 2 end`, `bb.n = 1 ask(run) say(bb.n)`),
		[]string{"ask(run) say", "bb.n = bb.n + ask(run) say"}, "3, success"},
	"text beside the pause": {tasking(`local function ask(run) run:yield() return 2 end`, `say(bb.now .. ask(run))`),
		[]string{"ask(run))", `ask(run) .. "!")`}, "0.252!, success"},
	"a loop's new variable": {tasking("", `for k in pairs { a = 1 } do run:yield() say(k) end`), []string{"for k", "for k, v", "(k)", "(k, v)"}, "halted"},
	"branches that change places": {tasking("", `if bb.now then run:yield() say("a") else run:yield() say("b") end`),
		[]string{`bb.now then run:yield() say("a") else run:yield() say("b")`, `not bb.now then run:yield() say("b") else run:yield() say("a")`}, "halted"},
	"a pause that leaves its branch for another": {tasking("", `if bb.now then run:sleep(0.25) say("a") else say("b") end`),
		[]string{`run:sleep(0.25) say("a") else`, `say("a") else run:sleep(0.25)`}, "halted"},
	"a pause that leaves its loop for another": {tasking("", `for i = 1, 2 do run:yield() end for j = 7, 8 do say(j) end`),
		[]string{"run:yield() end", "end", "say(j)", "run:yield() say(j)"}, "halted"},
	"a list that is removed for another": {tasking("", `local seen = {} table.insert(seen, 1) run:yield() say(1)`),
		[]string{"local seen = {} table.insert(seen, 1)", "local loot = {}", "say(1)", "say(#loot)"}, "0, success"},
	"a branch before its own":        {tasking("", `if bb.a then say("a") else run:yield() say("b") end`), []string{"else", `elseif bb.c then say("c") else`}, "b, success"},
	"a pause that leaves its branch": {tasking("", `if bb.now then say(0) run:yield() end say(1)`), []string{"run:yield() end", "end run:yield()"}, "1, success"},
	"one of two like conditions":     {tasking("", `if bb.now then run:yield() end if bb.now then say(1) end`), []string{"now then run", "now > 0 then run"}, "1, success"},
	"operands that come to be shared": {tasking(`local function ask(run) run:yield() return 2 end`, `local t, k = {}, 1 k = 3 t[k] = k + ask(run) say(t[3])`),
		[]string{"say(t[3])", "say(t[3]) bb.f = function() t = k end"}, "5, success"},
	"twin tests, and a statement that moves up": {tasking("", `say(0) run:wait_until(function() return bb.now > 0.3 end) bb.f = { function() return bb.now > 0.3 end } say(1) say(2)`),
		[]string{"say(0)", "say(0) say(1)", "say(1) say(2)", "say(2)"}, "2, success"},
	"a counted list that shrinks": {tasking(`local L = { { 1 }, { 2 }, { 3 } }`, `for i = 1, #L do say(L[i][1]) run:yield() end`), []string{", { 2 }, { 3 }", ""}, "success"},
	"a counted list that grows": {tasking(`local M = { L = { 1, 2 } }`, `local list = M.L for i = 1, #list - 1 do say(list[i + 1]) run:yield() end`),
		[]string{"1, 2", "1, 2, 3"}, "3, success"},
	"a list that is counted down": {tasking(`local L = { { 1 }, { 2 }, { 3 } }`, `for i = #L, 1, -1 do say(L[i][1]) run:yield() end`), []string{", { 2 }, { 3 }", ""}, "1, success"},
	"a counted list of its own":   {tasking("", `local list = { 1 } for i = 1, #list do list[2] = 2 run:yield() say(i) end`), []string{"say(i)", "say(-i)"}, "-1, success"},
	"a list among the parameters": {oneFile("", `bt.once { bt.task("task", function(_, _, p, run)
		for _, stop in ipairs(p.route) do run:yield() say(stop.x) end end) { route = { { x = 1 }, { x = 2 }, { x = 3 } } } }`), []string{"{ x = 2 }, ", ""}, "1, 3"},
	"a list that is gone":       {tasking(`local M = { L = { "a", "b" } }`, `for _, v in ipairs(M.L or {}) do run:yield() say(v) end`), []string{`L = { "a", "b" }`, ""}, "a, b, success"},
	"a list that becomes a map": {tasking(`local L = { "a", "b" }`, `for _, v in pairs(L) do run:yield() say(v) end`), []string{`{ "a", "b" }`, `{ x = "c" }`}, "a, c, success"},
	"pairs that becomes ipairs": {tasking(`local L = { "a", "b" }`, `for _, v in pairs(L) do run:yield() say(v) end`), []string{"pairs", "ipairs"}, "a, b, success"},
	"a map under tables": {tasking(`local A, B = { 1 }, { 2 } local M = { [A] = "a", [B] = "b" }`, `for _, v in pairs(M) do run:yield() say(v) end`),
		[]string{`[A] = "a", [B] = "b"`, `[B] = "b", [A] = "a"`}, "a, b, success"},
	"a list that a closure goes through": {tasking(`local L = { 1, 2, 3 } local function each(t) local i = 0 return function() i = i + 1 return t[i] end end`,
		`for v in each(L) do run:yield() say(v) end`), []string{"1, 2, 3", "1, 5"}, "1, 5, success"},
	"a subtree that is edited around it": {oneFile(`bt.tree { name = "job", bt.task("task", function(_, bb, _, run)
		local self = { bb = bb } bb.n, bb.f = 1, function() return bb.n end run:yield() say(self.bb.n, bb.f()) end) } bt.tree { name = "other", bt.is { key = "never" } }`,
		`bt.once { bt.selector { bt.subtree { tree = "job", values = { n = 0 } } } }`),
		[]string{"bt.selector {", `bt.selector { bt.subtree { tree = "other", values = { n = 9 } },`}, "1 1"},
	"a job that is edited": {oneFile(`bt.tree { name = "job", bt.task("task", function(_, bb, _, run) say(0) run:yield() say(bb.n, "v1") end) }`,
		`blackboard = { job = "job" }, bt.once { bt.subtree { tree = bt.from "job", values = { n = 1 } } }`), []string{"v1", "v2"}, "1 v2"},
	"a port that is rewired": {oneFile("", `blackboard = { a = 1, b = 2 }, bt.once { bt.task("task", function(_, _, p, run)
		run:wait_until(function() return p.of == 2 end) say(p.of) end) { of = bt.from "a" } }`), []string{`from "a"`, `from "b"`}, "2"},
	"a parameter that becomes a port": {oneFile("", `blackboard = { b = 2 }, bt.once { bt.task("task", function(_, _, p, run)
		local function get() return p.of end run:yield() say(p.of, get()) end) { of = 1 } }`), []string{"of = 1", `of = bt.from "b"`}, "2 2"},
	"a body that moves to a helper": {tasking("--[[top]]", `say("pay") run:yield() say(1)`),
		[]string{`say("pay") run:yield() say(1)`, "work(run)", "--[[top]]", `local function work(run) say("pay") run:yield() say(1) end`}, "halted"},
	"a function that a local holds":           {tasking(`local M = { f = function() return "v1" end }`, `local f = M.f run:yield() say(f())`), []string{"v1", "v2"}, "v2, success"},
	"a closure in run":                        {tasking("", `run.f = function() return "v1" end run:yield() say(run.f())`), []string{"v1", "v2"}, "v2, success"},
	"a closure in an event":                   {tasking("", `bt.emit("e", { f = function() return "v1" end }) say(run:await("e").f())`), []string{"v1", "v2"}, "v2, success"},
	"a payment that is raised and moved down": {tasking("", `say(100) run:yield()`), []string{"say(100) run:yield()", "run:yield() say(200)"}, "halted"},
	"a pause that is removed for a later one": {tasking("", `run:await("accept") say("pay")`),
		[]string{`run:await("accept") say("pay")`, `say("pay") run:await("leave")`}, "halted"},
	"phases that are all edited": {tasking(`local PHASES = { function(run) run:yield() say("a v1") end, function(run) run:yield() say("b v1") end }`,
		`for _, phase in ipairs(PHASES) do phase(run) end`), []string{"v1", "v2"}, "a v2, b v2, success"},
	"a phase before its own": {tasking(`local PHASES = { function(run) run:yield() say("a") end, function(run) run:yield() say("b") end }`,
		`for _, phase in ipairs(PHASES) do phase(run) end`), []string{"PHASES = {", `PHASES = { function(run) run:yield() say("new") end,`}, "a, b, success"},
	"phases from a factory": {tasking(`local function saying(word) return function(run) run:yield() say(word, "v1") end end local PHASES = { saying "a", saying "b" }`,
		`for _, phase in ipairs(PHASES) do phase(run) end`), []string{"v1", "v2"}, "a v2, b v2, success"},
	"a phase among the parameters": {oneFile("", `bt.once { bt.task("task", function(_, _, p, run) p.act(run) end) { act = function(run) run:yield() say("v1") end } }`),
		[]string{"v1", "v2"}, "v2"},
	"a tail call": {tasking(`local function last(run) run:yield() say("v1") end local function first(run) return last(run) end`, `return first(run)`),
		[]string{"v1", "v2"}, "v2, success"},
	"a global helper": {tasking(`function talk(run) run:yield() say("v1") end`, `talk(run)`), []string{"function talk", "local function talk"}, "v1, success"},
	"an inherited method": {tasking(`local function class(base) local c = setmetatable({}, base) c.__index = c return c end
		local Boss = class() local Dragon = class(Boss) function Boss:roar(run) run:yield() say(self:name(), "v1") end function Dragon:name() return "v1" end`,
		`setmetatable({}, Dragon):roar(run)`), []string{"v1", "v2", "local Boss =", "local Imp = class() local Boss ="}, "v2 v2, success"},
	"a function that becomes a table of hooks": {oneFile("", `bt.once { bt.task("task", function(_, _, _, run) run:yield() say(1) end) }`),
		[]string{"function(", `{ exit = function() say("exit") end, tick = function(`, "end) }", "end }) }"}, "1, exit"},
	"an early return": {tasking("", `run:yield() say(1) say(2)`), []string{"run:yield()", "if true then return end run:yield()"}, "1, 2, success"},
	"a method": {tasking(`local Q = {} Q.__index = Q function Q:step(run) run:yield() say(self.n, "v1") end`, `setmetatable({ n = 1 }, Q):step(run)`),
		[]string{"v1", "v2"}, "1 v2, success"},
	"a wrapped body": {oneFile(`local function logged(f) return function(...) f(...) say("v1") end end
		bt.task("other", logged(function(_, _, _, run) run:yield() say("other") end))`,
		`bt.once { bt.task("task", logged(function(_, _, _, run) run:yield() say("v1") end)) }`), []string{"v1", "v2"}, "v2, v2"},
	"a factory": {oneFile(`local function paying(name, gold) return bt.task(name, function(_, _, _, run) run:yield() say(gold) end) end
		local small, large = paying("small", 1), paying("large", 100)`, "bt.once { large }"), []string{"100", "1", `", 1)`, `", 100)`}, "1"},
	"a local's first value":          {tasking("", `local gold = 100 run:yield() say(gold)`), []string{"100", "200"}, "100, success"},
	"a local of another type":        {tasking("", `local a, b = "x", { 1 } run:yield() say(a, type(b))`), []string{`"x", { 1 }`, "1, 2"}, "x table, success"},
	"a loop's limit":                 {tasking("", `for i = 1, 2 do run:yield() say(i) end`), []string{"1, 2", "9, 1, -1"}, "1, 2, success"},
	"a sign":                         {tasking("", `say(bb.now + 1 * (run:yield() or 1))`), []string{"+ 1", "+ -1"}, "-0.75, success"},
	"sleeps that swap their lengths": {tasking("", `run:sleep(0.25) say(1) run:sleep(9) say(2)`), []string{"0.25", "9", "9", "0.25"}, "1, 2, success"},
	"a pause after it is removed":    {tasking("", `run:sleep(0.25) say(1) run:sleep(0.25) say(2)`), []string{"run:sleep(0.25) say(2)", "say(2)"}, "1, 2, success"},
	"a body that is no longer Lua's": {oneFile("", `bt.once { bt.task("task", { exit = function() say("halted") end,
		tick = function(_, _, _, run) run:yield() end }) }`), []string{"function(_, _, _, run) run:yield() end", "print"}, "halted"},
	"a test that comes to use a new local": {tasking("", `run:wait_until(function() return bb.now > 9 end) say(1)`),
		[]string{"run:wait", "local from = math.min(bb.now, 0) local function late() return bb.now > from end run:wait", "return bb.now > 9", "return late()"}, "1, success"},
	"a local function that comes to use a new local": {tasking("", `local function word() return "a" end local function talk() say(word()) end run:yield() talk()`),
		[]string{"local function word", "local b = ('B'):lower() local function word", `"a"`, "b"}, "b, success"},
	"a closure in progress that comes to use a new local": {tasking("", `local function talk() run:yield() say("a") end talk()`),
		[]string{"local function talk", "local n = tonumber '1' local function talk", `say("a")`, "n = n + 1 say(n)"}, "2, success"},
	"a stored closure that comes to use the leaf's arguments": {tasking(`local C = { n = 4 }`, `bb.f = function() return 1 end run:yield() say(bb.f())`),
		[]string{"function(_, bb, _, run) bb.f", "function(actor, bb, p, run) local n = C.n bb.f", "return 1", "return actor, bb.now, p.x, n"}, "<nil> 0.5 <nil> 4, success"},
	"a stored closure that comes to share a local": {tasking("", `local n = 1 bb.f = function() return n end run:yield() say(bb.f())`),
		[]string{"say(bb.f())", "n = 7 say(bb.f())"}, "7, success"},
	"closures of two calls that come to count": {tasking(`local function counter() local n = 0 return { add = function() return n end, get = function() return 0 + n end } end`,
		`bb.a, bb.b = counter(), counter() run:yield() bb.a.add() say(bb.a.get(), bb.b.get())`), []string{"return n", "n = n + 1"}, "1 0, success"},
	"a stored closure under another key": {tasking("", `bb.f = function() return 1 end bb.g = bb.f run:yield() say(bb.g())`),
		[]string{"bb.f", "bb.h"}, "1, success"},
	"a list that shrinks": {tasking(`local L = { 1, 2, 3 }`, `for _, v in ipairs(L) do run:yield() say(v) end`), []string{"1, 2, 3", ""}, "1, success"},
	"a map that loses the key": {tasking(`local M = { a = 1, b = 2, c = 3 }`, `for k in pairs(M) do run:yield() say(k) end`),
		[]string{"a = 1,", ""}, "a, b"},
	"a map in another order": {tasking(`local M = { a = 1, b = 2, c = 3 }`, `for k in pairs(M) do if k ~= "a" then run:yield() end say(k) end`),
		[]string{"a = 1, b = 2, c = 3", "c = 3, b = 2, a = 1"}, "b, c, success"},
	"next, without its key": {tasking(`local M = { a = 1 }`, `local k = next(M) while k do run:yield() k = next(M, k) end`), []string{"a = 1", "b = 1"}, "success"},
	"a step before the current one": {tasking(`local STEPS = { "pay", "leave" }`, `for _, step in ipairs(STEPS) do run:yield() say(step) end`),
		[]string{`{ "pay"`, `{ "greet", "pay"`}, "pay, leave, success"},
	"a stored closure": {tasking("", `local n = 1 bb.f = function() return n .. "v1" end run:yield() say(bb.f())`), []string{"v1", "v2"}, "1v2, success"},
	"stored closures that are swapped": {tasking("", `bb.t = { function() return "a" end, function() return "b" end } run:yield() say(bb.t[1]())`),
		[]string{`"a" end`, `"b"  end`, `"b" end`, `"a" end`}, "a, success"},
}

// passages are the ways in which an agent comes to run edited scripts. Each returns the game that it is then in.
var passages = map[string]func(m mode, g *game, agent *bt.Agent, edited folder) *game{
	"reloaded": func(_ mode, g *game, _ *bt.Agent, edited folder) *game {
		g.edit(edited)
		return g
	},
	"reloaded twice, and traced": func(_ mode, g *game, agent *bt.Agent, edited folder) *game {
		agent.Explain(func(bt.Observation) {})
		g.edit(edited)
		g.edit(folder{"t.lua": "\n" + edited["t.lua"]})
		return g
	},
	"restored": func(m mode, _ *game, agent *bt.Agent, edited folder) *game {
		next := m.load(edited)
		require.NoError(m, next.spawn(nil).Restore(saveOf(m, agent)))
		return next
	},
	"reloaded, and restored before a tick": func(m mode, g *game, agent *bt.Agent, edited folder) *game {
		g.edit(edited)
		next := m.load(edited)
		next.said = g.said
		require.NoError(m, next.spawn(nil).Restore(saveOf(m, agent)))
		return next
	},
}

func TestEditedTasks(t *testing.T) {
	eachCase(t, editedTasks, func(m mode, r revision) {
		for name, route := range passages {
			g := m.load(r.scripts)
			agent := g.spawn(nil)
			g.play(1)
			require.Equal(m, r.said, route(m, g, agent, r.edited()).play(2), name)
			if name != "reloaded" {
				continue
			}
			if report := g.reports[0]; r.said == "halted" {
				require.Len(m, report.Abandoned, 1)
				require.Equal(m, []any{agent, "t.lua", bt.Failure}, []any{report.Abandoned[0].Agent, report.Abandoned[0].File, agent.Status()})
			} else {
				require.Empty(m, report.Outdated)
			}
		}
	})
}

func TestATaskGoesOnInFilesThatHaveMoved(t *testing.T) {
	const (
		helper = `return { talk = function(run) local word = function() return 101 end run:yield() say(word()) end }`
		quest  = `local h = require "h" return bt.task("quest", function(_, _, _, run) h.talk(run) say("v1") end)`
	)
	before := oneFile("", `bt.once { (require "quest") }`).and("h.lua", helper).and("quest.lua", quest)
	after := revision{scripts: oneFile("", `bt.once { (require "zone.hunt") }`).and("lib/dialog.lua", helper).and("zone/hunt.lua", quest),
		edits: []string{"v1", "v2", "101", "102", `"h"`, `"lib.dialog"`}}.edited()
	eachCase(t, passages, func(m mode, route func(mode, *game, *bt.Agent, folder) *game) {
		g := m.load(before)
		agent := g.spawn(nil)
		g.play(1)
		clear(g.fsys)
		require.Equal(m, "102, v2", route(m, g, agent, after).play(1))
	})
}

func TestAnUninterruptibleTaskEndsUnderItsOldCode(t *testing.T) {
	r := revision{scripts: oneFile(`local h = require "h" local function land() say("local v1") end function roar() say("global v1") end`,
		`bt.task("slam", { interruptible = false, exit = function(_, _, p, run) say("exit v1", p.word, run.outcome) end,
			tick = function(_, bb, p, run)
				local function cry() say("closure v1") end
				bb.state = h.STATES.DOWN
				run:yield() run:sleep(0.5)
				land() roar() cry() h.shake() say(h.old_name, p.word, bb.state == h.STATES.DOWN)
				bb.state = h.STATES.UP
			end }) { word = "v1" }`).
		and("h.lua", `return { old_name = 1, STATES = { UP = {}, DOWN = {} }, shake = function() say("module v1") end }`),
		edits: []string{"v1", "v2", "run:yield() run:sleep(0.5)", "", "old_name", "new_name", "bb.state = h.STATES.DOWN", "say(bb.state == h.STATES.UP)"}}
	bothWays(t, func(m mode) {
		g := m.load(r.scripts)
		agent := g.spawn(nil)
		g.play(1)
		for range 2 {
			report := g.edit(r.edited())
			require.Empty(m, report.Abandoned)
			require.Empty(m, report.Outdated)
			require.NoError(m, g.Tick(frame))
		}
		require.Equal(m, "local v1, global v1, closure v1, module v1, 1 v1 true, exit v1 v1 success", g.play(1))
		require.NoError(m, agent.Restore(saveOf(m, agent)))
		require.Equal(m, "true, local v2, global v2, closure v2, module v2, 1 v2 false, exit v2 v2 success", g.play(1))
	})
}

func TestAClosureOfAnotherAgentDoesNotGetItsHoldersActor(t *testing.T) {
	r := revision{scripts: doing(`if actor == "ann" then bt.squad.f = function() return "v1" end elseif bb.f or bt.squad.f then bb.f = bb.f or bt.squad.f say(bb.f()) end`),
		edits: []string{`"v1"`, "actor"}}
	g := mode{T: t}.load(r.scripts)
	ann, bob := g.spawn("ann", bt.WithSquad("s")), g.spawn("bob", bt.WithSquad("s"))
	g.play(2)
	require.NoError(t, ann.Close())
	require.NoError(t, bob.Restore(saveOf(t, bob)))
	require.Len(t, g.edit(r.edited()).Outdated, 1)
	require.Equal(t, "v1", g.play(1))
}

func TestAClassThatIsGoneCostsOnlyTheTaskThatHoldsIt(t *testing.T) {
	const class = `Old = { __index = { f = function() return 1 end } }`
	for body, said := range map[string]string{
		`local o = { setmetatable({}, M.Old) } run:yield() say(o[1]:f())`: "halted",
		`run.o = setmetatable({}, M.Old) run:yield() say(1)`:              "halted",
		`local o = setmetatable({}, M.Old) run:yield() say(1)`:            "1, success",
		`local o = setmetatable({}, M.Old) bb.t = { o } run:yield()`:      "",
	} {
		r := revision{scripts: tasking("local M = { "+class+" }", body), edits: []string{class, ""}}
		g, next := mode{T: t}.load(r.scripts), mode{T: t}.load(r.edited())
		agent := g.spawn(nil)
		g.play(1)
		if err := next.spawn(nil).Restore(saveOf(t, agent)); said == "" {
			require.ErrorContains(t, err, "Old")
		} else {
			require.NoError(t, err)
			require.Equal(t, said, next.play(1), body)
		}
	}
}

func TestAnOldExitRunsWhereTheNewCodeHasNone(t *testing.T) {
	g := mode{T: t}.load(tasking("", "run:yield()", "interruptible = false,"))
	agent := g.spawn(nil)
	g.play(1)
	g.edit(oneFile("", `bt.once { bt.task("task", function() end) }`))
	require.NoError(t, agent.Close())
	require.Equal(t, "halted", g.play(0))
}

func TestATaskWithNoExitOutlivesARivalThatLoses(t *testing.T) {
	g := mode{T: t}.load(oneFile("", `bt.selector { bt.task("rival", function() return false end),
		bt.task("work", function(_, _, _, run) say("start") run:sleep(0.5) say("end") end) }`))
	g.spawn(nil)
	require.Equal(t, "start, end", g.play(3))
}
