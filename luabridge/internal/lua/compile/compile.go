// Package compile turns a frozen function into Go closures.
//
// What is frozen is folded: globals, modules and captured variables become constants, and small functions that are
// constants are compiled in at their calls. The closures do the plain case of an operation in line, and call package
// lua for any other, so they have no rules of their own, and charge just what the VM does.
//
// Functions that make closures are marked go:noinline: a closure that is copied into a caller has nothing inlined into it.
package compile

import (
	"slices"

	"github.com/yuin/gopher-lua/ast"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/lua"
	"github.com/btlua/btlua/luabridge/internal/lua/syntax"
)

// eval is a compiled expression, or a compiled statement, which gives a signal or the function's result.
type eval = func(*lua.Machine) lua.Value

type compiler struct {
	*function
	mode lua.Mode
	// free is the first slot that is not in use, and size the highest that it has been.
	free, size int
	// inlined counts the nodes of the functions that have been compiled in.
	inlined int
}

// function is one that is being compiled: the outermost, or another at one of its calls.
type function struct {
	unit  *lua.Unit
	outer *function
	// entry is the site of its beginning, which says where it is compiled in.
	entry *lua.Site
	// vars holds its variables. A boxed one stands for its box.
	vars map[*syntax.Var]operand
	// varargs is `...`, if it is compiled in.
	varargs []operand
	// open says that all of its results are wanted, and several that it may then give other than one.
	open, several bool
	// within is the function that has made this one, if that is a closure which is compiled in.
	within *function
}

// Code is a [lua.Backends] Compile.
func Code(u *lua.Unit, mode lua.Mode) *lua.Code {
	c := &compiler{mode: mode, function: newFunction(u, lua.Site{}, true)}
	for _, v := range u.Source.Params {
		c.vars[v] = local(c.take(1), v)
	}
	var run eval
	if mode&lua.Resumable == 0 {
		run = c.body(u.Source.Body).eval
	} else {
		body, pauses := u.Source.Resumable()
		run = resumable(c.body(body), len(pauses), mode)
	}
	return &lua.Code{Run: run, Slots: c.size}
}

func newFunction(u *lua.Unit, entry lua.Site, open bool) *function {
	entry.Func, entry.Node, entry.Env = u.Source, u.Source.Source, u.Env
	return &function{unit: u, entry: &entry, vars: map[*syntax.Var]operand{}, open: open}
}

// Argument is what is known of an argument of a leaf. If it has neither Value nor Load, it is the agent's actor, which
// the caller keeps in slot 0.
type Argument struct {
	Value lua.Value
	Load  func(*lua.Machine) lua.Value
	// Key, if set, says which of its members are just keys of the blackboard, and Constants holds those that never change.
	Key       func(member string) (bt.Key, bool)
	Constants *lua.Table
}

// Leaf compiles a frozen function for those arguments, to be run on a machine at rest, with no call: the caller pays
// for entry, and gets the first result. It returns nil for a function whose frame is too large for that.
func Leaf(fn *lua.Function, args []Argument) (run func(*lua.Machine) lua.Value, entry *lua.Site, test *Comparison) {
	c := &compiler{free: 1, function: newFunction(fn.Unit, lua.Site{Depth: 1}, false)}
	operands := make([]operand, len(args))
	for i := range args {
		switch a := &args[i]; {
		case a.Load != nil:
			operands[i] = computed(a.Load)
		case a.Value.IsNil():
			operands[i] = local(0, &syntax.Var{})
			operands[i].own = true
		default:
			operands[i] = known(a.Value)
		}
		operands[i].argument = &args[i]
	}
	var b block
	c.bindParams(&b, c.function, len(args), func(i int) operand { return operands[i] })
	body := b.finish(c.body(fn.Source.Body))
	if c.size >= lua.RestingSlots {
		return nil, nil, nil
	}
	return body.eval, c.entry, body.asComparison()
}

func (c *compiler) body(stmts []*syntax.Stmt) operand {
	return c.scope(stmts, func() operand { return c.returning(c.results(nil, nil)) })
}

// take returns the first of count free slots.
func (c *compiler) take(count int) int {
	c.free += count
	c.size = max(c.size, c.free)
	return c.free - count
}

