package gotype

import (
	"math"
	"reflect"
	"slices"
	"unsafe"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/lua"
	"github.com/btlua/btlua/luabridge/internal/lua/syntax"
)

// vector does the arithmetic of one vector type, on float64s. Its results lie in the arena.
type vector struct {
	*Type
	// value and handle are the words of the type and of a pointer to it.
	value, handle lua.Word
	axes          []part
	size          uintptr
}

// components are those of a vector, in the order of its axes. The rest are zero.
type components [4]float64

func (t *Type) addVectorMembers() {
	v := &vector{Type: t, value: lua.WordOf(t.Go), handle: lua.WordOf(reflect.PointerTo(t.Go)), axes: t.registry.parts(t.Go), size: t.Go.Size()}
	t.vector = v
	for name, op := range map[string]syntax.Op{"__add": syntax.Add, "__sub": syntax.Subtract, "__mul": syntax.Multiply, "__div": syntax.Divide} {
		do := v.arithmetic(op)
		if fn := t.addOperator(name, func(c lua.Call) lua.Value { return do(c.Machine, c.Arg(1), c.Arg(2)) }); fn != nil {
			fn.Operator = do
		}
	}
	t.addOperator("__unm", func(c lua.Call) lua.Value {
		var a components
		v.operand(c.Machine, c.Arg(1), &a, false)
		return v.result(c.Machine, &components{0 - a[0], 0 - a[1], 0 - a[2], 0 - a[3]})
	})
	t.addOperator("__eq", func(c lua.Call) lua.Value {
		var a, b components
		return bt.Bool(v.read(c.Machine, c.Arg(1), &a) == nil && v.read(c.Machine, c.Arg(2), &b) == nil && a == b)
	})
	method := func(name string, params int, do func(m *lua.Machine, a, b components) lua.Value) {
		if t.fields[name] != nil || t.methods[name] != nil {
			return
		}
		f := &Method{Name: t.Name + ":" + name, Owner: t, Params: params, public: true, shared: true}
		f.lua, t.methods[name] = lua.NewNative(f.Name, func(c lua.Call) lua.Value {
			var a, b components
			if c.Count != params {
				f.checkReceiver(c.Machine, c.Args())
				f.miscount(c.Count)
			}
			if v.operand(c.Machine, c.Arg(1), &a, false); params > 1 {
				v.operand(c.Machine, c.Arg(2), &b, false)
			}
			return do(c.Machine, a, b)
		}), f
	}
	method("length", 1, func(_ *lua.Machine, a, _ components) lua.Value { return bt.Number(math.Sqrt(dot(&a, &a))) })
	method("dot", 2, func(_ *lua.Machine, a, b components) lua.Value { return bt.Number(dot(&a, &b)) })
	method("distance", 2, func(_ *lua.Machine, a, b components) lua.Value {
		d := components{a[0] - b[0], a[1] - b[1], a[2] - b[2], a[3] - b[3]}
		return bt.Number(math.Sqrt(dot(&d, &d)))
	})
	method("normalized", 1, func(m *lua.Machine, a, _ components) lua.Value {
		if length := math.Sqrt(dot(&a, &a)); length > 0 {
			a = components{a[0] / length, a[1] / length, a[2] / length, a[3] / length}
		}
		return v.result(m, &a)
	})
}

// dot is the same on every machine: the conversions forbid a fused multiply-add.
func dot(a, b *components) float64 {
	return float64(a[0]*b[0]) + float64(a[1]*b[1]) + float64(a[2]*b[2]) + float64(a[3]*b[3])
}

func (v *vector) arithmetic(op syntax.Op) func(m *lua.Machine, left, right lua.Value) lua.Value {
	scales := op == syntax.Multiply || op == syntax.Divide
	return func(m *lua.Machine, left, right lua.Value) lua.Value {
		var a, b components
		v.operand(m, left, &a, scales)
		v.operand(m, right, &b, scales)
		switch op {
		case syntax.Add:
			a[0], a[1], a[2], a[3] = a[0]+b[0], a[1]+b[1], a[2]+b[2], a[3]+b[3]
		case syntax.Subtract:
			a[0], a[1], a[2], a[3] = a[0]-b[0], a[1]-b[1], a[2]-b[2], a[3]-b[3]
		case syntax.Multiply:
			a[0], a[1], a[2], a[3] = a[0]*b[0], a[1]*b[1], a[2]*b[2], a[3]*b[3]
		default:
			a[0], a[1], a[2], a[3] = a[0]/b[0], a[1]/b[1], a[2]/b[2], a[3]/b[3]
		}
		return v.result(m, &a)
	}
}

