package leaf

import (
	"slices"
	"unsafe"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/lua"
	"github.com/btlua/btlua/luabridge/internal/lua/syntax"
)

// Lost is told of a task that cannot go on, before its exit, and of a closure that cannot take new code. For a closure
// the node is nil.
type Lost func(agent *bt.Agent, node *bt.Use, at bt.Pos, reason string)

// marker stands in a paused task for what it does not have.
type marker string

// Describe is its name in a save.
func (m marker) Describe() string { return string(m) }

var (
	// unset is a variable whose declaration was added after the task had passed that place.
	unset = bt.Object(marker("a new variable"))
	// Missing is a value that could not be saved, or found again.
	Missing = bt.Object(marker("a missing value"))
	// ownBody and ownParams are the leaf's, in a task that has just been read.
	ownBody   = bt.Object(marker("the body"))
	ownParams = bt.Object(marker("the parameters"))
)

// frame is one of a task's, in terms that do not depend on a version of the scripts.
type frame struct {
	function lua.Value
	at       syntax.Locator
	values   []lua.Value
}

// frames lists the task's, innermost first.
func (t *task) frames(all []frame) []frame {
	values := t.Values
	for _, f := range t.Frames {
		count := len(f.At.Vars)
		all, values = append(all, frame{f.Function.Value(), f.At.Locator(), f.Bookmark(values[:count])}), values[count:]
	}
	return append(all, t.saved...)
}

// resume decides whether a run that began under older code, or before a save, goes on.
func (l *binding) resume(old bt.Run) bt.Resumption {
	t, isTask := old.State().Object().(*task)
	switch {
	case !old.Use().Resumable() || isTask != (l.Role == bt.TaskRole):
		return bt.Restart
	case !isTask:
		return bt.Continue
	}
	m := mover{body: t.body, params: t.p, board: old.Blackboard(), leaf: l, agent: old.Agent(), successor: func(fn *lua.Function) *lua.Function {
		return lua.FunctionOf(l.Versions.Contents(fn.Home.Value()))
	}}
	reason := m.task(t)
	if reason == "" {
		return bt.Continue
	}
	at := l.Tick.Pos()
	if t.saved == nil && len(t.Frames) > 0 {
		if at = position(t.Frames[0]); old.Use().Uninterruptible() {
			m.keepOldCode(t)
			return bt.Continue
		}
	}
	l.Lost(old.Agent(), old.Use(), at, reason)
	return bt.Abandon
}

func position(f lua.Frame) bt.Pos {
	return bt.Pos{File: f.At.In.Chunk.Name, Line: f.At.X.Source.Line()}
}

// mover takes the paused tasks and the closures of one agent to a version of the scripts.
type mover struct {
	// successor returns that version of a function's home.
	successor func(*lua.Function) *lua.Function
	// body, params and board are what the task takes to be those of the leaf.
	body   *lua.Function
	params lua.Value
	board  bt.Blackboard
	leaf   *binding
	agent  *bt.Agent
	// scope holds the variables of the frames that have been moved, and boxes those that closures have come to share.
	scope map[*syntax.Var]lua.Value
	boxes map[copied]lua.Value
}

type copied struct {
	variable *syntax.Var
	word     lua.Word
	data     unsafe.Pointer
}

// task moves a task, or else leaves its frames as they were, and says why.
func (m *mover) task(t *task) (reason string) {
	frames := t.saved
	if len(t.Frames) > 0 {
		frames = t.frames(make([]frame, 0, len(t.Frames)))
	}
	if len(frames) == 0 {
		return "it had not reached a pause"
	}
	moved, count := lua.Task{Frames: make([]lua.Frame, len(frames))}, 0
	values := make([][]lua.Value, len(frames))
	for i, f := range slices.Backward(frames) {
		if moved.Frames[i], values[i], reason = m.frame(f); reason != "" {
			return reason
		}
		count += len(values[i])
	}
	moved.Values = make([]lua.Value, 0, count)
	for _, own := range values {
		moved.Values = append(moved.Values, own...)
	}
	for _, v := range append(moved.Values, t.test) {
		if fn := lua.FunctionOf(lua.Unbox(v)); fn != nil && isClosure(fn) {
			if next := m.function(fn); next != nil {
				*fn = *next
			}
		}
	}
	if fn := lua.FunctionOf(t.test); t.test.Identical(Missing) || fn != nil && fn.Unit == stranded {
		return "the function that it waits on is no longer there"
	}
	t.Task, t.saved, t.body, t.p, t.edited = moved, nil, m.leaf.Tick, m.leaf.params.value(), true
	return ""
}

func (m *mover) frame(f frame) (moved lua.Frame, values []lua.Value, reason string) {
	fn := m.leaf.Tick
	if !f.function.Identical(ownBody) {
		fn = m.function(lua.FunctionOf(f.function))
	}
	if fn == nil {
		return moved, nil, "a function that it was in is no longer there"
	}
	found := fn.Source.Find(f.at)
	if found == nil || found.Pause == nil || found.Func != fn.Source || found.Count != len(f.values) {
		return moved, nil, "its pause in " + fn.Source.Title() + " cannot be found for certain"
	}
	vars := found.Pause.Vars
	values = make([]lua.Value, len(vars))
	for i, v := range vars {
		switch from := found.From[i]; {
		case from >= 0:
			values[i] = f.values[from]
		case fn == m.leaf.Tick && v.Declared == nil && slices.Contains(fn.Source.Source.ParList.Names, v.Name):
			values[i] = m.argument(v.Place)
		case from == syntax.New && v.Init != nil:
			values[i] = unset
		default:
			values[i] = Missing
		}
		if values[i] = m.hold(v, values[i]); v.Captured {
			if m.scope == nil {
				m.scope = map[*syntax.Var]lua.Value{}
			}
			m.scope[v] = values[i]
		}
	}
	if _, lacking := owed(found.Pause, values); lacking != nil {
		return moved, nil, "the new code needs `" + lacking.Name + "`, which the task has no value for"
	}
	return lua.Frame{Function: fn, At: found.Pause}, values, ""
}

