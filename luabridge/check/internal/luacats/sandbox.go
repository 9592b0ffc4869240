package luacats

import _ "embed"

//go:embed sandbox.lua.tmpl
var sandboxLibrary string

// Sandbox returns the definitions of the parts of Lua's library in which scripts differ from Lua 5.1.
func Sandbox() []byte { return []byte(sandboxLibrary) }
