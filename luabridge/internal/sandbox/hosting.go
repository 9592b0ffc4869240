package sandbox

import (
	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"
)

// Resume is [Thread.Resume] on this VM, whichever the thread was on before. No other goroutine may be using the thread.
func (vm *VM) Resume(t *Thread, v lua.LValue) (result lua.LValue, done bool, err *Error) {
	if s := t.state; s != nil && s.vm != vm {
		s.vm, s.L.G, s.L.Env = vm, vm.L.G, vm.L.Env
	}
	return t.Resume(v)
}

// Close is [Thread.Close], after which the thread's stack is in this VM's pool.
func (vm *VM) Close(t *Thread) {
	if s := t.state; s != nil && !t.running {
		s.vm, s.L.G, s.L.Env = vm, vm.L.G, vm.L.Env
	}
	t.Close()
}

// CallSite returns, from inside a Go function, the call that a script is making, or nil.
func CallSite(L *lua.LState) *ast.FuncCallExpr {
	if at := stateOf(L).site(); at != nil {
		call, _ := at.node.(*ast.FuncCallExpr)
		return call
	}
	return nil
}
