package vm

import (
	"slices"

	gopher "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/lua"
	"github.com/btlua/btlua/luabridge/internal/lua/syntax"
)

// builder turns one function into gopher-lua's syntax tree.
type builder struct {
	fn     *syntax.Func
	probed bool
	out    []ast.Stmt
	steps  []gopher.LValue
	// pending is what the next step does first, so that a stretch with no branch is one step.
	pending []func(*lua.Machine)
	slots   map[*syntax.Var]int
	// free is the first slot that is not in use, and size the highest that it has been.
	free, size int
}

func build(fn *syntax.Func, mode lua.Mode) *program {
	b := &builder{fn: fn, probed: mode&lua.Probed != 0, slots: map[*syntax.Var]int{}}
	b.declare(b.take(len(fn.Params)), fn.Params)
	body := fn.Body
	if mode&lua.Resumable != 0 {
		body, _ = fn.Resumable()
	}
	b.body(body)
	b.stmt(&syntax.Stmt{Kind: syntax.Return})
	function, err := link(b.out, b.steps)
	if err != nil {
		panic(&lua.Error{Pos: bt.Pos{File: fn.Chunk.Name, Line: fn.Line()}, Message: err.Error(), Hint: "split it up"})
	}
	return &program{function, b.size}
}

// take returns the first of count free slots.
func (b *builder) take(count int) int {
	b.free += count
	b.size = max(b.size, b.free)
	return b.free - count
}

func (b *builder) declare(first int, vars []*syntax.Var) {
	for i, v := range vars {
		b.slots[v] = first + i
	}
}

func (b *builder) site(at ast.PositionHolder) *lua.Site { return &lua.Site{Func: b.fn, Node: at} }

// call returns the call of a step that gives a boolean.
func (b *builder) call(step func(*state, *lua.Machine) bool) ast.Expr {
	pending := b.pending
	b.pending = nil
	b.steps = append(b.steps, &gopher.LFunction{IsG: true, GFunction: func(L *gopher.LState) int {
		s := stateOf(L)
		m := s.machine
		for _, operation := range pending {
			operation(m)
		}
		if !step(s, m) {
			return 0
		}
		L.Push(gopher.LTrue)
		return 1
	}})
	which := &ast.NumberExpr{Value: "1"}
	which.SetLine(len(b.steps))
	return &ast.FuncCallExpr{Func: which}
}

func (b *builder) test(step func(*lua.Machine) bool) ast.Expr {
	return b.call(func(_ *state, m *lua.Machine) bool { return step(m) })
}

func (b *builder) do(operation func(*lua.Machine)) { b.pending = append(b.pending, operation) }

func (b *builder) move(to, from int) { b.do(func(m *lua.Machine) { *m.Slot(to) = *m.Slot(from) }) }

func (b *builder) load(to int, v lua.Value) { b.do(func(m *lua.Machine) { *m.Slot(to) = v }) }

// set is an operation that stores its result in a slot.
func (b *builder) set(slot int, step func(*lua.Machine) lua.Value) {
	b.do(func(m *lua.Machine) {
		v := step(m)
		*m.Slot(slot) = v
	})
}

func (b *builder) flush() {
	if len(b.pending) > 0 {
		b.out = append(b.out, &ast.FuncCallStmt{Expr: b.test(func(*lua.Machine) bool { return false })})
	}
}

// nested returns what emit emits.
func (b *builder) nested(emit func()) []ast.Stmt {
	outer := b.out
	b.out = nil
	emit()
	b.flush()
	inner := b.out
	b.out = outer
	return inner
}

func (b *builder) branch(condition ast.Expr, then, otherwise func()) {
	s := &ast.IfStmt{Condition: condition, Then: b.nested(then)}
	if otherwise != nil {
		s.Else = b.nested(otherwise)
	}
	b.out = append(b.out, s)
}

func (b *builder) leave() {
	b.flush()
	b.out = append(b.out, &ast.BreakStmt{})
}

// leaveIf is a step that may end the function with a result.
func (b *builder) leaveIf(step func(*lua.Machine) (lua.Value, bool)) {
	returns := b.call(func(s *state, m *lua.Machine) (returns bool) {
		s.result, returns = step(m)
		return returns
	})
	b.out = append(b.out, &ast.IfStmt{Condition: returns, Then: []ast.Stmt{&ast.ReturnStmt{}}})
}

