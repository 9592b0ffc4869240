package module

import (
	"cmp"
	"slices"

	gopher "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/gotype"
	"github.com/btlua/btlua/luabridge/internal/lua"
)

const (
	// maxDepth also ends the copy of a table that contains itself. One that is reached twice is copied, and paid for, twice.
	maxDepth = 100
	// What a call, a table and an entry cost, in units of the budget.
	callCost, tableCost, entryCost = 32, 32, 8
)

// crossing copies the values of one call.
type crossing struct {
	*State
	m     *lua.Machine
	ended bool
	// failure is the error of a script's function that the module has called.
	failure *lua.Error
}

func (c *crossing) descend(depth int) {
	if c.m.Charge(tableCost); depth >= maxDepth {
		lua.Raisef("", "cannot copy a table to or from a module: it contains itself, or is nested more than %d deep", maxDepth)
	}
}

// toModule makes tables of Go lists, maps and structs. A module can only hand a handle back.
func (c *crossing) toModule(v lua.Value, depth int) gopher.LValue {
	switch x := lua.Scalar(gotype.Unpack(c.m, v, 1)).Interface().(type) {
	case nil:
		return gopher.LNil
	case bool:
		return gopher.LBool(x)
	case float64:
		return gopher.LNumber(x)
	case string:
		c.m.Charge(len(x) / lua.BytesPerUnit)
		return gopher.LString(x)
	case int64, uint64: // a number would round it
		return gopher.LString(lua.Scalar(v).String())
	case proxy:
		return x.value
	case *lua.Function:
		return c.callback(v)
	case *lua.Table:
		c.descend(depth)
		t := c.state.CreateTable(x.Len(), 0)
		for key, value := range x.All() {
			if i, whole := lua.Integer(key); whole && i > x.Len() && i < gopher.MaxArrayIndex {
				c.m.Charge(i / lua.ValuesPerUnit) // gopher-lua fills the gap
			}
			c.m.Charge(entryCost)
			t.RawSet(c.toModule(key, depth+1), c.toModule(value, depth+1))
		}
		return t
	}
	return &gopher.LUserData{Value: c.m.Keep(v), Metatable: gopher.LNil}
}

// fromModule orders a table's keys, which a module may have taken from a Go map. The name is for a function's errors.
func (c *crossing) fromModule(v gopher.LValue, name string, depth int) lua.Value {
	switch x := v.(type) {
	case *gopher.LNilType:
		return lua.Value{}
	case gopher.LBool:
		return bt.Bool(bool(x))
	case gopher.LNumber:
		return bt.Number(float64(x))
	case gopher.LString:
		c.m.Reserve(len(x))
		return bt.String(string(x))
	case *gopher.LFunction:
		s := c.State
		return lua.NewNative(name, func(call lua.Call) lua.Value { return s.call(call.Machine, name, x, call.Args()) }).Value()
	case *gopher.LUserData:
		if ours, ok := x.Value.(lua.Value); ok {
			return ours
		}
	case *gopher.LTable:
		if c.state.GetMetaField(x, "__index") == gopher.LNil && c.state.GetMetaField(x, "__call") == gopher.LNil {
			return c.table(x, name, depth)
		}
	}
	return bt.Object(proxy{c.State, v})
}

func (c *crossing) table(from *gopher.LTable, name string, depth int) lua.Value {
	c.descend(depth)
	var keys []gopher.LValue
	from.ForEach(func(key, _ gopher.LValue) {
		c.m.Charge(2 * entryCost)
		keys = append(keys, key)
	})
	slices.SortFunc(keys, func(a, b gopher.LValue) int {
		x, _ := a.(gopher.LNumber)
		y, _ := b.(gopher.LNumber)
		s, _ := a.(gopher.LString)
		t, _ := b.(gopher.LString)
		return cmp.Or(cmp.Compare(a.Type(), b.Type()), cmp.Compare(x, y), cmp.Compare(s, t))
	})
	t := lua.NewTable()
	for _, key := range keys {
		value, inner := from.RawGet(key), name
		if value.Type() == gopher.LTFunction {
			inner += "." + key.String()
		}
		if value == from { // as a class is its own __index
			c.m.RawSet(t, c.fromModule(key, name, depth+1), t.Value(), nil)
		} else {
			c.m.RawSet(t, c.fromModule(key, name, depth+1), c.fromModule(value, inner, depth+1), nil)
		}
	}
	return t.Value()
}

// above copies what is on the state's stack above base.
func (c *crossing) above(base int, name string) (values []lua.Value) {
	for i := base + 1; i <= c.state.GetTop(); i++ {
		values = append(values, c.fromModule(c.state.Get(i), name, 0))
	}
	return values
}

// callback lends a script's function to the module, until the call returns.
func (c *crossing) callback(fn lua.Value) gopher.LValue {
	return c.state.NewFunction(func(L *gopher.LState) (count int) {
		if c.ended || L != c.state {
			L.RaiseError("a script's function was called after the call that it was passed to, or from a coroutine")
		}
		if c.m.Fuel = c.meter.fuel.Load(); c.failure == nil {
			c.failure = c.m.Protect(true, func() {
				results := []lua.Value{lua.Call{Machine: c.m}.Callback(viaModule, fn, c.above(0, "function")...)}
				if lua.Several.Is(results[0]) {
					results = slices.Clone(c.m.Results)
				}
				for _, v := range results {
					L.Push(c.toModule(v, 0))
				}
				count = len(results)
			})
		}
		if c.meter.fuel.Store(c.m.Fuel); c.failure != nil {
			L.RaiseError("%s", c.failure.Message)
		}
		return count
	})
}

var viaModule = lua.Via("a module")
