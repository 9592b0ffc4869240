package cli

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/internal/suggest"
	"github.com/btlua/btlua/luabridge/internal/script"
	"github.com/btlua/btlua/luabridge/scenario"
)

// target is the trees that graph and export are asked for: those in a file or folder, or the one with a name.
type target struct {
	path, tree string
	// within is the path, named from the root of its scripts.
	root, within string
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// isEditors reports whether the path is that of a file which an editor of trees saves or exports.
func isEditors(path string) bool {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return false
	}
	return script.IsXML(path) || script.IsBehavior3(path) || strings.EqualFold(filepath.Ext(path), ".json")
}

// parseTarget reads a path and a tree's name, in either order. Each may be left out.
func parseTarget(args []string) (target, error) {
	t := target{path: "."}
	isPath := func(arg string) bool {
		file, _, qualified := strings.Cut(arg, ":")
		return exists(arg) || (!qualified || !isEditors(file)) && (isEditors(arg) || script.IsLua(arg) || filepath.Base(arg) != arg)
	}
	switch {
	case len(args) == 2 && isPath(args[1]) && !isPath(args[0]):
		t.tree, t.path = args[0], args[1]
	case len(args) == 2:
		t.path, t.tree = args[0], args[1]
	case len(args) == 1 && isPath(args[0]):
		t.path = args[0]
	case len(args) == 1:
		t.tree = args[0]
	}
	var err error
	if t.root, err = scenario.Root(t.path); err == nil {
		t.within, err = relative(t.root, t.path)
	}
	if err != nil {
		return t, exit(exitUsage, err)
	}
	return t, nil
}

// relative names path from root, as an fs.FS does.
func relative(root, path string) (string, error) {
	root, err := filepath.Abs(root)
	if err != nil {
		return "", err
	}
	if path, err = filepath.Abs(path); err == nil {
		path, err = filepath.Rel(root, path)
	}
	return filepath.ToSlash(path), err
}

// load loads the target's scripts, and none of their scenarios.
func (t target) load(env *environment) (*scenario.Suite, error) {
	config := env.scenarioConfig()
	config.AssumeGoLeaves = true
	suite, err := load(&scenario.Folder{Root: t.root, Files: []string{}}, config)
	if err != nil {
		return nil, exit(exitUnloaded, err)
	}
	return suite, nil
}

// choose returns the definitions that the target means: at least one, and exactly one if only is set.
func (t target) choose(all []*bt.Definition, only bool) ([]*bt.Definition, error) {
	inPath := func(def *bt.Definition) bool {
		return t.within == "." || strings.HasPrefix(def.Pos.File+"/", t.within+"/")
	}
	chosen := slices.DeleteFunc(slices.Clone(all), func(def *bt.Definition) bool {
		if t.tree != "" {
			return def.Name != t.tree && (def.Name != def.Pos.File+":"+t.tree || !inPath(def))
		}
		return !inPath(def)
	})
	switch {
	case len(chosen) == 0 && t.tree != "":
		return nil, usage(suggest.Hint(t.tree, namesOf(all), "give the folder of its scripts too"), "there is no tree named %q", t.tree)
	case len(chosen) == 0:
		return nil, usage("", "there is no tree in %s", t.path)
	case len(chosen) > 1 && only && t.tree == "" && isEditors(t.path):
		return chosen[:1], nil
	case len(chosen) > 1 && only:
		return nil, usage("name one: "+strings.Join(namesOf(chosen), ", "), "there are %d trees in %s", len(chosen), t.path)
	}
	return chosen, nil
}

// compiled returns the trees of the scripts that the target means.
func (t target) compiled(suite *scenario.Suite, only bool) ([]*bt.Tree, error) {
	if only && t.tree == "" && isEditors(t.path) {
		if own, err := t.sketch(); err == nil {
			t.tree = strings.TrimPrefix(own[0].Name, own[0].Pos.File+":")
		}
	}
	chosen, err := t.choose(suite.Library().Definitions(), only)
	return slices.DeleteFunc(suite.Trees(), func(tree *bt.Tree) bool { return !slices.Contains(chosen, tree.Definition()) }), err
}

func namesOf(definitions []*bt.Definition) (names []string) {
	for _, def := range definitions {
		names = append(names, def.Name)
	}
	return names
}

// completeTarget completes a path, and then the name of a tree in it.
func (env *environment) completeTarget(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	if len(args) == 0 {
		return []string{"lua", "xml", "btproj", "b3", "json"}, cobra.ShellCompDirectiveFilterFileExt
	}
	if t, err := parseTarget(args[:1]); err == nil && len(args) == 1 {
		if suite, err := t.load(env); err == nil {
			return namesOf(suite.Library().Definitions()), cobra.ShellCompDirectiveNoFileComp
		}
	}
	return nil, cobra.ShellCompDirectiveNoFileComp
}
