package luabridge_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// taskHelpers is what random tasks call. Each of the helpers pauses.
const taskHelpers = `
local function rest(run, n) run:yield() return n end
local function relay(run, ...) local count = select("#", ...) run:sleep(0.25) return count, ... end
local function onward(run, n) return rest(run, n + 1) end
local function deep(run, n) if n > 0 then return 1 + deep(run, n - 1) end run:yield() return 0 end
local Walker = {} Walker.__index = Walker
function Walker:step(run, by) self.at = self.at + rest(run, by) return self.at end
local function counter(run) local n = 0 return function() n = n + rest(run, 1) return n end end
local kit = { twice = function(run, f) for i = 1, 2 do f(run, i) end end }
local ROUTE = { { x = 1 }, { x = 2 }, north = { x = 3 } }
`

// statement is a line of a random task, or with an end, a block.
type statement struct {
	text, end string
	body      []*statement
	// plain says that it neither pauses nor declares anything.
	plain bool
	// idle says that it makes no difference to what the task says.
	idle bool
}

// taskMaker writes random tasks. Each say has a tag of its own, which outside loops begins with "once".
type taskMaker struct {
	*rand.Rand
	serial, loops int
	numbers       []string
}

func newTaskMaker(seed uint64) *taskMaker {
	return &taskMaker{Rand: rand.New(rand.NewPCG(seed, 11)), numbers: []string{"sum"}}
}

func (g *taskMaker) pick(options ...string) string { return options[g.IntN(len(options))] }

func (g *taskMaker) name(prefix string) string {
	g.serial++
	return fmt.Sprint(prefix, g.serial)
}

func (g *taskMaker) number() string {
	return g.pick(g.pick(g.numbers...), g.pick("2", "3", "p.n", "bb.now", "run.n"))
}

// expression may pause.
func (g *taskMaker) expression(depth int) string {
	if depth == 0 {
		return g.number()
	}
	a, b := g.expression(depth-1), g.expression(g.IntN(depth))
	return strings.NewReplacer("A", a, "B", b).Replace(g.pick(
		"rest(run, A)", "onward(run, A)", "(A + B)", "(A - rest(run, B))", "(relay(run, A, nil, B))", "walker:step(run, A)", "walker:step(run, rest(run, A))", "#('x'):rep(rest(run, 2))",
		"tally()",
		"select(-1, relay(run, A, B))", "(A > 4 and rest(run, B) or 1)", "#{ A, relay(run, B) }", "math.max(A, deep(run, 2))",
		"#(A .. rest(run, B))", "-rest(run, A)", "(rest(run, false) or A)", "({ 5, 6 })[rest(run, A) > 3 and 1 or 2]", "select(2, pcall(math.abs, A))",
		"({ x = A, y = rest(run, B) }).x", "(function(n) return n + rest(run, A) end)(B)",
	))
}

func (g *taskMaker) say() *statement {
	tag := "once"
	if g.loops > 0 {
		tag = "again"
	}
	return &statement{text: fmt.Sprintf("say(%q, %s, 1)", g.name(tag), g.number()), plain: true}
}

func (g *taskMaker) pause() *statement {
	return &statement{text: g.pick("run:yield()", "run:yield()", "run:sleep(0.5)", "rest(run, 1)", `run:await { "never", timeout = 0.5 }`,
		`run:await { "e", timeout = 0.5, where = function(n) return n > sum end }`, "Walker.step(walker, run, 1)", "kit.twice(run, rest)",
		`bt.emit("e", 1) run:await("e")`, "do local from = bb.now run:wait_until(function() return bb.now >= from + p.n / 8 end) end")}
}

func (g *taskMaker) block(depth int, declared ...string) (out []*statement) {
	defer func(scope int) { g.numbers = g.numbers[:scope] }(len(g.numbers))
	g.numbers = append(g.numbers, declared...)
	for range 2 + g.IntN(3) {
		switch v, kind := g.name("v"), g.IntN(5+min(depth, 1)*3); kind {
		case 0, 1:
			out = append(out, g.pause())
		case 2:
			out = append(out, &statement{text: "local " + v + " = " + g.expression(2)})
			g.numbers = append(g.numbers, v)
		case 3:
			out = append(out, &statement{text: g.pick("sum", "run.n", "stock.a", "seen[sum]", "sum, stock.b") + " = " + g.expression(1) + g.pick(", 1", "")})
		case 4:
			out = append(out, &statement{text: fmt.Sprintf("local %s = 0 bb.f = function() %[1]s = %[1]s + 1 return %[1]s end", v)},
				g.pause(), &statement{text: "sum = (bb.f or tally)() + " + v})
		case 5:
			out = append(out, &statement{text: "if " + g.expression(1) + " > 2 then", body: g.block(depth - 1), end: "else say(sum) end"})
		default:
			out = append(out, g.loop(v, depth))
		}
		out = append(out, g.say())
	}
	return out
}

