package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/btlua/btlua/bt/inspect"
	"github.com/btlua/btlua/bt/trace"
	"github.com/btlua/btlua/luabridge"
	"github.com/btlua/btlua/luabridge/internal/script"
	"github.com/btlua/btlua/luabridge/scenario"
	"github.com/btlua/btlua/luabridge/watch"
)

type serveOptions struct {
	path, scripts string
	port          uint16
	seed          int64
}

func newServeCommand(env *environment) *cobra.Command {
	o := serveOptions{path: "."}
	command := &cobra.Command{
		Use:   "serve [PATH]",
		Short: "Show scenarios or a trace in a browser",
		Long: `Show the scenarios in a file or folder, or a trace file, in the inspector.

The page plays, pauses and steps a scenario, and a script that you save is reloaded under it.
It is served on loopback only, at the address that is printed.`,
		Example: `  btlua serve ai
  btlua serve ai/boss_scenario.lua --port 8080
  btlua serve run.jsonl`,
		Args: cobra.MaximumNArgs(1), ValidArgsFunction: completeFiles("lua", "jsonl"),
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				o.path = args[0]
			}
			return env.serve(o)
		},
	}
	flags := command.Flags()
	flags.Uint16VarP(&o.port, "port", "p", 0, "listen on port `N`, rather than on any that is free")
	flags.Int64Var(&o.seed, "seed", 1, "seed the scenarios that name no seed with `N`")
	flags.StringVar(&o.scripts, "scripts", "", "look in `DIR` for the source that a trace does not carry, rather than beside it")
	return command
}

func (env *environment) serve(o serveOptions) error {
	var playing sync.WaitGroup
	defer playing.Wait()
	ctx, stop := context.WithCancel(env.ctx)
	defer stop()
	info, err := os.Stat(o.path)
	if err != nil {
		return exit(exitUsage, err)
	}
	var page http.Handler
	if info.IsDir() || script.IsListed(filepath.Base(o.path)) {
		player, err := env.player(ctx, o)
		if err != nil {
			return err
		}
		page = player
		playing.Go(func() { player.Run(ctx) })
	} else if page, err = recording(o); err != nil {
		return exit(exitUsage, err)
	}
	listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", o.port))
	if err != nil {
		return usage("choose another --port, or leave it out", "%v", err)
	}
	server := &http.Server{Handler: inspect.LocalOnly(page), ReadHeaderTimeout: 10 * time.Second}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	env.printer(env.stdout).printf("serving at http://%s/ until Ctrl-C\n", listener.Addr())
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return exit(exitFailed, err)
	}
	return nil
}

func recording(o serveOptions) (http.Handler, error) {
	t, err := trace.Open(o.path)
	if err != nil {
		return nil, err
	}
	root, err := scenario.Root(cmp.Or(o.scripts, o.path))
	return inspect.Recording(t, inspect.Options{Title: filepath.Base(o.path), Source: os.DirFS(root)}), err
}

// player loads the scenarios, and has them reloaded on every save until ctx ends.
func (env *environment) player(ctx context.Context, o serveOptions) (*scenario.Player, error) {
	folders, err := scenario.Locate(o.path)
	if err != nil {
		return nil, exit(exitUsage, err)
	}
	root, files := folders[0].Root, folders[0].Files
	if len(folders) > 1 {
		return nil, usage("serve one of them, such as "+root, "%s holds %d projects", o.path, len(folders))
	}
	if within, _ := relative(root, o.path); within == "." {
		files = nil // all that there are, and any that are added
	}
	config := env.scenarioConfig(luabridge.Seed(uint64(o.seed)))
	player, err := scenario.NewPlayer(os.DirFS(root), files, config, inspect.Options{Title: o.path, Writable: true})
	if errors.Is(err, scenario.ErrNone) {
		return nil, noScenario()
	} else if err != nil {
		return nil, exit(exitUnloaded, under(root, err))
	}
	if err := watch.Folder(ctx, root, player.Saved); err != nil {
		return nil, exit(exitUsage, err)
	}
	return player, nil
}
