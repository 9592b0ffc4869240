package compile_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// generator writes random leaves. Most expressions have the type that their place wants, so that programs get far
// before they fail; some do not, so that the VM's share of every operation is reached too.
type generator struct {
	*rand.Rand
	out strings.Builder
	// variables holds the names in scope for each type.
	variables map[string][]string
	names     int
	// helpers is how many of them may be called, which keeps calls from going round in circles.
	helpers, loops int
}

const prelude = `local bt = require "bt"
local LIMITS = { near = 3, list = { 4, 5, 6 }, name = "wolf", inner = { x = 2, y = 7 } }
local Class = {}
Class.__index = Class
function Class.new(x) return setmetatable({ x = x, y = 1 }, Class) end
function Class:sum(n) return self.x + self.y + (n or 0) end
Class.__add = function(a, b) return 40 end
Class.__concat = function(a, b) return "joined" end
Class.__eq = function(a, b) return true end
local ORIGIN = Class.new(5)
local function two(a) return a, 2 end
local function none() end
local function some(n) if n then return 1, 2, 3 end end
local function count(...) return select("#", ...) end
local function fact(n) if n <= 1 or n > 9 or n ~= n then return 1 end return n * fact(n - 1) end
local Point = {}
Point.__index = Point
local function point(x, y) return setmetatable({ x = x, y = y }, Point) end
function Point.__add(a, b) return point(a.x + b.x, a.y + b.y) end
function Point.__unm(a) return point(-a.x, -a.y) end
function Point.__lt(a, b) return a.x < b.x end
function Point.__call(a, n) return a.x * n end
function Point.__tostring(a) return a.x .. "," .. a.y end
local Heir = setmetatable({}, { __index = Class })
Heir.__index = Heir
function Heir:sum(n) return Class.sum(self, n) * 2 end
local Watched = { __index = function(_, key) return #tostring(key) end, __newindex = function(t, key, v) rawset(t, key, { v }) end }
local function adder(n) return function(x) return x + n end end
local function counter(n) return function(x) n = n + x return n end end
local function holder(t) return function(x) return #t + x end end
local function sum(...) local total = 0 for _, n in ipairs({ ... }) do total = total + n end return total end
local function pass(...) return ... end
local function sorted(list, order) local t = { unpack(list) } table.sort(t, order) return t end
local function upto(n) local i = 0 return function() i = i + 1 if i <= n then return i end end end
local RULES = { adder(1), function(x) return -x end, math.floor }
local function show(v, depth)
  if type(v) == "function" then return tostring(select(2, pcall(v, 0))) end
  if type(v) ~= "table" or depth == 0 then return type(v) == "table" and "table" or tostring(v) end
  local parts = {}
  for key, item in pairs(v) do parts[#parts + 1] = show(key, depth - 1) .. "=" .. show(item, depth - 1) end
  return "{" .. table.concat(parts, " ") .. "}"
end
local function twice(f, x) return f(f(x)) end
local function each(list, f) for i = 1, #list do f(list[i], i) end end
local function fold(list, f, total) for _, item in ipairs(list) do total = f(total, item) end return total end
local function fib(n) if n < 2 or n > 6 or n ~= n then return n end return fib(n - 1) + fib(n - 2) end
local function at(t, i) return t[i] or t[i + 1] or #t end
local function dot(a, b, c, d) return a * b + c * d - (a - d) * 2 end
local function blame(n) if n > 5 then error("too big", 2) end return n end
`

