package script

import "github.com/btlua/btlua/bt/btxml"

// loadTrees reads the files that editors of trees have saved.
func (p *Program) loadTrees(names []string) {
	if len(names) == 0 {
		return
	}
	for _, name := range names {
		if file, err := Read(p.fsys, name, nil); err == nil {
			p.Files[name] = file
		}
	}
	trees, err := btxml.Load(p.fsys, names, p.Library)
	p.report(err)
	for _, def := range trees {
		p.report(p.Library.AddTree(def))
	}
}
