package sandbox

import (
	"fmt"
	"math"
	"strings"

	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"
)

// call is a call of a library function. Arguments count from 1.
type call struct {
	*state
	count int
}

type libraryFunction struct {
	name string
	body func(call) int
}

// builtinName marks a library function, as its only upvalue.
type builtinName struct {
	private
	name string
}

func builtin(name string, body func(call) int) *lua.LFunction {
	mark := &lua.Upvalue{}
	mark.SetValue(&builtinName{name: name})
	return &lua.LFunction{IsG: true, Upvalues: []*lua.Upvalue{mark}, GFunction: func(L *lua.LState) int {
		s := stateOf(L)
		count := s.Reg.Top - s.CurrentFrame.LocalBase
		s.vm.Charge(costCall + count/valuesPerUnit)
		return body(call{s, count})
	}}
}

// Builtin returns the name of a library function, such as "math.floor", or "".
func Builtin(fn *lua.LFunction) string {
	if fn.IsG && len(fn.Upvalues) == 1 {
		if mark, ok := fn.Upvalues[0].Value().(*builtinName); ok {
			return mark.name
		}
	}
	return ""
}

func library(name string, functions []libraryFunction) *lua.LTable {
	t := newTable()
	for _, f := range functions {
		Put(t, lua.LString(f.name), builtin(strings.TrimPrefix(name+"."+f.name, "."), f.body))
	}
	return t
}

// give returns values from the function.
func (c call) give(values ...lua.LValue) int {
	for _, v := range values {
		c.L.Push(v)
	}
	return len(values)
}

func (c call) arg(n int) lua.LValue {
	if n > c.count {
		return lua.LNil
	}
	return c.Reg.Array[c.CurrentFrame.LocalBase+n-1]
}

func (c call) badArgument(n int, problem string) *Error {
	name := Builtin(c.CurrentFrame.Fn)
	if written := c.written(); written != nil && written.Func == nil && n > 1 {
		n-- // the receiver is not counted
	}
	return failure("bad argument #%d to '%s' (%s)", n, name[strings.IndexByte(name, '.')+1:], problem)
}

// written returns the source of this call, if a script made it directly.
func (c call) written() *ast.FuncCallExpr {
	caller := c.CurrentFrame.Parent
	if caller == nil || caller.Fn.IsG {
		return nil
	}
	if at := c.site(); at != nil {
		written, _ := at.node.(*ast.FuncCallExpr)
		return written
	}
	return nil
}

func (c call) expected(n int, want string) *Error {
	got := "no value"
	if n <= c.count {
		got = c.arg(n).Type().String()
	}
	return c.badArgument(n, fmt.Sprintf("%s expected, got %s", want, got))
}

func (c call) value(n int) lua.LValue {
	if n > c.count {
		panic(c.badArgument(n, "value expected"))
	}
	return c.arg(n)
}

func (c call) number(n int) float64 {
	if f, ok := c.arg(n).(lua.LNumber); ok {
		return float64(f)
	}
	f, ok := c.vm.toNumber(c.arg(n))
	if !ok {
		panic(c.expected(n, "number"))
	}
	return f
}

// integer truncates an argument, and clamps it so that sums cannot overflow.
func (c call) integer(n int) int {
	const limit = min(1<<53, math.MaxInt/4)
	f := c.number(n)
	if math.IsNaN(f) {
		return 0
	}
	return int(max(-limit, min(f, limit)))
}

func (c call) integerOr(n, fallback int) int {
	if isNil(c.arg(n)) {
		return fallback
	}
	return c.integer(n)
}

func (c call) string(n int) string {
	if s, ok := c.arg(n).(lua.LString); ok {
		return string(s)
	}
	s, ok := asString(c.arg(n))
	if !ok {
		panic(c.expected(n, "string"))
	}
	c.vm.Charge(costFormat)
	return s
}

// table returns the first argument, a table.
func (c call) table() *lua.LTable {
	t, ok := c.arg(1).(*lua.LTable)
	if !ok {
		panic(c.expected(1, "table"))
	}
	return t
}

// writable returns the first argument, a table that is not frozen.
func (c call) writable() *lua.LTable {
	t := c.table()
	if !Frozen(t) {
		return t
	}
	if written := c.written(); written != nil && written.Func != nil && len(written.Args) > 0 {
		panic(frozenError(Describe(written.Args[0])))
	}
	panic(frozenError(""))
}

// list returns the first argument, a table or a Sized Object.
func (c call) list() sequence {
	items, ok := asList(c.arg(1))
	if !ok {
		panic(c.expected(1, "table"))
	}
	return items
}
