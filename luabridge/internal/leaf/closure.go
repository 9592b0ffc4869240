package leaf

import (
	"slices"
	"unsafe"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/lua"
	"github.com/btlua/btlua/luabridge/internal/lua/syntax"
)

// stranded is the unit of a closure that has been read from a save, until its code is found. It holds the closure's
// home and locator, and then what it captured.
var stranded = &lua.Unit{Name: "a saved function", Native: func(lua.Call) lua.Value {
	lua.Raisef("store a new function in its place", "this function was saved under code that has changed, and cannot be found for certain")
	return lua.Value{}
}}

// isClosure reports whether a function was made in a tick.
func isClosure(fn *lua.Function) bool {
	return fn.Unit == stranded || fn.Source != nil && fn.Unit != fn.Root()
}

// strand appends what a closure would hold if it were stranded. The scripts' own variables are left out.
func strand(parts []lua.Value, fn *lua.Function) []lua.Value {
	if fn.Unit == stranded {
		return append(parts, fn.Captured...)
	}
	parts = append(parts, fn.Home.Value(), bt.String(string(fn.Source.Locator(fn.Root().Source))))
	for i, v := range fn.Source.Captures {
		if _, isConstant := fn.Constant(v); isConstant {
			parts = append(parts, Missing)
		} else {
			parts = append(parts, fn.Captured[i])
		}
	}
	return parts
}

// moved is a closure, and a copy of it in the new code.
type moved struct {
	old, next *lua.Function
	// waits says that the copy needs a variable which the task has yet to declare. So only the task may have it.
	waits bool
}

// closure returns a copy of one in the new code, or nil.
func (m *mover) closure(fn *lua.Function) *lua.Function {
	if c := m.movedFrom(fn); c.next != nil {
		return c.next
	}
	parts := strand(make([]lua.Value, 0, 8), fn)
	locator, _ := parts[1].Text()
	home, found := m.locate(lua.FunctionOf(parts[0]), syntax.Locator(locator))
	had := parts[2:]
	if found == nil || found.Pause != nil || found.Func == home.Source || found.Count != len(had) {
		return nil
	}
	held := func(v *syntax.Var) lua.Value {
		if i := slices.Index(found.Func.Captures, v); i >= 0 && found.From[i] >= 0 && isSet(had[found.From[i]]) {
			return m.captured(v, had[found.From[i]])
		}
		return m.outside(fn, v)
	}
	c := moved{old: fn, next: &lua.Function{Unit: home.Within(found.Func), Captured: make([]lua.Value, len(found.From)), Shared: fn.Shared}}
	for i, v := range found.Func.Captures {
		value, isConstant := home.Constant(v)
		if !isConstant {
			if value = held(v); lua.Unbox(value).Identical(Missing) {
				value = m.initial(v, source{home, held})
			}
			if value.Identical(Missing) {
				return nil
			}
			if inner := m.movedFrom(lua.FunctionOf(value)); inner.waits {
				value, c.waits = inner.next.Value(), true
			}
			value, c.waits = m.hold(found.Func, v, value), c.waits || !isSet(value)
		}
		c.next.Captured[i] = value
	}
	if m.to != nil {
		m.moved = append(m.moved, c)
	}
	return c.next
}

// locate finds a closure in the new version of its home. If that is gone, it may be intact in a stand-in.
func (m *mover) locate(old *lua.Function, at syntax.Locator) (*lua.Function, *syntax.Found) {
	if home := m.home(old); home != nil && home.Source != nil && !isClosure(home) {
		return home, home.Source.Find(at)
	}
	for _, home := range m.standIns {
		if found := home.Source.Find(at); found != nil && found.Intact {
			return home, found
		}
	}
	return nil, nil
}

func (m *mover) movedFrom(fn *lua.Function) moved {
	if i := slices.IndexFunc(m.moved, func(c moved) bool { return c.old == fn }); i >= 0 {
		return m.moved[i]
	}
	return moved{}
}