func (b *builder) block(stmts []*syntax.Stmt) {
	free := b.free
	b.stmts(stmts)
	b.free = free
}

// stmts puts a test before all that a function which is resuming must skip on the way to its pause.
func (b *builder) stmts(stmts []*syntax.Stmt) {
	last, start := lastPause(stmts...), 0
	for i := 0; last > 0 && i < len(stmts); i++ {
		n := lastPause(stmts[i])
		if n == 0 {
			continue
		}
		if start < i {
			b.branch(b.reaches(0), func() { b.stmts(stmts[start:i]) }, nil)
		}
		b.branch(b.reaches(n), func() { b.stmt(stmts[i]) }, nil)
		start = i + 1
	}
	for _, s := range stmts[start:] {
		b.stmt(s)
	}
}

// reaches tests whether the function is running, or is resuming at a pause numbered n or less.
func (b *builder) reaches(n int) ast.Expr {
	return b.test(func(m *lua.Machine) bool { return m.Resuming <= n })
}

// lastPause returns the number of the last pause in stmts, or 0.
func lastPause(stmts ...*syntax.Stmt) int {
	for _, s := range slices.Backward(stmts) {
		if s.Kind == syntax.Pause {
			return s.Cost
		}
		if n := max(lastPause(s.Else...), lastPause(s.Body...)); n > 0 {
			return n
		}
	}
	return 0
}

// condition evaluates that of an if. While resuming, the number of the pause picks the arm.
func (b *builder) condition(s *syntax.Stmt) ast.Expr {
	slot, inBody := b.free, lastPause(s.Body...)
	if lastPause(s) == 0 {
		return b.truthy(b.expr(s.X))
	}
	b.branch(b.reaches(0), func() { b.expr(s.X) }, func() {
		b.set(slot, func(m *lua.Machine) lua.Value { return bt.Bool(m.Resuming <= inBody) })
	})
	return b.truthy(slot)
}

func (b *builder) stmt(s *syntax.Stmt) {
	site, free := b.site(s.Source), b.free
	switch s.Kind {
	case syntax.Local:
		b.local(site, s.Vars, s.List)
		return
	case syntax.Pause:
		b.pause(s)
		return
	case syntax.If:
		condition := b.condition(s)
		b.free = free
		b.branch(condition, func() { b.block(s.Body) }, func() { b.block(s.Else) })
	case syntax.Assign:
		b.assign(s.X, s.Y)
	case syntax.Do:
		invoke := b.invocation(s.X, b.site(s.X.Source), 0, false, false)
		b.do(func(m *lua.Machine) { invoke(m) })
	case syntax.Block:
		b.block(s.Body)
	case syntax.Loop: // it begins with a step, as gopher-lua misdirects a backward jump that lands on another jump
		b.flush()
		body := b.nested(func() {
			b.do(func(m *lua.Machine) {
				if m.Resuming == 0 {
					m.Pay(site, s.Cost)
				}
			})
			b.block(s.Body)
		})
		b.out = append(b.out, &ast.WhileStmt{Condition: &ast.TrueExpr{}, Stmts: body})
	case syntax.Break:
		b.leave()
	case syntax.Return:
		b.results(site, s.List)
	case syntax.Tail:
		invoke := b.invocation(s.X, b.site(s.X.Source), 0, true, true)
		b.leaveIf(func(m *lua.Machine) (lua.Value, bool) { return invoke(m), true })
	case syntax.Charge:
		b.do(func(m *lua.Machine) { m.Pay(site, s.Cost) })
	case syntax.Bounds:
		at := b.slots[s.Vars[0]]
		b.do(func(m *lua.Machine) { m.Bounds(site, at) })
	case syntax.Count:
		at := b.slots[s.Vars[0]]
		b.branch(b.test(func(m *lua.Machine) bool { return ends(m, m.Count(at), site, s.Cost) }), b.leave, nil)
	case syntax.Next:
		at := b.slots[s.Vars[0]]
		b.branch(b.test(func(m *lua.Machine) bool { return ends(m, m.Next(site, at, len(s.Vars)-4), site, s.Cost) }), b.leave, nil)
	}
	b.free = free
}

