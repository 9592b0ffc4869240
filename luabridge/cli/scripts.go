package cli

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/btlua/btlua/bt/nav2"
	"github.com/btlua/btlua/luabridge"
	"github.com/btlua/btlua/luabridge/scenario"
)

// hostOptions is what the command gives scripts in a host's place.
func (env *environment) hostOptions() []luabridge.Option {
	stock := []luabridge.Option{luabridge.Kinds(nav2.Kinds()...), luabridge.Budget(env.budget), luabridge.LoadBudget(env.loadBudget)}
	return append(stock, env.options...)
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
