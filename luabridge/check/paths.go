package check

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/btlua/btlua/luabridge/internal/script"
	"github.com/btlua/btlua/luabridge/scenario"
)

// Paths is [Scripts] for files and folders on disk. Each is loaded with the rest of the scripts under its
// [scenario.Root], whose load errors are reported too. Files are named from the current folder.
func Paths(game Host, paths ...string) (Report, error) {
	var roots []*root
	for _, path := range paths {
		if err := locate(path, &roots); err != nil {
			return Report{}, err
		}
	}
	var all Report
	for _, root := range roots {
		r := Scripts(os.DirFS(root.path), game)
		for _, name := range r.Files {
			if root.wanted[name] {
				all.Files = append(all.Files, root.name(name))
			}
		}
		for _, f := range r.Findings {
			if f.Severity == LoadError || root.wanted[f.File] {
				f.File, all.Findings = root.name(f.File), append(all.Findings, f)
			}
		}
	}
	return all, nil
}

// root is the root of some scripts, and the files in it that were asked for.
type root struct {
	path, absolute string
	wanted         map[string]bool
}

func (r *root) name(file string) string {
	if file == "" {
		return ""
	}
	return filepath.Join(r.path, filepath.FromSlash(file))
}

// locate adds the files at a path to their roots. A folder may hold projects with roots of their own.
func locate(path string, roots *[]*root) error {
	outer, err := scenario.Root(path)
	if err != nil {
		return err
	}
	files, err := script.ListPath(path)
	if err != nil {
		return err
	}
	var last *root
	for i, file := range files {
		if i == 0 || filepath.Dir(file) != filepath.Dir(files[i-1]) {
			if last, err = rootOf(filepath.Dir(file), outer, roots); err != nil {
				return err
			}
		}
		if file, err = filepath.Abs(file); err == nil {
			file, err = filepath.Rel(last.absolute, file)
		}
		if err != nil {
			return err
		}
		last.wanted[filepath.ToSlash(file)] = true
	}
	return nil
}

// rootOf finds or adds the marked root above a folder, or else outer.
func rootOf(folder, outer string, roots *[]*root) (*root, error) {
	path, err := scenario.Root(folder)
	if _, unmarked := os.Stat(filepath.Join(path, ".luarc.json")); err != nil || unmarked != nil {
		path = outer
	}
	absolute, err := filepath.Abs(path)
	if i := slices.IndexFunc(*roots, func(r *root) bool { return r.absolute == absolute }); i >= 0 {
		return (*roots)[i], err
	}
	*roots = append(*roots, &root{path, absolute, map[string]bool{}})
	return (*roots)[len(*roots)-1], err
}
