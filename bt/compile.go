package bt

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// compiler turns one definition into a Tree: it checks and measures the description, expands it into uses, matches
// them with the previous version's, and lays out keys, code and state.
type compiler struct {
	library  *Library
	tree     *Tree
	problems Diagnostics

	checked map[*Node]*checker
	extents map[*Node]extent
	open    []*Node
	// bindings lets the uses of one node in one scope share their code.
	bindings map[binding]*Use
	// owners holds, for a subtree node that was there before, the number that its private keys go by.
	owners map[*Use]int32
}

type extent struct{ nodes, height int }

type binding struct {
	node  *Node
	scope *scope
}

// Compile checks a definition and compiles it. Its error is a [Diagnostics] that lists every problem.
func (l *Library) Compile(def *Definition) (*Tree, error) {
	revision, err := l.Revise(nil, def)
	if err != nil {
		return nil, err
	}
	return revision.New, nil
}

func (l *Library) newCompiler(t *Tree) *compiler {
	return &compiler{
		library: l, tree: t, checked: map[*Node]*checker{}, extents: map[*Node]extent{},
		bindings: map[binding]*Use{}, owners: map[*Use]int32{},
	}
}

// Measure counts the nodes that a definition would compile to, without the cost of compiling it. Its error is a
// [Diagnostics] that lists every problem.
func (l *Library) Measure(def *Definition) (nodes int, err error) {
	c := l.newCompiler(nil)
	root := c.checkRoot(def)
	return c.extents[root].nodes, c.problems.Err()
}

// Revise compiles a definition as the next version of old, which may be nil, for [Crowd.Apply].
func (l *Library) Revise(old *Tree, def *Definition) (*Revision, error) {
	if def == nil {
		return nil, Diagnostics{{Code: "unknown-tree", Message: "there is no definition to compile"}}
	}
	l.compiling.Lock()
	defer l.compiling.Unlock()
	t := &Tree{cells: 1, groups: map[string]int32{}, scopes: map[int32]*scope{}, neverRests: true}
	t.keys.slots = map[address]Key{}
	t.lineage = &lineage{def: def, first: t, onAction: l.OnAction, copy: l.Copy, charge: l.Charge, types: l.Types}
	t.latest.Store(t)
	c := l.newCompiler(t)
	root := c.checkRoot(def)
	if len(c.problems) > 0 {
		return nil, c.problems.Err()
	}
	t.root = c.expand(root, nil)
	identify([]*Use{t.root})
	if len(t.grafts) > 0 {
		t.library = l
	}
	from, targets, grafted := old, []*Use(nil), []*Use(nil)
	if old != nil {
		from = old.Latest()
		targets, grafted = c.follow(from)
	}
	if err := c.bindAll(func() {
		t.top = t.newScope(nil, 0)
		c.enter(def, t.root, t.top)
		c.bind(t.root)
		for _, graft := range grafted {
			c.bindGraft(graft)
		}
	}); err != nil {
		return nil, err
	}
	return newRevision(old, from, t, targets), nil
}

// follow finds what each of an older version's nodes has become, and grafts on again what that version had grown by.
// Subtrees that stay keep their private keys.
func (c *compiler) follow(old *Tree) (targets, grafted []*Use) {
	targets = c.tree.matchWith(old.shapes, func(socket *Use, name string) *Use {
		graft, err := c.graft(socket, name)
		if err == nil {
			grafted = append(grafted, graft)
		}
		return graft
	})
	c.tree.keys = old.keys.successor()
	for _, owner := range slices.Sorted(maps.Keys(old.scopes)) {
		if was := old.scopes[owner].use; was == nil {
			continue
		} else if now := targets[was.index]; now != nil && now.subtree != nil {
			c.owners[now] = owner
		} else {
			c.tree.keys.spare = append(c.tree.keys.spare, owner)
		}
	}
	return targets, grafted
}

