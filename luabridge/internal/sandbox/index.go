package sandbox

import (
	lua "github.com/yuin/gopher-lua"
)

// purpose is why a value is indexed.
type purpose int

const (
	reading purpose = iota
	calling         // the method of a method call
	placing         // on the way to an assignment's target
)

func isNil(v lua.LValue) bool {
	_, ok := v.(*lua.LNilType)
	return ok
}

// metamethod returns an entry of a table's metatable, or LNil.
func metamethod(v lua.LValue, event string) lua.LValue {
	if t, ok := v.(*lua.LTable); ok {
		if mt := Metatable(t); mt != nil {
			return mt.RawGetString(event)
		}
	}
	return lua.LNil
}

// index evaluates object[key].
func (s *state) index(object, key lua.LValue, why purpose) lua.LValue {
	for depth := range maxMetaChain {
		s.vm.Charge(keyCost(key))
		switch o := object.(type) {
		case *lua.LTable:
			v := RawGet(o, key)
			if !isNil(v) {
				return v
			}
			if object = metamethod(o, "__index"); isNil(object) {
				return v
			}
			if fn, ok := object.(*lua.LFunction); ok {
				return s.call(fn, o, key)
			}
			s.vm.Charge(1)
		case lua.LString:
			return s.stringMethod(key)
		case Object:
			s.vm.Charge(1)
			if why == placing {
				if placer, ok := o.(Placer); ok {
					return placer.Place(s.L, key)
				}
			}
			return o.Index(s.L, key)
		default:
			panic(s.indexError(object, depth, why))
		}
	}
	panic(failure("the chain of __index tables is a loop, or too long"))
}

func (s *state) indexError(object lua.LValue, depth int, why purpose) *Error {
	switch {
	case depth > 0:
		return misuse("index", object, "")
	case why == calling:
		return s.misuse("index", object, receiver)
	}
	return s.misuse("index", object, 0)
}

// stringMethod looks among the built-in methods, which nothing can replace,
// and then among those that the running script added to `string`.
func (s *state) stringMethod(key lua.LValue) lua.LValue {
	method := RawGet(s.vm.methods, key)
	if f := scriptFrame(s.CurrentFrame, nil); isNil(method) && f != nil {
		for env := range environments(f.Fn.Env) {
			if added, ok := env.RawGetString("string").(*lua.LTable); ok {
				return RawGet(added, key)
			}
		}
	}
	return method
}

// setIndex performs object[key] = value.
func (s *state) setIndex(object, key, value lua.LValue) {
	for depth := range maxMetaChain {
		switch o := object.(type) {
		case *lua.LTable:
			if object = metamethod(o, "__newindex"); isNil(object) || !isNil(RawGet(o, key)) {
				if Frozen(o) {
					panic(s.frozenError(depth))
				}
				s.vm.store(o, key, value)
				return
			}
			checkKey(key)
			s.vm.Charge(1 + keyCost(key))
			if fn, ok := object.(*lua.LFunction); ok {
				s.call(fn, o, key, value)
				return
			}
		case Object:
			s.vm.Charge(1 + keyCost(key))
			o.SetIndex(s.L, key, value)
			return
		default:
			panic(s.indexError(object, depth, reading))
		}
	}
	panic(failure("the chain of __newindex tables is a loop, or too long"))
}

func (s *state) frozenError(depth int) *Error {
	if at := s.site(); at != nil && depth == 0 {
		return frozenError(operandName(at.node, 0))
	}
	return frozenError("")
}
