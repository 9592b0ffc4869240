package special

import (
	"reflect"
	"sync/atomic"
	"unsafe"

	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/proxy"
	"github.com/btlua/btlua/luabridge/internal/sandbox"
)

// index compiles object[key].
func (c *compiler) index(s *site, object, key operand) operand {
	if v, ok := c.lookUp(object, key); ok {
		return v
	}
	if name, ok := key.name(); ok && len(name) <= shortText {
		if v, ok := c.builtInMember(object, name); ok {
			return v
		}
		return memberOf(object, newMember(s, name, object.role == roleActor))
	}
	evalObject, evalKey := object.eval, key.eval
	if object.role == roleBoard {
		return computed(func(f *Frame) bt.Value {
			k := evalKey(f)
			if name, ok := k.Text(); ok && proxy.PlainKey(name) {
				return f.Run.Blackboard().Get(name)
			}
			return f.perform(s, evalObject(f), k)
		})
	}
	return computed(func(f *Frame) bt.Value { return f.index(s, evalObject(f), evalKey(f)) })
}

// lookUp folds a constant key of a frozen table, or of the frozen classes behind it.
func (c *compiler) lookUp(object, key operand) (operand, bool) {
	t, _ := object.contents.(*lua.LTable)
	if object.role == roleParams {
		t = c.Params.Constants
		if name, _ := key.name(); c.Params.Ports[name] != "" {
			return c.slot(c.Params.Ports[name]), true
		}
	}
	for depth := 0; t != nil && sandbox.Frozen(t) && key.known() && key.value.Object() == nil && depth < maxHelpers; depth++ {
		v, meta := sandbox.RawGet(t, c.Types.ToLua(key.value)), sandbox.Metatable(t)
		if v != lua.LNil || meta == nil {
			return c.constant(v), true
		}
		if meta, _ = c.view(meta).(*lua.LTable); !sandbox.Frozen(meta) {
			break
		}
		t, _ = c.view(meta.RawGetString("__index")).(*lua.LTable)
	}
	return operand{}, false
}

func (c *compiler) slot(name string) operand {
	key := c.Use.Key(name)
	return operand{source: source{mode: fromSlot, key: key}, eval: func(f *Frame) bt.Value { return f.Run.Get(key) }}
}

// builtInMember compiles a member of bb or of run.
func (c *compiler) builtInMember(object operand, name string) (operand, bool) {
	switch board, run := object.role == roleBoard, object.role == roleRun; {
	case board && name == "now":
		return computed(func(f *Frame) bt.Value { return bt.Number(f.Run.Agent().Now().Seconds()) }), true
	case board && name == "delta":
		return computed(func(f *Frame) bt.Value { return bt.Number(f.Run.Agent().Delta().Seconds()) }), true
	case board && proxy.PlainKey(name):
		return c.slot(name), true
	case run:
		if read := proxy.RunReader(name); read != nil {
			return computed(func(f *Frame) bt.Value { return read(f.Run) }), true
		}
	}
	return operand{}, false
}

func memberOf(object operand, m *member) operand {
	if object.member != nil {
		return nestedMember(*object.base, object.member, m)
	}
	result, evalObject, register := operand{base: &object, member: m, source: floatSource(object, &m.cache)}, object.eval, object.register
	switch result.mode {
	case fromActorField:
		result.eval = func(f *Frame) bt.Value {
			a := m.cache.Load()
			if x, ok := a.actorFloat(f); ok {
				return bt.Number(x)
			}
			if actor := f.Run.Actor(); proxy.Split(actor).Type == a.fieldOf {
				return f.arena.Load(a.cell, a.address(actor))
			}
			return m.get(f, f.actor())
		}
	case fromLocalField:
		result.eval = func(f *Frame) bt.Value {
			a := m.cache.Load()
			if p, ok := f.registers[register].Data(a.fieldOf); ok {
				return f.arena.Load(a.cell, unsafe.Add(p, a.offset))
			}
			return m.get(f, f.registers[register])
		}
	default:
		result.eval = func(f *Frame) bt.Value { return m.get(f, evalObject(f)) }
	}
	return result
}

func nestedMember(base operand, outer, inner *member) operand {
	n, evalBase := &nested{outer: outer, inner: inner}, base.eval
	n.cache.Store(unmet)
	return operand{source: floatSource(base, &n.cache), eval: func(f *Frame) bt.Value { return n.get(f, evalBase(f)) }}
}

// floatSource says how to reach a float64 in base without a call, where that can be done.
func floatSource(base operand, cache *atomic.Pointer[access]) source {
	switch {
	case base.role == roleActor:
		return source{mode: fromActorField, float: cache}
	case base.mode == fromLocal:
		return source{mode: fromLocalField, register: base.register, float: cache}
	}
	return source{}
}

