package lua_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/yuin/gopher-lua/ast"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/lua/syntax"
)

func TestEditorsHabitsKeepLineNumbers(t *testing.T) {
	const body = "local s = [[é\n]] -- ñ\nerror(s .. #s)"
	for _, source := range []string{
		"\n" + body, "\xef\xbb\xbf\n" + body, "#!/usr/bin/env lua\n" + body,
		strings.ReplaceAll("\xef\xbb\xbf#!lua\n"+body, "\n", "\r\n"),
	} {
		assert.EqualError(t, failure(t, source), "test.lua:4: é\n3")
	}
}

func numbered(n int, format string) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, format, i)
	}
	return b.String()
}

var refused = []luaCase{
	{"syntax", "\nlocal x = = 1", ":2: syntax error near `=`"},
	{"missing end", "if x then\nx()\n", ":2: syntax error at the end of the file"},
	{"open string", "\nx = 'a\ny = 1", ":2: unterminated string"},
	{"curly quote", "\nx = “a”", ":2: a non-ASCII character"},
	{"number", "\nx = 1e+x", ":2: malformed number"},
	{"comment like a long bracket", "\n--[=x", ":2: invalid multiline comment"},
	{"goto", "\ngoto done\n::done::", ":2: `goto`"},
	{"goto as a name", "\nactor:goto(1)", ":2: `goto`"},
	{"break", "\nbreak", ":2: no loop to break"},
	{"varargs", "\nlocal function f() return ... end", ":2: cannot use '...'"},
	{"UTF-16", "\xff\xfex\x00=\x001\x00", "UTF-16"},
	{"UTF-16 without a BOM", "x\x00=\x001\x00", "UTF-16"},
	{"bytecode", "\x1bLuaQ", "precompiled"},
	{"binary", "\x7fELF\x02\x01\x00\x00", "binary"},
	{"size", repeated(syntax.MaxSource+1, " "), "the limit is"},
	{"nested tables", "x = " + repeated(200000, "{") + repeated(200000, "}"), "nests"},
	{"nested blocks", repeated(50000, "do ") + repeated(50000, "end "), "nests"},
	{"unary chain", "x = " + repeated(500000, "#") + "x", "nests"},
	{"call chain", "f" + repeated(200000, "()"), "nests"},
	{"sum", "x = x" + repeated(200000, "+x"), "nests"},
	{"elseif chain", "if x then " + repeated(30000, "elseif x then ") + "end", "nests"},
	{"functions", repeated(5000, "f = function() end "), "functions"},
	{"locals", numbered(201, "local v%d "), "local variables"},
	{"targets", "a" + repeated(100000, ",a.b") + " = 1", "too many targets"},
}

func TestRefusedSources(t *testing.T) {
	for _, c := range refused {
		t.Run(c.name, func(t *testing.T) {
			_, err := syntax.Parse("test.lua", []byte(c.source))
			var e *bt.Diagnostic
			require.ErrorAs(t, err, &e)
			assert.Contains(t, e.Error(), c.want)
			assert.Equal(t, "test.lua", e.File)
			assert.Positive(t, e.Line)
		})
	}
}

func TestLargeSourcesThatFit(t *testing.T) {
	assert.Equal(t, "20000 301", text(t, "return #{"+numbered(20000, "%d,")+"}, select('#', 1"+repeated(300, ", 1")+")"))
	parse(t, "")
	parse(t, "#!lua")
	assert.Equal(t, "499", text(t, "local x = 499 if not x then "+numbered(500, "elseif x == %d then return x ")+"end"))
	assert.Equal(t, "1 AB 2", text(t, "local t = {"+numbered(2000, "k%d = 1,")+"} t.last = 'ab' g = 2 return t.k1999, t.last:upper(), g"))
}

func parse(t *testing.T, source string) *syntax.Chunk {
	chunk, err := syntax.Parse("test.lua", []byte(source))
	require.NoError(t, err)
	return chunk
}

func TestInspectVisitsInSourceOrder(t *testing.T) {
	chunk := parse(t, `a[b] = c .. -d  local _ = { e, [f] = not g }  function h:m() return i:m(j) end
		while k do repeat l() until m end  if n then do o() end else for _ = p, q do r() end end  for _ in s do t(skipped + 1) end`)
	names := ""
	syntax.Inspect(chunk.Stmts, func(node ast.PositionHolder) bool {
		if name, ok := node.(*ast.IdentExpr); ok {
			names += name.Value
		}
		_, sum := node.(*ast.ArithmeticOpExpr)
		return !sum
	})
	assert.Equal(t, "abcdefghijklmnopqrst", names)
}

func TestDescribe(t *testing.T) {
	for _, source := range []string{
		"actor:distance_to(bb.mouse)", `(a or {...})[1]["b c"]`, "(a + 1) * -b", "not (#t >= 2)", `a .. "b" .. c`, "f(nil, true)", "f(...)",
	} {
		chunk := parse(t, "return "+source)
		assert.Equal(t, source, syntax.Describe(chunk.Stmts[0].(*ast.ReturnStmt).Exprs[0]))
	}
}

// BenchmarkRefusals times how long each source takes to be refused.
func BenchmarkRefusals(b *testing.B) {
	for _, c := range refused {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				if _, err := syntax.Parse("test.lua", []byte(c.source)); err == nil {
					b.Fatal("it compiled")
				}
			}
		})
	}
}
