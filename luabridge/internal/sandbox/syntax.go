package sandbox

import (
	"strconv"
	"strings"

	"github.com/yuin/gopher-lua/ast"
)

// Inspect visits statements and expressions in source order, parents first.
// It skips the children of a node for which visit returns false.
func Inspect(stmts []ast.Stmt, visit func(ast.PositionHolder) bool) {
	inspect(visit, stmts...)
}

func inspect[N ast.PositionHolder](visit func(ast.PositionHolder) bool, nodes ...N) {
	for _, n := range nodes {
		if node := ast.PositionHolder(n); node != nil && visit(node) {
			inspectStmt(visit, node)
			inspectExpr(visit, node)
		}
	}
}

func inspectStmt(visit func(ast.PositionHolder) bool, node ast.PositionHolder) {
	switch n := node.(type) {
	case *ast.AssignStmt:
		inspect(visit, n.Lhs...)
		inspect(visit, n.Rhs...)
	case *ast.LocalAssignStmt:
		inspect(visit, n.Exprs...)
	case *ast.FuncCallStmt:
		inspect(visit, n.Expr)
	case *ast.DoBlockStmt:
		inspect(visit, n.Stmts...)
	case *ast.WhileStmt:
		inspect(visit, n.Condition)
		inspect(visit, n.Stmts...)
	case *ast.RepeatStmt:
		inspect(visit, n.Stmts...)
		inspect(visit, n.Condition)
	case *ast.IfStmt:
		inspect(visit, n.Condition)
		inspect(visit, n.Then...)
		inspect(visit, n.Else...)
	case *ast.NumberForStmt:
		inspect(visit, n.Init, n.Limit, n.Step)
		inspect(visit, n.Stmts...)
	case *ast.GenericForStmt:
		inspect(visit, n.Exprs...)
		inspect(visit, n.Stmts...)
	case *ast.FuncDefStmt:
		inspect(visit, n.Name.Func, n.Name.Receiver, ast.Expr(n.Func))
	case *ast.ReturnStmt:
		inspect(visit, n.Exprs...)
	}
}

func inspectExpr(visit func(ast.PositionHolder) bool, node ast.PositionHolder) {
	switch n := node.(type) {
	case *ast.TableExpr:
		for _, field := range n.Fields {
			inspect(visit, field.Key, field.Value)
		}
	case *ast.FuncCallExpr:
		inspect(visit, n.Func, n.Receiver)
		inspect(visit, n.Args...)
	case *ast.FunctionExpr:
		inspect(visit, n.Stmts...)
	default:
		inspect(visit, operands(node)...)
	}
}

// operands returns the operands of an operator or an indexing.
func operands(node ast.PositionHolder) []ast.Expr {
	switch n := node.(type) {
	case *ast.AttrGetExpr:
		return []ast.Expr{n.Object, n.Key}
	case *ast.LogicalOpExpr:
		return []ast.Expr{n.Lhs, n.Rhs}
	case *ast.RelationalOpExpr:
		return []ast.Expr{n.Lhs, n.Rhs}
	case *ast.StringConcatOpExpr:
		return []ast.Expr{n.Lhs, n.Rhs}
	case *ast.ArithmeticOpExpr:
		return []ast.Expr{n.Lhs, n.Rhs}
	case *ast.UnaryMinusOpExpr:
		return []ast.Expr{n.Expr}
	case *ast.UnaryNotOpExpr:
		return []ast.Expr{n.Expr}
	case *ast.UnaryLenOpExpr:
		return []ast.Expr{n.Expr}
	}
	return nil
}

// receiver stands for the operand before the colon of a method call.
const receiver = -1

// operandName describes an operand of node, if it is a variable, a field or a
// call. Operand 0 of a call is the function.
func operandName(node ast.PositionHolder, i int) string {
	var e ast.Expr
	if call, ok := node.(*ast.FuncCallExpr); ok {
		switch {
		case call.Func != nil:
			e = call.Func
		case i == receiver:
			e = call.Receiver
		default:
			return Describe(call.Receiver) + ":" + shorten(call.Method, maxName)
		}
	} else if all := operands(node); 0 <= i && i < len(all) {
		e = all[i]
	}
	switch e.(type) {
	case *ast.IdentExpr, *ast.AttrGetExpr, *ast.FuncCallExpr:
		return Describe(e)
	}
	return ""
}

const (
	maxName        = 40
	maxDescription = 80
)

// Describe returns a short text that reads like the source of e.
func Describe(e ast.Expr) string {
	const levels = 6
	return shorten(describe(e, levels), maxDescription)
}

func describe(e ast.Expr, levels int) string {
	if levels == 0 {
		return "..."
	}
	operand := func(e ast.Expr) string {
		if _, field := e.(*ast.AttrGetExpr); !field && len(operands(e)) == 2 {
			return "(" + describe(e, levels-1) + ")"
		}
		return describe(e, levels-1)
	}
	switch e := e.(type) {
	case *ast.AttrGetExpr:
		if key, ok := e.Key.(*ast.StringExpr); ok && isName(key.Value) {
			return operand(e.Object) + "." + key.Value
		}
		return operand(e.Object) + "[" + describe(e.Key, levels-1) + "]"
	case *ast.FuncCallExpr:
		args := "..."
		if len(e.Args) <= 2 {
			parts := make([]string, len(e.Args))
			for i, arg := range e.Args {
				parts[i] = describe(arg, min(levels-1, 3))
			}
			args = strings.Join(parts, ", ")
		}
		if e.Func == nil {
			return operand(e.Receiver) + ":" + shorten(e.Method, maxName) + "(" + args + ")"
		}
		return operand(e.Func) + "(" + args + ")"
	case *ast.LogicalOpExpr:
		return operand(e.Lhs) + " " + e.Operator + " " + operand(e.Rhs)
	case *ast.RelationalOpExpr:
		return operand(e.Lhs) + " " + e.Operator + " " + operand(e.Rhs)
	case *ast.ArithmeticOpExpr:
		return operand(e.Lhs) + " " + e.Operator + " " + operand(e.Rhs)
	case *ast.StringConcatOpExpr:
		return operand(e.Lhs) + " .. " + describe(e.Rhs, levels-1)
	case *ast.UnaryMinusOpExpr:
		return "-" + operand(e.Expr)
	case *ast.UnaryNotOpExpr:
		return "not " + operand(e.Expr)
	case *ast.UnaryLenOpExpr:
		return "#" + operand(e.Expr)
	}
	return describeAtom(e)
}

func describeAtom(e ast.Expr) string {
	switch e := e.(type) {
	case *ast.NilExpr:
		return "nil"
	case *ast.TrueExpr:
		return "true"
	case *ast.FalseExpr:
		return "false"
	case *ast.NumberExpr:
		return shorten(e.Value, maxName)
	case *ast.StringExpr:
		return strconv.Quote(shorten(e.Value, maxName))
	case *ast.IdentExpr:
		return shorten(e.Value, maxName)
	case *ast.TableExpr:
		return "{...}"
	case *ast.FunctionExpr:
		return "function"
	}
	return "..."
}

// isName reports whether s is a short Lua identifier.
func isName(s string) bool {
	if s == "" || len(s) > maxName {
		return false
	}
	for i, c := range []byte(s) {
		letter := c == '_' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
		if !letter && (i == 0 || c < '0' || c > '9') {
			return false
		}
	}
	return true
}
