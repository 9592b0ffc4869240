package compile

import (
	"reflect"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/lua"
	"github.com/btlua/btlua/luabridge/internal/lua/syntax"
)

// index compiles object[key].
//
//go:noinline
func (c *compiler) index(e *syntax.Expr) operand {
	object, key, site := c.expression(e.X), c.expression(e.Y), c.site(e.Source)
	evalObject, evalKey := object.eval, key.eval
	if c.outermost(lua.Probed) {
		return computed(func(m *lua.Machine) lua.Value { return m.Read(site, e, evalObject(m), evalKey(m)) })
	}
	if v, ok := lookUp(object, key); ok {
		return v
	}
	if f := newField(site, object, key, e.Access); f != nil {
		return fieldOf(object, f)
	}
	return computed(byLeft[[syntax.Index]byte](&pair{x: object.source, y: key.numeric(), evalX: evalObject, evalY: evalKey, site: site, access: e.Access}))
}

// lookUp compiles a constant key of a frozen table, or of an argument that says what its members are.
func lookUp(object, key operand) (operand, bool) {
	if slot, ok := boardKey(object, key); ok {
		return onBoard(slot), true
	}
	t := lua.TableOf(object.value)
	if object.argument != nil && object.argument.Constants != nil {
		t = object.argument.Constants
	}
	if t == nil || !key.known() {
		return operand{}, false
	}
	v, ok := t.LookUp(key.value)
	return known(v), ok && (!v.IsNil() || t.Value().Identical(object.value))
}

func boardKey(object, key operand) (bt.Key, bool) {
	if name, ok := key.value.Text(); ok && object.argument != nil && object.argument.Key != nil {
		return object.argument.Key(name)
	}
	return bt.Key{}, false
}

//go:noinline
func onBoard(key bt.Key) operand {
	return operand{source: source{mode: fromBoard, key: key}, eval: func(m *lua.Machine) lua.Value { return m.Run.Get(key) }}
}

// newField returns nil for a key that is not a constant name.
func newField(site *lua.Site, object, key operand, access syntax.Access) *lua.Field {
	name, ok := lua.AsName(key.value)
	if !ok {
		return nil
	}
	f := lua.NewField(*site, name, access)
	f.Own = object.own
	return f
}

//go:noinline
func fieldOf(object operand, f *lua.Field) operand {
	evalObject, slot := object.eval, object.slot
	if object.mode != fromLocal {
		return computed(func(m *lua.Machine) lua.Value {
			o := evalObject(m)
			if t, ok := lua.AsTable(o); ok {
				if v := f.In(t); !v.IsNil() {
					return v
				}
			} else if at, kind := f.Scalar(o); kind != reflect.Invalid {
				return lua.LoadScalar(at, kind)
			}
			return f.Get(m, o)
		})
	}
	return operand{source: source{mode: fromField, slot: slot, field: f}, eval: func(m *lua.Machine) lua.Value {
		o := *m.Slot(slot)
		if t, ok := lua.AsTable(o); ok {
			if v := f.In(t); !v.IsNil() {
				return v
			}
		} else if at, kind := f.Scalar(o); kind != reflect.Invalid {
			return lua.LoadScalar(at, kind)
		}
		return f.Get(m, o)
	}}
}

// store compiles object[key] = value.
//
//go:noinline
func (c *compiler) store(target, source *syntax.Expr) operand {
	object, key, value := c.expression(target.X), c.expression(target.Y), c.expression(source).eval
	evalObject, evalKey, slot, site := object.eval, key.eval, object.slot, c.site(target.Source)
	if key, ok := boardKey(object, key); ok {
		return computed(func(m *lua.Machine) lua.Value {
			v := value(m)
			if _, isNumber := v.Number(); !isNumber {
				v = m.Keep(v)
			}
			m.Run.Set(key, v)
			return lua.Proceed.Value()
		})
	}
	switch f := newField(site, object, key, syntax.Read); {
	case f != nil && object.mode == fromLocal:
		return computed(func(m *lua.Machine) lua.Value {
			v := value(m)
			f.Set(m, *m.Slot(slot), v)
			return lua.Proceed.Value()
		})
	case f != nil:
		return computed(func(m *lua.Machine) lua.Value {
			f.Set(m, evalObject(m), value(m))
			return lua.Proceed.Value()
		})
	}
	if keySlot := key.slot; object.mode == fromLocal && key.mode == fromLocal {
		return computed(func(m *lua.Machine) lua.Value {
			v := value(m)
			m.SetItem(site, *m.Slot(slot), *m.Slot(keySlot), v)
			return lua.Proceed.Value()
		})
	}
	return computed(func(m *lua.Machine) lua.Value {
		m.SetItem(site, evalObject(m), evalKey(m), value(m))
		return lua.Proceed.Value()
	})
}
