package compile

import (
	"slices"
	"unsafe"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/lua"
	"github.com/btlua/btlua/luabridge/internal/lua/syntax"
)

// operand is a compiled expression or statement, with what is known of it.
type operand struct {
	eval eval
	source
	// argument is set for an argument of a leaf, wherever it is passed, and own if that is the actor.
	argument *Argument
	own      bool
	// changes marks a variable that is assigned, open a call that may give [lua.Several], and jumps a statement that may
	// give other than [lua.Proceed].
	changes, open, jumps bool
	entries              []entry
	// captured says that it is the function's captured variable whose place is slot.
	captured bool
	// pair is set for an operator, which can be fused with what uses it.
	pair *pair
	test *Comparison
}

// source says how to get an operand without calling its closure.
type source struct {
	mode  mode
	key   bt.Key
	slot  int
	field *lua.Field
	value lua.Value
}

type mode uint8

const (
	fromCall     mode = iota
	fromConstant      // value
	fromLocal         // slot
	fromBoard         // key
	fromField         // field, of the value in slot
)

func computed(e eval) operand { return operand{eval: e} }

//go:noinline
func known(v lua.Value) operand {
	return operand{source: source{mode: fromConstant, value: v}, eval: func(*lua.Machine) lua.Value { return v }}
}

//go:noinline
func local(slot int, v *syntax.Var) operand {
	return operand{
		source: source{mode: fromLocal, slot: slot}, changes: v.Assigned,
		eval: func(m *lua.Machine) lua.Value { return *m.Slot(slot) },
	}
}

func proceed() operand { return known(lua.Proceed.Value()) }

func (o operand) known() bool { return o.mode == fromConstant }

// stable reports whether the operand has no effects, and the same value for as long as it is in scope.
func (o operand) stable() bool {
	return o.known() || o.argument != nil || o.mode == fromLocal && !o.changes
}

// operands is a list that is evaluated into slots side by side.
type operands struct {
	items []item
	at    int
	// site pays for passing the last item on, if that is open.
	site *lua.Site
	open bool
}

type item struct {
	eval eval
	source
}

func (l *operands) add(v operand) {
	l.items, l.open = append(l.items, item{v.eval, v.source}), v.open
}

// peek returns the item if it is a local, a constant or on the blackboard, and otherwise nil.
func (it *item) peek(m *lua.Machine) lua.Value {
	if it.mode == fromLocal {
		return *m.Slot(it.slot)
	}
	if it.mode == fromBoard {
		return m.Run.Get(it.key)
	}
	return it.value
}

// fill evaluates the list, and returns the number of values.
func (l *operands) fill(m *lua.Machine) int {
	var v lua.Value
	for i := range l.items {
		switch it := &l.items[i]; it.mode {
		case fromLocal:
			v = *m.Slot(it.slot)
		case fromConstant:
			v = it.value
		case fromBoard:
			v = m.Run.Get(it.key)
		default:
			v = it.eval(m)
		}
		*m.Slot(l.at + i) = v
	}
	if last := len(l.items) - 1; lua.Several.Is(v) {
		return last + m.Push(l.site, l.at+last, v)
	}
	return len(l.items)
}

// step is a statement. It stores its value in a slot, or if it jumps, ends its block with any but [lua.Proceed].
type step struct {
	eval eval
	slot int
	// proceeds says that its value is always that signal.
	jumps, proceeds bool
	entries         []entry
}

// block collects the steps that lead up to a result, and what is paid after them.
type block struct {
	steps []step
	site  *lua.Site
	cost  int
}

func (b *block) store(slot int, v operand) { b.steps = append(b.steps, step{eval: v.eval, slot: slot}) }

// do evaluates v for its effects.
func (c *compiler) do(b *block, v operand) {
	if !v.stable() {
		b.store(c.spare(), v)
	}
}

// spare returns a slot whose value nothing wants.
func (c *compiler) spare() int {
	slot := c.take(1)
	c.free--
	return slot
}

func (c *compiler) run(b *block, statement operand) {
	if !statement.known() || !lua.Proceed.Is(statement.value) {
		b.steps = append(b.steps, step{statement.eval, c.spare(), statement.jumps, !statement.jumps, statement.entries})
	}
}

// finish returns the steps followed by the result.
func (b *block) finish(result operand) operand {
	out := b.sequence(result)
	out.entries = b.entries(result)
	return out
}

