// Studio is a game's own btlua command, with its real types, leaves and kinds. From the repository's root:
//
//	go run ./docs/examples/studio run docs/examples/studio/ai
package main

import (
	"github.com/btlua/btlua/docs/examples/studio/game"
	"github.com/btlua/btlua/luabridge/cli"
)

func main() {
	cli.Game{Options: game.Options(), Actors: []any{&game.Mob{}}}.Main()
}