// forms lists the expressions of each type. A word in capitals after $ is another expression.
var forms = map[string][]string{
	"NUM": {
		"1", "2", "0.5", "-3", "0", "7", "actor.hp", "actor.level", "actor.pos.x", "actor.pos.y", "bb.n", "bb[p.key]", "p.limit",
		"p.port", "LIMITS.near", "LIMITS.inner.y", "bb.delta", "bb.now", "run.elapsed", "(run.count or 0)", "world.time",
		"$NUM + $NUM", "$NUM - $NUM", "$NUM * $NUM", "($NUM) / ($NUM)", "($NUM) % ($NUM)", "($NUM) ^ 2", "2 ^ ($NUM)", "-($NUM)",
		"($BOOL and $NUM or $NUM)", "($BOOL and 1 or 2)", "math.min($NUM, $NUM)", "math.max($NUM, $NUM)", "math.floor($NUM)",
		"math.max($NUM, $NUM, $NUM)", "math.sqrt($NUM)", "math.abs($NUM)", "math.random()", "math.random(3)", "math.random(2, 5)",
		"#$LIST", "#($STR)", "#actor.friends", "($VEC).x", "($VEC).y", "($UNIT).hp", "($UNIT).pos.x", "(($LIST)[1] or 0)",
		"actor:move($NUM, $NUM)", "actor:distance($UNIT)", "actor:log($NUM)", "($UNIT):log($NUM)", "actor.pos:dot($VEC)",
		"actor:split()", "two($NUM)", "fact($NUM)", "blame($NUM)", "count($ANY, some($BOOL))", "count(none())", "double($NUM)",
		"ORIGIN:sum($NUM)", "Class.new($NUM):sum()", "(Class.new(1) + $NUM)", "bb:get('other', $NUM)", "(bb['k' .. actor.level] or 0)",
		"actor:move(two($NUM))", "math.max(two($NUM))", "assert($NUM, 'no')", "('10' + $NUM)", "(actor.tags.wolf or 0)", "$HELPER",
		"($FUNC)($NUM)", "($FUNC)($NUM)", "sum($NUM, pass($NUM, $NUM))", "sum(unpack($LIST))", "(select(2, pass($NUM, $NUM)))", "point($NUM, 1)($NUM)",
		"setmetatable({ x = $NUM, y = 0 }, Heir):sum($NUM)", "setmetatable({}, Watched)[$STR]", "(select(2, pcall(blame, 1)))",
		"(($STR):find('o') or 0)", "(($STR):byte() or 0)", "(tonumber($STR) or 1)", "bit.band($NUM, 7)", "(table.remove(bb.list) or 0)",
		"twice($FUNC, $NUM)", "fold($LIST, function(total, n) return total + n * $NUM end, 0)", "fib($NUM)", "at($LIST, $NUM)",
		"dot($NUM, $NUM, $NUM, $NUM)", "(function(x) return x - $NUM end)($NUM)", "(bb.map[$NUM] and 1 or 0)",
	},
	"FUNC": {
		"math.abs", "RULES[actor.level % 3 + 1]", "(bb.f or math.ceil)", "(run.f or RULES[1])", "adder($NUM)", "counter($NUM)", "holder($LIST)",
		"function(x) return x + $NUM end", "function(...) return sum(...) + $NUM end", "function(x) bb.n = $NUM return x, x end",
		"function(x) return blame(x) end", "function(x) local inner = function() x = x + $NUM end inner() bb.f = inner return x end",
	},
	"NODE": {
		"{}", "(bb.node or {})", "(run.node or {})", "bb.map", "{ $ANY, next = $NODE }", "{ [$NODE] = $ANY }", "{ $NODE, $FUNC, at = $VEC }",
		"setmetatable({ a = 1 }, Watched)", "setmetatable({}, { __index = $NODE })", "bt.copy($NODE)", "(bt.events('ping')[1] and { 1 } or {})",
	},
	"BOOL": {
		"true", "false", "nil", "actor.alive", "run.first", "bb.missing", "$NUM < $NUM", "$NUM <= $NUM", "$NUM > $NUM",
		"$NUM >= $NUM", "$NUM == $NUM", "($ANY) ~= ($ANY)", "($ANY) == ($ANY)", "($ANY) == nil", "not ($ANY)", "($BOOL and $BOOL)",
		"($BOOL or $BOOL)", "($ANY) == 'wolf'", "($ANY) ~= false", "$STR == $STR", "$STR < $STR", "$UNIT == $UNIT", "$UNIT ~= actor", "$VEC == $VEC", "actor.id == ($UNIT).id",
		"point($NUM, 0) < point($NUM, 0)", "(pcall(blame, $NUM))", "(pcall($FUNC, $ANY))", "$NODE == $NODE",
	},
	"STR": {
		"'a'", "'wolf'", "actor.name", "p.key", "LIMITS.name", "($STR .. $NUM)", "($STR .. '-' .. $STR)", "type($ANY)",
		"tostring($NUM)", "($STR):upper()", "string.format('%.2f', $NUM)", "($UNIT).name", "(Class.new(1) .. $STR)",
		"($STR):sub(2, 4)", "($STR):rep(2)", "(($STR):match('%a+') or '')", "(($STR):gsub('%a', function(c) return c .. $NUM end))",
		"table.concat(sorted($LIST), $STR)", "tostring(point($NUM, 2))", "show($NODE, 2)",
	},
	"VEC": {
		"actor.pos", "bb.home", "LIMITS.inner", "{ x = $NUM, y = $NUM }", "{ y = $NUM, x = $NUM }", "actor.pos:add($VEC)", "($UNIT).pos",
		"(point($NUM, $NUM) + $VEC)", "(-point($NUM, 1))",
	},
	"UNIT": {"actor", "actor.friends[1]", "actor.friends[2]", "bb.foe", "(actor.target or actor)", "world:pick($NUM)"},
	"LIST": {
		"LIMITS.list", "actor.scores", "bb.list", "{ $NUM, $NUM }", "{ $NUM, two($NUM) }", "{}", "{ some($BOOL) }", "{ $NUM, nil, 3 }",
		"sorted($LIST)", "sorted($LIST, function(a, b) return a + $NUM > b end)", "{ pass($NUM, $NUM) }", "{ ($STR):byte(1, 3) }",
	},
	"ANY": {
		"$NUM", "$BOOL", "$STR", "$VEC", "$UNIT", "$LIST", "$FUNC", "$NODE", "$NODE", "nil", "actor.id", "actor.nope", "undefined", "actor:fail()", "none()",
		"{ a = $ANY, b = $ANY }", "actor.tags", "actor:stop()", "actor:explode()", "bb.now", "Class.new(2)", "ORIGIN", "actor.tags[$ANY]", "($ANY)[$ANY]",
	},
}

