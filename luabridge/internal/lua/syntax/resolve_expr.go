package syntax

import (
	"slices"

	"github.com/yuin/gopher-lua/ast"

	"github.com/btlua/btlua/bt"
)

var operators = map[string]Op{
	"+": Add, "-": Subtract, "*": Multiply, "/": Divide, "%": Modulo, "^": Power,
	"<": Less, "<=": AtMost, ">": Greater, ">=": AtLeast, "==": Equal, "~=": Unequal, "and": And, "or": Or,
}

// values resolves a list, whose last expression may give any number of values.
func (r *resolver) values(exprs []ast.Expr) []*Expr { return r.wanted(exprs, len(exprs)+1) }

// wanted is values where only count of them are wanted.
func (r *resolver) wanted(exprs []ast.Expr, count int) []*Expr {
	out := make([]*Expr, len(exprs))
	for i, e := range exprs {
		out[i] = r.expr(e)
	}
	if last := len(exprs) - 1; last >= 0 && count > len(exprs) {
		out[last].Open = givesSeveral(exprs[last])
	}
	return out
}

func givesSeveral(expr ast.Expr) bool {
	switch e := expr.(type) {
	case *ast.FuncCallExpr:
		return !e.AdjustRet
	case *ast.Comma3Expr:
		return !e.AdjustRet
	}
	return false
}

func anyCalls(exprs []*Expr) bool {
	return slices.ContainsFunc(exprs, func(e *Expr) bool { return e != nil && e.Calls })
}

func (r *resolver) expr(source ast.Expr) *Expr {
	r.descend(source)
	out := &Expr{Source: source}
	switch e := source.(type) {
	case *ast.TrueExpr:
		out.Value = bt.Bool(true)
	case *ast.FalseExpr:
		out.Value = bt.Bool(false)
	case *ast.NumberExpr:
		f, ok := ParseNumber(e.Value)
		if out.Value = bt.Number(f); !ok {
			panic(refusal(e.Line(), "malformed number `"+Describe(e)+"`", ""))
		}
	case *ast.StringExpr:
		out.Value = r.chunk.text(e.Value)
	case *ast.Comma3Expr:
		if out.Op = Varargs; !r.fn.Variadic {
			panic(refusal(e.Line(), "cannot use '...' outside a vararg function", ""))
		}
	case *ast.IdentExpr:
		if out.Op, out.Var = Variable, r.find(e.Value); out.Var == nil {
			out.Op, out.Value = Global, bt.String(e.Value)
		}
	case *ast.FunctionExpr:
		out.Op, out.Func = Closure, r.function(e, "")
		r.weight += closureWeight + entryWeight*len(out.Func.Captures)
	case *ast.TableExpr:
		r.table(out, e)
	case *ast.FuncCallExpr:
		r.call(out, e)
	case *ast.AttrGetExpr:
		r.binary(out, Index, e.Object, e.Key)
		borrow(out.X)
	case *ast.ArithmeticOpExpr:
		r.binary(out, operators[e.Operator], e.Lhs, e.Rhs)
	case *ast.RelationalOpExpr:
		r.binary(out, operators[e.Operator], e.Lhs, e.Rhs)
	case *ast.LogicalOpExpr:
		out.Op, out.X = operators[e.Operator], r.expr(e.Lhs)
		before := r.weight
		out.Y = r.expr(e.Rhs)
		if cost := r.arm(before); cost > 0 {
			out.Y = &Expr{Op: Charged, Cost: int32(cost), X: out.Y, Calls: out.Y.Calls, Source: e.Rhs}
		}
	case *ast.StringConcatOpExpr:
		out.Op, out.List = Concat, []*Expr{r.expr(e.Lhs)}
		if rest := r.expr(e.Rhs); rest.Op == Concat {
			out.List = append(out.List, rest.List...)
		} else {
			out.List = append(out.List, rest)
		}
		r.weight += joinWeight
	case *ast.UnaryNotOpExpr:
		out.Op, out.X = Not, r.expr(e.Expr)
	case *ast.UnaryLenOpExpr:
		out.Op, out.X = Length, borrow(r.expr(e.Expr))
	case *ast.UnaryMinusOpExpr:
		out.Op, out.X = Negate, r.expr(e.Expr)
		if f, ok := out.X.Value.Number(); ok {
			out.Op, out.X, out.Value = Constant, nil, bt.Number(-f)
		}
	}
	out.Calls = out.Op == Call || anyCalls([]*Expr{out.X, out.Y}) || anyCalls(out.List) || anyCalls(out.Keys)
	r.depth -= nestingWeight
	return out
}

func borrow(e *Expr) *Expr {
	if e.Op == Index {
		e.Access = Borrow
	}
	return e
}

func (r *resolver) binary(out *Expr, op Op, x, y ast.Expr) {
	if out.Op, out.X, out.Y = op, r.expr(x), r.expr(y); op == Power {
		r.weight += powerWeight
	}
	if out.X.Op != Variable || !out.Y.Calls {
		return
	}
	v := r.hidden("(operand)")
	r.afterwards = append(r.afterwards, func() {
		if rest := *out; r.readLate(out.X) && out.Access != Place {
			rest.Y, rest.Calls = use(v, y), false
			*out = Expr{Op: Let, Var: v, X: out.Y, Y: &rest, Calls: true, Source: out.Source}
		}
	})
}

// readLate reports whether e is a variable of this function that a call could change. Lua 5.1 reads such an operand
// only when it performs the operation, so that `n + add()` sees what add did to n.
func (r *resolver) readLate(e *Expr) bool {
	return e.Op == Variable && e.Var.Owner == r.fn && e.Var.Boxed()
}

func (r *resolver) call(out *Expr, e *ast.FuncCallExpr) {
	if out.Op = Call; e.Func != nil {
		out.X = r.expr(e.Func)
	} else {
		out.X, out.Y = r.expr(e.Receiver), &Expr{Value: bt.String(e.Method), Source: e}
		if out.X.Op == Index {
			out.X.Access = Subject
		}
	}
	out.List = r.values(e.Args)
	r.weight += callWeight
	r.fn.Calls++
}

func (r *resolver) table(out *Expr, e *ast.TableExpr) {
	out.Op, out.Keys, out.List = Table, make([]*Expr, len(e.Fields)), make([]*Expr, len(e.Fields))
	for i, field := range e.Fields {
		if field.Key != nil {
			out.Keys[i] = r.expr(field.Key)
		}
		out.List[i] = r.expr(field.Value)
		out.List[i].Open = field.Key == nil && i == len(e.Fields)-1 && givesSeveral(field.Value)
		if key, ok := field.Key.(*ast.StringExpr); ok {
			name(out.List[i], key.Value)
		}
	}
	r.weight += tableWeight + entryWeight*len(e.Fields)
}
