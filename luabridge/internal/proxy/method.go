package proxy

import (
	"fmt"
	"reflect"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/sandbox"
)

// Thunk calls a Go function that has at most four parameters, its receiver included, and at most one result. Arguments
// that were not given are nil. It panics with a script error if one does not fit. A vector that it returns is in the
// arena, which may be nil.
type Thunk func(arena *Arena, a, b, c, d bt.Value) bt.Value

// Method is a Go method or function that scripts call.
type Method struct {
	// Name is as errors give it. Owner is nil for a plain function.
	Name  string
	Owner *Type
	Func  reflect.Value
	// Public says that any agent may call it.
	Public bool
	// Thunk is nil if the signature has no typed adapter, and is called by reflection.
	Thunk Thunk
	// Params counts the receiver, and Results leaves out a trailing error.
	Params, Results int
	// Sized says that a result may be of any size: see [Machine.ChargeForResult].
	Sized bool

	shared, fails bool
	// part finds the receiver in an owner that embeds it.
	part     func(bt.Value) bt.Value
	registry *Registry
	lua      *lua.LFunction
}

// NewFunction wraps a plain Go function.
func (r *Registry) NewFunction(name string, fn any) *Method {
	m := &Method{Name: name, Func: reflect.ValueOf(fn), Public: true, registry: r}
	m.prepare()
	return m
}

func newMethod(owner *Type, name string, fn any, shared bool) *Method {
	m := &Method{
		Name: owner.Name + ":" + name, Owner: owner, Func: reflect.ValueOf(fn), Public: shared || owner.Free, shared: shared,
		registry: owner.registry, part: partOf(owner, reflect.TypeOf(fn).In(0)),
	}
	m.prepare()
	if thunk, part := m.Thunk, m.part; thunk != nil && part != nil {
		m.Thunk = func(arena *Arena, a, b, c, d bt.Value) bt.Value { return thunk(arena, part(a), b, c, d) }
	}
	return m
}

func (m *Method) prepare() {
	t := m.Func.Type()
	m.Params, m.Results = t.NumIn(), t.NumOut()
	if m.fails = m.Results > 0 && t.Out(m.Results-1) == reflect.TypeFor[error](); m.fails {
		m.Results--
	}
	for i := range m.Results {
		m.Sized = m.Sized || isSized(t.Out(i))
	}
	m.lua = Function(m.callFromLua)
	// The upvalue lets a specialised leaf that meets the function find its thunk.
	m.lua.Upvalues = []*lua.Upvalue{{}}
	m.lua.Upvalues[0].SetValue(methodTag{Method: m})
	if !t.IsVariadic() && !m.onCopy() {
		m.Thunk = adapt(m)
	}
}

type methodTag struct {
	Opaque
	*Method
}

func (t methodTag) String() string { return t.Name }

// Lua returns the function as the VM calls it.
func (m *Method) Lua() *lua.LFunction { return m.lua }

// MethodOf returns the Go function behind fn, or nil.
func MethodOf(fn *lua.LFunction) *Method {
	if !fn.IsG || len(fn.Upvalues) != 1 {
		return nil
	}
	tag, _ := fn.Upvalues[0].Value().(methodTag)
	return tag.Method
}

// onCopy reports whether the method wants a pointer, but is called on a copy.
func (m *Method) onCopy() bool {
	return m.Owner != nil && !m.Owner.pointer && !m.Owner.Go.AssignableTo(m.Func.Type().In(0)) &&
		(m.Func.Type().In(0).Kind() == reflect.Pointer || m.Func.Type().In(0).Kind() == reflect.Interface)
}

