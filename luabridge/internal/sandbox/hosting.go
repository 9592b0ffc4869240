package sandbox

import (
	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"
)

// Resume is [Thread.Resume] on this VM, whichever the thread was on before. No other goroutine may be using the thread.
func (vm *VM) Resume(t *Thread, v lua.LValue) (result lua.LValue, done bool, err *Error) {
	vm.adopt(t)
	return t.Resume(v)
}

// Close is [Thread.Close], after which the thread's stack is in this VM's pool.
func (vm *VM) Close(t *Thread) {
	vm.adopt(t)
	t.Close()
}

func (vm *VM) adopt(t *Thread) {
	if s := t.state; s != nil && !t.running {
		s.vm, s.L.G, s.L.Env = vm, vm.L.G, vm.L.Env
		s.watch()
	}
}

// CallSite returns, from inside a Go function, the call that a script is making, or nil.
func CallSite(L *lua.LState) *ast.FuncCallExpr {
	if at := stateOf(L).site(); at != nil {
		call, _ := at.node.(*ast.FuncCallExpr)
		return call
	}
	return nil
}

// Next is the function of that name as a script gets it: with its charge, and an error for a key that t never had.
func (vm *VM) Next(t *lua.LTable, key lua.LValue) (lua.LValue, lua.LValue) { return vm.next(t, key) }

// TracebackLine returns the line of a traceback for fn, which a Chunk made, at a line of its source.
func TracebackLine(fn *lua.LFunction, line int) string {
	return prefix(fn.Proto.SourceName, line) + "in " + infoOf(fn).name
}
