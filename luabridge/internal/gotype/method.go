package gotype

import (
	"fmt"
	"reflect"
	"unsafe"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/lua"
)

// Method is a Go method or function that scripts call.
type Method struct {
	// Name is as errors give it. Owner is nil for a plain function.
	Name  string
	Owner *Type
	Func  reflect.Value
	// Params counts the receiver, and Results leaves out a trailing error.
	Params, Results int

	// public says that any agent may call it on a value of its owner's type, and shared on any value.
	public, shared bool
	// fails says that it has a trailing error, and sized that a result may be of any size.
	fails, sized bool
	// direct, if it is not nil, calls it without reflection.
	direct *signature
	// part finds the receiver in an owner that embeds it.
	part func(*lua.Machine, object) lua.Value
	lua  *lua.Function
}

// Payer is a [lua.Host] that lets a tick pay once for a result, however often it is returned.
type Payer interface {
	PayOnce(at unsafe.Pointer, bytes int)
}

// NewFunction wraps a plain Go function.
func (r *Registry) NewFunction(name string, fn any) *lua.Function {
	return (&Method{Name: name, Func: reflect.ValueOf(fn)}).prepare(r).lua
}

// newCaller returns the __call of a Go function that was a field, a result or a value on the blackboard.
func (r *Registry) newCaller(t *Type) *lua.Function {
	method := (&Method{Name: "function", Func: reflect.Zero(t.Go)}).prepare(r)
	return lua.NewNative(t.Name, func(c lua.Call) lua.Value {
		fn := t.object(c.Machine, c.Arg(1)).reflected()
		if fn.IsNil() {
			lua.Raisef("", "attempt to call %s", t.Name)
		}
		return method.call(c.Shift(), bt.Object(fn.Interface()))
	})
}

func newMethod(owner *Type, name string, fn any, shared bool) *Method {
	return (&Method{
		Name: owner.Name + ":" + name, Owner: owner, Func: reflect.ValueOf(fn), public: shared || owner.Free, shared: shared,
		part: partOf(owner, reflect.TypeOf(fn).In(0)),
	}).prepare(owner.registry)
}

func (f *Method) prepare(r *Registry) *Method {
	t := f.Func.Type()
	f.Params, f.Results = t.NumIn(), t.NumOut()
	if f.fails = f.Results > 0 && t.Out(f.Results-1) == reflect.TypeFor[error](); f.fails {
		f.Results--
	}
	for i := range f.Results {
		kind := t.Out(i).Kind()
		f.sized = f.sized || kind == reflect.Slice || kind == reflect.Map || kind == reflect.String || kind == reflect.Interface
	}
	if !t.IsVariadic() && !f.onCopy() {
		f.direct = r.newSignature(t)
	}
	fn := bt.Object(f.Func.Interface())
	f.lua = lua.NewNative(f.Name, func(c lua.Call) lua.Value { return f.call(c, fn) })
	return f
}

// onCopy reports whether the method wants a pointer, but is called on a copy.
func (f *Method) onCopy() bool {
	return f.Owner != nil && f.part == nil && !f.Owner.pointer && !f.Owner.Go.AssignableTo(f.Func.Type().In(0))
}

func (f *Method) call(c lua.Call, fn lua.Value) (result lua.Value) {
	if f.Owner != nil {
		_, usual := f.Owner.word.Data(c.Arg(1))
		if !usual || f.part != nil || !f.public && !c.IsActor(c.Arg(1)) {
			f.checkReceiver(c)
		}
	}
	if c.Count > f.Params && !f.Func.Type().IsVariadic() {
		lua.Raisef("", "%s takes %d arguments, but got %d", f.Name, f.argument(f.Params-1), f.argument(c.Count-1))
	}
	if f.direct != nil {
		result = f.direct.call(f, c, fn)
	} else {
		result = f.reflectively(c, reflect.ValueOf(fn.Object()))
	}
	if f.sized {
		if !lua.Several.Is(result) {
			payFor(c.Machine, result)
			return result
		}
		for _, v := range c.Results {
			payFor(c.Machine, v)
		}
	}
	return result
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
func (f *Method) checkReceiver(c lua.Call) {
	o, ok := objectOf(c.Machine, c.Arg(1))
	if !ok || o.Go != f.Owner.Go {
		lua.Raisef("call a method with a colon, as in actor:move(…)", "%s was not called on a %s", f.Name, f.Owner.Name)
	}
	if !f.shared && (!f.public || o.sealed || o.Type != f.Owner && !o.Free) {
		o.mustOwn(c.Machine, "call", f.Name[len(f.Owner.Name)+1:])
	}
	if f.part != nil {
		o, _ = objectOf(c.Machine, c.Keep(c.Arg(1)))
		c.Args()[0] = f.part(c.Machine, o)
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
	t := f.Func.Type()
	param := t.In(min(i, f.Params-1))
	if t.IsVariadic() && i >= f.Params-1 {
		param = param.Elem()
	}
	v = Unseal(m.Keep(v))
	chargeFor(m, v, param, 0)
	out := reflect.New(param).Elem()
	if err := v.Decode(out); err != nil {
		lua.Raisef("", "bad argument #%d to %s: %v", f.argument(i), f.Name, err)
	}
	return out
}

func (f *Method) fail(err error) {
	panic(&lua.Error{Message: fmt.Sprintf("%s: %v", f.Name, err), Cause: err})
}

func (f *Method) reflectively(c lua.Call, fn reflect.Value) lua.Value {
	fixed := f.Params
	if fn.Type().IsVariadic() {
		fixed--
		c.Charge(entryCost * c.Count)
	}
	in := make([]reflect.Value, max(fixed, c.Count))
	var scratch, original reflect.Value
	for i := range in {
		arg := c.Arg(i + 1)
		if i == 0 && f.onCopy() {
			original, scratch = reflect.Indirect(reflect.ValueOf(Unseal(c.Keep(arg)).Object())), reflect.New(f.Owner.Go)
			scratch.Elem().Set(original)
			arg = bt.Object(scratch.Interface())
		}
		in[i] = f.decode(c.Machine, i, arg)
	}
	out := fn.Call(in)
	if scratch.IsValid() && f.Owner.object(c.Machine, c.Arg(1)).isCopy() && changed(scratch.Elem().Interface(), original.Interface()) {
		lua.Raisef("make the field or the actor a pointer, or give its owner a method", "%s changed a copy, so the change would be lost", f.Name)
	}
	if f.fails && !out[f.Results].IsNil() {
		f.fail(out[f.Results].Interface().(error))
	}
	results := make([]lua.Value, f.Results)
	for i := range results {
		results[i] = bt.ValueOf(out[i].Interface())
		if size := out[i].Type().Size(); size > freeCopy {
			c.Charge(int(size / copiedPerUnit))
		}
	}
	return c.Return(results...)
}

// changed allows for a value that is not even equal to itself, as one with a NaN is not.
func changed(after, before any) bool {
	return !reflect.DeepEqual(after, before) && reflect.DeepEqual(before, before) //nolint:gocritic // see above
}
