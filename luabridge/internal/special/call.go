package special

import (
	"slices"

	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/proxy"
	"github.com/btlua/btlua/luabridge/internal/sandbox"
)

// invocation is a call that the VM makes if it is not a plain case.
type invocation struct {
	*site
	open bool
}

// viaVM takes the function or the receiver, and then the arguments.
func (call invocation) viaVM(f *Frame, operands ...bt.Value) bt.Value {
	if call.open {
		return f.performOpen(call.site, operands...)
	}
	return f.perform(call.site, operands...)
}

//go:noinline
func (call invocation) general(first operand, args []operand) operand {
	evals := append([]Eval{first.eval}, evalsOf(args)...)
	return operand{open: call.open, eval: func(f *Frame) bt.Value {
		var room [6]bt.Value
		return call.viaVM(f, evaluate(f, evals, room[:0])...)
	}}
}

// call compiles a call, for all of its results if it is open, and otherwise for the first.
func (c *compiler) call(e *ast.FuncCallExpr, open, tail bool) operand {
	c.count(e)
	c.weight += proxy.CallCost * nodesPerUnit
	call := invocation{c.siteOf(e), open}
	helper := &function{caller: c.function, callLine: e.Line(), open: open}
	if tail {
		helper.callLine = 0
	}
	if e.Func == nil {
		return c.methodCall(e, call, helper)
	}
	callee := c.expression(e.Func)
	if result, ok := c.helper(helper, callee, nil, e.Args); ok {
		return result
	}
	if callee.builtin() == "error" && len(e.Args) > 1 {
		c.refuse(e, "gives error a level, which counts calls on the VM")
	}
	if callee.builtin() == "setmetatable" {
		c.refuse(e, "calls setmetatable, and so makes a table that only the VM can use")
	}
	args := c.values(e.Args)
	if plain := builtin(call, callee, args); plain != nil {
		return operand{open: open, eval: plain}
	}
	if fn, ok := callee.contents.(*lua.LFunction); ok && proxy.MethodOf(fn) != nil && len(args) <= len(arguments{}) {
		if method := proxy.MethodOf(fn); method.Owner == nil && method.Thunk != nil && len(args) <= method.Params {
			return functionCall(call, callee.value, method, evalsOf(args))
		}
	}
	return call.general(callee, args)
}

func (o operand) builtin() string {
	if fn, ok := o.contents.(*lua.LFunction); ok {
		return sandbox.Builtin(fn)
	}
	return ""
}

// helper compiles a frozen Lua function in at this call, if it can be.
func (c *compiler) helper(fn *function, callee operand, self []operand, args []ast.Expr) (operand, bool) {
	if fn.lua, _ = callee.contents.(*lua.LFunction); fn.lua == nil || fn.lua.IsG {
		return operand{}, false
	}
	value := c.list(args)
	result, reason := c.attempt(func() operand {
		return c.inline(fn, func(i int, open bool) operand {
			if i < len(self) {
				return self[i]
			}
			return value(i-len(self), open)
		}, len(self)+len(args))
	})
	// A result that is the caller's own variable, or one of the helper's, is only a value from here on.
	if result.open = fn.open && !result.known(); !result.stable() {
		result = operand{eval: result.eval, open: result.open}
	}
	return result, reason == ""
}

// arguments is what a thunk takes.
type arguments [4]bt.Value

// returned charges for a thunk's result, and words it for a call that may want all of them.
func (call invocation) returned(f *Frame, method *proxy.Method, v bt.Value) bt.Value {
	if method.Sized || call.open {
		return call.settle(f, method, v)
	}
	return v
}

func (call invocation) settle(f *Frame, method *proxy.Method, v bt.Value) bt.Value {
	if method.Results == 0 {
		f.results = f.results[:0]
		return several
	}
	if result, large := proxy.ResultOf(v); large {
		f.at(call.site).ChargeForResult(result)
	}
	return v
}

//go:noinline
func functionCall(call invocation, callee bt.Value, method *proxy.Method, evals []Eval) operand {
	return operand{open: call.open, eval: func(f *Frame) bt.Value {
		var args arguments
		if given := evaluate(f, evals, args[:0]); len(given) > 0 && given[len(given)-1].Identical(several) {
			return call.viaVM(f, append([]bt.Value{callee}, given...)...)
		}
		f.site = call.site
		return call.returned(f, method, method.Thunk(&f.arena, args[0], args[1], args[2], args[3]))
	}}
}

func (c *compiler) methodCall(e *ast.FuncCallExpr, call invocation, helper *function) operand {
	receiver := c.expression(e.Receiver)
	if callee, ok := c.lookUp(receiver, known(bt.String(e.Method))); ok {
		if result, ok := c.helper(helper, callee, []operand{receiver}, e.Args); ok {
			return result
		}
	}
	args := c.values(e.Args)
	if receiver.role == roleBoard && len(args) > 0 && len(args) <= 2 && !args[len(args)-1].open {
		if plain, ok := c.boardCall(e.Method, append(args, known(bt.Value{})), call.open); ok {
			return plain
		}
	}
	if len(args) >= len(arguments{}) || receiver.role > roleActor {
		return call.general(receiver, args)
	}
	m := newMember(call.site, e.Method, receiver.role == roleActor)
	evalReceiver, evals, count := receiver.eval, evalsOf(args), len(args)
	return operand{open: call.open, eval: func(f *Frame) bt.Value {
		var self, a, b, c, last bt.Value
		if m.own {
			self = f.actor()
		} else {
			self = evalReceiver(f)
		}
		access := m.on(f, self.Object())
		if !access.exists && !mayHaveMethods(f, self) {
			return call.viaVM(f, self) // raises the error, which comes before the arguments
		}
		switch len(evals) {
		case 1:
			a = evals[0](f)
			last = a
		case 2:
			a, b = evals[0](f), evals[1](f)
			last = b
		case 3:
			a, b, c = evals[0](f), evals[1](f), evals[2](f)
			last = c
		}
		method := access.method
		if method == nil || count >= method.Params || last.Identical(several) || !access.allows(f, self.Object()) {
			return call.viaVM(f, []bt.Value{self, a, b, c}[:1+count]...)
		}
		f.site = call.site
		return call.returned(f, method, method.Thunk(&f.arena, self, a, b, c))
	}}
}

// mayHaveMethods reports whether v is something whose methods are not listed by its Go type.
func mayHaveMethods(f *Frame, v bt.Value) bool {
	switch v.Object().(type) {
	case nil:
		_, isText := v.Text()
		return isText
	case proxy.Table, *proxy.Record, bt.Blackboard, lua.LValue:
		return true
	}
	_, isTable := v.Table()
	_, isList := f.Machine.ListOf(v)
	return isTable && !isList
}

// boardCall compiles bb:get and bb:set of a constant key.
func (c *compiler) boardCall(method string, args []operand, open bool) (operand, bool) {
	name, ok := args[0].name()
	if !ok || !proxy.PlainKey(name) || !slices.Contains([]string{"get", "set"}, method) || method == "set" && open {
		return operand{}, false
	}
	second := args[1].eval
	if method == "set" {
		return c.storeSlot(name, second), true
	}
	key := c.Use.Key(name)
	return computed(func(f *Frame) bt.Value {
		fallback := second(f)
		if v := f.Run.Get(key); !v.IsNil() {
			return v
		}
		return fallback
	}), true
}
