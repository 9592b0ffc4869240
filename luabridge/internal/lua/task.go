package lua

import (
	"slices"

	"github.com/yuin/gopher-lua/ast"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/lua/syntax"
)

// Task is a call that has paused. It is plain data, and belongs to no machine.
type Task struct {
	// Frames lists its functions, innermost first. Values holds the variables of each, in the same order.
	Frames []Frame
	Values []Value
	answer Value
}

// Frame is a function that is waiting at one of its [syntax.Pause] statements.
type Frame struct {
	Function *Function
	At       *syntax.Stmt
	// site is that of the call, unless the frame has been moved since.
	site *Site
}

// MaxTaskCalls is how many calls may be in progress when a task pauses.
const MaxTaskCalls = 200

// Start calls fn as a task, until it pauses or ends. Then the result is its first.
func (m *Machine) Start(t *Task, fn *Function, mode Mode, args ...Value) (result Value, paused bool) {
	m.task = t
	return m.stopped(m.Enter(fn, mode|Resumable, args...))
}

// Resume is Start for a task that has paused. The answer is the result of the call that paused it.
func (m *Machine) Resume(t *Task, mode Mode, answer Value) (result Value, paused bool) {
	m.task, t.answer, m.At = t, answer, nil
	m.Fuel -= int64(1 + len(t.Frames)/FreeValues)
	m.reserve(m.top + 1)
	if len(t.Frames) > 1 && mode == 0 && t.Frames[0].site != nil {
		if t.answer = m.resumeInnermost(t); Paused.Is(t.answer) {
			t.answer = Value{}
			return m.stopped(Paused.Value())
		}
	}
	return m.stopped(m.First(m.descend(caller{}, m.top, mode)))
}

// resumeInnermost runs that frame alone, so that the others are not touched if it pauses again, as a loop mostly does.
func (m *Machine) resumeInnermost(t *Task) Value {
	frames, values := t.Frames, t.Values
	outer, count := frames[1:], len(frames[0].At.Vars)
	m.calls[1] = caller{}
	for i, f := range outer[1:] {
		m.calls[len(outer)-i] = caller{site: f.site}
	}
	t.Frames, t.Values = frames[:1:1], values[:count:count]
	m.depth = len(outer)
	v := m.descend(caller{site: outer[0].site}, m.top, 0)
	if m.depth = 0; !Paused.Is(v) {
		t.Frames, t.Values = append(frames[:0], outer...), append(values[:0], values[count:]...)
	} else if len(t.Frames) == 1 && len(t.Values) == count {
		t.Frames, t.Values = frames, values
	} else {
		t.Frames, t.Values = slices.Replace(frames, 0, 1, t.Frames...), slices.Replace(values, 0, count, t.Values...)
	}
	return v
}

func (m *Machine) stopped(v Value) (result Value, paused bool) {
	if m.task = nil; Paused.Is(v) {
		return Value{}, true
	}
	return v, false
}

// descend goes back into the outermost frame that is still waiting.
func (m *Machine) descend(from caller, at int, mode Mode) Value {
	f := m.task.Frames[len(m.task.Frames)-1]
	if f.At.In != f.Function.Source {
		Raisef("", "the code of a paused task has been replaced")
	}
	m.stack[at], m.Resuming = f.Function.Value(), f.At.Cost
	m.Fuel += int64(f.Function.Source.Cost) // it has paid for its beginning
	return m.enter(from, m.depth+1, f.Function, at+1, 0, mode|Resumable)
}

// ResumeInterpreted goes on with the running function, from a pause that its compiled code has no way back to. Only an
// edit leaves a task at one.
func (m *Machine) ResumeInterpreted(mode Mode) Value {
	code := m.Interpret(m.Running().Unit, mode)
	m.cover(m.base + code.Slots)
	return code.Run(m)
}

// Pause is a [syntax.Pause] in a backend's code.
type Pause struct {
	Site *Site
	Stmt *syntax.Stmt
	// At is where its call is laid out. slots has that of each of the statement's variables, and methods those of its List.
	At             int
	slots, methods []int
}

