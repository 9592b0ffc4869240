package cli

import (
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/btlua/btlua/bt/nav2"
	"github.com/btlua/btlua/luabridge"
	"github.com/btlua/btlua/luabridge/check"
	"github.com/btlua/btlua/luabridge/scenario"
)

// host returns the game, as the flags change it.
func (env *environment) host() check.Host {
	h := check.Host{Options: slices.Clone(env.game.Options), Actors: env.game.Actors}
	if h.Partial = len(h.Options)+len(h.Actors) == 0; h.Partial {
		h.Options = append(h.Options, luabridge.Kinds(nav2.Kinds()...))
	}
	if env.budget != 0 {
		h.Options = append(h.Options, luabridge.Budget(env.budget))
	}
	if env.loadBudget != 0 {
		h.Options = append(h.Options, luabridge.LoadBudget(env.loadBudget))
	}
	return h
}

// scenarioConfig returns what scenarios run against, with those options after the game's.
func (env *environment) scenarioConfig(options ...luabridge.Option) scenario.Config {
	h := env.host()
	return scenario.Config{
		Options: append(h.Options, options...), Partial: h.Partial, Actors: h.Actors,
		Actor: env.game.Actor, Before: env.game.Before, BeforeTick: env.game.BeforeTick,
	}
}

// load loads a folder's scripts and the scenario files that were asked for. Problems are named from the current folder.
func load(folder *scenario.Folder, config scenario.Config) (*scenario.Suite, error) {
	suite, err := scenario.Load(os.DirFS(folder.Root), folder.Files, config)
	if err != nil {
		return nil, under(folder.Root, err)
	}
	return suite, nil
}

// noScenario is the error for paths that hold none.
func noScenario() error {
	return usage("scenarios are in files whose names end in _scenario.lua", "%v", scenario.ErrNone)
}

// completeFiles completes folders, and files with those endings.
func completeFiles(endings ...string) cobra.CompletionFunc {
	return cobra.FixedCompletions(endings, cobra.ShellCompDirectiveFilterFileExt)
}
