package lua_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// prelude is shared by all random programs. show leaves out what may rightly
// differ between implementations: addresses, messages, and the sign of NaN or 0.
const prelude = `
local log = {}
local function show(v)
  local t = type(v)
  if t == "number" then return v ~= v and "nan" or v == 0 and "0" or tostring(v) end
  if t == "table" or t == "function" then return t end
  return tostring(v)
end
local function out(...) --[[rest]]
  for i = 1, select("#", ...) do log[#log + 1] = show((select(i, ...))) end
  log[#log + 1] = ";"
  return ...
end
local function num(v) --[[rest]] return type(v) == "number" and v == v and v ~= 0 and v or 3 end
local function str(v) return (show(v):sub(1, 8)) end
local function tab(v) return type(v) == "table" and v or { 7, 8, x = 9 } end
local function key(v) if v == nil or v ~= v then return "x" end return v end
local function none() --[[rest]] end
local function many(...) --[[rest]] return 1, nil, ... end
local function try(f, ...) if pcall(f, ...) then out "ok" else out "failed" end end
local function call(f, ...) if type(f) == "function" then return f(...) end return f, ... end
local function count(_, i) i = (i or 0) + 1 if i < 3 then return i, i * 2 end end
local function dump(t)
  t = tab(t)
  local n = 0
  for _ in next, t do n = n + 1 end
  out(n, t[1], t[2], t[3], t[50], t[51], t[52], t[101], t.x, t.y)
end
local meta = {
  __index = function(_, k) return (out(k)) end,
  __newindex = function(_, k, v) out(k, v) end,
  __call = function(_, ...) return ... end,
  __add = function(a, b) out(a, b) return 1 end,
  __mod = function(a, b) out(a, b) return 2 end,
  __unm = function() return 3 end,
  __concat = function(a, b) return str(a) .. str(b) end,
  __eq = function() return out(1) end,
  __lt = function() return out(nil) end,
}
local O, P = setmetatable({}, meta), setmetatable({}, meta)
local T = { 1, 2, x = 3 }
function T:m(...) return self.y, ... end
G1, G2 = 1, false
`

// generator writes random programs that lean on what gopher-lua miscompiles.
type generator struct {
	*rand.Rand
	names         []string
	serial        int
	inLoop, extra bool // whether break, and ..., are allowed
}

func randomProgram(seed uint64) string {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0)), names: []string{"a", "b", "c"}, extra: true}
	return prelude + "try(function(a, b, ...)\nlocal c = 'c'\n" + g.block(3, 8) +
		"out(a, b, c, G1, G2) dump(T)\nend, 1, nil, 5, 6)\nreturn table.concat(log, ' ')\n"
}

func (g *generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g *generator) fresh() string {
	g.serial++
	if g.IntN(5) == 0 {
		return g.pick(g.names...)
	}
	return fmt.Sprint("v", g.serial)
}

// fill picks a template and expands it: E is an expression, L a list of them,
// N a number, V a variable and A the target of an assignment.
func (g *generator) fill(depth int, templates ...string) string {
	var b strings.Builder
	for i, part := range strings.Split(g.pick(templates...), "$") {
		if i > 0 {
			b.WriteString(g.expand(part[0], depth-1))
			part = part[1:]
		}
		b.WriteString(part)
	}
	return b.String()
}

func (g *generator) expand(kind byte, depth int) string {
	switch kind {
	case 'E':
		return g.expr(depth)
	case 'L':
		return g.fill(depth+1, "$E", "$E", "$E, $E", "$E, $E, $E")
	case 'N':
		return g.fill(depth+1, "num($E)", "num($V)", "2", "-7", "0.5", "010", "'010'", "1e3", "(5 % -3)")
	case 'V':
		return g.pick(g.names...)
	}
	return g.fill(depth+1, "$V", "$V", "$V", "$V", "G1", "G2", "T.x", "T.y", "T[key($V)]", "tab($V).x", "O[$E]")
}

func (g *generator) expr(depth int) string {
	if depth <= 0 || g.IntN(5) == 0 {
		if g.extra && g.IntN(8) == 0 {
			return g.pick("...", "(...)")
		}
		return g.fill(0, "$V", "$V", "$V", "$V", "nil", "true", "false", "1", "2", "'s'", "G1", "G2", "T.x", "T.y", "none()")
	}
	switch g.IntN(12) {
	case 0, 1, 2, 3:
		return g.fill(depth, "$E and $E", "$E or $E", "($E and $E)", "($E or $E)", "$E and $E or $E", "not $E", "not ($E)")
	case 4, 5:
		return g.fill(depth, "($E == $E)", "$V ~= $V", "$N + 0 < num($E)", "num($E) >= 2", "str($E) <= 's'", "O == P", "O <= P", "O > P")
	case 6:
		return g.fill(depth, "$N + $N", "$N * $N - $N", "$N % $N", "$N / $N", "- $N", "#str($E)", "O + ($E)", "$N % O", "-O")
	case 7:
		return g.fill(depth, "str($E) .. $N", "$N .. 's' .. str($E)", "'s' .. O .. $N .. 't'", "(str($V) .. 'a') .. str($V)")
	case 8, 9:
		return g.fill(depth, "out($L)", "(out($L))", "many($L)", "T:m($L)", "(T:m($V))", "O($L)", "call($L)", "select('#', $L)",
			"tab($E)[$E]", "O[$E]", "(str($V):gsub('s', 't'))")
	case 10:
		return g.constructor(depth)
	}
	return g.fill(depth, "function() return $V end")
}

