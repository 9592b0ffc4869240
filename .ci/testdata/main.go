// A program outside the module, which .ci/run builds against the checkout.
package main

import (
	"fmt"
	"log"
	"os"
	"time"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge"
)

type Guard struct {
	X float64 `lua:"x"`
}

func main() {
	rt, err := luabridge.Load(os.DirFS("ai"), luabridge.Expose[Guard](luabridge.Methods{
		"move_towards": func(g *Guard, x, step float64) { g.X += max(-step, min(step, x-g.X)) },
	}))
	if err != nil {
		log.Fatal(err)
	}
	agent, err := rt.Spawn("guard", &Guard{}, bt.WithValue("intruder", 12))
	if err != nil {
		log.Fatal(err)
	}
	status, err := agent.Tick(time.Second / 60)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(status)
}
