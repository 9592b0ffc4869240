package special

import (
	"slices"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/proxy"
	"github.com/btlua/btlua/luabridge/internal/sandbox"
)

// Frame is what specialised code runs on. One serves a worker, because such code never calls itself or other such code.
type Frame struct {
	Run     bt.Run
	Machine *proxy.Machine

	// site is the last operation to begin that may panic.
	site *site
	// actorType and handleType are the last types found to need no conversion, and to compare by address.
	actorType, handleType uintptr
	results               []bt.Value
	arguments, returned   []lua.LValue
	text                  []byte
	// registers holds the local variables. It is as long as a register's number can be, so it needs no bounds checks.
	registers [1 << 8]bt.Value
	arena     proxy.Arena
}

// Eval is a compiled expression, or a compiled statement, which gives a signal or the function's result.
type Eval func(*Frame) bt.Value

type signal struct{ name string }

// Values that no script can make.
var (
	// proceed and leave end a statement that did not return, and one that broke out of its loop.
	proceed = bt.Object(&signal{"proceed"})
	leave   = bt.Object(&signal{"leave"})
	// several is the result of a call, where all of them are wanted, that did not give exactly one. They are in results.
	several = bt.Object(&signal{"several"})
)

// site is a place in a script, with the VM's own version of the operation there.
type site struct {
	file      string
	line      int
	params    *proxy.Params
	operation func() *lua.LFunction
	// traceback has a line for the function that the site is in, and for each that it is compiled into.
	traceback []string
}

// at makes s the current site, and returns the machine, ready to run.
func (f *Frame) at(s *site) *proxy.Machine {
	f.site = s
	f.Machine.Begin(f.Run, s.params)
	return f.Machine
}

// charge pays for work whose size is known only as it is done.
func (f *Frame) charge(s *site, units int) {
	if units != 0 {
		f.spend(s, units)
	}
}

//go:noinline
func (f *Frame) spend(s *site, units int) { f.at(s).VM.Charge(units) }

func (f *Frame) actor() bt.Value {
	x := f.Run.Actor()
	if proxy.Split(x).Type == f.actorType {
		return bt.Object(x)
	}
	v := bt.ValueOf(x)
	if v.Identical(bt.Object(x)) {
		f.actorType = proxy.Split(x).Type
	}
	return v
}

// keep returns v in the form in which it may be stored.
func (f *Frame) keep(v bt.Value) bt.Value {
	if _, ok := v.Number(); ok {
		return v
	}
	return f.Machine.Keep(f.arena.Lasting(v, f.Machine.Registry))
}

// lua converts v for the VM, which may keep it.
func (f *Frame) lua(v bt.Value) lua.LValue {
	return f.Machine.ToLua(f.arena.Lasting(v, f.Machine.Registry))
}

// Begin readies the frame for one call of a compiled function.
func (f *Frame) Begin(r bt.Run) {
	f.Run = r
	f.arena.Reset()
}

// perform has the VM do the site's operation, and returns the first result.
func (f *Frame) perform(s *site, operands ...bt.Value) bt.Value {
	result, err := f.at(s).VM.Call(s.operation(), f.toLua(operands)...)
	if err != nil {
		panic(err)
	}
	return proxy.FromLua(result)
}

// performOpen is perform for all of the results.
func (f *Frame) performOpen(s *site, operands ...bt.Value) bt.Value {
	return f.callOpen(s, s.operation(), operands)
}

func (f *Frame) callOpen(s *site, fn lua.LValue, operands []bt.Value) bt.Value {
	var err *sandbox.Error
	if f.returned, err = f.at(s).VM.CallMulti(fn, f.returned[:0], f.toLua(operands)...); err != nil {
		panic(err)
	}
	if len(f.returned) == 1 {
		return proxy.FromLua(f.returned[0])
	}
	f.results = f.results[:0]
	for _, v := range f.returned {
		f.results = append(f.results, proxy.FromLua(v))
	}
	return several
}

func (f *Frame) toLua(operands []bt.Value) []lua.LValue {
	f.arguments = f.arguments[:0]
	for _, v := range operands {
		if !v.Identical(several) {
			f.arguments = append(f.arguments, f.lua(v))
			continue
		}
		for _, result := range f.results {
			f.arguments = append(f.arguments, f.lua(result))
		}
	}
	return f.arguments
}

// result returns the i'th of the values that v stands for.
func (f *Frame) result(v bt.Value, i int) bt.Value {
	switch {
	case v.Identical(several) && i < len(f.results):
		return f.results[i]
	case v.Identical(several) || i > 0:
		return bt.Value{}
	}
	return v
}

// Explain words a panic of specialised code as the VM would have, with the line and the calls that led there.
func (f *Frame) Explain(panicked any) *sandbox.Error {
	err, _ := panicked.(*sandbox.Error)
	if err == nil || err.File == "" {
		_, err = f.Machine.VM.Call(proxy.Function(func(*lua.LState) int { panic(panicked) }))
	}
	if f.site == nil {
		return err
	}
	outer := f.site.traceback
	if last := len(err.Traceback) - 1; err.File == "" {
		err.File, err.Line = f.site.file, f.site.line
	} else if last >= 0 && err.Traceback[last] == sandbox.TracebackLine(f.site.operation(), f.site.line) {
		err.Traceback = err.Traceback[:last]
	} else {
		outer = outer[1:] // the site was a tail call
	}
	err.Traceback = slices.Concat(err.Traceback, outer)
	return err
}