func (c *compiler) site(at ast.PositionHolder) *lua.Site {
	site := *c.entry
	site.Node = at
	return &site
}

// outermost reports whether the function that is being compiled has a mode. Those that are compiled in have none.
func (c *compiler) outermost(mode lua.Mode) bool { return c.outer == nil && c.mode&mode != 0 }

// hold evaluates v now, into a slot of its own unless it can never change.
func (c *compiler) hold(b *block, v operand, variable *syntax.Var) operand {
	if v.stable() && !variable.Assigned && !variable.Stepped && !c.outermost(lua.Resumable) {
		return v
	}
	slot := c.take(1)
	b.store(slot, v)
	held := local(slot, variable)
	if !variable.Assigned && !variable.Stepped && !c.outermost(lua.Resumable) {
		held.closure = v.closure
	}
	return held
}

// bind evaluates count values in order, and gives them to the variables as Lua does: the last value may be several,
// and those that are missing are nil.
func (c *compiler) bind(b *block, vars []*syntax.Var, count int, value func(i int) operand, pay *lua.Site) []operand {
	var bound []operand
	for i := 0; i < max(count, len(vars)); i++ {
		v := known(lua.Value{})
		if i < count {
			v = value(i)
		}
		switch {
		case v.open:
			return append(bound, c.spread(b, v, vars[min(i, len(vars)):], pay)...)
		case i >= len(vars):
			c.do(b, v)
		default:
			bound = append(bound, c.hold(b, v, vars[i]))
		}
	}
	return bound
}

// spread gives a call's results to the variables. If they are arguments, passing them is paid for at a site.
//
//go:noinline
func (c *compiler) spread(b *block, call operand, vars []*syntax.Var, pay *lua.Site) []operand {
	all, count := call.eval, max(len(vars), 1)
	first := c.take(count)
	b.store(first, computed(func(m *lua.Machine) lua.Value {
		v := all(m)
		if lua.Several.Is(v) && count == 2 && len(m.Results) == 2 {
			*m.Slot(first + 1) = m.Results[1]
			return m.Results[0]
		} else if pay != nil && lua.Several.Is(v) {
			m.Pay(pay, len(m.Results)/lua.FreeValues)
		}
		m.Adjust(first, count, v)
		return *m.Slot(first)
	}))
	bound := make([]operand, len(vars))
	for i, v := range vars {
		bound[i] = local(first+i, v)
	}
	return bound
}

// bindParams gives fn its arguments, none of which is open if it is variadic.
func (c *compiler) bindParams(b *block, fn *function, count int, value func(i int) operand) {
	params := fn.unit.Source.Params
	vars := slices.Clip(params)
	for fn.unit.Source.Variadic && len(vars) < count {
		vars = append(vars, &syntax.Var{})
	}
	bound := c.bind(b, vars, count, value, fn.entry.Caller)
	for i, v := range params {
		fn.vars[v] = bound[i]
	}
	fn.varargs = bound[len(params):]
}

// hasFrame reports whether the function is called in the ordinary way.
func (fn *function) hasFrame() bool { return fn.outer == nil && fn.entry.Depth == 0 }

// raw returns what a variable's slot or capture holds, which is its box if it has one.
func (fn *function) raw(v *syntax.Var) operand {
	if own, ok := fn.vars[v]; ok {
		return own
	} else if fn.within != nil {
		return fn.within.raw(v)
	} else if value, ok := fn.unit.Constant(v); ok {
		return known(value)
	}
	return plain(source{mode: fromCapture, slot: int32(slices.Index(fn.unit.Source.Captures, v))})
}

//go:noinline
func (c *compiler) variable(v *syntax.Var) operand {
	switch held := c.raw(v); {
	case !v.Boxed():
		return held
	case held.mode == fromCapture:
		return plain(source{mode: fromCapturedBox, slot: held.slot})
	case held.mode == fromLocal:
		return plain(source{mode: fromBox, slot: held.slot})
	case lua.AsBox(held.value).Frozen():
		return known(lua.AsBox(held.value).Value)
	default:
		box := lua.AsBox(held.value)
		return computed(func(*lua.Machine) lua.Value { return box.Value })
	}
}
