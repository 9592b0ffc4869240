package leaf

import (
	"slices"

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
	m := mover{Binder: l.Binder, agent: old.Agent(), early: t.saved == nil, from: t.leaf, to: l, params: t.p, board: old.Blackboard()}
	reason := m.task(t)
	if reason == "" {
		return bt.Continue
	}
	at := l.Tick.Pos()
	if t.saved == nil && len(t.Frames) > 0 {
		if at = position(t.Frames[0]); old.Use().Uninterruptible() && m.keepOldCode(t) {
			return bt.Continue
		}
	}
	l.Lost(old.Agent(), old.Use(), at, reason)
	return bt.Abandon
}

func position(f lua.Frame) bt.Pos {
	return bt.Pos{File: f.At.In.Chunk.Name, Line: f.At.X.Source.Line()}
}

// mover takes a paused task or a closure to the binder's version of the scripts.
type mover struct {
	*Binder
	// agent is nil for what a squad holds.
	agent *bt.Agent
	// early says that the version has yet to be swapped in.
	early bool

	// A task goes from one version of its leaf to another. It takes params and board to be the leaf's.
	from, to *binding
	params   lua.Value
	board    bt.Blackboard
	// placed lists the frames that have been moved, outermost first, and moved the closures that have.
	placed []placed
	moved  []moved
	// standIns lists the functions that frames have been moved to because their own were not found.
	standIns []*lua.Function
}

// placed is a frame in the new code.
type placed struct {
	lua.Frame
	values []lua.Value
}

// value returns what one of the frame's variables holds: a value, a box, or Missing.
func (p placed) value(v *syntax.Var) lua.Value {
	if i := slices.Index(p.At.Vars, v); i >= 0 {
		return p.values[i]
	}
	if i := slices.Index(p.Function.Source.Captures, v); i >= 0 {
		return p.Function.Captured[i]
	}
	return Missing
}

// task moves a task, or else leaves its frames as they were, and says why.
func (m *mover) task(t *task) (reason string) {
	frames := t.saved
	if len(t.Frames) > 0 {
		frames = t.frames(make([]frame, 0, 4))
	}
	if len(frames) == 0 {
		return "it had not reached a pause"
	}
	m.placed = make([]placed, 0, len(frames))
	count := 0
	for i := range slices.Backward(frames) {
		if reason = m.frame(frames[:i+1]); reason != "" {
			return reason
		}
		count += len(m.placed[len(m.placed)-1].values)
	}
	for _, p := range m.placed {
		lua.Replace(p.values, m.own)
	}
	test := m.own(t.test)
	if test.Identical(Missing) {
		return "the function that it waits on, or a constant in `run`, is no longer there"
	}
	var wanted []*syntax.Var
	for _, c := range m.moved {
		wanted = awaitedBy(c.next, wanted)
	}
	for _, p := range m.placed {
		if _, lacking := owed(p, wanted); lacking != nil {
			return "the new code needs `" + lacking.Name + "`, which the task has no value for"
		}
	}
	m.commit()
	t.Frames, t.Values = t.room[:0], make([]lua.Value, 0, count)
	clear(t.room[:])
	for _, p := range slices.Backward(m.placed) {
		t.Frames, t.Values = append(t.Frames, p.Frame), append(t.Values, p.values...)
	}
	t.test, t.saved, t.old, t.leaf, t.p, t.edited = test, nil, nil, m.to, m.to.params.value(), true
	return ""
}

