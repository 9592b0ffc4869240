// Bench times the same agents on btlua and on other ways of running them, and prints the ratios from one run.
//
//	go run ./luabridge/bench [flags]
//
// The engines take turns, each round on newly spawned agents, and the best round counts. Every run ends in a checksum
// of the world; if two that should agree do not, bench fails. The engines are:
//
//	lua5.1, luajit   the workload's plain.lua, where they are installed: a bare tree and actors, all in Lua
//	gopher-lua       the stock VM, hand-written proxies, a table for a blackboard and a bare tree in Go; no safeguards
//	interpreted      btlua with every leaf interpreted
//	btlua            Agent.Tick in the host's loop
//	btlua-crowd      Runtime.Tick
//	go, go-crowd     the same two with leaves written in Go, where the workload has them
//
// Time, bytes and allocations are for one agent-tick, and include the host's own step. "kept" is the live heap for each
// agent after the last tick, actor included.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"runtime/pprof"
	"strings"
)

func main() {
	if err := run(os.Args[1:], os.Stdout); err != nil && !errors.Is(err, flag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(args []string, out io.Writer) error {
	var p plan
	list := func(into *[]string) func(string) error {
		return func(names string) error { *into = strings.Split(names, ","); return nil }
	}
	flags := flag.NewFlagSet("bench", flag.ContinueOnError)
	flags.Func("mode", "any `list` of: engines (the default); workers, against one; scale, to 100 times the agents; waiting", list(&p.modes))
	flags.Func("workload", "any `list` of: "+strings.Join(namesOf(workloads()), ", "), list(&p.workloads))
	flags.Func("engine", "any `list` of: "+strings.Join(namesOf(engines()), ", "), list(&p.engines))
	flags.IntVar(&p.agents, "agents", 0, "the number of agents (default: the workload's own)")
	flags.IntVar(&p.ticks, "ticks", 0, "the ticks in a round (default: the workload's own)")
	flags.IntVar(&p.workers, "workers", 2, "the workers to compare with one")
	rounds := flags.Int("rounds", 3, "the rounds to take the best of")
	profile := flags.String("cpuprofile", "", "write a profile to this `file`; pprof's -tagignore phase=setup leaves the ticks")
	if err := flags.Parse(args); err != nil {
		return err
	}
	if flags.NArg() > 0 {
		return fmt.Errorf("%q is not a flag; see -help", flags.Arg(0))
	}
	if p.agents < 0 || p.ticks < 0 || p.workers < 1 || *rounds < 1 {
		return errors.New("-agents, -ticks, -workers and -rounds must be 1 or more")
	}
	contests, err := p.contests()
	if err != nil {
		return err
	}
	if *profile != "" {
		file, err := os.Create(*profile)
		if err != nil {
			return err
		}
		defer file.Close()
		if err := pprof.StartCPUProfile(file); err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
	}
	for _, c := range contests {
		if err := c.hold(*rounds, out); err != nil {
			return err
		}
	}
	return nil
}
