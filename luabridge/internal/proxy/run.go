package proxy

import (
	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/sandbox"
)

// RunProxy is run. It stands for whichever run is current, so it costs nothing until a script stores a field in it.
type RunProxy struct{ Opaque }

func (RunProxy) String() string { return "run" }

// RunMember reports whether run.name is the engine's, rather than a field of the script's own.
func RunMember(name string) bool { return runMembers[name] != nil || pauses[name] != nil }

// runFields returns the script's own fields: nil, a record or a table.
func runFields(r bt.Run) bt.Value {
	if task, ok := r.State().Object().(*Task); ok {
		return task.fields
	}
	return r.State()
}

// runMembers reads the members of run that are not methods.
var runMembers = map[string]func(bt.Run) bt.Value{
	"first":   func(r bt.Run) bt.Value { return bt.Bool(r.First()) },
	"elapsed": func(r bt.Run) bt.Value { return bt.Number(r.Elapsed().Seconds()) },
	"outcome": func(r bt.Run) bt.Value {
		if r.Outcome() == 0 {
			return bt.Value{}
		}
		return bt.String(r.Outcome().String())
	},
}

// RunReader returns what reads run.name, or nil if that is a method.
//
//go:noinline
func RunReader(name string) func(bt.Run) bt.Value {
	if RunMember(name) {
		return runMembers[name]
	}
	return func(r bt.Run) bt.Value { return runField(r, name) }
}

func runField(r bt.Run, name string) bt.Value {
	switch fields := runFields(r).Object().(type) {
	case *Record:
		return fields.Field(name)
	case Table:
		return FromLua(fields.Lua.RawGetString(name))
	}
	return bt.Value{}
}

// SetRunField stores a field of the script's own, unless that needs the VM. The value must be no record.
func SetRunField(run bt.Run, name string, v bt.Value) (stored bool) {
	fields := runFields(run)
	if fields.IsNil() {
		record, _ := NewRecord(nil)
		fields = setRunFields(run, bt.Object(record))
	}
	record, ok := fields.Object().(*Record)
	return ok && record.SetField(name, v)
}

func setRunFields(r bt.Run, fields bt.Value) bt.Value {
	if task, ok := r.State().Object().(*Task); ok {
		task.fields = fields
	} else {
		r.SetState(fields)
	}
	return fields
}

// runTable turns the script's fields into a table, for keys that a record cannot hold.
func (m *Machine) runTable() *lua.LTable {
	t, ok := m.ToLua(runFields(m.Run)).(*lua.LTable)
	if !ok {
		t = NewTable(0, 0)
	}
	setRunFields(m.Run, FromLua(t))
	return t
}

// Index implements sandbox.Object.
func (RunProxy) Index(L *lua.LState, key lua.LValue) lua.LValue {
	m := From(L)
	m.Agent("run")
	name, named := key.(lua.LString)
	if !named {
		return sandbox.RawGet(m.runTable(), key)
	}
	if pause := pauses[string(name)]; pause != nil {
		return pause
	}
	if read := runMembers[string(name)]; read != nil {
		return m.ToLua(read(m.Run))
	}
	return m.ToLua(runField(m.Run, string(name)))
}

// SetIndex implements sandbox.Object.
func (RunProxy) SetIndex(L *lua.LState, key, value lua.LValue) {
	m := From(L)
	m.Agent("run")
	name, named := key.(lua.LString)
	if named && RunMember(string(name)) {
		Raisef("choose another name for the field", "run.%s is read-only", name)
	}
	if !named || !SetRunField(m.Run, string(name), FromLua(value)) {
		m.VM.RawSet(m.runTable(), key, value)
	}
}

// Range implements sandbox.Ranger, over the script's own fields.
func (RunProxy) Range(L *lua.LState) func() (key, value lua.LValue) {
	m := From(L)
	m.Agent("run")
	t, key := m.runTable(), lua.LNil
	return func() (_, value lua.LValue) {
		key, value = sandbox.Next(t, key)
		return key, value
	}
}
