package gotype

import (
	"math"
	"reflect"
	"slices"
	"unsafe"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/lua"
)

// scalars returns the short cut for a method of a handle whose other parameters, up to three, and results are numbers,
// booleans or handles, so that each has a register and none need go through memory. For any other it returns nil.
func (s *signature) scalars(f *Method) lua.Scalars {
	isScalar := func(p place) bool { return p.Kind != reflect.Invalid && p.Kind != reflect.String }
	if len(s.in) > 4 || s.in[0].Kind != reflect.Pointer || len(s.out) > 4 || s.hasPointers ||
		slices.ContainsFunc(slices.Concat(s.in, s.out), func(p place) bool { return !isScalar(p) }) {
		return nil
	}
	floats := 0
	for k, p := range s.in[1:] {
		if p.Kind == reflect.Float64 || p.Kind == reflect.Float32 {
			floats |= 1 << k
		}
	}
	return [...]func(*signature, *Method) lua.Scalars{
		inRegister[[0]byte], inRegister[[1]byte], inRegister[[2]byte], inRegister[[3]byte],
		inRegister[[4]byte], inRegister[[5]byte], inRegister[[6]byte], inRegister[[7]byte],
	}[floats](s, f)
}

// inRegister has in the size of Floats a bit for each parameter that is one, so that the choice of registers is folded.
//
//go:noinline
func inRegister[Floats any](s *signature, f *Method) lua.Scalars {
	_, code := lua.Parts(f.fn)
	with := &struct {
		call        fewRegisters
		in          [4]lua.Layout
		count       int
		open, float bool
	}{call: *(*fewRegisters)(unsafe.Pointer(&code)), count: len(s.in) - 1, open: f.public && !f.Owner.wary}
	for k, p := range s.in {
		with.in[k] = *p.Layout
	}
	with.float = len(s.out) == 1 && s.out[0].Kind == reflect.Float64
	return func(m *lua.Machine, self, a, b, c lua.Value) lua.Value {
		receiver, ok := m.Bits(&with.in[0], self)
		if !ok || !with.open && !m.IsActor(self) {
			return lua.Proceed.Value()
		}
		var p, q, r uint64
		if with.count > 0 {
			if p, ok = m.Bits(&with.in[1], a); !ok {
				p, ok = m.OtherBits(&with.in[1], a)
			}
		}
		if with.count > 1 && ok {
			if q, ok = m.Bits(&with.in[2], b); !ok {
				q, ok = m.OtherBits(&with.in[2], b)
			}
		}
		if with.count > 2 && ok {
			if r, ok = m.Bits(&with.in[3], c); !ok {
				r, ok = m.OtherBits(&with.in[3], c)
			}
		}
		if !ok {
			return lua.Proceed.Value()
		}
		var i1, i2, i3, x0, x1, x2 uint64
		switch unsafe.Sizeof(*new(Floats)) {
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
		out := &m.Registers
		out.Ints[0], out.Ints[1], out.Ints[2], out.Ints[3], out.Floats[0], out.Floats[1], out.Floats[2], out.Floats[3] = n0, n1, n2, n3, z0, z1, z2, z3
		return s.results(f, m, unsafe.Pointer(out))
	}
}
