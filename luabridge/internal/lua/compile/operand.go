package compile

import (
	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/lua"
	"github.com/btlua/btlua/luabridge/internal/lua/syntax"
)

// operand is a compiled expression or statement, with what is known of it.
type operand struct {
	source
	// argument is set for an argument of a leaf, wherever it is passed, and own if that is the actor.
	argument *Argument
	own      bool
	// changes marks a variable that is assigned, and open a call that may give [lua.Several].
	changes, open bool
	entries       []entry
	// single marks a variable that holds a call's results, which are sure to be one.
	single bool
	// steps is set for a block, which can be merged with what uses it.
	steps []step
	// closure is set for a function that is written in the code that is being compiled.
	closure *function
}

// source says how to get an operand. A call of its closure takes longer than most operations, so the commonest are
// done by whatever uses them.
type source struct {
	eval        eval
	mode        mode
	key         bt.Key
	slot, other int32
	field       *lua.Field
	// pair is set for an operator, which can be fused with what uses it.
	pair  *pair
	value lua.Value
}

type mode uint8

const (
	fromCall     mode = iota
	fromConstant      // value
	fromLocal         // slot
	fromField         // field, of the value in slot

	// The rest share the closures of fromOther.
	fromBoard       // key
	fromCapture     // the function's captured variable whose place is slot
	fromBox         // the box in slot
	fromCapturedBox // the box that fromCapture gives
	fromLength      // #slot
	fromItem        // slot[other]
	fromEntry       // value[other]
	fromOffset      // slot + value
	fromScaled      // slot * value
	fromSum         // slot + other
	fromDifference  // slot - other
	fromProduct     // slot * other

	fromOther = fromBoard
)

// get evaluates the operand.
func (s *source) get(m *lua.Machine) lua.Value { return s.load(m, s.mode) }

// load is get for a mode that may be a constant, so that only its case is compiled.
func (s *source) load(m *lua.Machine, from mode) lua.Value {
	return lua.Inline(func() lua.Value {
		switch {
		case from == fromCall:
		case from < fromOther:
			if from == fromLocal {
				return *m.Slot(int(s.slot))
			} else if from == fromConstant {
				return s.value
			}
			return s.field.Get(m, *m.Slot(int(s.slot)))
		case s.mode == fromBoard:
			return m.Run.Get(s.key)
		case s.mode >= fromOffset:
			return s.calculate(m)
		case s.mode >= fromLength:
			return s.look(m)
		case s.mode == fromBox:
			return lua.AsBox(*m.Slot(int(s.slot))).Value
		case s.mode == fromCapture:
			return m.Running().Captured[s.slot]
		default:
			return lua.AsBox(m.Running().Captured[s.slot]).Value
		}
		return s.eval(m)
	})
}

// calculate does the plain case, which has no effects, and leaves any other to the closure.
func (s *source) calculate(m *lua.Machine) lua.Value {
	return func() lua.Value {
		if x, ok := m.Slot(int(s.slot)).Number(); !ok {
			return s.eval(m)
		} else if s.mode == fromOffset {
			return bt.Number(x + s.number())
		} else if s.mode == fromScaled {
			return bt.Number(x * s.number())
		} else if y, ok := m.Slot(int(s.other)).Number(); !ok {
			return s.eval(m)
		} else if s.mode == fromProduct {
			return bt.Number(x * y)
		} else if s.mode == fromSum {
			return bt.Number(x + y)
		} else {
			return bt.Number(x - y)
		}
	}()
}

func (s *source) look(m *lua.Machine) lua.Value {
	return func() lua.Value {
		object, key := s.value, *m.Slot(int(s.other))
		if s.mode != fromEntry {
			object = *m.Slot(int(s.slot))
		}
		if t, ok := lua.AsTable(object); ok {
			if s.mode == fromLength {
				return lua.Int(t.Len())
			} else if item := t.Item(lua.Ordinal(key)); item != nil {
				return *item
			}
		} else if s.mode == fromLength {
			if text, ok := object.Text(); ok {
				return lua.Int(len(text))
			}
			return s.eval(m)
		}
		return m.Index(s.pair.site, object, key, s.pair.access)
	}()
}

func (s *source) number() float64 {
	f, _ := s.value.Number()
	return f
}

// peek is get for an operand that is seldom more than a constant or a local, with less code.
func (s *source) peek(m *lua.Machine) lua.Value {
	return lua.Inline(func() lua.Value {
		if s.mode == fromConstant {
			return s.value
		} else if s.mode != fromLocal {
			return s.eval(m)
		}
		return *m.Slot(int(s.slot))
	})
}

func computed(e eval) operand { return operand{source: source{eval: e}} }

// plain returns the operand of a source that never needs its closure, and gives it one.
//
//go:noinline
func plain(s source) operand {
	with := s
	s.eval = func(m *lua.Machine) lua.Value { return with.get(m) }
	return operand{source: s}
}

func known(v lua.Value) operand { return plain(source{mode: fromConstant, value: v}) }

func local(slot int, v *syntax.Var) operand {
	o := plain(source{mode: fromLocal, slot: int32(slot)})
	o.changes = v.Assigned
	return o
}

func proceed() operand { return known(lua.Proceed.Value()) }

func (o operand) known() bool { return o.mode == fromConstant }

// constant returns the operand's value if it is known, and otherwise nil.
func (o operand) constant() lua.Value {
	if o.known() {
		return o.value
	}
	return lua.Value{}
}

// stable reports whether the operand has no effects, and the same value for as long as it is in scope.
func (o operand) stable() bool {
	return o.known() || o.argument != nil || o.mode == fromLocal && !o.changes
}

// giving returns the operand, which gives all of a call's results if open is set.
func (o operand) giving(open bool) operand {
	o.open = open
	return o
}

// operands is a list that is evaluated into slots side by side.
type operands struct {
	items []source
	at    int
	// site pays for passing the last item on, if that is open.
	site *lua.Site
	open bool
	// dots is set if the function's `...` follows the items.
	dots *lua.Site
}

func (l *operands) add(v operand) { l.items, l.open = append(l.items, v.source), v.open }

// fill evaluates the list, and returns the number of values.
func (l *operands) fill(m *lua.Machine) int {
	var v lua.Value
	for i := range l.items {
		v = l.items[i].get(m)
		*m.Slot(l.at + i) = v
	}
	if l.dots != nil {
		return len(l.items) + m.PushVarargs(l.dots, l.site, l.at+len(l.items))
	} else if last := len(l.items) - 1; lua.Several.Is(v) {
		return last + m.Push(l.site, l.at+last, v)
	}
	return len(l.items)
}
