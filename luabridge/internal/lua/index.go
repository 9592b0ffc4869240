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

// longKey is the least that the bits of a key are if it costs anything to hash.
const longKey = 1<<63 | ScannedPerUnit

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
	t, ok := AsTable(object)
	if !ok {
		if m.At = site; object.Identical(m.listed) && m.list.Item != nil && m.list.allows(access) {
			if item := m.list.Find(key); item != nil {
				return m.list.Item.Load(m, item, access)
			}
		}
		return m.indexOther(object, key, access, 0)
	}
	if item := t.Item(Ordinal(key)); item != nil && !t.Intercepted() {
		return *item
	}
	return m.IndexTable(site, t, key, access)
}

// IndexTable is Index for a table, and a key that is most likely not in its list.
func (m *Machine) IndexTable(site *Site, t *Table, key Value, access syntax.Access) (v Value) {
	if split(key).bits >= longKey {
		m.Pay(site, keyCost(key))
	}
	if i := t.find(key); i >= 0 {
		v = *t.valueAt(i)
	}
	if t.Intercepted() {
		return m.intercept(site, t, key, access)
	} else if t.meta != nil && v.IsNil() {
		return m.inherit(site, t, key, access)
	}
	return v
}

// inherit evaluates t[key] for a key that t lacks.
func (m *Machine) inherit(site *Site, t *Table, key Value, access syntax.Access) Value {
	m.At = site
	for depth := 1; ; depth++ {
		object := t.Inherited()
		if object.IsNil() {
			return object
		} else if _, ok := AsFunction(object); ok {
			return m.First(m.callWithTwo(site, object, t.Value(), key))
		}
		if depth > freeChain {
			m.Charge(1)
		}
		if depth == maxMetaChain {
			panic(&Error{Message: "the chain of __index tables is a loop, or too long"})
		}
		if t = TableOf(object); t == nil {
			return m.indexOther(object, key, access, depth)
		}
		if v := m.RawGet(t, key); !v.IsNil() {
			return v
		}
	}
}

func (m *Machine) indexOther(object, key Value, access syntax.Access, depth int) Value {
	if _, isNumber := key.Number(); isNumber {
		if list, ok := m.ListOf(object); ok && list.allows(access) {
			if item := list.Find(key); item != nil {
				return list.Item.Load(m, item, access)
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
			if m.setItem(object, key, value) {
				return
			}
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

// setItem stores a value that plainly fits in a Go list that needs no check, and reports whether it did.
func (m *Machine) setItem(object, key, value Value) bool {
	if _, isNumber := key.Number(); !isNumber {
		return false
	}
	list, ok := m.ListOf(object)
	if !ok || !list.Open {
		return false
	}
	item := list.Find(key)
	return item != nil && list.Item.Store(m, item, value)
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
	if f, isNumber := key.Number(); isNumber {
		if i, length := int(f), t.Len(); uint(i-1) <= uint(length) && float64(i) == f {
			if i > length {
				m.Append(t, value)
			} else {
				t.more.setItem(i-1, value)
			}
			return
		} else if math.IsNaN(f) {
			checkKey(key)
		}
	} else if key.IsNil() {
		checkKey(key)
	} else if split(key).bits >= longKey {
		m.Charge(2 * keyCost(key))
	}
	switch at := t.find(key); {
	case at >= 0:
		t.setAt(at, value)
	case value.IsNil():
	case name != nil:
		m.payForKey()
		t.addField(*name, t.shape.with(*name), value)
	default:
		if m.payForKey(); key.Object() != nil {
			key = m.Keep(key) // which keeps t too, if the key leads to it
			value = m.keepIn(t, value)
		}
		if t.shape != hashShape {
			m.makeHashed(t)
		}
		t.more.hash.add(key, value)
	}
}

// payForKey does not depend on where the key goes, which for one that the compiler has folded differs from the VM.
func (m *Machine) payForKey() {
	Do(func() {
		m.Charge(costNewKey)
		m.Allocate(entryBytes)
	})
}

// Append adds an item to a table that is open.
func (m *Machine) Append(t *Table, value Value) {
	func() {
		if value.IsNil() {
			return
		}
		m.Charge(costAppend)
		m.Allocate(itemBytes)
		value = m.keepIn(t, value)
		if e := t.more; e != nil && len(e.list) < cap(e.list) && e.holes == 0 && (e.hash == nil || e.hash.indexes == 0) {
			e.list = e.list[:len(e.list)+1]
			e.list[len(e.list)-1] = value
		} else {
			t.Append(value)
		}
	}()
}

// Insert puts an item before the at'th of a table that is open.
func (m *Machine) Insert(t *Table, at int, value Value) {
	m.Charge(costAppend + (t.Len()-at)/ShiftedPerUnit)
	m.Allocate(itemBytes)
	e := t.more
	if e.list = slices.Insert(e.list, at-1, m.keepIn(t, value)); value.IsNil() {
		e.holes++
	}
	if e.hash != nil && e.hash.indexes > 0 {
		t.absorb()
	}
}

// Set is [Machine.SetIndex] for a key that is not spelt out, with the items of a plain list in line.
func (m *Machine) Set(site *Site, object, key, value Value) {
	func() {
		t, isTable := AsTable(object)
		if !isTable || t.guarded() {
			m.SetIndex(site, object, key, value, nil)
			return
		}
		i := Ordinal(key)
		if item := t.Item(i); item != nil && !value.IsNil() {
			*item = m.keepIn(t, value) // that moves only the items of young tables, and t is old if it does anything
		} else if m.At = site; t.meta != nil {
			m.SetIndex(site, object, key, value, nil)
		} else if i == t.Len()+1 {
			m.Append(t, value)
		} else {
			m.store(t, key, value, nil)
		}
	}()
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
