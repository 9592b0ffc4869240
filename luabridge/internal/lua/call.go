package lua

import "github.com/btlua/btlua/luabridge/internal/lua/syntax"

// A call has its function in a slot, and its arguments in the slots after that, where they become the callee's first.

// Invoke makes the call that is laid out from the slot at. The result may be [Several], or in a task [Paused].
func (m *Machine) Invoke(site *Site, at, count int, mode Mode) Value {
	fn, ok := AsFunction(*m.Slot(at))
	if m.At = site; !ok {
		fn, count = m.callable(m.base+at, count, site.operand(0))
	}
	if fn.Native != nil {
		return m.Native(site, fn, at, count)
	}
	return m.Lua(site, fn, at+1, count, mode)
}

// Native calls a Go function as Invoke does.
func (m *Machine) Native(site *Site, fn *Function, at, count int) Value {
	m.At = site
	return fn.Native(Call{m, m.base + at + 1, count})
}

// Lua calls a Lua function as Invoke does. Its arguments begin at the slot first.
func (m *Machine) Lua(site *Site, fn *Function, first, count int, mode Mode) Value {
	return Inline(func() Value {
		m.At = site
		return m.enter(caller{site: site}, m.depth+site.Depth+1, fn, m.base+first, count, mode)
	})
}

// InvokeTail is Invoke for `return f(…)`. The running function must return the result at once.
func (m *Machine) InvokeTail(site *Site, at, count int, mode Mode) Value {
	fn, ok := AsFunction(*m.Slot(at))
	if m.At = site; !ok {
		fn, count = m.callable(m.base+at, count, site.operand(0))
	}
	switch {
	case fn.Native != nil:
		return fn.Native(Call{m, m.base + at + 1, count})
	case site.Depth > 0: // the function that leaves has no frame of its own
		return m.enter(caller{site.outer().site, true}, m.depth+site.Depth, fn, m.base+at+1, count, mode)
	}
	m.tail.at, m.tail.count = m.base+at, count
	return tailCall.Value()
}

// enter runs a Lua function whose arguments begin at first, and then those that it leaves its place to.
func (m *Machine) enter(from caller, depth int, fn *Function, first, count int, mode Mode) Value {
	return func() Value {
		code, start := fn.codes[mode%modes].Load(), first
		if code == nil || code.variadic || count < code.params || first+code.Slots >= len(m.stack) || uint(depth) >= MaxCalls {
			code, start = m.layOut(depth, fn, first, count, mode)
		}
		base, top, outer := m.base, m.top, m.depth
		m.calls[depth], m.depth, m.top = from, depth, start+code.Slots
		m.setBase(start)
		m.Pay(&code.entry, code.cost)
		v := code.Run(m)
		if tailCall.Is(v) {
			v = m.follow(first, mode&^Probed)
		}
		m.setBase(base)
		m.top, m.depth = top, outer
		return v
	}()
}

// layOut readies a function's code and its parameters, and returns the base of its frame.
func (m *Machine) layOut(depth int, fn *Function, first, count int, mode Mode) (code *Code, start int) {
	if uint(depth) >= MaxCalls {
		m.overflow()
	}
	if code, start = fn.codes[mode%modes].Load(), first; code == nil {
		code = m.prepare(fn.Unit, mode)
	}
	if code.variadic {
		start = m.setAside(first, count, code.params)
	}
	m.reserve(start + code.Slots)
	for i := count; i < code.params; i++ {
		m.stack[start+i] = Value{}
	}
	return code, start
}

// follow makes tail calls, each in the place of the last.
func (m *Machine) follow(first int, mode Mode) Value {
	depth := m.depth
	for m.calls[depth].tail = true; ; {
		count := m.tail.count
		for i, v := range m.stack[m.tail.at:][:count+1] {
			m.stack[first-1+i] = v
		}
		code, start := m.layOut(depth, (*Function)(split(m.stack[first-1]).ptr), first, count, mode)
		m.top = start + code.Slots
		m.setBase(start)
		m.Pay(&code.entry, code.cost)
		if v := code.Run(m); !tailCall.Is(v) {
			return v
		}
	}
}

// Enters pays for a stretch of code, and reports whether the machine may run it. If not, RefuseEntry must follow.
// The stretch may begin a call that has no frame.
func (m *Machine) Enters(site *Site, cost int) bool {
	m.Fuel -= int64(cost)
	return m.Fuel|int64(MaxCalls-1-m.depth-site.Depth) >= 0
}

