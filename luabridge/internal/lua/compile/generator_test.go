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
	},
	"BOOL": {
		"true", "false", "nil", "actor.alive", "run.first", "bb.missing", "$NUM < $NUM", "$NUM <= $NUM", "$NUM > $NUM",
		"$NUM >= $NUM", "$NUM == $NUM", "($ANY) ~= ($ANY)", "($ANY) == ($ANY)", "($ANY) == nil", "not ($ANY)", "($BOOL and $BOOL)",
		"($BOOL or $BOOL)", "$STR == $STR", "$STR < $STR", "$UNIT == $UNIT", "$UNIT ~= actor", "$VEC == $VEC", "actor.id == ($UNIT).id",
	},
	"STR": {
		"'a'", "'wolf'", "actor.name", "p.key", "LIMITS.name", "($STR .. $NUM)", "($STR .. '-' .. $STR)", "type($ANY)",
		"tostring($NUM)", "($STR):upper()", "string.format('%.2f', $NUM)", "($UNIT).name", "(Class.new(1) .. $STR)",
	},
	"VEC": {
		"actor.pos", "bb.home", "LIMITS.inner", "{ x = $NUM, y = $NUM }", "{ y = $NUM, x = $NUM }", "actor.pos:add($VEC)", "($UNIT).pos",
	},
	"UNIT": {"actor", "actor.friends[1]", "actor.friends[2]", "bb.foe", "(actor.target or actor)", "world:pick($NUM)"},
	"LIST": {"LIMITS.list", "actor.scores", "bb.list", "{ $NUM, $NUM }", "{ $NUM, two($NUM) }", "{}", "{ some($BOOL) }", "{ $NUM, nil, 3 }"},
	"ANY": {
		"$NUM", "$BOOL", "$STR", "$VEC", "$UNIT", "$LIST", "nil", "actor.id", "actor.nope", "undefined", "actor:fail()", "none()",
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
	"actor.friends[1].pos.y = $NUM", "bb.map[$STR] = $ANY", "bb.map[$UNIT] = $NUM", "bt.emit('ping', $NUM)",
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
	kind := pickOne(g, []string{"NUM", "NUM", "NUM", "BOOL", "STR", "VEC", "UNIT", "LIST"})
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
	switch g.IntN(6) {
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
	g.open(`bt.tree { name = "t", blackboard = { n = 4, x = 1, gold = 9, list = { 1, 2 }, map = {} },
  bt.action("random", tick) { key = "x", limit = 6, port = bt.from "gold" } }`)
	return g.out.String()
}