// operand is read, but raises its error. If it scales, a number stands for itself on each axis.
func (v *vector) operand(m *lua.Machine, x lua.Value, out *components, scales bool) {
	if p, ok := v.value.Data(x); ok {
		v.load(m, p, out)
	} else if f, ok := x.Number(); ok && scales {
		f = v.axes[0].round(f)
		*out = components{f, f, f, f}
	} else if err := v.read(m, x, out); err != nil {
		lua.Raisef("give a vector, or a table such as { x = 1, y = 2 }", "bad operand for a %s: %v", v.Name, err)
	}
}

// read takes the components of a vector that has the same axes, or of a table.
func (v *vector) read(m *lua.Machine, x lua.Value, out *components) error {
	if t, ok := lua.AsTable(x); ok {
		found := 0
		for i := range v.axes {
			if f, ok := t.Field(v.axes[i].name).Number(); ok {
				out[i], found = v.axes[i].round(f), found+1
			}
		}
		if found == t.Count() {
			return nil
		}
	} else if word, p := lua.Parts(x); x.Object() != nil && (word == v.value || word == v.handle && !v.registry.Isolated) {
		v.load(m, p, out)
		return nil
	} else if o, ok := objectOf(m, x); ok && o.vector != nil && slices.EqualFunc(v.axes, o.vector.axes, part.sameName) {
		if f := o.Fields[0]; !f.Public {
			o.mustOwn(m, "read", f.Name)
		}
		o.vector.load(m, o.data, out)
		return nil
	}
	v.registry.chargeFor(m, x, v.Go, 0)
	whole := reflect.New(v.Go)
	err := v.registry.Forms.Decode(m.Keep(x), whole.Elem())
	v.load(m, whole.UnsafePointer(), out)
	return err
}

func (a part) sameName(b part) bool { return a.name.String() == b.name.String() }

// round returns f as the axis would hold it, so that a float32 is equal to the table that it was set from.
func (a *part) round(f float64) float64 {
	if a.layout.Kind == reflect.Float32 {
		return float64(float32(f))
	}
	return f
}

func (v *vector) load(m *lua.Machine, p unsafe.Pointer, out *components) {
	for i := range v.axes {
		switch a := &v.axes[i]; a.layout.Kind {
		case reflect.Float32:
			out[i&3] = float64(*(*float32)(unsafe.Add(p, a.offset)))
		case reflect.Float64:
			out[i&3] = *(*float64)(unsafe.Add(p, a.offset))
		default:
			n, ok := a.layout.Load(m, unsafe.Add(p, a.offset), syntax.Read).Number()
			if out[i&3] = n; !ok {
				lua.Raisef("", "the %s of this %s is too large for arithmetic", a.name, v.Name)
			}
		}
	}
}

func (v *vector) result(m *lua.Machine, c *components) lua.Value {
	p := m.Scratch(v.size)
	if p == nil {
		p, m.Allocated = reflect.New(v.Go).UnsafePointer(), m.Allocated+int(v.size)
	}
	for i := range v.axes {
		switch a, f := &v.axes[i], c[i&3]; a.layout.Kind {
		case reflect.Float32:
			*(*float32)(unsafe.Add(p, a.offset)) = float32(f)
		case reflect.Float64:
			*(*float64)(unsafe.Add(p, a.offset)) = f
		default:
			if !a.layout.Store(m, unsafe.Add(p, a.offset), bt.Number(f)) {
				lua.Raisef("work on x and y themselves, and round them", "the %s of a %s is a whole number, and cannot be %v", a.name, v.Name, bt.Number(f))
			}
		}
	}
	return v.value.Value(p)
}
