package scenario_test

import (
	"context"
	"fmt"
	"log"
	"net/http/httptest"
	"os"
	"testing"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/bt/inspect"
	"github.com/btlua/btlua/luabridge"
	"github.com/btlua/btlua/luabridge/scenario"
)

type Cat struct {
	Energy int `lua:"energy,readonly"`
}

func (c *Cat) Spend(energy int) { c.Energy -= energy }

// gameOptions is what the game itself gives to luabridge.Load.
func gameOptions() []luabridge.Option {
	return []luabridge.Option{
		luabridge.Expose[Cat](luabridge.Methods{"spend": (*Cat).Spend}),
		luabridge.Global("zoo", map[string]int{"bedtime": 30}),
		luabridge.Leaves(bt.Action("purr", func(bt.Run) bt.Status { return bt.Running })),
	}
}

func TestCats(t *testing.T) {
	scenario.Test(t, os.DirFS("testdata/zoo"), scenario.Config{
		Options: gameOptions(),
		Actor:   scenario.ActorsOf[Cat],
	})
}

func Example() {
	suite, err := scenario.Load(os.DirFS("testdata/zoo"), nil, scenario.Config{
		Options: gameOptions(),
		Actor: func(_ string, given bt.Value) (any, error) {
			fields, _ := bt.As[map[string]int](given)
			return &Cat{Energy: fields["energy"]}, nil
		},
	})
	if err != nil {
		log.Fatal(err)
	}
	var report scenario.Report
	for _, s := range suite.Scenarios() {
		result := suite.Run(context.Background(), s)
		fmt.Printf("%s: %d ticks\n", result.Name, result.Tick)
		report.Results = append(report.Results, result)
	}
	fmt.Println(&report)
	// Output:
	// plays until it is sleepy: 4 ticks
	// 1 passed, 0 failed
}

func ExampleLocate() {
	folders, err := scenario.Locate("testdata/zoo/cat_scenario.lua")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(folders[0].Files)
	// Output: [cat_scenario.lua]
}

func ExampleNewPlayer() {
	player, err := scenario.NewPlayer(os.DirFS("testdata/zoo"), nil,
		scenario.Config{Options: gameOptions(), Actor: scenario.ActorsOf[Cat]}, inspect.Options{Title: "zoo"})
	if err != nil {
		log.Fatal(err)
	}
	server := httptest.NewServer(inspect.LocalOnly(player))
	defer server.Close()
	fmt.Println("open", server.URL)
	player.Run(context.Background()) // plays what the page asks for, until the context ends
}
