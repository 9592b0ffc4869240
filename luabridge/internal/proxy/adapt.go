package proxy

import (
	"reflect"
	"unsafe"

	"github.com/btlua/btlua/bt"
)

// A thunk calls a host's function through a signature of the same layout: any pointer as an unsafe.Pointer, a named
// int as an int, a vector as a struct of floats. That holds on every architecture, and lets a few hundred generic
// instances serve every type that a host may have. Signatures of other layouts are left to reflection.

type layout uint8

const (
	otherLayout layout = iota
	pointerLayout
	floatLayout
	intLayout
	stringLayout
	boolLayout
	floats2Layout
	floats3Layout
	sliceLayout
	errorLayout
)

func layoutOf(t reflect.Type) layout {
	switch {
	case isInt(t):
		return intLayout
	case t == reflect.TypeFor[error]():
		return errorLayout
	case floatsIn(t) == 2:
		return floats2Layout
	case floatsIn(t) == 3:
		return floats3Layout
	}
	return map[reflect.Kind]layout{
		reflect.Pointer: pointerLayout, reflect.Float64: floatLayout, reflect.String: stringLayout,
		reflect.Bool: boolLayout, reflect.Slice: sliceLayout,
	}[t.Kind()]
}

// as returns the method's function as one of type F.
func as[F any](m *Method) F {
	code := Split(m.Func.Interface()).Data
	return *(*F)(unsafe.Pointer(&code))
}

// adapt returns a thunk for the method, or nil.
func adapt(m *Method) Thunk {
	t := m.Func.Type()
	if t.NumOut() > 1 || t.NumIn() > 4 {
		return nil
	}
	if thunk := direct(m); thunk != nil {
		return thunk
	}
	if t.NumOut() == 0 {
		return byParams(m, func(*Arena, struct{}) bt.Value { return bt.Value{} })
	}
	word := uintptr(0)
	if t.Out(0).Kind() != reflect.Interface {
		word = wordOf(t.Out(0))
	}
	switch layoutOf(t.Out(0)) {
	case pointerLayout:
		return byParams(m, func(_ *Arena, p unsafe.Pointer) bt.Value { return handle(word, p) })
	case floatLayout:
		return byParams(m, numberResult)
	case intLayout:
		return byParams(m, func(_ *Arena, i int) bt.Value { return bt.Int(int64(i)) })
	case stringLayout:
		return byParams(m, func(_ *Arena, s string) bt.Value { return bt.String(s) })
	case boolLayout:
		return byParams(m, func(_ *Arena, b bool) bt.Value { return bt.Bool(b) })
	case floats2Layout:
		return byParams(m, func(a *Arena, v floats2) bt.Value { return a.vector(word, unsafe.Pointer(&v), 2) })
	case floats3Layout:
		return byParams(m, func(a *Arena, v floats3) bt.Value { return a.vector(word, unsafe.Pointer(&v), 3) })
	case sliceLayout:
		return byParams(m, func(_ *Arena, s []byte) bt.Value { return box(word, s) })
	case errorLayout:
		return byParams(m, func(_ *Arena, err error) bt.Value {
			if err != nil {
				m.fail(err)
			}
			return bt.Value{}
		})
	default:
		return nil
	}
}

func numberResult(_ *Arena, f float64) bt.Value { return bt.Number(f) }

// direct serves the commonest methods, which take two numbers, with no call but the method's own.
func direct(m *Method) Thunk {
	t := m.Func.Type()
	if !takes(t, pointerLayout, floatLayout, floatLayout) || t.NumOut() != 1 || layoutOf(t.Out(0)) != floatLayout {
		return nil
	}
	fn, word := as[func(unsafe.Pointer, float64, float64) float64](m), wordOf(t.In(0))
	general := call3[unsafe.Pointer, float64, float64](m, numberResult)
	return func(arena *Arena, a, b, c, d bt.Value) bt.Value {
		receiver := Split(a.Object())
		x, isX := b.Number()
		y, isY := c.Number()
		if receiver.Type == word && isX && isY {
			return bt.Number(fn(receiver.Data, x, y))
		}
		return general(arena, a, b, c, d)
	}
}

func takes(t reflect.Type, layouts ...layout) bool {
	for i, l := range layouts {
		if t.NumIn() != len(layouts) || layoutOf(t.In(i)) != l {
			return false
		}
	}
	return true
}

