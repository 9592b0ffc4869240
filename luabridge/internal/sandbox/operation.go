package sandbox

import (
	"fmt"

	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"
)

type operationKey struct {
	node ast.PositionHolder
	kind operationKind
}

type operationKind int

const (
	evaluation operationKind = iota
	assignment
	placement
)

// Operation returns a function that performs only the operation of a node of
// c, on operands already evaluated, with the result or the error that the
// original code gives. Its arguments are:
//
//	IdentExpr, for a global   none
//	AttrGetExpr               object, key
//	a binary operator         left, right
//	a unary operator          operand
//	FuncCallExpr              the function or receiver, then the arguments
//	NumberForStmt             init, limit, step, which it returns as numbers
//
// The first request for a node compiles it, and later ones are cheap.
func (c *Chunk) Operation(node ast.PositionHolder, env *lua.LTable) *lua.LFunction {
	return c.operation(operationKey{node, evaluation}, env)
}

// Assignment is like Operation for a store: (object, key, value).
func (c *Chunk) Assignment(target *ast.AttrGetExpr, env *lua.LTable) *lua.LFunction {
	return c.operation(operationKey{target, assignment}, env)
}

// Place is like Operation for an inner indexing of an assignment's target:
// (object, key). See Placer.
func (c *Chunk) Place(inner *ast.AttrGetExpr, env *lua.LTable) *lua.LFunction {
	return c.operation(operationKey{inner, placement}, env)
}

func (c *Chunk) operation(key operationKey, env *lua.LTable) *lua.LFunction {
	proto, ok := c.operations.Load(key)
	if !ok {
		r := &repairer{chunk: c}
		proto, _ = c.operations.LoadOrStore(key, r.build(r.isolate(key)))
	}
	return &lua.LFunction{Proto: proto.(*lua.FunctionProto), Env: env}
}

// isolate wraps one operation in a function whose parameters are its operands.
func (r *repairer) isolate(key operationKey) *ast.FunctionExpr {
	node := key.node
	params := &ast.ParList{Names: []string{"(1)", "(2)", "(3)"}}
	x := []ast.Expr{r.name(node, "(1)"), r.name(node, "(2)"), r.name(node, "(3)")}
	give := func(results ...ast.Expr) []ast.Stmt {
		return []ast.Stmt{from(r, node, &ast.ReturnStmt{Exprs: results})}
	}
	var body []ast.Stmt
	switch n := node.(type) {
	case *ast.IdentExpr:
		body = give(r.name(n, n.Value))
	case *ast.FuncCallExpr:
		params = &ast.ParList{Names: params.Names[:1], HasVargs: true}
		call := from(r, n, &ast.FuncCallExpr{Func: x[0], Args: []ast.Expr{from(r, n, &ast.Comma3Expr{})}})
		if n.Func == nil {
			call.Func, call.Receiver, call.Method = nil, x[0], n.Method
		}
		if !r.chunk.tailCalls[n] {
			r.siteOf(call).role = rolePlainCall
		}
		body = give(call)
	case *ast.NumberForStmt:
		// The loop checks the three, and multiplying converts them.
		loop := from(r, n, &ast.NumberForStmt{Name: "(i)", Init: x[0], Limit: x[1], Step: x[2]})
		loop.Stmts = []ast.Stmt{from(r, n, &ast.BreakStmt{})}
		for i := range x {
			x[i] = from(r, n, &ast.ArithmeticOpExpr{Operator: "*", Lhs: x[i], Rhs: from(r, n, &ast.NumberExpr{Value: "1"})})
		}
		body = append([]ast.Stmt{loop}, give(x...)...)
	default:
		if operands(node) == nil {
			panic(fmt.Sprintf("sandbox: a %T has no operation", node))
		}
		e := r.operator(node.(ast.Expr), x)
		switch body = give(e); key.kind {
		case assignment:
			body = []ast.Stmt{r.store(node, e, x[2])}
		case placement:
			r.siteOf(e).role = rolePlace
		}
	}
	syntax := &ast.FunctionExpr{ParList: params}
	syntax.SetLine(node.Line())
	fn := from(r, node, &ast.FunctionExpr{ParList: params, Stmts: body})
	r.siteOf(fn).info = &functionInfo{chunk: r.chunk, syntax: syntax, name: "a function"}
	return fn
}
