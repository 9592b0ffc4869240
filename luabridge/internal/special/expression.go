package special

import (
	"slices"

	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/proxy"
	"github.com/btlua/btlua/luabridge/internal/sandbox"
)

// expression compiles e for exactly one value.
func (c *compiler) expression(expr ast.Expr) operand {
	c.count(expr)
	switch e := expr.(type) {
	case *ast.NilExpr:
		return known(bt.Value{})
	case *ast.TrueExpr:
		return known(bt.Bool(true))
	case *ast.FalseExpr:
		return known(bt.Bool(false))
	case *ast.NumberExpr:
		n, _ := sandbox.ParseNumber(e.Value)
		return known(bt.Number(n))
	case *ast.StringExpr:
		return known(bt.String(e.Value))
	case *ast.IdentExpr:
		return c.identifier(e)
	case *ast.AttrGetExpr:
		return c.index(c.siteOf(e), c.expression(e.Object), c.expression(e.Key))
	case *ast.FuncCallExpr:
		return c.call(e, false, false)
	case *ast.ArithmeticOpExpr:
		return c.binary(e, e.Operator, c.expression(e.Lhs), c.expression(e.Rhs))
	case *ast.RelationalOpExpr:
		return c.binary(e, e.Operator, c.expression(e.Lhs), c.expression(e.Rhs))
	case *ast.LogicalOpExpr:
		return c.logical(e)
	case *ast.UnaryNotOpExpr:
		if x := c.expression(e.Expr); !x.known() {
			return choose(x, known(bt.Bool(false)), known(bt.Bool(true)))
		} else if x.value.Truthy() {
			return known(bt.Bool(false))
		}
		return known(bt.Bool(true))
	case *ast.UnaryMinusOpExpr:
		return c.negation(e)
	case *ast.UnaryLenOpExpr:
		return c.length(e)
	case *ast.StringConcatOpExpr:
		return c.concatenation(e)
	case *ast.TableExpr:
		return c.table(e)
	}
	c.refuse(expr, "defines a function")
	return operand{}
}

func (c *compiler) identifier(e *ast.IdentExpr) operand {
	if v, ok := c.variable(e.Value); ok {
		return v
	}
	globals, _ := c.view(c.lua.Env).(*lua.LTable)
	if v := globals.RawGetString(e.Value); v != lua.LNil {
		return c.constant(v)
	}
	s := c.siteOf(e)
	return computed(func(f *Frame) bt.Value { return f.perform(s) })
}

func (c *compiler) logical(e *ast.LogicalOpExpr) operand {
	right := func() operand { return c.arm(e, func() operand { return c.expression(e.Rhs) }) }
	inner, _ := e.Lhs.(*ast.LogicalOpExpr)
	if e.Operator != "or" || inner == nil || inner.Operator != "and" {
		return shortCircuit(e.Operator == "or", c.expression(e.Lhs), right)
	}
	// `test and yes or no` is a plain choice if yes is sure to be true.
	test, yes := c.expression(inner.Lhs), c.arm(e, func() operand { return c.expression(inner.Rhs) })
	if !test.known() && yes.known() && yes.value.Truthy() {
		return choose(test, yes, right())
	}
	return shortCircuit(true, shortCircuit(false, test, func() operand { return yes }), right)
}

// shortCircuit gives the left operand if its truth is stopAt, and otherwise the right.
func shortCircuit(stopAt bool, left operand, right func() operand) operand {
	if left.known() && left.value.Truthy() == stopAt {
		return left
	} else if left.known() {
		return right()
	}
	first, second := left.eval, right().eval
	return computed(func(f *Frame) bt.Value {
		if v := first(f); v.Truthy() == stopAt {
			return v
		}
		return second(f)
	})
}

func (c *compiler) negation(e *ast.UnaryMinusOpExpr) operand {
	x, s := c.expression(e.Expr), c.siteOf(e)
	if n, ok := x.value.Number(); ok {
		return known(bt.Number(-n))
	}
	eval := x.eval
	return computed(func(f *Frame) bt.Value {
		v := eval(f)
		if n, ok := v.Number(); ok {
			return bt.Number(-n)
		}
		return f.perform(s, v)
	})
}

