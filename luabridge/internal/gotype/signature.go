package gotype

import (
	"math"
	"reflect"
	"runtime"
	"slices"
	"sync"
	"unsafe"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge/internal/lua"
	"github.com/btlua/btlua/luabridge/internal/lua/syntax"
)

// On amd64 and arm64, Go passes integers, pointers and floats in registers, each kind in order and structs field by
// field, and anything that holds an array on the stack. So a function of any signature can be called as one that takes
// and gives all of those registers and a block of stack, once its arguments have been put in their places.
// Where that does not hold, and for a signature that needs more room than a frame has, reflection serves.

const (
	registers  = len(frame{}.Ints)
	stackWords = len(frame{}.Stack)
)

type frame = lua.Registers

// signature says where in a frame a function's parameters and results are.
type signature struct {
	in, out []place
	invoke  func(fn unsafe.Pointer, f *frame, s *signature)
	// pointers has all bits set for each of the integer results that is a pointer.
	pointers    [registers]uintptr
	hasPointers bool
	// few says that it is called as fewRegisters.
	few bool
}

// place is where one parameter or result is: as it is in memory at an offset, or else in pieces.
type place struct {
	*lua.Layout
	offset uintptr
	pieces []piece
}

// piece is a field of a struct, and the register that it goes in.
type piece struct{ inValue, inFrame, size uintptr }

// assignment hands out a frame's registers and stack.
type assignment struct {
	ints, floats, stack uintptr
	pointers            [registers]uintptr
	fails               bool
}

func inRegisters(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Array:
		return t.Len() == 0 || t.Len() == 1 && inRegisters(t.Elem())
	case reflect.Struct:
		for f := range t.Fields() {
			if !inRegisters(f.Type) {
				return false
			}
		}
	default:
	}
	return true
}

func (a *assignment) assign(r *Registry, t reflect.Type) place {
	p := place{Layout: r.newLayout(t, loose)}
	if a.fails = a.fails || t.Size() > maxStored || t.Size() == 0; a.fails {
		return p
	}
	if !inRegisters(t) {
		align := uintptr(t.Align())
		start := (a.stack + align - 1) / align * align
		p.offset, a.stack = unsafe.Offsetof(frame{}.Stack)+start, start+t.Size()
		a.fails = int(a.stack) > 8*stackWords || newCopier(t, 0).pointers != nil
		return p
	}
	eachScalar(t, 0, func(kind reflect.Kind, offset, size uintptr) {
		next, first := &a.ints, unsafe.Offsetof(frame{}.Ints)
		if kind == reflect.Float32 || kind == reflect.Float64 {
			next, first = &a.floats, unsafe.Offsetof(frame{}.Floats)
		}
		if a.fails = a.fails || int(*next) >= registers; kind == reflect.Pointer && !a.fails {
			a.pointers[*next] = math.MaxUint
		}
		p.pieces = append(p.pieces, piece{offset, first + 8**next, size})
		*next++
	})
	if len(p.pieces) == 0 {
		a.fails = true
		return p
	}
	p.offset = p.pieces[0].inFrame
	if t.Size() <= 8*uintptr(len(p.pieces)) && !slices.ContainsFunc(p.pieces, func(x piece) bool { return x.inFrame != p.offset+x.inValue }) {
		p.pieces = nil
	}
	return p
}

// newSignature returns nil for a function that must be called by reflection.
func (r *Registry) newSignature(t reflect.Type) *signature {
	if !conventionHolds() {
		return nil
	}
	return r.layOut(t)
}

func (r *Registry) layOut(t reflect.Type) *signature {
	s := &signature{}
	var in, out assignment
	for param := range t.Ins() {
		s.in = append(s.in, in.assign(r, param))
	}
	for result := range t.Outs() {
		s.out = append(s.out, out.assign(r, result))
	}
	if in.fails || out.fails {
		return nil
	}
	s.pointers, s.hasPointers = out.pointers, out.pointers != [registers]uintptr{}
	// Results on the stack follow the arguments there, so there is a way to call for each size of those.
	s.invoke = [...]func(unsafe.Pointer, *frame, *signature){
		withStack[[0]uint32], withStack[[2]uint32], withStack[[4]uint32], withStack[[6]uint32], withStack[[8]uint32],
		withStack[[10]uint32], withStack[[12]uint32], withStack[[14]uint32], withStack[[16]uint32],
	}[(in.stack+7)/8]
	if s.few = max(in.ints, in.floats, out.ints, out.floats) <= 4 && in.stack+out.stack == 0; s.few {
		s.invoke = withFewRegisters
	}
	return s
}

type (
	i            = uintptr
	x            = float64
	fewRegisters = func(i, i, i, i, x, x, x, x) (i, i, i, i, x, x, x, x)
)

func withFewRegisters(fn unsafe.Pointer, f *frame, s *signature) {
	call := *(*fewRegisters)(unsafe.Pointer(&fn))
	n0, n1, n2, n3, z0, z1, z2, z3 := call(f.Ints[0], f.Ints[1], f.Ints[2], f.Ints[3], f.Floats[0], f.Floats[1], f.Floats[2], f.Floats[3])
	s.keep(f, n0, n1, n2, n3, z0, z1, z2, z3)
}

