package special

import (
	"fmt"
	"slices"
	"sync"

	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/constant"
	"github.com/btlua/btlua/luabridge/internal/proxy"
	"github.com/btlua/btlua/luabridge/internal/sandbox"
)

// Limits on what is compiled for one leaf, its helpers included. They bound the time to compile it, and the work that
// it can do between two charges to the budget.
const (
	maxNodes   = 4000
	maxHelpers = 12
)

// Context is the use that a function is specialised for.
type Context struct {
	Types  *proxy.Registry
	Use    *bt.Use
	Params *proxy.Params
	// Constants is nil except in a reload.
	Constants *constant.Patch
}

type compiler struct {
	Context
	*function
	// nodes counts all that has been compiled, and weight what the current stretch of a loop has not been charged for.
	nodes, weight, loops int
	// free is the first register that is not in use. Register 0 takes what is not wanted.
	free int
}

// function is one function being compiled: the leaf's own, or a helper at one of its calls.
type function struct {
	lua   *lua.LFunction
	chunk *sandbox.Chunk
	// caller is nil for the leaf's own. It makes the call at callLine, unless that is 0 because it is a tail call.
	caller   *function
	callLine int
	// open says that all of the function's results are wanted.
	open     bool
	locals   []local
	assigned map[string]bool
}

type local struct {
	name string
	operand
}

// obstacle is why a function stays on the VM. The compiler panics with it.
type obstacle string

// Compile returns fn as closures, or else the reason that it stays on the VM.
func Compile(fn *lua.LFunction, context Context) (Eval, string) {
	c := &compiler{Context: context, free: 1}
	params := c.constant(c.Params.Lua)
	params.role = roleParams
	args := []operand{
		{role: roleActor, eval: (*Frame).actor},
		{role: roleBoard, eval: func(f *Frame) bt.Value { return bt.Object(f.Run.Blackboard()) }},
		params,
		{role: roleRun, eval: known(proxy.FromLua(proxy.RunProxy{})).eval},
	}
	body, reason := c.attempt(func() operand {
		return c.inline(&function{lua: fn}, func(i int, _ bool) operand {
			if i < len(args) {
				return args[i]
			}
			return known(bt.Value{})
		}, len(args))
	})
	return body.eval, string(reason)
}

// attempt returns what compile gives, or its obstacle, with the compiler as it was.
func (c *compiler) attempt(compile func() operand) (result operand, reason obstacle) {
	function, loops, free := c.function, c.loops, c.free
	defer func() {
		if panicked := recover(); panicked != nil {
			var ok bool
			if reason, ok = panicked.(obstacle); !ok {
				panic(panicked)
			}
			c.function, c.loops, c.free = function, loops, free
		}
	}()
	return compile(), ""
}

func (c *compiler) refuse(node ast.PositionHolder, what string) {
	panic(obstacle(fmt.Sprintf("%s:%d %s", c.chunk.Name, node.Line(), what)))
}

// count accounts for one node of the syntax tree.
func (c *compiler) count(node ast.PositionHolder) {
	c.weight++
	if c.nodes++; c.nodes > maxNodes {
		c.refuse(node, "is past the size of a specialised leaf")
	}
}

// inline compiles a call of fn with count arguments, which argument compiles in turn in the caller's scope.
func (c *compiler) inline(fn *function, argument func(i int, open bool) operand, count int) operand {
	var syntax *ast.FunctionExpr
	if fn.chunk, syntax = sandbox.Syntax(fn.lua); syntax == nil {
		panic(obstacle("it is written in Go"))
	}
	fn.check(syntax, c.view(fn.lua.Env))
	free := c.free
	var b block
	fn.locals = c.bind(&b, fn.assigned, syntax.ParList.Names, count, argument, syntax)
	caller := c.function
	c.function = fn
	nothing := known(bt.Value{})
	if fn.open {
		nothing = c.results(nil)
	}
	result := b.finish(c.statements(syntax.Stmts, nothing))
	c.function, c.free = caller, free
	return result
}