var statements = []string{
	"bb.n = $NUM", "bb[p.key] = $NUM", "bb.other = $NUM", "bb.any = $ANY", "bb.home = $VEC", "bb['k' .. actor.level] = $NUM",
	"bb:set('other', $NUM)", "actor.hp = $NUM", "actor.level = math.random(4)", "actor.level = $NUM", "actor.name = $STR",
	"actor.pos = $VEC", "actor.pos.x = $NUM", "actor.target = $UNIT", "bb.foe.hp = $NUM", "actor.scores[1] = $NUM",
	"actor.tags.wolf = $NUM", "p.port = $NUM", "run.count = $NUM", "run.last = $ANY", "bb.list[#bb.list + 1] = $NUM",
	"table.insert(bb.list, $NUM)", "actor:log($NUM)", "actor:note($ANY)", "actor:note(run.last)", "actor:aim($VEC)", "actor:stop()",
	"bb.n, actor.hp = actor.hp, bb.n", "bb.n, bb.other, run.count = two($NUM)", "actor.hp, bb.list[1] = $NUM, $NUM, actor:log(9)",
	"actor.friends[1].pos.y = $NUM", "bb.map[$STR] = $ANY", "bb.map[$UNIT] = $NUM", "bt.emit('ping', $ANY)",
	"bb.f = $FUNC", "run.f = $FUNC", "bb.node = $NODE", "run.node = $NODE", "do local t = $NODE t[$NODE] = $ANY end", "do local t = $NODE t.next = $ANY end",
	"do local t = $NODE t[{ t }] = $NODE bb.node = t end", "table.insert($NODE, $ANY)", "bb.list = sorted($LIST)", "table.sort(bb.list)",
	"each($LIST, function(n, i) bb.n = n + i + $NUM end)", "bb.map[$NUM] = $ANY", "for i = 1, 3 do i = i + $NUM actor:log(i) end",
	"do local held = $ANY local function swap(v) held, v = v, held return v end bb.any = swap($ANY) run.f = function() return swap(0) end end",
}

