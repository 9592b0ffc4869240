// Package proxy is all that scripts see of the host: values crossing both ways, handles to Go values with one typed
// thunk for each field and method, and the bb, p and run of a leaf. The VM and specialised leaves use the same thunks.
package proxy

import (
	"cmp"
	"strconv"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/bt"
)

// smallNumbers are boxed once, since the VM wants every number in an interface.
var smallNumbers = func() (boxed [256]lua.LValue) {
	for i := range boxed {
		boxed[i] = lua.LNumber(i)
	}
	return boxed
}()

// Number boxes a number for the VM.
func Number(f float64) lua.LValue {
	if i := uint8(int64(f)); i != 0 && float64(i) == f {
		return smallNumbers[i]
	}
	return lua.LNumber(f)
}

// StatusValue returns a status as scripts write it, always at the same address, so that it is quick to recognise.
func StatusValue(s bt.Status) bt.Value { return statusValues[s] }

var statusValues = [...]bt.Value{
	bt.Success: bt.String(bt.Success.String()), bt.Failure: bt.String(bt.Failure.String()), bt.Running: bt.String(bt.Running.String()),
}

// ToLua converts a value for the VM.
func (r *Registry) ToLua(v bt.Value) lua.LValue {
	if f, ok := v.Number(); ok {
		return Number(f)
	}
	switch x := v.Object().(type) {
	case nil:
		return scalarToLua(v)
	case Table:
		return x.Lua
	case *Record:
		return x.spill(r)
	case bt.Blackboard:
		return Board{x}
	case lua.LValue:
		return x
	case sealed:
		return r.object(x.inner, true)
	default:
		return r.object(x, false)
	}
}

func scalarToLua(v bt.Value) lua.LValue {
	if s, ok := v.Text(); ok {
		return lua.LString(s)
	}
	switch x := v.Interface().(type) {
	case bool:
		return lua.LBool(x)
	case int64:
		return id{x < 0, uint64(x)}
	case uint64:
		return id{false, x}
	}
	return lua.LNil
}

// FromLua converts a value from the VM. Functions, and values that only the VM knows, are held as they are.
func FromLua(v lua.LValue) bt.Value {
	switch x := v.(type) {
	case lua.LNumber:
		return bt.Number(float64(x))
	case lua.LString:
		return bt.String(string(x))
	case lua.LBool:
		return bt.Bool(bool(x))
	case *lua.LNilType, nil:
		return bt.Value{}
	case *lua.LTable:
		return bt.Object(Table{x})
	case object:
		return x.value()
	case structCopy:
		return bt.Object(x.boxed)
	case id:
		return x.value()
	case Board:
		return bt.Object(x.Blackboard)
	case Constant:
		return x.Value()
	}
	return bt.Object(v)
}

// Constant is an LValue that stands for a Go value of package bt, such as a From.
type Constant interface{ Value() bt.Value }

// Opaque gives a struct what it needs to be an LValue that is not a table.
type Opaque struct{}

// Type implements lua.LValue.
func (Opaque) Type() lua.LValueType { return lua.LTUserData }

// id is an integer that a Lua number would round. It can be stored, compared, printed and passed back.
type id struct {
	negative bool
	bits     uint64
}

func (id) Type() lua.LValueType { return lua.LTUserData }

func (i id) value() bt.Value {
	if i.negative {
		return bt.Int(int64(i.bits))
	}
	return bt.Uint(i.bits)
}

func (i id) String() string {
	if i.negative {
		return strconv.FormatInt(int64(i.bits), 10)
	}
	return strconv.FormatUint(i.bits, 10)
}

func (i id) Text() string { return i.String() }

func (i id) Compare(other lua.LValue) (int, bool) {
	switch o := other.(type) {
	case lua.LNumber:
		f, _ := strconv.ParseFloat(i.String(), 64)
		return cmp.Compare(f, float64(o)), true
	case id:
		if i.negative == o.negative {
			return cmp.Compare(i.bits, o.bits), true
		}
		if i.negative {
			return -1, true
		}
		return 1, true
	}
	return 0, false
}

func (i id) Index(*lua.LState, lua.LValue) lua.LValue {
	Raisef("", "attempt to index the id %v", i)
	return nil
}

func (i id) SetIndex(L *lua.LState, key, _ lua.LValue) { i.Index(L, key) }