func (fn *function) check(syntax *ast.FunctionExpr, env lua.LValue) {
	refuse := func(what string) { panic(obstacle(fmt.Sprintf("%s:%d %s", fn.chunk.Name, syntax.Line(), what))) }
	depth := 0
	for outer := fn.caller; outer != nil; outer = outer.caller {
		if depth++; outer.lua == fn.lua || depth > maxHelpers {
			refuse("is recursive, or called too deeply")
		}
	}
	if globals, _ := env.(*lua.LTable); !sandbox.Frozen(globals) || !sandbox.FrozenUpvalues(fn.lua) {
		refuse("has variables that are not frozen")
	}
	if syntax.ParList.HasVargs {
		refuse("takes `...`")
	}
	fn.assigned = map[string]bool{}
	sandbox.Inspect(syntax.Stmts, func(node ast.PositionHolder) bool {
		if assign, ok := node.(*ast.AssignStmt); ok {
			for _, target := range assign.Lhs {
				if name, ok := target.(*ast.IdentExpr); ok {
					fn.assigned[name.Value] = true
				}
			}
		}
		return true
	})
}

// bind evaluates count values in order, and gives them to the names as Lua does: the last value may be several, and
// those that are missing are nil. A name that is never assigned, of a value that never changes, needs no register.
func (c *compiler) bind(
	b *block, assigned map[string]bool, names []string, count int, value func(i int, open bool) operand, at ast.PositionHolder,
) []local {
	var locals []local
	for i := 0; i < max(count, len(names)); i++ {
		v := known(bt.Value{})
		if i < count {
			v = value(i, i == count-1 && len(names) > count)
		}
		switch {
		case i >= len(names):
			b.do(v)
		case v.open:
			return append(locals, c.spread(b, v, names[i:], at)...)
		case v.stable() && !assigned[names[i]]:
			locals = append(locals, local{names[i], v})
		default:
			held := c.hold(b, v, at)
			held.changes = assigned[names[i]]
			locals = append(locals, local{names[i], held})
		}
	}
	return locals
}

// spread gives the results of a call to the names.
func (c *compiler) spread(b *block, call operand, names []string, at ast.PositionHolder) []local {
	first := c.free
	locals := make([]local, len(names))
	for i, name := range names {
		locals[i] = local{name, c.register(at)}
		locals[i].changes = true
	}
	eval, count := call.eval, len(names)
	b.do(computed(func(f *Frame) bt.Value {
		v := eval(f)
		for i := range count {
			f.registers[uint8(first+i)] = f.result(v, i)
		}
		return bt.Value{}
	}))
	return locals
}

func (c *compiler) register(at ast.PositionHolder) operand {
	if c.free == spareX {
		panic(obstacle(fmt.Sprintf("line %d has too many variables", at.Line())))
	}
	r := uint8(c.free)
	c.free++
	return operand{source: source{mode: fromLocal, register: r}, eval: func(f *Frame) bt.Value { return f.registers[r] }}
}

// hold evaluates v now, into a register of its own.
func (c *compiler) hold(b *block, v operand, at ast.PositionHolder) operand {
	held := c.register(at)
	b.store(held.register, v)
	return held
}

// variable resolves a name that is local or captured.
func (c *compiler) variable(name string) (operand, bool) {
	for _, l := range slices.Backward(c.locals) {
		if l.name == name {
			return l.operand, true
		}
	}
	if v, ok := sandbox.Upvalue(c.lua, name); ok {
		return c.constant(v), true
	}
	return operand{}, false
}

// view returns what to read now for what a constant will hold when the code runs.
func (c *compiler) view(v lua.LValue) lua.LValue { return c.Constants.Contents(v) }

func (c *compiler) constant(v lua.LValue) operand {
	o := known(proxy.FromLua(c.Constants.Lasting(v)))
	o.contents = c.view(v)
	return o
}

// siteOf describes a node whose operation, if it is not a plain case, is [sandbox.Chunk.Operation].
func (c *compiler) siteOf(node ast.PositionHolder) *site {
	return c.newSite(node, func(chunk *sandbox.Chunk, env *lua.LTable) *lua.LFunction { return chunk.Operation(node, env) })
}

func (c *compiler) newSite(node ast.PositionHolder, operation func(*sandbox.Chunk, *lua.LTable) *lua.LFunction) *site {
	chunk := c.chunk
	env, _ := c.Constants.Lasting(c.lua.Env).(*lua.LTable)
	traceback := []string{sandbox.TracebackLine(c.lua, node.Line())}
	for fn := c.function; fn.caller != nil; fn = fn.caller {
		if fn.callLine != 0 {
			traceback = append(traceback, sandbox.TracebackLine(fn.caller.lua, fn.callLine))
		}
	}
	return &site{
		file: chunk.Name, line: node.Line(), params: c.Params, traceback: traceback,
		operation: sync.OnceValue(func() *lua.LFunction { return operation(chunk, env) }),
	}
}
