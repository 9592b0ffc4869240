package special

import (
	"math"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/proxy"
	"github.com/btlua/btlua/luabridge/internal/sandbox"
)

var (
	ofOneNumber = map[string]func(float64) float64{
		"math.abs": math.Abs, "math.ceil": math.Ceil, "math.floor": math.Floor,
		"math.sin": math.Sin, "math.cos": math.Cos, "math.tan": math.Tan, "math.exp": math.Exp, "math.log": math.Log,
		"math.asin": math.Asin, "math.acos": math.Acos, "math.atan": math.Atan,
	}
	ofTwoNumbers = map[string]func(x, y float64) float64{
		"math.atan2": math.Atan2, "math.pow": math.Pow,
		"math.min": func(x, y float64) float64 { return pick(y < x, y, x) },
		"math.max": func(x, y float64) float64 { return pick(y > x, y, x) },
	}
)

func pick(first bool, x, y float64) float64 {
	if first {
		return x
	}
	return y
}

// builtin compiles the plain case of a call to the library, or returns nil.
func builtin(call invocation, callee operand, args []operand) Eval {
	name, fn, evals := callee.builtin(), callee.value, evalsOf(args)
	switch one, two := ofOneNumber[name], ofTwoNumbers[name]; {
	case name == "math.sqrt" && len(args) == 1: // an instruction, and in most measures of distance
		first := evals[0]
		return func(f *Frame) bt.Value {
			a := first(f)
			if x, ok := a.Number(); ok {
				return bt.Number(math.Sqrt(x))
			}
			return call.viaVM(f, fn, a)
		}
	case one != nil && len(args) == 1:
		first := evals[0]
		return func(f *Frame) bt.Value {
			a := first(f)
			if x, ok := a.Number(); ok {
				return bt.Number(one(x))
			}
			return call.viaVM(f, fn, a)
		}
	case two != nil && len(args) == 2:
		first, second := evals[0], evals[1]
		return func(f *Frame) bt.Value {
			a, b := first(f), second(f)
			x, isX := a.Number()
			if y, isY := b.Number(); isX && isY {
				return bt.Number(two(x, y))
			}
			return call.viaVM(f, fn, a, b)
		}
	}
	plain := others[name]
	if plain == nil || len(args) > len(arguments{}) {
		return nil
	}
	return func(f *Frame) bt.Value {
		var args arguments
		given := evaluate(f, evals, args[:0])
		if len(given) == 0 || !given[len(given)-1].Identical(several) {
			if v, ok := plain(f, call, args, len(given)); ok {
				return v
			}
		}
		return call.viaVM(f, append([]bt.Value{fn}, given...)...)
	}
}

// others holds more plain cases. Each reports, before it has any effect, whether the arguments are one.
var others = map[string]func(f *Frame, call invocation, args arguments, count int) (bt.Value, bool){
	"assert": func(_ *Frame, call invocation, args arguments, count int) (bt.Value, bool) {
		return args[0], args[0].Truthy() && (count == 1 || !call.open)
	},
	"type": func(f *Frame, _ invocation, args arguments, count int) (bt.Value, bool) {
		switch args[0].Object().(type) {
		case proxy.Table, *proxy.Record:
			return bt.String(lua.LTTable.String()), true
		}
		return bt.String(f.Machine.ToLua(args[0]).Type().String()), count > 0
	},
	"math.random": func(f *Frame, call invocation, args arguments, count int) (bt.Value, bool) {
		if count == 0 {
			return bt.Number(f.at(call.site).VM.RandomFraction()), true
		}
		low, high := bt.Number(1), args[0]
		if count == 2 {
			low, high = args[0], args[1]
		}
		from, isFrom := proxy.SmallInt(low)
		to, isTo := proxy.SmallInt(high)
		if count > 2 || !isFrom || !isTo || from > to {
			return bt.Value{}, false
		}
		return bt.Number(float64(f.at(call.site).VM.RandomBetween(from, to))), true
	},
	"table.insert": func(f *Frame, call invocation, args arguments, count int) (bt.Value, bool) { //nolint:unparam // as the others
		t, ok := args[0].Object().(proxy.Table)
		if !ok || count != 2 || call.open || sandbox.Frozen(t.Lua) {
			return bt.Value{}, false
		}
		f.at(call.site).VM.RawSet(t.Lua, proxy.Number(float64(t.Len()+1)), f.lua(args[1]))
		return bt.Value{}, true
	},
}
