package sandbox

import lua "github.com/yuin/gopher-lua"

// Object is a host value that scripts can index. It must be comparable, and
// its Type must be LTUserData; its String is what tostring gives. Its methods
// report errors with Raise. They run inside an instruction, not a call, so L
// holds no arguments for them, and they must leave its stack as they found it.
//
// An Object may also implement any of the interfaces below.
type Object interface {
	lua.LValue
	Index(L *lua.LState, key lua.LValue) lua.LValue
	SetIndex(L *lua.LState, key, value lua.LValue)
}

// Sized supports #, and with Index also ipairs, unpack and table.concat.
type Sized interface {
	Len(L *lua.LState) int
}

// Ranger supports pairs and next.
type Ranger interface {
	// Range returns a function that gives each entry in turn, and then LNil.
	Range(L *lua.LState) func() (key, value lua.LValue)
}

// Callable supports calls.
type Callable interface {
	// Call is a Go function whose first argument is the object.
	Call(L *lua.LState) int
}

// Equaler decides == between itself, on the left, and any other value.
type Equaler interface {
	Equal(other lua.LValue) bool
}

// Ordered supports <, <=, > and >=, from either side.
type Ordered interface {
	// Compare returns the sign of the object minus other, if they have an order.
	Compare(other lua.LValue) (int, bool)
}

// Textual is accepted wherever a string is, and by the %d of string.format.
type Textual interface {
	Text() string
}

// Placer tells a path that is written through from one that is read. In
// `a.b[i].c = v`, the indexings `a.b` and `[i]` call Place instead of Index.
type Placer interface {
	Place(L *lua.LState, key lua.LValue) lua.LValue
}

// callObject is the __call of every Object.
func callObject(c call) int {
	object, ok := c.arg(1).(Callable)
	if !ok {
		panic(c.misuse("call", c.arg(1), 0))
	}
	return object.Call(c.L)
}

// sequence is a table, or an Object that is Sized.
type sequence struct {
	table  *lua.LTable
	object sizedObject
}

type sizedObject interface {
	Object
	Sized
}

func asList(v lua.LValue) (sequence, bool) {
	switch v := v.(type) {
	case *lua.LTable:
		return sequence{table: v}, true
	case sizedObject:
		return sequence{object: v}, true
	}
	return sequence{}, false
}

func (q sequence) len(L *lua.LState) int {
	if q.table != nil {
		return Len(q.table)
	}
	return q.object.Len(L)
}

func (q sequence) at(L *lua.LState, key lua.LValue) lua.LValue {
	if q.table != nil {
		return RawGet(q.table, key)
	}
	return q.object.Index(L, key)
}

// nextItem is a step of ipairs. A table ends at its first nil, an Object at its length.
func (s *state) nextItem(items sequence, after int) (key, value lua.LValue) {
	if items.object != nil && after >= items.len(s.L) {
		return lua.LNil, lua.LNil
	}
	key = integer(after + 1)
	if value = items.at(s.L, key); isNil(value) && items.table != nil {
		return lua.LNil, lua.LNil
	}
	return key, value
}
