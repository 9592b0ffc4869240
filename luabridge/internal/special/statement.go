package special

import (
	"slices"

	"github.com/yuin/gopher-lua/ast"

	"github.com/btlua/btlua/bt"
)

// statements compiles a scope. If it runs to its end, its value is that of end.
func (c *compiler) statements(stmts []ast.Stmt, end operand) operand {
	return c.scoped(stmts, func() operand { return end })
}

// scoped is statements for an end that is compiled inside the scope, and only if it can be reached.
func (c *compiler) scoped(stmts []ast.Stmt, end func() operand) operand {
	locals, free := len(c.locals), c.free
	result := c.rest(stmts, end)
	c.locals, c.free = c.locals[:locals], free
	return result
}

func (c *compiler) rest(stmts []ast.Stmt, end func() operand) operand {
	var b block
	for i, stmt := range stmts {
		c.count(stmt)
		switch s := stmt.(type) {
		case *ast.ReturnStmt:
			return b.finish(c.returning(s))
		case *ast.BreakStmt:
			return b.finish(known(leave))
		case *ast.IfStmt:
			// What follows an `if` whose first arm never falls through is its other arm, and needs no signal.
			if len(s.Else) == 0 && ends(s.Then) {
				return b.finish(c.branch(s, func() operand { return c.rest(stmts[i+1:], end) }))
			}
			arms := c.branch(s, func() operand { return c.statements(s.Else, known(proceed)) })
			if ends(s.Then) && ends(s.Else) {
				return b.finish(arms)
			}
			b.jump(arms)
		default:
			c.statement(&b, stmt)
		}
	}
	last := end()
	if n := len(b.steps) - 1; n >= 0 && b.steps[n].jump && last.value.Identical(proceed) {
		last, b.steps = computed(b.steps[n].eval), b.steps[:n]
	}
	return b.finish(last)
}

// ends reports whether the statements always return or break.
func ends(stmts []ast.Stmt) bool {
	if len(stmts) == 0 {
		return false
	}
	switch s := stmts[len(stmts)-1].(type) {
	case *ast.ReturnStmt, *ast.BreakStmt:
		return true
	case *ast.IfStmt:
		return ends(s.Then) && ends(s.Else)
	}
	return false
}

func (c *compiler) branch(s *ast.IfStmt, otherwise func() operand) operand {
	then := func() operand { return c.statements(s.Then, known(proceed)) }
	switch condition := c.expression(s.Condition); {
	case !condition.known():
		return choose(condition, c.arm(s, then), c.arm(s, otherwise))
	case condition.value.Truthy():
		return then()
	default:
		return otherwise()
	}
}

func (c *compiler) statement(b *block, stmt ast.Stmt) {
	switch s := stmt.(type) {
	case *ast.LocalAssignStmt:
		c.locals = append(c.locals, c.bind(b, c.assigned, s.Names, len(s.Exprs), c.list(s.Exprs), s)...)
	case *ast.AssignStmt:
		c.assign(b, s)
	case *ast.FuncCallStmt:
		b.do(c.expression(s.Expr))
	case *ast.DoBlockStmt:
		b.jump(c.statements(s.Stmts, known(proceed)))
	case *ast.NumberForStmt:
		b.jump(c.numericLoop(s))
	case *ast.GenericForStmt:
		b.jump(c.genericLoop(s))
	case *ast.WhileStmt:
		b.jump(c.whileLoop(s))
	case *ast.RepeatStmt:
		b.jump(c.repeatLoop(s))
	default:
		c.refuse(stmt, "defines a function")
	}
}

// list compiles the expressions of a list on demand.
func (c *compiler) list(exprs []ast.Expr) func(i int, open bool) operand {
	return func(i int, open bool) operand {
		if call, ok := exprs[i].(*ast.FuncCallExpr); ok && open && !call.AdjustRet {
			return c.call(call, true, false)
		}
		return c.expression(exprs[i])
	}
}

// values compiles a whole list, whose last expression may give several values.
func (c *compiler) values(exprs []ast.Expr) []operand {
	operands, value := make([]operand, len(exprs)), c.list(exprs)
	for i := range exprs {
		operands[i] = value(i, i == len(exprs)-1)
	}
	return operands
}

func (c *compiler) returning(s *ast.ReturnStmt) operand {
	if len(s.Exprs) == 1 {
		if call, ok := s.Exprs[0].(*ast.FuncCallExpr); ok && !call.AdjustRet {
			return c.call(call, c.open, true)
		}
		return c.expression(s.Exprs[0])
	}
	if c.open {
		return c.results(c.values(s.Exprs))
	}
	var b block
	return b.finish(c.bind(&b, nil, []string{""}, len(s.Exprs), c.list(s.Exprs), s)[0].operand)
}

// results gives several values at once.
//
//go:noinline
func (c *compiler) results(operands []operand) operand {
	evals := evalsOf(operands)
	return operand{open: true, eval: func(f *Frame) bt.Value {
		var room [4]bt.Value
		values := evaluate(f, evals, room[:0])
		if last := len(values) - 1; last >= 0 && values[last].Identical(several) {
			values = append(values[:last], f.results...)
		}
		if len(values) == 1 {
			return values[0]
		}
		f.results = append(f.results[:0], values...)
		return several
	}}
}

func evalsOf(operands []operand) []Eval {
	evals := make([]Eval, len(operands))
	for i, o := range operands {
		evals[i] = o.eval
	}
	return evals
}

func evaluate(f *Frame, evals []Eval, values []bt.Value) []bt.Value {
	for _, eval := range evals {
		values = append(values, eval(f))
	}
	return values
}

// assign evaluates the targets' objects and keys, then the values, and then stores from right to left.
func (c *compiler) assign(b *block, s *ast.AssignStmt) {
	free, single := c.free, len(s.Lhs) == 1 && len(s.Rhs) == 1
	settle := func(v operand) operand {
		if single || v.stable() {
			return v
		}
		return c.hold(b, v, s)
	}
	stores := make([]func(operand), len(s.Lhs))
	for i, target := range s.Lhs {
		if field, ok := target.(*ast.AttrGetExpr); ok {
			object := settle(c.place(field.Object))
			key := settle(c.expression(field.Key))
			stores[i] = func(v operand) { b.do(c.store(field, object, key, v)) }
			continue
		}
		name, _ := target.(*ast.IdentExpr)
		variable, _ := c.variable(name.Value)
		if variable.mode != fromLocal {
			c.refuse(s, "assigns to `"+name.Value+"`, which is not its own")
		}
		stores[i] = func(v operand) { b.store(variable.register, v) }
	}
	if single {
		stores[0](c.expression(s.Rhs[0]))
		return
	}
	for i, v := range slices.Backward(c.bind(b, nil, make([]string, len(stores)), len(s.Rhs), c.list(s.Rhs), s)) {
		stores[i](v.operand)
	}
	c.free = free
}
