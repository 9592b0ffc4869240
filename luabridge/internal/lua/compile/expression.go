package compile

import (
	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/lua"
	"github.com/btlua/btlua/luabridge/internal/lua/syntax"
)

// expression compiles e, and leaves the slots as it found them.
func (c *compiler) expression(e *syntax.Expr) operand {
	free := c.free
	result := c.operation(e)
	c.free = free
	return result
}

// constant returns the value of a variable, or of a path from one, if it is known.
func (c *compiler) constant(e *syntax.Expr) (lua.Value, bool) {
	for inner := e; inner.Op != syntax.Variable && inner.Op != syntax.Global; inner = inner.X {
		if inner.Op != syntax.Index || inner.Y.Op != syntax.Constant {
			return lua.Value{}, false
		}
	}
	o := c.expression(e)
	return o.constant(), o.known()
}

//go:noinline
func (c *compiler) operation(e *syntax.Expr) operand {
	switch e.Op {
	case syntax.Constant:
		return known(e.Value)
	case syntax.Variable:
		return c.variable(e.Var)
	case syntax.Global:
		env, site := c.unit.Env, c.site(e.Source)
		if v, ok := env.LookUp(e.Value); ok && (!v.IsNil() || c.unit.Source.Chunk.Lenient) {
			return known(v)
		}
		return computed(func(m *lua.Machine) lua.Value { return m.Global(site, env, e.Value) })
	case syntax.Varargs:
		return c.dots(e)
	case syntax.Index:
		return c.index(e)
	case syntax.Call:
		return c.call(e, callOptions{open: e.Open})
	case syntax.Method:
		return c.method(e, c.expression(e.X))
	case syntax.Closure:
		return c.closure(e)
	case syntax.Table:
		return c.table(e, nil)
	case syntax.Concat:
		site := c.site(e.Source)
		parts := c.list(site, e.List)
		return computed(func(m *lua.Machine) lua.Value { return m.Concat(site, parts.at, parts.fill(m)) })
	case syntax.And, syntax.Or:
		return c.logical(e)
	case syntax.Not:
		return c.choice(e.X, func() operand { return known(bt.Bool(false)) }, func() operand { return known(bt.Bool(true)) })
	case syntax.Charged:
		return (&block{site: c.site(e.Source), cost: int(e.Cost)}).finish(c.expression(e.X))
	case syntax.Let:
		var b block
		c.vars[e.Var] = c.hold(&b, c.expression(e.X), e.Var)
		return b.finish(c.expression(e.Y))
	case syntax.Length, syntax.Negate, syntax.Reference, syntax.Pack, syntax.Spread:
		return c.unary(e)
	default:
		return binary(&pair{site: c.site(e.Source), op: e.Op, x: c.expression(e.X).source, y: c.expression(e.Y).source})
	}
}

//go:noinline
func (c *compiler) dots(e *syntax.Expr) operand {
	site := c.site(e.Source)
	switch {
	case c.hasFrame():
		return first(e.Open, func(m *lua.Machine) lua.Value { return m.Varargs(site) })
	case e.Open:
		list := c.list(site, []*syntax.Expr{e})
		return first(true, func(m *lua.Machine) lua.Value { return m.Return(m.Slots(list.at, list.fill(m))...) })
	case len(c.varargs) > 0:
		return c.varargs[0]
	}
	return known(lua.Value{})
}

//go:noinline
func (c *compiler) unary(e *syntax.Expr) operand {
	operand, site := c.expression(e.X), c.site(e.Source)
	x := operand.eval
	switch e.Op {
	case syntax.Length:
		return length(site, operand)
	case syntax.Negate:
		if f, ok := operand.constant().Number(); ok {
			return known(bt.Number(-f))
		}
		return computed(func(m *lua.Machine) lua.Value {
			v := operand.peek(m)
			if f, ok := v.Number(); ok {
				return bt.Number(-f)
			}
			return m.Operate(site, syntax.Negate, v, v)
		})
	case syntax.Reference:
		return computed(func(m *lua.Machine) lua.Value { return lua.Reference(x(m)) })
	case syntax.Pack:
		return computed(func(m *lua.Machine) lua.Value { return m.Pack(x(m)) })
	default:
		if operand.single {
			return operand
		}
		return first(e.Open, func(m *lua.Machine) lua.Value { return m.Unpack(operand.peek(m)) })
	}
}

//go:noinline
func length(site *lua.Site, of operand) operand {
	if t := lua.TableOf(of.constant()); t != nil && t.Frozen() {
		return known(lua.Int(t.Len()))
	}
	x := &of.source
	result := computed(func(m *lua.Machine) lua.Value {
		if x.mode == fromField {
			if list := x.field.List(*m.Slot(int(x.slot))); list.Item != nil {
				return lua.Int(list.Len())
			}
		}
		v := x.get(m)
		if t, ok := lua.AsTable(v); ok {
			return lua.Int(t.Len())
		}
		return lua.Int(m.Length(site, v))
	})
	if x.mode == fromLocal {
		result.mode, result.slot = fromLength, x.slot
	}
	return result
}

func (c *compiler) logical(e *syntax.Expr) operand {
	right := func() operand { return c.expression(e.Y) }
	if e.Op != syntax.Or || e.X.Op != syntax.And {
		return shortCircuit(e.Op == syntax.Or, c.expression(e.X), right)
	}
	// `test and yes or no` is a plain choice if yes is sure to be true.
	yes := c.expression(e.X.Y)
	if yes.known() && yes.value.Truthy() {
		return c.choice(e.X.X, func() operand { return yes }, right)
	}
	return shortCircuit(true, shortCircuit(false, c.expression(e.X.X), func() operand { return yes }), right)
}

// shortCircuit gives the left operand if its truth is stopAt, and otherwise the right.
//
//go:noinline
func shortCircuit(stopAt bool, left operand, right func() operand) operand {
	if left.known() && left.value.Truthy() == stopAt {
		return left
	} else if left.known() {
		return right()
	}
	both := &[2]source{left.source, right().source}
	return computed(func(m *lua.Machine) lua.Value {
		if v := both[0].get(m); v.Truthy() == stopAt {
			return v
		}
		return both[1].peek(m)
	})
}

//go:noinline
func (c *compiler) closure(e *syntax.Expr) operand {
	unit, site := c.unit.Inner(e.Func), c.site(e.Source)
	var captures []source
	for _, v := range e.Func.Captures {
		captures = append(captures, c.raw(v).source)
	}
	result := computed(func(m *lua.Machine) lua.Value {
		fn := m.NewClosure(site, unit)
		for i := range captures {
			m.Capture(fn, i, captures[i].peek(m))
		}
		return fn.Value()
	})
	result.closure = &function{unit: unit, within: c.function}
	return result
}

// table compiles a constructor, whose table gets meta as its metatable.
//
//go:noinline
func (c *compiler) table(e *syntax.Expr, meta *lua.Table) operand {
	constructor := lua.NewConstructor(c.site(e.Source), e)
	parts := c.list(constructor.Site, constructor.Parts)
	if constructor.Meta = meta; constructor.Shape != nil && len(parts.items) == 2 && !parts.open {
		both := (*[2]source)(parts.items)
		return computed(func(m *lua.Machine) lua.Value { return m.ConstructPair(constructor, both[0].get(m), both[1].get(m)) })
	}
	return computed(func(m *lua.Machine) lua.Value { return m.Construct(constructor, m.Slots(parts.at, parts.fill(m))) })
}
