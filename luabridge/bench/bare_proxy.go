package main

import lua "github.com/yuin/gopher-lua"

// metatable makes userdata of one Go type.
type metatable struct{ *lua.LTable }

// class gives a type hand-written members. The value for set is argument 3.
func class[T any](L *lua.LState, get func(self T, key string) lua.LValue, set func(L *lua.LState, self T, key string)) metatable {
	return metatable{L.SetFuncs(L.CreateTable(0, 2), map[string]lua.LGFunction{
		"__index": func(L *lua.LState) int {
			L.Push(get(selfAt[T](L, 1), string(L.Get(2).(lua.LString))))
			return 1
		},
		"__newindex": func(L *lua.LState) int {
			set(L, selfAt[T](L, 1), string(L.Get(2).(lua.LString)))
			return 0
		},
	})}
}

func (m metatable) wrap(value any) lua.LValue {
	return &lua.LUserData{Value: value, Metatable: m.LTable}
}
func (m metatable) wrapActor(a actor) lua.LValue { return m.wrap(a) }

func method[T any](L *lua.LState, call func(L *lua.LState, self T) lua.LValue) lua.LValue {
	return L.NewFunction(func(L *lua.LState) int {
		L.Push(call(L, selfAt[T](L, 1)))
		return 1
	})
}

func selfAt[T any](L *lua.LState, n int) T  { return L.Get(n).(*lua.LUserData).Value.(T) }
func numberAt(L *lua.LState, n int) float64 { return float64(L.Get(n).(lua.LNumber)) }

func numberIn(t *lua.LTable, key string) float64 { return float64(lua.LVAsNumber(t.RawGetString(key))) }
