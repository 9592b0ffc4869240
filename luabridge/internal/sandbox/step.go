package sandbox

import (
	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/luabridge/internal/sandbox/layout"
)

// unchecked has a bit for each instruction that needs nothing but counting.
const unchecked = 1<<lua.OP_MOVE | 1<<lua.OP_LOADK | 1<<lua.OP_LOADBOOL | 1<<lua.OP_GETUPVAL |
	1<<lua.OP_ADD | 1<<lua.OP_SUB | 1<<lua.OP_MUL | 1<<lua.OP_DIV | 1<<lua.OP_UNM | 1<<lua.OP_NOT |
	1<<lua.OP_JMP | 1<<lua.OP_TEST | 1<<lua.OP_TESTSET | 1<<lua.OP_FORLOOP

// Done is the instruction hook: gopher-lua calls it after fetching each
// instruction, and runs that instruction when it returns nil.
func (s *state) Done() <-chan struct{} {
	s.vm.Charge(1)
	f := s.CurrentFrame
	code := f.Fn.Proto.Code
	switch in := instruction(code[f.Pc-1]); {
	case uint64(unchecked)>>in.op()&1 != 0:
	case in == nop:
		s.perform(f, instruction(code[len(code)/2+f.Pc-1]))
	default:
		s.check(f, in)
	}
	return nil
}

// current returns the instruction that a Lua frame is at, trapped or not.
func current(f *layout.Frame) instruction {
	code := f.Fn.Proto.Code
	return instruction(code[len(code)/2+f.Pc-1])
}

// operand returns a register or a constant.
func (s *state) operand(f *layout.Frame, i int) lua.LValue {
	if i&constantBit != 0 {
		return f.Fn.Proto.Constants[i&^constantBit]
	}
	return s.Reg.Array[f.LocalBase+i]
}

func (s *state) set(f *layout.Frame, register int, v lua.LValue) {
	reg, i := s.Reg, f.LocalBase+register
	reg.Array[i] = v
	if i >= reg.Top {
		reg.Top = i + 1
	}
}

// check charges for an instruction that gopher-lua is about to run, or refuses it.
func (s *state) check(f *layout.Frame, in instruction) {
	cost := 0
	switch in.op() {
	case lua.OP_CALL:
		if cost = costCall + s.frameCost(f, in); s.thread != nil {
			s.set(f, in.a(), s.deepened(s.operand(f, in.a())))
		}
	case lua.OP_TAILCALL:
		cost = costCall + 2*s.frameCost(f, in) + s.upvalueCost()
	case lua.OP_RETURN:
		count := in.b()
		if count == 0 {
			count = s.Reg.Top - f.LocalBase - in.a()
		}
		cost = count/valuesPerUnit + s.upvalueCost()
	case lua.OP_CLOSE:
		cost = s.upvalueCost()
	case lua.OP_MOVEN:
		cost = in.c() / 2
	case lua.OP_LOADNIL:
		cost = (in.b() - in.a()) / valuesPerUnit
	case lua.OP_POW:
		cost = 2 * costCall
	case lua.OP_VARARG:
		cost = max(f.NArgs, in.b()) / 2
	case lua.OP_NEWTABLE:
		cost = costTable + in.b() + 2*in.c()
	case lua.OP_CLOSURE:
		cost = costClosure + int(f.Fn.Proto.FunctionPrototypes[in.bx()].NumUpvalues)*(2+s.upvalueCost())
	case lua.OP_SETUPVAL:
		if frozenUpvalue(f.Fn.Upvalues[in.b()]) {
			name := shorten(f.Fn.Proto.DbgUpvalues[in.b()], maxName)
			panic(failure("cannot assign to `%s`: a script's variables are frozen once it has loaded", name).hint(stateHint))
		}
	case lua.OP_FORPREP:
		s.prepareLoop(f, in.a())
	}
	s.vm.Charge(cost)
}

// frameCost is the cost of clearing the registers of the function being called.
func (s *state) frameCost(f *layout.Frame, in instruction) int {
	callee := s.operand(f, in.a())
	fn, ok := callee.(*lua.LFunction)
	if !ok {
		return costCall
	}
	if fn.IsG {
		return 0
	}
	return int(fn.Proto.NumUsedRegisters) / (2 * valuesPerUnit)
}

// upvalueCost is the cost of gopher-lua's walk over the open upvalues.
func (s *state) upvalueCost() int {
	open := 0
	for u := s.Uvcache; u != nil; u = u.Next {
		open++
	}
	return open / valuesPerUnit
}

