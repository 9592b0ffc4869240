package compile

import (
	"reflect"

	"github.com/btlua/btlua/luabridge/internal/lua"
	"github.com/btlua/btlua/luabridge/internal/lua/library"
	"github.com/btlua/btlua/luabridge/internal/lua/syntax"
)

// loop is a loop's body, and what each turn costs.
type loop struct {
	body eval
	site *lua.Site
	cost int
	// at is the first slot of a for's state, and variables the number of those that it names.
	at, variables int
	// exposed says that something but the loop may change its variable, or look at its counter.
	exposed bool
}

// left turns what ended a loop's body early into the value of the loop.
func left(v lua.Value) lua.Value {
	if lua.Break.Is(v) {
		return lua.Proceed.Value()
	}
	return v
}

// repeat compiles a loop's body, and gives it entries that go on with the loop's next turn.
func (c *compiler) repeat(l *loop, stmts []*syntax.Stmt, start, again eval) operand {
	body := c.scope(stmts, proceed)
	l.body = body.eval
	return operand{source: source{eval: start}, entries: then(body.entries, func(m *lua.Machine, v lua.Value) lua.Value {
		if !lua.Proceed.Is(v) {
			return left(v)
		}
		return again(m)
	})}
}

// looping compiles a while or a repeat.
//
//go:noinline
func (c *compiler) looping(s *syntax.Stmt) operand {
	l := &loop{site: c.site(s.Source), cost: s.Cost}
	run := func(m *lua.Machine) lua.Value {
		for {
			m.Pay(l.site, l.cost)
			if v := l.body(m); !lua.Proceed.Is(v) {
				return left(v)
			}
		}
	}
	return c.repeat(l, s.Body, run, run)
}

// forLoop compiles the statements that a for comes to.
//
//go:noinline
func (c *compiler) forLoop(stmts []*syntax.Stmt) operand {
	start, s, free := stmts[0], stmts[len(stmts)-1], c.free
	step := s.Body[0]
	l := &loop{site: c.site(s.Source), cost: step.Cost, at: c.free, variables: len(step.Vars) - 4}
	run, again := eval(nil), l.iterate
	if step.Kind == syntax.Count {
		again, run = l.countOn, l.counting(c.list(nil, start.List))
		l.exposed = step.Vars[3].Assigned || c.outermost(lua.Resumable)
	} else if run = c.traversal(l, start.List); run == nil {
		var b block
		c.declare(&b, start)
		b.store(c.take(1), known(lua.Value{}))
		run = b.finish(computed(l.iterate)).eval
	}
	c.free = free
	for _, v := range step.Vars {
		c.vars[v] = local(c.take(1), v)
	}
	c.take(1) // a traversal stores a value even if the loop names only the key
	result := c.repeat(l, s.Body[1:], run, again)
	c.free = free
	return result
}

// counting compiles a numeric for.
//
//go:noinline
func (l *loop) counting(list *operands) eval {
	bounds := (*[3]source)(list.items)
	return func(m *lua.Machine) lua.Value {
		first := bounds[0].peek(m)
		*m.Slot(l.at) = first
		last := bounds[1].get(m)
		*m.Slot(l.at + 1) = last
		stride := bounds[2].peek(m)
		*m.Slot(l.at + 2) = stride
		counter, isCounter := first.Number()
		limit, isLimit := last.Number()
		step, isStep := stride.Number()
		if !isCounter || !isLimit || !isStep || !(step > 0) || l.exposed {
			m.Bounds(l.site, l.at)
			return l.countOn(m)
		}
		*m.Slot(l.at + 3) = first
		for counter = counter - step + step; counter <= limit; counter += step {
			m.Pay(l.site, l.cost)
			lua.Renumber(m.Slot(l.at+3), counter)
			if v := l.body(m); !lua.Proceed.Is(v) {
				return left(v)
			}
		}
		return lua.Proceed.Value()
	}
}

// countOn takes the turns of a numeric for whose state is in its slots.
func (l *loop) countOn(m *lua.Machine) lua.Value {
	for m.Count(l.at) {
		m.Pay(l.site, l.cost)
		if v := l.body(m); !lua.Proceed.Is(v) {
			return left(v)
		}
	}
	return lua.Proceed.Value()
}

// traversal compiles a loop over pairs(t) or ipairs(t), or returns nil.
//
//go:noinline
func (c *compiler) traversal(l *loop, exprs []*syntax.Expr) eval {
	call := exprs[0]
	if len(exprs) > 1 || call.Op != syntax.Call || !call.Open || call.Y != nil || len(call.List) != 1 || l.variables > 2 {
		return nil
	}
	callee, ok := c.constant(call.X)
	fn := lua.FunctionOf(callee)
	if !ok || fn == nil || !library.Has(fn) || fn.Name != "pairs" && fn.Name != "ipairs" || c.outermost(lua.Probed) {
		return nil
	}
	subject, site, ordered := c.expression(call.List[0]), c.site(call.Source), fn.Name == "ipairs"
	return func(m *lua.Machine) lua.Value {
		if subject.mode == fromField {
			if list := subject.field.List(*m.Slot(int(subject.slot))); list.Item != nil && list.Length < 0 {
				return l.overList(m, list.Fixed())
			}
		}
		v := subject.peek(m)
		if t, ok := lua.AsTable(v); ok && ordered {
			return l.overItems(m, t)
		} else if ok {
			return l.overEntries(m, t)
		}
		if list, ok := m.ListOf(v); ok {
			return l.overList(m, list)
		}
		*m.Slot(l.at) = callee
		m.Adjust(l.at, 3, m.Invoke(site, l.at, m.Push(site, l.at+1, v), 0))
		*m.Slot(l.at + 3) = lua.Value{}
		return l.iterate(m)
	}
}

func (l *loop) iterate(m *lua.Machine) lua.Value {
	for {
		if !m.Next(l.site, l.at, l.variables) {
			return lua.Proceed.Value()
		}
		m.Pay(l.site, l.cost)
		if v := l.body(m); !lua.Proceed.Is(v) {
			return left(v)
		}
	}
}

func (l *loop) overItems(m *lua.Machine, t *lua.Table) lua.Value {
	for i := 1; ; i++ {
		item := t.Item(i)
		if item == nil {
			return lua.Proceed.Value()
		}
		m.Pay(l.site, l.cost)
		*m.Slot(l.at + 4), *m.Slot(l.at + 5) = lua.Int(i), *item
		if v := l.body(m); !lua.Proceed.Is(v) {
			return left(v)
		}
	}
}

func (l *loop) overEntries(m *lua.Machine, t *lua.Table) lua.Value {
	var key, value lua.Value
	for position := 0; ; {
		if key, value, position = m.Step(l.site, t, position); position == 0 {
			return lua.Proceed.Value()
		}
		m.Pay(l.site, l.cost)
		*m.Slot(l.at + 4), *m.Slot(l.at + 5) = key, value
		if v := l.body(m); !lua.Proceed.Is(v) {
			return left(v)
		}
	}
}

func (l *loop) overList(m *lua.Machine, list lua.List) lua.Value {
	for i := 0; ; i++ {
		if i >= list.Len() {
			return lua.Proceed.Value()
		}
		if list.Item.Kind == reflect.Invalid {
			m.At = l.site
		}
		item := list.Item.Load(m, list.Address(i), syntax.Read)
		m.Pay(l.site, l.cost)
		*m.Slot(l.at + 4), *m.Slot(l.at + 5) = lua.Int(i+1), item
		if v := l.body(m); !lua.Proceed.Is(v) {
			return left(v)
		}
	}
}
