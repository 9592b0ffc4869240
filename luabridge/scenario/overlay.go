package scenario

import (
	"io/fs"
	"path"
	"slices"
	"strings"
	"testing/fstest"
)

// overlay is a folder with some files replaced, added or deleted.
type overlay struct {
	base  fs.FS
	files fstest.MapFS
	edits map[string]*string
}

func newOverlay(base fs.FS, edits map[string]*string) overlay {
	o := overlay{base: base, files: fstest.MapFS{}, edits: edits}
	for name, source := range edits {
		if source != nil {
			o.files[name] = &fstest.MapFile{Data: []byte(*source)}
		}
	}
	return o
}

// layer returns the one in which a name is to be found, if anywhere.
func (o overlay) layer(name string) fs.FS {
	_, edited := o.edits[name]
	if _, err := fs.Stat(o.base, name); edited || err != nil {
		return o.files
	}
	return o.base
}

func (o overlay) Open(name string) (fs.File, error)      { return o.layer(name).Open(name) }
func (o overlay) Stat(name string) (fs.FileInfo, error)  { return fs.Stat(o.layer(name), name) }
func (o overlay) Lstat(name string) (fs.FileInfo, error) { return fs.Lstat(o.layer(name), name) }
func (o overlay) ReadLink(name string) (string, error)   { return fs.ReadLink(o.layer(name), name) }

func (o overlay) ReadDir(folder string) ([]fs.DirEntry, error) {
	entries, err := fs.ReadDir(o.base, folder)
	added, noneAdded := o.files.ReadDir(folder)
	if err != nil && noneAdded != nil {
		return nil, err
	}
	entries = append(slices.DeleteFunc(entries, func(e fs.DirEntry) bool {
		_, edited := o.edits[path.Join(folder, e.Name())]
		return edited
	}), added...)
	slices.SortStableFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return slices.CompactFunc(entries, func(a, b fs.DirEntry) bool { return a.Name() == b.Name() }), nil
}
