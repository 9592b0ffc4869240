package nav2_test

import (
	"fmt"
	"time"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/bt/nav2"
)

func ExampleKinds() {
	library := bt.NewLibrary()
	for _, kind := range nav2.Kinds() {
		if err := library.AddKind(kind); err != nil {
			panic(err)
		}
	}
	plan := bt.Action("plan", func(r bt.Run) bt.Status {
		fmt.Println("planning at", r.Agent().Now().Duration())
		return bt.Success
	})
	root := bt.New("PipelineSequence", bt.New("RateController", plan).With("hz", 1), bt.Idle())
	tree, err := library.Compile(&bt.Definition{Name: "navigate", Root: root})
	if err != nil {
		panic(err)
	}
	agent, _ := bt.NewCrowd().Spawn(tree, nil)
	for range 25 {
		_, _ = agent.Tick(time.Second / 10)
	}
	// Output:
	// planning at 100ms
	// planning at 1.1s
	// planning at 2.1s
}
