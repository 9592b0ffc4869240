package leaf

import (
	"reflect"
	"unsafe"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/lua"
)

// board is bb: how scripts see a bt.Blackboard, for as long as they keep it.
type board struct{ bt.Blackboard }

var boardWord = lua.WordOf(reflect.TypeFor[bt.Blackboard]())

// currentBoard returns the bb of the current run.
func (w *Worker) currentBoard() lua.Value {
	if b := w.Run.Blackboard(); b != w.boardFor {
		w.boardFor = b
		if room := w.Scratch(unsafe.Sizeof(b)); room != nil { // the worker keeps its agent alive
			*(*[unsafe.Sizeof(b)]byte)(room) = *(*[unsafe.Sizeof(b)]byte)(unsafe.Pointer(&w.boardFor))
			w.board = boardWord.Value(room)
		} else {
			w.board = bt.Object(b)
		}
	}
	return w.board
}

func boardOf(v lua.Value) board {
	_, p := lua.Parts(v)
	return *(*board)(p)
}

// Reserved reports whether bb.name is a member of bb, rather than a key. Such keys are reached by bb:get and bb:set.
func Reserved(name string) bool {
	return name == "now" || name == "delta" || name == "get" || name == "set"
}

// maxKey keeps the cost of hashing a key small.
const maxKey = 1024

// plainKey reports whether bb[name] is simply the value under that key.
func plainKey(name string) bool { return name != "" && !Reserved(name) && len(name) <= maxKey }

var (
	boardGet = lua.NewNative("bb:get", func(c lua.Call) lua.Value {
		if v := (board{receiver[bt.Blackboard](c)}).get(Of(c.Machine), keyName(c.Arg(2))); !v.IsNil() {
			return v
		}
		return c.Arg(3)
	})
	boardSet = lua.NewNative("bb:set", func(c lua.Call) lua.Value {
		board{receiver[bt.Blackboard](c)}.set(Of(c.Machine), keyName(c.Arg(2)), c.Keep(c.Arg(3)))
		return c.Return()
	})
)

// receiver returns the first argument of a method.
func receiver[T any](c lua.Call) T {
	self, ok := c.Arg(1).Object().(T)
	if !ok {
		lua.Raisef("write "+c.Function().Name+"(…), with a colon", "%s was called without its receiver", c.Function().Name)
	}
	return self
}

func keyName(key lua.Value) string {
	name, ok := key.Text()
	switch {
	case key.IsNil():
		lua.Raisef("if the key is a parameter, see that this use of the leaf gives it", "a blackboard key must be a string, not nil")
	case !ok:
		lua.Raisef("for other keys, keep a table on the blackboard", "a blackboard key must be a string, not %v", key)
	case len(name) > maxKey:
		lua.Raisef("", "a blackboard key may be at most %d bytes long", maxKey)
	}
	return name
}

// knownKey is what a name has meant at a node.
type knownKey struct {
	use     *bt.Use
	name    lua.Value
	key     bt.Key
	slotted bool
}

// slot returns that of a name, if it has one and this is the current run's own blackboard.
func (b board) slot(w *Worker, name string) (bt.Key, bool) {
	use := w.Run.Use()
	if use == nil || b.Blackboard != w.Run.Blackboard() {
		b.mustOwn(w)
		return bt.Key{}, false
	}
	mixed := (uint64(uintptr(unsafe.Pointer(use))) + 31*uint64(uintptr(unsafe.Pointer(unsafe.StringData(name))))) * 0x9e3779b97f4a7c15
	known := &w.keys[mixed>>56]
	if known.use != use || !known.name.Identical(bt.String(name)) {
		known.use, known.name = use, bt.String(name)
		known.key, known.slotted = use.Slot(name)
	}
	return known.key, known.slotted
}

func (b board) mustOwn(w *Worker) {
	if w.Types.Isolated && w.Run.Agent() != nil && w.Run.Agent() != b.Agent() {
		lua.Raisef("use a squad, or send an event with bt.send", "with workers, an agent cannot use another's blackboard")
	}
}

func (b board) get(w *Worker, name string) (v lua.Value) {
	if key, ok := b.slot(w, name); ok {
		v = w.Run.Get(key)
	} else {
		v = b.Get(name)
	}
	if w.reasons != nil && w.Run.Agent() == b.Agent() {
		w.reasons.add(reason{"bb." + name, b.FullName(name), v})
	}
	return v
}

// overflowBytes is what a key takes that has no slot.
const overflowBytes = 96

func (b board) set(w *Worker, name string, value lua.Value) {
	key, slotted := b.slot(w, name)
	if w.reasons != nil {
		w.reasons.flush()
	}
	if slotted {
		w.Run.Set(key, value)
		return
	}
	if !value.IsNil() && b.Get(name).IsNil() {
		w.Allocate(overflowBytes)
	}
	lua.Check(b.SetValue(name, value))
}

// Describe implements lua.Object.
func (board) Describe() string { return "bb" }

// Kept is for lua.Adapt.
func (b board) Kept() lua.Value { return bt.Object(b.Blackboard) }

// Index implements lua.Object.
func (b board) Index(m *lua.Machine, key lua.Value) lua.Value {
	switch name := keyName(key); name {
	case "now":
		return b.now(Of(m))
	case "delta":
		b.mustOwn(Of(m))
		return bt.Number(b.Agent().Delta().Seconds())
	case "get":
		return boardGet.Value()
	case "set":
		return boardSet.Value()
	default:
		return b.get(Of(m), name)
	}
}

func (b board) now(w *Worker) lua.Value {
	b.mustOwn(w)
	return bt.Number(b.Agent().Now().Seconds())
}

// SetIndex implements lua.Object.
func (b board) SetIndex(m *lua.Machine, key, value lua.Value) {
	name := keyName(key)
	if Reserved(name) {
		lua.Raisef("choose another name for the key", "bb.%s is read-only", name)
	}
	b.set(Of(m), name, value)
}

// Member implements lua.Binder.
func (board) Member(name string) *lua.Member {
	if name == "now" {
		return &lua.Member{Get: func(m *lua.Machine, v lua.Value) lua.Value { return boardOf(v).now(Of(m)) }}
	} else if !plainKey(name) {
		return &lua.Member{Get: func(m *lua.Machine, v lua.Value) lua.Value { return boardOf(v).Index(m, bt.String(name)) }}
	}
	return &lua.Member{
		Get: func(m *lua.Machine, v lua.Value) lua.Value { return boardOf(v).get(Of(m), name) },
		Set: func(m *lua.Machine, v, value lua.Value) { boardOf(v).set(Of(m), name, m.Keep(value)) },
	}
}

// Keys implements lua.Ranger.
func (b board) Keys(m *lua.Machine) (keys []lua.Value) {
	const sortCost = 32
	b.mustOwn(Of(m))
	for name := range b.All() {
		m.Charge(sortCost)
		keys = append(keys, bt.String(name))
	}
	return keys
}

// Entry implements lua.Ranger.
func (b board) Entry(m *lua.Machine, key lua.Value) lua.Value { return b.get(Of(m), keyName(key)) }
