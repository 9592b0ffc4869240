package inspect

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"runtime"
	"sync"
	"sync/atomic"
	"weak"

	"github.com/btlua/btlua/bt"
	"github.com/btlua/btlua/bt/view"
)

// drawing is a tree as the page gets it.
type drawing struct {
	*view.Tree
	Paths []string `json:"paths"`
	// Arrows are the machines' transitions.
	Arrows []view.Edge `json:"arrows"`
	key    string
}

// drawn is a tree in an answer. The tree is left out if the page has the one with that key.
type drawn struct {
	TreeKey string   `json:"treeKey"`
	Tree    *drawing `json:"tree"`
}

// draw prepares a tree for a page that has the one whose key is known, and allows its files to be served.
func (in *Inspector) draw(tree *view.Tree, known string) drawn {
	d := in.drawn.Load()
	if d == nil || d.Tree != tree {
		d = &drawing{Tree: tree, Arrows: tree.Edges()}
		for i, n := range tree.Nodes {
			d.Paths = append(d.Paths, tree.Path(i))
			in.sources.allow(n.Pos, n.Code)
		}
		sum := sha256.New()
		_ = json.NewEncoder(sum).Encode(tree) // a tree is plain data, and a hash takes it all
		d.key = hex.EncodeToString(sum.Sum(nil)[:8])
		in.drawn.Store(d)
	}
	if d.key == known {
		return drawn{TreeKey: d.key}
	}
	return drawn{d.key, d}
}

// snapshots holds one snapshot of each tree, for as long as the tree lives.
type snapshots struct {
	byTree sync.Map // from weak.Pointer[bt.Tree] to *view.Tree
	// reloaded says that there has been more than one version of the trees.
	reloaded atomic.Bool
}

// of must not be called during a reload, which changes the values of a tree's options.
func (s *snapshots) of(tree *bt.Tree) *view.Tree {
	key := weak.Make(tree)
	snapshot, known := s.byTree.Load(key)
	if !known {
		snapshot, _ = s.byTree.LoadOrStore(key, view.Of(tree))
		runtime.AddCleanup(tree, func(key weak.Pointer[bt.Tree]) { s.byTree.Delete(key) }, key)
	}
	return snapshot.(*view.Tree)
}
