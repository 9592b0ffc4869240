package script

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/btlua/btlua/bt"
)

// maxFiles is far above any game's, and stops a load that was pointed at a whole disk.
const maxFiles = 20_000

// Hidden reports whether a file or folder of that name is left out, as editors' lock and backup files are.
func Hidden(name string) bool { return strings.HasPrefix(name, ".") && name != "." }

// IsLua reports whether the path is that of a Lua file.
func IsLua(name string) bool { return strings.EqualFold(path.Ext(name), ".lua") }

// IsXML reports whether the path is that of an XML file.
func IsXML(name string) bool { return strings.EqualFold(path.Ext(name), ".xml") }

// IsScenario reports whether the path is that of a scenario file.
func IsScenario(name string) bool { return strings.HasSuffix(strings.ToLower(name), "_scenario.lua") }

// List returns the Lua and XML files under the root, scenarios included, in order.
func List(fsys fs.FS) ([]string, error) {
	var names []string
	err := fs.WalkDir(fsys, ".", func(name string, entry fs.DirEntry, err error) error {
		switch hidden := Hidden(path.Base(name)); {
		case err != nil:
			return err
		case hidden && entry.IsDir():
			return fs.SkipDir
		case !hidden && !entry.IsDir() && (IsLua(name) || IsXML(name)):
			names = append(names, name)
		}
		if len(names) > maxFiles {
			return fmt.Errorf("there are more than %d of them", maxFiles)
		}
		return nil
	})
	if err != nil {
		return nil, &bt.Diagnostic{Code: "unreadable", Message: "cannot list the scripts: " + err.Error(), Cause: err,
			Hint: `"." is the folder of the scripts: see that its path is right, from where the program runs`}
	}
	return names, nil
}

// ListPath is [List] for a folder on disk, with names that begin with its path. For a file it returns just that.
func ListPath(at string) ([]string, error) {
	if info, err := os.Stat(at); err != nil || !info.IsDir() {
		return []string{at}, err
	}
	names, err := List(os.DirFS(at))
	for i, name := range names {
		names[i] = filepath.Join(at, filepath.FromSlash(name))
	}
	return names, err
}
