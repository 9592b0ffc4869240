package cli

import (
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/bt/behavior3"
	"github.com/btlua/btlua/bt/btxml"
	"github.com/btlua/btlua/bt/nav2"
	"github.com/btlua/btlua/bt/view"
	"github.com/btlua/btlua/internal/suggest"
	"github.com/btlua/btlua/luabridge/internal/script"
)

func newGraphCommand(env *environment) *cobra.Command {
	var format string
	formats := []string{"text", "dot", "mermaid"}
	command := &cobra.Command{
		Use:   "graph [PATH] [TREE]",
		Short: "Draw trees as text, DOT or Mermaid",
		Long: `Draw the trees in a file or a folder, or the tree of that name.

An editor's file (.xml, .btproj, .b3 or .json) draws whatever nodes it uses. DOT and Mermaid take one tree.`,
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
			if isEditors(t.path) {
				snapshots = snapshotSketch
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

func snapshotSketch(t target, only bool) (snapshots []*view.Tree, err error) {
	all, err := t.sketch()
	if err != nil {
		return nil, exit(exitUnloaded, under(t.root, err))
	}
	if script.IsGrootProject(t.path) {
		t.within = "."
	}
	chosen, err := t.choose(all, only)
	for _, def := range chosen {
		snapshots = append(snapshots, view.Describe(def, all...))
	}
	return snapshots, err
}

// sketch reads nothing but an editor's file and what it includes. The main tree comes first.
func (t target) sketch() ([]*bt.Definition, error) {
	library := bt.NewLibrary()
	for _, kind := range nav2.Kinds() {
		if err := library.AddKind(kind); err != nil {
			return nil, err
		}
	}
	if script.IsXML(t.path) {
		return btxml.Sketch(unconfined(t.root), t.within, library)
	}
	return behavior3.Sketch(unconfined(t.root), t.within, library)
}

// unconfined is a folder whose paths may begin with "..", as a project's includes often do.
type unconfined string

func (root unconfined) Open(name string) (fs.File, error) {
	return os.Open(fromRoot(string(root), name))
}

func (root unconfined) Stat(name string) (fs.FileInfo, error) {
	return os.Stat(fromRoot(string(root), name))
}
