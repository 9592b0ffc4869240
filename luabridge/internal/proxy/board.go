package proxy

import (
	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/bt"
)

// Board is bb: one agent's blackboard, for as long as a script keeps it.
type Board struct{ bt.Blackboard }

// Reserved reports whether bb.name is a member of bb, rather than a key. Such keys are reached by bb:get and bb:set.
func Reserved(name string) bool {
	return name == "now" || name == "delta" || name == "get" || name == "set"
}

// PlainKey reports whether bb[name] is simply the value under that key.
func PlainKey(name string) bool { return !Reserved(name) && len(name) <= maxKey }

var (
	boardGet = Function(func(L *lua.LState) int {
		b := receiver[Board](L, "bb:get")
		if v := b.get(From(L), keyName(L.Get(2))); v != lua.LNil {
			L.Push(v)
		} else {
			L.Push(L.Get(3))
		}
		return 1
	})
	boardSet = Function(func(L *lua.LState) int {
		receiver[Board](L, "bb:set").set(From(L), keyName(L.Get(2)), L.Get(3))
		return 0
	})
)

// receiver returns the first argument of a method.
func receiver[T lua.LValue](L *lua.LState, method string) T {
	self, ok := L.Get(1).(T)
	if !ok {
		Raisef("write "+method+"(…), with a colon", "%s was called without its receiver", method)
	}
	return self
}

// Type implements lua.LValue.
func (Board) Type() lua.LValueType { return lua.LTUserData }

func (Board) String() string { return "bb" }

// maxKey keeps the cost of hashing a key small.
const maxKey = 1024

func keyName(key lua.LValue) string {
	name, ok := key.(lua.LString)
	switch {
	case key == lua.LNil:
		Raisef("if the key is a parameter, see that this use of the leaf gives it", "a blackboard key must be a string, not nil")
	case !ok:
		Raisef("for other keys, keep a table on the blackboard", "a blackboard key must be a string, not %v", FromLua(key))
	case len(name) > maxKey:
		Raisef("", "a blackboard key may be at most %d bytes long", maxKey)
	}
	return string(name)
}

func (b Board) mustOwn(m *Machine) {
	if m.Isolated && m.Run.Agent() != nil && m.Run.Agent() != b.Agent() {
		Raisef("use a squad, or send an event with bt.send", "with workers, an agent cannot use another's blackboard")
	}
}

func (b Board) get(m *Machine, name string) lua.LValue {
	b.mustOwn(m)
	v := b.Get(name)
	if m.reasons != nil && m.Run.Agent() == b.Agent() {
		m.reasons.add(reason{"bb." + name, b.FullName(name), v})
	}
	return m.ToLua(v)
}

func (b Board) set(m *Machine, name string, value lua.LValue) {
	b.mustOwn(m)
	if m.reasons != nil {
		m.reasons.flush()
	}
	Check(b.SetValue(name, FromLua(value)))
}

// Index implements sandbox.Object.
func (b Board) Index(L *lua.LState, key lua.LValue) lua.LValue {
	switch name := keyName(key); name {
	case "now":
		b.mustOwn(From(L))
		return Number(b.Agent().Now().Seconds())
	case "delta":
		b.mustOwn(From(L))
		return Number(b.Agent().Delta().Seconds())
	case "get":
		return boardGet
	case "set":
		return boardSet
	default:
		return b.get(From(L), name)
	}
}

// SetIndex implements sandbox.Object.
func (b Board) SetIndex(L *lua.LState, key, value lua.LValue) {
	name := keyName(key)
	if Reserved(name) {
		Raisef("choose another name for the key", "bb.%s is read-only", name)
	}
	b.set(From(L), name, value)
}

// Range implements sandbox.Ranger.
func (b Board) Range(L *lua.LState) func() (key, value lua.LValue) {
	m := From(L)
	b.mustOwn(m)
	var keys []lua.LValue
	for name := range b.All() {
		m.VM.Charge(sortCost / 2)
		keys = append(keys, lua.LString(name))
	}
	return rangeOver(keys, func(key lua.LValue) lua.LValue { return b.get(m, keyName(key)) })
}