// own moves the closure that a variable of the task holds, and returns what the variable is to hold.
func (m *mover) own(held lua.Value) lua.Value {
	fn := lua.FunctionOf(lua.Unbox(held))
	if fn == nil || !isClosure(fn) {
		return held
	}
	next := m.closure(fn)
	box, boxed := held.Object().(*lua.Box)
	switch waits := m.movedFrom(fn).waits; {
	case waits && boxed:
		box.Value = next.Value()
	case waits:
		return next.Value()
	case next == nil && fn.Unit == stranded && !boxed:
		return Missing
	}
	return held
}

// commit gives the task's closures their new code, wherever else they are held.
func (m *mover) commit() {
	for _, c := range m.moved {
		if !c.waits {
			*c.old = *c.next
		}
	}
}

// inTask returns what the innermost frame that has a variable holds in it, or Missing.
func (m *mover) inTask(v *syntax.Var) lua.Value {
	for _, p := range slices.Backward(m.placed) {
		if i := slices.Index(p.At.Vars, v); i >= 0 {
			return p.values[i]
		}
	}
	return Missing
}

// captured returns what a closure had in a variable, or the task's box if it had a copy of what is in that.
func (m *mover) captured(v *syntax.Var, had lua.Value) lua.Value {
	if own := m.inTask(v); v.Boxed() && lua.Unbox(own).Identical(had) {
		return own
	}
	return had
}

// outside finds a variable that a closure has not captured before: in the task, or among the arguments of a leaf.
func (m *mover) outside(fn *lua.Function, v *syntax.Var) lua.Value {
	if fn.Shared {
		return Missing
	}
	if held := m.inTask(v); !lua.Unbox(held).Identical(Missing) {
		return held
	}
	if m.agent != nil && isParameter(v) && !v.Assigned {
		return m.users[v.Owner].argument(m.agent, v.Place)
	}
	return Missing
}

// copied is a variable that an agent's functions each had a copy of.
type copied struct {
	agent    *bt.Agent
	variable *syntax.Var
	word     lua.Word
	data     unsafe.Pointer
}

// sharing holds the boxes of such a variable, and how many each function has taken. The first closure of one function
// shares with the first of another, and so on: two of the same function most likely come from two calls of a factory.
type sharing struct {
	boxes []lua.Value
	taken map[*syntax.Func]int
}

// hold returns a value, or its box, as a variable of a function in the new code holds it.
func (m *mover) hold(in *syntax.Func, v *syntax.Var, held lua.Value) lua.Value {
	value := lua.Unbox(held)
	box, boxed := held.Object().(*lua.Box)
	if next := m.renew(value); !next.Identical(value) {
		if value = next; boxed && !box.Frozen() {
			box.Value = value
		}
	}
	switch {
	case !v.Boxed():
		return value
	case boxed:
		return held
	case m.boxes == nil:
		m.boxes = map[copied]*sharing{}
	}
	word, data := lua.Parts(value)
	key := copied{m.agent, v, word, data}
	if m.boxes[key] == nil {
		m.boxes[key] = &sharing{taken: map[*syntax.Func]int{}}
	}
	s := m.boxes[key]
	if s.taken[in]++; s.taken[in] > len(s.boxes) {
		s.boxes = append(s.boxes, bt.Object(&lua.Box{Value: value}))
	}
	return s.boxes[s.taken[in]-1]
}

// MoveClosures gives the closures that agents and squads hold the code that has just been swapped in. One whose code
// cannot be found keeps what it has.
func (b *Binder) MoveClosures(c *bt.Crowd) {
	m := mover{Binder: b}
	walker := lua.Walker{Enter: func(h lua.Holder) {
		fn, ok := h.(*lua.Function)
		if !ok || !isClosure(fn) || fn.Unit != stranded && (fn.Root() == fn.Home.Unit || b.detached.Has(fn.Root())) {
			return
		}
		if next := m.closure(fn); next != nil {
			*fn = *next
		} else if fn.Unit != stranded {
			b.Lost(m.agent, nil, fn.Pos(), "the new code has no function that is certain to be the same")
		}
	}}
	visit := func(_ bt.Site, v bt.Value) bt.Value { return walker.Walk(v) }
	for m.agent = range c.Agents() {
		m.agent.Visit(visit)
	}
	m.agent = nil
	for _, squad := range c.Squads() {
		squad.Visit(visit)
	}
	b.boxes, b.detached = nil, nil
}
