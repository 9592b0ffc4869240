package bt

import (
	"encoding/binary"
	"hash/crc32"
	"maps"
	"slices"
	"strings"
)

// identity tells a node from its siblings. The path of identities from the root finds it in another version.
type identity struct {
	// family is the node's kind and name.
	family string
	// ordinal is its place among the siblings of that family, and peers the fingerprints of them all.
	ordinal int32
	peers   []uint32
}

// family is the children of one node that have the same kind and name.
type family struct {
	members      []*Use
	fingerprints []uint32
}

// identify gives siblings their identities, and returns them by family.
func identify(siblings []*Use) map[string]*family {
	if len(siblings) == 0 {
		return nil
	}
	families := map[string]*family{}
	for _, u := range siblings {
		u.family = u.kind.Name + ":" + u.Name()
		f := families[u.family]
		if f == nil {
			f = &family{}
			families[u.family] = f
		}
		u.ordinal = int32(len(f.members))
		f.members, f.fingerprints = append(f.members, u), append(f.fingerprints, u.fingerprint)
	}
	for _, u := range siblings {
		u.peers = families[u.family].fingerprints
	}
	return families
}

// fingerprint sums up a node's options and everything below it. Saves hold it, so it must not change between releases.
func fingerprint(u *Use) uint32 {
	var b []byte
	for _, name := range slices.Sorted(maps.Keys(u.node.Options)) {
		b = u.node.Options[name].describe(append(append(b, name...), '='), 3)
	}
	for _, child := range u.children {
		b = binary.LittleEndian.AppendUint32(append(b, child.family...), child.fingerprint)
	}
	return crc32.ChecksumIEEE(b)
}

// find returns the member that an older version's node has become, or nil if there is none or it would be a guess.
// A node that is unchanged, and like none of its peers, is followed wherever it went. One that was edited is known by
// its ordinal, but only if the family's size is the same and no unchanged peer has moved into its place.
func (f *family) find(id identity) *Use {
	if f == nil {
		return nil
	}
	own, sameSize := id.peers[id.ordinal], len(id.peers) == len(f.members)
	if sameSize && f.fingerprints[id.ordinal] == own {
		return f.members[id.ordinal]
	}
	if i := only(f.fingerprints, own); i >= 0 && only(id.peers, own) >= 0 {
		return f.members[i]
	}
	if sameSize && !slices.Contains(id.peers, f.fingerprints[id.ordinal]) {
		return f.members[id.ordinal]
	}
	return nil
}

// only returns the index of x if it is in the list exactly once, and otherwise -1.
func only(list []uint32, x uint32) int {
	i := slices.Index(list, x)
	if i < 0 || slices.Contains(list[i+1:], x) {
		return -1
	}
	return i
}

// shape is what is known of a node, or of a group, in an older version or a save: who it was and where its cells lay.
// In a list of shapes, parents come first.
type shape struct {
	identity
	// parent is an index into the list, or one of the constants below.
	parent   int32
	position int32
	at, size int32
	mark     int32
}

const (
	rootShape  = -1
	groupShape = -2
)

// outline gives shapes to the nodes that have none yet. A tree that has grown shares the others with its shorter copies.
func (t *Tree) outline() {
	known := len(t.shapes)
	for known > 0 && t.shapes[known-1].parent == groupShape {
		known--
		t.shapes = t.shapes[:known:known]
	}
	t.shapes = slices.Grow(t.shapes, len(t.nodes)-known+len(t.groups))
	for _, u := range t.nodes[known:] {
		s := shape{u.identity, rootShape, u.position, u.at, u.size, u.mark}
		if u.parent != nil {
			s.parent = u.parent.index
		}
		t.shapes = append(t.shapes, s)
	}
	for _, name := range slices.Sorted(maps.Keys(t.groups)) {
		t.shapes = append(t.shapes, shape{identity: identity{family: name}, parent: groupShape, at: t.groups[name], size: 1})
	}
}

// match returns the node of t that each shape has become, or nil.
func (t *Tree) match(shapes []shape) []*Use {
	return t.matchWith(shapes, func(socket *Use, name string) *Use { return t.grafts[socket.socketIndex].byName[name] })
}

// matchWith is match for a caller that can make the grafts which t lacks.
func (t *Tree) matchWith(shapes []shape, graft func(socket *Use, name string) *Use) []*Use {
	targets := make([]*Use, len(shapes))
	for i, s := range shapes {
		if s.parent == rootShape && s.family == t.root.family {
			targets[i] = t.root
		} else if s.parent < 0 || targets[s.parent] == nil {
			continue
		} else if parent := targets[s.parent]; !parent.socket {
			targets[i] = parent.childLike(s)
		} else if kind, name, _ := strings.Cut(s.family, ":"); kind == parent.kind.Name {
			targets[i] = graft(parent, name)
		}
	}
	return targets
}

// childLike finds a child again. Those of a guard or a service have a part to play, and are not the same in another.
func (u *Use) childLike(s shape) *Use {
	child := u.families[s.family].find(s.identity)
	if child != nil && child.position != s.position && u.kind.Tick == nil && u.kind.MinChildren == u.kind.MaxChildren {
		return nil
	}
	return child
}

// transfer moves node state to a tree from an older version of it or from a save.
type transfer struct {
	to      *Tree
	targets []*Use
	moves   []move
	// places holds the new position of each child that is still there.
	places map[childPlace]int32
}

// move copies one cell. If that holds the place of a child, parent is the shape whose child it is, and otherwise -1.
type move struct{ from, to, parent int32 }

type childPlace struct{ parent, position int32 }

func newTransfer(to *Tree, shapes []shape, targets []*Use) transfer {
	t := transfer{to, targets, make([]move, 0, 3*len(shapes)), make(map[childPlace]int32, len(shapes))}
	for i := range shapes {
		s, target := &shapes[i], targets[i]
		if target == nil {
			if s.parent == groupShape && to.groups[s.family] != 0 {
				t.moves = append(t.moves, move{s.at, to.groups[s.family], -1})
			}
			continue
		}
		if s.parent >= 0 {
			t.places[childPlace{s.parent, s.position}] = target.position
		}
		if target.mark != 0 {
			t.moves = append(t.moves, move{s.mark, target.mark, -1})
		}
		for j := range min(s.size, target.size) {
			m := move{s.at + j, target.at + j, -1}
			if target.kind.holdsChild(j) {
				m.parent = int32(i)
			}
			t.moves = append(t.moves, m)
		}
	}
	return t
}

// cells returns the state for the new tree.
func (t transfer) cells(old []int64) []int64 {
	state := make([]int64, t.to.cells)
	for _, m := range t.moves {
		cell := old[m.from]
		if cell == 0 {
			continue
		}
		if m.parent >= 0 {
			position, found := t.places[childPlace{m.parent, int32(cell - placeOffset)}]
			if found {
				cell = cell&spared | (int64(position) + placeOffset)
			} else {
				cell = 1
			}
		}
		state[m.to] = cell
	}
	return state
}

// states renumbers the values of the runs that go on.
func (t transfer) states(a *Agent, old []runState) {
	a.extra.states, a.hasStates = old[:0], false
	for _, s := range old {
		if target := t.targets[s.node]; target != nil {
			a.extra.states, a.hasStates = append(a.extra.states, runState{target.index, s.value}), true
		}
	}
}