// ends pays for the turn that a for's step has found, or reports that it has found none.
func ends(m *lua.Machine, found bool, site *lua.Site, cost int) bool {
	if found {
		m.Pay(site, cost)
	}
	return !found
}

func (b *builder) results(site *lua.Site, values []*syntax.Expr) {
	first, count := b.list(site, values)
	b.leaveIf(func(m *lua.Machine) (lua.Value, bool) { return m.Return(m.Slots(first, count(m))...), true })
}

func (b *builder) truthy(slot int) ast.Expr {
	return b.test(func(m *lua.Machine) bool { return m.Slot(slot).Truthy() })
}

func (b *builder) local(site *lua.Site, vars []*syntax.Var, values []*syntax.Expr) {
	first, given := b.free, len(values)
	for _, e := range values {
		b.expr(e)
	}
	if missing := len(vars) - given; given > 0 && values[given-1].Open {
		last := b.take(missing) - 1
		b.do(func(m *lua.Machine) { m.Adjust(last, missing+1, *m.Slot(last)) })
	} else {
		for range missing {
			b.load(b.take(1), lua.Value{})
		}
	}
	b.free = first + len(vars)
	b.declare(first, vars)
	for i, v := range vars {
		if given > 0 {
			b.witness(v, first+i, values[min(i, given-1)])
		}
		if v.Boxed() {
			b.set(first+i, func(m *lua.Machine) lua.Value { return m.NewBox(site, *m.Slot(first + i)) })
		}
	}
}

func (b *builder) assign(target, value *syntax.Expr) {
	site := b.site(target.Source)
	switch v := target.Var; {
	case target.Op == syntax.Index:
		object, key, from := b.expr(target.X), b.expr(target.Y), b.expr(value)
		var spelt *lua.Name
		if name, ok := lua.AsName(target.Y.Value); ok && target.Y.Op == syntax.Constant {
			spelt = &name
		}
		b.do(func(m *lua.Machine) {
			t, key, v := *m.Slot(object), *m.Slot(key), *m.Slot(from)
			if m.SetIndex(site, t, key, v, spelt); m.Witness != nil && lua.TableOf(t) != nil {
				m.Witness.Stored(lua.TableOf(t), key, v, target.Y, value)
			}
		})
	case target.Op == syntax.Global:
		from := b.expr(value)
		key := &syntax.Expr{Op: syntax.Constant, Value: target.Value}
		b.do(func(m *lua.Machine) {
			env, v := m.Running().Env, *m.Slot(from)
			if m.SetGlobal(site, env, key.Value, v); m.Witness != nil {
				m.Witness.Stored(env, key.Value, v, key, value)
			}
		})
	case v.Boxed():
		from, box := b.expr(value), b.variable(v)
		b.witness(v, from, value)
		b.do(func(m *lua.Machine) { m.SetBox(site, lua.AsBox(box(m)), v.Name, *m.Slot(from)) })
	default:
		from := b.expr(value)
		b.witness(v, from, value)
		b.move(b.slots[v], from)
	}
}

func (b *builder) pause(s *syntax.Stmt) {
	out := b.take(1) // apart from the call, which a tail call leaves laid out
	p := lua.NewPause(b.site(s.X.Source), s, b.free, func(v *syntax.Var) int { return b.slots[v] })
	p.Site.Pausable = true
	b.branch(b.test(func(m *lua.Machine) bool { return m.Resuming != 0 }),
		func() { b.set(out, func(m *lua.Machine) lua.Value { return m.Rejoin(p) }) },
		func() { b.set(out, b.invocation(s.X, p.Site, lua.Resumable, s.IsTail, s.Y != nil)) })
	b.leaveIf(func(m *lua.Machine) (result lua.Value, returns bool) {
		result, returns = m.Settle(p, *m.Slot(out))
		*m.Slot(out) = result
		return result, returns
	})
	if b.free = out; s.Y != nil {
		b.slots[s.Y.Var] = b.take(1)
	}
}
