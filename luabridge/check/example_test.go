package check_test

import (
	"fmt"
	"log"
	"os"
	"testing/fstest"

	"github.com/btlua/btlua/luabridge"
	"github.com/btlua/btlua/luabridge/check"
)

func ExampleScripts() {
	scripts := fstest.MapFS{"guard.lua": {Data: []byte(`local bt = require "bt"
		return bt.condition("is_hurt", function(actor) return actor.hpp < 50 end)`)}}

	options := []luabridge.Option{luabridge.Expose[Guard](nil)} // the same that the game gives to luabridge.Load
	report := check.Scripts(scripts, check.Host{Options: options, Actors: []any{&Guard{}}})
	for _, finding := range report.Findings {
		fmt.Println(finding.Severity, finding.Code, finding.Diagnostic)
	}
	// Output:
	// error unknown-member guard.lua:2: the actor (Guard) has no field or method "hpp"
	//   hint: did you mean "hp"?
}

func ExamplePaths() {
	report, err := check.Paths(check.Host{}, "../../scripts/follower")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(len(report.Files), "files,", len(report.Findings), "findings")
	// Output: 4 files, 0 findings
}

func ExampleWriteDefinitions() {
	root, err := os.MkdirTemp("", "ai")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(root)

	options := []luabridge.Option{luabridge.Expose[Guard](nil), luabridge.Global("world", &World{})}
	err = check.WriteDefinitions(root, check.Host{Options: options, Actors: []any{&Guard{}}})
	fmt.Println(err)
	// Output: <nil>
}
