package sandbox

import lua "github.com/yuin/gopher-lua"

func ToString(L *lua.LState, v lua.LValue) string { return stateOf(L).toString(v) }
