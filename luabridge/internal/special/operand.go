package special

import (
	"slices"
	"sync/atomic"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/proxy"
)

// operand is a compiled expression, with what is known of it.
type operand struct {
	eval Eval
	source
	role role
	// contents is what to read, at compile time, of a constant that is a table or a function.
	contents lua.LValue
	// changes marks a variable that is assigned, and open a call that may give the signal several.
	changes, open bool
	// base and member say that the operand is base.member.
	base   *operand
	member *member
}

// role marks the four arguments of a leaf, wherever they are passed.
type role uint8

const (
	roleActor role = iota + 1
	roleBoard
	roleParams
	roleRun
)

// source says how an operator can get an operand's plain case without calling its closure.
type source struct {
	mode            mode
	register, other uint8
	key             bt.Key
	value           bt.Value
	float           *atomic.Pointer[access]
}

type mode uint8

const (
	fromCall       mode = iota
	fromConstant        // value
	fromLocal           // register
	fromSlot            // key
	fromActorField      // float
	fromLocalField      // float, of the value in register
	fromProduct         // register times other
)

func computed(eval Eval) operand { return operand{eval: eval} }

func known(v bt.Value) operand {
	for _, status := range []bt.Status{bt.Success, bt.Failure, bt.Running} {
		if v.Equal(proxy.StatusValue(status)) {
			v = proxy.StatusValue(status)
		}
	}
	return operand{source: source{mode: fromConstant, value: v}, eval: func(*Frame) bt.Value { return v }}
}

func (o operand) known() bool { return o.mode == fromConstant }

// stable reports whether the operand has no effects, and the same value for as long as it is in scope.
func (o operand) stable() bool { return o.known() || o.role != 0 || o.mode == fromLocal && !o.changes }

// name returns the operand if it is a constant string.
func (o operand) name() (string, bool) { return o.value.Text() }

// step is a statement. It stores its value in a register, or if it is a jump, ends its block with any but proceed.
type step struct {
	eval     Eval
	register uint8
	jump     bool
}

// block collects the steps that lead up to a result.
type block struct{ steps []step }

func (b *block) store(register uint8, v operand) {
	b.steps = append(b.steps, step{eval: v.eval, register: register})
}

func (b *block) jump(v operand) { b.steps = append(b.steps, step{eval: v.eval, jump: true}) }

// do evaluates v for its effects.
func (b *block) do(v operand) {
	if !v.stable() {
		b.store(0, v)
	}
}

// finish returns the steps followed by the result.
//
//go:noinline
func (b *block) finish(result operand) operand {
	steps, last := b.steps, result.eval
	var eval Eval
	switch straight := !slices.ContainsFunc(steps, func(s step) bool { return s.jump }); {
	case len(steps) == 0:
		return result
	case straight && len(steps) == 1 && result.known():
		only, value := steps[0], result.value
		eval = func(f *Frame) bt.Value {
			f.registers[only.register] = only.eval(f)
			return value
		}
	case straight && len(steps) == 1:
		only := steps[0]
		eval = func(f *Frame) bt.Value {
			f.registers[only.register] = only.eval(f)
			return last(f)
		}
	case straight && len(steps) == 2:
		both := [2]step(steps)
		eval = func(f *Frame) bt.Value {
			f.registers[both[0].register] = both[0].eval(f)
			f.registers[both[1].register] = both[1].eval(f)
			return last(f)
		}
	default:
		eval = func(f *Frame) bt.Value {
			for i := range steps {
				s := &steps[i]
				if v := s.eval(f); !s.jump {
					f.registers[s.register] = v
				} else if !v.Identical(proceed) {
					return v
				}
			}
			return last(f)
		}
	}
	return operand{open: result.open, eval: eval}
}

// choose evaluates one of two operands.
func choose(condition, yes, no operand) operand {
	test, onYes, onNo := condition.eval, yes.eval, no.eval
	ifYes, ifNo := yes.value, no.value
	result := operand{open: yes.open || no.open}
	switch {
	case yes.known() && no.known():
		result.eval = func(f *Frame) bt.Value {
			if test(f).Truthy() {
				return ifYes
			}
			return ifNo
		}
	case yes.known():
		result.eval = func(f *Frame) bt.Value {
			if test(f).Truthy() {
				return ifYes
			}
			return onNo(f)
		}
	case no.known():
		result.eval = func(f *Frame) bt.Value {
			if test(f).Truthy() {
				return onYes(f)
			}
			return ifNo
		}
	default:
		result.eval = func(f *Frame) bt.Value {
			if test(f).Truthy() {
				return onYes(f)
			}
			return onNo(f)
		}
	}
	return result
}
