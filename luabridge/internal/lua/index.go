package lua

import (
	"math"
	"slices"

	"github.com/btlua/btlua/luabridge/internal/lua/syntax"
)

// events names the metamethods.
var events = struct {
	index, newindex, call, concat, eq, lt, le, tostring, metatable, len Name
	arithmetic                                                          [syntax.Power + 1]Name
}{
	NameOf("__index"), NameOf("__newindex"), NameOf("__call"), NameOf("__concat"), NameOf("__eq"), NameOf("__lt"),
	NameOf("__le"), NameOf("__tostring"), NameOf("__metatable"), NameOf("__len"),
	[...]Name{
		syntax.Negate: NameOf("__unm"), syntax.Add: NameOf("__add"), syntax.Subtract: NameOf("__sub"),
		syntax.Multiply: NameOf("__mul"), syntax.Divide: NameOf("__div"), syntax.Modulo: NameOf("__mod"), syntax.Power: NameOf("__pow"),
	},
}

// metamethod returns an entry of a table's metatable, or nil.
func metamethod(v Value, event *Name) Value {
	if t, ok := AsTable(v); ok && t.meta != nil {
		return t.meta.Field(event)
	}
	return Value{}
}

// Inherited returns the __index of t's metatable, or nil.
func (t *Table) Inherited() Value {
	if t.meta == nil {
		return Value{}
	}
	v := t.meta.Field(&events.index)
	if v.IsNil() && t.meta.guard().prototype {
		return t.meta.Value()
	}
	return v
}

// Mask returns the __metatable of t's metatable, or nil.
func (t *Table) Mask() Value { return metamethod(t.Value(), &events.metatable) }

// LookUp returns t[key] if that can never change and costs nothing: if it is decided by frozen tables alone.
func (t *Table) LookUp(key Value) (Value, bool) {
	for depth := 0; depth < freeChain && t != nil && t.Frozen() && keyCost(key) == 0; depth++ {
		if v := t.Get(key); !v.IsNil() || t.meta == nil {
			return v, true
		}
		if !t.meta.Frozen() {
			break
		}
		next := t.Inherited()
		if t = TableOf(next); next.IsNil() {
			return next, true
		}
	}
	return Value{}, false
}

// keyCost is the cost of hashing a long key.
func keyCost(key Value) int {
	text, _ := key.Text()
	return len(text) / ScannedPerUnit
}

// RawGet is t[key] without metamethods.
func (m *Machine) RawGet(t *Table, key Value) Value {
	m.Charge(keyCost(key))
	return t.Get(key)
}

// Index evaluates object[key].
func (m *Machine) Index(site *Site, object, key Value, access syntax.Access) Value {
	v := m.index(site, object, key, access)
	if t, ok := AsTable(object); ok && t.Intercepted() {
		m.At = site
		return t.more.guard.interceptor.Read(m, key, v, access)
	}
	return v
}

func (m *Machine) index(site *Site, object, key Value, access syntax.Access) Value {
	m.At = site
	for depth := range maxMetaChain {
		t, ok := AsTable(object)
		if !ok {
			return m.indexOther(object, key, access, depth)
		}
		v := m.RawGet(t, key)
		if !v.IsNil() || t.meta == nil {
			return v
		}
		if object = t.Inherited(); object.IsNil() {
			return v
		}
		if _, ok := AsFunction(object); ok {
			return m.First(m.callWithTwo(site, object, t.Value(), key))
		}
		if depth >= freeChain {
			m.Charge(1)
		}
	}
	panic(&Error{Message: "the chain of __index tables is a loop, or too long"})
}

func (m *Machine) indexOther(object, key Value, access syntax.Access, depth int) Value {
	if _, isNumber := key.Number(); isNumber && access != syntax.Place {
		if list, ok := m.ListOf(object); ok {
			if item, ok := list.Get(m, key, access); ok {
				return item
			}
		}
	}
	if class := m.classOf(object); class != nil {
		m.Charge(keyCost(key))
		return class.Index(m, object, key, access)
	}
	if _, ok := object.Text(); !ok {
		panic(m.indexError(object, depth))
	}
	// The built-in methods, which nothing can replace, come before those that the script added to `string`.
	if method := m.RawGet(m.Strings, key); !method.IsNil() {
		return method
	}
	for env := range m.environment().environments() {
		if added := TableOf(env.Named("string")); added != nil {
			return added.Get(key)
		}
	}
	return Value{}
}

// environment returns the globals of the running script, or nil.
func (m *Machine) environment() *Table {
	switch {
	case m.At == nil || m.At.Func == nil:
		return nil
	case m.At.Env != nil:
		return m.At.Env
	}
	return m.Running().Env
}

func (m *Machine) indexError(object Value, depth int) *Error {
	if _, _, isID := ID(object); isID {
		return &Error{Message: "attempt to index the id " + object.String()}
	}
	switch {
	case depth > 0:
		return misuse("index", object, "")
	case m.CallSite() != nil:
		return misuse("index", object, m.At.operand(syntax.Receiver))
	}
	return misuse("index", object, m.At.operand(0))
}

