package syntax

import "github.com/yuin/gopher-lua/ast"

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
