package special

import (
	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/proxy"
	"github.com/btlua/btlua/luabridge/internal/sandbox"
)

// nodesPerUnit is how many nodes run in about the time of one unit of the budget. Code is so charged less than on the
// VM, and nothing that fits the budget there is stopped here.
const nodesPerUnit = 4

// toll is what a stretch of a loop costs each time that it runs.
type toll struct {
	site  *site
	units int64
}

func (t toll) pay(f *Frame, vm *sandbox.VM) {
	if vm.Fuel -= t.units; vm.Fuel < 0 {
		f.site = t.site
		panic(sandbox.Exhausted())
	}
}

// weigh compiles a stretch of code that pays for itself.
func (c *compiler) weigh(at ast.PositionHolder, compile func() operand) (Eval, toll) {
	outer := c.weight
	c.weight = 0
	c.loops++
	body := compile()
	t := toll{c.siteOf(at), int64(1 + c.weight/nodesPerUnit)}
	c.weight = outer
	c.loops--
	return body.eval, t
}

// arm compiles code that may be skipped. In a loop, a long one pays only when it runs.
func (c *compiler) arm(at ast.PositionHolder, compile func() operand) operand {
	before := c.weight
	arm := compile()
	if c.loops == 0 || c.weight-before < 4*nodesPerUnit {
		return arm
	}
	eval, t := arm.eval, toll{c.siteOf(at), int64((c.weight - before) / nodesPerUnit)}
	c.weight = before
	return operand{open: arm.open, eval: func(f *Frame) bt.Value {
		t.pay(f, f.Machine.VM)
		return eval(f)
	}}
}

// left turns what ended a loop's body early into the value of the loop.
func left(v bt.Value) bt.Value {
	if v.Identical(leave) {
		return proceed
	}
	return v
}

// body compiles the body of a for, whose variables are in consecutive registers from the first returned.
func (c *compiler) body(at ast.Stmt, names []string, stmts []ast.Stmt) (Eval, toll, uint8) {
	locals, first := len(c.locals), c.free
	for _, name := range names {
		variable := c.register(at)
		variable.changes = c.assigned[name]
		c.locals = append(c.locals, local{name, variable})
	}
	body, t := c.weigh(at, func() operand { return c.statements(stmts, known(proceed)) })
	c.locals, c.free = c.locals[:locals], first
	return body, t, uint8(first)
}

func (c *compiler) whileLoop(s *ast.WhileStmt) operand {
	return forever(c.weigh(s, func() operand {
		return choose(c.expression(s.Condition), c.statements(s.Stmts, known(proceed)), known(leave))
	}))
}

func (c *compiler) repeatLoop(s *ast.RepeatStmt) operand {
	return forever(c.weigh(s, func() operand {
		return c.scoped(s.Stmts, func() operand { return choose(c.expression(s.Condition), known(leave), known(proceed)) })
	}))
}

//go:noinline
func forever(body Eval, t toll) operand {
	return computed(func(f *Frame) bt.Value {
		for vm := f.at(t.site).VM; ; {
			t.pay(f, vm)
			if v := body(f); !v.Identical(proceed) {
				return left(v)
			}
		}
	})
}

func (c *compiler) numericLoop(s *ast.NumberForStmt) operand {
	first, last, stride := c.expression(s.Init).eval, c.expression(s.Limit).eval, known(bt.Number(1)).eval
	if s.Step != nil {
		stride = c.expression(s.Step).eval
	}
	body, t, variable := c.body(s, []string{s.Name}, s.Stmts)
	return computed(func(f *Frame) bt.Value {
		bounds := [...]bt.Value{first(f), last(f), stride(f)}
		i, ok1 := bounds[0].Number()
		limit, ok2 := bounds[1].Number()
		step, ok3 := bounds[2].Number()
		if !ok1 || !ok2 || !ok3 {
			f.performOpen(t.site, bounds[:]...)
			i, _ = f.results[0].Number()
			limit, _ = f.results[1].Number()
			step, _ = f.results[2].Number()
		}
		vm := f.at(t.site).VM
		// The VM steps back before its first step forward, which can round.
		for i = i - step + step; step > 0 && i <= limit || step <= 0 && i >= limit; i += step {
			t.pay(f, vm)
			f.registers[variable] = bt.Number(i)
			if v := body(f); !v.Identical(proceed) {
				return left(v)
			}
		}
		return proceed
	})
}

