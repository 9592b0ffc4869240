package compile

import (
	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/lua"
)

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
			}
			if from == fromConstant {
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
		x, ok := m.Slot(int(s.slot)).Number()
		switch y, _ := s.value.Number(); {
		case !ok:
			return s.eval(m)
		case s.mode == fromOffset:
			return bt.Number(x + y)
		case s.mode == fromScaled:
			return bt.Number(float64(x * y)) // the conversion forbids a fused multiply-add
		}
		switch y, ok := m.Slot(int(s.other)).Number(); {
		case !ok:
			return s.eval(m)
		case s.mode == fromProduct:
			return bt.Number(float64(x * y))
		case s.mode == fromSum:
			return bt.Number(x + y)
		default:
			return bt.Number(x - y)
		}
	}()
}

// look does what indexes or measures a local.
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
			return m.IndexTable(s.pair.site, t, key, s.pair.access)
		} else if s.mode == fromLength {
			if text, ok := object.Text(); ok {
				return lua.Int(len(text))
			}
			return s.eval(m)
		}
		return m.Index(s.pair.site, object, key, s.pair.access)
	}()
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
