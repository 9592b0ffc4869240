// Package special compiles Lua leaves to Go closures.
package special

import (
	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/constant"
	"github.com/btlua/btlua/luabridge/internal/proxy"
	"github.com/btlua/btlua/luabridge/internal/sandbox"
)

// Frame is what specialised code runs on.
type Frame struct {
	Run     bt.Run
	Machine *proxy.Machine
}

// Eval is compiled code.
type Eval func(*Frame) bt.Value

// Context is what a function is specialised for.
type Context struct {
	Types     *proxy.Registry
	Use       *bt.Use
	Params    *proxy.Params
	Constants *constant.Patch
}

// Compile returns the function as closures, or else the reason that it stays on the VM.
func Compile(*lua.LFunction, Context) (Eval, string) { return nil, "nothing is specialised" }

// Explain words a panic.
func (f *Frame) Explain(panicked any) *sandbox.Error {
	_, err := f.Machine.VM.Call(proxy.Function(func(*lua.LState) int { panic(panicked) }))
	return err
}
