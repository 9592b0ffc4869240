package sandbox_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"

	"github.com/btlua/btlua/luabridge/internal/sandbox"
)

// outcome is all that a caller sees of a call, but for the traceback.
func (w *world) outcome(fn lua.LValue, args ...lua.LValue) []string {
	w.Fuel = sandbox.DefaultBudget
	results, err := w.CallMulti(fn, nil, args...)
	if err != nil {
		return []string{err.Error(), err.Hint}
	}
	var texts []string
	for _, v := range results {
		texts = append(texts, v.Type().String(), sandbox.ToString(w.L, v))
	}
	return texts
}

func TestOperationsAgreeWithTheirSource(t *testing.T) {
	w, _ := objectWorld(t)
	values, err := w.CallMulti(w.compile(`
		local function blame() error("blamed", 2) end
		local meta = { __add = blame, __index = blame, __lt = blame, __concat = function() return 1 end }
		return nil, true, 2, "010", "len", { 5 }, setmetatable({}, meta), blame, math.modf, h, list`), nil)
	require.Nil(t, err)
	frozen := w.value(`return {}`)
	sandbox.Freeze(frozen)
	values = append(values, frozen)

	for _, code := range []string{
		"return a[b]", "return a + b", "return a % b", "return a .. b", "return a > b", "return a ~= b", "return -a", "return #a",
		"return a(b)", "return a:rep(b)", "return missing", "a[b] = nil",
	} {
		fn := w.value("return function(a, b)\n\n" + code + " end").(*lua.LFunction)
		chunk, syntax := sandbox.Syntax(fn)
		var operation *lua.LFunction
		switch s := syntax.Stmts[0].(type) {
		case *ast.ReturnStmt:
			operation = chunk.Operation(s.Exprs[0], w.globals)
		case *ast.AssignStmt:
			operation = chunk.Assignment(s.Lhs[0].(*ast.AttrGetExpr), w.globals)
		}
		for _, a := range values {
			for _, b := range values {
				assert.Equal(t, w.outcome(fn, a, b), w.outcome(operation, a, b), "%s with %v, %v", code, a, b)
			}
		}
	}
}

func TestOperationsOfStatements(t *testing.T) {
	w, _ := objectWorld(t)
	chunk, _ := sandbox.Syntax(w.compile("for _ = a, b do end\np.x.y = 1\nf()"))
	loop := chunk.Operation(chunk.Stmts[0], w.globals)
	assert.Equal(t, []string{"number", "10", "number", "2", "number", "1"}, w.outcome(loop, lua.LString("010"), lua.LNumber(2), lua.LNumber(1)))
	assert.Equal(t, "test.lua:1: 'for' limit must be a number, but is nil", w.outcome(loop, lua.LNumber(1), lua.LNil, lua.LNumber(1))[0])

	inner := chunk.Stmts[1].(*ast.AssignStmt).Lhs[0].(*ast.AttrGetExpr).Object.(*ast.AttrGetExpr)
	assert.Equal(t, "p@x", w.outcome(chunk.Place(inner, w.globals), w.value("return p"), lua.LString("x"))[1])
	assert.Equal(t, "p.x", w.outcome(chunk.Operation(inner, w.globals), w.value("return p"), lua.LString("x"))[1])

	call := chunk.Operation(chunk.Stmts[2].(*ast.FuncCallStmt).Expr, w.globals)
	assert.Equal(t, "test.lua:3: blamed", w.outcome(call, w.value(`return function() error("blamed", 2) end`))[0])
}