var mistakes = []string{
	"actor.id = $NUM", "LIMITS.near = $NUM", "p.limit = $NUM", "bb.now = 1", "run.first = true", "error('stop')", "error({ code = 1 })",
	"bb.home.x = $NUM", "bb.missing.x = $NUM", "bb.missing:hit(actor:log(1))", "actor:nope(actor:log(2))", "actor.log(1)",
	"actor:log(1, 2)", "bb[bb.missing] = 1", "bb.map[bb.missing] = 1", "for _ = 1, $ANY do break end", "for _ in ipairs($ANY) do end",
	"for _ in pairs($ANY) do end", "assert($BOOL, $STR)", "actor.pos.z = 1", "actor.pos.x = $ANY", "actor.scores[9] = 1",
}

func pickOne[T any](g *generator, items []T) T { return items[g.IntN(len(items))] }

func (g *generator) expression(kind string, depth int) string {
	if g.IntN(150) == 0 {
		kind = "ANY"
	}
	if names := g.variables[kind]; len(names) > 0 && g.IntN(3) == 0 {
		return pickOne(g, names)
	}
	if kind == "HELPER" {
		if g.helpers == 0 {
			return "3"
		}
		return g.fill(fmt.Sprintf("helper%d(actor, bb, p, run, $NUM)", g.IntN(g.helpers)), depth-1)
	}
	form := pickOne(g, forms[kind])
	for depth <= 0 && strings.Contains(form, "$") {
		form = pickOne(g, forms[kind])
	}
	return g.fill(form, depth-1)
}

func (g *generator) fill(form string, depth int) string {
	before, after, found := strings.Cut(form, "$")
	if !found {
		return form
	}
	rest := strings.TrimLeft(after, "ABCDEFGHIJKLMNOPQRSTUVWXYZ")
	inner := g.expression(after[:len(after)-len(rest)], depth)
	if strings.HasPrefix(inner, "-") || g.IntN(30) == 0 {
		inner = "\n" + inner // also parts an expression's lines, and keeps two minus signs from being a comment
	}
	return before + inner + g.fill(rest, depth)
}

func (g *generator) line(form string) { g.out.WriteString(g.fill(form, 3) + ";\n") }

func (g *generator) open(form string) { g.out.WriteString(g.fill(form, 2) + "\n") }

func (g *generator) declare(kind string) string {
	g.names++
	name := fmt.Sprint("v", g.names)
	g.variables[kind] = append(g.variables[kind], name)
	return name
}

// scope writes a block. Its header declares what it needs, and its end sees the block's variables.
func (g *generator) scope(depth int, header func(), result, end string) {
	outer := map[string][]string{}
	for kind, names := range g.variables {
		outer[kind] = names
	}
	header()
	for range 1 + g.IntN(4) {
		g.statement(depth-1, result)
	}
	switch n := g.IntN(8); {
	case n == 0 && g.loops > 0:
		g.line("break")
	case n == 1:
		g.line("return " + result)
	}
	g.open(end)
	g.variables = outer
}

func (g *generator) statement(depth int, result string) {
	kind := pickOne(g, []string{"NUM", "NUM", "NUM", "BOOL", "STR", "VEC", "UNIT", "LIST", "FUNC", "NODE"})
	switch n := g.IntN(100); {
	case n == 0:
		g.line(pickOne(g, mistakes))
	case n < 20:
		value := g.expression(kind, 3)
		g.line("local " + g.declare(kind) + " = " + value)
	case n < 24:
		value := g.fill(pickOne(g, []string{"two($NUM)", "actor:split()", "$NUM, $NUM", "$NUM, $HELPER", "$HELPER, 1, 2"}), 2)
		g.line("local " + g.declare("NUM") + ", " + g.declare("NUM") + " = " + value)
	case n < 32 && len(g.variables[kind]) > 0:
		a, b := pickOne(g, g.variables[kind]), pickOne(g, g.variables[kind])
		g.line(pickOne(g, []string{a + " = $" + kind, a + ", " + b + " = " + b + ", " + a, a + " = $BOOL and $" + kind + " or " + b}))
	case n < 34 && len(g.variables["VEC"]) > 0:
		g.line(pickOne(g, g.variables["VEC"]) + pickOne(g, []string{".x = $NUM", ".z = $ANY", ".y = nil"}))
	case n < 70 || depth <= 0:
		g.line(pickOne(g, statements))
	case n < 80:
		g.scope(depth, func() { g.open("if $BOOL then") }, result, "end")
	case n < 86:
		g.scope(depth, func() { g.open("if $BOOL then") }, result, "")
		g.scope(depth, func() { g.open(pickOne(g, []string{"else", "elseif $BOOL then"})) }, result, "end")
	case n < 88:
		g.scope(depth, func() { g.open("do") }, result, "end")
	default:
		g.loops++
		g.loop(depth, result)
		g.loops--
	}
}

