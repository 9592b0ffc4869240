package gotype

import (
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/lua"
)

// loan is the Lua functions that a script has passed to one call of a Go method.
type loan struct {
	*Method
	call lua.Call
	// at and agent are for the error of a call that comes too late.
	at    bt.Pos
	agent *bt.Agent
	ended atomic.Bool
	// stack is the start of a stretch of memory that was last known to be in the stack of the script's goroutine.
	stack atomic.Uintptr
	// failure is the first error. It ends the script when the method returns, whatever the method has made of it.
	failure atomic.Pointer[lua.Error]
}

var viaMethod = lua.Via("a Go method")

// lend makes a call in which Go functions stand for the Lua ones among the arguments.
func (f *Method) lend(c lua.Call, fn lua.Value) (result lua.Value) {
	l := &loan{Method: f, call: c, at: c.Where(), agent: c.Run.Agent()}
	args := slices.Clone(c.Args())
	for i, v := range args {
		if t := f.param(i); t.Kind() == reflect.Func && (lua.FunctionOf(v) != nil || lua.TableOf(v) != nil && c.Callable(v)) {
			args[i] = bt.Object(reflect.MakeFunc(t, func(in []reflect.Value) []reflect.Value { return l.callBack(v, t, in) }).Interface())
		}
	}
	c.Charge(tableCost)
	defer func() {
		if l.ended.Store(true); l.failure.Load() != nil {
			_ = recover()
			panic(l.failure.Load())
		}
	}()
	var mark byte
	l.noteStack(&mark)
	onLoan(func() { result = f.call(c.Machine, args, fn) })
	return result
}

const stretch = 4 << 10

// reserveStack makes the stack reach a stretch below its caller.
//
//go:noinline
func reserveStack(touch bool) {
	if touch { // never, but the frame has the room
		var room [2 * stretch]byte
		hide(unsafe.Pointer(&room))
	}
}

// noteStack takes the stretch that ends at a variable of the caller's.
func (l *loan) noteStack(mark *byte) {
	reserveStack(false)
	l.stack.Store(uintptr(unsafe.Pointer(mark)) - stretch + 1)
}

// onGoroutine reports whether the caller is on the script's goroutine. Go has no ids for those. A frame that lies in the
// known stretch is; for one that is deeper, or once the stack has moved, it takes a look at the calls in progress.
func (l *loan) onGoroutine() bool {
	var mark byte
	if uintptr(unsafe.Pointer(&mark))-l.stack.Load() < stretch {
		return true
	}
	if !below(func(pc uintptr) bool { return pc == loanPC() }) {
		return false
	}
	l.noteStack(&mark)
	return true
}

// onLoan marks the stack of a goroutine that is in such a call.
//
//go:noinline
func onLoan(f func()) { f() }

// loanPC is the return address in onLoan.
var loanPC = sync.OnceValue(func() uintptr {
	var pcs [1]uintptr
	onLoan(func() { runtime.Callers(2, pcs[:]) })
	return pcs[0]
})

// below reports whether the goroutine's stack has a return address that match accepts.
func below(match func(pc uintptr) bool) bool {
	const skipped = 3
	for pcs := make([]uintptr, 16); ; pcs = make([]uintptr, 8*len(pcs)) {
		n := runtime.Callers(skipped, pcs)
		if found := slices.ContainsFunc(pcs[:n], match); found || n < len(pcs) {
			return found
		}
	}
}

func (l *loan) callBack(fn lua.Value, t reflect.Type, in []reflect.Value) []reflect.Value {
	out := make([]reflect.Value, t.NumOut())
	ended := l.ended.Load()
	safe := !ended && l.onGoroutine()
	var err *lua.Error
	switch {
	case safe:
		if l.failure.Load() == nil {
			l.failure.CompareAndSwap(nil, l.call.Protect(true, func() { l.run(fn, t, in, out) }))
			var mark byte
			l.noteStack(&mark) // the stack may have grown, and so moved
		}
		err = l.failure.Load()
	case ended:
		err = l.misuse("after that call had returned")
		safe = below(inScript)
	default:
		l.failure.CompareAndSwap(nil, l.misuse("on another goroutine"))
		err = l.failure.Load()
	}
	for i := range out {
		if err != nil || !out[i].IsValid() {
			out[i] = reflect.Zero(t.Out(i))
		}
	}
	switch n := results(t); {
	case err == nil:
	case n < len(out):
		out[n] = reflect.ValueOf(err).Convert(t.Out(n))
	case safe: // there is a script on this goroutine for the panic to end
		panic(err)
	case ended && l.registry.Report != nil:
		problem := err.Diagnostic()
		problem.Agent = l.agent
		l.registry.Report(problem)
	}
	return out
}

// inScript reports whether a return address is in a script: that is, in a package below lua.
func inScript(pc uintptr) bool {
	fn := runtime.FuncForPC(pc - 1)
	return fn != nil && strings.HasPrefix(fn.Name(), reflect.TypeFor[lua.Machine]().PkgPath()+"/")
}

func (l *loan) misuse(when string) *lua.Error {
	return &lua.Error{
		Pos: l.at, Message: "a Lua function that was passed to " + l.Name + " was called " + when,
		Hint: "Go may call it only until it returns, on the same goroutine; to reach a script later, emit an event",
	}
}

func (l *loan) run(fn lua.Value, t reflect.Type, in, out []reflect.Value) {
	m, r := l.call.Machine, l.registry
	if last := len(in) - 1; t.IsVariadic() {
		rest := in[last]
		for in = in[:last:last]; len(in) < last+rest.Len(); {
			in = append(in, rest.Index(len(in)-last))
		}
	}
	args := make([]lua.Value, 0, 4)
	for _, x := range in {
		args = append(args, r.Forms.ValueOf(x.Interface()))
	}
	m.Charge(entryCost + len(args))
	got := append(args[:0], l.call.Callback(viaMethod, fn, args...))
	if lua.Several.Is(got[0]) {
		got = append(got[:0], m.Results...)
	}
	for i := range results(t) {
		var v lua.Value
		if i < len(got) {
			v = got[i]
		}
		if t.Out(i) == reflect.TypeFor[bool]() {
			out[i] = reflect.ValueOf(v.Truthy())
			continue
		}
		var err error
		if out[i], err = r.decode(m, v, t.Out(i)); err != nil {
			lua.Raisef("", "bad result #%d of the function passed to %s: %v", i+1, l.Name, err)
		}
	}
}
