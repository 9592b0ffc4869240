package gotype

import (
	"fmt"
	"reflect"
	"strings"
	"unsafe"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/lua"
)

// Method is a Go method or function that scripts call.
type Method struct {
	// Name is as errors give it. Owner is nil for a plain function.
	Name  string
	Owner *Type
	// Func is not valid for a method that all vectors have.
	Func reflect.Value
	// Params counts the receiver, and Results leaves out a trailing error.
	Params, Results int

	// public says that any agent may call it on a value of its owner's type, and shared on any value.
	public, shared bool
	// fails says that it has a trailing error, and sized that a result may be of any size.
	fails, sized bool
	// accessor says that it is a property's getter or setter, and lends that a parameter takes a Lua function.
	accessor, lends bool
	// direct, if it is not nil, calls it without reflection.
	direct *signature
	// part finds the receiver in an owner that embeds it.
	part     func(*lua.Machine, object) lua.Value
	lua      *lua.Function
	fn       lua.Value
	registry *Registry
}

// Payer is a [lua.Host] that lets a tick pay once for a result, however often it is returned.
type Payer interface {
	PayOnce(at unsafe.Pointer, bytes int)
	// Made is told of the Go data that a script has made, or with a negative number, let go.
	Made(bytes int)
	// Filled is told the same of a map, or of the variable that a pointer points to, which may be anyone's.
	Filled(place reflect.Value, bytes int)
	// MustHaveRoom raises an error if scripts keep too much in the map or the variable at that address.
	MustHaveRoom(at unsafe.Pointer)
}

// NewFunction wraps a plain Go function.
func (r *Registry) NewFunction(name string, fn any) *lua.Function {
	return (&Method{Name: name, Func: reflect.ValueOf(fn)}).prepare(r).lua
}

// Function returns the method as scripts hold it, which is nil for a nil method.
func (f *Method) Function() *lua.Function {
	if f == nil {
		return nil
	}
	return f.lua
}

// MethodOf returns the type and the name of the method that a function is, or nil.
func (r *Registry) MethodOf(fn *lua.Function) (owner reflect.Type, name string) {
	name = fn.Name[strings.LastIndex(fn.Name, ":")+1:]
	for goType, known := range r.types.Range {
		if t, _ := known.(*Type); t.Method(name).Function() == fn {
			owner, _ = goType.(reflect.Type)
			break
		}
	}
	return owner, name
}

// newCaller returns the __call of a Go function that was a field, a result or a value on the blackboard.
func (r *Registry) newCaller(t *Type) func(lua.Call) lua.Value {
	method := (&Method{Name: "function", Func: reflect.Zero(t.Go)}).prepare(r)
	return func(c lua.Call) lua.Value {
		fn := t.object(c.Machine, c.Arg(1)).reflected()
		if fn.IsNil() {
			lua.Raisef("", "attempt to call %s", t.Name)
		}
		if method.lends {
			return method.lend(c.Shift(), bt.Object(fn.Interface()))
		}
		return method.call(c.Machine, c.Shift().Args(), bt.Object(fn.Interface()))
	}
}

func newMethod(owner *Type, name string, fn any, shared bool) *Method {
	return (&Method{
		Name: owner.Name + ":" + name, Owner: owner, Func: reflect.ValueOf(fn), public: shared || owner.Free, shared: shared,
		part: partOf(owner, reflect.TypeOf(fn).In(0)),
	}).prepare(owner.registry)
}

func (f *Method) prepare(r *Registry) *Method {
	t := f.Func.Type()
	f.Params, f.Results, f.fails, f.registry = t.NumIn(), results(t), results(t) < t.NumOut(), r
	for i := range f.Params {
		f.lends = f.lends || f.param(i).Kind() == reflect.Func
	}
	for i := range f.Results {
		kind := t.Out(i).Kind()
		f.sized = f.sized || kind == reflect.Slice || kind == reflect.Map || kind == reflect.String || kind == reflect.Interface
	}
	if !t.IsVariadic() && !f.onCopy() {
		f.direct = r.newSignature(t)
	}
	f.fn = bt.Object(f.Func.Interface())
	f.lua = lua.NewNative(f.Name, func(c lua.Call) lua.Value {
		if f.lends {
			return f.lend(c, f.fn)
		}
		return f.call(c.Machine, c.Args(), f.fn)
	})
	if f.direct != nil && f.Owner != nil && f.Owner.pointer && f.part == nil && !f.fails {
		f.lua.Scalars, f.lua.Receiver, f.lua.Arity = f.direct.scalars(f), f.direct.in[0].Word, f.Params-1
	}
	return f
}

// param returns the type of the i'th argument, from 0.
func (f *Method) param(i int) reflect.Type {
	t := f.Func.Type()
	if t.IsVariadic() && i >= f.Params-1 {
		return t.In(f.Params - 1).Elem()
	}
	return t.In(min(i, f.Params-1))
}

func argAt(args []lua.Value, i int) lua.Value {
	if i < len(args) {
		return args[i]
	}
	return lua.Value{}
}

// onCopy reports whether the method wants a pointer, but is called on a copy.
func (f *Method) onCopy() bool {
	return f.Owner != nil && f.part == nil && !f.Owner.pointer && !f.Owner.Go.AssignableTo(f.Func.Type().In(0))
}

