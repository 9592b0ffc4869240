package gotype

import (
	"reflect"
	"unsafe"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/lua"
	"github.com/btlua/btlua/luabridge/internal/lua/syntax"
)

// enumLayout makes l, which reads an enum's number or string, read and write its name instead.
func enumLayout(l *lua.Layout, form bt.Form) {
	plain, isText := *l, l.Kind == reflect.String
	// Most enums count from 0, and have so few names that a search is quicker than a hash.
	const few = 8
	type named struct {
		name  string
		value lua.Value
	}
	var list []named
	var small [256]lua.Value
	for name, x := range form.Names {
		if list = append(list, named{name, bt.ValueOf(x)}); !isText {
			if _, p := lua.Parts(bt.Object(x)); readBits(p, l.Size) < uint64(len(small)) {
				small[readBits(p, l.Size)] = bt.String(form.Named[x])
			}
		}
	}
	l.Kind = reflect.Invalid
	l.Other = func(m *lua.Machine, p unsafe.Pointer, access syntax.Access) lua.Value {
		if !isText {
			if n := readBits(p, l.Size); n < uint64(len(small)) && !small[n].IsNil() {
				return small[n]
			}
		}
		if name, ok := form.Named[plain.Word.Value(p).Object()]; ok {
			return bt.String(name)
		}
		return plain.Load(m, p, access)
	}
	l.Copy = func(m *lua.Machine, p unsafe.Pointer, v lua.Value) bool {
		if len(list) > few {
			name, ok := v.Text()
			return ok && plain.Store(m, p, bt.ValueOf(form.Names[name]))
		}
		for i := range list {
			if lua.IsString(v, list[i].name) {
				return plain.Store(m, p, list[i].value)
			}
		}
		return false
	}
}

// idLayout makes l read an id as a Go value, which is always a copy.
func idLayout(l *lua.Layout, t reflect.Type) {
	c, inline := newCopier(t, lua.WordOf(t)), isInline(t)
	l.Kind = reflect.Invalid
	l.Other = func(m *lua.Machine, p unsafe.Pointer, access syntax.Access) lua.Value {
		switch {
		case inline:
			return c.word.Value(*(*unsafe.Pointer)(p))
		case access == syntax.Borrow:
			return c.word.Value(p)
		}
		return c.copy(m, p)
	}
	if c.pointers == nil {
		l.Copy = func(_ *lua.Machine, p unsafe.Pointer, v lua.Value) bool {
			from, ok := c.word.Data(v)
			if ok {
				move(p, from, c.size)
			}
			return ok
		}
	}
}

// optionalLayout makes l read a pointer as the scalar that it points to. A store gives the field a new pointer, as other
// fields may share the old one.
func (r *Registry) optionalLayout(l *lua.Layout, t reflect.Type, in holder) {
	target := r.newLayout(t.Elem(), loose)
	l.Kind = reflect.Invalid
	l.Other = func(m *lua.Machine, p unsafe.Pointer, _ syntax.Access) lua.Value {
		if p = *(*unsafe.Pointer)(p); p == nil {
			return lua.Value{}
		}
		return target.Load(m, p, syntax.Read)
	}
	if in == writable { // the collector would not see the pointer in a call's frame
		l.Copy = func(m *lua.Machine, p unsafe.Pointer, v lua.Value) bool {
			var fresh unsafe.Pointer
			if !v.IsNil() {
				if fresh = reflect.New(t.Elem()).UnsafePointer(); !target.Store(m, fresh, v) {
					return false
				}
			}
			*(*unsafe.Pointer)(p) = fresh
			return true
		}
	}
}

// addIDOperators lets an id be joined to a string. One that is a number or a string is ordered and calculated with as that.
func (t *Type) addIDOperators() {
	t.addOperator("__concat", func(c lua.Call) lua.Value {
		a, b := c.Arg(1), c.Arg(2)
		for _, v := range []lua.Value{a, b} {
			if o, ok := objectOf(c.Machine, v); !lua.IsText(v) && (!ok || !o.id) {
				lua.Raisef("tostring(v) makes text of any value", "attempt to concatenate %s", lua.Kind(v))
			}
		}
		joined := c.ToString(a) + c.ToString(b)
		c.Reserve(len(joined))
		return bt.String(joined)
	})
	if t.kind != opaqueType {
		return
	}
	t.addOperator("__tostring", func(c lua.Call) lua.Value { return bt.String(c.ToString(lua.Scalar(c.Arg(1)))) })
	for name, op := range map[string]syntax.Op{
		"__add": syntax.Add, "__sub": syntax.Subtract, "__mul": syntax.Multiply, "__div": syntax.Divide, "__mod": syntax.Modulo,
		"__lt": syntax.Less, "__le": syntax.AtMost,
	} {
		t.addOperator(name, func(c lua.Call) lua.Value { return c.Operate(c.At, op, lua.Scalar(c.Arg(1)), lua.Scalar(c.Arg(2))) })
	}
}