// frame places the last of some frames. The others are those of the calls that it is in the middle of.
func (m *mover) frame(frames []frame) (reason string) {
	f, fn := frames[len(frames)-1], m.functionOf(frames[len(frames)-1])
	if fn == nil && len(m.placed) > 0 {
		if callee, found := m.standIn(m.placed[len(m.placed)-1].Frame, f); found != nil && found.Intact {
			fn, m.standIns = callee, append(m.standIns, callee)
		}
	}
	if fn == nil || fn.Source == nil {
		return "a function that it was in is no longer there"
	}
	found := fn.Source.Find(f.at)
	if found == nil && len(frames) > 1 {
		found = m.renamed(fn, f, frames[len(frames)-2])
	}
	if found == nil || found.Pause == nil || found.Func != fn.Source || found.Count != len(f.values) {
		return "its pause in " + fn.Source.Title() + " cannot be found for certain"
	}
	values := make([]lua.Value, len(found.Pause.Vars))
	for i, v := range found.Pause.Vars {
		switch from := found.From[i]; {
		case from >= 0:
			values[i] = f.values[from]
		case isParameter(v):
			values[i] = m.parameter(fn, v)
		case from == syntax.New && v.Init != nil:
			values[i] = unset
		default:
			values[i] = Missing
		}
		values[i] = m.hold(fn.Source, v, values[i])
	}
	m.placed = append(m.placed, placed{lua.Frame{Function: fn, At: found.Pause}, values})
	m.fitLoops(m.placed[len(m.placed)-1])
	return ""
}

// functionOf returns the new version of a frame's function, or nil.
func (m *mover) functionOf(f frame) *lua.Function {
	fn := lua.FunctionOf(f.function)
	switch {
	case f.function.Identical(ownBody):
		return m.to.Tick
	case fn != nil && isClosure(fn):
		return m.closure(fn)
	}
	return m.home(fn)
}

// home returns the new version of a function that was made as the scripts loaded, or nil.
func (m *mover) home(fn *lua.Function) *lua.Function {
	switch {
	case fn == nil || fn.Source == nil:
		return nil
	case m.from != nil && fn.Home == m.from.Tick.Home:
		return m.to.Tick
	case m.early && m.Versions.Dropped(fn.Home):
		return nil
	}
	return lua.FunctionOf(m.contents(fn.Home.Value()))
}

// contents returns the value to read for what a constant holds in the new version.
func (m *mover) contents(v lua.Value) lua.Value {
	if m.early {
		return m.Versions.Contents(v)
	}
	return v
}

// standIn looks for the pause of a frame in the function that its caller now calls, which may be its own under another
// name or in another file.
func (m *mover) standIn(caller lua.Frame, f frame) (*lua.Function, *syntax.Found) {
	fn := m.callee(caller)
	if fn == nil {
		return nil, nil
	}
	return fn, fn.Source.Find(f.at)
}

// renamed finds the pause of a frame by the function that it called, which is that of inner.
func (m *mover) renamed(fn *lua.Function, f, inner frame) (only *syntax.Found) {
	called := m.functionOf(inner)
	for _, found := range fn.Source.Renamed(f.at) {
		caller := lua.Frame{Function: fn, At: found.Pause}
		if _, within := m.standIn(caller, inner); called != nil && m.calls(caller, called) || called == nil && within != nil && within.Exact {
			if only != nil {
				return nil
			}
			only = found
		}
	}
	return only
}

// parameter returns the value of one that an edit has added to the function of the next frame, or Missing.
func (m *mover) parameter(fn *lua.Function, v *syntax.Var) lua.Value {
	if len(m.placed) == 0 && fn == m.to.Tick {
		return m.to.argument(m.agent, v.Place)
	}
	if len(m.placed) == 0 || !m.calls(m.placed[len(m.placed)-1].Frame, fn) {
		return Missing
	}
	caller := m.placed[len(m.placed)-1]
	call := caller.At.Call()
	args := call.List
	if call.Y != nil {
		args = append([]*syntax.Expr{call.X}, args...)
	}
	return m.among(args, v.Place, source{caller.Function, caller.value})
}

// renew replaces the leaf's old bb and p, and the copies that old code has left in a task.
func (m *mover) renew(v lua.Value) lua.Value {
	if m.to == nil || v.Object() == nil {
		return v
	}
	if v.Identical(ownParams) || v.Identical(m.params) {
		return m.to.params.value()
	}
	switch x := v.Object().(type) {
	case *lua.Table:
		if x.Constant() {
			return x.Original().Value()
		}
	case *lua.Function:
		if x.Source != nil && x.Frozen() {
			return x.Home.Value()
		}
	}
	return m.renewBoard(v)
}

func (m *mover) renewBoard(v lua.Value) lua.Value {
	if board, ok := v.Object().(bt.Blackboard); ok && board == m.board && board != m.to.use.Blackboard(m.agent) {
		return m.to.argument(m.agent, boardPlace)
	}
	return v
}
