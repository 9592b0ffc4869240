package luabridge_test

import (
	"fmt"
	"log"
	"os"
	"time"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge"
)

type Guard struct {
	ID int64   `lua:"id,readonly"`
	X  float64 `lua:"x"` // scripts see only tagged fields and listed methods
}

func (g *Guard) MoveTowards(x, step float64) { g.X += max(-step, min(step, x-g.X)) }

func Example() {
	rt, err := luabridge.Load(os.DirFS("testdata/ai"),
		luabridge.Expose[Guard](luabridge.Methods{"move_towards": (*Guard).MoveTowards}))
	if err != nil {
		log.Fatal(err) // every problem, with file, line and hint
	}
	guard := &Guard{ID: 1}
	agent, err := rt.Spawn("guard", guard, bt.WithValue("intruder", 12))
	if err != nil {
		log.Fatal(err)
	}
	for range 120 { // the game loop
		if _, err := agent.Tick(time.Second / 60); err != nil {
			log.Print(err) // a script's error costs this agent this tick, and no more
		}
	}
	alarms, _ := bt.Get[int](agent.Blackboard(), "alarms")
	fmt.Printf("x = %.0f, alarms = %d\n", guard.X, alarms)
	// Output: x = 12, alarms = 1
}
