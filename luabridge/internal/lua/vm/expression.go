package vm

import (
	"slices"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/lua"
	"github.com/btlua/btlua/luabridge/internal/lua/syntax"
)

// expr evaluates e into a free slot, which it returns. That holds [lua.Several] if e is open and gave several values.
func (b *builder) expr(e *syntax.Expr) int {
	to := b.free
	switch v := e.Var; {
	case e.Op == syntax.Constant:
		b.load(to, e.Value)
	case e.Op == syntax.Variable && v.Owner == b.fn && !v.Boxed():
		b.move(to, b.slots[v])
	case e.Op == syntax.And || e.Op == syntax.Or:
		first := b.expr(e.X)
		b.free = to
		b.branch(b.test(func(m *lua.Machine) bool { return m.Slot(first).Truthy() == (e.Op == syntax.And) }), func() { b.expr(e.Y) }, nil)
	case e.Op == syntax.Charged:
		b.stmt(&syntax.Stmt{Kind: syntax.Charge, Cost: int(e.Cost), Source: e.Source})
		b.expr(e.X)
	case e.Op == syntax.Let:
		b.slots[v] = b.expr(e.X)
		from := b.expr(e.Y)
		b.move(to, from)
	case e.Open || e.Op != syntax.Call && e.Op != syntax.Varargs && e.Op != syntax.Spread:
		b.set(to, b.operation(e))
	default:
		all := b.operation(e)
		b.set(to, func(m *lua.Machine) lua.Value { return m.First(all(m)) })
	}
	b.free = to
	return b.take(1)
}

// operation evaluates e's operands, and returns what is left to do.
func (b *builder) operation(e *syntax.Expr) func(*lua.Machine) lua.Value {
	site := b.site(e.Source)
	switch e.Op {
	case syntax.Variable:
		held := b.variable(e.Var)
		return func(m *lua.Machine) lua.Value { return lua.Unbox(held(m)) }
	case syntax.Global:
		return func(m *lua.Machine) lua.Value { return m.Global(site, m.Running().Env, e.Value) }
	case syntax.Varargs:
		return func(m *lua.Machine) lua.Value { return m.Varargs(site) }
	case syntax.Call:
		return b.invocation(e, site, 0, false, true)
	case syntax.Closure:
		return b.closure(site, e.Func)
	case syntax.Table:
		constructor := lua.NewConstructor(site, e)
		first, count := b.list(site, constructor.Parts)
		return func(m *lua.Machine) lua.Value { return construct(m, constructor, e, m.Slots(first, count(m))) }
	case syntax.Concat:
		first, _ := b.list(site, e.List)
		return func(m *lua.Machine) lua.Value { return m.Concat(site, first, len(e.List)) }
	default:
	}
	x := b.expr(e.X)
	y := x
	if e.Y != nil {
		y = b.expr(e.Y)
	}
	probed := b.probed
	return func(m *lua.Machine) lua.Value {
		switch x, y := *m.Slot(x), *m.Slot(y); e.Op {
		case syntax.Index:
			if probed {
				return m.Read(site, e, x, y)
			}
			return m.Index(site, x, y, e.Access)
		case syntax.Method:
			return m.Index(site, x, y, syntax.Read)
		case syntax.Not:
			return bt.Bool(!x.Truthy())
		case syntax.Length:
			return lua.Int(m.Length(site, x))
		case syntax.Reference:
			return lua.Reference(x)
		case syntax.Pack:
			return m.Pack(x)
		case syntax.Spread:
			return m.Unpack(x)
		default:
			return m.Operate(site, e.Op, x, y)
		}
	}
}

// variable returns what reads a variable's slot or capture, which holds its box if it has one.
func (b *builder) variable(v *syntax.Var) func(*lua.Machine) lua.Value {
	if slot, ok := b.slots[v]; ok {
		return func(m *lua.Machine) lua.Value { return *m.Slot(slot) }
	}
	i := slices.Index(b.fn.Captures, v)
	return func(m *lua.Machine) lua.Value { return m.Running().Captured[i] }
}

func (b *builder) closure(site *lua.Site, source *syntax.Func) func(*lua.Machine) lua.Value {
	var captures []func(*lua.Machine) lua.Value
	for _, v := range source.Captures {
		captures = append(captures, b.variable(v))
	}
	return func(m *lua.Machine) lua.Value {
		fn := m.NewClosure(site, m.Running().Inner(source))
		for i, capture := range captures {
			m.Capture(fn, i, capture(m))
		}
		if m.Witness != nil {
			m.Witness.Made(fn.Value())
		}
		return fn.Value()
	}
}

// list evaluates expressions into free slots. The next step must call count, which spreads an open last one.
func (b *builder) list(site *lua.Site, exprs []*syntax.Expr) (first int, count func(*lua.Machine) int) {
	first = b.free
	for _, e := range exprs {
		b.expr(e)
	}
	last := len(exprs) - 1
	return first, func(m *lua.Machine) int {
		if last < 0 || !exprs[last].Open {
			return len(exprs)
		}
		return last + m.Push(site, first+last, *m.Slot(first + last))
	}
}

// invocation lays a call out, and returns what makes it.
func (b *builder) invocation(e *syntax.Expr, site *lua.Site, mode lua.Mode, tail, wanted bool) func(*lua.Machine) lua.Value {
	at, receivers := b.expr(e.X), 0
	if e.Y != nil {
		b.take(1)
		receivers = 1
		held, early := b.slots[e.Var]
		b.set(at, func(m *lua.Machine) lua.Value {
			if *m.Slot(at + 1) = *m.Slot(at); early && !lua.Paused.Is(*m.Slot(held)) {
				return *m.Slot(held)
			}
			return m.Index(site, *m.Slot(at), e.Y.Value, syntax.Read)
		})
	}
	_, count := b.list(site, e.List)
	invoke, probed := (*lua.Machine).Invoke, b.probed && wanted
	if tail {
		invoke = (*lua.Machine).InvokeTail
	}
	return func(m *lua.Machine) lua.Value {
		n := receivers + count(m)
		if probed {
			return m.Probe(e, at, n, func() lua.Value { return invoke(m, site, at, n, mode) })
		}
		return invoke(m, site, at, n, mode)
	}
}
