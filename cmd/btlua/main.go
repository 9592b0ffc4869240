// Command btlua runs, checks, draws and explains behavior trees whose leaves are written in Lua.
//
// It exits with 0 if all is well, 1 if a scenario or a check failed, 2 for wrong usage or if no scenario was found,
// and 3 if the scripts do not load. Run btlua --help for its commands.
package main

import "github.com/btlua/btlua/luabridge/cli"

func main() { cli.Main() }
