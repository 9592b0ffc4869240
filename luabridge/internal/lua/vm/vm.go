// Package vm runs functions on gopher-lua's virtual machine. It runs files as they load, scenarios, and everything
// under the option Interpreted, and it is the reference that the compiler is tested against.
//
// gopher-lua compiles and runs a function's control flow. What lies between two branches is a step: a Go function
// whose operations take their operands from the machine's slots and call package lua. So no value ever crosses into gopher-lua, whose
// own tables, operators and assignments differ from Lua 5.1's, and nothing here has a rule of its own.
package vm

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	gopher "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"

	"github.com/btlua/btlua/luabridge/internal/lua"
	"github.com/btlua/btlua/luabridge/internal/lua/syntax"
)

// program is a function's bytecode. It is shared by all machines.
type program struct {
	function *gopher.LFunction
	slots    int
}

// Code is a [lua.Backends] Interpret.
func Code(u *lua.Unit, mode lua.Mode) *lua.Code {
	known, ok := u.Source.Cache.Load(mode)
	if !ok && u.Source.Outer == nil { // a file runs once, and its steps take more memory than its functions
		known = build(u.Source, mode)
	} else if !ok {
		known, _ = u.Source.Cache.LoadOrStore(mode, build(u.Source, mode))
	}
	p, _ := known.(*program)
	return &lua.Code{Slots: p.slots, Run: p.run}
}

// state is a machine's stack in gopher-lua.
type state struct {
	*gopher.LState
	machine *lua.Machine
	// result is that of the function that is returning, and panicked what ended it otherwise.
	result   lua.Value
	panicked any
	guard    *gopher.LFunction
}

func (p *program) run(m *lua.Machine) lua.Value {
	s, ok := m.Interpreter.(*state)
	if !ok {
		s = newState(m)
		m.Interpreter = s
	}
	s.Push(s.guard)
	s.Push(p.function)
	if err := s.PCall(1, 0, nil); err != nil {
		panic(s.panicked)
	}
	return s.result
}

// framesPerCall counts the guard, the function and its step.
const framesPerCall = 3

func newState(m *lua.Machine) *state {
	s := &state{machine: m, LState: gopher.NewState(gopher.Options{
		SkipOpenLibs: true, CallStackSize: framesPerCall * (lua.MaxCalls + 1), RegistrySize: 256, RegistryMaxSize: 1 << 16, RegistryGrowStep: 1024,
	})}
	s.Env.Metatable = &gopher.LUserData{Value: s}
	// The guard hands PCall an error that it leaves alone. Of any other it would make a traceback, and lose the value.
	stop := &gopher.ApiError{Object: gopher.LNil, StackTrace: "none"}
	s.guard = s.NewFunction(func(L *gopher.LState) int {
		defer func() {
			if panicked := recover(); panicked != nil {
				s.panicked = panicked
				panic(stop)
			}
		}()
		L.Call(0, 0)
		return 0
	})
	return s
}

func stateOf(L *gopher.LState) *state { return L.Env.Metatable.(*gopher.LUserData).Value.(*state) }

// The encoding of gopher-lua's LOADK.
const (
	opShift      = 26
	constantMask = 1<<18 - 1
)

// link compiles statements whose every number stands for the step that its line counts, from 1. gopher-lua searches
// its constants one by one, so they are all the same to it, and are told apart afterwards.
func link(stmts []ast.Stmt, steps []gopher.LValue) (*gopher.LFunction, error) {
	proto, err := gopher.Compile(stmts, "")
	if err != nil || len(steps) > constantMask {
		return nil, errors.New("the function is too long")
	}
	for pc, word := range proto.Code {
		if int(word>>opShift) == gopher.OP_LOADK {
			proto.Code[pc] = word&^constantMask | uint32(proto.DbgSourcePositions[pc]-1)
		}
	}
	return &gopher.LFunction{Proto: &gopher.FunctionProto{
		Code: slices.Clone(proto.Code), Constants: steps, NumUsedRegisters: proto.NumUsedRegisters,
		DbgSourcePositions: slices.Clone(proto.DbgSourcePositions),
	}}, nil
}

// Check reports whether the gopher-lua in this build does what the package relies on.
var Check = sync.OnceValue(func() error {
	chunk, err := syntax.Parse("check", []byte("local n = 0 for i = 1, 9 do if i > 4 then break end n = n + i end return n"))
	if err != nil {
		return fmt.Errorf("btlua needs github.com/yuin/gopher-lua v1.1.2: %w", err)
	}
	var m lua.Machine
	m.Init(nil, lua.Backends{Interpret: Code})
	if sum, failure := m.Try(lua.Load(chunk, lua.NewTable()).Value()); failure != nil || !sum.Equal(lua.Int(10)) {
		return errors.New("btlua needs github.com/yuin/gopher-lua v1.1.2, and cannot work with the version in this build")
	}
	return nil
})
