package lua

import (
	"math"
	"reflect"
	"unsafe"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/lua/syntax"
)

// Host supplies what scripts get from outside.
type Host interface {
	// Random returns 64 random bits, for math.random.
	Random() uint64
	// Serial returns a new number, which tostring shows in place of a table's address.
	Serial() uint32
	// Print receives what a script prints, without a line ending.
	Print(at bt.Pos, text string)
	// Class returns how scripts see the Go values of a type.
	Class(t reflect.Type) Class
	// Grow is called when [Machine.Allocated] has passed [Machine.Room]. It makes more room, or raises an error.
	Grow()
}

// Backends turn functions into code.
type Backends struct {
	// Interpret serves any function. Compile, if set, serves those that are frozen.
	Interpret, Compile func(u *Unit, mode Mode) *Code
	// Strings holds the methods of strings.
	Strings *Table
}

// Witness is told where values are put, with the expressions that gave them.
type Witness interface {
	// Begin is called before each statement of a file that is in no block, and Made with each new table and closure.
	Begin()
	Made(Value)
	// Assigned is for the variables of a file's own function.
	Assigned(variable *syntax.Var, value Value, from *syntax.Expr)
	// Stored is for a table's entries. The key of a constructor's list item has no expression.
	Stored(t *Table, key, value Value, keyFrom, from *syntax.Expr)
}

// Machine runs functions. It is not safe for concurrent use.
type Machine struct {
	// frame is the address of stack[base], the first slot of the running function. Its callees begin at top or below.
	frame unsafe.Pointer
	// Fuel is what is left of the budget. Scripts fail while it is negative.
	Fuel int64
	// Run is the run of the leaf that the machine is in. Its agent is nil outside one.
	Run bt.Run
	// At is the operation in progress. It is set by those that may fail or call, and only by them.
	At *Site
	// Allocated counts the bytes that scripts have asked for. Past Room, the host is asked for more.
	Allocated, Room int
	// Results holds the values of the last call that gave [Several].
	Results []Value
	// Resuming is the number of the pause that the running function is skipping to, or 0.
	Resuming int

	base, top, depth int
	stack            []Value
	arena            arena
	// tidy says that the nursery is empty, and that the arena has not run out.
	tidy bool
	// tail is the call that a function has left for its caller to make.
	tail struct{ at, count int }

	Host Host
	Backends
	// Watcher, if set, is told what the outermost function reads.
	Watcher Watcher
	// Witness, if set, is told where interpreted code puts values.
	Witness Witness
	// IsHandle, if set, says which tables stand for the game's entities. Agents never copy those.
	IsHandle func(*Table) bool
	// Interpreter belongs to the backend of that name.
	Interpreter any

	Registers Registers

	nursery nursery
	task    *Task
	packed  Packed
	text    []byte
	recent  [512]string
	classes [128]knownClass
	// list is what ListOf last gave, for listed, unless that has a __len.
	listed Value
	list   List
	// calls holds the callers of the calls in progress, by depth.
	calls [MaxCalls]caller
}

// RestingSlots is how many slots are kept for code that is run as it is, without a call: see [Machine.Slot].
const RestingSlots = 96

// Init readies the machine, with [DefaultBudget] as its fuel.
func (m *Machine) Init(host Host, backends Backends) {
	m.Host, m.Backends, m.Fuel, m.Room = host, backends, DefaultBudget, math.MaxInt
	m.stack = make([]Value, 4*RestingSlots)
	m.Reset()
}

// Reset abandons all calls in progress.
func (m *Machine) Reset() { m.unwind(mark{top: RestingSlots}) }

// InCall reports whether a call is in progress, or was cut short by a panic.
func (m *Machine) InCall() bool { return m.depth > 0 }

// Release lets go of the values that finished calls have left behind. No call may be in progress.
func (m *Machine) Release() {
	clear(m.stack)
	clear(m.Results[:cap(m.Results)])
	clear(m.calls[:])
	m.At, m.arena.keep, m.nursery, m.tidy = nil, nil, nursery{}, false
	m.listed, m.list = Value{}, List{}
}

// Slot returns the running function's i'th slot. The address is good until the next call.
func (m *Machine) Slot(i int) *Value {
	return (*Value)(unsafe.Add(m.frame, i*int(unsafe.Sizeof(Value{}))))
}

// Slots returns count of them.
func (m *Machine) Slots(i, count int) []Value { return m.stack[m.base+i:][:count] }

// Running returns the function that is running.
func (m *Machine) Running() *Function { return (*Function)(split(*m.Slot(-1)).ptr) }

func (m *Machine) setBase(base int) {
	m.base, m.frame = base, unsafe.Add(unsafe.Pointer(unsafe.SliceData(m.stack)), base*int(unsafe.Sizeof(Value{})))
}

// reserve makes the stack longer than top.
func (m *Machine) reserve(top int) {
	if top >= len(m.stack) {
		m.grow(top)
	}
}

// cover makes the running function's frame reach top.
func (m *Machine) cover(top int) {
	m.reserve(top)
	m.top = max(m.top, top)
}

func (m *Machine) grow(top int) {
	if top >= maxStack {
		m.overflow()
	}
	m.stack = append(m.stack, make([]Value, min(2*top, maxStack)-len(m.stack))...)
	m.setBase(m.base)
}

// Charge takes units from the budget. When that is spent it raises an error which pcall does not catch.
func (m *Machine) Charge(units int) {
	if m.Fuel -= int64(units); m.Fuel < 0 {
		panic(Exhausted())
	}
}

// Pay is Charge at a site.
func (m *Machine) Pay(site *Site, units int) {
	if m.Fuel -= int64(units); m.Fuel < 0 {
		m.exhaust(site)
	}
}

//go:noinline
func (m *Machine) exhaust(site *Site) {
	m.At = site
	panic(Exhausted())
}

// Allocate accounts for memory that is about to be taken, and raises an error if the script may not have it.
func (m *Machine) Allocate(bytes int) {
	if m.Allocated += bytes; m.Allocated > m.Room {
		m.Host.Grow()
	}
}

func (m *Machine) allocate(site *Site, bytes int) {
	if m.Allocated += bytes; m.Allocated > m.Room {
		m.askForRoom(site)
	}
}

//go:noinline
func (m *Machine) askForRoom(site *Site) {
	m.At = site
	m.Host.Grow()
}

// mark is a state of the stacks to go back to.
type mark struct {
	base, top, depth int
	at               *Site
}

func (m *Machine) unwind(to mark) {
	m.setBase(to.base)
	m.top, m.depth, m.At, m.Resuming = to.top, to.depth, to.at, 0
}

// Protect runs f, which may call functions, and returns any panic in it as an error. With traced, that has a traceback.
func (m *Machine) Protect(traced bool, f func()) (err *Error) {
	before, finished := mark{m.base, m.top, m.depth, m.At}, false
	defer func() {
		if finished {
			return
		}
		if panicked := recover(); panicked != nil { // nil if the goroutine is exiting
			err = m.Explain(panicked, before.depth, traced)
			m.Fuel -= int64(CostFormat * max(m.depth+m.At.frameless()-before.depth-before.at.frameless(), 0))
		}
		m.unwind(before)
	}()
	f()
	finished = true
	return nil
}

// Try calls fn and returns its first result. Any panic inside becomes the error.
func (m *Machine) Try(fn Value, args ...Value) (result Value, err *Error) {
	if err = m.Protect(true, func() { result = m.Call(fn, args...) }); err != nil {
		m.Spell(err)
	}
	return result, err
}