// RefuseEntry raises the reason that Enters reported false.
func (m *Machine) RefuseEntry(entry *Site, cost int) {
	if m.depth+entry.Depth >= MaxCalls {
		m.At, m.Fuel = entry.Caller, m.Fuel+int64(cost)
		m.overflow()
	}
	m.exhaust(entry)
}

// setAside leaves a variadic function's extra arguments below its frame, with their number, and returns its new base.
func (m *Machine) setAside(first, count, params int) int {
	start := first + count + 2
	m.reserve(start + params)
	m.stack[start-2], m.stack[start-1] = Int(max(count-params, 0)), m.stack[first-1]
	for i := range min(count, params) {
		m.stack[start+i] = m.stack[first+i]
	}
	return start
}

// Varargs returns `...`.
func (m *Machine) Varargs(site *Site) Value { return m.Return(m.varargs(site)...) }

func (m *Machine) varargs(site *Site) []Value {
	count, _ := m.Slot(-2).Number()
	m.Pay(site, int(count)/FreeValues)
	return m.Slots(-2-int(count), int(count))
}

// PushVarargs is Varargs at one site and then Push at another.
func (m *Machine) PushVarargs(dots, site *Site, at int) int { return m.push(site, at, m.varargs(dots)) }

// FreeValues is how many values are passed on for a unit of the budget. Fewer cost nothing.
const FreeValues = 8

// callable puts the function that calling stack[at] means in its place, and returns it with the number of arguments.
func (m *Machine) callable(at, count int, name string) (*Function, int) {
	v := m.stack[at]
	fn := m.caller(v)
	if fn == nil {
		panic(misuse("call", v, name))
	}
	m.cover(at + count + 2)
	copy(m.stack[at+1:], m.stack[at:][:count+1])
	m.stack[at] = fn.Value()
	return fn, count + 1
}

// caller returns what to call, with v as the first argument, in place of a v that is not a function; or nil.
func (m *Machine) caller(v Value) *Function {
	if _, ok := AsTable(v); ok || v.Object() == nil {
		return FunctionOf(metamethod(v, &events.call))
	}
	return FunctionOf(m.ClassOf(v).Metamethod(v, &events.call))
}

// Caller returns the __call of a table, or nil.
func (t *Table) Caller() *Function { return FunctionOf(metamethod(t.Value(), &events.call)) }

// Callable reports whether v can be called.
func (m *Machine) Callable(v Value) bool { return FunctionOf(v) != nil || m.caller(v) != nil }

// Return gives any number of values as the result of a call.
func (m *Machine) Return(values ...Value) Value {
	if len(values) == 1 {
		return values[0]
	}
	results := m.Results[:0]
	for _, v := range values { //nolint:staticcheck // for a few values, a loop is quicker than a copy
		results = append(results, v)
	}
	m.Results = results
	return Several.Value()
}

// First returns the first of a call's results.
func (m *Machine) First(v Value) Value {
	if !Several.Is(v) {
		return v
	}
	if len(m.Results) > 0 {
		return m.Results[0]
	}
	return Value{}
}

// Push puts all of a call's results in the slots from at on, and returns how many they are.
func (m *Machine) Push(site *Site, at int, v Value) int {
	if !Several.Is(v) {
		*m.Slot(at) = v
		return 1
	}
	return m.push(site, at, m.Results)
}

func (m *Machine) push(site *Site, at int, values []Value) int {
	return func() int {
		m.Pay(site, len(values)/FreeValues)
		if top := m.base + at + len(values); top > m.top {
			m.At = site
			m.cover(top)
		}
		for i, v := range values {
			*m.Slot(at + i) = v
		}
		return len(values)
	}()
}

// Adjust puts exactly count of a call's results in the slots from at on.
func (m *Machine) Adjust(at, count int, v Value) {
	given := 1
	if Several.Is(v) {
		given = min(len(m.Results), count)
		for i, v := range m.Results[:given] {
			*m.Slot(at + i) = v
		}
	} else {
		*m.Slot(at) = v
	}
	for i := given; i < count; i++ {
		*m.Slot(at + i) = Value{}
	}
}

// Call calls a value from Go, as a metamethod is, and returns its first result.
func (m *Machine) Call(fn Value, args ...Value) Value {
	return m.First(m.callAt(m.top, nil, 0, fn, args))
}

