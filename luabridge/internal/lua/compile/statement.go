package compile

import (
	"github.com/btlua/btlua/luabridge/internal/lua"
	"github.com/btlua/btlua/luabridge/internal/lua/syntax"
)

// scope compiles statements. If they run to their end, their value is that of end.
func (c *compiler) scope(stmts []*syntax.Stmt, end func() operand) operand {
	free := c.free
	result := c.rest(stmts, end)
	c.free = free
	return result
}

func (c *compiler) returning(result operand) operand {
	c.several = c.several || result.open
	return result
}

func (c *compiler) rest(stmts []*syntax.Stmt, end func() operand) operand {
	var b block
	for i, s := range stmts {
		after := func() operand { return c.rest(stmts[i+1:], end) }
		switch s.Kind {
		case syntax.Return:
			return b.finish(c.returning(c.results(c.site(s.Source), s.List)))
		case syntax.Tail:
			return b.finish(c.returning(c.call(s.X, callOptions{open: c.open, tail: true})))
		case syntax.Break:
			return b.finish(known(lua.Break.Value()))
		case syntax.Local:
			if s.Vars[0].Stepped {
				b.run(c.forLoop(stmts[i:]))
				return b.finish(end())
			}
			c.declare(&b, s)
		case syntax.Charge:
			b.site, b.cost = c.site(s.Source), s.Cost
			return b.finish(after())
		case syntax.If:
			// What follows an `if` of which one arm never falls through is a part of the other, and needs no signal.
			switch {
			case ends(s.Body):
				return b.finish(c.branch(s, proceed, after))
			case ends(s.Else):
				return b.finish(c.branch(s, after, proceed))
			default:
				b.run(c.branch(s, proceed, proceed))
			}
		default:
			c.statement(&b, s)
		}
	}
	return b.finish(end())
}

// ends reports whether the statements always return or break.
func ends(stmts []*syntax.Stmt) bool {
	if len(stmts) == 0 {
		return false
	}
	kind := stmts[len(stmts)-1].Kind
	return kind == syntax.Return || kind == syntax.Tail || kind == syntax.Break
}

func (c *compiler) branch(s *syntax.Stmt, afterThen, afterElse func() operand) operand {
	return c.choice(s.X, func() operand { return c.scope(s.Body, afterThen) }, func() operand { return c.scope(s.Else, afterElse) })
}

// choice compiles a test that goes straight to one of two arms.
func (c *compiler) choice(test *syntax.Expr, yes, no func() operand) operand {
	switch test.Op {
	case syntax.Not:
		return c.choice(test.X, no, yes)
	case syntax.And:
		no = shared(no)
		return c.choice(test.X, func() operand { return c.choice(test.Y, yes, no) }, no)
	case syntax.Or:
		yes = shared(yes)
		return c.choice(test.X, yes, func() operand { return c.choice(test.Y, yes, no) })
	default:
	}
	switch condition := c.expression(test); {
	case !condition.known():
		return choose(condition, yes(), no())
	case condition.value.Truthy():
		return yes()
	}
	return no()
}

// shared compiles an arm once, however many tests lead to it.
func shared(compile func() operand) func() operand {
	var arm operand
	return func() operand {
		if arm.eval == nil {
			arm = compile()
		} else {
			arm.entries = nil
		}
		return arm
	}
}

func (c *compiler) statement(b *block, s *syntax.Stmt) {
	switch s.Kind {
	case syntax.Assign:
		c.assign(b, s.X, s.Y)
	case syntax.Do:
		c.do(b, c.call(s.X, callOptions{unused: true}))
	case syntax.Block:
		b.run(c.scope(s.Body, proceed))
	case syntax.Pause:
		c.pause(b, s)
	default:
		b.run(c.looping(s))
	}
}

