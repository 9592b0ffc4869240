package bt

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
)

// A subtree node whose tree is named by a key is a socket. Compiling every tree of the library into every socket would
// make agents huge, and never end where trees have sockets of their own. So a tree is grafted on, as an ordinary subtree
// node below the socket, the first time that an agent asks for it. That makes a longer copy of the Tree, in which the
// old nodes, cells and slots stay where they were, and the agent moves to the copy without leaving its tick.

// MaxNesting limits how many subtrees that are named by keys may run one inside another.
const MaxNesting = 32

// grafts is what a socket holds in one copy of its tree. It never changes once that copy is shared.
type grafts struct {
	uses   []*Use
	byName map[string]*Use
}

// below returns a node's children, or a socket's grafts.
func (t *Tree) below(n *Use) []*Use {
	if n.socket {
		return t.grafts[n.socketIndex].uses
	}
	return n.children
}

func (u *Use) childless() bool { return len(u.children) == 0 && !u.socket }

// Origin returns the tree as it was compiled. That is t itself, unless t is a copy to which a [SubtreeFrom] has added
// subtrees.
func (t *Tree) Origin() *Tree { return t.first }

// Latest returns the copy of the tree that has every subtree which any agent has reached through a [SubtreeFrom]. A
// node has the same index in every copy.
func (t *Tree) Latest() *Tree { return t.latest.Load() }

// graftFor returns the socket's graft of that name, and moves the agent to a tree that has it.
func graftFor(a *Agent, socket *Use, name string) (*Use, error) {
	if graft := a.tree.grafts[socket.socketIndex].byName[name]; graft != nil {
		return graft, nil
	}
	grown, err := a.tree.grow(socket, name)
	if err != nil {
		return nil, err
	}
	a.state = append(make([]int64, 0, grown.cells), a.state...)[:grown.cells]
	adopt(a, grown, movedSlots(a.tree, grown))
	a.tell(Observation{What: TreeChanged, Cause: ByNode})
	return grown.grafts[socket.socketIndex].byName[name], nil
}

// grownFor returns t, or a longer copy, that has the grafts among a save's shapes as far as they can still be made.
func (t *Tree) grownFor(shapes []shape) *Tree {
	if len(t.grafts) == 0 {
		return t
	}
	t.matchWith(shapes, func(socket *Use, name string) *Use {
		if t.grafts[socket.socketIndex].byName[name] == nil {
			grown, _ := t.grow(socket, name) // without it, the socket starts again and reports the error
			t = cmp.Or(grown, t)
		}
		return t.grafts[socket.socketIndex].byName[name]
	})
	return t
}

// grow returns the latest copy of the tree, after grafting the tree of that name onto the socket if nobody has yet.
func (t *Tree) grow(socket *Use, name string) (*Tree, error) {
	has := func(t *Tree) bool { return t.grafts[socket.socketIndex].byName[name] != nil }
	if latest := t.Latest(); has(latest) {
		return latest, nil
	}
	t.library.compiling.Lock()
	defer t.library.compiling.Unlock()
	grown := *t.Latest()
	if has(&grown) {
		return t.Latest(), nil
	}
	grown.keys, grown.scopes, grown.groups = grown.keys.clone(), maps.Clone(grown.scopes), maps.Clone(grown.groups)
	grown.grafts = slices.Clone(grown.grafts)
	grown.grafts[socket.socketIndex].byName = maps.Clone(grown.grafts[socket.socketIndex].byName)
	c := t.library.newCompiler(&grown)
	graft, err := c.graft(socket, name)
	if err != nil {
		return nil, err
	}
	if err := c.bindAll(func() { c.bindGraft(graft) }); err != nil {
		return nil, err
	}
	t.latest.Store(&grown)
	return &grown, nil
}

// graft checks and expands the tree of that name below a socket. If that fails, the compiler and its tree are as before.
func (c *compiler) graft(socket *Use, name string) (*Use, error) {
	n := socket.node.With("tree", name)
	n.Name = ""
	trial := c.library.newCompiler(c.tree)
	e := trial.measure(n)
	depth, nesting := 0, 0
	for above := socket; above != nil; above = above.parent {
		if depth++; above.socket {
			nesting++
		}
	}
	switch {
	case nesting > MaxNesting || depth+e.height > MaxDepth:
		trial.fail(n.Pos, "too-deep", fmt.Sprintf("the subtree %q is nested too deeply", name),
			"look for a tree that names itself, or for two that name each other")
	case len(c.tree.nodes)+e.nodes > MaxNodes:
		trial.fail(n.Pos, "too-large", fmt.Sprintf("with the subtree %q, the tree has more than %d nodes", name, MaxNodes), "")
	}
	if len(trial.problems) > 0 {
		return nil, trial.problems.Err()
	}
	u := trial.expand(n, socket)
	identify([]*Use{u})
	g := &c.tree.grafts[socket.socketIndex]
	u.position, g.uses, g.byName[name] = int32(len(g.uses)), append(g.uses, u), u
	return u, nil
}

// bindGraft leaves the graft the defaults of its trees, to fill in as it starts: most agents will never run it.
func (c *compiler) bindGraft(u *Use) {
	atSpawn := c.tree.defaults
	c.tree.defaults = nil
	u.inherit(u.parent)
	c.bind(u)
	u.defaults, c.tree.defaults = c.tree.defaults, atSpawn
}