func (b block) sequence(result operand) operand {
	jumps := slices.ContainsFunc(b.steps, func(s step) bool { return s.jumps })
	if n := len(b.steps) - 1; n >= 0 && b.site == nil && lua.Proceed.Is(result.value) && (b.steps[n].jumps || b.steps[n].proceeds) {
		result, b.steps = computed(b.steps[n].eval), b.steps[:n]
	}
	out := operand{eval: result.eval, open: result.open, jumps: jumps || result.jumps}
	switch {
	case len(b.steps) == 0 && b.site == nil && !jumps:
		return result
	case b.site != nil:
		out.eval = sequence[[1]byte](b, result)
	case len(b.steps) > 0:
		out.eval = sequence[[0]byte](b, result)
	}
	return out
}

// Go has no constant type parameters, so a choice is passed as the length of an array type: the compiler makes code for
// each such type, and folds the tests.
func sequence[Pays any](b block, result operand) eval {
	count := len(b.steps)
	if count > 3 || slices.ContainsFunc(b.steps, func(s step) bool { return s.jumps }) {
		count = 4
	}
	if result.known() {
		return [...]func(*block, operand) eval{
			steps[Pays, [0]byte, [1]byte], steps[Pays, [1]byte, [1]byte], steps[Pays, [2]byte, [1]byte],
			steps[Pays, [3]byte, [1]byte], steps[Pays, [4]byte, [1]byte],
		}[count](&b, result)
	}
	return [...]func(*block, operand) eval{
		steps[Pays, [0]byte, [0]byte], steps[Pays, [1]byte, [0]byte], steps[Pays, [2]byte, [0]byte],
		steps[Pays, [3]byte, [0]byte], steps[Pays, [4]byte, [0]byte],
	}[count](&b, result)
}

//go:noinline
func steps[Pays, Count, Known any](b *block, result operand) eval {
	with := &struct {
		first [3]step
		last  eval
		value lua.Value
		block
	}{last: result.eval, value: result.value, block: *b}
	copy(with.first[:], b.steps)
	return func(m *lua.Machine) lua.Value {
		if count := unsafe.Sizeof(*new(Count)); count > 3 {
			for i := range with.steps {
				s := &with.steps[i]
				if v := s.eval(m); !s.jumps {
					*m.Slot(s.slot) = v
				} else if !lua.Proceed.Is(v) {
					return v
				}
			}
		} else {
			if count > 0 {
				v := with.first[0].eval(m)
				*m.Slot(with.first[0].slot) = v
			}
			if count > 1 {
				v := with.first[1].eval(m)
				*m.Slot(with.first[1].slot) = v
			}
			if count > 2 {
				v := with.first[2].eval(m)
				*m.Slot(with.first[2].slot) = v
			}
		}
		if unsafe.Sizeof(*new(Pays)) > 0 && !m.Enters(with.site, with.cost) {
			m.RefuseEntry(with.site, with.cost)
		}
		if unsafe.Sizeof(*new(Known)) > 0 {
			return with.value
		}
		return with.last(m)
	}
}

// choose evaluates one of two operands.
//
//go:noinline
func choose(condition, yes, no operand) operand {
	test, onYes, onNo := condition.eval, yes.eval, no.eval
	ifYes, ifNo := yes.value, no.value
	result := operand{open: yes.open || no.open, jumps: yes.jumps || no.jumps, entries: slices.Concat(yes.entries, no.entries)}
	if condition.pair != nil {
		result.eval = condition.pair.branching(yes, no)
	}
	switch {
	case result.eval != nil:
	case yes.known() && no.known():
		result.eval = func(m *lua.Machine) lua.Value {
			if test(m).Truthy() {
				return ifYes
			}
			return ifNo
		}
	case yes.known():
		result.eval = func(m *lua.Machine) lua.Value {
			if test(m).Truthy() {
				return ifYes
			}
			return onNo(m)
		}
	case no.known():
		result.eval = func(m *lua.Machine) lua.Value {
			if test(m).Truthy() {
				return onYes(m)
			}
			return ifNo
		}
	default:
		result.eval = func(m *lua.Machine) lua.Value {
			if test(m).Truthy() {
				return onYes(m)
			}
			return onNo(m)
		}
	}
	return result
}
