// Package module runs modules that are written for gopher-lua. They have a state of their own, and values cross to and
// from it as copies, so a module can neither change a script's tables nor keep them.
package module

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	gopher "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/lua"
)

// State holds the modules of one runtime. Machines take turns at it.
type State struct {
	state  *gopher.LState
	loaded map[string]gopher.LValue
	names  []string
	meter  meter
	// index is a function that indexes its first argument.
	index *gopher.LFunction

	mu sync.Mutex
	// user holds mu. It may enter again, from a function that it has passed.
	user atomic.Pointer[lua.Machine]
}

// meter is a context that is done after a number of instructions: gopher-lua asks before each.
type meter struct {
	context.Context //nolint:containedctx // it is one
	fuel            atomic.Int64
	spent           chan struct{}
}

func (m *meter) Done() <-chan struct{} {
	if m.fuel.Add(-1) < 0 {
		return m.spent
	}
	return nil
}

func (m *meter) Err() error {
	if m.fuel.Load() < 0 {
		return context.DeadlineExceeded
	}
	return nil
}

// Open runs the loaders, each within a budget. They may require one another.
func Open(loaders map[string]gopher.LGFunction, budget int64) (*State, error) {
	s := &State{loaded: map[string]gopher.LValue{}, meter: meter{Context: context.Background(), spent: make(chan struct{})}}
	if len(loaders) == 0 {
		return s, nil
	}
	close(s.meter.spent)
	s.state = gopher.NewState()
	s.state.SetContext(&s.meter)
	s.index = s.state.NewFunction(func(L *gopher.LState) int {
		L.Push(L.GetTable(L.Get(1), L.Get(2)))
		return 1
	})
	for name, loader := range loaders {
		s.state.PreloadModule(name, loader)
	}
	var problems bt.Diagnostics
	for _, name := range slices.Sorted(maps.Keys(loaders)) {
		s.meter.fuel.Store(budget)
		err := errors.New("it needs a loader, and a name other than bt and scenario")
		if loaders[name] != nil && name != "" && name != "bt" && name != "scenario" {
			err = s.state.CallByParam(gopher.P{Fn: s.state.GetGlobal("require"), NRet: 1, Protect: true}, gopher.LString(name))
		}
		if err != nil {
			problems = append(problems, &bt.Diagnostic{Code: "bad-module", Message: fmt.Sprintf("cannot load the module %q: %s", name, message(err)), Cause: err})
			continue
		}
		s.loaded[name], s.names = s.state.Get(-1), append(s.names, name)
		s.state.Pop(1)
	}
	return s, problems.Err()
}

// Absent returns the loader of a module whose every member is a function that fails with that message.
func Absent(message string) gopher.LGFunction {
	return func(L *gopher.LState) int {
		fail := L.NewFunction(func(L *gopher.LState) int { L.Error(gopher.LString(message), 0); return 0 })
		standIn, meta := L.NewTable(), L.NewTable()
		meta.RawSetString("__index", L.NewFunction(func(L *gopher.LState) int { L.Push(fail); return 1 }))
		L.SetMetatable(standIn, meta)
		L.Push(standIn)
		return 1
	}
}

// message leaves out the traceback of gopher-lua's errors.
func message(err error) string {
	if e, ok := errors.AsType[*gopher.ApiError](err); ok {
		return e.Object.String()
	}
	return err.Error()
}

// Names lists the modules, in order. The caller must not change the list.
func (s *State) Names() []string { return s.names }

// Value returns a new copy of a module.
func (s *State) Value(m *lua.Machine, name string) (v lua.Value) {
	s.enter(m, func(c *crossing) { v = c.fromModule(s.loaded[name], name, 0) })
	return v
}

func (s *State) enter(m *lua.Machine, work func(*crossing)) {
	if s.user.Load() != m {
		s.mu.Lock()
		s.user.Store(m)
		defer s.mu.Unlock()
		defer s.user.Store(nil)
	}
	c := &crossing{State: s, m: m}
	defer s.state.SetTop(s.state.GetTop())
	defer func() { c.ended = true }()
	work(c)
}

// call calls a value of the state for a script, which pays for the instructions that it runs.
func (s *State) call(m *lua.Machine, name string, fn gopher.LValue, args []lua.Value) (result lua.Value) {
	s.enter(m, func(c *crossing) {
		m.Charge(callCost)
		base := s.state.GetTop()
		s.state.Push(fn)
		for _, v := range args {
			s.state.Push(c.toModule(v, 0))
		}
		s.meter.fuel.Store(m.Fuel)
		err := s.state.PCall(len(args), gopher.MultRet, nil)
		if m.Fuel = s.meter.fuel.Load(); c.failure != nil {
			panic(c.failure)
		}
		if m.Charge(0); err != nil {
			panic(&lua.Error{Message: name + ": " + strings.TrimSpace(message(err)), Cause: err})
		}
		result = m.Return(c.above(base, name)...)
	})
	return result
}

// proxy is a userdata of the state, or a table with methods. A script may use it, but not change it.
type proxy struct {
	*State
	value gopher.LValue
}

// Describe implements lua.Object.
func (p proxy) Describe() string { return "a module's " + p.value.Type().String() }

// Index implements lua.Object.
func (p proxy) Index(m *lua.Machine, key lua.Value) lua.Value {
	name, _ := lua.AsText(key)
	return p.call(m, name, p.index, []lua.Value{bt.Object(p), key})
}

// SetIndex implements lua.Object.
func (p proxy) SetIndex(_ *lua.Machine, key, _ lua.Value) {
	lua.Raisef(lua.StateHint, "cannot set %v of %s", key, p.Describe())
}

// Call implements lua.Callable.
func (p proxy) Call(c lua.Call) lua.Value { return p.call(c.Machine, p.Describe(), p.value, c.Args()) }
