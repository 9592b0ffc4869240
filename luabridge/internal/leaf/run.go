package leaf

import (
	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/lua"
)

// run is what scripts call run. It stands for whichever run is current, so it costs nothing until a field is stored.
type run struct{}

var runValue = bt.Object(run{})

// runMembers reads the members of run that are not methods.
var runMembers = map[string]func(bt.Run) lua.Value{
	"first":   func(r bt.Run) lua.Value { return bt.Bool(r.First()) },
	"elapsed": func(r bt.Run) lua.Value { return bt.Number(r.Elapsed().Seconds()) },
	"outcome": func(r bt.Run) lua.Value {
		if r.Outcome() == 0 {
			return lua.Value{}
		}
		return bt.String(r.Outcome().String())
	},
}

// RunMember reports whether run.name is the engine's, rather than a field of the script's own.
func RunMember(name string) bool { return runMembers[name] != nil || IsPause(name) }

// IsPause reports whether run.name is a method that pauses a task.
func IsPause(name string) bool { return pauses[name] != nil }

// runFields returns the table of the script's own fields. It is nil until one must be stored.
func runFields(m *lua.Machine, must bool) *lua.Table {
	w := Of(m)
	w.Agent("run")
	state := m.Run.State()
	t, isTask := state.Object().(*task)
	fields := lua.TableOf(state)
	if isTask {
		fields = t.fields
	}
	if fields == nil && must {
		if fields = lua.NewRecord(); isTask {
			t.fields = fields
		} else {
			m.Run.SetState(fields.Value())
		}
	}
	return fields
}

// Describe implements lua.Object.
func (run) Describe() string { return "run" }

// Member implements lua.Binder.
func (run) Member(name string) *lua.Member {
	if read := runMembers[name]; read != nil {
		return &lua.Member{Get: func(m *lua.Machine, _ lua.Value) lua.Value {
			Of(m).Agent("run")
			return read(m.Run)
		}}
	}
	if pause := pauses[name]; pause != nil {
		return &lua.Member{Method: pause.Value()}
	}
	return &lua.Member{Fields: runFields}
}

// Index implements lua.Object.
func (r run) Index(m *lua.Machine, key lua.Value) lua.Value {
	Of(m).Agent("run")
	name, _ := key.Text()
	if pause := pauses[name]; pause != nil {
		return pause.Value()
	}
	if read := runMembers[name]; read != nil {
		return read(m.Run)
	}
	return r.Entry(m, key)
}

// SetIndex implements lua.Object.
func (run) SetIndex(m *lua.Machine, key, value lua.Value) {
	if name, _ := key.Text(); RunMember(name) {
		lua.Raisef("choose another name for the field", "run.%s is read-only", name)
	}
	m.RawSet(runFields(m, true), key, value, nil)
}

// Keys implements lua.Ranger, over the script's own fields.
func (run) Keys(m *lua.Machine) (keys []lua.Value) {
	if fields := runFields(m, false); fields != nil {
		for key := range fields.All() {
			keys = append(keys, key)
		}
	}
	return keys
}

// Entry implements lua.Ranger.
func (run) Entry(m *lua.Machine, key lua.Value) lua.Value {
	if fields := runFields(m, false); fields != nil {
		return fields.Get(key)
	}
	return lua.Value{}
}