// prepareLoop converts the three values of a numeric for to numbers.
func (s *state) prepareLoop(f *layout.Frame, first int) {
	for i, name := range [...]string{"initial value", "limit", "step"} {
		v := s.operand(f, first+i)
		if _, ok := v.(lua.LNumber); ok {
			continue
		}
		n, ok := s.vm.toNumber(v)
		if !ok {
			panic(failure("'for' %s must be a number, but is %s", name, kind(v)))
		}
		s.set(f, first+i, lua.LNumber(n))
	}
}

// perform runs a trapped instruction.
func (s *state) perform(f *layout.Frame, in instruction) {
	switch a := in.a(); in.op() {
	case lua.OP_GETTABLE, lua.OP_GETTABLEKS:
		s.set(f, a, s.index(s.operand(f, in.b()), s.operand(f, in.c()), reading))
	case opPlace:
		s.set(f, a, s.index(s.operand(f, in.b()), s.operand(f, in.c()), placing))
	case lua.OP_SELF:
		object := s.operand(f, in.b())
		s.set(f, a, s.index(object, s.operand(f, in.c()), calling))
		s.set(f, a+1, object)
	case lua.OP_GETGLOBAL:
		s.set(f, a, s.global(f.Fn.Env, f.Fn.Proto.Constants[in.bx()]))
	case lua.OP_SETTABLE, lua.OP_SETTABLEKS:
		s.setIndex(s.operand(f, a), s.operand(f, in.b()), s.operand(f, in.c()))
	case lua.OP_SETGLOBAL:
		s.setGlobal(f.Fn.Env, f.Fn.Proto.Constants[in.bx()], s.operand(f, a))
	case lua.OP_SETLIST:
		first, end := f.LocalBase+a+1, s.Reg.Top
		if in.b() != 0 {
			end = first + in.b()
		}
		s.vm.Charge(putItems(s.operand(f, a).(*lua.LTable), s.site().stored, s.Reg.Array[first:end]))
	case lua.OP_MOD:
		s.set(f, a, s.arithmetic('%', "__mod", s.operand(f, in.b()), s.operand(f, in.c())))
	case lua.OP_LEN:
		s.set(f, a, integer(s.length(s.operand(f, in.b()))))
	case lua.OP_CONCAT:
		s.set(f, a, s.concat(f, in.b(), in.c()))
	case lua.OP_EQ:
		skipUnless(f, a, s.equal(s.operand(f, in.b()), s.operand(f, in.c())))
	case lua.OP_LT:
		skipUnless(f, a, s.less(s.operand(f, in.b()), s.operand(f, in.c()), false))
	case lua.OP_LE:
		skipUnless(f, a, s.less(s.operand(f, in.b()), s.operand(f, in.c()), true))
	case lua.OP_TFORLOOP:
		s.iterate(f, a, in.c())
	}
}

// skipUnless skips the jump that follows a comparison, unless it had the wanted result.
func skipUnless(f *layout.Frame, wanted int, result bool) {
	if result != (wanted != 0) {
		f.Pc++
	}
}

// iterate takes one step of a for-in. Its iterator, state and control value
// are in the registers from first on, and its variables follow them.
func (s *state) iterate(f *layout.Frame, first, variables int) {
	fn, subject, control := s.operand(f, first), s.operand(f, first+1), s.operand(f, first+2)
	s.truncate(f.LocalBase + first + 3)
	key, value, known := s.iterateDirectly(fn, subject, control)
	if known {
		s.L.Push(key)
		for range variables - 1 {
			s.L.Push(value)
			value = lua.LNil
		}
	} else {
		if !callable(fn) {
			panic(misuse("iterate over", fn, "").hint("write `for k, v in pairs(t)` or `for i, v in ipairs(t)`"))
		}
		s.vm.Charge(costCallback)
		s.invoke(fn, []lua.LValue{subject, control}, variables)
		key = s.operand(f, first+3)
	}
	s.vm.Charge(1 + variables/valuesPerUnit)
	if !isNil(key) {
		s.set(f, first+2, key)
		f.Pc += instruction(f.Fn.Proto.Code[f.Pc]).jump()
	}
	f.Pc++
}

// iterateDirectly does the work of the iterators of pairs and ipairs without a call.
func (s *state) iterateDirectly(iterator, subject, control lua.LValue) (key, value lua.LValue, known bool) {
	fn, ok := iterator.(*lua.LFunction)
	if !ok {
		return nil, nil, false
	}
	switch Builtin(fn) {
	case ipairsIterator:
		if i, ok := control.(lua.LNumber); ok {
			if items, ok := asList(subject); ok {
				key, value = s.nextItem(items, int(i))
				return key, value, true
			}
		}
	case "next":
		if t, ok := subject.(*lua.LTable); ok {
			key, value = s.vm.next(t, control)
			return key, value, true
		}
	}
	return nil, nil, false
}