func (g *generator) constructor(depth int) string {
	var fields []string
	if g.IntN(4) == 0 {
		fields = slices.Repeat([]string{"4"}, []int{48, 49, 50, 100}[g.IntN(4)])
		depth = 1
	}
	for range g.IntN(4) {
		fields = append(fields, g.fill(depth, "$E", "$E", "x = $E", "y = many($V)", "[key($V)] = $E", "many($V)"))
	}
	return "{" + strings.Join(fields, ", ") + "}"
}

func (g *generator) block(depth, most int, names ...string) string {
	outer := g.names
	g.names = slices.Concat(outer, names)
	defer func() { g.names = outer }()
	var b strings.Builder
	for range g.IntN(most + 1) {
		b.WriteString(g.stmt(depth) + ";\n")
	}
	return b.String()
}

func (g *generator) body(depth int, names ...string) string {
	defer func(inLoop bool) { g.inLoop = inLoop }(g.inLoop)
	g.inLoop = true
	return g.block(depth-1, 4, names...)
}

// function returns a parameter list and a body. It may call only the prelude's
// functions and those that return a variable, so every program ends.
func (g *generator) function(depth int) string {
	defer func(inLoop, extra bool, names []string) { g.inLoop, g.extra, g.names = inLoop, extra, names }(g.inLoop, g.extra, g.names)
	params := []string{g.fresh(), g.fresh()}[:g.IntN(3)]
	g.names = slices.Concat(g.names, params)
	if g.inLoop, g.extra = false, g.IntN(2) == 0; g.extra {
		params = append(params, "...")
	}
	return "(" + strings.Join(params, ", ") + ")\n" + g.block(depth-1, 4) + g.fill(3, "", "return $L", "out($V) error('x')") + " end"
}

func (g *generator) stmt(depth int) string {
	if depth > 0 && g.IntN(5) < 2 {
		return g.compound(depth)
	}
	switch g.IntN(10) {
	case 0, 1:
		names := []string{g.fresh(), g.fresh(), g.fresh()}[:1+g.IntN(3)]
		values := g.fill(3, "", " = $L", " = $L", " = function() return $V end")
		g.names = append(g.names, names...)
		return "local " + strings.Join(names, ", ") + values
	case 2, 3:
		return g.fill(4, "out($L)", "out($V, $V, $V)", "dump($E)", "out(call($V))")
	case 4:
		if g.inLoop {
			return g.fill(3, "do break end", "if $E then break end", "if $E then local z = $E; $V = function() return z end; break end")
		}
	}
	return g.fill(3, "$A = $E", "$V = $E", "$V = $E", "$A = $L", "$A, $A = $L", "$V, $V = $V, $V", "$A, $A, $A = $L")
}

func (g *generator) compound(depth int) string {
	x, y := g.fresh(), g.fresh()
	switch g.IntN(9) {
	case 0:
		return g.fill(3, "if $E then\n") + g.block(depth-1, 3) + "end"
	case 1:
		return g.fill(3, "if $E then\n") + g.block(depth-1, 2) + g.fill(3, "elseif $E then\n") + g.block(depth-1, 2) +
			"else\n" + g.block(depth-1, 2) + "end"
	case 2:
		return "for " + x + g.fill(2, " = 1, 2", " = 3, 1, -2", " = '1', 2", " = 1, #str($E), 4") + " do\n" + g.body(depth, x) + "end"
	case 3:
		names := []string{x, y}[:1+g.IntN(2)]
		over := g.fill(2, "count", "count, $E", "count, many()", "count, $E, 1", "ipairs { 5, $L }", "next, out { 5 }", "('ab'):gmatch '.'")
		return "for " + strings.Join(names, ", ") + " in " + over + " do\n" + g.body(depth, names...) + "end"
	case 4:
		return g.fill(3, "do local n = 0 while $E do n = n + 1 if n > 2 then break end\n") + g.body(depth) + "end end"
	case 5:
		return "do local n = 0 repeat do\n" + g.body(depth) + g.fill(3, "end n = n + 1 until $E or n > 1 end")
	case 6:
		return "try(function" + g.function(depth) + g.fill(2, ", $L)")
	case 7:
		return "do local function f" + g.function(depth) + g.fill(2, " try(function() out(f($V, $V)) end) end")
	}
	return "do\n" + g.block(depth-1, 4) + "end"
}
