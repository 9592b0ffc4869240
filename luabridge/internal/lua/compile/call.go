package compile

import (
	"cmp"

	"github.com/btlua/btlua/luabridge/internal/lua"
	"github.com/btlua/btlua/luabridge/internal/lua/library"
	"github.com/btlua/btlua/luabridge/internal/lua/syntax"
)

// Limits on what is compiled in: the nodes of one function and of all together, and how deep they nest.
const (
	maxInline      = 160
	maxInlined     = 1500
	maxInlineDepth = 8
	// maxUnfolded is how often a function is compiled into itself.
	maxUnfolded = 1
)

type callOptions struct {
	// open wants all of the results, and unused none.
	open, unused, tail bool
	// pause is the site of a call at which a task may pause.
	pause *lua.Site
}

// call compiles a call, and leaves the slots as it found them.
func (c *compiler) call(e *syntax.Expr, options callOptions) operand {
	free := c.free
	defer func() { c.free = free }()
	site := cmp.Or(options.pause, c.site(e.Source))
	callee := c.expression(e.X)
	var leading []operand
	if e.Y != nil {
		method, ok := lookUp(callee, known(e.Y.Value))
		if !ok || !method.known() || !callee.known() {
			return c.layOut(site, e, options, callee, nil, true)
		}
		callee, leading = method, []operand{callee}
	}
	if t := lua.TableOf(callee.constant()); t != nil && t.Frozen() && t.Caller() != nil && t.Meta().Frozen() && !c.outermost(lua.Probed) {
		callee, leading = known(t.Caller().Value()), append([]operand{callee}, leading...)
	}
	fn, written := lua.FunctionOf(callee.constant()), callee.closure
	if fn != nil && fn.Frozen() && fn.Source != nil {
		written = &function{unit: fn.Unit}
	}
	switch {
	case c.outermost(lua.Probed):
	case written != nil && callee.stable() && c.mayInline(written.unit.Source, e.List, len(leading), options):
		return c.inline(site, written, leading, e.List, options)
	case fn != nil && leading == nil && library.Has(fn):
		if result, ok := c.intrinsic(site, fn, e.List); ok {
			return result
		}
	}
	return c.layOut(site, e, options, callee, leading, false)
}

func (c *compiler) mayInline(source *syntax.Func, args []*syntax.Expr, leading int, options callOptions) bool {
	depth, again := 0, 0
	if source.Size > maxInline || c.inlined+source.Size > maxInlined {
		return false
	}
	for outer := c.function; outer != nil; outer = outer.outer {
		if outer.unit.Source == source {
			again++
		}
		if depth++; again > maxUnfolded || depth > maxInlineDepth {
			return false
		}
	}
	count, _ := c.values(args)
	open := len(args) > 0 && args[len(args)-1].Open && (args[len(args)-1].Op != syntax.Varargs || c.hasFrame())
	return (options.pause == nil || source.Calls == 0) && (!source.Variadic || !open && leading+count < lua.FreeValues)
}

// inline compiles a function in at a call of it.
func (c *compiler) inline(site *lua.Site, callee *function, leading []operand, args []*syntax.Expr, options callOptions) operand {
	entry := lua.Site{Caller: site, Depth: site.Depth, Tail: options.tail}
	if !options.tail {
		entry.Depth++
	}
	fn, source := newFunction(callee.unit, entry, options.open), callee.unit.Source
	b := block{site: fn.entry, cost: source.Cost}
	count, value := c.values(args)
	c.inlined += source.Size
	c.bindParams(&b, fn, len(leading)+count, func(i int) operand {
		if i < len(leading) {
			return leading[i]
		}
		return value(i - len(leading))
	})
	fn.outer, fn.within, c.function = c.function, callee.within, fn
	result := b.finish(c.body(source.Body))
	c.function = fn.outer
	return operand{source: result.source, steps: result.steps, open: fn.several}
}

// layOut compiles a call that is laid out in slots. With method, first is the receiver, and otherwise the function.
//
//go:noinline
func (c *compiler) layOut(site *lua.Site, e *syntax.Expr, options callOptions, first operand, leading []operand, method bool) operand {
	at := c.take(1)
	args := &operands{at: at + 1, site: site}
	call := &invocation{callee: first.source, at: at, site: site, early: -1, open: options.open || options.unused}
	if method {
		call.look, args.at = newFinder(site, first, e.Y.Value), c.take(1)+1
		if e.Var != nil {
			call.early = int(c.vars[e.Var].slot)
		}
	}
	for _, v := range leading {
		args.add(v)
		c.take(1)
	}
	c.extend(args, e.List)
	if call.tail = options.tail; options.pause != nil {
		call.mode = lua.Resumable
	}
	result := operand{open: options.open}
	if probed := c.outermost(lua.Probed) && !options.unused; probed || len(args.items) > maxShort || args.dots != nil || method && call.look.field == nil {
		result.eval = call.long(args, e, probed)
		return result
	}
	call.spreads = args.open
	forms := [...]func(*invocation) eval{ofFunction[[0]byte], ofFunction[[1]byte], ofFunction[[2]byte], ofFunction[[3]byte]}
	if method {
		forms = [...]func(*invocation) eval{ofMethod[[0]byte], ofMethod[[1]byte], ofMethod[[2]byte], ofMethod[[3]byte]}
	}
	result.eval = forms[copy(call.args[:], args.items)](call)
	return result
}

// take returns all of a call's results, or the first.
func take(m *lua.Machine, all bool, v lua.Value) lua.Value {
	if lua.Several.Is(v) && !all {
		return m.First(v)
	}
	return v
}
