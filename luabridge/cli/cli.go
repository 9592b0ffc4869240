// Package cli is the btlua command as a library, so that a studio can build one with its own types, leaves and kinds.
package cli

import (
	"context"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"
	"time"

	"github.com/fatih/color"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/luabridge"
	"github.com/btlua/btlua/luabridge/scenario"
)

// commands lists the subcommands.
func commands() []func(*environment) *cobra.Command {
	return []func(*environment) *cobra.Command{
		newInitCommand,
		newRunCommand,
		newCheckCommand,
		newWhyCommand,
		newGraphCommand,
		newExportCommand,
		newServeCommand,
	}
}

// environment is all that the command takes from its process.
type environment struct {
	ctx            context.Context
	args           []string
	getenv         func(string) string
	stdout, stderr stream
	game           Game
	// The budgets that the flags give; 0 is the default.
	budget, loadBudget int64
}

// stream is standard output or standard error.
type stream struct {
	io.Writer
	terminal bool
}

// Game is what a studio builds into its own command. The zero Game gives the stock one.
type Game struct {
	// Options are those that the game gives to [luabridge.Load]. They count as the whole game: game.d.lua is then written
	// from them, and stands in for nothing.
	Options []luabridge.Option
	// Actors holds a value of each type that agents are spawned with, such as &Guard{}. Scenarios then spawn real ones.
	Actors []any
	// Actor, Before and BeforeTick are as in [scenario.Config]: for actors that need more than their fields, such as the
	// ids of an ECS, and for a world that is reset for each scenario and stepped on each tick.
	Actor      func(tree string, given bt.Value) (any, error)
	Before     func(*scenario.Scenario)
	BeforeTick func(crowd *bt.Crowd, dt time.Duration) error
}

// Main is [Game.Main] for a game that has only options, and whose scenarios use tables as actors.
func Main(options ...luabridge.Option) { Game{Options: options}.Main() }

// Main runs the command with the process's arguments, and exits.
func (g Game) Main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second interrupt ends the process at once
	env := &environment{
		ctx: ctx, args: os.Args[1:], getenv: os.Getenv, game: g,
		stdout: stream{color.Output, term.IsTerminal(int(os.Stdout.Fd()))},
		stderr: stream{color.Error, term.IsTerminal(int(os.Stderr.Fd()))},
	}
	os.Exit(env.execute())
}

// execute runs the command, prints its error, and returns the exit code.
func (env *environment) execute() int {
	root := &cobra.Command{
		Use:   "btlua",
		Short: "Run, check, draw and explain behavior trees with Lua leaves",
		Long: `btlua runs, checks, draws and explains behavior trees whose leaves are written in Lua.

Exit codes: 0 all is well; 1 a scenario or a check failed; 2 wrong usage, or no scenario found;
3 the scripts do not load.`,
		Example: `  btlua run ai                       run the scenarios under ai
  btlua run ai --trace run.jsonl     record them
  btlua why run.jsonl --tick 212     ask why an agent did what it did
  btlua serve ai                     watch them in a browser`,
		Version: version(), SilenceErrors: true, SilenceUsage: true,
	}
	root.PersistentFlags().Int64Var(&env.budget, "budget", 0, "the `units` of work for one agent's tick, if the game sets them")
	root.PersistentFlags().Int64Var(&env.loadBudget, "load-budget", 0, "the `units` of work for loading one file, if the game sets them")
	for _, command := range commands() {
		root.AddCommand(command(env))
	}
	root.AddCommand(&cobra.Command{Use: "version", Hidden: true, Args: cobra.NoArgs, Run: func(command *cobra.Command, _ []string) {
		command.Println("btlua version", root.Version)
	}})
	root.SetArgs(append([]string{}, env.args...)) // for nil, cobra would read the process's own
	root.SetOut(env.stdout)
	root.SetErr(env.stderr)
	command, err := root.ExecuteContextC(env.ctx)
	return env.finish(command, err)
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
