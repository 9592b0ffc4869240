package cli

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/bt/btxml"
	"github.com/btlua/btlua/bt/nav2"
	"github.com/btlua/btlua/bt/view"
	"github.com/btlua/btlua/internal/suggest"
)

func newGraphCommand(env *environment) *cobra.Command {
	var format string
	formats := []string{"text", "dot", "mermaid"}
	command := &cobra.Command{
		Use:   "graph [PATH] [TREE]",
		Short: "Draw trees as text, DOT or Mermaid",
		Long: `Draw the trees in a Lua file, an XML file or a folder, or the tree of that name.

An XML file draws even if its leaves are unknown. DOT and Mermaid take one tree.`,
		Example: `  btlua graph guard
  btlua graph ai/guard.lua
  btlua graph ai guard --format dot | dot -Tsvg > guard.svg
  btlua graph navigate.xml --format mermaid`,
		Args: cobra.MaximumNArgs(2), ValidArgsFunction: env.completeTarget,
		RunE: func(_ *cobra.Command, args []string) error {
			draw := map[string]func(*view.Tree) string{
				"text": (*view.Tree).Text, "dot": (*view.Tree).DOT, "mermaid": (*view.Tree).Mermaid,
			}[format]
			if draw == nil {
				return usage(suggest.Hint(format, formats, "there are text, dot and mermaid"), "there is no format %q", format)
			}
			t, err := parseTarget(args)
			if err != nil {
				return err
			}
			snapshots := env.snapshotScripts
			if isXML(t.path) {
				snapshots = snapshotXML
			}
			trees, err := snapshots(t, format != "text")
			out := env.printer(env.stdout)
			for i, tree := range trees {
				if i > 0 {
					out.printf("\n")
				}
				out.printf("%s", draw(tree))
			}
			return err
		},
	}
	command.Flags().StringVarP(&format, "format", "f", "text", "text, dot or mermaid")
	_ = command.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(formats, cobra.ShellCompDirectiveNoFileComp))
	return command
}

func (env *environment) snapshotScripts(t target, only bool) (snapshots []*view.Tree, err error) {
	suite, err := t.load(env)
	if err != nil {
		return nil, err
	}
	trees, err := t.compiled(suite, only)
	for _, tree := range trees {
		snapshots = append(snapshots, view.Of(tree))
	}
	return snapshots, err
}

// snapshotXML reads nothing but the file and what it includes.
func snapshotXML(t target, only bool) (snapshots []*view.Tree, err error) {
	library := bt.NewLibrary()
	for _, kind := range nav2.Kinds() {
		if err := library.AddKind(kind); err != nil {
			return nil, exit(exitUnloaded, err)
		}
	}
	all, err := btxml.Sketch(os.DirFS(t.root), t.within, library)
	if err != nil {
		return nil, exit(exitUnloaded, under(t.root, err))
	}
	chosen, err := t.choose(all, only)
	for _, def := range chosen {
		snapshots = append(snapshots, view.Describe(def, all...))
	}
	return snapshots, err
}