// iteration is a loop over pairs or ipairs.
type iteration struct {
	body Eval
	toll
	// key is the first of the loop's two registers.
	key uint8
	// call is the site of the call that makes the iterator.
	call     *site
	function bt.Value
}

func (c *compiler) genericLoop(s *ast.GenericForStmt) operand {
	call, _ := s.Exprs[0].(*ast.FuncCallExpr)
	if call == nil || len(s.Exprs) > 1 || call.Func == nil || len(call.Args) != 1 || call.AdjustRet || len(s.Names) > 2 {
		c.refuse(s, "loops over something other than pairs or ipairs")
	}
	function := c.expression(call.Func)
	name := function.builtin()
	if name != "pairs" && name != "ipairs" {
		c.refuse(s, "loops over something other than pairs or ipairs")
	}
	subject := c.values(call.Args)[0].eval
	loop := &iteration{call: c.siteOf(call), function: function.value}
	loop.body, loop.toll, loop.key = c.body(s, append(s.Names[:len(s.Names):len(s.Names)], "")[:2], s.Stmts)
	ordered := name == "ipairs"
	return computed(func(f *Frame) bt.Value {
		v, m := subject(f), f.at(loop.site)
		switch table, isTable := v.Object().(proxy.Table); {
		case isTable && ordered:
			return loop.overItems(f, table.Lua)
		case isTable:
			return loop.overEntries(f, table.Lua)
		}
		if list, ok := m.ListOf(v); ok && ordered {
			return loop.overList(f, list)
		}
		return loop.overIterator(f, v)
	})
}

func (l *iteration) turn(f *Frame, key, value bt.Value) bt.Value {
	l.pay(f, f.Machine.VM)
	f.registers[l.key], f.registers[l.key+1] = key, value
	return l.body(f)
}

func (l *iteration) overList(f *Frame, list proxy.List) bt.Value {
	for i, surcharge := 0, list.Surcharge(); i < list.Len(); i++ {
		f.charge(l.site, surcharge)
		if v := l.turn(f, bt.Number(float64(i+1)), list.ItemIn(&f.arena, i)); !v.Identical(proceed) {
			return left(v)
		}
	}
	return proceed
}

func (l *iteration) overItems(f *Frame, t *lua.LTable) bt.Value {
	for i := 1; ; i++ {
		item := proxy.FromLua(t.RawGetInt(i))
		if item.IsNil() {
			return proceed
		}
		if v := l.turn(f, bt.Number(float64(i)), item); !v.Identical(proceed) {
			return left(v)
		}
	}
}

func (l *iteration) overEntries(f *Frame, t *lua.LTable) bt.Value {
	for key := lua.LNil; ; {
		var value lua.LValue
		if key, value = f.at(l.site).VM.Next(t, key); key == lua.LNil {
			return proceed
		}
		if v := l.turn(f, proxy.FromLua(key), proxy.FromLua(value)); !v.Identical(proceed) {
			return left(v)
		}
	}
}

func (l *iteration) overIterator(f *Frame, subject bt.Value) bt.Value {
	made := f.performOpen(l.call, l.function, subject)
	next, state, key := f.Machine.ToLua(f.result(made, 0)), f.result(made, 1), f.result(made, 2)
	for {
		entry := f.callOpen(l.site, next, []bt.Value{state, key})
		if key = f.result(entry, 0); key.IsNil() {
			return proceed
		}
		if v := l.turn(f, key, f.result(entry, 1)); !v.Identical(proceed) {
			return left(v)
		}
	}
}
