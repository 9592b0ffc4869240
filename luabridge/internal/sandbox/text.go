package sandbox

import (
	"fmt"

	lua "github.com/yuin/gopher-lua"
)

// maxScratch is the largest buffer that a VM keeps between uses.
const maxScratch = 16 << 10

// text builds a string within MaxString and the budget.
type text struct {
	vm    *VM
	bytes []byte
}

// newText borrows the VM's buffer, which finish returns. A text built inside
// another, by a callback, finds none and allocates its own.
func (vm *VM) newText() text {
	t := text{vm, vm.scratch[:0]}
	vm.scratch = nil
	return t
}

// reserve pays for part of a string, and refuses a total that is too long.
func (vm *VM) reserve(part, total int) {
	if total > MaxString {
		Raise(fmt.Sprintf("the string would be longer than %d bytes", MaxString), "look for a string that grows without end")
	}
	vm.Charge(part / bytesPerUnit)
}

func (t *text) add(s string) {
	t.vm.reserve(len(s)+bytesPerUnit, len(t.bytes)+len(s))
	t.bytes = append(t.bytes, s...)
}

// addValue adds a value for which isText holds.
func (t *text) addValue(v lua.LValue) {
	if n, ok := v.(lua.LNumber); ok {
		t.bytes = appendNumber(t.bytes, float64(n))
		t.vm.reserve(costFormat*bytesPerUnit, len(t.bytes))
		return
	}
	s, _ := asString(v)
	t.add(s)
}

func (t *text) finish() lua.LValue {
	t.vm.reserve(len(t.bytes)+costString*bytesPerUnit, len(t.bytes))
	if cap(t.bytes) <= maxScratch {
		t.vm.scratch = t.bytes
	}
	return lua.LString(t.bytes)
}

// toString is Lua's tostring. It shows no addresses, so it is the same on every run.
func (s *state) toString(v lua.LValue) string {
	switch v := v.(type) {
	case lua.LNumber:
		s.vm.Charge(costFormat)
		return FormatNumber(float64(v))
	case *lua.LTable:
		if m := metamethod(v, "__tostring"); !isNil(m) {
			text, ok := asString(s.call(m, v))
			if !ok {
				panic(failure("'__tostring' must return a string"))
			}
			return text
		}
		s.vm.Charge(2 * costFormat)
		return fmt.Sprintf("table: 0x%08x", s.vm.serial(v))
	case *lua.LFunction:
		s.vm.Charge(2 * costFormat)
		if v.IsG {
			return "function: builtin"
		}
		return fmt.Sprintf("function: %s:%d", v.Proto.SourceName, v.Proto.LineDefined)
	case *lua.LUserData, *lua.LState, lua.LChannel:
		return v.Type().String()
	}
	return v.String()
}