// argument returns one of those of the body.
func (m *mover) argument(place int) lua.Value {
	switch place {
	case 0:
		return m.agent.Handle()
	case 1:
		return bt.Object(m.leaf.use.Blackboard(m.agent))
	case 2:
		return m.leaf.params.value()
	case 3:
		return runValue
	}
	return lua.Value{}
}

// renew replaces the leaf's old bb and p.
func (m *mover) renew(v lua.Value) lua.Value {
	if m.leaf == nil || v.Object() == nil {
		return v
	}
	if board, ok := v.Object().(bt.Blackboard); ok && board == m.board && board != m.leaf.use.Blackboard(m.agent) {
		return m.argument(1)
	}
	if v.Identical(ownParams) || v.Identical(m.params) {
		return m.argument(2)
	}
	return v
}

// hold returns a value, or its box, as a variable of the new code holds it.
func (m *mover) hold(v *syntax.Var, held lua.Value) lua.Value {
	value := lua.Unbox(held)
	box, boxed := held.Object().(*lua.Box)
	if next := m.renew(value); !next.Identical(value) {
		if value = next; boxed && !box.Frozen() {
			box.Value = value
		}
	}
	word, data := lua.Parts(value)
	key := copied{v, word, data}
	switch {
	case !v.Boxed():
		return value
	case boxed && m.boxes[key].IsNil():
		return held
	}
	if m.boxes == nil {
		m.boxes = map[copied]lua.Value{}
	}
	if m.boxes[key].IsNil() {
		m.boxes[key] = bt.Object(&lua.Box{Value: value})
	}
	return m.boxes[key]
}

// owed lists the variables at a pause that must be given their first values before it goes on, last first, or else
// returns one that is needed and cannot be.
func owed(pause *syntax.Stmt, values []lua.Value) (places []int, lacking *syntax.Var) {
	var needed []*syntax.Var
	for i, v := range slices.Backward(pause.Vars) {
		value := lua.Unbox(values[i])
		if !value.Identical(unset) && !value.Identical(Missing) || !pause.Needs(v) && !slices.Contains(needed, v) {
			continue
		}
		if v.Init == nil || value.Identical(Missing) || mayPause(v.Init, pause, values) {
			return nil, v
		}
		places, needed = append(places, i), append(needed, v.Initialiser().Captures...)
	}
	return places, nil
}

// mayPause reports whether a declaration calls a method of run, or hands run to a function.
func mayPause(init, pause *syntax.Stmt, values []lua.Value) (found bool) {
	isRun := func(e *syntax.Expr) bool {
		i := slices.Index(pause.Vars, e.Var)
		return e.Op == syntax.Variable && i >= 0 && lua.Unbox(values[i]).Identical(runValue)
	}
	syntax.Walk([]*syntax.Stmt{init}, func(e *syntax.Expr) {
		found = found || e.Op == syntax.Call && (isRun(e.X) || slices.ContainsFunc(e.List, isRun))
	})
	return found
}

// catchUp follows an edit: it finds the task's place in its loops, and runs the declarations that are now before its
// pauses, if the code after those needs them.
func (t *task) catchUp(w *Worker) {
	rest := t.Values
	for _, f := range t.Frames {
		values := rest[:len(f.At.Vars)]
		rest = rest[len(values):]
		f.FindPlace(values)
		places, _ := owed(f.At, values)
		for _, i := range slices.Backward(places) {
			if lua.Unbox(values[i]).Identical(unset) {
				declare(w, f, f.At.Vars[i], values)
			}
		}
	}
	t.edited = false
}

func declare(w *Worker, f lua.Frame, v *syntax.Var, values []lua.Value) {
	init := &lua.Function{Unit: f.Function.Within(v.Initialiser())}
	for _, used := range init.Source.Captures {
		if i := slices.Index(f.At.Vars, used); i >= 0 {
			init.Captured = append(init.Captured, values[i])
		} else {
			init.Captured = append(init.Captured, f.Function.Captured[slices.Index(f.Function.Source.Captures, used)])
		}
	}
	results := w.CallAll(init.Value())
	for i, other := range f.At.Vars {
		if other.Init != v.Init || !lua.Unbox(values[i]).Identical(unset) {
			continue
		}
		value := &values[i]
		if other.Boxed() {
			value = &lua.AsBox(values[i]).Value
		}
		if *value = (lua.Value{}); other.Place < len(results) {
			*value = w.Keep(results[other.Place])
		}
	}
}

// keepOldCode lets a task go on in functions that the reload does not replace.
func (m *mover) keepOldCode(t *task) {
	if m.leaf.detached == nil {
		m.leaf.detached = map[*lua.Unit]*lua.Function{}
	}
	for i, f := range t.Frames {
		home := f.Function.Root().Detach(m.leaf.detached)
		old := &lua.Function{Unit: home.Within(f.At.In), Captured: slices.Clone(f.Function.Captured)}
		for j, v := range old.Source.Captures {
			if constant, ok := home.Constant(v); ok {
				old.Captured[j] = constant
			}
		}
		t.Frames[i].Function = old
	}
	m.params = lua.Value{}
	lua.Replace(t.Values, m.renew)
}
