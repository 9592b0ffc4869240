package scenario

import (
	"fmt"
	"maps"
	"slices"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/internal/suggest"
	"github.com/btlua/btlua/luabridge/internal/definitions"
	"github.com/btlua/btlua/luabridge/internal/leaf"
	"github.com/btlua/btlua/luabridge/internal/lua"
)

// standIns is what a scenario puts in place of the host's globals and of leaves.
type standIns struct {
	// globals holds the scenario's values, and hidden those that they took the place of.
	globals, hidden map[string]lua.Value
	stubs           map[string]*stub
	// asked holds the name of each leaf that the scenario's trees use.
	asked map[string]bool
	// methods holds what leaves call for the functions of stand-ins, and inMethods counts those that are running.
	methods   map[method]lua.Value
	inMethods int
}

func newStandIns() standIns {
	return standIns{
		globals: map[string]lua.Value{}, hidden: map[string]lua.Value{},
		stubs: map[string]*stub{}, asked: map[string]bool{}, methods: map[method]lua.Value{},
	}
}

// stub is a status, or else a function, with the form that it takes for a task.
type stub struct {
	status   bt.Status
	fn, task *lua.Function
	pos      bt.Pos
	// made holds the leaves that have been made from it.
	made map[*bt.Leaf]bool
}

// defineGlobal is sim:global(name, value).
func (s *sim) defineGlobal(a args) lua.Value {
	name, value := a.name("the name of a global"), a.get(2)
	s.refuseInTick(a)
	if _, known := s.hidden[name]; !known {
		s.hidden[name] = s.program().Env.Named(name)
	}
	luaType := s.declared.Globals[name].Type
	if fn := lua.FunctionOf(value); fn != nil && definitions.SignatureOf(luaType).Known {
		value = s.method(method{fn: fn, name: name, luaType: luaType})
	} else if s.declared.Describes(luaType) {
		refuse(s.declared.Fit(luaType+"?", value), "this cannot stand in for the global `%s`", name)
		s.standFor(value, luaType)
	}
	s.globals[name] = value
	s.heap.pin(value)
	s.setGlobals(s.globals)
	s.recompile()
	return lua.Value{}
}

func (s *sim) setGlobals(values map[string]lua.Value) {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		s.program().Env.Put(bt.String(name), values[name])
	}
	if len(values) > 0 {
		for _, unit := range s.compiled {
			unit.Forget()
		}
		s.compiled = nil
	}
}

func (s *sim) refuseInTick(a args) {
	if s.Crowd.Busy() {
		lua.Raisef("", "%s cannot be called from inside a leaf", a.of)
	}
	s.mindTime(a)
}

func (s *sim) recompile() {
	check(s.Recompile())
	s.stopIfDoomed()
}

// stub is sim:stub(name, status_or_fn).
func (s *sim) stub(a args) lua.Value {
	name, st := a.name("the name of a leaf"), &stub{made: map[*bt.Leaf]bool{}}
	s.refuseInTick(a)
	st.pos = a.Where()
	switch v := a.get(2).Interface().(type) {
	case *lua.Function:
		st.fn = v
		st.task = lua.FunctionOf(a.Machine.Call(s.taskStub, v.Value()))
	case bool:
		st.status = bt.StatusOf(v)
	case string:
		st.status = map[string]bt.Status{"success": bt.Success, "failure": bt.Failure, "running": bt.Running}[v]
	}
	if st.fn == nil && st.status == 0 {
		a.refuse(2, "SUCCESS, FAILURE, RUNNING, a boolean or a function")
	}
	s.stubs[name] = st
	s.recompile()
	return lua.Value{}
}

// substitute picks the leaf for a name in this scenario, given the one that the scripts have, or nil.
func (s *sim) substitute(name string, original *bt.Leaf) *bt.Leaf {
	s.asked[name] = true
	original = s.successor(original)
	st := s.stubs[name]
	if st == nil {
		return original
	}
	// It keeps all but the code: role, parameters, details and timeout.
	l := &bt.Leaf{Name: name}
	if original != nil {
		*l = *original
	}
	l.Pos, l.Behavior, st.made[l] = st.pos, bt.Behavior{}, true
	l.Bind = func(u *bt.Use) bt.Behavior {
		behavior := s.behave(st, l, u)
		// A run of the real leaf, or of an earlier stub, is halted rather than taken over.
		resume := behavior.Resume
		behavior.Resume = func(old bt.Run) bt.Resumption {
			switch {
			case !st.made[old.Use().Leaf()]:
				return bt.Restart
			case resume == nil:
				return bt.Continue
			}
			return resume(old)
		}
		return behavior
	}
	return l
}

func (s *sim) behave(st *stub, l *bt.Leaf, u *bt.Use) bt.Behavior {
	if st.fn == nil {
		return bt.Behavior{Remark: "a stub", Tick: func(bt.Run) bt.Status { return st.status }}
	}
	code := leaf.Code{Name: l.Name, Role: l.Role, Tick: st.fn}
	if l.Role == bt.TaskRole {
		code.Tick = st.task
	}
	return s.program().Binder.Bind(code)(u)
}

// misspeltStubs finds the stubs that are for no leaf, but are near the name of one.
func (s *sim) misspeltStubs() (problems bt.Diagnostics) {
	for name, st := range s.stubs {
		if s.asked[name] || s.leaves[name] != nil || s.suite.supplier.missing[name] {
			continue
		}
		near := suggest.Hint(name, slices.Concat(slices.Collect(maps.Keys(s.asked)), slices.Collect(maps.Keys(s.leaves))), "")
		named := func(l *bt.Leaf) bool { return l.Name == name }
		if near != "" && !slices.ContainsFunc(s.ownLeaves(), named) {
			problems = append(problems, &bt.Diagnostic{
				Pos: st.pos, Code: "unknown-leaf", Message: fmt.Sprintf("there is no leaf named %q to stub", name), Hint: near,
			})
		}
	}
	return bt.DiagnosticsOf(problems.Err())
}
