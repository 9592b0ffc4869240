package lua

import (
	"reflect"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/lua/syntax"
)

// Class is how scripts see the Go values of one type. Its methods raise errors for what cannot be done.
type Class interface {
	Index(m *Machine, v, key Value, access syntax.Access) Value
	SetIndex(m *Machine, v, key, value Value)
	// Member returns the short cut for a name, or nil. It must do what Index and SetIndex do.
	Member(name string) *Member
	// Metamethod returns the function for an operator or for __call, or nil.
	Metamethod(v Value, event *Name) Value
	// List returns the items of a slice or an array.
	List(m *Machine, v Value) (List, bool)
	// Len and Keys report false for a value that has none. Entry returns the value for one of those keys.
	Len(m *Machine, v Value) (int, bool)
	Keys(m *Machine, v Value) ([]Value, bool)
	Entry(m *Machine, v, key Value) Value
	// Keep copies a value out of the arena.
	Keep(m *Machine, v Value) Value
	Text(v Value) string
}

// Object is a Go value that says for itself how scripts see it. It may also be a [Ranger], a [Callable] or a [Binder].
type Object interface {
	Index(m *Machine, key Value) Value
	SetIndex(m *Machine, key, value Value)
	// Describe is what tostring and messages give.
	Describe() string
}

// Ranger supports pairs and next.
type Ranger interface {
	Keys(m *Machine) []Value
	Entry(m *Machine, key Value) Value
}

// Callable supports calls. The object is not among the arguments.
type Callable interface{ Call(c Call) Value }

// Binder has short cuts for its members. They must serve all values of its type.
type Binder interface{ Member(name string) *Member }

// ClassOf returns the class of an object, which is nil for a table or a function.
func (m *Machine) ClassOf(v Value) Class { return m.known(v).class }

// knownClass is what a machine remembers of a Go type.
type knownClass struct {
	word  Word
	class Class
	// wraps says that it is a [Wrapper]. If it is a list, list has all but the address; and so has wrapped, for a list of
	// this type inside the wrapper of that word.
	wraps bool
	// handle says that its values are only ever equal to themselves.
	handle        bool
	list, wrapped List
	wrapper       Word
}

// known looks in two places, so that two types seldom push each other out.
func (m *Machine) known(v Value) *knownClass {
	return Inline(func() *knownClass {
		word := Word(split(v).bits)
		i := word * golden >> 57 % Word(len(m.classes))
		if m.classes[i].word == word {
			return &m.classes[i]
		}
		return m.learn(v, i)
	})
}

func (m *Machine) learn(v Value, i Word) *knownClass {
	known := knownClass{word: Word(split(v).bits)}
	if m.classes[i^1].word == known.word {
		return &m.classes[i^1]
	}
	switch x := v.Object().(type) {
	case Object:
		known.class = Adapt(x)
	case *Table, *Function:
	default:
		known.class = m.Host.Class(reflect.TypeOf(x))
		_, known.wraps = x.(Wrapper)
		known.handle = !known.wraps && byAddress(x) && known.class.Metamethod(v, &events.eq).IsNil()
	}
	if m.classes[i].word != 0 {
		m.classes[i^1] = m.classes[i]
	}
	m.classes[i] = known
	return &m.classes[i]
}

// classOf is ClassOf for any value. It is nil for one that is not a Go value.
func (m *Machine) classOf(v Value) Class {
	if v.Object() == nil {
		return nil
	}
	return m.ClassOf(v)
}

// objectClass is the class of the Objects of sample's type.
type objectClass struct {
	sample Object
	word   Word
}

// Adapt returns the class of the Objects of sample's type. It also serves any type that has the same layout.
func Adapt(sample Object) Class { return objectClass{sample, WordOf(reflect.TypeOf(sample))} }

func (c objectClass) object(v Value) Object { return c.word.Value(split(v).ptr).Object().(Object) }

func (c objectClass) Index(m *Machine, v, key Value, _ syntax.Access) Value {
	return c.object(v).Index(m, key)
}

func (c objectClass) SetIndex(m *Machine, v, key, value Value) {
	c.object(v).SetIndex(m, key, m.Keep(value))
}

func (c objectClass) Member(name string) *Member {
	if b, ok := c.sample.(Binder); ok {
		return b.Member(name)
	}
	return nil
}

var callObject = NewNative("", func(c Call) Value { return c.Arg(1).Object().(Callable).Call(c.Shift()) })

func (c objectClass) Metamethod(_ Value, event *Name) Value {
	if _, ok := c.sample.(Callable); ok && event == &events.call {
		return callObject.Value()
	}
	return Value{}
}

func (objectClass) List(*Machine, Value) (List, bool) { return List{}, false }

func (c objectClass) Len(m *Machine, v Value) (int, bool) {
	if sized, ok := c.object(v).(interface{ Len(*Machine) int }); ok {
		return sized.Len(m), true
	}
	return 0, false
}

func (c objectClass) Keys(m *Machine, v Value) ([]Value, bool) {
	if r, ok := c.object(v).(Ranger); ok {
		return r.Keys(m), true
	}
	return nil, false
}

func (c objectClass) Entry(m *Machine, v, key Value) Value { return c.object(v).(Ranger).Entry(m, key) }

// Keep is only ever asked of an Object that puts itself in the arena, and so says how it lasts.
func (c objectClass) Keep(_ *Machine, v Value) Value {
	return c.object(v).(interface{ Kept() Value }).Kept()
}

func (c objectClass) Text(v Value) string { return c.object(v).Describe() }

// Member is a name on the values of one type. It says where the member is, never that a script may use it.
type Member struct {
	// Layout is set for a field, at Offset from the value's address.
	Layout *Layout
	Offset uintptr
	// Guarded members are only for the agent whose actor the value is. Writable fields may be assigned.
	Guarded, Writable bool
	// Method is set for a member that is the same function on all values.
	Method Value
	// Fields is set for a member that is a field of a plain table, which it makes if it must, or else may give as nil.
	Fields func(m *Machine, must bool) *Table
	// Get and Set serve any other member. Set may be nil, and must keep the value if it stores it.
	Get func(m *Machine, v Value) Value
	Set func(m *Machine, v, value Value)
	// Copies says that Get gives a copy, and so does not serve an assignment to a part of the member.
	Copies bool
}

// IsActor reports whether v is a handle to the current agent's actor.
func (m *Machine) IsActor(v Value) bool {
	return m.Run.Agent() != nil && v.Identical(bt.Object(m.Run.Actor()))
}
