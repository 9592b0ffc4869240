package leaf

import (
	"sync/atomic"
	"unsafe"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/lua"
)

// task is the state of a task's run.
type task struct {
	lua.Task
	wait
	fields *lua.Table
	// leaf is the version whose code it runs, and p the parameters that its frames take to be the leaf's.
	leaf *binding
	p    lua.Value
	// old is set while it ends under code that a reload has replaced.
	old   *oldCode
	taken *taken
	// saved is set from when the task is read from a save until its place has been found in the scripts.
	saved []frame
	// edited says that it may have variables that are unset.
	edited bool
	room   [2]lua.Frame
}

// Map implements lua.Holder.
func (t *task) Map(change func(lua.Value) lua.Value) bool {
	if t.fields != nil {
		change(t.fields.Value())
	}
	for _, f := range t.Frames {
		if !lua.IsConstant(f.Function) { // it is not met itself, as it may have to keep its code
			f.Function.Map(change)
		}
	}
	t.test = change(t.test)
	return lua.Replace(t.Values, change)
}

// Size implements lua.Holder.
func (t *task) Size() int {
	return int(unsafe.Sizeof(*t)) + (len(t.Frames)+len(t.Values))*int(unsafe.Sizeof(t.p))
}

// Describe is for bt.Value.
func (*task) Describe() string { return "a task" }

//go:noinline
func (l *binding) task() func(bt.Run) bt.Status {
	var mostValues atomic.Int64
	return func(r bt.Run) bt.Status {
		t, started := r.State().Object().(*task)
		if started = started && t.saved == nil; started && t.idle(r.Agent()) {
			r.Rest(t.until)
			return bt.Running
		}
		w := l.workers[r.Worker()]
		w.begin(r)
		if !started { // it keeps the fields that its enter has set
			t = w.newTask(int(mostValues.Load()))
			t.fields, t.leaf, t.p = lua.TableOf(r.State()), l, l.params.value()
			r.SetState(bt.Object(t))
		}
		mode, fuel := l.before(w)
		result, paused := t.step(w, mode)
		if l.after(w, fuel, result, !paused); !paused {
			status := l.status(r, result)
			if l.Exit == nil && t.old == nil && cap(t.Values) <= maxSpareValues {
				r.SetState(lua.Value{})
				w.spare = t
			}
			return status
		}
		if count := int64(len(t.Values)); count > mostValues.Load() {
			mostValues.Store(count)
		}
		r.Rest(t.until)
		return bt.Running
	}
}

// maxSpareValues is the most room that a task which has ended hands on to the next.
const maxSpareValues = 24

// newTask returns one with room for about that many values beside it, so that they come into the cache together.
func (w *Worker) newTask(values int) *task {
	t := w.spare
	switch w.spare = nil; {
	case t != nil && cap(t.Values) >= values:
		clear(t.Values[:cap(t.Values)])
		*t = task{Task: lua.Task{Values: t.Values[:0]}}
	case values == 0 || values > maxSpareValues:
		t = &task{}
	case values <= 8:
		t = withRoom(func(room *[8]lua.Value) []lua.Value { return room[:0] })
	case values <= 16:
		t = withRoom(func(room *[16]lua.Value) []lua.Value { return room[:0] })
	default:
		t = withRoom(func(room *[maxSpareValues]lua.Value) []lua.Value { return room[:0] })
	}
	t.Frames = t.room[:0]
	return t
}

func withRoom[Room any](slice func(*Room) []lua.Value) *task {
	both := new(struct {
		task
		values Room
	})
	both.Values = slice(&both.values)
	return &both.task
}

// step runs the task, if what it waits for is so, until it pauses again or is done.
func (t *task) step(w *Worker, mode lua.Mode) (result lua.Value, paused bool) {
	if len(t.Frames) == 0 {
		w.task = t
		result, paused = w.Start(&t.Task, t.leaf.Tick, mode, w.actor(), w.currentBoard(), t.p, runValue)
	} else {
		if w.At = nil; t.edited {
			t.catchUp(w)
		}
		answer, over := t.poll(w, t.wait)
		if !over {
			return lua.Value{}, true
		}
		w.task, t.wait = t, wait{}
		result, paused = w.Resume(&t.Task, mode, answer)
	}
	w.task = nil
	return result, paused
}