func (f *Frame) index(s *site, object, key bt.Value) bt.Value {
	n, isNumber := key.Number()
	if t, ok := object.Object().(proxy.Table); ok {
		if i := int(n); isNumber && float64(i) == n && i > 0 && i <= t.Len() {
			return f.entry(s, object, t.Lua, t.Lua.RawGetInt(i), key)
		}
		if name, ok := key.Text(); ok && len(name) <= shortText {
			return f.entry(s, object, t.Lua, t.Lua.RawGetString(name), key)
		} else if !ok {
			f.site = s
			return f.entry(s, object, t.Lua, sandbox.RawGet(t.Lua, f.lua(key)), key)
		}
	} else if list, ok := f.Machine.ListOf(object); ok && isNumber && float64(int32(n)) == n {
		f.charge(s, list.Surcharge())
		return list.ItemIn(&f.arena, int(n)-1)
	} else if v, ok := f.Machine.Entry(object, key); ok {
		return v
	}
	return f.perform(s, object, key)
}

// entry finishes reading a table, of which raw is the raw value under the key.
func (f *Frame) entry(s *site, object bt.Value, t *lua.LTable, raw lua.LValue, key bt.Value) bt.Value {
	if v := proxy.FromLua(raw); !v.IsNil() || sandbox.Metatable(t) == nil {
		return v
	}
	return f.perform(s, object, key)
}

// place compiles the object of an assignment's target, in which a struct is written through rather than copied.
func (c *compiler) place(expr ast.Expr) operand {
	e, ok := expr.(*ast.AttrGetExpr)
	if !ok {
		return c.expression(expr)
	}
	c.count(e)
	s := c.newSite(e, func(chunk *sandbox.Chunk, env *lua.LTable) *lua.LFunction { return chunk.Place(e, env) })
	object, key := c.place(e.Object), c.expression(e.Key)
	if _, isTable := object.contents.(*lua.LTable); isTable || object.role > roleActor {
		return c.index(s, object, key)
	}
	evalObject, evalKey := object.eval, key.eval
	name, named := key.name()
	m := newMember(s, name, object.role == roleActor)
	return computed(func(f *Frame) bt.Value {
		o, k := evalObject(f), evalKey(f)
		x := o.Object()
		if _, isTable := x.(proxy.Table); isTable {
			return f.index(s, o, k)
		}
		if a := m.on(f, x); named && a.placeable && a.allows(f, x) {
			return a.field.Place(a.address(x))
		} else if named && a.field != nil && a.field.Type.Kind() == reflect.Pointer {
			return m.get(f, o)
		}
		return f.perform(s, o, k)
	})
}

// store compiles object[key] = value.
func (c *compiler) store(target *ast.AttrGetExpr, object, key, value operand) operand {
	s := c.newSite(target, func(chunk *sandbox.Chunk, env *lua.LTable) *lua.LFunction { return chunk.Assignment(target, env) })
	evalObject, evalKey, eval := object.eval, key.eval, value.eval
	name, named := key.name()
	switch port := c.Params.Ports[name]; {
	case object.role == roleParams && port != "":
		return c.storeSlot(port, eval)
	case object.role == roleBoard && named && proxy.PlainKey(name):
		return c.storeSlot(name, eval)
	case object.role == roleBoard:
		c.weight += tableWeight
		return computed(func(f *Frame) bt.Value {
			k, v := evalKey(f), f.keep(eval(f))
			if name, ok := k.Text(); !ok || !proxy.PlainKey(name) || f.Run.Blackboard().SetValue(name, v) != nil {
				f.perform(s, evalObject(f), k, v)
			}
			return bt.Value{}
		})
	case object.role == roleRun && named && !proxy.RunMember(name):
		return computed(func(f *Frame) bt.Value {
			if v := f.keep(eval(f)); !proxy.SetRunField(f.Run, name, v) {
				f.perform(s, evalObject(f), bt.String(name), v)
			}
			return bt.Value{}
		})
	case named:
		return storeMember(object, newMember(s, name, object.role == roleActor), eval)
	}
	return computed(func(f *Frame) bt.Value {
		f.setIndex(s, evalObject(f), evalKey(f), eval(f))
		return bt.Value{}
	})
}

func (c *compiler) storeSlot(name string, eval Eval) operand {
	key := c.Use.Key(name)
	return computed(func(f *Frame) bt.Value {
		f.Run.Set(key, f.keep(eval(f)))
		return bt.Value{}
	})
}

//go:noinline
func storeMember(object operand, m *member, eval Eval) operand {
	if evalObject := object.eval; object.role != roleActor {
		return computed(func(f *Frame) bt.Value {
			m.set(f, evalObject(f), eval(f))
			return bt.Value{}
		})
	}
	return computed(func(f *Frame) bt.Value {
		v, a, actor := eval(f), m.cache.Load(), f.Run.Actor()
		if n, ok := v.Number(); ok && proxy.Split(actor).Type == a.floatOf && a.writable {
			*(*float64)(a.address(actor)) = n
		} else {
			m.set(f, f.actor(), v)
		}
		return bt.Value{}
	})
}

func (f *Frame) setIndex(s *site, object, key, v bt.Value) {
	t, ok := object.Object().(proxy.Table)
	if !ok || sandbox.Frozen(t.Lua) || sandbox.Metatable(t.Lua) != nil {
		f.perform(s, object, key, v)
		return
	}
	f.at(s).VM.RawSet(t.Lua, f.lua(key), f.lua(v))
}