func (c *compiler) length(e *ast.UnaryLenOpExpr) operand {
	eval, s := c.expression(e.Expr).eval, c.siteOf(e)
	return computed(func(f *Frame) bt.Value {
		v := eval(f)
		if t, ok := v.Object().(proxy.Table); ok {
			return bt.Number(float64(t.Len()))
		}
		if list, ok := f.Machine.ListOf(v); ok {
			return bt.Number(float64(list.Len()))
		}
		return f.perform(s, v)
	})
}

// shortText is the longest string that is joined here, where its cost is taken as fixed.
const shortText = 256

// concatenation joins a whole chain of `..` at once, if it is short and of strings and numbers.
func (c *compiler) concatenation(e *ast.StringConcatOpExpr) operand {
	var parts []Eval
	var sites []*site
	var last ast.Expr = e
	for link := e; link != nil; link, _ = last.(*ast.StringConcatOpExpr) {
		parts, sites, last = append(parts, c.expression(link.Lhs).eval), append(sites, c.siteOf(link)), link.Rhs
		c.weight += 4 * nodesPerUnit
	}
	parts = append(parts, c.expression(last).eval)
	return computed(func(f *Frame) bt.Value {
		var room [6]bt.Value
		values := evaluate(f, parts, room[:0])
		if joined, ok := f.join(values); ok {
			return joined
		}
		v := values[len(sites)]
		for i, s := range slices.Backward(sites) {
			v = f.perform(s, values[i], v)
		}
		return v
	})
}

func (f *Frame) join(values []bt.Value) (bt.Value, bool) {
	f.text = f.text[:0]
	for _, v := range values {
		text, ok := v.Text()
		if n, isNumber := v.Number(); isNumber {
			text, ok = sandbox.FormatNumber(n), true
		}
		if !ok || len(f.text)+len(text) > shortText {
			return bt.Value{}, false
		}
		f.text = append(f.text, text...)
	}
	return bt.String(string(f.text)), true
}

// tableWeight is what making a table weighs, and each of its entries.
const tableWeight = 6 * nodesPerUnit

// table compiles a constructor that is all names, as a record, or all items, as a list.
func (c *compiler) table(e *ast.TableExpr) operand {
	var names []string
	var exprs []ast.Expr
	for _, field := range e.Fields {
		if name, ok := field.Key.(*ast.StringExpr); ok && !slices.Contains(names, name.Value) {
			names = append(names, name.Value)
		} else if field.Key != nil {
			c.refuse(e, "makes a table with computed or repeated keys")
		}
		exprs = append(exprs, field.Value)
	}
	c.weight += tableWeight * (1 + len(names) + len(exprs)/8)
	if len(names) == 0 {
		return listOf(c.results(c.values(exprs)).eval)
	}
	if len(names) < len(exprs) || len(names) > proxy.MaxRecord {
		c.refuse(e, "makes a table that mixes items and names, or has many names")
	}
	evals := make([]Eval, len(exprs))
	for i, expr := range exprs {
		evals[i] = c.expression(expr).eval
	}
	return computed(func(f *Frame) bt.Value {
		record, values := f.arena.Record(names)
		whole := true
		for i, eval := range evals {
			values[i] = f.keep(eval(f))
			whole = whole && !values[i].IsNil()
		}
		if !whole { // a field that starts as nil has no place in the order yet
			record, _ = proxy.NewRecord(nil)
			for i, name := range names {
				record.SetField(name, values[i])
			}
		}
		return bt.Object(record)
	})
}

//go:noinline
func listOf(items Eval) operand {
	return computed(func(f *Frame) bt.Value {
		v, count := items(f), 1
		if v.Identical(several) {
			count = len(f.results)
		}
		t := proxy.NewTable(count, 0)
		for range count { // all are put in first, so that a nil leaves a hole rather than ends the list
			t.Append(lua.LTrue)
		}
		for i := count; i > 0; i-- {
			sandbox.Put(t, proxy.Number(float64(i)), f.lua(f.result(v, i-1)))
		}
		return proxy.FromLua(t)
	})
}
