package gotype

import (
	"math"
	"reflect"
	"slices"
	"unsafe"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/lua"
)

// scalars returns the short cut for a method of a handle whose other parameters, up to three, are numbers, booleans or
// handles, so that each has a register, and whose results are in a few more. For any other it returns nil.
func (s *signature) scalars(f *Method) lua.Scalars {
	isScalar := func(p place) bool { return p.Kind != reflect.Invalid && p.Kind != reflect.String }
	if len(s.in) > 4 || s.in[0].Kind != reflect.Pointer || !s.few || f.sized || slices.ContainsFunc(s.in, func(p place) bool { return !isScalar(p) }) {
		return nil
	}
	form := 1 << (len(s.in) - 1)
	for k, p := range s.in[1:] {
		if p.Kind == reflect.Float64 || p.Kind == reflect.Float32 {
			form |= 1 << k
		}
	}
	return [...]func(*signature, *Method) lua.Scalars{
		inRegister[[1]byte], inRegister[[2]byte], inRegister[[3]byte], inRegister[[4]byte], inRegister[[5]byte],
		inRegister[[6]byte], inRegister[[7]byte], inRegister[[8]byte], inRegister[[9]byte], inRegister[[10]byte],
		inRegister[[11]byte], inRegister[[12]byte], inRegister[[13]byte], inRegister[[14]byte], inRegister[[15]byte],
	}[form-1](s, f)
}

// register returns an argument as a register holds it, and whether it plainly fits.
func register(m *lua.Machine, l *lua.Layout, v lua.Value, float bool) (bits uint64, ok bool) {
	lua.Do(func() {
		if f, isNumber := v.Number(); !float {
			if bits, ok = m.Bits(l, v); !ok {
				bits, ok = m.OtherBits(l, v)
			}
		} else if bits, ok = math.Float64bits(f), isNumber; l.Kind == reflect.Float32 {
			bits, ok = uint64(math.Float32bits(float32(f))), isNumber && math.Abs(f) <= math.MaxFloat32
		}
	})
	return bits, ok
}

// inRegister has in the size of Form a bit for each parameter that is a float, and one above the last, so that the choice
// of registers is folded. The receiver is known to be of the method's type.
//
//go:noinline
func inRegister[Form any](s *signature, f *Method) lua.Scalars {
	_, code := lua.Parts(f.fn)
	with := &struct {
		call        fewRegisters
		in          [3]lua.Layout
		open, float bool
		*signature
		method *Method
	}{call: *(*fewRegisters)(unsafe.Pointer(&code)), open: f.public && !f.Owner.wary, signature: s, method: f}
	for k, p := range s.in[1:] {
		with.in[k] = *p.Layout
	}
	with.float = len(s.out) == 1 && s.out[0].Kind == reflect.Float64
	return func(m *lua.Machine, self, a, b, c lua.Value) lua.Value {
		form := unsafe.Sizeof(*new(Form))
		_, receiver := lua.Parts(self)
		if m.InArena(receiver) || !with.open && !m.IsActor(self) {
			return lua.Proceed.Value()
		}
		var p, q, r uint64
		var ok bool
		if form >= 2 {
			if p, ok = register(m, &with.in[0], a, form&1 != 0); !ok {
				return lua.Proceed.Value()
			}
		}
		if form >= 4 {
			if q, ok = register(m, &with.in[1], b, form&2 != 0); !ok {
				return lua.Proceed.Value()
			}
		}
		if form >= 8 {
			if r, ok = register(m, &with.in[2], c, form&4 != 0); !ok {
				return lua.Proceed.Value()
			}
		}
		var i1, i2, i3, x0, x1, x2 uint64
		switch form & 7 { // a parameter that is not there is 0, and goes last, so it may count as either
		case 0b000:
			i1, i2, i3 = p, q, r
		case 0b001:
			x0, i1, i2 = p, q, r
		case 0b010:
			i1, x0, i2 = p, q, r
		case 0b011:
			x0, x1, i1 = p, q, r
		case 0b100:
			i1, i2, x0 = p, q, r
		case 0b101:
			x0, i1, x1 = p, q, r
		case 0b110:
			i1, x0, x1 = p, q, r
		default:
			x0, x1, x2 = p, q, r
		}
		n0, n1, n2, n3, z0, z1, z2, z3 := with.call(i(receiver), i(i1), i(i2), i(i3), math.Float64frombits(x0), math.Float64frombits(x1), math.Float64frombits(x2), 0)
		if with.float {
			return bt.Number(z0)
		}
		if len(with.out) == 0 {
			return m.Return()
		}
		with.keep(&m.Registers, n0, n1, n2, n3, z0, z1, z2, z3)
		return with.results(with.method, m, unsafe.Pointer(&m.Registers))
	}
}