func (g *generator) loop(depth int, result string) {
	over := func(subject string, kinds ...string) func() {
		return func() {
			subject = g.fill(subject, 1)
			names := make([]string, len(kinds))
			for i, kind := range kinds {
				names[i] = g.declare(kind)
			}
			g.open("for " + strings.Join(names, ", ") + subject + " do")
		}
	}
	g.names++
	counter := fmt.Sprint("turns", g.names)
	switch g.IntN(7) {
	case 5:
		g.scope(depth, over(pickOne(g, []string{" in upto(2)", " in ('12'):gmatch('.')", " in next, { $NUM }"}), "NUM"), result, "end")
	case 0:
		g.scope(depth, over(pickOne(g, []string{" = 1, 3", " = 3, 1, -1", " = 0.1, 1, 0.3", " = '1', 2", " = 1, #actor.scores"}), "NUM"), result, "end")
	case 1:
		g.scope(depth, over(" in ipairs(actor.friends)", "NUM", "UNIT"), result, "end")
	case 2:
		g.scope(depth, over(pickOne(g, []string{" in ipairs(actor.scores)", " in ipairs({ $NUM, $NUM })", " in ipairs(LIMITS.list)"}), "NUM", "NUM"), result, "end")
	case 3:
		g.scope(depth, over(pickOne(g, []string{" in pairs($VEC)", " in pairs(actor.tags)"}), "STR", "NUM"), result, "end")
	case 4:
		g.line("local " + counter + " = 0")
		g.scope(depth, func() { g.open("while " + counter + " < 3 do " + counter + " = " + counter + " + 1") }, result, "end")
	default:
		g.line("local " + counter + " = 0")
		g.scope(depth, func() { g.open("repeat " + counter + " = " + counter + " + 1") }, result, "until "+counter+" > 2 or $BOOL;")
	}
}

func (g *generator) function(header, result string) {
	g.variables = map[string][]string{}
	g.open(header)
	if strings.HasSuffix(header, " n)") {
		g.variables["NUM"] = []string{"n"}
	}
	for range 1 + g.IntN(5) {
		g.statement(2, result)
	}
	g.line("return " + result)
	g.open("end")
}

func randomScript(seed uint64) string {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 1))}
	g.out.WriteString(prelude)
	for ; g.helpers < 2; g.helpers++ {
		g.function(fmt.Sprintf("local function helper%d(actor, bb, p, run, n)", g.helpers), pickOne(g, []string{"$NUM", "$NUM, $NUM"}))
	}
	g.function("local function tick(actor, bb, p, run)", pickOne(g, []string{"$BOOL and SUCCESS or RUNNING", "$NUM > 2", "RUNNING"}))
	g.open(`local function look(actor, bb, p, run)
  actor:note(show({ bb.node, bb.any, bb.map, bb.f, run.node, run.last, run.f, bt.events("ping") }, 4))
  return tick(actor, bb, p, run)
end
bt.tree { name = "t", blackboard = { n = 4, x = 1, gold = 9, list = { 1, 2 }, map = {} },
  bt.action("random", ` + pickOne(g, []string{"tick", "look"}) + `) { key = "x", limit = 6, port = bt.from "gold" } }`)
	return g.out.String()
}
