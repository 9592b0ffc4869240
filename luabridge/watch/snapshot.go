package watch

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/btlua/btlua/luabridge/internal/script"
)

// snapshot is what lay under the root at one time.
type snapshot struct {
	// root is the folder's path with links resolved, as notifications name it.
	root string
	// scripts goes by name under the root, and folders by path.
	scripts, folders map[string]fs.FileInfo
	// polled holds the paths that can change with no notification: the root as it was given, and scripts that are
	// links. One that leads nowhere is nil.
	polled map[string]fs.FileInfo
}

// scan returns as much as it could see, even with an error.
func scan(dir string) (*snapshot, error) {
	s := &snapshot{
		scripts: map[string]fs.FileInfo{}, folders: map[string]fs.FileInfo{}, polled: map[string]fs.FileInfo{dir: stat(dir)},
	}
	var err error
	if s.root, err = filepath.EvalSymlinks(dir); err != nil {
		return s, err
	}
	if info := s.polled[dir]; info == nil || !info.IsDir() {
		return s, errors.New("it is not a folder")
	}
	return s, fs.WalkDir(os.DirFS(s.root), ".", s.visit)
}

func (s *snapshot) visit(name string, entry fs.DirEntry, err error) error {
	switch {
	case err != nil:
		return nil // it has just gone, or a load will report it
	case name != "." && script.Hidden(entry.Name()):
		if entry.IsDir() {
			return fs.SkipDir
		}
		return nil
	case !entry.IsDir() && !isScript(name):
		return nil
	}
	path := filepath.Join(s.root, filepath.FromSlash(name))
	info := stat(path)
	if entry.Type() == fs.ModeSymlink {
		s.polled[path] = info
	}
	if info != nil && entry.IsDir() {
		s.folders[path] = info
	} else if info != nil {
		s.scripts[name] = info
	}
	return nil
}

// outdated reports whether any of the polled paths has changed.
func (s *snapshot) outdated() bool {
	for path, info := range s.polled {
		if !same(info, stat(path)) {
			return true
		}
	}
	return false
}

// changedSince lists the scripts that differ from old. It takes those that were written as changed, because a file's
// time is too coarse to tell two quick saves apart.
func (s *snapshot) changedSince(old *snapshot, written map[string]bool) []string {
	var changed []string
	for name, info := range s.scripts {
		if written[name] || !same(info, old.scripts[name]) {
			changed = append(changed, name)
		}
	}
	for name := range old.scripts {
		if s.scripts[name] == nil {
			changed = append(changed, name)
		}
	}
	slices.Sort(changed)
	return changed
}

// lostSince reports whether a script has been emptied or has gone, which is how the first half of many a save looks.
func (s *snapshot) lostSince(old *snapshot) bool {
	for name, before := range old.scripts {
		if now := s.scripts[name]; now == nil || now.Size() == 0 && before.Size() > 0 {
			return true
		}
	}
	return false
}

func isScript(name string) bool { return script.IsLua(name) || script.IsXML(name) }

// stat follows links, and returns nil for what cannot be reached.
func stat(path string) fs.FileInfo {
	info, _ := os.Stat(path)
	return info
}

func same(a, b fs.FileInfo) bool {
	if a == nil || b == nil {
		return a == b
	}
	return os.SameFile(a, b) && a.Size() == b.Size() && a.Mode() == b.Mode() && a.ModTime().Equal(b.ModTime())
}
