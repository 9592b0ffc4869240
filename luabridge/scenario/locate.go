package scenario

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/btlua/btlua/luabridge/internal/script"
)

// Folder is the root of some scripts, and the scenario files that were asked for in it.
type Folder struct {
	// Root is relative if the path that led to it was.
	Root string
	// Files are named from the root, as [Load] takes them. The list may be empty, but is not nil.
	Files []string
}

// Root returns the root of the scripts that a file or folder belongs to: the nearest folder upward that holds
// .luarc.json, else the folder itself, or the file's own.
func Root(path string) (string, error) {
	info, err := os.Stat(path)
	if err != nil {
		return "", err
	}
	if !info.IsDir() {
		path = filepath.Dir(path)
	}
	return markedRoot(path, filepath.Clean(path))
}

func markedRoot(folder, otherwise string) (string, error) {
	absolute, err := filepath.Abs(folder)
	for ; err == nil; absolute, folder = filepath.Dir(absolute), filepath.Join(folder, "..") {
		if _, err := os.Stat(filepath.Join(absolute, script.Marker)); err == nil {
			return filepath.Clean(folder), nil
		}
		if absolute == filepath.Dir(absolute) {
			break
		}
	}
	return otherwise, err
}

// Locate finds the scenario files in those files and folders, each once, and groups them by their [Root]. A path that
// has none still gives its root.
func Locate(paths ...string) ([]*Folder, error) {
	l := locator{byRoot: map[string]*Folder{}, seen: map[string]bool{}}
	for _, path := range paths {
		if err := l.search(path); err != nil {
			return nil, err
		}
	}
	return l.folders, nil
}

// locator keys roots and files by their absolute paths.
type locator struct {
	folders []*Folder
	byRoot  map[string]*Folder
	seen    map[string]bool
}

func (l *locator) search(path string) error {
	root, err := Root(path)
	if err != nil {
		return err
	}
	files, err := script.ListPath(path)
	if err != nil {
		return err
	}
	if files = slices.DeleteFunc(files, func(name string) bool { return !script.IsScenario(name) }); len(files) == 0 {
		_, _, err = l.folder(root)
		return err
	}
	for _, file := range files {
		own, err := markedRoot(filepath.Dir(file), root)
		if err == nil {
			err = l.add(own, file)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (l *locator) folder(root string) (folder *Folder, absolute string, err error) {
	if absolute, err = filepath.Abs(root); err == nil && l.byRoot[absolute] == nil {
		l.byRoot[absolute] = &Folder{Root: root, Files: []string{}}
		l.folders = append(l.folders, l.byRoot[absolute])
	}
	return l.byRoot[absolute], absolute, err
}

func (l *locator) add(root, file string) error {
	file, err := filepath.Abs(file)
	if err != nil || l.seen[file] {
		return err
	}
	folder, root, err := l.folder(root)
	if err != nil {
		return err
	}
	name, err := filepath.Rel(root, file)
	l.seen[file], folder.Files = true, append(folder.Files, filepath.ToSlash(name))
	return err
}
