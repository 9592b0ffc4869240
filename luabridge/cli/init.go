package cli

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/btlua/btlua/bt/view"
	"github.com/btlua/btlua/luabridge/check"
	"github.com/btlua/btlua/luabridge/internal/script"
	"github.com/btlua/btlua/luabridge/scenario"
	"github.com/btlua/btlua/scripts"
)

func newInitCommand(env *environment) *cobra.Command {
	var definitions bool
	command := &cobra.Command{
		Use:   "init DIR",
		Short: "Start a project",
		Long: `Write a small working project: a tree, its leaves, a scenario, and settings and definitions for the editor.

If any of its files is there already, nothing is written.`,
		Example: `  btlua init ai
  btlua init ai --definitions    after an upgrade, or for scripts that you already have`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs),
		RunE: func(_ *cobra.Command, args []string) error {
			if definitions {
				return env.refreshDefinitions(args[0])
			}
			return env.initProject(args[0])
		},
	}
	command.Flags().BoolVar(&definitions, "definitions", false, "write only the editor's definitions, over the old ones")
	return command
}

func (env *environment) initProject(folder string) error {
	files, err := check.Definitions(check.Host{})
	if err != nil {
		return exit(exitUsage, err)
	}
	maps.Copy(files, scripts.Starter())
	names := slices.Sorted(maps.Keys(files))
	if taken := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !exists(fromRoot(folder, name)) }); len(taken) > 0 {
		return usage("choose another folder; --definitions writes only the editor's files",
			"nothing was written, since %s already has %s", folder, strings.Join(taken, ", "))
	}
	if err := createAll(folder, files); err != nil {
		return exit(exitUsage, err)
	}
	p := env.printer(env.stdout)
	for _, name := range names {
		p.printf("wrote %s\n", view.Safe(fromRoot(folder, name)))
	}
	if folder = view.Safe(folder); strings.ContainsAny(folder, " '&()") {
		folder = `"` + folder + `"`
	}
	p.printf(`
Next:
  btlua run %[1]s      play its scenarios
  btlua check %[1]s    look for mistakes
  btlua serve %[1]s    watch them in a browser
The tree is in guard.lua. An editor with lua-language-server completes it, if you open %[1]s as the project.
`, folder)
	return nil
}

// definedHost is the game that definitions are written for. The stock command has none.
func (env *environment) definedHost() check.Host {
	return check.Host{Options: env.game.Options, Actors: env.game.Actors}
}

func (env *environment) refreshDefinitions(folder string) error {
	root, err := scenario.Root(folder)
	if err == nil {
		err = check.WriteDefinitions(root, env.definedHost())
	}
	if err == nil && !exists(fromRoot(root, script.Marker)) {
		err = createAll(root, map[string][]byte{script.Marker: scripts.Starter()[script.Marker]})
	}
	if err != nil {
		return exit(exitUsage, err)
	}
	env.printer(env.stdout).printf("wrote the definitions in %s\n", view.Safe(fromRoot(root, ".btlua")))
	return nil
}

// createAll writes new files under a folder. After an error it removes every file and folder that it has made.
func createAll(folder string, files map[string][]byte) error {
	var made creation
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if err := made.file(fromRoot(folder, name), files[name]); err != nil {
			for _, path := range slices.Backward(made) {
				_ = os.Remove(path) // the first error is the one to tell
			}
			return err
		}
	}
	return nil
}

// creation lists the paths that have been made, in order.
type creation []string

func (c *creation) folder(path string) error {
	if exists(path) || path == filepath.Dir(path) {
		return nil
	}
	err := c.folder(filepath.Dir(path))
	if err == nil {
		err = os.Mkdir(path, 0o777)
	}
	if err == nil {
		*c = append(*c, path)
	}
	return err
}

func (c *creation) file(path string, content []byte) error {
	if err := c.folder(filepath.Dir(path)); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	*c = append(*c, path)
	_, err = file.Write(content)
	return errors.Join(err, file.Close())
}
