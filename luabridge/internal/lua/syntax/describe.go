package syntax

import (
	"strconv"
	"strings"

	"github.com/yuin/gopher-lua/ast"
)

// Receiver stands for the operand before the colon of a method call.
const Receiver = -1

// OperandName describes an operand of node, if it is a variable, a field or a
// call. Operand 0 of a call is the function.
func OperandName(node ast.PositionHolder, i int) string {
	var e ast.Expr
	if call, ok := node.(*ast.FuncCallExpr); ok {
		switch {
		case call.Func != nil:
			e = call.Func
		case i == Receiver:
			e = call.Receiver
		default:
			return Describe(call.Receiver) + ":" + Shorten(call.Method, MaxName)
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

// The lengths to which messages cut a name and an expression.
const (
	MaxName        = 40
	maxDescription = 80
)

// Describe returns a short text that reads like the source of e.
func Describe(e ast.Expr) string {
	const levels = 6
	return Shorten(describe(e, levels), maxDescription)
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
		if key, ok := e.Key.(*ast.StringExpr); ok && IsName(key.Value) {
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
			return operand(e.Receiver) + ":" + Shorten(e.Method, MaxName) + "(" + args + ")"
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
		return Shorten(e.Value, MaxName)
	case *ast.StringExpr:
		return strconv.Quote(Shorten(e.Value, MaxName))
	case *ast.IdentExpr:
		return Shorten(e.Value, MaxName)
	case *ast.TableExpr:
		return "{...}"
	case *ast.FunctionExpr:
		return "function"
	}
	return "..."
}

// IsName reports whether s is a short Lua identifier.
func IsName(s string) bool {
	if s == "" || len(s) > MaxName {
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

// Shorten cuts text to about limit bytes, at a whole character.
func Shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "..."
}