func (f *Method) call(m *lua.Machine, args []lua.Value, fn lua.Value) (result lua.Value) {
	if f.Owner != nil {
		self := argAt(args, 0)
		_, usual := f.Owner.word.Data(self)
		if !usual || f.part != nil || (!f.public || f.Owner.isActorType(m)) && !m.IsActor(self) {
			f.checkReceiver(m, args)
		}
	}
	if len(args) > f.Params && !f.Func.Type().IsVariadic() {
		f.miscount(len(args))
	}
	if f.direct != nil {
		result = f.direct.call(f, m, args, fn)
	} else {
		result = f.reflectively(m, args, reflect.ValueOf(fn.Object()))
	}
	if f.sized {
		if !lua.Several.Is(result) {
			payFor(m, result)
			return result
		}
		for _, v := range m.Results {
			payFor(m, v)
		}
	}
	return result
}

func (f *Method) miscount(count int) {
	lua.Raisef("", "%s takes %d arguments, but got %d", f.Name, f.argument(f.Params-1), f.argument(count-1))
}

// payFor charges for a list, a map or a string that a method has given, and most likely just made. Else an endless
// loop around a search for neighbours would run for minutes.
func payFor(m *lua.Machine, result lua.Value) {
	bytes, at := Size(result)
	if payer, ok := m.Host.(Payer); ok && bytes > freeCopy {
		payer.PayOnce(at, bytes)
	} else {
		m.Allocated += bytes
	}
}

// checkReceiver also puts the part that the method receives in the receiver's place.
func (f *Method) checkReceiver(m *lua.Machine, args []lua.Value) {
	o, ok := objectOf(m, argAt(args, 0))
	if !ok || o.Go != f.Owner.Go {
		lua.Raisef("call a method with a colon, as in actor:move(…)", "%s was not called on a %s", f.Name, f.Owner.Name)
	}
	if !f.shared && (!f.public || o.sealed || o.Type != f.Owner && !o.Free || o.isActorType(m)) {
		o.mustOwn(m, "call", f.Name[len(f.Owner.Name)+1:])
	}
	if f.part != nil {
		o, _ = objectOf(m, m.Keep(args[0]))
		args[0] = f.part(m, o)
	}
}

// argument numbers a parameter as a script's author would, leaving out the receiver.
func (f *Method) argument(i int) int {
	if f.Owner != nil {
		return i
	}
	return i + 1
}

// decode converts the argument for the i'th parameter, from 0, or raises the reason that it does not fit.
func (f *Method) decode(m *lua.Machine, i int, v lua.Value) reflect.Value {
	out, err := f.registry.decode(m, v, f.param(i))
	if err != nil && f.accessor {
		lua.Raisef("", "cannot set %q of %s: %v", f.Name[len(f.Owner.Name)+1:], f.Owner.Name, err)
	} else if err != nil {
		lua.Raisef("", "bad argument #%d to %s: %v", f.argument(i), f.Name, err)
	}
	return out
}

// decode converts a value that a script hands to Go.
func (r *Registry) decode(m *lua.Machine, v lua.Value, t reflect.Type) (reflect.Value, error) {
	v = Unseal(m.Keep(v))
	r.chargeFor(m, v, t, 0)
	out := reflect.New(t).Elem()
	return out, r.Forms.Decode(v, out)
}

func (f *Method) fail(err error) {
	panic(&lua.Error{Message: fmt.Sprintf("%s: %v", f.Name, err), Cause: err})
}

func (f *Method) reflectively(m *lua.Machine, args []lua.Value, fn reflect.Value) lua.Value {
	fixed := f.Params
	if fn.Type().IsVariadic() {
		fixed--
		m.Charge(entryCost * len(args))
	}
	in := make([]reflect.Value, max(fixed, len(args)))
	var scratch, original reflect.Value
	for i := range in {
		arg := argAt(args, i)
		if i == 0 && f.onCopy() {
			original, scratch = reflect.Indirect(reflect.ValueOf(Unseal(m.Keep(arg)).Object())), reflect.New(f.Owner.Go)
			scratch.Elem().Set(original)
			arg = bt.Object(scratch.Interface())
		}
		in[i] = f.decode(m, i, arg)
	}
	out := fn.Call(in)
	if scratch.IsValid() && m.ClassOf(args[0]).(*Type).object(m, args[0]).isCopy() && changed(scratch.Elem().Interface(), original.Interface()) {
		lua.Raisef("make the field or the actor a pointer, or give its owner a method", "%s changed a copy, so the change would be lost", f.Name)
	}
	if f.fails && !out[f.Results].IsNil() {
		f.fail(out[f.Results].Interface().(error))
	}
	values := make([]lua.Value, f.Results)
	for i := range values {
		values[i] = f.registry.Forms.ValueOf(out[i].Interface())
		if size := out[i].Type().Size(); size > freeCopy {
			m.Charge(int(size / copiedPerUnit))
		}
	}
	return m.Return(values...)
}

// changed allows for a value that is not even equal to itself, as one with a NaN is not.
func changed(after, before any) bool {
	return !reflect.DeepEqual(after, before) && reflect.DeepEqual(before, before) //nolint:gocritic // see above
}
