package compile

import (
	"slices"

	"github.com/btlua/btlua/luabridge/internal/lua"
	"github.com/btlua/btlua/luabridge/internal/lua/syntax"
)

// entry is a way into a statement, for a function that is resuming at a pause there. It runs the rest of the statement.
type entry struct {
	pause int
	run   eval
}

// then returns the entries of a statement that goes on with what they give.
//
//go:noinline
func then(entries []entry, rest func(m *lua.Machine, v lua.Value) lua.Value) (outer []entry) {
	for _, e := range entries {
		run := e.run
		outer = append(outer, entry{e.pause, func(m *lua.Machine) lua.Value { return rest(m, run(m)) }})
	}
	return outer
}

// entries returns those of the steps, which go on to the result, and the result's own.
func (b block) entries(result operand) (all []entry) {
	for i, s := range b.parts {
		if len(s.entries) == 0 || s.to != statement {
			continue
		}
		later := b
		later.parts = b.parts[i+1:]
		rest := later.sequence(result).eval
		all = append(all, then(s.entries, func(m *lua.Machine, v lua.Value) lua.Value {
			if !lua.Proceed.Is(v) {
				return v
			}
			return rest(m)
		})...)
	}
	return append(all, result.entries...)
}

// resumable returns a function's body, which goes to the entry for its pause when it resumes.
//
//go:noinline
func resumable(body operand, pauses int, mode lua.Mode) eval {
	ways := slices.Repeat([]eval{func(m *lua.Machine) lua.Value { return m.ResumeInterpreted(mode) }}, pauses+1)
	ways[0] = body.eval
	for _, e := range body.entries {
		ways[e.pause] = e.run
	}
	return func(m *lua.Machine) lua.Value { return ways[m.Resuming](m) }
}

//go:noinline
func (c *compiler) pause(b *block, s *syntax.Stmt) {
	p := lua.NewPause(c.site(s.X.Source), s, c.free, func(v *syntax.Var) int { return int(c.vars[v].slot) })
	options := callOptions{open: s.X.Open, tail: s.IsTail, unused: s.Y == nil}
	if p.Site.Pausable = true; s.IsTail || c.mayPause(s.X, 0) {
		options.open, options.pause = true, p.Site
	}
	result := c.call(s.X, options)
	call := result.eval
	if c.take(1); s.Y != nil {
		held := local(p.At, s.Y.Var)
		held.single = options.pause == nil && !result.open
		c.vars[s.Y.Var] = held
	} else {
		c.free--
	}
	switch {
	case options.pause == nil && result.open:
		b.store(p.At, computed(func(m *lua.Machine) lua.Value { return m.PackBriefly(call(m)) }))
		return
	case options.pause == nil:
		b.store(p.At, result)
		return
	}
	b.run(operand{
		source:  source{eval: func(m *lua.Machine) lua.Value { return settle(m, p, call(m)) }},
		entries: []entry{{s.Cost, func(m *lua.Machine) lua.Value { return settle(m, p, m.Rejoin(p)) }}},
	})
}

func settle(m *lua.Machine, p *lua.Pause, v lua.Value) lua.Value {
	if lua.IsSignal(v) {
		var returns bool
		if v, returns = m.Settle(p, v); returns {
			return v
		}
	}
	*m.Slot(p.At) = v
	return lua.Proceed.Value()
}

// maxCalleeDepth is how far mayPause follows calls.
const maxCalleeDepth = 3

// mayPause reports false for a call that is sure not to pause, and that costs the same in plain code.
func (c *compiler) mayPause(call *syntax.Expr, depth int) (may bool) {
	callee, _ := c.constant(call.X)
	fn := lua.FunctionOf(callee)
	switch {
	case fn == nil || call.Y != nil:
		return true
	case fn.Native != nil:
		return fn.Pauses
	case !fn.Frozen() || fn.Source.Variadic || fn.Source.Size > maxInline || depth == maxCalleeDepth:
		return true
	}
	inside := &compiler{function: newFunction(fn.Unit, lua.Site{}, true)}
	syntax.Walk(fn.Source.Body, func(e *syntax.Expr) { may = may || e.Op == syntax.Call && inside.mayPause(e, depth+1) })
	return may
}