// byParams picks the instance for the method's parameters. With no result, R is struct{}, which takes no room.
func byParams[R any](m *Method, result func(*Arena, R) bt.Value) Thunk {
	t := m.Func.Type()
	switch {
	case t.NumIn() == 0:
		fn := as[func() R](m)
		return func(arena *Arena, _, _, _, _ bt.Value) bt.Value { return result(arena, fn()) }
	case takes(t, pointerLayout, floatLayout, floatLayout, floatLayout):
		return call4[unsafe.Pointer, float64](m, result)
	case takes(t, floatLayout, floatLayout, floatLayout):
		return call3[float64, float64, float64](m, result)
	case takes(t, stringLayout):
		return call1[string](m, result)
	case takes(t, intLayout):
		return call1[int](m, result)
	case takes(t, pointerLayout, boolLayout):
		return call2[unsafe.Pointer, bool](m, result)
	}
	switch layoutOf(t.In(0)) {
	case pointerLayout:
		return afterPointer(m, result)
	case floatLayout:
		return afterValue[float64](m, result)
	case floats2Layout:
		return afterValue[floats2](m, result)
	case floats3Layout:
		return afterValue[floats3](m, result)
	default:
		return nil
	}
}

// afterValue serves a number or a vector, alone or with a number or another of its kind.
func afterValue[A, R any](m *Method, result func(*Arena, R) bt.Value) Thunk {
	switch t := m.Func.Type(); {
	case t.NumIn() == 1:
		return call1[A](m, result)
	case takes(t, layoutOf(t.In(0)), floatLayout):
		return call2[A, float64](m, result)
	case takes(t, layoutOf(t.In(0)), layoutOf(t.In(0))):
		return call2[A, A](m, result)
	}
	return nil
}

func afterPointer[R any](m *Method, result func(*Arena, R) bt.Value) Thunk {
	if m.Params == 1 {
		return call1[unsafe.Pointer](m, result)
	}
	switch layoutOf(m.Func.Type().In(1)) {
	case pointerLayout:
		return afterSecond[unsafe.Pointer](m, result)
	case floatLayout:
		return afterSecond[float64](m, result)
	case intLayout:
		return afterSecond[int](m, result)
	case stringLayout:
		return afterSecond[string](m, result)
	case floats2Layout:
		return afterSecond[floats2](m, result)
	case floats3Layout:
		return afterSecond[floats3](m, result)
	default:
		return nil
	}
}

func afterSecond[B, R any](m *Method, result func(*Arena, R) bt.Value) Thunk {
	if m.Params == 2 {
		return call2[unsafe.Pointer, B](m, result)
	}
	switch t := m.Func.Type(); {
	case m.Params > 3:
		return nil
	case layoutOf(t.In(2)) == layoutOf(t.In(1)):
		return call3[unsafe.Pointer, B, B](m, result)
	case layoutOf(t.In(2)) == floatLayout:
		return call3[unsafe.Pointer, B, float64](m, result)
	case layoutOf(t.In(2)) == intLayout:
		return call3[unsafe.Pointer, B, int](m, result)
	case layoutOf(t.In(2)) == stringLayout:
		return call3[unsafe.Pointer, B, string](m, result)
	}
	return nil
}

//go:noinline
func call1[A, R any](m *Method, result func(*Arena, R) bt.Value) Thunk {
	fn, first := as[func(A) R](m), argument[A](m, 0)
	return func(arena *Arena, a, _, _, _ bt.Value) bt.Value { return result(arena, fn(first(a))) }
}

//go:noinline
func call2[A, B, R any](m *Method, result func(*Arena, R) bt.Value) Thunk {
	fn, first, second := as[func(A, B) R](m), argument[A](m, 0), argument[B](m, 1)
	return func(arena *Arena, a, b, _, _ bt.Value) bt.Value { return result(arena, fn(first(a), second(b))) }
}

//go:noinline
func call3[A, B, C, R any](m *Method, result func(*Arena, R) bt.Value) Thunk {
	fn, first, second, third := as[func(A, B, C) R](m), argument[A](m, 0), argument[B](m, 1), argument[C](m, 2)
	return func(arena *Arena, a, b, c, _ bt.Value) bt.Value {
		return result(arena, fn(first(a), second(b), third(c)))
	}
}

//go:noinline
func call4[A, B, R any](m *Method, result func(*Arena, R) bt.Value) Thunk {
	fn := as[func(A, B, B, B) R](m)
	first, second, third, fourth := argument[A](m, 0), argument[B](m, 1), argument[B](m, 2), argument[B](m, 3)
	return func(arena *Arena, a, b, c, d bt.Value) bt.Value {
		return result(arena, fn(first(a), second(b), third(c), fourth(d)))
	}
}
