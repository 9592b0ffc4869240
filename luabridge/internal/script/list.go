package script

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/btlua/btlua/bt"
)

// Marker is the file that marks the root of a project's scripts.
const Marker = ".luarc.json"

// vendorFolder, at the root, holds other people's Lua.
const vendorFolder = "lua_modules"

const (
	// maxFiles and maxFolders are far above any game's, and stop a load that was pointed at a whole disk.
	maxFiles, maxFolders = 20_000, 100_000
	// maxLinks limits the links in one path. It finds a cycle in a file system that cannot tell its folders apart.
	maxLinks = 32
)

var errCycle = errors.New("links form a cycle")

// Hidden reports whether a file or folder of that name is left out, as editors' lock and backup files are.
func Hidden(name string) bool { return strings.HasPrefix(name, ".") && name != "." }

// IsLua reports whether the path is that of a Lua file.
func IsLua(name string) bool { return hasEnding(name, ".lua") }

// IsScenario reports whether the path is that of a scenario file.
func IsScenario(name string) bool { return strings.HasSuffix(strings.ToLower(name), "_scenario.lua") }

// IsVendored reports whether a path from the root lies among other people's modules.
func IsVendored(name string) bool { return strings.HasPrefix(name, vendorFolder+"/") }

// IsListed reports whether [List] would list a file with this path from the root.
func IsListed(name string) bool {
	switch {
	case slices.ContainsFunc(strings.Split(name, "/"), Hidden):
		return false
	case IsVendored(name):
		return IsLua(name) && !IsScenario(name)
	}
	return IsLua(name) || IsXML(name) || IsBehavior3(name)
}

// List returns the Lua files, scenarios and files of trees under the root, in order. It follows links. Of the vendored
// files it returns only the modules.
func List(fsys fs.FS) (names []string, err error) {
	Walk(fsys, func(name string, isFolder bool, problem error) {
		if err == nil && problem != nil {
			err = unlistable(name, problem)
		} else if !isFolder {
			names = append(names, name)
		}
	})
	if err != nil {
		return nil, err
	}
	return names, nil
}

func unlistable(name string, cause error) *bt.Diagnostic {
	if errors.Is(cause, errCycle) {
		return &bt.Diagnostic{Pos: bt.Pos{File: name}, Code: "cycle", Message: cause.Error(), Cause: cause,
			Hint: "remove the link, or point it at a folder that does not hold it"}
	}
	return &bt.Diagnostic{Code: "unreadable", Message: "cannot list the scripts: " + cause.Error(), Cause: cause,
		Hint: `"." is the folder of the scripts: see that its path is right, from where the program runs`}
}

// Walk visits the files that [List] lists, and the folders that it looks in. A folder or link that it cannot go into
// comes with a problem, and the walk goes on past it, unless there are too many files or links.
func Walk(fsys fs.FS, visit func(name string, isFolder bool, problem error)) {
	(&walker{fsys: fsys, visit: visit}).folder(".", 0)
}

type walker struct {
	fsys  fs.FS
	visit func(name string, isFolder bool, problem error)
	// above holds the folders that lead to the present one.
	above          []namedFolder
	files, folders int
	stopped        bool
}

type namedFolder struct {
	name string
	info fs.FileInfo
}

// folder walks one whose path has that many links in it.
func (w *walker) folder(name string, links int) {
	info, _ := fs.Stat(w.fsys, name) // reading it gives the error
	if i := slices.IndexFunc(w.above, func(f namedFolder) bool { return os.SameFile(f.info, info) }); i >= 0 {
		w.visit(name, true, fmt.Errorf("%w: this folder is %q again", errCycle, w.above[i].name))
		return
	}
	entries, err := fs.ReadDir(w.fsys, name)
	w.visit(name, true, err)
	w.folders, w.above = w.folders+1, append(w.above, namedFolder{name, info})
	for _, entry := range entries {
		if !w.stopped && !Hidden(entry.Name()) {
			w.entry(path.Join(name, entry.Name()), entry.Type(), links)
		}
	}
	w.above = w.above[:len(w.above)-1]
}

func (w *walker) entry(name string, mode fs.FileMode, links int) {
	if mode&fs.ModeSymlink != 0 {
		if info, err := fs.Stat(w.fsys, name); err == nil {
			mode, links = info.Mode(), links+1
		} else if errors.Is(err, syscall.ELOOP) {
			w.visit(name, true, errCycle)
			return
		}
	}
	switch {
	case links > maxLinks:
		w.stop(name, errCycle)
	case mode.IsDir() && w.folders == maxFolders:
		w.stop(name, fmt.Errorf("there are more than %d folders", maxFolders))
	case mode.IsDir():
		w.folder(name, links)
	case !IsListed(name):
	case w.files == maxFiles:
		w.stop(name, fmt.Errorf("there are more than %d of them", maxFiles))
	default:
		w.files++
		w.visit(name, false, nil)
	}
}

func (w *walker) stop(name string, problem error) {
	w.stopped = true
	w.visit(name, true, problem)
}

// ListPath is [List] for a folder on disk, with names that begin with its path. For a file it returns just that. It
// leaves out all vendored files, also those of the projects below the folder.
func ListPath(at string) ([]string, error) {
	if info, err := os.Stat(at); err != nil || !info.IsDir() {
		return []string{at}, err
	}
	names, err := List(os.DirFS(at))
	names = slices.DeleteFunc(names, IsVendored)
	for i, name := range names {
		names[i] = filepath.Join(at, filepath.FromSlash(name))
	}
	return slices.DeleteFunc(names, vendoredOnDisk), err
}

func vendoredOnDisk(file string) bool {
	for folder := filepath.Dir(file); folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if filepath.Base(folder) == vendorFolder {
			if _, err := os.Stat(filepath.Join(filepath.Dir(folder), Marker)); err == nil {
				return true
			}
		}
	}
	return false
}
