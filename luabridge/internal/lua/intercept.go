package lua

import "github.com/btlua/btlua/luabridge/internal/lua/syntax"

// Interceptor is asked about each indexing of a table that stands in for a Go value. It may raise an error.
type Interceptor interface {
	// Read returns what the script gets, where the table and its metatable give found.
	Read(m *Machine, key, found Value, access syntax.Access) Value
	// Write returns what is to be assigned.
	Write(m *Machine, key, value Value) Value
}

// Intercept gives a table that is not frozen an interceptor, or with nil takes it away. The table loses its shape, so that no
// short cut passes the interceptor by.
func (t *Table) Intercept(w Interceptor) {
	if t.Frozen() {
		return
	}
	t.Touch()
	t.hashed()
	if t.more.guard = nil; w != nil {
		t.more.guard = &guard{interceptor: w}
	}
}

// Intercepted reports whether t has an interceptor.
func (t *Table) Intercepted() bool { return t.guarded() && t.more.guard.interceptor != nil }

func (m *Machine) intercept(site *Site, t *Table, key Value, access syntax.Access) Value {
	v := t.Get(key)
	if t.meta != nil && v.IsNil() {
		v = m.inherit(site, t, key, access)
	}
	m.At = site
	return t.more.guard.interceptor.Read(m, key, v, access)
}