//go:noinline
func (c *compiler) declare(b *block, s *syntax.Stmt) {
	bound := c.bind(b, s.Vars, len(s.List), func(i int) operand { return c.expression(s.List[i]) }, nil)
	for i, v := range s.Vars {
		if c.vars[v] = bound[i]; v.Boxed() {
			site, slot := c.site(s.Source), int(bound[i].slot)
			b.store(slot, computed(func(m *lua.Machine) lua.Value { return m.NewBox(site, *m.Slot(slot)) }))
		}
	}
}

//go:noinline
func (c *compiler) assign(b *block, target, from *syntax.Expr) {
	if target.Op == syntax.Index {
		b.run(c.store(target, from))
		return
	}
	v, site := c.expression(from), c.site(target.Source)
	value, env := v.eval, c.unit.Env
	switch {
	case target.Op == syntax.Global:
		b.run(computed(func(m *lua.Machine) lua.Value {
			m.SetGlobal(site, env, target.Value, value(m))
			return lua.Proceed.Value()
		}))
	case target.Var.Boxed():
		with := &struct{ box, value source }{c.raw(target.Var).source, v.source}
		b.run(computed(func(m *lua.Machine) lua.Value {
			v := with.value.get(m)
			m.SetBox(site, lua.AsBox(with.box.get(m)), target.Var.Name, v)
			return lua.Proceed.Value()
		}))
	case v.pair != nil && len(b.parts) == 0 && (v.pair.op == syntax.Add || v.pair.op == syntax.Subtract):
		b.run(computed(v.pair.storing(int(c.vars[target.Var].slot))))
	default:
		b.store(int(c.vars[target.Var].slot), v)
	}
}

// results compiles what a function returns.
//
//go:noinline
func (c *compiler) results(site *lua.Site, exprs []*syntax.Expr) operand {
	switch {
	case len(exprs) == 0 && !c.open:
		return known(lua.Value{})
	case len(exprs) == 0:
		return first(true, func(m *lua.Machine) lua.Value { return m.Return() })
	case len(exprs) == 1 && !exprs[0].Open:
		return c.expression(exprs[0])
	}
	free := c.free
	list := c.list(site, exprs)
	c.free = free
	if len(list.items) == 2 && !list.open && c.open {
		both := (*[2]source)(list.items)
		return first(true, func(m *lua.Machine) lua.Value {
			return m.Return(both[0].get(m), both[1].get(m))
		})
	}
	return first(c.open, func(m *lua.Machine) lua.Value { return m.Return(m.Slots(list.at, list.fill(m))...) })
}

// first returns all of the values that e gives if they are wanted, and otherwise one.
//
//go:noinline
func first(open bool, e eval) operand {
	if open {
		return computed(e).giving(true)
	}
	return computed(func(m *lua.Machine) lua.Value { return m.First(e(m)) })
}

// list compiles expressions into free slots, which stay taken.
func (c *compiler) list(site *lua.Site, exprs []*syntax.Expr) *operands {
	list := &operands{at: c.free, site: site}
	c.extend(list, exprs)
	return list
}

func (c *compiler) extend(list *operands, exprs []*syntax.Expr) {
	last := len(exprs) - 1
	dots := last >= 0 && exprs[last].Op == syntax.Varargs && exprs[last].Open && c.hasFrame()
	count, value := c.values(exprs)
	for i := range count {
		if i == last && dots {
			list.dots, list.open = c.site(exprs[last].Source), true
		} else {
			list.add(value(i))
		}
		c.take(1)
	}
}

// values returns the length of a list and what compiles its items. In a function that is compiled in, `...` is items too.
func (c *compiler) values(exprs []*syntax.Expr) (count int, value func(i int) operand) {
	count = len(exprs)
	var extra []operand
	if last := count - 1; last >= 0 && exprs[last].Op == syntax.Varargs && exprs[last].Open && !c.hasFrame() {
		exprs, extra, count = exprs[:last], c.varargs, last+len(c.varargs)
	}
	return count, func(i int) operand {
		if i < len(exprs) {
			return c.expression(exprs[i])
		}
		return extra[i-len(exprs)]
	}
}