func (g *taskMaker) loop(v string, depth int) *statement {
	form := [][2]string{
		{"for V = 1, 2 do", "end"},
		{"for _, V in ipairs { 4, 5 } do", "end"},
		{"for _, at in pairs(ROUTE) do local V = at.x", "end"},
		{"do local t = { 7, a = 1, b = 2 } for k, V in pairs(t) do t[k] = nil", "end end"},
		{`for word in ("a bc"):gmatch "%a+" do local V = #word`, "end"},
		{"for V in function(_, n) if n < 2 then return n + 1 end end, nil, 0 do", "end"},
		{"do local V = 0 while V < 2 do V = V + 1", "end end"},
		{"do local V = 0 repeat V = V + 1", "until rest(run, V) > 1 end"},
		{"for V = rest(run, 2), rest(run, 1), -1 do", "end"},
		{"for _, V in ipairs(rest(run, { 4, 5, 6 })) do", "if V == 5 then break end end"},
		{"for V = 1, 2 do stock[V] = function() V = V + 1 return V end", "sum = sum + stock[1]() end"},
		{"do local V = 0 while rest(run, V) < 2 do V = V + 1", "end end"},
		{"do local function each(V, ...)", "if ... then return each(...) end end each(1, 2) end"},
	}[g.IntN(13)]
	g.loops++
	defer func() { g.loops-- }()
	return &statement{text: strings.ReplaceAll(form[0], "V", v), body: g.block(depth-1, v), end: strings.ReplaceAll(form[1], "V", v)}
}

// taskScript returns scripts that run a task once. Each line is followed by spacing.
func taskScript(body *statement, spacing string) folder {
	var lines []string
	var write func(*statement)
	write = func(s *statement) {
		lines = append(lines, s.text+";")
		if s.end != "" {
			lines[len(lines)-1] = s.text
		}
		for _, inner := range s.body {
			write(inner)
		}
		lines = append(lines, s.end)
	}
	write(body)
	return folder{"t.lua": treeOf(spacing+taskHelpers+strings.Join(lines, "\n"+spacing), "bt.once { task { n = 4 } }")}
}

func (g *taskMaker) task() *statement {
	return &statement{
		text: `local task = bt.task("task", { exit = function(_, _, _, run) say("exit", run.outcome) end, tick = function(_, bb, p, run)
			say("start") run.n = 1
			local sum, stock, seen, walker, tally = 0, {}, {}, setmetatable({ at = 0 }, Walker), counter(run)`,
		body: g.block(2), end: "say(sum, run.n, stock.a, stock.b, walker.at) end })",
	}
}

// edit changes one of the task's blocks. A harmless edit adds or removes only what does not pause, or changes numbers.
func (g *taskMaker) edit(s *statement, harmless bool) {
	at := g.IntN(len(s.body))
	if inner := s.body[at]; len(inner.body) > 0 && g.IntN(2) == 0 {
		g.edit(inner, harmless)
		return
	}
	removable := s.body[at].plain || !harmless && !strings.Contains(s.body[at].text, "local")
	switch kind, v := g.IntN(6), g.name("new"); {
	case kind == 0 && removable && len(s.body) > 1:
		s.body = slices.Delete(s.body, at, at+1)
	case kind == 1:
		s.body[at].text = strings.NewReplacer("0.5", "0.75", ", 1)", ", 2)", "never", "seldom").Replace(s.body[at].text)
	case kind == 2:
		s.body = append(slices.Insert(s.body, at, &statement{text: "local " + v + " = sum * 0 + 7"}), &statement{text: "assert(" + v + " == 7)"})
	case kind == 3 && !harmless:
		s.body = slices.Insert(s.body, at, g.pause())
	case kind == 4 && !harmless && removable && !strings.ContainsAny(s.body[at].text, "v7"):
		moved := s.body[at]
		s.body = slices.Delete(s.body, at, at+1)
		s.body = slices.Insert(s.body, g.IntN(len(s.body)+1), moved)
	default:
		s.body = slices.Insert(s.body, at, &statement{text: fmt.Sprintf("say(%q)", v), plain: true})
	}
}

// idle lists statements that neither pause nor change what a task says. NEW stands for a new name.
var idle = []string{
	"bb.noise = 1", "bb.NEW = function() run, bb, p = run, bb, p end", "bb.noise = bb.now", `bt.emit("noise")`, "local NEW = sum", "local NEW, _ = math.modf(sum)", "for _ = 1, 2 do bb.noise = 2 end",
	"for _ in pairs(stock) do end", "if bb.noise then bb.noise = nil end", "local function NEW() return sum, stock end", "do local sum = 0 end",
	"table.sort({ 2, 1 }, function(a, b) return a < b end)", "bb.NEW = function() sum, stock, seen = sum, stock, seen end", "local NEW = { run = run }",
}

// fiddle adds an idle statement to one of the task's blocks, or takes one out again.
func (g *taskMaker) fiddle(s *statement) {
	at := g.IntN(len(s.body))
	switch inner := s.body[at]; {
	case inner.idle:
		s.body = slices.Delete(s.body, at, at+1)
	case len(inner.body) > 0 && g.IntN(4) > 0:
		g.fiddle(inner)
	default:
		s.body = slices.Insert(s.body, at, &statement{text: strings.ReplaceAll(g.pick(idle...), "NEW", g.name("idle")), idle: true})
	}
}