// SetIndex performs object[key] = value. If the key is spelt out in the source, name is its Name, and otherwise nil.
func (m *Machine) SetIndex(site *Site, object, key, value Value, name *Name) {
	m.At = site
	for depth := range maxMetaChain {
		t, ok := AsTable(object)
		if !ok {
			class := m.classOf(object)
			if class == nil {
				panic(m.indexError(object, depth))
			}
			m.Charge(keyCost(key))
			class.SetIndex(m, object, key, value)
			return
		}
		if t.Intercepted() {
			value = t.more.guard.interceptor.Write(m, key, value)
		}
		if object = metamethod(object, &events.newindex); object.IsNil() || !t.Get(key).IsNil() {
			if !t.guarded() || m.changes(t, key, value, func() string { return site.target(depth) }) {
				m.store(t, key, value, name)
			}
			return
		}
		checkKey(key)
		m.Charge(1 + keyCost(key))
		if _, ok := AsFunction(object); ok {
			m.Call(object, t.Value(), key, value)
			return
		}
	}
	panic(&Error{Message: "the chain of __newindex tables is a loop, or too long"})
}

// changes readies a guarded table for a store, unless that would change nothing, which even a frozen table allows.
func (m *Machine) changes(t *Table, key, value Value, expression func() string) bool {
	checkKey(key)
	m.Charge(keyCost(value))
	held := m.RawGet(t, key)
	if held.IsNil() && t.guard().prototype && IsString(key, "__index") {
		held = t.Value()
	}
	if held.Identical(value) || held.Object() == nil && held.Equal(value) {
		return false
	}
	t.Open(expression)
	return true
}

// RawSet performs t[key] = value without metamethods. The expression is as for [Table.Open].
func (m *Machine) RawSet(t *Table, key, value Value, expression func() string) {
	if !t.guarded() || m.changes(t, key, value, expression) {
		m.store(t, key, value, nil)
	}
}

// target describes the object of an assignment, unless that has led to another.
func (s *Site) target(depth int) string {
	if depth > 0 {
		return ""
	}
	return s.operand(0)
}

func checkKey(key Value) {
	if key.IsNil() {
		Raisef("", "table index is nil")
	}
	if f, ok := key.Number(); ok && math.IsNaN(f) {
		Raisef("", "table index is NaN")
	}
}

func (m *Machine) store(t *Table, key, value Value, name *Name) {
	value = m.keepIn(t, value)
	if i, whole := Integer(key); whole && uint(i-1) <= uint(t.Len()) {
		if i > t.Len() {
			m.Append(t, value)
		} else {
			t.more.setItem(i-1, value)
		}
		return
	}
	checkKey(key)
	m.Charge(2 * keyCost(key))
	switch at := t.find(key); {
	case at >= 0:
		t.setAt(at, value)
	case value.IsNil():
	case name != nil:
		m.payForKey()
		t.addField(*name, t.shape.with(*name), value)
	default:
		m.payForKey()
		key = m.Keep(key) // which keeps t too, if the key leads to it
		value = m.keepIn(t, value)
		t.hashed().add(key, value)
	}
}

// payForKey does not depend on where the key goes, which for one that the compiler has folded differs from the VM.
func (m *Machine) payForKey() {
	m.Charge(costNewKey)
	m.Allocate(entryBytes)
}

// Append adds an item to a table that is open.
func (m *Machine) Append(t *Table, value Value) {
	if !value.IsNil() {
		m.Charge(costAppend)
		m.Allocate(itemBytes)
		t.Append(m.keepIn(t, value))
	}
}

// Insert puts an item before the at'th of a table that is open.
func (m *Machine) Insert(t *Table, at int, value Value) {
	m.Charge(costAppend + (t.Len()-at)/ShiftedPerUnit)
	m.Allocate(itemBytes)
	e := t.more
	if e.list = slices.Insert(e.list, at-1, m.keepIn(t, value)); value.IsNil() {
		e.holes++
	}
	if e.hash != nil && e.hash.numbers > 0 {
		e.absorb()
	}
}

// SetItem is [Machine.SetIndex] with a short cut for the items of a plain list.
func (m *Machine) SetItem(site *Site, object, key, value Value) {
	t, isTable := AsTable(object)
	if i, whole := Integer(key); isTable && whole && !t.guarded() && !value.IsNil() {
		if items := t.Items(); uint(i-1) < uint(len(items)) && !items[i-1].IsNil() {
			items[i-1] = m.keepIn(t, value)
			return
		}
	}
	if isTable && t.meta == nil && !t.guarded() {
		m.At = site
		m.store(t, key, value, nil)
		return
	}
	m.SetIndex(site, object, key, value, nil)
}

// SetMetatable is the function of that name, for a table and a metatable or nil.
func (m *Machine) SetMetatable(t, meta *Table, expression func() string) {
	if t.meta != nil && !t.Mask().IsNil() {
		Raisef("", "cannot change a protected metatable")
	}
	if t.meta != meta {
		t.Open(expression)
		t.meta = TableOf(m.keepIn(t, meta.Value()))
	}
}