// keep puts results in a frame. Until it has, the collector would miss those that are pointers, so it must not run.
//
//go:nosplit
func (s *signature) keep(f *frame, n0, n1, n2, n3 i, z0, z1, z2, z3 x) {
	if p := &s.pointers; s.hasPointers {
		f.Held[0], f.Held[1], f.Held[2], f.Held[3] = asPointer(n0&p[0]), asPointer(n1&p[1]), asPointer(n2&p[2]), asPointer(n3&p[3])
	}
	f.Ints[0], f.Ints[1], f.Ints[2], f.Ints[3], f.Floats[0], f.Floats[1], f.Floats[2], f.Floats[3] = n0, n1, n2, n3, z0, z1, z2, z3
}

func withStack[Args any](fn unsafe.Pointer, f *frame, s *signature) {
	call := *(*func(i, i, i, i, i, i, i, i, x, x, x, x, x, x, x, x, Args) (i, i, i, i, i, i, i, i, x, x, x, x, x, x, x, x, [stackWords]uint64))(unsafe.Pointer(&fn))
	n, z, p := &f.Ints, &f.Floats, &s.pointers
	var r [registers]i
	r[0], r[1], r[2], r[3], r[4], r[5], r[6], r[7], z[0], z[1], z[2], z[3], z[4], z[5], z[6], z[7], f.Stack = call(
		n[0], n[1], n[2], n[3], n[4], n[5], n[6], n[7], z[0], z[1], z[2], z[3], z[4], z[5], z[6], z[7], *(*Args)(unsafe.Pointer(&f.Stack)))
	for k := 0; k < registers && s.hasPointers; k++ {
		f.Held[k] = asPointer(r[k] & p[k])
	}
	f.Ints = r
}

func (s *signature) call(method *Method, m *lua.Machine, args []lua.Value, fn lua.Value) lua.Value {
	var decoded []reflect.Value
	room := unsafe.Pointer(&m.Registers)
	for k := range s.in {
		p, v := &s.in[k], argAt(args, k)
		if bits, ok := m.Bits(p.Layout, v); ok {
			*(*uint64)(unsafe.Add(room, p.offset)) = bits
		} else if p.Kind == reflect.Pointer || !p.store(m, room, v) {
			decoded = append(decoded, method.decode(m, k, v))
			p.scatter(room, decoded[len(decoded)-1].Addr().UnsafePointer())
		}
	}
	_, code := lua.Parts(fn)
	s.invoke(code, (*frame)(room), s)
	runtime.KeepAlive(decoded)
	return s.results(method, m, room)
}

func (p *place) store(m *lua.Machine, f unsafe.Pointer, v lua.Value) bool {
	if p.pieces == nil {
		return p.Store(m, unsafe.Add(f, p.offset), v)
	}
	var room [maxStored / 8]uint64
	whole := hide(unsafe.Pointer(&room))
	if !p.Store(m, whole, v) {
		return false
	}
	p.scatter(f, whole)
	return true
}

func (p *place) scatter(f, whole unsafe.Pointer) {
	if p.pieces == nil {
		move(unsafe.Add(f, p.offset), whole, p.Size)
	}
	for _, x := range p.pieces {
		move(unsafe.Add(f, x.inFrame), unsafe.Add(whole, x.inValue), x.size)
	}
}

func (p *place) load(m *lua.Machine, f unsafe.Pointer) lua.Value {
	if p.pieces == nil {
		return p.Load(m, unsafe.Add(f, p.offset), syntax.Read)
	}
	var room [maxStored / 8]uint64
	whole := hide(unsafe.Pointer(&room))
	for _, x := range p.pieces {
		move(unsafe.Add(whole, x.inValue), unsafe.Add(f, x.inFrame), x.size)
	}
	return p.Load(m, whole, syntax.Read)
}

func (s *signature) results(method *Method, m *lua.Machine, f unsafe.Pointer) lua.Value {
	if method.fails {
		if err := *(*error)(unsafe.Add(f, s.out[method.Results].offset)); err != nil {
			method.fail(err)
		}
	}
	if method.Results == 1 && s.out[0].pieces == nil {
		return s.out[0].Load(m, unsafe.Add(f, s.out[0].offset), syntax.Read)
	} else if method.Results == 1 {
		return s.out[0].load(m, f)
	}
	m.Results = m.Results[:0]
	for k := range method.Results {
		if p := &s.out[k]; p.Kind != reflect.Invalid && p.Kind != reflect.Pointer {
			m.Results = append(m.Results, lua.LoadScalar(unsafe.Add(f, p.offset), p.Kind))
		} else {
			m.Results = append(m.Results, p.load(m, f))
		}
	}
	return lua.Several.Value()
}

// conventionHolds tries a call that uses every kind of place.
var conventionHolds = sync.OnceValue(func() bool {
	if runtime.GOARCH != "amd64" && runtime.GOARCH != "arm64" {
		return false
	}
	type mixed struct {
		A int8
		B float32
	}
	probe := func(n int, a [3]float32, m mixed, z float64) (float32, [2]int32, mixed) {
		return a[2] + m.B, [2]int32{int32(n), int32(z)}, mixed{m.A + 1, a[0]}
	}
	s, f := (&Registry{}).layOut(reflect.TypeOf(probe)), &frame{}
	for k, arg := range []any{new(7), &[3]float32{1, 2, 3}, &mixed{4, 5}, new(6.0)} {
		s.in[k].scatter(unsafe.Pointer(f), reflect.ValueOf(arg).UnsafePointer())
	}
	_, code := lua.Parts(bt.Object(probe))
	s.invoke(code, f, s)
	return uint32(math.Float64bits(f.Floats[0])) == math.Float32bits(8) && f.Stack[0] == 6<<32|7 && int8(f.Ints[0]) == 5
})