// NewPause returns the pause of a statement whose call is laid out from the slot at.
func NewPause(site *Site, s *syntax.Stmt, at int, slot func(*syntax.Var) int) *Pause {
	p := &Pause{Site: site, Stmt: s, At: at}
	for _, v := range s.Vars {
		p.slots = append(p.slots, slot(v))
	}
	for _, method := range s.List {
		p.methods = append(p.methods, slot(method.Var))
	}
	return p
}

// Rejoin takes the place of the call in a function that has skipped to it, and returns the call's result.
func (m *Machine) Rejoin(p *Pause) Value {
	t := m.task
	rest := len(t.Values) - len(p.slots)
	for i, v := range t.Values[rest:] {
		*m.Slot(p.slots[i]) = v
	}
	for _, slot := range p.methods {
		*m.Slot(slot) = Paused.Value()
	}
	t.Frames, t.Values, m.Resuming = t.Frames[:len(t.Frames)-1], t.Values[:rest], 0
	if len(t.Frames) > 0 {
		return m.descend(caller{site: p.Site}, m.base+p.At, 0)
	}
	answer := t.answer
	t.answer = Value{}
	return answer
}

// Settle looks at the call's result. It returns what the statement's variable gets, or what the function must return.
func (m *Machine) Settle(p *Pause, v Value) (result Value, returns bool) {
	switch {
	case Paused.Is(v):
		m.suspend(p)
		return v, true
	case tailCall.Is(v):
		return v, true
	case p.Stmt.X.Open:
		return m.PackBriefly(v), false
	}
	return m.First(v), false
}

// suspend finds most of its values still there from the pause before.
func (m *Machine) suspend(p *Pause) {
	t := m.task
	count := len(t.Values) + len(p.slots)
	if count > cap(t.Values) {
		t.Values = append(make([]Value, 0, count), t.Values...)
	}
	fn := m.Running()
	if t.Frames = append(t.Frames, Frame{fn, p.Stmt, p.Site}); fn.young {
		m.Keep(fn.Value())
	}
	values := t.Values[len(t.Values):count]
	t.Values = t.Values[:count]
	for i, slot := range p.slots {
		if v := *m.Slot(slot); !v.Identical(values[i]) {
			if packed, ok := packedWord.Data(v); ok {
				Replace((*Packed)(packed).Values, m.Keep)
			}
			values[i] = m.Keep(v)
		}
	}
}

// Packed is any number of values but one, in a variable that no script can name.
type Packed struct{ Values []Value }

// Pack returns all of a call's results as one value.
func (m *Machine) Pack(v Value) Value {
	if !Several.Is(v) {
		return v
	}
	if len(m.Results) > 2 {
		return bt.Object(&Packed{slices.Clone(m.Results)})
	}
	both := new(struct {
		Packed
		room [2]Value
	})
	both.Values = append(both.room[:0], m.Results...)
	return bt.Object(&both.Packed)
}

// PackBriefly is Pack for values that are used before the task's next call.
func (m *Machine) PackBriefly(v Value) Value {
	if !Several.Is(v) {
		return v
	}
	m.packed.Values, m.Results = m.Results, m.packed.Values
	return bt.Object(&m.packed)
}

var packedWord = wordFor[*Packed]()

// Unpack undoes Pack.
func (m *Machine) Unpack(v Value) Value {
	if packed, ok := packedWord.Data(v); ok {
		return m.Return((*Packed)(packed).Values...)
	}
	return v
}

// Pause pauses the task that has made this call, whose function must return the result at once. Where pausing is
// impossible, it raises an error.
func (c Call) Pause() Value {
	if c.task != nil && c.At != nil && c.At.Pausable && c.depth <= MaxTaskCalls {
		return Paused.Value()
	}
	for level := range c.levels(0) {
		inside := "a metamethod"
		switch site := level.site; {
		case site == nil || c.task == nil:
			continue
		case site.Func == nil:
			inside = site.native
		default:
			switch site.Node.(type) {
			case *ast.FuncCallExpr:
				continue
			case *ast.GenericForStmt:
				inside = "the iterator of a `for`"
			}
		}
		Raisef("pause before it or after it", "cannot pause inside %s", inside)
	}
	Raisef("only the body of a bt.task can pause, and functions that it calls up to 200 deep", "cannot pause here")
	return Value{}
}
