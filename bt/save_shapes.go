package bt

import "github.com/btlua/btlua/internal/wire"

// shapeTable is what a save says of a tree, once for all its agents: the shapes that they refer to, and their ancestors.
type shapeTable struct {
	tree   *Tree
	number int
	// entries has the shapes in the save's order, and places each of the tree's place in it, from 1.
	entries []tableEntry
	places  []int32
}

// tableEntry is a shape, and the most cells that any agent has saved for it.
type tableEntry struct{ shape, cells int32 }

func (w *saveWriter) table(tree *Tree) *shapeTable {
	if len(w.tables) > 0 && w.tables[0].tree == tree {
		return w.tables[0]
	}
	t := w.byTree[tree]
	if t == nil {
		if t, w.spareTable = w.spareTable, nil; t == nil {
			t = &shapeTable{}
		}
		*t = shapeTable{tree, len(w.tables), t.entries[:0], append(t.places[:0], make([]int32, len(tree.shapes))...)}
		if w.tables = append(w.tables, t); len(w.tables) == 2 {
			w.byTree = map[*Tree]*shapeTable{}
		}
		if w.byTree != nil {
			w.byTree[tree] = t
		}
	}
	return t
}

// add returns a shape's place in the table, from 0.
func (t *shapeTable) add(shape int32, cells int) int {
	if t.places[shape] == 0 {
		if parent := t.tree.shapes[shape].parent; parent >= 0 {
			t.add(parent, 0)
		}
		t.entries = append(t.entries, tableEntry{shape: shape})
		t.places[shape] = int32(len(t.entries))
	}
	place := t.places[shape] - 1
	t.entries[place].cells = max(t.entries[place].cells, int32(cells))
	return int(place)
}

// addChildren adds those that a node's cells point to.
func (t *shapeTable) addChildren(n *Use, cells []int64) {
	children := t.tree.below(n)
	for i, cell := range cells {
		if child := int(int32(cell)) - placeOffset; n.kind.holdsChild(int32(i)) && child >= 0 && child < len(children) {
			t.add(children[child].index, 0)
		}
	}
}

// addOwner returns the place of the subtree that keys are private to, from 1, or 0 for the outermost tree.
func (t *shapeTable) addOwner(owner int32) int {
	if owner == 0 || t.tree.scopes[owner] == nil {
		return 0
	}
	return t.add(t.tree.scopes[owner].use.index, 0) + 1
}

// fewPeers is the size up to which a family's fingerprints cost less to repeat than to look up.
const fewPeers = 8

func (t *shapeTable) write(w *wire.Writer) {
	w.Text(t.tree.Name())
	w.Int(len(t.entries))
	// families holds, for each large family, the place of the shape that its fingerprints were written with, from 1.
	families := map[*uint32]int{}
	for i, e := range t.entries {
		s := &t.tree.shapes[e.shape]
		parent := s.parent
		if parent >= 0 {
			parent = t.places[parent] - 1
		}
		w.Int(int(parent - groupShape))
		w.Text(s.family)
		w.Int(int(s.position))
		w.Int(int(s.ordinal))
		sibling := 0
		if len(s.peers) > fewPeers {
			if sibling = families[&s.peers[0]]; sibling == 0 {
				families[&s.peers[0]] = i + 1
			}
		}
		if w.Int(sibling); sibling == 0 {
			w.Int(len(s.peers))
			for _, fingerprint := range s.peers {
				w.Uint32(fingerprint)
			}
		}
		w.Int(int(e.cells))
	}
}

// savedTree is a shapeTable as it was read, with the way from it to the tree that agents are restored on.
type savedTree struct {
	name   string
	shapes []shape
	// cells is where one agent's state is laid out as shapes say, before it is moved.
	cells []int64
	transfer
}

func (t *savedTree) fit(tree *Tree) {
	tree = tree.grownFor(t.shapes)
	t.transfer = newTransfer(tree, t.shapes, tree.match(t.shapes))
}

// owner is the reverse of addOwner. It reports false for a subtree that is gone.
func (t *savedTree) owner(r *saveReader) (int32, bool) {
	place := r.Index(len(t.shapes) + 1)
	if place == 0 {
		return 0, true
	}
	subtree := t.targets[place-1]
	if subtree == nil || subtree.subtree == nil {
		return 0, false
	}
	return subtree.children[0].scope.owner, true
}

// trees reads the shape tables. Version 1 has only a name here, and its shapes among the agent's state.
func (r *saveReader) trees() []savedTree {
	if r.Version == 1 {
		return []savedTree{{name: r.Name()}}
	}
	trees, cells := make([]savedTree, r.Count()), 0
	for i := 0; i < len(trees) && r.Err == nil; i++ {
		t, next := &trees[i], int32(1)
		t.name, t.shapes = r.Name(), make([]shape, r.Count())
		for j := 0; j < len(t.shapes) && r.Err == nil; j++ {
			s := r.shape(t.shapes[:j])
			s.size = int32(r.Count())
			s.mark, s.at, next = next, next+1, next+1+s.size
			if cells += int(s.size); cells > r.Left() || s.parent == groupShape && s.size != 1 {
				r.Fail(wire.ErrDamaged) // each cell takes a byte in some agent
			}
			t.shapes[j] = s
		}
		t.cells = make([]int64, next)
	}
	return trees
}

func (r *saveReader) shape(earlier []shape) (s shape) {
	s.parent, s.family = int32(r.Index(len(earlier)-groupShape))+groupShape, r.Name()
	s.position, s.ordinal = int32(r.Index(MaxNodes)), int32(r.Index(MaxNodes))
	if sibling := r.Index(len(earlier) + 1); sibling > 0 {
		s.peers = earlier[sibling-1].peers
	} else {
		s.peers = make([]uint32, r.Count())
		for i := 0; i < len(s.peers) && r.Err == nil; i++ {
			s.peers[i] = r.Uint32()
		}
	}
	if s.parent != groupShape && int(s.ordinal) >= len(s.peers) {
		r.Fail(wire.ErrDamaged)
	}
	return s
}