// bindAll calls bind with the tree open for keys, and then completes the tree.
func (c *compiler) bindAll(bind func()) error {
	c.tree.compiler = c
	defer func() { c.tree.compiler = nil }()
	bind()
	if len(c.problems) > 0 {
		return c.problems.Err()
	}
	c.tree.keys.settle()
	c.tree.outline()
	c.tree.sortListeners()
	return nil
}

func (c *compiler) fail(pos Pos, code, message, hint string) {
	c.problems = append(c.problems, &Diagnostic{Pos: pos, Code: code, Message: message, Hint: hint})
}

func (c *compiler) checkRoot(def *Definition) *Node {
	root := c.library.root(def)
	if root == nil {
		c.fail(def.Pos, "nil-child", fmt.Sprintf("the tree %q has no root node", def.Name), "")
		return nil
	}
	pos := cmp.Or(def.Pos, root.Pos)
	switch e := c.measure(root); {
	case e.height > MaxDepth:
		c.fail(pos, "too-large", fmt.Sprintf("the tree %q is more than %d nodes deep", def.Name, MaxDepth), "")
	case e.nodes > MaxNodes:
		c.fail(pos, "too-large", fmt.Sprintf("the tree %q has more than %d nodes", def.Name, MaxNodes),
			"a node or subtree counts once for each place where it is used")
	}
	if k := c.checked[root].kind; k != nil && k.parent != "" {
		c.fail(root.Pos, "misplaced-node", fmt.Sprintf("%s may only be a child of %s", k.Name, k.parent), "")
	}
	return root
}

// below returns the nodes under n, once a subtree is expanded.
func (c *compiler) below(n *Node) []*Node {
	if def := c.checked[n].subtree; def != nil {
		if root := c.library.root(def); root != nil {
			return []*Node{root}
		}
		c.fail(def.Pos, "nil-child", fmt.Sprintf("the tree %q has no root node", def.Name), "")
	}
	return n.Children
}

// measure checks each node once, however often it is used, so that a tree which would be huge is refused quickly.
func (c *compiler) measure(n *Node) extent {
	if e, done := c.extents[n]; done || n == nil {
		return e
	}
	if c.checked[n] != nil {
		c.failCycle(n)
		return extent{}
	}
	if len(c.open) > MaxDepth {
		return extent{}
	}
	c.checked[n] = c.library.check(n, &c.problems)
	c.open = append(c.open, n)
	e := extent{nodes: 1, height: 1}
	for _, child := range c.below(n) {
		sub := c.measure(child)
		e = extent{min(e.nodes+sub.nodes, MaxNodes+1), max(e.height, sub.height+1)}
	}
	c.open = c.open[:len(c.open)-1]
	c.extents[n] = e
	return e
}

// failCycle words a cycle the same way wherever it was entered, so that it is reported once.
func (c *compiler) failCycle(again *Node) {
	uses := slices.DeleteFunc(slices.Clone(c.open[slices.Index(c.open, again):]), func(n *Node) bool {
		return c.checked[n].subtree == nil
	})
	if len(uses) == 0 {
		c.fail(again.Pos, "cycle", "this node contains itself", "")
		return
	}
	names := each(uses, func(n *Node) string { return c.checked[n].subtree.Name })
	first := slices.Index(names, slices.Min(names))
	c.fail(uses[first].Pos, "cycle", "subtrees form a cycle: "+strings.Join(slices.Concat(names[first:], names[:first+1]), " -> "),
		"a tree cannot contain itself; use a repeater to loop")
}

