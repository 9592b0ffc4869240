package compile

import (
	"unsafe"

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
	p := &pair{op: syntax.Index, x: object.source, y: key.source, site: site, access: e.Access}
	if object.mode == fromField {
		return computed(itemOfField(p))
	}
	return binary(p)
}

// itemOfField compiles local.name[key], which for a Go list needs no value that stands for the list.
//
//go:noinline
func itemOfField(p *pair) eval {
	return func(m *lua.Machine) lua.Value {
		owner := *m.Slot(int(p.x.slot))
		list := p.x.field.List(owner)
		if list.Item == nil {
			object := p.x.field.Get(m, owner)
			key := p.y.get(m)
			if t, ok := lua.AsTable(object); ok {
				if item := t.Item(lua.Ordinal(key)); item != nil {
					return *item
				}
				return m.IndexTable(p.site, t, key, p.access)
			}
			return m.Index(p.site, object, key, p.access)
		}
		key := p.y.peek(m)
		if item := list.Find(key); item != nil {
			m.At = p.site
			return list.Item.Load(m, item, p.access)
		}
		return m.Index(p.site, p.x.field.Get(m, owner), key, p.access)
	}
}

// lookUp compiles a constant key of a frozen table, or of an argument that says what its members are.
func lookUp(object, key operand) (operand, bool) {
	if slot, ok := boardKey(object, key); ok {
		return plain(source{mode: fromBoard, key: slot}), true
	}
	t := lua.TableOf(object.constant())
	if object.argument != nil && object.argument.Constants != nil {
		t = object.argument.Constants
	}
	if t == nil || !key.known() {
		return operand{}, false
	}
	v, ok := t.LookUp(key.value)
	return known(v), ok && (!v.IsNil() || t.Value().Identical(object.constant()))
}

func boardKey(object, key operand) (bt.Key, bool) {
	if name, ok := key.constant().Text(); ok && object.argument != nil && object.argument.Key != nil {
		return object.argument.Key(name)
	}
	return bt.Key{}, false
}

// newField returns nil for a key that is not a constant name.
func newField(site *lua.Site, object, key operand, access syntax.Access) *lua.Field {
	name, ok := lua.AsName(key.constant())
	if !ok {
		return nil
	}
	f := lua.NewField(*site, name, access)
	f.Own = object.own
	return f
}

//go:noinline
func fieldOf(object operand, f *lua.Field) operand {
	if object.mode == fromLocal {
		return plain(source{mode: fromField, slot: object.slot, field: f})
	}
	of := &object.source
	return computed(func(m *lua.Machine) lua.Value { return f.Get(m, of.get(m)) })
}

// store compiles object[key] = value.
//
//go:noinline
func (c *compiler) store(target, value *syntax.Expr) operand {
	object, key, site := c.expression(target.X), c.expression(target.Y), c.site(target.Source)
	with := &assignment{object: object.source, key: key.source, value: c.expression(value).source}
	if key, ok := boardKey(object, key); ok {
		return computed(func(m *lua.Machine) lua.Value {
			v := with.value.get(m)
			if _, isNumber := v.Number(); !isNumber {
				v = m.Keep(v)
			}
			m.Run.Set(key, v)
			return lua.Proceed.Value()
		})
	}
	with.site, with.field = site, newField(site, object, key, syntax.Read)
	switch {
	case with.field != nil && object.mode == fromLocal:
		return computed(storing[[fromLocal]byte, [fromField]byte](with))
	case with.field != nil:
		return computed(storing[[fromCall]byte, [fromField]byte](with))
	case object.mode == fromLocal && key.mode == fromLocal:
		return computed(storing[[fromLocal]byte, [fromLocal]byte](with))
	case object.mode == fromLocal && key.mode >= fromOther:
		return computed(storing[[fromLocal]byte, [fromOther]byte](with))
	case object.mode == fromLocal:
		return computed(storing[[fromLocal]byte, [fromCall]byte](with))
	}
	return computed(storing[[fromCall]byte, [fromCall]byte](with))
}

type assignment struct {
	object, key, value source
	field              *lua.Field
	site               *lua.Site
}

// storing has fromField as its Key for a name.
//
//go:noinline
func storing[Object, Key any](a *assignment) eval {
	return func(m *lua.Machine) lua.Value {
		objectFrom, keyFrom := mode(unsafe.Sizeof(*new(Object))), mode(unsafe.Sizeof(*new(Key)))
		var object, key lua.Value
		if objectFrom != fromLocal {
			object = a.object.get(m)
		}
		if keyFrom == fromOther {
			key = a.key.load(m, fromOther)
		}
		if keyFrom == fromCall {
			key = a.key.get(m)
		}
		value := a.value.get(m)
		if objectFrom == fromLocal { // no call can change a local that is not boxed
			object = a.object.load(m, fromLocal)
		}
		if keyFrom == fromLocal {
			key = a.key.load(m, fromLocal)
		}
		if keyFrom == fromField {
			a.field.Set(m, object, value)
		} else {
			m.Set(a.site, object, key, value)
		}
		return lua.Proceed.Value()
	}
}
