package leaf

import (
	"slices"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/lua"
	"github.com/btlua/btlua/luabridge/internal/lua/syntax"
)

// source is where the variables of an expression come from, when it is worked out without being run.
type source struct {
	// in is the function that it is written in, or its home.
	in *lua.Function
	// held returns a value, a box, or Missing.
	held func(*syntax.Var) lua.Value
}

func nothing(*syntax.Var) lua.Value { return Missing }

// known returns the value of an expression that is the same whenever it is run, and Missing for any other.
func (m *mover) known(e *syntax.Expr, s source) lua.Value {
	switch e.Op {
	case syntax.Constant:
		return e.Value
	case syntax.Global:
		return m.field(s.in.Env.Value(), e.Value)
	case syntax.Index:
		return m.field(m.known(e.X, s), m.known(e.Y, s))
	case syntax.Variable:
		if constant, ok := s.in.Constant(e.Var); ok {
			return lua.Unbox(constant)
		}
		if held := s.held(e.Var); !e.Var.Assigned && isSet(held) {
			return lua.Unbox(held)
		}
		return m.initial(e.Var, s)
	case syntax.Negate:
		if x, ok := m.known(e.X, s).Number(); ok {
			return bt.Number(-x)
		}
	case syntax.Length:
		if t := lua.TableOf(m.contents(m.known(e.X, s))); t != nil && t.Frozen() {
			return lua.Int(t.Len())
		}
	case syntax.Add, syntax.Subtract:
		x, isNumber := m.known(e.X, s).Number()
		if y, ok := m.known(e.Y, s).Number(); ok && isNumber && e.Op == syntax.Add {
			return bt.Number(x + y)
		} else if ok && isNumber {
			return bt.Number(x - y)
		}
	default:
	}
	return Missing
}

// fitLoops keeps each `for i = 1, #list` of a frame within the list as it now is, whichever way it counts.
func (m *mover) fitLoops(p placed) {
	length := func(e *syntax.Expr) (float64, bool) {
		if e.Op != syntax.Length && (e.X == nil || e.X.Op != syntax.Length) {
			return 0, false
		}
		return m.known(e, source{p.Function, p.value}).Number()
	}
	for i, v := range p.At.Vars {
		if v.Name != syntax.CounterName {
			continue
		}
		counter, _ := p.values[i].Number()
		step, _ := p.values[i+2].Number()
		if limit, ok := length(p.At.Vars[i+1].Holds); ok {
			p.values[i+1] = bt.Number(limit)
		}
		if first, ok := length(v.Holds); ok && step < 0 && counter > first {
			p.values[i] = bt.Number(first - step)
		}
	}
}

// initial returns the known value of a local that is never assigned.
func (m *mover) initial(v *syntax.Var, s source) lua.Value {
	if v.Init == nil || v.Assigned {
		return Missing
	}
	return m.among(v.Init.List, v.Place, s)
}

// among returns the known value at a place in a list of expressions.
func (m *mover) among(list []*syntax.Expr, place int, s source) lua.Value {
	switch {
	case place < len(list):
		return m.known(list[place], s)
	case len(list) > 0 && list[len(list)-1].Open:
		return Missing
	}
	return lua.Value{}
}

func (m *mover) field(of, key lua.Value) lua.Value {
	t := lua.TableOf(m.contents(of))
	if p, ok := of.Object().(*params); ok {
		t = p.constants
	}
	if t == nil || !t.Frozen() || t.Get(key).IsNil() {
		return Missing
	}
	return t.Get(key)
}

// callee returns the constant function that a pause calls, or nil if that is not known.
func (m *mover) callee(f lua.Frame) *lua.Function {
	call, s := f.At.Call(), source{f.Function, nothing}
	v := m.known(call.X, s)
	if call.Y != nil {
		v = m.field(v, m.known(call.Y, s))
	}
	if fn := lua.FunctionOf(m.contents(v)); fn != nil && fn.Source != nil {
		return fn
	}
	return nil
}

// calls reports whether a pause is known to call a function.
func (m *mover) calls(f lua.Frame, fn *lua.Function) bool {
	if call := f.At.Call(); call.Y == nil && call.X.Op == syntax.Variable && call.X.Var.Init != nil {
		if v := call.X.Var; v.Place < len(v.Init.List) && v.Init.List[v.Place].Func == fn.Source {
			return true
		}
	}
	callee := m.callee(f)
	return callee != nil && callee.Source == fn.Source
}

func isParameter(v *syntax.Var) bool {
	return v.Declared == nil && slices.Contains(v.Owner.Source.ParList.Names, v.Name)
}

// The places of a leaf's arguments.
const (
	actorPlace = iota
	boardPlace
	paramsPlace
	runPlace
)

// argument returns one of those that the leaf's functions get.
func (l *binding) argument(agent *bt.Agent, place int) lua.Value {
	switch place {
	case actorPlace:
		return agent.Handle()
	case boardPlace:
		return bt.Object(l.use.Blackboard(agent))
	case paramsPlace:
		return l.params.value()
	case runPlace:
		return runValue
	}
	return lua.Value{}
}

// users sums up the uses of a leaf's function: one of them, and which of its arguments the others differ in.
type users struct {
	one            *binding
	boards, params bool
}

func (l *binding) noteUse(fn *lua.Function) {
	if fn == nil || fn.Source == nil || len(fn.Source.Inner) == 0 {
		return
	}
	u := l.users[fn.Source]
	if u.one == nil {
		u.one = l
	}
	u.boards = u.boards || u.one.use.Blackboard(nil) != l.use.Blackboard(nil)
	u.params = u.params || u.one.use.Node() != l.use.Node() || u.boards
	l.users[fn.Source] = u
}

// argument returns one that is the same in all the uses, or Missing.
func (u users) argument(agent *bt.Agent, place int) lua.Value {
	if u.one == nil || place == boardPlace && u.boards || place == paramsPlace && u.params {
		return Missing
	}
	return u.one.argument(agent, place)
}
