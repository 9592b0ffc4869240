package sandbox

import (
	"context"

	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"

	"github.com/btlua/btlua/luabridge/internal/sandbox/layout"
)

// Host supplies what scripts get from outside.
type Host interface {
	// Random returns 64 random bits, for math.random.
	Random() uint64
	// Print receives what a script prints, without a line ending.
	Print(file string, line int, text string)
	// Serial returns a new number, which tostring shows in place of a table's address.
	Serial() uint64
}

// VM runs functions made by a Chunk. It is not safe for concurrent use.
type VM struct {
	// L is the state that Call uses. Its context belongs to the VM: do not
	// replace it, or pass it to anything.
	L    *lua.LState
	Host Host
	// Fuel is what is left of the budget. Scripts fail while it is negative.
	Fuel int64

	main    *state
	methods *lua.LTable // of strings
	idle    []*state
	resumes int
	watcher Watcher
	scratch []byte
}

// state is one Lua stack, and the context of its LState.
type state struct {
	context.Context
	*layout.State
	L      *lua.LState
	vm     *VM
	thread *Thread // nil on the main state
}

// New returns a VM with DefaultBudget as its Fuel.
func New(host Host) *VM {
	vm := &VM{Host: host, Fuel: DefaultBudget, methods: library("string", stringLibrary())}
	vm.main = vm.newState(lua.Options{CallStackSize: MaxCalls, RegistrySize: 1024, RegistryGrowStep: 4096})
	vm.L = vm.main.L
	vm.L.SetMetatable(lua.LString(""), stringArithmetic())
	objects := newTable()
	Put(objects, lua.LString("__call"), builtin("", callObject))
	vm.L.SetMetatable(private{}, objects)
	return vm
}

func (vm *VM) newState(options lua.Options) *state {
	options.SkipOpenLibs, options.RegistryMaxSize = true, maxRegisters
	L := lua.NewState(options)
	if vm.L != nil {
		L.G, L.Env = vm.L.G, vm.L.Env
	}
	s := &state{Context: context.Background(), State: layout.OfState(L), L: L, vm: vm}
	L.SetContext(s)
	// The default builds a traceback, with a line for every tail call ever made.
	L.Panic = func(L *lua.LState) { panic(&lua.ApiError{Type: lua.ApiErrorRun, Object: L.Get(-1)}) }
	return s
}

func stateOf(L *lua.LState) *state {
	if s, ok := L.Context().(*state); ok {
		return s
	}
	return L.Context().(*watched).state
}

// From returns the VM that runs L.
func From(L *lua.LState) *VM { return stateOf(L).vm }

// Charge takes units from the budget. When that is spent it raises an error
// which pcall does not catch.
func (vm *VM) Charge(units int) {
	if vm.Fuel -= int64(units); vm.Fuel < 0 {
		panic(Exhausted())
	}
}

// Call calls fn and returns its first result, or LNil. A Go function that Lua
// called may call it again. Any panic inside becomes the Error.
func (vm *VM) Call(fn lua.LValue, args ...lua.LValue) (lua.LValue, *Error) {
	if err := vm.run(fn, args, 1); err != nil {
		return lua.LNil, err
	}
	return vm.main.pop(), nil
}

// CallMulti is like Call, but appends all of fn's results to results.
func (vm *VM) CallMulti(fn lua.LValue, results []lua.LValue, args ...lua.LValue) ([]lua.LValue, *Error) {
	s := vm.main
	top := s.Reg.Top
	if err := vm.run(fn, args, lua.MultRet); err != nil {
		return results, err
	}
	results = append(results, s.Reg.Array[top:s.Reg.Top]...)
	s.truncate(top)
	return results, nil
}

func (vm *VM) run(fn lua.LValue, args []lua.LValue, results int) *Error {
	s := vm.main
	err := s.protect(s.mark(), true, func() { s.invoke(fn, args, results) })
	if err != nil {
		vm.spell(err)
	}
	return err
}

// spell gives an error whose value has a __tostring that text as its message.
func (vm *VM) spell(err *Error) {
	if err.Value == nil || metamethod(err.Value, "__tostring") == lua.LNil {
		return
	}
	s := vm.main
	if s.protect(s.mark(), false, func() { err.Message = shorten(s.toString(err.Value), maxMessage) }) != nil {
		err.Hint = "the value's __tostring failed too"
	}
}

// mark is a depth of the stacks to unwind to.
type mark struct {
	frame       *layout.Frame
	frames, top int
}

func (s *state) mark() mark { return mark{s.CurrentFrame, s.Stack.Sp, s.Reg.Top} }

// protect runs f. After a panic it unwinds to base, which leaves the frames
// below undisturbed: gopher-lua's PCall would close their upvalues.
func (s *state) protect(base mark, traced bool, f func()) (err *Error) {
	s.HasErrorFunc = true
	finished := false
	defer func() {
		if finished {
			return
		}
		recovered := recover()
		if recovered == nil { // the goroutine is exiting
			return
		}
		err = s.explain(recovered, base.frame)
		if err.Traceback == nil && (traced || err.Exhausted) {
			err.Traceback = s.traceback(base.frame)
		}
		s.unwind(base)
	}()
	f()
	finished = true
	return nil
}

func (s *state) unwind(to mark) {
	link := &s.Uvcache
	for *link != nil && (*link).Index < to.top {
		link = &(*link).Next
	}
	for u := *link; u != nil; u = u.Next {
		u.Value, u.Closed = s.Reg.Array[u.Index], true
	}
	*link = nil
	s.CurrentFrame, s.Stack.Sp = to.frame, to.frames
	s.truncate(to.top)
}

func (s *state) truncate(top int) {
	if top < s.Reg.Top {
		clear(s.Reg.Array[top:min(s.Reg.Top, len(s.Reg.Array))])
	}
	s.Reg.Top = top
}

func (s *state) pop() lua.LValue {
	s.Reg.Top--
	v := s.Reg.Array[s.Reg.Top]
	s.Reg.Array[s.Reg.Top] = nil
	return v
}

// invoke calls fn and leaves its results on the stack.
func (s *state) invoke(fn lua.LValue, args []lua.LValue, results int) {
	if !callable(fn) {
		panic(misuse("call", fn, ""))
	}
	s.L.Push(s.deepened(fn))
	for _, arg := range args {
		s.L.Push(arg)
	}
	s.L.Call(len(args), results)
}

// call calls fn for one result.
func (s *state) call(fn lua.LValue, args ...lua.LValue) lua.LValue {
	s.vm.Charge(costCallback)
	s.invoke(fn, args, 1)
	return s.pop()
}

func callable(v lua.LValue) bool {
	switch v.(type) {
	case *lua.LFunction, Callable:
		return true
	}
	return metamethod(v, "__call").Type() == lua.LTFunction
}

// CallSite returns, from inside a Go function, the call that a script is making, or nil.
func CallSite(L *lua.LState) *ast.FuncCallExpr {
	if at := stateOf(L).site(); at != nil {
		call, _ := at.node.(*ast.FuncCallExpr)
		return call
	}
	return nil
}

// site returns the origin of the innermost script instruction, or nil.
func (s *state) site() *site {
	if f := scriptFrame(s.CurrentFrame, nil); f != nil && f.Pc > 0 {
		if info := infoOf(f.Fn); info != nil {
			return info.sites[f.Pc-1]
		}
	}
	return nil
}
