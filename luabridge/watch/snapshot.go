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
	// scripts goes by name under the root. It also holds what a load would stop at, such as a cycle of links.
	scripts map[string]fs.FileInfo
	// folders goes by path with links resolved, as notifications name them.
	folders map[string]folder
}

type folder struct {
	info fs.FileInfo
	// names are those under the root. Links can give a folder several.
	names []string
}

// scan returns as much as it could see.
func scan(dir string) *snapshot {
	s := &snapshot{scripts: map[string]fs.FileInfo{}, folders: map[string]folder{}}
	script.Walk(os.DirFS(dir), func(name string, isFolder bool, problem error) {
		path := filepath.Join(dir, filepath.FromSlash(name))
		info := stat(path)
		if info == nil || problem != nil {
			info, _ = os.Lstat(path)
		}
		switch {
		case info == nil || errors.Is(problem, fs.ErrNotExist): // it has just gone
		case !isFolder || problem != nil:
			s.scripts[name] = info
		default:
			if resolved, err := filepath.EvalSymlinks(path); err == nil {
				s.folders[resolved] = folder{info, append(s.folders[resolved].names, name)}
			}
		}
	})
	return s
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
