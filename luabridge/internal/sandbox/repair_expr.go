package sandbox

import (
	"math"
	"strconv"

	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"
)

func (r *repairer) exprs(exprs []ast.Expr) []ast.Expr {
	out := make([]ast.Expr, len(exprs))
	for i, e := range exprs {
		out[i] = r.expr(e)
	}
	return out
}

func (r *repairer) expr(expr ast.Expr) ast.Expr {
	r.descend(expr, nestingWeight)
	defer func() { r.depth -= nestingWeight }()
	switch e := expr.(type) {
	case *ast.NilExpr:
		return from(r, e, &ast.NilExpr{})
	case *ast.TrueExpr:
		return from(r, e, &ast.TrueExpr{})
	case *ast.FalseExpr:
		return from(r, e, &ast.FalseExpr{})
	case *ast.NumberExpr:
		f, ok := ParseNumber(e.Value)
		if !ok {
			panic(refuse(e, "malformed number `"+Describe(e)+"`", ""))
		}
		return r.number(e, f)
	case *ast.StringExpr:
		r.constant(e, lua.LString(e.Value))
		return from(r, e, &ast.StringExpr{Value: e.Value})
	case *ast.Comma3Expr:
		return from(r, e, &ast.Comma3Expr{AdjustRet: e.AdjustRet})
	case *ast.IdentExpr:
		for s := r.scope; s != nil; s = s.outer {
			r.search(e, len(s.locals))
		}
		if r.search(e, r.depth); r.scope.resolve(e.Value) == nil {
			r.constant(e, lua.LString(e.Value))
		}
		return r.name(e, e.Value)
	case *ast.FunctionExpr:
		return r.function(e, "a function")
	case *ast.TableExpr:
		return r.table(e)
	case *ast.FuncCallExpr:
		return r.call(e)
	}
	return r.fold(expr, r.operator(expr, r.exprs(operands(expr))))
}

// value copies an expression that is given a name, for tracebacks.
func (r *repairer) value(e ast.Expr, name string) ast.Expr {
	out := r.expr(e)
	if info := r.siteOf(out).info; info != nil {
		info.name = functionName(name)
	}
	return out
}

func functionName(name string) string { return "`" + shorten(name, maxDescription) + "`" }

func (r *repairer) name(at ast.PositionHolder, name string) ast.Expr {
	return from(r, at, &ast.IdentExpr{Value: name})
}

// operator copies an operator or an indexing, with other operands.
func (r *repairer) operator(written ast.Expr, x []ast.Expr) ast.Expr {
	var out ast.Expr
	switch e := written.(type) {
	case *ast.AttrGetExpr:
		out = &ast.AttrGetExpr{Object: x[0], Key: x[1]}
	case *ast.LogicalOpExpr:
		out = &ast.LogicalOpExpr{Operator: e.Operator, Lhs: x[0], Rhs: x[1]}
	case *ast.RelationalOpExpr:
		out = &ast.RelationalOpExpr{Operator: e.Operator, Lhs: x[0], Rhs: x[1]}
	case *ast.ArithmeticOpExpr:
		out = &ast.ArithmeticOpExpr{Operator: e.Operator, Lhs: x[0], Rhs: x[1]}
	case *ast.StringConcatOpExpr:
		out = &ast.StringConcatOpExpr{Lhs: x[0], Rhs: x[1]}
	case *ast.UnaryMinusOpExpr:
		out = &ast.UnaryMinusOpExpr{Expr: x[0]}
	case *ast.UnaryNotOpExpr:
		out = &ast.UnaryNotOpExpr{Expr: x[0]}
	case *ast.UnaryLenOpExpr:
		out = &ast.UnaryLenOpExpr{Expr: x[0]}
	}
	return from(r, written, out)
}

// fold works out arithmetic on literals before gopher-lua can, with its own %.
func (r *repairer) fold(written, e ast.Expr) ast.Expr {
	var values [2]float64
	for i, operand := range operands(e) {
		literal, ok := operand.(*ast.NumberExpr)
		if !ok {
			return e
		}
		values[i], _ = strconv.ParseFloat(literal.Value, 64) // written by number
	}
	switch e := e.(type) {
	case *ast.UnaryMinusOpExpr:
		return r.number(written, -values[0])
	case *ast.ArithmeticOpExpr:
		return r.number(written, calculate(e.Operator[0], values[0], values[1])+0) // as at run time, never -0
	}
	return e
}

func (r *repairer) number(at ast.Expr, f float64) ast.Expr {
	if f == 0 && math.Signbit(f) { // as a constant it would merge with 0
		return from(r, at, &ast.UnaryMinusOpExpr{Expr: r.opaque(at, r.number(at, 0))})
	}
	r.constant(at, lua.LNumber(f))
	return from(r, at, &ast.NumberExpr{Value: strconv.FormatFloat(f, 'e', -1, 64)})
}

// constant accounts for the compiler's linear search for a constant.
func (r *repairer) constant(at ast.Expr, v lua.LValue) {
	i, known := r.scope.constants[v]
	if !known {
		i = len(r.scope.constants)
		r.scope.constants[v] = i
	}
	r.search(at, i)
}

func (r *repairer) search(at ast.Expr, steps int) {
	if r.searches += steps; r.searches > maxSearches {
		panic(refuse(at, "the file has too many different numbers, strings and names",
			"about 10,000 fit in a function: split the data among several functions or files"))
	}
}

// opaque returns `true and e`, which the compiler always puts in a register.
func (r *repairer) opaque(at ast.PositionHolder, e ast.Expr) ast.Expr {
	return from(r, at, &ast.LogicalOpExpr{Operator: "and", Lhs: from(r, at, &ast.TrueExpr{}), Rhs: e})
}

func (r *repairer) call(e *ast.FuncCallExpr) ast.Expr {
	out := from(r, e, &ast.FuncCallExpr{Method: e.Method, AdjustRet: e.AdjustRet})
	if e.Func != nil {
		out.Func = r.expr(e.Func)
	} else {
		r.constant(e, lua.LString(e.Method))
		out.Receiver = r.expr(e.Receiver)
	}
	out.Args = r.exprs(e.Args)
	return out
}

// table notes where each batch of list items belongs, which gopher-lua gets
// wrong at the end of a batch and past its 511th. It compiles the store of a
// batch at the site of the last field's key, or else of its value.
func (r *repairer) table(e *ast.TableExpr) ast.Expr {
	out := from(r, e, &ast.TableExpr{})
	items, batch := 0, lua.FieldsPerFlush
	for _, field := range e.Fields {
		var key, value ast.Expr
		if field.Key == nil {
			value = r.expr(field.Value)
			r.siteOf(value).stored = items - items%batch
			items++
		} else {
			key, value = r.expr(field.Key), r.single(field.Value)
			if name, ok := key.(*ast.StringExpr); ok && r.siteOf(value).info != nil {
				r.siteOf(value).info.name = functionName(name.Value)
			}
			r.siteOf(key).stored = items - items%batch
			if items%batch == 0 {
				r.siteOf(key).role |= roleNoItems
			}
		}
		out.Fields = append(out.Fields, &ast.Field{Key: key, Value: value})
	}
	if items > 511*batch { // it then ends in a word that passes for a move
		return r.opaque(e, out)
	}
	return out
}

// single copies e so that it gives exactly one value.
func (r *repairer) single(e ast.Expr) ast.Expr {
	out := r.expr(e)
	switch out := out.(type) {
	case *ast.FuncCallExpr:
		out.AdjustRet = true
	case *ast.Comma3Expr:
		out.AdjustRet = true
	}
	return out
}
