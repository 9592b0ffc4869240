package sandbox

import (
	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"
)

// Watcher is told what the outermost function of each call or thread reads. What the functions that it calls do is
// summed up by their results.
type Watcher interface {
	Indexed(e *ast.AttrGetExpr, object, value lua.LValue)
	// Calling gets the function and its arguments, a method's receiver first. Returned then gets the first result,
	// unless the call fails, or is a tail call, whose result is that of the outermost function.
	Calling(e *ast.FuncCallExpr, fn lua.LValue, args []lua.LValue)
	Returned(result lua.LValue)
}

// Watch sets the watcher of what runs next, or with nil removes it. Code that is not watched pays nothing.
func (vm *VM) Watch(w Watcher) {
	vm.watcher = w
	vm.main.watch()
}

func (s *state) watch() {
	if s.Ctx = s; s.vm.watcher != nil {
		s.Ctx = &watched{state: s, result: -1}
	}
}

// watched is the context of a state that has a watcher.
type watched struct {
	*state
	// result is the register in which a call will leave its result, or -1. gone says that the function made a tail call.
	result int
	gone   bool
}

func (w *watched) Done() <-chan struct{} {
	f, watcher := w.CurrentFrame, w.vm.watcher
	if f.Parent != nil || w.gone && f.TailCall > 0 {
		return w.state.Done()
	}
	if w.result >= 0 && f.LocalBase+w.result < w.Reg.Top {
		watcher.Returned(w.operand(f, w.result))
	}
	w.result, w.gone = -1, false
	switch in, node := current(f), w.site().node; in.op() {
	case lua.OP_GETTABLE, lua.OP_GETTABLEKS:
		if e, ok := node.(*ast.AttrGetExpr); ok {
			object := w.operand(f, in.b())
			w.state.Done()
			watcher.Indexed(e, object, w.operand(f, in.a()))
			return nil
		}
	case lua.OP_CALL, lua.OP_TAILCALL:
		const noResults = 1
		first, end := f.LocalBase+in.a(), w.Reg.Top
		if in.b() != 0 {
			end = first + in.b()
		}
		w.gone = in.op() == lua.OP_TAILCALL
		if e, ok := node.(*ast.FuncCallExpr); ok && (w.gone || in.c() != noResults) {
			if watcher.Calling(e, w.Reg.Array[first], w.Reg.Array[first+1:end]); !w.gone {
				w.result = in.a()
			}
		}
	}
	return w.state.Done()
}