// CallAll is Call for all of the results. The slice is good until the next call.
func (m *Machine) CallAll(fn Value, args ...Value) []Value {
	if v := m.callAt(m.top, nil, 0, fn, args); !Several.Is(v) {
		m.Results = append(m.Results[:0], v)
	}
	return m.Results
}

// callAt makes a call above top. If via is set, it is the Go function that does so.
func (m *Machine) callAt(top int, via *Site, mode Mode, callee Value, args []Value) Value {
	m.reserve(top + len(args) + 1)
	m.stack[top] = callee
	for i, v := range args {
		m.stack[top+1+i] = v
	}
	return m.callLaidOut(top, len(args), via, mode)
}

func (m *Machine) callLaidOut(at, count int, via *Site, mode Mode) (v Value) {
	site, outer, top := m.At, m.depth, m.top
	m.top = max(top, at+count+1)
	fn, ok := AsFunction(m.stack[at])
	if !ok {
		fn, count = m.callable(at, count, "")
	}
	from, depth := site, outer+1
	if site != nil {
		depth += site.Depth
	}
	if depth+1 >= MaxCalls {
		m.overflow()
	}
	if via != nil {
		m.calls[depth], m.depth, m.At = caller{site: site}, depth, via
		from, depth = via, depth+1
	}
	if m.Charge(CostCallback); fn.Native != nil {
		v = fn.Native(Call{m, at + 1, count})
	} else {
		v = m.enter(caller{site: from}, depth, fn, at+1, count, mode)
	}
	m.At, m.depth, m.top = site, outer, top
	return v
}

// Enter calls a function when no other is running, and returns its first result. It costs what its code does.
func (m *Machine) Enter(fn *Function, mode Mode, args ...Value) Value {
	m.At = nil
	m.Fuel += CostCallback
	return m.First(m.callAt(m.top, nil, mode, fn.Value(), args))
}

// Watcher is told what the outermost function reads. What the functions that it calls do is summed up by their results.
type Watcher interface {
	Indexed(e *syntax.Expr, object, value Value)
	// Calling gets the function and its arguments, a method's receiver first. Returned then gets the first result,
	// unless the call fails, or is a tail call, whose result is that of the outermost function.
	Calling(e *syntax.Expr, fn Value, args []Value)
	Returned(result Value)
}

// Read is [Machine.Index] in probed code.
func (m *Machine) Read(site *Site, e *syntax.Expr, object, key Value) Value {
	v := m.Index(site, object, key, e.Access)
	if e.Access != syntax.Place && m.Watcher != nil {
		m.Watcher.Indexed(e, object, v)
	}
	return v
}

// Probe makes a call in probed code, whose result is used.
func (m *Machine) Probe(e *syntax.Expr, at, count int, invoke func() Value) Value {
	if m.Watcher == nil {
		return invoke()
	}
	m.Watcher.Calling(e, *m.Slot(at), m.Slots(at+1, count))
	v := invoke()
	if !tailCall.Is(v) && !Paused.Is(v) {
		m.Watcher.Returned(m.First(v))
	}
	return v
}

// Call is a call of a Go function. Arguments count from 1.
type Call struct {
	*Machine
	first int
	Count int
}

// Arg returns an argument, or nil if it was left out.
func (c Call) Arg(n int) Value {
	if n > c.Count {
		return Value{}
	}
	return c.stack[c.first+n-1]
}

// Args returns all the arguments. The slice is good until the next call.
func (c Call) Args() []Value { return c.stack[c.first:][:c.Count] }

// Function returns the function that is called.
func (c Call) Function() *Function { return (*Function)(split(c.stack[c.first-1]).ptr) }

// Shift returns the call without its first argument. It no longer knows its function.
func (c Call) Shift() Call { return Call{c.Machine, c.first + 1, max(c.Count-1, 0)} }

// Via returns the site of a Go function that calls others, under the name that errors give it.
func Via(name string) *Site { return &Site{native: name} }

// Callback calls a value from inside a Go function. The result may be [Several].
func (c Call) Callback(via *Site, fn Value, args ...Value) Value {
	return c.callAt(c.top, via, 0, fn, args)
}

// Forward calls the first argument with the others.
func (c Call) Forward(via *Site) Value { return c.callLaidOut(c.first, c.Count-1, via, 0) }