func (c *compiler) expand(n *Node, parent *Use) *Use {
	checked := c.checked[n]
	u := &Use{
		lineage: c.tree.lineage, parent: parent, node: n, index: int32(len(c.tree.nodes)),
		kind: checked.kind, run: checked.kind.run, leaf: checked.leaf, options: checked.options, subtree: checked.subtree,
	}
	c.tree.nodes = append(c.tree.nodes, u)
	u.uninterruptible = u.options[interruptible.Name].Equal(Bool(false))
	u.socket = u.kind.socket
	u.lockable = u.uninterruptible || u.socket
	u.keeps = u.socket || u.leaf == nil && slices.ContainsFunc(u.kind.Cells, func(cell Cell) bool { return cell.Kept })
	if u.socket {
		u.socketIndex, c.tree.grafts = int32(len(c.tree.grafts)), append(c.tree.grafts, grafts{byName: map[string]*Use{}})
	}
	for i, child := range c.below(n) {
		sub := c.expand(child, u)
		sub.position = int32(i)
		u.children = append(u.children, sub)
		u.lockable, u.keeps = u.lockable || sub.lockable, u.keeps || sub.keeps
	}
	u.families = identify(u.children)
	u.fingerprint = fingerprint(u)
	return u
}

// enter begins a tree, the outermost or a subtree, whose root is u.
func (c *compiler) enter(def *Definition, u *Use, s *scope) {
	u.scope = s
	if def.OnAction != nil {
		u.host, u.hook = u, def.OnAction
	}
	if len(def.On) > 0 {
		c.tree.listeners = append(c.tree.listeners, listener{u, maps.Clone(def.On)})
	}
	for _, name := range slices.Sorted(maps.Keys(def.Blackboard)) {
		if s.use != nil && s.use.node.PrivateDefaults && s.resolve(name).owner != s.owner {
			continue
		}
		c.tree.defaults = append(c.tree.defaults, keyDefault{s.intern(name), def.Blackboard[name]})
	}
}

func (u *Use) inherit(parent *Use) { u.scope, u.host, u.hook = parent.scope, parent.host, parent.hook }

func (c *compiler) bind(u *Use) {
	k := u.kind
	u.settings = each(k.Options, func(p Param) setting { return u.scope.setting(u.options[p.Name], p.Type) })
	for _, child := range u.children {
		child.inherit(u)
	}
	if k.bind != nil {
		k.bind(c, u)
	}
	for _, child := range u.children {
		c.bind(child)
	}
	if k.tune != nil {
		k.tune(u)
	}
	if slices.ContainsFunc(u.settings, isConverted) {
		u.run = converting(u.run)
	}
	c.tree.neverRests = c.tree.neverRests && !k.sleeps
	c.layOut(u)
	u.manyCells = u.size > 1 || k.marked || k.HoldsChildren
}

func (c *compiler) bindCode(u *Use, leaf *Leaf) {
	if twin := c.bindings[binding{u.node, u.scope}]; twin != nil {
		u.behavior, u.bound = twin.behavior, twin.bound
		return
	}
	c.bindings[binding{u.node, u.scope}] = u
	if u.behavior = leaf.Behavior; leaf.Bind != nil {
		u.behavior = leaf.Bind(u)
	}
}

// layOut gives the node its cells: one that says that it runs, its kind's, one for each option up to the last that is
// latched, and last a periodic node's timer. Saves hold cells by position.
func (c *compiler) layOut(u *Use) {
	t := c.tree
	runs := !u.kind.instant || slices.ContainsFunc(u.children, func(child *Use) bool { return child.size > 0 })
	if !runs || u.isPlainCondition() {
		return
	}
	u.at, u.size = int32(t.cells), 1
	if !u.plain {
		u.size += int32(len(u.kind.Cells))
	}
	first := u.size
	for i := range u.settings {
		if u.settings[i].from && u.kind.Options[i].Type.numeric() {
			u.settings[i].latch, u.size = u.at+first+int32(i), first+int32(i)+1
		}
	}
	if u.periodic {
		u.size = first + int32(len(u.settings)) + 1
	}
	t.cells += int(u.size)
	u.kept = u.at + 1
	if u.group != "" {
		if t.groups[u.group] == 0 {
			t.groups[u.group] = int32(t.cells)
			t.cells++
		}
		u.kept = t.groups[u.group]
	}
	if u.kind.marked {
		for _, child := range u.children {
			child.mark = int32(t.cells)
			t.cells++
		}
	}
}
