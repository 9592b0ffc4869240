package lua

import (
	"slices"
	"sync/atomic"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/lua/syntax"
)

// Function is a Lua function, or a Go function that scripts call.
type Function struct {
	*Unit
	// Captured holds a value, or a [Box], for each of Source.Captures. A Go function may keep its state here.
	Captured []Value
	// A young closure is recycled as the tick ends, unless it is kept.
	young bool
	// Shared says that the agent that made it has handed it to others.
	Shared bool
	// mark is for [Mark].
	mark uint32
}

// Unit is what runs when a function is called. A function that was made as scripts loaded has its own, in which what
// it captures can be taken as constant. The closures that it makes in ticks share one for each place in its source.
type Unit struct {
	// Native is set for a Go function, and Source for a Lua one.
	Native func(Call) Value
	codes  [modes]atomic.Pointer[Code]
	Source *syntax.Func
	Env    *Table
	// Home is the function that was made outside any tick, and that this one is, or is written in.
	Home *Function
	// root is the unit that Home had then, and constants what it captured.
	root      *Unit
	constants []Value
	inner     []atomic.Pointer[Unit]
	frozen    bool

	// Name is that of a Go function, such as "math.floor". Pauses says that it may pause a task.
	Name   string
	Pauses bool
	// Unary and Binary, if set, are all that a Go function does with that many numbers.
	Unary  func(x float64) float64
	Binary func(x, y float64) float64
	// Operator, if set, is all that a Go function does as an arithmetic metamethod.
	Operator func(m *Machine, a, b Value) Value
	// Scalars, if set, is a short cut for a method that is called on a Receiver with Arity arguments.
	Scalars  Scalars
	Receiver Word
	Arity    int
}

// Mode picks one of the forms of a function's code.
type Mode uint8

// The modes, which combine.
const (
	// Resumable code runs [syntax.Func.Resumable].
	Resumable Mode = 1 << iota
	// Probed code reads through [Machine.Read] and calls through [Machine.Probe].
	Probed
	modes
)

// Code is a function that is ready to run. Its parameters are in the first slots.
type Code struct {
	Run func(*Machine) Value
	// Slots is the size of its frame.
	Slots int

	params, cost int
	variadic     bool
	entry        Site
}

// NewNative returns a Go function. It returns its result, or what [Machine.Return] does.
func NewNative(name string, fn func(Call) Value) *Function {
	return &Function{Unit: &Unit{Name: name, Native: fn}}
}

// Load returns a file as a function whose globals are env.
func Load(chunk *syntax.Chunk, env *Table) *Function { return newHome(chunk.Main, env, nil) }

func newHome(source *syntax.Func, env *Table, captured []Value) *Function {
	both := &struct {
		Function
		unit Unit
	}{unit: Unit{Source: source, Env: env, constants: captured, inner: make([]atomic.Pointer[Unit], len(source.Inner))}}
	both.Function, both.unit.Home, both.unit.root = Function{Unit: &both.unit, Captured: captured}, &both.Function, &both.unit
	return &both.Function
}

// Value returns fn as a value, which is nil for a nil function.
func (fn *Function) Value() Value {
	if fn == nil {
		return Value{}
	}
	return bt.Object(fn)
}

// Describe is for bt.Value.
func (fn *Function) Describe() string { return "a function" }

// Pos returns where a Lua function is written.
func (fn *Function) Pos() bt.Pos {
	if fn.Source == nil {
		return bt.Pos{}
	}
	return bt.Pos{File: fn.Source.Chunk.Name, Line: fn.Source.Line()}
}

// Unbox returns what a captured variable holds.
func Unbox(captured Value) Value {
	if box, ok := captured.Object().(*Box); ok {
		return box.Value
	}
	return captured
}

// Frozen reports whether the function is a constant of the scripts.
func (fn *Function) Frozen() bool { return fn.frozen }

func (fn *Function) freeze() {
	if fn.Native != nil {
		fn.Unit = &Unit{Name: fn.Name, Native: fn.Native}
	} else if fn.Home != fn {
		fn.Unit = newHome(fn.Source, fn.Env, fn.Captured).Unit
		fn.Home = fn
	}
	fn.frozen, fn.inner = true, make([]atomic.Pointer[Unit], len(fn.inner))
	fn.Forget()
}

// Forget drops the code of a unit and of those inside it, after a change to what it has taken as constant.
func (u *Unit) Forget() {
	for mode := range u.codes {
		u.codes[mode].Store(nil)
	}
	for i := range u.inner {
		if inner := u.inner[i].Load(); inner != nil {
			inner.Forget()
		}
	}
}

// Compilable reports whether all that the unit captures from outside its home is frozen.
func (u *Unit) Compilable() bool { return u.Source != nil && u.root.frozen && !u.Source.Brief }

// Constant returns what a variable from outside the unit's home holds: a value, or a box.
func (u *Unit) Constant(v *syntax.Var) (Value, bool) {
	if i := slices.Index(u.root.Source.Captures, v); i >= 0 {
		return u.root.constants[i], true
	}
	return Value{}, false
}

// Root returns the unit that Home had when this one was made. After a reload, that may be older than Home's own.
func (u *Unit) Root() *Unit { return u.root }

// Within returns the unit of a function that is written in u's at any depth, or is an initialiser of u's.
func (u *Unit) Within(source *syntax.Func) *Unit {
	switch {
	case source == u.Source:
		return u
	case source.Brief:
		return &Unit{Source: source, Env: u.Env, Home: u.Home, root: u.root, inner: u.inner}
	}
	return u.Within(source.Outer).Inner(source)
}

// Inner returns the unit of the closures that u makes from a function in its source.
func (u *Unit) Inner(source *syntax.Func) *Unit {
	held := &u.inner[source.Index]
	if held.Load() == nil {
		held.CompareAndSwap(nil, &Unit{
			Source: source, Env: u.Env, Home: u.Home, root: u.root, inner: make([]atomic.Pointer[Unit], len(source.Inner)),
		})
	}
	return held.Load()
}

// NewClosure returns a function of a unit, whose variables the caller must give to [Machine.Capture].
func (m *Machine) NewClosure(site *Site, u *Unit) *Function {
	count := len(u.Source.Captures)
	m.allocate(site, functionBytes+count*valueBytes)
	if !u.root.frozen && m.Run.Agent() == nil {
		return newHome(u.Source, u.Env, make([]Value, count))
	}
	return m.NewFunction(u, count)
}

// Capture gives a new function its i'th variable.
func (m *Machine) Capture(fn *Function, i int, v Value) {
	if !fn.young {
		v = m.Keep(v)
	}
	fn.Captured[i] = v
}

//go:noinline
func (m *Machine) prepare(u *Unit, mode Mode) *Code {
	backend, form := m.Interpret, mode
	if m.Compile != nil && u.Compilable() {
		backend = m.Compile
	}
	if u.Source.Calls == 0 {
		form &^= Resumable
	}
	code, f := *backend(u, form), u.Source
	code.params, code.cost, code.variadic, code.entry = len(f.Params), f.Cost, f.Variadic, Site{Func: f, Node: f.Source}
	u.codes[mode].Store(&code)
	return &code
}
