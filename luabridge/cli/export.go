package cli

import (
	"github.com/spf13/cobra"

	"github.com/btlua/btlua/bt/btxml"
)

func newExportCommand(env *environment) *cobra.Command {
	var output string
	var model bool
	command := &cobra.Command{
		Use:   "export [PATH] [TREE]",
		Short: "Write a tree, or the leaves, as BehaviorTree.CPP XML",
		Long: `Write a tree as BehaviorTree.CPP XML, version 4, or with --model the leaves, for an editor's palette.

A tree that XML cannot express is refused, with exit code 1.`,
		Example: `  btlua export guard
  btlua export ai guard -o guard.xml
  btlua export ai --model -o palette.xml`,
		Args: cobra.MaximumNArgs(2), ValidArgsFunction: env.completeTarget,
		RunE: func(_ *cobra.Command, args []string) error {
			t, err := parseTarget(args)
			if err != nil {
				return err
			}
			text, err := env.export(t, model)
			if err != nil {
				return err
			}
			if output == "" {
				err = writing(text)(env.stdout)
			} else {
				err = writeFile(output, writing(text))
			}
			if err != nil {
				return exit(exitUsage, err)
			}
			return nil
		},
	}
	command.Flags().StringVarP(&output, "output", "o", "", "write to `FILE`, rather than to standard output")
	command.Flags().BoolVar(&model, "model", false, "write the leaves as a node model, rather than a tree")
	return command
}

func (env *environment) export(t target, model bool) ([]byte, error) {
	if model && t.tree != "" {
		return nil, usage("the model has all of a folder's leaves", "--model takes no tree, and %q is no file or folder", t.tree)
	}
	suite, err := t.load(env)
	if err != nil {
		return nil, err
	}
	if model {
		return btxml.Palette(suite.Library()), nil
	}
	trees, err := t.compiled(suite, true)
	if err != nil {
		return nil, err
	}
	text, err := btxml.Export(trees[0], suite.Library())
	if err != nil {
		return nil, exit(exitFailed, under(t.root, err))
	}
	return text, nil
}