func (m *Method) callFromLua(L *lua.LState) int {
	machine, count := From(L), L.GetTop()
	var first [4]bt.Value
	args := first[:0]
	for i := 1; i <= count; i++ {
		args = append(args, FromLua(L.Get(i)))
		if o, _ := L.Get(i).(object); L.Get(i).Type() == lua.LTTable || o.typ != nil && (o.typ.kind == listType || o.typ.kind == mapType) {
			machine.ChargeFor(args[i-1], m.param(i-1))
		}
	}
	if m.Owner != nil {
		m.checkReceiver(L)
	}
	if count > m.Params && !m.Func.Type().IsVariadic() {
		Raisef("", "%s takes %d arguments, but got %d", m.Name, m.argument(m.Params-1), m.argument(count-1))
	}
	if m.Thunk != nil {
		machine.VM.Charge(CallCost)
		result := m.Thunk(nil, first[0], first[1], first[2], first[3])
		if m.Results == 1 {
			m.push(L, machine, result)
		}
		return m.Results
	}
	machine.VM.Charge(reflectCost + count*entryCost)
	for _, result := range m.Call(append([]bt.Value(nil), args...)) {
		m.push(L, machine, result)
	}
	return m.Results
}

func (m *Method) push(L *lua.LState, machine *Machine, v bt.Value) {
	if m.Sized {
		if result, large := ResultOf(v); large {
			machine.ChargeForResult(result)
		}
	}
	L.Push(machine.ToLua(v))
}

// What a call into Go costs a script, in units of its budget.
const (
	CallCost    = 2
	reflectCost = 12
)

func (m *Method) checkReceiver(L *lua.LState) {
	o, _ := L.Get(1).(object)
	if copied, ok := L.Get(1).(structCopy); ok {
		o = copied.object()
	}
	if o.typ == nil || o.typ.Go != m.Owner.Go {
		Raisef("call a method with a colon, as in actor:move(…)", "%s was not called on a %s", m.Name, m.Owner.Name)
	}
	if !m.shared && (!m.Public || o.sealed || o.typ != m.Owner && !o.typ.Free) {
		o.mustOwn(L, "call", m.Name[len(m.Owner.Name)+1:])
	}
}

// param returns the type that the i'th argument is converted to.
func (m *Method) param(i int) reflect.Type {
	switch t := m.Func.Type(); {
	case t.IsVariadic() && i >= m.Params-1:
		return t.In(m.Params - 1).Elem()
	case i < m.Params:
		return t.In(i)
	}
	return reflect.TypeFor[any]()
}

// argument numbers a parameter as a script's author would, leaving out the receiver.
func (m *Method) argument(i int) int {
	if m.Owner != nil {
		return i
	}
	return i + 1
}

func (m *Method) refuse(i int, err error) {
	Raisef("", "bad argument #%d to %s: %v", m.argument(i), m.Name, err)
}

func (m *Method) fail(err error) {
	panic(&sandbox.Error{Message: fmt.Sprintf("%s: %v", m.Name, err), Cause: err})
}

// Call calls the function by reflection.
func (m *Method) Call(args []bt.Value) []bt.Value {
	fixed := m.Params
	if m.Func.Type().IsVariadic() {
		fixed--
	}
	in := make([]reflect.Value, max(fixed, len(args)))
	var scratch reflect.Value
	for i := range in {
		var arg bt.Value
		if i < len(args) {
			arg = Unseal(m.registry.Keep(args[i]))
		}
		if i == 0 && m.onCopy() {
			scratch = reflect.New(m.Owner.Go)
			Check(arg.Decode(scratch.Elem()))
			arg = bt.Object(scratch.Interface())
		}
		if i == 0 && m.part != nil {
			arg = m.part(arg)
		}
		in[i] = reflect.New(m.param(i)).Elem()
		if err := arg.Decode(in[i]); err != nil {
			m.refuse(i, err)
		}
	}
	out := m.Func.Call(in)
	if scratch.IsValid() && m.Owner.kind == structType && changed(scratch.Elem().Interface(), args[0].Object()) {
		Raisef("make the field or the actor a pointer, or give its owner a method", "%s changed a copy, so the change would be lost", m.Name)
	}
	if m.fails && !out[m.Results].IsNil() {
		err, _ := out[m.Results].Interface().(error)
		m.fail(err)
	}
	results := make([]bt.Value, m.Results)
	for i := range results {
		results[i] = bt.ValueOf(out[i].Interface())
	}
	return results
}

// changed allows for a value that is not even equal to itself, as one with a NaN is not.
func changed(after, before any) bool {
	return !reflect.DeepEqual(after, before) && reflect.DeepEqual(before, before) //nolint:gocritic // see above
}
