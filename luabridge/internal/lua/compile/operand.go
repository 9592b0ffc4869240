package compile

import (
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
	items       []source
	first, last *step
	at          int
	// site pays for passing the last item on, if that is open.
	site *lua.Site
	open bool
	// dots is set if the function's `...` follows the items.
	dots *lua.Site
}

func (l *operands) add(v operand) {
	s := &step{source: v.source, to: int32(l.at + len(l.items))}
	if l.first == nil {
		l.first = s
	} else {
		l.last.next = s
	}
	l.items, l.last, l.open = append(l.items, v.source), s, v.open
}

// fill evaluates the list, and returns the number of values.
func (l *operands) fill(m *lua.Machine) int {
	var v lua.Value
	for s := l.first; s != nil; s = s.next {
		if s.mode == fromLocal {
			v = *m.Slot(int(s.slot))
		} else {
			v = s.get(m)
		}
		*m.Slot(int(s.to)) = v
	}
	if l.dots != nil {
		return len(l.items) + m.PushVarargs(l.dots, l.site, l.at+len(l.items))
	} else if last := len(l.items) - 1; lua.Several.Is(v) {
		return last + m.Push(l.site, l.at+last, v)
	}
	return len(l.items)
}
